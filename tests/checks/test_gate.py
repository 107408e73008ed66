"""mt-check --strict, which fails a build on a broken string."""

import io
import re

import openpyxl
import pytest

from support import (
    CASE_FILES,
    failure,
    output,
    shell,
)
from xliff_files import unit, version_1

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
    assert "was not used" in failure(
        "mt-check --strict --glossary terms.csv", [pair], CASE_FILES / "localisation"
    )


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
