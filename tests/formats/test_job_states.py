"""Unfinished, rejected and unconfirmed targets in XLIFF and PO jobs."""

import re
import shutil

import pytest

from support import output, records, shell, text_of
from xliff_files import TRADOS, states, unit, version_1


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
    pairs = records(f"mt-import xliff {files} | ter-score", cwd=here)
    assert [pair["source"] for pair in pairs if "post_edit" in pair] == ["The door is locked."]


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
    once = output(f"{script} | tee once.xlf", useless, here)
    assert output("mt-export xliff --into once.xlf", useless, here) == once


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


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext is not installed")
def test_a_comment_cannot_swallow_the_fuzzy_flag(here):
    script = "mt-export po comment-ends-in-backslash.jsonl | msgfmt --statistics -o /dev/null -"
    assert "1 fuzzy" in shell(script, cwd=here, LC_ALL="C").stderr


def units(job):
    return re.findall(r"<(?:trans-)?unit .*?</(?:trans-)?unit>", job, re.S)


def test_a_new_text_claims_no_match_and_keeps_its_comment(here):
    new, same = units(
        text_of("mt-export xliff --into trados-match.sdlxliff trados-match.jsonl", here)
    )
    assert '<mrk mtype="x-sdl-comment" sdl:cid="c1">Ventil</mrk> langsam zu.' in new
    assert ("percent" in new, 'origin="tm"' in new, 'percent="100"' in same) == (False, False, True)
    emptied, kept = units(
        text_of("mt-export xliff --into phrase-score.mxliff phrase-score.jsonl", here)
    )
    assert 'm:trans-origin="null" m:score="0.0"' in emptied
    assert 'm:trans-origin="tm" m:score="1.0"' in kept


@pytest.mark.parametrize("qualifier", ["fuzzy-match", "rejected-inaccurate"])
def test_a_qualifier_can_make_a_target_unfinished(qualifier):
    job = version_1(unit("A cat", "Ein Hund")).decode()
    job = job.replace("<target", f'<target state-qualifier="{qualifier}"')
    assert output("mt-import xliff --unedited | mt-export tsv", job.encode()) == b""
