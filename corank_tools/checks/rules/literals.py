"""Parts of a program's message that are not words: keys, options, names of code, and links.

Each rule returns what the text has lost, or None. No rule may fault a look-alike in prose.
"""

import re
from collections import Counter

from corank_tools.text.signs import sign
from corank_tools.text.word_lists import word_list

LITERAL = sign(r"\$\d", "--", r"\(\)", r"\]\(", ":[a-z]")
_LONGEST_LABEL = 70
_AS_ASCII = str.maketrans("…’‘“”–—", ".''\"\"--")
# Not "R&D", an entity or a part of an address.
ACCELERATOR = re.compile(r"(?<!&)&(?![\w#]+[;=]|(?<=[A-Z]&)[A-Z])(?=\w)")
_AROUND_AMPERSAND = re.compile(r"([A-Za-z]+)&([A-Za-z]+)")
_UNDERSCORED = re.compile(r"(?<![^\s(\[<>\"'-])([A-Za-z]*)_([A-Za-z]+)(?![\w(=%}]|\.\w)")
_OPTION = re.compile(r"(?<![\w-])--[a-z][a-z\d]+(?:-[a-z\d]+)*(?![\w'’]|-\W)(?<!--\w\w)", re.ASCII)
_FUNCTION = re.compile(r"\b[A-Za-z_]\w+(?=\(\))", re.ASCII)
_NUMBERED = re.compile(r"(?<![\w$])\$([1-9])(?![\w-]|[.,]\d| ?(?:[mb]illion|trillion|bn|m)\b)")
_MONEY = re.compile(r"(?i)[$€£¥]|dol|dól|дол|usd|ドル|美元|달러|دولار|ڈالر")
_AFTER_COLON = re.compile(r"(?<![^\s(\"']):[a-z][a-z_]{2,}\b(?!:)", re.ASCII)
_PROMPT = re.compile(r"[:?>\])] $")
_HAS_OWN_SPACE = "：？）】，。"  # a full-width mark
_COMMON_ZIPF = 3.0


def _whole_and_half(start: str, end: str) -> tuple[float, float]:
    """How common in English they are as one word, and how common the rarer is by itself."""
    if not (english := word_list("en")):
        return 0, 0
    whole, *halves = english.zipfs([word.lower() for word in (start + end, start, end)])
    return whole, min(halves)


def _is_marked_word(found: re.Match[str]) -> bool:
    """As "_Print" and "E_xit" are, but not "file_name"."""
    start, end = found.groups()
    if not start:
        return not end.isupper() or len(end) <= 2
    if (start + end).isupper() or not found.string[0].isupper():
        return False
    whole, half = _whole_and_half(start, end)
    has_two_words = min(len(start), len(end)) > 2 and half > whole
    return whole >= _COMMON_ZIPF and not has_two_words


def splits_a_word(source: str) -> bool:
    """Whether its ampersand is clearly inside one English word, as in "Down&load"."""
    found = _AROUND_AMPERSAND.search(source)
    return bool(found and found[2].islower() and _whole_and_half(*found.groups())[0])


def _means_and(source: str) -> bool:
    """As in "Hook&eye": two common words that do not make one."""
    found = _AROUND_AMPERSAND.search(source)
    if not found or min(map(len, found.groups())) < 3:
        return False
    whole, half = _whole_and_half(*found.groups())
    return not whole and half >= _COMMON_ZIPF


def lost_accelerator(source: str, text: str) -> str | None:
    if len(source) > _LONGEST_LABEL or not source.translate(_AS_ASCII).isascii():
        return None
    source, text = source.replace("&&", "and"), text.replace("&&", "")
    if source.count("&") == 1 and ACCELERATOR.search(source) and "&" not in text:
        return None if _means_and(source) else "lacks the accelerator &"
    found = _UNDERSCORED.search(source) if source.count("_") == 1 and "_" not in text else None
    return "lacks the accelerator _" if found and _is_marked_word(found) else None


def _has_name(name: str, text: str) -> bool:
    return bool(re.search(re.escape(name) + "(?![a-z])", text))


def _identifier(source: str, text: str) -> str | None:
    has_dashes = re.search(r"\w-- |\s--\s", source)  # around a remark, in prose
    for name in (*(() if has_dashes else _OPTION.findall(source)), *_FUNCTION.findall(source)):
        if not _has_name(name.lower() if text.islower() else name, text):
            return f"lacks {name}"
    for name in _AFTER_COLON.findall(source):  # in Laravel, :Name is :name capitalized
        if not _has_name(name, text.lower()):
            return f"lacks {name}"
    return None


def _numbered_variable(source: str, text: str) -> str | None:
    """A price keeps its number or its currency."""
    wanted = _NUMBERED.findall(source)
    if _MONEY.search(re.sub(r"\$\d", "", text)):
        return None
    return next((f"lacks ${digit}" for digit in wanted if digit not in text), None)


def is_prompt(source: str) -> bool:
    return len(source) <= _LONGEST_LABEL and bool(_PROMPT.search(source))


def has_final_space(text: str) -> bool:
    return text[-1:].isspace() or text[-1:] in _HAS_OWN_SPACE


def _link_targets(text: str) -> Counter[str]:
    """A whole address may change, since another language may have a page of its own."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().parseInline(text)[0].children or ()
    targets = [str(each.attrs.get("href") or each.attrs.get("src") or "") for each in tokens]
    paths = [each for each in targets if re.search("[./#%]", each)]
    return Counter("a link" if "://" in each else f"the link to {each}" for each in paths)


def _markdown_link(source: str, text: str) -> str | None:
    lost = _link_targets(source) - _link_targets(text) if "](" in source else ()
    return next((f"lacks {link}" for link in lost), None)


def lost_literal(source: str, text: str) -> str | None:
    rules = _identifier, _numbered_variable, _markdown_link
    return next(filter(None, (rule(source, text) for rule in rules)), None)
