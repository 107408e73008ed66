"""Measures of candidates against gold: the oracle's, and the co-ranking paper's TER.

*Gold* data is references or people's judgements. No signal sees it.
"""

from corank_tools.core.errors import RecordError
from corank_tools.core.limits import MAX_TER_WORK, check_work
from corank_tools.core.records import Record, references_of
from corank_tools.selection.pool import Pool
from corank_tools.text.markup import tag_remover
from corank_tools.text.metrics.ter import Ter, rate_table, ter_cost

TER_FIELDS = ("ter_gold", "ter_edit", "ter_delta")


def oracle_scores(record: Record, pool: Pool) -> list[float]:
    from corank_tools.text.metrics.bleu import sentence_bleu  # ter-score must not load NumPy

    references = references_of(record)
    if not references:
        raise RecordError("references: the oracle needs at least one")
    bare = tag_remover(record)  # as in bleu-eval
    texts = list(map(bare, pool.as_written(record).texts))
    scores: list[float] = sentence_bleu(texts, list(map(bare, references))).tolist()
    return scores


def ter_measures(pool: Pool, references: list[str], ter: Ter, cap: bool = False) -> list[Record]:
    """For each candidate, those of `TER_FIELDS` that the segment has the texts for."""
    most = 1.0 if cap else float("inf")
    hypotheses = [ter.tokenize_hypothesis(text) for text in pool.texts]
    measures: list[Record] = [{} for _ in hypotheses]
    if references:
        table = rate_table(hypotheses, [ter.tokenize_reference(text) for text in references])
        for measure, rates in zip(measures, table):
            measure["ter_gold"] = sum(min(rate, most) for rate in rates) / len(rates)  # equation 1
    edits = [(edit, of) for edit, of in enumerate(pool.originals) if of is not None]
    costs = [ter_cost(len(text.split())) for text in hypotheses] if edits else []
    check_work("TER", sum(costs[edit] + costs[original] for edit, original in edits), MAX_TER_WORK)
    for edit, original in edits:
        measure = measures[edit]
        measure["ter_edit"] = min(ter.compare(pool.texts[original], pool.texts[edit]).score, most)
        if references:
            measure["ter_delta"] = measure["ter_gold"] - measures[original]["ter_gold"]
    return measures
