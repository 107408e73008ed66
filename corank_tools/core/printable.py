"""Users' text made safe for one line of a terminal."""

import re

# Controls, line and paragraph separators, and the marks that reverse the direction of a line.
_UNPRINTABLE = "[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    return re.sub(_UNPRINTABLE, lambda found: found[0].encode("unicode_escape").decode(), text)
