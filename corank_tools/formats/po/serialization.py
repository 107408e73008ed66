"""A message's new lines. Those that need no change stay as they were, so that a diff is small."""

import re

import polib

from corank_tools.core.states import APPROVED, FUZZY, UNREVIEWED
from corank_tools.formats.delivery import AUTHOR, Route, UnitText
from corank_tools.formats.po.parsing import Message

_NOTE = f"# {AUTHOR}: "
_WIDTH = 79  # gettext's


def _closed(comment: str) -> str:
    """gettext joins a line that ends in a backslash to the next, which may be the fuzzy flag."""
    return f"{comment} " if comment.endswith("\\") else comment


def new_lines(message: Message) -> list[str]:
    """The lines of a new message."""
    comments = [f"#. {_closed(line)}\n" for line in message.comment.splitlines()]
    flags = [f"#, {_closed(', '.join(message.flags))}\n"] if message.flags else []
    return [*comments, *flags, *_statements(message, message.texts), "\n"]


def note_on(message: Message, form: int) -> str:
    """Our note on this form of the message, its lines joined, or an empty string."""
    start = _NOTE + label_of(message, form)
    return "; ".join(x[len(start) :].strip() for x in message.lines if x.startswith(start))


def label_of(message: Message, form: int) -> str:
    return "" if message.msgid_plural is None else f"form {form}: "


def unit_text(message: Message, form: int, text: str, is_fuzzy: bool) -> UnitText:
    """msgmerge copies a comment to a message with another context or plural, so those count."""
    source = f"{message.context or ''}{message.msgid}{message.msgid_plural or ''}"
    state: Route = "retranslate" if not text else "edit" if is_fuzzy else "accept"
    review = UNREVIEWED if is_fuzzy else APPROVED
    return UnitText(source, text, state, review, note_on(message, form))


def rewrite(message: Message, texts: list[str], is_fuzzy: bool, notes: list[str] | None) -> None:
    """The notes replace an earlier run's, unless they are None."""
    lines = message.lines
    end = "\r\n" if lines[0].endswith("\r\n") else "\n"
    first = next(i for i, line in enumerate(lines) if line.lstrip().startswith("msg"))
    comments = [line for line in lines[:first] if notes is None or not line.startswith(_NOTE)]
    if is_fuzzy or notes:
        comments = [re.sub(r"\\(?=\r?\n)", r"\\ ", line) for line in comments]
    if is_fuzzy != (FUZZY in message.flags):
        flags = [FUZZY, *message.flags] if is_fuzzy else [x for x in message.flags if x != FUZZY]
        comments = [line for line in comments if not line.lstrip().startswith("#,")]
        if flags:
            _insert(comments, [f"#, {_closed(', '.join(flags))}{end}"], ("#|",))
        message.flags = flags
    noted = [f"{_NOTE}{_closed(' '.join(note.split()))}{end}" for note in notes or ()]
    _insert(comments, noted, ("#.", "#:", "#,", "#|"))
    rest = lines[first:]
    if texts != message.texts:
        start, stop = _translation_in(rest)
        serialized = _statements(message, texts)
        rest[start:stop] = [
            line[:-1] + end for line in serialized[_translation_in(serialized)[0] :]
        ]
    message.lines, message.texts = comments + rest, texts


def _insert(comments: list[str], added: list[str], before: tuple[str, ...]) -> None:
    """gettext keeps the kinds of comment in one order."""
    later = (i for i, line in enumerate(comments) if line.lstrip().startswith(before))
    index = next(later, len(comments))
    comments[index:index] = added


def _translation_in(lines: list[str]) -> tuple[int, int]:
    start = next(i for i, line in enumerate(lines) if line.lstrip().startswith("msgstr"))
    last = max(i for i, line in enumerate(lines) if line.lstrip().startswith(("msgstr", '"')))
    return start, last + 1


def _statements(message: Message, texts: list[str]) -> list[str]:
    entry = polib.POEntry(msgctxt=message.context, msgid=message.msgid)
    if message.msgid_plural is None:
        entry.msgstr = texts[0]
    else:
        entry.msgid_plural, entry.msgstr_plural = message.msgid_plural, dict(enumerate(texts))
    return re.findall(r"[^\n]*\n", entry.__unicode__(0 if "no-wrap" in message.flags else _WIDTH))
