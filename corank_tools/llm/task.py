"""What mt-judge and mt-edit share: validate the records, request what the cache lacks, write."""

import math
import os
import pickle
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar
from urllib.parse import urlsplit

from corank_tools.checks.terms.glossary import Glossary
from corank_tools.core.cache_folder import cache_folder
from corank_tools.core.errors import InputError, RecordError, UsageError, at_most_one
from corank_tools.core.records import Record
from corank_tools.core.store import Store, open_store
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.translations import checked_translations
from corank_tools.formats.lines import Reject, refuse
from corank_tools.llm.batch import batch_request, read_results
from corank_tools.llm.cache import Cache
from corank_tools.llm.prompts import Prompt, Question, rough_tokens
from corank_tools.llm.usage import Usage

_MAX_CONCURRENCY = 1_000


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

    PROMPT: ClassVar[type[Prompt]]
    ASKS_AGAIN: ClassVar[bool] = False  # whether an answer may lead to a second question

    def __post_init__(self) -> None:
        at_most_one(results=self.results, max_requests=self.max_requests is not None)
        check_range("--concurrency", self.concurrency, 1, _MAX_CONCURRENCY)
        check_range("--max-requests", self.max_requests, 0)
        check_range("--max-tokens", self.max_tokens, 1)
        if not self.llm or not self.timeout > 0:
            raise UsageError("--llm needs a name, and --timeout a time above 0")
        self._prompt = self.PROMPT(self.llm, self.instructions, self.max_tokens)
        self._usage, self._counts = Usage(), Counter[str]()

    @abstractmethod
    def _choose_records(self, corpus: Corpus) -> None:
        """Validate, spool and count every record, and choose those to ask about."""

    @abstractmethod
    def _questions(self, position: int, record: Record) -> list[Question]:
        """The questions about a record so far. Only the last may lack an answer."""

    @abstractmethod
    def _with_answer(self, position: int, record: Record) -> Record:
        """Write the cached answer into the record, and count it as "done" or "unanswered"."""

    def run(self, corpus: Corpus) -> None:
        """Write each record with its result."""
        url, counts = None if self.results else _checked_url(self.base_url), self._counts
        with self._pending(corpus) as pending:
            if url is not None and len(pending):
                self._ask(corpus, url, pending)
            self._check_any_answered(pending)
            corpus.replay(self._with_answer)
        self._warn(corpus)
        if counts["unanswered"]:
            left = f"records left un{self.PROMPT.DONE}: {counts['unanswered']:,}"
            corpus.note(f"warning: {left}; {self._why_unanswered()}")
        done = f"records {self.PROMPT.DONE}: {counts['done']:,} of {counts['records']:,}"
        corpus.note(f"{done}; {self._usage}; cache hits: {counts['hits']:,}")

    def dry_run(self, corpus: Corpus, write: Callable[[Record], object]) -> str:
        """Give `write` each request that a run would send, and return what they would cost."""
        estimate = Usage()
        with self._pending(corpus) as pending:
            for question in islice(_distinct(pending), self.max_requests):
                request = batch_request(self._prompt, question)
                sent = sum(rough_tokens(each["content"]) for each in request["body"]["messages"])
                estimate.add(sent, self._prompt.answer_tokens(question))
                write(request)
        self._warn(corpus)
        return f"{estimate}, by a rough estimate; cache hits: {self._counts['hits']:,}"

    @contextmanager
    def _pending(self, corpus: Corpus) -> Iterator[Store]:
        """Validate every record before anything is paid for, and store the open questions."""

        def with_questions(position: int, record: Record) -> tuple[int, Record, list[Question]]:
            return position, record, self._questions(position, record)

        corpus.jobs = 1  # a database connection must not cross a fork
        path = self.cache or str(cache_folder() / "judge.sqlite")
        self._cache = Cache(path, self.PROMPT.ANSWERS_ARE_TEXTS)
        with closing(self._cache), open_store() as pending:
            for results in self.results:
                read_results(results, self._prompt, self._cache, self._usage, self.reject)
            self._choose_records(corpus)
            for position, record, questions in corpus.revisit(with_questions):
                if is_open := bool(questions) and self._answer(questions[-1]) is None:
                    # Pickled, since a record from Python may hold values that JSON would change.
                    pickled = pickle.dumps((position, record)).hex() if self.ASKS_AGAIN else None
                    pending.add(self._prompt.key(questions[-1]), [questions[-1], pickled])
                self._counts["hits"] += len(questions) - is_open
            yield pending

    def _add_terms(self, record: Record, corpus: Corpus | None = None) -> Record:
        if self.glossary is not None:
            checked_translations(record)
            self.glossary.add_terms(record, corpus)
        return record

    def _answer(self, question: Question) -> Any:
        return self._cache.get(self._prompt.keys(question))

    def _with_follow_ups(self, copies: list[Any]) -> Iterator[Question]:
        """Yield a pending question, and then what its answer leads to in each of its records."""
        yield Question(*copies[0][0])
        for _, pickled in copies if self.ASKS_AGAIN else ():
            with suppress(RecordError):  # the last pass raises it too, with its line number
                yield from self._questions(*pickle.loads(bytes.fromhex(pickled)))[1:]

    def _ask(self, corpus: Corpus, url: str, pending: Store) -> None:
        # The openai package takes a second to load, so a cached run does not import it.
        from corank_tools.llm.client import Endpoint, RequestPool

        budget = math.inf if self.max_requests is None else self.max_requests
        total, chains = int(min(len(pending), budget)), map(self._with_follow_ups, pending.groups())
        with closing(Endpoint(url, self.timeout)) as endpoint:
            pool = RequestPool(endpoint, self._prompt, self._cache, self._usage, budget)
            pool.has_answers = self._counts["hits"] > 0
            pool.run(chains, self.concurrency, total, corpus.time_left)
        if endpoint.left_out:
            names = " and ".join(sorted(endpoint.left_out))
            corpus.note(f"the server would answer only without {names}")

    def _check_any_answered(self, pending: Store) -> None:
        if self._counts["hits"] or any(map(self._answer, _distinct(pending))):
            return
        if len(pending) or self._counts["no source"]:
            why = self._why_unanswered() if len(pending) else "the model needs each record's source"
            raise InputError(f"nothing was {self.PROMPT.DONE}: {why}")

    def _why_unanswered(self) -> str:
        causes = [self._usage.causes()] if self._usage.failures else []
        if self.results:
            causes.append(
                "the results lack usable answers to their requests; give the flags that wrote the "
                "requests, and add --requests-out to write those that are missing"
            )
        elif self.max_requests is not None and self._usage.requests >= self.max_requests:
            causes.append("--max-requests was reached, and the same command goes on from there")
        return "; ".join(causes)

    def _warn(self, corpus: Corpus) -> None:
        if self.glossary is not None:
            self.glossary.warn_if_unused(corpus)
        warning = "records with no source, or one past the token limit, are not read"
        corpus.warn_if_any(self._counts["no source"], warning)


def _distinct(pending: Store) -> Iterator[Question]:
    return (Question(*copies[0][0]) for copies in pending.groups())


def _checked_url(given: str | None) -> str:
    """There is no default, so that users' text goes only where they send it."""
    url = (given or os.environ.get("OPENAI_BASE_URL", "")).strip()
    if not url:
        raise UsageError("name the server with --base-url or OPENAI_BASE_URL; there is no default")
    with suppress(ValueError):
        parts = urlsplit(url)
        is_http = parts.scheme in ("http", "https") and url.isprintable()
        if is_http and parts.hostname and parts.port != 0:
            return url
    raise UsageError("--base-url is an address such as http://localhost:8000/v1")
