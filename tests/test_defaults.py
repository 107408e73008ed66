"""Under the default settings, nothing wrong or unproven leaves as finished, and nothing is lost."""

import re
import shutil

import pytest

from corank_tools.core.derived import DERIVED
from llm_server import serving
from support import CASE_FILES, ROOT, failure, output, read, records, segment, shell
from xliff_files import TRADOS, unit, version_1


@pytest.fixture
def here(tmp_path):
    for kind in ("defaults", "cleaning", "localisation"):
        shutil.copytree(CASE_FILES / kind, tmp_path, dirs_exist_ok=True)
    return tmp_path


def text_of(script, here, stdin=b""):
    return output(script, stdin, here).decode()


def states(script, here, kind="xliff", stdin=b""):
    again = records(f"{script} | mt-import {kind} --unedited", stdin, here)
    return [(pair["mt"], pair.get("state")) for pair in again]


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


@pytest.mark.parametrize(
    "later", ["mt-export tsv", "mt-check --rejects r", "mt-import json", "jq -c . | ter-score"]
)
def test_a_failed_stage_leaves_the_old_file(here, later):
    (here / "old").write_text("old")
    said = failure(f"mt-check bad-second-line.jsonl | {later} -o old", cwd=here)
    assert "<stdin>:2: the command that wrote this failed" in said
    assert (here / "old").read_text() == "old"


@pytest.mark.parametrize(
    "script",
    [
        "mt-export tsv wrapped-pair.jsonl",
        "mt-export tsv --drop-faults wrapped-pair.jsonl",
        "head -2 faulty-winner.jsonl | consensus | mt-export jsonl",
        "head -2 faulty-winner.jsonl | consensus --plain | mt-export jsonl",
        "head -2 faulty-winner.jsonl | build-graph | corank | mt-export jsonl",
        "mt-import po catalogue-with-fuzzy-guess.po | mt-export tsv",
        "mt-import po --as-candidates fuzzy-draft-?.po | consensus | mt-export tsv",
    ],
)
def test_junk_and_guesses_enter_no_corpus(here, script):
    done = shell(script, cwd=here)
    assert (done.returncode, done.stdout, "left out" in done.stderr) == (0, b"", True)
    assert text_of(f"{script.replace(' --drop-faults', '')} --keep-faults", here)


def test_a_persons_post_edit_is_junk_only_where_it_cannot_be_meant():
    pair = {
        "source": "Take the 3 boxes to the cellar, please.",
        "source_lang": "en",
        "target_lang": "de",
    }
    edits = [
        pair | {"post_edit": text}
        for text in (pair["source"], "Bring bitte die 4 Kisten in den Keller.")
    ]
    assert output("mt-export text", edits).decode() == f"\n{edits[1]['post_edit']}\n"
    assert [state for _, state in states("mt-export po", None, "po", edits[1:])] == ["fuzzy"]


def test_rejected_work_does_not_compete(here):
    for selector in ("consensus", "build-graph | corank", "pick-baseline longest"):
        script = f"mt-import table turk-batch-with-rejected-work.csv | {selector} | mt-export text"
        assert text_of(script, here) == "The cat sleeps on the sofa.\n"


@pytest.mark.parametrize(
    ("kind", "files", "job"),
    [("po", "*.po", "fuzzy-job.pot"), ("xliff", "*.xlf", "fuzzy-job.xliff")],
)
def test_drafts_neither_outvote_a_finished_text_nor_lose_their_flag(here, kind, files, job):
    script = (
        f"mt-import {kind} --as-candidates fuzzy-{{}} | consensus | mt-export {kind} --into {job}"
    )
    assert states(script.format(files), here, kind)[0] == ("Aus der Gruppe austreten", "translated")
    assert "translated" not in dict(states(script.format(f"draft{files}"), here, kind)).values()


@pytest.mark.parametrize(
    "files", ["unreviewed.xlf", "rejected.sdlxliff --mt rejected-before.sdlxliff"]
)
def test_an_unreviewed_or_rejected_target_is_no_post_edit(here, files):
    (pair,) = records(f"mt-import xliff {files} | ter-score", cwd=here)
    assert pair["source"] == "The door is locked."


@pytest.mark.parametrize(
    "script", ["consensus --glossary terms.csv", "consensus | mt-check --glossary terms.csv"]
)
def test_a_glossary_breach_is_never_finished(here, script):
    written = text_of(f"cat term-winners.jsonl | {script} | mt-export po | tee out", here)
    assert [state for _, state in states("cat out", here, "po")] == ["fuzzy", "fuzzy", "translated"]
    assert "the term for voucher: Gutschein" in written and "forbidden term Coupon" in written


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


def test_a_target_with_no_state_may_be_a_persons(here):
    script = "mt-export xliff --into no-state.xlf"
    kept = [text for text, _ in states(f"{script} no-state.jsonl", here)]
    assert kept == [
        "Ihr Paket ist unterwegs.",
        "Der Laden öffnet um neun.",
        "Die Tür ist abgeschlossen.",
    ]
    assert "seinem Weg" in text_of(f"{script} --overwrite no-state.jsonl", here)
    useless = [
        pair | {"route": "retranslate"}
        for pair in records("mt-import xliff --unedited no-state.xlf", cwd=here)
    ]
    assert states(script, here, stdin=useless) == [(kept[0], "needs-review-translation")]


def test_an_editors_unconfirmed_work_is_kept(here):
    typed = '<sdl:seg-defs><sdl:seg id="1" conf="Draft" origin="interactive"/></sdl:seg-defs>'
    mark = '<mrk mtype="seg" mid="1">{}</mrk>'.format
    trados = unit("s", mark("mine"), more=f"<seg-source>{mark('s')}</seg-source>{typed}")
    plain = unit("s", "mine", name="v").replace(
        "<target", '<target state="needs-review-translation"'
    )
    (here / "job").write_bytes(version_1(trados + plain, TRADOS))
    routed = {
        "source": "s",
        "mt": "raw",
        "route": "accept",
        "file": "job",
        "predicted_score": 1,
        "state": "new",
    }
    pairs = [routed | {"id": "u:1"}, routed | {"id": "v"}]
    assert output("mt-export xliff --into job", pairs, here) == (here / "job").read_bytes()


def test_a_line_break_survives_a_choice(here):
    script = """job=job-with-stateless-human-target.xlf
        sed s/Diese/Jene/ $job | tee a.xlf > b.xlf
        mt-import xliff --as-candidates --tags keep $job a.xlf b.xlf | consensus |
        mt-export xliff --into $job --overwrite"""
    assert "Datei löschen?\nDas lässt" in states(script, here)[0][0]


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext is not installed")
def test_a_comment_cannot_swallow_the_fuzzy_flag(here):
    script = "mt-export po comment-ends-in-backslash.jsonl | msgfmt --statistics -o /dev/null -"
    assert "1 fuzzy" in shell(script, cwd=here, LC_ALL="C").stderr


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
