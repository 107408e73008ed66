"""What mt-check does about the faults that show only across rows, and how it reports them."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from corank_tools.checks.faults import (
    NUMBERED,
    SHIFTED,
    UNRELATED,
    faults_of,
    ignored_faults,
    own_faults,
    write_faults,
)
from corank_tools.checks.numbering import without_number
from corank_tools.checks.relatedness.scoring import Example, RelatednessModel, Sample, languages_of
from corank_tools.checks.relatedness.window import Finding, Lane, Line, Window
from corank_tools.checks.summary import Checked
from corank_tools.core.derived import forget
from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.records import Record, field, is_segment
from corank_tools.core.stream.corpus import Corpus

_SIDES = {"source": "unrepaired_source", "mt": "unrepaired"}
# These are about the target, and nothing shows whether they were shifted along with it.
_TIED_TO_THE_TARGET = frozenset(
    {"post_edit", "machine_edit", "editor", "translator", "human", "state", "model_score"}
    | {"markup", "target_codes", "plural", "review"}
)


def _status(record: Record) -> object:
    return field(record, "line_shift.status", None) if "line_shift" in record else None


class Given(NamedTuple):
    """A pair as it came, before any repair."""

    source: str
    text: str
    can_move: bool

    @classmethod
    def of(cls, record: Record) -> "Given | None":
        if is_segment(record) or not type(record.get("source")) is type(record.get("mt")) is str:
            return None
        if _status(record) == "join":  # what a repair left over would look like a new shift
            return None
        is_tied = any(record[key] is not None for key in _TIED_TO_THE_TARGET.intersection(record))
        is_excluded = "faults" in record and own_faults(record)
        return cls(record["source"], record["mt"], not (is_tied or is_excluded))


class Marks(NamedTuple):
    """What a pair gets from its neighbours."""

    faults: tuple[str, ...] = ()
    line_shift: Record | None = None
    is_second_look: bool = False

    def write(self, record: Record) -> None:
        """In place of an earlier run's, but for those that a repair has made impossible to find."""
        if not any(self) and "faults" not in record and "line_shift" not in record:
            return
        faults, earlier = [*self.faults], faults_of(record)
        if self.line_shift is not None:
            record["line_shift"] = self.line_shift
        status = _status(record)
        if status == "found" and self.line_shift is None:
            del record["line_shift"]
        elif status in ("found", "join"):
            faults.append(SHIFTED)
        replaced = [SHIFTED]
        if NUMBERED in earlier and all(without_number(record[x]) == record[x] for x in _SIDES):
            replaced.append(NUMBERED)
        write_faults(record, faults, replaced)


_NO_MARKS = Marks()


def _apply(record: Record, given: Given, finding: Finding, repair: bool) -> tuple[Marks, bool]:
    """Repair the pair, if that is wanted and safe. Return its marks, and whether it changed."""
    ignored, placement = ignored_faults(record), finding.placement
    partner: Given = given if finding.partner is None else finding.partner.item[1]
    faults, line_shift, moves = [], None, False
    if placement and placement.offset is None:
        if placement.is_sure:
            faults.append(UNRELATED)
    elif placement and SHIFTED not in ignored:
        moves = repair and given.can_move and partner.can_move
        status = "repaired" if placement.is_sure else "join"
        line_shift = {"offset": placement.offset, "status": status if moves else "found"}
    texts = given.source, partner.text if moves else given.text
    if repair and NUMBERED not in ignored:
        texts = finding.without_numbers(*texts, moves and finding.partner is not None)
    elif any(finding.numbered):
        faults.append(NUMBERED)
    is_changed = False
    for (key, original), old, new in zip(_SIDES.items(), given, texts):
        if new != old:
            record.setdefault(original, old)
            record[key], is_changed = new, True
            forget(record, "source" if key == "source" else "text")
            write_faults(record, [])
    return Marks(tuple(faults), line_shift, True), is_changed


def _lane(record: Record) -> Lane:
    return record.get("source_lang"), record.get("target_lang")


