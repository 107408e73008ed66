"""The Python interface. Each function runs the same workflow as its command."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, get_args

from corank_tools.binqe.classifier import Classifier, ClassifierName
from corank_tools.binqe.features import add_features
from corank_tools.binqe.prediction import Predictor
from corank_tools.binqe.workflow import Prediction, label_pairs, load_labeller
from corank_tools.checks.relatedness.scoring import RelatednessModel
from corank_tools.checks.terms.glossary import Glossary
from corank_tools.checks.terms.reading import read_glossary
from corank_tools.checks.workflow import Cleaning, load_relatedness
from corank_tools.core.errors import InputError as InputError
from corank_tools.core.errors import RecordError as RecordError
from corank_tools.core.errors import UsageError
from corank_tools.core.records import Record
from corank_tools.core.sampling import share_in
from corank_tools.core.stream import models
from corank_tools.core.stream.in_memory import InMemory, check_unicode
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.core.stream.sources import read_records
from corank_tools.duplicates.workflow import Dedup
from corank_tools.evaluation.protocol import Protocol
from corank_tools.evaluation.workflow import evaluate, metrics_named
from corank_tools.exports.fields import winning_text
from corank_tools.llm.edit import Editor
from corank_tools.llm.judge import Judge
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.consensus.workflow import Consensus
from corank_tools.selection.pool import read_worker_names
from corank_tools.selection.workers.exclusion import excluding
from corank_tools.text.metrics.ter import Ter, TerResult
from corank_tools.text.tokenizers import TerOptions

Path = str | os.PathLike[str]
Model = ConsensusModel | Classifier | Predictor | RelatednessModel


class Choice(NamedTuple):
    """The winner of one pool. With no usable candidate, `text` and `index` are None."""

    text: str | None
    index: int | None  # type: ignore[assignment]
    confidence: float
    scores: list[float | None]  # None for a candidate that did not compete


def read(path: Path) -> Iterator[Record]:
    """The records of a JSONL file, which may be compressed. "-" is standard input."""
    return read_records(os.fspath(path))


def select(
    candidates: Iterable[str | Record | None],
    source: str | None = None,
    *,
    source_lang: str | None = None,
    target_lang: str | None = None,
    **options: Any,
) -> Choice:
    """The best of one pool of texts or candidate records. The options are `select_all`'s."""
    segment = {"source": source, "source_lang": source_lang, "target_lang": target_lang}
    segment["terms"] = options.pop("terms", None)
    try:
        (done,) = select_all(
            [segment | {"candidates": _listed(candidates, "candidates")}], **options
        )
    except RecordError as error:
        raise RecordError(str(error).removeprefix("segments[0]").lstrip(".: ")) from None
    selected, scores = done["selected"], [c.get("score") for c in done["candidates"]]
    return Choice(winning_text(done), selected["index"], selected["confidence"], scores)


def select_all(
    segments: Iterable[Record], *, save_model: Path | None = None, **options: Any
) -> list[Record]:
    """New records, as consensus(1) writes. The options are its flags, as in ``plain=True``."""
    with _consensus(corpus := InMemory(segments, "segments"), **options) as workflow:
        workflow.run(corpus, _path_or_none(save_model))
    return corpus.results


def fit(segments: Iterable[Record], **options: Any) -> ConsensusModel:
    """What ``consensus --save-model`` learns: to ``.save(path)``, or to pass as ``model=``."""
    for name in ("model", "plain"):
        if options.get(name):
            raise UsageError(f"fit learns a model, so it does not go with {name}=")
    with _consensus(corpus := InMemory(segments, "segments"), **options) as workflow:
        return workflow.fit(corpus)


def load_model(path: Path) -> Model:
    """A saved model of any command."""
    kinds: dict[str, Any] = {kind.COMMAND: kind for kind in get_args(Model)}
    model: Model = models.load_any_model(os.fspath(path), kinds)
    return model


