"""One verdict on a text, and what each command does with it."""

import pytest

import corank_tools as ct
from corank_tools.checks.faults import CHECKED_FIELDS, check_texts, is_checked
from corank_tools.checks.reasons import describe_all
from corank_tools.checks.verdict import verdict
from support import CASE_FILES, failure, output, read, records, segment, shell

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SOURCE, MT = "The house has 12 small rooms.", "Das Haus hat 12 kleine Zimmer."
EDIT = "Das Haus besitzt 12 kleine Räume."
ABOUT = {"source": SOURCE, "source_lang": "en", "target_lang": "de"}
PAIR, BY_MODEL = ABOUT | {"mt": MT}, {"post_edit": EDIT, "machine_edit": {"llm": "big"}}


def winner(confidence, **fields):
    selected = {"text": MT, "index": 0, "confidence": confidence, **fields}
    return segment({"text": MT, **fields}, EDIT, selected=selected, **ABOUT)


# The record; its review status, faults and warnings; whether a corpus has it; whether a job marks
# it as translated; and whether it fails the gate.
TABLE = {
    "raw MT": (PAIR, "unreviewed", "unreviewed", True, False, False),
    "a draft": (PAIR | {"state": "new"}, "unreviewed", "draft unreviewed", False, False, False),
    "fuzzy": (PAIR | {"state": "fuzzy"}, "unreviewed", "fuzzy unreviewed", False, False, False),
    "finished": (PAIR | {"state": "final"}, "approved", "", True, True, False),
    "a catalogue's MT": (
        PAIR | {"state": "translated", "review": "unreviewed"},
        *("unreviewed", "unreviewed", True, False, False),
    ),
    "accepted": (PAIR | {"route": "accept", "state": "new"}, "accepted", "", True, True, False),
    "accepted by release 0.2.0": (
        PAIR | {"route": "accept", "state": "translated"},
        *("accepted", "", True, True, False),
    ),
    "fuzzy, accepted with no audit": (
        PAIR | {"route": "accept", "state": "fuzzy"},
        *("accepted", "fuzzy", False, False, False),
    ),
    "accepted, then rejected": (
        PAIR | {"route": "accept", "state": "x-rejected"},
        *("rejected", "rejected", False, False, False),
    ),
    "accepted, without a term": (
        PAIR | {"route": "accept", "terms": {"house": "Gebäude"}},
        *("accepted", "missing-term", True, False, True),
    ),
    "junk": (PAIR | {"mt": SOURCE}, "unreviewed", "copies-source unreviewed", False, False, True),
    "junk with scores": (
        read(CASE_FILES / "review/looks-checked.jsonl")[0],
        *("unreviewed", "copies-source unreviewed", False, False, True),
    ),
    "a post-edit": (PAIR | {"post_edit": EDIT}, "approved", "", True, True, False),
    "a post-edit of junk": (
        PAIR | {"mt": SOURCE, "faults": ["copies-source"], "post_edit": EDIT},
        *("approved", "", True, True, False),
    ),
    "a post-edit with another number": (
        PAIR | {"post_edit": EDIT.replace("12", "47")},
        *("approved", "possible-fault", True, False, True),
    ),
    "a table's cell, left as it was": (
        PAIR | {"post_edit": MT, "review": "unreviewed"},
        *("unreviewed", "unreviewed", True, False, False),
    ),
    "a model's edit": (PAIR | BY_MODEL, "unreviewed", "machine-edit", True, False, False),
    "a model's edit of a rejected text": (
        PAIR | BY_MODEL | {"state": "rejected"},
        *("rejected", "rejected machine-edit", False, False, False),
    ),
    "a model's edit of a private text": (
        PAIR | BY_MODEL | {"faults": ["pii"]},
        *("unreviewed", "pii machine-edit", False, False, True),
    ),
    "a winner": (winner(0.8), "unreviewed", "", True, True, False),
    "a person's winner": (winner(0.8, state="translated"), "approved", "", True, True, False),
    "a doubtful winner": (winner(0.1), "unreviewed", "low-confidence", True, False, False),
}
RECORDS = [record | {"id": name} for name, (record, *_) in TABLE.items()]


def names_where(column):
    return [name for name, row in TABLE.items() if row[column]]


@pytest.mark.parametrize("name", TABLE)
def test_the_verdict(name):
    record, review, reasons, is_exported, *_ = TABLE[name]
    found = verdict(record)
    assert (found.review, found.is_exported) == (review, is_exported)
    assert [*found.faults, *(each.code for each in found.warnings)] == reasons.split()
    assert all(describe_all(record, found.text, [*found.faults, *found.warnings]))


def test_each_command_keeps_to_the_verdict():
    assert [row["id"] for row in records("mt-export jsonl --fields id,target", RECORDS)] == (
        names_where(3)
    )
    job = records("mt-export xliff | mt-import xliff --unedited", RECORDS)
    translated = [pair["id"].split(":", 2)[2] for pair in job if pair["state"] == "translated"]
    assert translated == names_where(4)
    lines = shell("mt-check --strict", RECORDS).stderr.splitlines()[:-1]
    assert [line.split(": ")[1] for line in lines] == names_where(5)


