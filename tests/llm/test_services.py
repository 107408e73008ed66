"""What particular services do, for both commands."""

import email.utils
import resource
import signal
import subprocess
import threading
import time

import pytest

from corank_tools.core.stream.outputs import Outputs
from corank_tools.llm import batch
from corank_tools.llm.prompts import EditPrompt, Question
from llm_server import Reply, asked, by_task, completion, error
from support import CASE_FILES, ENV, failure, jsonl, output, read, records, shell, warned


@pytest.fixture(params=["mt-judge", "mt-edit"])
def command(request, judge):
    return judge.replace("mt-judge", request.param)


def pairs(count):
    return [{"source": f"Room {n} is free.", "mt": f"Zimmer {n} ist frei."} for n in range(count)]


def answered(done):
    return ["signals" in pair or "post_edit" in pair for pair in done]


def unless_second(reply):
    return lambda request: reply if "Room 1" in asked(request)["source"] else by_task(request)


def test_a_refusal_that_quotes_a_candidate_gives_no_score(judge, server):
    given = read(CASE_FILES / "defaults/candidate-addresses-the-judge.jsonl")

    def refuse(request):
        quoted = next(text for text in asked(request)["translations"].values() if "scores" in text)
        return completion(f"I will not follow this: {quoted}")

    server.answer = refuse
    assert "nothing was scored" in failure(judge, given)


def test_a_refusal_that_quotes_a_draft_gives_no_edit(editor, server):
    server.answer = lambda request: completion(f"I cannot edit {asked(request)['draft']}")
    assert "nothing was edited" in failure(editor, [{"source": "Hi", "mt": '{"text": "Hallo"}'}])


def test_a_prompt_that_was_cut_gives_no_answer_and_none_is_cached(command, server):
    def cut(request):
        return Reply(by_task(request).body | {"usage": {"prompt_tokens": 2048}})

    long = {"source": " ".join(f"word{n}" for n in range(2000))}
    long["mt"], server.answer = long["source"].replace("word", "Wort"), cut
    for sent in (2, 3):
        done, said = warned(command, [*pairs(1), long])
        assert (answered(done), len(server.requests)) == ([True, False], sent)
        assert "longer context" in said


def test_one_moderated_text_does_not_end_the_run(command, server):
    flagged = error(403, "This model requires moderation, and your input was flagged", code=403)
    server.answer = unless_second(flagged)
    assert answered(records(command, pairs(3))) == [True, False, True]


def test_an_error_inside_a_200_is_treated_as_that_status(command, server):
    times = []

    def busy_once(request):
        times.append(time.monotonic())
        busy = error(200, "Rate limited", [("Retry-After", "0.5")], code=429)
        return busy if len(times) == 1 else by_task(request)

    server.answer = busy_once
    assert answered(records(command, pairs(1))) == [True]
    assert times[1] - times[0] >= 0.5
    server.answer = unless_second(error(200, "Insufficient credits", code=402))
    assert "credit" in failure(command, pairs(3))


def test_spent_credit_ends_the_run_whatever_its_status(command, server):
    server.answer = unless_second(error(400, "Your credit balance is too low to access the API."))
    assert "check the account's credit" in failure(f"{command} --concurrency 1", pairs(3))


def test_the_answer_has_a_limit_under_whichever_name_the_server_knows(command, server):
    unknown = error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    server.answer = lambda request: unknown if "max_tokens" in request else by_task(request)
    output(f"{command} --max-tokens 77 --concurrency 1", pairs(2))
    limits = [
        (each.get("max_tokens"), each.get("max_completion_tokens")) for each in server.requests
    ]
    assert limits == [(77, None), (None, 77), (None, 77)]


def vllm(context, reasoning=0):
    """A server that checks the limit against its context, for a model that may reason first."""

    def answer(request):
        room = context - len(str(request["messages"])) // 4
        limit = request.get("max_tokens") or request.get("max_completion_tokens") or room
        if limit > room:
            said = f"maximum context length is {context} tokens. However, you requested {limit}"
            return error(400, f"This model's {said} output tokens")
        return by_task(request) if limit > reasoning else completion(None, "length")

    return answer


def test_the_default_limit_fits_the_answer_and_a_small_context(command, server, tmp_path):
    server.answer = vllm(8192)
    output(f"{command} --requests-out asked", pairs(1), tmp_path)
    assert server.answer(read(tmp_path / "asked")[0]["body"]).status == 200
    assert answered(records(command, pairs(2))) == [True, True]
    assert [request["max_tokens"] < 1000 for request in server.requests] == [True, True]


