import pytest

import corank_tools as ct
from support import CASE_FILES, ROOT, choices, read, records, segment, winners

SOURCE = "The shop opens at nine and closes late in the evening."
GOOD = [
    "Der Laden öffnet um neun und schließt spät am Abend.",
    "Das Geschäft öffnet um neun und schließt spät abends.",
]


def faults(source, candidates, **fields):
    (done,) = ct.select_all([segment(*candidates, source=source, **fields)])
    return [candidate.get("faults") for candidate in done["candidates"]], done["selected"]


def test_junk_that_two_share_loses():
    selected = records("consensus llm-junk.jsonl placeholder.jsonl", cwd=CASE_FILES)
    del selected[2]  # its wrappers hold right answers
    assert [record["selected"]["index"] >= 2 for record in selected] == [True] * 3
    faults = [record["candidates"][0]["faults"][0] for record in selected[1:]]
    assert faults == ["copies-source", "placeholders"]
    assert "chatter" in selected[0]["candidates"][0]["faults"]
    unchecked = records("consensus --no-checks llm-junk.jsonl", cwd=CASE_FILES)
    assert winners(unchecked)[0].startswith("I'm sorry")
    assert not any("faults" in c for record in unchecked for c in record["candidates"])


@pytest.mark.parametrize(
    ("junk", "fault"),
    [
        (SOURCE, "copies-source"),
        ("La tienda abre a las nueve y cierra tarde por la noche.", "wrong-language"),
        ("Магазин открывается в девять и закрывается поздно вечером.", "wrong-language"),
        ("Der Laden öffnet um neun um neun um neun um neun um neun um neun", "loops"),
        (" ".join(f"Wort{i}" for i in range(12_000)), "too-long"),
        (f"<think>{GOOD[0]}", "chatter"),
        ("...", "empty"),
        ("\u200b\u200d", "empty"),
    ],
    ids=lambda value: value[:14],
)
def test_junk_has_its_fault_and_no_vote(junk, fault):
    found, selected = faults(SOURCE, [junk, junk, junk, *GOOD], target_lang="de")
    assert fault in found[0]
    assert found[3:] == [None, None]
    _, alone = faults(SOURCE, GOOD, target_lang="de")
    assert [selected[key] for key in ("text", "score", "confidence")] == [
        alone[key] for key in ("text", "score", "confidence")
    ]


@pytest.mark.parametrize(
    ("source", "candidates", "language"),
    [
        ("Angela Merkel", ["Angela Merkel", "Angela Merkel", "Frau Merkel"], "de"),
        ("https://example.org/a", ["https://example.org/a"] * 2, "de"),
        ("Lo siento, no puedo ayudarte.", ["I'm sorry, but I can't help you.", "Sorry, no."], "en"),
        (
            "no, no, no, no, no, no, no!",
            ["nein, nein, nein, nein, nein, nein, nein!", "Nein!"],
            "de",
        ),
        ("Hinweis: Die Tür klemmt.", ["Note: The door sticks.", "The door is stuck."], "en"),
        ("Save 50% of %1$s", ["Sparen Sie 50 % von %1$s", "50% von %1$s sparen"], "de"),
        ("The cat sleeps.", ["猫が寝ている。", "猫は寝ています。"], "ja"),
        ("Deutsch: leicht", ["German: easy", "German is easy"], "en"),
        ("Nooooooooooo, not again!", ["いやあああああああ、また!", "またか!"], "ja"),
        (
            "I apologize, I was late.",
            ["申し訳ありません、遅刻です。", "遅れてしまった。", "遅れてしまったよ。"],
            "ja",
        ),
        (None, ["a b c", "a b d"], None),
    ],
)
def test_what_only_looks_like_junk_passes(source, candidates, language):
    assert faults(source, candidates, target_lang=language)[0] == [None] * len(candidates)


@pytest.mark.parametrize("model", [None, "models_v1", "models_v2"])
def test_a_right_answer_in_a_wrapper_wins_and_is_exported_without_it(model):
    flags = f"--model {ROOT}/tests/{model}/consensus.json" if model else ""
    script = "mt-import json wrapped-samples.jsonl --source en --candidates outputs"
    (row,) = records(f"{script} | consensus {flags} | mt-export chat", cwd=CASE_FILES / "corpus")
    assert row["messages"][1]["content"] == "Der Laden öffnet um neun Uhr morgens."


