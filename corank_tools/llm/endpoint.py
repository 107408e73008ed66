"""One OpenAI-compatible server. Retries, back-off and Retry-After are the client's job."""

import os
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import msgspec

from corank_tools.core.errors import InputError, UsageError, missing_extra
from corank_tools.core.records import Record, field
from corank_tools.llm.prompt import NoAnswer
from corank_tools.text.tokenizers import count_words

try:
    import openai
except ImportError:
    raise missing_extra("asking a language model", "judge") from None

RESUME_LATER = "the answers so far are in the cache, so run the same command again later"

_RETRIES = 4
_SHORT_WAIT_SECONDS = 60  # every release of the client waits for a Retry-After up to this
_CONNECT_SECONDS = 5
_MESSAGE_CHARACTERS = 300
# What a request can do without, and the words by which a server says that it must.
_OPTIONAL = {"temperature": ("temperature",), "response_format": ("response_format", "schema")}
# Ollama knows only the first name for the limit, and OpenAI's reasoning models only the second.
_LIMITS = ("max_tokens", "max_completion_tokens")
_OVER_CONTEXT = ("context length", "context limit", "context window", "max_new_tokens")
_SPENT = ("credit balance", "usage limits")  # Anthropic says so with the status 400
_MODERATED = ("moderation", "flagged")  # OpenRouter, with 403
_SMALLEST_CONTEXT = 512
_UNCACHED_TAIL = 128  # some servers count only the tokens that were not in their own cache
_REFUSED = (400, 413, 422)
_ADVICE = {
    401: "check OPENAI_API_KEY",
    402: "check the account's credit",
    403: "check OPENAI_API_KEY",
    404: "check --llm, and that --base-url ends as the server's manual says, usually in /v1",
}


class ServerTrouble(NoAnswer):
    """The fault is not in this question, so the next may fail too."""


def _api_key() -> str:
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError("OPENAI_API_KEY has a character that cannot be sent")
    return key


def _with_true_status(response: Any) -> None:
    """OpenRouter sends some errors inside a 200. Given their own status, the client backs off."""
    if response.status_code == 200 and b'"error"' in response.read():
        with suppress(ServerTrouble):
            body = _decoded(response.content)
            if error := body.get("error") or field(body, "choices.0.error", None):
                code = error.get("code") if type(error) is dict else None
                response.status_code = code if type(code) is int and 400 <= code < 600 else 502


