"""Read chats, completions and batch results, as the usual LLM services write them."""

from collections.abc import Iterator
from typing import Any

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Json, field
from corank_tools.formats.packed import is_packed, unpacked

# Why an answer ended, in the words of OpenAI and vLLM, Anthropic, Gemini and Ollama.
FINISH_FIELDS = ("finish_reason", "stop_reason", "finishReason", "done_reason")
TOO_LONG = frozenset({"length", "max_tokens", "model_length", "model_context_window_exceeded"})
_UNFINISHED = TOO_LONG.union(
    ("content_filter", "refusal", "safety", "recitation", "prohibited_content", "repetition"),
    ("abort", "error", "incomplete", "insufficient_system_resource"),
    ("tool_calls", "function_call", "tool_use"),
)
_UNFINISHED_STATUSES = ("incomplete", "in_progress", "failed", "cancelled")
_REASONING_CHANNELS = ("commentary", "analysis")
_REASONING_TYPES = ("reasoning", "reasoning_text", "summary_text", "thinking")
_PLAIN_PART_KEYS = ("type", "text", "cache_control")

_Choice = tuple[str, str | None, Any]  # the text, why it was cut off, and the refusal


def cut_off_reason(answer: Any) -> str | None:
    """Why a choice, a message or a whole response is unfinished, if it says that it is."""
    if type(answer) is not dict:
        return None
    for key in FINISH_FIELDS:
        if key in answer and (reason := str(answer[key]).lower()) in _UNFINISHED:
            return reason
    # Outside the Responses API, a status may mean anything.
    is_response = answer.get("type") == "message" or type(answer.get("output")) is list
    status = answer.get("status")
    return status if is_response and status in _UNFINISHED_STATUSES else None


def is_reasoning(item: Any) -> bool:
    """Whether a message, or a part of one, is the model's reasoning or commentary."""
    return type(item) is dict and (
        (item.get("phase") or item.get("channel")) in _REASONING_CHANNELS
        or item.get("type") in _REASONING_TYPES
        or item.get("thought") is True
    )


def _is_list_with(value: Any, key: str) -> bool:
    """Whether it is a list of objects that all have this key."""
    return type(value) is list and all(type(item) is dict and key in item for item in value)


def is_chat(value: Any) -> bool:
    return bool(value) and _is_list_with(value, "role")


def unpack_chat(value: Any) -> Any:
    """A chat may be stored as one JSON string, or as one for each message."""
    if is_packed(value):
        chat = unpacked(value)
    elif type(value) is list and value and is_packed(value[0]):
        chat = list(map(unpacked, value))
    else:
        return value
    return chat if is_chat(chat) or is_chat([chat]) else value


def is_one_text(value: Any) -> bool:
    """A conversation is one text. Several answers with no question between them are samples."""
    if not is_chat(value):
        return type(value) is not list
    return len(value) == 1 or any(message["role"] != "assistant" for message in value)


def text_in(value: Any, path: str, role: str) -> str | None:
    """The text of a string, a choice, a message, or a chat's last message by this role."""
    if is_chat(value):
        own = [each for each in value if each["role"] == role and not is_reasoning(each)]
        if not own:
            raise RecordError(f"{path}: expected a text; this chat has no message by the {role}")
        value = own[-1]
    if type(value) is dict and type(value.get("message")) is dict:  # a choice
        value = value["message"]
    if type(value) is dict and "content" in value:
        value = value["content"]
    if value is None or type(value) is str:
        return value
    if _is_list_with(value, "type"):
        texts = [p["text"] for p in value if p.get("text") is not None and not is_reasoning(p)]
        if all(type(text) is str for text in texts):
            return "".join(texts)
    keys = [f"{path}.{key}" for key in list(value)[:10]] if type(value) is dict else []
    hint = f"; it has {', '.join(keys)}" if keys else ""
    if len(keys) > 1 and role == "assistant":
        hint += f"; if those are systems, give --candidates '{path}.*'"
    raise RecordError(f"{path}: expected a text{hint}")


