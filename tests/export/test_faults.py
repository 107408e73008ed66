"""Junk never leaves mt-export unannounced."""

import pytest

from support import (
    CASE_FILES,
    failure,
    output,
    read,
    records,
    segment,
    shell,
    text_of,
    warned,
)
from xliff_files import states

GOOD = "Der Zug fährt um Mitternacht vom Hauptbahnhof ab."
PAIRS = [
    {"source": "a", "mt": "A", "confidence": 0.1},
    {"source": "b", "mt": "junk", "faults": ["loops", "chatter"], "confidence": 0.9},
    {"source": "c", "mt": "junk", "faults": ["chatter"], "confidence": 0.8},
    {"source": "d", "mt": "D", "confidence": 0.2},
]


def exported(script, stdin=b""):
    done = shell(script, stdin, CASE_FILES)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(errors="replace"), done.stderr


def test_a_junk_winner_is_written_only_on_request():
    written, said = exported("consensus -q junk-winner.jsonl | mt-export tsv --keep-faults")
    assert (written.count("\n"), "warning: wrote 1 target with a fault" in said) == (2, True)
    written, said = exported("consensus -q junk-winner.jsonl | mt-export tsv")
    assert written == f"The train leaves at midnight from the main station.\t{GOOD}\n"
    assert said.startswith("mt-export: left out 1 target with a fault (")


@pytest.mark.parametrize(
    "kind", ["text", "tsv", "jsonl", "parquet", "tmx --source-lang en --target-lang de"]
)
def test_every_format_counts_faults(kind):
    counts = "2 targets with a fault (chatter: 2, loops: 1)"
    written, said = exported(f"mt-export {kind} --keep-faults", PAIRS)
    assert "junk" in written
    assert said == f"mt-export: warning: wrote {counts}\n"
    written, said = exported(f"mt-export {kind} --drop-faults", PAIRS)
    assert ("junk" in written, said) == (False, f"mt-export: left out {counts}\n")
    written, said = exported(f"mt-export {kind}", PAIRS)
    assert ("junk" in written, counts in said) == (False, True)


def test_text_stays_aligned(tmp_path):
    assert output("mt-export text", PAIRS) == b"A\n\n\nD\n"
    assert output("mt-export text --source-out s; cat s", PAIRS, tmp_path) == b"A\nD\na\nd\n"
    assert output("mt-export text --candidates", PAIRS) == b"A\njunk\njunk\nD\n"


def test_a_share_is_of_the_sound_rows():
    written, said = exported("mt-export text --best 50% --drop-faults", PAIRS)
    assert (written, "left out 2 targets" in said) == ("D\n", True)


def test_sources_alone_are_no_junk_but_stay_aligned():
    assert exported("mt-export text --fields source", PAIRS) == ("a\nb\nc\nd\n", "")
    assert output("mt-export text --fields source --drop-faults", PAIRS) == b"a\nd\n"


def test_a_post_edit_mends_the_faults_of_its_mt():
    pairs = [PAIRS[1] | {"post_edit": "B"}, PAIRS[2] | {"post_edit": "junk"}]
    assert output("mt-export text --drop-faults", pairs) == b"B\n"
    assert output("mt-export text --drop-faults --fields mt", pairs) == b""
    assert output("mt-export text --drop-faults --candidates", pairs) == b""


def test_raw_mt_among_post_edits_is_announced():
    written, said = exported("mt-export text", [PAIRS[0], {"mt": "x", "post_edit": "y"}])
    assert (written, "pairs that have no post-edit: 1" in said) == ("A\ny\n", True)


def test_candidates_are_dropped_one_by_one():
    pool = segment(
        "a", {"text": "junk", "faults": ["loops"]}, selected={"text": "junk", "index": 1}
    )
    assert output("mt-export text --candidates --drop-faults", [pool]) == b"a\n"
    assert output("mt-export text --drop-faults", [pool]) == b""
    assert "(empty: 1)" in exported("consensus | mt-export text --drop-faults", [segment(None)])[1]


@pytest.mark.parametrize(
    "script",
    [
        "mt-export tsv wrapped-pair.jsonl",
        "mt-export tsv --drop-faults wrapped-pair.jsonl",
        "head -2 faulty-winner.jsonl | consensus | mt-export jsonl",
        "head -2 faulty-winner.jsonl | consensus --plain | mt-export jsonl",
        "head -2 faulty-winner.jsonl | build-graph | corank | mt-export jsonl",
        "mt-import po catalogue-with-fuzzy-guess.po | mt-export tsv",
        "mt-import po --as-candidates fuzzy-draft-?.po | consensus | mt-export tsv",
    ],
)
def test_junk_and_guesses_enter_no_corpus(here, script):
    done = shell(script, cwd=here)
    assert (done.returncode, done.stdout, "left out" in done.stderr) == (0, b"", True)
    assert text_of(f"{script.replace(' --drop-faults', '')} --keep-faults", here)


def test_a_persons_post_edit_is_junk_only_where_it_cannot_be_meant():
    pair = {
        "source": "Take the 3 boxes to the cellar, please.",
        "source_lang": "en",
        "target_lang": "de",
    }
    edits = [
        pair | {"post_edit": text}
        for text in (pair["source"], "Bring bitte die 4 Kisten in den Keller.")
    ]
    assert output("mt-export text", edits).decode() == f"\n{edits[1]['post_edit']}\n"
    assert [state for _, state in states("mt-export po", None, "po", edits[1:])] == ["fuzzy"]


@pytest.mark.parametrize(
    "script", ["consensus --glossary terms.csv", "consensus | mt-check --glossary terms.csv"]
)
def test_a_glossary_breach_is_never_finished(here, script):
    written = text_of(f"cat term-winners.jsonl | {script} | mt-export po | tee out", here)
    assert [state for _, state in states("cat out", here, "po")] == ["fuzzy", "fuzzy", "translated"]
    assert "the term for voucher: Gutschein" in written and "forbidden term Coupon" in written


def test_reasoning_never_reaches_a_corpus():
    (row,) = records("consensus all-think.jsonl | mt-export jsonl", cwd=CASE_FILES / "checks")
    assert row["target"] == "Eine Katze."
    _, messages = warned(
        "consensus --no-checks all-think.jsonl | mt-export jsonl", cwd=CASE_FILES / "checks"
    )
    assert "chatter" in messages


def test_a_check_that_is_turned_off_stays_off_down_the_pipe():
    script = "mt-check --ignore numbers changed-numbers.jsonl | mt-export jsonl"
    assert len(records(script, cwd=CASE_FILES / "cleaning")) == len(
        read(CASE_FILES / "cleaning/changed-numbers.jsonl")
    )
    assert "names of faults" in failure("consensus --ignore nothing", status=2)


def test_a_job_with_a_budget_takes_candidates_that_are_plain_text():
    selected = {"text": "Ja", "index": 0, "confidence": 1}
    given = {"source": "Yes", "target_lang": "de", "candidates": ["Ja"], "selected": selected}
    assert b'msgstr "Ja"' in output("mt-export po --best 100%", [given])
