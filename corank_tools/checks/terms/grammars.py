"""How the words of each language change, as far as finding a term needs it.

The rules are written for folded words. They add to Snowball's stemmers, which miss most changes
within a root, and do not exist for every language.
"""

from typing import NamedTuple

_VOWELS = "aeiouyàáâãäåæèéêëìíîïòóôõöøùúûüýāăąēėęěīįőūůűųаеиоуыэюяіїєαεηιουωάέήίόύώ"
_V, _C = f"[{_VOWELS}]", f"[^{_VOWELS}]"
_INDIC_VOWEL = "[\u093e-\u094c\u09be-\u09cc\u0abe-\u0acc\u0bbe-\u0bcd\u0c3e-\u0c4d\u0d3e-\u0d4d]"

GERMAN_PARTICLES = "ab|an|auf|aus|bei|bereit|dar|durch|ein|fest|fort|frei|her|herunter|hin|hinzu"
GERMAN_PARTICLES += "|hoch|mit|nach|statt|teil|um|vor|weg|weiter|zu|zurück|zusammen"
DUTCH_PARTICLES = "aan|af|bij|door|in|mee|na|om|op|over|terug|toe|uit|vast|voor|weer"

Change = tuple[str, str]  # a pattern, and what replaces it


class Grammar(NamedTuple):
    endings: str  # a pattern for what may follow a word or its root
    changes: tuple[Change, ...] = ()  # each gives another form or, with a final "-", a root
    prefixes: str = ""  # a pattern for the articles and prepositions that are joined to a word
    compounds: bool = False
    particles: str = ""  # a pattern for the first parts of verbs that may stand apart
    stemmed: bool = True
    shortest_root: int = 3
    gender: str = ""  # a pattern for what an adjective is listed with only to suit its noun
    infinitive: str = ""  # a pattern for the ending of a verb in the dictionary


_FINAL_VOWEL = (f"(?:{_V}{{1,2}}[йj]?|[ьй]|{_INDIC_VOWEL})$", "-")
_FLEETING_VOWEL = (f"(?<={_C}){_V}({_C})ь?$", r"\1-")  # účet, účtu


def _last_consonant(changes: str) -> tuple[Change, ...]:
    """From pairs such as "k>c", for the consonant that ends a root."""
    pairs = (pair.split(">") for pair in changes.split())
    return tuple((f"{old}{_V}?$", f"{new}-") for old, new in pairs)


