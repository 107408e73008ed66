"""mt-check --relatedness from end to end: learn, score each pair, then look across the rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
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
from corank_tools.checks.relatedness.pair_score import shipped_weights
from corank_tools.checks.relatedness.scoring import (
    RelatednessModel,
    Sample,
    TextPair,
    languages_of,
    pair_in,
)
from corank_tools.checks.relatedness.window import Finding, Languages, Line, Window, without_number
from corank_tools.checks.repair import repair_record, replace_text
from corank_tools.checks.summary import Checked
from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.records import Json, Record, field, is_segment
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.translations import checked_translations, translations_of

_NEEDS = "at least 200 different sources in the same source_lang and target_lang"
_SIDES = "source", "mt"
# These are about the target, and nothing shows whether they were shifted along with it.
_TIED_TO_THE_TARGET = frozenset(
    {"post_edit", "machine_edit", "editor", "translator", "human", "state", "model_score"}
    | {"markup", "target_codes", "plural", "review"}
)
_LEAST_TOKENIZED = 0.1  # share of the rows, since some scripts seldom have a comma or a full stop


def learn_model(corpus: Corpus, repair: bool, seed: int, path: str | None) -> RelatednessModel:
    """Spool the corpus. A lexicon cannot be learnt from shifted lines, so pair those first."""
    sample = Sample(seed)

    def measure(record: Record) -> Line:
        if repair:
            repair_record(record, checked_translations(record).usable())
        pair = pair_in(record, checked_translations(record).usable().texts)
        return Line(pair, None if is_segment(record) else pair, _stated_languages(record))

    def add(line: Line, finding: Finding | None) -> None:
        pair = line.item
        if finding is not None:
            text = (finding.partner or line).item.text
            source, text = finding.without_numbers(pair.source, text, bool(finding.partner))
            pair = pair._replace(source=source, text=text)
        sample.add(pair)

    window = Window({}, add)
    corpus.gather(measure, window.add, spool=True)
    window.close()
    model = sample.model(shipped_weights())
    if path is not None:
        if not model.word_models:
            raise InputError(f"there is no model to save: relatedness needs {_NEEDS}")
        corpus.save(path, model.encoded())
    return model


def _stated_languages(record: Record) -> Languages:
    return record.get("source_lang"), record.get("target_lang")


def _shift_status(record: Record) -> object:
    return field(record, "line_shift.status", None) if "line_shift" in record else None


class _InputPair(NamedTuple):
    """A pair's texts before repair. Those are what moves, since a repair depends on the source."""

    source: str
    text: str
    can_move: bool

    @classmethod
    def of(cls, record: Record) -> "_InputPair | None":
        if is_segment(record) or not type(record.get("source")) is type(record.get("mt")) is str:
            return None
        if _shift_status(record) == "join":  # what a repair left over would look like a new shift
            return None
        is_tied = any(record[key] is not None for key in _TIED_TO_THE_TARGET.intersection(record))
        is_excluded = "faults" in record and own_faults(record)
        return cls(record["source"], record["mt"], not (is_tied or is_excluded))


def _clear_earlier_findings(record: Record) -> None:
    """Remove an earlier run's findings, except a "join" and a line number that is still there."""
    status, cleared = _shift_status(record), [SHIFTED]
    if status == "found":
        del record["line_shift"]
    if NUMBERED in faults_of(record):
        texts = (text for key in _SIDES if type(text := record.get(key)) is str)
        if all(without_number(text) == text for text in texts):
            cleared.append(NUMBERED)
    write_faults(record, [SHIFTED] if status == "join" else [], cleared)


