"""binqe-predict --risk proves its risk on the job itself."""

import re

import numpy as np
import pytest

import corank_tools as ct
from corank_tools.binqe import audit
from corank_tools.binqe.audit import Returned, attach
from corank_tools.binqe.predictor_training import training_row
from corank_tools.checks.faults import check_text
from corank_tools.checks.verdict import verdict
from corank_tools.core.stream.in_memory import InMemory
from made_up import edited_pairs, risk_of, sent, without
from support import CASE_FILES, failure, jsonl, output, read, real_corpus, records, sparse, warned

ROUTE = "--risk 20% --accept-hter 0.3"
LARGE_JOB = [pair | {"id": i} for i, pair in enumerate(edited_pairs(900, 1))]
JOB = LARGE_JOB[:400]
BLIND = without(JOB, "post_edit", "label")

pytestmark = pytest.mark.filterwarnings("ignore:the job is too small")


def drawn(routed):
    return [LARGE_JOB[pair["id"]] for pair in routed if pair.get("audit")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    (folder / "train").write_bytes(jsonl(edited_pairs(400, 0)))
    # The audit reads only the scores, and the signal alone gives them much more quickly.
    script = f"binqe-predict --train train --features signals {ROUTE} --audit 100 --save-model m"
    (folder / "first").write_bytes(output(script, BLIND, folder))
    return folder


def audited(folder, edits, first="first"):
    return warned(f"binqe-predict --model m --audited - --report r {first}", edits, folder)


def test_the_first_run_accepts_nothing_and_foresees_the_second(folder):
    blind = without(LARGE_JOB, "post_edit", "label")
    first, said = warned("binqe-predict --model m --audit 150", blind, folder)
    (folder / "large").write_bytes(jsonl(first))
    assert not sent("accept", first)
    assert [pair["route"] for pair in first if "audit" in pair] == ["edit"] * 150
    second, _ = audited(folder, drawn(first), "large")
    expected = int(re.search(r"free about (\d+) rows", said)[1])
    assert 250 < len(sent("accept", second)) == pytest.approx(expected, rel=0.3)
    assert risk_of(second) < 0.2
    assert all("post_edit" in p and p["route"] == "edit" for p in second if p.get("audit"))
    assert read(folder / "r")[0]["audit"]["unread"] == 0


@pytest.mark.parametrize(
    "spoil",
    [
        lambda pair: pair | {"post_edit": "all of it is new"},
        lambda pair: pair | {"post_edit": None},
        lambda pair: pair | {"post_edit": pair["mt"], "state": "needs-review-translation"},
        lambda pair: pair | {"id": "other"},
        lambda pair: pair | {"source": "other"},
    ],
)
def test_stricter_editors_and_unread_rows_count_against_it(folder, spoil):
    edits = [spoil(p) if i % 3 == 0 else p for i, p in enumerate(drawn(read(folder / "first")))]
    second, said = audited(folder, edits)
    assert not sent("accept", second)
    assert "cannot support a risk of 20%" in said


def test_rows_that_were_not_drawn_prove_nothing(folder):
    ids = {pair["id"] for pair in drawn(read(folder / "first"))}
    others = [pair for pair in JOB if pair["id"] not in ids]
    said = failure("binqe-predict --model m --audited - first", others, folder)
    assert "no audit row shows an editor's work: 100 have no returned row" in said


def test_what_is_no_audit_is_refused(folder):
    first = read(folder / "first")
    (folder / "edited").write_bytes(jsonl(drawn(first)))
    script = "binqe-predict --model m --audited edited"
    assert "no audit was drawn" in failure(script, BLIND, folder)
    assert "not drawn from just these rows" in failure(script, first[100:], folder)
    assert "not drawn from just these rows" in failure(script, first * 2, folder)
    by_model = [pair | {"machine_edit": {"llm": "m"}} for pair in drawn(first)]
    assert "is no audit" in failure("binqe-predict --model m --audited - first", by_model, folder)
    assert "do not go together" in failure(f"{script} --no-audit", cwd=folder, status=2)


def test_a_small_job_is_told_so(folder):
    assert "too small to repay" in warned("binqe-predict --model m", BLIND[:60], folder)[1]


def test_another_model_leaves_nothing_of_the_route(folder):
    script = "binqe-predict --train train --features signals"
    assert records(f"{script} first", cwd=folder) == records(script, BLIND, folder)


def test_from_python(folder):
    first = sparse(ct.predict(BLIND, model=folder / "m", audit=100))
    assert first == read(folder / "first")
    assert (
        sparse(ct.predict(first, model=folder / "m", audited=drawn(first)))
        == audited(folder, drawn(first))[0]
    )


@pytest.fixture(scope="module")
def plain_model(tmp_path_factory):
    """A translator's file carries no signals."""
    path, train = tmp_path_factory.mktemp("plain") / "m", without(edited_pairs(200, 0), "signals")
    (path.parent / "train").write_bytes(jsonl(train))
    output(f"binqe-predict --train train {ROUTE} --save-model m", cwd=path.parent)
    return path


@pytest.mark.parametrize("kind", ["xliff", "po"])
def test_through_a_translators_file(tmp_path, plain_model, kind):
    """The editor confirms the audit rows, and saves the file under another name."""
    languages = "--target-lang de" + " --source-lang und" * (kind == "xliff")
    (tmp_path / "m").symlink_to(plain_model)
    output(f"mt-export {kind} {languages} > job", BLIND[:200], tmp_path)
    script = f"""mt-import {kind} --unedited job |
        binqe-predict --model m --audit 40 > first
        mt-export {kind} --into job first > routed; cat first"""
    edits = [
        pair | {"post_edit": pair["mt"]}
        for pair in records(script, cwd=tmp_path)
        if "audit" in pair
    ]
    assert (tmp_path / "routed").read_text().count("audit: edit or confirm") == 40
    script = f"""mt-export {kind} --into routed > edited
        mt-import {kind} edited --mt job > back
        binqe-predict --model m --audited back first | mt-export {kind} --into edited |
        mt-import {kind} --unedited"""
    final = records(script, without(edits, "state"), tmp_path)
    assert 80 <= sum(pair["state"] == "translated" for pair in final) < 200


def test_the_bound_holds_where_every_cut_is_just_too_risky():
    rng, passed = np.random.default_rng(0), 0
    for seed in range(300):
        is_bad, ranks = rng.random(3000) < 0.21, audit.draw(3000, 300, seed)
        cut = audit.proven_cut(ranks, is_bad[ranks], 3000, 0.2)
        passed += bool(cut) and np.delete(is_bad[:cut], ranks[ranks < cut]).mean() > 0.2
    assert 0 < passed <= 30


@pytest.mark.corpora
@pytest.mark.parametrize(("pair", "least"), [("ro-en", 0), ("et-en", 0.25)])
def test_on_mlqe_with_other_editors(tmp_path, pair, least):
    train, test, dev = (
        read(real_corpus(f"qe/mlqe-{pair}.{x}.jsonl")) for x in ("train", "test", "dev")
    )
    job = [row | {"id": i} for i, row in enumerate(train)]
    (tmp_path / "job").write_bytes(jsonl(without(job, "post_edit")))
    (tmp_path / "edited").write_bytes(jsonl(job))
    script = f"""binqe-features | binqe-label --model builtin > train
        binqe-predict --train train {ROUTE} --save-model m job > first
        binqe-predict --model m --audited edited --report r first > /dev/null"""
    output(script, test + dev, tmp_path)
    (report,) = read(tmp_path / "r")
    assert report["routes"]["accept"] >= least * len(job)
    assert (report["realised_risk"] or 0) <= 0.2


def test_an_editors_work_replaces_a_models():
    pair = {"id": 1, "source": "a", "mt": "b"}
    edited = pair | {"post_edit": "c", "editor": "big", "machine_edit": {"llm": "big"}}
    attach(edited, Returned(InMemory([pair | {"post_edit": "d"}])).reply_to(edited))
    assert edited == pair | {"post_edit": "d"}


def test_finished_rows_are_no_evidence_for_the_raw_ones(folder):
    """Three rows in five are final, and 35% of the others are bad."""
    job = [pair | {"state": "final" if pair["id"] % 5 < 3 else "new"} for pair in BLIND]
    first = sparse(ct.predict(job, model=folder / "m", audit=100))
    assert {pair["state"] for pair in first if "audit_pool" in pair} == {"new"}
    edits = [
        pair | {"post_edit": "all new" if i % 20 < 7 else pair["mt"], "state": "translated"}
        for i, pair in enumerate(p for p in first if p.get("audit") or p["state"] == "final")
    ]
    with pytest.warns(UserWarning, match="nothing is accepted"):
        assert not sent("accept", sparse(ct.predict(first, model=folder / "m", audited=edits)))


def test_a_table_in_which_nothing_changed_needs_a_persons_word(folder):
    first = read(folder / "first")
    edits = [pair | {"post_edit": pair["mt"]} for pair in drawn(first)]
    with pytest.raises(ct.InputError, match="every post-edit equals its mt"):
        ct.predict(first, model=folder / "m", audited=edits)
    approved = [pair | {"review": "approved"} for pair in edits]
    assert sent("accept", sparse(ct.predict(first, model=folder / "m", audited=approved)))


def test_a_sheet_of_the_whole_job_approves_only_the_audit_rows(folder):
    first = read(folder / "first")
    sheet = [JOB[x["id"]] if x.get("audit") else x | {"post_edit": x["mt"]} for x in first]
    second = sparse(ct.predict(first, model=folder / "m", audited=sheet))
    assert sent("accept", second)
    assert all((verdict(pair).review == "approved") == ("audit" in pair) for pair in second)


def test_a_correction_counts_beside_the_old_state_of_its_mt(folder):
    first = sparse(ct.predict([x | {"state": "new"} for x in BLIND], model=folder / "m", audit=100))
    sheet = [pair | {"state": "new"} for pair in drawn(first)]
    with pytest.warns(UserWarning):
        second = sparse(ct.predict(first, model=folder / "m", audited=sheet))
    corrected = [x["post_edit"] for x in sheet if x["post_edit"] != x["mt"]]
    assert [x["post_edit"] for x in second if verdict(x).review == "approved"] == corrected


@pytest.mark.parametrize("earlier", [{}, {"state": "translated", "review": "accepted"}])
def test_a_copy_of_a_corrected_text_stays_out_of_a_corpus(folder, earlier):
    best = sent("accept", sparse(ct.predict(BLIND, model=folder / "m", no_audit=True)))[0]
    tagged = BLIND[best["id"]] | {"markup": "xliff"}
    tagged |= {key: f'<x id="1"/>{tagged[key]}' for key in ("source", "mt")}
    moved = best["mt"] + '<x id="1"/>'
    job = [tagged | earlier, tagged | {"post_edit": moved}, *BLIND[-200:]]
    copy = sparse(ct.predict(job, model=folder / "m", no_audit=True))[0]
    assert (copy["route"], verdict(copy).is_exported) == ("edit", False)


@pytest.mark.parametrize("columns", ["id,source,mt", "source,mt", "source"])
def test_audit_rows_come_back_through_a_spreadsheet(folder, tmp_path, columns):
    job = [pair | {"id": f"job.xlf:1:{pair['id']}", "file": "job.xlf"} for pair in BLIND]
    first = sparse(ct.predict(job, model=folder / "m", audit=100))
    rows = [pair | {"post_edit": JOB[i]["post_edit"]} for i, pair in enumerate(first)]
    script = f"mt-export xlsx --fields {columns},post_edit > t.xlsx; mt-import table t.xlsx"
    back = records(script, [row for row in rows if row.get("audit")], tmp_path)
    second = sparse(ct.predict(first, model=folder / "m", audited=back))
    assert {pair["audit_result"]["unread"] for pair in sent("accept", second)} == {0}


def test_a_training_pair_keeps_the_flags_that_its_checks_read():
    pair = {"source": "Open the Foo settings now.", "label": 1, "target_lang": "de"}
    for more, faults in (
        ({"mt": pair["source"], "flags": ["ignore-same"]}, []),
        ({"mt": "Öffne jetzt die Einstellungen.", "protected": ["Foo"]}, ["placeholders"]),
    ):
        assert check_text(training_row(pair | more, None, None).pair, more["mt"]) == faults


def test_two_files_are_routed_together_and_accepted_rows_are_no_post_edits(tmp_path):
    script = f"""cp {CASE_FILES}/review/{{part-?.xlf,train.jsonl}} .
        mt-import xliff --unedited part-?.xlf | binqe-predict --train train.jsonl --risk 30% \\
            --accept-hter 0.3 --audit 30 --save-model m > first
        for x in a b; do
            mt-export xliff --into part-$x.xlf first |
                sed '/audit: edit/s/needs-review-translation/translated/' > edited-$x.xlf
        done
        mt-import xliff --mt part-a.xlf --mt part-b.xlf edited-?.xlf > edited
        binqe-predict --model m --audited edited first > routed
        for x in a b; do mt-export xliff --into edited-$x.xlf routed > final-$x.xlf; done
        mt-import xliff --mt part-a.xlf --mt part-b.xlf final-?.xlf"""
    assert len(records(script, cwd=tmp_path)) == 30
    accepted = len(sent("accept", read(tmp_path / "routed")))
    finals = "".join(path.read_text() for path in tmp_path.glob("final-?.xlf"))
    assert finals.count('state="translated"') == 30 + accepted > 60
