"""A glossary's entries, and adding to each record the terms that occur in its source."""

import re
from collections import defaultdict
from functools import cache
from typing import Final, NamedTuple

from corank_tools.checks.rules.literals import ACCELERATOR, splits_a_word
from corank_tools.checks.terms.fields import Terms, terms_of
from corank_tools.checks.terms.matching import TermIndex
from corank_tools.checks.terms.words import folded
from corank_tools.core.derived import forget
from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import canonical
from corank_tools.core.records import Json, Record
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.translations import translations_of
from corank_tools.text.languages import base_of, best_matches
from corank_tools.text.markup import normalizer, without_tags

# In place of a language, for the columns of a table that names none.
SOURCE, TARGET = "source", "target"
ANY_LANGUAGE = "as it is"  # for a name that is the same in every language

# TBX's values, such as deprecatedTerm-admn-sts, and those of the tools that export it.
_REJECTED = re.compile(
    r"(?i)\s*(?:deprecated|superseded|forbidden|prohibited|obsolete|rejected|banned|blacklisted"
    r"|not[ _-]?recommended|do[ _-]?not[ _-]?use|non[ _-]?term)(?:[ _-]?term)?(?:-?admn-?sts)?\s*"
)
_YES = frozenset({"yes", "y", "true", "1", "x"})

Codes = tuple[str, ...]

_FROM_GLOSSARY: Final = "from_glossary"  # the terms that a record did not come with

# Addresses, format fields and identifiers, whose words are not translated.
_MAY_HAVE_CODE = re.compile(r"[/@{%_$`:]|--|www|\.\w")
_CODE = re.compile(
    r"(?a)(?:https?://|www\.)[!-~]+|(?<![\w.+-])[\w.+-]++@[\w.-]+|\{\w+\}|%\(\w+\)\w|\$[A-Za-z]\w*"
    r"|\b[^\W_]++_[^\W_]\w*|`[^`]*`|(?<![\w-])--\w[\w-]*|(?<![^\s(]):[a-z]\w+"
    r"|\b\w{2,}+\.[a-z]{2,4}\b"
)


class Term(NamedTuple):
    language: str
    text: str
    is_forbidden: bool = False


Entry = list[Term]  # one concept, in any number of languages


def is_rejection(status: str) -> bool:
    return bool(_REJECTED.fullmatch(status))


def is_yes(value: str) -> bool:
    return value.strip().lower() in _YES


class _LanguagePair:
    """A glossary's terms from one language into another."""

    def __init__(self, entries: list[Entry], sources: Codes, targets: Codes) -> None:
        self.allowed: dict[str, list[str]] = defaultdict(list)
        self.forbidden: dict[str, list[str]] = defaultdict(list)
        self.banned: list[str] = []  # from entries with no source term, so always forbidden
        for entry in entries:
            terms = [canonical(term.text) for term in entry if term.language in sources]
            for language, text, is_forbidden in entry:
                if language in targets:
                    for term in terms:
                        (self.forbidden if is_forbidden else self.allowed)[term].append(text)
                    if is_forbidden and all(other.language in targets for other in entry):
                        self.banned.append(canonical(text))
        self._merge_case_variants()
        names = {term for term, allowed in self.allowed.items() if term in allowed}
        listed = self.allowed | self.forbidden
        self._source_index = cache(lambda language: TermIndex(listed, language, names))
        self._banned_index = cache(lambda language: TermIndex(self.banned, language))

    def _merge_case_variants(self) -> None:
        """Attach a row that only forbids to the row that translates its term, ignoring case.

        Otherwise whichever of them matched the source's capitals would hide the other.
        """
        lone = [term for term in self.forbidden if term not in self.allowed]
        translated = {folded(term): term for term in self.allowed} if lone else {}
        for term in lone:
            variant = translated.get(folded(term))
            # An untranslated name, or a word both allowed and forbidden, shows two meanings.
            if variant and {variant, *self.forbidden[term]}.isdisjoint(self.allowed[variant]):
                self.forbidden[variant] += self.forbidden.pop(term)

    def terms_in(self, source: str, language: str | None) -> Terms:
        """An ampersand may be an accelerator ("Clip&path") or mean "and" ("Hook&eye")."""
        if source.count("&") != 1 or not ACCELERATOR.search(source):
            return self._find(source, language)
        joined, split = (self._find(x, language) for x in (ACCELERATOR.sub("", source), source))
        has_longer_term = any(set(own) - set(other) for own, other in zip(joined, split))
        return joined if has_longer_term or splits_a_word(source) else split

    def _find(self, source: str, language: str | None) -> Terms:
        found = Terms({}, [])
        for terms in self._source_index(language).find(source):
            if allowed := [text for term in terms for text in self.allowed.get(term, ())]:
                found.required[terms[0]] = list(dict.fromkeys(allowed))
            found.forbidden.extend(text for term in terms for text in self.forbidden.get(term, ()))
        return found

    def banned_in(self, texts: list[str], language: str | None) -> list[str]:
        return [found[0] for text in texts for found in self._banned_index(language).find(text)]


