"""How a check is declared, and what it sees: a source and its distinct translations."""

from collections.abc import Callable, Container, Iterable
from itertools import combinations, islice
from statistics import median_low

import msgspec

from corank_tools.checks.rules.messages import one_wording
from corank_tools.core.records import Record, field
from corank_tools.formats.po.plurals import MANY_NUMBERS
from corank_tools.text._scan import Scan
from corank_tools.text.identification import identify
from corank_tools.text.languages import language_of
from corank_tools.text.markup import has_markup, without_tags
from corank_tools.text.signs import scan, sign
from corank_tools.text.tokenizers import lowercase_words

_ALIKE = 0.4  # the least `likeness_of` two texts that say much the same
_PANEL = 24
_WORDINGS = sign("[{|]")


class CheckContext:
    """`tagged_texts` are whole. `texts` are what a reader sees: one wording, without markup.

    `signs` are those of any text, in either form.
    """

    def __init__(self, record: Record, source: str, texts: list[str]) -> None:
        self.record, self.tagged_source, self.tagged_texts = record, source, texts
        self.is_pair = "candidates" not in record  # whose source is checked too
        self.target = language_of(record.get("target_lang"))
        self.source_lang = language_of(record.get("source_lang"))
        self.signs = self.source_signs = 0
        # Filled on demand. A cached_property would make every attribute slower to read.
        self._words: list[list[str]] | None = None
        self._source_words: list[str] | None = None
        self._trigrams: dict[int, set[str]] = {}
        self._read(source, texts)
        if has_markup(record):
            self._read(without_tags(source).strip(), list(map(without_tags, texts)))
        elif source != source.strip():
            self._read(source.strip(), texts)
        if (self.signs | self.source_signs) & _WORDINGS:
            source = self.source
            self._read(one_wording(source, source), [one_wording(x, source) for x in self.texts])

    def _read(self, source: str, texts: list[str]) -> None:
        self.source, self.source_scan = source, scan(source)
        self.source_signs |= self.source_scan.signs
        self.texts, self.scans = texts, list(map(scan, texts))
        for each in self.scans:
            self.signs |= each.signs

    @property
    def words(self) -> list[list[str]]:
        """Each text's words, in lower case and without punctuation."""
        if self._words is None:
            self._words = [lowercase_words(text).split() for text in self.texts]
        return self._words

    @property
    def source_words(self) -> list[str]:
        if self._source_words is None:
            self._source_words = lowercase_words(self.source).split()
        return self._source_words

    @property
    def stated_languages(self) -> tuple[str | None, str | None]:
        source, target = self.source_lang, self.target
        return source.base if source else None, target.base if target else None

    def reversed(self) -> "CheckContext":
        """A pair's context with its source and translation swapped."""
        languages = self.record.get("target_lang"), self.record.get("source_lang")
        record = self.record | dict(zip(("source_lang", "target_lang"), languages))
        return CheckContext(record, self.tagged_texts[0], [self.tagged_source])

    @property
    def may_spell_number(self) -> bool:
        """Whether this plural form is for so few numbers that "%d file" may become "one file"."""
        numbers = field(self.record, "plural.numbers", None)
        return type(numbers) is list and len(numbers) < MANY_NUMBERS

    @property
    def source_language(self) -> str | None:
        return self.source_lang.base if self.source_lang else identify(self.source)

    @property
    def is_monolingual(self) -> bool:
        """Whether the records say that the source is in the target's language already."""
        source, target = self.source_lang, self.target
        return bool(source and target and source[:2] == target[:2])

    def panel(self, without: Container[int]) -> list[int]:
        """A sample of the other texts, the first few, so that time grows linearly."""
        others = (i for i, words in enumerate(self.words) if words and i not in without)
        return list(islice(others, _PANEL))

    def likeness_of(self, first: int, second: int) -> float:
        """The F1 of their sets of character trigrams, which inflection hardly lowers."""
        ours, theirs = self._trigrams_of(first), self._trigrams_of(second)
        return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)

    def is_like_any(self, index: int, others: list[int]) -> bool:
        return any(self.likeness_of(index, other) >= _ALIKE for other in others)

    def any_agree(self, indices: list[int]) -> bool:
        return any(self.likeness_of(*pair) >= _ALIKE for pair in combinations(indices, 2))

    def _trigrams_of(self, index: int) -> set[str]:
        if index not in self._trigrams:
            letters = "".join(self.words[index])
            self._trigrams[index] = {letters[i : i + 3] for i in range(len(letters) - 2)}
        return self._trigrams[index]

    def usual_size(self, indices: list[int]) -> int:
        return median_low(self.scans[index].size for index in indices)

    def fits_source(self, index: int) -> bool:
        """Whether the text has between half and twice the source's size, or there is no source."""
        size, wanted = self.scans[index].size + 10, self.source_scan.size + 10
        return not self.source or (size <= 2 * wanted and wanted <= 2 * size)


class Check(msgspec.Struct, frozen=True):
    """Declare one in any module of this folder, and every command runs it."""

    name: str  # of the fault
    description: str  # for users; it follows "the text"
    order: int  # among a text's faults
    rule: Callable[[CheckContext], Iterable[int]]  # yields the index of each text with the fault
    # The rule runs if this is true of any text's scan. It is for speed, and must hide no fault.
    trigger: Callable[[CheckContext, Scan], object] = lambda context, text: True
    may_be_meant: bool = False  # a person may intend it, so in a post-edit it is only a warning
    is_monolingual: bool = False  # it also applies to a source with no translation
    details: Callable[[CheckContext], Iterable[tuple[int, str]]] | None = None  # what was lost
