import os
from typing import Annotated

from corank_tools.commands.common import command
from corank_tools.commands.flags import flag, output_file, output_folder
from corank_tools.core.errors import blame
from corank_tools.core.stream.engine import Stream
from corank_tools.core.tables import worker_table
from corank_tools.selection.workers.edits import EditLog
from corank_tools.selection.workers.report import WorkerReport

_FIGURES = ("figure1.png", "figure2.png")


@command("worker-report --table --html workers.html crowd.jsonl")
def worker_report(
    stream: Stream,
    table: Annotated[bool, flag("Print a table, not JSONL.")] = False,
    html: Annotated[str | None, output_file("Also write a self-contained page.")] = None,
    figures: Annotated[
        str | None, output_folder("Also write figure1.png and figure2.png.", _FIGURES)
    ] = None,
) -> None:
    """Report on each translator and editor, and flag work that deserves a look."""
    stream.writes_jsonl = not table
    edits = EditLog()
    report = WorkerReport(stream, edits if html or figures else None)
    rows = report.rows
    if html is not None:
        from corank_tools.pages.worker_page import worker_page

        stream.save(html, [worker_page(rows, edits, report.samples, stream.paths).encode()])
    if figures is not None:
        _write_figures(stream, figures, edits)
    if table and rows:
        stream.output.write(worker_table(rows).encode())
    else:
        stream.write(rows)


def _write_figures(stream: Stream, folder: str, edits: EditLog) -> None:
    from corank_tools.pages.figures import aggressiveness_figure, editor_bins_figure

    effects = edits.effects()
    if effects is None:
        stream.note("warning: no figures, since no edit has references or another translation")
        return
    with blame(folder):
        os.makedirs(folder, exist_ok=True)
    for name, draw in zip(_FIGURES, (aggressiveness_figure, editor_bins_figure)):
        stream.save(os.path.join(folder, name), [draw(effects)])
