"""mt-import table: the roles of columns, and joined tables of edits and references."""

import pytest

from support import CASE_FILES, failure, records, segment, texts, warned
from table_files import ROWS, SHOP, STORE, all_texts, case, table, written


def test_a_wide_table_pairs_its_columns_in_natural_order():
    data = b"SegID,T_10,T_2,T_1,W_1,W_2,W_10,R_1,R_2,topic\ns,ten,n/a,one,A,n/a,J,n/a,gold,news\n"
    flags = (
        "--id segid --text 'T_*' --translator 'W_*' --reference 'R_*' --missing n/a --keep topic"
    )
    assert records(f"mt-import table {flags} --target-lang en", data) == [
        segment(
            ("one", "A"),
            ("ten", "J"),
            id="s",
            references=[None, "gold"],
            topic="news",
            target_lang="en",
        )
    ]
    assert "2 columns give the translator" in failure(
        "mt-import table --text 'T_*' --translator W_1 --translator W_2", data
    )


def test_edits_in_a_long_table_name_their_original_by_id_translator_or_text():
    data = (
        b"id,candidate_id,worker,editor,edit_of,text,qe\n"
        b"1,,,E,A,x,\n1,k,A,,,raw,0.5\n1,,,F,k,y,2\n1,,,G,raw,z,\n"
    )
    (record,) = records("mt-import table --keep-number qe", data)
    assert [(c.get("edit_of"), c["translator"], c["qe"]) for c in record["candidates"]] == [
        ("k", "A", None),
        (None, "A", 0.5),
        ("k", "A", 2),
        ("k", "A", None),
    ]


@pytest.mark.parametrize(
    "gold", ["9\tunused\n2\tgold, 2\n", 'Gold set\n\ntask,truth\n2,"gold, 2"\n', "2;gold, 2\n"]
)
def test_references_join_with_or_without_a_header(tmp_path, gold):
    (tmp_path / "gold").write_text(gold)
    segments, said = warned("mt-import table --references gold", written(ROWS).encode(), tmp_path)
    assert [r.get("references") for r in segments] == [None, ["gold, 2"]]
    assert "gold lacks the ids of 1 of 2 records" in said


def test_rows_meet_by_source_whatever_its_spacing_or_the_rows_own_id():
    batch = (
        "id,WorkerId,Input.x1,Input.x2,Answer.y1,Answer.y2\nh,A,uno,dos,1,2\nh,B,uno ,dos,I,II\n"
    )
    assert [all_texts([record]) for record in table(batch)[0]] == [["1", "I"], ["2", "II"]]
    assert len(table("WorkerId,Input.x,Answer.y1,Answer.y2\nA,uno,a,b\nB,uno,c,d\n")[0]) == 1


def test_several_tables_of_edits_and_references(tmp_path):
    tables = {
        "main": "id,text,worker,status\n1,Hi,A,ok\n1,Hi,B,ok\n",
        "first": "id,translator,original,post_edit,editor,status\n1,B,Hi,Hi!,E,late\n1,A,,,E,\n",
        "second": "original,post_edit,editor\nHi!,Hi!!,F\n",
        "gold": "1\tone\n2\tTask\n",
        "more": "id,source,truth\n1,uno,won\n",
    }
    for name, content in tables.items():
        (tmp_path / name).write_text(content)
    flags = "--edits first --edits second --references gold --references more --keep status"
    (record,), said = warned(f"mt-import table main {flags}", cwd=tmp_path)
    assert said.endswith("rows that match no record: 1\n")
    assert record["references"] == ["one", "won"]
    edits = [(c["edit_of"], c["translator"], c.get("status")) for c in record["candidates"][2:]]
    assert edits == [("c2", "B", "late"), ("c3", "B", None)]


def test_pairs():
    data = b"Source,System,Fixed,WorkerId\nuno,won,one,E\n"
    assert records("mt-import table --mt system --post-edit fixed", data) == [
        {"source": "uno", "mt": "won", "post_edit": "one", "editor": "E"}
    ]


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
