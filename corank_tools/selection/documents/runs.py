"""Gather a stream of segments into its documents."""

from collections.abc import Callable
from typing import Generic, NamedTuple, Self, TypeVar

from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.records import Record, name_of
from corank_tools.core.stream.corpus import Corpus

Item = TypeVar("Item")

MAX_RUN = 5_000  # segments. A longer document is chosen in parts, which bounds the memory.


class Document(NamedTuple):
    name: str
    language: str | None  # each language's version is a document of its own


def document_of(record: Record) -> Document:
    doc = record.get("doc")
    if doc is not None and type(doc) not in (str, int):
        raise RecordError("doc: expected a string or an integer")
    if (name := name_of(doc)) is None:
        raise RecordError("doc: missing; --by-document needs the name of each segment's document")
    return Document(name, record.get("target_lang"))


class DocumentOrder:
    """Refuses a document that comes back after another."""

    def __init__(self) -> None:
        self._current: str | None = None
        self._open: set[Document] = set()
        self._ended: set[Document] = set()

    def starts_anew(self, document: Document) -> bool:
        if document in self._ended:
            raise RecordError(
                f"doc: {document.name!r} comes back after another document; --by-document needs "
                "each one's segments together, as jq -sc 'sort_by(.doc)[]' puts them"
            )
        if is_new := document.name != self._current:
            self._ended |= self._open
            self._current, self._open = document.name, set()
        self._open.add(document)
        return is_new


def gather_in_order(
    corpus: Corpus, measure: Callable[[Record], Item], absorb: Callable[[Item], object]
) -> None:
    """`Corpus.gather` with a spool, which refuses what `Runs` would before anything is written."""
    order = DocumentOrder()

    def checked(measured: tuple[Document, Item]) -> None:
        order.starts_anew(measured[0])
        absorb(measured[1])

    corpus.gather(lambda record: (document_of(record), measure(record)), checked, spool=True)


class Runs(Generic[Item]):
    """Holds one document's items, and hands them over when the next document starts."""

    def __init__(self, finish: Callable[[list[Item]], None]) -> None:
        self._finish, self._order = finish, DocumentOrder()
        self._name = ""
        self._items: list[Item] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self._flush()

    def add(self, record: Record, item: Item) -> None:
        document = document_of(record)
        if self._order.starts_anew(document) or len(self._items) == MAX_RUN:
            self._flush()
        self._name = document.name
        self._items.append(item)

    def _flush(self) -> None:
        items, self._items = self._items, []
        try:
            if items:
                self._finish(items)
        except RecordError as error:  # or the next document's first line would be blamed
            raise InputError(f"doc {self._name!r}: {error}") from None
