"""Servers that are slow, busy, broken or strict."""

import email.utils
import socket
import threading
import time

import pytest

from corank_tools.core.stream.jsonl import FAILED
from llm_server import (
    Reply,
    answered,
    asked,
    by_length,
    by_task,
    completion,
    error,
    judged,
    pairs,
    rooms,
    serving,
    unless_second,
)
from support import failure, parse, records, shell, warned


def test_busy_and_broken_servers_are_retried(judge, server):
    troubles = [error(429, "slow down"), error(503, "loading"), None]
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
    assert judged(records(f"{judge} --timeout 0.5", pairs(1))) == [4]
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
        (error(429, "No funds", code="insufficient_quota"), "credit", 10),
        (error(400, "Invalid model name"), "nothing was scored", 30),
        (error(500, "sk-secret broke it"), "[key] broke it", 70),
        (Reply(b"<html>"), "not a chat completion", 15),
        (completion("No."), "nothing was scored", 45),
    ],
)
def test_a_hopeless_run_ends_early_with_its_cause(judge, server, monkeypatch, reply, cause, most):
    server.answer = lambda _: reply
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    done = shell(f"{judge} --concurrency 2", pairs(200))
    said = done.stderr
    assert (done.returncode, parse(done.stdout)) == (1, [{FAILED: "mt-judge"}])
    assert cause in said
    assert "sk-secret" not in said
    assert len(server.requests) <= most


def test_a_server_that_fails_for_good_ends_the_run_and_loses_nothing(judge, server):
    server.answer = lambda r: by_length(r) if len(server.requests) <= 5 else Reply(b"")
    assert "keeps failing" in failure(f"{judge} --concurrency 1", pairs(100))
    server.answer = by_length
    assert "cache hits: 5" in warned(judge, pairs(100))[1]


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


def test_one_moderated_text_does_not_end_the_run(command, server):
    flagged = error(403, "This model requires moderation, and your input was flagged", code=403)
    server.answer = unless_second(flagged)
    assert answered(records(command, rooms(3))) == [True, False, True]


def test_an_error_inside_a_200_is_treated_as_that_status(command, server):
    times = []

    def busy_once(request):
        times.append(time.monotonic())
        busy = error(200, "Rate limited", [("Retry-After", "0.1")], code=429)
        return busy if len(times) == 1 else by_task(request)

    server.answer = busy_once
    assert answered(records(command, rooms(1))) == [True]
    assert times[1] - times[0] >= 0.1
    server.answer = unless_second(error(200, "Insufficient credits", code=402))
    assert "credit" in failure(command, rooms(3))


def test_spent_credit_ends_the_run_whatever_its_status(command, server):
    server.answer = unless_second(error(400, "Your credit balance is too low to access the API."))
    assert "check the account's credit" in failure(f"{command} --concurrency 1", rooms(3))


@pytest.mark.parametrize("is_date", [False, True])
def test_a_long_retry_after_stops_the_run_and_says_so(judge, server, is_date):
    wait = email.utils.formatdate(time.time() + 3600, usegmt=True) if is_date else "3599"
    server.answer = unless_second(error(429, "Daily limit", [("Retry-After", wait)]))
    said = failure(f"{judge} --concurrency 1", rooms(9))
    assert "429: Daily limit; it asks for a wait of 3," in said
    assert {asked(request)["source"][5] for request in server.requests} == {"0", "1"}
    server.answer = by_task
    assert "cache hits: 1" in warned(judge, rooms(9))[1]
