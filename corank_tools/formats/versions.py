"""Join the versions of one job, where each file is one translator's."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

import msgspec

from corank_tools.core.errors import UsageError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.grouping import grouped, merged
from corank_tools.formats.lines import Imported, Located, Note, Reject
from corank_tools.text.languages import best_matches, language_of

Keyed = tuple[str, Located]  # a segment of one version, under the key that it has in all of them
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def translators_of(sources: Sequence[Source]) -> list[str]:
    """The shortest names that tell the files apart: `a` for a.po, or for a/de.po beside b/de.po."""
    paths = [source.name.encode(errors="backslashreplace").decode() for source in sources]
    names = [os.path.basename(path) for path in paths]
    plain = [os.path.splitext(n)[0] if n.endswith(_COMPRESSED) else n for n in names]
    stems = [os.path.splitext(name)[0] for name in plain]
    folders = [os.path.basename(os.path.dirname(path)) for path in paths]
    for choice in (stems, names, folders, paths):
        if all(choice) and len(set(choice)) == len(paths):
            return choice
    raise UsageError("a file is named twice, so it would vote twice")


def with_translator(version: Iterable[Keyed], translator: str) -> Iterator[Keyed]:
    for key, (file, line, record) in version:
        record["candidates"] = [each | {"translator": translator} for each in record["candidates"]]
        yield key, (file, line, record)


def joined(
    versions: Iterable[Iterable[Keyed]],
    reject: Reject,
    note: Note,
    conflict: Callable[[Record, Record], str | None] = lambda *_: None,
) -> Iterator[Imported]:
    """Join in the first version's order. `conflict` names any other field that differs."""
    files, present, total = dict[str, None](), Counter[str](), 0

    def parts() -> Iterator[Keyed]:
        for key, part in chain.from_iterable(versions):
            files[part[0]] = None
            yield key, part

    for group in grouped(parts()):
        first, agreeing = group[0], []
        for part in group:
            both = first.record, part.record
            if what := _conflict(*both) or conflict(*both):
                cause = f"{what} differs from that of the same segment at {first.file}:{first.line}"
                reject(part.file, part.line, cause, msgspec.json.encode(part.record).decode())
                continue
            agreeing.append(part)
            if not first.record.get("target_lang") and part.record.get("target_lang"):
                first.record["target_lang"] = part.record["target_lang"]
        total += 1
        present.update({part.file for part in agreeing if part.record["candidates"]})
        yield from merged(agreeing, note)
    for file in files:
        if lacking := total - present[file]:
            note(f"warning: {file} has no translation of {lacking:,} of the {total:,} segments")


def unless_untouched(pairs: Iterator[Located], note: Note) -> Iterator[Located]:
    """Yield a file's pairs, or only a warning if no text in it was changed or confirmed."""
    waiting = []
    for file, line, pair in pairs:
        waiting.append((file, line, pair))
        if "review" in pair or pair.get("post_edit") != pair.get("mt"):
            yield from waiting
            yield from pairs
            return
    if waiting:
        note(f"warning: {waiting[0][0]}: nothing to import; no text was changed or confirmed")


def _conflict(first: Record, other: Record) -> str | None:
    if squeezed(first.get("source")) != squeezed(other.get("source")):
        return "source"
    one, another = first.get("target_lang"), other.get("target_lang")
    if one == another or type(one) is not str or type(another) is not str:
        return None
    are_known = language_of(one) and language_of(another)
    return "target_lang" if are_known and not best_matches(one, [another]) else None
