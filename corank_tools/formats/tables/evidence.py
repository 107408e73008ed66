"""Check the roles that were guessed from a table's header against its first rows."""

from collections.abc import Container, Sequence
from itertools import pairwise
from statistics import fmean

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.formats.tables.columns import Columns, unused
from corank_tools.text.tokenizers import lowercase_words

PREVIEW_ROWS = 2_000
_SIMILAR = 0.3  # of their words, two translations of one sentence share about this much or more

Cells = list[str]


def check_answers(
    header: Cells, columns: Columns, given: Container[str], rows: list[Cells]
) -> None:
    """Refuse a guessed answer column that is the same for every worker, beside one that is not."""
    key = columns.get("id") or columns.get("source")
    if "text" in given or len(columns.get("text", ())) != 1 or not key:
        return
    segments: dict[str, list[Cells]] = {}
    for cells in rows:
        segments.setdefault(squeezed(cells[key[0]]), []).append(cells)

    def varies(column: int) -> bool:
        return any(len({squeezed(row[column]) for row in own}) > 1 for own in segments.values())

    (answers,) = columns["text"]
    if varies(answers) or header[answers].lower().startswith("answer."):
        return
    others = [i for i in unused(header, columns) if varies(i) and _is_prose([r[i] for r in rows])]
    if others:
        likeliest = max(others, key=lambda i: sum(len(row[i]) for row in rows))
        name, other = header[answers].strip(), header[likeliest].strip()
        raise RecordError(
            f"{name!r} is the same throughout each segment while {other!r} varies; "
            f"give --source {name!r} --text {other!r}, or --text {name!r} if those are the answers"
        )


def _is_prose(cells: Sequence[str]) -> bool:
    """Not ids, numbers or dates."""
    letters, digits = (sum(map(kind, "".join(cells))) for kind in (str.isalpha, str.isdigit))
    return letters > 4 * digits and 2 * sum(map(bool, cells)) > len(cells)


def is_survey(columns: Columns, given: Container[str], rows: list[Cells]) -> bool:
    """Whether each row is a worker and each text column a question, so that columns are alike."""
    texts, workers = columns.get("text", ()), columns.get("translator", ())
    if (
        len(texts) < 2
        or len(workers) > 1
        or "id" in given
        or columns.keys() & {"source", "reference"}
    ):
        return False
    if "id" in columns:  # it may name the response, if no id and no worker comes twice
        named = [*columns["id"], *workers]
        if len(named) != 2 or any(len({row[i] for row in rows}) < len(rows) for i in named):
            return False
    words = [[set(lowercase_words(row[i]).split()) for i in texts] for row in rows]
    across, down = _similarity(words), _similarity(list(zip(*words)))
    if workers and "id" not in columns:
        return across < max(down, _SIMILAR)
    return down > max(2 * across, _SIMILAR)


def _similarity(lines: Sequence[Sequence[set[str]]]) -> float:
    pairs = (pair for line in lines for pair in pairwise(filter(None, line)))
    return fmean([2 * len(a & b) / (len(a) + len(b)) for a, b in pairs] or [0])
