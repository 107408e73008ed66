"""The flags that the selectors share."""

from typing import Annotated

from corank_tools.commands.file_flags import input_file
from corank_tools.commands.flags import flag, option
from corank_tools.selection.pool import Viewer, pool_viewer, read_worker_names

Name = Annotated[str, option("--name", "NAME", "What to write in selected.by.")]
Unedited = Annotated[bool, flag("--unedited", "Hide the edits, votes included.")]
ExcludeWorkers = Annotated[
    str | None,
    input_file("--exclude-workers", "Hide the candidates of these workers, one name a line."),
]


def viewer(unedited: bool, exclude_workers: str | None) -> Viewer:
    """The function that gives a record's pool under these flags."""
    return pool_viewer(
        unedited, () if exclude_workers is None else read_worker_names(exclude_workers)
    )
