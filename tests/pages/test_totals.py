"""The review page's counts, verdicts and HTER are those of the commands."""

import json
import random
import re

import pytest
from selenium.webdriver import Keys

from corank_tools.core.stream.in_memory import InMemory
from corank_tools.pages import review_page
from made_up import edited_pairs, without
from support import CASE_FILES, jsonl, output, read, real_corpus


def numbers_in(page, selector):
    """The whole numbers."""
    found = re.findall(r"[\d,]*\d(?:\.\d+)?", page.texts(selector)[0])
    return [int(each.replace(",", "")) for each in found if "." not in each]


def listed(page):
    return numbers_in(page, "#count")[0]


def move_cut(page, hundredths):
    page.find("#cut").send_keys(Keys.HOME, *[Keys.RIGHT] * hundredths)


def assert_the_cut_agrees_with_its_command(page, pipe=""):
    (page.folder / "elsewhere").mkdir(exist_ok=True)
    output(pipe + page.texts("#cut-command")[0], cwd=page.folder / "elsewhere")
    lines = (page.folder / "elsewhere/kept.tsv").read_bytes().count(b"\n")
    kept, total, _, dropped, left_out = numbers_in(page, "#kept")
    assert (kept, kept + dropped + left_out) == (lines, total)
    page.choose("#status", "exported")
    assert listed(page) == lines
    assert "junk" not in page.texts("#above .chip, article .status")
    return lines


