"""mt-export xliff: into a copy of the user's job, and as a new file."""

import os
import re
from io import BytesIO
from itertools import cycle
from pathlib import Path
from zipfile import ZipFile

import pytest
from lxml import etree
from translate.storage.xliff import xlifffile
from translate.storage.xliff2 import Xliff2File

from corank_tools.core.states import is_rejected
from support import CASE_FILES, ROOT, failure, output, read, real_files, records, segment, shell
from xliff_files import PHRASE, TRADOS, marks, unit, version_1, version_2

MEMOQ = 'xmlns:mq="MQXliff"'
ROUTES = ("accept", "edit", "retranslate")


@pytest.fixture
def back(tmp_path):
    """Writes rows into a job. Each is its unit's id, its source, its text and any other fields."""

    def run(job, *rows, flags="", fails=False):
        (tmp_path / "job").write_bytes(job)
        pairs = [
            {"id": f"old:1:{name}", "file": "old", "source": source, "mt": text} | dict(*more)
            for name, source, text, *more in rows
        ]
        command = f"mt-export xliff --into job {flags}"
        return failure(command, pairs, tmp_path) if fails else output(command, pairs, tmp_path)

    return run


def found(document, path):
    return etree.fromstring(document).xpath(re.sub(r"//([\w-]+)", r"//*[local-name()='\1']", path))


def body(document):
    return re.search(rb"(?s)<(?:trans-)?unit.*</(?:trans-)?unit>", document)[0].decode()


def as_new(job):
    return job.replace(b"<target>old", b'<target state="new">old')


def routed(*names):
    return [(name, "s", "T", {"route": route}) for name, route in zip(names, ROUTES)]


def test_routes_become_targets_states_and_notes(back):
    job = as_new(version_1("".join(unit("s", "old", "offer", name=name) for name in "abcd")))
    scored = {"route": "accept", "predicted_score": 0.5, "faults": ["loops"]}
    written = back(job, *routed(*"abc"), ("d", "s", "<&>", scored))
    assert [
        (each.target, each.xmlelement[1].get("state")) for each in xlifffile(written).units
    ] == [
        ("T", "translated"),
        ("T", "needs-review-translation"),
        ("", "needs-translation"),
        ("<&>", "needs-review-translation"),
    ]
    assert [note.partition("; review: ")[0] for note in found(written, "//note/text()")] == [
        *(f"route: {route}" for route in ROUTES),
        "route: edit; predicted score: 0.50; faults: loops",
    ]
    assert len(found(back(written, *routed(*"abc"), flags="--overwrite"), "//note")) == 4


def test_a_rejection_stands_and_covers_its_copies_even_without_our_notes(back):
    units = (unit("s", "T", name=name) for name in "abc")
    job = version_1(
        "".join(units).replace("<target>", '<target state="%s">')
        % ("x-rejected", "needs-translation", "new")
    )
    rows = [(name, "s", "T", {"route": "accept", "state": "new"}) for name in "abc"]
    for flags in ("", "--overwrite"):
        states = found(back(job, *rows, flags=flags), "//target/@state")
        assert states == ["x-rejected", "needs-translation", "needs-review-translation"]


def test_each_tool_has_its_own_states(back):
    def units(attributes):
        return "".join(unit("s", "old", name=name, attributes=attributes) for name in "abc")

    written = back(version_1(units('m:confirmed="0"'), PHRASE + ' m:level="2"'), *routed(*"abc"))
    assert found(written, "//trans-unit/@*[local-name()='confirmed']") == ["2", "0", "0"]
    assert found(written, "//target/@state") == []
    written = back(version_1(units('mq:status="PreTranslated"'), MEMOQ), *routed(*"abc"))
    assert found(written, "//trans-unit/@*[local-name()='status']") == [
        "ManuallyConfirmed",
        "MachineTranslated",
        "NotStarted",
    ]
    definitions = "".join(f'<sdl:seg id="{mid}" conf="Draft"/>' for mid in "abc")
    job = version_1(
        f'<trans-unit id="u"><source/><seg-source>{marks(a="s", b="s", c="s")}</seg-source>'
        f"<sdl:seg-defs>{definitions}</sdl:seg-defs></trans-unit>",
        TRADOS,
    )
    written = back(job, *routed("u:a", "u:b", "u:c"))
    assert [each.get("conf") for each in found(written, "//seg")] == ["Translated", "Draft", None]
    assert [mark.text for mark in found(written, "//target//mrk")] == ["T", "T", None]
    assert found(written, "//note/text()")[1].startswith(
        "segment b: route: edit; review: unreviewed"
    )


