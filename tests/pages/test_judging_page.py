import pytest
from pages.tab import V1
from selenium.webdriver import Keys

from support import jsonl, read, records, segment, texts, winners

BEST, UNUSABLE = "button[data-mark=best]", "button[data-mark=unusable]"


def options(page):
    return page.texts(".option .text")


def erase(page, is_confirmed=True):
    """Returns the question that the page asked."""
    page.press(*[Keys.RIGHT] * 20)
    page.click("#erase")
    alert = page.driver.switch_to.alert
    question = alert.text
    (alert.accept if is_confirmed else alert.dismiss)()
    return question


def saved_marks(page):
    """For each segment of the downloaded file, the texts that have a mark."""
    page.click("#save")
    judged = read(page.downloaded())
    return [{c["text"]: c["human"] for c in r["candidates"] if c.get("human")} for r in judged]


def test_marks_by_mouse_and_keyboard_outlast_back_and_a_reload(opened, crowd):
    for record in crowd:
        record["big"] = 10**24 + 1
        record["candidates"][0]["human"] = 99
    page = opened("consensus --explain | mt-review --judge 5 > page.html", crowd)
    assert not any(word in page.find("body").text for word in ("T1", "winner", "score"))

    first = options(page)
    page.click(BEST, 1)
    page.click(UNUSABLE, 0)
    page.press(Keys.ENTER)
    assert page.texts("#count") == ["Segment 2. 1 of 5 judged."]
    page.click("#skip")
    third = options(page)
    page.press("1", "2", "1", Keys.DOWN, Keys.DOWN, Keys.DOWN, "b")
    page.press("1", holding=Keys.SHIFT)
    page.press(Keys.ENTER)

    page.leave_and_come_back()
    page.reload()
    assert page.texts("#count") == ["Segment 4. 2 of 5 judged."]
    page.press(Keys.LEFT)
    assert (options(page), page.texts("[aria-pressed=true]")) == (
        third,
        ["Unusable", "Best", "Best"],
    )
    page.press("s")
    expected = [{first[1]: 1, first[0]: -1}, {third[1]: 1, third[2]: 1, third[0]: -1}]
    for record, marks in zip(read(page.downloaded()), expected, strict=True):
        assert [c["human"] for c in record["candidates"]] == [
            marks.get(t, 0) for t in texts(record)
        ]
        assert (record["big"], record["candidates"][0]["translator"]) == (10**24 + 1, "T1")


def test_no_stray_click_makes_or_erases_a_mark(opened):
    corpus = [segment(*(f"text {i} {j}" for j in range(2 + 4 * i)), id=i) for i in range(6)]
    page = opened("mt-review --judge 6 > page.html", corpus)
    best = options(page)[0]
    page.double_click(BEST)
    page.double_click(".option .text", 1)
    page.click(".option", 1)
    page.click("#skip")
    page.click_twice_without_moving("#next")
    page.double_click("#next")
    assert page.texts("#count") == ["Segment 6. 1 of 6 judged."]
    assert saved_marks(page) == [{best: 1}]


def test_skip_passes_over_what_is_judged(opened, crowd):
    page = opened("mt-review --judge 4 > page.html", crowd)
    page.press("1", Keys.RIGHT, "1", Keys.LEFT)
    page.click("#skip")
    assert page.texts("#count") == ["Segment 3. 2 of 4 judged."]


def test_in_a_long_segment_all_stays_in_view_and_every_option_has_a_key(opened):
    long = segment(*(f"{i} {'word ' * 90}" for i in range(15)), source="source " * 60)
    page = opened("mt-review --judge 1 > page.html", [long])
    shown, keys = options(page), page.texts(".option kbd")
    page.press(keys[9], keys[14])
    assert all(page.is_in_view(each) for each in ("#source", "#next", ".keys"))
    assert page.is_in_view(".option", 14)
    page.press(keys[13], holding=Keys.SHIFT)

    page.send_key_event("&", "Digit1")  # French
    page.send_key_event("ф", "KeyA")  # Russian
    page.send_key_event("ArrowDown", "Numpad2")  # with Num Lock off, it marks nothing
    page.send_key_event("г", "KeyU")
    page.send_key_event("г", "KeyU", repeat=True)
    page.send_key_event("3", "Numpad3")
    marks = {9: 1, 14: 1, 13: -1, 10: 1, 0: -1, 2: 1}
    assert saved_marks(page) == [{shown[index]: mark for index, mark in marks.items()}]


def test_the_commands_run_on_the_latest_download_and_the_real_winners(opened, crowd, tmp_path):
    (tmp_path / "my 'crowd'").write_bytes(jsonl(crowd))
    page = opened("""mt-review --judge 8 "my 'crowd'" > page.html""")
    real = winners(records("consensus", crowd))
    for _ in range(2):
        winner = next(index for index, text in enumerate(options(page)) if text in real)
        page.click(BEST, winner)
        page.click("#save")
        page.downloaded()
        commands, said = page.texts("#commands code"), page.texts("#saved-count")
        _, table = page.paste_commands()
        page.click("#next")
    assert all("judged-2.jsonl" in command for command in commands)
    assert (said, len(read(page.downloads / "judged-2.jsonl"))) == (["Saved 2 segments."], 2)
    header, _, row = ([cell.strip() for cell in line.split("|")] for line in table.splitlines()[:3])
    scores = dict(zip(header, row))
    assert [scores[key] for key in ("segments", "unjudged", "judged")] == ["2", "0", "1.00"]
    assert len(read(page.downloads / "taught-2.jsonl")) == len(crowd)


