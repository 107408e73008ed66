"""The cases in cases/cleaning. A line's id says whether it is sound."""

import pytest

import corank_tools as ct
from support import CASE_FILES, failure, read, records

CASES = CASE_FILES / "cleaning"
FILES = (
    "garbled-both-sides bad-source less-common-language changed-numbers converted-numbers "
    "entities decoder-marks zawgyi fluent"
)


@pytest.mark.parametrize("name", FILES.split())
def test_junk_is_faulted_and_its_look_alikes_are_not(name):
    given = read(CASES / f"{name}.jsonl")
    is_junk = {record["id"]: record["id"].startswith(("missed", "bad")) for record in given}
    assert {record["id"]: "faults" in record for record in ct.check(given)} == is_junk
    for before, after in zip(given, ct.check(given, repair=True)):
        if not is_junk[before["id"]]:
            assert after["mt"] == before["mt"]
        elif "faults" not in after:
            assert after["mt"] == before.get("right", before["mt"])


def test_a_check_that_is_turned_off_stays_off_down_the_pipe():
    script = "mt-check --ignore numbers changed-numbers.jsonl | mt-export jsonl"
    assert len(records(script, cwd=CASES)) == len(read(CASES / "changed-numbers.jsonl"))
    assert "names of faults" in failure("consensus --ignore nothing", status=2)


def test_no_preference_is_for_marks_or_over_word_salad():
    pairs = records("consensus weak-preferences.jsonl | mt-export preferences", cwd=CASES)
    assert [pair["rejected"] for pair in pairs] == [
        "Der Gärtner gießt jeden Morgen die Rosen.",
        "Das Ufer schließt freitags früh.",
        "Der Aufzug hält auf dieser Etage.",
    ]


def test_the_winner_borrows_its_languages_marks():
    rows = records("consensus straight-quotes.jsonl | mt-export jsonl", cwd=CASES)
    assert [row["target"] for row in rows] == [
        "„Die Suppe ist kalt“, sagte der Gast.",
        "Klicken Sie auf „Senden“, um die Bestellung abzuschließen.",
        'Auf dem Schild am Tor steht "Zutritt verboten".',
        'Führen Sie am Ende print("done") aus.',
    ]
