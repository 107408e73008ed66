"""From checked pairs to a training set: mt-dedup, a budget in words, and chat rows."""

import gzip

import pytest

import corank_tools as ct
from corank_tools.core.stream.in_memory import InMemory
from corank_tools.exports.rows import Rows
from support import CASE_FILES, failure, jsonl, output, read, records, segment, sparse


def pair(source, mt="x", **fields):
    return {"source": source, "mt": mt, **fields}


@pytest.mark.parametrize(
    ("one", "other", "are_copies"),
    [
        ("Hello, world!", "hello  world", True),
        ("STRAẞE", "Straße", True),
        ("Știu ce faceți.", "Ştiu ce faceţi.", True),
        ("من یک کتاب دارم.", "من يك كتاب دارم.", True),
        ("¿Se fue?", "se fue ？", True),
        ("5 mg", "5 MG", True),
        ("Έφυγε;", "Έφυγε.", False),
        ("Caf\u00e9", "Cafe\u0301.", True),
        ("你好，世界。", "你好 世界", True),
        ("Ｒｏｏｍ ５", "Room 5", True),
        ("नमस्ते।", "नमस्ते", True),
        ("«Привет»", "привет", True),
        ("pages 3–5", "pages 3 - 5", True),
        ("कल", "काल", False),  # a vowel sign is no punctuation
        ("ไม่", "ไม้", False),
        ("パソコン", "ﾊﾟｿｺﾝ", True),
        ("geht's", "geht´s", True),
        ("Room 5\0", "Room 5", True),
        ("Room 5", "Room 6", False),
        ("气温是-5度", "气温是5度", False),
        ("–5 °C", "5 °C", False),
        ("-$50", "$50", False),
        ("a 5' pole", 'a 5" pole', False),
        ("1.5 mg", "15 mg", False),
        ("1 5", "15", False),
        ("at -5", "at 5", False),
        ("10²", "102", False),
        ("5%", "5", False),
        ("5 €", "5 $", False),
        ("C#", "C", False),
        ("!!!", "???", False),
    ],
)
def test_what_a_near_duplicate_is(one, other, are_copies):
    given = [pair(text, flags=["ignore-all-checks"]) for text in (one, other)]
    assert ct.dedup(given) == given[: 2 - are_copies]
    assert ct.dedup(given, exact=True) == given


def test_the_best_copy_stays_where_it_was():
    given = [
        pair("The cat.", "Die Katze", pair_score=0.6),
        pair("A dog.", "Ein Hund."),
        pair("The cat.", "Die Katze.", pair_score=0.9),
        pair("the cat", "die Katze", pair_score=0.9),
        pair("The cat!", "Die Katze!", pair_score=1, faults=["mine"]),
    ]
    assert sparse(ct.dedup(given)) == given[1:3]


def test_one_side_and_languages():
    given = [pair("Bank", "bank"), pair("Bank", "bench"), pair("Ufer", "bank")]
    assert ct.dedup(given, side="source") == given[::2]
    assert ct.dedup(given, side="target") == given[:2]
    codes = ["pt-BR", "pt-PT", "de", "deu_Latn"]
    assert len(ct.dedup([pair("Hotel", "Hotel", target_lang=code) for code in codes])) == 3
    selected = ct.select_all([segment("Hi", source="Hola")] * 2)
    assert ct.dedup(selected) == selected[:1]


def test_a_test_set_may_have_a_blank_line():
    given = [pair("one", ""), pair("two", "zwei")]
    assert ct.dedup(given, against=[{"mt": ""}, {"mt": "Zwei."}]) == given[:1]


def test_what_a_test_set_has_goes_and_is_reported(tmp_path):
    (tmp_path / "a").write_bytes(jsonl([{"source": "One.", "references": ["Zwei."]}]))
    (tmp_path / "b").write_bytes(jsonl([pair("Drei", "Three")]))
    texts = [("one", "eins"), ("two", "zwei"), ("three", "3"), ("four", "vier"), ("Four", "vier")]
    given = [pair(*each) for each in (*texts, texts[3])]
    assert records("mt-dedup --against a --against b --report r", given, tmp_path) == given[3:4]
    (report,) = read(tmp_path / "r")
    assert report["dropped"] == {"overlap": 3, "duplicate": 1, "near-duplicate": 1}
    assert report["examples"]["near-duplicate"][0]["source"] == "Four"


