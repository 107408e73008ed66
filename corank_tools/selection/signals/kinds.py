"""The kinds of signal, and the phrases in which the review page compares two candidates.

A kind's phrases describe the score, so they are true under any weights. Only `AMOUNTS` describes
the text.

"""

from typing import NamedTuple


class Kind(NamedTuple):
    name: str
    ahead: str
    behind: str


def _scored(name: str, subject: str) -> Kind:
    return Kind(name, f"{subject} scores better", f"{subject} scores worse")


AGREEMENT = _scored("agreement", "its agreement")
TRANSLATOR = Kind("translator", "its translator is rated higher", "its translator is rated lower")
AMONG_FEW = Kind(
    "translator among few",
    "with so few answers, its translator's record counts for it",
    "with so few answers, its translator's record counts against it",
)
EDITING = _scored("editing", "its editing")
LENGTH = _scored("length", "its length")
WORDING = _scored("wording", "its wording")
FORM = _scored("form", "its form")
FLUENCY = _scored("fluency", "its fluency")
MEANING = _scored("meaning", "its closeness in meaning")
ESTIMATE = Kind("estimate", "its estimate counts for it", "its estimate counts against it")
JUDGE = Kind("judge", "the judge's scores count for it", "the judge's scores count against it")
JUDGED_AUTHOR = Kind(
    "judge on author",
    "its author does better with the judge",
    "its author does worse with the judge",
)
JUDGEMENTS = Kind(
    "judgements", "calibration favours its author", "calibration favours the other's author"
)
FAITHFULNESS = Kind(
    "faithfulness",
    "it lacks words that the source seems too short for",
    "it has words that the source seems too short for",
)
TERMS = Kind("terms", "it keeps better to the terms", "it keeps less well to the terms")
TYPOGRAPHY = _scored("typography", "its typography")
DOCUMENT = Kind("document", "it fits its document better", "it fits its document less well")
PLURAL = Kind(
    "plural",
    "its translator has the best set of plural forms",
    "the other's translator has the best set of plural forms",
)
# These overrule the signals.
RULES = {kind.name: kind for kind in (FAITHFULNESS, TERMS, TYPOGRAPHY, DOCUMENT, PLURAL)}

# In the order in which the review page shows them.
KINDS = (
    *(AGREEMENT, TRANSLATOR, AMONG_FEW, EDITING, LENGTH, WORDING, FORM),
    *(FLUENCY, MEANING, ESTIMATE, JUDGE, JUDGED_AUTHOR, JUDGEMENTS),
    *RULES.values(),
)

# In place of EDITING, for a candidate that nobody edited.
UNEDITED = Kind(EDITING.name, "being unedited counts for it", "being unedited counts against it")


class Amount(NamedTuple):
    more: str
    less: str


_PHRASES = Amount(
    "more of its phrasing is confirmed by others", "less of its phrasing is confirmed by others"
)

# The signals that are never negative. A part of a score that is further from 0 then means more of
# the signal, even where calibration has changed the sign of its weight.
AMOUNTS = {
    "agreement": Amount("it agrees more with the others", "it agrees less with the others"),
    "coverage": Amount("it has more of what the others say", "it has less of what the others say"),
    "bigrams": _PHRASES,
    "trigrams": _PHRASES,
    "shorter": Amount("it is shorter", "it is longer"),
    "longer": Amount("it is longer", "it is shorter"),
    "word_length": Amount("its words are longer", "its words are shorter"),
    "lower_case_start": Amount("it starts in lower case", "it does not start in lower case"),
    "capitals": Amount("it is all in capitals", "it is not all in capitals"),
    "uncapitalised": Amount(
        "it lacks more of the capitals that others use",
        "it lacks fewer of the capitals that others use",
    ),
    "final_stop": Amount("it ends as a sentence does", "it does not end as a sentence does"),
    "wrong_ending": Amount("it does not end as the source does", "it ends as the source does"),
    "spacing": Amount("its spacing is faulty", "its spacing is better"),
    "commas": Amount("it has more commas", "it has fewer commas"),
    "missing_numbers": Amount(
        "it has fewer of the source's numbers", "it has more of the source's numbers"
    ),
    "repetition": Amount("it repeats itself more", "it repeats itself less"),
    "untranslated": Amount(
        "more of it is the source's own words", "less of it is the source's own words"
    ),
    "misspelt": Amount(
        "it has a higher share of unknown words", "it has a lower share of unknown words"
    ),
    "odd_words": Amount("it has more rare words of its own", "it has fewer rare words of its own"),
}
