"""The answers that several rounds of a job, or several downloads of a batch, have for a segment."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record, name_of
from corank_tools.core.states import APPROVED, is_rejected


def _authors(answer: Record) -> tuple[str | None, str | None]:
    return name_of(answer.get("translator")), name_of(answer.get("editor"))


def _identity(answer: Record) -> tuple[str | None, ...] | None:
    """None for a nameless answer, which may be anyone's."""
    names = list(_authors(answer))
    if not any(names) and (name := name_of(answer.get("id"))) is not None:
        names.append(name)
    original = name_of(answer.get("edit_of"))
    return (*names, original, squeezed(answer["text"])) if any(names) else None


def decision_in(copies: list[Record]) -> Record:
    """The ``state`` that holds for all copies of an answer, whatever their order.

    An explicit approval lifts a rejection, since a platform lets a requester reverse a rejection
    but not an approval. A copy with neither is an older download.
    """
    decided = [each for each in copies if each.get("state") == APPROVED]
    decided = decided or list(filter(is_rejected, copies))
    return {"state": decided[-1].get("state")} if decided else {}


class Answers:
    """A segment's candidates. An answer that comes again counts once, with the later fields."""

    def __init__(self) -> None:
        self._candidates: list[Record] = []
        self._by_identity: dict[tuple[str | None, ...], Record] = {}
        self._ids: set[str | None] = set()
        self._suffixes: dict[str, Iterator[int]] = defaultdict(lambda: count(2))

    def add(self, later: list[Record], has_own_ids: bool = False) -> None:
        """With `has_own_ids`, ids mean nothing outside their round, so those that clash change."""
        repeated = self._nameless_repeats(later) if has_own_ids else {}
        new_ids: dict[str | None, object] = {}
        may_clash = has_own_ids and bool(self._candidates)
        for each in sorted(later, key=lambda answer: answer.get("edit_of") is not None):
            if name_of(each.get("edit_of")) in new_ids:
                each["edit_of"] = new_ids[name_of(each["edit_of"])]
            name, identity = name_of(each.get("id")), _identity(each)
            same = repeated.get(id(each)) or (identity and self._by_identity.get(identity))
            if same and name is not None and same.get("id") is not None:
                each["id"] = new_ids[name] = same["id"]
            elif may_clash and name is not None and name in self._ids:
                names = (f"{name}.{number}" for number in self._suffixes[name])
                each["id"] = new_ids[name] = next(x for x in names if x not in self._ids)
            if same:
                repeated[id(each)] = same
                same |= each | {"text": same["text"]} | decision_in([same, each])
            self._ids.add(name_of(each.get("id")))
        new = [each for each in later if id(each) not in repeated]
        self._candidates += new
        self._by_identity |= {key: each for each in new if (key := _identity(each))}

    def _nameless_repeats(self, later: list[Record]) -> dict[int, Record]:
        """Nameless answers repeat the known ones only if the round starts with all of those."""
        pairs = list(zip(self._candidates, later))
        if len(pairs) < len(self._candidates) or any(a["text"] != b["text"] for a, b in pairs):
            return {}
        return {id(new): old for old, new in pairs if _identity(new) is None}

    def candidates(self) -> list[Record]:
        """Copies that stay apart, as nameless ones do, still share a decision."""
        if any(map(is_rejected, self._candidates)):
            copies = defaultdict(list)
            for each in self._candidates:
                copies[_authors(each), squeezed(each["text"])].append(each)
            for (authors, _), group in copies.items():
                # Another nameless worker's approval lifts no rejection.
                decision = decision_in(group if any(authors) else list(filter(is_rejected, group)))
                for each in group:
                    if each.get("state") != APPROVED:
                        each |= decision
        return self._candidates
