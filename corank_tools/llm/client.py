"""Send questions to an OpenAI-compatible server, many at once, and cache each answer.

Retries, back-off and Retry-After are left to the openai package.
"""

import math
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import msgspec

from corank_tools.core.errors import InputError, RecordError, UsageError, missing_extra
from corank_tools.core.records import Json, field
from corank_tools.formats.json.chats import read_result
from corank_tools.llm.cache import Cache
from corank_tools.llm.prompts import NoAnswer, Prompt, Question, is_too_long
from corank_tools.llm.usage import Usage
from corank_tools.text.tokenizers import count_words

try:
    import openai
except ImportError:
    raise missing_extra("asking a language model", "judge") from None

_RESUME_LATER = "the answers so far are in the cache, so run the same command again later"

_RETRIES = 4  # after a failed request
_ATTEMPTS = 3  # at a usable answer
_MAX_FAILURES_AT_START, _MAX_SERVER_ERRORS_IN_A_ROW = 10, 30
_REASONING_TOKENS = 8_192  # added to the default limit when an answer does not fit in it
_GRACE_SECONDS, _POLL_SECONDS = 10, 0.1  # to wait for answers after a signal
_SHORT_WAIT_SECONDS = 60  # every release of the client waits for a Retry-After up to this
_CONNECT_SECONDS = 5
_MESSAGE_CHARACTERS = 300
# Parameters that a request can do without, and the words in a server's refusal of each.
_OPTIONAL = {"temperature": ("temperature",), "response_format": ("response_format", "schema")}
# Ollama knows only the first name for the limit, and OpenAI's reasoning models only the second.
_LIMITS = ("max_tokens", "max_completion_tokens")
# vLLM and TGI refuse a request whose prompt and limit together exceed the context.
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

_Chain = Iterator[Question]  # each question is drawn only after the previous one has its answer
_Entry = tuple[str, Any]  # of the cache


class _ServerError(NoAnswer):
    """The question is not to blame, so the next one may fail too."""


def _with_true_status(response: Any) -> None:
    """OpenRouter sends some errors inside a 200. Given their own status, the client backs off."""
    if response.status_code == 200 and b'"error"' in response.read():
        with suppress(_ServerError):
            body = _decoded(response.content)
            if error := body.get("error") or field(body, "choices.0.error", None):
                code = error.get("code") if type(error) is dict else None
                response.status_code = code if type(code) is int and 400 <= code < 600 else 502


class Endpoint:
    """A server, which threads may share. An InputError means that no request can succeed."""

    def __init__(self, base_url: str, timeout: float) -> None:
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError("OPENAI_API_KEY has a character that cannot be sent")
        self._host = urlsplit(base_url).netloc.rpartition("@")[2]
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

    def complete(self, request: Json) -> Json:
        """Send a request. A parameter that the server rejects is left out from then on."""
        left_out, has_limit = self.left_out, True
        while True:
            sent = {key: x for key, x in request.items() if key not in (*left_out, *_LIMITS)}
            if has_limit and (names := [name for name in _LIMITS if name not in left_out]):
                sent[names[0]] = request["max_tokens"]
            has_answered = self._has_answered
            try:
                answer = self._create(**sent).content
            except openai.APIConnectionError as error:
                raise self._unreachable(error) from None
            except openai.APIStatusError as error:
                if has_limit and _says(error, _REFUSED, _OVER_CONTEXT):
                    has_limit = False  # the rest of the context is then the limit, and a lower one
                elif rejected := _rejected_parameters(error, sent, has_answered):
                    left_out |= rejected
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
        detail = f"{self._host}: {self.without_key(str(cause))}"
        if type(cause).__name__.startswith("Connect"):  # ConnectError, ConnectTimeout
            return InputError(f"no connection to {detail}")
        return _ServerError(f"no answer from {detail}")

    def _failure(self, error: openai.APIStatusError) -> Exception:
        body, status = error.body, error.status_code
        said = body.get("message", body) if isinstance(body, dict) else body
        text = f"{self._host} answered {status}: {self.without_key(str(said or 'no reason given'))}"
        if _says(error, [403], _MODERATED):
            return NoAnswer(text)
        advice = _ADVICE.get(402 if _is_spent(error) else status)
        if status < 400:
            advice = "this is a redirect, so give the new address to --base-url"
        if not advice and (seconds := _retry_after(error)) > _SHORT_WAIT_SECONDS:
            advice = f"it asks for a wait of {seconds:,.0f} seconds; {_RESUME_LATER}"
        if advice:
            return InputError(f"{text}; {advice}")
        return NoAnswer(text) if status in _REFUSED else _ServerError(text)