def test_the_best_rows_fill_the_budget_in_their_own_order():
    scores = {"a b c": 0.7, "d e": 0.9, "f g h i": 0.8, "j": 0.6, "k": 1}
    given = [pair(source, pair_score=score, relatedness=9) for source, score in scores.items()]
    given[-1]["faults"] = ["loops"]
    for flags in ("--words 8", "--best 50%"):
        rows = records(f"mt-export jsonl {flags}", given)
        assert [row["source"] for row in rows] == ["d e", "f g h i"]
    assert "mt-check --relatedness" in failure("mt-export jsonl --words 5", [pair("a", "b")])


def test_chat_rows_name_the_languages():
    given = pair("A {cat}.", "Um {cat}.", source_lang="eng_Latn", target_lang="pt-BR")
    script = "mt-export chat --prompt '{source_language} to {target_language}: {source}'"
    asked = {"role": "user", "content": "English to Portuguese (Brazil): A {cat}."}
    assert records(script, [given]) == [
        {"messages": [asked, {"role": "assistant", "content": "Um {cat}."}]}
    ]
    assert "source_lang: missing" in failure(script, [pair("a", "b")])


def test_a_test_set_needs_no_languages_and_no_tags():
    given = [
        pair("a", "Irmak İstanbul içinde.", target_lang="tr"),
        pair('Press <g id="1">Save</g>.', markup="xliff"),
    ]
    test_set = [{"source": "Press Save.", "references": [given[0]["mt"]]}]
    assert ct.dedup(given, against=test_set) == []


def test_a_breach_of_the_terms_is_neither_the_best_copy_nor_the_chosen_text():
    texts, about = (
        ["Der Korb ist leer.", "Der Warenkorb ist leer."],
        {"source": "The cart is empty."},
    )
    terms = {"terms": {"cart": "Warenkorb"}}
    given = [about | terms | {"mt": text} for text in texts]
    assert ct.dedup(given, side="source") == given[1:]
    (selected,) = ct.select_all([segment(texts[0], *texts, **about)])
    assert len(records("mt-export preferences", [selected])) == 1
    selected["candidates"][0]["state"] = "fuzzy"
    assert records("mt-export preferences", [selected]) == []
    del selected["candidates"][0]["state"]
    assert records("mt-export preferences", [selected | terms]) == []


@pytest.mark.parametrize(("name", "kept"), [("letter-variants", 3), ("not-copies", 6)])
def test_variants_of_a_letter_are_copies_but_a_question_or_another_unit_is_not(name, kept):
    assert len(records(f"mt-dedup {name}.jsonl", cwd=CASE_FILES / "corpus")) == kept


def test_no_confidence_outweighs_a_fault():
    (kept,) = ct.dedup(read(CASE_FILES / "review/confidence-scale.jsonl"), side="source")
    assert kept["id"] == "good"


def test_a_repair_hides_no_overlap_with_a_test_set():
    garbled = read(CASE_FILES / "review/garbled-test-set.jsonl")
    (repaired,) = ct.check(garbled, repair=True)
    clean = {key: repaired[key] for key in ("source", "mt")}
    assert ct.dedup([repaired, clean], against=garbled) == []
    assert ct.dedup(garbled, against=[repaired]) == []


@pytest.mark.parametrize(
    "damaged",
    [
        "He said &quot;hello&quot;.",
        'He sa@@ id "hel@@ lo".',
        'He \x1b[01;31m\x1b[Ksaid\x1b[m "hello".',
    ],
)
def test_a_test_set_with_escapes_subwords_or_colours_excludes_the_clean_text(damaged):
    given = [pair('He said "hello".', "Er sagte Hallo."), pair("Thanks.", "Danke.")]
    assert ct.dedup(given, against=[{"source": damaged}]) == given[1:]


