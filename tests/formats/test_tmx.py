"""TMX, in and out."""

import io
import random
import socket

import pytest
from lxml import etree
from translate.storage.tmx import tmxfile

from corank_tools.core.stream.text_files import Source
from support import CASE_FILES, failure, output, records, texts, warned

BOMB = '<!ENTITY e0 "boom">' + "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))


def memory(*units, doctype="", header='srclang="en"'):
    def variants(unit):
        return "".join(
            f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in unit.items()
        )

    body = "".join(f"\n<tu>{variants(unit)}</tu>" for unit in units)
    return f'{doctype}<tmx version="1.4"><header {header}/><body>{body}</body></tmx>'.encode()


def segs_after_a_round_trip(tmx):
    written = output("mt-import tmx --tags keep | mt-export tmx --candidates --keep-faults", tmx)
    return [
        etree.tostring(seg, encoding="unicode").removeprefix("<seg>").removesuffix("</seg>")
        for seg in etree.fromstring(written).iter("seg")
    ]


def sources(encoding="utf-8", **files):
    return [
        Source(name, lambda text=text: io.BytesIO(text.encode(encoding)))
        for name, text in files.items()
    ]


def test_units_with_one_source_are_merged_but_not_across_languages():
    tmx = memory(
        {"de": "Ja", "EN-US": "Yes"},
        {"en-US": "No", "de": "Nein"},
        {"en-us": "Yes ", "de": "Doch", "fr": "Si"},
        {"en": "Lone"},
    )
    segments, said = warned("mt-import tmx", tmx)
    assert [(s["source"], s["target_lang"], texts(s)) for s in segments] == [
        ("Yes", "de", ["Ja", "Doch"]),
        ("No", "de", ["Nein"]),
        ("Yes ", "fr", ["Si"]),
    ]
    assert "left out 1 units" in said
    assert list(map(texts, records("mt-import tmx --source-lang de --target-lang fr", tmx))) == [
        ["Si"]
    ]


def test_pairs_keep_every_unit_for_a_training_set():
    assert output("mt-import tmx --pairs files/corpus.tmx | mt-export tsv", cwd=CASE_FILES) == (
        "Are you ready?\tBist du bereit?\n"
        "Close the door.\tMach die Tür zu.\n"
        "Are you ready?\tSind Sie bereit?\n".encode()
    )


def test_a_unit_makes_a_pair_for_each_target_language():
    tmx = memory({"en": "Yes", "de": "Ja", "fr": "Oui"})
    pairs = records("mt-import tmx --pairs", tmx.replace(b"<tu>", b'<tu tuid="u" changeid="Ann">'))
    assert [(p["id"], p["target_lang"], p["mt"], p["translator"]) for p in pairs] == [
        ("u", "de", "Ja", "Ann"),
        ("u", "fr", "Oui", "Ann"),
    ]


def test_sources_that_look_alike_are_one_and_a_blank_one_is_none():
    forms = ["é b", "e\u0301 b", " é b", "é b ", "é  b", "é\xa0b", "é\u200b b", "é\nb"]
    others = ["éb", "", " ", "\u200b", "\u3164"]
    segments, said = warned(
        "mt-import tmx", memory(*({"en": x, "de": "c"} for x in forms + others))
    )
    assert [(each["source"], len(texts(each))) for each in segments] == [("é b", 8), ("éb", 1)]
    assert "left out 4 units" in said


def test_repeats_are_found_however_far_apart_and_all_keep_their_order(tmp_path):
    rng = random.Random(0)
    sources = [f"{{{rng.randrange(30_000)}}}] {'é' * 80}" for _ in range(3_000)] + ["a", "b", "a"]
    units, expected = [{"en": source, "de": i} for i, source in enumerate(sources)], {}
    for unit in units:
        expected.setdefault(unit["en"], []).append(str(unit["de"]))
    (tmp_path / "first").write_bytes(memory(*units[:300]))
    segments = records("mt-import tmx first -", memory(*units[300:]), tmp_path)
    assert [(each["source"], texts(each)) for each in segments] == list(expected.items())


