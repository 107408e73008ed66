"""A catalogue's messages, parsed by polib, each with the lines that it was written on.

Only the lines that must change are rewritten, so that a diff is small.
"""

import codecs
import re
from dataclasses import dataclass, field
from typing import Any

import polib

from corank_tools.core.states import APPROVED, FUZZY, UNREVIEWED
from corank_tools.formats.delivery import AUTHOR, Route, UnitText
from corank_tools.formats.lines import LONE_CR, refuse
from corank_tools.formats.sniffing import START_BYTES, refuse_other_format

Key = tuple[str | None, str]  # a message's context and its msgid

_CHARSET = re.compile(rb'(?mi)^[^#\n]*"Content-Type:[^\n]*?charset=([\w.:-]+)')
_ESCAPE = r"""\\(?:[ntrvbfa"\\]|[0-7]{1,3}|x[0-9A-Fa-f]{1,2})"""
_STATEMENT = re.compile(
    rf'(msgctxt|msgid|msgid_plural|msgstr|msgstr\[[0-9]\]|)\s*"((?:[^"\\]|{_ESCAPE})*+)"\s*(?:#.*)?'
)
_RARE_ESCAPES = re.compile(r"\\\\|((?:\\a|\\[0-7]{1,3}|\\x[0-9A-Fa-f]{1,2})+)")
_LAST_ENTRY = '#~ msgid ""\n#~ msgstr ""'  # so that polib sees whether the one before is whole
_NOTE = f"# {AUTHOR}: "
_WIDTH = 79  # gettext's


@dataclass
class Message:
    context: str | None
    msgid: str
    msgid_plural: str | None = None
    texts: list[str] = field(default_factory=list)  # one for each form
    flags: list[str] = field(default_factory=list)
    comment: str = ""  # the programmer's
    previous: str | None = None  # the msgid that a fuzzy text was written for
    is_obsolete: bool = False
    line: int = 0
    lines: list[str] = field(default_factory=list)  # as they were written, with their ends

    @property
    def key(self) -> Key:
        return self.context, self.msgid

    @property
    def is_fuzzy(self) -> bool:
        return FUZZY in self.flags

    @property
    def state(self) -> str:
        return FUZZY if self.is_fuzzy else "translated"

    def label(self, form: int) -> str:
        """It starts each line of our note on a plural form."""
        return "" if self.msgid_plural is None else f"form {form}: "

    def note(self, form: int) -> str:
        """Our note on this form, its lines joined, or an empty string."""
        start = _NOTE + self.label(form)
        return "; ".join(x[len(start) :].strip() for x in self.lines if x.startswith(start))

    def unit_text(self, form: int, text: str, is_fuzzy: bool) -> UnitText:
        """msgmerge copies a comment to a message with another context or plural, so those count."""
        source = f"{self.context or ''}{self.msgid}{self.msgid_plural or ''}"
        state: Route = "retranslate" if not text else "edit" if is_fuzzy else "accept"
        return UnitText(source, text, state, UNREVIEWED if is_fuzzy else APPROVED, self.note(form))

    def write_lines(self) -> None:
        """For a new message."""
        comments = [f"#. {_closed(line)}\n" for line in self.comment.splitlines()]
        flags = [f"#, {_closed(', '.join(self.flags))}\n"] if self.flags else []
        self.lines = [*comments, *flags, *self._statements(), "\n"]

    def rewrite(self, texts: list[str], is_fuzzy: bool, notes: list[str] | None) -> None:
        """The notes replace an earlier run's, unless they are None."""
        end = "\r\n" if self.lines[0].endswith("\r\n") else "\n"
        first = _starting_with(self.lines, "msg")[0]
        comments, rest = self.lines[:first], self.lines[first:]
        if notes is not None:
            comments = [line for line in comments if not line.startswith(_NOTE)]
        if is_fuzzy or notes:
            comments = [re.sub(r"\\(?=\r?\n)", r"\\ ", line) for line in comments]
        if is_fuzzy != self.is_fuzzy:
            self.flags = [FUZZY, *self.flags] if is_fuzzy else [x for x in self.flags if x != FUZZY]
            comments = [line for line in comments if not line.lstrip().startswith("#,")]
            if self.flags:
                _insert(comments, [f"#, {_closed(', '.join(self.flags))}{end}"], "#|")
        noted = [f"{_NOTE}{_closed(' '.join(note.split()))}{end}" for note in notes or ()]
        _insert(comments, noted, "#.", "#:", "#,", "#|")
        if texts != self.texts:
            self.texts = texts
            new = [line[:-1] + end for line in self._statements()]
            start, last = _starting_with(rest, "msgstr")[0], _starting_with(rest, "msgstr", '"')[-1]
            rest[start : last + 1] = new[_starting_with(new, "msgstr")[0] :]
        self.lines = comments + rest

    def _statements(self) -> list[str]:
        entry = polib.POEntry(msgctxt=self.context, msgid=self.msgid, msgstr=self.texts[0])
        if self.msgid_plural is not None:
            entry.msgid_plural, entry.msgstr_plural = self.msgid_plural, dict(enumerate(self.texts))
        return re.findall(r"[^\n]*\n", entry.__unicode__(0 if "no-wrap" in self.flags else _WIDTH))


