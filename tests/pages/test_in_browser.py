import pytest

from corank_tools import sample
from support import jsonl, read, records, segment, texts

HOSTILE = "</script><img src=x onerror=alert(1)><!-- {{7*7}} &amp; '\""


def saved(page, action, path):
    with page.expect_download() as download:
        action()
    assert download.value.suggested_filename == path.name
    download.value.save_as(path)
    return path


def shown(page, selector):
    return page.locator(selector).all_text_contents()


def test_judge_reload_save_and_teach(opened, crowd, tmp_path):
    for record in crowd:
        record["big"] = 10**24 + 1
        record["candidates"][0]["human"] = 99
    (tmp_path / "my crowd").write_bytes(jsonl(records("consensus --explain", crowd)))
    page = opened("mt-review --judge 5 'my crowd' > page.html")
    assert not any(word in page.inner_text("body") for word in ("T1", "winner", "score"))

    marked = []
    options = shown(page, ".option .text")
    page.locator(".option").nth(1).get_by_role("button", name="Best").click()
    page.locator(".option").nth(0).get_by_role("button", name="Unusable").click()
    marked.append({options[1]: 1, options[0]: -1})
    page.click("#next")
    page.keyboard.press("1")
    page.click("#skip")

    options = shown(page, ".option .text")
    for key in ("1", "2", "1", "ArrowDown", "ArrowDown", "ArrowDown", "b", "Shift+Digit1", "Enter"):
        page.keyboard.press(key)
    marked.append({options[1]: 1, options[2]: 1, options[0]: -1})

    page.reload()
    assert page.inner_text("#count") == "Segment 4. 2 of 5 judged."
    page.keyboard.press("ArrowLeft")
    assert (shown(page, ".option .text"), page.locator("[aria-pressed=true]").count()) == (
        options,
        3,
    )

    judged = read(saved(page, lambda: page.keyboard.press("s"), tmp_path / "judged.jsonl"))
    for record, marks in zip(judged, marked, strict=True):
        assert [c["human"] for c in record["candidates"]] == [
            marks.get(text, 0) for text in texts(record)
        ]
        assert (record["big"], record["candidates"][0]["translator"]) == (10**24 + 1, "T1")
    teach, measure = shown(page, "#saved code")
    assert records(teach, cwd=tmp_path) != read(tmp_path / "my crowd")
    assert records(measure.replace("--table", ""), cwd=tmp_path)[0]["gain"] is not None


def test_browsing_orders_explains_and_filters(opened, crowd):
    crowd[3]["candidates"].append({"text": crowd[3]["source"], "translator": "Copier"})
    crowd[5]["doc"] = "letter"
    selected = sorted(
        records("consensus --explain", crowd), key=lambda r: r["selected"]["confidence"]
    )
    page = opened("mt-review > page.html", selected[::-1])
    everything = [record["id"] for record in selected]
    assert shown(page, "article h2") == everything
    assert shown(page, ".winner .text") == [record["selected"]["text"] for record in selected]
    assert page.locator(".winner .bar").count() > len(selected)

    for menu, value, expected in (
        ("worker", "Copier", "s4"),
        ("fault", "copies-source", "s4"),
        ("doc", "letter", "s6"),
    ):
        page.select_option(f"#{menu}", value)
        assert shown(page, "article h2") == [expected]
        page.select_option(f"#{menu}", "")
    page.fill("#confidence", str(selected[2]["selected"]["confidence"]))
    assert shown(page, "article h2") == everything[:3]
    page.fill("#confidence", "")
    page.locator("h1").click()
    page.keyboard.type("/MIDNIGHT")
    assert shown(page, "article h2") == ["s8"]


def test_differences_are_marked_in_any_script_and_direction(opened):
    corpus = [
        segment(
            "猫が好きです", "犬が好きです", source="BBC کے مطابق بلی سو رہی ہے", target_lang="jpn"
        ),
        {"mt": "a red boat", "post_edit": "a blue boat", "label": 1, "predicted_score": 0.25},
    ]
    page = opened("mt-review > page.html", corpus)
    assert [shown(page, f"article {tag}") for tag in ("mark", "del", "ins")] == [
        ["犬"],
        ["red"],
        ["blue"],
    ]
    assert page.get_attribute(".source", "dir") == "rtl"
    assert page.locator(".text[lang=ja]").count() == 2
    assert all(fact in page.inner_text("#cards") for fact in ("HTER 0.33", "useful", "score 0.25"))


def test_a_long_list_comes_a_page_at_a_time(opened):
    page = opened("mt-review > page.html", [segment("a", id=i) for i in range(30)])
    assert page.locator("article").count() == 20
    for _ in range(21):
        page.keyboard.press("j")
    assert (page.locator("article").count(), shown(page, "article:focus h2")) == (30, ["20"])


def test_ticked_workers_are_excluded(opened, tmp_path):
    page = opened(f"worker-report --html page.html {sample.CROWD}")
    page.fill("#search", "t3")
    page.get_by_role("button", name="T3").press("Enter")
    assert page.locator("tbody:visible .answer:visible").count() >= 3
    page.get_by_label("Exclude T3").press("Space")
    assert (
        saved(page, page.locator("#download").click, tmp_path / "exclude.txt").read_text() == "T3\n"
    )
    selected = records(f"consensus --exclude-workers exclude.txt {sample.CROWD}", cwd=tmp_path)
    assert not any(
        "score" in c for r in selected for c in r["candidates"] if c["translator"] == "T3"
    )
    page.fill("#search", "")
    page.get_by_role("button", name="Worker").first.click()
    assert shown(page, "table >> nth=0 >> tbody th") == ["T3", "T2", "T1"]


@pytest.mark.parametrize(
    "command", ["mt-review >", "mt-review --judge 1 >", "worker-report --html"]
)
def test_users_text_stays_text_and_fits_a_phone(opened, command):
    record = segment(
        (HOSTILE, HOSTILE), ("x" * 300, "B", HOSTILE), id=HOSTILE, source=HOSTILE, doc=HOSTILE
    )
    page = opened(f"consensus --explain | {command} page.html", [record])
    page.set_viewport_size({"width": 360, "height": 700})
    assert HOSTILE in shown(page, ".text")
    assert page.locator("img[onerror]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