@pytest.mark.parametrize("reference", ["Zwei?", ["Zwei."]])
def test_a_test_sets_reference_counts(reference):
    assert ct.dedup([pair("two", "zwei")], against=[{"reference": reference}]) == []


def test_a_budget_is_divided_among_the_languages():
    script = "mt-export jsonl --fields target_lang,target --words 10 corpus/budget-languages.jsonl"
    assert [row["target_lang"] for row in records(script, cwd=CASE_FILES)] == ["ja", "hi"]


def test_each_range_of_lengths_keeps_its_share_and_takes_its_best():
    def kept(**flags):
        mask = Rows(**flags).chosen(InMemory(given), lambda _: 1)
        return [number for number, is_kept in enumerate(mask) if is_kept]

    # Every long pair has a better score than every short one.
    given = [pair("word " * (3 if n < 20 else 20), pair_score=n / 100) for n in range(60)]
    best = [*range(15, 20), *range(50, 60)]
    assert kept(best=0.25) == kept(words=(20 * 3 + 40 * 20) // 4) == best
    assert sorted(best + kept(worst=0.75)) == list(range(60))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("test.en", b"\n{name} is here\ngood morning\n"),
        ("test", "Guten Morgen!\r\n".encode("utf-16")),
        ("test.tsv", b"7\tMorning!\tGuten Morgen!\n"),
        ("test.tsv.gz", gzip.compress(b"Good morning\tMoin\n", mtime=0)),
        ("test.txt", b'\xef\xbb\xbf\n{"source": "Good morning."}\n'),
    ],
)
def test_a_test_set_is_jsonl_a_table_or_text(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    given = [pair("Good morning.", "Guten Morgen."), pair("Thank you.", "Danke.")]
    assert records(f"mt-dedup --against {name}", given, tmp_path) == given[1:]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("test", b"", "test has no text"),
        ("test", b'{"source": " "}', "test has no text"),
        ("test", b'{"source": "a"}\n{"source": "b', "test:2: invalid JSON"),
        ("test", b'Title\n{"source": "a"}\n', "test:2: this is JSON"),
        ("test", b'{"source": "a"}\n{"corank-tools/failed":"mt-import"}\n', "is incomplete"),
        ("test", b'[\n {\n  "source": "a"\n }\n]', "test:1: this is JSON"),
        ("test", b'<?xml version="1.0"?>\n<tmx>', "test:1: this is TMX"),
        ("test", b"ok\nsch\xf6n\n", "test:2: not UTF-8"),
        ("test", b"en,de\nGood morning.,Guten Morgen.\n", "read it with mt-import"),
        ("test", b"Good morning. ||| Guten Morgen.\n", "read it with mt-import"),
        ("test", b'msgid "Yes"\nmsgstr "Ja"\n', "read it with mt-import"),
        ("test.csv", b"Yes, Ja\n", "read it with mt-import"),
    ],
)
def test_a_test_set_is_never_misread_or_read_in_part(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in failure(f"mt-dedup --against {name} --rejects r", [pair("a")], tmp_path)


def test_kept_lines_are_copied_around_blank_and_bad_ones(tmp_path):
    lines = [
        b'\xef\xbb\xbf{"source": "a", "mt": "b", "n": 1.10}\r',
        b"",
        b"not JSON",
        b'{"source": "c", "mt": "d", "pair_score": "high"}',
        b'{"source": "A", "mt": "b"}',
        b'{"source": "c", "mt": "d"}',
    ]
    (tmp_path / "in").write_bytes(b"\n".join(lines))
    assert (
        output("mt-dedup --rejects r in", cwd=tmp_path) == lines[0][3:-1] + b"\n" + lines[5] + b"\n"
    )
    assert [each["line"] for each in read(tmp_path / "r")] == [3, 4]


def test_a_bad_test_set_stops_the_commands_before_it(tmp_path):
    endless = """yes '{"source": "a", "mt": "b"}'"""
    script = f"{endless} | timeout 60 mt-check --relatedness | mt-dedup --against absent"
    assert output(f"{script} > /dev/null || echo ${{PIPESTATUS[1]}}", cwd=tmp_path) == b"141\n"
