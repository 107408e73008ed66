"""JSON as other programs lay it out: arrays, nested lists, JSON in a cell, and Parquet's types."""

import datetime
import io
import json
import random
from decimal import Decimal
from itertools import pairwise

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from corank_tools.core.errors import InputError
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.json.importer import JsonImport
from corank_tools.formats.json.records import FieldNames
from corank_tools.formats.json.rows import JsonScanner
from corank_tools.formats.lines import refuse
from corank_tools.formats.packed import is_packed
from support import CASE_FILES, failure, jsonl, output, read, records, texts, warned

LABEL_STUDIO = (
    "mt-import json --source data.text --candidates 'annotations.*.result.*.value.text.*' "
    "--translator 'annotations.*.completed_by'"
)


def test_an_array_is_read():
    command = "mt-import json --source translation.en --candidates translation.de array.json"
    (segment,) = records(command, cwd=CASE_FILES)
    assert (segment["source"], texts(segment)) == (
        "The train is late.",
        ["Der Zug hat Verspätung."],
    )
    assert records("mt-import json", b" [ ]\n") == []


def test_items_are_found_wherever_the_chunks_end():
    rows = [{"a": 'é"]}' * i, "b": [1e5, {"c": None}]} for i in range(9)]
    laid_out = [json.dumps(row, indent=1, ensure_ascii=False) for row in rows]
    rng = random.Random(0)
    for text in (
        "[" + ",".join(laid_out) + "]",
        "\n".join(laid_out),
        f"\ufeff{json.dumps(rows)}[]",
    ):
        data = text.encode()
        cuts = [0, *sorted(rng.sample(range(1, len(data)), 200)), len(data)]
        items = list(JsonScanner("f", (data[a:b] for a, b in pairwise(cuts))).items())
        assert [json.loads(item) for _, item in items] == rows
        assert [line for line, _ in items] == [
            data[: data.index(item)].count(b"\n") + 1 for _, item in items
        ]


def test_an_array_that_is_cut_short_anywhere_is_refused():
    data = b'[{"a": "b"},\n{"c": [1]}]'
    for end in range(1, len(data)):
        with pytest.raises(InputError, match=r"f:\d: invalid JSON"):
            list(JsonScanner("f", [data[:end]]).items())


def test_a_bad_item_of_an_array_is_placed_and_costs_only_itself(tmp_path):
    data = b'[\n{"mt": "a"},\n{"mt":\n7},\n5,\n{"mt": "b"}\n]'
    assert [r["mt"] for r in records("mt-import json --rejects r", data, tmp_path)] == ["a", "b"]
    assert sorted((r["line"], r["text"]) for r in read(tmp_path / "r")) == [
        (3, '{"mt":\n7}'),
        (5, "5"),
    ]
    assert ":6: invalid JSON: expecting ':'" in failure(
        "mt-import json", data.replace(b': "b', b' "b').replace(b"5,", b"")
    )


def test_label_studios_export_as_lines_or_as_an_array():
    tasks = read(CASE_FILES / "label-studio-full.jsonl")
    segments, said = warned(LABEL_STUDIO, tasks)
    assert [segment["candidates"] for segment in segments] == [
        [
            {"text": "Der Laden öffnet um neun.", "translator": 1},
            {"text": "Der Laden macht um neun auf.", "translator": 3},
        ],
        [{"text": "Meine Schwester hat zwei Katzen.", "translator": 1}],
    ]
    assert "skipped, left out: 1" in said
    assert records(LABEL_STUDIO, json.dumps(tasks, indent=2).encode()) == segments
    for other in ("*.result.0.value.text.0", "*.result.*.value.text"):
        assert records(LABEL_STUDIO.replace("*.result.*.value.text.*", other), tasks) == segments


def test_drafts_ratings_and_comments_are_not_translations():
    def task(*annotations):
        return {"data": {"text": "s"}, "annotations": annotations}

    def annotation(author, *results, **fields):
        return {"completed_by": author, "result": results, **fields}

    def box(name, *lines):
        return {"from_name": name, "value": {"text": lines}}

    rating = {"from_name": "ease", "value": {"rating": 3}}
    draft = annotation(1, box("tr", "dra"), was_cancelled=True)
    tasks = [task(draft, annotation(2, rating, box("tr", "a", "b"))), task(draft), task()]
    segments, said = warned(LABEL_STUDIO, tasks)
    assert [s["candidates"] for s in segments] == [
        [{"text": "a", "translator": 2}, {"text": "b", "translator": 2}],
        [],
        [],
    ]
    assert "lack the field, left out: 1" in said
    commented = task(annotation(1, box("tr", "a"), box("note", "Hard!")))
    assert "several boxes (note, tr)" in failure(LABEL_STUDIO, [commented])
    assert "the fields are 'from_name', 'value'" in failure(LABEL_STUDIO.replace("ue.", "."), tasks)


