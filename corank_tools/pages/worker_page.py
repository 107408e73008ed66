"""worker-report's self-contained HTML page."""

from base64 import b64encode
from collections.abc import Callable, Sequence

from corank_tools.core.records import Json
from corank_tools.pages.figures import aggressiveness_figure, editor_bins_figure
from corank_tools.pages.render import quoted_inputs, render, storage_key
from corank_tools.selection.workers.answers import WorkerAnswer
from corank_tools.selection.workers.edits import EditLog

# Each column's heading, and its meaning for the legend.
_COLUMNS = {
    "count": ("Answers", ""),
    "words": ("Words", ""),
    "blank": ("Blank", ""),
    "rejected": ("Rejected", ""),
    "quality": ("Quality", "agreement with others, from no references; higher is better"),
    "quality_ci": ("95% interval", "the range in which the quality probably lies"),
    "aggressiveness": ("Aggressiveness", "the share of words changed"),
    "ter_gold": ("TER", "the distance from the references; lower is better"),
    "effectiveness": ("Effectiveness", "how far editing lowered that TER; higher is better"),
}
_FLAGS = {
    "barely-edits": "changes next to nothing",
    "makes-worse": "makes translations worse on average",
    "repeats-text": "gave one text for several different sources",
    "copies-source": "often repeats the source",
    "leaves-blank": "often gives no answer",
    "shares-answers": "gives the same answers as other translators unusually often",
    "low-quality": "agrees with the others far less than is usual",
}
_TITLES = {"translator": "Translators", "editor": "Editors"}


def _columns(rows: list[Json]) -> dict[str, tuple[str, str]]:
    return {key: x for key, x in _COLUMNS.items() if any(row.get(key) is not None for row in rows)}


def _as_strings(example: Json) -> Json:
    """JavaScript would round a long numeric id."""
    return {key: str(value) for key, value in example.items() if value is not None}


def _details(row: Json, samples: list[Json], notable: list[WorkerAnswer]) -> Json:
    """A row's details. They include the worker's notable edits, so that a search finds those."""
    name = str(row["worker"])
    edits = [e.example() for e in notable if (e.role, str(e.worker)) == (row["role"], name)]
    samples = samples + [edit for edit in edits if edit not in samples]
    flags = [flag | {"examples": [*map(_as_strings, flag["examples"])]} for flag in row["flags"]]
    return {"name": name, "flags": flags, "samples": [*map(_as_strings, samples)]}


def worker_page(
    rows: list[Json],
    edits: EditLog,
    samples: Callable[[Json], list[Json]],
    inputs: Sequence[str] = (),
) -> str:
    """`samples` gives some answers by the worker of a row. `inputs` are for the command shown."""
    effects, examples = edits.effects(), edits.examples()
    figures = [aggressiveness_figure(effects), editor_bins_figure(effects)] if effects else []
    by_title = {title: [r for r in rows if r["role"] == role] for role, title in _TITLES.items()}
    notable = [edit for own in examples.values() for edit in own]
    data = {
        # A new report on the same work keeps the ticks. Another job's "T1" is someone else.
        "key": storage_key(sorted((str(r["worker"]), r["count"], r["words"]) for r in rows)),
        "inputs": quoted_inputs(inputs),
        "workers": [_details(row, samples(row), notable) for row in rows],
        "edits": [
            (title, [_as_strings(edit.example() | {"worker": edit.worker}) for edit in own])
            for title, own in examples.items()
        ],
    }
    raised = {flag["flag"] for row in rows for flag in row["flags"]}
    return render(
        "workers.html",
        data=data,
        rows=rows,
        tables=[(title, own, _columns(own)) for title, own in by_title.items() if own],
        columns=_columns(rows).values(),
        flags={flag: meaning for flag, meaning in _FLAGS.items() if flag in raised},
        figures=[b64encode(png).decode() for png in figures],
    )
