"""mt-judge: which records are read, and what becomes of their scores."""

from dataclasses import dataclass

from corank_tools.core.records import Record, is_usable
from corank_tools.core.stream.corpus import Corpus, Tally
from corank_tools.llm.judge import questions
from corank_tools.llm.judge.prompt import JudgePrompt
from corank_tools.llm.judge.sample import Prospect, Sampler, prospect_of
from corank_tools.llm.prompt import Prompt, Question, is_readable
from corank_tools.llm.task import Progress, Task, check_range

MAX_SEED = 2**32 - 1
_WARNINGS = {
    "runaways": "texts past the token limit are not read",
    "narrowed": "segments too large for one request, whose most typical texts alone are read",
    "removed": "earlier scores that were removed, as their segments were read again without them",
    "foreign": "earlier scores that were removed, as this judge did not give them",
}


@dataclass
class _Counts(Tally):
    runaways: int = 0
    narrowed: int = 0
    removed: int = 0
    foreign: int = 0


@dataclass
class Judge(Task):
    sample: int | None = None
    shortlist: int | None = None
    seed: int = 0

    DONE = "scored"

    def __post_init__(self) -> None:
        check_range("--sample", self.sample, 1)
        check_range("--shortlist", self.shortlist, 2, questions.MAX_TEXTS)
        check_range("--seed", self.seed, 0, MAX_SEED)
        super().__post_init__()
        self._sampled: set[int] | None = None

    def _new_prompt(self) -> Prompt:
        return JudgePrompt(self.llm, self.instructions, self.max_tokens, self.seed)

    def _survey(self, corpus: Corpus) -> None:
        def survey(record: Record) -> Prospect:
            owners = questions.owners_of(record)
            if self.glossary is not None:
                self.glossary.add_terms(record, corpus)
            whole = questions.whole_question(record, owners)
            if whole is not None and self.shortlist is not None:
                questions.shortlist_question(record, owners, self.shortlist)
            elif whole is not None:
                corpus.tally(_Counts).narrowed += len(whole.texts) < len(
                    questions.readable_texts(owners)
                )
            texts = [text for _, text in owners if is_usable(text)]
            corpus.tally(_Counts).runaways += sum(not is_readable(text) for text in texts)
            corpus.tally(Progress).no_source += not is_readable(record.get("source"))
            corpus.tally(Progress).records += 1
            return prospect_of(record, owners, self.seed)

        sampler = Sampler()
        corpus.gather(survey, sampler.add if self.sample else lambda _: None, spool=True)
        if self.sample is not None:
            self._sampled = sampler.positions(self.sample)
            if sampler.is_anonymous:
                corpus.note(
                    "warning: the candidates have no translators, so there are no authors to learn "
                    "and a sample teaches nothing about the rest; --shortlist reads a few of each"
                )

    def _questions(self, position: int, record: Record) -> list[Question]:
        owners = questions.owners_of(record)
        if self.glossary is not None:
            self.glossary.add_terms(record)
        if self._sampled is not None and position not in self._sampled:
            return []
        if (whole := questions.whole_question(record, owners)) is None:
            return []
        if self.shortlist is None or self._answer(whole):
            return [whole]
        return [questions.shortlist_question(record, owners, self.shortlist)]

    def _answered(self, corpus: Corpus, position: int, record: Record) -> Record:
        counts, owners = corpus.tally(_Counts), questions.owners_of(record)
        for question in self._questions(position, record):
            if (scores := self._answer(question)) is not None:
                corpus.tally(Progress).done += 1
                counts.removed += questions.write_scores(owners, question, scores)
                return record
            corpus.tally(Progress).unanswered += 1
        earlier = questions.earlier_answer(record, owners)
        if earlier and self._answer(earlier[0]) != earlier[1]:
            counts.foreign += questions.write_scores(owners, Question({}, []), [])
        return record

    def _warn(self, corpus: Corpus) -> None:
        super()._warn(corpus)
        for name, warning in _WARNINGS.items():
            corpus.warn_if_any(getattr(corpus.tally(_Counts), name), warning)
