"""A user's own XLIFF file, into whose segments records are written."""

import re
from collections.abc import Callable

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record, name_of
from corank_tools.core.states import ACCEPTED, APPROVED, REJECTED, UNREVIEWED
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.delivery import (
    LOCKED,
    CurrentTarget,
    Delivery,
    Route,
    UnitText,
    check_language,
    history_of,
    marked,
    plan,
    source_of,
)
from corank_tools.formats.xliff import states, targets
from corank_tools.formats.xliff.constraints import violations_of
from corank_tools.formats.xliff.document import Document
from corank_tools.formats.xliff.notes import label_of, note_on, set_note
from corank_tools.formats.xliff.segments import Location, ReadOptions, without_layout
from corank_tools.formats.xliff.targets import untranslated_flows
from corank_tools.formats.xliff.units import WANTED, FileSegment, segments_in
from corank_tools.formats.xml.elements import Element, namespace_of
from corank_tools.formats.xml.escaping import language_code
from corank_tools.text.markup import has_markup, tag_remover

_REJECTED_COPY = "a person rejected a copy of it"
_PART = re.compile(r"(?:^|(?<=:))(?=([0-9]{1,9}):(.*))", re.S)


class Job:
    def __init__(
        self,
        source: Source,
        overwrite: bool,
        target_lang: str | None,
        note: Callable[[str], None],
    ) -> None:
        self.document = Document(source)
        self._overwrite, self._target_lang = overwrite, target_lang
        self._segments: dict[tuple[int, str], FileSegment] = {}
        self._by_unit: dict[Element, list[FileSegment]] = {}
        self._by_key: dict[str, list[FileSegment]] = {}
        self._parts: dict[object, set[int]] = {}  # by the name of the original
        self._texts: dict[tuple[int, str], str] = {}  # as delivered, without their tags
        self._rejected: set[tuple[str, ...]] = set()  # sources with their targets
        self._done: set[tuple[int, str]] = set()
        self._changes: dict[Element, dict[str, tuple[Delivery, Location]]] = {}  # by unit and key

        def pass_over(file: str, line: int, reason: str, _: str) -> None:
            note(f"warning: {file}:{line}: {reason}, so it is left as it is")

        root = self.document.root
        units = root.iter(*(namespace_of(root) + name for name in WANTED))
        for found in segments_in(source.name, units, ReadOptions(True, is_lazy=True), pass_over):
            self._segments[found.part, found.key] = found
            self._by_key.setdefault(found.key, []).append(found)
            self._parts.setdefault(found.reader.languages.get("doc"), set()).add(found.part)
            if found.segment.location is not None:
                self._by_unit.setdefault(found.segment.location.unit, []).append(found)
                if states.is_rejected(found.segment.location):
                    texts = states.plain_texts(found.segment.location, found.reader)
                    self._rejected.add(tuple(map(squeezed, texts)))

    def unit_of(self, record: Record) -> tuple[int, str]:
        found = self._segment_of(record)
        if found.segment.location is not None:
            self._check_source(record, found, found.segment.location)
        return found.part, found.key

    def deliver(self, delivery: Delivery) -> str:
        found = self._segments[name := self.unit_of(delivery.record)]
        if found.segment.location is None:
            return LOCKED
        if name in self._done:
            raise RecordError(f"an earlier record is for the same segment, {self._at(found)}")
        outcome = self._write(delivery, found, found.segment.location)
        self._done.add(name)
        return outcome

    def as_bytes(self) -> bytes:
        for unit, changes in self._changes.items():
            self._finish(unit, changes)
        return self.document.as_bytes() if self._changes else self.document.original

    def _finish(self, unit: Element, changes: dict[str, tuple[Delivery, Location]]) -> None:
        """The states and the notes come last, since one state may stand for several segments."""
        segments, reader = self._by_unit[unit], self._by_unit[unit][0].reader
        routes, is_settled = list[Route](), True
        others = [(x, _unit_text(x)) for x in segments if x.key not in changes]
        for found in segments:
            if found.key not in changes:
                assert found.segment.location is not None
                source, text = states.plain_texts(found.segment.location, reader)
                if source.strip() and not text.strip():
                    routes.append("retranslate")
                elif source.strip() and not states.is_finished(found.segment.location):
                    routes.append("edit")
                continue
            delivery, location = changes[found.key]
            routes.append(delivery.route)
            # "final" is more than "translated", so it stays while its text does.
            is_kept = location is found.segment.location and states.is_finished(location)
            if not (is_kept and delivery.route == "accept"):
                states.mark_segment(location, delivery.route)
                is_settled = False
        if not is_settled and not states.is_version_2(unit):
            states.mark_unit(unit, routes, reader.is_phrase, reader.is_memoq)
        notes = {
            key: delivery.note(states.unit_text(location, reader, ""))
            for key, (delivery, location) in changes.items()
            if delivery.needs_note or delivery.reasons or note_on(unit, key)
        }
        for found, before in others:  # a state that we changed must not pass for a person's action
            now, history = _unit_text(found), history_of(before)
            if history_of(now).review != history.review:
                notes[found.key] = marked(now.note, history, now)
        for key, note in notes.items():
            set_note(unit, label_of(key) if len(segments) > 1 else "", note)

    def _at(self, found: FileSegment) -> str:
        return f"at {self.document.name}:{found.line}"

    def _segment_of(self, record: Record) -> FileSegment:
        """By mt-import's id, whatever the file is now called, or else by the unit's own id."""
        if (name := name_of(record.get("id"))) is None:
            raise RecordError("id: missing; it names the unit, as mt-import xliff writes it")
        parts = self._parts.get(str(record.get("doc")), ())
        for number, key in _PART.findall(name.removeprefix(f"{record.get('file')}:")):
            part = min(parts) if len(parts) == 1 else int(number)
            if (part, key) in self._segments:
                return self._segments[part, key]
        if len(found := self._by_key.get(name, [])) == 1:
            return found[0]
        raise RecordError(f"id: {name!r} matches no unit of {self.document.name}")

    def _check_source(self, record: Record, found: FileSegment, location: Location) -> None:
        stated = source_of(record)
        source = found.reader.exact_text(location.source, has_markup(record), location.natives).text
        if stated != source and squeezed(stated) != squeezed(source):
            raise RecordError(f"source: differs from the one {self._at(found)}, which has changed")
        languages = found.segment.fields, found.reader.languages
        check_language(record, languages[0].get("target_lang") or languages[1].get("target_lang"))

    def _write(self, delivery: Delivery, found: FileSegment, location: Location) -> str:
        record, reader = delivery.record, found.reader
        planned = plan(delivery, _target(record, found, location), self._overwrite)
        if isinstance(planned, str):
            return planned
        delivery, is_new = planned[0], planned[1] or location.target is None
        text, content = delivery.text, []
        if text and is_new:
            content = targets.content_for(
                text, has_markup(record), delivery.codes, location, reader
            )
        unmet = self._unmet(found, location, tag_remover(record)(text)) if text else []
        for reason in (*unmet, *untranslated_flows(content, location)):
            delivery = delivery.for_review(reason)
        plain = (
            squeezed(states.plain_texts(location, reader)[0]),
            squeezed(tag_remover(record)(text)),
        )
        if delivery.review == ACCEPTED and plain in self._rejected:
            delivery = delivery.for_review(_REJECTED_COPY)._replace(review=REJECTED)
        if is_new:
            if text and states.is_version_2(location.unit):
                self._state_language(record)
            location = location._replace(target=targets.write(content, location, reader))
            states.forget_match(location)
        self._changes.setdefault(location.unit, {})[found.key] = delivery, location
        return delivery.route

    def _unmet(self, found: FileSegment, location: Location, text: str) -> list[str]:
        fields, rest = found.segment.fields, ""
        for other in self._by_unit[location.unit] if "max_length" in fields else ():
            if other is not found and (own := other.segment.location) is not None:
                delivered = self._texts.get((other.part, other.key))
                rest += delivered or states.plain_texts(own, other.reader)[1]
        self._texts[found.part, found.key] = text
        return violations_of(fields, text, rest)

    def _state_language(self, record: Record) -> None:
        """XLIFF 2 must name the target language once it has a target."""
        if not self.document.root.get("trgLang"):
            code = language_code(self._target_lang or record.get("target_lang"), "target", "XLIFF")
            self.document.root.set("trgLang", code)


