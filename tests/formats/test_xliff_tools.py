"""What memoQ, Phrase and Xcode write, and several versions of one job."""

import pytest

from support import CASE_FILES, failure, read, records, texts, warned
from xliff_files import PHRASE, unit, version_1


def imported(arguments):
    return warned(f"mt-import xliff {arguments}", cwd=CASE_FILES)


def test_memoqs_deletions_are_not_text_and_its_locked_units_are_left_out():
    (pair,), _ = imported("--without-mt memoq-tracked.mqxliff")
    assert pair["post_edit"] == "Gießen Sie die Pflanzen am Morgen."
    (pair,), said = imported("--without-mt memoq-locked.mqxliff")
    assert (pair["mt"], pair["post_edit"]) == ("Die Brücke ist zu.", "Die Brücke ist gesperrt.")
    assert "left out 1 locked" in said


@pytest.mark.parametrize("name", ["memoq-inserted-match.mqxliff", "memoq-package.mqxlz"])
def test_memoqs_inserted_match_is_the_proposal(name):
    (pair,), said = imported(name)
    assert [pair[key] for key in ("mt", "post_edit", "editor", "seconds", "origin")] == [
        "Wässern Sie die Fabriken am Morgen.",
        "Gießen Sie die Pflanzen am Morgen.",
        "editor1",
        7.4,
        "MT / Engine A",
    ]
    assert "1 that nobody has edited" in said
    pairs, said = imported(f"--unedited < {name}")
    assert (pairs[1]["mt"], "not taken for raw MT: 1" in said) == (
        "Schließen Sie das Gatter.",
        True,
    )


def test_a_damaged_zip_is_refused():
    whole = (CASE_FILES / "memoq-package.mqxlz").read_bytes()
    for damaged in (whole[:200], whole[:100] + whole[110:]):
        assert "cannot read the zip" in failure("mt-import xliff", damaged)


def test_a_suggestion_that_was_not_used_is_no_proposal():
    pairs, said = imported("phrase-origin.mxliff")
    assert (pairs, "1 with no recorded proposal" in said) == ([], True)
    memory = '<alt-trans origin="memsource-tm"><target>B</target></alt-trans>'
    job = version_1(unit("a", "A", attributes='m:trans-origin="mt"', more=memory), PHRASE)
    assert records("mt-import xliff", job) == []
    job = version_1(unit("a", "A", more='<alt-trans origin="MT"><target>B</target></alt-trans>'))
    assert len(records("mt-import xliff", job)) == 1
    job = job.replace(b"<target>A", b'<target state-qualifier="leveraged-tm">A')
    assert records("mt-import xliff", job) == []


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_xml_1_1_has_control_characters(encoding):
    text = (CASE_FILES / "xml11-control.xliff").read_text().replace("UTF-8", encoding)
    text = text.replace("Danke.", "<![CDATA[&#1;]]>")
    assert [
        pair["mt"] for pair in records("mt-import xliff --unedited", text.encode(encoding))
    ] == [
        "Guten Morgen.",
        "Der Fahr\x1fplan hat sich geändert.",
        "&#1;",
    ]


def test_a_line_break_that_is_no_layout_is_kept():
    (pair,), said = imported("--unedited xcode-line-break.xliff")
    assert (pair["source"], said) == ("Saved.\nYou can close the app.", "")


def test_a_proposal_can_stand_in_for_an_empty_target():
    job = version_1(unit("a", "A", "Á") + unit("b", "", "B", name="v"))
    assert "see --proposals" in warned("mt-import xliff --unedited", job)[1]
    assert [p["mt"] for p in records("mt-import xliff --unedited --proposals", job)] == ["A", "B"]


def test_versions_are_joined_by_unit_and_by_the_originals_name(tmp_path):
    def job(name, *files):
        body = "".join(
            f'<file original="{doc}"><body>{units}</body></file>' for doc, units in files
        )
        (tmp_path / name).write_text(f"<xliff>{body}</xliff>")

    job("a.xlf", ("x", unit("1", "a1") + unit("2", "a2", name="v")), ("y", unit("3", "a3")))
    job("b.xlf", ("y", unit("3", "b3")), ("x", unit("2", "b2", name="v") + unit("1", "")))
    job("c.xlf", ("renamed", unit("1", "c1") + unit("changed", "c2", name="v")))
    command = "mt-import xliff --as-candidates a.xlf b.xlf c.xlf"
    assert "c.xlf:1: source differs from that of the same" in failure(command, cwd=tmp_path)
    segments, said = warned(f"{command} --rejects bad", cwd=tmp_path)
    assert [(each["id"], texts(each)) for each in segments] == [
        ("1:u", ["a1", "c1"]),
        ("1:v", ["a2", "b2"]),
        ("2:u", ["a3", "b3"]),
    ]
    assert [each["translator"] for each in segments[0]["candidates"]] == ["a", "c"]
    assert len(read(tmp_path / "bad")) == 1
    assert "b.xlf has no translation of 1 of the 3 segments" in said
