"""Pairs from XLIFF files: each segment's target, and the proposal that was edited into it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from corank_tools.core import states
from corank_tools.core.errors import InputError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Json, Record, is_usable
from corank_tools.core.states import APPROVED, REJECTED, Review, set_review
from corank_tools.core.store import Store, open_store
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.delivery import History, UnitText
from corank_tools.formats.grouping import Keyed, joined, translators_of, unless_untouched
from corank_tools.formats.lines import Located, Note, Reject, refuse
from corank_tools.formats.xliff.document import open_document
from corank_tools.formats.xliff.segments import NO_TEXT, ReadOptions, UnitSegment
from corank_tools.formats.xliff.units import WANTED, segments_in
from corank_tools.formats.xml.elements import elements
from corank_tools.formats.xml.inline import STRIPPED, Tags, Text
from corank_tools.text.languages import best_matches
from corank_tools.text.markup import XLIFF, without_tags

_NO_PROPOSAL = "with no recorded proposal"
_LOCKED = "locked or not to be translated"
_NO_TARGET = "with no target"
_ONLY_PROPOSED = "with a proposal but no target (see --proposals)"
_UNFINISHED = "that nobody has edited and confirmed, or that were rejected (see --unedited)"
_UNREAD = "that were marked as translated, but that nobody has read"
_FINISHED_BEFORE = "that were finished before the editing"
_SEGMENTS_FIELDS = (
    *("id", "doc", "source_lang", "target_lang", "source", "markup", "source_codes"),
    *("resname", "comment", "flags", "max_length", "protected"),
)
# Not `editor`, which on a candidate would mean that it is an edit of another.
_CANDIDATES_FIELDS = ("origin", "state", "seconds", "thinking_seconds", "target_codes")


@dataclass
class XliffImport:
    tags: Tags = "strip"
    unedited: bool = False  # the targets are MT output
    without_mt: bool = False  # segments with no proposal are written too
    reject: Reject = refuse
    note: Note = lambda _: None
    keep_space: bool = False  # as if every text had xml:space="preserve"
    proposals: bool = False  # with `unedited`, a proposal stands in for a missing target

    def read(self, source: Source, name: str, before: Source | None = None) -> Iterator[Located]:
        """`name` starts the ids. `before` is the same job as it was before editing."""
        counts: Counter[str] = Counter()
        if before is None:
            yield from self._pairs(source, name, None, counts)
        else:
            with open_store() as earlier:
                self._load(before, earlier)
                yield from unless_untouched(self._pairs(source, name, earlier, counts), self.note)
            bare = counts[_NO_PROPOSAL]
            if bare and counts["written"] <= (bare if self.without_mt else 0):
                cause = f"has a target for no id, source and language of {source.name}"
                raise InputError(f"{before.name} {cause}")
        self._report(source.name, counts, before is not None)

    def _pairs(
        self, source: Source, name: str, earlier: Store | None, counts: Counter[str]
    ) -> Iterator[Located]:
        for segment in self._segments(source):
            if segment.is_locked:
                counts[_LOCKED] += 1
                continue
            pair: Record = {"id": f"{name}:{segment.part}:{segment.key}", "file": name, "doc": name}
            pair |= segment.reader.fields
            was = {} if earlier is None else _join(segment, earlier)
            review, _, is_tracked = _history(segment, was)
            # The router needs every rejection, or it could accept the text or a copy of it.
            is_refused = is_tracked and review == REJECTED
            if is_refused and not self._has_words(segment.target_text):
                segment.target_text = segment.proposal or NO_TEXT
            if not is_refused and (omission := self._omission(segment, review, is_tracked, was)):
                counts[omission] += 1
                if omission != _NO_PROPOSAL or not self.without_mt:
                    continue
            elif not (is_refused or self.unedited) and segment.proposal is not None:
                pair |= {"source": "", "mt": segment.proposal.text}
            self._fill(pair, segment, "mt" if self.unedited or is_refused else "post_edit", counts)
            counts["finished"] += self.unedited and review == APPROVED
            is_confirmed = is_tracked or (was and was.get("state") != pair.get("state"))
            if review == APPROVED and (is_confirmed or not states.has_finished_state(pair)):
                pair["review"] = APPROVED
            elif self.unedited or review == REJECTED:
                set_review(pair, review)
            yield source.name, segment.line, pair | {"line": segment.line}

    def as_candidates(self, sources: Sequence[Source]) -> Iterator[Located]:
        """Segments, from files that are each one translator's version of the same job."""
        parts: dict[tuple[object, int], int] = {}
        versions = (self._version(*each, parts) for each in zip(sources, translators_of(sources)))
        return joined(versions, self.reject, self.note)

    def _version(
        self, source: Source, translator: str, parts: dict[tuple[object, int], int]
    ) -> Iterator[Keyed]:
        """`parts` numbers each <file> by its original's name, or failing that by its place."""
        counts, docs, own = Counter[str](), Counter[object](), dict[int, int]()
        for segment in self._segments(source):
            if segment.part not in own:
                docs[doc := segment.reader.fields.get("doc")] += 1
                own[segment.part] = parts.setdefault((doc, docs[doc]), segment.part)
            if segment.is_locked:
                counts[_LOCKED] += 1
                continue
            pair = {"id": f"{own[segment.part]}:{segment.key}"} | segment.reader.fields
            self._fill(pair, segment, "mt", counts)
            record = {key: pair[key] for key in _SEGMENTS_FIELDS if key in pair}
            candidate = {"text": pair["mt"], "translator": translator}
            candidate |= {key: pair[key] for key in _CANDIDATES_FIELDS if key in pair}
            set_review(candidate, _history(segment, {}).review)
            record["candidates"] = [candidate] if self._has_words(segment.target_text) else []
            yield pair["id"], (source.name, segment.line, record)
        self._report(source.name, counts, False)

    def _omission(
        self, segment: UnitSegment, review: Review, is_tracked: bool, was: Json
    ) -> str | None:
        """Why the segment makes no pair. `was` has its fields from before the editing."""
        is_proposed = segment.proposal is not None and self._has_words(segment.proposal)
        if not self._has_words(segment.target_text):
            # A program would show a finished target, although it is empty.
            if self.unedited and review == APPROVED and self._has_words(segment.source_text):
                return None
            return _ONLY_PROPOSED if is_proposed and self.unedited else _NO_TARGET
        if self.unedited:
            return None
        if review == REJECTED or (review != APPROVED and states.is_unfinished(segment.fields)):
            return _UNFINISHED
        if is_tracked and review != APPROVED:
            return _UNREAD
        if was.get("text") == segment.target_text.text:
            before, has_same_state = was["unit"], was.get("state") == segment.fields.get("state")
            was_approved = before.history().review == APPROVED
            if was_approved if is_tracked else before.state == "accept" and has_same_state:
                return _FINISHED_BEFORE
        return None if is_proposed else _NO_PROPOSAL

    def _has_words(self, text: Text) -> bool:
        return is_usable(without_tags(text.text) if self.tags == "keep" else text.text)

    def _fill(self, pair: Record, segment: UnitSegment, field: str, counts: Counter[str]) -> None:
        source, target = segment.source_text, segment.target_text
        counts["written"] += 1
        counts["stripped"] += bool(source.lost_tags or target.lost_tags)
        pair |= {"source": source.text, field: target.text} | segment.fields
        if source.lost_tags > target.lost_tags:  # the stripped texts no longer show it
            pair["lacks_tags"] = True
        if self.tags == "keep":
            codes = {"source_codes": source.codes, "target_codes": target.codes}
            pair |= {"markup": XLIFF} | {key: own for key, own in codes.items() if own}

    def _report(self, name: str, counts: Counter[str], has_before: bool) -> None:
        written = counts.pop("written", 0)
        if stripped := counts.pop("stripped", 0):
            self.note(f"{name}: {STRIPPED}: {stripped:,}")
        if finished := counts.pop("finished", 0):
            self.note(f"{name}: finished targets, which are not taken for raw MT: {finished:,}")
        if self.without_mt and (bare := counts.pop(_NO_PROPOSAL, 0)):
            self.note(f"{name}: segments {_NO_PROPOSAL}, and so with no mt: {bare:,}")
        left = ", ".join(f"{count:,} {cause}" for cause, count in (+counts).items())
        if counts[_NO_PROPOSAL] and not has_before:
            left += " (see --mt, --unedited and --without-mt)"
        if not written:
            self.note(f"warning: {name}: nothing to import; it has {left or 'no segments'}")
        elif left:
            self.note(f"warning: {name}: imported {written:,} segments, and left out {left}")

    def _load(self, before: Source, store: Store) -> None:
        for each in self._segments(before):
            if self._has_words(each.target_text):
                unit = each.unit_text()
                own = {"text": each.target_text.text, "part": each.part, "unit": unit}
                store.add(_join_key(each), each.reader.fields | each.fields | own)

    def _segments(self, source: Source) -> Iterator[UnitSegment]:
        document = source._replace(open=lambda: open_document(source))
        units = elements(document, "xliff", WANTED, ["file", "bin-unit"])
        options = ReadOptions(self.tags == "keep", self.keep_space)
        for each in segments_in(source.name, units, options, self.reject):
            if self.proposals and each.proposal and not self._has_words(each.target_text):
                each.target_text = each.proposal
            yield each


