"""Chosen and rejected translations of one prompt, for preference training."""

import re
from dataclasses import dataclass
from typing import Literal

from corank_tools.errors import UsageError
from corank_tools.formats.export import cell_of
from corank_tools.formats.export_rows import ranking
from corank_tools.records import Record

Rejected = Literal["worst", "runner-up"]

_SLOT = re.compile(r"\{\{|\}\}|\{([\w.]+)\}")


@dataclass
class Preferences:
    prompt: str = "{source}"
    min_margin: float = 0
    rejected: Rejected = "worst"
    allow_faults: bool = False

    def __post_init__(self) -> None:
        if not any(_SLOT.findall(self.prompt)):
            raise UsageError("--prompt has no field in it, such as {source}")

    def of(self, record: Record) -> Record | None:
        """None where the segment shows no preference. A winner with a fault is never chosen."""
        ranked = ranking(record)
        if not ranked or ranked[0].get("faults"):
            return None
        margins = ((round(ranked[0]["score"] - each["score"], 9), each) for each in ranked[1:])
        beaten = [
            each
            for margin, each in margins
            if margin > 0
            and margin >= self.min_margin
            and (self.allow_faults or not each.get("faults"))
        ]
        if not beaten:
            return None
        # In one pass, so that braces in a user's text stay text.
        prompt = _SLOT.sub(
            lambda slot: cell_of(record, slot[1]) if slot[1] else slot[0][0], self.prompt
        )
        loser = beaten[-1 if self.rejected == "worst" else 0]
        return {"prompt": prompt, "chosen": ranked[0]["text"], "rejected": loser["text"]}
