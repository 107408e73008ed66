"""The table with which ``make clean-corpus`` ends, from the files that it wrote in a folder."""

import json
import sys
from pathlib import Path

from corank_tools.checks.summary import shown
from corank_tools.core.tables import format_table
from corank_tools.export.dedup import JUNK


def removals(folder: Path) -> str:
    checked, copies = (
        json.loads((folder / name).read_bytes()) for name in ("report.json", "duplicates.json")
    )
    with open(folder / "clean.tsv", "rb") as lines:
        kept = sum(1 for _ in lines)
    dropped = {kind: count for kind, count in copies["dropped"].items() if kind != JUNK}
    rest = checked["texts"] - checked["faulty"] - sum(dropped.values()) - kept
    rows: list[list[object]] = [["read", "", checked["texts"], ""]]
    for step, total, counts, examples in (
        ("mt-check", checked["faulty"], checked["faults"], checked["examples"]),
        ("mt-dedup", sum(dropped.values()), dropped, copies["examples"]),
    ):
        rows.append([step, "removed in all", total, ""])
        rows += [["", kind, count, shown(examples[kind][0])] for kind, count in counts.items()]
    rows += [["mt-export", "past the budget, or unfinished", rest, ""], ["kept", "", kept, ""]]
    return format_table(["step", "why", "pairs", "example"], rows)


if __name__ == "__main__":
    print(removals(Path(sys.argv[1])))
