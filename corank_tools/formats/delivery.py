"""What a record hands back to a translator's file: a text, what to do with it, and why."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, text_field
from corank_tools.text.languages import best_matches, language_of

Route = Literal["accept", "edit", "retranslate"]  # from the most finished to the least

AUTHOR = "corank-tools"  # of the notes, so that a second run replaces the first's
# What became of a record, where it is not one of the routes.
UNCHANGED, LOCKED, FINISHED, NO_TEXT = "unchanged", "locked", "finished", "no text"


class Delivery(NamedTuple):
    record: Record
    text: str  # empty where the route is "retranslate"
    route: Route
    note: str  # empty where no command has judged the text
    codes: Any = None  # its `target_codes`
    is_news: bool = True  # false where the note says only what the file did

    def doubted(self, reason: str) -> "Delivery":
        """For what only the file knows, such as that its format cannot take the text."""
        note = "; ".join(["route: edit", *self.note.split("; ")[1:], reason])
        return self._replace(route="edit", note=note)


Deliver = Callable[[Delivery], str]  # says what became of it


def source_of(record: Record) -> str:
    """As the job has it, which is not what mt-check --repair made of it."""
    return text_field(record, "unrepaired_source" if "unrepaired_source" in record else "source")


def check_language(record: Record, expected: str | None) -> None:
    """Jobs into several languages have the same ids and sources."""
    stated = record.get("target_lang")
    if not stated or not expected or stated == expected:
        return
    if language_of(stated) and language_of(expected) and not best_matches(stated, [expected]):
        raise RecordError(f"target_lang: the record's is {stated!r}, and the job's {expected!r}")


def is_persons_edit(record: Record, text: str) -> bool:
    return text == record.get("post_edit") and "machine_edit" not in record
