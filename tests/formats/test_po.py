"""gettext's catalogues, in and out. msgfmt and translate-toolkit check what is written."""

import re
import shutil
import subprocess

import pytest
from translate.storage import po as toolkit

from support import failure, output, records, shell, text_of, warned

TEMPLATE = r"""# A shop.
#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: shop 1\n"
"POT-Creation-Date: 2024-01-01 00:00+0000\n"
"PO-Revision-Date: YEAR-MO-DA HO:MI+ZONE\n"
"Last-Translator: FULL NAME <EMAIL@ADDRESS>\n"
"Language-Team: LANGUAGE <LL@li.org>\n"
"Language: \n"
"MIME-Version: 1.0\n"
"Content-Type: text/plain; charset=CHARSET\n"
"Content-Transfer-Encoding: 8bit\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#. On a button.
#: shop.c:1
msgctxt "verb"
msgid "Open"
msgstr ""

msgctxt "adjective"
msgid "Open"
msgstr ""

#, c-format
msgid "%d file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""

#~ msgid "Gone"
#~ msgstr "Weg"
"""
RUSSIAN = (
    "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : "
    "n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2;"
)
FILES = ["%d файл", "%d файла", "%d файлов"]


def catalogue(*entries, language="ru", rule=RUSSIAN, charset="UTF-8"):
    fields = f"Language: {language}", f"Content-Type: text/plain; charset={charset}"
    header = "".join(f'"{field}\\n"\n' for field in (*fields, f"Plural-Forms: {rule}"))
    return "\n".join([f'msgid ""\nmsgstr ""\n{header}', *entries])


def entry(source, text, before=""):
    return f'{before}msgid "{source}"\nmsgstr "{text}"\n'


def plural(forms):
    texts = "".join(f'msgstr[{i}] "{text}"\n' for i, text in enumerate(forms))
    return f'#, c-format\nmsgid "%d file"\nmsgid_plural "%d files"\n{texts}'


def opens(verb, adjective):
    return entry("Open", verb, 'msgctxt "verb"\n'), entry(
        "Open", adjective, 'msgctxt "adjective"\n'
    )


def checked(written):
    """Each live message's texts and whether it is fuzzy, once msgfmt has passed them."""
    if shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "--check", "-o", "/dev/null", "-"], input=written, check=True)
    units = (u for u in toolkit.pofile(written).units if not (u.isheader() or u.isobsolete()))
    return [
        (list(map(str, u.target.strings)) if u.hasplural() else u.target, u.isfuzzy())
        for u in units
    ]


@pytest.fixture
def back(tmp_path):
    def written(job, rows, flags=""):
        (tmp_path / "job.po").write_bytes(job if type(job) is bytes else job.encode())
        return output(f"mt-export po --into job.po {flags}", rows, tmp_path)

    return written


