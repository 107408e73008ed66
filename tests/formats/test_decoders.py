import io

import pytest

from corank_tools.core.errors import InputError
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import refuse
from corank_tools.formats.plain_text.nbest import read_blocks
from support import CASE_FILES, failure, records, texts, warned


def scores(record):
    return [candidate.get("model_score") for candidate in record["candidates"]]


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
    assert (
        records("mt-import text --subwords opennmt --mt <(echo a bo￭ at ￭.)")[0]["mt"] == "a boat."
    )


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


def block(*lines):
    source = Source("list", lambda: io.BytesIO("\n".join(lines).encode()))
    return next(read_blocks([source], len(lines), refuse)).record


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


def test_lines_that_end_in_cr_alone_are_refused():
    assert "cr.src:1: lines end in a lone CR" in failure(
        "mt-import text --source cr.src --mt cr.mt", cwd=CASE_FILES
    )


def test_a_folder_of_systems_with_the_source_among_them(tmp_path):
    for name, text in {
        "b.en": "B",
        "a.en": "A",
        ".hidden": "",
        "source": "S",
        "docs": "news",
    }.items():
        (tmp_path / name).write_text(f"{text}\n")
    assert records(
        "mt-import text --candidates . --source source --field doc=docs", cwd=tmp_path
    ) == [
        {
            "id": 1,
            "source": "S",
            "doc": "news",
            "candidates": [
                {"text": "A", "translator": "a.en"},
                {"text": "B", "translator": "b.en"},
            ],
        }
    ]
