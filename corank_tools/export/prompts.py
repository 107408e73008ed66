"""A prompt's template, and the messages of a chat."""

import re

from corank_tools.core.errors import UsageError
from corank_tools.core.records import Record
from corank_tools.export.fields import cell_of

_SLOT = re.compile(r"\{\{|\}\}|\{([\w.]+)\}")


def check_template(template: str) -> None:
    if not any(_SLOT.findall(template)):
        raise UsageError("--prompt has no field in it, such as {source}")


def filled(template: str, record: Record) -> str:
    """In one pass, so that braces in a user's text stay text."""
    return _SLOT.sub(lambda slot: cell_of(record, slot[1]) if slot[1] else slot[0][0], template)


def message(role: str, text: str) -> Record:
    return {"role": role, "content": text}
