"""The cases in cases/localisation that concern strings, glossaries, files and the gate."""

import io
import re
import shutil

import openpyxl
import pytest

import corank_tools as ct
from support import CASE_FILES, choices, failure, output, read, records, segment, shell, winners
from xliff_files import unit, version_1

CASES = CASE_FILES / "localisation"


@pytest.fixture
def here(tmp_path):
    return shutil.copytree(CASES, tmp_path / "cases")


def text_of(script, here, stdin=b""):
    return output(script, stdin, here).decode()


def units(job):
    return re.findall(r"<(?:trans-)?unit .*?</(?:trans-)?unit>", job, re.S)


def test_a_broken_string_loses_and_its_look_alikes_have_no_fault():
    for record in ct.select_all(read(CASES / "broken-syntax.jsonl")):
        if not record["id"].startswith("ok"):
            assert record["candidates"][0]["faults"] == ["placeholders"], record["id"]
            assert record["selected"]["text"] == record["candidates"][-1]["text"], record["id"]
    assert shell("mt-check --strict sound-syntax.jsonl", cwd=CASES).returncode == 0


def test_only_the_candidate_without_the_term_lacks_it():
    for record in ct.select_all(read(CASES / "inflected-terms.jsonl")):
        lacking = ["missing_terms" in candidate for candidate in record["candidates"]]
        assert lacking == [False, False, True], record["id"]


def test_a_term_overrules_the_vote_only_where_its_forms_are_known():
    assert choices(ct.select_all(read(CASES / "overruled-vote.jsonl"))) == [0, 3]
    texts = ["Файл жойылды."] * 3 + ["Файл өшіру."]
    given = segment(
        *texts, source="The file was deleted.", target_lang="kk", terms={"delete": "өшіру"}
    )
    assert winners(done := ct.select_all([given])) == ["Файл жойылды."]
    assert b"#, fuzzy" in output("mt-export po", done)


def test_statuses_and_comments_mean_what_their_tools_mean():
    def lapses(glossary, name):
        checked = ct.check(read(CASES / name), glossary=CASES / glossary)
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


def test_a_new_text_claims_no_match_and_keeps_its_comment(here):
    new, same = units(
        text_of("mt-export xliff --into trados-match.sdlxliff trados-match.jsonl", here)
    )
    assert '<mrk mtype="x-sdl-comment" sdl:cid="c1">Ventil</mrk> langsam zu.' in new
    assert ("percent" in new, 'origin="tm"' in new, 'percent="100"' in same) == (False, False, True)
    emptied, kept = units(
        text_of("mt-export xliff --into phrase-score.mxliff phrase-score.jsonl", here)
    )
    assert 'm:trans-origin="null" m:score="0.0"' in emptied
    assert 'm:trans-origin="tm" m:score="1.0"' in kept


def test_a_protected_name_keeps_its_mark_and_its_words(here):
    script = "mt-import xliff --tags keep --without-mt protected.xlf"
    script += " | mt-export xliff --into protected-job.xlf"
    kept, lost = units(text_of(script, here))
    assert '"translated">Schalten Sie <mrk mtype="protected">Night Owl</mrk> ein' in kept
    assert "needs-review-translation" in lost
    checked = records("mt-import xliff --unedited protected-2.xlf | mt-check", cwd=here)
    assert [pair.get("faults") for pair in checked] == [None, ["placeholders"]]


def test_a_limit_in_characters_asks_for_review_and_reaches_the_record(here):
    job = text_of("mt-export xliff --into maxwidth.xlf maxwidth.jsonl", here)
    assert ['"translated"' in unit for unit in units(job)] == [False, True, True]
    assert "has 17 characters where 12 fit" in job
    first, _, third = records("mt-import xliff --as-candidates maxwidth.xlf", cwd=here)
    about = {"resname": "toolbar.undo", "comment": "A button in the toolbar.", "max_length": 12}
    assert first.items() >= about.items()
    assert "max_length" not in third


def test_codes_that_must_keep_their_order_do(here):
    job = text_of("mt-export xliff --into reorder.xlf --rejects bad reorder.jsonl", here)
    assert ["<target" in unit for unit in units(job)] == [False, True, True]
    assert "canReorder" in read(here / "bad")[0]["reason"]


def test_a_sub_flow_is_translated_or_needs_review(here):
    pairs = records("mt-import xliff --tags keep --without-mt sub.xlf", cwd=here)
    first, _ = units(text_of("mt-export xliff --into sub-job.xlf", here, pairs))
    assert re.search('"translated">.*<sub>die grüne Taste</sub>', first)
    bare = [{key: x for key, x in pair.items() if key != "target_codes"} for pair in pairs]
    job = text_of("mt-export xliff --into sub-job.xlf", here, bare)
    assert ['"translated"' in unit for unit in units(job)] == [False, True]


