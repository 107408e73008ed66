"""The Python interface. Each function runs the same workflow as its command.

The keyword arguments are that command's flags, so they are passed on by name, as `locals()`.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, get_args

from corank_tools.api.calls import (
    Arguments,
    Call,
    Lazy,
    Path,
    Records,
    Value,
    in_python_terms,
    note,
    public,
)
from corank_tools.api.calls import Results as Results
from corank_tools.binqe.classifier import Classifier, ClassifierName
from corank_tools.binqe.features import add_features
from corank_tools.binqe.labelling import label_pairs, load_labeller
from corank_tools.binqe.prediction import Predictor
from corank_tools.binqe.workflow import Prediction
from corank_tools.checks import verdict as verdicts
from corank_tools.checks.relatedness.scoring import RelatednessModel
from corank_tools.checks.terms.glossary import Glossary
from corank_tools.checks.terms.reading import read_glossary
from corank_tools.checks.verdict import REVIEW_BELOW
from corank_tools.checks.verdict import Verdict as Verdict
from corank_tools.checks.workflow import Cleaning
from corank_tools.core.errors import InputError, RecordError, UsageError, blame
from corank_tools.core.sampling import share_in
from corank_tools.core.schema import Pair, Record, Segment
from corank_tools.core.stream import models
from corank_tools.core.stream.in_memory import InMemory, native, unpadded
from corank_tools.core.stream.jsonl import decode_line, encode_line
from corank_tools.core.stream.sinks import write_atomically
from corank_tools.core.stream.sources import STANDARD_INPUT, read_records
from corank_tools.core.translations import checked_translations
from corank_tools.duplicates.workflow import Dedup, Side
from corank_tools.evaluation.protocol import Protocol
from corank_tools.evaluation.workflow import evaluate, metrics_named
from corank_tools.exports import writers
from corank_tools.exports.fields import winning_text
from corank_tools.exports.preferences import PreferenceOptions, Rejected, preference_rows
from corank_tools.exports.rows import Rows
from corank_tools.formats import readers
from corank_tools.formats.plain_text.nbest import Style
from corank_tools.formats.plain_text.subwords import Subwords
from corank_tools.formats.tables.delimited import Quoting
from corank_tools.llm.edit import Editor
from corank_tools.llm.judge import Judge
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.consensus.workflow import Consensus
from corank_tools.selection.coranking import Coupling, Link, add_graphs, corank_corpus
from corank_tools.selection.pool import excluding, read_worker_names
from corank_tools.selection.workers.report import WorkerReport
from corank_tools.text.metrics.ter import Ter, TerResult
from corank_tools.text.similarity import SimilarityName
from corank_tools.text.tokenizers import TerOptions

Model = ConsensusModel | Classifier | Predictor | RelatednessModel
Format = Literal["jsonl", "table", "text", "nbest", "json", "xliff", "po", "tmx", "wmt"]
Names = str | Sequence[str]  # for a flag that may be repeated
Paths = Path | Sequence[Path]
Share = float | str  # 0.1 or "10%"
Workers = Path | Iterable[str | int]


class Choice(NamedTuple):
    """The winner of one pool. With no usable candidate, `text` and `index` are None."""

    text: str | None
    index: int | None  # type: ignore[assignment]
    confidence: float
    scores: list[float | None]  # None for a candidate that did not compete
    faults: list[str]  # the winner is junk if it has any


@public
def read(
    path: Paths = (),
    format: Format = "jsonl",
    *,
    source_lang: str | None = None,
    target_lang: str | None = None,
    encoding: str = "utf-8",
    id: Names | None = None,
    source: Paths | None = None,
    reference: Paths | None = None,
    mt: Paths | None = None,
    post_edit: Paths | None = None,
    text: Names | None = None,
    translator: Names | None = None,
    editor: Names | None = None,
    edit_of: Names | None = None,
    candidate_id: Names | None = None,
    candidate: Mapping[str, Path] | None = None,
    candidates: Paths | None = None,
    field: Mapping[str, Path] | None = None,
    keep: Names | None = None,
    keep_number: Names | None = None,
    missing: Names | None = None,
    columns_as_workers: bool = False,
    edits: Paths | None = None,
    edits_id: Names | None = None,
    edits_source: Names | None = None,
    edits_of: Names | None = None,
    edits_text: Names | None = None,
    edits_editor: Names | None = None,
    references: Paths | None = None,
    references_id: Names | None = None,
    references_text: Names | None = None,
    quoting: Quoting = "auto",
    delimiter: str | None = None,
    sheet: str | None = None,
    columns: str | None = None,
    json_as_text: bool = False,
    style: Style | Literal["rows", "openai-batch"] | None = None,
    per_source: int | None = None,
    subwords: Subwords | None = None,
    lower_is_better: bool = False,
    merge: bool = False,
    requests: Paths | None = None,
    prompt: str | None = None,
    as_candidates: bool = False,
    unedited: bool = False,
    proposals: bool = False,
    without_mt: bool = False,
    tags: readers.Tags = "strip",
    keep_space: bool = False,
    pairs: bool = False,
    all: bool = False,
) -> Iterator[Record]:
    """The records of JSONL files, or of any format of mt-import(1). `style` is its --format.

    >>> next(ct.read(format="text", source=sample.CRAWL_EN, mt=sample.CRAWL_DE))["id"]
    1
    """
    options = {name: _strings(value) for name, value in locals().items()}
    paths, format = _repeated(options.pop("path")), options.pop("format")
    if bool(paths) == (format == "text"):
        raise UsageError(
            "path: every format needs one but 'text', which takes source= and the like"
        )
    for each in {*paths} - {STANDARD_INPUT}:
        with blame(each):
            os.stat(each)
    if format == "jsonl":
        _only(read, options, (), format)
        return (record for each in paths for record in read_records(each))
    reader, languages = getattr(readers, format), (source_lang, target_lang)
    takes = {name: x.annotation for name, x in inspect.signature(reader).parameters.items()}
    if format == "table":
        takes |= dict.fromkeys(readers.TABLE_ROLES, readers.Repeated)
    _only(read, options, [*takes, "source_lang", "target_lang"], format)
    flags = {name: options[name] for name in takes.keys() & options.keys()}
    for name, value in flags.items():
        if takes[name] == readers.Repeated:
            flags[name] = _repeated(value)
        elif type(value) is list:
            raise UsageError(f"{name}: format {format!r} takes only one")
    if flags.get("style", "") is None:
        del flags["style"]
    return _imported(reader(readers.Inputs(paths, *languages, _refuse, note), **flags))


@public
def write(rows: Records, path: Path) -> None:
    """Write JSONL, compressed by the path's suffix. A failure leaves an old file as it was.

    >>> ct.write(ct.read(sample.CROWD), "crowd.jsonl.gz")
    """
    if os.fspath(path).endswith((".parquet", ".tsv", ".csv", ".xlsx", ".tmx", ".xlf", ".po")):
        raise UsageError(f"path: write makes only JSONL, which mt-export converts: {path}")
    write_atomically(os.fspath(path), InMemory(rows, "rows").lines())


def lazy(
    function: Callable[Arguments, Results[Value]], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Lazy[Value]:
    """Call a function that returns a list of rows, and get an iterator over them instead.

    Memory stays constant wherever the function's command streams. The rows are not padded.

    >>> next(ct.lazy(ct.check, itertools.repeat({"source": "A cat.", "mt": ""})))["faults"]
    ['empty']
    """
    return Lazy(partial(function, *args, **kwargs))


@public
def select(
    candidates: Iterable[str | Mapping[str, Any] | None],
    source: str | None = None,
    *,
    source_lang: str | None = None,
    target_lang: str | None = None,
    terms: Mapping[str, Names] | None = None,
    similarity: SimilarityName | None = None,
    calibrate: bool = False,
    calibrate_on: Records | Path | None = None,
    judged: str | None = None,
    qe: Names = (),
    qe_error: Names = (),
    prior: str | None = None,
    prior_weight: float | None = None,
    glossary: Path | None = None,
    by_document: bool = False,
    no_checks: bool = False,
    ignore: Names = (),
    unedited: bool = False,
    exclude_workers: Workers | None = None,
    plain: bool = False,
    model: Model | Path | None = None,
    save_model: Path | None = None,
    explain: bool = False,
    name: str = "consensus",
) -> Choice:
    """The best of one pool of texts or candidate records. The options are consensus(1)'s.

    >>> choice = ct.select(["I'm sorry, but I can't help with that."], source="Guten Morgen.")
    >>> choice.index, choice.faults
    (0, ['chatter'])
    """
    options: dict[str, Any] = dict(locals(), candidates=_listed(candidates, "candidates"))
    fields = "source", "source_lang", "target_lang", "terms", "candidates"
    try:
        (done,) = select_all([{name: options.pop(name) for name in fields}], **options)
    except RecordError as error:
        raise RecordError(str(error).removeprefix("segments[0]").lstrip(".: ")) from None
    selected, scores = done["selected"], [each.get("score") for each in done["candidates"]]
    faults = verdict(done).faults
    return Choice(winning_text(done), selected["index"], selected["confidence"], scores, faults)


@public
def select_all(
    segments: Records,
    *,
    similarity: SimilarityName | None = None,
    calibrate: bool = False,
    calibrate_on: Records | Path | None = None,
    judged: str | None = None,
    qe: Names = (),
    qe_error: Names = (),
    prior: str | None = None,
    prior_weight: float | None = None,
    glossary: Path | None = None,
    by_document: bool = False,
    no_checks: bool = False,
    ignore: Names = (),
    unedited: bool = False,
    exclude_workers: Workers | None = None,
    plain: bool = False,
    model: Model | Path | None = None,
    save_model: Path | None = None,
    explain: bool = False,
    name: str = "consensus",
    jobs: int | None = 1,
) -> Results[Segment]:
    """The segments with their winners, as consensus(1) writes them.

    >>> ct.select_all(ct.read(sample.CROWD))[-1]["selected"]["text"]
    'The last train leaves from the station at midnight.'
    """
    options = _without(locals(), "segments", "jobs", "save_model")
    options["model"] = _model(model, ConsensusModel)
    corpus = Call(segments, "segments", jobs)
    _consensus(corpus, lambda workflow: workflow.run(corpus, _strings(save_model)), **options)
    return corpus.finish()


@public
def fit(
    segments: Records,
    *,
    similarity: SimilarityName | None = None,
    calibrate: bool = False,
    calibrate_on: Records | Path | None = None,
    judged: str | None = None,
    qe: Names = (),
    qe_error: Names = (),
    prior: str | None = None,
    prior_weight: float | None = None,
    glossary: Path | None = None,
    by_document: bool = False,
    no_checks: bool = False,
    ignore: Names = (),
    unedited: bool = False,
    exclude_workers: Workers | None = None,
    jobs: int | None = 1,
) -> ConsensusModel:
    """What ``consensus --save-model`` learns: to ``.save(path)``, or to pass as ``model=``.

    >>> ct.fit(ct.read(sample.CROWD)).save("workers.json")
    """
    options, corpus = _without(locals(), "segments", "jobs"), Call(segments, "segments", jobs)
    return _consensus(corpus, lambda workflow: workflow.fit(corpus), **options)


@public
def load_model(path: Path) -> Model:
    """A saved model of any command.

    >>> ct.fit(ct.read(sample.CROWD)).save("workers.json")
    >>> ct.select(["Hello."], model=ct.load_model("workers.json")).text
    'Hello.'
    """
    model: Model = models.load_model(os.fspath(path), *get_args(Model))
    return model


@public
def corank(
    segments: Records,
    *,
    similarity: SimilarityName = "tfidf",
    unedited: bool = False,
    exclude_workers: Workers | None = None,
    lambda_: float = 0.1,
    mu: float = 0.85,
    link: Link = "both",
    coupling: Coupling = "mean",
    max_iterations: int = 1000,
    keep_graph: bool = False,
    name: str = "corank",
    jobs: int | None = 1,
) -> Results[Segment]:
    """``build-graph | corank`` (Yan et al. 2014). ``.report["pairs"]`` ranks the workers.

    >>> ct.corank(ct.read(sample.CROWD))[0]["selected"]["by"]
    'corank'
    """
    graphs = _corpus(segments, "segments", jobs)
    corpus = Call(graphs.results, "segments", jobs)
    with excluding(graphs, unedited, _workers(exclude_workers)) as view:
        add_graphs(graphs, similarity, view)
    walk = lambda_, mu, link, coupling, max_iterations
    pairs = corank_corpus(corpus, *walk, keep_graph, name, None)
    return corpus.finish({"pairs": pairs}, graphs.columns)


@public
def workers(segments: Records, *, jobs: int | None = 1) -> Results[dict[str, Any]]:
    """worker-report(1)'s row for each translator and editor.

    >>> ct.workers(ct.read(sample.CROWD))[0]["role"]
    'translator'
    """
    corpus = Call(segments, "segments", jobs)
    corpus.write(WorkerReport(corpus).rows)
    return corpus.finish(columns=())


@public
def check(
    records: Records,
    *,
    repair: bool = False,
    relatedness: bool = False,
    model: Model | Path | None = None,
    save_model: Path | None = None,
    glossary: Path | None = None,
    ignore: Names = (),
    strict: bool = False,
    seed: int = 0,
    source_lang: str | None = None,
    target_lang: str | None = None,
    jobs: int | None = 1,
) -> Results[Record]:
    """The records with their faults, as mt-check(1) writes them.

    The languages are for records that have none. `strict` adds ``.report["problems"]``.

    >>> rows = ct.check([{"source": "A cat.", "mt": "Eine Katze."}, {"source": "Hi.", "mt": ""}])
    >>> [row["faults"] for row in rows], rows.report["faults"]
    ([[], ['empty']], {'empty': 1})
    """
    options = _without(locals(), "records", "source_lang", "target_lang", "jobs")
    options |= {"model": _model(model, RelatednessModel), "glossary": _glossary(glossary)}
    corpus = Call(records, "records", jobs)
    languages = {"source_lang": source_lang, "target_lang": target_lang}
    corpus.defaults = {key: code for key, code in languages.items() if code}
    options["ignore"] = _repeated(ignore)
    cleaning = Cleaning(corpus, **options)
    report = cleaning.run()
    return corpus.finish(report | {"problems": cleaning.problems()} if strict else report)


@public
def verdict(
    record: Mapping[str, Any], text: str | int | None = None, *, review_below: float = REVIEW_BELOW
) -> Verdict:
    """Whether a record's translation is finished, needs review or is junk, and why.

    `text` names another of its texts: a field such as "mt", or a candidate's index.

    >>> found = ct.verdict({"source": "A cat.", "mt": ""})
    >>> found.status, found.faults
    ('junk', ['empty'])
    """
    if type(own := unpadded(native(record, "record"))) is not dict:
        raise UsageError("record: expected one record")
    if "mt" in own or "post_edit" not in own:  # a translation from scratch has no mt
        checked_translations(own)
    if isinstance(text, int) and text not in range(len(own.get("candidates", ()))):
        raise UsageError(f"text: the record has no candidate {text}")
    chosen = own["candidates"][text] if isinstance(text, int) else text
    return verdicts.verdict(own, chosen, review_below)


@public
def dedup(
    records: Records,
    *,
    side: Side = "both",
    against: Records | Paths | None = None,
    exact: bool = False,
    jobs: int | None = 1,
) -> Results[Record]:
    """The records that mt-dedup(1) keeps. `against` is a test set's records, or its files.

    >>> ct.dedup([{"source": "A cat.", "mt": "Eine Katze."}] * 3).report["kept"]
    1
    """
    corpus, test_sets = Call(records, "records", jobs), list[Any]()
    first = against[0] if isinstance(against, list | tuple) and against else against
    if isinstance(first, str | os.PathLike):
        test_sets = _repeated(against)
    elif against is not None:
        test_sets = [_corpus(against, "against")]
    return corpus.finish(Dedup(corpus, side, test_sets, exact).run())


@public
def export(
    records: Records,
    format: Literal["jsonl", "chat", "preferences"] = "jsonl",
    *,
    fields: Names | None = None,
    prompt: str = "{source}",
    label: Literal[1, -1] | None = None,
    label_field: str = "label",
    min_confidence: float | None = None,
    best: Share | None = None,
    worst: Share | None = None,
    drop_faults: bool = False,
    keep_faults: bool = False,
    words: int | None = None,
    candidates: bool = False,
    top: int | None = None,
    conversational: bool = False,
    min_margin: float | None = None,
    judged_only: bool = False,
    rejected: Rejected = "plausible",
    allow_faults: bool = False,
    jobs: int | None = 1,
) -> Results[dict[str, Any]]:
    """The rows of a training set, as mt-export(1) writes them. Junk is left out.

    >>> ct.export([{"source": "A cat.", "mt": "Eine Katze."}, {"source": "Hi.", "mt": ""}])
    [{'source': 'A cat.', 'target': 'Eine Katze.'}]
    """
    options = _without(locals(), "records", "format", "fields", "jobs")
    options |= {"best": _share("best", best), "worst": _share("worst", worst)}
    filters, pairing = (
        {name: options[name] for name in x.__annotations__} for x in (Rows, PreferenceOptions)
    )
    corpus, rows, columns = Call(records, "records", jobs), Rows(**filters), _repeated(fields)
    if format == "preferences":
        _only(
            export, options, options.keys() - {"keep_faults", "words", "candidates", "top"}, format
        )
        corpus.write(preference_rows(corpus, rows, PreferenceOptions(**pairing), columns))
    elif format == "chat":
        _only(export, options, [*filters, "prompt"], format)
        corpus.write(writers.chat(corpus, rows, prompt, columns))
    else:
        _only(export, options, filters, format)
        corpus.write(writers.jsonl(corpus, rows, columns))
    return corpus.finish(columns=())


@public
def ter(
    hypothesis: str,
    reference: str,
    *,
    cap: bool = False,
    case_sensitive: bool = False,
    normalized: bool = False,
    no_punct: bool = False,
    asian_support: bool = False,
    split_unspaced: bool = False,
) -> TerResult:
    """Translation edit rate, with ter-score(1)'s options.

    >>> ct.ter("b a c", "a b d").edits
    2
    """
    if not isinstance(hypothesis, str) or not isinstance(reference, str):
        raise UsageError("ter compares two strings")
    options = TerOptions(case_sensitive, normalized, no_punct, asian_support, split_unspaced)
    return Ter(options).compare(hypothesis, reference)._replace(capped=cap)


@public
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
    jobs: int | None = 1,
) -> dict[str, Any]:
    """bleu-eval(1)'s row. `references` has a text, or a list of them, for each hypothesis.

    >>> round(ct.score(["a b c d"], ["a b c d"], "bleu,chrf")["chrf"])
    100
    """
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
        {"mt": text, "references": truth if isinstance(truth, list | tuple) else [truth]}
        for text, truth in zip(texts, truths)
    )
    (row,) = evaluate(_corpus(pairs, "hypotheses", jobs), Protocol(chosen, leave_one_out))
    return _without(row, "system")


@public
def label(
    pairs: Records,
    model: Model | Path | None = None,
    *,
    lang: str | None = None,
    classifier: ClassifierName = "svm",
    threshold: str | None = None,
    save_model: Path | None = None,
    seed: int = 0,
    strip_tags: bool = False,
    jobs: int | None = 1,
) -> Results[Pair]:
    """The pairs with their labels, as ``binqe-features | binqe-label`` writes them.

    >>> pair = {"mt": "That is me sausage.", "post_edit": "I don't care.", "target_lang": "en"}
    >>> ct.label([pair], "builtin")[0]["label"]
    -1
    """
    saved = load_labeller(model) if isinstance(model, str) else _model(model, Classifier)
    measured = _corpus(pairs, "pairs", jobs)
    corpus = Call(measured.results, "pairs", jobs)
    add_features(measured, lang, strip_tags)
    report = label_pairs(corpus, classifier, threshold, saved, _strings(save_model), seed)
    return corpus.finish(report)


@public
def predict(
    pairs: Records,
    train: Records | Path | None = None,
    *,
    model: Model | Path | None = None,
    risk: Share | None = None,
    accept_hter: float | None = None,
    audit: int | None = None,
    audited: Records | Path | None = None,
    no_audit: bool = False,
    features: str | None = None,
    classifier: ClassifierName = "logistic",
    target: str | None = None,
    lower_is_better: bool = False,
    no_checks: bool = False,
    save_model: Path | None = None,
    report: Path | bool = False,
    seed: int = 0,
    jobs: int | None = 1,
) -> Results[Pair]:
    """The pairs with their predictions and routes, as binqe-predict(1) writes them.

    With `report`, ``.report`` has the accuracy on the pairs' own labels. A path gets a copy.

    >>> labelled = ct.label(ct.read(sample.EDITS), "builtin")
    >>> ct.predict([{"source": "Der Zug hat Verspätung.", "mt": ""}], labelled)[0]["predicted"]
    -1
    """
    options = _without(locals(), "pairs", "jobs", "save_model", "report")
    options |= {"model": _model(model, Predictor), "risk": _share("risk", risk)}
    for name in ("train", "audited"):
        options[name] = _side_input(options[name], name, jobs)
    corpus = Call(pairs, "pairs", jobs)
    found = Prediction(**options).run(corpus, _strings(save_model), reads_labels=bool(report))
    if isinstance(report, str):
        corpus.save(report, [encode_line(found)])
    return corpus.finish(found)


@public
def judge(
    records: Records,
    llm: str,
    base_url: str | None = None,
    *,
    sample: int | None = None,
    shortlist: int | None = None,
    seed: int = 0,
    instructions: str | None = None,
    glossary: Path | None = None,
    concurrency: int = Judge.concurrency,
    timeout: float = Judge.timeout,
    max_tokens: int | None = None,
    max_requests: int | None = None,
    cache: Path | None = None,
    results: Paths = (),
) -> Results[Record]:
    """The records with a language model's scores, as mt-judge(1) writes them.

    `instructions` is the text of a style guide, not a path.

    >>> judged = ct.judge(ct.read(sample.CROWD), "my-model", url, sample=3)
    >>> sum("signals" in segment["candidates"][0] for segment in judged)
    3
    """
    options, corpus = _without(locals(), "records"), Call(records)
    options |= {"glossary": _glossary(glossary), "results": _repeated(results)}
    Judge(**options).run(corpus)
    return corpus.finish()


@public
def edit(
    records: Records,
    llm: str,
    base_url: str | None = None,
    *,
    worst: Share | None = None,
    instructions: str | None = None,
    glossary: Path | None = None,
    concurrency: int = Judge.concurrency,
    timeout: float = Judge.timeout,
    max_tokens: int | None = None,
    max_requests: int | None = None,
    cache: Path | None = None,
    results: Paths = (),
) -> Results[Record]:
    """The records with a language model's post-edits, as mt-edit(1) writes them.

    >>> edited = ct.edit(ct.select_all(ct.read(sample.CROWD)), "my-model", url, worst="25%")
    """
    options, corpus = _without(locals(), "records"), Call(records)
    options |= {"glossary": _glossary(glossary), "results": _repeated(results)}
    options["worst"] = _share("worst", worst)
    Editor(**options).run(corpus)
    return corpus.finish()


def _consensus(
    corpus: Call,
    use: Callable[[Consensus], Value],
    unedited: bool,
    exclude_workers: Workers | None,
    **options: Any,
) -> Value:
    options["calibrate_on"] = _side_input(options["calibrate_on"], "calibrate_on", corpus.jobs)
    options |= {"glossary": _glossary(options["glossary"]), "ignore": _repeated(options["ignore"])}
    with excluding(corpus, unedited, _workers(exclude_workers)) as view:
        return use(Consensus(view=view, streams=corpus.is_lazy, **options))


def _without(options: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in names}


def _only(function: Any, options: dict[str, Any], allowed: Iterable[str], format: str) -> None:
    """Refuse an option of another format."""
    parameters = inspect.signature(function).parameters
    for name, value in _without(options, *allowed).items():
        if value != parameters[name].default:
            raise UsageError(f"{name} does not go with format {format!r}")


def _imported(lines: Iterable[bytes]) -> Iterator[Any]:
    try:
        yield from map(decode_line, lines)
    except InputError as error:
        raise type(error)(in_python_terms(str(error))) from None


def _refuse(file: str, line: int, reason: str, text: str) -> None:
    raise RecordError(f"{file}:{line}: {reason}")


def _corpus(records: Any, name: str, jobs: int | None = 1) -> InMemory:
    corpus = InMemory(records, name, jobs)
    corpus.note = note
    return corpus


def _side_input(given: Records | str | None, name: str, jobs: int | None) -> InMemory | None:
    records = read(given) if isinstance(given, str) else given
    return None if records is None else _corpus(records, name, jobs)


def _model(model: Model | Path | None, kind: Any) -> Any:
    if isinstance(model, str):
        return models.load_model(model, kind)
    if not isinstance(model, kind | None):
        raise UsageError(f"model: expected a model of {kind.COMMAND}, or its path")
    return model


def _workers(names: Workers | None) -> Iterable[str] | None:
    if isinstance(names, str | os.PathLike):
        return read_worker_names(os.fspath(names))
    return None if names is None else list(map(str, names)) or None


def _glossary(path: Path | None) -> Glossary | None:
    if not isinstance(path, str | None):
        raise UsageError("glossary: expected a file's path; for a dictionary, set a record's terms")
    return None if path is None else read_glossary(path, note)


def _share(name: str, share: Share | None) -> float | None:
    return None if share is None else share_in(name, str(share))


def _listed(items: Iterable[Any], name: str) -> list[Any]:
    # A string is iterable too, and would be taken for a list of its letters.
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise UsageError(f"{name}: expected a list")
    return [native(item, f"{name}[{index}]") for index, item in enumerate(items)]


def _strings(value: Any) -> Any:
    """With strings for paths, as the workflows take them."""
    if isinstance(value, Mapping):
        return {name: _strings(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_strings, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _repeated(value: Any) -> list[str]:
    listed = [value] if isinstance(value, str | os.PathLike) else value or ()
    return list(map(_strings, listed))
