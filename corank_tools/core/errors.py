"""What can be wrong with a user's input. Any other exception is a bug and keeps its traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

TEMPORARY = "temporary file (set TMPDIR to move it)"  # to `blame`


class InputError(ValueError):
    """The work cannot go on, for a reason that the user can fix."""


class RecordError(InputError):
    """One record is bad. The reader adds the file and line, or saves it with --rejects."""


class UsageError(InputError):
    """The options make no sense, whatever the input. A command then ends with status 2."""


def at_most_one(**flags: object) -> None:
    given = [f"--{name.replace('_', '-')}" for name, value in flags.items() if value]
    if len(given) > 1:
        raise UsageError(f"{' and '.join(given)} do not go together")


@contextmanager
def blame(name: object) -> Iterator[None]:
    """Report an operating-system error as an error in the named file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error


def missing_extra(feature: str, extra: str) -> InputError:
    return InputError(
        f"{feature} needs the extra '{extra}'; "
        f"in the corank-tools folder, run: pip install '.[{extra}]'"
    )
