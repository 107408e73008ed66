"""Put questions to a server, many at once, and cache each answer as it arrives."""

import signal
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from corank_tools.core.errors import InputError, RecordError
from corank_tools.formats.json.batch_answers import result_of
from corank_tools.llm.cache import Cache
from corank_tools.llm.endpoint import Endpoint, ServerTrouble
from corank_tools.llm.prompt import NoAnswer, Prompt, Question, Scores, scores_in, text_order
from corank_tools.llm.spending import Spending

ATTEMPTS = 3
_FAILURES_AT_FIRST = 10  # with nothing scored yet, these end the run
_TROUBLES_IN_A_ROW = 30  # the server's, whenever they come

_Asked = Future[tuple[str, Scores]]


class _Unasked(Exception):
    """The budget is spent, or the run is ending."""


def _block_sigpipe() -> None:
    """A filter dies of a closed pipe, but a closed connection is only to be retried."""
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGPIPE})


@dataclass
class Asker:
    endpoint: Endpoint
    prompt: Prompt
    cache: Cache
    spending: Spending
    budget: float  # the requests that may still be sent
    has_scores: bool  # whether this model and prompt have scored any of the records

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        self._troubles = 0

    def ask_all(
        self,
        questions: Iterable[Question],
        concurrency: int,
        on_progress: Callable[[int, float], None],
    ) -> None:
        """In any order, so that a slow answer holds up no other."""
        waiting: set[_Asked] = set()
        started = time.monotonic()
        with ThreadPoolExecutor(concurrency, initializer=_block_sigpipe) as pool:
            try:
                for count, question in enumerate(questions, 1):
                    if self.budget <= 0:
                        break
                    # Another shard may have asked it since.
                    if self.cache.get(key := self.prompt.key(question)) is None:
                        waiting.add(pool.submit(self._ask, key, question))
                    if len(waiting) > concurrency:
                        self._collect(waiting)
                        on_progress(count - len(waiting), time.monotonic() - started)
                while waiting:
                    self._collect(waiting)
            finally:
                self.budget = 0
                while waiting:  # these are paid for, even if the run has failed
                    self._keep_finished(waiting)

    def _keep_finished(self, waiting: set[_Asked]) -> list[BaseException | None]:
        finished = wait(waiting, return_when=FIRST_COMPLETED).done
        waiting -= finished
        self.cache.put(future.result() for future in finished if future.exception() is None)
        return [future.exception() for future in finished]

    def _collect(self, waiting: set[_Asked]) -> None:
        for failure in self._keep_finished(waiting):
            if failure is None:
                self.has_scores, self._troubles = True, 0
            elif isinstance(failure, NoAnswer):
                self.spending.add_failure(self.endpoint.without_key(str(failure)))
                self._troubles += isinstance(failure, ServerTrouble)
            elif not isinstance(failure, _Unasked):
                raise failure
        if not self.has_scores and self.spending.failures.total() >= _FAILURES_AT_FIRST:
            raise InputError(f"nothing was scored: {self.spending.causes()}")
        if self._troubles >= _TROUBLES_IN_A_ROW:
            raise InputError(
                f"the server keeps failing: {self.spending.causes()}; "
                "the answers so far are in the cache, so run the same command again later"
            )

    def _ask(self, key: str, question: Question) -> tuple[str, Scores]:
        request = self.prompt.request(question)
        order = text_order(key, len(question.texts), self.prompt.seed)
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
            try:
                return key, scores_in(result_of({"response": {"body": completion}}), order)
            except (NoAnswer, RecordError) as error:
                failure = NoAnswer(str(error))
                request.pop("temperature", None)  # or the same answer would come again
        raise failure

    def _may_send(self) -> bool:
        with self._lock:
            self.budget -= 1
            return self.budget >= 0