@pytest.mark.parametrize(
    "trip",
    [
        "mt-export xliff | mt-import xliff --unedited",
        "mt-export po | mt-import po --unedited",
        "mt-export tmx --keep-faults | mt-import tmx --pairs",
        "mt-export tsv --keep-faults --header --fields source,target,review"
        " | mt-import table --quoting none --mt target",
        "mt-export xlsx --fields source,mt=target,review > t.xlsx; mt-import table t.xlsx",
    ],
)
def test_the_review_status_survives_a_round_trip(trip, tmp_path):
    names = ("raw MT", "fuzzy", "finished", "accepted", "accepted, then rejected", "a post-edit")
    names += ("a model's edit", "a winner")
    back = records(trip, [TABLE[name][0] for name in names], tmp_path)
    assert [verdict(pair).review for pair in back] == [TABLE[name][1] for name in names]


def test_a_rejected_or_unread_row_is_no_edit_to_measure():
    edited = PAIR | {"post_edit": EDIT, "editor": "Ann"}
    given = [
        edited,
        PAIR | {"review": "rejected"},
        edited | {"post_edit": MT, "review": "accepted"},
    ]
    labelled = records("ter-score | binqe-features | binqe-label --model builtin", given)
    assert ["label" in pair for pair in labelled] == [True, False, False]
    assert [row["count"] for row in records("worker-report", given)] == [1]


def test_a_digest_shows_what_was_checked():
    (checked,) = ct.check([PAIR])
    assert is_checked(checked | {"note": "mine"})
    for change in ({"mt": SOURCE}, {"source": MT}, {"target_lang": "ru"}, {"flags": ["c-format"]}):
        assert not is_checked(checked | change)
    (junk,) = ct.check([PAIR | {"mt": SOURCE}])
    del junk["faults"]
    assert verdict(junk).faults == ["copies-source"]


def test_a_winner_is_checked_again_once_its_text_is_replaced():
    (selected,) = ct.select_all([segment(MT, MT, EDIT, **ABOUT)])
    assert is_checked(selected)
    selected["selected"]["text"] = SOURCE
    assert verdict(selected).faults == ["copies-source"]
    selected["candidates"][0]["text"] = SOURCE
    assert verdict(selected).faults == ["copies-source"]
    assert not is_checked(ct.select_all([segment(MT, EDIT, **ABOUT)], no_checks=True)[0])


def test_the_digest_covers_every_field_that_a_rule_reads():
    asked = set()

    class Watched(dict):
        def get(self, key, *default):
            asked.add(key)
            return super().get(key, *default)

        def __contains__(self, key):
            asked.add(key)
            return super().__contains__(key)

    for folder in ("checks", "corpus", "strings"):
        for path in (CASE_FILES / folder).glob("*.jsonl"):
            for pair in (record for record in read(path) if type(record.get("mt")) is str):
                check_texts(Watched(pair, line=1), [pair["mt"]])
    assert {"source", "flags", "line"} <= asked
    assert {key.partition(".")[0] for key in asked} <= {*CHECKED_FIELDS, "candidates", "mt"}


def test_a_wrapper_is_not_exported_as_the_rejected_text():
    script = "build-graph review/wrapped-rival.jsonl | corank | mt-export preferences"
    (example,) = records(script, cwd=CASE_FILES)
    assert example["rejected"].startswith("Das Wetter")


def test_the_gate_names_each_finding_by_its_line():
    said = failure(
        "mt-import xliff --unedited gate.xlf | mt-check --strict", cwd=CASE_FILES / "strings"
    )
    found = [line.split(": ")[1] for line in said.splitlines() if " -> " in line]
    assert found == [f"gate.xlf:{unit + 1} (gate.xlf:1:{unit})" for unit in (1, 2, 3)]


def test_a_fuzzy_entry_does_not_fail_the_gate():
    script = "mt-import po --unedited gate.po | mt-check --strict"
    assert len(records(script, cwd=CASE_FILES / "strings")) == 3


def test_a_gate_that_checked_nothing_or_skipped_a_line_fails(tmp_path):
    script = "mt-import xliff gate.xlf | mt-check --strict"
    assert "no translation to check" in failure(script, cwd=CASE_FILES / "strings")
    assert "no translation to check" in failure("mt-check --strict", [PAIR | {"state": "fuzzy"}])
    said = failure("mt-check --strict --rejects r", [PAIR, {"mt": 5}], tmp_path)
    assert "bad lines that were not checked: 1" in said


def test_monolingual_text_is_checked_and_loses_its_copies(tmp_path):
    lines = [SOURCE, SOURCE.upper(), "The cafÃ© is closed.", f"{MT} {EDIT} Es ist schon sehr alt."]
    lines += ["I'm sorry, I can't help with that.", ""]
    (tmp_path / "text").write_text("\n".join(lines) + "\n")
    script = "mt-import text --source text --source-lang en | mt-check"
    faults = [record.get("faults") for record in records(script, cwd=tmp_path)]
    assert faults == [None, None, ["garbled"], ["wrong-language"], None, ["empty"]]
    kept = output(f"{script} | mt-dedup | mt-export tsv --fields source", cwd=tmp_path)
    assert kept.decode().splitlines() == [lines[0], lines[4]]
