"""worker-report's self-contained HTML page."""

from base64 import b64encode
from difflib import SequenceMatcher

from corank_tools.metrics.tokenizers import looks_unsegmented
from corank_tools.pages.figures import aggressiveness_figure, editor_bins_figure
from corank_tools.pages.rendering import render
from corank_tools.records import Record
from corank_tools.workers.edits import EditLog

_MAX_MARKED_CHARACTERS = 2_000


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


def worker_page(rows: list[Record], edits: EditLog) -> str:
    effects = edits.effects()
    drawings = (aggressiveness_figure, editor_bins_figure)
    return render(
        "workers.html",
        rows=[row | {"anchor": f"worker-{place}"} for place, row in enumerate(rows)],
        figures=[b64encode(draw(effects)).decode() for draw in drawings if effects is not None],
        edits=edits.examples(),
        marked_changes=marked_changes,
    )
