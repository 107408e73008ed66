"""Triggers are only for speed, so the results must be the same without them."""

import json
import lzma
import os
import re
import shlex
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

import pytest
from msgspec.structs import replace

import corank_tools as ct
from corank_tools.checks import faults, rules
from corank_tools.checks.faults import CHECKS
from corank_tools.text import signs
from support import CASE_FILES, output, parse, real_corpus


@contextmanager
def triggers_off():
    """Every rule runs, and every text has every sign."""
    with pytest.MonkeyPatch.context() as patch:
        for name, check in CHECKS.items():
            patch.setitem(CHECKS, name, replace(check, trigger=lambda *_: True))
        patch.setattr(signs, "_SIGNS", [("^",)] * len(signs._SIGNS))
        signs.forget()
        yield
    signs.forget()


def faults_found_both_ways(records, repair):
    done = ct.check(deepcopy(records), repair=repair)
    with triggers_off():
        slowly = ct.check(deepcopy(records), repair=repair)
    assert len(done) == len(records) > 0
    assert [(x, y) for x, y in zip(done, slowly) if x != y][:3] == []
    items = (item for record in done for item in record.get("candidates", [record]))
    return {fault for item in items for fault in item.get("faults") or ()}


def cases():
    for path in sorted(CASE_FILES.glob("*/*.jsonl")):
        for line in path.read_bytes().splitlines()[:12]:
            try:
                ct.check([json.loads(line)])
            except (ValueError, ct.RecordError):  # some cases are about bad input
                continue
            yield json.loads(line)


def test_no_trigger_hides_a_fault_or_a_repair_in_the_cases():
    source, text = "The market opens early on Sundays. ", "Der Markt öffnet sonntags früh. "
    records = [{"source": source * a, "mt": text * b} for a in range(9) for b in range(9)]
    records += cases()
    assert faults_found_both_ways(records, repair=False) >= CHECKS.keys()
    faults_found_both_ways(records, repair=True)


def test_a_wrong_trigger_would_be_noticed(monkeypatch):
    monkeypatch.setitem(CHECKS, "numbers", replace(CHECKS["numbers"], trigger=lambda *_: False))
    with pytest.raises(AssertionError):
        faults_found_both_ways([{"source": "It costs 85.", "mt": "Es kostet 47."}], repair=False)


def test_a_catalogue_string_may_not_gain_a_final_line_break():
    (pair,) = ct.check([{"source": "Done", "mt": "Fertig\n", "file": "de.po", "line": 3}])
    assert pair["faults"] == ["placeholders"]


def test_faults_keep_their_order():
    assert " ".join(CHECKS).startswith(
        "copies-source wrong-language chatter loops placeholders numbers garbled too-short too-long"
    )


def test_one_file_adds_a_check(tmp_path, monkeypatch):
    (tmp_path / "shouting.py").write_text(
        "from corank_tools.checks.rules.context import Check\n"
        "SHOUTING = Check('shouting', 'is in capitals', 15, lambda context: [0])\n"
    )
    monkeypatch.setattr(rules, "__path__", [*rules.__path__, str(tmp_path)])
    assert list(faults._declared_checks())[:3] == ["copies-source", "shouting", "wrong-language"]


def content_of(path):
    return lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()


def records_in(path):
    if not path.name.endswith(".txt.xz"):
        return parse(content_of(path))
    sides = (content_of(each).decode() for each in (path.with_name("eng.txt.xz"), path))
    languages = {"source_lang": "en", "target_lang": path.name.split(".")[0]}
    lines = zip(*(re.split("\r?\n", side)[:-1] for side in sides))
    return [{"source": source, "mt": text, **languages} for source, text in lines]


@pytest.mark.corpora
@pytest.mark.parametrize("folder", ["crawl", "languages", "african", "subtitles", "judged"])
def test_no_trigger_hides_a_fault_or_a_repair_in_real_text(folder):
    paths = sorted(real_corpus(folder).iterdir())
    assert set().union(*(faults_found_both_ways(records_in(path), repair=True) for path in paths))


@pytest.mark.corpora
def test_no_trigger_hides_a_fault_in_real_catalogues():
    if "CATALOGUES" not in os.environ:
        pytest.skip("set CATALOGUES to a folder with PO files, as tests/bench/catalogues.py makes")
    folder = Path(os.environ["CATALOGUES"])
    paths = [x for code in ("ar", "ja", "ru") for x in folder.glob(f"**/{code}/LC_MESSAGES/*.po")]
    strings = parse(output(f"mt-import po -q --unedited {shlex.join(map(str, paths))}"))
    assert "placeholders" in faults_found_both_ways(strings, repair=False)
