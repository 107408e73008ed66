"""Output in the wrong language, or in a script that was not asked for."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from statistics import fmean

from corank_tools.checks.rules.context import Check, CheckContext
from corank_tools.checks.rules.copies import has_function_word, ordinary_words, translatable_words
from corank_tools.checks.rules.lengths import letters_in
from corank_tools.text._scan import Scan, size_of
from corank_tools.text.identification import (
    are_one_standard,
    best_guess,
    best_guesses,
    could_be,
    identifiable,
    identify,
)
from corank_tools.text.languages import Language, language_of
from corank_tools.text.scripts import (
    asks_for_script,
    has_settled_script,
    is_off_script,
    is_other_han,
    letters_of,
)
from corank_tools.text.signs import scan, sign
from corank_tools.text.word_lists import word_list

_SCRIPT_LETTERS = 4
_SURE_WORDS, _SENTENCE_WORDS = 3, 6
_SURE_ZIPF_GAP = 1.0  # its words are ten times as common in the other language
_FOREIGN_ZIPF = 2.5  # the mean of a text in another language than the list's is below this
_KNOWN_ZIPF = 3.0
_FEW_UNKNOWN, _MOST_UNKNOWN = 0.15, 0.5  # shares of its words, in the other language
_SURE_CHARACTERS, _SURE_SIZE = 35, 60
# CLD2 scores a text in a language that it knows at about 1,000, and a mere guess far lower.
_TYPICAL_SCORE = 550
_MOST_UNTRANSLATED = 2 / 3
_MOST_CONFIRMED = 3
# The languages that most often stand in for a small one, each with those that are spelt like it.
_LINGUA_FRANCAS = {"en": ("pcm", "jam", "kri", "wes", "gul"), "fr": ("gcf", "acf", "rcf"), "ru": ()}
# Frequent words that are rare in all other languages. Most texts with a few can do without CLD2.
_FUNCTION_WORDS = {
    "en": "the and of that you it with this not from or your his they can about what has when more"
    " were who their there which been would she how some them other its our than only into these"
    " but my all if one up out time get new people now good after first know see make then could"
    " back because well way very where should here need right work year day many through use used",
    "de": "und ist nicht zu von mit ein auf für im sie eine sich auch dass aber aus sind nach noch"
    " wir nur wenn oder wird einen haben einer zum kann über einem zur durch bis diese können ihre"
    " hat dann schon mehr sein ihr immer jetzt wurde keine sehr muss unter gibt dieser ohne beim",
    "es": "los las sus cuando fue muy también eso tiene qué así puede hasta hacer ahora esto donde",
    "fr": "est pas une pour dans qui sur plus avec vous elle sont tout nous comme être cette aux",
    "it": "che della sono più dei nel anche gli delle questo dal essere nella cui tutti questa",
    "nl": "het een voor niet zijn aan hij ook naar uit bij heeft deze hebben wordt worden kunnen",
    "pl": "nie się jest że dla tym czy przez tego są tylko już może oraz bardzo będzie być które",
    "pt": "em não uma foi ao você são ele muito isso também pelo ela só pela até mesmo pode",
}
_LEAST_FUNCTION_WORDS, _FUNCTION_WORD_SHARE = 2, 1 / 7
_BEYOND_LATIN = sign("[^\\W\0-\x7fÀ-ɏḀ-ỿ]")


def wrong_language(context: CheckContext) -> Iterator[int]:
    """A pair also has this fault if its source is in the wrong language."""
    yield from _foreign_texts(context)
    if context.is_pair and _is_guessed_foreign(context.source, context.source_lang):
        yield from _foreign_texts(context.reversed())


def _is_guessed_foreign(text: str, language: Language | None) -> bool:
    return language is not None and best_guess(text) != language.base


@cache
def _function_words(language: str) -> Scan:
    return scan(_FUNCTION_WORDS.get(language, ""))


def _may_be_foreign(text: Scan, other_side: Scan, language: Language) -> bool:
    """False for a Latin-script text that is mostly names or has the language's function words."""
    if language.script != "Latn" or text.signs & _BEYOND_LATIN:
        return True
    own = text.without(other_side)
    if own.lowercase_words < _SURE_WORDS or 2 * own.words <= text.words:
        return False
    found = own.distinct_words - own.without(_function_words(language.base)).distinct_words
    return found < _LEAST_FUNCTION_WORDS or found < _FUNCTION_WORD_SHARE * own.distinct_words


def _may_have_wrong_language(context: CheckContext, text: Scan) -> bool:
    """CLD2's guess is enough for a lone text, unless a script was asked for."""
    source, source_lang, target = context.source_scan, context.source_lang, context.target
    is_source_checked = (
        context.is_pair and source_lang and _may_be_foreign(source, text, source_lang)
    )
    if is_source_checked and _is_guessed_foreign(context.source, source_lang):
        return True
    if target and not _may_be_foreign(text, source, target):
        return False
    if len(context.texts) > 1 or (target and asks_for_script(target)):
        return True
    return _is_guessed_foreign(context.texts[0], target)


def _foreign_texts(context: CheckContext) -> Iterator[int]:
    """The texts whose words, apart from the source's, are clearly not in the target language."""
    found = _languages(context)
    target = context.target or _majority_language(context, found)
    if target is None:
        return
    checks_script = asks_for_script(target)
    for index, text in enumerate(context.texts):
        if checks_script and is_other_han(text, target):
            yield index
        elif found[index] != target.base or (checks_script and is_off_script(text, target)):
            words, theirs = translatable_words(text), set(context.source_words)
            own = [word for word in words if word not in theirs]
            if 2 * len(own) > context.scans[index].words:
                if _is_foreign(context, index, own, target):
                    yield index
            elif own and _is_mostly_untranslated(context, index, words, target):
                yield index