def test_version_2_gets_its_language_and_its_notes_in_their_place(back):
    segments = "".join(
        f'<segment id="{i}" subState="a:b"><source>s </source></segment>' for i in "abc"
    )
    job = version_2(f'<unit id="u"><mtc:matches/><originalData/>{segments}</unit>')
    job = job.replace(b' trgLang="de"', b"")
    assert "give --target-lang" in back(job, *routed("u:a"), fails=True)
    written = back(job, *routed("u:a", "u:b", "u:c"), flags="--target-lang de")
    assert found(written, "/*/@trgLang") == ["de"]
    order = [etree.QName(each).localname for each in found(written, "//unit/*")]
    assert order[:4] == ["matches", "notes", "originalData", "segment"]
    assert [(each.get("state"), each.get("subState")) for each in found(written, "//segment")] == [
        ("translated", None),
        ("initial", "corank-tools:needs-review"),
        ("initial", None),
    ]
    assert found(written, "//target/text()") == ["T ", "T "]  # the space parts the sentences


@pytest.mark.parametrize(
    ("attributes", "state", "is_locked"),
    [
        ('translate="no"', "new", True),
        ('m:locked="true"', "new", True),
        ('mq:locked="locked"', "new", True),
        ("", "translated", False),
        ("", "final", False),
        ('approved="yes"', "new", False),
        ('m:confirmed="1"', "new", False),
        ('mq:status="Proofread"', "new", False),
    ],
)
def test_locked_and_finished_units_are_left_alone(back, attributes, state, is_locked):
    job = version_1(
        unit("s", "hers", attributes=attributes), MEMOQ if "mq" in attributes else PHRASE
    )
    job = job.replace(b"<target>", f'<target state="{state}">'.encode())
    row = ("u", "s", "T", {"route": "retranslate"})
    assert back(job, row) == job
    assert (b"hers" in back(job, row, flags="--overwrite")) == is_locked


def test_tags_become_the_files_own_elements_in_their_new_order(back):
    bold, end = '<bpt id="1" ctype="bold">&lt;b></bpt>', '<ept id="1">&lt;/b></ept>'
    job = as_new(
        version_1(unit(f'{bold}a{end}<!-- c --> <g id="2" ctype="link">b<x id="3"/></g>', "old"))
    )
    source = '<g id="1">a</g> <g id="2">b<x id="3"/></g>'
    text = '<x id="3"/><g id="2">B &amp; <g id="1">A</g></g>'
    expected = f'<x id="3"/><g id="2" ctype="link">B &amp; {bold}A{end}</g></target>'
    markup = {"markup": "xliff"}
    assert expected in body(back(job, ("u", source, text, markup), flags="--overwrite")).replace(
        "&gt;", ">"
    )
    for wrong, cause in (
        (text.replace('<x id="3"/>', ""), 'lacks <x id="3"/>'),
        (text + '<x id="3"/>', 'adds <x id="3"/>'),
        (text + "<b>", "markup is malformed"),
        (text + "<b/>", "the only tags are"),
    ):
        assert cause in back(job, ("u", source, wrong, markup), fails=True)
    assert "--tags keep" in back(job, ("u", "a b", "A B"), fails=True)


def test_phrases_tags_are_text_again(back):
    job = version_1(unit("{1>a&lt;1}{2}", ""), PHRASE)
    row = "u", '<g id="1">a</g><x id="2"/>', '<x id="2"/><g id="1">A</g>', {"markup": "xliff"}
    assert found(back(job, row), "//target/text()") == ["{2}{1>A<1}"]
    assert "adds" in back(version_1(unit("a", ""), PHRASE), ("u", "a", "A {3}"), fails=True)


def test_a_targets_own_numbering_of_its_codes_is_kept(tmp_path):
    codes = '<ph id="1">{}</ph> and <ph id="2">{}</ph>'
    (tmp_path / "job").write_bytes(version_1(unit(codes.format(*"xy"), codes.format(*"yx"))))
    script = (
        "mt-import xliff --unedited --tags keep job | sed s/and/und/2 | mt-export xliff --into job"
    )
    assert found(output(script, cwd=tmp_path), "string(//target)") == "y und x"


def test_a_missing_segment_is_added_in_its_place_and_the_unit_has_the_least_state(back):
    segmented = f"<seg-source>{marks(a='s', b='s', c='s')}</seg-source>"
    job = version_1(unit("s s s", marks(b="B"), more=segmented))
    written = back(job, ("u:c", "s", "C", {"route": "accept"}))
    assert found(written, "//target/@state") == ["needs-translation"]
    written = back(written, ("u:a", "s", "A", {"route": "accept"}))
    assert found(written, "string(//target)") == "A B C"
    assert found(written, "//target/@state") == ["needs-review-translation"]


