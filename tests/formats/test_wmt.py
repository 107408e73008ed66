"""mt-import wmt, on XML and SGML."""

import io

import pytest
from lxml import etree

from corank_tools.core.errors import InputError
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import refuse
from corank_tools.formats.xml.wmt import WmtImport
from support import CASE_FILES, failure, output, real_files, records, texts, warned


def sources(encoding="utf-8", **files):
    return [
        Source(name, lambda text=text: io.BytesIO(text.encode(encoding)))
        for name, text in files.items()
    ]


def sgml(kind, *docs, sysid="ref", setid="t"):
    body = "".join(f'<doc sysid="{sysid}" docid="{name}">\n{segs}\n</doc>\n' for name, segs in docs)
    return f'<{kind} setid="{setid}" srclang="en" trglang="de">\n{body}</{kind}>\n'


def read_wmt(**files):
    return [
        each.record for each in WmtImport(None, False, refuse, [].append).read(sources(**files))
    ]


def test_wmts_segments_join_by_id_and_references_keep_their_places():
    def side(tag, attributes, **segs):
        body = "".join(f"<seg id='{name[1]}'>{text}</seg>" for name, text in segs.items())
        return f"<{tag} {attributes}><p>{body}</p></{tag}>"

    source = side("src", 'lang="de"', s1="eins", s2="zwei")
    a, b = (side("ref", f'lang="en" translator="{name}"', s1=name) for name in "AB")
    systems = side("hyp", 'system="X" lang="en"', s2="two", s1="one") + side(
        "hyp", 'system="Y" lang="en"', s1="1"
    )
    xml = f'<dataset><doc id="d" domain="news">{source}{a}{b}{systems}</doc>'
    xml += f'<doc id="e">{source}{b}</doc></dataset>'
    segments, said = warned("mt-import wmt", xml.encode())
    assert segments[0] == {
        "id": "d:1",
        "doc": "d",
        "domain": "news",
        "source_lang": "de",
        "target_lang": "en",
        "source": "eins",
        "references": ["A", "B"],
        "candidates": [{"text": "one", "translator": "X"}, {"text": "1", "translator": "Y"}],
    }
    assert (texts(segments[1]), segments[2]["references"]) == (["two"], [None, "B"])
    assert "no system's output: 2" in said
    assert "<src> lacks segment 3 of X" in failure(
        "mt-import wmt", xml.replace("'2'>two", "'3'>two").encode()
    )


@pytest.mark.corpora
def test_a_published_test_set_agrees_with_a_plain_reading():
    path = real_files("formats/wmt/wmttest2022.liv-en.all.xml")
    segments, tree = records(f"mt-import wmt {path}"), etree.parse(path)
    assert [each["source"] for each in segments] == tree.xpath("//src//seg/text()")
    assert [text for each in segments for text in each["references"]] == tree.xpath(
        "//ref//seg/text()"
    )
    for system in set(tree.xpath("//hyp/@system")):
        ours = [
            c["text"] for each in segments for c in each["candidates"] if c["translator"] == system
        ]
        assert ours == [seg.text or "" for seg in tree.xpath("//hyp[@system=$s]//seg", s=system)]


def test_wmts_test_suites_and_canary_are_left_out_unless_asked_for():
    (segment,), said = warned("mt-import wmt collections.xml", cwd=CASE_FILES)
    assert (segment["id"], segment["source"]) == ("d1:1", "hello")
    assert "left out (see --all): 2" in said
    everything = records("mt-import wmt --all collections.xml", cwd=CASE_FILES)
    assert [each["doc"] for each in everything] == ["canary", "d1", "t1"]
    recipe = "mt-import wmt collections.xml | consensus | bleu-eval --metrics chrf --by domain"
    assert b'"speech"' in output(recipe, cwd=CASE_FILES)


def test_sgml_is_scored_without_its_tags_and_text_says_so():
    files = CASE_FILES / "files"
    reference = (files / "reference.sgm").read_bytes()
    assert records("mt-import wmt output.sgm -", reference, files) == [
        {
            "id": "a:1",
            "doc": "a",
            "origlang": "en",
            "target_lang": "de",
            "references": ["Der Zug ist spät und voll."],
            "candidates": [{"text": "Heute regnet es.", "translator": "output.sgm"}],
        }
    ]
    said = failure("mt-import text --candidate output.sgm --reference reference.sgm", cwd=files)
    assert "reference.sgm:1: this is WMT's SGML; mt-import wmt reads it" in said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_sgml_files_join_by_id_in_any_order(encoding):
    a, b = (("a", "<seg id=1>1</seg><seg id=2>2</seg>"), ("b", "<seg id=1>3</seg>"))
    segments = read_wmt(
        encoding=encoding,
        src=sgml("srcset", a, b),
        one=sgml("tstset", b, ("a", "<seg id='2'>x</seg><seg id='1'/>"), sysid="X"),
        two=sgml("tstset", b, sysid="X"),
        ref=sgml("refset", b, sysid="B") + sgml("refset", a, sysid="A"),
    )
    assert [(s["id"], s["source"], s["references"], texts(s)) for s in segments] == [
        ("a:1", "1", ["1"], [""]),
        ("a:2", "2", ["2"], ["x"]),
        ("b:1", "3", [None, "3"], ["3", "3"]),
    ]
    assert [each["translator"] for each in segments[2]["candidates"]] == ["X", "two"]


def test_sgml_is_as_loose_as_the_published_files():
    (segment,) = read_wmt(
        file='<?xml version="1.0"?>\n<!DOCTYPE mteval SYSTEM "mteval.dtd">\n<mteval>\n'
        "<SRCSET setid=t srclang=any>\n<!-- <doc> -->\n<DOC docid=a genre=news><hl>\n"
        "<seg id=1> AT&T &amp;amp; R&D; a < b &copy=1 <b>\r\n &#228; </seg>"
        "</hl></DOC></SRCSET></mteval>"
    )
    assert segment == {
        "id": "a:1",
        "doc": "a",
        "domain": "news",
        "source": "AT&T &amp; R&D; a < b &copy=1 <b> ä",
        "candidates": [],
    }


def test_sgml_sets_with_one_docid_stay_apart():
    doc = ("1", "<seg id=1>a</seg>")
    assert len(read_wmt(a=sgml("refset", doc), b=sgml("refset", doc, setid="u"))) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (sgml("tstset", ("a", "<seg id=1>a\n<seg id=2>b</seg>")), "f:4: .* in the <seg> of line 3"),
        (sgml("tstset", ("a", "<seg id=1>a</seg>" * 2)), "f:3: two segments have one id"),
        (sgml("tstset", ("a", "")).removesuffix("</tstset>\n"), "f:1: the file ends inside"),
        (sgml("tstset", ("a", "<seg id=2>b</seg>"), sysid="X"), "lacks segment 2 of X"),
        (sgml("srcset", ("a", "<seg id=1>b</seg>")), "two different sources"),
    ],
)
def test_broken_sgml_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_wmt(src=sgml("srcset", ("a", "<seg id=1>a</seg>")), f=text)
