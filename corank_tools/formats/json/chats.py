"""What language models are asked and what they answer, as the usual services write it."""

from typing import Any

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record
from corank_tools.formats.packed import is_packed, unpacked

# Why an answer ended, in the words of OpenAI and vLLM, Anthropic, Gemini and Ollama.
ENDING_FIELDS = ("finish_reason", "stop_reason", "finishReason", "done_reason")
TOO_LONG = frozenset({"length", "max_tokens", "model_length", "model_context_window_exceeded"})
_UNFINISHED = TOO_LONG.union(
    ("content_filter", "refusal", "safety", "recitation", "prohibited_content", "repetition"),
    ("abort", "error", "incomplete", "insufficient_system_resource"),
    ("tool_calls", "function_call", "tool_use"),
)
_UNFINISHED_STATUSES = ("incomplete", "in_progress", "failed", "cancelled")
_ASIDE_CHANNELS = ("commentary", "analysis")
_ASIDE_TYPES = ("reasoning", "reasoning_text", "summary_text", "thinking")
_NO_PART_OF_A_PROMPT = ("type", "text", "cache_control")


def cut_off_reason(answer: Record) -> str | None:
    """Why a choice, a message or a whole response is unfinished, if it says that it is."""
    for key in ENDING_FIELDS:
        if key in answer and (reason := str(answer[key]).lower()) in _UNFINISHED:
            return reason
    # Elsewhere a status may mean anything.
    is_response = answer.get("type") == "message" or type(answer.get("output")) is list
    status = answer.get("status")
    return status if is_response and status in _UNFINISHED_STATUSES else None


def is_aside(item: Any) -> bool:
    """Whether a message, or a part of one, is the model's reasoning or commentary."""
    return type(item) is dict and (
        (item.get("phase") or item.get("channel")) in _ASIDE_CHANNELS
        or item.get("type") in _ASIDE_TYPES
        or item.get("thought") is True
    )


def _is_list_with(value: Any, key: str) -> bool:
    """Whether it is a list of objects that all have this key."""
    return type(value) is list and all(type(item) is dict and key in item for item in value)


def is_chat(value: Any) -> bool:
    return bool(value) and _is_list_with(value, "role")


def with_chat_unpacked(value: Any) -> Any:
    """A chat may be kept as one text of JSON, or as one such text for each message."""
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
    """A string, or the last message in a chat by this role."""
    if value is None or type(value) is str:
        return value
    if is_chat(value):
        own = [message for message in value if message["role"] == role and not is_aside(message)]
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
        texts = [p["text"] for p in value if p.get("text") is not None and not is_aside(p)]
        if all(type(text) is str for text in texts):
            return "".join(texts)
    keys = [f"{path}.{key}" for key in list(value)[:10]] if type(value) is dict else []
    hint = f"; it has {', '.join(keys)}" if keys else ""
    if len(keys) > 1 and role == "assistant":
        hint += f"; if those are systems, give --candidates '{path}.*'"
    raise RecordError(f"{path}: expected a text{hint}")


def question_in(chat: list[Record]) -> list[Record]:
    """A chat up to the user's last message, which leaves out the answer if it has one."""
    asked = (end for end in range(len(chat), 0, -1) if chat[end - 1]["role"] == "user")
    return chat[: next(asked, len(chat))]


def prompt_key(messages: list[Record]) -> str:
    """Equal for two prompts only if all of their messages say the same."""
    return str([_meaning_of(message) for message in messages])


def _meaning_of(message: Record) -> tuple[Any, ...]:
    role = "system" if message["role"] == "developer" else message["role"]
    content = message.get("content")
    if not _is_list_with(content, "type"):
        return role, squeezed(content if type(content) is str else str(content))
    parts: list[Record] = message["content"]
    # A part may also hold a picture, or name the target language.
    rest = [item for part in parts for item in part.items() if item[0] not in _NO_PART_OF_A_PROMPT]
    return role, squeezed("".join(str(part.get("text") or "") for part in parts)), *rest