@pytest.mark.parametrize("path", ["choices", "choices.*", "choices.*.text"])
def test_a_cut_off_choice_is_set_aside_by_any_path(path):
    command = f"mt-import json --candidates '{path}' cut-off-choices.jsonl"
    (segment,) = records(command, cwd=CASE_FILES)
    assert texts(segment) == ["Eine Katze saß auf der Matte."]
    assert segment["cut_off"] == ["Eine Katze saß auf"]


def test_other_ways_to_say_that_an_answer_was_cut_off():
    endings = [("a", "length"), ("b", "stop")]
    choices = [{"message": {"content": text}, "finish_reason": why} for text, why in endings]
    parts = [{"text": "Hm.", "thought": True}, {"text": "b"}]
    gemini = [{"parts": [{"text": "a"}], "finishReason": "MAX_TOKENS"}, {"parts": parts}]
    for path, rows in (
        ("c", [{"c": choices}]),
        ("c.*.message.content", [{"c": choices}]),
        ("c.0.message --candidates c.1.message", [{"c": choices}]),
        ("c.*.parts.*.text", [{"c": gemini}]),
        ("c", [{"id": 1, "c": text, "finish_reason": why} for text, why in endings]),
    ):
        (segment,) = records(f"set -f; mt-import json --candidates {path}", rows)
        assert (texts(segment), segment["cut_off"]) == (["b"], ["a"])


def test_chats_under_other_instructions_are_not_gathered():
    def row(language, answer):
        said = [("system", language), ("user", "Yes"), ("assistant", answer)]
        return {"m": [{"role": role, "content": text} for role, text in said]}

    rows = [row("German", "Ja"), row("French", "Oui"), row("German", "Doch")]
    command = "mt-import json --source m --candidates m"
    for given in (rows, [{"m": json.dumps(each["m"])} for each in rows]):
        assert list(map(texts, records(command, given))) == [["Ja", "Doch"], ["Oui"]]


def test_a_list_in_a_text_is_read_by_a_path_that_leads_into_it():
    command = "mt-import json python-list.jsonl --candidates"
    assert "name 'outputs.*' to read its items" in failure(f"{command} outputs", cwd=CASE_FILES)
    (segment,) = records(f"{command} 'outputs.*'", cwd=CASE_FILES)
    assert texts(segment) == ["Eine Katze.", "Die Katze."]
    (segment,) = records(f"{command} outputs --json-as-text", cwd=CASE_FILES)
    assert texts(segment) == ["['Eine Katze.', 'Die Katze.']"]
    numpy = [{"o": "['a'\n 'b']"}]
    assert "malformed" in failure("mt-import json --candidates o", numpy)
    assert "o: expected a list" in failure("mt-import json --candidates 'o.*'", numpy)


def test_an_object_in_a_text_is_no_translation_unless_the_source_is_one():
    row = {"o": '{"de": "Ja"}', "all": ['{"de": "Ja"}'] * 2, "some": ['{"de": "Ja"}', "Ja"]}
    for flags in ("--candidates o", "--mt o", "--candidates some --reference o"):
        assert "name o.de to read inside it" in failure(f"mt-import json {flags}", [row])
    assert "name all.*.de to" in failure("mt-import json --candidates all", [row])
    assert texts(records("mt-import json --candidates 'all.*.de'", [row])[0]) == ["Ja", "Ja"]
    assert "taken as they are: 1" in warned("mt-import json --candidates some", [row])[1]
    (pair,) = records("mt-import json --mt o", [row | {"source": '{"en": "Yes"}'}])
    assert pair["mt"] == row["o"]


@pytest.mark.parametrize(
    "text", ["[1]", "{0}", "{}", "[Music]", "[it's John's]", '["Hi," he said]', "{n} of '{m}' {x}"]
)
def test_ordinary_texts_in_brackets_are_not_packed(text):
    assert not is_packed(text)


def test_parquets_maps_uuids_and_json():
    def segment(flags):
        return records(f"mt-import json {flags}.parquet", cwd=CASE_FILES)[0]

    hello = {"id": 1, "source": "Hello", "candidates": [{"text": "Hallo"}]}
    assert segment("--source translation.en --candidates translation.de map") == hello
    assert segment("--source messages --candidates messages json-messages") == hello
    assert segment("--candidates outputs uuid")["id"] == "a756e516-c9d0-495e-9662-8ee4bc10a9cc"


def test_parquets_other_types_at_any_depth(tmp_path):
    by_language = pa.map_(pa.string(), pa.binary())
    table = {
        "id": pa.array([Decimal(7)]),
        "o": pa.array(
            [[{"t": [("de", "Grüß".encode())]}]], pa.list_(pa.struct({"t": by_language}))
        ),
        "day": pa.array([datetime.date(2024, 1, 2)]),
        "by": pa.array(["A"]).dictionary_encode(),
    }
    pq.write_table(pa.table(table), tmp_path / "t")
    command = "mt-import json t --candidates 'o.*.t.de' --translator by --keep day"
    assert records(command, cwd=tmp_path) == [
        {"id": 7, "candidates": [{"text": "Grüß", "translator": "A"}], "day": "2024-01-02"}
    ]


