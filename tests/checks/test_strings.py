"""Strings of programs, and prose that resembles them. The texts are model-written."""

import lzma

import pytest

import corank_tools as ct
from corank_tools.checks.faults import check_texts
from support import CASE_FILES, parse, read, real_corpus, records, shell, sparse, winners

CASES = CASE_FILES / "strings"


def is_broken(source, text, *others, **fields):
    found = check_texts({"source": source, **fields}, [text, *others]).faults
    return "placeholders" in found.get(0, ())


def test_prose_has_no_placeholders():
    pairs = sparse(ct.check(read(CASES / "prose-placeholders.jsonl")))
    assert [pair.get("faults") for pair in pairs] == [None] * 7
    assert not is_broken("Il y a 20 %d'eau.", "It is 20% water.")
    assert not is_broken("%40 پاي", "a 40 per cent stake", source_lang="ug")
    assert not is_broken("Who will pay? ", "Wer wird zahlen?", "Wer wird zahlen? ")


@pytest.mark.corpora
@pytest.mark.parametrize("name", ["en-ibo.test", "fr-fon.test"])
def test_real_news_has_no_placeholders(name):
    pairs = parse(lzma.decompress(real_corpus(f"african/mafand-{name}.jsonl.xz").read_bytes()))
    assert len(pairs) > 1000
    assert [pair for pair in pairs if is_broken(pair["source"], pair["mt"])] == []


def test_a_catalogue_or_a_field_makes_a_string_a_programs():
    assert is_broken("Overwrite? ", "Überschreiben?", file="de.po", doc="de.po")
    assert is_broken("Overwrite %s? ", "%s überschreiben?")
    assert is_broken("Page 1 %s", "Seite 1")


def faults_in(catalogue):
    pairs = records(f"mt-import po --unedited {catalogue} | mt-check", cwd=CASES)
    return [pair.get("faults") for pair in pairs]


def test_a_format_flag_faults_only_broken_strings():
    assert faults_in("sound-formats.po") == [None] * 8
    assert faults_in("broken-formats.po") == [["placeholders"]] * 7
    assert winners(ct.select_all(read(CASES / "wrong-winner.jsonl"))) == ["Die Datei %s löschen?"]


def test_broken_messages_of_icu_fluent_and_i18next():
    pairs = sparse(ct.check(read(CASES / "broken-messages.jsonl")))
    assert [pair.get("faults") for pair in pairs] == [["placeholders"]] * 11


FILES = "{n, plural, one {One file} other {# files}}"
COUNT = "{ $n ->\n [one] One file\n *[other] { $n } files\n}"


@pytest.mark.parametrize(
    ("language", "source", "right", "wrong"),
    [
        ("de", "{{ n }} new", "{{ n }} neue", "{{n}} neue"),
        ("de", "{{n, number}} in $t(a.b)", "In $t(a.b): {{n, number}}", "{{n, Zahl}} in $t(a.b)"),
        ("de", "On {d, date, short}", "Am {d, date, dd.MM.y}", "Am {d, date, TT.MM.JJJJ}"),
        ("ja", "On {d, date, short}", "{d, date, y年M月d日}に", "{d, date, 短い}に"),
        ("de", "{n, number, own}", "{n, number, own}", "{n, number, eigen}"),
        ("fr", FILES, FILES.replace("One", "Un"), FILES.replace("#", "des")),
        ("pl", FILES, "{n, plural, =1 {Plik} few {# pliki} other {# plików}}", FILES),
        ("is", FILES, "{n, plural, one {# skrá} other {# skrár}}", FILES),
        ("de", COUNT, COUNT.replace("[one]", "[1]"), COUNT.replace("[one]", "[eins]")),
        ("de", "{ $n } files", "{ NUMBER($n) } Dateien", "{ $n } Dateien\n.titel = Dateien"),
        pytest.param("de", "{ $n } new", "{ $n } neue", "{" * 1000, id="deep"),
        ("de", "%s: %w", "%[2]w: %[1]s", "%s"),
        ("de", "%s took %.2f", "%.2[2]f für %[1]s", "%.2[1]f für %[2]s"),
        ("de", "Code %X in %s, mode %a", "In %2$s: Code %1$X, Modus %3$a", "Code %X, Modus %a"),
    ],
)
def test_a_right_translation_beside_a_broken_one(language, source, right, wrong):
    assert not is_broken(source, right, target_lang=language)
    assert is_broken(source, wrong, target_lang=language)


def test_a_source_that_is_not_valid_under_its_flag_gets_the_check_for_unflagged_strings():
    assert not is_broken("%b %d, %Y", "%e. %B %Y", flags=["c-format"])
    assert is_broken("%s is 100%!", "Es ist 100%!", flags=["c-format"])


def test_lemmas_with_vowel_signs_and_in_nynorsk():
    pairs = sparse(ct.check(read(CASES / "lemmas.jsonl")))
    assert [pair.get("missing_terms") for pair in pairs] == [None] * 3


def test_a_glossarys_comment_is_not_a_translation():
    pairs = [{"source": "A basket", "mt": mt} for mt in ("Un panier", "Une boutique")]
    checked = sparse(ct.check(pairs, glossary=CASES / "glossary-comments-header.txt"))
    assert [pair.get("missing_terms") for pair in checked] == [None, ["basket"]]


def test_a_broken_string_loses_and_its_look_alikes_have_no_fault():
    for record in ct.select_all(read(CASE_FILES / "localisation/broken-syntax.jsonl")):
        if not record["id"].startswith("ok"):
            assert record["candidates"][0]["faults"] == ["placeholders"], record["id"]
            assert record["selected"]["text"] == record["candidates"][-1]["text"], record["id"]
    assert (
        shell("mt-check --strict sound-syntax.jsonl", cwd=CASE_FILES / "localisation").returncode
        == 0
    )
