"""Preference pairs by a judge's scores, and in the forms that TRL reads."""

import pytest

from support import CASE_FILES, failure, records, warned


def judged(*rows, **fields):
    """In the selector's order. Each row is a text, the judge's score or None, and any fault."""
    candidates = [
        {"text": text, "translator": text.upper(), "score": -place}
        | ({} if score is None else {"signals": {"judge": score}})
        | ({"faults": faults} if faults else {})
        for place, (text, score, *faults) in enumerate(rows)
    ]
    selected = candidates[0] | {"index": 0}
    return {"source": "s", "candidates": candidates, "selected": selected, **fields}


POOL = judged(("a", 80), ("b", 95), ("c", 30), ("d", 70), ("e", None), ("junk", 100, "loops"))
UNREAD = judged(("a", None), ("b", None))


@pytest.mark.parametrize(
    ("flags", "pool", "expected"),
    [
        ("", POOL, ["b", "c", 65]),
        ("--rejected runner-up", POOL, ["b", "d", 25]),
        ("--rejected runner-up --min-margin 5", POOL, ["b", "a", 15]),
        ("--allow-faults", POOL, ["b", "junk", None]),
        ("", judged(("a", 90), ("b", 90), ("c", 0)), ["a", "c", 90]),
        ("", judged(("a", 90), ("b", 71), ("c", None)), None),
        ("--min-margin 0", judged(("a", 90), ("b", 90)), None),
        ("", judged(("a", 90), ("junk", 0, "loops")), None),
        ("--allow-faults", judged(("a", 90, "loops"), ("b", 0, "loops")), None),
        ("", UNREAD, ["a", "b", 1]),
        ("--judged-only", UNREAD, None),
    ],
)
def test_the_judge_decides_where_it_read(flags, pool, expected):
    pairs = records(f"mt-export preferences --fields margin {flags}", [pool])
    found = [[pair["chosen"], pair["rejected"], pair["margin"]] for pair in pairs]
    assert found == ([expected] if expected else [])


def test_messages_and_the_fields_of_either_text():
    fields = "gap=rejected.margin,margin,loser=rejected.translator,top=chosen.signals.judge"
    pairs, said = warned(
        f"mt-export preferences --conversational --fields {fields}",
        [POOL | {"margin": "own"}, UNREAD | {"margin": "own"}],
    )
    assert pairs[0] == {
        "prompt": [{"role": "user", "content": "s"}],
        "chosen": [{"role": "assistant", "content": "b"}],
        "rejected": [{"role": "assistant", "content": "c"}],
    } | {"gap": 65, "margin": "own", "loser": "C", "top": 95}
    assert pairs[1]["top"] is None
    assert "1 of 2 pairs are from segments that no judge read" in said


def test_a_prompt_that_trl_would_glue_to_its_answer_is_announced():
    assert "give --conversational" in warned("mt-export preferences", [POOL])[1]
    for flags in ("--conversational", r"--prompt $'{source}\n'"):
        assert warned(f"mt-export preferences {flags}", [POOL])[1] == ""


def test_a_score_that_is_no_number_is_refused():
    said = failure("mt-export preferences", [judged(("a", "90"), ("b", 0))])
    assert "candidates[0].signals.judge: expected a number" in said


def test_no_preference_is_for_marks_or_over_word_salad():
    pairs = records(
        "consensus weak-preferences.jsonl | mt-export preferences", cwd=CASE_FILES / "cleaning"
    )
    assert [pair["rejected"] for pair in pairs] == [
        "Der Gärtner gießt jeden Morgen die Rosen.",
        "Das Ufer schließt freitags früh.",
        "Der Aufzug hält auf dieser Etage.",
    ]


def test_a_prompt_that_would_run_into_its_answer_is_warned_of():
    warning = "TRL will join each prompt to its answer"
    assert warning in warned("mt-export preferences", [POOL])[1]
    assert warning not in warned("mt-export preferences --prompt '{source} '", [POOL])[1]