def check(
    records: Iterable[Record],
    *,
    model: RelatednessModel | Path | None = None,
    save_model: Path | None = None,
    **options: Any,
) -> list[Record]:
    """New records, as mt-check(1) writes. The options are its flags, as in ``repair=True``."""
    if isinstance(model, str | os.PathLike):
        model = load_relatedness(os.fspath(model))
    elif not isinstance(model, RelatednessModel | None):
        raise UsageError("model: expected an mt-check model, or its path")
    corpus = InMemory(records)
    options["glossary"] = _glossary(options.get("glossary"))
    Cleaning(corpus, model=model, save_model=_path_or_none(save_model), **options).run()
    return corpus.results


def dedup(
    records: Iterable[Record], *, against: Iterable[Record] | Path | None = None, **options: Any
) -> list[Record]:
    """The records that mt-dedup(1) keeps. The options are its flags, as in ``side="source"``."""
    corpus, test_set = InMemory(records), _corpus_or_none(against, "against")
    Dedup(corpus, against=[] if test_set is None else [test_set], **options).run()
    return corpus.results


def ter(hypothesis: str, reference: str, **options: bool) -> TerResult:
    """Translation edit rate. The options are ter-score(1)'s, such as ``case_sensitive=True``."""
    if not isinstance(hypothesis, str) or not isinstance(reference, str):
        raise UsageError("ter compares two strings")
    check_unicode({"hypothesis": hypothesis, "reference": reference})
    cap = options.pop("cap", False)
    result = Ter(TerOptions(**options)).compare(hypothesis, reference)
    return result._replace(capped=cap)


def score(
    hypotheses: Iterable[str],
    references: Iterable[str | Sequence[str | None]],
    metrics: str | Iterable[str] = ("bleu",),
    *,
    leave_one_out: bool = False,
    tokenize: str = "13a",
    lowercase: bool = False,
    chrf_lowercase: bool = False,
    ter_case_sensitive: bool = False,
    ter_normalized: bool = False,
    ter_no_punct: bool = False,
    ter_asian_support: bool = False,
    ter_split_unspaced: bool = False,
) -> Record:
    """bleu-eval(1)'s row. `references` has a text, or a list of them, for each hypothesis."""
    names = metrics.split(",") if isinstance(metrics, str) else metrics
    ter_options = TerOptions(
        ter_case_sensitive, ter_normalized, ter_no_punct, ter_asian_support, ter_split_unspaced
    )
    chosen = metrics_named(names, tokenize, lowercase, chrf_lowercase, ter_options)
    texts, truths = _listed(hypotheses, "hypotheses"), _listed(references, "references")
    if len(texts) != len(truths) or not texts:
        raise UsageError(
            f"found {len(texts)} hypotheses and {len(truths)} references; "
            "give each hypothesis one text or one list of texts"
        )
    pairs = (
        {"mt": text, "references": [truth] if isinstance(truth, str | None) else list(truth)}
        for text, truth in zip(texts, truths)
    )
    row: Any
    (row,) = evaluate(InMemory(pairs, "hypotheses"), Protocol(chosen, leave_one_out))
    del row["system"]
    return row


def label(
    pairs: Iterable[Record],
    model: Classifier | Path | None = None,
    *,
    lang: str | None = None,
    classifier: ClassifierName = "svm",
    threshold: str | None = None,
    save_model: Path | None = None,
    seed: int = 0,
    strip_tags: bool = False,
) -> list[Record]:
    """New records, as ``binqe-features | binqe-label`` writes them."""
    _check_classifier(classifier)
    if isinstance(model, str | os.PathLike):
        model = load_labeller(os.fspath(model))
    elif not isinstance(model, Classifier | None):
        raise UsageError("model: expected a binqe-label model, its path, or 'builtin'")
    measured = InMemory(pairs, "pairs")
    add_features(measured, lang, strip_tags)
    labelled = InMemory(measured.results, "pairs")
    label_pairs(labelled, classifier, threshold, model, _path_or_none(save_model), seed)
    return labelled.results


def judge(
    records: Iterable[Record],
    llm: str,
    base_url: str | None = None,
    *,
    cache: Path | None = None,
    **options: Any,
) -> list[Record]:
    """New records, as mt-judge(1) writes. The options are its flags, as in ``sample=30``."""
    corpus = InMemory(records)
    options["glossary"] = _glossary(options.get("glossary"))
    Judge(llm, base_url, cache=_path_or_none(cache), **options).run(corpus)
    return corpus.results


