"""worker-report's self-contained HTML page."""

from base64 import b64encode
from collections.abc import Callable
from difflib import SequenceMatcher
from typing import NamedTuple

from corank_tools.metrics.tokenizers import looks_unsegmented
from corank_tools.pages.figures import aggressiveness_figure, editor_bins_figure
from corank_tools.pages.rendering import render
from corank_tools.records import Record
from corank_tools.workers.edits import EditLog

_MAX_MARKED_CHARACTERS = 2_000


class _Column(NamedTuple):
    heading: str
    meaning: str = ""


_COLUMNS = {
    "count": _Column("Answers"),
    "words": _Column("Words"),
    "blank": _Column("Blank"),
    "quality": _Column("Quality", "agreement with others, from no references; higher is better"),
    "quality_ci": _Column("95% interval"),
    "aggressiveness": _Column("Aggressiveness", "the share of words changed"),
    "ter_gold": _Column("TER", "the distance from the references; lower is better"),
    "effectiveness": _Column("Effectiveness", "how far editing lowered that TER; higher is better"),
}


def marked_changes(original: str, edit: str) -> str:
    """HTML that shows the words removed and added."""
    texts = [text[:_MAX_MARKED_CHARACTERS] for text in (original, edit)]
    gap = "" if any(map(looks_unsegmented, texts)) else " "
    old, new = (text.split() if gap else list(text) for text in texts)
    runs = []
    for kind, i, i_end, j, j_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        removed, added = gap.join(old[i:i_end]), gap.join(new[j:j_end])
        runs += [("", added)] if kind == "equal" else [("del", removed), ("ins", added)]
    return render("changes.html", runs=[run for run in runs if run[1]], gap=gap).rstrip("\n")


def _table(title: str, rows: list[Record]) -> Record:
    known = (key for key in _COLUMNS if any(row.get(key) is not None for row in rows))
    return {"title": title, "rows": rows, "columns": {key: _COLUMNS[key] for key in known}}


def worker_page(
    rows: list[Record], edits: EditLog, samples: Callable[[Record], list[Record]] = lambda _: []
) -> str:
    """`samples` gives some answers by the worker of a row."""
    effects, drawings = edits.effects(), (aggressiveness_figure, editor_bins_figure)
    by_title = {
        title: [row | {"samples": samples(row)} for row in rows if row["role"] == role]
        for title, role in (("Translators", "translator"), ("Editors", "editor"))
    }
    return render(
        "workers.html",
        rows=rows,
        tables=[_table(title, own) for title, own in by_title.items() if own],
        figures=[b64encode(draw(effects)).decode() for draw in drawings if effects is not None],
        edits=edits.examples(),
        marked_changes=marked_changes,
    )