def test_a_marker_that_spans_segments_keeps_both_ends(back):
    both = '<segment id="{0}"><source>s</source><target>{1}old</target></segment>'.format
    job = version_2(
        f"""<unit id="u">{both("a", '<sm id="m"/>')}{both("b", '<em startRef="m"/>')}</unit>"""
    )
    written = body(back(job, ("u:a", "s", "A\x01"), ("u:b", "s", "B"), flags="--overwrite"))
    assert '>A<cp hex="0001"/><sm id="m"/></target>' in written
    assert '><em startRef="m"/>B</target>' in written


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("z", "s", "T"), "matches no unit of job"),
        (("v", "other", "T"), "source: differs from the one at job:3"),
        (("u", "s", "T"), "an earlier record is for the same segment"),
        (("v", "s", "T", {"target_lang": "fr"}), "the record's is 'fr', and the job's 'de'"),
        (("v", "s", "a\x0c"), "U+000C"),
        (("v", "s", "T", {"route": "skip"}), "route: expected"),
    ],
)
def test_a_record_that_does_not_fit_changes_nothing(back, tmp_path, row, cause):
    job, good = as_new(version_1(unit("s", "old") + unit("s", "old", name="v"))), ("u", "s", "T")
    assert cause in back(job, good, row, fails=True)
    assert back(job, good, row, flags="--rejects bad") == back(job, good)
    assert [line["line"] for line in read(tmp_path / "bad")] == [2]


def test_the_job_and_an_earlier_result_are_never_lost(back, tmp_path):
    job = version_1(unit("s", "old"))
    assert back(job) == job
    assert "also an input" in failure("mt-export xliff --into job -o job", cwd=tmp_path, status=2)
    assert output(
        "echo earlier > out; mt-export xliff --into job -o out; cat out", cwd=tmp_path
    ) == (b"earlier\n")


@pytest.mark.parametrize(
    ("declared", "codec", "mark"),
    [
        ("UTF-8", "utf-8", "\ufeff"),
        ("UTF-16", "utf-16-be", "\ufeff"),
        ("ISO-8859-1", "latin-1", ""),
    ],
)
def test_all_else_survives_byte_for_byte(back, declared, codec, mark):
    def job(target):
        text = (
            f"{mark}<?xml version='1.0' encoding='{declared}'?>\n<!-- é --><?tool x?>"
            '<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:1.2" xmlns:idle="i">\n<x:file>\n'
            "<x:header><x:skl><![CDATA[<é>]]></x:skl></x:header>\n<x:body><!-- c -->\n"
            f'<x:trans-unit id="u">\n  <x:source>s</x:source>{target}\n</x:trans-unit>'
            "</x:body></x:file></x:xliff>\n"
        )
        return text.replace("\n", "\r\n").encode(codec, "xmlcharrefreplace")

    target = '\n  <x:target state="needs-review-translation">é€</x:target>'
    assert back(job(""), ("u", "s", "é€")) == job(target)


def test_a_zip_and_xml_1_1_come_back_as_they_came(back):
    package = (CASE_FILES / "memoq-package.mqxlz").read_bytes()
    before, after = (
        ZipFile(BytesIO(x)) for x in (package, back(package, ("2", "Close the gate.", "Zu!")))
    )
    assert after.read("skeleton.xml") == before.read("skeleton.xml")
    assert b">Zu!</target>" in after.read("document.mqxliff")
    written = back(
        (CASE_FILES / "xml11-control.xliff").read_bytes(),
        ("3", "Thank you.", "a\x02"),
        flags="--overwrite",
    )
    assert b"Fahr&#x1F;plan" in written and b">a&#x2;<" in written


def test_repeated_ids_and_white_space_find_their_way_back(tmp_path):
    (tmp_path / "job").write_bytes(version_1(unit("a", "") + unit("b\nc", "B\nC")))
    script = "mt-import xliff --unedited --keep-space job | sed s/C/D/ | mt-export xliff --into job"
    assert (
        records(f"{script} --overwrite | mt-import xliff --unedited", cwd=tmp_path)[0]["mt"]
        == "B\nD"
    )


def test_junk_is_announced_or_emptied(tmp_path):
    (tmp_path / "job").write_bytes(version_1(unit("s", "junk")))
    pair = [{"id": "u", "source": "s", "mt": "junk", "faults": ["loops"]}]
    assert (
        "wrote 1 target with a fault" in shell("mt-export xliff --into job", pair, tmp_path).stderr
    )
    done = shell("mt-export xliff --into job --drop-faults --overwrite", pair, tmp_path)
    assert (b"junk" in done.stdout, "left out 1 target" in done.stderr) == (False, True)


