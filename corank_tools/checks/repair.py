"""Mending a text whose translation is there, under a wrapper or in the wrong encoding."""

from corank_tools.checks.rules.garbled import may_be_mojibake, ungarbled
from corank_tools.checks.rules.leftovers import may_have_leftovers, without_leftovers
from corank_tools.checks.rules.wrappers import Task, may_be_wrapped, unwrapped
from corank_tools.core.records import Record
from corank_tools.text.languages import base_of
from corank_tools.text.markup import has_markup

_MOST_LAYERS = 30


def repaired(text: str, record: Record) -> str:
    """A text with nothing to mend is returned as it is, and so is any that this has returned."""
    source = record.get("source") or ""
    if not (may_be_wrapped(text) or may_be_mojibake(text) or may_have_leftovers(text)):
        return text
    task = Task(source, base_of(record.get("source_lang")), base_of(record.get("target_lang")))
    mended, was_wrapped = text, False
    for _ in range(_MOST_LAYERS):
        decoded = ungarbled(mended, source, task.target_lang)
        if source and not has_markup(record):  # there, an escape is the format's own
            decoded = without_leftovers(decoded, source)
        inner = unwrapped(decoded, task, was_wrapped)
        if inner is None and decoded == mended:
            return mended
        mended = decoded if inner is None else _spaced_as(source, inner)
        was_wrapped |= inner is not None
    return text  # so many layers are no plain wrapper


def _spaced_as(source: str, text: str) -> str:
    """A message's final newline, or a prompt's final space, went with the wrapper."""
    is_prompt = source.endswith((": ", "? ", "> "))
    return text + " " * is_prompt + "\n" * (len(source) - len(source.rstrip("\n")))
