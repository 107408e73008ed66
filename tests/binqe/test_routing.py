"""binqe-predict --risk --no-audit, and its use of the judge, on a made-up language."""

import pytest

import corank_tools as ct
from made_up import edited_pairs, risk_of, sent, without
from support import CASE_FILES, ROOT, failure, jsonl, output, read, records, sparse, warned

ROUTE = "--risk 20% --accept-hter 0.3 --no-audit"
# Where the features do not matter, the signal alone is much quicker to train on.
QUICK_ROUTE = f"{ROUTE} --features signals"

TRAIN, JOB = list(edited_pairs(400, 0)), list(edited_pairs(250, 1))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("routing")
    (folder / "train").write_bytes(jsonl(TRAIN))
    output(f"binqe-predict --train train {ROUTE} --save-model m > routed", JOB, folder)
    return folder


def test_the_routes_follow_the_score_and_keep_their_promises(folder):
    routed = sorted(read(folder / "routed"), key=lambda pair: pair["predicted_score"])
    routes = [pair["route"] for pair in routed]
    assert routes == sorted(routes, key=["retranslate", "edit", "accept"].index)
    assert len(sent("accept", routed)) > 125
    assert 0.1 < risk_of(routed) < 0.2
    labels = [pair["label"] for pair in sent("retranslate", routed)]
    assert labels.count(-1) > 2 * labels.count(1) > 0


def test_a_saved_model_routes_alike_and_never_reads_the_jobs_edits(folder):
    blind = records(
        "binqe-predict --no-audit --model m", without(JOB, "post_edit", "label"), folder
    )
    assert blind == without(read(folder / "routed"), "post_edit", "label")


def test_a_saved_model_takes_another_risk_as_if_trained_for_it(folder):
    script = f"binqe-predict --train train {QUICK_ROUTE}"
    first = output(f"{script} --save-model quick", JOB, folder)
    again = output(script.replace("20%", "0.1"), JOB, folder)
    assert output("binqe-predict --no-audit --model quick --risk 10%", JOB, folder) == again
    assert 0 < again.count(b'"accept"') < first.count(b'"accept"')


def test_it_prints_what_each_risk_accepts_and_reports_the_realised_one(folder):
    routed, said = warned("binqe-predict --no-audit --model m --risk 25% --report r", JOB, folder)
    (report,) = read(folder / "r")
    assert report["routes"] == {r: len(sent(r, routed)) for r in ("accept", "edit", "retranslate")}
    assert report["realised_risk"] == risk_of(routed)
    assert (report["risk"], report["accept_hter"], report["shifted"]) == (0.25, 0.3, False)
    offers = [line for line in said.splitlines() if "a risk of" in line]
    assert [line.endswith("<- chosen") for line in offers].index(True) == 4
    assert "warning" not in said
    output("binqe-predict --no-audit --model m --report r", without(JOB, "post_edit"), folder)
    assert read(folder / "r")[0]["realised_risk"] is None


def test_a_risk_that_cannot_be_supported_accepts_nothing_and_names_one_that_can(folder):
    routed, said = warned(
        "binqe-predict --no-audit --model m --risk 1% --accept-hter 0", JOB, folder
    )
    assert not sent("accept", routed)
    least = int(said.partition("The lowest is ")[2].partition("%")[0])
    for risk, accepts in ((least - 1, False), (least, True)):
        routed = records(
            f"binqe-predict --no-audit --model m --risk {risk}% --accept-hter 0", JOB, folder
        )
        assert bool(sent("accept", routed)) == accepts


def test_a_harder_job_has_nothing_accepted(folder):
    harder = list(edited_pairs(200, 2, shift=-0.7))
    routed, said = warned("binqe-predict --no-audit --model m", harder, folder)
    assert "unlike the training rows'" in said
    assert not sent("accept", routed)