def _retry_after(error: openai.APIStatusError) -> float:
    """In seconds. The header holds either those or a date."""
    header = error.response.headers.get("retry-after", "")
    with suppress(ValueError):
        return float(header)
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0


def _says(error: openai.APIStatusError, statuses: Iterable[int], words: Iterable[str]) -> bool:
    return error.status_code in statuses and any(word in error.message.lower() for word in words)


def _is_spent(error: openai.APIStatusError) -> bool:
    return _says(error, [400], _SPENT) or error.code == "insufficient_quota"


def _rejected_parameters(error: openai.APIStatusError, sent: Json, is_known: bool) -> set[str]:
    """Those that the server names or, if it is not known to answer at all, every optional one."""
    optional, said = sent.keys() & _OPTIONAL, error.message.lower()
    named = {name for name in optional if any(word in said for word in _OPTIONAL[name])}
    if error.status_code in _REFUSED and not _is_spent(error):
        limits = sent.keys() & _LIMITS if any(name in said for name in _LIMITS) else set()
        return (named | limits) or (set() if is_known else optional)
    return named if error.status_code >= 500 else set()


def _decoded(answer: bytes) -> Json:
    try:
        return msgspec.json.decode(answer, type=Json)
    except (msgspec.MsgspecError, UnicodeDecodeError):
        raise _ServerError("the answer is not a chat completion; check --base-url") from None


def _check_prompt_was_read(request: Json, completion: Json) -> None:
    """Ollama cuts a prompt that is longer than its context, and only its count shows that."""
    prompt = " ".join(message["content"] for message in request["messages"])
    # No tokenizer needs fewer than this, in any script.
    least = min(0.75 * count_words(prompt), len(prompt) / 6)
    read = field(completion, "usage.prompt_tokens", None)
    if type(read) is int and least > _SMALLEST_CONTEXT and _UNCACHED_TAIL < read < least:
        raise NoAnswer("the server read only a part of the prompt; give it a longer context")


@contextmanager
def _deferring_signals(on_signal: Callable[[], None]) -> Iterator[None]:
    """Delay Ctrl-C or SIGTERM until the block ends. A second signal takes effect at once."""
    is_main = threading.current_thread() is threading.main_thread()
    usual = {each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM) if is_main}
    usual = {each: it for each, it in usual.items() if it not in (signal.SIG_IGN, None)}
    caught: list[int] = []

    def restore() -> None:
        for each, handler in usual.items():
            signal.signal(each, handler)

    def defer(number: int, _: object) -> None:
        caught.append(number)
        restore()
        on_signal()

    for each in usual:
        signal.signal(each, defer)
    try:
        yield
    finally:
        restore()
        if caught:
            signal.raise_signal(caught[0])