def test_all_plural_forms_come_from_one_translator_or_are_fuzzy(here):
    script = "mt-import po --as-candidates plural-mix-?.po | consensus {}"
    forms = records(script.format("--save-model m"), cwd=here)[:2]
    assert forms[0]["selected"]["translator"] == forms[1]["selected"]["translator"]
    forms[0]["selected"] |= forms[0]["candidates"][0] | {"index": 0}
    forms[1]["selected"] |= forms[1]["candidates"][2] | {"index": 2}
    mixed = text_of("mt-export po --review-below 0 --into plural-mix-job.pot", here, forms)
    assert "different translators" in mixed
    assert "#, fuzzy, c-format" in mixed


def test_turkish_keeps_its_singular(here):
    shutil.copy(here / "two-plurals-tr.po", here / "copy.po")
    chain = "mt-import po --as-candidates two-plurals-tr.po copy.po | consensus | mt-export po"
    forms = 'msgstr[0] "Bu dosya silinsin mi?"\nmsgstr[1] "Bu dosyalar silinsin mi?"'
    assert forms in text_of(chain, here)


def test_a_changed_plural_is_fuzzy_and_a_template_takes_the_records_language(here):
    script = "mt-import po {0}.po | mt-export po --into {0}.pot"
    again = records(f"{script.format('changed-plural')} | mt-import po --unedited", cwd=here)
    assert [pair["state"] for pair in again] == ["fuzzy", "fuzzy", "translated"]
    german = text_of(script.format("english-header"), here)
    assert ("Language: de" in german, 'msgstr "Abmelden"' in german) == (True, True)


def test_keys_are_not_taken_for_sources(here):
    assert "the msgids are keys" in failure("mt-import po --unedited keyed-de.po", cwd=here)
    script = "mt-import po --unedited --source keyed-en.po keyed-de.po | mt-check"
    checked = records(script, cwd=here)
    assert [pair.get("faults") for pair in checked] == [None, ["placeholders"], None]
    back = text_of("mt-export po --overwrite --into keyed-de.po", here, checked)
    assert 'msgid "cart.greeting"\nmsgstr "Willkommen zurück!"' in back
    assert "no text for this key" in failure(
        "mt-import po --source not-keyed.po keyed-de.po", cwd=here
    )
    assert len(records("mt-import po not-keyed.po", cwd=here)) == 3


def test_odd_files(here):
    assert len(records("mt-import xliff --unedited po-header.xlf", cwd=here)) == 1
    for kind, name in (("tmx", "tmx"), ("xliff", "xlf")):
        said = failure(f"mt-import {kind} --rejects r control-character.{name}", cwd=here)
        assert "--rejects cannot skip" in said
    assert records("mt-import table utf-16.tsv", cwd=here) == records(
        "mt-import table utf-8.tsv", cwd=here
    )


CATALOGUE = """msgid ""
msgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"

#, c-format
msgid "Hello, %s!"
msgstr "=Hallo!"

#, max-length:5
msgid "Undo"
msgstr "Rückgängig"

msgid "Open the account"
msgstr "Account öffnen"

#, ignore-same
msgid "Please restart the computer now."
msgstr "Please restart the computer now."
"""


def test_the_gate_lists_every_problem_and_a_reviewer_gets_the_same(tmp_path):
    (tmp_path / "de.po").write_text(CATALOGUE)
    (tmp_path / "terms.tsv").write_text("account\tKonto\n")
    gate = "mt-import po --unedited de.po | mt-check -q --glossary terms.tsv --strict -o checked"
    lines = failure(gate, cwd=tmp_path).splitlines()
    book = openpyxl.load_workbook(io.BytesIO(output("mt-export xlsx checked", cwd=tmp_path)))
    _, *rows = book.active.iter_rows()
    assert len(lines) - 1 == len(rows) == 3
    for line, row, reason in zip(lines, rows, ("lacks %s", "where 5 fit", "account: Konto")):
        assert re.fullmatch(r"de\.po:\d+", row[0].value)
        assert f"{row[0].value}: " in line
        assert reason in line
        assert reason in row[3].value
    assert (rows[0][2].value, rows[0][2].data_type) == ("=Hallo!", "s")
    waived = CATALOGUE.replace("c-format", "c-format, ignore-c-format").replace(
        ":5", ":5, ignore-max-length"
    )
    (tmp_path / "de.po").write_text(
        waived.replace('msgid "Open', '#, ignore-check-glossary\nmsgid "Open')
    )
    assert shell(gate, cwd=tmp_path).returncode == 0


