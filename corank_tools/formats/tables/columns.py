"""Match a table's header to the roles that its columns play."""

import re
from collections.abc import Container, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import chain

from corank_tools.core.errors import RecordError

Columns = dict[str, list[int]]  # for each role, its columns

_TASK_ANSWERS = "answer.taskanswers"
_MOST_LISTED = 8
WORKER_NAMES = [
    "worker",
    "workerid",
    "worker_id",
    "assignment:worker_id",
    "performer",
    "performer_id",
]
# Tried in order where no flag names a role: ours, crowd-kit's and Mechanical Turk's.
USUAL_NAMES = {
    "id": ["id", "segment_id", "task"],
    "source": ["source"],
    "text": ["text", "translation"],
    "translator": ["translator", *WORKER_NAMES],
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


def _run_together(name: str) -> str:
    return re.sub("[-_ \u2010-\u2013]", "", name)


def _natural(name: str) -> list[str | int]:
    return [int(part) if i % 2 else part for i, part in enumerate(re.split("([0-9]{1,9})", name))]


def matching(header: Sequence[str], pattern: str) -> list[int]:
    """The columns with this name, or this glob in the order x1, x2, x10.

    Failing both, spaces, hyphens and underscores do not count: "Post Edit" is post_edit.
    """
    names, wanted = [_normalized(name) for name in header], _normalized(pattern)
    loose = list(map(_run_together, names))
    for forms, name in (
        (names, wanted),
        (loose, wanted if "[" in wanted else _run_together(wanted)),
    ):
        exact = [i for i, other in enumerate(forms) if other == name]
        globbed = (i for i, other in enumerate(forms) if other and fnmatchcase(other, name))
        if found := exact or sorted(globbed, key=lambda i: _natural(names[i])):
            return found
    # This column of a Mechanical Turk batch is expanded into one for each answer.
    return matching(header, "answer.*") if wanted == _TASK_ANSWERS else []


def turk_columns(header: Sequence[str], prefix: str) -> list[int]:
    """A batch file's Input.x1, Input.x2, ..., if it has just one such series."""
    found = matching(header, f"{prefix}.*")
    return found if len({_normalized(header[i]).rstrip("0123456789") for i in found}) == 1 else []


def listing(header: Sequence[str]) -> str:
    names = [name.strip()[:40] for name in header if name.strip()]
    ellipsis = ", ..." if len(names) > 60 else ""
    return f"the columns are {', '.join(map(repr, names[:60]))}{ellipsis}"


def guesses(header: Sequence[str], columns: Columns, given: Container[str]) -> str | None:
    """What to tell the user, if some roles were guessed and some columns went unused."""

    def quoted(indices: list[int]) -> str:
        names = ", ".join(repr(header[i].strip()[:40]) for i in indices[:_MOST_LISTED])
        extra = len(indices) - _MOST_LISTED
        return f"{names} and {extra} more" if extra > 0 else names

    guessed = [f"{quoted(found)} as {role}" for role, found in columns.items() if role not in given]
    # Of a batch's thirty columns, the requester's own are the ones worth naming.
    left = sorted(unused(header, columns), key=lambda i: "." not in header[i])
    return f"took {'; '.join(guessed)}; left {quoted(left)}" if guessed and left else None


def unused(header: Sequence[str], columns: Columns) -> list[int]:
    used = set(chain(*columns.values()))
    return [i for i, name in enumerate(header) if i not in used and name.strip()]


def resolve(
    header: Sequence[str],
    given: Mapping[str, Sequence[str]],
    usual: Mapping[str, Sequence[str]],
    flag_prefix: str = "",
) -> Columns:
    """Find the columns named in `given`, then the usual ones for the other roles."""
    columns: Columns = {}
    for role, patterns in given.items():
        for pattern in patterns:
            found = matching(header, pattern)
            if not found:
                flag = f"--{flag_prefix}{role.replace('_', '-')}"
                raise RecordError(f"{flag}: no column is named {pattern!r}; {listing(header)}")
            columns.setdefault(role, []).extend(found)
    taken = {i for role, found in columns.items() if not role.startswith("keep") for i in found}
    for role, names in usual.items():
        options = ([i for i in matching(header, name) if i not in taken] for name in names)
        found = (
            list(dict.fromkeys(chain(*options)))
            if role.startswith(("reference", "keep"))
            else next(filter(None, options), [])
        )
        columns[role] = columns.get(role) or found
    return {role: found for role, found in columns.items() if found}


def check_distinct(header: Sequence[str], columns: Columns) -> None:
    names = [_normalized(name) for name in header]
    for found in columns.values():
        for i in found:
            if names.count(names[i]) > 1:
                raise RecordError(f"several columns are named {header[i].strip()!r}")
