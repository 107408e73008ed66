"""A user's own XLIFF file, into whose segments records are written."""

import re

from corank_tools.core.constraints import lost_spans, max_length_of, overrun
from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record, name_of
from corank_tools.core.states import ACCEPTED, APPROVED, REJECTED, UNREVIEWED
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.delivery import (
    LOCKED,
    Delivery,
    ExistingTarget,
    History,
    Route,
    UnitText,
    check_language,
    source_of,
)
from corank_tools.formats.lines import Note
from corank_tools.formats.xliff import targets
from corank_tools.formats.xliff.document import Document
from corank_tools.formats.xliff.segments import VERSION_1, ReadOptions, UnitSegment, without_layout
from corank_tools.formats.xliff.units import WANTED, segments_in
from corank_tools.formats.xml.elements import Element, namespace_of
from corank_tools.formats.xml.escaping import language_code
from corank_tools.text.markup import has_markup, tag_remover

_REJECTED_COPY = "a person rejected a copy of it"
_PART = re.compile(r"(?:^|(?<=:))(?=([0-9]{1,9}):(.*))", re.S)


class XliffJob:
    def __init__(self, source: Source, overwrite: bool, target_lang: str | None, note: Note):
        self.document = Document(source)
        self._overwrite, self._target_lang = overwrite, target_lang
        self._by_key: dict[str, dict[int, UnitSegment]] = {}  # and then by <file>
        self._by_unit: dict[Element, list[UnitSegment]] = {}
        self._parts: dict[object, set[int]] = {}  # by the name of the original
        self._rejected: set[tuple[str, str]] = set()  # sources with their targets
        self._done: set[UnitSegment] = set()
        self._changes: dict[UnitSegment, tuple[Delivery, bool]] = {}  # with whether the text is new

        def pass_over(file: str, line: int, reason: str, _: str) -> None:
            note(f"warning: {file}:{line}: {reason}, so it is left as it is")

        root = self.document.root
        units = root.iter(*(namespace_of(root) + name for name in WANTED))
        options = ReadOptions(keeps_tags=True, reads_texts=False)
        for each in segments_in(source.name, units, options, pass_over):
            self._by_key.setdefault(each.key, {})[each.part] = each
            self._parts.setdefault(each.reader.fields.get("doc"), set()).add(each.part)
            if not each.is_locked:
                self._by_unit.setdefault(each.unit, []).append(each)
                if each.review() == REJECTED:
                    unit = each.unit_text()
                    self._rejected.add((squeezed(unit.source), squeezed(unit.text)))

    def unit_of(self, record: Record) -> UnitSegment:
        if not (segment := self._segment_of(record)).is_locked:
            stated, own = source_of(record), segment.exact_text(segment.source, has_markup(record))
            if stated != own and squeezed(stated) != squeezed(own):
                cause = f"differs from the one {self._at(segment)}, which has changed"
                raise RecordError(f"source: {cause}")
            check_language(record, (segment.reader.fields | segment.fields).get("target_lang"))
        return segment

    def deliver(self, delivery: Delivery) -> str:
        if (segment := self.unit_of(delivery.record)).is_locked:
            return LOCKED
        if segment in self._done:
            raise RecordError(f"an earlier record is for the same segment, {self._at(segment)}")
        outcome = self._write(delivery, segment)
        self._done.add(segment)
        return outcome

    def as_bytes(self) -> bytes:
        for unit in dict.fromkeys(segment.unit for segment in self._changes):
            self._set_states_and_notes(self._by_unit[unit])
        return self.document.as_bytes() if self._changes else self.document.original

    def _set_states_and_notes(self, segments: list[UnitSegment]) -> None:
        """These come last, since one state may stand for all of a unit's segments."""
        changed = {x: self._changes[x][0] for x in segments if x in self._changes}
        others = {x: x.unit_text() for x in segments if x not in changed}
        routes: list[Route] = [delivery.route for delivery in changed.values()]
        for segment, unit in others.items():
            if unit.source.strip() and not (unit.text.strip() and segment.is_finished()):
                routes.append("edit" if unit.text.strip() else "retranslate")
        # An unchanged text keeps a higher state than "translated", such as "final".
        restated = [
            x
            for x, delivery in changed.items()
            if self._changes[x][1] or delivery.route != "accept" or not x.is_finished()
        ]
        for segment in restated:
            segment.set_state(changed[segment].route)
        if restated and not segments[0].is_version_2:
            segments[0].set_unit_state(routes)
        for segment in segments:
            now, note = segment.unit_text(), ""
            if segment in others:  # a state that we changed must not pass for a person's action
                note = now.preserving_note(others[segment])
            elif changed[segment].needs_note or changed[segment].reasons or now.note:
                note = changed[segment].note(now)
            if note and note != now.note:
                segment.set_note(note, len(segments) == 1)

    def _at(self, segment: UnitSegment) -> str:
        return f"at {self.document.name}:{segment.line}"

    def _segment_of(self, record: Record) -> UnitSegment:
        """By mt-import's id, whatever the file is now called, or else by the unit's own id."""
        if (name := name_of(record.get("id"))) is None:
            raise RecordError("id: missing; it names the unit, as mt-import xliff writes it")
        parts = self._parts.get(str(record.get("doc")), ())
        for number, key in _PART.findall(name.removeprefix(f"{record.get('file')}:")):
            part = min(parts) if len(parts) == 1 else int(number)
            if found := self._by_key.get(key, {}).get(part):
                return found
        if len(by_part := self._by_key.get(name, {})) == 1:
            return by_part[min(by_part)]
        raise RecordError(f"id: {name!r} matches no unit of {self.document.name}")

    def _write(self, delivery: Delivery, segment: UnitSegment) -> str:
        record, unit = delivery.record, segment.unit_text()
        planned = _existing_target(record, segment, unit).plan(delivery, self._overwrite)
        if isinstance(planned, str):
            return planned
        delivery, is_new = planned[0], planned[1] or segment.target is None
        text, plain, content = delivery.text, tag_remover(record)(delivery.text), []
        if text and is_new:
            content = targets.content_for(text, has_markup(record), delivery.codes, segment)
        # A length limit is the whole unit's.
        siblings = self._by_unit[segment.unit] if "max_length" in segment.fields else ()
        rest = "".join(x.exact_text(x.target) for x in siblings if x is not segment)
        too_long = overrun(plain + rest, max_length_of(segment.fields))
        unmet = [*lost_spans(segment.fields, plain), too_long] if text else []
        for reason in filter(None, (*unmet, *targets.untranslated_flows(content, segment))):
            delivery = delivery.for_review(reason)
        is_unread = delivery.review == ACCEPTED
        if is_unread and (squeezed(unit.source), squeezed(plain)) in self._rejected:
            delivery = delivery.for_review(_REJECTED_COPY)._replace(review=REJECTED)
        if is_new:
            if text and segment.is_version_2 and not self.document.root.get("trgLang"):
                # XLIFF 2 must name the target language once it has a target.
                language = self._target_lang or record.get("target_lang")
                self.document.root.set("trgLang", language_code(language, "target", "XLIFF"))
            targets.write(content, segment)
            segment.forget_match()
        self._changes[segment] = delivery, is_new
        return delivery.route


def _existing_target(record: Record, segment: UnitSegment, unit: UnitText) -> ExistingTarget:
    present, text = segment.exact_text(segment.target, has_markup(record)), squeezed(unit.text)

    def equals(other: object) -> bool:
        return other == present or (not segment.spaces[1] and other == without_layout(present))

    review, is_human, is_tracked = unit.history()
    if review == APPROVED and not present.strip():
        review, is_human = UNREVIEWED, False
    # Where our note is gone, the record still shows the state that the unit had.
    was_open = "file" in record and record.get("state") != VERSION_1["retranslate"]
    if not is_tracked and was_open and text and segment.asks_for_translation():
        review = REJECTED if equals(record.get("mt")) else review
    return ExistingTarget(
        History(review, is_human, is_tracked),
        equals,
        is_empty=text in ("", squeezed(unit.source)),  # many tools fill a new one with its source
        may_be_human=is_human or segment.may_be_human(),
        is_by_machine=unit.is_by_machine,
    )
