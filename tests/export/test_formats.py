import random

import pytest
from translate.storage.tmx import tmxfile

from support import failure, output, records, segment

AWKWARD = [*"ab é我😀\"'<>&,;=\\\xa0\u200b", "]]>", "&amp;", "NA"]


def random_pairs(pieces):
    rng = random.Random(0)
    texts = ["x" + "".join(rng.choices(pieces, k=rng.randint(0, 8))) for _ in range(600)]
    texts = [text[::-1] if i % 3 else text for i, text in enumerate(texts)]
    return [{"source": a, "post_edit": b} for a, b in zip(texts[::2], texts[1::2])]


def test_text_and_tsv_round_trip(tmp_path):
    pairs = random_pairs(AWKWARD)
    expected = [{"mt": pair["source"], "post_edit": pair["post_edit"]} for pair in pairs]
    tsv = "mt-export tsv | mt-import table --quoting none --columns mt,post_edit"
    assert records(tsv, pairs) == expected
    text = "mt-export text --source-out a > b; mt-import text --mt a --post-edit b"
    assert records(text, pairs, tmp_path) == [{"id": i, **p} for i, p in enumerate(expected, 1)]


def test_translate_toolkit_reads_the_tmx_back():
    pairs = random_pairs([*AWKWARD, *"\n\r\t\u2028\x85"])
    memory = tmxfile.parsestring(
        output("mt-export tmx --keep-faults --source-lang pt_BR --target-lang en", pairs)
    )
    assert [{"source": unit.source, "post_edit": unit.target} for unit in memory.units] == pairs
    languages = [node.values() for node in memory.units[0].getlanguageNodes()]
    assert languages == [["pt-BR"], ["en"]]


@pytest.mark.parametrize(
    ("flags", "record", "message"),
    [
        ("tsv", {"post_edit": "a"}, "source: missing"),
        ("text", segment("a"), "selected: missing; pipe through consensus"),
        ("text --label 1", {"post_edit": "a"}, "label: missing; pipe through binqe-label"),
        ("tmx", {"source": "a", "post_edit": "b"}, "give --source-lang"),
        ("tmx --source-lang a --target-lang b", {"source": "\x0c", "post_edit": "b"}, "U+000C"),
    ],
)
def test_errors(flags, record, message):
    assert message in failure(f"mt-export {flags}", [record])


def test_one_record_is_one_line():
    corpus = [segment("a\tb\nc\rd\u2028e\x85f\x0cg", source="s"), segment(None, source="t")]
    assert output("consensus | mt-export text", corpus) == b"a b c d e f g\n\n"
    assert output("consensus | mt-export tsv --fields source,selected.score", corpus).endswith(
        b"\nt\t\n"
    )


def test_filters_keep_both_files_aligned(tmp_path):
    rows = [
        {
            "source": name,
            "label": label,
            "selected": {"text": name.upper(), "confidence": confidence},
        }
        for name, label, confidence in (("a", 1, 0.5), ("b", -1, 0.9), ("c", 1, 0.4))
    ]
    assert (
        output("mt-export text --label +1 --min-confidence 0.5 --source-out s", rows, tmp_path)
        == b"A\n"
    )
    assert (tmp_path / "s").read_text() == "a\n"
    assert output("mt-export text --label -1", rows) == b"B\n"


def test_formulas_can_be_kept_from_a_spreadsheet():
    pair = [{"source": "=1+1", "post_edit": "a"}]
    assert output("mt-export tsv", pair) == b"=1+1\ta\n"
    assert output("mt-export tsv --spreadsheet --header", pair) == b"source\ttarget\n'=1+1\ta\n"


def test_any_fields_reach_a_workbook_as_they_are(tmp_path):
    texts = ["=1+1", "007", "#N/A", "a\x01b\rc", "_x0041_", " x "]
    given = [{"id": 10**20, "source": "s", "mt": text} for text in texts]
    output("mt-export xlsx --fields id,source,mt -o out.xlsx", given, tmp_path)
    back = records("mt-import table out.xlsx", cwd=tmp_path)
    assert [(pair["id"], pair["mt"]) for pair in back] == [(str(10**20), text) for text in texts]
    assert "32,767" in failure("mt-export xlsx --fields mt", [{"mt": "a" * 40_000}])
