"""What a glossary holds, whatever its format."""

import re
from typing import NamedTuple

# In place of a language, for the columns of a table that names none.
SOURCE, TARGET = "source", "target"
AS_IT_IS = "as it is"  # for a name that is the same in every language

# TBX's values, such as deprecatedTerm-admn-sts, and those of the tools that export it.
_REJECTED = re.compile(
    r"(?i)\s*(?:deprecated|superseded|forbidden|prohibited|obsolete|rejected|banned|blacklisted"
    r"|not[ _-]?recommended|do[ _-]?not[ _-]?use|non[ _-]?term)(?:[ _-]?term)?(?:-?admn-?sts)?\s*"
)
_YES = frozenset({"yes", "y", "true", "1", "x"})


class Term(NamedTuple):
    language: str
    text: str
    is_forbidden: bool = False


Entry = list[Term]  # one concept, in any number of languages


def is_rejection(status: str) -> bool:
    return bool(_REJECTED.fullmatch(status))


def is_yes(value: str) -> bool:
    return value.strip().lower() in _YES
