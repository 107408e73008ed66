"""What mt-judge and mt-edit share: check every record, ask what the cache lacks, and write."""

import math
import os
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import starmap
from typing import Any, ClassVar
from urllib.parse import urlsplit

from corank_tools.checks.terms.glossary import Glossary
from corank_tools.core.cache_folder import cache_folder
from corank_tools.core.errors import InputError, RecordError, UsageError, at_most_one
from corank_tools.core.records import Record
from corank_tools.core.store import Store, open_store
from corank_tools.core.stream.corpus import Corpus, Tally
from corank_tools.formats.lines import Reject, refuse
from corank_tools.llm.batch import batch_request, read_results
from corank_tools.llm.cache import open_cache
from corank_tools.llm.prompt import Prompt, Question
from corank_tools.llm.spending import Spending

MAX_CONCURRENCY = 1_000

Indexed = tuple[int, Record]  # a position in the input, and the record there


class Pending:
    """The distinct questions that have no answer yet, kept on disk."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, key: str, question: Question, about: Indexed | None) -> None:
        # A record from Python may hold values that JSON would change.
        self._store.add(key, [question, about and pickle.dumps(about).hex()])

    def __len__(self) -> int:
        return len(self._store)

    def __iter__(self) -> Iterator[Question]:
        return (question for question, _ in self.with_records())

    def with_records(self) -> Iterator[tuple[Question, Iterator[Indexed]]]:
        """Each question, with the records that were kept beside it."""
        for copies in self._store.groups():
            kept = (pickle.loads(bytes.fromhex(about)) for _, about in copies if about)
            yield Question(*copies[0][0]), kept


@dataclass
class Progress(Tally):
    records: int = 0
    done: int = 0
    unanswered: int = 0
    no_source: int = 0


def check_range(name: str, value: int | None, least: int, most: float = math.inf) -> None:
    if value is not None and not (type(value) is int and least <= value <= most):
        upper = f" to {most:,}" if most < math.inf else " up"
        raise UsageError(f"{name} is a whole number from {least}{upper}")


@dataclass
class Task(ABC):
    """The fields are the commands' flags, except that `instructions` is a text, not a path."""

    llm: str
    base_url: str | None = None
    instructions: str | None = None
    glossary: Glossary | None = None
    concurrency: int = 8
    timeout: float = 600
    max_tokens: int | None = None
    cache: str | None = None
    max_requests: int | None = None
    results: Sequence[str] = ()
    reject: Reject = refuse  # for the lines of `results`

    DONE: ClassVar[str]  # what becomes of a record
    ASKS_AGAIN: ClassVar[bool] = False  # whether an answer may lead to a second question
    ANSWERS_ARE_TEXTS: ClassVar[bool] = False

    def __post_init__(self) -> None:
        at_most_one(results=self.results, max_requests=self.max_requests is not None)
        check_range("--concurrency", self.concurrency, 1, MAX_CONCURRENCY)
        check_range("--max-requests", self.max_requests, 0)
        check_range("--max-tokens", self.max_tokens, 1)
        if not self.llm or not self.timeout > 0:
            raise UsageError("--llm needs a name, and --timeout a time above 0")
        self._prompt = self._new_prompt()
        self._spending, self._hits = Spending(), 0

    @abstractmethod
    def _new_prompt(self) -> Prompt: ...

    @abstractmethod
    def _survey(self, corpus: Corpus) -> None:
        """Check and spool every record, count them in `Progress`, and choose which to ask about."""

    @abstractmethod
    def _questions(self, position: int, record: Record) -> list[Question]:
        """Those about a record so far. Only the last may lack an answer."""

    @abstractmethod
    def _answered(self, corpus: Corpus, position: int, record: Record) -> Record:
        """The record with what the cache has for it."""

    def _warn(self, corpus: Corpus) -> None:
        if self.glossary is not None:
            self.glossary.warn_if_unused(corpus)
        corpus.warn_if_any(
            corpus.tally(Progress).no_source,
            "records with no source, or one past the token limit, are not read",
        )

    def _answer(self, question: Question) -> Any:
        return self._cache.get(self._prompt.keys(question))

    def run(self, corpus: Corpus) -> None:
        """Write each record with its result."""
        url = None if self.results else _checked_url(self.base_url)
        with self._surveyed(corpus):
            with self._pending(corpus) as pending:
                if url is not None and len(pending):
                    self._ask(corpus, url, pending)
                self._check_any_answered(corpus, pending)
            corpus.replay(lambda position, record: self._answered(corpus, position, record))
        self._warn(corpus)
        counts = corpus.tally(Progress)
        if counts.unanswered:
            why = self._why_unanswered()
            corpus.note(f"warning: records left un{self.DONE}: {counts.unanswered:,}; {why}")
        done = f"records {self.DONE}: {counts.done:,} of {counts.records:,}"
        corpus.report(f"{done}; {self._spending}; cache hits: {self._hits:,}")

    def dry_run(self, corpus: Corpus, write: Callable[[Record], object]) -> str:
        """Give `write` each request that a run would send, and return what they would cost."""
        cost = Spending()
        with self._surveyed(corpus), self._pending(corpus) as pending:
            for question in pending:
                if cost.requests == self.max_requests:
                    break
                request = batch_request(self._prompt, question)
                cost.add_estimate(request["body"], self._prompt.answer_tokens(question))
                write(request)
        self._warn(corpus)
        return f"{cost}, by a rough estimate; cache hits: {self._hits:,}"

    @contextmanager
    def _surveyed(self, corpus: Corpus) -> Iterator[None]:
        """Every record is checked before anything is paid for."""
        corpus.jobs = 1  # a database connection must not cross a fork
        path = self.cache or str(cache_folder() / "judge.sqlite")
        with open_cache(path, self.ANSWERS_ARE_TEXTS) as self._cache:
            for results in self.results:
                read_results(results, self._prompt, self._cache, self._spending, self.reject)
            self._survey(corpus)
            yield

    @contextmanager
    def _pending(self, corpus: Corpus) -> Iterator[Pending]:
        def note(position: int, record: Record) -> tuple[list[Question], Indexed | None]:
            about = (position, record) if self.ASKS_AGAIN else None
            return self._questions(position, record), about

        with open_store() as scratch:
            pending = Pending(scratch)
            for questions, about in corpus.revisit(note):
                is_open = bool(questions) and self._answer(questions[-1]) is None
                if is_open:
                    pending.add(self._prompt.key(questions[-1]), questions[-1], about)
                self._hits += len(questions) - is_open
            yield pending

    def _dialogue(self, question: Question, about: Iterator[Indexed]) -> Iterator[Question]:
        """An answer is checked as it arrives, so that the server never waits for the checks."""
        yield question
        for position, record in about:
            with suppress(RecordError):  # the last pass meets it too, and names its line
                yield from self._questions(position, record)[1:]

    def _ask(self, corpus: Corpus, url: str, pending: Pending) -> None:
        # The client takes a second to load, which a cached run is spared.
        from corank_tools.llm.asking import Asker
        from corank_tools.llm.endpoint import Endpoint

        budget = math.inf if self.max_requests is None else self.max_requests
        total = int(min(len(pending), budget))

        def show_progress(done: int, seconds: float) -> None:
            corpus.time_left(min(done, total), total, seconds)

        dialogues = starmap(self._dialogue, pending.with_records())
        with closing(Endpoint(url, self.timeout)) as endpoint:
            Asker(
                endpoint,
                self._prompt,
                self._cache,
                self._spending,
                budget,
                self._hits > 0,
                self.DONE,
            ).ask_all(dialogues, self.concurrency, show_progress)
        if endpoint.left_out:
            names = " and ".join(sorted(endpoint.left_out))
            corpus.report(f"the server would answer only without {names}")

    def _check_any_answered(self, corpus: Corpus, pending: Pending) -> None:
        if self._hits or any(map(self._answer, pending)):
            return
        if len(pending):
            raise InputError(f"nothing was {self.DONE}: {self._why_unanswered()}")
        if corpus.tally(Progress).no_source:
            raise InputError(f"nothing was {self.DONE}: the model needs each record's source")

    def _why_unanswered(self) -> str:
        causes = [self._spending.causes()] if self._spending.failures else []
        if self.results:
            causes.append(
                "the results lack usable answers to their requests; give the flags that wrote the "
                "requests, and add --requests-out to write those that are missing"
            )
        elif self.max_requests is not None and self._spending.requests >= self.max_requests:
            causes.append("--max-requests was reached, and the same command goes on from there")
        return "; ".join(causes)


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
