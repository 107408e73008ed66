"""Decide which of a table's columns has each role, from the flags, the header and the rows."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import chain, pairwise
from statistics import fmean

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.text.tokenizers import lowercase_words

Cells = list[str]
Columns = dict[str, list[int]]  # the column indices of each role
Names = Mapping[str, Sequence[str]]  # the column names or globs of each role

REVIEW_ROLES = ("state", "review")  # a table of pairs passes these through
_MOST_LISTED = 8
_SIMILAR = 0.3  # two translations of one sentence share at least about this much of their words
_WORKER = ["worker", "workerid", "worker_id", "assignment:worker_id", "performer", "performer_id"]
# Tried in order where no flag names a role: ours, crowd-kit's and Mechanical Turk's.
USUAL_NAMES = {
    "id": ["id", "segment_id", "task"],
    "source": ["source"],
    "text": ["text", "translation"],
    "translator": ["translator", *_WORKER],
    "editor": ["editor"],
    "edit_of": ["edit_of"],
    "candidate_id": ["candidate_id"],
    "reference": ["reference", "references", "reference_[0-9]*", "reference[0-9]*", "true_text"],
    "mt": ["mt"],
    "post_edit": ["post_edit"],
    "source_lang": ["source_lang"],
    "target_lang": ["target_lang"],
    "assignment_status": ["assignmentstatus", "assignment:status"],
}


def _normalized(name: str) -> str:
    return " ".join(name.strip(' "\ufeff').split()).casefold()


def _without_separators(name: str) -> str:
    return re.sub("[-_ \u2010-\u2013]", "", name)


def _natural_order(name: str) -> list[str | int]:
    return [int(part) if i % 2 else part for i, part in enumerate(re.split("([0-9]{1,9})", name))]


def matching(header: Cells, pattern: str) -> list[int]:
    """The columns with this name, or else those that match it as a glob, in the order x1, x2, x10.

    If there are none, spaces, hyphens and underscores are ignored: "Post Edit" is post_edit.
    """
    names, wanted = [_normalized(name) for name in header], _normalized(pattern)
    loose = wanted if "[" in wanted else _without_separators(wanted)
    for forms, name in ((names, wanted), (list(map(_without_separators, names)), loose)):
        exact = [i for i, other in enumerate(forms) if other == name]
        globbed = (i for i, other in enumerate(forms) if other and fnmatchcase(other, name))
        if found := exact or sorted(globbed, key=lambda i: _natural_order(names[i])):
            return found
    # Mechanical Turk's Answer.taskAnswers has been expanded into a column for each answer.
    return matching(header, "answer.*") if wanted == "answer.taskanswers" else []


def _matching_any(header: Cells, patterns: Sequence[str]) -> set[int]:
    return {i for pattern in patterns for i in matching(header, pattern)}


def _turk_series(header: Cells, prefix: str) -> list[int]:
    """A Mechanical Turk batch's Input.x1, Input.x2, ..., if it has just one such series."""
    found = matching(header, f"{prefix}.*")
    return found if len({_normalized(header[i]).rstrip("0123456789") for i in found}) == 1 else []


def _unused(header: Cells, columns: Columns) -> list[int]:
    used = set(chain(*columns.values()))
    return [i for i, name in enumerate(header) if i not in used and name.strip()]


def _error(advice: str, header: Cells) -> RecordError:
    names = [name.strip()[:40] for name in header if name.strip()]
    ellipsis = ", ..." if len(names) > 60 else ""
    return RecordError(f"{advice}; the columns are {', '.join(map(repr, names[:60]))}{ellipsis}")


def _resolve(header: Cells, given: Names, usual: Names, flag_prefix: str = "") -> Columns:
    """Find the columns named in `given`, then the usual ones for the other roles."""
    columns: Columns = {}
    for role, patterns in given.items():
        for pattern in patterns:
            if not (found := matching(header, pattern)):
                flag = f"--{flag_prefix}{role.replace('_', '-')}"
                raise _error(f"{flag}: no column is named {pattern!r}", header)
            columns.setdefault(role, []).extend(found)
    taken = {i for role, found in columns.items() if not role.startswith("keep") for i in found}
    for role, names in usual.items():
        options = ([i for i in matching(header, name) if i not in taken] for name in names)
        if role.startswith(("reference", "keep")):
            columns.setdefault(role, list(dict.fromkeys(chain(*options))))
        else:
            columns.setdefault(role, next(filter(None, options), []))
    return {role: found for role, found in columns.items() if found}


