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
# polib would end a line at these. It gets surrogates in their place, which no decoded text has.
_BREAKS = "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_HIDDEN = {ord(character): 0xD800 + index for index, character in enumerate(_BREAKS)}
_SHOWN = {stand_in: code for code, stand_in in _HIDDEN.items()}
_STAND_IN, _BREAK = re.compile("[\ud800-\udfff]"), re.compile(f"[{_BREAKS}]")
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


class _Entries(polib.POFile):
    def find(self, *_: Any, **__: Any) -> None:
        """With this, polib leaves the header among the entries."""


def decoded(name: str, data: bytes) -> tuple[str, str]:
    """The text, and the encoding that the header states. A template's is UTF-8."""
    refuse_other_format(name, data[:START_BYTES])
    if data.startswith((b"\xde\x12\x04\x95", b"\x95\x04\x12\xde")):
        refuse(name, 1, "this is a compiled catalogue; msgunfmt makes a PO file of it", "")
    if b"\0" in data[:START_BYTES]:
        refuse(name, 1, "gettext cannot read UTF-16 or UTF-32; save the file as UTF-8", "")
    if b"\r" in data and b"\n" not in data:
        refuse(name, 1, LONE_CR, "")
    found = None if data.startswith(codecs.BOM_UTF8) else _CHARSET.search(data)
    stated = found[1].decode() if found else "CHARSET"
    encoding = "UTF-8" if stated.upper() in ("CHARSET", "ASCII", "US-ASCII") else stated
    try:
        return data.removeprefix(codecs.BOM_UTF8).decode(encoding), encoding
    except LookupError:
        refuse(name, 1, f"the header states the unknown charset {stated!r}", "")
    except UnicodeDecodeError as error:
        cause = f"this is not {encoding} text; state the file's own charset in its header"
        refuse(name, data.count(b"\n", 0, error.start) + 1, cause, "")


def messages_in(name: str, text: str, encoding: str) -> list[Message]:
    """The header and the obsolete entries too. The last is empty, and has any closing comments."""
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    plain = [_for_polib(name, n, line.strip(), encoding) for n, line in enumerate(lines, 1)]
    try:
        # With an entry after it, polib sees whether the file's last one is whole.
        entries = polib.pofile("\n".join([*plain, '#~ msgid ""', '#~ msgstr ""']), klass=_Entries)
    except OSError as error:
        line = min(int(re.findall("[0-9]+", str(error))[0]), len(lines))
        refuse(name, line, "expected msgctxt, msgid, msgid_plural and msgstr, in that order", "")
    starts = [max(entry.linenum or 1, 1) for entry in entries]
    return [
        _message(name, entry, start, lines[start - 1 : end - 1])
        for entry, start, end in zip(entries, starts, [*starts[1:], len(lines) + 1])
    ]


def _for_polib(name: str, number: int, line: str, encoding: str) -> str:
    """polib takes an unclosed string for a whole one, and knows only the usual escapes."""
    line = line.translate(_HIDDEN) if _BREAK.search(line) else line
    if line.startswith("#"):
        if line.startswith(("#.", "#,", "#|")):
            return f"{line[:2]} {line[2:].strip()}" if line[2:].strip() else ""
        if keyword := re.match(r"#~\s*(msgid|msgstr)(?:\[0\])?(?=[\s\"])", line):
            return f'#~ {keyword[1]} ""'  # only its place matters
        return "" if line.startswith("#~") else "#"
    if not line:
        return ""
    if not (found := _STATEMENT.fullmatch(line)):
        refuse(name, number, "expected a comment, or a keyword and one whole quoted string", "")

    def spelt_out(escapes: re.Match[str]) -> str:
        if not escapes[1]:
            return escapes[0]
        data = escapes[1].encode().decode("unicode_escape").encode("latin-1")
        return polib.escape(data.decode(encoding)).translate(_HIDDEN)

    try:
        return f'{found[1]} "{_RARE_ESCAPES.sub(spelt_out, found[2])}"'
    except UnicodeError:
        refuse(name, number, f"its escaped bytes are not {encoding} text", "")


def _shown(text: str) -> str:
    return text.translate(_SHOWN) if _STAND_IN.search(text) else text


def _message(name: str, entry: polib.POEntry, line: int, lines: list[str]) -> Message:
    forms = entry.msgstr_plural
    if list(forms) != list(range(len(forms))) or (entry.msgid_plural and not forms):
        refuse(name, line, "expected msgstr[0], msgstr[1] and so on after msgid_plural", "")
    return Message(
        entry.msgctxt and _shown(entry.msgctxt),
        _shown(entry.msgid),
        _shown(entry.msgid_plural) if forms else None,
        list(map(_shown, forms.values() if forms else [entry.msgstr])),
        [_shown(flag) for flag in entry.flags if flag],
        _shown(entry.comment),
        entry.previous_msgid and _shown(entry.previous_msgid),
        bool(entry.obsolete),
        line,
        lines,
    )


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
