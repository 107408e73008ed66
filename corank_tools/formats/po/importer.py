"""Records from catalogues: one for each message, or for each form of a message with plurals."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from corank_tools.core.errors import InputError
from corank_tools.core.records import Record, is_usable
from corank_tools.core.states import APPROVED, FUZZY, REJECTED, UNREVIEWED, set_review
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.delivery import UnitText
from corank_tools.formats.grouping import Keyed, joined, translators_of, unless_untouched
from corank_tools.formats.lines import Located, Note, Reject, refuse
from corank_tools.formats.po import plurals
from corank_tools.formats.po.catalogue import Catalogue
from corank_tools.formats.po.messages import Message
from corank_tools.formats.po.plurals import ENGLISH, MANY_NUMBERS, Rule
from corank_tools.text.format_strings import has_same_fields
from corank_tools.text.languages import best_matches

_NO_TEXT = "left out messages or plural forms with no translation"
_STALE = "left out fuzzy translations that were written for an earlier source"
_AS_MT = "translations that are fuzzy or that nobody has read, and so are mt and no post-edit"
_UNEDITED = "left out translations that are fuzzy or that nobody has read, and so are no post-edits"
_FINISHED_BEFORE = "left out translations that were finished before the editing"
_NO_MT = "translations that the earlier catalogue lacks, and so with no mt"
_SPARE_FORMS = "messages with more forms than the header's rule, of which the last were left out"
_CONFLICT = "#-#-#-#-#"  # msgcat puts this between translations that differ
_ID_DIGITS = 16
_KEY = re.compile(r"\w[\w-]*(?:[.:]\w[\w-]*)+|\w+_\w+|[a-z]+(?:[A-Z][a-z]+)+")
_LEAST_SHARE = {True: 0.6, False: 0.3}  # by whether any msgid has a space


class _Form(NamedTuple):
    """A message, or one of its plural forms."""

    message: Message
    record: Record
    unit: UnitText


@dataclass
class PoImport:
    unedited: bool = False  # the translations are MT output
    language: str | None = None  # in place of the catalogues' own
    reject: Reject = refuse
    note: Note = lambda _: None
    sources: Catalogue | None = None  # has the sources, where the msgids are only keys

    def read(self, source: Source, name: str, before: Source | None = None) -> Iterator[Located]:
        """`name` starts the ids. `before` is the same catalogue as it was before editing."""
        pairs = self._pairs(source, name, before)
        return pairs if before is None else unless_untouched(pairs, self.note)

    def _pairs(self, source: Source, name: str, before: Source | None) -> Iterator[Located]:
        catalogue, counts = Catalogue.read(source, self.reject), Counter[str]()
        rule = self._rule_of(catalogue) or ENGLISH
        earlier, was_raw = ({}, True) if before is None else self._earlier(before, catalogue, rule)
        for message, record, unit in self._forms(catalogue, rule, counts):
            text, was = unit.text, earlier.get(record["id"])
            is_changed = was is not None and was.unit.text != text
            review, _, is_tracked = unit.history(was.unit if was else None, is_changed)
            if is_tracked and _CONFLICT in text:
                cause = "msgcat left several translations in this message; keep one"
                self.reject(source.name, message.line, cause, "".join(message.lines))
                continue
            # A program would show the empty form of a message that is otherwise translated.
            is_gap = self.unedited and any(message.texts) and not message.is_fuzzy
            if review == REJECTED:  # the router needs it, or it could accept a copy
                record["mt"] = text or (was.unit.text if was else "")
            elif not is_usable(text) and not (is_gap and "plural" in record):
                counts[_NO_TEXT] += 1
                continue
            elif self.unedited:
                record["mt"], review = text, review if catalogue.has_drafts else UNREVIEWED
            elif review != APPROVED:
                counts[_AS_MT if before is None else _UNEDITED] += 1
                if before is not None:
                    continue
                record["mt"] = text
            elif was and not (is_changed or was_raw) and was.unit.history().review == APPROVED:
                counts[_FINISHED_BEFORE] += 1
                continue
            else:
                counts[_NO_MT] += before is not None and was is None
                record |= ({"mt": was.unit.text} if was else {}) | {"post_edit": text}
            own = {"id": f"{name}:{record['id']}", "file": name, "doc": name}
            pair = own | record | own | {"state": message.state, "line": message.line}
            set_review(pair, review)
            if review == APPROVED and (is_tracked or (was and was.message.state != message.state)):
                pair["review"] = APPROVED
            yield source.name, message.line, pair
        self._report(catalogue, counts)

    def as_candidates(self, sources: Sequence[Source]) -> Iterator[Located]:
        """Segments, from catalogues that are each one translator's version of the same job."""
        translators = translators_of(sources)
        catalogues = [Catalogue.read(source, self.reject) for source in sources]
        language = self.language or next((c.language for c in catalogues if c.language), None)
        stated = filter(None, (self._rule_of(each, language) for each in catalogues))
        rules = [plurals.fitted(rule, language) for rule in stated]
        rules = rules or [plurals.rule_of_language(language) or ENGLISH]
        rule = max(rules, key=lambda one: sum(one.numbers == other.numbers for other in rules))
        versions = (self._version(*each, rule, language) for each in zip(catalogues, translators))
        return joined(versions, self.reject, self.note, _conflict)

    def _version(
        self, catalogue: Catalogue, translator: str, rule: Rule, language: str | None
    ) -> Iterator[Keyed]:
        counts = Counter[str]()
        for message, record, unit in self._forms(catalogue, rule, counts, language):
            is_stale = message.is_fuzzy and message.previous not in (None, message.msgid)
            counts[_STALE] += is_stale and is_usable(unit.text)
            candidate = {"text": unit.text, "translator": translator, "state": message.state}
            set_review(candidate, unit.history().review)
            record["candidates"] = [candidate] if is_usable(unit.text) and not is_stale else []
            # Form 0 shares the key of a version with no plurals, so that the conflict is reported.
            yield record["id"].removesuffix(":0"), (catalogue.name, message.line, record)
        self._report(catalogue, counts)

    def _rule_of(self, catalogue: Catalogue, language: str | None = None) -> Rule | None:
        return catalogue.rule(self.language or catalogue.language or language)

    def _forms(
        self, catalogue: Catalogue, rule: Rule, counts: Counter[str], language: str | None = None
    ) -> Iterator[_Form]:
        """With the plural forms of `rule`, which need not be the catalogue's own."""
        own = self._rule_of(catalogue, language) or rule
        forms = plurals.matching_forms(rule, own)
        if self.sources is None:
            _refuse_keys(catalogue)
        languages = {
            "source_lang": self.sources.language if self.sources else catalogue.source_language,
            "target_lang": self.language or catalogue.language or language,
        }
        for message in catalogue.messages.values():
            if not is_usable(message.msgid):
                continue
            record = _record_of(message) | {key: code for key, code in languages.items() if code}
            wording = message.msgid, message.msgid_plural or ""  # the singular and the plural
            if self.sources is not None:
                found = self.sources.messages.get(message.key)
                if found is None or not all(found.texts):
                    cause = "the catalogue of --source has no text for this key"
                    self.reject(catalogue.name, message.line, cause, "".join(message.lines))
                    continue
                wording = found.texts[0], found.texts[-1]
                record |= {"source": wording[0], "msgid": message.msgid}
            texts = message.texts + [""] * own.size
            if message.msgid_plural is None:
                yield _Form(message, record, message.unit_text(0, texts[0], message.is_fuzzy))
                continue
            counts[_SPARE_FORMS] += any(texts[own.size :])
            for form, own_form in enumerate(forms):
                plural = record | _plural(str(record["id"]), message, wording, rule, form)
                unit = message.unit_text(own_form, texts[own_form], message.is_fuzzy)
                yield _Form(message, plural, unit)

    def _earlier(
        self, before: Source, edited: Catalogue, rule: Rule
    ) -> tuple[dict[str, _Form], bool]:
        """The translations before the editing, by id, and whether they were all raw MT."""
        earlier = Catalogue.read(before)
        languages = earlier.language, edited.language
        if languages[0] and languages[1] and not best_matches(languages[0], [languages[1]]):
            raise InputError(f"{before.name} is not in the language of {edited.name}")
        if edited.messages and edited.messages.keys().isdisjoint(earlier.messages):
            raise InputError(f"{before.name} has none of the messages of {edited.name}")
        forms = self._forms(earlier, rule, Counter(), edited.language)
        return {x.record["id"]: x for x in forms if is_usable(x.unit.text)}, not earlier.has_drafts

    def _report(self, catalogue: Catalogue, counts: Counter[str]) -> None:
        if not catalogue.messages:
            self.note(f"warning: {catalogue.name}: nothing to import; it has no messages")
        for what, count in (+counts).items():
            self.note(f"warning: {catalogue.name}: {what}: {count:,}")