def _is_mostly_untranslated(
    context: CheckContext, index: int, words: list[str], target: Language
) -> bool:
    """Whether the text is mostly the source's prose, in a script that the target does not use."""
    kept = [word for word in ordinary_words(context.texts[index], words) if len(word) > 1]
    if kept := [word for word in kept if is_off_script(word, target)]:
        source = set(translatable_words(context.source))
        kept = [word for word in kept if word in source]
    return (
        len(kept) > _SURE_WORDS
        and letters_in(kept) > _MOST_UNTRANSLATED * letters_in(words)
        and not is_off_script("".join(words), target)
        and has_function_word(kept, context.source_language)
    )


def _languages(context: CheckContext) -> list[str | None]:
    """Each text's language. CLD2 is skipped if most of its words are in a confirmed text."""
    if context.target is None:
        return list(map(identify, context.texts))
    if len(context.texts) == 1:
        return [best_guess(context.texts[0])]
    found: list[str | None] = []
    confirmed: list[set[str]] = []
    for text, words in zip(context.texts, context.words):
        if any(2 * len(known.intersection(words)) > len(words) for known in confirmed):
            found.append(context.target.base)
            continue
        if (language := identify(text)) == context.target.base and len(confirmed) < _MOST_CONFIRMED:
            confirmed.append(set(words))
        found.append(language)
    return found


def _majority_language(context: CheckContext, found: list[str | None]) -> Language | None:
    """With no ``target_lang``: the language of two or more texts, and of more than any other."""
    if len(set(found)) < 2:
        return None
    counts = Counter(filter(None, found))
    if len(counts) > 1:
        del counts[context.source_language or ""]
    (best, most), (_, next_most), *_ = [*counts.most_common(2), (None, 0), (None, 0)]
    return language_of(best) if most > max(1, next_most) else None


def _is_foreign(context: CheckContext, index: int, words: list[str], target: Language) -> bool:
    text = " ".join(words)
    ordinary = ordinary_words(context.texts[index], words)
    is_in_other_script = is_off_script("".join(words), target)
    if len(ordinary) < _SURE_WORDS and not is_in_other_script:
        return False
    other = identify(text)
    if is_in_other_script:
        # Only Latin letters spell names and terms everywhere.
        if len(text) < _SCRIPT_LETTERS or (len(ordinary) <= 1 and text.isascii()):
            return False
        if other == target.base:
            return asks_for_script(target)
        if not has_settled_script(target) and other not in ("en", context.source_language or "en"):
            return False  # Tatar, for one, has more scripts than any table lists
        others = [" ".join(context.words[i]) for i in context.panel([index])]
        if other is None and not others:
            return asks_for_script(target) or not text.isascii()
        return other is not None or not all(is_off_script(i, target) for i in others)
    if other is None and len(ordinary) >= _SENTENCE_WORDS:
        guess, ours = best_guess(text), word_list(target.base)
        if ours is not None and not are_one_standard(guess, target.base):
            return fmean(ours.zipfs(ordinary)) < _FOREIGN_ZIPF
        other = guess if word_list(guess, "small") else None
    if other is None or are_one_standard(other, target.base):
        return False
    # The word lists must confirm CLD2.
    ours, theirs = word_list(target.base, "small"), word_list(other, "small")
    if ours is not None and theirs is not None:
        gaps = {w: a - b for w, a, b in zip(words, theirs.zipfs(words), ours.zipfs(words))}
        # One word may merely be missing from the list.
        clear_words = sum(gap >= _SURE_ZIPF_GAP for gap in gaps.values())
        return clear_words > 1 and fmean(map(gaps.__getitem__, words)) >= _SURE_ZIPF_GAP
    if len(text) < _SURE_CHARACTERS:
        return False
    if ours is not None:
        return fmean(ours.zipfs(words)) < _FOREIGN_ZIPF
    return _is_foreign_to_unlisted(text, ordinary, target, other)


def _is_foreign_to_unlisted(text: str, ordinary: list[str], target: Language, other: str) -> bool:
    """For a target language with no word list, which CLD2 often takes for another."""
    is_typical = best_guesses(text)[0][2] >= _TYPICAL_SCORE
    if (theirs := word_list(other)) is None:
        if other == "ja" and target.script in ("Hans", "Hant"):  # Han alone may be either
            return not is_off_script(text, Language("ja", "Hira", "ja-Hira"))
        is_sure = is_typical and target.base in identifiable() and size_of(text) >= _SURE_SIZE
        return is_sure and not could_be(text, target.base)
    if (letters_of(target) - letters_of(language_of(other))).intersection(text):
        return False
    unknown = sum(zipf < _KNOWN_ZIPF for zipf in theirs.zipfs(ordinary)) / len(ordinary)
    if target.base not in identifiable():  # CLD2 takes it for a relative
        is_unrelated = other in _LINGUA_FRANCAS and target.base not in _LINGUA_FRANCAS[other]
        return is_unrelated and unknown <= _FEW_UNKNOWN
    if could_be(text, target.base):  # outside the Latin script, it follows the hint too readily
        return target.script != "Latn" and unknown <= 2 * _FEW_UNKNOWN
    return unknown <= (_MOST_UNKNOWN if is_typical else _FEW_UNKNOWN)


WRONG_LANGUAGE = Check(
    "wrong-language",
    "is not in the stated language",
    20,
    wrong_language,
    _may_have_wrong_language,
    is_monolingual=True,
)
