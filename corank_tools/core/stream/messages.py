"""Standard error: notes, errors and progress."""

import os
import re
import sys
import time

_PROGRESS_SECONDS = 0.5
_LOG_SECONDS = 60
_BAR = 20  # characters
# Controls, line and paragraph separators, and the marks that reverse the direction of a line.
_UNPRINTABLE = "[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """Users' text, made safe for one line of a terminal."""
    return re.sub(_UNPRINTABLE, lambda found: found[0].encode("unicode_escape").decode(), text)


class Messages:
    def __init__(self, command: str, quiet: bool = False) -> None:
        self._command = command
        self._quiet = quiet
        self._shows_progress = not quiet and os.isatty(2)
        self._next_progress = time.monotonic() + _PROGRESS_SECONDS
        self._progress_visible = False

    def note(self, text: str) -> None:
        if not self._quiet:
            self.say(text)

    def say(self, text: str) -> None:
        """Print a line that --quiet does not hide."""
        self.clear_progress()
        sys.stderr.write(f"{self._command}: {printable(text)}\n")

    def progress(self, file: str, line: int) -> None:
        if self._shows_progress and time.monotonic() >= self._next_progress:
            self._show(f"{printable(file)}: line {line:,}")

    def time_left(self, done: int, total: int, seconds: float) -> None:
        """For work that is slow. A log, too, gets a line now and then."""
        if self._quiet or time.monotonic() < self._next_progress or done == total:
            return
        left = round(seconds * (total - done) / done)
        clock = f"{left // 3600}:{left // 60 % 60:02}:{left % 60:02}"
        text = f"{100 * done // total}% done, about {clock} left"
        if self._shows_progress:
            self._show(f"[{'#' * (_BAR * done // total):<{_BAR}}] {text}")
        elif seconds >= _LOG_SECONDS:
            self._next_progress = time.monotonic() + _LOG_SECONDS
            self.say(text)

    def _show(self, text: str) -> None:
        self._next_progress = time.monotonic() + _PROGRESS_SECONDS
        self._progress_visible = True
        sys.stderr.write(f"\r\x1b[K{self._command}: {text}\r")

    def clear_progress(self) -> None:
        if self._progress_visible:
            self._progress_visible = False
            sys.stderr.write("\x1b[K\r")
