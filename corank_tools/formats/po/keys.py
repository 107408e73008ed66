"""Catalogues whose msgids are keys, such as cart.empty, and no sources."""

import re

from corank_tools.core.errors import InputError
from corank_tools.formats.po.catalogue import Catalogue

_KEY = re.compile(r"\w[\w-]*(?:[.:]\w[\w-]*)+|\w+_\w+|[a-z]+(?:[A-Z][a-z]+)+")
_LEAST_SHARE = {True: 0.6, False: 0.3}  # by whether any msgid has a space


def refuse_keys(catalogue: Catalogue) -> None:
    """A file's name looks like a key too, but so does its translation."""
    translated = [each for each in catalogue.messages.values() if each.texts[0]]
    keyed = [x for x in translated if _KEY.fullmatch(x.msgid) and not _KEY.fullmatch(x.texts[0])]
    has_phrases = any(" " in each.msgid for each in translated)
    if len(keyed) > 1 and len(keyed) >= _LEAST_SHARE[has_phrases] * len(translated):
        raise InputError(
            f"{catalogue.name}:{keyed[0].line}: the msgids are keys, such as {keyed[0].msgid!r}, "
            "and no sources; name the catalogue of the source language with --source"
        )
