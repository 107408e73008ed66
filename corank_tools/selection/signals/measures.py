"""The functions behind the signals that `catalogue` declares.

Each returns a number for each candidate. It is the same for all where the signal does not apply, as
in a script without case or a language without a word list.
"""

import re
from collections.abc import Callable
from functools import partial
from itertools import repeat
from math import inf, log
from statistics import median

import numpy as np

from corank_tools.core.arrays import Floats, ratio
from corank_tools.selection.signals._vocabulary import uncapitalised_uses
from corank_tools.selection.signals.context import SignalContext
from corank_tools.text._tokenize import has_faulty_spacing
from corank_tools.text.metrics._overlap import shared_ngrams
from corank_tools.text.metrics._texts import comparable
from corank_tools.text.word_lists import english_pairs

_CHARACTER_ORDER = 4
_WEIGHT_AMONG_FEW = {2: 1.0, 3: 0.3}  # by the number of voices

_SMOOTHING = 5  # characters, so that a letter more or less in a short text is no great difference
_MAX_UNCAPITALISED = 3
_OPENERS, _CLOSERS = " \"'“‘«„([¿¡", " \n\"'”’“»)]」』"
_STOPS = {
    **dict.fromkeys(".。।۔։።။|", "."),
    **dict.fromkeys("?？؟", "?"),
    **dict.fromkeys("!！", "!"),
    **dict.fromkeys(":：", ":"),
}
_COMMA = re.compile(r"[,，、،](?<!\d.(?=\d))")  # in any script, but not within a number
_DIGITS = re.compile(r"\d{1,18}")

_RARE_ZIPF = 2.5
_MIN_ZIPF = 0.5  # below any word that is listed

_MIN_PRIOR_SPREAD = 0.02  # so that a prior still decides where the candidates agree equally
_USUAL_JUDGE_SPREAD, _MIN_JUDGE_SPREAD = 10, 5  # points; a point or two is always a near-tie


def coverage(context: SignalContext) -> Floats:
    """The recall of the other candidates' character n-grams, ignoring case."""
    numbers: dict[str, int] = {}
    indices = [numbers.setdefault(text.lower(), len(numbers)) for text in context.pool.texts]
    shared = shared_ngrams(comparable(list(numbers), characters=True), _CHARACTER_ORDER)
    totals = shared.diagonal(axis1=1, axis2=2)  # [order, j]
    # [i, j]: the share of j's n-grams that i has, as a mean over the orders that j has any of.
    recall = (shared * ratio(1, totals * np.count_nonzero(totals, axis=0))[:, None]).sum(axis=0)
    return context.votes.mean(recall[indices][:, indices])


def translator_among_few(context: SignalContext) -> Floats:
    """The translator's quality again, where there are too few voices for agreement to decide."""
    voices = len(set(context.voices.tolist()))
    return context.qualities[0] * _WEIGHT_AMONG_FEW.get(voices, 0.0)


def revision(context: SignalContext) -> Floats:
    """A bonus for real editing, since a light edit agrees more with its original and its siblings.

    It peaks where half is changed, and grows with the share of the votes that come from its family.
    """
    if context.workers is None or not any(context.pool.is_edit):
        return np.zeros(len(context))
    originals = [i if of is None else of for i, of in enumerate(context.pool.originals)]
    kept: Floats = context.similarity[range(len(context)), originals]
    return kept * (1 - kept) * context.votes.mean(context.same_family)


def _each(context: SignalContext, measure: Callable[[str], float]) -> Floats:
    return np.fromiter(map(measure, context.pool.texts), float, len(context))


def length(context: SignalContext) -> Floats:
    """The log of the number of tokens, against the segment's mean."""
    logs: Floats = np.log1p(context.tokens.lengths())
    return logs - float(logs.mean())


def _beyond_median(context: SignalContext, direction: int) -> Floats:
    """How far a text's length is above (1) or below (-1) the median, as a log of at most 1."""
    usual = median(map(len, set(context.pool.texts)))
    logs: Floats = np.log((_each(context, len) + _SMOOTHING) / (usual + _SMOOTHING))
    return np.minimum(np.maximum(direction * logs, 0), 1)


shorter, longer = partial(_beyond_median, direction=-1), partial(_beyond_median, direction=1)


def word_length(context: SignalContext) -> Floats:
    """The log of the mean word length, which over a corpus shows a translator's vocabulary."""
    logs: Floats = np.log(np.maximum(context.words.means(context.words.word_lengths), 1))
    return logs


def lower_case_start(context: SignalContext) -> Floats:
    """Whether a text starts in lower case while its source does not."""
    starts = [text.lstrip(_OPENERS)[:1].islower() for text in (context.source, *context.pool.texts)]
    return np.array([is_lower and not starts[0] for is_lower in starts[1:]], float)