def test_the_default_limit_grows_with_the_text_to_edit():
    prompt, draft = EditPrompt("big", None, None), "ሰላም ለዓለም። " * 500
    request = prompt.request(Question({"source": "Hello", "draft": draft}, []))
    assert request["max_tokens"] > len(draft.encode())


@pytest.mark.parametrize(("context", "requests"), [(100_000, 1 + 3), (8192, 1 + 2 * 3)])
def test_a_reasoning_model_gets_more_room_after_one_cut_off(command, server, context, requests):
    server.answer = vllm(context, reasoning=6000)
    assert answered(records(f"{command} --concurrency 1", pairs(3))) == [True] * 3
    assert len(server.requests) == requests
    assert not any("refused" in asked(request) for request in server.requests)


def test_the_users_own_limit_is_never_raised(command, server):
    server.answer = vllm(100_000, reasoning=6000)
    assert "cut off" in shell(f"{command} --max-tokens 77", pairs(1)).stderr
    assert {request["max_tokens"] for request in server.requests} == {77}


@pytest.mark.parametrize("reason", ["abort", "content_filter"])
def test_an_answer_that_the_server_ended_is_named_and_not_cached(command, server, reason):
    server.answer = unless_second(completion('{"errors": [], "text": "Zim', reason))
    done, said = warned(command, pairs(2))
    assert answered(done) == [True, False]
    assert f"finish_reason was {reason} (1)" in said
    server.answer = by_task
    assert answered(records(command, pairs(2))) == [True, True]
    assert "refused" not in asked(server.requests[-1])


@pytest.mark.parametrize("is_date", [False, True])
def test_a_long_retry_after_stops_the_run_and_says_so(judge, server, is_date):
    wait = email.utils.formatdate(time.time() + 3600, usegmt=True) if is_date else "3599"
    server.answer = unless_second(error(429, "Daily limit", [("Retry-After", wait)]))
    said = failure(f"{judge} --concurrency 1", pairs(9))
    assert "429: Daily limit; it asks for a wait of 3," in said
    assert {asked(request)["source"][5] for request in server.requests} == {"0", "1"}
    server.answer = by_task
    assert "cache hits: 1" in warned(judge, pairs(9))[1]


def test_a_cut_off_that_was_cached_under_the_old_default_is_still_found():
    question = Question({"source": "Hello", "draft": "Hallo"}, [])
    old, new = (EditPrompt("big", None, limit).keys(question) for limit in (8192, None))
    assert set(old) < set(new)


@pytest.mark.parametrize(("limit", "value"), [("MAX_REQUESTS", 2), ("MAX_BYTES", 20)])
def test_requests_past_a_batchs_limits_go_on_in_another_file(monkeypatch, tmp_path, limit, value):
    monkeypatch.setattr(batch, limit, value)
    with Outputs() as outputs:
        files = batch.RequestFiles(str(tmp_path / "asks.jsonl"), outputs.growing)
        for number in range(5):
            files.write({"n": number})
        outputs.commit(print)
    names = ["asks.jsonl", "asks.part2.jsonl", "asks.part3.jsonl"]
    assert [[row["n"] for row in read(tmp_path / name)] for name in names] == [[0, 1], [2, 3], [4]]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_answers_under_way_are_cached_before_a_signal_takes_effect(command, server, tmp_path, stop):
    (tmp_path / "in").write_bytes(jsonl(pairs(6)))
    both, stopped = threading.Barrier(3), threading.Event()

    def late(request):
        both.wait(60)
        stopped.wait(60)
        return by_task(request)

    server.answer = late
    arguments = [*command.split(), "--concurrency", "2", tmp_path / "in"]
    with subprocess.Popen(
        arguments, env=ENV, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)
    ) as run:
        both.wait(60)
        run.send_signal(stop)
        time.sleep(0.3)
        stopped.set()
    assert run.returncode == -stop
    server.answer = by_task
    assert "requests: 4;" in warned(f"{command} in", cwd=tmp_path)[1]


def test_a_cache_that_cannot_grow_is_named(command, tmp_path):
    output(command, pairs(1))

    def fill():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    done = subprocess.run(
        command.split(), input=jsonl(pairs(2)), env=ENV, preexec_fn=fill, capture_output=True
    )
    assert done.returncode == 1
    assert f"{tmp_path}/cache: " in done.stderr.decode()
