"""Select the best of several translations, label MT from its post-edits, and clean corpora.

corank-python(3) describes this interface. It loads on first use, so the commands never pay for it.
"""

# ruff: noqa: F403, F405
from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"
__all__ = [
    "Candidate",
    "Choice",
    "InputError",
    "Pair",
    "Record",
    "RecordError",
    "Results",
    "Segment",
    "Selected",
    "Verdict",
    "check",
    "corank",
    "dedup",
    "edit",
    "export",
    "fit",
    "judge",
    "label",
    "lazy",
    "load_model",
    "predict",
    "read",
    "score",
    "select",
    "select_all",
    "ter",
    "verdict",
    "workers",
    "write",
]

if TYPE_CHECKING:
    from corank_tools.api import *
    from corank_tools.core.errors import InputError, RecordError
    from corank_tools.core.schema import Candidate, Pair, Record, Segment, Selected
else:  # hidden from type checkers, so that they see a misspelt name

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        schema = import_module("corank_tools.core.schema")
        return getattr(schema, name, None) or getattr(import_module("corank_tools.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
