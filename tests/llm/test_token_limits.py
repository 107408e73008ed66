"""The limit on the length of an answer."""

import pytest

from corank_tools.llm.prompts import EditPrompt, Question
from llm_server import answered, asked, by_task, completion, error, rooms
from support import output, read, records, shell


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


def test_the_answer_has_a_limit_under_whichever_name_the_server_knows(command, server):
    unknown = error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    server.answer = lambda request: unknown if "max_tokens" in request else by_task(request)
    output(f"{command} --max-tokens 77 --concurrency 1", rooms(2))
    limits = [
        (each.get("max_tokens"), each.get("max_completion_tokens")) for each in server.requests
    ]
    assert limits == [(77, None), (None, 77), (None, 77)]


def test_the_default_limit_fits_the_answer_and_a_small_context(command, server, tmp_path):
    server.answer = vllm(8192)
    output(f"{command} --requests-out asked", rooms(1), tmp_path)
    assert server.answer(read(tmp_path / "asked")[0]["body"]).status == 200
    assert answered(records(command, rooms(2))) == [True, True]
    assert [request["max_tokens"] < 1000 for request in server.requests] == [True, True]


def test_the_default_limit_grows_with_the_text_to_edit():
    prompt, draft = EditPrompt("big", None, None), "ሰላም ለዓለም። " * 500
    request = prompt.request(Question({"source": "Hello", "draft": draft}, []))
    assert request["max_tokens"] > len(draft.encode())


@pytest.mark.parametrize(("context", "requests"), [(100_000, 1 + 3), (8192, 1 + 2 * 3)])
def test_a_reasoning_model_gets_more_room_after_one_cut_off(command, server, context, requests):
    server.answer = vllm(context, reasoning=6000)
    assert answered(records(f"{command} --concurrency 1", rooms(3))) == [True] * 3
    assert len(server.requests) == requests
    assert not any("refused" in asked(request) for request in server.requests)


def test_the_users_own_limit_is_never_raised(command, server):
    server.answer = vllm(100_000, reasoning=6000)
    assert "cut off" in shell(f"{command} --max-tokens 77", rooms(1)).stderr
    assert {request["max_tokens"] for request in server.requests} == {77}
