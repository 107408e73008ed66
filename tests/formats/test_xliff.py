import re

import pytest
from lxml import etree
from translate.storage.xliff import xlifffile

from support import failure, read, real_files, records, warned
from xliff_files import PHRASE, TRADOS, marks, unit, version_1, version_2


def triples(content, flags="--without-mt"):
    return [
        (p["source"], p.get("mt"), p["post_edit"])
        for p in records(f"mt-import xliff {flags}", content)
    ]


def test_a_pair_has_its_fields_and_a_unit_with_no_proposal_is_counted():
    job = version_1(unit("a", "A", "Á") + unit("b", "B", name="v") + unit("c", "", "C", name="w"))
    pairs, said = warned("mt-import xliff", job)
    assert pairs == [
        {
            "id": "<stdin>:1:u",
            "file": "<stdin>",
            "doc": "d",
            "source_lang": "en",
            "target_lang": "de",
            "source": "a",
            "mt": "Á",
            "post_edit": "A",
            "origin": "engine",
            "line": 3,
        }
    ]
    assert "left out 1 with no recorded proposal, 1 with no target" in said
    assert [(p["mt"], "post_edit" in p) for p in records("mt-import xliff --unedited", job)] == [
        ("A", False),
        ("B", False),
    ]
    assert "nothing to import" in warned("mt-import xliff", version_1(""))[1]


def test_segments_pair_by_mid_and_a_whole_units_proposal_fits_none():
    segmented = f'<seg-source><g id="1">{marks(a="One.", b="Two.")}</g></seg-source>'
    target = marks(b="Zwei.", a="Eins.")
    by_mid = '<alt-trans mid="b"><target>Zwo.</target></alt-trans>'
    assert triples(version_1(unit("One. Two.", target, "Ein. Zwo.", more=segmented + by_mid))) == [
        ("One.", None, "Eins."),
        ("Two.", "Zwo.", "Zwei."),
    ]
    assert (
        triples(version_1(unit("One. Two.", target, marks(a="Ein.", b="Zwo."), more=segmented)))[0][
            1
        ]
        == "Ein."
    )
    assert triples(version_1(unit("One. Two.", "Eins. Zwei.", more=segmented))) == [
        ("One. Two.", None, "Eins. Zwei.")
    ]
    assert ":3: the target's segment 'z'" in failure(
        "mt-import xliff", version_1(unit("", marks(z="?"), more=segmented))
    )


def test_translate_and_space_are_inherited_and_overruled():
    inner = unit("no", "no") + unit(" a\n b ", "A", attributes='translate="yes"')
    inner += unit(" c\n d ", "C", attributes='translate="yes" xml:space="default"')
    job = version_1(
        f'<group translate="no" xml:space="preserve"><group>{inner}</group></group>'
        + unit(" e\xa0 f ", "E")
    )
    assert [source for source, _, _ in triples(job)] == [" a\n b ", "c d", "e\xa0 f"]
    assert len({pair["id"] for pair in records("mt-import xliff --without-mt", job)}) == 3


def test_a_proposal_with_no_words_is_never_written_as_mt():
    job = version_1(unit("a", "A", '<x id="1"/>') + unit("b", "B", " ", name="v"))
    for tags in ("keep", "strip"):
        assert triples(job, f"--without-mt --tags {tags}") == [("a", None, "A"), ("b", None, "B")]


def test_the_likeliest_of_several_proposals():
    offers = (
        '<alt-trans match-quality="99" origin="tm"><target>memory</target></alt-trans>'
        '<alt-trans origin="MT"><target xml:lang="fr">French</target></alt-trans>'
        '<alt-trans origin="MT"><target>machine</target></alt-trans>'
    )
    assert triples(version_1(unit("a", "A", more=offers)))[0][1] == "machine"
    assert (
        triples(version_1(unit("a", "A", attributes='m:trans-origin="tm"', more=offers), PHRASE))[
            0
        ][1]
        == "memory"
    )


def test_inline_codes_are_stripped_or_kept():
    text = 'A <bpt id="1">&lt;b&gt;</bpt>b &amp; <mrk mtype="term">c</mrk>'
    text += '<ept id="1">&lt;/b&gt;</ept><x id="2"/>d<!-- note -->!'
    job = version_1(unit(text, text, text))
    assert triples(job) == [("A b & c d!",) * 3]
    (pair,) = records("mt-import xliff --tags keep", job)
    assert (pair["mt"], pair["markup"]) == ('A <g id="1">b &amp; c</g><x id="2"/>d!', "xliff")
    assert pair["target_codes"] == {"1": ["<b>", "</b>"]}


