# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""The work behind `lineage`, which every pass does for every segment."""

from corank_tools.errors import RecordError


cdef list names_in(candidates, str key):
    """As `records.name_of` gives them."""
    names = []
    for candidate in candidates:
        value = candidate.get(key)
        names.append(None if value is None else str(value) or None)
    return names


def trace(candidates):
    """The columns of a `Lineage`."""
    cdef list translators = names_in(candidates, "translator")
    cdef list editors = names_in(candidates, "editor"), targets = names_in(candidates, "edit_of")
    cdef Py_ssize_t index, size = len(candidates)
    cdef list edits = [editors[i] is not None or targets[i] is not None for i in range(size)]
    cdef list families = list(range(size)), originals = [None] * size
    if not any(edits):
        return translators, editors, edits, originals, families

    cdef dict by_id = {}, unedited_by = {}, first_orphan = {}
    for index, name in enumerate(names_in(candidates, "id")):
        by_id.setdefault(name, []).append(index)
        if not edits[index] and translators[index] is not None:
            unedited_by.setdefault(translators[index], []).append(index)

    for index, target in enumerate(targets):
        if target is None:
            own = unedited_by.get(translators[index], ())
            if edits[index] and len(own) == 1:
                originals[index] = own[0]
        elif target not in by_id:
            families[index] = first_orphan.setdefault(target, index)
        elif len(by_id[target]) > 1:
            raise RecordError(f"candidates[{index}].edit_of: several candidates have id {target!r}")
        else:
            originals[index] = by_id[target][0]

    inherit(originals, families, translators)
    return translators, editors, edits, originals, families


cdef inherit(list originals, list families, list translators):
    """Pass each original's family and translator down to its edits, in whatever order they are."""
    cdef list waiting = originals.copy(), chain = []
    cdef Py_ssize_t start, index, original
    for start in range(len(originals)):
        index = start
        while waiting[index] is not None:
            chain.append(index)
            if len(chain) > len(originals):
                raise RecordError(f"candidates[{start}].edit_of: the edits form a cycle")
            index = waiting[index]
        while chain:
            index = chain.pop()
            original, waiting[index] = waiting[index], None
            families[index] = families[original]
            translators[index] = translators[index] or translators[original]
