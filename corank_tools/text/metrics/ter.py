"""Translation edit rate (Snover et al. 2006), with sacrebleu's edit counts.

The functions here split their texts at white space and keep the case; `Ter` tokenizes first.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from corank_tools.core.limits import MAX_TER_WORK, check_work
from corank_tools.core.records import Record
from corank_tools.text.metrics._ter import align, align_in_order, count_edits, edit_counts
from corank_tools.text.metrics._texts import Texts
from corank_tools.text.tokenizers import TerOptions

_OPERATION_NAMES = {"=": "match", "S": "substitute", "D": "delete", "I": "insert"}


def edit_rate(edits: float, ref_length: float) -> float:
    """Against an empty reference, any edit at all is a rate of 1."""
    return edits / ref_length if ref_length else float(edits > 0)


class TerResult(NamedTuple):
    """How to turn a hypothesis into its reference: the shifts, then the operations."""

    hypothesis: str  # as tokenized
    reference: str
    ref_length: int
    shifts: list[tuple[int, int, int]]  # (from, length, to)
    operations: str  # = match, S substitute, D delete a hypothesis word, I insert a reference word
    capped: bool = False  # whether `score` stops at 1

    @property
    def edits(self) -> int:
        return len(self.shifts) + len(self.operations) - self.operations.count("=")

    @property
    def score(self) -> float:
        rate = edit_rate(self.edits, self.ref_length)
        return min(rate, 1.0) if self.capped else rate

    def shifted_order(self) -> list[int]:
        """The hypothesis words' first positions, in the order that the shifts leave them."""
        order = list(range(len(self.operations) - self.operations.count("I")))
        for start, length, to in self.shifts:
            block = order[start : start + length]
            del order[start : start + length]
            order[to:to] = block
        return order

    def matched(self) -> list[bool]:
        """For each hypothesis word, whether it is kept, in place or shifted."""
        fates = zip(self.shifted_order(), self.operations.replace("I", ""))
        return [operation == "=" for _, operation in sorted(fates)]

    @property
    def alignment(self) -> list[dict[str, Any]]:
        """Steps that, replayed on the hypothesis's tokens, give the reference's."""
        script: list[dict[str, Any]] = [
            {"op": "shift", "from": start, "length": length, "to": to}
            for start, length, to in self.shifts
        ]
        words = self.hypothesis.split()
        hyp, ref = (words[i] for i in self.shifted_order()), iter(self.reference.split())
        for operation in self.operations:
            step = {"op": _OPERATION_NAMES[operation]}
            if operation != "I":
                step["hyp"] = next(hyp)
            if operation != "D":
                step["ref"] = next(ref)
            script.append(step)
        return script


def align_words(hypothesis: str, reference: str) -> TerResult:
    shifts, operations = align(hypothesis, reference)
    length = len(operations) - operations.count("D")
    return TerResult(hypothesis, reference, length, shifts, operations)


def ter_counts(
    hypothesis: str, reference: str, cap: bool = False, mean_length: float | None = None
) -> dict[str, Any]:
    """The ``ter`` field of a record. `mean_length` is for the closest of several references."""
    insertions, deletions, substitutions, shifts, length = count_edits(hypothesis, reference)
    ref_length = length if mean_length is None else mean_length
    edits = insertions + deletions + substitutions + shifts
    score = edit_rate(edits, ref_length)
    return {
        "score": 1.0 if cap and score > 1 else score,
        "edits": edits,
        "ref_length": ref_length,
        "insertions": insertions,
        "deletions": deletions,
        "substitutions": substitutions,
        "shifts": shifts,
    }


def ter_cost(length: int) -> int:
    """The work that a text of so many words brings to each comparison it is in."""
    # A long text uses up the whole allowance of shifts, and tries each on a wider table.
    return length * length if length <= 128 else 4_000 * length


