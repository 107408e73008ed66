"""Select the best of several translations, and label MT output from its post-edits.

corank-python(3) describes this interface. It loads on first use, so the commands never pay for it.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from corank_tools.api import (
        Choice,
        InputError,
        RecordError,
        check,
        dedup,
        edit,
        fit,
        judge,
        label,
        load_model,
        predict,
        read,
        score,
        select,
        select_all,
        ter,
    )

__version__ = "0.3.0"
__all__ = [
    "Choice",
    "InputError",
    "RecordError",
    "check",
    "dedup",
    "edit",
    "fit",
    "judge",
    "label",
    "load_model",
    "predict",
    "read",
    "score",
    "select",
    "select_all",
    "ter",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from corank_tools import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
