"""A catalogue, the user's own or a new one, into whose messages records are written."""

from collections import Counter
from typing import NamedTuple

import msgspec

from corank_tools.core.constraints import limit_in, overrun
from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record, name_of
from corank_tools.core.states import APPROVED, FUZZY, UNREVIEWED, review_of_mt
from corank_tools.formats.delivery import (
    UNCHANGED,
    Delivery,
    ExistingTarget,
    check_language,
    source_of,
)
from corank_tools.formats.lines import Note
from corank_tools.formats.po import plurals
from corank_tools.formats.po.catalogue import Catalogue, locale_name
from corank_tools.formats.po.messages import Key, Message
from corank_tools.formats.xml.escaping import language_code
from corank_tools.text.format_strings import complaint
from corank_tools.text.languages import language_of
from corank_tools.text.markup import has_markup

_COARSE = "one text stands for several plural forms"
_OTHER_PLURAL = "it was translated for another plural of the source"
_MIXED = "its forms are from different translators"
_REPEATED = "repeated sources that got their ids as contexts"
_REFUSED = "texts marked fuzzy because msgfmt --check might refuse them"
_PARTIAL = "messages marked fuzzy because they lack a plural form"
_NO_PLACE = "plural forms that the catalogue's rule does not have"
# What a template has in these fields, and what msginit puts there when nobody is named.
_UNFILLED = {
    "Last-Translator": ("FULL NAME", "Automatically generated"),
    "Language-Team": ("LANGUAGE", "none"),
}


class _PluralFields(msgspec.Struct):
    msgid: str
    msgid_plural: str
    rule: str
    form: int


class _PoFields(msgspec.Struct):
    """The fields that mt-import po gives a record."""

    context: str | None = None
    plural: _PluralFields | None = None
    msgid: str | None = None  # where that is a key, and not the source

    @property
    def form(self) -> int:
        return self.plural.form if self.plural else 0

    def msgid_of(self, record: Record) -> str:
        return self.plural.msgid if self.plural else self.msgid or source_of(record)


class _FormChange(NamedTuple):
    text: str
    delivery: Delivery
    authors: frozenset[str] | None  # who gave this very text, where the record says


