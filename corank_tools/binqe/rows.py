"""What the predictor reads of a pair: its texts, its signals and its languages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from corank_tools.binqe.labelling import source_group
from corank_tools.core.arrays import Floats
from corank_tools.core.errors import RecordError
from corank_tools.core.limits import check_length
from corank_tools.core.records import (
    Record,
    check_shared_fields,
    field,
    label_of,
    number_field,
    numbers_in,
    references_of,
    text_field,
)
from corank_tools.core.translations import JUDGE, judge_score, signals_of
from corank_tools.text.identification import are_one_standard, identify
from corank_tools.text.languages import base_of
from corank_tools.text.markup import comparer
from corank_tools.text.tokenizers import lowercase_tokens

_SIGNAL_SHARE = 0.9  # of the rows must have a signal for it to be used
Languages = tuple[str | None, str | None]  # the source's and the target's; None is unknown

_SIDES = (("source_lang", "source"), ("target_lang", "mt"))
_MIN_SHARE = 0.05  # of the training rows; a rarer language was not learnt


class TrainingRow(NamedTuple):
    label: float  # 1 or -1, or the number that --target names
    group: int
    texts: tuple[str, ...]  # tokenized source, MT and correct translation, for built-in features
    numbers: dict[str, float]  # the user's own features or, beside the built-in ones, the signals
    judge: float | None = None  # apart from the other signals, since any row may lack it
    pair: Record = {}


def tokenized(text: str) -> list[str]:
    tokens = lowercase_tokens(text)
    check_length(tokens)
    return tokens.split()


def _group_of(record: Record) -> int:
    """Sources that differ only in case, spacing or tags are one to the model, so share a fold."""
    source = lowercase_tokens(comparer(record)(record.get("source") or ""))
    return source_group({"source": " ".join(source.split())} if source.strip() else record)


def named_numbers(record: Record, path: str, names: Sequence[str] | None) -> dict[str, float]:
    value = field(record, path)
    if type(value) is not dict:
        value = {str(i): item for i, item in enumerate(value if type(value) is list else [value])}
    names = names or list(value)
    if len(value) != len(names) or not names:
        raise RecordError(f"{path}: expected {len(names) or 'some'} numbers, found {len(value)}")
    return dict(zip(names, numbers_in(value, names, path)))


class TrainingRows:
    """Reads labelled records. `measure` may run anywhere; `check` sees its results in order."""

    def __init__(self, features_field: str | None, target: str | None = None) -> None:
        self._field, self._target = features_field, target
        self._names: set[str] | None = None

    def measure(self, record: Record) -> TrainingRow:
        check_shared_fields(record)
        label = label_of(record) if self._target is None else number_field(record, self._target)
        pair = {key: x for key, x in record.items() if key != "features"}  # which is bulky
        group = _group_of(record)
        if self._field is not None:
            numbers = named_numbers(record, self._field, None)
            return TrainingRow(label, group, (), numbers, pair=pair)
        source, mt = text_field(record, "source"), text_field(record, "mt")
        known = (
            [text_field(record, "post_edit")] if "post_edit" in record else references_of(record)
        )
        texts = map(comparer(record), (source, mt, known[0] if known else mt))
        signals = signals_of(record)
        target = (self._target or "").removeprefix("signals.")
        signals.pop(target, None)  # the target must not be a feature
        judge = judge_score(signals)
        signals.pop(JUDGE, None)
        tokens = tuple(" ".join(tokenized(text)) for text in texts)
        return TrainingRow(label, group, tokens, signals, judge, pair)

    def check(self, row: TrainingRow) -> TrainingRow:
        self._names = self._names or set(row.numbers)
        if self._field is not None and self._names != row.numbers.keys():
            raise RecordError(
                f"{self._field}: expected the same {len(self._names)} numbers as before"
            )
        return row


def common_signals(rows: list[TrainingRow]) -> list[str]:
    """The signals that most rows have. Blank texts get none, so they do not count."""
    readable = [row for row in rows if all(row.texts[:2])]
    counts = Counter(name for row in readable for name in row.numbers)
    return sorted(name for name, count in counts.items() if count >= _SIGNAL_SHARE * len(readable))


def signal_columns(rows: list[TrainingRow], names: list[str]) -> Floats:
    values = np.array([[row.numbers.get(name, np.nan) for name in names] for row in rows])
    return np.where(np.isnan(values), np.nanmean(values, axis=0), values)


def _text(pair: Record, key: str) -> str:
    return pair[key] if type(pair.get(key)) is str else ""


def languages_of(pairs: Iterable[Record]) -> list[Languages]:
    """The language pairs of the training rows, as stated or else as identified."""
    groups: dict[tuple[str | None, ...], list[Record]] = defaultdict(list)
    for pair in pairs:
        groups[tuple(base_of(pair.get(key)) for key, _ in _SIDES)].append(pair)
    least, found = _MIN_SHARE * sum(map(len, groups.values())), []
    for stated, own in groups.items():
        texts = (" ".join(_text(pair, key) for pair in own[:100]) for _, key in _SIDES)
        source, target = (code or identify(text) for code, text in zip(stated, texts))
        if len(own) >= least:
            found.append((source, target))
    return found


def is_among(pair: Record, learnt: Sequence[Languages]) -> bool:
    """Whether the model learnt the pair's languages. An unknown language is taken to match."""
    own = [base_of(pair.get(stated)) or identify(_text(pair, key)) for stated, key in _SIDES]
    return not learnt or any(
        all(None in both or are_one_standard(*both) for both in zip(own, each)) for each in learnt
    )
