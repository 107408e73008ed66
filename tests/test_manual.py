"""The manual names every flag, and its recipes run as printed."""

import csv
import re
import shutil
from importlib import import_module

import pytest
from docutils import nodes
from docutils.core import publish_doctree
from typer.main import get_command

from support import ROOT, jsonl, output, read

COMMANDS = sorted(path.name for path in (ROOT / "bin").iterdir())


def flags_of(command):
    own = {flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")}
    return own.union(*map(flags_of, getattr(command, "commands", {}).values()))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_on_its_page(name):
    flags = flags_of(
        get_command(import_module(f"corank_tools.commands.{name.replace('-', '_')}").app)
    )
    page = (ROOT / f"man/{name}.1.rst").read_text()
    options = page[page.index("\nOPTIONS\n") : page.index("\nEXAMPLES\n")]
    assert "--jobs" in flags
    assert flags - set(re.findall(r"--[a-z][a-z-]*", options)) == set()


def recipes():
    tree = publish_doctree((ROOT / "man/corank-recipes.7.rst").read_text())
    return {block.parent[0].astext(): block.astext() for block in tree.findall(nodes.literal_block)}


@pytest.fixture
def folder(tmp_path, crowd, edits):
    """The files that the recipes name, made from the sample."""

    def lines(name, texts):
        (tmp_path / name).write_text("".join(f"{text}\n" for text in texts))

    def batch(name, header, rows):
        with open(tmp_path / name, "w", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(
                [["WorkerId", *header.split(), "Approve", "Reject"], *rows]
            )

    def by(worker, record):
        return next(c for c in record["candidates"] if c["translator"] == worker)["text"]

    workers = ("T1", "T2", "T3")
    batch(
        "batch.csv",
        "Input.src1 Input.src2 Answer.tr1 Answer.tr2",
        [
            [w, a["source"], b["source"], by(w, a), by(w, b)]
            for a, b in zip(crowd[::2], crowd[1::2])
            for w in workers
        ],
    )
    batch(
        "edits.csv",
        "Input.tr1 Answer.edit1",
        [
            [c["editor"], by(c["translator"], r), c["text"]]
            for r in crowd
            for c in r["candidates"][3:]
        ],
    )
    lines("test.es", (record["source"] for record in crowd))
    lines("test.en", (record["references"][0] for record in crowd))
    for name, worker in zip("abc", workers):
        lines(f"{name}.en", (by(worker, record) for record in crowd))
    lines(
        "test.nbest",
        (f"{i} ||| {by(w, r)} ||| F0= 0 ||| -{w[1]}" for i, r in enumerate(crowd) for w in workers),
    )
    for suffix, key in (("src", "source"), ("mt", "mt"), ("pe", "post_edit")):
        lines(f"dev.{suffix}", (pair[key] for pair in edits))
    lines("hosts", ":")
    (tmp_path / "crowd.jsonl").write_bytes(jsonl(crowd))
    return tmp_path


def line_count(folder, name):
    return len((folder / name).read_text().splitlines())


CHECKS = {
    "A MECHANICAL TURK BATCH TO A PARALLEL CORPUS": lambda folder, shown: (
        [len(record["candidates"]) for record in read(folder / "crowd.jsonl")] == [6] * 8
        and line_count(folder, "corpus.en")
        == line_count(folder, "corpus.es")
        == 8 - line_count(folder, "again.es")
    ),
    "SYSTEM COMBINATION": lambda folder, shown: re.search(
        r"p_value.*\| a .*\| consensus ", shown, re.S
    ),
    "N-BEST RERANKING": lambda folder, shown: (
        (folder / "reranked.en").read_text().splitlines()[-1]
        == "The last train leaves the station at midnight."
    ),
    "WMT-STYLE QUALITY ESTIMATION DATA": lambda folder, shown: (
        [
            (folder / f"dev.{kind}").read_text().splitlines()[1]
            for kind in ("hter", "tags", "labels")
        ]
        == ["0.0", " ".join(["OK"] * 15), "1"]
    ),
    "JQ BETWEEN STAGES": lambda folder, shown: (
        [list(row) for row in read(folder / "winners.jsonl")] == [["id", "text", "confidence"]] * 8
    ),
    "PAST ONE MACHINE": lambda folder, shown: (
        (folder / "selected.jsonl").read_bytes()
        == output("consensus --model workers.json crowd.jsonl", cwd=folder)
    ),
}


@pytest.mark.parametrize(("title", "script"), recipes().items(), ids=list(recipes()))
def test_a_recipe_runs_as_printed(folder, title, script):
    for tool in ("jq", "parallel"):
        if f"{tool} " in script and not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
    assert CHECKS[title](folder, output(script, cwd=folder).decode())
