"""Terms in each command that knows them."""

import pytest

import corank_tools
import corank_tools as ct
from llm_server import asked
from support import (
    CASE_FILES,
    choices,
    failure,
    output,
    read,
    records,
    segment,
    sparse,
    warned,
    winners,
)

SOURCE = "Please open your account before the end of the month."
WITHOUT = "Bitte eröffnen Sie Ihren Zugang vor dem Ende des Monats."
WITH = "Eröffnen Sie bitte bis Monatsende Ihr Benutzerkonto."
LANGUAGES = {"source": SOURCE, "source_lang": "en", "target_lang": "de"}
TERMS = {"account": "Konto"}


def german(*candidates, **fields):
    return segment(*candidates, **LANGUAGES | fields)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "g.csv").write_text("en,de,forbidden\naccount,Konto,Account\n")
    return tmp_path


@pytest.mark.parametrize("flags", ["", "--plain", "--by-document"])
def test_a_term_outranks_the_majority(flags):
    given = german(WITHOUT, WITHOUT, WITHOUT, WITH, terms=TERMS, doc=1)
    (done,) = records(f"consensus --explain {flags}", [given])
    assert choices([done]) == [3]
    assert [c.get("missing_terms") for c in done["candidates"]] == [["account"]] * 3 + [None]
    loser = done["candidates"][0]
    assert loser["because"]["terms"] < 0
    assert sum(loser["because"].values()) == pytest.approx(loser["score"])


def test_a_term_outranks_the_judge():
    judged = [{"text": t, "signals": {"judge": x}} for t, x in ((WITHOUT, 100), (WITH, 5))]
    given = [german(*judged), german(*judged, terms=TERMS)]
    assert choices(records("consensus", given)) == [0, 1]


def test_junk_with_the_term_loses_and_the_winner_says_what_it_lacks():
    (done,) = records("consensus", [german("Konto " * 40, WITHOUT, terms=TERMS)])
    assert (done["selected"]["index"], done["selected"]["missing_terms"]) == (1, ["account"])


def test_the_fewest_missing_wins_and_any_allowed_translation_will_do():
    terms = {"account": ["Profil", "Zugang"], "month": "Monat", "open": "freischalten", "end": None}
    (done,) = records("consensus", [german(WITH, WITH, WITHOUT, terms=terms)])
    assert (done["selected"]["index"], done["selected"]["missing_terms"]) == (2, ["open"])


def test_a_forbidden_word_counts_against_a_text(folder):
    forbidden = WITHOUT.replace("Zugang", "Account")
    (done,) = records("consensus --glossary g.csv", [german(forbidden, forbidden, WITHOUT)], folder)
    assert (done["terms"], done["forbidden_terms"], choices([done])) == (TERMS, ["Account"], [2])
    assert done["candidates"][0]["forbidden_used"] == ["Account"]


def test_a_forbidden_word_within_an_allowed_term_is_not_counted():
    fields = {"terms": {"account": "Account Manager"}, "forbidden_terms": ["Account"]}
    (done,) = records("consensus", [german("Fragen Sie Ihren Account-Manager.", **fields)])
    assert not {"forbidden_used", "missing_terms"} & done["selected"].keys()


def test_old_marks_are_replaced():
    (done,) = records("consensus", [german({"text": WITH, "missing_terms": ["x"]}, terms=TERMS)])
    assert "missing_terms" not in done["selected"]


def test_a_glossary_for_other_languages_is_announced(folder):
    (done,), message = warned("consensus --glossary g.csv", [german("a", target_lang="fr")], folder)
    assert "terms" not in done
    assert "g.csv was not used for 1 of the records" in message


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        (["Konto"], 'terms: expected an object, such as {"account": "Konto"}'),
        ({"account": 1}, "terms.account: expected a string or a list of strings"),
        ({"a": ["b"] * 10_001}, "terms: 10,001 is over the limit of 10,000; use --glossary"),
    ],
)
def test_bad_terms(terms, message):
    assert failure("consensus", [german(WITH, terms=terms)]) == f"consensus: <stdin>:1: {message}"


