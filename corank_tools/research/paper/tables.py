"""Build the papers' tables, and write them to a folder that may also hold the user's files."""

import sys
import time
from collections.abc import Callable, Collection, Sequence
from functools import partial
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import NamedTuple

from corank_tools.core.errors import InputError
from corank_tools.core.records import Record
from corank_tools.core.stream.sinks import write_atomically
from corank_tools.research.paper import binqe_tables as binqe
from corank_tools.research.paper import consensus_tables as consensus
from corank_tools.research.paper import coranking_tables as corank
from corank_tools.research.paper.pipes import Files, parallel_map, read_corpus

_CHECKSUMS = ".written"  # what earlier runs wrote, in sha256sum's format


class PaperTable(NamedTuple):
    paper: str
    title: str
    corpus: str
    make: Callable[[list[Record]], Files]
    cost: int  # in rough seconds; the slowest start first, so that no core idles at the end


_URDU, _WMT12 = "urdu-en.jsonl", "wmt12-en-es.jsonl"
_TABLES = (
    PaperTable("corank", "the corpus, Figures 1 and 2", _URDU, corank.statistics, 10),
    PaperTable("corank", "Table 2", _URDU, corank.selection, 40),
    PaperTable("corank", "Table 3 and Figure 5", _URDU, corank.settings, 30),
    PaperTable("consensus", "beside corank", _URDU, consensus.comparison, 30),
    PaperTable("consensus", "by confidence", _URDU, consensus.confidence, 10),
    PaperTable("consensus", "calibrated", _URDU, consensus.calibration, 50),
    PaperTable("consensus", "learnt from a sample", _URDU, consensus.sampling, 30),
    PaperTable("consensus", "quality against cost", _URDU, consensus.quality_against_cost, 200),
    PaperTable("binqe", "Table 1, WMT", _WMT12, partial(binqe.table_1, "WMT"), 10),
    PaperTable("binqe", "effort", _WMT12, binqe.effort, 90),
    PaperTable("binqe", "Table 1, AMT", "potet-fr-en.jsonl", partial(binqe.table_1, "AMT"), 20),
    PaperTable("binqe", "editing time", "iwslt2019-en-es.jsonl", binqe.editing_time, 100),
)
PAPERS = tuple(dict.fromkeys(table.paper for table in _TABLES))
_SKIPPED = "skipped.md"


def _measure(tables: Sequence[PaperTable], corpora: dict[str, list[Record]]) -> Files:
    start, finished = time.monotonic(), count(1)

    def report(event: str) -> None:
        minutes, seconds = divmod(round(time.monotonic() - start), 60)
        erase = "\r\x1b[K" if sys.stderr.isatty() else ""  # a running command's progress line
        sys.stderr.write(f"{erase}{minutes}:{seconds:02} {event}\n")

    def make(table: PaperTable) -> Files:
        report(f"started {table.paper}: {table.title}")
        files = table.make(corpora[table.corpus])
        report(f"finished {table.paper}: {table.title} ({next(finished)} of {len(tables)})")
        return files

    slowest_first = sorted(tables, key=lambda table: -table.cost)
    made = dict(zip(slowest_first, parallel_map(make, slowest_first)))
    return {name: content for table in tables for name, content in made[table].items()}


def write_tables(data: Path, out: Path, papers: Collection[str] = PAPERS) -> Files:
    """Those of the papers' tables whose corpus is in `data`. Returns what it wrote."""
    if unknown := sorted({*papers} - {*PAPERS}):
        raise InputError(f"there is no paper {unknown[0]!r}; choose from {', '.join(PAPERS)}")
    names = dict.fromkeys(table.corpus for table in _TABLES)
    corpora = {name: read_corpus(data / name) if (data / name).exists() else [] for name in names}
    wanted = [table for table in _TABLES if table.paper in papers]
    possible = [table for table in wanted if corpora[table.corpus]]
    if not possible:
        needed = dict.fromkeys(table.corpus for table in wanted)
        raise InputError(f"{data} has none of {', '.join(needed)}; run `make data`")

    files = _measure(possible, corpora)
    if missing := [name for name in names if not corpora[name]]:
        notes = (f"Skipped the tables that need {name}, which is missing.\n\n" for name in missing)
        files[_SKIPPED] = "".join(notes).encode()
    # Nothing is touched until all is measured. A run for one paper leaves the others' tables.
    publish(out, files, is_stale=lambda name: name == _SKIPPED or len(wanted) == len(_TABLES))
    return files


def _entry(name: str, content: bytes) -> bytes:
    return f"{sha256(content).hexdigest()}  {name}".encode(errors="replace")


def _written_before(out: Path) -> Files:
    """Only what an earlier run wrote, and nobody has changed since."""
    entries = (out / _CHECKSUMS).read_bytes().splitlines() if (out / _CHECKSUMS).exists() else []
    paths = [path for path in (*out.glob("*.md"), *out.glob("*.png")) if path.is_file()]
    found = ((path.name, path.read_bytes()) for path in paths)
    return {name: content for name, content in found if _entry(name, content) in entries}


def publish(out: Path, fresh: Files, is_stale: Callable[[str], bool]) -> None:
    """Write the fresh files. Of those that earlier runs wrote, remove the stale ones."""
    out.mkdir(parents=True, exist_ok=True)
    ours = _written_before(out) | fresh
    for name in filter(is_stale, ours.keys() - fresh.keys()):
        (out / name).unlink()
        del ours[name]
    for name, content in fresh.items():
        write_atomically(str(out / name), [content])
    write_atomically(str(out / _CHECKSUMS), [_entry(*file) + b"\n" for file in ours.items()])
