import pytest
from pages.tab import V1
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
    ticked = [order[index] for index in (0, 1, 4)]
    for interruption in (page.leave_and_come_back, page.reload):
        interruption()
        assert (page.texts(NAMES), page.texts(TICKED)) == (order, ticked)
    page.double_click("#download")
    assert page.downloaded().read_text().split() == sorted(ticked)

    page.click("tbody input", 1)
    page.click("#download")
    page.paste_commands()
    assert page.texts("#saved-count") == [
        f"Saved {len(page.downloaded().read_text().split())} names."
    ]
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


def large_crowd():
    """Sixty translators, of whom W0 writes nonsense, and an editor."""
    words = ["the", "night", "train", "from", "the", "coast", "reaches", "town", "at"]
    return [
        segment(
            (f"purple monkeys {i} juggle dishwashers {i * i}", "W0"),
            *(
                (" ".join([*words[n % 3 :], str(i), *["sharp"] * (n % 2)]), f"W{n}")
                for n in range(1, 60)
            ),
            (f"the train comes at {i}", "W1", "E1"),
        )
        for i in range(8)
    ]


def test_ticks_stored_by_version_1_still_show(opened):
    page = opened("worker-report --html page.html", V1["corpus"])
    page.restore_v1_storage()
    assert page.texts(TICKED) == V1["ticked"]


@pytest.mark.parametrize("is_phone", [False, True], ids=["desktop", "phone"])
def test_sorting_shows_the_top_of_the_new_order_and_a_link_reaches_the_editors(opened, is_phone):
    page = opened("worker-report --html page.html", large_crowd())
    if is_phone:
        page.on_a_phone()
    page.run("arguments[0].scrollIntoView({block: 'end'})", page.find(NAMES, 45))
    assert not page.is_in_view(NAMES)
    page.click("thead button")
    assert (page.texts(NAMES)[0], page.is_in_view(NAMES)) == ("W59", True)
    assert not page.is_in_view(NAMES, -1)
    page.click("a[href='#editors']")
    assert (page.texts(NAMES)[-1], page.is_in_view(NAMES, -1)) == ("E1", True)


def test_on_a_phone_tab_brings_each_heading_into_view(opened):
    page = opened(f"worker-report --html page.html {sample.CROWD}")
    page.on_a_phone()
    is_uncovered = """
    const heading = document.activeElement;
    const { left, right, top } = heading.getBoundingClientRect();
    return [left + 1, right - 1].every((x) => document.elementFromPoint(x, top + 5) === heading);
    """
    headings = page.texts("#editors + * thead button")
    page.run("arguments[0].focus()", page.find("#editors + * thead button"))
    for expected, holding in ((headings[1:], ""), (headings[-2::-1], Keys.SHIFT)):
        for heading in expected:
            page.press(Keys.TAB, holding=holding)
            assert (page.texts(":focus"), page.run(is_uncovered)) == ([heading], True)
    assert len(headings) > 6


def test_a_flag_is_found_with_a_space_for_its_hyphen(opened):
    page = opened("worker-report --html page.html", large_crowd())
    page.type("#search", "low quality")
    assert page.texts(NAMES) == ["W0"]
