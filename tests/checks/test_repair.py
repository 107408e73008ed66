import html
import json
import random

import pytest

import corank_tools as ct
from corank_tools import sample
from support import CASE_FILES, read, real_corpus, records, segment, sparse, texts, warned

SOURCE = "The shop opens at nine and closes late in the evening."
GOOD = "Der Laden öffnet um neun und schließt spät am Abend."
WRAPPERS = [
    "<think>\nIt is simple: a shop.\n</think>\n\n@",
    "[THINK]Formal?[/THINK]@",
    "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>@<|return|>",
    "<s> @</s><pad><pad>",
    "<|im_start|>assistant\n@<|im_end|>",
    "<translation>\n@\n</translation>",
    "```\n@\n```",
    "```text\n@\n```",
    '{"translation": "@"}',
    '```json\n{"source_text": "The shop", "target_language": "de", "translated_text": "@"}\n```',
    '{"de": "@"}',
    "**@**",
    "Translation: @",
    "**Translation:** @",
    "### German translation\n\n@",
    "German: @",
    "Deutsch:\n@",
    "Übersetzung: @",
    "Output: @",
    "Sure! Here's the translation into German:\n\n@",
    "Sure, here it is:\n\n@",
    "Certainly!\n\n@",
    "Here is the translation. @",
    "The German translation of the sentence is: @",
    f'The translation of "{SOURCE}" into German is:\n\n@',
    "Hier ist die Übersetzung:\n\n@",
    "@\n\nNote: I used the informal word.",
    "@\n\n---\n\n**Explanation:**\n- Laden: shop\n- neun: nine",
    "@\n\nLet me know if you need anything else!",
    "@ Let me know if you need anything else!",
    "@ Note: I used the informal word.",
    "@\n\nThis translation keeps the tone.",
    "@ (Note: Laden is informal.)",
    "@\n\nHinweis: Laden ist umgangssprachlich.",
    'Sure! Here is the translation:\n\n"@"\n\nI hope this helps!',
]


def repaired(text, source=SOURCE, **fields):
    pair = {"source": source, "mt": text, "target_lang": "de", **fields}
    return ct.check([pair], repair=True)[0]


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("language", ["de", None])
def test_a_wrapper_comes_off(wrapper, language):
    text = wrapper.replace("@", GOOD)
    pair = repaired(text, target_lang=language)
    assert (pair["mt"], pair["unrepaired"], pair.get("faults")) == (GOOD, text, None)


@pytest.mark.parametrize("marks", ['""', "„“"])
def test_quotation_marks_come_off_if_they_are_foreign_or_a_rival_lacks_them(marks):
    quoted = GOOD.join(marks)
    assert repaired(quoted)["mt"] == (GOOD if marks == '""' else quoted)
    assert repaired(quoted, target_lang=None)["mt"] == quoted
    (done,) = ct.check([segment(quoted, GOOD, source=SOURCE)], repair=True)
    assert done["candidates"][0]["text"] == GOOD


def test_a_second_run_changes_nothing_whatever_the_layers():
    rng = random.Random(0)
    for _ in range(400):
        text = rng.choice([GOOD, GOOD.encode().decode("latin-1"), "", "Ja"])
        for wrapper in rng.sample(WRAPPERS, 3):
            text = wrapper.replace("@", text)
        once = repaired(text)
        assert ct.check([once], repair=True) == [once]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (SOURCE, f"  {GOOD}\n"),
        ('"Come in."', "„Komm herein.“"),
        ("— Entrez donc.", "„Komm doch herein.“"),
        ("Yes or no", '"Ja" oder "Nein"'),
        ('{"title": "Shop"}', '{"title": "Laden"}'),
        ("```\nThe shop\n```", "```\nDer Laden\n```"),
        ("<think>Go</think> home", "<think>Geh</think> heim"),
        ("Translation: Anna Berg", "Übersetzung: Anna Berg"),
        ("Here is the translation. It is short.", "Hier ist die Übersetzung. Sie ist kurz."),
        ("Close it.\n\nNote: it sticks.", "Schließe sie.\n\nHinweis: Sie klemmt."),
        ("Close it. Mind that it sticks.", "Schließe sie. Hinweis: Sie klemmt."),
        ("Sure! The shop is open.", "Klar!\nDer Laden ist offen."),
        ("Report bugs to %s.", "Melde Fehler an %s.\nÜbersetzungsfehler an <de@example.org>."),
        ("You may see Ã© there.", "Dort steht vielleicht Ã©."),
        (SOURCE, "<think>All that there is.</think>"),
    ],
)
def test_what_is_no_wrapper_stays(source, text):
    pair = repaired(text, source)
    assert (pair["source"], pair["mt"], "unrepaired" in pair) == (source, text, False)


