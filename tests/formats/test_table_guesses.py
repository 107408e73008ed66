"""Tables as real tools export them: what is guessed, what is said of it, and what is refused."""

import gzip

import openpyxl
import pytest

from support import CASE_FILES, failure, records, texts, warned, winners

SHOP, STORE = "The shop is closed.", "The store is closed."


def case(arguments):
    return records(f"mt-import table {arguments}", cwd=CASE_FILES)


def table(content, flags=""):
    return warned(f"mt-import table {flags}", content.encode())


def test_names_match_whatever_their_spaces_and_hyphens():
    first, second = case("spaced-headers.csv")
    assert (first["id"], second["id"], first["candidates"][1]) == (
        "1",
        "2",
        {"text": "Yeah", "translator": "Bob"},
    )
    assert case("performer.csv")[0]["candidates"][0]["translator"] == "w1"
    pair = {"source": "Hola", "mt": "Wave", "post_edit": "Hello"}
    assert (
        case("post-edit-header.csv") == table("Source,MT,Post-edit\nHola,Wave,Hello\n")[0] == [pair]
    )
    assert table("id,text,Reference 1,Reference 2\n1,a,b,c\n")[0][0]["references"] == ["b", "c"]


def test_it_says_what_it_guessed_only_where_something_was_left():
    assert table("task,text,Rater\n1,a,A\n")[1] == (
        "mt-import: <stdin>: took 'task' as id; 'text' as text; left 'Rater'\n"
    )
    assert (
        table("task,text\n1,a\n")[1]
        == table("task,text,Rater\n1,a,A\n", "--id task --text text")[1]
        == ""
    )


def test_a_guessed_answer_that_never_varies_is_refused():
    name = "label-studio-text-is-source.csv"
    assert "give --source 'text' --text 'answer'" in failure(
        f"mt-import table {name}", cwd=CASE_FILES
    )
    assert texts(case(f"{name} --source text --text answer")[0]) == [SHOP, STORE, SHOP]
    unanimous = "id,text,assignment\n1,Yes,3F9A01\n1,Yes,77B2C4\n"
    assert texts(table(unanimous)[0][0]) == ["Yes", "Yes"]


def test_a_survey_has_a_segment_for_each_question():
    first, second = case("survey-one-row-per-worker.csv --text 'Q*'")
    assert (first["id"], texts(first), len(texts(second))) == ("Q1", [SHOP, STORE, SHOP], 3)
    numbered = f"id,worker,Q1,Q2\n1,A,{SHOP},It rains.\n2,B,{STORE},It rains now.\n"
    assert [record["id"] for record in table(numbered, "--text 'Q*'")[0]] == ["Q1", "Q2"]
    tries = f"worker,try1,try2\nA,{SHOP},{STORE}\nB,It rains.,It rains now.\n"
    assert texts(table(tries, "--text 'try*'")[0][0]) == [SHOP, STORE]


@pytest.mark.parametrize("flags", ["", "--text Answer.translation", "--text Answer.taskAnswers"])
def test_turks_packed_answers_are_opened(flags):
    assert texts(case(f"mturk-task-answers.csv {flags}")[0]) == [SHOP, STORE, SHOP]


def test_turks_blanks_entities_and_unused_slots():
    assert winners(
        records("mt-import table mturk-empty-braces.csv | consensus", cwd=CASE_FILES)
    ) == ["the red boat"]
    (joined,) = case("mturk-entities-batch.csv --edits mturk-entities-edits.csv")
    assert (joined["source"], joined["candidates"][1]["edit_of"]) == (
        "Sí, es el perro de Ana.",
        "c1",
    )
    for flags in ("", "--source 'Input.src*' --text 'Answer.tr*'"):
        assert [r["source"] for r in case(f"mturk-unused-slots.csv {flags}")] == [
            "Llueve.",
            "Hace frío.",
        ]
    assert texts(table("id,text\n1,{}\n1,a &amp; b\n")[0][0]) == ["{}", "a &amp; b"]  # not Turk's
    broken = b'HITId,Input.a,Answer.taskAnswers\n1,x,"[{""a"":""b""}]"\n1,x,[{\n'
    assert ":3: Answer.taskAnswers: expected a JSON list" in failure("mt-import table", broken)


def test_a_quoted_tab():
    assert case("quoted-tab.tsv")[0]["candidates"] == [{"text": "Hi\tthere", "translator": "A"}]


def test_workbooks_as_excel_saves_them():
    assert texts(case("xlsx-strict.xlsx")[0]) == ["ok SMILE"]
    assert texts(case("xlsx-literal-escape.xlsx")[0]) == ["cell _x0041_ stays"]
    assert case("xlsx-merged-pairs.xlsx") == [
        {"source": "el barco", "mt": mt, "post_edit": "the boat"} for mt in ("the ship", "the boat")
    ]


def test_a_merged_title_a_tall_row_and_errors_in_unused_columns(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Answers"],
        ["id", "text", "check"],
        [1, "a", "#N/A"],
        [],
        [2, "b", "=1+1"],
        [None, None, "#REF!"],
    ):
        book.active.append(row)
    for span in ("A1:C1", "A3:A4", "B3:B4"):
        book.active.merge_cells(span)
    book.save(tmp_path / "b.xlsx")
    assert list(map(texts, records("mt-import table b.xlsx", cwd=tmp_path))) == [["a"], ["b"]]
    assert "b.xlsx:3: cell C3 holds the error" in failure(
        "mt-import table b.xlsx --keep check", cwd=tmp_path
    )


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b'<?xml version="1.0"?>\n<xliff version="1.2">', "XLIFF; mt-import xliff"),
        (b'<?xml version="1.0"?>\n<a>id,text</a>', "XML"),
        (b'{"id": 1, "text": "a"}\n', "JSON; mt-import json"),
        (gzip.compress(b"id,text\n1,a\n", mtime=0), "gzip -dc"),
    ],
    ids=["xliff", "xml", "json", "gzip"],
)
def test_another_format_is_named(content, advice):
    assert advice in failure("mt-import table", content)


def test_a_pair_past_the_token_limit_is_refused():
    message = failure("mt-import table", b"id,mt\n1," + b"a " * 10_001)
    assert message.endswith(":2: a text is over the limit of 10,000 tokens")