def _record_of(message: Message) -> Record:
    """Its id is the same in every version of the catalogue."""
    name = message.msgid if message.context is None else f"{message.context}\4{message.msgid}"
    record: Record = {"id": sha256(name.encode()).hexdigest()[:_ID_DIGITS], "source": message.msgid}
    if message.context is not None:
        record["context"] = message.context
    optional = {"comment": message.comment, "flags": [x for x in message.flags if x != FUZZY]}
    return record | {key: value for key, value in optional.items() if value}


def _plural(name: str, message: Message, wording: tuple[str, str], rule: Rule, form: int) -> Record:
    """Russian's form for 1 is for 21 too, so it translates "%d files" and not "One file"."""
    singular, plural = wording
    is_for_one = rule.size > 1 and 1 in rule.numbers[form]
    is_singular = is_for_one and (rule.may_spell_out(form) or has_same_fields(singular, plural))
    about = {
        "msgid": message.msgid,
        "msgid_plural": message.msgid_plural,
        "rule": str(rule),
        "form": form,
        "numbers": list(rule.numbers[form][:MANY_NUMBERS]),
    }
    return {"id": f"{name}:{form}", "source": singular if is_singular else plural, "plural": about}


def _conflict(first: Record, other: Record) -> str | None:
    return "msgid_plural" if first.get("plural") != other.get("plural") else None


def _refuse_keys(catalogue: Catalogue) -> None:
    """Refuse msgids such as cart.empty. A file name looks like one, but so does its translation."""
    translated = [each for each in catalogue.messages.values() if each.texts[0]]
    keyed = [x for x in translated if _KEY.fullmatch(x.msgid) and not _KEY.fullmatch(x.texts[0])]
    has_phrases = any(" " in each.msgid for each in translated)
    if len(keyed) > 1 and len(keyed) >= _LEAST_SHARE[has_phrases] * len(translated):
        raise InputError(
            f"{catalogue.name}:{keyed[0].line}: the msgids are keys, such as {keyed[0].msgid!r}, "
            "and no sources; name the catalogue of the source language with --source"
        )
