"""A whole catalogue in memory: its messages, and what its header says of them."""

import re
from collections.abc import Mapping
from functools import cached_property

from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import Reject, refuse, rejecting
from corank_tools.formats.po.messages import Key, Message, decoded, messages_in
from corank_tools.formats.po.plurals import ENGLISH, Rule, parsed_rule, rule_of_language
from corank_tools.text.languages import base_of, language_of

_SCRIPTS = {"latin": "Latn", "cyrillic": "Cyrl"}  # as in sr@latin
_NEW_HEADER = "MIME-Version: 1.0\nContent-Type: text/plain\nContent-Transfer-Encoding: 8bit\n"


class Catalogue:
    def __init__(self, name: str, data: bytes, reject: Reject = refuse) -> None:
        self.name, self.original = name, data
        text, self.encoding = decoded(name, data)
        self._entries = messages_in(name, text, self.encoding)
        self.messages: dict[Key, Message] = {}
        for entry in self._entries:
            first = entry if entry.is_obsolete else self.messages.setdefault(entry.key, entry)
            if first is not entry:
                cause = f"this message is at line {first.line} too; msguniq joins them"
                reject(name, entry.line, cause, "".join(entry.lines))
        self._header = self.messages.pop((None, ""), None)
        self.language = _code_in(self.field("Language"))
        self.source_language = _code_in(self.field("X-Source-Language"))
        with rejecting(refuse, name, self._header.line if self._header else 1):
            self.stated_rule = parsed_rule(self.field("Plural-Forms"))

    @classmethod
    def read(cls, source: Source, reject: Reject = refuse) -> "Catalogue":
        with source.open() as file:
            return cls(source.name, file.read(), reject)

    def forget_source_header(self) -> None:
        """Some tools give a template the language and the plurals of its sources."""
        is_template = not any(any(message.texts) for message in self.messages.values())
        if is_template and base_of(self.language) == (base_of(self.source_language) or "en"):
            self.language = self.stated_rule = None

    @cached_property
    def has_drafts(self) -> bool:
        """Whether it marks any text as unfinished. If not, "translated" may mean raw MT."""
        return any((x.is_fuzzy and any(x.texts)) or x.note(0) for x in self.messages.values())

    def field(self, name: str) -> str:
        found = self._header and re.search(_field_line(name), self._header.texts[0])
        return found[1].strip() if found else ""

    def rule(self, language: str | None) -> Rule | None:
        """The rule that it states, or else the one that its translations were written by."""
        plurals = (m for m in self.messages.values() if m.msgid_plural is not None and any(m.texts))
        if self.stated_rule or (first := next(plurals, None)) is None:
            return self.stated_rule
        for rule in (rule_of_language(language), ENGLISH):
            if rule is not None and rule.size == len(first.texts):
                return rule
        cause = f"this message has {len(first.texts)} forms; state their rule in Plural-Forms"
        return refuse(self.name, first.line, cause)

    def add(self, message: Message) -> None:
        message.write_lines()
        self.messages[message.key] = message
        self._entries.append(message)

    def set_fields(self, fields: Mapping[str, str]) -> None:
        """The header is made if there is none, and is no longer fuzzy."""
        if self._header is None:
            self._header = Message(None, "", texts=[_NEW_HEADER])
            self._header.write_lines()
            self._entries.insert(0, self._header)
        text = self._header.texts[0]
        if text and not text.endswith("\n"):
            text += "\n"
        for name, value in fields.items():
            found = re.search(_field_line(name), text)
            start, end = found.span() if found else (len(text), len(text))
            text = f"{text[:start]}{name}: {value}\n{text[end:]}"
        if text != self._header.texts[0] or self._header.is_fuzzy:
            self._header.rewrite([text], False, [])

    def as_bytes(self) -> bytes:
        """With no byte order mark, which msgfmt refuses."""
        text = "".join(line for entry in self._entries for line in entry.lines)
        return (text if self.original else text.removesuffix("\n")).encode(self.encoding)


def _field_line(name: str) -> str:
    return rf"(?mi)^{name}:(.*)\n?"


def _code_in(stated: str) -> str | None:
    """gettext's sr_RS@latin is sr-Latn-RS."""
    name, _, modifier = stated.partition("@")
    base, *rest = re.split("[-_]", name.partition(".")[0])
    script = _SCRIPTS.get(modifier.lower())
    code = "-".join([base, *([script] if script else []), *rest])
    return code if language_of(code) else None


def locale_name(code: str) -> str:
    """The inverse of `_code_in`."""
    base, *rest = code.split("-")
    modifier = "@latin" if base in ("sr", "be") and "Latn" in rest else ""
    return "_".join([base, *(part for part in rest if part != "Latn")]) + modifier