class _Entries(polib.POFile):
    def find(self, *_: Any, **__: Any) -> None:
        """With this, polib leaves the header among the entries."""


class _Lines(str):
    def splitlines(self, *_: Any, **__: Any) -> list[str]:
        """With this, polib ends a line only at LF, as gettext does, and not at CR or U+2028."""
        return self.split("\n")


def decoded(name: str, data: bytes) -> tuple[str, str]:
    """The text, and the encoding that the header states. A template's is UTF-8."""
    refuse_other_format(name, data)
    if data.startswith((b"\xde\x12\x04\x95", b"\x95\x04\x12\xde")):
        refuse(name, 1, "this is a compiled catalogue; msgunfmt makes a PO file of it")
    if b"\0" in data[:START_BYTES]:
        refuse(name, 1, "gettext cannot read UTF-16 or UTF-32; save the file as UTF-8")
    if b"\r" in data and b"\n" not in data:
        refuse(name, 1, LONE_CR)
    found = None if data.startswith(codecs.BOM_UTF8) else _CHARSET.search(data)
    stated = found[1].decode() if found else "CHARSET"
    encoding = "UTF-8" if stated.upper() in ("CHARSET", "ASCII", "US-ASCII") else stated
    try:
        return data.removeprefix(codecs.BOM_UTF8).decode(encoding), encoding
    except LookupError:
        refuse(name, 1, f"the header states the unknown charset {stated!r}")
    except UnicodeDecodeError as error:
        cause = f"this is not {encoding} text; state the file's own charset in its header"
        refuse(name, data.count(b"\n", 0, error.start) + 1, cause)


def messages_in(name: str, text: str, encoding: str) -> list[Message]:
    """The header and the obsolete entries too. The last is empty, and has any closing comments."""
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    plain = [_for_polib(name, n, line.strip(), encoding) for n, line in enumerate(lines, 1)]
    try:
        entries = polib.pofile(_Lines("\n".join([*plain, _LAST_ENTRY])), klass=_Entries)
    except OSError as error:
        line = min(int(re.findall("[0-9]+", str(error))[0]), len(lines))
        refuse(name, line, "expected msgctxt, msgid, msgid_plural and msgstr, in that order")
    starts = [max(entry.linenum or 1, 1) for entry in entries]
    return [
        _message(name, entry, start, lines[start - 1 : end - 1])
        for entry, start, end in zip(entries, starts, [*starts[1:], len(lines) + 1])
    ]


def _for_polib(name: str, number: int, line: str, encoding: str) -> str:
    """polib takes an unclosed string for a whole one, and knows only the usual escapes."""
    if line.startswith("#"):
        if line.startswith(("#.", "#,", "#|")):
            return f"{line[:2]} {line[2:].strip()}" if line[2:].strip() else ""
        if keyword := re.match(r"#~\s*(msgid|msgstr)(?:\[0\])?(?=[\s\"])", line):
            return f'#~ {keyword[1]} ""'  # only its place matters
        return "" if line.startswith("#~") else "#"
    if not line:
        return ""
    if not (found := _STATEMENT.fullmatch(line)):
        refuse(name, number, "expected a comment, or a keyword and one whole quoted string")

    def spelt_out(escapes: re.Match[str]) -> str:
        if not escapes[1]:
            return escapes[0]
        data = escapes[1].encode().decode("unicode_escape").encode("latin-1")
        return polib.escape(data.decode(encoding))

    try:
        return f'{found[1]} "{_RARE_ESCAPES.sub(spelt_out, found[2])}"'
    except UnicodeError:
        refuse(name, number, f"its escaped bytes are not {encoding} text")


def _message(name: str, entry: polib.POEntry, line: int, lines: list[str]) -> Message:
    forms = entry.msgstr_plural
    if list(forms) != list(range(len(forms))) or (entry.msgid_plural and not forms):
        refuse(name, line, "expected msgstr[0], msgstr[1] and so on after msgid_plural")
    return Message(
        entry.msgctxt,
        entry.msgid,
        entry.msgid_plural if forms else None,
        list(forms.values()) or [entry.msgstr],
        list(filter(None, entry.flags)),
        entry.comment,
        entry.previous_msgid,
        bool(entry.obsolete),
        line,
        lines,
    )


def _closed(comment: str) -> str:
    """gettext joins a line that ends in a backslash to the next, which may be the fuzzy flag."""
    return f"{comment} " if comment.endswith("\\") else comment


def _starting_with(lines: list[str], *starts: str) -> list[int]:
    return [index for index, line in enumerate(lines) if line.lstrip().startswith(starts)]


def _insert(comments: list[str], added: list[str], *before: str) -> None:
    """gettext keeps the kinds of comment in one order."""
    index = min(_starting_with(comments, *before), default=len(comments))
    comments[index:index] = added