def test_phrases_tags_editor_and_time():
    times = "<m:editing-stats><m:editing-time>1500</m:editing-time></m:editing-stats>"
    body = unit(
        "{1&gt;Save&lt;1} {2}",
        "{b&gt;Sichern&lt;b}",
        "x",
        attributes='m:modified-by="7"',
        more=times,
    )
    (pair,) = records(
        "mt-import xliff",
        version_1(body + unit("a", "b", "c", attributes='m:locked="true"'), PHRASE),
    )
    assert [pair[key] for key in ("source", "post_edit", "editor", "seconds")] == [
        "Save",
        "Sichern",
        "7",
        1.5,
    ]
    assert triples(version_1(body, PHRASE), "--tags keep")[0][0] == '<g id="1">Save</g> <x id="2"/>'
    assert (
        triples(version_1(unit("{2} files", "x")))[0][0] == "{2} files"
    )  # in any other file it is text


def test_trados_needs_the_file_as_it_was_before(tmp_path):
    def job(source, target, definition):
        more = f"<seg-source>{marks(s=source)}</seg-source>"
        more += f'<sdl:seg-defs><sdl:seg id="s" {definition}</sdl:seg></sdl:seg-defs>'
        return version_1(unit(source, marks(s=target), more=more), TRADOS)

    tracked = '<mrk mtype="x-sdl-deleted">Retten</mrk><mrk mtype="x-sdl-added">Sichern</mrk>'
    after = job(
        "Save", tracked, 'origin="interactive"><sdl:value key="last_modified_by">E</sdl:value>'
    )
    (tmp_path / "before").write_bytes(job("Save", "Retten", 'origin="nmt" origin-system="Engine">'))
    (tmp_path / "other").write_bytes(job("Open", "Öffnen", ">"))
    (pair,) = records("mt-import xliff --mt before", after, tmp_path)
    assert [pair[key] for key in ("mt", "post_edit", "editor", "origin")] == [
        "Retten",
        "Sichern",
        "E",
        "Engine",
    ]
    assert "other has a target for no id, source" in failure(
        "mt-import xliff --mt other", after, tmp_path
    )


def test_version_2():
    job = version_2(
        '<unit id="u"><mtc:matches>'
        '<mtc:match ref="#m" type="mt"><source>b</source><target>part</target></mtc:match>'
        '<mtc:match ref="#s" type="tm" similarity="90">'
        "<source>a</source><target>memory</target></mtc:match>"
        '<mtc:match ref="#s" type="mt"><source>a</source><target>machine</target></mtc:match>'
        "</mtc:matches>"
        '<segment id="s"><source><pc id="1">a</pc><cp hex="0001"/></source>'
        "<target>A</target></segment>"
        "<ignorable><source>-</source><target>-</target></ignorable>"
        '<segment><source><mrk id="m">b</mrk> c</source><target>B</target></segment>'
        '<segment><source><mrk id="n" translate="no">d</mrk></source>'
        "<target>d</target></segment></unit>"
        '<group id="g" translate="no"><unit id="v">'
        "<segment><source>e</source><target>e</target></segment></unit></group>"
    )
    assert triples(job) == [("a\x01", "machine", "A"), ("b c", None, "B")]


def test_ids_are_unique_across_files_and_a_bad_unit_can_be_set_aside(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "job").write_bytes(version_1(unit("a", "b", "c") + "\n<trans-unit/>"))
    pairs = records("mt-import xliff */job --rejects bad", cwd=tmp_path)
    assert [pair["id"] for pair in pairs] == ["a/job:1:u", "b/job:1:u"]
    assert [(line["file"], line["line"]) for line in read(tmp_path / "bad")] == [
        ("a/job", 4),
        ("b/job", 4),
    ]


def letters(text):
    return re.sub(r"\s", "", text)


