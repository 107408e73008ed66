"""Do independent work side by side, and shared work once. Each thread only waits for commands."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from hashlib import sha256
from threading import Lock
from typing import ParamSpec, TypeVar

import msgspec

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")


def side_by_side(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """As `map`, with a thread for each core."""
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return list(threads.map(function, items))


def once(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """As `functools.cache`, but it takes records, and a second caller waits for the first."""
    locks: dict[bytes, Lock] = {}
    results: dict[bytes, Result] = {}

    @wraps(function)
    def shared(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = sha256(msgspec.json.encode([args, kwargs])).digest()
        with locks.setdefault(key, Lock()):
            if key not in results:
                results[key] = function(*args, **kwargs)
        return results[key]

    return shared
