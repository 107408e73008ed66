"""Fetch the papers' corpora from their pinned public repositories, and convert them."""

import subprocess
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from html import unescape
from pathlib import Path

import msgspec

from corank_tools.core.errors import InputError, blame
from corank_tools.core.records import Record
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.core.stream.sinks import write_atomically

_EMPTY_SLOT = "n/a"
# Four translations, three edits of each of the first three, and one edit of the fourth.
_URDU_SLOTS = (
    *((family, 0) for family in (1, 2, 3, 4)),
    *((family, edit) for family in (1, 2, 3) for edit in (1, 2, 3)),
    (4, 1),
)

MANIFEST = Path(__file__).with_name("corpora.toml")


def _split(data: bytes) -> list[str]:
    return [line.strip() for line in data.decode().removesuffix("\n").split("\n")]


def _lines(path: Path) -> list[str]:
    with blame(path):
        return _split(path.read_bytes())


def urdu(repository: Path) -> Iterator[Record]:
    """Zaidan and Callison-Burch (2011). Workers are renumbered in order of first appearance."""
    translators: dict[str, str] = {}
    editors: dict[str, str] = {}
    for number in range(1, len(list(repository.glob("Data/data*.txt"))) + 1):
        path = repository / f"Data/data{number}.txt"
        lines = _lines(path)
        slots = list(zip(lines[18::5], lines[19::5]))  # a worker and a text in every five lines
        if len(slots) != len(_URDU_SLOTS):
            raise InputError(f"{path}: expected {len(_URDU_SLOTS)} slots, found {len(slots)}")
        candidates: dict[str, Record] = {}
        for (family, edit), (worker, text) in zip(_URDU_SLOTS, slots):
            original = f"t{family}"
            if text in (_EMPTY_SLOT, "") or (edit and original not in candidates):
                continue
            if edit:
                candidates[f"{original}.e{edit}"] = {
                    "text": text,
                    "translator": candidates[original]["translator"],
                    "editor": editors.setdefault(worker, f"E{len(editors) + 1:03}"),
                    "edit_of": original,
                }
            else:
                name = translators.setdefault(worker, f"T{len(translators) + 1:02}")
                candidates[original] = {"text": text, "translator": name}
        yield {
            "id": lines[0],
            "source": _lines(repository / f"Source/source{number}.txt")[0],
            "target_lang": "en",
            "references": lines[2:18:4],
            "candidates": [{"id": name, **candidate} for name, candidate in candidates.items()],
        }


def wmt12(repository: Path) -> Iterator[Record]:
    """The WMT 2012 quality estimation task (Callison-Burch et al. 2012)."""

    def member(archive: str, name: str) -> list[str]:
        path = repository / f"{archive}.tar.gz"
        with blame(path), tarfile.open(path) as tar:
            file = tar.extractfile(f"{archive}/{name}")
            return _split(file.read() if file else b"")

    for split, archive in (("train", "training_set"), ("test", "test_set")):
        notes = f"{archive}_annotations"
        columns = (
            member(archive, "source.eng"),
            member(archive, "target_system.spa"),
            member(notes, "target_postedited.spa"),
            member(notes, "target_reference.spa"),
            member(notes, "target_system.effort"),
        )
        rows = zip(*columns, strict=True)
        for number, (source, mt, post_edit, reference, effort) in enumerate(rows, 1):
            yield {
                "id": f"{split}-{number}",
                "source": source,
                "mt": mt,
                "post_edit": post_edit,
                "references": [reference],
                "split": split,
                "effort": float(effort),
                "target_lang": "es",
            }


def potet(post_edits: Path, references: Path) -> Iterator[Record]:
    """Potet et al. (2012). The references are kept elsewhere, beside another copy of the MT."""
    documents = references / "python/discourse/data/docs"
    lines = zip(_lines(documents / "potet.moses"), _lines(documents / "potet.ref"), strict=True)
    copies = [(mt, reference) for mt, reference in lines if mt and not mt.startswith("# lang=")]
    names = ("src-ref-all.fr", "tgt-mt-all.en", "tgt-pe-all.en")
    rows = list(zip(*(_lines(post_edits / "input_data" / name) for name in names), strict=True))
    partner = _align([mt for _, mt, _ in rows], [mt for mt, _ in copies])
    for index, (source, mt, post_edit) in enumerate(rows):
        yield {
            "id": str(index + 1),
            "source": source,
            "mt": mt,
            "post_edit": post_edit,
            "references": [unescape(copies[partner[index]][1])] if index in partner else [],
            "target_lang": "en",
        }


def _align(ours: list[str], theirs: list[str]) -> dict[int, int]:
    """Pair lines that have the same letters, and equally long stretches between such lines.

    About 800 lines differ by a word or two between the copies, so the letters alone lose them.
    """
    keys = [["".join(filter(str.isalnum, mt.lower())) for mt in side] for side in (ours, theirs)]
    partner: dict[int, int] = {}
    for _, i, i_end, j, j_end in SequenceMatcher(None, keys[0], keys[1], False).get_opcodes():
        if i_end - i == j_end - j:
            partner.update(zip(range(i, i_end), range(j, j_end)))
    return partner


_CORPORA: dict[str, tuple[Callable[..., Iterator[Record]], list[str]]] = {
    "urdu-en.jsonl": (urdu, ["crowdsourcing-translation"]),
    "wmt12-en-es.jsonl": (wmt12, ["QualityEstimation"]),
    "potet-fr-en.jsonl": (potet, ["WCE-LIG", "CoherenceFramework"]),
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
