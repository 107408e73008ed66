"""What the judging page's two marks teach, where they are derived from people's scores."""

import random
from statistics import fmean

from people import DRAWS, blind, judged_corpora, with_means
from timing import show

from corank_tools.pages.review_page import task_of
from corank_tools.research.paper.pipes import pipe

SIZE = 100
# The score at which a text is unusable: two major errors in MQM, or half of ESA's scale.
# A text that won no vote may still be a good one, so the crowd files have no such score.
UNUSABLE = {"mqm": -10, "esa": 50, "votes": float("-inf")}


def marked(record, unusable):
    """As the page saves it, if its user agrees with the scores. None if it is never shown."""
    if (task := task_of(blind(record), seed=0)) is None:
        return None
    groups, saved = [option["indices"] for option in task["options"]], blind(record)
    scores = [fmean(record["candidates"][index]["human"] for index in own) for own in groups]
    for indices, score in zip(groups, scores):
        for index in indices:
            mark = -1 if score <= unusable else int(score == max(scores))
            saved["candidates"][index]["human"] = mark
    return saved


def gain_without(sample, corpus, selected):
    held_out = [
        {"candidates": record["candidates"], "selected": chosen["selected"]}
        for place, (record, chosen) in enumerate(zip(corpus, selected, strict=True))
        if place not in sample
    ]
    return pipe("bleu-eval -q --judged human", held_out)[0]["gain"]


def gains(name, corpus):
    """Untaught and taught, on the segments that were not marked: the means of several draws."""
    unusable = next(score for scale, score in UNUSABLE.items() if scale in name)
    marks, unmarked = [marked(record, unusable) for record in corpus], list(map(blind, corpus))
    shown = [place for place, record in enumerate(marks) if record]
    untaught, draws = pipe("consensus", unmarked), []
    for seed in range(DRAWS):
        sample = set(random.Random(seed).sample(shown, SIZE))
        given = [marks[i] if i in sample else record for i, record in enumerate(unmarked)]
        taught = pipe("consensus --judged human", given)
        draws.append([gain_without(sample, corpus, each) for each in (untaught, taught)])
    return list(map(fmean, zip(*draws)))


def main():
    rows = [[name, *gains(name, corpus)] for name, corpus in judged_corpora().items()]
    show(f"Gain with {SIZE} segments marked", ["", "untaught", "marked"], with_means(rows), 1)