class PoJob:
    """With no catalogue, it makes a new one that has a message for each record."""

    def __init__(
        self, catalogue: Catalogue | None, overwrite: bool, language: str | None, note: Note
    ) -> None:
        self._catalogue, self._is_new = catalogue or Catalogue("", b""), catalogue is None
        self._overwrite, self._note = overwrite, note
        self._catalogue.forget_source_header()
        self._language = self._catalogue.language or _checked_code(language)
        self._rule = self._catalogue.rule(self._language)
        self._changes: dict[Key, dict[int, _FormChange]] = {}  # by form
        self._done: set[tuple[Key, int]] = set()  # with the record's own form
        self._counts = Counter[str]()

    def unit_of(self, record: Record) -> object:
        check_language(record, self._language)
        about = _about(record)
        return self._found(record, about).key, about.form

    def deliver(self, delivery: Delivery) -> str:
        record, about = delivery.record, _about(delivery.record)
        check_language(record, self._language)
        language = self._language or _checked_code(record.get("target_lang"))
        message = self._new_message(record, about) if self._is_new else self._found(record, about)
        if (message.key, about.form) in self._done:
            raise RecordError("an earlier record is for the same message")
        self._check_text(delivery.text, "target")
        rule, forms = self._rule, [0] if about.form == 0 else []
        if about.plural and message.msgid_plural is not None:
            given = plurals.parsed_rule(about.plural.rule)
            if given is None or not 0 <= about.form < given.size:
                raise RecordError("plural: its rule has no such form")
            rule = rule or plurals.fitted(given, language)
            matching = plurals.matching_forms(rule, given)
            forms = [own for own, form in enumerate(matching) if form == about.form]
        self._language, self._rule = language, rule
        self._done.add((message.key, about.form))
        if message.key not in self._catalogue.messages:
            self._counts[_REPEATED] += message.context != about.context
            self._catalogue.add(message)
        if delivery.text and message.msgid_plural != (about.plural and about.plural.msgid_plural):
            delivery = delivery.for_review(_OTHER_PLURAL)  # as msgmerge would
        self._counts[_NO_PLACE] += not forms
        return self._change(message, forms, delivery, about) if forms else UNCHANGED

    def as_bytes(self) -> bytes:
        if not self._changes and not self._is_new:
            return self._catalogue.original
        self._rule = self._rule or plurals.rule_of_language(self._language)
        for message in self._catalogue.messages.values():
            if message.key in self._changes:
                self._write(message, self._changes[message.key])
            elif not (self._catalogue.stated_rule or any(message.texts)):
                # A template's two empty forms become as many as the language has.
                message.rewrite(self._present(message), message.is_fuzzy, None)
        if fields := self._header_fields():
            self._catalogue.set_fields(fields)
        for what, count in (+self._counts).items():
            self._note(f"warning: {what}: {count:,}")
        try:
            return self._catalogue.as_bytes()
        except UnicodeError as error:
            raise InputError(f"{self._catalogue.name}: {error}") from None

    def _found(self, record: Record, about: _PoFields) -> Message:
        """By context and msgid, as in gettext."""
        plural, name = about.plural, self._catalogue.name
        message = self._catalogue.messages.get((about.context, about.msgid_of(record)))
        if message is None:
            raise RecordError(f"source: with its context, it matches no message of {name}")
        wordings = (plural.msgid, plural.msgid_plural) if plural and not about.msgid else None
        if wordings and source_of(record) not in wordings:
            raise RecordError(f"source: it is neither form of the message at {name}:{message.line}")
        return message

    def _new_message(self, record: Record, about: _PoFields) -> Message:
        plural, context = about.plural, about.context
        msgid = about.msgid_of(record)
        if not msgid:
            raise RecordError("source: empty; gettext keeps that msgid for the header")
        if not plural and ((context, msgid), 0) in self._done:
            context = name_of(record.get("id")) or str(len(self._done) + 1)
        if (context, msgid) in self._catalogue.messages:
            return self._found(record, _PoFields(context, plural, about.msgid))
        flags, comment = record.get("flags"), record.get("comment")
        flags = ["-".join(str(flag).split()) for flag in flags] if type(flags) is list else []
        message = Message(context, msgid, plural.msgid_plural if plural else None, [""], flags)
        message.comment = comment if type(comment) is str else ""
        self._check_text(f"{context}{msgid}{message.msgid_plural}{comment}{flags}", "source")
        return message

    def _check_text(self, text: str, what: str) -> None:
        encoding = self._catalogue.encoding
        if character := next((x for x in "\0\4" if x in text), None):
            raise RecordError(f"{what}: gettext cannot hold the character U+{ord(character):04X}")
        try:
            text.encode(encoding)
        except UnicodeEncodeError as error:
            raise RecordError(
                f"{what}: {encoding} cannot hold the character U+{ord(text[error.start]):04X}; "
                "msgconv --to-code=UTF-8 converts the catalogue"
            ) from None

    def _present(self, message: Message) -> list[str]:
        """Its texts, one for each form that it should have."""
        size = self._rule.size if self._rule and message.msgid_plural else len(message.texts)
        return (message.texts + [""] * size)[:size]

    def _change(
        self, message: Message, forms: list[int], delivery: Delivery, about: _PoFields
    ) -> str:
        planned = self._target(message, forms, delivery.record).plan(delivery, self._overwrite)
        if isinstance(planned, str):
            return planned
        delivery, is_new = planned
        text = delivery.text if is_new else self._present(message)[forms[0]]
        # A key has no fields to compare, and the checks have had the source.
        if text and not about.msgid and (reason := self._msgfmt_warning(message, forms, text)):
            self._counts[_REFUSED] += reason != _COARSE
            delivery = delivery.for_review(reason)
        if reason := overrun(text, limit_in(message.flags)):
            delivery = delivery.for_review(reason)
        changes = self._changes.setdefault(message.key, {})
        authors = _authors(delivery.record, text) if message.msgid_plural else None
        changes.update(dict.fromkeys(forms, _FormChange(text, delivery, authors)))
        return delivery.route

    def _target(self, message: Message, forms: list[int], record: Record) -> ExistingTarget:
        present, is_fuzzy = self._present(message), message.is_fuzzy
        history = message.unit_text(forms[0], present[forms[0]], is_fuzzy).history()

        def equals(text: object) -> bool:
            return all(present[form] == text for form in forms)

        is_translated = any(present) and not is_fuzzy
        # With no fuzzy flag anywhere, it is the user's --unedited that says a text is raw MT.
        is_routed_mt = (
            record.keys() >= {"line", "route"}
            and record.get("state") != FUZZY
            and review_of_mt(record) != APPROVED
            and equals(record.get("unrepaired", record.get("mt")))
            and not self._catalogue.has_drafts
        )
        review = APPROVED if is_translated and not is_routed_mt else UNREVIEWED
        return ExistingTarget(
            history if history.is_tracked else history._replace(review=review),
            equals,
            is_empty=not any(present[form] for form in forms),
            may_be_human=is_translated or (history.is_tracked and history.is_human),
        )

    def _msgfmt_warning(self, message: Message, forms: list[int], text: str) -> str | None:
        if message.msgid_plural is None or (rule := self._rule) is None:
            return complaint(message.msgid, text, message.flags)
        if sum(bool(rule.numbers[form]) for form in forms) > 1:
            return _COARSE
        may_omit = all(map(rule.may_spell_out, forms))
        of_singular = complaint(message.msgid, text, ())
        return of_singular or complaint(message.msgid_plural, text, message.flags, may_omit)

    def _write(self, message: Message, changes: dict[int, _FormChange]) -> None:
        """A message has one state for all its forms."""
        texts = self._present(message)
        for form, change in changes.items():
            texts[form] = change.text
        is_fuzzy = any(change.delivery.route == "edit" for change in changes.values())
        authors = [change.authors for change in changes.values() if change.authors]
        is_mixed = bool(authors) and not frozenset.intersection(*authors)
        is_fuzzy |= is_mixed or (message.is_fuzzy and len(changes) < len(texts))
        is_fuzzy = any(texts) and (is_fuzzy or not all(texts))
        self._counts[_PARTIAL] += any(texts) and not all(texts)
        notes = []
        for form, text in enumerate(texts):
            now = message.unit_text(form, text, is_fuzzy)
            note = now.note
            if form in changes and (note or changes[form].delivery.needs_note):
                note = changes[form].delivery.note(now)
            elif form not in changes and text:  # our flag must not pass for a person's action
                note = now.preserving_note(message.unit_text(form, text, message.is_fuzzy))
            # Editors wrap long comments, so the mark has a line of its own.
            words, _, mark = note.rpartition("; ")
            notes += [message.label(form) + line for line in (words, mark) if line]
        message.rewrite(texts, is_fuzzy, [*notes, _MIXED] if is_mixed else notes)

    def _header_fields(self) -> dict[str, str]:
        """The header fields that a template leaves to be filled in."""
        catalogue, fields = self._catalogue, {}
        stated = catalogue.field("Language")
        if catalogue.language is None and (stated in ("", "LANGUAGE") or language_of(stated)):
            if self._language:
                fields["Language"] = locale_name(self._language)
            else:
                self._note("warning: the header names no language; give --target-lang")
        if f"charset={catalogue.encoding}".lower() not in catalogue.field("Content-Type").lower():
            fields["Content-Type"] = f"text/plain; charset={catalogue.encoding}"
        has_plurals = any(message.msgid_plural for message in catalogue.messages.values())
        is_wanted = has_plurals or catalogue.field("Plural-Forms")
        if self._rule and is_wanted and not catalogue.stated_rule:
            fields["Plural-Forms"] = str(self._rule)
        if not fields:
            return {}
        for name, (unfilled, filled) in _UNFILLED.items():
            if catalogue.field(name).startswith(unfilled):
                fields[name] = filled
        created = catalogue.field("POT-Creation-Date")
        if created and catalogue.field("PO-Revision-Date").startswith("YEAR"):
            fields["PO-Revision-Date"] = created  # so that two runs write the same file
        return fields


def _checked_code(code: str | None) -> str | None:
    return language_code(code, "target") if code else None


def _authors(record: Record, text: str) -> frozenset[str] | None:
    same = (x for x in record.get("candidates") or () if squeezed(x["text"]) == squeezed(text))
    return frozenset(filter(None, (name_of(x.get("translator")) for x in same))) or None


def _about(record: Record) -> _PoFields:
    if has_markup(record):
        raise RecordError("markup: a catalogue has no inline tags; import without --tags keep")
    try:
        return msgspec.convert(record, _PoFields)
    except msgspec.ValidationError as error:
        cause = "context and plural must be as mt-import po writes them"
        raise RecordError(f"{cause}: {error}") from None
