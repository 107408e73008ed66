"""Tables as survey and labelling tools export them."""

import csv
import io

import openpyxl
import pytest

from support import CASE_FILES, failure, records, texts, warned

QUALTRICS = [
    ["StartDate", "ResponseId", "Q1", "Q2"],
    ["Start Date", "Response ID", "Translate:\nEl gato duerme.", "Translate: Llueve mucho."],
    [f'{{"ImportId":"{name}"}}' for name in ("startDate", "_recordId", "QID1_TEXT", "QID2_TEXT")],
    ["2024-01-02", "R_1", "The cat sleeps.", "It rains a lot."],
    ["2024-01-03", "R_2", "The cat is asleep.", "It rains hard."],
]
SURVEY = "mt-import table --text 'Q*' --translator ResponseId"
ANSWERS = [["The cat sleeps.", "The cat is asleep."], ["It rains a lot.", "It rains hard."]]


def as_csv(rows, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "flags"),
    [
        (as_csv(QUALTRICS), ""),
        (as_csv(QUALTRICS, "\t", "utf-16"), "--encoding utf-16"),
        (as_xlsx([*QUALTRICS[:2], *QUALTRICS[3:]]), ""),
        (as_csv([QUALTRICS[0], *QUALTRICS[2:]]), ""),
        (as_csv([*QUALTRICS[:4], *QUALTRICS[:3], QUALTRICS[4]]), ""),
    ],
    ids=["csv", "tsv", "xlsx", "no wording", "joined"],
)
def test_qualtrics_further_header_rows_are_no_answers(data, flags):
    segments, said = warned(f"{SURVEY} {flags}", data)
    assert list(map(texts, segments)) == ANSWERS
    assert [each["translator"] for each in segments[0]["candidates"]] == ["R_1", "R_2"]
    assert "Qualtrics" in said


def test_an_export_that_was_tidied_loses_no_answer():
    assert list(map(texts, records(SURVEY, as_csv([QUALTRICS[0], *QUALTRICS[3:]])))) == ANSWERS


def test_the_one_text_in_a_cell_of_json_is_read():
    command = "mt-import table json-cell.csv --source text --text answer --translator annotator"
    assert texts(records(command, cwd=CASE_FILES)[0]) == ["The door is open."] * 2
    (pair,) = records(
        "mt-import table", as_csv([["mt", "post_edit"], ["['a']", '[{"text": "b"}]']])
    )
    assert (pair["mt"], pair["post_edit"]) == ("a", "b")


@pytest.mark.parametrize("cell", ['{"text": ["a", "b"]}', "['a', 'b']", "['a' 'b']", '{"de": "a"}'])
def test_any_other_is_refused_unless_it_is_said_or_seen_to_be_the_translation(cell, tmp_path):
    def table(source):
        return as_csv([["source", "text"], [source, cell]])

    assert ":2: column 'text' holds a list or an object" in failure("mt-import table", table("s"))
    assert texts(records("mt-import table --json-as-text", table("s"))[0]) == [cell]
    assert texts(records("mt-import table", table('{"en": "s"}'))[0]) == [cell]
    (tmp_path / "gold").write_bytes(as_csv([["id", "reference"], ["1", cell]]))
    assert "gold:2: column 'reference' holds" in failure(
        "mt-import table --references gold", b"id,text\n1,a\n", tmp_path
    )


def test_a_table_of_pairs_keeps_its_review_status():
    table = b"mt,post_edit,state,Review\na,b,rejected,\nc,c,final,accepted\nd,d,,\n"
    assert records("mt-import table", table) == [
        {"mt": "a", "post_edit": "b", "state": "rejected"},
        {"mt": "c", "post_edit": "c", "state": "final", "review": "accepted"},
        {"mt": "d", "post_edit": "d"},
    ]


def test_a_table_of_edits_with_no_rows_is_reported(tmp_path):
    (tmp_path / "edits.csv").write_text("id,edit_of,text\n")
    said = warned("mt-import table --edits edits.csv", b"id,text\n1,a\n", tmp_path)[1]
    assert "edits.csv has no edits" in said