@dataclass
class RequestPool:
    endpoint: Endpoint
    prompt: Prompt
    cache: Cache
    usage: Usage
    budget: float  # the requests that may still be sent
    has_answers: bool = False  # whether this model and prompt have answered for any record

    def __post_init__(self) -> None:
        self._lock, self._deadline = threading.Lock(), math.inf
        self._server_errors = 0  # in a row
        self._reasoning_tokens = 0  # raised for the whole run once an answer has needed them
        self._waiting: dict[Future[_Entry | None], _Chain] = {}

    def run(
        self, chains: Iterable[_Chain], threads: int, total: int, show: Callable[..., None]
    ) -> None:
        """Take answers in any order, so that a slow one holds up no other. `show` gets progress."""
        waiting, started = self._waiting, time.monotonic()
        # A closed pipe ends a filter, but a closed connection is only retried.
        block_sigpipe = signal.SIG_BLOCK, {signal.SIGPIPE}
        self._threads = ThreadPoolExecutor(threads, "", signal.pthread_sigmask, block_sigpipe)
        with _deferring_signals(self._stop_soon):
            try:
                for count, chain in enumerate(chains, 1):
                    if self.budget <= 0:
                        break
                    self._submit_next(chain)
                    while len(waiting) >= 2 * threads:  # enough that no thread is ever idle
                        self._collect()
                        if done := min(count - len(waiting), total):
                            show(done, total, time.monotonic() - started)
                while waiting:
                    self._collect()
            finally:
                self.budget = 0
                while waiting:  # these are paid for, even if the run has failed
                    self._cache_finished()
                self._threads.shutdown(wait=False)

    def _stop_soon(self) -> None:
        self.budget, self._deadline = 0, time.monotonic() + _GRACE_SECONDS

    def _submit_next(self, chain: _Chain) -> None:
        for question in chain:
            if self.cache.get(self.prompt.keys(question)) is None:  # another shard may have asked
                self._waiting[self._threads.submit(self._ask, question)] = chain
                return

    def _cache_finished(self) -> dict[Future[_Entry | None], _Chain]:
        futures = wait(self._waiting, _POLL_SECONDS, FIRST_COMPLETED).done
        finished = {future: self._waiting.pop(future) for future in futures}
        if time.monotonic() > self._deadline:
            self._waiting.clear()
        if entries := [x for each in futures if not each.exception() and (x := each.result())]:
            self.cache.put(entries)
        return finished

    def _collect(self) -> None:
        for future, chain in self._cache_finished().items():
            if isinstance(error := future.exception(), NoAnswer):
                self.usage.add_failure(self.endpoint.without_key(str(error)))
                self._server_errors += isinstance(error, _ServerError)
            elif future.result():
                self.has_answers, self._server_errors = True, 0
                self._submit_next(chain)
        if not self.has_answers and self.usage.failures.total() >= _MAX_FAILURES_AT_START:
            raise InputError(f"nothing was {self.prompt.DONE}: {self.usage.causes()}")
        if self._server_errors >= _MAX_SERVER_ERRORS_IN_A_ROW:
            raise InputError(f"the server keeps failing: {self.usage.causes()}; {_RESUME_LATER}")

    def _ask(self, question: Question) -> _Entry | None:
        """Runs in a thread. Returns None if the budget was spent before it got any reply."""
        reasoning_tokens, failure = self._reasoning_tokens, None
        request = self.prompt.request(question, reasoning_tokens)
        for _ in range(_ATTEMPTS):
            if (completion := self._send(request)) is None:
                break
            _check_prompt_was_read(request, completion)
            try:
                result = read_result({"response": {"body": completion}})
                if is_too_long(result) and not (self.prompt.max_tokens or reasoning_tokens):
                    reasoning_tokens = _REASONING_TOKENS
                    request["max_tokens"] += reasoning_tokens
                    continue
                if result["candidates"] and reasoning_tokens:
                    self._reasoning_tokens = reasoning_tokens
                return self.prompt.cache_entry(result, self.prompt.request_id(question))
            except (NoAnswer, RecordError) as error:
                failure = str(error)
                request.pop("temperature", None)  # or the same answer would come again
        if failure is not None:
            raise NoAnswer(failure)
        return None

    def _send(self, request: Json) -> Json | None:
        with self._lock:
            self.budget -= 1
            if self.budget < 0:
                return None
        completion: Json = {}
        try:
            return (completion := self.endpoint.complete(request))
        except InputError:
            self.budget = 0
            raise
        finally:
            with self._lock:
                self.usage.add_completion(completion)