@pytest.mark.parametrize("page", ["latin-1", "cp1252"])
@pytest.mark.parametrize("text", [GOOD, "à Paris", "Sí", "It’s here", "œuf", "Œil", "école"])
def test_mojibake_is_undone(text, page):
    assert repaired(text.encode().decode(page))["mt"] == text


def test_a_pair_s_source_may_be_the_garbled_one():
    pair = {"source": "Un cafÃ©, merci.", "mt": "A coffee, thanks."}
    assert ct.check([pair])[0]["faults"] == ["garbled"]
    (done,) = ct.check([pair], repair=True)
    del done["check_digest"]
    assert done == pair | {"source": "Un café, merci.", "unrepaired_source": pair["source"]}


def test_a_message_keeps_its_final_newline():
    assert repaired("```\n%s: fehlt\n```", "%s: missing\n")["mt"] == "%s: fehlt\n"


def test_repairs_are_counted_and_undo_an_earlier_selection(tmp_path):
    given = [segment(f"German: {GOOD}", source=SOURCE, target_lang="de")]
    (done,), messages = warned("consensus --plain | mt-check --repair --report r", given, tmp_path)
    del done["check_digest"]
    assert done == given[0] | {"candidates": [{"text": GOOD, "unrepaired": f"German: {GOOD}"}]}
    assert "need consensus again: 1" in messages
    assert "repaired 1 of 1 texts" in messages
    assert json.loads((tmp_path / "r").read_text())["repaired"] == 1


def test_the_sample_needs_no_repair():
    assert records(f"mt-check --repair {sample.CROWD}") == records(f"mt-check {sample.CROWD}")


@pytest.mark.corpora
def test_real_post_edits_need_no_repair_but_of_their_escapes():
    pairs = [pair | {"mt": pair["post_edit"]} for pair in read(real_corpus("wmt12-en-es.jsonl"))]
    changed = [pair for pair in sparse(ct.check(pairs, repair=True)) if "unrepaired" in pair]
    assert [pair["mt"] for pair in changed] == [
        html.unescape(pair["post_edit"]) for pair in changed
    ]
    assert len(changed) == 5


@pytest.mark.parametrize("name", ["lossy-mojibake", "deliberate-quotes", "garbled-both-sides"])
def test_a_repair_gives_the_right_text_or_leaves_the_fault(here, name):
    given = read(here / f"{name}.jsonl")
    for pair, done in zip(given, records("mt-check --repair", given), strict=True):
        is_lost = pair["id"] == "missed-lost-letters"
        assert (done["mt"], "faults" in done) == (pair.get("right", pair["mt"]), is_lost)


@pytest.mark.parametrize("text", ["Xyzzq HungrÃ qq zzkrÃw.", "Er sagte â€žnieâ€ und ging."])
def test_a_lost_byte_is_not_guessed(text):
    (done,) = records("mt-check --repair", [{"source": "He said never and left.", "mt": text}])
    assert (done["mt"], "garbled" in done["faults"]) == (text, True)


def faults(record):
    return [candidate.get("faults") for candidate in record["candidates"]]


def test_a_repair_takes_wrappers_off():
    cases = read(CASE_FILES / "checks/missed-wrappers.jsonl")
    for before, after in zip(cases, sparse(ct.check(cases, repair=True))):
        assert faults(after) == [None] * 3
        assert [c.get("unrepaired") for c in after["candidates"]] == [
            *before["candidates"][:2],
            None,
        ]
        for text in texts(after)[:2]:
            assert text.startswith(("The committee", "委員会", "Der Ausschuss"))
            assert text.endswith(("cost.", "costs.", "採択した。", "hatten."))


def test_reasoning_in_a_batch_is_taken_off_even_with_no_opening_tag():
    repaired = records(
        "mt-import json --format openai-batch think-results.jsonl --requests think-requests.jsonl "
        "--prompt 'Translate into German: {source}' | mt-check --repair",
        cwd=CASE_FILES / "checks",
    )
    assert texts(repaired[0])[1:] == ["Der Laden öffnet um neun.", "Der Laden macht um neun auf."]
    assert texts(repaired[1])[:2] == ["Meine Schwester hat zwei Katzen."] * 2


@pytest.mark.parametrize("fault", ["shifted", "numbered", "unrelated"])
def test_a_repair_of_the_encoding_does_not_clear_a_misaligned_pair(fault):
    pair = {"source": 'He said "no".', "mt": "Es &quot;regnet&quot;.", "faults": ["garbled", fault]}
    (repaired,) = ct.check([pair], repair=True)
    assert (repaired["mt"], repaired["faults"]) == ('Es "regnet".', [fault])
