"""What a language model puts round its translation. Nothing that the source has too is one.

The checks call a text with a wrapper chatter, and ``mt-check --repair`` takes the wrapper off.
Each rule gives what is inside, or None.
"""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from corank_tools.checks.rules import phrases
from corank_tools.checks.rules.context import size_of
from corank_tools.checks.rules.lengths import ends_a_sentence, sentences_in
from corank_tools.text.identification import identify
from corank_tools.text.locales import language_names, name_of_language
from corank_tools.text.punctuation import conventions_of

_THOUGHT = r"(?:think|thinking|thought|reasoning|analysis|scratchpad|reflection)"
_END_OF_THOUGHT = re.compile(
    rf"</{_THOUGHT}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>", re.I
)
_TOKEN = r"<[|｜][\w▁ ]{1,30}[|｜]>|<(?:end_of_turn|start_of_turn|eos|bos|pad)>|\[/?INST\]"
_FIRST_TOKEN = re.compile(rf"(?:{_TOKEN})(?:(?:assistant|model)\n)?|<s>(?!.*</s>.)", re.S)
_LAST_TOKEN = re.compile(rf"(?:{_TOKEN}|</s>)\Z")
SCAFFOLDING = re.compile(rf"{_TOKEN}|(?i:</?{_THOUGHT}>|\[/?THINK\])|◁/?think▷|```")
_ANSWER_NAME = r"(?:\w*translat\w*|(?:final_?)?answer|output|result|response|target\w*|text)"
_ELEMENT = re.compile(rf"<({_ANSWER_NAME})(?:\s[^<>]*)?>(.*)</\1>", re.S | re.I)
_FENCE = re.compile(r"```(?:[\w-]*[ \t]*\r?\n)?(.*?)```", re.S)
_QUOTES = {'"': '"', "“": "”", "„": "“”", "«": "»", "»": "«", "「": "」", "'": "'", "‘": "’"}
_ANY_QUOTE = re.compile(r"""["“”„«»‹›「」『』《》‘`]|(?<!\w)['’]|['’](?!\w)|&quot;|^\s*[-–—―]""")
# A colon that is not in a time or an address, or the end of a line.
BREAK = re.compile(r":(?![\d/])|：|\n\s*")
_HEAD = re.compile(r"([^\n:：]{1,120}?)(?:[:：](?![\d/])[*_]*|\n)\s*")
_FIRST_SENTENCE = re.compile(r"([^\n:：.。]{1,120})(?:\.\s+|。)")
_ASSENT = re.compile(rf"(?:{phrases.ASSENT})\s?[!,.，、。！]\s*", re.I)
_LINE_BREAKS = re.compile(r"\n\s*(?:[-*_]{3,}\s*\n\s*)?")
_LAST_BRACKETS = re.compile(r"[(（\[]([^()（）\[\]]{1,400})[)）\]]\W{0,2}\Z")
_NOTE_IN_LINE = re.compile("Note:|Explanation:|Let me know if you|I hope this helps")
_DECORATION = " \t\r\n*_#>([（【)]）】.。"
# Its first character is in one set, which a search finds quickly.
_MAY_BE_WRAPPED = re.compile(
    r"[<\[`{：\n◁:)）](?:(?<![:)）])|(?<=:)(?![\d/])|(?<=[)）])\W{0,2}\s*$)"
)
_OPENS_AS_CHATTER = re.compile(f"{_ASSENT.pattern}|{phrases.PRESENTING.pattern}")
_OPENERS = frozenset({*_QUOTES, "*"})
_ASSENT_CHARACTERS = 20
_LABEL_WORDS, _LABEL_SIZE = 3, 30
_LEAST_REST, _WHOLE_REST = 0.5, 0.9  # of the source's size
_MOST_LAYERS = 50


class Task(NamedTuple):
    """What was to be translated. The languages are base codes."""

    source: str
    source_lang: str | None = None
    target_lang: str | None = None
    has_plain_rival: bool = False  # another candidate is not in quotation marks


def _after_reasoning(text: str, task: Task) -> str | None:
    ends = [end for end in _END_OF_THOUGHT.finditer(text) if end[0] not in task.source]
    return text[ends[-1].end() :] if ends else None


def _between_special_tokens(text: str, task: Task) -> str | None:
    if (first := _FIRST_TOKEN.match(text)) and first[0] not in task.source:
        return text[first.end() :]
    last = _LAST_TOKEN.search(text, max(0, len(text) - 40))
    if last is None or last[0] in task.source or (last[0] == "</s>" and "<s>" in text):
        return None
    while text.endswith(last[0]):  # padding repeats
        text = text.removesuffix(last[0]).rstrip()
    return text