def _history(segment: UnitSegment, was: Json) -> History:
    if not was and not segment.note():  # the usual case, in which no text need be read
        return History(segment.review(), False, is_tracked=False)
    is_changed = segment.proposal is not None and segment.proposal.text != segment.target_text.text
    return segment.unit_text().history(was.get("unit"), is_changed)


def _join_key(segment: UnitSegment) -> str:
    """It includes the source, so that nothing matches in another job's file."""
    return f"{segment.key} {squeezed(segment.source_text.text)}"


def _join(segment: UnitSegment, earlier: Store) -> Json:
    """Make the segment's earlier text its proposal, and return its earlier fields.

    Ids may repeat from one <file> to the next, so the likeliest in this language is taken.
    """
    doc, part = segment.reader.fields.get("doc"), segment.part
    language = (segment.reader.fields | segment.fields).get("target_lang")

    def fits(was: Json) -> bool:
        stated = was.get("target_lang")
        return not (language and stated) or bool(best_matches(language, [stated]))

    def distance(was: Json) -> tuple[bool, ...]:
        return was.get("target_lang") != language, was.get("doc") != doc, was["part"] != part

    was = min(filter(fits, earlier.values(_join_key(segment))), key=distance, default=None)
    if was is None:
        segment.proposal = None
        return {}
    segment.proposal = Text(was["text"])
    segment.fields |= {"origin": was["origin"]} if "origin" in was else {}
    return dict(was, unit=UnitText(*was["unit"]))
