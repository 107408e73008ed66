"""Whether a word of a text is an inflected form of a word of a term.

Each word gets a set of keys, and two words match if they share one. The keys come from Snowball's
stemmers and from the rules below, which cover changes within a root and languages with no stemmer.
The rules apply to folded words. simplemma's dictionaries supply irregular forms.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple
from unicodedata import normalize

import Stemmer

from corank_tools.checks.terms.words import folded
from corank_tools.text.languages import language_of

_VOWELS = "aeiouyàáâãäåæèéêëìíîïòóôõöøùúûüýāăąēėęěīįőūůűųаеиоуыэюяіїєαεηιουωάέήίόύώ"
_V, _C = f"[{_VOWELS}]", f"[^{_VOWELS}]"
_INDIC_VOWEL = "[\u093e-\u094c\u09be-\u09cc\u0abe-\u0acc\u0bbe-\u0bcd\u0c3e-\u0c4d\u0d3e-\u0d4d]"

_GERMAN_PARTICLES = "ab|an|auf|aus|bei|bereit|dar|durch|ein|fest|fort|frei|her|herunter|hin|hinzu"
_GERMAN_PARTICLES += "|hoch|mit|nach|statt|teil|um|vor|weg|weiter|zu|zurück|zusammen"
_DUTCH_PARTICLES = "aan|af|bij|door|in|mee|na|om|op|over|terug|toe|uit|vast|voor|weer"

Change = tuple[str, str]  # a pattern, and what replaces it

_CACHED_WORDS = 1 << 16
_LONGEST_AFFIX = 10
_SHORT_ENDING = 3  # the longest ending allowed on a word shorter than `shortest_root`
_SHORTEST_VERB = 4
_STEM = "~"  # marks a stem, so that it matches only other stems

_FINAL_L = "\u11af"  # a Korean verb loses it before these endings
_AFTER_LOST_L = ["\u11ab", "\u11b8", *(normalize("NFD", each) for each in "세시는십니")]
_PARTICLE = re.compile("들?(?:[이가은는을를의도만과와로]|에서?|으로|입니다)?[는도만]?")
_ENGLISH_ENDINGS = re.compile(r"(?:ie[sd]|e?s|ed|ing)$")
_ENGLISH_IRREGULAR = {"men": "man", "children": "child", "people": "person", "ices": "ex"}
_ENGLISH_IRREGULAR |= {"yses": "ysis", "ves": "f", "ives": "ife", "eria": "erion", "mice": "mouse"}

_SIMPLEMMA_CODES = {"no": "nb", **dict.fromkeys(("bs", "hr", "sr"), "hbs")}
# These do not inflect, or do so only at the end of a stem.
_UNINFLECTED = frozenset({"zh", "yue", "ja", "vi", "th", "lo", "km", "my"})


class Grammar(NamedTuple):
    endings: str  # a pattern for what may follow a word or its root
    changes: tuple[Change, ...] = ()  # each gives another form or, with a final "-", a root
    prefixes: str = ""  # a pattern for the articles and prepositions that are joined to a word
    compounds: bool = False
    particles: str = ""  # a pattern for the separable prefixes of verbs
    stemmed: bool = True
    shortest_root: int = 3
    gender: str = ""  # a pattern for an adjective's ending that agrees with its noun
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
            (f"^({_GERMAN_PARTICLES})?(.{{3,}}?)e?n$", form)
            for form in (r"\1ge\2t", r"\1ge\2et", r"\1ge\2en", r"\1zu\2en")
        ),
        ("geben$", "gibt"),
        ("nehmen$", "nimmt"),
        ("nehmen$", "genommen"),
    ),
    compounds=True,
    particles=_GERMAN_PARTICLES,
    stemmed=False,
    gender="(?<=...e)[rs]$",  # offener Posten, die offenen Posten
)
_DUTCH = Grammar(
    "e|e?n|s|eren|t?jes?",
    (
        (f"({_V})\\1({_C})$", r"\1\2-"),
        (f"({_C})$", r"\1\1-"),
        *((f"^({_DUTCH_PARTICLES})?(.{{3,}})en$", rf"\1ge\2{ending}") for ending in "dt"),
    ),
    compounds=True,
    particles=_DUTCH_PARTICLES,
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


class Inflection:
    """One language's rules. Words are folded."""

    def __init__(self, language: str | None) -> None:
        self.language = language
        # An unknown language may be one that makes compounds.
        self.grammar = _GRAMMARS.get(language, _ANY) if language else _ANY._replace(compounds=True)
        self.shortest_word = min(self.grammar.shortest_root, 3)  # a shorter one has no forms
        self._stem: Callable[[str], str] | None = None
        with suppress(KeyError):
            self._stem = Stemmer.Stemmer(language or "", 0).stemWord
        self._changes = [(re.compile(old), new) for old, new in self.grammar.changes]
        self._is_ending = re.compile(self.grammar.endings).fullmatch
        self._is_prefix = re.compile(self.grammar.prefixes).fullmatch
        self.term_keys = lru_cache(_CACHED_WORDS)(self._term_keys)
        self.text_keys = lru_cache(_CACHED_WORDS)(self._text_keys)

    def is_form(self, word: str, of: str) -> bool:
        return not self.text_keys(word).isdisjoint(self.term_keys(of))

    def stem(self, word: str) -> str:
        """Snowball's stem, or the word if there is no stemmer."""
        return (self._stem and self._stem(word)) or word

    def without_gender(self, word: str) -> str:
        """For any word of a phrase but the last, which may be an adjective."""
        return re.sub(self.grammar.gender, "", word) if self.grammar.gender else word

    def verb_stem(self, lemma: str) -> str | None:
        stem = re.sub(self.grammar.infinitive, "", lemma)
        return stem if _SHORTEST_VERB <= len(stem) < len(lemma) else None

    def _term_keys(self, word: str) -> frozenset[str]:
        """The word, its stem, and the forms and roots that its grammar derives from it."""
        if len(word) < self.shortest_word:
            return frozenset([word])
        changed = [old.sub(new, word, 1) for old, new in self._changes if old.search(word)]
        return frozenset([word, *changed, *self._stems(word)])

    def _text_keys(self, word: str) -> frozenset[str]:
        """The word, its stem, and what is left of it without an ending or a prefix."""
        keys, shortest = {word, *self._stems(word)}, self.shortest_word
        for start in range(min(len(word) - shortest, _LONGEST_AFFIX) + 1):
            if self._is_prefix(word[:start]):
                keys.update(self._roots(word[start:]))
        return frozenset(keys)

    def _roots(self, word: str) -> list[str]:
        roots = [word]
        for end in range(max(self.shortest_word, len(word) - _LONGEST_AFFIX), len(word)):
            root, ending = word[:end], word[end:]
            if self._is_ending(ending):
                if end >= self.grammar.shortest_root:
                    roots += [root, f"{root}-"]
                elif len(ending) <= _SHORT_ENDING:
                    roots.append(root)
        return roots

    def _stems(self, word: str) -> list[str]:
        stem = self._stem(word) if self._stem and self.grammar.stemmed else ""
        return [_STEM + stem] if len(stem) >= self.shortest_word else []