def edit(
    records: Iterable[Record],
    llm: str,
    base_url: str | None = None,
    *,
    worst: float | str | None = None,
    cache: Path | None = None,
    **options: Any,
) -> list[Record]:
    """New records, as mt-edit(1) writes. The options are its flags, as in ``worst="25%"``."""
    corpus, share = InMemory(records), None if worst is None else share_in("worst", str(worst))
    options["glossary"] = _glossary(options.get("glossary"))
    Editor(llm, base_url, cache=_path_or_none(cache), worst=share, **options).run(corpus)
    return corpus.results


def predict(
    pairs: Iterable[Record],
    train: Iterable[Record] | Path | None = None,
    *,
    model: Predictor | Path | None = None,
    risk: float | str | None = None,
    audited: Iterable[Record] | Path | None = None,
    save_model: Path | None = None,
    report: Path | None = None,
    **options: Any,
) -> list[Record]:
    """New records, as binqe-predict(1) writes. The options are its flags, as in ``seed=1``."""
    _check_classifier(options.get("classifier", "logistic"))
    check_unicode(options)
    if isinstance(model, str | os.PathLike):
        model = models.load_model(os.fspath(model), Predictor.COMMAND, Predictor)
    elif not isinstance(model, Predictor | None):
        raise UsageError("model: expected a binqe-predict model, or its path")
    labelled, corpus = _corpus_or_none(train, "train"), InMemory(pairs, "pairs")
    options["audited"] = _corpus_or_none(audited, "audited")
    share = None if risk is None else share_in("risk", str(risk))
    prediction = Prediction(labelled, model, risk=share, **options)
    found = prediction.run(corpus, _path_or_none(save_model), reads_labels=report is not None)
    if report is not None:
        corpus.save(os.fspath(report), [encode_line(found)])
    return corpus.results


def _check_classifier(name: str) -> None:
    if name not in get_args(ClassifierName):
        raise UsageError(f"classifier is one of {', '.join(get_args(ClassifierName))}")


@contextmanager
def _consensus(
    corpus: InMemory,
    model: ConsensusModel | Path | None = None,
    calibrate_on: Path | Iterable[Record] | None = None,
    unedited: bool = False,
    exclude_workers: Path | Iterable[str | int] | None = None,
    glossary: Path | None = None,
    **options: Any,
) -> Iterator[Consensus]:
    if isinstance(model, str | os.PathLike):
        model = models.load_model(os.fspath(model), ConsensusModel.COMMAND, ConsensusModel)
    elif not isinstance(model, ConsensusModel | None):
        raise UsageError("model: expected a consensus model, or its path")
    check_unicode(options)
    if isinstance(exclude_workers, str | os.PathLike):
        exclude_workers = read_worker_names(os.fspath(exclude_workers))
    names = list(map(str, exclude_workers or ())) or None
    gold = _corpus_or_none(calibrate_on, "calibrate_on")
    terms = _glossary(glossary)
    with excluding(corpus, unedited, names) as view:
        yield Consensus(model=model, calibrate_on=gold, glossary=terms, view=view, **options)


def _corpus_or_none(given: Iterable[Record] | Path | None, name: str) -> InMemory | None:
    if given is None:
        return None
    return InMemory(read(given) if isinstance(given, str | os.PathLike) else given, name)


def _glossary(path: Path | None) -> Glossary | None:
    if not isinstance(path, str | os.PathLike | None):
        raise UsageError("glossary: expected a file's path; for a dictionary, set a record's terms")
    return None if path is None else read_glossary(os.fspath(path), InMemory([]).note)


def _listed(items: Iterable[Any], name: str) -> list[Any]:
    # A string is iterable too, and would be taken for a list of its letters.
    if isinstance(items, str | bytes | dict) or not isinstance(items, Iterable):
        raise UsageError(f"{name}: expected a list")
    return list(items)


def _path_or_none(path: Path | None) -> str | None:
    return None if path is None else os.fspath(path)
