import json

from support import CASE_FILES, failure, records, segment, warned

SOURCE = "The shop opens at nine and closes late in the evening."
GOOD = "Der Laden öffnet um neun und schließt spät am Abend."


def pair(mt, source=SOURCE, **fields):
    return {"source": source, "mt": mt, "target_lang": "de", **fields}


def test_pairs_get_faults_and_are_counted(tmp_path):
    pairs = [pair(GOOD, faults=["loops"]), pair(SOURCE, id=7), pair(""), pair(SOURCE)]
    checked, messages = warned("mt-check --report r.json", pairs, tmp_path)
    found = [record.get("faults") for record in checked]
    assert found == [None, ["copies-source"], ["empty"], ["copies-source"]]
    assert messages.splitlines()[:3] == [
        "mt-check: texts with a fault: 3 of 4 (75.0%)",
        "mt-check:   copies-source: 2",
        f"mt-check:     [7] {SOURCE} -> {SOURCE}",
    ]
    report = json.loads((tmp_path / "r.json").read_text())
    assert (report["faulty"], report["faults"]) == (3, {"copies-source": 2, "empty": 1})
    assert report["examples"]["empty"] == [{"id": None, "source": SOURCE, "text": ""}]


def test_the_report_is_the_same_with_any_number_of_jobs(tmp_path):
    pairs = [pair(GOOD if n % 1500 else SOURCE, id=n) for n in range(1, 9000)]
    records("tee in | mt-check -j1 --report 1; mt-check -j3 --report 3 in", pairs, tmp_path)
    report = json.loads((tmp_path / "1").read_text())
    assert report == json.loads((tmp_path / "3").read_text())
    assert [example["id"] for example in report["examples"]["copies-source"]] == [1500, 3000, 4500]


def test_candidates_get_the_faults_that_consensus_gives():
    checked, selected = (
        [[c.get("faults") for c in r["candidates"]] for r in records(script, cwd=CASE_FILES)]
        for script in ("mt-check --repair llm-junk.jsonl", "consensus llm-junk.jsonl")
    )
    assert checked == selected
    assert [bool(faults[0]) for faults in checked] == [True, True, False]


def test_an_earlier_selector_s_winner_gets_its_faults():
    given = [segment(SOURCE, SOURCE, GOOD, None, source=SOURCE, target_lang="de")]
    (checked,) = records("consensus --no-checks | mt-check", given)
    assert checked["selected"]["faults"] == ["copies-source"]


def test_a_record_with_no_translation_is_refused():
    assert failure("mt-check", [{"source": "a", "target": "b"}]).endswith(
        ":1: expected a pair, with mt, or a segment, with candidates; "
        "pipe through mt-import json --mt target"
    )
