"""Predict an MT output's label, or a number, from its source and translation alone."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple

from corank_tools.binqe.classifier import Classifier, sign
from corank_tools.binqe.edit_history import HISTORY_NAMES, EditHistory
from corank_tools.binqe.quest import QUEST_NAMES, QuestTables
from corank_tools.binqe.risk import Outcome, Routing
from corank_tools.checks.faults import check_text, write_faults
from corank_tools.checks.relatedness.lexicon import (
    RELATEDNESS_NAMES,
    BilingualLexicon,
    Tokens,
    is_long_enough,
)
from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.derived import forget_results
from corank_tools.core.errors import RecordError
from corank_tools.core.limits import check_length
from corank_tools.core.records import (
    Record,
    check_shared_fields,
    field,
    is_from_scratch,
    is_usable,
    numbers_in,
    strings_in,
    text_field,
)
from corank_tools.core.stream.models import SavedModel, Stored
from corank_tools.core.translations import JUDGE, judge_score, signals_of
from corank_tools.selection.signals.catalogue import tasks_among
from corank_tools.text.identification import are_one_standard, identify
from corank_tools.text.languages import base_of
from corank_tools.text.markup import normalizer
from corank_tools.text.tokenizers import lowercase_tokens

Languages = tuple[str | None, str | None]  # the source's and the target's; None is unknown

SIDES: tuple[tuple[Literal["source_lang", "target_lang"], str], ...]
SIDES = (("source_lang", "source"), ("target_lang", "mt"))
SIGNAL = "signals."
JUDGED_NAMES = ("score", SIGNAL + JUDGE)
MIN_JUDGED = 30  # source sentences
JUDGE_ADVICE = f"run mt-judge on at least {MIN_JUDGED} training sentences, good and poor"
_FAULTS_OF_VERSION_2 = (
    *("copies-source", "wrong-language", "chatter", "loops"),
    *("placeholders", "too-long", "empty"),
)


class Target(Stored):
    """A number that is learnt in place of the label."""

    field: str
    mean: float  # a prediction better than this is +1
    spread: float
    direction: Literal[1, -1]  # -1 where lower is better
    cv_correlation: float


class RelatednessFilter(Stored):
    """Filters out MT output that is unrelated to its source."""

    lexicon: BilingualLexicon
    classifier: Classifier  # over the lexicon's features: positive for a translation
    least_adequacy: float | None = None  # a text with this much adequacy is never refused
    is_proven: bool = True  # false if too few sources were seen to bound its false positives

    def __post_init__(self) -> None:
        if tuple(self.classifier.features) != RELATEDNESS_NAMES:
            raise ValueError("its gate was trained on other features")

    def applies_to(self, source: Tokens, mt: Tokens, adequacy: float | None = None) -> bool:
        least = self.least_adequacy
        is_adequate = least is not None and adequacy is not None and adequacy >= least
        return self.is_proven and not is_adequate and is_long_enough(source, mt)


class Predicted(NamedTuple):
    label: int
    score: float
    faults: list[str] | None  # None where they were not looked for
    relatedness: float | None
    is_refused: bool  # it has a fault, or is unrelated to its source
    plain_score: float  # the classifier's own, before the judge and the checks
    judged_score: float | None

    @property
    def rank_score(self) -> float:
        return self.plain_score if self.judged_score is None else self.judged_score

    def write_to(self, pair: Record) -> Record:
        """Replace an earlier model's results. A relatedness that mt-check gave stays."""
        if "relatedness" in pair and pair["relatedness"] == pair.get("predicted_relatedness"):
            del pair["relatedness"]
        forget_results(pair, "binqe-predict")
        pair["predicted"], pair["predicted_score"] = self.label, self.score
        if self.faults is not None:
            write_faults(pair, self.faults)
        if self.relatedness is not None:
            pair["predicted_relatedness"] = self.relatedness
            pair.setdefault("relatedness", self.relatedness)
        return pair


