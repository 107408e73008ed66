"""A share, as users write one."""

import math

from corank_tools.core.errors import UsageError


def share_in(flag: str, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = math.nan
    if not 0 <= share <= 1:
        raise UsageError(f"{flag} takes a share such as 10% or 0.1, not {text!r}")
    return share


def size_of_share(share: float, total: int) -> int:
    """Rounded, but a share of something is never nothing."""
    return max(math.floor(share * total + 0.5), bool(share and total))
