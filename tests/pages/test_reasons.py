"""A reason must be true of the texts, and must tell the winner from the runner-up."""

import re
from collections import Counter

import pytest
from wordfreq import zipf_frequency

from corank_tools.pages.cards import card_of
from corank_tools.pages.reasons import AMOUNTS, KINDS, UNEDITED, Contender, Contest
from corank_tools.selection.signals.catalogue import RULES, SIGNALS, kind_of
from support import CASE_FILES, read, real_corpus, records, segment, winners


def contest(parts):
    return Contest({index: Contender(own, str(index)) for index, own in enumerate(parts)}, 0)


def clauses_in(sentence):
    """Without the comparison that opens it, and the bars' labels."""
    return re.sub(r"^.*?against the [^,]*, | \(.*?\)(?=;|$)", "", sentence).split("; ")


def reasons_in(record):
    return [candidate.get("reason") for candidate in card_of(record)["candidates"]]


def scored(*parts, **fields):
    """A segment that the first candidate won."""
    candidates = [
        {"text": f"text {index}", "because": own, "score": sum(own.values())}
        | {key: values[index] for key, values in fields.items()}
        for index, own in enumerate(parts)
    ]
    return segment(*candidates, selected={"text": "text 0", "index": 0})


def test_what_the_best_two_share_is_no_reason():
    found = contest(
        [
            {"agreement": 0.6, "translator": 0.3, "commas": 0.1, "misspelt": -0.02},
            {"agreement": 0.6, "translator": 0.3, "commas": 0.0},
            {"agreement": 0.0, "translator": 0.0, "commas": 0.2},
        ]
    )
    first, second, third = found.reasons.values()
    assert found.bars()[0] == {"agreement": 0.2, "translator": 0.1, "wording": -0.0133, "form": 0}
    assert first == (
        "against the runner-up, it has more commas (form); "
        "but it has a higher share of unknown words (wording)"
    )
    assert second == (
        "it has fewer commas (form); but it has a lower share of unknown words (wording)"
    )
    assert third == (
        "it agrees less with the others (agreement); its translator is rated lower; "
        "but it has more commas (form)"
    )


def test_a_reason_stays_true_where_calibration_turned_a_weight_round():
    assert reasons_in(scored({"commas": 0}, {"commas": -0.1})) == [
        "against the runner-up, it has fewer commas (form)",
        "it has more commas (form)",
    ]


def test_the_runner_up_is_the_best_different_text():
    record = scored({"agreement": 0.5}, {"agreement": 0.5}, {"agreement": 0.5}, text="aab")
    assert reasons_in(record) == [
        "it ties with the runner-up, and comes first",
        "it has the winner's text",
        "it ties with the winner, which comes first",
    ]


def test_the_judge_is_quoted_where_it_read_both():
    parts = {"judge": 1, "record:judge": -0.3}, {"judge": -1}, {"judge": 0, "record:judge": -2}
    assert reasons_in(scored(*parts, signals=[{"judge": 90}, {"judge": 40}, {}])) == [
        "against the runner-up, the judge gave it 90 against 40; "
        "but its author does worse with the judge (judge on author)",
        "the judge gave it 40 against 90; "
        "but its author does better with the judge (judge on author)",
        "its author does worse with the judge (judge on author); "
        "the judge's scores count against it",
    ]


@pytest.mark.parametrize("rule", ["terms", "typography", "document"])
def test_a_rule_is_credited_only_where_it_changed_the_winner(rule):
    changed = scored({"agreement": 0.1, rule: 0}, {"agreement": 0.5, rule: -0.5})
    unchanged = scored({"agreement": 0.6, rule: 0}, {"agreement": 0.5, rule: -0.5})
    assert [card_of(record).get("decided_by") for record in (changed, unchanged)] == [[rule], None]
    assert rule in reasons_in(changed)[0]


def test_a_winner_is_compared_with_the_text_that_the_terms_displaced():
    parts = [{"agreement": x, "terms": y} for x, y in ((0.3, 0), (0.2, 0), (0.9, -1))]
    broken = [[], [], ["account"]]
    contenders = {i: Contender(parts[i], str(i), broken_terms=broken[i]) for i in range(3)}
    assert list(Contest(contenders, 0).reasons.values()) == [
        "against the text that it displaced, it keeps better to the terms (account); "
        "but it agrees less with the others (agreement)",
        "it agrees less with the others (agreement)",
        "it keeps less well to the terms (account); but it agrees more with the others (agreement)",
    ]


def test_the_winners_that_a_document_changed_say_so():
    plain, by_document = (
        records(f"consensus --explain {flag} {CASE_FILES}/one-document.jsonl")
        for flag in ("", "--by-document")
    )
    changed = [before != after for before, after in zip(winners(plain), winners(by_document))]
    assert any(changed)
    assert [card_of(each).get("decided_by") == ["document"] for each in by_document] == changed


def test_only_a_winner_without_faults_is_said_to_have_passed():
    source = {"source": "El tren sale a las ocho de la mañana.", "target_lang": "en"}
    copy, right = source["source"], "The train leaves at eight in the morning."
    corpus = [segment(copy, None, **source), segment(copy, right, **source), segment(right, "")]
    assert [reasons_in(record)[0] for record in records("consensus --explain", corpus)] == [
        "no text that competed passed the checks",
        "no other text that competed passed the checks",
        "no other text competed",
    ]


def test_only_real_signals_have_words():
    assert AMOUNTS.keys() <= SIGNALS.keys()
    assert {*map(kind_of, [*SIGNALS, *RULES, "corrections"]), "judge on author"} == KINDS.keys()