def test_an_unwrapped_candidate_keeps_its_original_and_its_signals():
    wrapped = {"text": f"German: {GOOD[0]}", "signals": {"judge": 90}}
    given = [segment(wrapped, {"text": GOOD[1], "signals": {"judge": 9}}, source=SOURCE)]
    (done,) = records("consensus", given)
    assert done["selected"].items() >= (wrapped | {"text": GOOD[0]}).items()
    assert done["selected"]["unrepaired"] == wrapped["text"]
    for flags in ("--plain", "--no-checks", "--ignore chatter"):
        assert records(f"consensus {flags}", given)[0]["candidates"][0]["text"] == wrapped["text"]


def test_if_all_fail_the_best_wins_with_no_confidence():
    found, selected = faults(SOURCE, [SOURCE, SOURCE], target_lang="de")
    assert (found, selected["index"], selected["confidence"]) == ([["copies-source"]] * 2, 0, 0)


def test_case_and_stops_do_not_lower_confidence():
    selected = ct.select_all(read(CASE_FILES / "unanimous.jsonl"))
    assert min(record["selected"]["confidence"] for record in selected) > 0.5


def test_an_answer_given_for_many_sources_is_chatter_in_any_wording(crowd):
    for record in crowd:
        record["candidates"] += [{"text": "Visit my wonderful website"}] * 9
    assert {tuple(r["candidates"][-1]["faults"]) for r in ct.select_all(crowd)} == {("chatter",)}


def test_a_short_stock_answer_is_not_saved_by_a_word_in_common():
    rivals = ["It rains.", "We sleep.", "They sing.", "A dog barked."]
    selected = ct.select_all([segment("N/A", text, source=f"Satz {text}") for text in rivals])
    assert [record["candidates"][0]["faults"] for record in selected] == [["chatter"]] * 4


def test_a_runaway_stops_no_command(tmp_path):
    (tmp_path / "t.csv").write_text("id,text,worker\n1,a b,A\n1,a b,B\n1," + "x " * 20_000 + ",C\n")
    chain = "mt-import table t.csv | consensus --explain"
    assert winners(records(chain, cwd=tmp_path)) == ["a b"]
    assert len(records(f"{chain} | worker-report", cwd=tmp_path)) == 3


def faults_by_candidate(record):
    return [candidate.get("faults") for candidate in record["candidates"]]


@pytest.mark.parametrize(
    "name",
    [
        "false-refusal",
        "false-stock",
        "false-placeholders",
        "false-copy",
        "plural-forms",
        "false-serbian-latin",
        "requested-script",
        "broken-strings",
    ],
)
def test_the_first_candidate_has_no_fault_and_wins(name):
    selected = ct.select_all(read(CASE_FILES / f"checks/{name}.jsonl"))
    assert [faults_by_candidate(record)[0] for record in selected] == [None] * len(selected)
    assert choices(selected) == [0] * len(selected)


@pytest.mark.parametrize("name", ["broken-strings", "requested-script"])
def test_it_wins_from_the_last_place_too(name):
    cases = [
        r
        for r in read(CASE_FILES / f"checks/{name}.jsonl")
        if r["id"] not in ("pos", "pct", "pct2")
    ]
    for record in cases:
        record["candidates"].reverse()
    assert choices(ct.select_all(cases)) == [len(r["candidates"]) - 1 for r in cases]


def test_one_word_may_answer_three_spellings():
    cases = [
        segment("保存", "保存", junk, source=source, target_lang="zh")
        for source, junk in (("Save", "节省"), ("SAVE", "拯救"), ("&Save...", "救援"))
    ]
    assert [faults_by_candidate(record)[0] for record in ct.select_all(cases)] == [None] * 3


def test_worker_report_and_consensus_agree_on_a_copy_less_its_last_word():
    pairs = [
        ("The shop opens at nine.", "Der Laden öffnet um neun."),
        ("My sister has two black cats.", "Meine Schwester hat zwei schwarze Katzen."),
        ("We are going to the station now.", "Wir gehen jetzt zum Bahnhof."),
    ] * 4
    given = [
        segment((de, "A"), (de, "B"), (en.rsplit(" ", 1)[0], "C"), source=en, target_lang="de")
        for en, de in pairs
    ]
    assert {tuple(faults_by_candidate(r)[2]) for r in ct.select_all(given)} == {("copies-source",)}
    flagged = {row["worker"]: str(row["flags"]) for row in records("worker-report", given)}
    assert [name for name, flags in flagged.items() if "copies-source" in flags] == ["C"]
