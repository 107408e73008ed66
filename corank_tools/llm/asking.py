"""Put questions to a server, many at once, and cache each answer as it arrives."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from corank_tools.core.errors import InputError, RecordError
from corank_tools.formats.json.batch_answers import result_of
from corank_tools.llm.cache import Cache
from corank_tools.llm.endpoint import RESUME_LATER, Endpoint, ServerTrouble, check_whole
from corank_tools.llm.prompt import NoAnswer, Prompt, Question, is_too_long
from corank_tools.llm.spending import Spending

ATTEMPTS = 3
_FAILURES_AT_FIRST = 10  # with nothing scored yet, these end the run
_TROUBLES_IN_A_ROW = 30  # the server's, whenever they come
_REASONING_TOKENS = 8_192  # added to the default limit when an answer does not fit in it

_GRACE_SECONDS, _POLL_SECONDS = 10, 0.1
_Asked = Future[tuple[str, Any]]
Dialogue = Iterator[Question]  # each is drawn only once the one before has its answer


class _Unasked(Exception):
    """The budget is spent, or the run is ending."""


def _block_sigpipe() -> None:
    """A filter dies of a closed pipe, but a closed connection is only to be retried."""
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGPIPE})


@contextmanager
def _deferring_signals(on_signal: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C or SIGTERM takes effect when the block ends. A second one does at once."""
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
class Asker:
    endpoint: Endpoint
    prompt: Prompt
    cache: Cache
    spending: Spending
    budget: float  # the requests that may still be sent
    has_answers: bool  # whether this model and prompt have answered for any of the records
    done: str  # what becomes of a record, as in "scored"

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        self._troubles = 0
        self._reasoning_tokens = 0  # raised for the whole run once an answer has needed them
        self._deadline = math.inf
        self._waiting: dict[_Asked, Dialogue] = {}

    def ask_all(
        self,
        dialogues: Iterable[Dialogue],
        concurrency: int,
        on_progress: Callable[[int, float], None],
    ) -> None:
        """In any order, so that a slow answer holds up no other."""
        waiting, started = self._waiting, time.monotonic()
        most = 2 * concurrency  # so that no thread waits while this one keeps and checks answers
        self._pool = ThreadPoolExecutor(concurrency, initializer=_block_sigpipe)
        with _deferring_signals(self._wind_down):
            try:
                for count, dialogue in enumerate(dialogues, 1):
                    if self.budget <= 0:
                        break
                    self._go_on(dialogue)
                    if len(waiting) >= most:
                        while len(waiting) >= most:
                            self._collect()
                        on_progress(count - len(waiting), time.monotonic() - started)
                while waiting:
                    self._collect()
            finally:
                self.budget = 0
                while waiting:  # these are paid for, even if the run has failed
                    self._keep_finished()
                self._pool.shutdown(wait=False)

    def _go_on(self, dialogue: Dialogue) -> None:
        for question in dialogue:
            # Another shard may have asked it since.
            if self.cache.get(self.prompt.keys(question)) is None:
                self._waiting[self._pool.submit(self._ask, question)] = dialogue
                return

    def _wind_down(self) -> None:
        self.budget, self._deadline = 0, time.monotonic() + _GRACE_SECONDS

    def _keep_finished(self) -> list[tuple[BaseException | None, Dialogue]]:
        finished = wait(self._waiting, _POLL_SECONDS, FIRST_COMPLETED).done
        outcomes = [(future.exception(), self._waiting.pop(future)) for future in finished]
        if time.monotonic() > self._deadline:
            self._waiting.clear()
        if finished:
            self.cache.put(future.result() for future in finished if future.exception() is None)
        return outcomes

    def _collect(self) -> None:
        for failure, dialogue in self._keep_finished():
            if failure is None:
                self.has_answers, self._troubles = True, 0
                self._go_on(dialogue)
            elif isinstance(failure, NoAnswer):
                self.spending.add_failure(self.endpoint.without_key(str(failure)))
                self._troubles += isinstance(failure, ServerTrouble)
            elif not isinstance(failure, _Unasked):
                raise failure
        if not self.has_answers and self.spending.failures.total() >= _FAILURES_AT_FIRST:
            raise InputError(f"nothing was {self.done}: {self.spending.causes()}")
        if self._troubles >= _TROUBLES_IN_A_ROW:
            raise InputError(f"the server keeps failing: {self.spending.causes()}; {RESUME_LATER}")

    def _ask(self, question: Question) -> tuple[str, Any]:
        ticket, reasoning_tokens = self.prompt.ticket(question), self._reasoning_tokens
        request = self.prompt.request(question, reasoning_tokens)
        failure: Exception = _Unasked()
        for _ in range(ATTEMPTS):
            if not self._may_send():
                break
            completion = {}
            try:
                completion = self.endpoint.complete(request)
            except InputError:
                self.budget = 0
                raise
            finally:
                with self._lock:
                    self.spending.add_usage(completion)
            check_whole(request, completion)
            try:
                result = result_of({"response": {"body": completion}})
                if is_too_long(result) and not (self.prompt.max_tokens or reasoning_tokens):
                    reasoning_tokens = _REASONING_TOKENS
                    request["max_tokens"] += reasoning_tokens
                    continue
                if result["candidates"] and reasoning_tokens:
                    self._reasoning_tokens = reasoning_tokens
                return self.prompt.entry(result, ticket)
            except (NoAnswer, RecordError) as error:
                failure = NoAnswer(str(error))
                request.pop("temperature", None)  # or the same answer would come again
        raise failure

    def _may_send(self) -> bool:
        with self._lock:
            self.budget -= 1
            return self.budget >= 0
