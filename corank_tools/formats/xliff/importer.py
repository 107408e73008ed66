"""Pairs from XLIFF files: each segment's target, and the proposal that was edited into it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from corank_tools.core.errors import InputError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Json, Record, is_usable
from corank_tools.core.states import (
    APPROVED,
    REJECTED,
    UNREVIEWED,
    Review,
    has_finished_state,
    is_unfinished,
    set_review,
)
from corank_tools.core.store import Store, open_store
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.delivery import UnitText, history_of
from corank_tools.formats.lines import Located, Reject, refuse
from corank_tools.formats.versions import Keyed, joined, translators_of, unless_untouched
from corank_tools.formats.xliff import states
from corank_tools.formats.xliff.notes import note_on
from corank_tools.formats.xliff.packaging import unwrapped
from corank_tools.formats.xliff.segments import NO_TEXT, ReadOptions, UnitSegment
from corank_tools.formats.xliff.units import WANTED, FileSegment, segments_in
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
    note: Callable[[str], None] = lambda _: None
    keep_space: bool = False  # as if every text had xml:space="preserve"
    proposals: bool = False  # with `unedited`, a proposal stands in for a missing target

    def read(self, source: Source, name: str, before: Source | None = None) -> Iterator[Located]:
        """`name` starts the ids. `before` is the same job as it was before editing."""
        pairs = self._pairs(source, name, before)
        return pairs if before is None else unless_untouched(pairs, self.note)

    def _pairs(self, source: Source, name: str, before: Source | None) -> Iterator[Located]:
        counts: Counter[str] = Counter()
        with nullcontext() if before is None else open_store() as earlier:
            if before is not None and earlier is not None:
                self._load(before, earlier)
            for found in self._segments(source):
                line, part, key, reader, segment = found
                pair: Record = {
                    "id": f"{name}:{part}:{key}",
                    "file": name,
                    "doc": name,
                } | reader.languages
                if self.proposals:
                    segment = self._with_proposal_as_target(segment)
                was: Json = {}
                if earlier is not None:
                    segment, was = _with_earlier(segment, part, reader.languages, earlier)
                review, is_marked = _review(found, segment, was)
                if is_marked and review == REJECTED:
                    # The router must hear of it, or it could accept the text or a copy of it.
                    text = segment.target if self._has_words(segment.target) else segment.proposal
                    pair = self._filled(pair, segment._replace(target=text or NO_TEXT), "mt")
                elif (omission := self._omission(segment, review, is_marked, was)) is None or (
                    omission == _NO_PROPOSAL and self.without_mt
                ):
                    counts[_NO_PROPOSAL] += omission is not None
                    if omission is None and not self.unedited and segment.proposal is not None:
                        pair |= {"source": "", "mt": segment.proposal.text}
                    pair = self._filled(pair, segment, "mt" if self.unedited else "post_edit")
                else:
                    counts[omission] += 1
                    continue
                counts["written"] += 1
                counts["stripped"] += bool(segment.source.lost_tags or segment.target.lost_tags)
                counts["finished"] += self.unedited and review == APPROVED
                is_confirmed = is_marked or (was and was.get("state") != pair.get("state"))
                if review == APPROVED and (is_confirmed or not has_finished_state(pair)):
                    pair["review"] = APPROVED
                elif self.unedited or review == REJECTED:
                    set_review(pair, review)
                yield source.name, line, pair | {"line": line}
        if (
            before is not None
            and counts[_NO_PROPOSAL]
            and counts["written"] <= counts[_NO_PROPOSAL] * self.without_mt
        ):
            raise InputError(
                f"{before.name} has a target for no id, source and language of {source.name}"
            )
        self._report(source.name, counts, before is not None)

    def as_candidates(self, sources: Sequence[Source]) -> Iterator[Located]:
        """Segments, from files that are each one translator's version of the same job."""
        parts: dict[tuple[object, int], int] = {}
        versions = (self._version(*each, parts) for each in zip(sources, translators_of(sources)))
        return joined(versions, self.reject, self.note)

    def _version(
        self, source: Source, translator: str, parts: dict[tuple[object, int], int]
    ) -> Iterator[Keyed]:
        """A <file> is known by its original's name in `parts`, or failing that by its place."""
        counts, docs, own = Counter[str](), Counter[object](), dict[int, int]()
        for found in self._segments(source):
            line, part, key, reader, segment = found
            if part not in own:
                docs[doc := reader.languages.get("doc")] += 1
                own[part] = parts.setdefault((doc, docs[doc]), part)
            if not segment.is_translatable:
                counts[_LOCKED] += 1
                continue
            if self.proposals:
                segment = self._with_proposal_as_target(segment)
            counts["written"] += 1
            counts["stripped"] += bool(segment.source.lost_tags or segment.target.lost_tags)
            name = f"{own[part]}:{key}"
            pair = self._filled({"id": name} | reader.languages, segment, "mt")
            record = {key: pair[key] for key in _SEGMENTS_FIELDS if key in pair}
            candidate = {"text": segment.target.text, "translator": translator}
            candidate |= {key: pair[key] for key in _CANDIDATES_FIELDS if key in pair}
            set_review(candidate, _review(found, segment, {})[0])
            record["candidates"] = [candidate] if self._has_words(segment.target) else []
            yield name, (source.name, line, record)
        self._report(source.name, counts, False)

    def _with_proposal_as_target(self, segment: UnitSegment) -> UnitSegment:
        if segment.proposal is None or self._has_words(segment.target):
            return segment
        return segment._replace(target=segment.proposal)

    def _omission(
        self, segment: UnitSegment, review: Review, is_marked: bool, was: Json
    ) -> str | None:
        """Why the segment makes no pair. `was` has its fields from before the editing."""
        if not segment.is_translatable:
            return _LOCKED
        is_proposed = segment.proposal is not None and self._has_words(segment.proposal)
        if not self._has_words(segment.target):
            # A program would show a finished target, although it is empty.
            if self.unedited and review == APPROVED and self._has_words(segment.source):
                return None
            return _ONLY_PROPOSED if is_proposed and self.unedited else _NO_TARGET
        if self.unedited:
            return None
        if review == REJECTED or (review != APPROVED and is_unfinished(segment.fields)):
            return _UNFINISHED
        if is_marked and review != APPROVED:
            return _UNREAD
        if was.get("text") == segment.target.text:
            before = UnitText(*was["unit"])
            is_as_it_was = before.state == "accept" and was.get("state") == segment.fields.get(
                "state"
            )
            if history_of(before).review == APPROVED if is_marked else is_as_it_was:
                return _FINISHED_BEFORE
        return None if is_proposed else _NO_PROPOSAL

    def _has_words(self, text: Text) -> bool:
        return is_usable(without_tags(text.text) if self.tags == "keep" else text.text)

    def _filled(self, pair: Record, segment: UnitSegment, target_field: str) -> Record:
        source, target = segment.source, segment.target
        pair |= {"source": source.text, target_field: target.text} | segment.fields
        if source.lost_tags > target.lost_tags:  # nothing else would show it any more
            pair["lacks_tags"] = True
        if self.tags == "keep":
            codes = {"source_codes": source.codes, "target_codes": target.codes}
            pair |= {"markup": XLIFF} | {key: own for key, own in codes.items() if own}
        return pair

    def _report(self, name: str, counts: Counter[str], has_before: bool) -> None:
        written = counts.pop("written", 0)
        if stripped := counts.pop("stripped", 0):
            self.note(f"{name}: {STRIPPED}: {stripped:,}")
        if finished := counts.pop("finished", 0):
            self.note(f"{name}: finished targets, which are not taken for raw MT: {finished:,}")
        if self.without_mt and (bare := counts.pop(_NO_PROPOSAL, 0)):
            self.note(f"{name}: segments {_NO_PROPOSAL}, and so with no mt: {bare:,}")
        left = ", ".join(f"{count:,} {cause}" for cause, count in (+counts).items())
        advice = ""
        if counts[_NO_PROPOSAL] and not has_before:
            advice = " (see --mt, --unedited and --without-mt)"
        if not written:
            self.note(f"warning: {name}: nothing to import; it has {left or 'no segments'}{advice}")
        elif left:
            self.note(
                f"warning: {name}: imported {written:,} segments, and left out {left}{advice}"
            )

    def _load(self, before: Source, store: Store) -> None:
        for _, part, key, reader, segment in self._segments(before):
            if segment.location is not None and self._has_words(segment.target):
                unit = states.unit_text(
                    segment.location, reader, note_on(segment.location.unit, key)
                )
                own = {"text": segment.target.text, "part": part, "unit": unit}
                store.add(_join_key(segment), reader.languages | segment.fields | own)

    def _segments(self, source: Source) -> Iterator[FileSegment]:
        units = elements(unwrapped(source), "xliff", WANTED, ["file", "bin-unit"])
        options = ReadOptions(self.tags == "keep", self.keep_space)
        return segments_in(source.name, units, options, self.reject)