def crawl():
    """Scores at and beside the slider's steps, with junk and drafts at every score."""
    rng, pairs = random.Random(0), []
    for i in range(200):
        score = min(1, i // 2 / 100 + rng.choice([0, 0, 0.0001, 0.0099]))
        pair = {"id": i, "source": f"The train number {i} is late.", "pair_score": score}
        pair["mt"] = f"Der Zug Nummer {i + (i % 7 == 0)} hat Verspätung."  # a fault, but unmarked
        if score < 0.1:
            pair["faults"] = ["unrelated"]
        pairs.append(pair | {"state": "fuzzy"} if i % 11 == 0 else pair)
    return pairs


def test_the_cut_counts_what_its_command_writes_and_the_cards_follow_it(opened, tmp_path):
    (tmp_path / "my 'crawl'").write_bytes(jsonl(crawl()))
    page = opened("""mt-review "my 'crawl'" > page.html""")
    plain = output("mt-export tsv", crawl()).count(b"\n")
    counts = [assert_the_cut_agrees_with_its_command(page)]
    for hundredths in (0, 29, 57, 100):
        move_cut(page, hundredths)
        counts.append(assert_the_cut_agrees_with_its_command(page))
    assert plain == counts[0] == counts[1] > counts[2] > counts[3] > counts[4] == 0
    move_cut(page, 40)
    page.reload()
    assert page.texts("#kept")[0].startswith("A cut at 0.40 keeps")
    below, above = (page.texts(f"#{side} .facts")[0][:4] for side in ("below", "above"))
    assert (below, above) == ("0.39", "0.40")
    page.choose("#status", "left out")
    page.type("#search", "number 79 ")
    assert page.texts("article .why") == ["scores below the cut"]


def test_the_cuts_command_ends_a_pipe_and_sets_unscored_records_aside(opened, tmp_path):
    unscored = {"source": "Good night.", "mt": "Gute Nacht."}
    (tmp_path / "crawl").write_bytes(jsonl([*crawl(), unscored]))
    page = opened("cat crawl | mt-review > page.html")
    move_cut(page, 50)
    assert "replace mt-review with" in page.find("#spread").text
    assert assert_the_cut_agrees_with_its_command(page, "cat ../crawl | ") > 50
    assert [each["line"] for each in read(tmp_path / "elsewhere/unscored.jsonl")] == [201]


@pytest.mark.corpora
def test_the_cut_agrees_with_its_command_on_a_real_crawl(opened):
    path = real_corpus("crawl/paracrawl3-en-de.jsonl")
    page = opened(f"mt-check --repair --relatedness {path} > crawl; mt-review crawl > page.html")
    for hundredths in (10, 25, 60):
        move_cut(page, hundredths)
        assert assert_the_cut_agrees_with_its_command(page) > 1_000


def test_a_sampled_page_counts_every_record_and_holds_the_audit(monkeypatch):
    monkeypatch.setattr(review_page, "MAX_RECORDS", 20)
    pairs = [pair | {"audit": pair["id"] % 40 == 1} for pair in crawl()]
    corpus = InMemory(pairs, "pairs")
    corpus.note = lambda _: None
    data = json.loads(re.search('json">(.*)</script>', review_page.browsing_page(corpus))[1])
    assert (len(data["cards"]), sum("audit" in card for card in data["cards"])) == (20, 5)
    exported = output("mt-export tsv --min-confidence 0.3", pairs).count(b"\n")
    assert sum(data["cut"]["exported"][30:]) == exported


def test_a_clean_crawl_is_exported_and_asks_for_no_review(opened):
    pairs = without(crawl()[30:50], "pair_score")
    page = opened("mt-check | mt-review > page.html", pairs)
    page.choose("#status", "exported")
    written = output("mt-check | mt-export tsv --fields id,target", pairs).decode()
    assert page.texts("article h2") == re.findall(r"^\d+", written, re.MULTILINE)
    assert (set(page.texts("article .status")), page.texts(".why")) == ({"unreviewed"}, [])
    page.choose("#status", "left out")
    assert set(page.texts("article .status")) == {"junk", "needs review"}


def test_the_cards_have_the_audits_hter_and_list_the_rows_over_it(opened, tmp_path):
    job = [pair | {"id": i} for i, pair in enumerate(edited_pairs(300, 1))]
    (tmp_path / "train").write_bytes(jsonl(edited_pairs(200, 0)))
    script = "binqe-predict --train train --risk 30% --accept-hter 0.3 --audit 60 --save-model m"
    output(f"{script} > first", without(job, "post_edit", "label"), tmp_path)
    drawn = [job[pair["id"]] for pair in read(tmp_path / "first") if pair.get("audit")]
    edits = [
        # ter-score counts a comma as a changed word, and the audit as one token more.
        *(pair | {"post_edit": pair["mt"].replace(" ", ", ", 3)} for pair in drawn[:20]),
        *(pair | {"post_edit": "all of it is new"} for pair in drawn[20:25]),
        *drawn[23:-3],  # two rows come back twice, and three not at all
    ]
    script = "binqe-predict --model m --audited - --report report first"
    page = opened(f"{script} | mt-review > page.html", edits)
    audit = read(tmp_path / "report")[0]["audit"]
    assert numbers_in(page, "#routes p")[:3] == [60, audit["needed_editing"], audit["unread"]]
    page.click("#routes button")
    assert listed(page) == audit["needed_editing"] >= 5
    for note, count, is_over in (
        ("over the audit's limit", audit["needed_editing"], True),
        ("within the audit's limit", 60 - audit["needed_editing"] - audit["unread"], False),
    ):
        page.choose("#note", note)
        shown = re.findall(r"audit's HTER ([\d.]+)", " ".join(page.texts("article .facts span")))
        assert (listed(page), {float(hter) > 0.3 for hter in shown}) == (count, {is_over})
    page.choose("#note", "unread in the audit")
    assert listed(page) == audit["unread"] == 3


@pytest.mark.parametrize("repair", ["", "--repair"])
def test_the_shifts_are_those_of_mt_checks_report(opened, tmp_path, repair):
    files = f"--source {CASE_FILES}/corpus/shifted.en --mt {CASE_FILES}/corpus/shifted.de"
    check = f"mt-import text {files} | mt-check --relatedness {repair} --report report"
    page = opened(f"{check} > checked; mt-review checked > page.html")
    (shift,) = json.loads((tmp_path / "report").read_bytes())["shifts"]
    shifted = [pair for pair in read(tmp_path / "checked") if "line_shift" in pair]
    stretch = read(tmp_path / "checked")[shift["first"] - 1 : shift["last"]]
    repaired = [pair for pair in stretch if pair["line_shift"]["status"] == "repaired"]
    assert page.texts("#shifts td") == [
        f"{shift['first']} to {shift['last']}",
        f"{shift['offset']:+}",
        f"{len(repaired)} of {len(stretch)}",
    ]
    assert (assert_the_cut_agrees_with_its_command(page) > 250) == bool(repair)
    page.click("#shifts button")
    assert listed(page) == len(shifted) > 250
    assert ("paired again" if repair else f"shifted by {shift['offset']:+}") in page.texts(".chip")
    if repair:
        page.type("#search", repaired[5]["unrepaired"])
        assert repaired[5]["unrepaired"] in page.texts(".repair .text")


def test_a_routed_job_shows_its_rows_its_words_and_its_audit(opened):
    result = {"risk": 0.2, "accept_hter": 0.3, "drawn": 40, "unread": 1, "needed_editing": 2}
    corpus = [
        {"source": "a b c", "mt": "x y z", "route": "accept", "audit_result": result},
        {"source": "a", "mt": "x", "route": "edit", "audit": True, "audit_result": result},
    ]
    page = opened("mt-review > page.html", corpus)
    assert page.texts("#routes td") == [
        "1 (50%)",
        "3 (75%)",
        "1 (50%)",
        "1 (25%)",
        "0 (0%)",
        "0 (0%)",
    ]
    assert "of 40 rows, 2 needed more editing" in page.find("#routes p").text
    assert "at most 20% for the accepted rows" in page.find("#routes p").text
