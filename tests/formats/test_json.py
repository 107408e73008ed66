"""mt-import json: paths, chats, JSON inside strings, and values for each candidate."""

import pytest

from corank_tools.formats.packed import is_packed
from support import CASE_FILES, failure, output, read, records, texts, warned

LABEL_STUDIO = (
    "mt-import json --source data.text --candidates 'annotations.*.result.*.value.text.*' "
    "--translator 'annotations.*.completed_by'"
)


def candidates_in(rows, flags):
    return [each["candidates"] for each in records(f"mt-import json --candidates {flags}", rows)]


def test_own_names_fields_of_one_text_chats_and_pairs():
    assert texts(records("mt-import json hf-list.jsonl", cwd=CASE_FILES)[0]) == [
        "Hallo",
        "Hallo!",
        "Guten Tag",
    ]
    chat = [{"role": "system", "content": "Translate."}, {"role": "user", "content": "Yes"}]
    row = {
        "prompt": chat,
        "a": "Ja",
        "b": [{"role": "assistant", "content": "Doch"}],
        "c": [{"out": "Jo"}],
    }
    (record,) = records(
        "mt-import json --source prompt --candidates a --candidates b --candidates 'c.*.out'", [row]
    )
    assert (record["source"], record["candidates"]) == (
        "Yes",
        [{"text": "Ja", "translator": "a"}, {"text": "Doch", "translator": "b"}, {"text": "Jo"}],
    )
    assert records("mt-import json --mt a --post-edit b", [row]) == [
        {"id": 1, "mt": "Ja", "post_edit": "Doch"}
    ]
    assert "1: c.*: expected a text; it has c.*.out" in failure(
        "mt-import json --candidates c", [row]
    )
    assert "1: a: expected a text" in failure("mt-import json --candidates a", [{"a": 7}])


def test_a_field_that_the_first_row_lacks_is_not_lost():
    rows = [{"out": ["a"]}, {"out": ["b"], "source": "s", "references": ["r"]}, {"out": ["c"]}]
    imported = records("mt-import json --candidates out", rows)
    assert [(r.get("source"), r.get("references")) for r in imported] == [
        (None, None),
        ("s", ["r"]),
        (None, None),
    ]


def test_samples_are_not_mistaken_for_a_chat_or_a_text_and_none_that_was_cut_off_competes():
    answers = [{"role": "assistant", "content": text} for text in "ab"]
    row = {
        "chats": answers,
        "vllm": [{"text": "a"}, {"text": "b", "finish_reason": "length"}],
        "packed": '["a", "b"]',
    }
    assert texts(records("mt-import json --candidates chats", [row])[0]) == ["a", "b"]
    (record,), said = warned("mt-import json --candidates vllm", [row])
    assert (texts(record), record["cut_off"], "cut off" in said) == (["a"], ["b"], True)
    assert "is a JSON list" in failure("mt-import json --candidates packed", [row])


def test_a_list_packed_into_a_text_is_refused_even_if_it_is_not_quite_json():
    for packed in ('["a", "b", null, "c"]', '[ "it\\\'s",\n"b" ]'):
        assert "is a JSON list" in failure("mt-import json --candidates o", [{"o": packed}])
    assert len(records("mt-import json --candidates o", [{"o": '["Hi," he said]'}])) == 1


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
        (segment,) = records(f"mt-import json --candidates {path}", rows)
        assert (texts(segment), segment["cut_off"]) == (["b"], ["a"])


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


def test_markup_survives_with_its_codes():
    codes = {"source_codes": {"1": ["<b>", "</b>"]}, "target_codes": {"1": ["<i>", "</i>"]}}
    rows = [row | codes for row in read(CASE_FILES / "markup.jsonl")]
    for flags, export in (("", "--fields source,mt"), ("--candidates mt", "--candidates")):
        tmx = output(f"mt-import json {flags} | mt-export tmx {export}", rows).decode()
        assert '<seg>Save &amp; <bpt i="1" x="1">&lt;b&gt;</bpt>exit' in tmx
        assert '<seg>Sichern &amp; <bpt i="1" x="1">&lt;i&gt;</bpt>beenden' in tmx
    mixed = [rows[0], rows[1] | {"markup": None}]
    assert ":2: markup differs" in failure("mt-import json --candidates mt", mixed)


def test_systems_are_named_by_their_keys_dots_and_all():
    command = "mt-import json files/systems-by-name.json --source src --candidates 'systems.*.tgt'"
    (segment,) = records(f"{command} --keep 'systems.*.score'", cwd=CASE_FILES)
    assert segment["candidates"] == [
        {"text": "Dobré ráno.", "translator": "alpha.12", "systems.*.score": 0.4},
        {"text": "Dobrý den.", "translator": "beta.7", "systems.*.score": 0.1},
    ]


def test_an_object_keyed_by_system_may_hold_texts_samples_or_scores():
    row = {"out": {"v4": "a", "v4.1": ["b", "c"]}, "qe": {"v4.1": 2, "v4": 1}, "meta": {"n": 1}}
    assert candidates_in([row], "out.* --keep qe --keep meta") == [
        [
            {"text": "a", "translator": "v4", "qe": 1},
            {"text": "b", "translator": "v4.1", "qe": 2},
            {"text": "c", "translator": "v4.1", "qe": 2},
        ]
    ]
    assert candidates_in([row], "out.v4.1.0") == [[{"text": "b"}]]
    assert "give --candidates 'out.*'" in failure("mt-import json --candidates out", [row])
    message = {"out": {"role": "assistant", "content": "a"}}
    said = failure("mt-import json --candidates out.*", [message])
    assert "expected a list, or an object keyed by system" in said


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
    rows = [{"o": ["a", "b"], "tags": ["x"] * n} for n in (2, 3)]
    command = "mt-import json --candidates o --keep tags"
    segments, said = warned(command, rows)
    assert segments[0]["candidates"] == [{"text": "a"}, {"text": "b"}]
    assert "tags is kept on the segment" in said
    assert ":1001: tags: 3 values for 2 texts" in failure(command, rows[:1] * 1000 + rows[1:])


def test_an_exported_corpus_is_refused_with_the_command_that_reads_it():
    rows = records("mt-export jsonl", [{"source": "Good morning.", "mt": "Guten Morgen."}])
    command = failure("mt-check", rows).rpartition("pipe through ")[2]
    assert command == "mt-import json --mt target"
    (pair,) = records(f"{command} | mt-check", rows)
    assert (pair["source"], pair["mt"]) == ("Good morning.", "Guten Morgen.")
