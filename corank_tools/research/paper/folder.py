"""The output folder. It may also hold the user's own files, which are never removed."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from corank_tools.core.stream.sinks import write_atomically
from corank_tools.research.paper.pipes import Files

_LEDGER = ".written"  # what earlier runs wrote, in sha256sum's format


def _entry(name: str, content: bytes) -> bytes:
    return f"{sha256(content).hexdigest()}  {name}".encode(errors="replace")


def _written_before(out: Path) -> Files:
    """Only what an earlier run wrote, and nobody has changed since."""
    entries = (out / _LEDGER).read_bytes().splitlines() if (out / _LEDGER).exists() else []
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
    write_atomically(str(out / _LEDGER), [_entry(*file) + b"\n" for file in ours.items()])
