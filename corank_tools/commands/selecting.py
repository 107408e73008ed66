"""The flags that the selectors share."""

from contextlib import AbstractContextManager
from typing import Annotated

from corank_tools.commands.flags import flag, input_file, option
from corank_tools.core.stream.corpus import Corpus
from corank_tools.selection.pool import Viewer, excluding, read_worker_names

Name = Annotated[str, option("NAME", "What to write in selected.by.")]
Unedited = Annotated[bool, flag("Hide the edits, votes included.")]
ExcludeWorkers = Annotated[
    str | None, input_file("Hide the candidates of these workers, one name a line.")
]


def viewer(corpus: Corpus, unedited: bool, path: str | None) -> AbstractContextManager[Viewer]:
    """The function that gives a record's pool under these flags."""
    return excluding(corpus, unedited, None if path is None else read_worker_names(path))