@dataclass
class CorpusCheck:
    """Workers check the rows, and the main process holds each until it has seen its neighbours.

    `check` repairs a record, calls its second argument, and then runs the rules.
    """

    corpus: Corpus
    model: RelatednessModel
    repair: bool
    check: Callable[[Record, Callable[[Record], None]], Checked]
    count: Callable[[int, Checked], Record]

    def run(self, is_spooled: bool) -> Json:
        """Write the records, and return this part of the report."""
        self._report = _CorpusReport(self.model)
        window = Window(self.model.word_models, self._release)
        if is_spooled:
            for line in self.corpus.revisit(lambda _, record: self._measure(record)):
                window.add(line)
        else:
            self.corpus.gather(self._measure, window.add)
        window.close()
        if unscored := self._report.unscored:
            self.corpus.note(
                f"warning: relatedness was not judged in {unscored:,} of the records; "
                f"it needs a source, and to have learnt from {_NEEDS}"
            )
        return self._report.report()

    def _measure(self, record: Record) -> Line:
        given = _InputPair.of(record)
        item = self.check(record, self._score), given
        if given is None:
            return Line(item)
        pair = TextPair(languages_of(record), record["source"], record["mt"])
        return Line(item, pair, _stated_languages(record), record.get("relatedness"))

    def _score(self, record: Record, faults: Sequence[str] = (), shift: Json | None = None) -> None:
        """Write the scores and the corpus-level faults. The rules run next, and keep those."""
        translations = translations_of(record).usable()
        for item in translations.items if record.get("source") is not None else ():
            is_unrelated = self.model.score(record, item, item[translations.key])
            write_faults(item, [UNRELATED] if is_unrelated else (), [UNRELATED])
        if "faults" in record or "line_shift" in record:
            _clear_earlier_findings(record)
        if shift is not None:
            record["line_shift"] = shift
        if faults:
            write_faults(record, faults, ())

    def _release(self, line: Line, finding: Finding | None) -> None:
        (checked, given), position = line.item, self._report.records
        try:
            if finding is not None:
                checked = self._apply(finding, checked, given)
            self.corpus.write([self.count(position, checked)])
        except RecordError as error:  # too late to set its line aside
            raise InputError(f"record {position + 1}: {error}") from error
        self._report.count(checked.record, line, finding)

    def _apply(self, finding: Finding, checked: Checked, given: _InputPair) -> Checked:
        """Repair the pair, if that is wanted and safe, and check it again."""
        record, placement = checked.record, finding.placement
        ignored, faults, line_shift, moves = ignored_faults(record), [], None, False
        partner: _InputPair = finding.partner.item[1] if finding.partner else given
        if placement and placement.offset is None:
            faults = [UNRELATED] if placement.is_sure else []
        elif placement and SHIFTED not in ignored:
            moves = self.repair and given.can_move and partner.can_move
            status = "found" if not moves else "repaired" if placement.is_sure else "join"
            line_shift = {"offset": placement.offset, "status": status}
            faults = [] if status == "repaired" else [SHIFTED]
        texts = given.source, partner.text if moves else given.text
        if self.repair and NUMBERED not in ignored:
            texts = finding.without_numbers(*texts, moves and finding.partner is not None)
        elif any(finding.numbered[:2]):
            faults.insert(0, NUMBERED)
        for key, old, new in zip(_SIDES, given, texts):
            if new != old:
                replace_text(record, key, new)
                write_faults(record, [])
        again = self.check(record, partial(self._score, faults=faults, shift=line_shift))
        again.repaired = checked.repaired or int(texts != given[:2])
        return again


def _is_tokenized(text: str) -> bool | None:
    """Only commas and full stops tell, since French sets other marks apart."""
    if text.endswith(".") and not text.endswith(".."):
        return text.endswith(" .")
    return " , " in text if ", " in text else None


class _CorpusReport:
    def __init__(self, model: RelatednessModel) -> None:
        self.records = self.unscored = 0
        self._learnt = model.word_models
        self._controls = {key: x.control for key, x in model.calibrations.items() if x.control}
        self._shifts: list[Json] = []
        self._unaligned: list[Json] = []
        self._open: dict[Languages, Json] = {}  # the stretch that the last pair was in
        self._counts: dict[str, Counter[object]] = defaultdict(Counter)  # by languages

    def count(self, record: Record, line: Line, finding: Finding | None) -> None:
        self.records += 1
        languages = line.pair.languages if line.pair else languages_of(record)
        self.unscored += record.get("source") is None or languages not in self._learnt
        if line.pair is None:
            return
        counts = self._counts[languages]
        counts["source", _is_tokenized(record["source"])] += 1
        counts["mt", _is_tokenized(record["mt"])] += 1
        if (control := self._controls.get(languages)) and "pair_score" in record:
            counts["low" if record["pair_score"] <= control[0] else "high"] += 1
        offset = finding.placement.offset if finding and finding.placement else 0
        if offset == 0 or (offset is not None and SHIFTED in ignored_faults(record)):
            self._open.pop(line.languages, None)
        elif (stretch := self._open.get(line.languages)) and stretch.get("offset") == offset:
            stretch["last"] = self.records
        else:
            stretch = self._open[line.languages] = {"first": self.records, "last": self.records}
            if offset is not None:
                stretch["offset"] = offset
            (self._unaligned if offset is None else self._shifts).append(stretch)

    def report(self) -> Json:
        misaligned, tokenized = {}, dict[str, list[str]]()
        for key, counts in sorted(self._counts.items()):
            if scored := counts["low"] + counts["high"]:
                _, share_of_controls = self._controls[key]
                misaligned[key] = round(min(1.0, counts["low"] / scored / share_of_controls), 4)
            for side in _SIDES:
                yes, no, unknown = (counts[side, answer] for answer in (True, False, None))
                if yes >= max(no, _LEAST_TOKENIZED * (yes + no + unknown)):
                    tokenized.setdefault(key, []).append(side)
        return {
            "shifts": self._shifts,
            "unaligned": self._unaligned,
            "estimated_misaligned": misaligned,
            "tokenized": tokenized,
        }