def test_markup_survives_with_its_codes():
    codes = {"source_codes": {"1": ["<b>", "</b>"]}, "target_codes": {"1": ["<i>", "</i>"]}}
    rows = [row | codes for row in read(CASE_FILES / "markup.jsonl")]
    for flags, export in (("", "--fields source,mt"), ("--candidates mt", "--candidates")):
        tmx = output(f"mt-import json {flags} | mt-export tmx {export}", rows).decode()
        assert '<seg>Save &amp; <bpt i="1" x="1">&lt;b&gt;</bpt>exit' in tmx
        assert '<seg>Sichern &amp; <bpt i="1" x="1">&lt;i&gt;</bpt>beenden' in tmx
    mixed = [rows[0], rows[1] | {"markup": None}]
    assert ":2: markup differs" in failure("mt-import json --candidates mt", mixed)


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    "fault", [{"w": 1.5}, {"out": 7}, {"source": "A dog."}, {"id": None}, {"target_lang": 3}]
)
def test_only_the_bad_row_is_rejected_and_as_it_was_written(place, fault, tmp_path):
    first, _, last = read(CASE_FILES / "one-bad-row.jsonl")
    lines = [json.dumps(first), json.dumps(last)]
    lines.insert(place, json.dumps(first | {"extra": "é"} | fault))
    command = "mt-import json --candidates out --translator w --rejects r"
    (segment,) = records(command, "\n".join(lines).encode(), tmp_path)
    assert texts(segment) == ["Eine Katze.", "Katze."]
    assert [(r["line"], r["text"]) for r in read(tmp_path / "r")] == [(place + 1, lines[place])]


def candidates_in(rows, *paths, notes=None, **names):
    note = [].append if notes is None else notes.append
    importer = JsonImport(FieldNames(candidates=paths, **names), False, False, refuse, note)
    segments = importer.read([Source("rows", lambda: io.BytesIO(jsonl(rows)))])
    return [segment["candidates"] for _, _, segment in segments]


def test_systems_are_named_by_their_keys_dots_and_all():
    command = "mt-import json files/systems-by-name.json --source src --candidates 'systems.*.tgt'"
    (segment,) = records(f"{command} --keep 'systems.*.score'", cwd=CASE_FILES)
    assert segment["candidates"] == [
        {"text": "Dobré ráno.", "translator": "alpha.12", "systems.*.score": 0.4},
        {"text": "Dobrý den.", "translator": "beta.7", "systems.*.score": 0.1},
    ]


def test_an_object_keyed_by_system_may_hold_texts_samples_or_scores():
    row = {"out": {"v4": "a", "v4.1": ["b", "c"]}, "qe": {"v4.1": 2, "v4": 1}, "meta": {"n": 1}}
    assert candidates_in([row], "out.*", keep=["qe", "meta"]) == [
        [
            {"text": "a", "translator": "v4", "qe": 1},
            {"text": "b", "translator": "v4.1", "qe": 2},
            {"text": "c", "translator": "v4.1", "qe": 2},
        ]
    ]
    assert candidates_in([row], "out.v4.1.0") == [[{"text": "b"}]]
    with pytest.raises(InputError, match=r"give --candidates 'out\.\*'"):
        candidates_in([row], "out")
    with pytest.raises(InputError, match="expected a list, or an object keyed by system"):
        candidates_in([{"out": {"role": "assistant", "content": "a"}}], "out.*")


def test_each_candidate_gets_its_own_item_of_a_parallel_list():
    command = "mt-import json files/parallel-lists.jsonl --candidates translations --keep scores"
    (segment,) = records(command, cwd=CASE_FILES)
    assert [each["scores"] for each in segment["candidates"]] == [0.31, 0.52]
    assert "scores" not in segment


def test_parallel_lists_stay_aligned_past_a_cut_off_and_through_a_merge():
    rows = [
        {"s": "x", "o": [{"text": "a", "finish_reason": "length"}, {"text": "b"}], "p": [1, 2]},
        {"s": "x", "o": ["c"], "p": [3]},
    ]
    (segment,) = records("mt-import json --merge --source s --candidates o --keep p", rows)
    assert segment["candidates"] == [{"text": "b", "p": 2}, {"text": "c", "p": 3}]


def test_a_list_that_matches_only_by_chance_is_not_split():
    rows, notes = [{"o": ["a", "b"], "tags": ["x"] * n} for n in (2, 3)], []
    assert candidates_in(rows, "o", keep=["tags"], notes=notes)[0] == [{"text": "a"}, {"text": "b"}]
    assert "tags is kept on the segment" in notes[0]
    with pytest.raises(InputError, match="rows:1001: tags: 3 values for 2 texts"):
        candidates_in(rows[:1] * 1000 + rows[1:], "o", keep=["tags"])


def test_an_exported_corpus_is_refused_with_the_command_that_reads_it():
    rows = records("mt-export jsonl", [{"source": "Good morning.", "mt": "Guten Morgen."}])
    command = failure("mt-check", rows).rpartition("pipe through ")[2]
    assert command == "mt-import json --mt target"
    (pair,) = records(f"{command} | mt-check", rows)
    assert (pair["source"], pair["mt"]) == ("Good morning.", "Guten Morgen.")
