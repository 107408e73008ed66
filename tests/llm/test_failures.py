"""Servers and models that misbehave."""

import socket
import threading

import pytest

from corank_tools.core.stream.jsonl import FAILED
from llm_server import Reply, asked, by_length, completion, error, scores, serving
from support import failure, parse, records, shell, warned

SOON = (("Retry-After-Ms", "1"),)


def pairs(count):
    return [{"source": f"s{n}", "mt": "four"} for n in range(count)]


def judged(done):
    return [record.get("signals", {}).get("judge") for record in done]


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


def test_busy_and_broken_servers_are_retried(judge, server):
    troubles = [error(429, "slow down", SOON), error(503, "loading", SOON), None]
    server.answer = lambda request: troubles.pop() if troubles else by_length(request)
    assert judged(records(judge, pairs(1))) == [4]


def test_a_time_out_is_retried(judge, server):
    retried = threading.Event()

    def answer(request):
        if len(server.requests) == 1:
            retried.wait(60)
        retried.set()
        return by_length(request)

    server.answer = answer
    assert judged(records(f"{judge} --timeout 1", pairs(1))) == [4]
    assert len(server.requests) > 1


@pytest.mark.parametrize(
    ("rejected", "reply", "left_out"),
    [
        ("temperature", error(400, "'temperature' does not support 0"), "temperature"),
        ("response_format", error(422, "json_schema is unavailable"), "response_format"),
        ("response_format", error(400, "Bad request"), "response_format and temperature"),
    ],
)
def test_a_rejected_parameter_is_left_out(judge, server, rejected, reply, left_out):
    server.answer = lambda request: reply if rejected in request else by_length(request)
    done, said = warned(f"{judge} --concurrency 2", pairs(8))
    assert judged(done) == [4] * 8
    assert len(server.requests) <= 10
    assert f"only without {left_out}\n" in said


def test_a_record_too_long_for_the_model_costs_only_itself(judge, server):
    too_long = error(400, "maximum context length")
    server.answer = lambda r: too_long if asked(r)["source"] == "s0" else by_length(r)
    done, said = warned(f"{judge} --concurrency 1", pairs(3))
    assert judged(done) == [None, 4, 4]
    assert "maximum context length (1)" in said
    assert "response_format" in server.requests[-1]


@pytest.mark.parametrize(
    ("reply", "cause", "most"),
    [
        (error(401, "Incorrect key: sk-secret"), "key: [key]; check OPENAI_API_KEY", 2),
        (error(404, "The model `big` does not exist"), "does not exist; check --llm", 2),
        (error(429, "No funds", SOON, code="insufficient_quota"), "credit", 10),
        (error(400, "Invalid model name"), "nothing was scored", 30),
        (error(500, "sk-secret broke it", SOON), "[key] broke it", 70),
        (Reply(b"<html>"), "not a chat completion", 15),
        (completion("No."), "nothing was scored", 45),
    ],
)
def test_a_hopeless_run_ends_early_with_its_cause(judge, server, reply, cause, most):
    server.answer = lambda _: reply
    done = shell(f"{judge} --concurrency 2", pairs(200), OPENAI_API_KEY="sk-secret")
    assert (done.returncode, parse(done.stdout)) == (1, [{FAILED: "mt-judge"}])
    assert cause in done.stderr
    assert "sk-secret" not in done.stderr
    assert len(server.requests) <= most


def test_one_record_that_fails_alone_is_a_failed_run(judge, server):
    server.answer = lambda _: completion("No.")
    assert "nothing was scored: the answer does not hold" in failure(judge, pairs(1))


def test_a_server_that_fails_for_good_ends_the_run_and_loses_nothing(judge, server):
    server.answer = lambda r: by_length(r) if len(server.requests) <= 5 else Reply(b"")
    assert "keeps failing" in failure(f"{judge} --concurrency 1", pairs(100))
    server.answer = by_length
    assert "cache hits: 5" in shell(judge, pairs(100)).stderr


def test_no_connection(tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unheard.getsockname()[1]}"
        command = f"mt-judge --llm big --cache c --base-url http://me:hidden@{host}/v1"
        said = failure(command, pairs(99), tmp_path)
    assert said.startswith(f"mt-judge: no connection to {host}: ")
    assert "hidden" not in said


def test_a_redirect_is_not_followed(judge, server):
    with serving() as other:
        server.answer = lambda _: Reply({}, 307, (("Location", f"{other.url}/chat/completions"),))
        assert "redirect" in failure(judge, pairs(1))
    assert not other.requests


def test_a_slow_answer_holds_up_no_other_and_the_order_is_kept(judge, server):
    all_asked = threading.Event()

    def answer(request):
        if len(server.requests) == 100:
            all_asked.set()
        is_slow = asked(request)["source"] == "s0"
        return by_length(request) if not is_slow or all_asked.wait(60) else error(401, "stalled")

    server.answer = answer
    done = records(f"{judge} --concurrency 2", pairs(100))
    assert done == [pair | {"signals": {"judge": 4}} for pair in pairs(100)]