def _unit_text(found: FileSegment) -> UnitText:
    location = found.segment.location
    assert location is not None
    return states.unit_text(location, found.reader, note_on(location.unit, found.key))


def _target(record: Record, found: FileSegment, location: Location) -> CurrentTarget:
    reader, present = found.reader, ""
    if location.target is not None:
        present = reader.exact_text(location.target, has_markup(record), location.natives).text

    def equals(text: object) -> bool:
        return text == present or (not location.spaces[1] and text == without_layout(present))

    unit = _unit_text(found)
    source, text = squeezed(unit.source), squeezed(unit.text)
    review, is_a_persons, is_tracked = history_of(unit)
    if review == APPROVED and not present.strip():
        review, is_a_persons = UNREVIEWED, False
    # Where our note is gone, the record still shows the state that the unit had.
    was_open = "file" in record and record.get("state") != states.VERSION_1["retranslate"]
    if not is_tracked and was_open and text and states.asks_for_translation(location):
        review = REJECTED if equals(record.get("mt")) else review
    return CurrentTarget(
        review,
        equals,
        is_empty=text in ("", source),  # many tools fill a new target with its source
        may_be_a_persons=is_a_persons or states.may_be_a_persons(location),
        # Editors' tools keep a mark of MT on a text whose tags or spaces were corrected.
        is_by_machine=unit.is_by_machine and not is_tracked,
    )
