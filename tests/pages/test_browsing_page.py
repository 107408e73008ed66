import pytest
from selenium.webdriver import Keys

from support import records, segment

IDS = "article h2"
HOSTILE = "</script><img src=x onerror=alert(1)><!-- {{7*7}} &amp; '\""


def marked(page, selector):
    """Each text, with [marked], -removed-, +added+ and ^lacking^ words spelled out."""
    script = """
    const signs = { MARK: "[]", DEL: "--", INS: "++" };
    const spelled = ({ tagName, textContent, dataset }) => {
      if (dataset?.lacks) return `^${dataset.lacks}^`;
      return tagName ? [...signs[tagName]].join(textContent) : textContent;
    };
    return [...document.querySelectorAll(arguments[0])]
      .map((text) => [...text.childNodes].map(spelled).join(""));
    """
    return page.run(script, selector)


def test_filters_agree_with_the_list_after_back_and_a_reload(opened, crowd):
    crowd[3]["candidates"].append({"text": crowd[3]["source"], "translator": "Copier"})
    crowd[5]["doc"] = "letter"
    selected = records("consensus --explain", crowd)
    selected.sort(key=lambda record: record["selected"]["confidence"])
    page = opened("mt-review > page.html", selected[::-1])
    everything = [record["id"] for record in selected]
    assert page.texts(IDS) == everything
    assert page.texts(".winner .text") == [record["selected"]["text"] for record in selected]
    assert len(page.texts(".winner .bar")) > len(page.texts(".winner .reason")) == len(selected)

    page.choose("#fault", "copies-source")
    page.choose("#worker", "T1")
    assert page.texts(IDS) == []
    page.choose("#worker", "Copier")
    for interruption in (page.leave_and_come_back, page.reload):
        interruption()
        assert (page.value("#worker"), page.texts(IDS)) == ("Copier", ["s4"])
        assert page.texts(".chosen .hit") == ["Copier"]
    page.click("#clear")
    page.choose("#doc", "letter")
    assert page.texts(IDS) == ["s6"]
    page.click("#clear")
    page.type("#confidence", str(selected[2]["selected"]["confidence"]))
    assert page.texts(IDS) == everything[:3]


def test_every_difference_shows(opened):
    candidates = {
        "He did not go, sir.": "He did not go, sir.",
        "He did go, sir.": "He did^not^ go, sir.",
        "did not go, sir": "^He^did not go, sir^.^",
        "He did not  go ,sir.": "He did not[  ]go[ ],^␣^sir.",
        "She did not go, sir.": "[She] did not go, sir.",
        "He went, sir.": "He [went]^not go^, sir.",
    }
    edits = {
        ("a red boat", "a blue boat"): "a -red-+blue+ boat",
        ("it is red too", "it is"): "it is -red too-",
        ("not now", "now"): "-not- now",
        ("yes , sir", "yes, sir"): "yes- -, sir",
        ("猫が好きです", "犬が好きです"): "-猫-+犬+が好きです",
    }
    corpus = [
        segment(*candidates, source="BBC کے مطابق بلی سو رہی ہے", target_lang="eng"),
        *({"mt": mt, "post_edit": post_edit} for mt, post_edit in edits),
    ]
    page = opened("mt-review > page.html", corpus)
    page.choose("#order", "As in the file")
    assert marked(page, ".candidate .text") == [*candidates.values(), *edits.values()]
    assert all(page.find(each).size["width"] > 5 for each in (".text .gap", ".text .space"))
    assert page.find(".source").get_attribute("dir") == "rtl"
    assert len(page.texts(".text[lang=en]")) == len(candidates)


def test_a_search_finds_and_highlights_words_however_they_are_typed(opened):
    corpus = [
        segment("He didn't go", "He didn’t  go", id="go"),
        segment("a", source="یہ کِتاب میری ہے", id="book"),
        segment(*(f"text {i}" for i in range(30)), "Straße (café)", id="long"),
        segment("काम", id="work"),
    ]
    page = opened("mt-review > page.html", corpus)
    for typed, name, hits in (
        ("DIDN’T GO", "go", "didn'tgodidn’tgo"),
        ("didn't", "go", "didn'tdidn’t"),
        ("كتاب ميري", "book", "کِتابمیری"),
        ("مِیری", "book", "میری"),
        ("strasse (cafe", "long", "Straße(café"),
    ):
        page.type("#search", typed)
        assert (page.texts(IDS), "".join(page.texts("article .hit")).replace(" ", "")) == (
            [name],
            hits,
        )
    page.type("#search", "कम")
    assert page.texts(IDS) == []