@pytest.mark.corpora
def test_real_version_1_files_agree_with_translate_toolkit():
    paths = [
        path
        for folder in ("phrase", "matecat")
        for path in real_files(f"formats/{folder}").iterdir()
    ]
    paths = [path for path in paths if b"xliff:document:1.2" in path.read_bytes()]
    pairs = records(f"mt-import xliff -q --unedited {' '.join(map(str, paths))}")
    for path in paths:
        theirs = ""
        for each in xlifffile.parsefile(str(path)).units:
            etree.strip_elements(
                each.xmlelement, "{*}ph", with_tail=False
            )  # it takes code for text
            if each.xmlelement.get("translate") != "no":
                theirs += each.target or ""
        assert letters("".join(p["mt"] for p in pairs if p["file"] == path.name)) == letters(
            theirs
        ), path
    jobs = " ".join(str(path) for path in paths if path.suffix == ".mxliff")
    assert len(records(f"mt-import xliff -q {jobs}")) == 252


@pytest.mark.corpora
def test_real_version_2_files_agree_with_a_plain_reading():
    paths = [
        path
        for path in real_files("formats").glob("*/*.xlf")
        if b"xliff:document:2" in path.read_bytes()
    ]
    pairs, said = warned(f"mt-import xliff --without-mt {' '.join(map(str, paths))}")
    for path in paths:
        segments = [
            [each.find(f"{{*}}{side}") for side in ("source", "target")]
            for each in etree.parse(path).iter("{*}segment")
        ]
        theirs = [
            [letters(text.xpath("string()")) for text in both]
            for both in segments
            if both[1] is not None
        ]
        theirs = [both for both in theirs if both[1]]
        if path.name == "testTranslateWithTarget.xlf":
            del theirs[2], theirs[0]  # these two are not to be translated
        ours = [
            [letters(p["source"]), letters(p["post_edit"])] for p in pairs if p["file"] == path.name
        ]
        assert ours == theirs, path
        assert bool(ours) != (f"{path}: nothing to import" in said)


def test_the_earlier_file_joins_within_each_language_and_file(tmp_path):
    files = "".join(
        f'<file target-language="{language}"><body>{unit("Open", text)}</body></file>'
        for language, text in (("de", "Öffnen"), ("de", "Offen"), ("fr", "Ouvrir"))
    )
    (tmp_path / "job").write_text(f"<xliff>{files}</xliff>")
    (tmp_path / "de").write_bytes(version_1(unit("Open", "Auf")))
    (tmp_path / "edited").write_text(f"<xliff>{files.replace('</target>', '!</target>')}</xliff>")
    assert [p["mt"] for p in records("mt-import xliff edited --mt job", cwd=tmp_path)] == [
        "Öffnen",
        "Offen",
        "Ouvrir",
    ]
    assert [p["mt"] for p in records("mt-import xliff job --mt de", cwd=tmp_path)] == ["Auf"] * 2


def test_a_break_parts_words_in_any_script_that_has_spaces():
    for parts, joined in ((["नमस्ते", "है।", "अब"], " "), (["(a)", "b"], " "), (["保存", "文件"], "")):
        (pair,), said = warned("mt-import xliff", version_1(unit("<x/>".join(parts), "a", "b")))
        assert (pair["source"], "tags were dropped" in said) == (joined.join(parts), True)


def test_a_match_may_name_the_unit_or_a_pair_of_markers():
    def job(ref, source):
        return version_2(
            f'<unit id="u"><mtc:matches><mtc:match ref="{ref}"><target>A</target></mtc:match>'
            f"</mtc:matches><segment><source>{source}</source><target>B</target></segment></unit>"
        )

    marked = '<sm id="m"/>a<em startRef="m"/>'
    jobs = job("#/f=f/u=u", "a"), job("#m", marked), job("#m", marked + " b")
    assert [triples(each)[0][1] for each in jobs] == ["A", "A", None]


def test_trados_defines_its_codes_in_the_header():
    header = (
        '<header><sdl:tag id="5"><sdl:bpt>[b]</sdl:bpt><sdl:ept>[/b]</sdl:ept></sdl:tag></header>'
    )
    job = version_1(unit("a", '<g id="5">b</g>'), TRADOS).replace(
        b"<body>", f"{header}<body>".encode()
    )
    (pair,) = records("mt-import xliff --unedited --tags keep", job)
    assert pair["target_codes"] == {"5": ["[b]", "[/b]"]}


def test_odd_files(here):
    assert len(records("mt-import xliff --unedited po-header.xlf", cwd=here)) == 1
    for kind, name in (("tmx", "tmx"), ("xliff", "xlf")):
        said = failure(f"mt-import {kind} --rejects r control-character.{name}", cwd=here)
        assert "--rejects cannot skip" in said
    assert records("mt-import table utf-16.tsv", cwd=here) == records(
        "mt-import table utf-8.tsv", cwd=here
    )