def test_after_a_pipe_the_page_asks_for_the_corpus(opened, crowd, tmp_path):
    (tmp_path / "it's here").write_bytes(jsonl(crowd))
    page = opened("mt-review --judge 3 <(consensus) > page.html", crowd)
    page.press("1", "s")
    assert ["gain" in table for table in page.paste_commands()] == [True]
    page.type("#saved-corpus", str(tmp_path / "it's here"))
    assert len(page.paste_commands()) == 2
    assert len(read(page.downloads / "taught.jsonl")) == len(crowd)


def test_marks_pass_to_a_larger_sample_until_they_are_erased(opened, crowd):
    page = opened("mt-review --judge 2 > page.html", crowd)
    best = options(page)[1]
    page.press("2")
    page.remake("consensus | mt-review --judge 8 > page.html", crowd)
    assert saved_marks(page) == [{best: 1}]
    erase(page)
    page.reload()
    assert page.texts("#count") == ["Segment 1. 0 of 8 judged."]


def test_two_tabs_keep_each_others_marks(opened, crowd):
    page = opened("mt-review --judge 3 > page.html", crowd)
    with page.in_another_tab():
        page.press(Keys.RIGHT, "1")
    page.wait_for("#count", ["Segment 1. 1 of 3 judged."])
    page.click(BEST)
    assert page.texts("#count") == ["Segment 1. 2 of 3 judged."]


def test_where_storage_is_full_the_page_says_so_and_still_saves(opened, crowd):
    page = opened("mt-review --judge 3 > page.html", crowd)
    page.run("Storage.prototype.setItem = () => { throw new Error('full'); }")
    page.press("1")
    assert "will not keep" in page.texts("#unsaved")[0]
    assert saved_marks(page) == [{options(page)[0]: 1}]


def test_another_seed_shows_the_same_marks_and_has_its_own_download(opened, crowd):
    page = opened("mt-review --judge 8 > page.html", crowd)
    page.press("1", "2", holding=Keys.SHIFT)
    marks, first = saved_marks(page), page.downloaded().name
    page.remake("mt-review --judge 8 --seed 5 > page.html", crowd)
    assert saved_marks(page) == marks
    assert (first, page.downloaded().name) == ("judged.jsonl", "judged-seed5.jsonl")


def numbered(start, stop):
    return [segment(f"a {n}", f"b {n}", f"c {n}", source=f"s {n}") for n in range(start, stop)]


def mark_every(page, letter, segments):
    for _ in range(segments):
        page.press(str([text[0] for text in options(page)].index(letter) + 1), Keys.RIGHT)


def marked_texts(page):
    return sorted(text for marks in saved_marks(page) for text in marks)


def test_marks_follow_their_texts_when_the_corpus_grows(opened):
    page = opened("mt-review --judge 3 > page.html", numbered(0, 3))
    mark_every(page, "b", 3)
    grown = [*numbered(3, 6), *numbered(0, 3), *numbered(6, 9)]
    for number, record in enumerate(grown):
        record["id"] = number
        record["candidates"].reverse()
    grown[3]["candidates"].append({"text": "b  0"})  # no new text
    grown[4]["candidates"].append({"text": "d 1"})  # nobody has compared this with the others
    page.remake("mt-review --judge 9 > page.html", grown)
    assert marked_texts(page) == ["b  0", "b 0", "b 2"]


def test_erasing_touches_only_shared_segments_and_names_their_other_pages(opened, tmp_path):
    """Both samples start with the same segment."""
    for name, rest in (("one", numbered(2, 4)), ("two", numbered(4, 6))):
        (tmp_path / name).write_bytes(jsonl(numbered(0, 2) + rest))
    page = opened("mt-review --judge 4 one > page.html")
    first = options(page)
    mark_every(page, "a", 4)
    page.remake("mt-review --judge 4 two > page.html")
    assert (options(page), marked_texts(page)) == (first, ["a 0", "a 1"])
    page.remake("mt-review --judge 4 one > page.html")
    question = erase(page, is_confirmed=False)
    assert question.startswith("Erase your marks on 4 segments?")
    assert question.endswith(f"2 segments in {tmp_path}/page.html (from {tmp_path}/two)")
    page.remake("mt-review --judge 4 two > page.html")
    assert question.count(" in /") == erase(page).count(f"(from {tmp_path}/one)") == 1
    page.remake("mt-review --judge 4 one > page.html")
    assert marked_texts(page) == ["a 2", "a 3"]


