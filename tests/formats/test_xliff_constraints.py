"""Protected text, length limits, code order and line breaks in an XLIFF job."""

import re

from support import read, records, text_of
from xliff_files import states


def test_a_line_break_survives_a_choice(here):
    script = """job=job-with-stateless-human-target.xlf
        sed s/Diese/Jene/ $job | tee a.xlf > b.xlf
        mt-import xliff --as-candidates --tags keep $job a.xlf b.xlf | consensus |
        mt-export xliff --into $job --overwrite"""
    assert "Datei löschen?\nDas lässt" in states(script, here)[0][0]


def units(job):
    return re.findall(r"<(?:trans-)?unit .*?</(?:trans-)?unit>", job, re.S)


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


def test_a_limit_is_the_whole_units(tmp_path):
    segments = "".join(f'<segment id="{i}"><source>Go on.</source></segment>' for i in "ab")
    (tmp_path / "job").write_text(
        '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en"'
        ' trgLang="de" xmlns:s="urn:oasis:names:tc:xliff:sizerestriction:2.0"><file id="f">'
        f'<unit id="u" s:sizeRestriction="15">{segments}</unit></file></xliff>'
    )
    given = [{"id": f"u:{i}", "source": "Go on.", "post_edit": "Mach weiter."} for i in "ab"]
    assert "24 characters where 15 fit" in text_of("mt-export xliff --into job", tmp_path, given)
