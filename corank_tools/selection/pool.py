"""What a selector may see of a segment, and how its choice is written back."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from typing import Any, NamedTuple

from corank_tools.core.lineage import trace_lineage
from corank_tools.core.normalization import canonical
from corank_tools.core.records import Json, Record, candidates_of, is_usable, name_of
from corank_tools.core.states import is_rejected, is_unfinished
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.stream.text_files import Source
from corank_tools.text.markup import has_markup, normalizer, without_tags

SCORE_DIGITS = 9
_SCORE_FORMAT = f"%.{SCORE_DIGITS}g"

Authors = tuple[str | None, str | None]  # translator, editor
ANONYMOUS: Authors = (None, None)


class Pool(NamedTuple):
    """The candidates that compete. It has no references, so no selector can peek at them."""

    indices: list[int]  # into the record's candidates
    texts: list[str]  # as they are compared: canonical, and without tags
    translators: list[str | None]
    editors: list[str | None]
    is_edit: list[bool]
    originals: list[int | None]  # into this pool
    families: list[int]

    @property
    def authors(self) -> list[Authors]:
        return list(zip(self.translators, self.editors))

    def as_written(self, record: Record) -> "Pool":
        """This pool with its texts as the record has them, tags included."""
        return self._replace(texts=[record["candidates"][i]["text"] for i in self.indices])

    def only(self, kept: Sequence[int]) -> "Pool":
        """The pool of the candidates at these indices in it."""
        new_index: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
        originals = [new_index.get(original) for original in self.originals]
        columns: tuple[list[Any], ...] = self._replace(originals=originals)
        return Pool(*([column[i] for i in kept] for column in columns))

    def where(self, flags: Iterable[object]) -> "Pool":
        """The pool of the candidates whose flag is true."""
        kept = [i for i, flag in enumerate(flags) if flag]
        return self if len(kept) == len(self.indices) else self.only(kept)

    def candidates(self, record: Record) -> list[Record]:
        return [record["candidates"][index] for index in self.indices]


Viewer = Callable[[Record], Pool]


def pool_of(record: Record) -> Pool:
    """Validate a segment, and return its candidates that are not blank."""
    candidates = candidates_of(record)
    texts = [candidate["text"] for candidate in candidates]
    pool = Pool(list(range(len(texts))), texts, *trace_lineage(candidates))
    pool = pool.where(map(is_usable, texts))
    if has_markup(record):  # a text that has only tags keeps them
        pool.texts[:] = [bare if is_usable(bare := without_tags(t)) else t for t in pool.texts]
    pool.texts[:] = map(canonical, pool.texts)
    return pool


def competing(record: Record, unedited: bool = False, excluded: Set[str] = frozenset()) -> Pool:
    """A selector's pool. It has no rejected texts, and has drafts only if nothing is finished."""
    pool = pool_of(record)
    if unedited:
        pool = pool.where(not is_edit for is_edit in pool.is_edit)
    if excluded:
        pool = pool.where(map(excluded.isdisjoint, pool.authors))
    candidates = pool.candidates(record)
    is_finished = [not is_unfinished(each) for each in candidates]
    return pool.where(is_finished if any(is_finished) else (not is_rejected(c) for c in candidates))


@contextmanager
def excluding(corpus: Corpus, unedited: bool, names: Iterable[str] | None) -> Iterator[Viewer]:
    """`competing` under these flags. It warns at the end if the names matched nobody."""
    excluded = frozenset(names or ())

    def view(record: Record) -> Pool:
        pool = competing(record, unedited, excluded)
        if excluded:
            candidates = record["candidates"]
            authors = (name for c in candidates for name in (c.get("translator"), c.get("editor")))
            corpus.counts["excluded"] += not excluded.isdisjoint(map(name_of, authors))
        return pool

    yield view
    if names is not None and corpus.passed and not corpus.counts["excluded"]:
        corpus.note("warning: --exclude-workers matches no translator or editor, so none is hidden")


def source_of(record: Record) -> str:
    """The source, normalized like a pool's texts. It is empty where there is none."""
    return normalizer(record)(record.get("source") or "")


def read_worker_names(path: str) -> list[str]:
    """One name a line. Each is listed with and without the spaces around it."""
    names = Source.of(path).read().split("\n")
    return [*names, *map(str.strip, names)]


def rounded(score: float) -> float:
    """Drop the digits that depend on the order of a sum. Adding 0 turns -0 into 0."""
    return float(_SCORE_FORMAT % score) + 0.0


def winner(scores: Sequence[float]) -> int:
    """The index of the best rounded score. A tie goes to the earlier."""
    return scores.index(max(scores))


def select(
    record: Record,
    indices: Sequence[int],
    scores: Sequence[float],
    by: str,
    reasons: Sequence[Json] | None = None,
) -> Record:
    """Give the indexed candidates their scores and the record its ``selected``, in place."""
    candidates = record["candidates"]
    for candidate in candidates:
        if candidate.pop("score", None) is not None and type(candidate.get("because")) is dict:
            del candidate["because"]  # it explained that score
    final = [rounded(score) for score in scores]
    for index, score in zip(indices, final, strict=True):
        candidates[index]["score"] = score
    for index, because in zip(indices, reasons or ()):
        candidates[index]["because"] = because
    if final:
        best = indices[winner(final)]
        record["selected"] = {**candidates[best], "index": best, "by": by}
    else:
        record["selected"] = {"text": None, "index": None, "by": by}
    return record