def context_key(chat: Any) -> str:
    """The `prompt_key` of the messages before the user's last one."""
    messages = chat if is_chat(chat) else []
    asked = [index for index, message in enumerate(messages) if message["role"] == "user"]
    return prompt_key(messages[: asked[-1] if asked else -1])


def prompt_key(messages: list[Json]) -> str:
    """A key that two prompts share only if all their messages have the same content."""
    return str([_normalized(message) for message in messages])


def _normalized(message: Json) -> tuple[Any, ...]:
    role = "system" if message["role"] == "developer" else message["role"]
    content = message.get("content")
    if not _is_list_with(content, "type"):
        return role, squeezed(content if type(content) is str else str(content))
    parts: list[Json] = message["content"]
    # A part may also hold a picture, or name the target language.
    rest = [item for part in parts for item in part.items() if item[0] not in _PLAIN_PART_KEYS]
    return role, squeezed("".join(str(part.get("text") or "") for part in parts)), *rest


def read_result(row: Json) -> Json:
    """Return a batch result's `candidates`, `refusals`, and `cut_off` texts with `finish_reason`.

    If there is no text at all, the result has an `error`.
    """
    if "response" not in row and "error" not in row:
        advice = "; this is a request, so give its file to --requests" if "body" in row else ""
        raise RecordError(f"response: missing{advice}")
    body = field(row, "response.body", row.get("response"))
    status = field(row, "response.status_code", 200)
    error = row.get("error") or field(row, "response.body.error", None)
    if error or status != 200 or type(body) is not dict:
        return {"candidates": [], "error": _error_message(error) if error else f"status {status}"}
    result: Json = {"candidates": [], "cut_off": [], "refusals": []}
    # Samples of one model vote separately, so the model is not their translator.
    model = {"model": body["model"]} if body.get("model") else {}
    for text, finish_reason, refusal in _choices(body) if "choices" in body else _output(body):
        if refusal:
            result["refusals"].append(str(refusal))
        elif finish_reason:
            result["cut_off"].append(text)
            result.setdefault("finish_reason", finish_reason)
        elif text:
            result["candidates"].append({"text": text, **model})
    if not result["candidates"] and not result["cut_off"]:
        cause = field(body, "incomplete_details.reason", None) or "no text"
        result["error"] = result["refusals"][0] if result["refusals"] else str(cause)
    return result


def _error_message(error: Any) -> str:
    """vLLM wraps one error in another."""
    inner = type(error) is dict and (error.get("message") or error.get("error"))
    return _error_message(inner) if inner else str(error)


def _objects(items: Any) -> list[Json]:
    if type(items) is not list or not all(type(item) is dict for item in items):
        raise RecordError("response.body: expected a list of choices")
    return items


def _choices(body: Json) -> Iterator[_Choice]:
    for choice in _objects(body["choices"]):
        message = choice.get("message", choice.get("text"))
        text = None if is_reasoning(message) else text_in(message, "choices.*.message", "assistant")
        yield text or "", cut_off_reason(choice), _refusal_in(message)


def _output(body: Json) -> Iterator[_Choice]:
    """The Responses API gives one answer. Messages before a tool call are not part of it."""
    messages: list[Json] = []
    for item in _objects(body.get("output")):
        if not is_reasoning(item):
            messages = [*messages, item] if item.get("type") == "message" else []
    messages = [each for each in messages if each.get("phase") == "final_answer"] or messages
    if messages:
        yield (
            "".join(text_in(message, "output.*", "assistant") or "" for message in messages),
            next(filter(None, map(cut_off_reason, [body, *messages])), None),
            next(filter(None, map(_refusal_in, messages)), None),
        )


def _refusal_in(message: Any) -> Any:
    """A refusal is a field of the message, or of one of its parts."""
    content = message.get("content") if type(message) is dict else None
    owners = [message, *(content if type(content) is list else ())]
    return next(filter(None, (each.get("refusal") for each in owners if type(each) is dict)), None)
