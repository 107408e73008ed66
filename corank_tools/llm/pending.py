"""The distinct questions that have no answer yet, kept on disk."""

from collections.abc import Iterator

from corank_tools.core.store import Store
from corank_tools.llm.prompt import Question


class Pending:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, key: str, question: Question) -> None:
        self._store.add(key, question)

    def __len__(self) -> int:
        return len(self._store)

    def __iter__(self) -> Iterator[Question]:
        return (Question(*copies[0]) for copies in self._store.groups())
