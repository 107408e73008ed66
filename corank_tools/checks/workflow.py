"""mt-check from end to end."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from corank_tools.checks.faults import (
    UNRELATED,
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
from corank_tools.checks.terms.fields import Lapses, TermCounts, mark_lapses
from corank_tools.checks.terms.glossary import Glossary
from corank_tools.checks.verdict import verdict
from corank_tools.core.derived import derived_from
from corank_tools.core.errors import InputError, at_most_one
from corank_tools.core.records import Record
from corank_tools.core.stream.corpus import Corpus, Tally
from corank_tools.core.stream.models import load_model
from corank_tools.core.translations import (
    Translations,
    checked_translations,
    is_monolingual,
    translations_of,
    winner_in,
)

if TYPE_CHECKING:  # loaded only for --relatedness
    from corank_tools.checks.relatedness.corpus import Marks
    from corank_tools.checks.relatedness.scoring import Example, Relatedness, RelatednessModel

_COPIED_TO_SELECTED = ("text", "unrepaired", "faults", *derived_from("text"))
_MAY_HAVE_TERMS = frozenset({"candidates", "terms", "forbidden_terms", *Lapses._fields})
_NEEDS = "at least 200 different sources in the same source_lang and target_lang"


@dataclass
class _Counts(Tally):
    unscored: int = 0
    unselected: int = 0
    gated: int = 0  # the texts that --strict looked at
    problems: Counter[str] = field(default_factory=Counter)  # in the order of the records


def load_relatedness(path: str) -> "RelatednessModel":
    from corank_tools.checks.relatedness.scoring import RelatednessModel

    return load_model(path, RelatednessModel.COMMAND, RelatednessModel)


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
    _scorer: "Relatedness | None" = field(default=None, init=False)

    def run(self) -> Record:
        """Write each record with its faults, and return the report."""
        at_most_one(model=self.model, save_model=self.save_model)
        check_ignored(self.ignore)
        learns = self.model is None and (self.relatedness or self.save_model is not None)
        across_rows = {}
        if model := self._learn() if learns else self.model:
            across_rows = self._check_corpus(model, is_spooled=learns)
        elif self.strict:  # a record's number may be all that there is to name it by
            self.corpus.gather(lambda record: bool(checked_translations(record)), bool, spool=True)
            self.corpus.replay(lambda position, record: self._count(position, self._check(record)))
        else:
            self.corpus.transform(lambda record: self._count(0, self._check(record)))
        if unscored := self.corpus.tally(_Counts).unscored:
            self.corpus.note(
                f"warning: relatedness was not judged in {unscored:,} of the records; "
                f"it needs a source, and to have learnt from {_NEEDS}"
            )
        self.corpus.warn_if_any(
            self.corpus.tally(_Counts).unselected,
            "segments that lost their selection to a repair, and need consensus again",
        )
        if self.glossary is not None:
            self.glossary.warn_if_unused(self.corpus)
        report = self.corpus.tally(Summary).report() | self.corpus.tally(TermCounts).report()
        return report | across_rows

    def problems(self) -> list[str]:
        """What --strict found, a line each. What it did not check proves nothing, so fails too."""
        if not self.strict:
            return []
        counts = self.corpus.tally(_Counts)
        found = list(counts.problems.elements())
        if self.glossary and (unused := self.glossary.unused_in(self.corpus)):
            found.append(unused)
        if self.corpus.rejected:
            found.append(f"bad lines that were not checked: {self.corpus.rejected:,}")
        if not counts.gated:
            found.append("there was no translation to check; import a job with --unedited")
        return found

    def _count(self, position: int, checked: Checked) -> Record:
        record = checked.record
        self.corpus.tally(Summary).count_record(checked)
        if not _MAY_HAVE_TERMS.isdisjoint(record):
            self.corpus.tally(TermCounts).count(record, translations_of(record).usable().holders)
        if self.strict:
            texts, counts = shipped_texts(record), self.corpus.tally(_Counts)
            counts.gated += sum(not found.has("fuzzy") for _, found in texts)
            counts.problems.update(each.line() for each in problems_in(record, position + 1, texts))
        return record

    def _learn(self) -> "RelatednessModel":
        from corank_tools.checks.relatedness.corpus import sample_of
        from corank_tools.checks.relatedness.pair_score import shipped_weights
        from corank_tools.checks.relatedness.scoring import example_in

        def example_of(record: Record) -> "Example | None":
            translations = checked_translations(record).usable()
            if self.repair:
                record = deepcopy(record)
                repair_record(record, translations := checked_translations(record).usable())
            return example_in(record, translations.texts)

        model = sample_of(self.corpus, example_of, self.seed).model(shipped_weights())
        if self.save_model is not None:
            if not model.aligners:
                raise InputError(f"there is no model to save: relatedness needs {_NEEDS}")
            self.corpus.save(self.save_model, model.encoded())
        return model

    def _check_corpus(self, model: "RelatednessModel", is_spooled: bool) -> Record:
        from corank_tools.checks.relatedness.corpus import CorpusCheck
        from corank_tools.checks.relatedness.scoring import Relatedness

        self._scorer = Relatedness(model)
        return CorpusCheck(self.corpus, model, self.repair, self._check, self._count).run(
            is_spooled
        )

    def _check(self, record: Record, marks: "Marks | None" = None) -> Checked:
        translations, winner = checked_translations(record).usable(), winner_in(record)
        ignore(record, self.ignore)
        repaired = repair_record(record, translations) if self.repair else 0
        if self._scorer is not None and marks is not None:
            self._relate(self._scorer, record, translations, marks)
        is_pair = translations.is_pair
        texts = _check_pair(record) if is_pair else _check_segment(record, translations)
        mark_checked(record)
        if self.glossary is not None:
            self.glossary.add_terms(record, self.corpus)
        if not _MAY_HAVE_TERMS.isdisjoint(record):
            mark_lapses(record)
        if winner is not None and "selected" in record:
            _update_selected(record["selected"], winner)
        elif winner is not None:
            self.corpus.tally(_Counts).unselected += 1
        is_accepted = is_pair and record.get("route") == "accept"
        if is_accepted and verdict(record, "mt").status != "finished":
            record["route"] = "edit"  # the router did not know of what was found here
        if self.strict and marks is not None:
            shipped_texts(record)  # an error can name its line only now, before the record is held
        return Checked(record, texts, repaired)

    def _relate(
        self, scorer: "Relatedness", record: Record, translations: Translations, marks: "Marks"
    ) -> None:
        """`check_texts` then keeps the faults that this gives."""
        has_source = record.get("source") is not None
        if not marks.is_second_look and not (has_source and scorer.knows(record)):
            self.corpus.tally(_Counts).unscored += 1
        for holder, text in zip(translations.holders, translations.texts) if has_source else ():
            *scores, is_unrelated = scorer.scores(record, holder, text)
            for name, score in zip(("relatedness", "pair_score"), scores):
                holder.pop(name, None)
                if score is not None:
                    holder[name] = score
            write_faults(holder, [UNRELATED] if is_unrelated else (), [UNRELATED])
        marks.write(record)


def _check_pair(pair: Record) -> list[tuple[str, list[str]]]:
    write_faults(pair, faults := check_text(pair, pair["mt"]))
    return [(pair["mt"], faults)]


def _check_segment(segment: Record, translations: Translations) -> list[tuple[str, list[str]]]:
    if is_monolingual(segment):
        write_faults(segment, faults := check_source(segment))
        return [("", faults)]
    # Only consensus can find a stock answer, so one that it marked keeps its fault.
    marked = [i for i, each in enumerate(translations.holders) if "chatter" in faults_of(each)]
    found = check_texts(segment, translations.texts, with_outliers=bool(marked))
    found = found.given([found.outliers.get(index, "") for index in marked])
    for index, candidate in enumerate(translations.holders):
        write_faults(candidate, found.faults.get(index, ()))
    return [(text, found.faults.get(i, [])) for i, text in enumerate(translations.texts)]


def _update_selected(selected: Record, winner: Record) -> None:
    for key in _COPIED_TO_SELECTED:
        if key in winner:
            selected[key] = winner[key]
        else:
            selected.pop(key, None)
