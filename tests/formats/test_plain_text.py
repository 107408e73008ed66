"""mt-import text."""

import pytest

from support import CASE_FILES, failure, records, segment


@pytest.fixture
def folder(tmp_path):
    for name, content in {
        "src": "\ufeffuno\r\ndos\r\n",
        "a": "\nt\rw\u2028o",
        "b": "one\ntwo\n",
        "short": "x\n",
    }.items():
        (tmp_path / name).write_text(content, newline="")
    return tmp_path


def test_empty_lines_and_odd_breaks_keep_the_files_aligned(folder):
    assert records(
        "mt-import text --source src --candidate A=a --candidate b --reference b", cwd=folder
    ) == [
        segment(("", "A"), ("one", "b"), id=1, source="uno", references=["one"]),
        segment(("t\rw\u2028o", "A"), ("two", "b"), id=2, source="dos", references=["two"]),
    ]


def test_files_of_different_lengths_are_both_named(folder):
    assert failure("mt-import text --mt short --post-edit b", cwd=folder) == (
        "mt-import: the files differ in length: short has 1 lines and b has 2"
    )


def test_duplicate_names_are_refused(folder):
    assert "duplicate candidate name 'a'" in failure(
        "mt-import text --candidate a --candidate a=b", cwd=folder, status=2
    )


def test_a_rejected_line_takes_its_whole_record(folder):
    pairs = records("mt-import text --mt - --post-edit b --rejects bad", b"\xff\nok\n", folder)
    assert pairs == [{"id": 2, "mt": "ok", "post_edit": "two"}]


def test_lines_that_end_in_cr_alone_are_refused():
    assert "cr.src:1: lines end in a lone CR" in failure(
        "mt-import text --source cr.src --mt cr.mt", cwd=CASE_FILES
    )


def test_a_folder_of_systems_with_the_source_among_them(tmp_path):
    for name, text in {
        "b.en": "B",
        "a.en": "A",
        ".hidden": "",
        "source": "S",
        "docs": "news",
    }.items():
        (tmp_path / name).write_text(f"{text}\n")
    assert records(
        "mt-import text --candidates . --source source --field doc=docs", cwd=tmp_path
    ) == [
        {
            "id": 1,
            "source": "S",
            "doc": "news",
            "candidates": [
                {"text": "A", "translator": "a.en"},
                {"text": "B", "translator": "b.en"},
            ],
        }
    ]


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ('<?xml version="1.0"?>\n<mteval>\n<refset setid="t">', "wmt"),
        ('<seg id="1">Hallo</seg>', "wmt"),
        ('<?xml version="1.0"?>\n<dataset id="t">', "wmt"),
        ('<?xml version="1.0"?>\n<tmx version="1.4">', "tmx"),
    ],
)
def test_a_document_is_never_read_as_lines_of_text(text, command):
    assert f"mt-import {command} reads" in failure("mt-import text --mt -", text.encode())