def test_a_glossary_that_was_not_applied_fails_the_gate():
    pair = {"source": "A voucher.", "mt": "Un bon.", "source_lang": "en", "target_lang": "fr"}
    assert "was not used" in failure("mt-check --strict --glossary terms.csv", [pair], CASES)


def test_any_fields_reach_a_workbook_as_they_are(tmp_path):
    texts = ["=1+1", "007", "#N/A", "a\x01b\rc", "_x0041_", " x "]
    given = [{"id": 10**20, "source": "s", "mt": text} for text in texts]
    output("mt-export xlsx --fields id,source,mt -o out.xlsx", given, tmp_path)
    back = records("mt-import table out.xlsx", cwd=tmp_path)
    assert [(pair["id"], pair["mt"]) for pair in back] == [(str(10**20), text) for text in texts]
    assert "32,767" in failure("mt-export xlsx --fields mt", [{"mt": "a" * 40_000}])


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"source": "_Don’t Save", "mt": "Nicht speichern"}, "accelerator"),
        ({"source": "&Save && Quit", "mt": "Speichern && Beenden"}, "accelerator"),
        ({"source": "Auto&save", "mt": "Automatisch speichern"}, "accelerator"),
        ({"source": "Use --force", "mt": "Nutze --forcen"}, "lacks --force"),
        ({"source": "Call open_door()", "mt": "Rufe Open_Door() auf"}, "lacks open_door"),
        ({"source": "A <b>cat</b>", "mt": "Eine <b>Katze"}, "lacks </b>"),
        ({"source": "One line\n", "mt": "Eine Zeile", "line": 3}, "line break"),
        ({"source": "Use Go", "mt": "Nutze Google", "protected": ["Go"]}, "lacks Go"),
        ({"source": "Owl, Owl", "mt": "Owl, Eule", "protected": ["Owl", "Owl"]}, "lacks Owl"),
        ({"source": "Hi, %s", "mt": "Hallo, %s", "post_edit": "Hallo"}, "lacks %s"),
    ],
)
def test_the_gate_names_what_is_lost(fields, reason):
    assert reason in failure("mt-check --strict", [fields])


def test_the_gate_sees_a_stripped_tag_an_empty_form_and_a_keyed_plural(tmp_path):
    job = version_1(unit('A <x id="1"/> cat', "Eine Katze"))
    assert "lacks a tag" in failure("mt-import xliff --unedited | mt-check --strict", job)
    plural = '#, c-format\nmsgid "n.one"\nmsgid_plural "n.many"\nmsgstr[0] "{}"\nmsgstr[1] "{}"\n'
    (tmp_path / "en.po").write_text(plural.format("%d item", "%d items"))
    for text, reason in (("Artikel", "lacks %d"), ("", "is empty")):
        script = "mt-import po --unedited --source en.po | mt-check --strict"
        assert reason in failure(script, plural.format("%d Artikel", text).encode(), tmp_path)


def test_a_term_in_code_is_not_asked_for(tmp_path):
    (tmp_path / "terms.tsv").write_text("file\tDatei\n")
    sources = ["Use --file", "Use :file", "Open file.txt", "Run `file`", "Fi&le"]
    checked = ct.check([{"source": x, "mt": x} for x in sources], glossary=tmp_path / "terms.tsv")
    assert ["terms" in pair for pair in checked] == [False] * 4 + [True]


def test_a_limit_is_the_whole_units(tmp_path):
    segments = "".join(f'<segment id="{i}"><source>Go on.</source></segment>' for i in "ab")
    (tmp_path / "job").write_text(
        '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en"'
        ' trgLang="de" xmlns:s="urn:oasis:names:tc:xliff:sizerestriction:2.0"><file id="f">'
        f'<unit id="u" s:sizeRestriction="15">{segments}</unit></file></xliff>'
    )
    given = [{"id": f"u:{i}", "source": "Go on.", "post_edit": "Mach weiter."} for i in "ab"]
    assert "24 characters where 15 fit" in text_of("mt-export xliff --into job", tmp_path, given)


@pytest.mark.parametrize("qualifier", ["fuzzy-match", "rejected-inaccurate"])
def test_a_qualifier_can_make_a_target_unfinished(qualifier):
    job = version_1(unit("A cat", "Ein Hund")).decode()
    job = job.replace("<target", f'<target state-qualifier="{qualifier}"')
    assert output("mt-import xliff --unedited | mt-export tsv", job.encode()) == b""
