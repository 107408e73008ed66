# cython: language_level=3, auto_pickle=False
"""The segments in one unit of a translation memory. Compiled, as a memory has millions."""

from functools import lru_cache
from unicodedata import normalize

from corank_tools.errors import RecordError
from corank_tools.formats.inline import as_markup, as_plain, pieces_of
from corank_tools.formats.tables.links import squeezed
from corank_tools.formats.tmx import ANY_LANGUAGE
from corank_tools.formats.xml_stream import XML_LANG
from corank_tools.languages import best_matches
from corank_tools.markup import XLIFF
from corank_tools.sameness import is_blank

cdef signed char[0x110000] shows  # by character: 1 or -1, or 0 until it is first met


cdef bint is_plain(str text) except -1:
    """Whether it is words with single spaces between, in which every character shows."""
    cdef Py_UCS4 letter, before = " "
    cdef int faults = 0
    for letter in text:
        if shows[<int>letter] == 0:
            shows[<int>letter] = -1 if letter != " " and is_blank(letter) else 1
        faults |= (shows[<int>letter] < 0) | ((letter == " ") & (before == " "))
        before = letter
    return not faults and before != " "


cdef object wording_of(str source):
    """`squeezed`, or None if it is blank. A plain text is spared the searches."""
    if is_plain(source):
        return normalize("NFC", source)
    return None if is_blank(source) else squeezed(source)


@lru_cache(maxsize=1024)
def _sides(codes, source, target):
    """Which of a unit's variants is the source, and which are targets, each with its direction."""
    if not all(codes):
        raise RecordError("<tuv> has no xml:lang")
    others = [code for code in codes if target is None or code not in best_matches(target, codes)]
    sources = others if source.lower() == ANY_LANGUAGE else best_matches(source, codes)
    if not sources:
        return None, []
    first = codes.index(sources[0])
    rest = [place for place in range(len(codes)) if place != first]
    # A second text in the source's language is no translation, unless the memory has no other.
    rest = [place for place in rest if codes[place].lower() != sources[0].lower()] or rest
    if target is not None:
        wanted = best_matches(target, [codes[place] for place in rest])
        rest = [place for place in rest if codes[place] in wanted]
    return first, [(place, f"{codes[first]} to {codes[place]}".lower()) for place in rest]


cdef class UnitReader:
    cdef bint keeps_tags
    cdef object source_lang, target_lang, usual_lang
    cdef str file
    cdef Py_ssize_t units
    cdef readonly Py_ssize_t stripped  # segments that lost inline tags
    cdef readonly Py_ssize_t lacking  # the file's units with no source or no target
    cdef readonly dict directions  # the number of the file's segments in each, such as "en to de"

    def __init__(self, keeps_tags, source_lang, target_lang):
        self.keeps_tags, self.source_lang, self.target_lang = keeps_tags, source_lang, target_lang

    def begin(self, str file):
        self.file, self.usual_lang, self.lacking, self.directions = file, ANY_LANGUAGE, 0, {}

    def pieces(self, element):
        """Of a <tu>, each with the key to gather it by. A <header> has none."""
        if (<str?>element.tag).endswith("header"):
            self.usual_lang = element.get("srclang", self.usual_lang)
            return []
        cdef list pieces = self.pieces_of_unit(element)
        self.lacking += not pieces
        return pieces

    cdef list pieces_of_unit(self, unit):
        """One for each of its targets."""
        self.units += 1
        cdef list variants = [], codes = [], authors = [], pieces = []
        cdef dict ids = {}
        name, stated, author = facts_of(unit, "tuid", "srclang")
        for child in unit[:]:
            if (<str?>child.tag).endswith("tuv"):
                code, old_code, translator = facts_of(child, XML_LANG, "lang")
                variants.append(child)
                codes.append(code or old_code)
                authors.append(translator or author)
        stated = self.source_lang or stated or self.usual_lang
        first, targets = _sides(tuple(codes), stated, self.target_lang)
        if first is None:
            return pieces
        source, source_codes, source_lost_tags = self.text_of(variants[first], ids)
        wording = wording_of(source)
        for place, direction in () if wording is None else targets:
            text, native, lost_tags = self.text_of(variants[place], ids)
            self.stripped += lost_tags or source_lost_tags
            candidate = {"text": text} if name is None else {"id": name, "text": text}
            if authors[place]:
                candidate["translator"] = authors[place]
            record = {
                "id": name or self.units,
                "source": source,
                "source_lang": codes[first],
                "target_lang": codes[place],
                "candidates": [candidate],
            }
            key = f"{direction} {wording}"
            if self.keeps_tags:
                record["markup"] = XLIFF
                if source_codes:
                    record["source_codes"] = source_codes
                    key += str(source_codes)  # a link and bold type are not one source
                if native:
                    candidate["target_codes"] = native
            pieces.append((key, (self.file, unit.sourceline or 1, record)))
        for _, direction in targets if pieces else ():
            self.directions[direction] = self.directions.get(direction, 0) + 1
        return pieces

    cdef object text_of(self, variant, dict ids):
        """As a `Text`, which is slower to make. In TMX all white space counts."""
        segs = variant if len(variant) == 1 else variant.findall("{*}seg")
        seg = segs[0] if len(segs) == 1 else None
        if seg is None or not (<str?>seg.tag).endswith("seg"):
            raise RecordError("expected one <seg> in each <tuv>")
        if self.keeps_tags:
            return as_markup(list(pieces_of(seg, {})), ids)
        return as_plain(list(pieces_of(seg, {}))) if len(seg) else (seg.text or "", None, False)


cdef tuple facts_of(element, str first, str second):
    """Two of its attributes, and its author."""
    cdef str name
    one = other = changed_by = created_by = None
    for name, value in element.items():
        if name == first:
            one = value
        elif name == second:
            other = value
        elif name == "changeid":
            changed_by = value
        elif name == "creationid":
            created_by = value
    return one, other, changed_by or created_by