class _English(Inflection):
    """Its stemmer alone would take "university" for "universe", and "operator" for "operation"."""

    def _term_keys(self, word: str) -> frozenset[str]:
        return frozenset([word])

    def _text_keys(self, word: str) -> frozenset[str]:
        keys = [word]
        if ending := _ENGLISH_ENDINGS.search(word):
            root = word[: ending.start()]
            guesses = (root, root + "e", root + "y", root + "ie", root[:-1])
            keys += [guess for guess in guesses if self._is_base(guess, word)]
        keys += [
            word.removesuffix(plural) + singular
            for plural, singular in _ENGLISH_IRREGULAR.items()
            if word.endswith(plural)
        ]
        return frozenset(keys)

    def _is_base(self, guess: str, word: str) -> bool:
        is_acronym = word == guess + "s" and len(guess) == 2 and word not in ("its", "has", "was")
        is_sibilant = word == guess + "es" and guess.endswith("s")  # the stemmer cuts "bus" short
        stems = self._stems(word)
        return is_acronym or is_sibilant or (bool(stems) and self._stems(guess) == stems)


class _Korean(Inflection):
    """simplemma lacks Korean. Endings fuse with a verb's last syllable, so that is decomposed."""

    def _term_keys(self, word: str) -> frozenset[str]:
        keys = {*super()._term_keys(word)}
        if len(word) > 1 and word[-1] in "다기" and word[-2] not in "하되":
            stem = normalize("NFD", word[:-1])
            short = stem.removesuffix(_FINAL_L)
            keys |= {_STEM + stem, *(_STEM + short + ending for ending in _AFTER_LOST_L)}
        return frozenset(keys)

    def _text_keys(self, word: str) -> frozenset[str]:
        letters = normalize("NFD", word)
        stems = (
            _STEM + letters[:end] for end in range(2, min(len(letters), _LONGEST_AFFIX * 2) + 1)
        )
        noun = word[:1] if _PARTICLE.fullmatch(word[1:]) else word
        return frozenset([*super()._text_keys(word), *stems, noun])


@cache
def inflection_of(language: str | None) -> Inflection:
    """For a base code."""
    return {"en": _English, "ko": _Korean}.get(language or "", Inflection)(language)


@cache
def _simplemma_code(language: str | None) -> str | None:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if (parsed := language_of(language)) is None:
        return None
    # The code as stated comes first, since Nynorsk has its own dictionary within Norwegian.
    codes = parsed.tag.partition("-")[0], _SIMPLEMMA_CODES.get(parsed.base, parsed.base)
    return next((code for code in codes if code in SUPPORTED_LANGUAGES), None)


def has_known_forms(language: str | None) -> bool:
    """Whether a language's inflection is known well enough to trust that a term is missing."""
    return language is None or language in _UNINFLECTED or _simplemma_code(language) is not None


@lru_cache(1 << 16)
def lemma_of(word: str, language: str | None) -> str:
    """The folded lemma of a word as it is written. An unknown word is its own lemma."""
    # Only the first character, since a vowel sign is not a letter to isalpha().
    if (code := _simplemma_code(language)) is None or not word[:1].isalpha():
        return folded(word)
    import simplemma

    return folded(simplemma.lemmatize(word, code, low_memory=True))


def is_listed(word: str, language: str | None) -> bool:
    import simplemma

    code = _simplemma_code(language)
    return code is not None and simplemma.is_known(word, code, low_memory=True)