def sample_of(corpus: Corpus, example_of: Callable[[Record], Example | None], seed: int) -> Sample:
    """Spool the corpus. A lexicon cannot be learnt from shifted lines, so pair those first."""
    sample = Sample(seed)

    def measure(record: Record) -> Line:
        example = example_of(record)
        return Line(example, None if is_segment(record) else example, _lane(record))

    def add(line: Line, finding: Finding | None) -> None:
        example = line.item
        if finding is not None:
            text = (finding.partner or line).item.text
            source, text = finding.without_numbers(example.source, text, bool(finding.partner))
            example = example._replace(source=source, text=text)
        sample.add(example)

    window = Window({}, add)
    corpus.gather(measure, window.add, spool=True)
    window.close()
    return sample


@dataclass
class CorpusCheck:
    """Any process checks the rows. This one holds them until it has seen their neighbours."""

    corpus: Corpus
    model: RelatednessModel
    repair: bool
    check: Callable[[Record, Marks], Checked]
    count: Callable[[int, Checked], Record]

    def run(self, is_spooled: bool) -> Record:
        """Write the records, and return this part of the report."""
        self._report = _Report(self.model)
        window = Window(self.model.aligners, self._release)
        if is_spooled:
            for line in self.corpus.revisit(lambda _, record: self._measure(record)):
                window.add(line)
        else:
            self.corpus.gather(self._measure, window.add)
        window.close()
        return self._report.report()

    def _measure(self, record: Record) -> Line:
        given = Given.of(record)
        item = self.check(record, _NO_MARKS), given
        if given is None:
            return Line(item)
        pair = Example(languages_of(record), record["source"], record["mt"])
        return Line(item, pair, _lane(record), record.get("relatedness"))

    def _release(self, line: Line, finding: Finding | None) -> None:
        (checked, given), position = line.item, self._report.records
        try:
            if finding is not None:
                marks, is_changed = _apply(checked.record, given, finding, self.repair)
                repaired = checked.repaired or int(is_changed)
                checked = self.check(checked.record, marks)._replace(repaired=repaired)
            self.corpus.write([self.count(position, checked)])
        except RecordError as error:  # too late to set its line aside
            raise InputError(f"record {position + 1}: {error}") from error
        self._report.count(checked.record, line, finding)


def _is_tokenized(text: str) -> bool | None:
    """Only commas and full stops tell, since French sets other marks apart."""
    if text.endswith(".") and not text.endswith(".."):
        return text.endswith(" .")
    return " , " in text if ", " in text else None


class _Report:
    def __init__(self, model: RelatednessModel) -> None:
        self.records = 0
        self._controls = {key: each.control for key, each in model.calibrations.items()}
        self._stretches: list[Record] = []
        self._open: dict[Lane, Record] = {}
        self._counts: dict[str, Counter[object]] = defaultdict(Counter)  # by languages

    def count(self, record: Record, line: Line, finding: Finding | None) -> None:
        self.records += 1
        if line.pair is None:
            return
        counts = self._counts[line.pair.languages]
        counts["source", _is_tokenized(record["source"])] += 1
        counts["mt", _is_tokenized(record["mt"])] += 1
        if (control := self._controls.get(line.pair.languages)) and "pair_score" in record:
            counts["scored"] += 1
            counts["low"] += record["pair_score"] <= control[0]
        offset = finding.placement.offset if finding and finding.placement else 0
        if offset == 0 or (offset is not None and SHIFTED in ignored_faults(record)):
            self._open.pop(line.lane, None)
        elif (stretch := self._open.get(line.lane)) and stretch["offset"] == offset:
            stretch["last"] = self.records
        else:
            self._open[line.lane] = {"first": self.records, "last": self.records, "offset": offset}
            self._stretches.append(self._open[line.lane])

    def report(self) -> Record:
        by_languages = sorted(self._counts.items())
        tokenized = {
            key: [x for x in _SIDES if counts[x, True] >= max(1, counts[x, False])]
            for key, counts in by_languages
        }
        return {
            "shifts": [each for each in self._stretches if each["offset"]],
            "unaligned": [
                {"first": each["first"], "last": each["last"]}
                for each in self._stretches
                if each["offset"] is None
            ],
            "estimated_misaligned": {
                key: round(min(1.0, counts["low"] / counts["scored"] / control[1]), 4)
                for key, counts in by_languages
                if (control := self._controls.get(key)) and counts["scored"]
            },
            "tokenized": {key: sides for key, sides in tokenized.items() if sides},
        }