def has_rare_word(text):
    """By another tokenizer than the signals', so anything that may be one counts."""
    words = re.findall(r"[^\W\d_]+", text) + text.split()
    return any(zipf_frequency(word, "en") < 2.5 for word in words)


def commas_in(text):
    return sum(map(re.sub(r"(?<=\d)[,،](?=\d)", "", text).count, ",，、،"))


def test_commas_are_counted_in_any_script_and_not_in_numbers():
    (record,) = records(
        "consensus --explain", [segment("約1,000人が来た。", "昨日、約千人が来た。")]
    )
    assert [bool(each["because"]["commas"]) for each in record["candidates"]] == [False, True]


# What must hold of a text, and of the one that it is compared with, for each claim to be true.
CLAIMS = {
    "commas": lambda own, other: commas_in(own) > commas_in(other),
    "shorter": lambda own, other: len(own) < len(other),
    "longer": lambda own, other: len(own) > len(other),
    "lower_case_start": lambda own, other: own.lstrip(" \"'“‘([")[0].islower(),
    "capitals": lambda own, other: own.isupper() and not other.isupper(),
    "final_stop": lambda own, other: own.rstrip(" \"'”’)]")[-1] in ".?!:۔|؟",
    "spacing": lambda own, other: re.search(r" [ ,.)]|[,.;]\w|\( |\w\(|\.\.", own),
    "misspelt": lambda own, other: has_rare_word(own),
    "odd_words": lambda own, other: has_rare_word(own),
}


def compared_with(others):
    """The candidate that the winner's reason speaks of."""
    return next(
        (each for key in ("displaced", "runner_up") for each in others if key in each), None
    )


@pytest.fixture(scope="module")
def comparisons(urdu):
    """Each candidate with a reason, the one that it is compared with, and its clauses."""
    found = []
    for record in records("consensus --explain", urdu):
        winner, *others = card_of(record)["candidates"]
        pairs = [(winner, each) for each in others if each is compared_with(others)]
        for own, other in pairs + [(each, winner) for each in others if "reason" in each]:
            found.append((own, other, {x.removeprefix("but ") for x in clauses_in(own["reason"])}))
    return found


def test_on_the_urdu_corpus_every_claim_about_a_text_is_true(comparisons):
    checked, untrue = Counter(), []
    for own, other, clauses in comparisons:
        for signal, holds in CLAIMS.items():
            for words, texts in zip(AMOUNTS[signal], ((own, other), (other, own))):
                if words in clauses:
                    checked[signal] += 1
                    if not holds(texts[0]["text"], texts[1]["text"]):
                        untrue.append((words, own["text"], other["text"]))
        assert "editor" in own or not any("its editing" in clause for clause in clauses)
    assert untrue == []
    assert checked.keys() == CLAIMS.keys()


def test_on_the_urdu_corpus_no_winner_shares_a_reason_with_its_runner_up(comparisons):
    said = {id(own): clauses for own, _, clauses in comparisons}
    winners = [(clauses, said[id(other)]) for own, other, clauses in comparisons if "won" in own]
    assert len(winners) > 1_700
    assert not any(own & other for own, other in winners)


def test_on_the_urdu_corpus_two_translators_are_always_rated_in_one_order(comparisons):
    higher = set()
    for own, other, clauses in comparisons:
        if KINDS["translator"][0] in clauses:
            higher.add((own["translator"], other["translator"]))
        if KINDS["translator"][1] in clauses:
            higher.add((other["translator"], own["translator"]))
    assert len(higher) > 100
    assert not any((second, first) in higher for first, second in higher)


def named_parts(clause, parts):
    """The parts of a score that a clause speaks of."""
    signals = [name for name, words in AMOUNTS.items() if clause in words]
    named = [kind for kind, words in (*KINDS.items(), ("editing", UNEDITED)) if clause in words]
    return [name for name in parts if name in signals or kind_of(name) in named]


@pytest.mark.corpora
@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("urdu-en.jsonl", ""),
        ("judged/wmt24-esa-en-ja.jsonl", "--by-document"),
        ("judged/wmt21-ted-mqm-en-de.jsonl", "--by-document"),
        ("terms/wmt25-terms-en-de.jsonl", ""),
    ],
)
def test_without_a_named_cause_the_margin_shrinks(name, flags):
    def best(texts, left_out):
        totals = (sum(x for k, x in c["because"].items() if k not in left_out) for c in texts)
        return max(totals)

    checked = 0
    for record in records(f"consensus --explain {flags}", read(real_corpus(name))):
        card = card_of(record)
        winner, *others = card["candidates"]
        if "against the " not in (sentence := winner["reason"]):
            continue
        second = compared_with(others)
        for clause in sentence.partition(", ")[2].split("; "):
            assert any(bar in clause for bar in winner["parts"]), clause
        valid = [c for c in record["candidates"] if "faults" not in c.get("because", ["faults"])]
        ours, theirs = ([c for c in valid if c["text"] == x["text"]] for x in (winner, second))
        others_texts = [c for c in valid if c not in ours]
        for rule in card.get("decided_by", ()):
            assert best(ours, RULES) <= best(others_texts, RULES) + 1e-6, rule
            assert rule in sentence
        idle = {*RULES} - {*card.get("decided_by", ())}
        assert not any(KINDS[rule][0] in sentence for rule in idle)
        one = max(ours, key=lambda c: best([c], idle))
        other = next(c for c in theirs if c["score"] == second["score"])
        for clause in (each for each in clauses_in(sentence) if not each.startswith("but ")):
            leads = [
                one["because"][part] - other["because"][part]
                for part in named_parts(clause, one["because"])
            ]
            assert (max if any(clause in x for x in AMOUNTS.values()) else sum)(leads) > 0, clause
            checked += 1
    assert checked > 400
