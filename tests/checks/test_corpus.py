"""Faults that show only across rows: shifted lines, line numbers and a tokenized side."""

import lzma
import random
import re
import string
from collections import Counter
from statistics import fmean

import pytest

import corank_tools as ct
from corank_tools.checks.workflow import Cleaning, load_relatedness
from corank_tools.core.stream.in_memory import InMemory
from support import CASE_FILES, jsonl, output, parse, read, real_corpus, segment, warned

pytestmark = pytest.mark.filterwarnings("ignore:relatedness was not judged")
CASES = CASE_FILES / "corpus"


def checked(records, **options):
    corpus = InMemory(records)
    report = Cleaning(corpus, relatedness=True, **options).run()
    return corpus.results, report


def invented(count, seed=0, **fields):
    """Word for word, between two made-up languages. `right` is each source's translation."""
    rng, alphabets = random.Random(0), (string.ascii_lowercase, "абвгдежзик")
    words = [["".join(rng.choices(letters, k=5)) for letters in alphabets] for _ in range(150)]
    rng.seed(seed)
    sentences = (map(" ".join, zip(*rng.sample(words, rng.randint(4, 16)))) for _ in range(count))
    return [{"source": source, "mt": mt, "right": mt, **fields} for source, mt in sentences]


def shifted(pairs, first, last, offset):
    """The targets of records `first` to `last` are those of `offset` records further on."""
    for index in range(first - 1, last):
        pairs[index]["mt"] = pairs[index + offset]["right"]
    return pairs


def statuses(pairs):
    return Counter(pair["line_shift"]["status"] for pair in pairs if "line_shift" in pair)


def share_faulty(pairs):
    return fmean("faults" in pair for pair in pairs)


def assert_safe(pairs):
    assert all(pair["mt"] == pair["right"] or "faults" in pair for pair in pairs)


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "model"
    ct.check(invented(500, seed=1), save_model=path)
    return path


@pytest.fixture(scope="module")
def model(model_file):
    return load_relatedness(str(model_file))


@pytest.mark.parametrize(("size", "offset"), [(10, 1), (10, -2), (60, 8), (60, -8)])
def test_a_shift_is_found_and_paired_again(model, size, offset):
    given = shifted(invented(150), 41, 40 + size, offset)
    pairs, report = checked(given, model=model, repair=True)
    (shift,) = report["shifts"]
    assert shift["offset"] == offset
    # A target that stands twice may be taken from either place.
    assert [shift["first"], shift["last"]] == pytest.approx([41, 40 + size], abs=abs(offset))
    # Some targets were written over, so as many sources have none.
    assert sum(pair["mt"] != pair["right"] for pair in pairs) == abs(offset)
    assert_safe(pairs)
    assert [pair.get("unrepaired", pair["mt"]) for pair in pairs] == [pair["mt"] for pair in given]
    assert checked(pairs, model=model, repair=True)[0] == pairs


def test_without_repair_the_rows_are_marked_and_a_later_repair_clears_them(model):
    given = shifted(invented(100), 31, 60, 1)
    pairs, report = checked(given, model=model)
    assert [pair["mt"] for pair in pairs] == [pair["mt"] for pair in given]
    assert all("shifted" in pair["faults"] for pair in pairs[30:60])
    assert pairs[40]["line_shift"] == {"offset": 1, "status": "found"}
    assert report["faults"]["shifted"] == statuses(pairs)["found"] <= 32
    assert "shifted" in ct.check(pairs)[40]["faults"]
    assert "faults" not in checked(pairs, model=model, repair=True)[0][40]
    by_hand = [pair | {"mt": pair["right"]} for pair in pairs]
    assert not any({"faults", "line_shift"} & {*pair} for pair in checked(by_hand, model=model)[0])


def test_a_moved_target_loses_its_scores_and_the_row_keeps_its_fields(model):
    given = shifted(invented(60, route="accept", signals={"judge": 3}, url="u"), 11, 40, -1)
    pair = checked(given, model=model, repair=True)[0][20]
    assert (pair["mt"], pair["url"]) == (pair["right"], "u")
    assert pair["pair_score"] > 0.9
    assert not {"route", "signals", "faults"} & {*pair}


@pytest.mark.parametrize("tie", [{"post_edit": "x"}, {"state": "final"}, {"faults": ["private"]}])
def test_a_target_with_a_history_stays_where_it_is(model, tie):
    given = shifted(invented(60), 11, 40, 1)
    given[20] |= tie
    pairs = checked(given, model=model, repair=True)[0]
    assert [pair["mt"] for pair in pairs[20:22]] == [pair["mt"] for pair in given[20:22]]
    assert [pair["line_shift"]["status"] for pair in pairs[19:23]] == [
        "repaired",
        "found",
        "found",
        "repaired",
    ]
    assert_safe(pairs)