def test_faults_and_missing_terms_outrank_the_score(folder):
    best = JOB[0] | {"signals": {"kiwi": 100}}
    changes = [
        ({}, "accept"),
        ({"mt": best["source"]}, "retranslate"),
        ({"mt": JOB[1]["mt"]}, "retranslate"),
        ({"mt": None}, "retranslate"),
        ({"faults": ["unrelated"]}, "retranslate"),
        ({"missing_terms": ["aaa"]}, "edit"),
    ]
    job = [best | change for change, _ in changes] + JOB
    routed = records("binqe-predict --no-audit --model m", job, folder)[: len(changes)]
    assert [pair["route"] for pair in routed] == [route for _, route in changes]


def test_repeating_a_source_is_no_further_evidence(tmp_path):
    """Eight flawless sentences cannot prove a risk of 20%, however often they are repeated."""
    few = [p for p in TRAIN if p["changed"] == 0][:8] + [p for p in TRAIN if p["label"] < 0][:8]
    spellings = (str, str.upper, "{} ".format, " {}".format)
    rows = [pair | {"source": spell(pair["source"])} for pair in few for spell in spellings * 4]
    (tmp_path / "train").write_bytes(jsonl(rows))
    routed, said = warned(f"binqe-predict --train train {QUICK_ROUTE}", JOB, tmp_path)
    assert "of 256 training rows" in said
    assert not sent("accept", routed)


@pytest.mark.parametrize("flags", ["", "--target changed --lower-is-better", "--classifier svm"])
def test_any_kind_of_predictor_routes(folder, flags):
    routed = records(f"binqe-predict --train train {QUICK_ROUTE} {flags}", JOB, folder)
    assert len(sent("accept", routed)) > 100
    assert risk_of(routed) < 0.22
    assert sent("retranslate", routed)


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--model m --risk 20", 2, "a share such as 10% or 0.1, not '20'"),
        ("--model m --risk 0", 2, "between 0 and 100%"),
        ("--model m --accept-hter 30", 2, "under 1, such as 0.3"),
        ("--train train --accept-hter 0.3", 2, "goes with --risk"),
        ("--train unedited --risk 20%", 1, "needs training rows with mt and post_edit"),
        (f"--model {ROOT}/tests/models_v2/binqe-predict.json --risk 20%", 1, "train it again"),
    ],
    ids=range(6),
)
def test_what_cannot_be_routed_is_refused(folder, flags, status, message):
    (folder / "unedited").write_bytes(jsonl(without(TRAIN[:60], "post_edit")))
    assert message in failure(f"binqe-predict {flags}", JOB[:1], folder, status)


def test_it_learns_which_words_the_editors_change(tmp_path):
    def pairs(size, seed):
        for pair in without(edited_pairs(size, seed), "signals"):
            words = pair["mt"].split()
            edited = [word + "x" * (word[1] in "abc") for word in words]
            changed = sum(map(str.__ne__, words, edited))
            yield pair | {"post_edit": " ".join(edited), "label": 1 if changed <= 3 else -1}

    (tmp_path / "train").write_bytes(jsonl(pairs(200, 0)))
    judged = records("binqe-predict --train train", without(pairs(100, 1), "post_edit"), tmp_path)
    assert sum(pair["predicted"] == pair["label"] for pair in judged) > 90


