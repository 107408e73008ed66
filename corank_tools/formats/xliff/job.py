"""A user's own XLIFF file, into whose segments records are written."""

import re
from collections.abc import Callable

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record, name_of
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.delivery import (
    FINISHED,
    LOCKED,
    UNCHANGED,
    Delivery,
    Route,
    check_language,
    is_persons_edit,
    source_of,
)
from corank_tools.formats.xliff import states, targets
from corank_tools.formats.xliff.constraints import doubts_of
from corank_tools.formats.xliff.document import Document
from corank_tools.formats.xliff.marks import untranslated_flows
from corank_tools.formats.xliff.notes import set_note
from corank_tools.formats.xliff.segments import Place, Reading, without_layout
from corank_tools.formats.xliff.units import WANTED, Found, segments_in
from corank_tools.formats.xml.elements import Element, namespace_of
from corank_tools.formats.xml.escaping import language_code
from corank_tools.text.markup import has_markup, tag_remover

_KEPT = "the old text is kept, since it may be a person's and only --overwrite replaces it"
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
        self._segments: dict[tuple[int, str], Found] = {}
        self._by_unit: dict[Element, list[Found]] = {}
        self._by_key: dict[str, list[Found]] = {}
        self._parts: dict[object, set[int]] = {}  # by the name of the original
        self._is_changed = False
        self._written: dict[tuple[int, str], str] = {}
        self._done: set[tuple[int, str]] = set()
        self._routes: dict[Element, dict[str, Route]] = {}  # by unit and key

        def pass_over(file: str, line: int, reason: str, _: str) -> None:
            note(f"warning: {file}:{line}: {reason}, so it is left as it is")

        root = self.document.root
        units = root.iter(*(namespace_of(root) + name for name in WANTED))
        for found in segments_in(source.name, units, Reading(True, is_lazy=True), pass_over):
            self._segments[found.part, found.key] = found
            self._by_key.setdefault(found.key, []).append(found)
            self._parts.setdefault(found.reader.languages.get("doc"), set()).add(found.part)
            if found.segment.place is not None:
                self._by_unit.setdefault(found.segment.place.unit, []).append(found)

    def deliver(self, delivery: Delivery) -> str:
        """Nothing changes unless all is well."""
        found = self._segment_of(delivery.record)
        if found.segment.place is None:
            return LOCKED
        if (found.part, found.key) in self._done:
            raise RecordError(f"an earlier record is for the same segment, {self._at(found)}")
        self._check_source(delivery.record, found, found.segment.place)
        outcome = self._write(delivery, found, found.segment.place)
        self._done.add((found.part, found.key))
        return outcome

    def as_bytes(self) -> bytes:
        for unit, routes in self._routes.items():
            if not states.is_version_2(unit):
                own = self._by_unit[unit]
                every = [routes.get(found.key) or _route_as_it_stands(found) for found in own]
                states.mark_unit(unit, every, own[0].reader.is_phrase, own[0].reader.is_memoq)
        return self.document.as_bytes() if self._is_changed else self.document.original

    def _at(self, found: Found) -> str:
        return f"at {self.document.name}:{found.line}"

    def _segment_of(self, record: Record) -> Found:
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

    def _check_source(self, record: Record, found: Found, place: Place) -> None:
        stated = source_of(record)
        source = found.reader.exact_text(place.source, has_markup(record), place.natives).text
        if stated != source and squeezed(stated) != squeezed(source):
            raise RecordError(f"source: differs from the one {self._at(found)}, which has changed")
        languages = found.segment.fields, found.reader.languages
        check_language(record, languages[0].get("target_lang") or languages[1].get("target_lang"))

    def _write(self, delivery: Delivery, found: Found, place: Place) -> str:
        record, reader, is_markup = delivery.record, found.reader, has_markup(delivery.record)
        present = ""
        if place.target is not None:
            present = reader.exact_text(place.target, is_markup, place.natives).text

        def is_present(text: object) -> bool:
            return text == present or (not place.spaces[1] and text == without_layout(present))

        is_same = is_present(delivery.text)
        if is_same and not delivery.is_news and delivery.route != "accept":
            return UNCHANGED
        is_finished = bool(present.strip()) and states.is_finished(place)
        if is_same and not delivery.is_news and (is_finished or states.may_be_a_persons(place)):
            return UNCHANGED
        if is_finished and not self._overwrite:
            return FINISHED
        if not (is_same or self._overwrite) and _has_translation(found, place):
            is_the_mt = is_present(record.get("mt")) or is_present(record.get("unrepaired"))
            is_its_edit = is_the_mt and is_persons_edit(record, delivery.text)
            # A routed record has the text that the job had, so another is an editor's since then.
            is_newer = not is_the_mt and record.keys() >= {"file", "predicted_score", "state"}
            if (states.may_be_a_persons(place) and not is_its_edit) or (
                is_newer and not states.is_by_machine(place)
            ):
                if not is_the_mt:
                    return FINISHED
                delivery, is_same = delivery.doubted(_KEPT), True
        text, is_new = delivery.text, not is_same or place.target is None
        content = []
        if text and is_new:
            content = targets.content_for(text, is_markup, delivery.codes, place, reader)
        unmet = self._unmet(found, place, tag_remover(record)(text)) if text else []
        for doubt in (*unmet, *untranslated_flows(content, place)):
            delivery = delivery if doubt in delivery.note else delivery.doubted(doubt)
        route, note = delivery.route, delivery.note
        if is_new:
            if text and states.is_version_2(place.unit):
                self._state_language(record)
            targets.write(content, place, reader)
            states.forget_match(place)
        if not (is_finished and is_same and route == "accept"):  # "final" is more than "translated"
            states.mark_segment(place, route)
            self._routes.setdefault(place.unit, {})[found.key] = route
        label = f"segment {found.key.rpartition(':')[2]}: " * (len(self._by_unit[place.unit]) > 1)
        set_note(place.unit, label, note)
        self._is_changed = True
        return route

    def _unmet(self, found: Found, place: Place, text: str) -> list[str]:
        fields, rest = found.segment.fields, ""
        for other in self._by_unit[place.unit] if "max_length" in fields else ():
            if other is not found:
                rest += self._written.get((other.part, other.key)) or _words_in_target(other)
        self._written[found.part, found.key] = text
        return doubts_of(fields, text, rest)

    def _state_language(self, record: Record) -> None:
        """XLIFF 2 must name the target language once it has a target."""
        if not self.document.root.get("trgLang"):
            code = language_code(self._target_lang or record.get("target_lang"), "target", "XLIFF")
            self.document.root.set("trgLang", code)


def _has_translation(found: Found, place: Place) -> bool:
    """Many tools fill a new target with a copy of its source."""
    if place.target is None:
        return False
    source, target = (
        squeezed(found.reader.exact_text(each, False, {}).text)
        for each in (place.source, place.target)
    )
    return target not in ("", source)


def _words_in_target(found: Found) -> str:
    target = found.segment.place and found.segment.place.target
    return "" if target is None else found.reader.exact_text(target, False, {}).text


def _route_as_it_stands(found: Found) -> Route:
    """Of a segment that no record changed, in a unit where another was changed."""
    place = found.segment.place
    assert place is not None
    if not found.reader.exact_text(place.source, False, {}).text.strip():
        return "accept"
    if place.target is None or not found.reader.exact_text(place.target, False, {}).text.strip():
        return "retranslate"
    return "accept" if states.is_finished(place) else "edit"