def test_the_keyboard_goes_on_from_what_is_in_view(opened):
    page = opened("mt-review > page.html", [segment("a", "b", id=f"s{i}") for i in range(40)])
    assert len(page.texts(IDS)) == 20
    page.press("/", "s", Keys.ENTER)
    assert page.texts("article:focus h2") == ["s0"]
    page.press("j", "j", "k")
    assert page.texts("article:focus h2") == ["s1"]
    page.run("arguments[0].scrollIntoView()", page.find("article", 12))
    page.press("j")
    assert page.texts("article:focus h2") == ["s13"]
    page.press(*"j" * 9)
    page.send_key_event("о", "KeyJ")
    assert page.texts("article:focus h2") == ["s23"]
    page.reload()
    assert page.is_in_view("article", 23)


def test_the_judge_terms_repairs_and_routes_are_shown_and_can_be_chosen(opened):
    read = {"text": "Das Konto", "signals": {"judge": 91}, "unrepaired": "Sure! Das Konto"}
    lacking = {"text": "Der Account", "missing_terms": ["account"], "faults": ["numbers"]}
    corpus = [
        segment(read, lacking, id="terms", terms={"account": ["Konto", "Zugang"]}),
        {"id": "pair", "mt": "a red boat", "post_edit": "a boat", "label": 1, "route": "edit"},
        {"id": "junk", "mt": "x", "route": "retranslate", "signals": {"judge": 5}},
    ]
    page = opened("mt-review > page.html", corpus)
    shown = page.find("#cards").text
    for fact in (
        "judge 91",
        "judge 5",
        "account → Konto / Zugang",
        "lacks the term account",
        "HTER 0.50",
        "route: edit",
    ):
        assert fact in shown
    page.click(".repair summary")
    assert marked(page, ".repair .text") == ["-Sure!- Das Konto"]
    for menu, value, expected in (
        ("#note", "breaking the terms", ["terms"]),
        ("#note", "read by the judge", ["terms", "junk"]),
        ("#fault", "numbers", ["terms"]),
        ("#route", "retranslate", ["junk"]),
        ("#label", "useful", ["pair"]),
    ):
        page.choose(menu, value)
        assert page.texts(IDS) == expected
        page.click("#clear")


@pytest.mark.parametrize(
    "command", ["mt-review >", "mt-review --judge 1 >", "worker-report --html"]
)
def test_users_text_stays_text_and_fits_a_phone(opened, command):
    record = segment(
        (HOSTILE, HOSTILE), ("x" * 300, "B", HOSTILE), id=HOSTILE, source=HOSTILE, doc=HOSTILE
    )
    page = opened(f"consensus --explain | {command} page.html", [record])
    page.on_a_phone()
    if "worker" in command:
        page.click("tbody th button")
    assert HOSTILE in page.texts(".text")
    assert page.run("return document.querySelector('img[onerror]')") is None
    assert page.run("return document.documentElement.scrollWidth") <= 360


def test_a_fault_is_charged_to_whoever_made_it(opened):
    def family(name, translation, edit):
        first = {"id": "t", "text": "a", "translator": "Tess", "faults": translation}
        return segment(
            first, {"text": "b", "editor": "Ed", "edit_of": "t", "faults": edit}, id=name
        )

    pair = {"id": "pair", "mt": "a", "post_edit": "b", "translator": "Tess", "editor": "Ed"}
    corpus = [
        family("new", [], ["loops"]),
        family("old", ["loops"], ["loops"]),
        pair | {"faults": ["loops"]},
    ]
    page = opened("mt-review > page.html", corpus)
    page.choose("#order", "As in the file")
    page.choose("#fault", "loops")
    for worker, charged in (("Tess", ["old", "pair"]), ("Ed", ["new"])):
        page.choose("#worker", worker)
        assert page.texts(IDS) == charged
    assert "loops, by its editor" in page.texts(".chip")


def test_the_legend_and_the_details_are_a_tap_away(opened, crowd):
    page = opened("consensus --explain | mt-review > page.html", crowd)
    page.on_a_phone()
    for selector in ("article .gap", "article .part"):
        page.run("arguments[0].scrollIntoView({block: 'center'})", page.find(selector, 3))
        page.click(selector, 3)
        assert page.texts("#tip") == [page.find(selector, 3).get_attribute("title")]
    assert page.is_in_view("#legend summary")
    page.click("#legend summary")
    assert page.is_in_view("#legend dt")


