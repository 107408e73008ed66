"""Whether a text is finished, needs review or is junk, and why. Nothing else decides that."""

from functools import cached_property
from typing import Literal, NamedTuple

from corank_tools.checks.faults import TERMS, check_texts, faults_of, ignored_faults
from corank_tools.checks.rules.garbled import is_garbled
from corank_tools.checks.terms.fields import Lapses, lapses_in, terms_of
from corank_tools.core.constraints import max_length_of, overrun
from corank_tools.core.records import (
    Record,
    as_number,
    field,
    is_segment,
    is_usable,
    selection_of,
    strings_in,
    text_field,
)
from corank_tools.core.states import FINISHED_STATES, is_doubted, is_rejected, is_unfinished
from corank_tools.core.translations import translations_of, winner_in
from corank_tools.text.markup import tag_remover

Status = Literal["finished", "needs review", "junk"]
REVIEW_BELOW = 0.33  # two of three that agree have more confidence, and a lone winner less
# A person may have had a reason for these, so in a post-edit they only ask for review.
_MAY_BE_MEANT = frozenset({"placeholders", "numbers", "too-short", "too-long", "garbled"})
FAULTS, MAYBE_FAULTS = "faults: ", "may have faults: "
UNPROVEN, AS_IT_CAME = "raw MT whose risk is not proven", "its own file has it as"


class Verdict(NamedTuple):
    faults: list[str]
    doubts: list[str]  # why it needs review
    is_unfinished: bool = False  # its own file says so, which keeps it out of a corpus too

    @property
    def status(self) -> Status:
        return "junk" if self.faults else "needs review" if self.doubts else "finished"

    @property
    def reasons(self) -> list[str]:
        return [FAULTS + ", ".join(self.faults)] * bool(self.faults) + self.doubts


