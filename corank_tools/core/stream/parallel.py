"""An ordered parallel map over forked workers that cannot outlive their parent.

Forking lets a worker inherit the function and its model as they stand, with no start-up cost.
The standard library's pools are not used because their workers survive a parent's SIGKILL.
"""

import os
import pickle
import resource
import select
import signal
import socket
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import cycle
from queue import Queue
from threading import Thread
from typing import Any, NoReturn, TypeVar

from corank_tools.core.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

_SOCKET_BYTES = 1 << 20
_TASKS_AHEAD = 8  # for each worker; this bounds memory
_SPARE_DESCRIPTORS = 32


class _Worker:
    def __init__(self, function: Callable[[Any], Any], siblings: list["_Worker"]) -> None:
        self.socket, theirs = socket.socketpair()
        for end in (self.socket, theirs):  # room for a worker to run ahead of its turn
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SOCKET_BYTES)
        self.pid = os.fork()
        if self.pid == 0:
            for worker in (*siblings, self):
                os.close(worker.socket.fileno())
            _start_on_own_core(len(siblings))
            _serve(function, theirs)
        theirs.close()
        self._results = self.socket.makefile("rb")

    def receive(self) -> Any:
        try:
            return pickle.load(self._results)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise InputError("a worker process died; if memory ran out, lower --jobs") from None

    def stop(self) -> None:
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)


def _start_on_own_core(number: int) -> None:
    """A fork starts on its parent's core, and Linux is slow to move it. It stays free to move."""
    with suppress(AttributeError, OSError):  # only a hint, which other systems go without
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {cores[number % len(cores)]})
        os.sched_setaffinity(0, cores)


def _serve(function: Callable[[Any], Any], connection: socket.socket) -> NoReturn:
    def exit_with_parent() -> None:
        # Asking for no event wakes only on hang-up, which is noticed even in the middle of a task.
        watch = select.poll()
        watch.register(connection, 0)
        watch.poll()
        os._exit(0)

    try:
        Thread(target=exit_with_parent, daemon=True).start()
        tasks = connection.makefile("rb")
        while True:
            connection.sendall(pickle.dumps(function(pickle.load(tasks)), pickle.HIGHEST_PROTOCOL))
    except (ConnectionError, EOFError, pickle.UnpicklingError, MemoryError):
        pass  # the parent is gone, or will report the death
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
    os._exit(1)


def _spawn(function: Callable[[Any], Any], jobs: int, workers: list[_Worker]) -> None:
    """As many as the system's limits allow, with descriptors to spare for the inputs."""
    descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if descriptors != resource.RLIM_INFINITY:
        jobs = min(jobs, max(1, descriptors - _SPARE_DESCRIPTORS))
    try:
        while len(workers) < jobs:
            workers.append(_Worker(function, workers))
    except OSError as error:
        if not workers:
            raise InputError(f"cannot start a process: {error.strerror}; use --jobs 1") from None


def ordered_map(
    function: Callable[[Task], Result], tasks: Iterator[Task], jobs: int
) -> Iterator[tuple[Task, Result]]:
    """Yield each task with its result, in order, as soon as its turn comes."""
    workers: list[_Worker] = []
    turns: Queue[tuple[Task, _Worker] | Exception | None] = Queue(_TASKS_AHEAD * jobs)

    def feed() -> None:
        # A dead worker must surface as an error in `receive`, not as a silent SIGPIPE here.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGPIPE})
        try:
            for task, worker in zip(tasks, cycle(workers)):
                turns.put((task, worker))
                with suppress(ConnectionError):
                    worker.socket.sendall(pickle.dumps(task, pickle.HIGHEST_PROTOCOL))
            turns.put(None)
        except Exception as error:
            turns.put(error)

    try:
        _spawn(function, jobs, workers)
        Thread(target=feed, daemon=True).start()
        while (turn := turns.get()) is not None:
            if isinstance(turn, Exception):
                raise turn
            task, worker = turn
            yield task, worker.receive()
    finally:
        for worker in workers:
            worker.stop()


def ordered_threads(
    function: Callable[[Task], Result], tasks: Iterator[Task], threads: int
) -> Iterator[tuple[Task, Result]]:
    """`ordered_map` over threads, for a model that is loaded once and must not be forked."""
    from concurrent.futures import Future, ThreadPoolExecutor  # slow to load, and seldom needed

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
