"""What one request of a batch got: a completion, a response or an error."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, field
from corank_tools.formats.json.chats import cut_off_reason, is_aside, text_in


class _Answer(NamedTuple):
    text: str
    cut_off_reason: str | None
    refusal: Any


def result_of(row: Record) -> Record:
    """The row's `candidates`, `refusals`, and `cut_off` texts with their `finish_reason`.

    A row with no text at all has an `error`.
    """
    if "response" not in row and "error" not in row:
        advice = "; this is a request, so give its file to --requests" if "body" in row else ""
        raise RecordError(f"response: missing{advice}")
    response = row.get("response")
    body = field(response, "body", response) if type(response) is dict else None
    status = field(row, "response.status_code", 200)
    error = row.get("error") or field(row, "response.body.error", None)
    if error or status != 200 or type(body) is not dict:
        return {"candidates": [], "error": _message_in(error) if error else f"status {status}"}
    answers = list(_choices(body) if "choices" in body else _output(body))
    texts = [answer for answer in answers if not answer.refusal]
    # Samples of one model are separate voices, so the model is not their translator.
    model = {"model": body["model"]} if body.get("model") else {}
    unfinished = [answer for answer in texts if answer.cut_off_reason]
    result: Record = {
        "candidates": [{"text": a.text, **model} for a in texts if a.text and not a.cut_off_reason],
        "cut_off": [answer.text for answer in unfinished],
        "refusals": [str(answer.refusal) for answer in answers if answer.refusal],
    }
    if unfinished:
        result["finish_reason"] = unfinished[0].cut_off_reason
    elif not result["candidates"]:
        cause = field(body, "incomplete_details.reason", None) or "no text"
        result["error"] = result["refusals"][0] if result["refusals"] else str(cause)
    return result


def _message_in(error: Any) -> str:
    """vLLM wraps one error in another."""
    inner = type(error) is dict and (error.get("message") or error.get("error"))
    return _message_in(inner) if inner else str(error)


def _objects(items: Any) -> list[Record]:
    if type(items) is not list or not all(type(item) is dict for item in items):
        raise RecordError("response.body: expected a list of choices")
    return items


def _choices(body: Record) -> Iterator[_Answer]:
    for choice in _objects(body["choices"]):
        message = choice.get("message", choice.get("text"))
        text = None if is_aside(message) else text_in(message, "choices.*.message", "assistant")
        yield _Answer(text or "", cut_off_reason(choice), _refusal_in(message))


def _output(body: Record) -> Iterator[_Answer]:
    """A response is one answer. What the model says before it calls a tool is no part of that."""
    messages: list[Record] = []
    for item in _objects(body.get("output")):
        if not is_aside(item):
            messages = [*messages, item] if item.get("type") == "message" else []
    messages = [each for each in messages if each.get("phase") == "final_answer"] or messages
    if messages:
        yield _Answer(
            "".join(text_in(message, "output.*", "assistant") or "" for message in messages),
            next(filter(None, map(cut_off_reason, [body, *messages])), None),
            next(filter(None, map(_refusal_in, messages)), None),
        )


def _refusal_in(message: Any) -> Any:
    """It is a field of the message, or of one of its parts."""
    content = message.get("content") if type(message) is dict else None
    owners = [message, *(content if type(content) is list else ())]
    return next(filter(None, (each.get("refusal") for each in owners if type(each) is dict)), None)