def test_a_terms_card_shows_the_text_that_it_displaced(opened):
    texts = [
        *(f"Das Konto Nummer {'eins ' * n}ist zu." for n in range(25)),
        *["Der Zugang ist gesperrt."] * 40,
    ]
    given = segment(*texts, terms={"account": "Konto"})
    page = opened("consensus --no-checks --explain | mt-review > page.html", [given])
    assert "by its terms" in page.texts(".winner .chip")
    reason = page.texts(".winner .reason")[0]
    assert reason.startswith(
        "against the text that it displaced, it keeps better to the terms (account)"
    )
    bars = page.texts(".winner .part")
    assert all(any(bar in clause for bar in bars) for clause in reason.split("; "))
    assert page.texts(".candidate:has(.warning) .text") == ["Der Zugang ist gesperrt."]


def test_a_document_is_in_reading_order_and_tab_reaches_every_card(opened):
    corpus = [
        {"id": i, "doc": "ab"[i % 2], "mt": "a", "label": 1 - 2 * (i > 1), "confidence": 1 - i / 99}
        for i in range(50)
    ]
    page = opened("mt-review > page.html", corpus)
    page.choose("#doc", "a")
    reached = []
    for _ in range(40):
        page.press(Keys.TAB)
        reached += page.texts("article:focus h2")
    assert reached[:25] == [str(i) for i in range(0, 50, 2)]
    assert {"useful (1)", "useless (\u22121)"} <= {*page.texts(".chip")}
    page.click("#clear")
    assert page.texts(IDS)[0] == "49"


def test_each_card_has_its_verdict_and_a_models_edit_its_errors(opened):
    pair = {"source": "The bank is shut.", "mt": "Das Ufer ist zu.", "target_lang": "de"}
    edited = pair | {"post_edit": "Die Bank ist zu."}
    note = {"editor": "big", "machine_edit": {"llm": "big", "errors": ["Ufer is a river's."]}}
    corpus = [
        edited | {"id": "done"},
        edited | note | {"id": "model"},
        pair | {"id": "copy", "mt": pair["source"]},
    ]
    page = opened("mt-review > page.html", corpus)
    for status, name, why in (
        ("finished", "done", ""),
        ("junk", "copy", "repeats the source"),
        ("needs review", "model", "edited by big"),
    ):
        page.choose("#status", status)
        assert (page.texts(IDS), page.texts("article .status")) == ([name], [status])
        assert "".join(page.texts(".why")).startswith(why)
    assert page.texts(".errors li") == ["Ufer is a river's."]
    assert marked(page, ".candidate .text") == ["-Das Ufer-+Die Bank+ ist zu."]


@pytest.mark.parametrize("kind", ["pair", "segment"])
def test_on_a_phone_an_editors_own_fault_is_found_and_in_view(opened, kind):
    source, right = (
        "The train leaves at 8 and arrives at 11.",
        "Der Zug fährt um 8 und kommt um 11 an.",
    )
    wrong = right.replace("11", "12")

    def record(name, mt, edit):
        shared = {"id": name, "doc": name, "source": source, "target_lang": "de"}
        if kind == "pair":
            fields = {"translator": "MT", "editor": "Ed", "label": 1, "route": "edit"}
            return shared | fields | {"mt": mt, "post_edit": edit, "pair_score": 0.9}
        others = [(right.replace("an.", f"dort {'gut ' * n}an."), f"T{n}") for n in range(6)]
        draft = {"id": "t", "text": mt, "translator": "MT"}
        return segment(*others, draft, {"text": edit, "editor": "Ed", "edit_of": "t"}, **shared)

    corpus = [
        record("fixed", wrong, right),
        record("missed", wrong, wrong.replace("fährt", "geht")),
        record("spoilt", right, wrong),
    ]
    command = "mt-check" if kind == "pair" else "consensus --explain"
    page = opened(f"{command} | mt-review > page.html", corpus)
    page.on_a_phone()
    page.choose("#fault", "numbers")
    page.choose("#worker", "MT")
    assert sorted(page.texts(IDS)) == ["fixed", "missed"]
    page.choose("#worker", "Ed")
    assert page.texts(IDS) == ["spoilt"]
    assert "numbers, by its editor" in page.texts(".chip")
    assert "12" in page.texts(".candidate .text")[0]
    assert page.is_in_view(".candidate .text")
