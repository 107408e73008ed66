"""What memoQ adds to XLIFF 1.2 in its .mqxliff files."""

from corank_tools.core.records import Record
from corank_tools.formats.xliff.phrase import seconds_in
from corank_tools.formats.xml.elements import Element

NAMESPACE = "MQXliff"
_MQ = f"{{{NAMESPACE}}}"
STATUS, INSERTED_MATCH, COMMITS = _MQ + "status", _MQ + "insertedmatch", _MQ + "commitinfos"
NO_MATCH = {_MQ + "percent": "0"}
# The statuses of a target that memoQ filled in, and that no person has touched since.
UNTOUCHED = frozenset({"PreTranslated", "MachineTranslated", "AssembledFromFragments"})
_TRANSLATOR = "1000"  # a commit's role; reviewers have others


def is_locked(unit: Element) -> bool:
    return unit.get(_MQ + "locked") not in (None, "false", "0")


def fields_of(unit: Element, commits: Element | None) -> Record:
    stated = {"editor": unit.get(_MQ + "lastchanginguser"), "state": unit.get(STATUS)}
    fields: Record = {name: value for name, value in stated.items() if value}
    times = [
        seconds_in(time)
        for commit in (() if commits is None else commits.iterchildren("{*}commitinfo"))
        if commit.get("role", _TRANSLATOR) == _TRANSLATOR and (time := commit.get("editingtime"))
    ]
    return fields | {"seconds": round(sum(times), 3)} if times else fields
