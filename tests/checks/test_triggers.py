"""Triggers are only for speed, so the results must be the same without them."""

import json
import lzma
import os
import re
import shlex
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, cycle
from pathlib import Path

import pytest
from checks.test_rules import WRONG
from msgspec.structs import replace
from wordfreq import available_languages

import corank_tools as ct
from corank_tools.checks import faults, rules
from corank_tools.checks.faults import CHECKS
from corank_tools.checks.rules import language
from corank_tools.checks.rules.encodings import GEORGIAN
from corank_tools.text import signs
from corank_tools.text.languages import base_of
from corank_tools.text.word_lists import word_list
from support import CASE_FILES, output, parse, real_corpus


@contextmanager
def triggers_off():
    """Every rule runs, and every text has every sign."""
    with pytest.MonkeyPatch.context() as patch:
        for name, check in CHECKS.items():
            patch.setitem(CHECKS, name, replace(check, trigger=lambda *_: True))
        patch.setattr(signs.SCANNER, "always", 2**64 - 1)
        signs.scan.cache_clear()
        yield
    signs.scan.cache_clear()


def faults_found_both_ways(records, repair):
    done = ct.check(records, repair=repair)
    with triggers_off():
        slowly = ct.check(records, repair=repair)
    assert len(done) == len(records) > 0
    assert [(x, y) for x, y in zip(done, slowly) if x != y][:3] == []
    found = {fault for record in done for x in items_of(record) for fault in x.get("faults") or ()}
    repaired = [given for given, record in zip(records, done) if is_repaired(record)]
    return found | faults_found_both_ways(repaired, repair=False) if repair and repaired else found


def items_of(record):
    return record.get("candidates") or [record]


def is_repaired(record):
    return any(x.get("unrepaired") or x.get("unrepaired_source") for x in items_of(record))


@cache
def cases():
    source, text = "The market opens early on Sundays. ", "Der Markt öffnet sonntags früh. "
    records = [{"source": source * a, "mt": text * b} for a in range(9) for b in range(9)]
    for languages, source, *texts in chain(*WRONG.values()):
        job = dict(zip(("source_lang", "target_lang"), languages.split(">")))
        records.append({"source": source, "candidates": texts, **job})
    for path in sorted(CASE_FILES.glob("*/*.jsonl")):
        for line in path.read_bytes().splitlines()[:12]:
            with suppress(ValueError, ct.RecordError):  # some cases are about bad input
                ct.check([json.loads(line)])
                records.append(json.loads(line))
    return records


def test_no_trigger_hides_a_fault_or_a_repair_in_the_cases():
    assert faults_found_both_ways(cases(), repair=False) >= CHECKS.keys()
    faults_found_both_ways(cases(), repair=True)


@pytest.mark.parametrize("name", CHECKS)
def test_a_trigger_that_hid_a_fault_would_be_noticed(monkeypatch, name):
    faulty = [
        given
        for given, done in zip(cases(), ct.check(cases()))
        if any(name in (item.get("faults") or ()) for item in items_of(done))
    ]
    assert faulty
    monkeypatch.setitem(CHECKS, name, replace(CHECKS[name], trigger=lambda *_: False))
    with pytest.raises(AssertionError):
        faults_found_both_ways(faulty, repair=False)


def test_a_sign_that_hid_a_repair_would_be_noticed(monkeypatch):
    pairs = [{"source": "Good day.", "mt": "**Guten Tag.**"}]
    faults_found_both_ways(pairs, repair=True)
    monkeypatch.setattr("corank_tools.checks.repair.QUOTED", GEORGIAN)
    with pytest.raises(AssertionError):
        faults_found_both_ways(pairs, repair=True)


def test_a_function_word_is_far_rarer_in_every_other_language():
    """Or a text in that language would pass for this one."""
    lists = {code: word_list(code, "small") for code in map(base_of, available_languages("small"))}
    for code, words in language._FUNCTION_WORDS.items():
        others = (each.zipfs(words.split()) for key, each in lists.items() if each and key != code)
        for word, own, *rest in zip(words.split(), lists[code].zipfs(words.split()), *others):
            assert own - max(rest) > 0.75, word


def test_a_catalogue_string_may_not_gain_a_final_line_break():
    (pair,) = ct.check([{"source": "Done", "mt": "Fertig\n", "file": "de.po", "line": 3}])
    assert pair["faults"] == ["placeholders"]


def test_faults_keep_their_order():
    assert " ".join(CHECKS).startswith(
        "copies-source wrong-language chatter loops placeholders numbers garbled too-short too-long"
    )


def test_every_fault_has_an_entry_in_the_manual():
    page = (Path(__file__).parents[2] / "man/mt-check.1.rst").read_text()
    assert {*faults.NAMES} <= {*re.findall("``(.+?)``", " ".join(re.findall("^``.*", page, re.M)))}


def test_one_file_adds_a_check(tmp_path, monkeypatch):
    (tmp_path / "capitals.py").write_text(
        "from corank_tools.checks.rules.context import Check\n"
        "CAPITALS = Check('capitals', 'is in capitals', 15, lambda context: [0])\n"
    )
    monkeypatch.setattr(rules, "__path__", [*rules.__path__, str(tmp_path)])
    assert list(faults._declared_checks())[:3] == ["copies-source", "capitals", "wrong-language"]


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
@pytest.mark.parametrize(
    "folder", [".", "crawl", "languages", "african", "subtitles", "judged", "qe", "terms"]
)
def test_no_trigger_hides_a_fault_or_a_repair_in_real_text(folder):
    paths = [x for x in sorted(real_corpus(folder).iterdir()) if x.suffix in (".jsonl", ".xz")]
    assert set().union(*(faults_found_both_ways(records_in(path), repair=True) for path in paths))


@pytest.mark.corpora
def test_no_trigger_hides_real_text_that_is_said_to_be_in_another_language():
    paths = [*real_corpus("crawl").iterdir(), *real_corpus("languages").iterdir()]
    pairs = [pair for path in sorted(paths) for pair in records_in(path)[::8]]
    codes = cycle(language._FUNCTION_WORDS)
    wrong = [pair | {"source_lang": None, "target_lang": next(codes)} for pair in pairs]
    assert "wrong-language" in faults_found_both_ways(wrong, repair=False)


@pytest.mark.corpora
def test_no_trigger_hides_a_fault_in_real_catalogues():
    if "CATALOGUES" not in os.environ:
        pytest.skip("set CATALOGUES to a folder with PO files, as tests/bench/catalogues.py makes")
    folder = Path(os.environ["CATALOGUES"])
    paths = [x for code in ("ar", "ja", "ru") for x in folder.glob(f"**/{code}/LC_MESSAGES/*.po")]
    strings = parse(output(f"mt-import po -q --unedited {shlex.join(map(str, paths))}"))
    assert "placeholders" in faults_found_both_ways(strings, repair=False)
