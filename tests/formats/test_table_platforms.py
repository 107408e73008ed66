"""mt-import table: the exports of Mechanical Turk, Qualtrics and Label Studio."""

import pytest

from support import CASE_FILES, failure, real_corpus, records, segment, texts, warned, winners
from table_files import SHOP, STORE, all_texts, case, table, workbook, written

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
    return written(rows, delimiter=delimiter).encode(encoding)


def test_a_turk_batch_and_its_edits(tmp_path):
    (tmp_path / "batch").write_text(
        "WorkerId,Input.x1,Input.x2,Answer.y1,Answer.y2,Approve,Reject\n"
        "A,uno,dos,one,too\nB,dos,,two,\n"
    )
    (tmp_path / "edits").write_text("WorkerId,Input.t1,Answer.e1\nE,too ,two!\n")
    one, two = records("mt-import table batch --edits edits", cwd=tmp_path)
    assert one == segment(("one", "A"), source="uno")
    edit = {"id": "c3", "text": "two!", "editor": "E", "edit_of": "c1", "translator": "A"}
    assert two["candidates"][2] == edit
    (tmp_path / "edits").write_text("WorkerId,Input.t1,Answer.e1\nE,three,3\n")
    assert "edits:2: no translation matches" in failure(
        "mt-import table batch --edits edits", cwd=tmp_path
    )


@pytest.mark.parametrize(
    ("arguments", "segments", "candidates"),
    [
        (
            "urdu-en-wide.tsv --id SegID --text 'Turk_Translation_*' --translator 'WorkerID_*' "
            "--reference 'LDC_*' --missing n/a",
            1792,
            7087,  # urdu-en.jsonl lacks two answers that are just "?"
        ),
        (
            "crowdwsa-j1-answers.tsv --id sentence --text workeranswer "
            "--references crowdwsa-j1-truth.tsv",
            250,
            2490,
        ),
        (
            "crowdspeech-dev-clean-answers.tsv --id INPUT:audio --text OUTPUT:transcription "
            "--references crowdspeech-dev-clean-truth.tsv",
            2703,
            18921,
        ),
    ],
    ids=["urdu", "crowdwsa", "crowdspeech"],
)
@pytest.mark.corpora
def test_real_exports_reach_a_selection_with_no_row_lost(arguments, segments, candidates):
    folder = real_corpus(arguments.split()[0]).parent
    selected = records(f"mt-import table {arguments} | consensus", cwd=folder)
    assert (len(selected), len(all_texts(selected))) == (segments, candidates)
    assert records("bleu-eval", selected)[0]["segments"] == segments


@pytest.mark.parametrize(
    ("data", "flags"),
    [
        (as_csv(QUALTRICS), ""),
        (as_csv(QUALTRICS, "\t", "utf-16"), "--encoding utf-16"),
        (workbook([*QUALTRICS[:2], *QUALTRICS[3:]]), ""),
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
    def row(source):
        return as_csv([["source", "text"], [source, cell]])

    assert ":2: column 'text' holds a list or an object" in failure("mt-import table", row("s"))
    assert texts(records("mt-import table --json-as-text", row("s"))[0]) == [cell]
    assert texts(records("mt-import table", row('{"en": "s"}'))[0]) == [cell]
    (tmp_path / "gold").write_bytes(as_csv([["id", "reference"], ["1", cell]]))
    assert "gold:2: column 'reference' holds" in failure(
        "mt-import table --references gold", b"id,text\n1,a\n", tmp_path
    )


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