def test_a_new_file_reads_back():
    tagged = {"markup": "xliff", "source_codes": {"1": ["<b>", "</b>"]}}
    pairs = [
        {"id": 'a"\n', "source": " a\r\n<b>", "post_edit": "]]>&x"},
        {"id": 'a"\n', "source": '<g id="1">a</g>', "mt": '<g id="1">A</g>'} | tagged,
        segment("x", source="b", doc="other", selected={"text": "x", "confidence": 0.1}),
    ]
    written = output("mt-export xliff --source-lang en --target-lang deu_Latn", pairs)
    assert [each.target for each in xlifffile(written).units] == ["]]>&x", "<b>A</b>", "x"]
    again = records("mt-import xliff --unedited --tags keep", written)
    assert [(p["id"], p["source"], p["state"]) for p in again] == [
        ('<stdin>:1:a"\n', " a\r\n&lt;b&gt;", "translated"),
        ('<stdin>:1:a"\n~2', '<g id="1">a</g>', "needs-review-translation"),
        ("<stdin>:2:1", "b", "needs-review-translation"),
    ]
    assert again[1]["target_codes"] == tagged["source_codes"]
    assert output("mt-export xliff") == b""


def real_jobs():
    paths = [path for path in sorted(real_files("formats").glob("*/*")) if path.suffix != ".xml"]
    assert paths, "the folder has no files"
    return paths


def apart_from_notes_and_states(document):
    root = etree.fromstring(document)
    ours = "//note[@from='corank-tools' or @category='corank-tools']"
    for path in (ours, "//notes[not(*)]"):
        for each in root.xpath(re.sub(r"//(\w+)", r"//*[local-name()='\1']", path)):
            if (before := each.getprevious()) is not None:
                before.tail = each.tail
            each.getparent().remove(each)
    etree.strip_attributes(root, "state", "subState", "conf", "approved", "{*}confirmed")
    return etree.tostring(root.getroottree())


@pytest.mark.corpora
def test_real_files_come_back_equal():
    for path in real_jobs():
        pairs = records(f"mt-import xliff --unedited --tags keep {path}")
        assert output(f"mt-export xliff --into {path}", pairs) == path.read_bytes(), path
        pairs = [x for x in pairs if x["mt"] and not is_rejected(x)]
        pairs = [pair | {"route": "edit", "review": "unreviewed"} for pair in pairs]
        written = output(f"mt-export xliff --overwrite --into {path}", pairs)
        assert written.count(b"route: edit") == len(pairs), path
        before, after = map(apart_from_notes_and_states, (path.read_bytes(), written))
        assert before == after, path


@pytest.mark.corpora
def test_every_segment_of_the_real_files_can_be_rewritten():
    for path in real_jobs():
        segments = records(f"mt-import xliff --as-candidates --tags keep {path}")
        pairs = [
            {key: each[key] for key in ("id", "source", "markup")}
            | {"mt": f"«{each['source']}»", "route": "edit"}
            for each in segments
        ]
        export = f"mt-export xliff --into {path} --overwrite --target-lang fr"
        again = records(f"{export} | mt-import xliff --as-candidates --tags keep", pairs)
        assert [(each["source"], each["candidates"][0]["text"].strip()) for each in again] == [
            (pair["source"], pair["mt"]) for pair in pairs
        ], path


@pytest.fixture(scope="module")
def is_valid():
    """By the OASIS core schemas. They import xml.xsd by its address, which is never fetched."""
    folder = Path(os.environ.get("XLIFF_SCHEMAS", ROOT / "build/schemas"))
    if not (folder / "xml.xsd").exists():
        pytest.skip(f"{folder} has no schemas; set XLIFF_SCHEMAS")

    class Local(etree.Resolver):
        def resolve(self, url, _, context):
            return self.resolve_filename(str(folder / url.rpartition("/")[2]), context)

    parser = etree.XMLParser(no_network=True)
    parser.resolvers.add(Local())
    paths = folder.glob("xliff-core-*.xsd")
    schemas = [etree.XMLSchema(etree.parse(path, parser)) for path in paths]
    return lambda document: any(each.validate(etree.fromstring(document)) for each in schemas)


@pytest.mark.corpora
def test_what_was_valid_stays_valid_and_opens_in_translate_toolkit(is_valid):
    valid = 0
    for path in real_jobs():
        segments = records(f"mt-import xliff --as-candidates --tags keep {path}")
        pairs = [
            each | {"mt": f"«{each['source']}»", "route": route}
            for each, route in zip(segments, cycle(ROUTES))
            if each.pop("candidates") is not None
        ]
        written = output(f"mt-export xliff --into {path} --overwrite --target-lang fr", pairs)
        valid += (was_valid := is_valid(path.read_bytes()))
        assert is_valid(written) or not was_valid, path
        opened = Xliff2File if b"xliff:document:2." in written else xlifffile
        assert len(opened(written).units) == len(opened(path.read_bytes()).units), path
        if pairs:
            assert is_valid(
                output(
                    "mt-export xliff --source-lang en --target-lang fr --rejects /dev/null", pairs
                )
            ), path
    assert valid > 20