def test_no_text_is_lost_where_a_table_has_filled_in_nulls(model_file):
    given = shifted(invented(60, unrepaired=None, line_shift=None, post_edit=None), 11, 40, 1)
    given[40]["mt"] = given[10]["right"]  # too far to move back, so only `unrepaired` can keep it
    pairs = parse(output(f"mt-check --repair --model {model_file}", given))
    assert pairs[20]["mt"] == pairs[20]["right"]
    assert [pair["unrepaired"] or pair["mt"] for pair in pairs] == [pair["mt"] for pair in given]


def test_the_check_can_be_turned_off(model):
    given = shifted(invented(60), 11, 40, 1)
    pairs, report = checked(given, model=model, repair=True, ignore=["shifted"])
    assert (report["shifts"], report["repaired"], statuses(pairs)) == ([], 0, {})


def test_where_two_sentences_share_a_line_both_rows_get_a_fault(model):
    given = shifted(invented(100), 32, 99, 1)
    given[30]["mt"] += " " + given[31]["right"]
    pairs = checked(given, model=model, repair=True)[0]
    assert all("shifted" in pair["faults"] for pair in pairs[30:32])
    assert_safe(pairs)


def test_each_pair_of_languages_has_its_own_lines(model):
    lanes = shifted(invented(80), 21, 60, 1), invented(80, 2, target_lang="ru")
    given = [record for pair in zip(*lanes) for record in (*pair, segment("a", "b"))]
    records, report = checked(given, model=model, repair=True)
    assert [shift["offset"] for shift in report["shifts"]] == [1]
    assert statuses(records[::3])["repaired"] >= 38
    assert not statuses(records[1::3])
    assert_safe(records[::3])


@pytest.mark.parametrize("is_mixed", [False, True])
def test_unstated_languages_may_differ_in_length(is_mixed):
    to_han = str.maketrans("абвгдежзик", "一二三四五六七八九十", " ")
    short = [x | {"mt": x["mt"][::3].translate(to_han)} for x in invented(90, seed=3)]
    given = invented(90) + short
    if is_mixed:
        random.Random(0).shuffle(given)
    report = checked(given, repair=True)[1]
    assert (report["shifts"], report["unaligned"]) == ([], [])


def test_no_row_moves_in_a_sorted_or_repetitive_corpus(model):
    pairs = invented(300)
    for given in (
        sorted(pairs, key=lambda x: len(x["source"])),
        [x for x in pairs[:60] for _ in range(5)],
    ):
        report = checked(given, model=model, repair=True)[1]
        assert (report["shifts"], report["unaligned"], report["repaired"]) == ([], [], 0)


def test_the_result_is_the_same_for_any_jobs_and_files(model, model_file, tmp_path):
    given = shifted(invented(1000), 740, 900, -1)  # across a step of the window
    (tmp_path / "a").write_bytes(jsonl(given[:800]))
    (tmp_path / "b").write_bytes(jsonl(given[800:]))
    pairs, messages = warned(f"mt-check -j2 --repair --model {model_file} a b", cwd=tmp_path)
    assert pairs == checked(given, model=model, repair=True)[0]
    assert re.search("records 74[01]-900, offset -1", messages)
    assert_safe(pairs)


def test_a_model_streams(model_file):
    (line,) = jsonl(invented(1)).decode().splitlines()
    script = f"head -1 <(yes '{line}' | mt-check -j1 --model {model_file})"
    assert parse(output(script))[0]["pair_score"] > 0.9


@pytest.mark.parametrize("count", [100, 400])
def test_a_file_in_which_nothing_lines_up(count):
    given = invented(count)
    for pair, other in zip(given, invented(count, seed=5)):
        pair["mt"] = other["mt"]
    pairs, messages = warned("mt-check --repair --relatedness", given)
    assert share_faulty(pairs) > 0.9
    assert not any("unrepaired" in pair for pair in pairs)
    assert "most sources and targets do not line up" in messages


def test_a_file_that_is_shifted_nearly_throughout_with_lines_of_one_length():
    sides = ((CASES / f"shifted.{name}").read_text().splitlines() for name in ("en", "de"))
    given = [{"source": source, "mt": mt} for source, mt in zip(*sides)]
    pairs, report = checked(given, repair=True)
    assert report["shifts"] == [{"first": 11, "last": 300, "offset": 1}]
    assert [pair["mt"] for pair in pairs[11:]] == [pair["mt"] for pair in given[10:-1]]
    assert [number for number, pair in enumerate(pairs, 1) if "faults" in pair] == [11]
    again = checked(pairs, repair=True)[0]
    assert [(x["mt"], x.get("faults")) for x in again] == [
        (x["mt"], x.get("faults")) for x in pairs
    ]


