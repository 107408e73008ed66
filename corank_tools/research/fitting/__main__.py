"""``make weights``: fit the weights, and print each judged file's gain with it left out."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Annotated

import msgspec
import typer

from corank_tools.checks.relatedness.pair_score import WEIGHTS_FILE as PAIR_WEIGHTS_FILE
from corank_tools.core.errors import InputError
from corank_tools.core.stream.sinks import write_atomically
from corank_tools.core.tables import format_table
from corank_tools.research.fitting import neural, pairs
from corank_tools.research.fitting.corpora import (
    CREDIT,
    CROWD,
    SYSTEMS,
    FittingCorpus,
    MeasuredCorpus,
    corpora_in,
    measured,
)
from corank_tools.research.fitting.weights import (
    ESTIMATE_SIGNS,
    NEURAL_SIGNS,
    TEXT_SIGNS,
    Signs,
    added_weights,
    text_weights,
)
from corank_tools.selection.consensus.model import (
    WEIGHTS_FILE,
    ConsensusModel,
    FittedWeights,
    Weights,
    fitted_weights,
    summed,
)
from corank_tools.selection.signals.catalogue import ESTIMATE, REPUTATION
from corank_tools.selection.signals.workflow import ADEQUACY_MODEL, FLUENCY_MODEL

ESTIMATORS = ("cometkiwi", "cometkiwi_xxl", "metricx_qe")


def _sample(corpus: FittingCorpus, *signs: Signs) -> MeasuredCorpus:
    names = {name: 1.0 for some in (TEXT_SIGNS, *signs) for name in some}
    return measured(corpus, ConsensusModel(weights=names))


def _estimate_samples(corpus: FittingCorpus) -> Iterator[MeasuredCorpus]:
    """One for each estimator that the corpus has, with its columns under the same two names."""
    for field in ESTIMATORS:
        if field in corpus.records[0]["candidates"][0]:
            names = dict(zip(ESTIMATE_SIGNS, (ESTIMATE + field, REPUTATION + ESTIMATE + field)))
            weights = dict.fromkeys([*TEXT_SIGNS, *names.values()], 1.0)
            sample = measured(corpus, ConsensusModel(weights=weights, estimates={field: 1}))
            columns = sample.columns | {ours: sample.columns[name] for ours, name in names.items()}
            yield replace(sample, columns=columns, group=field)


def _neural_samples(
    corpora: list[FittingCorpus], tasks: str, models: dict[str, str]
) -> list[MeasuredCorpus]:
    used = {task: models[task] for task in tasks.split("+")}
    return [
        _sample(neural.with_signals(neural.sampled(corpus), used), NEURAL_SIGNS[tasks])
        for corpus in corpora
        if corpus.group in neural.SAMPLE_SEGMENTS
        and ("fluency" not in used or neural.is_english(corpus))
    ]


def _print(title: str, header: list[str], rows: list[tuple[MeasuredCorpus, list[float]]]) -> None:
    table: list[list[object]] = [[sample.name, sample.group, *gains] for sample, gains in rows]
    for group in dict.fromkeys(sample.group for sample, _ in rows):
        columns = zip(*(gains for sample, gains in rows if sample.group == group))
        table.append(["mean", group, *map(mean, columns)])
    print(f"## {title}\n\n{format_table(['left out', '', *header], table, 1)}", flush=True)


def _fit_more(
    title: str,
    samples: list[MeasuredCorpus],
    signs: Signs,
    text: Weights,
    held_out: dict[str, Weights],
) -> Weights:
    """`held_out` has, for each judged corpus, the text weights that were fitted without it."""
    rows = []
    for sample in (sample for sample in samples if sample.name in held_out):
        others, base = (
            [other for other in samples if other.name != sample.name],
            held_out[sample.name],
        )
        weights = summed(base, added_weights(others, base, signs))
        rows.append((sample, [sample.gain(base), sample.gain(weights)]))
    _print(title, ["without", "with"], rows)
    return added_weights(samples, text, signs)


def fit(corpora: list[FittingCorpus], models: dict[str, str] | None) -> FittedWeights:
    samples = [_sample(corpus) for corpus in corpora]
    judged = [sample for sample in samples if sample.group in (CROWD, SYSTEMS)]
    text = text_weights(samples)
    held_out = {
        s.name: text_weights([other for other in samples if other is not s]) for s in judged
    }
    gains = [(sample, [sample.gain(held_out[sample.name]), sample.gain(text)]) for sample in judged]
    _print("The texts alone", ["gain", "when fitted"], gains)

    estimated = [sample for corpus in corpora for sample in _estimate_samples(corpus)]
    estimate = _fit_more("--qe", estimated, ESTIMATE_SIGNS, text, held_out)
    added = fitted_weights().neural.copy()
    for tasks, signs in NEURAL_SIGNS.items() if models else ():
        read = _neural_samples(corpora, tasks, models or {})
        added[tasks] = _fit_more(tasks, read, signs, text, held_out)
    return FittedWeights(CREDIT, text, estimate["estimate"], estimate["estimate_record"], added)


def main(
    data: Annotated[Path, typer.Argument(help="The folder of corpora.")],
    out: Annotated[Path, typer.Option(help="Where to write the weights.")] = WEIGHTS_FILE,
    pairs_out: Annotated[Path, typer.Option(help="And those of pair_score.")] = PAIR_WEIGHTS_FILE,
    neural: Annotated[bool, typer.Option(help="Fit the neural signals' weights too.")] = True,
    fluency_model: str = FLUENCY_MODEL,
    adequacy_model: str = ADEQUACY_MODEL,
) -> None:
    models = {"fluency": fluency_model, "adequacy": adequacy_model}
    try:
        pair_weights = pairs.fit_pairs([*pairs.crawls(data), *pairs.references(data)])
        write_atomically(str(pairs_out), [msgspec.json.encode(pair_weights), b"\n"])
        fit(list(corpora_in(data)), models if neural else None).save(out)
    except InputError as error:
        sys.exit(f"make weights: {error}")


if __name__ == "__main__":
    typer.run(main)
