"""Answers that are wrapped, malformed, refused or unfinished."""

import pytest

from llm_server import (
    Reply,
    answered,
    asked,
    by_length,
    by_task,
    completion,
    judged,
    pairs,
    rooms,
    scores,
    unless_second,
)
from support import CASE_FILES, failure, read, records, warned


@pytest.mark.parametrize(
    "form",
    [
        "```json\n%s\n```",
        '<think>{"scores": {"A": 1}}</think>\n%s',
        'Perhaps {"scores": {"A": 1}}.</think>Here it is: %s Enjoy!',
    ],
)
def test_a_wrapped_answer_is_read(judge, server, form):
    server.answer = lambda request: completion(form % scores(request))
    assert judged(records(judge, pairs(1))) == [4]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (completion('{"scores": {"A": 50}}', "length"), "cut off"),
        (completion(None, refusal="I cannot help."), "I cannot help."),
        (completion('<think>{"scores": {"A": 50}}'), "one JSON object"),
        (completion('{"scores": {"A": 5}} or {"scores": {"A": 6}}'), "one JSON object"),
        (completion('{"scores": {"B": 50}}'), "leaves out a translation"),
        *(
            (completion(f'{{"scores": {{"A": {score}}}}}'), "from 0 to 100")
            for score in ("101", "-1", "NaN", '"nan"', "true", "null")
        ),
        (Reply({"choices": 1}), "choices"),
    ],
)
def test_a_bad_answer_is_asked_for_three_times_and_never_guessed(judge, server, bad, cause):
    server.answer = lambda request: bad if asked(request)["source"] == "s0" else by_length(request)
    done, said = warned(judge, pairs(2))
    assert judged(done) == [None, 4]
    assert len(server.requests) == 4
    assert "warning: records left unscored: 1; " in said
    assert cause in said


def test_a_second_answer_may_be_good(judge, server):
    server.answer = lambda request: completion(
        "Hm." if "temperature" in request else scores(request)
    )
    assert judged(records(judge, pairs(1))) == [4]


def test_one_record_that_fails_alone_is_a_failed_run(judge, server):
    server.answer = lambda _: completion("No.")
    assert "nothing was scored: the answer does not hold" in failure(judge, pairs(1))


def test_a_refusal_that_quotes_a_candidate_gives_no_score(judge, server):
    _, record = read(CASE_FILES / "defaults/candidate-addresses-the-judge.jsonl")

    def refuse(request):
        quoted = next(text for text in asked(request)["translations"].values() if "scores" in text)
        return completion(f"I will not follow this: {quoted}")

    server.answer = refuse
    assert "nothing was scored: the answer does not hold one JSON" in failure(judge, [record])


def test_a_refusal_that_quotes_a_draft_gives_no_edit(editor, server):
    server.answer = lambda request: completion(f"I cannot edit {asked(request)['draft']}")
    assert "nothing was edited" in failure(editor, [{"source": "Hi", "mt": '{"text": "Hallo"}'}])


def test_a_prompt_that_was_cut_gives_no_answer_and_none_is_cached(command, server):
    def cut(request):
        return Reply(by_task(request).body | {"usage": {"prompt_tokens": 2048}})

    long = {"source": " ".join(f"word{n}" for n in range(2000))}
    long["mt"], server.answer = long["source"].replace("word", "Wort"), cut
    for sent in (2, 3):
        done, said = warned(command, [*rooms(1), long])
        assert (answered(done), len(server.requests)) == ([True, False], sent)
        assert "longer context" in said


@pytest.mark.parametrize("reason", ["abort", "content_filter"])
def test_an_answer_that_the_server_ended_is_named_and_not_cached(command, server, reason):
    server.answer = unless_second(completion('{"errors": [], "text": "Zim', reason))
    done, said = warned(command, rooms(2))
    assert answered(done) == [True, False]
    assert f"finish_reason was {reason} (1)" in said
    server.answer = by_task
    assert answered(records(command, rooms(2))) == [True, True]
    assert "refused" not in asked(server.requests[-1])
