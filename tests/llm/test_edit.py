"""What mt-edit sends, which edits it accepts, and what it writes."""

import json
import threading

import pytest

import corank_tools as ct
from llm_server import asked, completion, edit, replaying_edits
from support import CASE_FILES, failure, jsonl, output, read, real_corpus, records, segment, warned

LANGUAGES = {"source_lang": "en", "target_lang": "de"}
SOURCE, DRAFT = "The bank closes early on Fridays.", "Das Ufer schließt freitags früh."
OTHER, RIGHT = "Das Ufer macht am Freitag früh zu.", "Die Bank schließt freitags früh."
PAIR = {"id": "p", "source": SOURCE, "mt": DRAFT, **LANGUAGES}
SEGMENT = segment(
    (DRAFT, "Ann"), (DRAFT, "Bob"), (OTHER, "Cy"), source=SOURCE, references=["geheim"], **LANGUAGES
)
FAULTY = [
    ({}, edit(f"Here is the translation: {RIGHT}"), "words round", "chatter"),
    ({}, edit(" "), "empty", "empty"),
    ({}, edit(f"{RIGHT}\b"), "control", "control"),
    ({"source": f"A.\n{SOURCE}", "mt": f"A.\n{DRAFT}"}, edit(f"A. {RIGHT}"), "line break", "line"),
    ({}, completion('{"errors": [], "text": "Die B', "length"), "cut off", "cut off"),
    ({"terms": {"Fridays": "freitags"}}, edit("Die Bank schließt früh zu."), "freitags", "terms"),
    ({"source": f"{SOURCE} %s", "mt": f"{DRAFT} %s"}, edit(RIGHT), "%s", "placeholders"),
]


@pytest.fixture(autouse=True)
def corrects(server):
    server.answer = lambda _: edit(RIGHT, "Ufer is a river's bank.")


def test_a_winners_edit_is_a_new_candidate_and_is_selected(editor, server):
    (done,) = records(f"consensus | {editor}", [SEGMENT])
    sent = {"source": SOURCE, **LANGUAGES, "draft": DRAFT, "others": [OTHER]}
    assert list(map(asked, server.requests)) == [sent]
    draft, *_, new = done["candidates"]
    assert (new["text"], new["editor"], new["edit_of"]) == (RIGHT, "big", draft["id"])
    assert new["machine_edit"] == {"llm": "big", "errors": ["Ufer is a river's bank."]}
    assert done["selected"].items() >= (new | {"index": 3}).items()
    assert records("edit-pairs --selected", [done])[0]["machine_edit"] == new["machine_edit"]


def test_a_second_run_pays_nothing_and_another_model_replaces_the_edit(editor, server):
    once = records(f"consensus | {editor}", [SEGMENT])
    assert records(editor, once) == once
    assert len(server.requests) == 1
    (again,) = records(editor.replace("big", "bigger"), once)
    assert [each.get("editor") for each in again["candidates"]] == [None] * 3 + ["bigger"]
    assert asked(server.requests[1]) == asked(server.requests[0])


def test_a_pairs_edit_feeds_binqe_and_is_counted_apart(editor, tmp_path):
    human = PAIR | {"id": "h", "post_edit": RIGHT, "editor": "Ann"}
    script = f"{editor} | ter-score | binqe-features | binqe-label --model builtin --report r"
    done = records(script, [PAIR, human], tmp_path)
    assert [(pair["post_edit"], pair["editor"]) for pair in done] == [
        (RIGHT, "big"),
        (RIGHT, "Ann"),
    ]
    assert read(tmp_path / "r")[0]["machine_edits"] == 1
    rows = records("bleu-eval --ref post_edit --metrics ter", done)
    assert {row["system"] for row in rows} == {"mt", "mt, against mt-edit"}
    workers, said = warned("worker-report", done + records(f"consensus | {editor}", [SEGMENT]))
    assert {row["worker"] for row in workers} == {"Ann", "Bob", "Cy"}
    assert "credited to nobody: 2" in said


@pytest.mark.parametrize("kind", ["xliff", "po"])
def test_it_needs_review_and_the_note_says_what_was_wrong(editor, kind):
    for script, given in ((f"consensus | {editor}", SEGMENT), (editor, PAIR)):
        job = output(f"{script} | mt-export {kind}", [given]).decode()
        assert "needs-review-translation" in job or "#, fuzzy" in job
        assert "Ufer is a river's bank." in job.replace("\n# ", " ").replace("&apos;", "'")


