"""Run every check on a segment's candidates, or on a pair's translation."""

from collections.abc import Callable, Collection, Iterator

from corank_tools.markup import tag_remover
from corank_tools.records import Record, is_usable
from corank_tools.sameness import canonical
from corank_tools.signals.checks import chatter, language, placeholders, runaway
from corank_tools.signals.checks.exhibit import Exhibit
from corank_tools.stream.lockstep import Steps, finished

CHECKS: dict[str, Callable[[Exhibit], Iterator[int]]] = {
    "copies-source": language.copies_source,
    "wrong-language": language.wrong_language,
    "chatter": chatter.chatter,
    "loops": runaway.loops,
    "placeholders": placeholders.placeholders,
    "too-long": runaway.too_long,
    "empty": runaway.empty,
}

Faults = dict[int, list[str]]  # by the place of each text that has any
Strays = dict[int, str]  # the digests of the texts that are unlike all their rivals, by place


class Inspection:
    """Each distinct text is checked once, so a repeated one does not vouch for itself."""

    def __init__(self, record: Record, texts: list[str]) -> None:
        """`texts` are as the record has them."""
        self._texts = list(map(canonical, texts))
        self._distinct = [text for text in dict.fromkeys(self._texts) if is_usable(text)]
        source = runaway.within_limit(canonical(record.get("source") or "")).strip()
        kept = list(map(runaway.within_limit, self._distinct))
        self._past_limit = [
            place for place, text in enumerate(kept) if text is not self._distinct[place]
        ]
        languages = record.get("source_lang"), record.get("target_lang")
        self._exhibit = Exhibit(kept, source, *languages, tag_remover(record))

    def faults(self) -> Faults:
        return finished(self.checking())

    def checking(self) -> Steps[Faults]:
        found: dict[str, list[str]] = {
            text: ["empty"] for text in self._texts if not is_usable(text)
        }
        for name, check in CHECKS.items() if self._distinct else ():
            yield
            for place in {*check(self._exhibit), *(self._past_limit if name == "too-long" else ())}:
                found.setdefault(self._distinct[place], []).append(name)
        return {place: found[text] for place, text in enumerate(self._texts) if text in found}

    def strays(self) -> Strays:
        found = {self._distinct[i]: digest for i, digest in chatter.strays(self._exhibit).items()}
        return {place: found[text] for place, text in enumerate(self._texts) if text in found}


def with_stock_answers(faults: Faults, strays: Strays, known: Collection[str]) -> Faults:
    """A stray that was given for many sources is chatter, whatever its wording."""
    return {place: ["chatter"] for place, digest in strays.items() if digest in known} | faults


def write_faults(item: Record, faults: list[str] | None) -> None:
    """On a candidate or a pair, in place of any from an earlier run."""
    if faults:
        item["faults"] = faults.copy()
    elif type(stale := item.get("faults")) is list and all(str(name) in CHECKS for name in stale):
        del item["faults"]