class Predictor(SavedModel, dict=True):
    """The classifier's score is positive for good output. With a target, it is a z-score."""

    COMMAND: ClassVar[str] = "binqe-predict"
    VERSION: ClassVar[int] = 4

    classifier: Classifier
    features_field: str | None
    tables: QuestTables | None
    gate: RelatednessFilter | None = None
    checks: bool = False
    junk_score: float = -1.0  # the highest score that junk can get
    target: Target | None = None
    history: EditHistory | None = None
    with_judge: Classifier | None = None  # corrects the score of a row that the judge has read
    outcomes: list[Outcome] = []  # from these, thresholds can be set for any risk
    routing: Routing | None = None
    known_faults: list[str] | None = None  # the only kinds that count; by default all do
    languages: list[Languages] = []

    @classmethod
    def upgraded(cls, version: int, fields: dict[str, Any]) -> dict[str, Any]:
        if version < 3:
            return fields | {"known_faults": _FAULTS_OF_VERSION_2}
        # Version 3 stored no languages, so the target's is identified from its words.
        words = field(fields, "history.words.known", ())
        return fields | {"languages": [(None, identify(" ".join(words)))]}

    def __post_init__(self) -> None:
        own = QUEST_NAMES + (RELATEDNESS_NAMES if self.gate else ())
        own += HISTORY_NAMES if self.history else ()
        expected = (*own, *(SIGNAL + name for name in self.signals))
        built_in = self.tables is not None and tuple(self.classifier.features) == expected
        if built_in == (self.features_field is not None):
            raise ValueError("it needs either a features field or the built-in features")
        if self.with_judge is not None and tuple(self.with_judge.features) != JUDGED_NAMES:
            raise ValueError("its use of the judge was trained on other features")
        if self.routing is not None and not self.outcomes:
            raise ValueError("it has thresholds, but not the rows that they were set on")

    @cached_property
    def signals(self) -> list[str]:
        names = () if self.features_field else self.classifier.features
        return [name.removeprefix(SIGNAL) for name in names if name.startswith(SIGNAL)]

    def knows_languages(self, pair: Record) -> bool:
        """Whether it was trained on the pair's languages. An unknown language is taken to match."""
        own = [base_of(pair.get(code)) or identify(text_or_empty(pair, key)) for code, key in SIDES]
        return not self.languages or any(
            all(None in both or are_one_standard(*both) for both in zip(own, learnt))
            for learnt in self.languages
        )

    def predict(self, record: Record) -> Predicted:
        check_shared_fields(record)
        if is_from_scratch(record):
            record = record | {"mt": ""}
        faults, relatedness = self._faults(record), None
        gate, needs_signals = self.gate, self.signals or self.with_judge
        signals = signals_of(record) if needs_signals or (gate and self.checks) else {}
        if self.features_field is not None:
            numbers = named_numbers(record, self.features_field, self.classifier.features)
            features = list(numbers.values())
        else:
            source, mt = self._tokens(record)
            assert self.tables is not None
            features = self.tables.features(source, mt)
            if gate is not None:
                features += (related := gate.lexicon.features(source, mt))
                if self.checks and gate.applies_to(source, mt, signals.get("adequacy")):
                    relatedness = gate.classifier.score(related)
            if self.history is not None:
                features += self.history.features(source, mt)
            may_lack = bool(faults) or not is_usable(record["source"])
            features += self._signal_values(signals, may_lack)
        score = plain = self.classifier.score(features)
        judged = None
        if self.with_judge is not None and (judges := judge_score(signals)) is not None:
            score = judged = self.with_judge.score([plain, judges])
        if is_refused := any(map(self._counts_fault, faults or ())):
            score = min(score, self.junk_score)
        elif relatedness is not None and relatedness <= 0:
            score, is_refused = min(score, max(relatedness, self.junk_score)), True
        label = sign(score)
        if (target := self.target) is not None:
            score = float(f"{target.mean + target.direction * target.spread * score:.6g}") + 0.0
        return Predicted(label, score, faults, relatedness, is_refused, plain, judged)

    def _counts_fault(self, fault: str) -> bool:
        return self.known_faults is None or fault in self.known_faults

    def _faults(self, record: Record) -> list[str] | None:
        """An older model ignores newer kinds of fault, but keeps those that are marked."""
        if not self.checks or type(record.get("mt")) is not str:
            return None
        found, marked = check_text(record, record["mt"]), strings_in(record.get("faults"))
        return [fault for fault in found if self._counts_fault(fault) or fault in marked]

    def _tokens(self, record: Record) -> tuple[list[str], list[str]]:
        source, mt = text_field(record, "source"), text_field(record, "mt")
        if self.gate is not None:  # a model of format version 1 read the texts as they were
            source, mt = map(normalizer(record), (source, within_limit(mt)))
        return tokenized(source), tokenized(mt)

    def _signal_values(self, found: dict[str, float], may_lack: bool) -> list[float]:
        """Junk and blank sources have no neural signals, so there the training mean stands in."""
        missing = [name for name in self.signals if name not in found]
        if missing and not may_lack:
            tasks = tasks_among(missing[:1])
            flag = f"--{tasks[0]}" if tasks else f"--attach {missing[0]}=FILE"
            raise RecordError(
                f"{SIGNAL}{missing[0]}: missing, but the model was trained with it; "
                f"pipe through mt-signals {flag}"
            )
        means = self.classifier.mean[-len(self.signals) :]
        return [found.get(name, mean) for name, mean in zip(self.signals, means)]


def tokenized(text: str) -> list[str]:
    tokens = lowercase_tokens(text)
    check_length(tokens)
    return tokens.split()


def named_numbers(record: Record, path: str, names: Sequence[str] | None) -> dict[str, float]:
    value = field(record, path)
    if type(value) is not dict:
        value = {str(i): item for i, item in enumerate(value if type(value) is list else [value])}
    names = names or list(value)
    if len(value) != len(names) or not names:
        raise RecordError(f"{path}: expected {len(names) or 'some'} numbers, found {len(value)}")
    return dict(zip(names, numbers_in(value, names, path)))


def text_or_empty(pair: Record, key: str) -> str:
    return pair[key] if type(pair.get(key)) is str else ""
