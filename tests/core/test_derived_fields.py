"""No field outlives the text that it describes, and no command erases another's fields."""

import re

import pytest

from corank_tools.core.derived import DERIVED
from llm_server import serving
from support import ROOT, read, records, segment, text_of
from xliff_files import states


def test_a_repaired_text_loses_its_scores(here):
    script = "consensus --no-checks --explain wrapped-best-translation.jsonl | mt-check --repair"
    (done,) = records(script, cwd=here)
    assert not re.search("score|because|selected|faults", str(done))
    (pair,) = records(f"{script} | consensus | mt-export preferences", cwd=here)
    assert "Katze" in pair["chosen"]
    (pair,) = records(
        "ter-score --tags wrapped-pair-with-post-edit.jsonl | mt-check --repair", cwd=here
    )
    assert pair.keys().isdisjoint({"ter", "tags"})


def test_a_users_own_fields_outlast_a_repair(here):
    own = {"label": 1, "tags": ["news"], "score": 3, "audit": "2024", "faults": ["offensive"]}
    (pair,) = records("mt-check --repair", [read(here / "wrapped-pair.jsonl")[0] | own])
    assert "unrepaired" in pair and pair.items() >= own.items()


def test_no_command_erases_anothers_faults(here):
    assert [p["faults"] for p in records("mt-check own-fault.jsonl", cwd=here)] == [
        ["offensive"],
        ["chatter", "offensive"],
    ]
    done = records("consensus stock-answer.jsonl | mt-check --repair", cwd=here)
    assert [s["candidates"][2].get("faults") for s in done] == [["chatter"]] * 3 + [None]
    done = records(
        "binqe-predict --train relatedness-train.jsonl relatedness-checked.jsonl", cwd=here
    )
    assert [pair["relatedness"] for pair in done] == [
        -2.125,
        7.375,
        done[2]["predicted_relatedness"],
    ]


def test_the_newest_glossary_decides_whichever_column_is_first(here):
    old = "consensus --glossary glossary-old.csv account-or-konto.jsonl"
    assert "Konto" in text_of(f"{old} | mt-export text", here)
    assert "Account" in text_of(
        f"{old} | consensus --glossary glossary-new.csv | mt-export text", here
    )
    (done,) = records(
        "consensus --glossary glossary-german-column-first.csv account-or-konto.jsonl", cwd=here
    )
    assert ("Konto" in done["selected"]["text"], done["forbidden_terms"]) == (True, ["Account"])


def test_two_judges_are_never_mixed(tmp_path):
    pairs = [{"source": f"s {i}", "mt": f"t {i}"} for i in range(9)]
    with serving() as server:
        judge = f"mt-judge --base-url {server.url} --cache {tmp_path}/cache --llm"
        for second, scored in (("new", 5), ("old", 9)):
            done = records(f"{judge} old | {judge} {second} --sample 5", pairs)
            assert sum("judge" in pair["signals"] for pair in done) == scored


def test_a_breach_found_after_routing_takes_the_route_away(here):
    pair = {
        "source": "Print the voucher.",
        "target_lang": "de",
        "mt": "Beleg drucken.",
        "route": "accept",
    }
    assert records("mt-check --glossary terms.csv", [pair], here)[0]["route"] == "edit"
    assert (
        states("mt-export po", here, "po", [pair | {"terms": {"voucher": "Gutschein"}}])[0][1]
        == "fuzzy"
    )


PAIR_COMMANDS = {
    "check": "mt-check --glossary terms.csv",
    "repair": "mt-check --repair",
    "ter": "ter-score --tags",
    "label": "binqe-features | binqe-label --model builtin",
    "predict": f"binqe-predict --model {ROOT}/tests/models_v3/binqe-predict.json --no-audit",
}


SEGMENT_COMMANDS = {
    "check": "mt-check --glossary terms.csv",
    "repair": "mt-check --repair",
    "select": "consensus --explain",
    "graph": "build-graph",
    "ter": "ter-score",
}


WRAPPED, OWN = "Here is the translation: Die Lampe ist rot.", {"faults": ["offensive"]}


SHARED = {"source": "The lamp is red.", "source_lang": "en", "target_lang": "de"}


GIVEN = {
    "pair": (PAIR_COMMANDS, SHARED | OWN | {"mt": WRAPPED, "post_edit": "Die Lampe ist rot."}),
    "segment": (
        SEGMENT_COMMANDS,
        segment(
            {"text": WRAPPED} | OWN, "Das Licht ist rot.", references=["Sie ist rot."], **SHARED
        ),
    ),
}


def derived(record):
    """Each derived value, by its place."""
    items = enumerate([record, *record.get("candidates", ())])
    found = {(i, key): x for i, item in items for key, x in item.items() if key in DERIVED}
    return {key: x["text"] if key[1] == "selected" else x for key, x in found.items()}


@pytest.mark.parametrize(
    ("kind", "first"), [(kind, first) for kind in GIVEN for first in GIVEN[kind][0]]
)
def test_any_two_commands_in_either_order_leave_nothing_stale_and_lose_nothing(here, kind, first):
    commands, record = GIVEN[kind]
    (alone,) = records(commands[first], [record], here)
    (fresh,) = records(f"mt-check --repair | {commands[first]}", [record], here)
    for second, command in commands.items():
        (both,) = records(command, [alone], here)
        assert "offensive" in both.get("candidates", [both])[0]["faults"]
        if second in ("repair", "select"):  # both take the wrapper off
            kept = {key: x for key, x in derived(both).items() if key in derived(alone)}
            assert all(derived(fresh)[key] == value for key, value in kept.items())
        else:
            assert all(derived(both)[key] == value for key, value in derived(alone).items())
