"""mt-import text and mt-import nbest."""

import pytest

from support import failure, records, segment, shell


@pytest.fixture
def folder(tmp_path):
    for name, content in {
        "src": "\ufeffuno\r\ndos\r\n",
        "a": "\nt\rw\u2028o",
        "b": "one\ntwo\n",
        "short": "x\n",
    }.items():
        (tmp_path / name).write_text(content, newline="")
    return tmp_path


def test_empty_lines_and_odd_breaks_keep_the_files_aligned(folder):
    assert records(
        "mt-import text --source src --candidate A=a --candidate b --reference b", cwd=folder
    ) == [
        segment(("", "A"), ("one", "b"), id=1, source="uno", references=["one"]),
        segment(("t\rw\u2028o", "A"), ("two", "b"), id=2, source="dos", references=["two"]),
    ]


def test_files_of_different_lengths_are_both_named(folder):
    assert failure("mt-import text --mt short --post-edit b", cwd=folder) == (
        "mt-import: the files differ in length: short has 1 lines and b has 2"
    )


def test_duplicate_names_are_refused(folder):
    assert "duplicate candidate name 'a'" in failure(
        "mt-import text --candidate a --candidate a=b", cwd=folder, status=2
    )


def test_a_rejected_line_takes_its_whole_record(folder):
    pairs = records("mt-import text --mt - --post-edit b --rejects bad", b"\xff\nok\n", folder)
    assert pairs == [{"id": 2, "mt": "ok", "post_edit": "two"}]


def scored(corpus):
    return [[(c["text"], c["model_score"]) for c in record["candidates"]] for record in corpus]


def test_a_moses_list_keeps_a_place_for_a_missing_sentence():
    data = (
        b"0 ||| a b ||| LM= -1 ||| -0.5\n0 |||  ||| LM= -2 ||| -inf\n"
        b"2 ||| c ||| F0= 1 ||| 3 ||| 0-0\n"
    )
    assert scored(records("mt-import nbest", data)) == [[("a b", -0.5), ("", None)], [], [("c", 3)]]


def test_fairseq_output_is_sorted_and_detokenized():
    data = (
        b"2024 | INFO | loading\nS-1\tdos\nT-1\ttwo\n"
        b"H-1\t-0.2\ttw@@ o\nD-1\t-0.2\ttwo\nP-1\t-0.1 -0.3\n"
        b"S-0\tuno\nH-0\t-1\tone\nGenerate test with beam=5: BLEU4 = 1\n"
    )
    corpus = records("mt-import nbest", data)
    assert scored(corpus) == [[("one", -1)], [("two", -0.2)]]
    assert (corpus[1]["source"], corpus[1]["references"]) == ("dos", ["two"])


def test_gaps_in_a_fairseq_list_are_kept_or_named():
    done = shell(
        "mt-import nbest | consensus | mt-export tsv --keep-faults", b"S-1\ta\nH-1\t0\tA\nS-3\tc\n"
    )
    assert done.stdout == b"a\tA\n\t\nc\t\n"
    assert "the first id is 1, not 0" in done.stderr


def test_n_lines_for_each_source_line(folder):
    assert records("mt-import nbest --per-source 2 --source src", b"a\n\nc\nd\n", folder) == [
        segment("a", "", id=0, source="uno"),
        segment("c", "d", id=1, source="dos"),
    ]


@pytest.mark.parametrize(
    ("flags", "data", "message"),
    [
        ("--per-source 2", b"a\nb\nc\n", "its 3 lines are not a multiple of 2"),
        (
            "--per-source 1 --source src",
            b"a\nb\nc\n",
            "<stdin> has 3 segments, but src has 2 lines",
        ),
        ("", b"plain text\n", "give --per-source N"),
        ("", b"0 ||| a ||| f ||| 1\n0 ||| cut", "<stdin>:2: expected 'ID ||| TEXT"),
        ("", b"0 ||| a ||| b ||| f= 1 ||| 1\n", "<stdin>:1: the text seems to hold"),
        ("", b"0 ||| a ||| 1\n999999999 ||| b ||| 1\n", "<stdin>:2: the ids jump"),
    ],
)
def test_nbest_errors(folder, flags, data, message):
    assert message in failure(f"mt-import nbest {flags}", data, folder)
