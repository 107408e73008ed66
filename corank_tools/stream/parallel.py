"""An ordered parallel map over forked workers that cannot outlive their parent.

Forking lets a worker inherit the function and its model as they stand, with no start-up cost.
The standard library's pools are not used because their workers survive a parent's SIGKILL.
"""

import os
import pickle
import signal
import socket
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import cycle
from queue import Queue, SimpleQueue
from threading import Thread
from typing import Any, NoReturn, TypeVar

from corank_tools.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_AHEAD = 4  # for each worker; this bounds memory


class _Worker:
    def __init__(self, function: Callable[[Any], Any], siblings: list["_Worker"]) -> None:
        self.socket, theirs = socket.socketpair()
        self.pid = os.fork()
        if self.pid == 0:
            for worker in (*siblings, self):
                os.close(worker.socket.fileno())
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


def _serve(function: Callable[[Any], Any], connection: socket.socket) -> NoReturn:
    tasks: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        # The socket closes when the parent dies. This thread notices even in the middle of a task.
        incoming = connection.makefile("rb")
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                tasks.put(pickle.load(incoming))
        os._exit(0)

    try:
        Thread(target=listen, daemon=True).start()
        while True:
            connection.sendall(pickle.dumps(function(tasks.get()), pickle.HIGHEST_PROTOCOL))
    except (ConnectionError, MemoryError):
        pass  # the parent is gone, or will report the death
    except BaseException:
        traceback.print_exc()
    os._exit(1)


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
        for _ in range(jobs):
            workers.append(_Worker(function, workers))
        Thread(target=feed, daemon=True).start()
        while (turn := turns.get()) is not None:
            if isinstance(turn, Exception):
                raise turn
            task, worker = turn
            yield task, worker.receive()
    finally:
        for worker in workers:
            worker.stop()
