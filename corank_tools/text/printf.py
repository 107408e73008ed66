"""printf's directives, as C, Python and their kin write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple


def _grammar(flags: str, conversion: str, name: str = r"\w+", width: str = "[0-9]{0,3}") -> str:
    star = r"\*(?:[0-9]{1,4}\$)?"
    return (
        rf"%(?:([1-9][0-9]{{0,3}})\$|\(({name})\))?([{flags}]*)({star}|{width})"
        rf"(?:\.({star}|[0-9]*))?(hh?|ll?|[LqjzZt])?({conversion})"
    )


_USUAL = _grammar("-+#0'I", "[sdiuxXofFeEgGcp@rvq]")
# In a string that is known to be a format, every percent sign starts a directive, sound or not.
DECLARED = re.compile(_grammar("-+ #0'I", r"<PRI\w+>|.?", "[^()]*", "[0-9]*"), re.DOTALL)
POSSIBLE = re.compile(f"%%|{_USUAL}")
# Not "100%sure", nor the "%20de" of an address.
LIKELY = re.compile(rf"%%|(?<!\d){_USUAL}(?![a-z]|(?<=%\w\w)\w*%)")


class Directive(NamedTuple):
    """Each part is empty where it is absent."""

    number: str
    name: str
    flags: str
    width: str
    precision: str
    length: str
    conversion: str

    @property
    def stars(self) -> list[str]:
        """For each argument that gives its width or precision, that one's number, if stated."""
        return [part[1:-1] for part in (self.width, self.precision) if part.startswith("*")]


def directives_in(text: str, grammar: re.Pattern[str]) -> Iterator[Directive]:
    return map(Directive._make, grammar.findall(text))
