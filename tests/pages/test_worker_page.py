from selenium.webdriver import Keys

from corank_tools import sample
from support import read, segment

NAMES = "tbody th button"
TICKED = "tbody:has(:checked) th button"
# Most of these translators give T12's answers, so their evidence names T12.
PASTERS = [
    segment(
        *((f"a pasted answer to the sentence {i}", f"T{n}") for n in (12, 120, 7)),
        *((f"{n} wrote {'own ' * (n % 5)}words{n * i} for number {i}", f"W{n}") for n in range(12)),
        source=f"source {i}",
    )
    for i in range(12)
]


def test_ticks_stay_with_their_workers_through_sorting_back_and_a_reload(opened):
    page = opened(f"worker-report --html page.html {sample.CROWD}")
    before = page.texts(NAMES)
    page.click("thead button", 0)
    order = page.texts(NAMES)
    assert order[:3] == ["T3", "T2", "T1"] != before[:3]
    page.click("tbody input", 0)
    page.double_click("tbody input", 1)
    page.find("tbody input", 4).send_keys(Keys.SPACE)
    ticked = [order[place] for place in (0, 1, 4)]
    for interruption in (page.leave_and_come_back, page.reload):
        interruption()
        assert (page.texts(NAMES), page.texts(TICKED)) == (order, ticked)
    page.double_click("#download")
    assert page.downloaded().read_text().split() == sorted(ticked)

    page.click("tbody input", 1)
    page.click("#download")
    page.paste_commands()
    scored = [c for r in read(page.downloads / "reselected.jsonl") for c in r["candidates"]]
    assert {c["translator"] for c in scored if "score" in c} == {"T1", "T2"}


def test_a_name_finds_that_worker_alone(opened):
    page = opened("worker-report --html page.html", PASTERS)
    page.type("#search", "T7")
    page.press(Keys.ENTER, Keys.ENTER)
    assert "T12" in page.texts("h3")[0]
    page.type("#search", "t12")
    assert page.texts(".hit") == ["T12"]
    page.double_click("#tick")
    page.type("#search", "W1, W3")
    page.click("#tick")
    page.leave_and_come_back()
    assert (page.value("#search"), sorted(page.texts(NAMES))) == ("W1, W3", ["W1", "W3"])
    page.click("#clear")
    assert len(page.texts(NAMES)) == 15
    page.click("#download")
    assert page.downloaded().read_text() == "T12\nW1\nW3\n"


def test_an_editors_own_words_are_found_and_shown(opened):
    edits = [
        {"mt": "he go to market", "post_edit": "he didn't walk to the market", "editor": "E1"},
        {"mt": "a boat", "post_edit": "a ship", "editor": "E2"},
    ]
    page = opened("worker-report --html page.html", edits)
    for words, hit in (("he didn’t walk to the", "he didn't walk to the"), ("go to m", "go to m")):
        page.type("#search", words)
        assert page.texts(NAMES) == ["E1"]
        assert "".join(page.texts("tbody .hit")).replace(" ", "") == hit.replace(" ", "")


def test_on_a_phone_names_stay_beside_the_scores(opened):
    page = opened(f"worker-report --html page.html {sample.CROWD}")
    page.on_a_phone()
    page.run("arguments[0].scrollIntoView({block: 'center', inline: 'end'})", page.find(".flags"))
    assert page.run("return document.querySelector('.table').scrollLeft") > 100
    assert page.is_in_view(NAMES)
    page.click("summary")
    assert "Aggressiveness" in page.texts("#legend dt")


def test_an_unknown_name_does_not_hide_the_others(opened):
    page = opened("worker-report --html page.html", PASTERS)
    for typed in ("W1, W99, W3", "W1 W99 W3"):
        page.type("#search", typed)
        assert sorted(page.texts(NAMES)) == ["W1", "W3"]
        assert "No worker is called W99" in page.texts("#status")[0]


def test_on_a_phone_flags_show_without_scrolling_sideways(opened):
    page = opened("worker-report --html page.html", PASTERS)
    page.on_a_phone()
    page.choose("#show", "Flagged")
    flag = "tbody:not([hidden]) th .chip"
    page.run("arguments[0].scrollIntoView({block: 'center', inline: 'nearest'})", page.find(flag))
    assert page.is_in_view(flag)
    assert page.run("return document.querySelector('.table').scrollLeft") == 0