def edit_table(hypotheses: list[str], references: list[str]) -> tuple[list[list[int]], list[int]]:
    """The edits from each hypothesis to each reference, and the references' lengths."""
    index = {text: i for i, text in enumerate(dict.fromkeys(hypotheses + references))}
    texts = Texts(list(index))
    lengths = texts.lengths()
    hyps, refs = [index[text] for text in hypotheses], [index[text] for text in references]
    distinct_hyps, distinct_refs = list(dict.fromkeys(hyps)), list(dict.fromkeys(refs))
    work = sum(ter_cost(lengths[i]) for i in distinct_hyps) * len(distinct_refs)
    work += sum(ter_cost(lengths[i]) for i in distinct_refs) * len(distinct_hyps)
    check_work("TER", work, MAX_TER_WORK)
    rows = {}
    for hyp in distinct_hyps:
        edits = dict(zip(distinct_refs, edit_counts(texts, hyp, distinct_refs)))
        rows[hyp] = [edits[ref] for ref in refs]
    return [rows[hyp] for hyp in hyps], [lengths[ref] for ref in refs]


def rate_table(hypotheses: list[str], references: list[str]) -> list[list[float]]:
    """The TER of each hypothesis against each reference. TER is not symmetric."""
    edits, lengths = edit_table(hypotheses, references)
    return [list(map(edit_rate, row, lengths)) for row in edits]


class Ter:
    """TER on raw text: ``Ter().compare("b a c", "a b d").edits == 2``."""

    def __init__(self, options: TerOptions | None = None) -> None:
        self.options = options or TerOptions()
        self.tokenize_hypothesis, self.tokenize_reference = self.options.tokenizers()
        self._keep_case = self.options._replace(case_sensitive=True).tokenizers()

    def compare(self, hypothesis: str, reference: str) -> TerResult:
        return align_words(self.tokenize_hypothesis(hypothesis), self.tokenize_reference(reference))

    def closest(self, hypothesis: str, references: Sequence[str]) -> tuple[str, float]:
        """The first reference that needs the fewest edits, and the references' mean length."""
        refs = [self.tokenize_reference(text) for text in references]
        (edits,), lengths = edit_table([self.tokenize_hypothesis(hypothesis)], refs)
        return references[edits.index(min(edits))], sum(lengths) / len(lengths)

    def candidate_rates(
        self, texts: list[str], edit_of: list[int | None], references: list[str], cap: bool = False
    ) -> list[Record]:
        """Each candidate's ``ter_gold``, ``ter_edit`` and ``ter_delta``, where they apply."""
        most = 1.0 if cap else float("inf")
        hypotheses = [self.tokenize_hypothesis(text) for text in texts]
        found: list[Record] = [{} for _ in texts]
        if references:  # equation 1 of Yan et al. (2014)
            table = rate_table(hypotheses, [self.tokenize_reference(text) for text in references])
            found = [{"ter_gold": sum(min(x, most) for x in row) / len(row)} for row in table]
        edits = [(edit, original) for edit, original in enumerate(edit_of) if original is not None]
        costs = [ter_cost(len(text.split())) for text in hypotheses] if edits else []
        check_work("TER", sum(costs[i] + costs[j] for i, j in edits), MAX_TER_WORK)
        for edit, original in edits:
            found[edit]["ter_edit"] = min(self.compare(texts[original], texts[edit]).score, most)
            if references:
                found[edit]["ter_delta"] = found[edit]["ter_gold"] - found[original]["ter_gold"]
        return found

    def wmt_tags(self, hypothesis: str, reference: str) -> list[str]:
        """WMT's 2N+1 OK/BAD tags: a gap before each of the N words, and one after the last."""
        hyp, ref = self._keep_case[0](hypothesis), self._keep_case[1](reference)
        operations = align_in_order(hyp.lower(), ref.lower())
        hyp_words, ref_words = iter(hyp.split()), iter(ref.split())
        tags = ["OK"]
        for operation in operations:
            hyp_word = None if operation == "I" else next(hyp_words)
            ref_word = None if operation == "D" else next(ref_words)
            if hyp_word is None:
                tags[-1] = "BAD"
            else:
                tags += ["OK" if hyp_word == ref_word else "BAD", "OK"]
        return tags