def _in_element(text: str, task: Task) -> str | None:
    found = _ELEMENT.fullmatch(text)
    return found[2] if found and f"<{found[1]}".lower() not in task.source.lower() else None


def _in_fence(text: str, task: Task) -> str | None:
    found = _FENCE.fullmatch(text)
    return found[1] if found and "```" not in task.source + found[1] else None


def _in_json(text: str, task: Task) -> str | None:
    """An object with one text, or with one that its key calls the translation."""
    if text[0] != "{" or task.source.lstrip().startswith("{"):
        return None
    try:
        fields = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None
    texts = {key: value for key, value in fields.items() if type(value) is str}
    named = [
        key for key in texts if re.fullmatch(_ANSWER_NAME, key, re.I) and "lang" not in key.lower()
    ]
    best = [key for key in named if "translat" in key.lower() and "note" not in key.lower()]
    keys = best or named or list(fields)
    inner = texts.get(keys[0]) if len(keys) == 1 else None
    return inner if inner and not re.search("[\ud800-\udfff]", inner) else None


def _is_enough(rest: str, task: Task) -> bool:
    """Whether it could be the whole translation."""
    return size_of(rest) >= _LEAST_REST * size_of(task.source)


def _has_more_breaks(text: str, task: Task) -> bool:
    return len(BREAK.findall(text)) > len(BREAK.findall(task.source.strip()))


def _is_new_talk_of_translating(part: str, task: Task) -> bool:
    is_about_it = phrases.ABOUT_TRANSLATING.search(part)
    return bool(is_about_it) and not phrases.AKIN_TO_TRANSLATING.search(task.source.lower())


def _is_surplus(part: str, rest: str, task: Task) -> bool:
    """Whether the rest is whole without this part, by its size or by its sentences."""
    if not task.source or not _is_enough(rest, task):
        return False
    if size_of(rest) + size_of(part) / 2 > size_of(task.source):
        return True
    return ends_a_sentence(rest) and len(sentences_in(rest)) >= len(sentences_in(task.source))


def _names_the_target(label: str, rest: str, task: Task) -> bool:
    """ "German" or "Deutsch", unless the source speaks of that language too."""
    label = label.removeprefix("in ").partition(" (")[0]
    if len(label.split()) > _LABEL_WORDS:
        return False
    target, source = task.target_lang or identify(rest), task.source.lower()
    languages = ("en", target, task.source_lang or identify(task.source))
    names = {name for language in languages if (name := name_of_language(target, language))}
    if not (label in names if target else label in language_names("en")):
        return False
    return not any(name[:5] in source for name in {label, *names})


def _is_labelling(head: str, rest: str, task: Task) -> bool:
    """A word or two alone, as in "Translation:", can hardly be a part of the sentence."""
    return len(head.split()) < _LABEL_WORDS or _is_surplus(head, rest, task)


def _is_heading(head: str, rest: str, task: Task) -> bool:
    head = head.lower().strip(_DECORATION)
    is_presenting = phrases.PRESENTING.search(head)
    if _is_new_talk_of_translating(head, task):
        is_label = len(head.split()) <= _LABEL_WORDS and size_of(head) <= _LABEL_SIZE
        is_reply = _ASSENT.match(head) or not language_names("en").isdisjoint(head.split())
        return bool(is_presenting or ((is_label or is_reply) and _is_labelling(head, rest, task)))
    if not task.source:
        return False
    if phrases.ANSWER_LABEL.fullmatch(head):
        return head not in task.source.lower() and _is_surplus(head, rest, task)
    if is_presenting and not phrases.PRESENTING.search(task.source.lower()):
        languages = language_names("en").intersection(head.split())
        is_plain = languages or _ASSENT.match(head) or is_presenting[0] == head
        return bool(is_plain) and _is_surplus(head, rest, task)
    return _names_the_target(head, rest, task)


def _after_preamble(text: str, task: Task) -> str | None:
    assent = _ASSENT.match(text)
    start = assent.end() if assent else 0
    for begin in dict.fromkeys((start, 0)):
        if (head := _HEAD.match(text, begin)) and _has_more_breaks(text, task):
            rest = text[head.end() :]
            if _is_enough(rest, task) and _is_heading(text[: head.end(1)], rest, task):
                return rest
    # A line of nothing but "Certainly!", before a whole translation.
    if assent and "\n\n" in assent[0] and "\n" not in task.source.strip():
        rest = text[start:]
        if ends_a_sentence(rest) and len(sentences_in(rest)) >= len(sentences_in(task.source)):
            is_in_source = _ASSENT.match(task.source) or not _is_surplus(assent[0], rest, task)
            if not is_in_source:
                return rest
    # "Here is the translation." needs no colon.
    if sentence := _FIRST_SENTENCE.match(text, start):
        words, rest = sentence[1].lower(), text[sentence.end() :]
        if phrases.PRESENTING.match(words) and _is_new_talk_of_translating(words, task):
            return rest if _is_enough(rest, task) else None
    return None


