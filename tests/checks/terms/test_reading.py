"""Glossaries as people save them."""

import gzip

import openpyxl
import pytest

import corank_tools as ct
from corank_tools.checks.terms.reading import read_glossary
from corank_tools.core.errors import InputError

SOURCE = "Open the account in Acme."


@pytest.fixture
def found(tmp_path):
    """The fields that a glossary gives a record. Its messages go to `found.notes`."""

    def fields(content, name="g", **record):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        record = {"source": SOURCE, "source_lang": "en", "target_lang": "de", **record}
        read_glossary(str(path), fields.notes.append).add_terms(record)
        return {key: record[key] for key in ("terms", "forbidden_terms") if key in record}

    fields.notes = []
    return fields


@pytest.mark.parametrize(
    "content",
    [
        "account\tKonto\n",
        "account,Konto",
        "account;Konto\r\nfile;Datei, Akte\r\n",
        "account\tKonto\rfile\tDatei\r",
        '"account", "Konto"\n',
        '\ufeff"en","de"\r\n"account","Konto"\r\n,\r\n',
        "sep=;\nEnglish;German\naccount;Konto\n",
        "# our terms, by hand\naccount\tKonto\n",
        "Client glossary\t\n\naccount \t Konto\t\t\n",
        "Glossary,,\nExported,2025,\n\nde,fr,en\nKonto,compte,account\n",
        "Target\tSource\nKonto\taccount\n",
        "source_term,target_term,notes\naccount,Konto,a noun\n",
        "Term,Definition,Translation\naccount,where money is,Konto\n",
        "ID,English (US),German (Germany),German definition\n1,account,Konto,Geld\n",
        "Deutsch;Englisch\nKonto;account\n",
        "pos,Term [de_DE],Term [en_GB]\nnoun,Konto,account\n",
        "deu_Latn\teng_Latn\nKonto\taccount\n",
        "term_de,term_en\nKonto,account\n",
        "SRC_CANFORM\tTGT_CANFORM\tCOMMENTS\naccount\tKonto\tBank\n",
        "en,de,de note,de_comment,TargetComments\naccount,Konto,Bank,Geld,alt\n",
        "1,account,Konto\n2,file,Datei\n",
        "account,Konto,EN,DE\naccount,compte,EN,FR\n",
        "account (noun)\tKonto (n.)\n",
        'inch\t"\naccount\tKonto\nquote\t"Zitat\n',
        "source\tQuelle\naccount\tKonto\n",
        "no,nein,deprecated\naccount,Konto,\n",
        "account\tKonto\nto\tzu\n",
        "account\tKonto\nopen\t\nAcme\t-\n",
        "en\tde\naccount\tKonto\n".encode("utf-16"),
    ],
)
def test_one_term(found, content):
    assert found(content) == {"terms": {"account": "Konto"}}


@pytest.mark.parametrize(
    "content",
    [
        "account\tKonto\naccount\tZugang\n",
        "account\tKonto|Zugang\n",
        "account,Konto; Zugang\n",
        "account\tKonto, Zugang\n",
        "account\tKonto/Zugang\n",
        'account,"Konto\nZugang"\n',
        "en,de,de\naccount,Konto,Zugang\n",
        "source,target 1,target 2\naccount,Konto,Zugang\n",
        "English,German,Synonyms,French\naccount,Konto,Zugang,compte\n",
    ],
)
def test_several_translations(found, content):
    assert found(content) == {"terms": {"account": ["Konto", "Zugang"]}}


def test_a_mark_that_is_part_of_the_term(found):
    glossary = "speed\tkm/h\ninput/output\tEingabe/Ausgabe\nAcme, Inc.\tAcme, Inc.\n"
    assert found(glossary, source="Acme, Inc.: input/output speed")["terms"] == {
        "Acme, Inc.": "Acme, Inc.",
        "input/output": "Eingabe/Ausgabe",
        "speed": "km/h",
    }


@pytest.mark.parametrize("first", ["file\tDatei", "Wort\tÜbersetzung"])
def test_a_third_column_needs_a_header(found, first):
    with pytest.raises(InputError, match="g:2: column 3 may hold translations or comments; add a"):
        found(f"{first}\naccount\tKonto\ta noun\n")