def test_peoples_work_is_never_replaced(editor, server):
    signed = segment({"text": DRAFT, "state": "signed-off"}, source=SOURCE)
    given = [PAIR | {"post_edit": OTHER}, PAIR | {"state": "final"}, *ct.select_all([signed])]
    done, said = warned(editor, given)
    assert (done, server.requests) == (given, [])
    assert "post-edited or finished already: 3" in said


def test_junk_is_translated_afresh(editor, server):
    junk = segment("I'm sorry, but I can't translate that.", SOURCE, source=SOURCE, **LANGUAGES)
    (done,), said = warned(f"consensus -q | {editor}", [junk])
    assert (asked(server.requests[0])["draft"], asked(server.requests[0])["others"]) == (None, [])
    assert done["selected"]["machine_edit"]["afresh"]
    assert "afresh" in said
    assert records("mt-export jsonl", [done])[0]["target"] == RIGHT


@pytest.mark.parametrize(("fields", "bad", "reason", "kind"), FAULTY)
def test_a_faulty_edit_is_asked_for_once_more_and_then_dropped(
    editor, server, fields, bad, reason, kind
):
    server.answer = lambda _: bad
    for _ in range(2):
        done, said = warned(f"{editor} --max-tokens 500", [PAIR | fields])
        assert done == [PAIR | fields]
        assert f"dropped after a second try: 1 ({kind}" in said
    first, second = map(asked, server.requests)
    assert "refused" not in first
    assert reason in second["refused"]["reason"]


def test_a_second_try_does_not_wait_for_other_answers(editor, server):
    slow, tried_again = PAIR | {"context": "slow"}, threading.Event()

    def answer(request):
        if "refused" in asked(request):
            tried_again.set()
            return edit(RIGHT)
        return edit(RIGHT if "context" in asked(request) and tried_again.wait(30) else " ")

    server.answer = answer
    assert [pair["post_edit"] for pair in records(editor, [slow, PAIR, PAIR])] == [RIGHT] * 3
    assert len(server.requests) == 3


def test_records_that_share_a_question_have_its_answer_checked_apart(editor, server):
    pair = PAIR | {"source": f"{SOURCE} %s", "mt": f"{DRAFT} %s"}
    server.answer = lambda request: edit(RIGHT + " %s" * ("refused" in asked(request)))
    done = records(editor, [pair | {"ignored_faults": ["placeholders"]}, pair])
    assert [each["post_edit"] for each in done] == [RIGHT, f"{RIGHT} %s"]
    assert len(server.requests) == 2


def test_a_corrected_second_answer_is_used_by_batch_too(editor, tmp_path):
    (tmp_path / "in").write_bytes(jsonl([PAIR]))
    for answer in (SOURCE, RIGHT):
        output(f"{editor} --requests-out requests in", cwd=tmp_path)
        (request,) = read(tmp_path / "requests")
        result = {"custom_id": request["custom_id"], "response": {"body": edit(answer).body}}
        (tmp_path / "results").write_bytes(jsonl([result]))
        (done,) = records(f"{editor} --results results in", cwd=tmp_path)
    assert done["post_edit"] == RIGHT
    judge = editor.replace("mt-edit", "mt-judge")
    assert "custom_id" in failure(f"{judge} --results results in", cwd=tmp_path)


def test_the_worst_share_is_faults_and_then_low_scores(editor, server):
    server.answer = lambda request: edit(f"{RIGHT} {asked(request)['source'][-1]}")
    given = [
        PAIR | {"id": n, "source": f"{SOURCE} {n}", "mt": f"{DRAFT} {n}", "predicted_score": score}
        for n, score in enumerate([0.5, 0.9, 0.1, 0.8, 0.7, 0.3])
    ]
    given[1]["faults"], given[3]["terms"] = ["unrelated"], {"bank": "Bank"}
    done = records(f"{editor} --worst 50%", given)
    assert [pair["id"] for pair in done if "post_edit" in pair] == [1, 2, 3]
    assert "--worst needs a score" in failure(f"{editor} --worst 50%", [PAIR])