# Snowball's German takes "Seite" for "seit", and does not know "erstellt" for "erstellen".
_GERMAN = Grammar(
    "e|e?[nms]|e?ns|ern?|ere[mnrs]?|nen|sen?|ses|ien|innen|in",
    (
        ("(?:(?<!a)u[ms]|[aeo])$", "-"),
        ("e([lr])$", r"\1-"),
        *((f"{old}(u?{_C}+(?:e[lnr])?)$", rf"{new}\1") for old, new in ("aä", "oö", "uü")),
        *(("(?:e|(?<=e[lr]))n$", ending) for ending in ("-", "t", "et", "st", "end")),
        *(
            (f"^({GERMAN_PARTICLES})?(.{{3,}}?)e?n$", form)
            for form in (r"\1ge\2t", r"\1ge\2et", r"\1ge\2en", r"\1zu\2en")
        ),
        ("geben$", "gibt"),
        ("nehmen$", "nimmt"),
        ("nehmen$", "genommen"),
    ),
    compounds=True,
    particles=GERMAN_PARTICLES,
    stemmed=False,
    gender="(?<=...e)[rs]$",  # offener Posten, die offenen Posten
)
_DUTCH = Grammar(
    "e|e?n|s|eren|t?jes?",
    (
        (f"({_V})\\1({_C})$", r"\1\2-"),
        (f"({_C})$", r"\1\1-"),
        *((f"^({DUTCH_PARTICLES})?(.{{3,}})en$", rf"\1ge\2{ending}") for ending in "dt"),
    ),
    compounds=True,
    particles=DUTCH_PARTICLES,
)
_NORDIC = Grammar(
    "(?:[aeou]?[nrt]|[aeo]r?n[ae]|[aeiu]|ins?|inn|num|um)?s?",
    (_FINAL_VOWEL, _FLEETING_VOWEL, (f"({_C})$", r"\1\1-")),
    compounds=True,
)
_ROMANCE = Grammar(
    "e?s|x",
    (
        ("ai?l$", "aux"),
        ("ão$", "ões"),
        ("l$", "is"),
        ("m$", "ns"),
        ("z$", "ces"),
        ("([cg])[ao]$", r"\1hi"),
        ("([cg])a$", r"\1he"),
        ("i?[eo]$", "i"),
        ("a$", "e"),
    ),
    infinitive="(?:[aei]re?|(?<=.{6})[ai])$",  # or an imperative, as a button has
)
_SLAVIC = Grammar(
    f"[jь]?{_V}{{0,2}}(?:[jйь]|(?<={_V})(?:[mмwvв]|[hgг][oо]|c?h|х|[tт]){_V}?)?|ovima|ът",
    (
        _FINAL_VOWEL,
        _FLEETING_VOWEL,
        *((f"(?<={_C})([kкnн])[aoао]$", rf"{vowel}\1") for vowel in "eео"),  # ошибка, ошибок
        (f"[óů]({_C})$", r"o\1-"),
        (f"і({_C})$", r"о\1-"),
        *_last_consonant("k>c t>c r>rz r>ř h>z g>z g>dz d>dz ł>l ń>n ć>c к>ц г>з х>с"),
    ),
    infinitive=f"(?:ov|ow|ов|ув|iw|yw|ыв|ив)?{_V}{{1,2}}(?:t|ť|ć|ti|ть|ти)(?:ся|сь)?$",
)
_FINNIC = Grammar(
    f"(?:{_V}|[dgjklmnst]).{{0,7}}",
    (
        _FINAL_VOWEL,
        *_last_consonant("kk>k pp>p tt>t t>d p>v k> nt>nn lt>ll rt>rr nk>ng"),
        ("nen$", "s-"),
        ("s$", "ks-"),
        ("s$", "de-"),
        (f"([kpt])({_V})s?$", r"\1\1\2-"),  # asiakas, asiakkaan
        ("in$", "im-"),
    ),
    compounds=True,
    shortest_root=4,
    infinitive="(?:aa|ää|[td][aä]|[iuy][aä]|ma)$",
)
_AGGLUTINATIVE = Grammar(
    ".{1,10}",
    (
        _FINAL_VOWEL,
        _FLEETING_VOWEL,
        ("m[ae]k$|ம்$|ം$", "-"),
        *_last_consonant("p>b ç>c t>d k>ğ k>g"),
    ),
    shortest_root=4,
)
_KOREAN = Grammar(".{1,6}", (("[하되]?[다기]$", "-"),), compounds=True, shortest_root=2)
_ARABIC = Grammar(
    "(?:ات|ان|ين|ون|ي|ا|ة|ية|ها|هاي)?(?:ه|ها|هم|هما|هن|ك|كم|نا|ي)?|وں|یں|يں|ے",
    (("^ال(?=...)", ""), ("[ةهہا]$", "-"), ("ة$", "ت-")),
    prefixes="[وف]?(?:[بك]?ال|لل|[بلك])?",
    stemmed=False,  # Snowball's Arabic reduces unrelated words to one root
)
_HEBREW = Grammar(
    "(?:ימ|ות|י|ה|ת)?(?:י?(?:ו|ה|כ|נו|כמ|המ)|י|מ|נ)?",
    (("^ה(?=...)", ""), ("[הת]$", "-"), ("ה$", "ת")),
    prefixes="ו?(?:כ?ש)?[בלכמ]?ה?",
)
_ANY = Grammar(
    f"{_V}{{1,2}}(?:[lmnrsνσ](?:{_V}{{1,2}}|s|or)?)?|[ns]|[^\0-\u052f]{{1,4}}",
    (_FINAL_VOWEL, (f"{_V}?[sšσ]$", "-")),
)

_FAMILIES = {
    "de lb gsw": _GERMAN,
    "nl af": _DUTCH,
    "sv da no is fo": _NORDIC,
    "fr es pt it ca gl": _ROMANCE,
    "ru uk be bg mk pl cs sk sl hr bs sr": _SLAVIC,
    "fi et": _FINNIC,
    "hu": _AGGLUTINATIVE._replace(compounds=True, infinitive="(?:ni|[áé]s)$"),
    "tr az kk ky uz tk tt mn eu ka ta te kn ml mr": _AGGLUTINATIVE,
    "ko": _KOREAN,
    "ar": _ARABIC,
    "fa ur ps": _ARABIC._replace(prefixes=""),
    "he": _HEBREW,
}
_GRAMMARS = {code: grammar for codes, grammar in _FAMILIES.items() for code in codes.split()}


def grammar_of(language: str | None) -> Grammar:
    """For a base code. With none, the language may be one that makes compounds."""
    return _GRAMMARS.get(language, _ANY) if language else _ANY._replace(compounds=True)
