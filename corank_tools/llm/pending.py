"""The distinct questions that have no answer yet, kept on disk."""

import pickle
from collections.abc import Iterator

from corank_tools.core.records import Record
from corank_tools.core.store import Store
from corank_tools.llm.prompt import Question

Placed = tuple[int, Record]  # a record, after its position


class Pending:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, key: str, question: Question, about: Placed | None) -> None:
        # A record from Python may hold values that JSON would change.
        self._store.add(key, [question, about and pickle.dumps(about).hex()])

    def __len__(self) -> int:
        return len(self._store)

    def __iter__(self) -> Iterator[Question]:
        return (question for question, _ in self.with_records())

    def with_records(self) -> Iterator[tuple[Question, Iterator[Placed]]]:
        """Each question, with the records that were kept beside it."""
        for copies in self._store.groups():
            kept = (pickle.loads(bytes.fromhex(about)) for _, about in copies if about)
            yield Question(*copies[0][0]), kept
