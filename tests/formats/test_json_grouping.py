"""mt-import json: rows and files that are joined into segments."""

import json

import pytest

from support import CASE_FILES, failure, jsonl, read, records, texts, warned

IMPORT = "mt-import json --source en --candidates hypothesis"
SYSTEMS = CASE_FILES / "one-file-per-system"


def authored(segments):
    return [[(c.get("translator"), c["text"]) for c in s["candidates"]] for s in segments]


def write(folder, **files):
    for name, rows in files.items():
        (folder / f"{name}.jsonl").write_bytes(jsonl(rows))


def test_a_row_for_each_sample_is_gathered():
    rows = [
        {"n": n, "en": en, "out": out, "by": "m"} for n, en, out in ("1ax", "2by", "1az", "3bw")
    ]
    command = "mt-import json --id n --source en --candidates out"
    assert list(map(texts, records(command, rows))) == [["x", "z"], ["y"], ["w"]]
    merged = records(f"{command} --merge --translator by", rows)
    assert [texts(each) for each in merged] == [["x", "z"], ["y", "w"]]
    assert merged[0]["candidates"][0]["translator"] == "m"
    assert ":5: source differs" in failure(command, [*rows, rows[0] | {"en": "other"}])


def test_a_kept_field_stays_on_the_segment_only_if_its_rows_agree():
    rows = [
        {"en": "s", "out": out, "doc": "d", "q": q} for out, q in ((None, 0), ("a", 1), ("b", 2))
    ]
    (record,) = records("mt-import json --source en --candidates out --keep doc --keep q", rows)
    assert (record["doc"], "q" in record, [c["q"] for c in record["candidates"]]) == (
        "d",
        False,
        [1, 2],
    )


def test_rows_that_are_gathered_by_id_are_checked_again_as_one_segment():
    edited = [{"id": "p", "text": "u"}, {"id": "q", "text": "v", "edit_of": "p"}]
    rows = [{"k": 1, "t": texts} for texts in ("x", "y", edited, [{"id": "p", "text": "w"}])]
    assert failure("mt-import json --id k --candidates t", rows) == (
        "mt-import: <stdin>:1: candidates[3].edit_of: several candidates have id 'p'"
    )


def test_chats_under_other_instructions_are_not_gathered():
    def row(language, answer):
        said = [("system", language), ("user", "Yes"), ("assistant", answer)]
        return {"m": [{"role": role, "content": text} for role, text in said]}

    rows = [row("German", "Ja"), row("French", "Oui"), row("German", "Doch")]
    command = "mt-import json --source m --candidates m"
    for given in (rows, [{"m": json.dumps(each["m"])} for each in rows]):
        assert list(map(texts, records(command, given))) == [["Ja", "Doch"], ["Oui"]]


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


@pytest.mark.parametrize("flags", ["", "--id doc_id"])
def test_files_name_the_translators_or_a_warning_says_how(flags):
    command = f"{IMPORT} {flags} sysA.jsonl sysB.jsonl sysC.jsonl"
    named, said = warned(f"{command} --as-candidates", cwd=SYSTEMS)
    tea = [("sysA", "Ich mag Tee."), ("sysB", "Ich mag Tee."), ("sysC", "Ich wie Tee.")]
    assert (len(named), authored(named)[1], said) == (2, tea, "")
    assert "--as-candidates" in warned(command, cwd=SYSTEMS)[1]


def test_rows_are_joined_by_source_in_any_order_and_a_repeated_source_stays_two(tmp_path):
    def rows(*pairs):
        return [{"en": en, "hypothesis": text} for en, text in pairs]

    write(tmp_path, a=rows("x1", "y2", "x3"), b=rows("y4", "x5"))
    segments, said = warned(f"{IMPORT} --as-candidates a.jsonl b.jsonl", cwd=tmp_path)
    assert authored(segments) == [[("a", "1"), ("b", "5")], [("a", "2"), ("b", "4")], [("a", "3")]]
    assert "b.jsonl has no translation of 1 of the 3 segments" in said


def test_one_id_for_two_sources_is_refused(tmp_path):
    write(tmp_path, **{name: [{"id": 1, "en": name, "hypothesis": "h"}] for name in "ab"})
    said = failure(f"{IMPORT} --as-candidates a.jsonl b.jsonl", cwd=tmp_path)
    assert said.endswith("b.jsonl:1: source differs from that of the same segment at a.jsonl:1")
