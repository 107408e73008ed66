"""Check translations against a record's `terms` and `forbidden_terms`."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from corank_tools.checks.terms.matching import TermIndex, TermSearch
from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import canonical
from corank_tools.core.records import Json, Record, is_usable
from corank_tools.core.translations import translations_of
from corank_tools.text.languages import base_of
from corank_tools.text.markup import normalizer

MAX_TERMS = 10_000  # translations, allowed or forbidden, in one record


class Terms(NamedTuple):
    required: dict[str, list[str]]  # by source term: its allowed translations
    forbidden: list[str]


class TermWarnings(NamedTuple):
    """One text's glossary warnings, under the names that they have in a record."""

    missing_terms: list[str]
    forbidden_used: list[str]


FINDING_FIELDS = ("faults", *TermWarnings._fields)  # lists, absent from a correct text


def terms_of(record: Record) -> Terms:
    """Validate and return a record's terms, of which there may be none."""
    given, forbidden = record.get("terms"), record.get("forbidden_terms")
    if given is not None and type(given) is not dict:
        raise RecordError('terms: expected an object, such as {"account": "Konto"}')
    required = {term: _texts(value, f"terms.{term}") for term, value in (given or {}).items()}
    terms = Terms(
        {term: allowed for term, allowed in required.items() if allowed},
        _texts(forbidden, "forbidden_terms"),
    )
    if (count := sum(map(len, required.values())) + len(terms.forbidden)) > MAX_TERMS:
        raise RecordError(f"terms: {count:,} is over the limit of {MAX_TERMS:,}; use --glossary")
    return terms


def _texts(value: object, path: str) -> list[str]:
    """A null or blank translation requires nothing."""
    texts: list[Any] = value if type(value) is list else [value]
    if not all(text is None or type(text) is str for text in texts):
        raise RecordError(f"{path}: expected a string or a list of strings")
    return list(filter(is_usable, texts))


def term_warnings(record: Record, terms: Terms, texts: Sequence[str]) -> list[TermWarnings]:
    """For each of a record's translations, as they are written."""
    if not any(terms):
        return [TermWarnings([], []) for _ in texts]
    language, distinct = record.get("target_lang"), list(dict.fromkeys(texts))
    bare = list(map(normalizer(record), distinct))
    search = TermSearch(bare, language)
    users = {
        term: set[int]().union(*(search.using(canonical(each)) for each in allowed))
        for term, allowed in terms.required.items()
    }
    missing = ([term for term in users if i not in users[term]] for i in range(len(bare)))
    found = dict(zip(distinct, zip(missing, _forbidden_used(terms, bare, base_of(language)))))
    return [TermWarnings(*map(list, found[text])) for text in texts]


def _forbidden_used(terms: Terms, texts: list[str], language: str | None) -> list[list[str]]:
    """Only as a whole word, and not as part of a translation that is allowed."""
    if not terms.forbidden:
        return [[] for _ in texts]
    allowed = {canonical(each) for own in terms.required.values() for each in own}
    forbidden = {canonical(term): term for term in terms.forbidden}
    find = _index(tuple(sorted({*allowed, *forbidden})), language).find
    matches = ([found for found in find(text) if allowed.isdisjoint(found)] for text in texts)
    return [list(dict.fromkeys(forbidden[found[0]] for found in own)) for own in matches]


_index = lru_cache(256)(TermIndex)


def mark_terms(record: Record) -> None:
    """Write the `TermWarnings` of each candidate, or of a pair, in a valid record."""
    terms, translations = terms_of(record), translations_of(record)
    for item in translations.items:
        item.pop("missing_terms", None)
        item.pop("forbidden_used", None)
    if any(terms):
        present = translations.present()
        for item, warnings in zip(present.items, term_warnings(record, terms, present.texts)):
            item |= {name: found for name, found in zip(TermWarnings._fields, warnings) if found}


def count_term_warnings(item: Json) -> int:
    """Of a candidate or pair that `mark_terms` has marked."""
    return sum(len(item.get(name, ())) for name in TermWarnings._fields)