def half_read(size, seed):
    pairs = list(edited_pairs(size, seed, "judge"))
    return pairs[: size // 2] + without(pairs[size // 2 :], "signals")


@pytest.mark.parametrize("flags", ["", "--target changed --lower-is-better"])
def test_the_judge_counts_where_it_has_read_and_is_not_missed_elsewhere(tmp_path, flags):
    (tmp_path / "train").write_bytes(jsonl(half_read(300, 0)))
    job = half_read(200, 1)
    routed = records(f"binqe-predict --train train {ROUTE} {flags} --save-model m", job, tmp_path)
    assert records("binqe-predict --no-audit --model m", job, tmp_path) == routed
    was_read, unread = routed[:100], routed[100:]
    assert len(sent("accept", was_read)) > 40
    assert risk_of(was_read) < 0.2
    assert not sent("accept", unread)  # nothing but the judge sees quality here

    (tmp_path / "plain").write_bytes(jsonl(without(half_read(300, 0), "signals")))
    plain, said = warned(f"binqe-predict --train plain {flags}", job, tmp_path)
    assert plain[100:] == without(unread, "route")
    assert "signals.judge is ignored" in said
    outlier = [job[0] | {"signals": {"judge": -999}}]
    assert "from 0 to 100, not -999" in failure(
        "binqe-predict --no-audit --model m", outlier, tmp_path
    )


def test_a_few_judged_rows_do_not_cost_what_the_others_have_proved(tmp_path):
    def with_judge(pair, score):
        return pair | {"signals": pair["signals"] | {"judge": score}}

    read_rows = [with_judge(pair, 100 - 10 * pair["changed"]) for pair in TRAIN[:40]]
    (tmp_path / "train").write_bytes(jsonl(read_rows + TRAIN[40:]))
    good = JOB[0] | {"signals": {"kiwi": 70}}
    job = [good, with_judge(good, 90), with_judge(good, 0)]
    routed = records(
        "binqe-predict --no-audit --train train --risk 7% --accept-hter 0.4", job, tmp_path
    )
    assert [pair["route"] == "accept" for pair in routed] == [True, True, False]


@pytest.mark.filterwarnings("ignore:the job is too small")
def test_python_gives_the_commands_results_and_leaves_the_model_alone(folder):
    routed = sparse(
        ct.predict(
            JOB, train=TRAIN, risk="20%", accept_hter=0.3, no_audit=True, report=folder / "report"
        )
    )
    assert routed == read(folder / "routed")
    assert read(folder / "report")[0]["realised_risk"] == risk_of(routed)
    model = ct.load_model(folder / "m")
    assert sparse(ct.predict(JOB, model=model, risk=0.1, no_checks=True)) != routed
    assert model == ct.load_model(folder / "m")


def test_the_risk_is_counted_by_row_where_the_edited_sources_recur(tmp_path):
    def recurring(pairs):
        return [copy for pair in pairs for copy in [pair] * (5 if pair["changed"] > 3 else 1)]

    (tmp_path / "train").write_bytes(jsonl(recurring(edited_pairs(900, 0))))
    routed = records(
        f"binqe-predict --train train {QUICK_ROUTE}", recurring(edited_pairs(500, 1)), tmp_path
    )
    assert len(sent("accept", routed)) > 50
    assert risk_of(routed) <= 0.2


def test_a_models_edits_prove_no_risk(tmp_path):
    (tmp_path / "train").write_bytes(jsonl(pair | {"machine_edit": {}} for pair in TRAIN))
    assert not sent("accept", records(f"binqe-predict --train train {QUICK_ROUTE}", JOB, tmp_path))


def test_terms_and_other_languages_are_never_accepted():
    script = "binqe-predict --train router-train.jsonl --risk 20% --no-audit router-next.jsonl"
    routed, said = warned(script, cwd=CASE_FILES / "localisation")
    assert [pair["id"] for pair in sent("accept", routed)] == ["ok-terms", "ok-region"]
    assert "the model learnt only en-de: 1" in said


def test_a_fuzzy_or_rejected_text_is_not_accepted_on_trust(folder):
    states = "needs-review-translation", "fuzzy", "RejectedTranslation"
    job = [pair | {"signals": {"kiwi": 100}, "state": state} for pair, state in zip(JOB, states)]
    job.append(job[2] | {"state": states[0]})  # a copy shares the rejection
    routed = records("binqe-predict --no-audit --model m", job + JOB[3:], folder)
    assert [pair["route"] for pair in routed[:4]] == ["accept", "edit", "edit", "edit"]
