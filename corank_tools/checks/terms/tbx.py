"""Entries of a TBX file: version 2 (``martif``), version 3 in either style, and TBX-Min."""

import re
from collections.abc import Iterator

from corank_tools.checks.terms.glossary import ANY_LANGUAGE, Entry, Term, is_rejection, is_yes
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import refuse
from corank_tools.formats.xml.elements import XML_LANG, Element, elements, line_of, local_name
from corank_tools.text.languages import base_of

_ENTRIES = ("termEntry", "conceptEntry", "entry")
_LANGUAGES = ("{*}langSet", "{*}langSec", "{*}langGroup")
_STATUS = re.compile("(?i)status|normativeAuthorization|usage|termType")


def tbx_entries(source: Source, root: str) -> Iterator[Entry]:
    for entry in elements(source, root, _ENTRIES):
        terms, flags = [], {flag.strip() for flag in entry.get("weblate-flags", "").split(",")}
        for section in entry.iter(*_LANGUAGES):
            if not (language := section.get(XML_LANG) or section.get("lang")):
                reason = f"<{local_name(section)}> has no xml:lang"
                refuse(source.name, line_of(section), reason, "")
            for term in section.iter("{*}term"):
                if text := _text(term):
                    terms.append(Term(language, text, _is_forbidden(term)))
        # The language that the file is in comes first, to be the source where records name none.
        main = base_of(entry.getroottree().getroot().get(XML_LANG))
        terms.sort(key=lambda term: base_of(term.language) != main)
        sources = [term for term in terms if term.language == terms[0].language]
        if "read-only" in flags or any(map(_needs_no_translation, entry.iter("{*}descrip"))):
            terms = [*sources, *(Term(ANY_LANGUAGE, term.text) for term in sources)]
        elif "forbidden" in flags:  # in Weblate, this forbids the translation
            targets = terms[len(sources) :]
            terms = sources + [term._replace(is_forbidden=True) for term in targets]
        yield terms


def _needs_no_translation(note: Element) -> bool:
    return (note.get("type") or "").lower() == "translation needed" and _text(note).lower() == "no"


def _text(element: Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())


def _is_forbidden(term: Element) -> bool:
    group = term.getparent()
    if group is not None and local_name(group) == "termGrp":  # its <ntig> may have notes too
        group = group.getparent()
    return group is not None and any(map(_forbids, group.iterdescendants("{*}*")))


def _forbids(note: Element) -> bool:
    """A category is named by ``type`` or, in the DCT style, by the element itself."""
    category = note.get("type") or local_name(note)
    if _STATUS.search(category):
        return is_rejection(_text(note))
    return is_rejection(category) and is_yes(_text(note))
