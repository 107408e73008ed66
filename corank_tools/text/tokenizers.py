"""Tokenizers. Each returns its text with white space between the tokens."""

import re
from collections.abc import Callable
from typing import NamedTuple

from corank_tools.text._tokenize import has_unspaced, has_unspaced_run, space_13a, space_words

Tokenizer = Callable[[str], str]

_STOPS = frozenset(".!?")
_ENTITIES = (("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"))
# The characters that tercom's Asian option sets apart. Kana are not among them.
_TERCOM_ASIAN = (
    "([\u2e80-\u2eff\u31c0-\u31ef\u3200-\u4dbf\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f"
    "\u3001\u3002\u3008-\u3011\u3014-\u301f\u30fb\uff61-\uff65．，？：；！＂（）])"
)


def tokenize_13a(text: str, split_unspaced: bool = False) -> str:
    """The tokens of WMT's mteval-v13a, which is sacrebleu's default for BLEU."""
    if "<" in text or "\n" in text or "&" in text:
        text = text.rstrip().replace("<skipped>", "").replace("-\n", "")
        for entity, character in _ENTITIES:
            text = text.replace(entity, character)
    return space_13a(text, split_unspaced)


def tokenize_any_script(text: str) -> str:
    """13a, with Chinese, Japanese, Thai and the like cut into characters."""
    return tokenize_13a(text, True)


def lowercase_words(text: str) -> str:
    """Lowercased words without the punctuation."""
    return space_words(text.lower(), False)


def lowercase_tokens(text: str) -> str:
    """Lowercased words and punctuation marks: the same for tokenized text and raw."""
    return space_words(text.lower(), True)


def split_if_unspaced(texts: list[str]) -> list[str]:
    """Leave texts as they are written, unless their script calls for cutting them all up."""
    if any(map(has_unspaced, texts)):
        return [tokenize_any_script(text) for text in texts]
    return texts


def bleu_tokenizer(name: str, lowercase: bool = False) -> tuple[Tokenizer, str]:
    """One of sacrebleu's BLEU tokenizers, with the name it has in a signature."""
    tokenize: Tokenizer = tokenize_13a
    signature = name
    if name != "13a":
        from sacrebleu.metrics.bleu import BLEU

        theirs = BLEU(tokenize=name).tokenizer
        tokenize, signature = (lambda text: theirs(text.rstrip())), theirs.signature()
    return (lambda text: tokenize(text.lower())) if lowercase else tokenize, signature


class TerOptions(NamedTuple):
    """sacrebleu's TER options, except that `asian_support` works without `normalized`."""

    case_sensitive: bool = False
    normalized: bool = False
    no_punct: bool = False
    asian_support: bool = False
    split_unspaced: bool = False  # kana, Thai and the like too, which tercom leaves whole

    def tokenizers(self) -> tuple[Tokenizer, Tokenizer]:
        """One for the hypothesis and one for the reference."""
        if self.split_unspaced:
            first, second = self._replace(split_unspaced=False).tokenizers()
            return lambda text: _split_unspaced(first(text)), lambda t: _split_unspaced(second(t))
        if not (self.normalized or self.no_punct or self.asian_support):
            plain: Tokenizer = str if self.case_sensitive else str.lower
            return plain, plain
        from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

        tercom = TercomTokenizer(
            self.normalized, self.no_punct, self.asian_support, self.case_sensitive
        )
        splits_here = self.asian_support and not self.normalized

        def tokenize(text: str) -> str:
            return tercom((re.sub(_TERCOM_ASIAN, r" \1 ", text) if splits_here else text).rstrip())

        # sacrebleu tokenizes a reference twice, and normalizing can split more the second time.
        return tokenize, lambda text: tokenize(tokenize(text))


def _split_unspaced(text: str) -> str:
    return " ".join(space_13a(word, True) if has_unspaced(word) else word for word in text.split())


def only_one_is_tokenized(first: str, second: str) -> bool:
    """Whether just one of the texts sets apart its last stop or, failing that, its commas."""
    if first[-1:] in _STOPS and second[-1:] in _STOPS:
        return (first[-2:-1] == " ") != (second[-2:-1] == " ")
    return "," in first and "," in second and (" ," in first) != (" ," in second)


def looks_unsegmented(text: str) -> bool:
    """Whether splitting at white space would make one token of a whole clause."""
    return not text.isascii() and has_unspaced_run(text)


def count_words(text: str) -> int:
    """What stands between spaces, but each character of a script that has none."""
    sizes = ((len(lowercase_words(run).split()), run) for run in text.split())
    return sum(size if has_unspaced(run) else min(size, 1) for size, run in sizes)