def test_vowel_signs_are_letters_in_a_list(found):
    terms = found("give\tदेना, सौंपना\n", source="Give it.", target_lang="hi")["terms"]
    assert terms == {"give": ["देना", "सौंपना"]}


@pytest.mark.parametrize(
    ("source", "terms"),
    [
        ("Clip&path", ["clippath"]),
        ("Hook&eye", ["hook", "eye"]),
        ("Hook & eye", ["hook", "eye"]),
        ("Work&Space", ["workspace"]),
        ("Work&Play", ["work"]),
        ("Book&marks", ["bookmark"]),
        ("Down&load", []),
        ("&Load the hook", ["load", "hook"]),
    ],
)
def test_an_ampersand_is_read_as_an_accelerator_and_as_and(found, source, terms):
    listed = "clippath path hook eye work workspace book bookmark load"
    glossary = "".join(f"{term}\tWort\n" for term in listed.split())
    assert list(found(glossary, source=source).get("terms", ())) == terms


@pytest.mark.parametrize(
    "content",
    [
        "en,de,status\naccount,Konto,preferred\naccount,Account,Deprecated\n",
        "account,Konto,preferred\naccount,Account,forbidden\n",
        "en,de,Do not use\naccount,Konto,Account\n",
        "en,de,fr,forbidden (de),forbidden (fr)\naccount,Konto,compte,Account,acompte\n",
        "en,forbidden,de,forbidden\naccount,false,Konto,false\naccount,false,Account,true\n",
    ],
)
def test_forbidden_in_a_table(found, content):
    assert found(content) == {"terms": {"account": "Konto"}, "forbidden_terms": ["Account"]}


def test_do_not_translate(found):
    assert found("en,de,DNT\nAcme,,yes\nfile,Datei,\n") == {"terms": {"Acme": "Acme"}}
    assert found("Windows\tWindows\n", source="Close all windows.") == {}


def test_languages(found):
    table = "en,pt-PT,Portuguese (Brazil),Traditional Chinese,zh\nfile,ficheiro,arquivo,檔案,文件\n"

    def translation(language):
        return found(table, source="a file", target_lang=language).get("terms", {}).get("file")

    assert list(map(translation, ["pt-BR", "pt", "zh-TW", "zh-CN", "fr"])) == [
        *("arquivo", ["ficheiro", "arquivo"], "檔案", "文件", None)
    ]
    assert found(table, source="o arquivo", source_lang="pt-BR", target_lang="en")["terms"] == {
        "arquivo": "file"
    }
    with pytest.raises(InputError, match=r"target_lang: missing, and .* has several: pt-PT, pt-BR"):
        translation(None)


def test_records_without_languages(found):
    expected = {"terms": {"account": "Konto"}}
    assert found("en,de\naccount,Konto\n", source_lang=None, target_lang=None) == expected
    assert found("de,en\nKonto,account\n", source_lang=None) == expected
    assert found("account,Konto\n", source="Accounts", source_lang=None) == expected


def test_a_records_own_terms_prevail(found):
    assert found("account\tKonto\nopen\töffnen\n", terms={"Account": "Zugang"}) == {
        "terms": {"Account": "Zugang", "open": "öffnen"}
    }


def test_code_has_no_terms(found):
    source = 'See {account}, account_id, <a class="account">x</a> or https://a.example/account'
    assert found("account\tKonto\n", source=source) == {}


def test_compressed_and_xlsx(found, tmp_path):
    book = openpyxl.Workbook()
    for row in (["German", "English"], ["Konto", "account"]):
        book.active.append(row)
    book.save(tmp_path / "g.xlsx")
    assert found(None, "g.xlsx") == {"terms": {"account": "Konto"}}
    assert found(gzip.compress(b"account,Konto"), "g.gz") == {"terms": {"account": "Konto"}}


MARTIF = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX" xml:lang="en"><text><body><termEntry>
<langSet xml:lang="de-DE"><tig><term>Konto</term>
  <termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></tig>
 <ntig><termGrp><term>Account</term>
  <termNote type="normativeAuthorization">deprecatedTerm</termNote></termGrp></ntig></langSet>
