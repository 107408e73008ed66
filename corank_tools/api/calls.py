"""What all the Python functions share: their arguments' checks, their results and `lazy`."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from functools import wraps
from queue import Queue
from threading import Event, Thread
from typing import Any, Literal, ParamSpec, Protocol, TypeVar, get_args, get_origin

from corank_tools.core.errors import InputError, UsageError
from corank_tools.core.stream.in_memory import InMemory, native, pad, warn_or_log

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


class DataFrame(Protocol):
    def itertuples(self) -> Any: ...


Records = Iterable[Mapping[str, Any]] | DataFrame
Path = str | os.PathLike[str]

# The limits that the commands declare with their flags.
_RANGES = {
    **dict.fromkeys(("lambda_", "mu", "min_confidence", "review_below"), (0, 1)),
    **dict.fromkeys(("max_iterations", "words", "top", "per_source"), (1, float("inf"))),
    "min_margin": (0, float("inf")),
    "jobs": (1, 1024),
}
_FUNCTIONS = {
    "consensus or another selector": "select_all or corank",
    "consensus": "select_all",
    "mt-check": "check",
    "mt-judge": "judge",
    "binqe-label": "label",
    "binqe-predict": "predict",
}
_RENAMED = {"format": "style", "lambda": "lambda_"}
_FLAG = re.compile(r"(?<!\S)--([a-z][a-z-]*)")
_ROWS_AHEAD = 1024  # of a lazy call; this bounds memory
_lazy_output: ContextVar[Callable[[Any], None] | None] = ContextVar("output", default=None)


def in_python_terms(message: str) -> str:
    """A command's message, with arguments for its flags and functions for other commands."""
    for command, function in _FUNCTIONS.items():
        message = message.replace(f"pipe through {command} --", f"call {function} with --")
        message = message.replace(f"pipe through {command}", f"call {function}")
    message = re.sub(r"pipe through mt-import json --mt \w+", "put the translation in mt", message)
    own, pipe, other_command = message.partition("pipe through ")
    own = _FLAG.sub(lambda flag: _RENAMED.get(flag[1], flag[1].replace("-", "_")), own)
    return own + pipe + other_command


def note(text: str) -> None:
    warn_or_log(in_python_terms(text))


def _checked(name: str, value: Any, hint: Any) -> Any:
    """The argument, with a string for a path."""
    choices = [
        x for each in (hint, *get_args(hint)) if get_origin(each) is Literal for x in get_args(each)
    ]
    if choices and value not in choices:
        raise UsageError(f"{name} is one of {', '.join(map(str, choices))}")
    if name in _RANGES:
        least, most = _RANGES[name]
        value, kinds = native(value, name), (int, float) if least == 0 else (int,)
        if type(value) not in kinds or not least <= value <= most:
            kind = "a number" if float in kinds else "an integer"
            raise UsageError(f"{name} is {kind} from {least} to {most}".replace("to inf", "up"))
    if hint is bool and type(native(value, name)) is not bool:
        raise UsageError(f"{name} is True or False")
    if os.PathLike[str] in get_args(hint):  # a file's name need not be valid Unicode
        return os.fspath(value) if isinstance(value, os.PathLike) else value
    return native(value, name) if isinstance(value, str) else value


def public(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Check the arguments as a command checks its flags, and name them in errors."""
    parameters = inspect.signature(function).parameters

    def checked(name: str, value: Any) -> Any:
        if name not in parameters or value is parameters[name].default:
            return value
        return None if value is None else _checked(name, value, parameters[name].annotation)

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        try:
            listed = [*map(checked, parameters, args), *args[len(parameters) :]]
            return function(*listed, **{name: checked(name, x) for name, x in keywords.items()})
        except InputError as error:
            error.args = (in_python_terms(str(error)),)
            raise

    return call


class Results(list[Value]):
    """A list of rows that all have the same keys.

    `report` is what the command's --report writes, and `messages` what it prints to stderr.
    """

    report: dict[str, Any]
    messages: list[str]


class Call(InMemory):
    """The corpus whose output a function returns."""

    def __init__(self, records: Records, name: str = "records", jobs: int | None = 1) -> None:
        super().__init__(records, name, jobs)
        self.note = self._note
        self._messages: list[str] = []
        output = _lazy_output.get()
        _lazy_output.set(None)  # the input may call these functions too
        self.is_lazy, self.emit = output is not None, output or self.emit

    def _note(self, text: str) -> None:
        self._messages.append(in_python_terms(text))
        warn_or_log(self._messages[-1])

    def finish(self, report: Any = None, columns: Iterable[str] | None = None) -> Results[Any]:
        """The rows keep `columns` even if all are empty. By default, those are the input's."""
        pad(self.results, self.columns if columns is None else columns)
        rows = Results(self.results)
        rows.report, rows.messages = report or {}, self._messages
        return rows


class Lazy(Iterator[Value]):
    """Rows that are made as they are asked for. `report` is filled in after the last."""

    def __init__(self, call: Callable[[], Results[Value]]) -> None:
        self.report: dict[str, Any] = {}
        self._rows = _rows_of(call, self.report)

    def __next__(self) -> Value:
        return next(self._rows)


def _rows_of(call: Callable[[], Results[Value]], report: dict[str, Any]) -> Iterator[Value]:
    """A workflow pushes its rows, so it runs in a thread, which waits while the queue is full."""
    queue: Queue[Any] = Queue(_ROWS_AHEAD)
    is_closed = Event()

    def put(row: object) -> None:
        if is_closed.is_set():
            raise GeneratorExit
        queue.put(row)

    def run() -> None:
        _lazy_output.set(put)
        try:
            report.update(call().report)
            put(None)
        except BaseException as error:
            queue.put(error)

    Thread(target=run, daemon=True).start()
    try:
        while (row := queue.get()) is not None:
            if isinstance(row, BaseException):
                raise row
            yield row
    finally:
        is_closed.set()
        while not queue.empty():
            queue.get()