def _review(found: FileSegment, segment: UnitSegment, was: Json) -> tuple[Review, bool]:
    """The target's review status, and whether more than its state shows it."""
    if (location := segment.location) is None:
        return UNREVIEWED, False
    if not (note := note_on(location.unit, found.key)) and not was:
        return states.review_by_state(location), False
    unit, before = states.unit_text(location, found.reader, note), was.get("unit")
    is_changed = segment.proposal is not None and segment.proposal.text != segment.target.text
    history = history_of(unit, before and UnitText(*before), is_changed)
    return history.review, history.is_tracked


def _join_key(segment: UnitSegment) -> str:
    """With the source in it, the wrong job's file joins nothing."""
    return f"{segment.key} {squeezed(segment.source.text)}"


def _with_earlier(
    segment: UnitSegment, part: int, shared: Record, earlier: Store
) -> tuple[UnitSegment, Json]:
    """With its earlier text as the proposal, and its earlier fields.

    Ids may repeat from one <file> to the next, so the likeliest in this language is taken.
    """
    language = (shared | segment.fields).get("target_lang")
    fitting = [
        each
        for each in earlier.values(_join_key(segment))
        if not language
        or "target_lang" not in each
        or best_matches(language, [each["target_lang"]])
    ]
    if not fitting:
        return segment._replace(proposal=None), {}
    found = min(
        fitting,
        key=lambda x: (
            x.get("target_lang") != language,
            x.get("doc") != shared.get("doc"),
            x["part"] != part,
        ),
    )
    origin = {"origin": found["origin"]} if "origin" in found else {}
    return segment._replace(proposal=Text(found["text"]), fields=segment.fields | origin), found
