"""mt-check from end to end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from corank_tools.checks.faults import (
    check_ignored,
    check_source,
    check_text,
    check_texts,
    faults_of,
    ignore,
    mark_checked,
    write_faults,
)
from corank_tools.checks.reasons import problems_in, shipped_texts
from corank_tools.checks.repair import repair_record
from corank_tools.checks.summary import Checked, Summary
from corank_tools.checks.terms.fields import TermWarnings, mark_terms
from corank_tools.checks.terms.glossary import Glossary
from corank_tools.checks.verdict import verdict
from corank_tools.core.derived import derived_from
from corank_tools.core.errors import at_most_one
from corank_tools.core.records import Json, Record
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.stream.models import load_model
from corank_tools.core.translations import (
    Translations,
    checked_translations,
    is_monolingual,
    translations_of,
    winner_in,
)

if TYPE_CHECKING:  # loaded only for --relatedness
    from corank_tools.checks.relatedness.scoring import RelatednessModel

_COPIED_TO_SELECTED = ("text", "unrepaired", "faults", *derived_from("text"))
_MAY_HAVE_TERMS = frozenset({"candidates", "terms", "forbidden_terms", *TermWarnings._fields})


def load_relatedness(path: str) -> "RelatednessModel":
    from corank_tools.checks.relatedness.scoring import RelatednessModel

    return load_model(path, RelatednessModel)


@dataclass
class Cleaning:
    """The fields after `corpus` are the command's flags."""

    corpus: Corpus
    repair: bool = False
    relatedness: bool = False
    model: "RelatednessModel | None" = None
    save_model: str | None = None
    seed: int = 0
    glossary: Glossary | None = None
    ignore: Sequence[str] = ()
    strict: bool = False

    def run(self) -> Json:
        """Write each record with its faults, and return the report."""
        at_most_one(model=self.model, save_model=self.save_model)
        check_ignored(self.ignore)
        across_rows: Json = {}
        if self.relatedness or self.model is not None or self.save_model is not None:
            from corank_tools.checks.relatedness.corpus import CorpusCheck, learn_model

            model = self.model or learn_model(self.corpus, self.repair, self.seed, self.save_model)
            check = CorpusCheck(self.corpus, model, self.repair, self._check, self._count)
            across_rows = check.run(is_spooled=self.model is None)
        elif self.strict:  # two passes, since a problem in a record with no id needs its number
            self.corpus.gather(lambda record: bool(checked_translations(record)), bool, spool=True)
            self.corpus.replay(lambda position, record: self._count(position, self._check(record)))
        else:
            self.corpus.transform(lambda record: self._count(0, self._check(record)))
        self.corpus.warn_if_any(
            self.corpus.counts["unselected"],
            "segments that lost their selection to a repair, and need consensus again",
        )
        if self.glossary is not None:
            self.glossary.warn_if_unused(self.corpus)
        return self.corpus.tally(Summary).report() | across_rows

    def problems(self) -> list[str]:
        """What --strict found, a line each. Input that it could not check is a problem too."""
        if not self.strict:
            return []
        found = list(self.corpus.counter("problems").elements())
        if self.glossary and (unused := self.glossary.unused_in(self.corpus)):
            found.append(unused)
        if self.corpus.rejected:
            found.append(f"bad lines that were not checked: {self.corpus.rejected:,}")
        if not self.corpus.counts["strictly checked"]:
            found.append("there was no translation to check; import a job with --unedited")
        return found

    def _count(self, position: int, checked: Checked) -> Record:
        record, summary = checked.record, self.corpus.tally(Summary)
        summary.count_record(checked)
        if not _MAY_HAVE_TERMS.isdisjoint(record):
            summary.count_terms(record, translations_of(record).usable().items)
        if self.strict:
            texts = shipped_texts(record)
            self.corpus.counts["strictly checked"] += sum(not x.has("fuzzy") for _, x in texts)
            problems = problems_in(record, position + 1, texts)
            self.corpus.counter("problems").update(each.line() for each in problems)
        return record

    def _check(self, record: Record, score: Callable[[Record], None] | None = None) -> Checked:
        translations = checked_translations(record).usable()
        winner = winner_in(record) if "selected" in record else None
        if self.ignore:
            ignore(record, self.ignore)
        repaired = repair_record(record, translations) if self.repair else 0
        if score is not None:
            score(record)
        if is_pair := translations.is_pair:
            write_faults(record, faults := check_text(record, record["mt"]))
            texts = [(record["mt"], faults)]
        else:
            texts = _check_segment(record, translations)
        mark_checked(record)
        if self.glossary is not None:
            self.glossary.add_terms(record, self.corpus)
        if not _MAY_HAVE_TERMS.isdisjoint(record):
            mark_terms(record)
        if winner is not None and "selected" in record:
            _update_selected(record["selected"], winner)
        elif winner is not None:
            self.corpus.counts["unselected"] += 1
        is_accepted = is_pair and record.get("route") == "accept"
        if is_accepted and verdict(record, "mt").status != "finished":
            record["route"] = "edit"  # the router did not know of what was found here
        if self.strict and score is not None:
            shipped_texts(record)  # so that an error is raised while the record's line is known
        return Checked(record, texts, repaired)


def _check_segment(segment: Record, translations: Translations) -> list[tuple[str, list[str]]]:
    if is_monolingual(segment):
        write_faults(segment, faults := check_source(segment))
        return [("", faults)]
    # Only consensus can find a stock answer, so one that it marked keeps its fault.
    marked = [i for i, each in enumerate(translations.items) if "chatter" in faults_of(each)]
    found = check_texts(segment, translations.texts, with_outliers=bool(marked))
    found = found.given([found.outliers.get(index, "") for index in marked])
    for index, candidate in enumerate(translations.items):
        write_faults(candidate, found.faults.get(index, ()))
    return [(text, found.faults.get(i, [])) for i, text in enumerate(translations.texts)]


def _update_selected(selected: Json, winner: Json) -> None:
    for key in _COPIED_TO_SELECTED:
        if key in winner:
            selected[key] = winner[key]
        else:
            selected.pop(key, None)