def test_from_python(folder):
    texts = [WITHOUT, WITHOUT, WITH]
    assert corank_tools.select(texts, **LANGUAGES).index == 0
    assert corank_tools.select(texts, **LANGUAGES, terms=TERMS).index == 2
    assert corank_tools.select(texts, **LANGUAGES, glossary=folder / "g.csv").index == 2


def pairs():
    texts = {"a": WITH, "b": WITHOUT, "c": WITHOUT.replace("Zugang", "Account")}
    return [LANGUAGES | {"id": name, "mt": text} for name, text in texts.items()]


def test_mt_check(folder):
    done, message = warned("mt-check --glossary g.csv --report r", pairs(), folder)
    assert [pair.get("missing_terms") for pair in done] == [None, ["account"], ["account"]]
    assert [pair.get("forbidden_used") for pair in done] == [None, None, ["Account"]]
    assert not any("faults" in pair for pair in done)
    assert "missing terms: 2 of 3" in message
    (report,) = read(folder / "r")
    assert (report["missing_terms"], report["forbidden_used"]) == ({"account": 2}, {"Account": 1})
    assert sparse(corank_tools.check(pairs(), glossary=folder / "g.csv")) == done


def test_mt_check_marks_an_earlier_winner(folder):
    (done,) = records("consensus | mt-check --glossary g.csv", [german(WITHOUT)], folder)
    assert done["selected"]["missing_terms"] == ["account"]


def test_bleu_eval_gives_the_share(folder):
    given = [{"id": "d", "source": "Hello", "mt": "Hallo"}, *pairs()]
    (row,) = records("bleu-eval --glossary g.csv", given, folder)
    assert (row["terms"], row["terms_used"]) == (3, pytest.approx(1 / 3))
    rows = records("bleu-eval --glossary g.csv --by id", given, folder)
    assert [row["terms_used"] for row in rows] == [None, 1, 0, 0]
    systems = german((WITH, "A"), (WITHOUT, "B"), terms=TERMS, references=[WITH])
    assert [row["terms_used"] for row in records("bleu-eval --per-worker", [systems])] == [1, 0]


def test_mt_judge_passes_terms_on(folder):
    records("mt-judge --llm m --cache c --glossary g.csv --requests-out r", pairs()[:1], folder)
    sent = asked(read(folder / "r")[0]["body"])
    assert (sent["terms"], sent["forbidden_terms"]) == (TERMS, ["Account"])


def test_a_term_overrules_the_vote_only_where_its_forms_are_known():
    assert choices(ct.select_all(read(CASE_FILES / "localisation/overruled-vote.jsonl"))) == [0, 3]
    texts = ["Файл жойылды."] * 3 + ["Файл өшіру."]
    given = segment(
        *texts, source="The file was deleted.", target_lang="kk", terms={"delete": "өшіру"}
    )
    assert winners(done := ct.select_all([given])) == ["Файл жойылды."]
    assert b"#, fuzzy" in output("mt-export po", done)


def test_statuses_and_comments_mean_what_their_tools_mean():
    def lapses(glossary, name):
        checked = sparse(
            ct.check(
                read(CASE_FILES / "localisation" / name),
                glossary=CASE_FILES / "localisation" / glossary,
            )
        )
        found = {r["id"]: r.get("forbidden_used") or r.get("missing_terms") for r in checked}
        return {name: own for name, own in found.items() if own}

    assert lapses("statuses.tbx", "statuses.jsonl") == {
        "weblate": ["Coupon"],
        "deprecated": ["Einkaufswagen"],
        "ok-hyphens": ["Faktura"],
        "keep": ["Night Owl"],
        "read-only": ["Blue Harbour"],
    }
    assert lapses("omegat-glossary.txt", "omegat.jsonl") == {"comment": ["basket"]}


def test_a_term_in_code_is_not_asked_for(tmp_path):
    (tmp_path / "terms.tsv").write_text("file\tDatei\n")
    sources = ["Use --file", "Use :file", "Open file.txt", "Run `file`", "Fi&le"]
    checked = sparse(
        ct.check([{"source": x, "mt": x} for x in sources], glossary=tmp_path / "terms.tsv")
    )
    assert ["terms" in pair for pair in checked] == [False] * 4 + [True]