def main_columns(header: Cells, given: Names) -> Columns:
    """The columns of a table of translations. It holds pairs if they include mt or post_edit."""
    columns = _resolve(header, given, USUAL_NAMES)
    if "text" not in given and "mt" not in given:
        _check_unambiguous(header, columns, given)
    if ("mt" in columns or "post_edit" in columns) and "text" not in given:
        worker = columns.get("translator") if "translator" not in given else None
        is_editor = worker and worker != matching(header, "translator")
        if is_editor and "editor" not in columns and "post_edit" in columns:
            columns["editor"] = columns.pop("translator")
        free = _unused(header, columns)
        columns |= {x: [i for i in matching(header, x) if i in free] for x in REVIEW_ROLES}
        return {x: found for x, found in columns.items() if found and x not in ("text", "edit_of")}

    columns = {role: found for role, found in columns.items() if role not in ("mt", "post_edit")}
    if not columns.setdefault("text", _turk_series(header, "answer")):
        raise _error("name the column of answers with --text (or --mt)", header)
    slots = len(columns["text"])
    if "source" not in columns and "id" not in given:
        if len(inputs := _turk_series(header, "input")) in (1, slots):
            columns["source"] = inputs
        elif matching(header, "input.*") if slots > 1 else "id" not in columns:
            raise _error("name the segments' column with --id or --source", header)
    if len(columns.get("id", ())) == 1 < len(columns.get("source", ())):
        if "id" in given:
            advice = "a row has several sources, so it needs as many --id columns, or none"
            raise _error(advice, header)
        del columns["id"]  # it identifies the row, not its sentences
    return columns


def _check_unambiguous(header: Cells, columns: Columns, given: Names) -> None:
    """With neither --text nor --mt, the header must show which column has the translations."""
    taken = {i for role in given for i in columns[role]}
    answers = _matching_any(header, [*USUAL_NAMES["text"], "mt"]) - taken
    if len({header[i].strip().lower() for i in answers}) > 1:
        advice = "several columns could be the answers, so name one with --text or --mt"
        raise _error(advice, header)
    if "post_edit" in columns and "mt" not in columns:
        others = {*_unused(header, columns)} - _matching_any(header, REVIEW_ROLES)
        if "text" in columns or "source" not in columns or others:
            advice = "name the column that was edited with --mt, or the answers with --text"
            raise _error(advice, header)


def edit_columns(header: Cells, given: Names, main: Names) -> Columns:
    """The columns of an --edits table. It may share the `main` table's id and kept columns."""
    usual = {
        "id": [*main.get("id", ()), *USUAL_NAMES["id"]],
        "source": USUAL_NAMES["source"],
        "text": ["text", "post_edit"],
        "editor": ["editor", *_WORKER],
        "of": ["edit_of", "original", "mt", "translator"],
        "translator": ["translator"],
        "assignment_status": USUAL_NAMES["assignment_status"],
        **{role: main.get(role, ()) for role in ("keep", "keep_number")},
    }
    columns = _resolve(header, given, usual, "edits-")
    if not columns.setdefault("text", _turk_series(header, "answer")):
        raise _error("name the column of edited texts with --edits-text", header)
    if not columns.setdefault("of", _turk_series(header, "input")):
        raise _error("name the column of what was edited with --edits-of", header)
    return columns


def is_reference_header(cells: Cells, given: Names, id_names: Sequence[str]) -> bool:
    """A reference may well read "Task", so an id column that is not the first is not enough."""
    ids = _matching_any(cells, id_names)
    texts = _matching_any(cells, given.get("text") or [*USUAL_NAMES["reference"], "text", "truth"])
    return len(cells) > 1 and bool(ids) and bool(0 in ids or "id" in given or texts)


