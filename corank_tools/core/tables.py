"""Rows as a plain table, which reads the same on a terminal and as Markdown."""

from collections.abc import Sequence

from rich.cells import cell_len

from corank_tools.core.records import Json
from corank_tools.core.stream.messages import printable


def format_table(header: Sequence[str], rows: Sequence[Sequence[object]], digits: int = 2) -> str:
    """Numbers go to the right, floats with `digits` decimals. None is an empty cell."""

    def serialize(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.{digits}f}"
        return "" if value is None else printable(str(value))

    cells = [list(header), *([serialize(value) for value in row] for row in rows)]
    widths = [max(3, *map(cell_len, column)) for column in zip(*cells)]
    numeric = [any(isinstance(row[i], int | float) for row in rows) for i in range(len(header))]

    def line(row: Sequence[str]) -> str:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths)]
        padded = [
            gap + cell if right else cell + gap for cell, gap, right in zip(row, gaps, numeric)
        ]
        return f"| {' | '.join(padded)} |\n"

    rule = ["-" * (width - 1) + (":" if right else "-") for width, right in zip(widths, numeric)]
    return "".join(map(line, [cells[0], rule, *cells[1:]]))


def score_table(rows: list[Json]) -> str:
    """bleu-eval's rows, with the signatures once beneath them."""
    signatures = [key for key in rows[0] if key.endswith("signature")]
    header = [key for key in rows[0] if key not in signatures]

    def cell(row: Json, key: str) -> object:
        if type(row[key]) is dict:  # a group by several fields
            return " / ".join("" if value is None else str(value) for value in row[key].values())
        return f"{row[key]:.3f}" if key.endswith("p_value") and row[key] is not None else row[key]

    footer = dict.fromkeys(f"{row[key]}\n" for key in signatures for row in rows if row[key])
    body = format_table(header, [[cell(row, key) for key in header] for row in rows])
    return "".join([body, "\n", *footer])


def worker_table(rows: list[Json]) -> str:
    """worker-report's rows, with each flag's evidence beneath them."""
    keys = (
        "worker",
        "role",
        "count",
        "words",
        "blank",
        "rejected",
        "quality",
        "aggressiveness",
        "ter_gold",
        "effectiveness",
    )
    header = [key for key in keys if any(row.get(key) is not None for row in rows)]
    cells = [
        [
            str(row["worker"]),
            *map(row.get, header[1:]),
            " ".join(flag["flag"] for flag in row["flags"]),
        ]
        for row in rows
    ]
    evidence = "".join(
        f"{printable(str(row['worker']))} ({row['role']}): {flag['evidence']}\n"
        for row in rows
        for flag in row["flags"]
    )
    return format_table([*header, "flags"], cells, digits=3) + (evidence and f"\n{evidence}")
