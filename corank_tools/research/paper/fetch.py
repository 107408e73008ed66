"""Fetch the pinned public repositories and convert their corpora."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from corank_tools.core.errors import InputError, blame
from corank_tools.core.records import Record
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.core.stream.sinks import write_atomically
from corank_tools.research.paper import corpora

MANIFEST = Path(__file__).with_name("corpora.toml")
_CORPORA: dict[str, tuple[Callable[..., Iterator[Record]], list[str]]] = {
    "urdu-en.jsonl": (corpora.urdu, ["crowdsourcing-translation"]),
    "wmt12-en-es.jsonl": (corpora.wmt12, ["QualityEstimation"]),
    "potet-fr-en.jsonl": (corpora.potet, ["WCE-LIG", "CoherenceFramework"]),
}


class Repository(msgspec.Struct):
    url: str
    commit: str
    paths: list[str]

    def check_out(self, folder: Path) -> Path:
        """Only `paths` of only `commit` are downloaded: two of the repositories are large."""
        folder.mkdir()
        for step in (
            ["init"],
            ["remote", "add", "--", "origin", self.url],
            ["sparse-checkout", "set", "--no-cone", "--", *self.paths],
            ["fetch", "--depth=1", "--filter=blob:none", "--", "origin", self.commit],
            ["-c", "core.autocrlf=false", "checkout", "FETCH_HEAD"],
        ):
            with blame("git"):
                done = subprocess.run(["git", *step], cwd=folder, capture_output=True, text=True)
            if done.returncode:
                raise InputError(f"{self.url}: {' '.join(done.stderr.split())}")
        return folder


def build_corpora(manifest: Path, out: Path) -> Iterator[str]:
    """Write each corpus to `out`, and say what became of it."""
    try:
        with blame(manifest):
            text = manifest.read_text("utf-8-sig")
        repositories = msgspec.toml.decode(text, type=dict[str, Repository])
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        raise InputError(f"{manifest}: {error}") from error
    with blame(out):
        out.mkdir(parents=True, exist_ok=True)
    for name, (convert, needs) in _CORPORA.items():
        if not repositories.keys() >= set(needs):
            yield f"skipped {name}: the manifest must list {' and '.join(needs)}"
            continue
        with tempfile.TemporaryDirectory() as scratch:
            folders = [repositories[need].check_out(Path(scratch, need)) for need in needs]
            lines = [encode_line(record) for record in convert(*folders)]
        if not lines:
            raise InputError(f"{manifest}: the paths listed for {needs[0]} hold no corpus")
        write_atomically(str(out / name), lines)
        yield f"wrote {out / name}: {len(lines):,} records"