def test_a_source_with_too_many_units_makes_several_segments():
    segments, said = warned("mt-import tmx", memory(*({"en": "OK", "de": i} for i in range(2050))))
    assert [text for each in segments for text in texts(each)] == list(map(str, range(2050)))
    assert "so it makes 2 segments" in said


def test_text_survives_a_round_trip():
    pairs = [
        {
            "id": f'"{i}"',
            "source": text,
            "post_edit": text[::-1],
            "source_lang": "en",
            "target_lang": "pt-BR",
        }
        for i, text in enumerate([" a  b\r\n\tc ", "<b>&amp;</b>]]>", "猫 \U0001f408 مرحبا"])
    ]
    tmx = output("mt-export tmx", pairs)
    assert output("mt-import tmx | consensus | mt-export tmx --keep-faults", tmx) == tmx
    for encoded in (tmx, tmx.decode().replace("UTF-8", "UTF-16").encode("utf-16")):
        assert [(s["id"], s["source"], *texts(s)) for s in records("mt-import tmx", encoded)] == [
            (pair["id"], pair["source"], pair["post_edit"]) for pair in pairs
        ]


def test_inline_elements_survive_a_round_trip():
    link = '<bpt i="1" x="1">&lt;a href="/{}"&gt;</bpt>{}<ept i="1">&lt;/a&gt;</ept>'
    source = link.format("en", "Home") + ' &amp; <ph x="2">{0}</ph>'
    target = '<ph x="2">{0}</ph> &amp; ' + link.format("de", "Start")
    tmx = memory({"en": source, "de": target})
    (kept,) = records("mt-import tmx --tags keep", tmx)
    assert texts(kept) == ['<x id="2"/> &amp; <g id="1">Start</g>']
    written = output("consensus | mt-export tmx", [kept])
    assert f"<seg>{source}</seg>".encode() in written
    assert f"<seg>{target}</seg>".encode() in written
    assert len(tmxfile.parsestring(written).units) == 1
    assert output("mt-import tmx --pairs --tags keep | mt-export tmx", tmx) == written
    assert b"<seg>Home &amp; </seg>" in output("consensus | mt-export tmx --tags strip", [kept])
    assert "target: its markup is malformed" in failure(
        "mt-export tmx --candidates", [kept | {"candidates": ["<g>"]}]
    )


def test_crossed_pairs_and_codes_with_no_number_still_make_sound_markup():
    crossed = '<bpt i="1">[</bpt>a<bpt i="2">(</bpt>b<ept i="1">]</ept>c<ept i="2">)</ept>'
    tmx = memory({"en": crossed + "<ph>%s</ph><ph>%d</ph>", "de": "<ph>%d</ph>x<ph>%s</ph>"})
    written = etree.fromstring(
        output("mt-import tmx --tags keep | mt-export tmx --candidates --keep-faults", tmx)
    )
    source, target = written.iter("seg")
    assert ["".join(seg.itertext()) for seg in (source, target)] == ["[a(b]c)%s%d", "%dx%s"]
    assert [code.get("x") for code in target] == [code.get("x") for code in source[:-3:-1]]