def test_pages_at_two_paths_share_marks_where_the_browser_allows(opened, tmp_path):
    page = opened("mt-review --judge 2 | tee copy.html > page.html", numbered(0, 2))
    page.press("1")
    page.driver.get((tmp_path / "copy.html").as_uri())
    shared = {"chrome": 1, "firefox": 0}[page.driver.name]  # Firefox stores by the file's path
    assert page.texts("#count") == [f"Segment 1. {shared} of 2 judged."]
    page.open()


def human_by_id(page):
    page.click("#save")
    return {r["id"]: [c["human"] for c in r["candidates"]] for r in read(page.downloaded())}


def test_marks_stored_by_version_1_show_until_they_are_erased(opened):
    page = opened("mt-review --judge 3 --seed 5 > page.html", V1["corpus"])
    page.restore_v1_storage()
    assert human_by_id(page) == V1["judged"]["5"]
    page.remake("mt-review --judge 3 > page.html", V1["corpus"])
    assert page.texts("#count") == ["Segment 2. 3 of 3 judged."]
    expected = V1["judged"]["5"] | V1["judged"]["0"]  # where both samples have marks, its own win
    assert human_by_id(page) == expected
    erase(page)
    page.reload()
    assert page.texts("#count") == ["Segment 1. 0 of 3 judged."]
    page.click("#undo")
    assert human_by_id(page) == expected


def test_each_press_undoes_one_change_and_can_be_redone(opened):
    page = opened("mt-review --judge 9 > page.html", numbered(0, 9))
    mark_every(page, "c", 9)
    page.press("z", holding=Keys.CONTROL)
    for _ in range(15):
        page.send_key_event("z", "KeyZ", ctrlKey=True, repeat=True)
    assert page.texts("#count") == ["Segment 9. 8 of 9 judged."]
    page.click_quickly("#undo", 4)
    assert page.texts("#count") == ["Segment 5. 4 of 9 judged."]
    page.reload()
    page.press("z", holding=Keys.CONTROL + Keys.SHIFT)
    page.press("y", holding=Keys.CONTROL)
    assert page.texts("#count") == ["Segment 6. 6 of 9 judged."]
    page.click_quickly("#redo", 4)
    assert marked_texts(page) == [f"c {n}" for n in range(9)]


def test_undo_leaves_another_tabs_marks(opened):
    page = opened("mt-review --judge 1 > page.html", numbered(0, 1))
    shown = options(page)
    page.press("1", "2")
    with page.in_another_tab():
        assert not page.find("#undo").is_enabled()
        page.wait_for("[aria-pressed=true]", ["Best", "Best"])
        page.press("2", "3", holding=Keys.SHIFT)
    page.wait_for("[aria-pressed=true]", ["Best", "Unusable", "Unusable"])
    page.click_quickly("#undo", 2)
    assert saved_marks(page) == [{shown[1]: -1, shown[2]: -1}]


def test_on_a_phone_every_button_is_in_view(opened, crowd):
    page = opened("mt-review --judge 2 > page.html", crowd)
    page.on_a_phone()
    assert [page.is_in_view("nav button", index) for index in range(6)] == [True] * 6


@pytest.mark.parametrize("key", [Keys.ENTER, Keys.SPACE], ids=["Enter", "Space"])
def test_the_keyboard_sets_a_mark_and_never_erases_one_by_accident(opened, crowd, key):
    page = opened("mt-review --judge 2 > page.html", crowd)
    while not page.texts(f"{BEST}:focus"):
        page.press(Keys.TAB)
    page.press(key)
    assert page.texts("[aria-pressed=true]") == ["Best"]
    page.press(Keys.SPACE)
    page.click(UNUSABLE, 1)
    page.press(Keys.SPACE)
    page.double_click(UNUSABLE, 2)
    page.press(Keys.SPACE)
    assert page.texts("[aria-pressed=true]") == ["Best", "Unusable", "Unusable"]


def test_any_change_can_be_undone(opened, crowd):
    page = opened("mt-review --judge 2 > page.html", crowd)
    best = options(page)[0]
    page.press("1", "2", Keys.RIGHT, "1")
    erase(page)
    page.reload()
    page.click("#undo")
    assert page.texts("#count") == ["2 of 2 judged."]
    for _ in range(2):
        page.find("#segment").send_keys(Keys.CONTROL, "z")
    assert page.texts("#count") == ["Segment 1. 1 of 2 judged."]
    assert saved_marks(page) == [{best: 1}]


def test_an_earlier_mark_is_in_view_on_return_and_a_tie_is_announced(opened):
    long = [segment(*(f"{i} {'word ' * 90}" for i in range(15)), id=name) for name in "ab"]
    page = opened("mt-review --judge 2 > page.html", long)
    page.press(page.texts(".option kbd")[12], Keys.RIGHT, Keys.LEFT)
    assert page.is_in_view(".option[data-mark=best]")
    page.press("1")
    assert page.is_in_view("#marks")
    assert page.texts("#marks")[0].startswith("A tie of 2")
