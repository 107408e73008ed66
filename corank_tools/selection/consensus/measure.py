"""Stage 2: what one segment shows of its authors and its signals. It never sees gold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from corank_tools.checks.faults import Findings
from corank_tools.core.arrays import Floats
from corank_tools.core.records import Record
from corank_tools.selection.consensus.check import contenders
from corank_tools.selection.consensus.fluency_trust import products_in
from corank_tools.selection.consensus.inputs import signal_context
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.pool import Pool
from corank_tools.selection.signals.catalogue import (
    NEURAL,
    SIGNALS,
    is_estimate,
    reputations_among,
    signal_table,
)
from corank_tools.selection.signals.context import SignalContext
from corank_tools.selection.signals.measures.supplied import centred
from corank_tools.selection.signals.statistics import Leads
from corank_tools.selection.workers.reliability import Evidence, evidence_in


class SegmentStatistics(NamedTuple):
    findings: Findings
    subject: str  # what tells this segment from others, where it has an outlier
    word_counts: tuple[int, dict[str, int]] | None  # for tf-idf
    evidence: Evidence | None = None
    leads: Sequence[Leads] = ()
    fluency_products: Floats | None = None


def measure(
    model: ConsensusModel, record: Record, pool: Pool, findings: Findings, of_authors: bool = True
) -> SegmentStatistics:
    rivals = contenders(pool, findings.faults)
    context = signal_context(model, record, rivals)  # first, so that a bad record never counts
    subject = (record.get("source") or "\n".join(pool.texts)) if findings.outliers else ""
    word_counts = model.tfidf.count(rivals.texts) if model.tfidf is not None else None
    passed = len(pool.texts) - len(findings.faults)
    if not of_authors or passed < 2:
        return SegmentStatistics(findings, subject, word_counts)
    leads = list(_supplied_leads(context))
    if any(rivals.translators):
        leads.append(_text_leads(context, reputations_among(model.weights)))
    products = products_in(context) if model.tfidf is None else None
    return SegmentStatistics(findings, subject, word_counts, evidence_in(rivals), leads, products)


def _supplied_leads(context: SignalContext) -> Iterator[Leads]:
    """An estimate speaks only of the candidates that have it. Elsewhere a null is average."""
    authors = context.pool.translators
    for name, values in context.supplied.items():
        places = [i for i, x in enumerate(values) if x is not None or not is_estimate(name)]
        if name != "prior" and len(places) > 1:
            leads = centred(context, name)[places]
            yield Leads([authors[i] for i in places], {name: leads.tobytes()})


def _text_leads(context: SignalContext, names: list[str]) -> Leads:
    """Translators are judged by their own words, not by what editors made of them."""
    unedited = [place for place, is_edit in enumerate(context.pool.is_edit) if not is_edit]
    if 1 < len(unedited) < len(context):
        context = replace(context, pool=context.pool.only(unedited), supplied={})
    table = signal_table(context, [n for n in names if n in SIGNALS and n not in NEURAL]).centred()
    return Leads(context.pool.translators, {n: x.tobytes() for n, x in table.columns().items()})