def test_the_glossary_and_style_guide_are_sent_and_edge_spaces_kept(editor, server, tmp_path):
    (tmp_path / "terms.tsv").write_text("bank\tBank\n")
    (tmp_path / "style").write_text("Be formal.")
    pair = PAIR | {"source": f"{SOURCE}\n", "mt": f"{DRAFT}\n"}
    (done,) = records(f"{editor} --glossary terms.tsv --instructions style", [pair], tmp_path)
    assert done["post_edit"] == f"{RIGHT}\n"
    assert "Bank" in json.dumps(asked(server.requests[0])["terms"])
    assert "Be formal." in server.requests[0]["messages"][0]["content"]


def test_from_python(server, tmp_path):
    (done,) = ct.edit(
        [PAIR | {"pair_score": 0.5}], "big", server.url, worst="100%", cache=tmp_path / "c"
    )
    assert done["post_edit"] == RIGHT


@pytest.mark.corpora
def test_recorded_edits_beat_the_winners(editor, server):
    rows = read(real_corpus("judge/model-written-edits.jsonl"))
    edits = {row["id"]: row["edited"] for row in rows if row["file"] == "urdu-en"}
    selected = records("consensus --unedited", read(real_corpus("urdu-en.jsonl")))
    selected = [record for record in selected if record["id"] in edits]
    server.answer = replaying_edits(selected, edits)
    for flags, least in (("--worst 25%", 42.5), ("", 52)):
        assert (
            records(f"{editor} {flags} | bleu-eval --leave-one-out", selected)[0]["bleu"] >= least
        )


def test_another_valid_candidate_is_the_draft_where_a_selector_chose_junk(editor, server):
    junk = "I'm sorry, but I can't translate that."
    output(
        f"consensus --plain | {editor}", [segment(junk, junk, DRAFT, source=SOURCE, **LANGUAGES)]
    )
    assert asked(server.requests[0])["draft"] == DRAFT


def test_what_the_judge_found_perfect_is_not_among_the_worst(editor):
    given = [PAIR | {"signals": {"judge": 100}}, *(PAIR | {"confidence": x} for x in (0.1, 0.2))]
    assert ["post_edit" in pair for pair in records(f"{editor} --worst 67%", given)] == [
        False,
        True,
        True,
    ]


def test_an_edit_of_an_unreviewed_draft_reaches_a_corpus_and_stays_a_models(editor):
    done = records(editor, [PAIR | {"state": "needs-review-translation"}])
    assert records("mt-export jsonl", done)[0]["target"] == RIGHT
    assert records("mt-import json", done)[0]["machine_edit"] == done[0]["machine_edit"]


def test_a_private_row_is_not_sent_and_no_edit_lifts_a_rejection(editor, server):
    server.answer = lambda _: edit("Die Katze ist rot.")
    script = f"{editor} review/excluded-pairs.jsonl | mt-export tsv"
    assert output(script, cwd=CASE_FILES) == b""
    assert [asked(request)["source"] for request in server.requests] == ["The cat is red."]


def test_a_memory_marks_a_models_edit_and_keeps_other_texts_authors(editor, server):
    def answer(request):
        draft = asked(request)["draft"] or "Der Zug fährt mittags ab."
        return edit(draft.replace("Das Ufer", "Die Bank"))

    server.answer = answer
    folder = CASE_FILES / "review"
    selected = records("consensus machine-edit-segments.jsonl", cwd=folder)
    given = selected + read(folder / "machine-edit-pairs.jsonl")
    back = records(f"{editor} | mt-export tmx | mt-import tmx --pairs", given)
    assert [(x["id"], x.get("translator"), x["review"], "machine_edit" in x) for x in back] == [
        ("s1", "big", "unreviewed", True),
        ("s2", "A", "unreviewed", False),
        ("s3", "big", "unreviewed", True),
        ("p1", "big", "unreviewed", True),
        ("p2", None, "unreviewed", False),
        ("p3", "E1", "approved", False),
    ]
    script = f"{editor} | mt-export preferences --fields by=chosen.translator"
    examples, said = warned(script, selected)
    assert [example["by"] for example in examples] == [None, "A"]
    assert "targets that a language model edited: 1" in said
