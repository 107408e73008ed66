"""An ordered map over threads, for a model that is loaded once and must not be forked."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_AHEAD = 8  # for each thread; this bounds memory


def ordered_threads(
    function: Callable[[Task], Result], tasks: Iterator[Task], threads: int
) -> Iterator[tuple[Task, Result]]:
    """Yield each task with its result, in order."""
    pool = ThreadPoolExecutor(threads)
    waiting: deque[tuple[Task, Future[Result]]] = deque()
    try:
        for task in tasks:
            waiting.append((task, pool.submit(function, task)))
            while waiting and (len(waiting) > _TASKS_AHEAD * threads or waiting[0][1].done()):
                first, future = waiting.popleft()
                yield first, future.result()
        yield from ((task, future.result()) for task, future in waiting)
    finally:
        pool.shutdown(cancel_futures=True)