def test_the_best_of_three_in_any_order_fills_the_template(tmp_path):
    files = {
        "messages.pot": TEMPLATE,
        "a.po": catalogue(*opens("Открыть", "Открыто"), plural(FILES)),
        "b.po": catalogue(plural(FILES), *reversed(opens("Открыть", "Свободно"))),
        "c.po": catalogue(*opens("Открой", ""), plural(["%s файл", *FILES[1:]])),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    script = "mt-import po --as-candidates ?.po | consensus | mt-export po --into messages.pot"
    written = output(script, cwd=tmp_path)
    verb, adjective, counted = checked(written)
    assert (verb, adjective[1], counted) == (("Открыть", False), True, (FILES, False))
    kept = "# A shop.\n", "#. On a button.\n#: shop.c:1\n", '#~ msgid "Gone"\n#~ msgstr "Weg"\n'
    assert all(part in written.decode() for part in (*kept, "Language: ru\\n", "nplurals=3"))


def test_an_engine_that_left_two_forms_gets_the_languages_own_and_a_review(back):
    engine = catalogue(plural(FILES[::2]), rule="nplurals=2; plural=n != 1;")
    selected = records("mt-import po --unedited", engine.encode())
    written = back(TEMPLATE, [pair | {"route": "accept"} for pair in selected])
    texts, is_fuzzy = checked(written)[2]
    assert (len(texts), is_fuzzy) == (3, True)


def test_messages_become_pairs(tmp_path):
    hard = entry(r"Say \"hi\"\tnow\n", r"Скажи «привет»\t\101\\n" '\u2028"\n"\\n')
    (tmp_path / "mt.po").write_text(catalogue(*opens("Открытый", "")))
    edited = catalogue(*opens("Открыть", ""), plural(FILES), hard)
    pairs, said = warned("mt-import po --mt mt.po", edited.encode(), tmp_path)
    assert [(p["source"], p.get("mt"), p["post_edit"], p["state"]) for p in pairs] == [
        ("Open", "Открытый", "Открыть", "translated"),
        ("%d file", None, FILES[0], "translated"),
        *(("%d files", None, text, "translated") for text in FILES[1:]),
        ('Say "hi"\tnow\n', None, "Скажи «привет»\tA\\n\u2028\n", "translated"),
    ]
    assert (pairs[0]["context"], pairs[0]["target_lang"]) == ("verb", "ru")
    assert "with no translation: 1" in said


@pytest.mark.parametrize(("charset", "end"), [("UTF-8", "\n"), ("KOI8-R", "\r\n")])
def test_only_the_lines_that_must_change_do(back, charset, end):
    def saved(text, before):
        entries = entry("Yes", "Да", "# Checked.\n#,no-wrap\n"), entry("No", text, before)
        return (
            catalogue(*entries, plural(FILES), charset=charset).replace("\n", end).encode(charset)
        )

    job = saved("Не", "#: a.c:1\n#, fuzzy\n")
    assert back(job, records("mt-import po", job)) == job
    written = back(job, [{"source": "No", "mt": "Нет", "route": "accept"}])
    mark = re.search(rb"# corank-tools: review: accepted #\w+", written)[0].decode()
    assert written == saved("Нет", f"# corank-tools: route: accept\n{mark}\n#: a.c:1\n")


def test_routes_and_finished_translations(back):
    job = catalogue(*(entry(source, "") for source in "abc"), entry("d", "Г"))
    routes = "accept", "edit", "retranslate", "accept"
    rows = [{"source": source, "mt": "Я", "route": route} for source, route in zip("abcd", routes)]
    written = back(job, rows)
    assert checked(written) == [("Я", False), ("Я", True), ("", False), ("Г", False)]
    assert (written.count(b"# corank-tools: route: edit\n"), back(written, rows)) == (1, written)
    assert checked(back(job, rows, "--overwrite"))[3] == ("Я", False)


@pytest.mark.parametrize(
    ("flag", "source", "text", "is_fuzzy"),
    [
        ("c-format", "%s of %d", "%2$d: %1$s", False),
        ("c-format", "%s of %d", "%d: %s", True),
        ("python-format", "%(n)d left", "%(число)d", True),
        ("python-brace-format", "{a} and {b}", "{b}, {a}", False),
        ("python-brace-format", "{a} and {b}", "{a}", True),
        ("no-c-format", "100% sure", "на 100%", False),
        ("no-wrap", "Done\n", "Готово", True),
    ],
)
def test_what_msgfmt_would_refuse_is_fuzzy(back, flag, source, text, is_fuzzy):
    job = catalogue(entry(source.replace("\n", r"\n"), "", f"#, {flag}\n"))
    written = back(job, [{"source": source, "mt": text, "route": "accept"}])
    assert checked(written) == [(text, is_fuzzy)]


def test_a_new_catalogue_reads_back_and_announces_junk():
    texts = ['"Да"', "a\\b", "# нет\nmsgid", "junk"]
    pairs = [{"id": i, "source": "Yes", "mt": text} for i, text in enumerate(texts)]
    pairs[3]["faults"] = ["loops"]
    done = shell("mt-export po --target-lang ru", pairs)
    assert (checked(done.stdout), "loops: 1" in done.stderr) == ([(t, True) for t in texts], True)
    assert [pair["mt"] for pair in records("mt-import po", done.stdout)] == texts
    assert b"junk" not in output("mt-export po --drop-faults", pairs)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"source": "Maybe", "mt": "x"}, "matches no message of job.po"),
        ({"source": "Yes", "mt": "x", "context": "c"}, "matches no message of job.po"),
        ({"source": "Yes", "mt": "x", "target_lang": "de"}, "the record's is 'de'"),
        ({"source": "Yes", "mt": "☃"}, "KOI8-R cannot hold the character U+2603"),
    ],
)
def test_a_record_that_does_not_fit_changes_nothing(back, tmp_path, row, cause):
    job = catalogue(entry("Yes", ""), charset="KOI8-R").encode()
    assert back(job, [row], "--rejects bad") == job
    assert cause in failure("mt-export po --into job.po", [row], tmp_path)
    assert "also an input" in failure("mt-export po --into job.po -o job.po", [row], tmp_path, 2)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'msgid "a"\nmsgstr "b\n', ":2: expected a comment, or a keyword and one whole quoted"),
        (b'msgid "a"\nmsgstr "b"\n\nmsgid "c"\n', "expected msgctxt, msgid"),
        (b'msgid "a"\nmsgstr "b"\n\nmsgid "a"\nmsgstr "c"\n', ":4: this message is at line 1 too"),
        (b'msgid "a"\nmsgstr "\xe9"\n', ":2: this is not UTF-8 text"),
        (b"\xde\x12\x04\x95\0\0\0\0", "msgunfmt"),
        (catalogue(rule="nplurals=2; plural=n;").encode(), "cannot read the rule for plurals"),
    ],
)
def test_a_bad_catalogue_is_refused(data, message):
    assert message in failure("mt-import po", data)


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