def capitals(context: SignalContext) -> Floats:
    """Whether a text is all in capitals and its source is not. Acronyms in Chinese are exempt."""
    source, texts = context.source, context.pool.texts
    if not any(map(str.isupper, texts)) or (source.isascii() and source.isupper()):
        return np.zeros(len(context))
    return _each(context, lambda t: t.isupper() and sum(map(str.isupper, t)) > max(3, len(t) / 2))


def uncapitalised(context: SignalContext) -> Floats:
    """Words in lower case that others capitalise in mid-sentence, as they would a name."""
    return np.minimum(uncapitalised_uses(context.tokens), _MAX_UNCAPITALISED)


def _stop(text: str) -> str | None:
    return _STOPS.get(text.rstrip(_CLOSERS)[-1:])


def final_stop(context: SignalContext) -> Floats:
    """Whether a text ends with a full stop or a similar mark."""
    return np.array([stop is not None for stop in map(_stop, context.pool.texts)], float)


def wrong_ending(context: SignalContext) -> Floats:
    """Whether a text's final punctuation differs from the source's."""
    wanted, stops = _stop(context.source), map(_stop, context.pool.texts)
    return np.array([context.source != "" and stop != wanted for stop in stops], float)


def spacing(context: SignalContext) -> Floats:
    return _each(context, has_faulty_spacing)


def commas(context: SignalContext) -> Floats:
    """The log of the number of commas. Careful writers use more."""
    return np.array([log(1 + len(_COMMA.findall(text))) for text in context.pool.texts])


def missing_numbers(context: SignalContext) -> Floats:
    """The share of the source's numbers that a text lacks, whatever the script of their digits."""
    wanted = set(map(int, _DIGITS.findall(context.source)))
    if not wanted:
        return np.zeros(len(context))
    missing = _each(context, lambda text: len(wanted.difference(map(int, _DIGITS.findall(text)))))
    return missing / len(wanted)


def repetition(context: SignalContext) -> Floats:
    """The number of repeated bigrams per word."""
    return context.words.repetition()


def untranslated(context: SignalContext) -> Floats:
    """The share of a text's words that are copied from the source."""
    return context.words.means(context.in_source)


def _rare_words(context: SignalContext, below: float) -> list[bool]:
    """For each token: whether its Zipf frequency is known to be lower, and the source lacks it."""
    zipfs = context.zipfs or repeat(inf)
    return [zipf < below and not is_copied for zipf, is_copied in zip(zipfs, context.in_source)]


def misspelt(context: SignalContext) -> Floats:
    """The share of a text's words that neither the word list nor the source has."""
    return context.words.means(_rare_words(context, _MIN_ZIPF))


def odd_words(context: SignalContext) -> Floats:
    """The log of the number of rare words that no other voice uses."""
    return np.log1p(context.words.lone_uses(_rare_words(context, _RARE_ZIPF), context.voices))


def collocation(context: SignalContext) -> Floats:
    """For English: how much more often than by chance a text's neighbouring words go together.

    That is their mean pointwise mutual information, a small part of what a language model knows.
    """
    if context.zipfs is None or context.language != "en":
        return np.zeros(len(context))
    return context.words.mutual_information(context.zipfs, english_pairs())


def centred(context: SignalContext, name: str) -> Floats:
    """The supplied numbers, less their mean in the segment. A null is average."""
    values = context.supplied.get(name, ())
    known = [value for value in values if value is not None]
    if len(set(known)) < 2:
        return np.zeros(len(context))
    mean = sum(known) / len(known)
    deviations = np.array([0.0 if value is None else value - mean for value in values])
    if name == "fluency_total":  # it grows with the length of the segment
        deviations /= float(np.mean(context.tokens.lengths()) + 1)
    return deviations


def prior(context: SignalContext) -> Floats:
    """The priors, rescaled to the spread of this segment's agreement."""
    priors = centred(context, "prior")
    if not priors.any():
        return priors
    return ratio(priors, priors.std()) * max(float(context.agreement.std()), _MIN_PRIOR_SPREAD)


def standardised(context: SignalContext, name: str) -> Floats:
    """Supplied numbers in units of their spread over the corpus, so that a near-tie stays one."""
    values = centred(context, name)
    if (learnt := context.learnt.get(name)) is None:
        return ratio(values, values.std())
    return learnt.trust * ratio(values, learnt.spread)


def judge(context: SignalContext) -> Floats:
    """As `standardised`, but the scale is known: it runs from 0 to 100."""
    learnt = context.learnt.get("judge")
    spread = _USUAL_JUDGE_SPREAD if learnt is None else learnt.spread
    return centred(context, "judge") / max(spread, _MIN_JUDGE_SPREAD)


def reputation(context: SignalContext, name: str) -> Floats:
    """Each candidate's translator's mean on another signal. An unknown translator is average."""
    if (learnt := context.learnt.get(name)) is None:
        return np.zeros(len(context))
    mean, trust = learnt.translators.get, learnt.trust
    return np.array([trust * mean(name or "", 0.0) for name in context.pool.translators])
