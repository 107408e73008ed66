"""mt-import nbest."""

import io

import pytest

from corank_tools.core.errors import InputError
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import refuse
from corank_tools.formats.plain_text.nbest import read_blocks
from support import CASE_FILES, failure, output, records, segment, texts, warned


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "src").write_text("\ufeffuno\r\ndos\r\n", newline="")
    return tmp_path


def scored(corpus):
    return [[(c["text"], c["model_score"]) for c in record["candidates"]] for record in corpus]


def scores(record):
    return [candidate.get("model_score") for candidate in record["candidates"]]


def block(*lines):
    source = Source("list", lambda: io.BytesIO("\n".join(lines).encode()))
    return next(read_blocks([source], len(lines), refuse)).record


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
    script = "mt-import nbest | consensus | mt-export tsv --keep-faults"
    data = b"S-1\ta\nH-1\t0\tA\nS-3\tc\n"
    assert output(script, data) == b"a\tA\n\t\nc\t\n"
    assert "the first id is 1, not 0" in warned("mt-import nbest", data)[1]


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


@pytest.mark.parametrize(
    "line",
    [
        "0 ||| a b ||| F0= -1.2 ||| -0.3 ||| 0-0 1-1",
        "0 ||| a b ||| 0-0 1-1 ||| WordScores= -0.1 -0.2 ||| F0= -1.2 ||| -0.3",
        "0 ||| a b ||| 0.9,0.1 0.2,0.8 ||| F0= -1.2 ||| -0.3",
    ],
    ids=["moses", "marian", "marian, soft alignment"],
)
def test_extra_fields_on_either_side_of_the_score(line):
    (record,) = records("mt-import nbest", line.encode())
    assert record["candidates"] == [
        {"text": "a b", "model_score": -0.3, "model_features": "F0= -1.2"}
    ]


def test_marians_list_and_a_text_that_holds_the_separator():
    assert scores(records("mt-import nbest marian-extra-fields.nbest", cwd=CASE_FILES)[0]) == [
        -0.3,
        -0.5,
    ]
    assert "1: the text seems to hold" in failure(
        "mt-import nbest", b"0 ||| a ||| b ||| F0= 1 ||| -1"
    )


def test_subwords_are_joined_in_every_text_or_warned_of():
    for flags, bleu in (("", 81.93), ("--subwords bpe", 54.11)):
        chain = f"mt-import nbest {flags} fairseq-subwords.log | consensus | bleu-eval"
        (row,), said = warned(chain, cwd=CASE_FILES)
        assert (round(row["bleu"], 2), "give --subwords bpe" in said) == (bleu, not flags)
    (pair,) = records(
        "mt-import text --subwords sentencepiece --mt <(echo ▁a ▁bo at) --reference <(echo a boat)"
    )
    assert (pair["mt"], pair["references"]) == ("a boat", ["a boat"])
    (pair,) = records("mt-import text --subwords opennmt --mt -", "a bo￭ at ￭.".encode())
    assert pair["mt"] == "a boat."


def test_a_score_beside_a_plain_line_is_never_text():
    (record,) = records(
        "mt-import nbest --per-source 2 --subwords sentencepiece ctranslate2-scores.txt",
        cwd=CASE_FILES,
    )
    assert (texts(record), scores(record)) == (["the red boat", "a red boat"], [-0.41, -0.77])
    record = block("-0.2 ||| c ||| -0.1 -0.1", "Tea\t3.50")
    assert (texts(record), scores(record)) == (["c", "Tea\t3.50"], [-0.2, None])
    assert "drop --per-source" in failure(
        "mt-import nbest --per-source 3 nematus-costs.nbest", cwd=CASE_FILES
    )


def test_a_cost_before_the_text_is_no_part_of_it():
    command = "mt-import nbest --per-source 2 --source cost-then-text.en cost-then-text.txt"
    (record,), said = warned(command, cwd=CASE_FILES / "files")
    assert texts(record) == ["Der Zug hat Verspätung.", "Der Zug ist spät."]
    assert scores(record) == [0.31, 0.52]
    assert "give --lower-is-better" in said


@pytest.mark.parametrize("layout", ["{1}\t{0}", "{0}\t{1}", "{1} {0}", "{0}\ttensor({1})"])
def test_a_column_of_scores_on_either_side(layout):
    record = block(layout.format("2 Züge", "1.310"), layout.format("Zwei", "-0.520"))
    assert (texts(record), scores(record)) == (["2 Züge", "Zwei"], [1.31, -0.52])


@pytest.mark.parametrize(
    "lines", [("1.000 Euro", "1.000 Euros"), ("3.50\tTee", "Tee"), ("2019", "2020")]
)
def test_a_texts_own_numbers_stay_in_it(lines):
    assert texts(block(*lines)) == list(lines)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (("0\ta", "0\tb"), "list:1: the lines have a column of numbers"),
        (("0\t0.3\ta", "0\t0.5\tb"), "list:1: the lines have a column of numbers"),
        (("0.3\ta\t0.9", "0.5\tb\t0.8"), "list:1: the lines have a column of numbers"),
        (("0.3\ta", "0.5\tb", "c"), "list:3: expected a score"),
        (("0.3\ta", "0.5\tb", "\n"), "list:3: expected a score"),
    ],
)
def test_other_columns_and_a_missing_score_are_refused(lines, cause):
    with pytest.raises(InputError, match=cause):
        block(*lines)


def test_costs():
    assert (
        "give --lower-is-better" in warned("mt-import nbest nematus-costs.nbest", cwd=CASE_FILES)[1]
    )
    (record,), said = warned(
        "mt-import nbest --lower-is-better nematus-costs.nbest", cwd=CASE_FILES
    )
    assert (scores(record), said) == ([-0.2, -2.9, -3.5], "")