class Glossary:
    def __init__(self, name: str, entries: list[Entry]) -> None:
        self._name = name
        self._languages = list(dict.fromkeys(term.language for entry in entries for term in entry))
        self._pair = cache(lambda sources, targets: _LanguagePair(entries, sources, targets))
        self._sides = cache(self._sides_for)

    def add_terms(self, record: Record, corpus: Corpus | None = None) -> None:
        """Add to a valid record's terms. Its own take priority; an earlier glossary's are removed.

        `corpus` counts for `warn_if_unused`, so give it in only one pass.
        """
        sources, targets = self._sides(record.get("source_lang"), record.get("target_lang"))
        if not (sources and targets) or record.get("source") is None:
            if corpus is not None:
                corpus.counts["without glossary"] += 1
            return
        earlier = terms_of(record)
        _remove_glossary_terms(record)
        pair, own = self._pair(sources, targets), terms_of(record)
        source = _prose(record)
        language = (
            base_of(record.get("source_lang")) or base_of(sources[0]) or _guessed_language(source)
        )
        required, forbidden = pair.terms_in(source, language)
        if pair.banned:
            texts = list(map(normalizer(record), translations_of(record).present().texts))
            forbidden += pair.banned_in(texts, base_of(targets[0]))
        settled = set(map(folded, record.get("terms") or ()))
        added = {term: texts for term, texts in required.items() if folded(term) not in settled}
        if added:
            written = {term: texts if texts[1:] else texts[0] for term, texts in added.items()}
            record["terms"] = (record.get("terms") or {}) | written
        allowed = {text for texts in (own.required | added).values() for text in texts}
        if forbidden := [text for text in dict.fromkeys(forbidden) if text not in allowed]:
            record["forbidden_terms"] = list(dict.fromkeys(own.forbidden + forbidden))
        if listed := [*added, *(text for text in forbidden if text not in own.forbidden)]:
            record[_FROM_GLOSSARY] = listed
        if terms_of(record) != earlier:
            for item in translations_of(record).items:
                forget(item, "terms")

    def unused_in(self, corpus: Corpus) -> str | None:
        """The warning, if any, once `add_terms` has seen the corpus."""
        if not (count := corpus.counts["without glossary"]):
            return None
        named = [code for code in self._languages if code not in (SOURCE, TARGET, ANY_LANGUAGE)]
        languages = f", or its languages are not among {', '.join(named)}" if named else ""
        return (
            f"{self._name} was not used for {count:,} of the records, "
            f"where a record has no source{languages}"
        )

    def warn_if_unused(self, corpus: Corpus) -> None:
        if unused := self.unused_in(corpus):
            corpus.note(f"warning: {unused}")

    def _sides_for(self, source_lang: str | None, target_lang: str | None) -> tuple[Codes, Codes]:
        """The glossary's languages that serve as a record's source, and as its target."""
        sources, targets = self._matching(source_lang, SOURCE), self._matching(target_lang, TARGET)
        if not source_lang:
            sources = sources or [code for code in self._languages if code not in targets][:1]
        if not target_lang and set(targets) <= {ANY_LANGUAGE}:
            named = [code for code in self._languages if code not in (*sources, *targets)]
            if len(set(map(base_of, named))) > 1:
                raise RecordError(
                    f"target_lang: missing, and {self._name} has several: {', '.join(named)}"
                )
            targets = named + targets
        return tuple(sources), tuple(code for code in targets if code not in sources)

    def _matching(self, language: str | None, side: str) -> list[str]:
        wildcards = (side, ANY_LANGUAGE) if side == TARGET else (side,)
        unnamed = [code for code in self._languages if code in wildcards]
        return (best_matches(language, self._languages) if language else []) + unnamed


def _remove_glossary_terms(record: Json) -> None:
    if type(listed := record.pop(_FROM_GLOSSARY, None)) is not list:
        return
    terms = {term: x for term, x in (record.get("terms") or {}).items() if term not in listed}
    forbidden = [text for text in terms_of(record).forbidden if text not in listed]
    for key, own in (("terms", terms), ("forbidden_terms", forbidden)):
        record[key] = own
        if not own:
            del record[key]


def _prose(record: Record) -> str:
    source = canonical(without_tags(record["source"]))
    return _CODE.sub(" … ", source) if _MAY_HAVE_CODE.search(source) else source


def _guessed_language(source: str) -> str | None:
    """English for mostly ASCII text. Its few endings cause few false matches in other languages."""
    return "en" if 10 * len(source.encode("ascii", "ignore")) >= 9 * len(source) else None