<langSet xml:lang="en-US"><tig><term>acc<hi>ount</hi></term></tig></langSet>
</termEntry></body></text></martif>"""
VERSION_3 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min"
 xml:lang="en"><text><body><conceptEntry id="1">
<langSec xml:lang="en"><termSec><term>account</term></termSec></langSec>
<langSec xml:lang="de"><termSec><term>Account</term>{}</termSec>
 <termSec><term>Konto</term><note>forbidden</note></termSec></langSec>
</conceptEntry></body></text></tbx>"""


@pytest.mark.parametrize(
    "content",
    [
        MARTIF,
        MARTIF.encode("utf-16"),
        VERSION_3.format(
            '<termNote type="administrativeStatus">supersededTerm-admn-sts</termNote>'
        ),
        VERSION_3.format("<min:administrativeStatus>notRecommended</min:administrativeStatus>"),
        VERSION_3.format('<termNote type="forbidden">true</termNote>'),
    ],
    ids=["martif", "utf-16", "dca", "dct", "flag"],
)
def test_tbx(found, content):
    expected = {"terms": {"account": "Konto"}, "forbidden_terms": ["Account"]}
    assert found(content) == found(content, source_lang=None, target_lang=None) == expected
    assert found(content, source="Nothing of the kind.") == {}


def test_a_word_that_is_forbidden_whatever_the_source(found):
    entry = """<termEntry><langSet xml:lang="de"><tig><term>downloaden</term>
    <termNote type="status">forbidden</termNote></tig></langSet></termEntry></body>"""
    content = MARTIF.replace("</body>", entry)
    assert found(content, source="Get it", mt="Downloaden") == {"forbidden_terms": ["downloaden"]}


@pytest.mark.parametrize("source", [SOURCE, "Open the Account."])
@pytest.mark.parametrize("terms", [("Account", "account"), ("account", "ACCOUNT")])
def test_rows_of_one_term_may_differ_in_case(found, terms, source):
    content = "en,de,status\n{},Konto,preferred\n{},Zugang,forbidden\n".format(*terms)
    expected = {"terms": {terms[0]: "Konto"}, "forbidden_terms": ["Zugang"]}
    assert found(content, source=source) == expected


def test_a_stray_full_stop_does_not_hide_a_term(found):
    content = "account.\tKonto\nno.\tNr.\n"
    assert found(content, source="There is no account here") == {"terms": {"account.": "Konto"}}
    pair = {"source": "The account", "mt": "Das Konto da", "terms": {"account.": "Konto."}}
    assert "missing_terms" not in ct.check([pair])[0]


def test_case_still_parts_two_meanings(found):
    content = "en,de,forbidden\nturkey,Truthahn,\nTurkey,,Truthahn\n"
    assert found(content, source="Go to Turkey") == {"forbidden_terms": ["Truthahn"]}
    assert found(content, source="Eat a turkey") == {"terms": {"turkey": "Truthahn"}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "g: the glossary has no terms"),
        ("account\nfile\n", "g:1: expected a term and its translation"),
        ("en,status\naccount,preferred\n", "g:1: the header has no column of translations"),
        ("Terms\nterm,DNT\nAcme,yes\n", "g:2: the header has no column of translations"),
        ("a,b\nsize,Größe\n".encode("cp1252"), "g:2: this is not UTF-8"),
        ('a,b\nc,"d\ne,f\n', "g:2: a quoted cell does not end"),
        ("en,de\naccount,Konto,Zugang\n", "g:2: expected 2 columns, found 3"),
        ('{"account": "Konto"}', "g:1: this is JSON"),
        ('<?xml version="1.0"?><tmx/>', "g:1: this XML is not TBX"),
        (MARTIF[:-20], "malformed XML"),
        (MARTIF.replace(' xml:lang="de-DE"', ""), "g:3: <langSet> has no xml:lang"),
    ],
)
def test_refusals(found, content, message):
    with pytest.raises(InputError, match=message):
        found(content)