def _is_note(part: str, task: Task) -> bool:
    part, source = part.lower().lstrip(_DECORATION + "※"), task.source.lower()
    if phrases.NOTE_LABEL.match(part):
        return not phrases.NOTE_LABEL.search(source)
    if phrases.SIGNING_OFF.match(part):
        return not phrases.SIGNING_OFF.search(source)
    # Catalogues add where to report a mistake in the translation, and mean it to be shown.
    has_address = "@" in part or "://" in part
    return not has_address and _is_new_talk_of_translating(part[:60], task)


def _before_note(text: str, task: Task) -> str | None:
    source_lines = len(_LINE_BREAKS.findall(task.source.strip()))
    for gap in list(_LINE_BREAKS.finditer(text))[source_lines:][:_MOST_LAYERS]:
        rest, note = text[: gap.start()], text[gap.end() :]
        if _is_note(note, task) and _is_surplus(note, rest, task):
            return rest
    last = _LAST_BRACKETS.search(text, max(0, len(text) - 410))
    if last and not _LAST_BRACKETS.search(task.source[-410:].strip()) and _is_note(last[1], task):
        rest = text[: last.start()]
        return rest if _is_surplus(last[0], rest, task) else None
    return None


def _before_last_sentences(text: str, task: Task) -> str | None:
    """A note on the same line, which must come after as many sentences as the source has."""
    if not task.source or not _NOTE_IN_LINE.search(text):
        return None
    sentences = sentences_in(text)
    for count in range(len(sentences_in(task.source)), min(len(sentences), _MOST_LAYERS)):
        rest, note = "".join(sentences[:count]), "".join(sentences[count:])
        is_whole = size_of(rest) >= _WHOLE_REST * size_of(task.source)
        if is_whole and _NOTE_IN_LINE.match(note) and _is_note(note, task):
            return rest
    return None


def _in_quotes(text: str, task: Task) -> str | None:
    """Or in bold type. Where the source has any quotation, these may be part of translating it."""
    if len(text) > 4 and text.startswith("**") and text.endswith("**") and text.count("*") == 4:
        return text[2:-2] if task.source and "*" not in task.source else None
    closers, inner = _QUOTES.get(text[0], ""), text[1:-1]
    if not inner or text[-1] not in closers or not task.source or _ANY_QUOTE.search(task.source):
        return None
    return None if text[0] in inner or text[-1] in inner else inner


_Rule = Callable[[str, Task], str | None]
_CHATTER: tuple[_Rule, ...] = (
    *(_after_reasoning, _between_special_tokens, _in_element, _in_fence, _in_json),
    *(_after_preamble, _before_note, _before_last_sentences),
)


def _inside(text: str, task: Task, rules: tuple[_Rule, ...]) -> str | None:
    """A text that is nothing but a wrapper has no inside."""
    bare = text.strip()
    found = (rule(bare, task) for rule in rules if bare)
    return next((inner.strip() for inner in found if inner and not inner.isspace()), None)


@lru_cache(1)  # the repair and the check both ask
def may_have_chatter(text: str) -> bool:
    """A quick test, which most texts fail."""
    return bool(
        _MAY_BE_WRAPPED.search(text)
        or "Let me know" in text
        or "I hope" in text
        or _OPENS_AS_CHATTER.match(text[: 2 * _ASSENT_CHARACTERS].lower().lstrip())
    )


def opens_with_quote(text: str) -> bool:
    return text.lstrip()[:1] in _OPENERS


def has_chatter(text: str, task: Task) -> bool:
    """Quotes are not chatter: people add them too, so they are no ground for a veto."""
    if not may_have_chatter(text):
        return False
    is_scaffolded = any(mark not in task.source for mark in SCAFFOLDING.findall(text))
    return is_scaffolded or _inside(text, task, _CHATTER) is not None


def _may_be_quoted_on_purpose(text: str, task: Task) -> bool:
    """Translators quote a name or a field, and a sentence from within a longer quotation."""
    bare = text.strip()
    if bare[:1] not in _QUOTES:
        return False
    if bare[0] not in "\"'":
        return not (task.has_plain_rival and ends_a_sentence(task.source))
    return not task.has_plain_rival and '""' in conventions_of(task.target_lang).quotes


def unwrapped(text: str, task: Task, was_wrapped: bool = False) -> str | None:
    """Without its outermost wrapper, if it has one."""
    rules = _CHATTER if may_have_chatter(text) else ()
    if was_wrapped or not _may_be_quoted_on_purpose(text, task):
        rules += (_in_quotes,)
    return _inside(text, task, rules)