class Verdicts:
    """On the texts of one record. It runs the checks itself, unless a command plainly has."""

    def __init__(
        self, record: Record, review_below: float = REVIEW_BELOW, runs_checks: bool = True
    ) -> None:
        self._record, self._review_below = record, review_below
        is_from_consensus = field(record, "selected.confidence", None) is not None
        self._runs_checks = runs_checks and (not is_from_consensus or "unchecked" in record)

    def on_target(self) -> Verdict:
        """A segment's winner, or a pair's post-edit, or else its mt."""
        record = self._record
        if not is_segment(record) and "selected" not in record:
            return self.on_mt() if record.get("post_edit") is None else self.on_post_edit()
        selected = selection_of(record)
        winner = winner_in(record) or {}
        marked = faults_of(selected) or faults_of(winner)
        verdict = self.on_candidate(winner | selected | {"faults": marked})
        if selected["text"] is not None:
            verdict.doubts.extend(self._doubts_of_choice(selected))
        return verdict

    def on_candidate(self, candidate: Record) -> Verdict:
        if not is_usable(text := candidate["text"]):
            return Verdict(["empty"], [])
        doubts = [*self.breaches(text, candidate), *_origin(candidate), *_machine_edit(candidate)]
        return Verdict(self.faults_in(candidate), doubts, is_unfinished(candidate))

    def faults_in(self, candidate: Record) -> list[str]:
        if not is_usable(text := candidate.get("text")):
            return ["empty"]
        if (faults := faults_of(candidate)) or not self._runs_checks:
            return faults
        found = self._candidates_faults.get(str(text))
        return self._faults_alone(str(text)) if found is None else found

    def on_mt(self) -> Verdict:
        record, text = self._record, self._record.get("mt") or ""
        is_checked = record.keys() >= {"pair_score", "relatedness"} or not self._runs_checks
        faults = faults_of(record) or ([] if is_checked else self._faults_alone(text))
        if record.get("route") == "accept":
            return self.if_accepted(faults, "audit_result" in record)
        doubts = [*self.breaches(text, record), *_origin(record), UNPROVEN]
        return Verdict(faults, doubts, is_unfinished(record))

    def if_accepted(self, faults: list[str], is_audited: bool) -> Verdict:
        """On an mt whose risk is proven. That it is unreviewed is then no matter.

        A fuzzy guess is not the engine's, so only the job's own audit can speak for it.
        """
        record = self._record
        doubts = self.breaches(record.get("mt") or "", record)
        if is_rejected(record) or (is_doubted(record) and not is_audited):
            return Verdict(faults, doubts + _origin(record), True)
        return Verdict(faults, doubts)

    def on_post_edit(self) -> Verdict:
        record, text = self._record, text_field(self._record, "post_edit")
        marked = record if text == record.get("mt", text) else {}
        faults = faults_of(marked) or self._faults_alone(text)
        doubts = [*self.breaches(text, marked), *_origin(record), *_machine_edit(record)]
        is_chosen = not faults_of(marked) and "machine_edit" not in record
        is_mojibake = "garbled" in faults and any(
            map(is_garbled, (text, record.get("source") or ""))
        )
        if faults and is_chosen and _MAY_BE_MEANT.issuperset(faults) and not is_mojibake:
            faults, doubts = [], [MAYBE_FAULTS + ", ".join(faults), *doubts]
        # The file's state was about the draft, and not about what a model has made of it since.
        return Verdict(faults, doubts, is_unfinished(record) and "machine_edit" not in record)

    def on_text(self, text: str) -> Verdict:
        """One in a field of the user's own, of whose making nothing is known."""
        return Verdict(self._faults_alone(text), [*self.breaches(text, {}), UNPROVEN])

    @cached_property
    def _candidates_faults(self) -> dict[str, list[str]]:
        if not is_segment(self._record):
            return {}
        texts = translations_of(self._record).usable().texts
        found = check_texts(self._record, texts, with_outliers=False).faults
        return {text: found.get(place, []) for place, text in enumerate(texts)}

    def _faults_alone(self, text: str) -> list[str]:
        return check_texts(self._record, [text], with_outliers=False).faults.get(0, [])

    def breaches(self, text: str, holder: Record) -> list[str]:
        """Of the glossary and the length limit, whether or not a command has marked them."""
        waived, limit = ignored_faults(self._record), max_length_of(self._record)
        found = [] if TERMS in waived else self._lapses(text, holder)
        if limit is not None:
            found += filter(None, [overrun(tag_remover(self._record)(text), limit)])
        return found

    def _lapses(self, text: str, holder: Record) -> list[str]:
        if any(terms := terms_of(self._record)):
            (lapses,) = lapses_in(self._record, terms, [text])
        else:
            lapses = Lapses(*(strings_in(holder.get(name)) for name in Lapses._fields))
        wanted = {term: " or ".join(texts) for term, texts in terms.required.items()}
        return [
            *(
                f"lacks the term for {term}" + f": {wanted.get(term)}" * (term in wanted)
                for term in lapses.missing_terms
            ),
            *(f"uses the forbidden term {term}" for term in lapses.forbidden_used),
        ]

    def _doubts_of_choice(self, selected: Record) -> list[str]:
        if self._record.get("route") == "accept" or self._is_only_finished_text(selected):
            return []
        if selected.get("confidence") is None:
            return ["its selector gives no confidence"]
        is_sure = as_number(selected["confidence"], "confidence") >= self._review_below
        return [] if is_sure else ["too few rivals agree"]

    def _is_only_finished_text(self, selected: Record) -> bool:
        """Drafts have no vote, so it could get no support from them."""
        if str(selected.get("state")) not in FINISHED_STATES or not is_segment(self._record):
            return False
        unfinished = list(map(is_unfinished, translations_of(self._record).usable().holders))
        return any(unfinished) and unfinished.count(False) == 1


def _origin(item: Record) -> list[str]:
    return [f"{AS_IT_CAME} {item['state']}"] if is_unfinished(item) else []


def _machine_edit(item: Record) -> list[str]:
    if "machine_edit" not in item:
        return []
    errors = " ".join(strings_in(field(item, "machine_edit.errors", None)))
    return [
        f"edited by {field(item, 'machine_edit.llm', 'a model')}" + f": {errors}" * bool(errors)
    ]