@pytest.mark.parametrize(
    ("doctype", "cause"),
    [
        (f'[{BOMB}<!ENTITY x "&e12;">]', "entity bomb"),
        ('[<!ENTITY x SYSTEM "secret">]', "never read from other files"),
        ('SYSTEM "outer.dtd"', "never read from other files"),
        ('[<!ENTITY % outer SYSTEM "outer.dtd"> %outer;]', "never read from other files"),
        ('SYSTEM "http://127.0.0.1:PORT/"', "never read from other files"),
    ],
    ids=["bomb", "file", "dtd", "parameter", "network"],
)
def test_entities_reach_neither_the_disk_nor_the_network(doctype, cause, tmp_path):
    (tmp_path / "secret").write_text("secret")
    (tmp_path / "outer.dtd").write_text('<!ENTITY x "secret">')
    with socket.create_server(("127.0.0.1", 0)) as server:
        doctype = f"<!DOCTYPE tmx {doctype}>".replace("PORT", str(server.getsockname()[1]))
        assert cause in failure(
            "mt-import tmx", memory({"en": "a", "de": "&x;"}, doctype=doctype), tmp_path
        )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_harmless_doctype_is_fine_and_malformed_input_is_placed():
    tmx = memory(
        {"en": "a", "de": "&x;"}, doctype='<!DOCTYPE tmx SYSTEM "tmx14.dtd" [<!ENTITY x "b">]>'
    )
    assert texts(records("mt-import tmx", tmx)[0]) == ["b"]
    assert "<stdin>:2: malformed XML" in failure("mt-import tmx", tmx[:-9])
    assert "<stdin>:2: malformed XML" in failure(
        "mt-import tmx", memory({"en": "a", "de": "a < b"})
    )
    assert "found <tmx>; mt-import tmx reads it" in failure("mt-import wmt", tmx)


def test_no_native_code_takes_the_place_of_another():
    sides = [f'<ph x="1">{{0}}</ph><bpt i="1">{code}</bpt>a<ept i="1">]</ept>' for code in "[("]
    tmx = memory(*({"en": side, "de": side} for side in sides))
    written = etree.fromstring(output("mt-import tmx --tags keep | consensus | mt-export tmx", tmx))
    assert ["".join(seg.itertext()) for seg in written.iter("seg")] == ["{0}[a]"] * 2 + [
        "{0}(a]"
    ] * 2


def test_isolated_and_crossing_codes_survive_with_their_numbers_and_types():
    assert segs_after_a_round_trip((CASE_FILES / "isolated.tmx").read_bytes()) == [
        '<it pos="begin" x="1" type="bold">&lt;b&gt;</it>Hello '
        '<bpt i="1" x="2" type="link">&lt;a&gt;</bpt>big <bpt i="2" x="3">&lt;i&gt;</bpt>wide'
        '<ept i="1">&lt;/a&gt;</ept> world<ept i="2">&lt;/i&gt;</ept> '
        '<hi x="101" type="term">term</hi>',
        '<it pos="begin" x="1">&lt;b&gt;</it>Hallo '
        '<bpt i="1" x="2">&lt;a&gt;</bpt>Welt<ept i="1">&lt;/a&gt;</ept>',
    ]


def test_any_arrangement_of_codes_comes_back_as_it_was():
    rng = random.Random(0)

    def side():
        marks, pairs, parts = [1, 1, 2, 2, 3, 3, 4, 5, 6], {}, []
        for x in rng.sample(marks, len(marks)):
            if x in pairs:
                parts.append(f'<ept i="{pairs[x]}">end{x}</ept>')
            elif x <= 3:
                pairs[x] = len(pairs) + 1
                parts.append(f'<bpt i="{pairs[x]}" x="{x}" type="t&quot;{x}">start{x}</bpt>')
            elif x == 4:
                parts.append(f'<it pos="{rng.choice(["begin", "end"])}" x="4">&lt;</it>')
            else:
                parts.append(f'<ph x="{x}" assoc="p">{rng.random()}</ph>')
        start, end = sorted(rng.sample(range(len(parts)), 2))
        parts[start], parts[end] = f'<hi x="7">{parts[start]}', f"{parts[end]}</hi>"
        return "a".join(parts)

    sides = [side() for _ in range(200)]
    tmx = memory(*({"en": en, "de": de} for en, de in zip(sides[::2], sides[1::2])))
    assert segs_after_a_round_trip(tmx) == sides


def test_a_number_may_come_twice_and_a_half_with_no_partner_is_isolated():
    bold = '<bpt i="{}" x="1">[</bpt>a<ept i="{}">]</ept>'
    twice = f"{bold.format(1, 1)} {bold.format(2, 2)}"
    tmx = memory({"en": bold.format(1, 1), "de": twice}, {"en": 'b<ept i="4">]</ept>', "de": "c"})
    assert segs_after_a_round_trip(tmx)[1:3] == [twice, 'b<it pos="end" x="4">]</it>']
