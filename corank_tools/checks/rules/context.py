"""What the checks see: a source and its distinct translations."""

from collections.abc import Container
from functools import cached_property
from itertools import combinations, islice
from statistics import median_low

from corank_tools.checks.rules.messages import one_wording
from corank_tools.core.records import Record, field, is_segment
from corank_tools.formats.po.plurals import MANY_NUMBERS
from corank_tools.text.identification import identify
from corank_tools.text.languages import language_of
from corank_tools.text.markup import has_markup, without_tags
from corank_tools.text.metrics._texts import Texts
from corank_tools.text.metrics.overlap import comparable
from corank_tools.text.tokenizers import lowercase_words

UNLIKE, ALIKE = 0.2, 0.4  # in `likeness`
_PANEL = 24
_NOT_WIDE = bytes(set(range(256)) - set(range(0xE3, 0xEE)))


def size_of(text: str) -> int:
    """A length that compares across scripts: a Han character says as much as three letters."""
    if text.isascii():
        return len(text)
    # In UTF-8 these take three bytes from the leads 0xE3 to 0xED, as do kana and Hangul.
    return len(text) + 2 * len(text.encode(errors="replace").translate(None, _NOT_WIDE))


class CheckContext:
    """`tagged_texts` are whole. `texts` are what a reader sees: one wording, without markup."""

    def __init__(self, record: Record, source: str, texts: list[str]) -> None:
        self.record, self.tagged_texts, self.tagged_source = record, texts, source
        self.is_pair = not is_segment(record)  # whose source is checked too
        if has_markup(record):
            source, texts = without_tags(source), list(map(without_tags, texts))
        source = source.strip()
        if "{" in source or any("|" in text for text in (source, *texts)):
            texts, source = (
                [one_wording(text, source) for text in texts],
                one_wording(source, source),
            )
        self.texts, self.source = texts, source
        self.sizes, self.source_size = list(map(size_of, texts)), size_of(source)
        self.spaced = list(map(lowercase_words, texts))  # words, with the punctuation gone
        self.words = list(map(str.split, self.spaced))
        self.source_words = lowercase_words(source).split()
        target = self.target = language_of(record.get("target_lang"))
        stated = self.source_lang = language_of(record.get("source_lang"))
        self.stated_languages = stated.base if stated else None, target.base if target else None
        self._trigrams: dict[int, set[str]] = {}

    def reversed(self) -> "CheckContext":
        """Of a pair: as if the translation were the source."""
        languages = self.record.get("target_lang"), self.record.get("source_lang")
        record = self.record | dict(zip(("source_lang", "target_lang"), languages))
        return CheckContext(record, self.tagged_texts[0], [self.tagged_source])

    @property
    def may_spell_number(self) -> bool:
        """As "one file" does for "%d file", in a catalogue's plural form for only a few numbers."""
        numbers = field(self.record, "plural.numbers", None)
        return type(numbers) is list and len(numbers) < MANY_NUMBERS

    @cached_property
    def source_language(self) -> str | None:
        return self.source_lang.base if self.source_lang else identify(self.source)

    @property
    def is_monolingual(self) -> bool:
        """Whether the records say that the source is in the target's language already."""
        stated = self.source_lang, self.target
        return stated[0] is not None and stated[1] is not None and stated[0][:2] == stated[1][:2]

    def panel(self, without: Container[int]) -> list[int]:
        """The first few other texts. They speak for the rest, so that time grows linearly."""
        others = (i for i, words in enumerate(self.words) if words and i not in without)
        return list(islice(others, _PANEL))

    def likeness_of(self, first: int, second: int) -> float:
        """The F1 of their sets of character trigrams, which inflection hardly lowers."""
        ours, theirs = self._trigrams_of(first), self._trigrams_of(second)
        return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)

    def any_agree(self, places: list[int]) -> bool:
        return any(self.likeness_of(*pair) >= ALIKE for pair in combinations(places, 2))

    def _trigrams_of(self, place: int) -> set[str]:
        if place not in self._trigrams:
            letters = "".join(self.words[place])
            self._trigrams[place] = {letters[i : i + 3] for i in range(len(letters) - 2)}
        return self._trigrams[place]

    @cached_property
    def tokens(self) -> Texts:
        return comparable(self.spaced)

    def usual_size(self, places: list[int]) -> int:
        return median_low(self.sizes[place] for place in places)

    def fits_source(self, place: int) -> bool:
        """Whether it is within twice the source's size, either way, or there is no source."""
        size, wanted = self.sizes[place] + 10, self.source_size + 10
        return not self.source or (size <= 2 * wanted and wanted <= 2 * size)