def reference_columns(
    header: Cells, has_header: bool, given: Names, id_names: Sequence[str]
) -> tuple[int, list[int]]:
    """The id column and the text columns of a --references table."""
    usual = {"id": id_names, "text": [*USUAL_NAMES["reference"], "text"]}
    columns = _resolve(header, given, usual if has_header else {}, "references-")
    key = columns.get("id", [0])[0]
    others = [i for i in range(len(header)) if i != key]
    if has_header:
        others = [i for i in others if header[i].strip() and i not in matching(header, "source")]
    if "text" not in columns and (not others or (has_header and len(others) > 1)):
        raise _error("name the column of references with --references-text", header)
    return key, columns.get("text", others)


def check_distinct(header: Cells, columns: Columns) -> None:
    names = [_normalized(name) for name in header]
    for i in chain(*columns.values()):
        if names.count(names[i]) > 1:
            raise RecordError(f"several columns are named {header[i].strip()!r}")


def describe_guesses(header: Cells, columns: Columns, given: Names) -> str | None:
    """What to tell the user, if some roles were guessed and some columns went unused."""

    def quoted(indices: list[int]) -> str:
        names = ", ".join(repr(header[i].strip()[:40]) for i in indices[:_MOST_LISTED])
        extra = len(indices) - _MOST_LISTED
        return f"{names} and {extra} more" if extra > 0 else names

    guessed = [f"{quoted(found)} as {role}" for role, found in columns.items() if role not in given]
    # Of a Mechanical Turk batch's thirty columns, list the requester's own first.
    left = sorted(_unused(header, columns), key=lambda i: "." not in header[i])
    return f"took {'; '.join(guessed)}; left {quoted(left)}" if guessed and left else None


def check_answers_vary(header: Cells, columns: Columns, given: Names, rows: list[Cells]) -> None:
    """Refuse a guessed text column that is the same for every worker, if another one varies."""
    key = columns.get("id") or columns.get("source")
    if "text" in given or len(columns["text"]) != 1 or not key:
        return
    segments: dict[str, list[Cells]] = {}
    for cells in rows:
        segments.setdefault(squeezed(cells[key[0]]), []).append(cells)

    def varies(column: int) -> bool:
        return any(len({squeezed(row[column]) for row in own}) > 1 for own in segments.values())

    (answers,) = columns["text"]
    if varies(answers) or header[answers].lower().startswith("answer."):
        return
    others = [i for i in _unused(header, columns) if varies(i) and _is_prose([r[i] for r in rows])]
    if others:
        likeliest = max(others, key=lambda i: sum(len(row[i]) for row in rows))
        name, other = header[answers].strip(), header[likeliest].strip()
        raise RecordError(
            f"{name!r} is the same throughout each segment while {other!r} varies; "
            f"give --source {name!r} --text {other!r}, or --text {name!r} if those are the answers"
        )


def _is_prose(cells: Cells) -> bool:
    """False for ids, numbers and dates."""
    letters, digits = (sum(map(kind, "".join(cells))) for kind in (str.isalpha, str.isdigit))
    return letters > 4 * digits and 2 * sum(map(bool, cells)) > len(cells)


def is_survey(columns: Columns, given: Names, rows: list[Cells]) -> bool:
    """Whether each row is a worker and each text column a question.

    A survey's texts are similar down a column, and a wide table's across a row.
    """
    texts, workers = columns["text"], columns.get("translator", ())
    has_segments = "id" in given or "source" in columns or "reference" in columns
    if len(texts) < 2 or len(workers) > 1 or has_segments:
        return False
    if "id" in columns:  # it may identify the response, if no id and no worker comes twice
        named = [*columns["id"], *workers]
        if len(named) != 2 or any(len({row[i] for row in rows}) < len(rows) for i in named):
            return False
    words = [[set(lowercase_words(row[i]).split()) for i in texts] for row in rows]
    across, down = _similarity(words), _similarity(list(zip(*words)))
    if workers and "id" not in columns:
        return across < max(down, _SIMILAR)
    return down > max(2 * across, _SIMILAR)


def _similarity(lines: Sequence[Sequence[set[str]]]) -> float:
    """The mean Dice coefficient of neighbouring texts."""
    pairs = (pair for line in lines for pair in pairwise(filter(None, line)))
    return fmean([2 * len(a & b) / (len(a) + len(b)) for a, b in pairs] or [0])