@pytest.mark.parametrize(("side", "other"), [("mt", "source"), ("source", "mt")])
def test_line_numbers_on_one_side(side, other):
    cases = read(CASES / "line-numbers.jsonl")
    given = [{side: case["mt"], other: case["source"]} for case in cases]
    marked = checked(given)[0]
    assert [pair.get("faults") for pair in marked] == [["numbered"]] * 3 + [None]
    assert checked(marked[:1])[0][0]["faults"] == ["numbered"]  # though the series is gone
    repaired = checked(marked, repair=True)[0]
    assert [pair[side] for pair in repaired] == [case.get("right", case["mt"]) for case in cases]
    assert not any("faults" in pair for pair in repaired)


def test_a_line_number_out_of_order_beside_a_series():
    starts = ["4101- ", "4102- ", "4103- ", "3992- ", "12. "]
    given = [{"source": "The shop is open.", "mt": f"{x}Der Laden ist offen."} for x in starts]
    repaired = checked(given, repair=True)[0]
    assert [pair["mt"][:3] for pair in repaired] == ["Der"] * 4 + ["12."]


@pytest.mark.parametrize(
    ("sources", "target"),
    [
        (("Chapter one", "Chapter two", "Chapter three"), "{}. Kapitel"),
        (
            ("One hour is left", "Two hours are left", "Three hours are left"),
            "{} Stunden verbleiben noch",
        ),
        (
            ("a) Open the door.", "b) Open the door.", "c) Open the door."),
            "{}. Öffnen Sie die Tür.",
        ),
        (("一、请把门打开。", "二、请把门打开。", "三、请把门打开。"), "{}. Please open the door."),
        (("١- افتح الباب", "٢- افتح الباب", "٣- افتح الباب"), "{}- Please open the door."),
        (
            ("May 1 is a day off", "May 2 is a day off", "May 3 is a day off"),
            "{}. Mai ist ein freier Tag",
        ),
    ],
)
def test_a_number_that_translates_something_stays(sources, target):
    given = [{"source": source, "mt": target.format(n)} for n, source in enumerate(sources, 1)]
    assert checked(given, repair=True)[1]["repaired"] == 0


def test_a_tokenized_side_is_reported():
    given = [
        {"source": "Où est la gare, s'il vous plaît ?", "mt": "Wo ist der Bahnhof , bitte ?"},
        {"source": "Il pleut.", "mt": "Es regnet ."},
    ]
    pairs, report = checked(given)
    assert report["tokenized"] == {"und-und": ["mt"]}
    assert not share_faulty(pairs)
    rare = [{"source": "Rain", "mt": "雨"}] * 20 + [{"source": "1, 2", "mt": "1 , 2"}]
    assert checked(rare)[1]["tokenized"] == {}


def news(language):
    paths = (real_corpus(f"languages/{name}.txt.xz") for name in ("eng", language))
    sides = (lzma.decompress(path.read_bytes()).decode().split("\n")[:-1] for path in paths)
    return [
        {"source": source.strip(), "mt": mt.strip(), "source_lang": "eng", "target_lang": language}
        for source, mt in zip(*sides)
    ]


def african(name, **options):
    return checked(ct.read(real_corpus(f"african/mafand-{name}.jsonl.xz")), **options)


@pytest.mark.corpora
@pytest.mark.parametrize("language", ["amh", "dzo", "kmr", "ben", "rus"])
def test_professional_translations_are_kept(language):
    pairs, report = checked(news(language), repair=True)
    assert share_faulty(pairs) <= 0.03
    assert (report["shifts"], report["unaligned"], report["tokenized"]) == ([], [], {})


@pytest.mark.corpora
def test_a_whole_file_in_another_language_keeps_its_fault():
    assert checked(news("nso")[:400])[1]["faults"]["wrong-language"] > 200


@pytest.mark.corpora
def test_the_real_shifts_in_setswana():
    pairs, report = african("en-tsn.train", repair=True)
    found = [(shift["first"], shift["offset"]) for shift in report["shifts"]]
    assert found == [(54, -1), (259, -2), (499, -1), (632, -1)]
    assert statuses(pairs)["repaired"] >= 550
    joins = 257, 496, 497, 506, 507, 631, 820, 821
    assert all("shifted" in pairs[number - 1]["faults"] for number in joins)
    assert not statuses(pairs[:50] + pairs[825:])


@pytest.mark.corpora
def test_the_real_stretch_that_translates_nothing_nearby():
    pairs, report = african("fr-ewe.train", repair=True)
    assert share_faulty(pairs[1781:1967]) > 0.97
    assert (len(report["unaligned"]), report["shifts"]) == (1, [])


@pytest.mark.corpora
def test_the_real_line_numbers_in_fon():
    pairs = african("fr-fon.test", repair=True)[0]
    assert sum("unrepaired" in pair for pair in pairs) > 1300
    assert sum(pair["mt"][:4].isdigit() and "faults" not in pair for pair in pairs) < 10
