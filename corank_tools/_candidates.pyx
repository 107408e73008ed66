# cython: language_level=3, auto_pickle=False
"""The checks of each candidate, which every command runs on every segment."""

from corank_tools.errors import RecordError


def wrap_texts(list candidates not None):
    """A candidate given as plain text becomes an object."""
    cdef Py_ssize_t index
    for index, candidate in enumerate(candidates):
        if candidate is None or type(candidate) is str:
            candidates[index] = {"text": candidate}


def check_candidates(list candidates not None):
    cdef Py_ssize_t index
    for index, item in enumerate(candidates):
        if type(item) is not dict:
            raise RecordError(f"candidates[{index}]: expected a string or an object")
        candidate = <dict>item
        text = candidate.get("text", False)
        if text is not None and type(text) is not str:
            cause = "expected a string" if "text" in candidate else "missing"
            raise RecordError(f"candidates[{index}].text: {cause}")
        for key in ("id", "translator", "editor", "edit_of") if len(candidate) > 1 else ():
            name = candidate.get(key)
            if name is not None and type(name) is not str and type(name) is not int:
                raise RecordError(f"candidates[{index}].{key}: expected a string or an integer")
