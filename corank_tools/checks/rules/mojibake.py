"""UTF-8 that was read in a single-byte code page, such as "cafÃ©" for "café"."""

import re
from contextlib import suppress

from corank_tools.text.identification import identify
from corank_tools.text.languages import Language, language_of
from corank_tools.text.signs import sign
from corank_tools.text.tokenizers import lowercase_words
from corank_tools.text.word_lists import WordList, word_list

_PAGES = ("latin_1", "sloppy-windows-1252", "sloppy-windows-1250", "iso8859_2", "iso8859_16")
_TRAILING = "\x80-\xbf" + "".join(
    bytes(range(0x80, 0xC0)).decode(page, "ignore")
    for page in ("cp1252", "cp1250", "cp1251", "iso8859_2", "iso8859_16")
)
# ftfy is slow, so it sees only a text with the first two bytes of a character in UTF-8, as these
# code pages show them, or with what Mac Roman and DOS make of the commonest.
_SUSPECT = re.compile(
    rf"[Â-ôĂĹĐŃРСв√‚├](?:(?<=[Â-ôĂĹĐŃРСв])[{_TRAILING}]+|(?<=[ÂÃ]) |(?<=[√├])\S|(?<=‚)Ä)"
)
MOJIBAKE = sign(f"[Â-ôĂĹĐŃРСв][{_TRAILING}]", "Ã", "Â ", "[√├]", "‚Ä")
# No word has these, though ftfy would want more evidence: a capital, or "â", and then a symbol.
_CERTAIN = re.compile("[ÂÃ][\x80-\xaa\xac-\xba\xbc-\xbf]|[a-z][ÂÃĂÄÅ][^\0-\x7f]|â[€\x80]|Å[’“]\\w")
# A word in capitals that ends a quotation, as in «ROMÃ», only looks like two bytes.
_QUOTED_CAPITALS = re.compile(r"(?<=[A-ZÇ])(?:[ÃĂÄ-Ý][»”’…]|Â[”’…])(?!\w)")
# One garbled letter that stands by itself, as in a text about encodings.
_SPECIMEN = re.compile(rf"(?<!\w)[ÃÄÅ][{_TRAILING}](?!\w)")

# The first byte of a character whose second was dropped, or became a space.
_HALF = re.compile(r"[a-z]Ã(?![A-Z]|[^\0-\x7f])|â€(?![^\0-\x7f\ufffd])")
_INITIAL_HALF = re.compile(r"(?<!\w)(?:Ã(?=[a-z]| [ a-z])|Â(?=[ \xa0]))")
_LONE_LEAD = re.compile(r"Ã(?![^\0-\x7f])|Å(?= [a-z])")
_MARKED_WORD = re.compile(r"([^\W\d_]*)\0(.)( ?)([^\W\d_]*)")
_STRAY_LEAD = re.compile(rf"(?:[ÂÃĂÄÅĹÈ]|â(?![a-z]))(?![{_TRAILING}])")
# Two bytes of another code page may be valid UTF-8 by chance.
_MIXED_SCRIPTS = re.compile("[À-ÿ][\u02b0-\u02ff\u0370-\u1dff]|[\u02b0-\u02ff\u0370-\u1dff][À-ÿ]")
_SURE_ZIPF_GAP = 1.5


def is_mojibake(text: str, other: str, language: Language | None) -> bool:
    """`other` is the pair's other side. Both may be about a garbled letter, and both have it."""
    for specimen in _specimens(text, other):
        text = text.replace(specimen, " ")
    text = _QUOTED_CAPITALS.sub("", text)
    if any(_is_foreign(lead, text, language) for lead in _INITIAL_HALF.findall(text)):
        return True
    text = _INITIAL_HALF.sub("A", text)
    if _HALF.search(text) or not _SUSPECT.search(text):
        return bool(_HALF.search(text))
    return (
        bool(_CERTAIN.search(text) and _decodings(text)) or _by_ftfy(text, may_guess=True) != text
    )


def _specimens(text: str, other: str) -> list[str]:
    return [found for found in _SPECIMEN.findall(other) if found in text]


def _is_foreign(lead: str, text: str, language: Language | None) -> bool:
    """Words do begin with Ã or Â in many languages, so it takes knowledge of this one."""
    if (language := language or language_of(identify(text))) is None:
        return text.replace(lead, "").isascii()
    return word_list(language.base, "small") is not None


def _by_ftfy(text: str, may_guess: bool = False) -> str:
    """It also decodes a text that is garbled twice, or only in part."""
    import ftfy

    return ftfy.fix_encoding(
        text, fix_c1_controls=False, restore_byte_a0=may_guess, replace_lossy_sequences=may_guess
    )


def _decodings(text: str) -> set[str]:
    """By each code page in which the whole text is valid UTF-8."""
    import ftfy.bad_codecs  # noqa: F401  # registers the sloppy codecs

    found = set()
    for page in _PAGES:
        with suppress(UnicodeError):
            found.add(text.encode(page).decode())
    return found


def _clear_winner(choices: list[tuple[float, str]]) -> str | None:
    (most, best), (next_most, _), *_ = sorted([*choices, (0, "")], reverse=True)
    return best if most - next_most >= _SURE_ZIPF_GAP else None


def _decoded(text: str, known: WordList | None) -> str | None:
    """Where code pages disagree, a letter beats a symbol, and then the language's words decide."""
    if text.isascii():
        return text
    found = {_by_ftfy(each) for each in _decodings(text)}
    if not found:
        return None if _STRAY_LEAD.search(text) or _HALF.search(text) else _by_ftfy(text)
    letters = {each: sum(map(str.isalpha, each)) for each in found}
    found = {each for each in found if letters[each] == max(letters.values())}
    if len(found) == 1:
        return found.pop()
    if known is None:
        return None
    return _clear_winner(
        [(sum(known.zipfs(lowercase_words(each).split())), each) for each in found]
    )


def _with_lost_letter(found: re.Match[str], known: WordList | None) -> str:
    """Of the letters whose second byte is blank in Windows-1252, the one that makes a word."""
    start, lead, space, end = found.groups()
    if known is None:
        return "à" if lead + space == "A " and not start + end else found[0]
    if lead == "S":
        letters = "Š"
    elif len(start) > 1 and start.isupper():
        letters = "ÁÍÏÝ"
    else:
        letters = "àí" if space or start else "ÁÍÏÝ"
    words = [start + letter + end for letter in letters]
    choices = list(zip(known.zipfs([word.lower() for word in words]), words))
    if "à" in letters and space and end:  # two spaces became one
        choices.append((min(known.zipfs([f"{start.lower()}à", end.lower()])), f"{start}à {end}"))
    return _clear_winner(choices) or found[0]


def without_mojibake(text: str, other: str, language: Language | None) -> str:
    """The right text or, where any of it is in doubt, the same one."""
    if not is_mojibake(text, other, language) or _specimens(text, other) or "\0" in text:
        return text
    known = word_list(language.base if language else identify(text))
    # A lone first byte is marked in ASCII, so that the rest decodes.
    marked = _LONE_LEAD.sub(lambda lead: "\0A" if lead[0] == "Ã" else "\0S", text)
    decoded = _decoded(marked.replace("Â ", "Â\xa0"), known) or "\0"
    whole = _MARKED_WORD.sub(lambda found: _with_lost_letter(found, known), decoded)
    is_in_doubt = "\0" in whole or _MIXED_SCRIPTS.search(whole) or is_mojibake(whole, "", language)
    return text if is_in_doubt else whole