class Endpoint:
    """Threads may share one. An InputError from it means that no request can succeed."""

    def __init__(self, base_url: str, timeout: float) -> None:
        self._key, self.host = _api_key(), urlsplit(base_url).netloc.rpartition("@")[2]
        self._client = openai.OpenAI(
            base_url=base_url,
            api_key=self._key or "none",  # the client insists on one, and local servers ignore it
            timeout=openai.Timeout(timeout, connect=_CONNECT_SECONDS),
            max_retries=_RETRIES,
            # A redirect would send users' text to an address that they did not name.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, event_hooks={"response": [_with_true_status]}
            ),
        )
        self._create = self._client.chat.completions.with_raw_response.create
        self.left_out: frozenset[str] = frozenset()  # of _OPTIONAL, since the server rejects them
        self._has_answered = False

    def close(self) -> None:
        self._client.close()

    def complete(self, request: Record) -> Record:
        """The server's answer. A parameter that it rejects is left out, now and from then on."""
        left_out, has_limit = self.left_out, True
        while True:
            sent = {
                key: value for key, value in request.items() if key not in (*left_out, *_LIMITS)
            }
            if has_limit and (names := [name for name in _LIMITS if name not in left_out]):
                sent[names[0]] = request["max_tokens"]
            is_proven = self._has_answered
            try:
                answer = self._create(**sent).content
            except openai.APIConnectionError as error:
                raise self._unreachable(error) from None
            except openai.APIStatusError as error:
                if has_limit and _is_over_context(error):
                    has_limit = False  # the rest of the context is then the limit, and a lower one
                elif suspects := _suspects(error, sent, is_proven):
                    left_out |= suspects
                else:
                    raise self._failure(error) from None
            else:
                self.left_out, self._has_answered = self.left_out | left_out, True
                return _decoded(answer)

    def without_key(self, message: str) -> str:
        """Servers quote a key that they refuse."""
        message = message.replace(self._key, "[key]") if self._key else message
        return " ".join(message.split())[:_MESSAGE_CHARACTERS]

    def _unreachable(self, error: openai.APIConnectionError) -> Exception:
        cause = error.__cause__ or error
        is_unconnected = type(cause).__name__.startswith("Connect")  # ConnectError, ConnectTimeout
        if is_unconnected:
            return InputError(f"no connection to {self.host}: {self.without_key(str(cause))}")
        return ServerTrouble(f"no answer from {self.host}: {self.without_key(str(cause))}")

    def _failure(self, error: openai.APIStatusError) -> Exception:
        body, status = error.body, error.status_code
        said = body.get("message", body) if isinstance(body, dict) else body
        text = f"{self.host} answered {status}: {self.without_key(str(said or 'no reason given'))}"
        if status == 403 and any(word in error.message.lower() for word in _MODERATED):
            return NoAnswer(text)
        advice = _ADVICE.get(402 if _is_spent(error) else status)
        if status < 400:
            advice = "this is a redirect, so give the new address to --base-url"
        if not advice and (seconds := _retry_after(error)) > _SHORT_WAIT_SECONDS:
            advice = f"it asks for a wait of {seconds:,.0f} seconds; {RESUME_LATER}"
        if advice:
            return InputError(f"{text}; {advice}")
        return NoAnswer(text) if status in _REFUSED else ServerTrouble(text)


def _retry_after(error: openai.APIStatusError) -> float:
    """In seconds. The header holds either those or a date."""
    header = error.response.headers.get("retry-after", "")
    with suppress(ValueError):
        return float(header)
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0


def _is_over_context(error: openai.APIStatusError) -> bool:
    """vLLM and TGI refuse a request whose prompt and limit together exceed the context."""
    said = error.message.lower()
    return error.status_code in _REFUSED and any(words in said for words in _OVER_CONTEXT)


def _is_spent(error: openai.APIStatusError) -> bool:
    is_said = error.status_code == 400 and any(word in error.message.lower() for word in _SPENT)
    return is_said or error.code == "insufficient_quota"


def _suspects(error: openai.APIStatusError, sent: Record, is_proven: bool) -> set[str]:
    """The parameters that the server names or, until a request has succeeded, all of them."""
    optional, said = sent.keys() & _OPTIONAL, error.message.lower()
    named = {name for name in optional if any(word in said for word in _OPTIONAL[name])}
    if error.status_code in _REFUSED and not _is_spent(error):
        limits = sent.keys() & _LIMITS if any(name in said for name in _LIMITS) else set()
        return (named | limits) or (set() if is_proven else optional)
    return named if error.status_code >= 500 else set()


def _decoded(answer: bytes) -> Record:
    try:
        return msgspec.json.decode(answer, type=Record)
    except (msgspec.MsgspecError, UnicodeDecodeError):
        raise ServerTrouble("the answer is not a chat completion; check --base-url") from None


def check_whole(request: Record, completion: Record) -> None:
    """Ollama cuts a prompt that is longer than its context, and only its count shows that."""
    prompt = " ".join(message["content"] for message in request["messages"])
    # No tokenizer needs fewer than this, in any script.
    least = min(0.75 * count_words(prompt), len(prompt) / 6)
    read = field(completion, "usage.prompt_tokens", None)
    if type(read) is int and least > _SMALLEST_CONTEXT and _UNCACHED_TAIL < read < least:
        raise NoAnswer("the server read only a part of the prompt; give it a longer context")
