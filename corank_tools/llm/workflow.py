"""mt-judge from end to end: check every record, ask what the cache lacks, and write the scores."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from corank_tools.checks.terms.glossary import Glossary
from corank_tools.core.cache_folder import cache_folder
from corank_tools.core.errors import InputError, UsageError, at_most_one
from corank_tools.core.records import Record, is_usable
from corank_tools.core.store import open_store
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.stream.tally import Tally
from corank_tools.formats.lines import Reject, refuse
from corank_tools.llm import questions
from corank_tools.llm.batch import batch_request, read_results
from corank_tools.llm.cache import Cache, open_cache
from corank_tools.llm.pending import Pending
from corank_tools.llm.prompt import Prompt, Question
from corank_tools.llm.sample import Prospect, Sampler, prospect_of
from corank_tools.llm.spending import Spending

MAX_SEED, MAX_CONCURRENCY = 2**32 - 1, 1_000
_WARNINGS = {
    "no_source": "records with no source, or one past the token limit, are not read",
    "runaways": "texts past the token limit are not read",
    "narrowed": "segments too large for one request, whose most typical texts alone are read",
    "removed": "earlier scores that were removed, as their segments were read again without them",
    "foreign": "earlier scores that were removed, as this judge did not give them",
}


@dataclass
class _Counts(Tally):
    records: int = 0
    scored: int = 0
    unscored: int = 0
    no_source: int = 0
    runaways: int = 0
    narrowed: int = 0
    removed: int = 0
    foreign: int = 0


@dataclass
class Judge:
    """The fields are mt-judge(1)'s flags, but that `instructions` is the text itself."""

    llm: str
    base_url: str | None = None
    sample: int | None = None
    shortlist: int | None = None
    seed: int = 0
    instructions: str | None = None
    concurrency: int = 8
    timeout: float = 600
    cache: str | None = None
    max_requests: int | None = None
    results: Sequence[str] = ()
    reject: Reject = refuse  # for the lines of `results`
    glossary: Glossary | None = None

    def __post_init__(self) -> None:
        at_most_one(results=self.results, max_requests=self.max_requests is not None)
        limits = {
            "--sample": (self.sample, 1, math.inf),
            "--shortlist": (self.shortlist, 2, questions.MAX_TEXTS),
            "--seed": (self.seed, 0, MAX_SEED),
            "--concurrency": (self.concurrency, 1, MAX_CONCURRENCY),
            "--max-requests": (self.max_requests, 0, math.inf),
        }
        for name, (value, least, most) in limits.items():
            if value is not None and not (type(value) is int and least <= value <= most):
                upper = f" to {most:,}" if most < math.inf else " up"
                raise UsageError(f"{name} is a whole number from {least}{upper}")
        if not self.llm or not self.timeout > 0:
            raise UsageError("--llm needs a name, and --timeout a time above 0")
        self._prompt = Prompt(self.llm, self.instructions, self.seed)
        self._spending, self._hits = Spending(), 0
        self._sampled: set[int] | None = None

    def run(self, corpus: Corpus) -> None:
        """Write each record with its scores."""
        url = None if self.results else _checked_url(self.base_url)
        with self._planned(corpus) as (cache, pending):
            if url is not None and len(pending):
                self._ask(corpus, url, cache, pending)
            self._check_any_scored(corpus, cache, pending)
            corpus.replay(lambda position, record: self._scored(corpus, cache, position, record))
        self._warn(corpus)
        counts = corpus.tally(_Counts)
        if counts.unscored:
            corpus.note(
                f"warning: records left unscored: {counts.unscored:,}; {self._why_unscored()}"
            )
        scored = f"records scored: {counts.scored:,} of {counts.records:,}"
        corpus.report(f"{scored}; {self._spending}; cache hits: {self._hits:,}")

    def rehearse(self, corpus: Corpus, write: Callable[[Record], object]) -> str:
        """Give `write` each request that a run would send, and return what they would cost."""
        cost = Spending()
        with self._planned(corpus) as (_, pending):
            for question in pending:
                if cost.requests == self.max_requests:
                    break
                request = batch_request(self._prompt, question)
                cost.add_estimate(question, request["body"])
                write(request)
        self._warn(corpus)
        return f"{cost}, by a rough estimate; cache hits: {self._hits:,}"

    @contextmanager
    def _planned(self, corpus: Corpus) -> Iterator[tuple[Cache, Pending]]:
        """Every record is checked before anything is paid for."""
        corpus.jobs = 1  # a database connection must not cross a fork
        path = self.cache or str(cache_folder() / "judge.sqlite")
        with open_cache(path) as cache, open_store() as scratch:
            for results in self.results:
                read_results(results, cache, self._spending, self.reject)
            self._survey(corpus)
            pending = Pending(scratch)
            for question in corpus.revisit(lambda i, record: self._question(cache, i, record)):
                if question is not None:
                    if cache.get(key := self._prompt.key(question)) is None:
                        pending.add(key, question)
                    else:
                        self._hits += 1
            yield cache, pending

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
            corpus.tally(_Counts).runaways += sum(not questions.is_readable(text) for text in texts)
            corpus.tally(_Counts).no_source += not questions.is_readable(record.get("source"))
            corpus.tally(_Counts).records += 1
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

    def _question(self, cache: Cache, position: int, record: Record) -> Question | None:
        owners = questions.owners_of(record)
        if self.glossary is not None:
            self.glossary.add_terms(record)
        if self._sampled is not None and position not in self._sampled:
            return None
        whole = questions.whole_question(record, owners)
        if whole is None or self.shortlist is None or cache.get(self._prompt.key(whole)):
            return whole
        return questions.shortlist_question(record, owners, self.shortlist)

    def _ask(self, corpus: Corpus, url: str, cache: Cache, pending: Pending) -> None:
        # The client takes a second to load, which a cached run is spared.
        from corank_tools.llm.asking import Asker
        from corank_tools.llm.endpoint import Endpoint

        budget = math.inf if self.max_requests is None else self.max_requests
        total = int(min(len(pending), budget))

        def show_progress(done: int, seconds: float) -> None:
            corpus.time_left(min(done, total), total, seconds)

        with closing(Endpoint(url, self.timeout)) as endpoint:
            asker = Asker(endpoint, self._prompt, cache, self._spending, budget, self._hits > 0)
            asker.ask_all(pending, self.concurrency, show_progress)
        if endpoint.left_out:
            names = " and ".join(sorted(endpoint.left_out))
            corpus.report(f"the server would answer only without {names}")

    def _check_any_scored(self, corpus: Corpus, cache: Cache, pending: Pending) -> None:
        if self._hits or any(cache.get(self._prompt.key(question)) for question in pending):
            return
        if len(pending):
            raise InputError(f"nothing was scored: {self._why_unscored()}")
        if corpus.tally(_Counts).no_source:
            raise InputError("nothing was scored: the judge needs each record's source")

    def _scored(self, corpus: Corpus, cache: Cache, position: int, record: Record) -> Record:
        counts, owners = corpus.tally(_Counts), questions.owners_of(record)
        question = self._question(cache, position, record)
        scores = question and cache.get(self._prompt.key(question))
        counts.unscored += question is not None and scores is None
        if question is not None and scores is not None:
            counts.scored += 1
            counts.removed += questions.write_scores(owners, question, scores)
            return record
        earlier = questions.earlier_answer(record, owners)
        if earlier and cache.get(self._prompt.key(earlier[0])) != earlier[1]:
            counts.foreign += questions.write_scores(owners, Question({}, []), [])
        return record

    def _why_unscored(self) -> str:
        causes = [self._spending.causes()] if self._spending.failures else []
        if self.results:
            causes.append(
                "the results lack usable answers to their requests; give the flags that wrote the "
                "requests, and add --requests-out to write those that are missing"
            )
        elif self.max_requests is not None and self._spending.requests >= self.max_requests:
            causes.append("--max-requests was reached, and the same command goes on from there")
        return "; ".join(causes)

    def _warn(self, corpus: Corpus) -> None:
        if self.glossary is not None:
            self.glossary.warn_if_unused(corpus)
        for name, warning in _WARNINGS.items():
            corpus.warn_if_any(getattr(corpus.tally(_Counts), name), warning)


def _checked_url(given: str | None) -> str:
    """There is no default, so that users' text goes only where they send it."""
    url = (given or os.environ.get("OPENAI_BASE_URL", "")).strip()
    if not url:
        raise UsageError("name the server with --base-url or OPENAI_BASE_URL; there is no default")
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not url.isprintable():
        raise UsageError("--base-url is an address such as http://localhost:8000/v1")
    return url
