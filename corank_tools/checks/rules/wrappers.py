"""Wrappers: what a language model puts round its translation, and the source does not have.

The checks call a text with a wrapper chatter, and ``mt-check --repair`` takes the wrapper off.
Each rule gives what is inside, or None.
"""

import json
import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from corank_tools.checks.rules import phrases
from corank_tools.checks.rules.lengths import ends_a_sentence, sentences_in
from corank_tools.checks.rules.phrases import speaks_of_translating
from corank_tools.text._scan import size_of
from corank_tools.text.identification import identify
from corank_tools.text.languages import language_names, name_of_language
from corank_tools.text.punctuation import conventions_of
from corank_tools.text.signs import scan, sign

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
_SCAFFOLD, _LINE = sign("[<\\[`{◁]"), sign("\n")
_LOOKAROUND = re.compile(r"\(\?.*?\)")
_COLON = sign(r":[^\d/]", "：")
_TRANSLATING = sign(*_LOOKAROUND.sub("", phrases.TRANSLATING).split("|"))
_FINAL_BRACKET = sign(*(rf"[)）\]]{end}" for end in ("$", r"\W$", r"\W\W$", r"\W\W\s")))
_NOTE = sign(*_NOTE_IN_LINE.pattern.split("|"))
WRAPPER = _SCAFFOLD | _LINE | _COLON | _TRANSLATING | _FINAL_BRACKET | _NOTE
QUOTED = sign(rf"\s[{''.join(_QUOTES)}*]")
_LABEL_WORDS, _LABEL_SIZE = 3, 30
_LEAST_REST, _WHOLE_REST = 0.5, 0.9  # of the source's size
_MOST_LAYERS, _NOTE_CHARACTERS = 50, 410


class Original(Struct, frozen=True):
    """What was to be translated. The languages are base codes."""

    source: str
    source_lang: str | None = None
    target_lang: str | None = None
    candidates: Sequence[str] = ()  # all the segment's texts


def _after_reasoning(text: str, original: Original) -> str | None:
    ends = [end for end in _END_OF_THOUGHT.finditer(text) if end[0] not in original.source]
    return text[ends[-1].end() :] if ends else None


def _between_special_tokens(text: str, original: Original) -> str | None:
    if (first := _FIRST_TOKEN.match(text)) and first[0] not in original.source:
        return text[first.end() :]
    last = _LAST_TOKEN.search(text, max(0, len(text) - 40))
    if last is None or last[0] in original.source or (last[0] == "</s>" and "<s>" in text):
        return None
    while text.endswith(last[0]):  # padding repeats
        text = text.removesuffix(last[0]).rstrip()
    return text


def _in_element(text: str, original: Original) -> str | None:
    found = _ELEMENT.fullmatch(text)
    return found[2] if found and f"<{found[1]}".lower() not in original.source.lower() else None


def _in_fence(text: str, original: Original) -> str | None:
    found = _FENCE.fullmatch(text)
    return found[1] if found and "```" not in original.source + found[1] else None


def _in_json(text: str, original: Original) -> str | None:
    """An object with one text, or with one that its key calls the translation."""
    if text[0] != "{" or original.source.lstrip().startswith("{"):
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


def _is_enough(rest: str, original: Original) -> bool:
    """Whether it could be the whole translation."""
    return size_of(rest) >= _LEAST_REST * size_of(original.source)


def _is_complete(rest: str, original: Original) -> bool:
    """Whether it has as many whole sentences as the source."""
    return ends_a_sentence(rest) and len(sentences_in(rest)) >= len(sentences_in(original.source))


def _is_surplus(part: str, rest: str, original: Original) -> bool:
    """Whether the rest is whole without this part, by its size or by its sentences."""
    if not original.source or not _is_enough(rest, original):
        return False
    is_oversized = size_of(rest) + size_of(part) / 2 > size_of(original.source)
    return is_oversized or _is_complete(rest, original)


def _names_the_target(label: str, rest: str, original: Original) -> bool:
    """ "German" or "Deutsch", unless the source speaks of that language too."""
    label = label.removeprefix("in ").partition(" (")[0]
    if len(label.split()) > _LABEL_WORDS:
        return False
    target, source = original.target_lang or identify(rest), original.source.lower()
    languages = ("en", target, original.source_lang or identify(original.source))
    names = {name for language in languages if (name := name_of_language(target, language))}
    if not (label in names if target else label in language_names("en")):
        return False
    return not any(name[:5] in source for name in {label, *names})


def _is_heading(head: str, rest: str, original: Original) -> bool:
    head = head.lower().strip(_DECORATION)
    is_presenting = phrases.PRESENTING.search(head)
    if speaks_of_translating(head, original.source):
        is_label = len(head.split()) <= _LABEL_WORDS and size_of(head) <= _LABEL_SIZE
        is_reply = _ASSENT.match(head) or not language_names("en").isdisjoint(head.split())
        # A word or two alone, as in "Translation:", can hardly be a part of the sentence.
        is_apart = len(head.split()) < _LABEL_WORDS or _is_surplus(head, rest, original)
        return bool(is_presenting or ((is_label or is_reply) and is_apart))
    if not original.source:
        return False
    if phrases.ANSWER_LABEL.fullmatch(head):
        return head not in original.source.lower() and _is_surplus(head, rest, original)
    if is_presenting and not phrases.PRESENTING.search(original.source.lower()):
        languages = language_names("en").intersection(head.split())
        is_clear = languages or _ASSENT.match(head) or is_presenting[0] == head
        return bool(is_clear) and _is_surplus(head, rest, original)
    return _names_the_target(head, rest, original)


def _assent_in(text: str) -> str:
    """The "Certainly!" that it opens with, if any."""
    return found[0] if (found := _ASSENT.match(text)) else ""


def _after_heading(text: str, original: Original) -> str | None:
    if len(BREAK.findall(text)) <= len(BREAK.findall(original.source.strip())):
        return None
    for start in dict.fromkeys((len(_assent_in(text)), 0)):
        if head := _HEAD.match(text, start):
            rest = text[head.end() :]
            if _is_enough(rest, original) and _is_heading(text[: head.end(1)], rest, original):
                return rest
    return None


def _after_assent(text: str, original: Original) -> str | None:
    """A line of nothing but "Certainly!", before a whole translation."""
    source, assent = original.source, _assent_in(text)
    if "\n\n" not in assent or "\n" in source.strip() or _assent_in(source):
        return None
    rest = text.removeprefix(assent)
    return rest if source and _is_enough(rest, original) and _is_complete(rest, original) else None


def _after_announcement(text: str, original: Original) -> str | None:
    """ "Here is the translation." needs no colon."""
    if sentence := _FIRST_SENTENCE.match(text, len(_assent_in(text))):
        words, rest = sentence[1].lower(), text[sentence.end() :]
        if phrases.PRESENTING.match(words) and speaks_of_translating(words, original.source):
            return rest if _is_enough(rest, original) else None
    return None


def _is_note(part: str, original: Original) -> bool:
    part, source = part.lower().lstrip(_DECORATION + "※"), original.source.lower()
    if phrases.NOTE_LABEL.match(part):
        return not phrases.NOTE_LABEL.search(source)
    if phrases.SIGNING_OFF.match(part):
        return not phrases.SIGNING_OFF.search(source)
    # Catalogues add where to report a mistake in the translation, and mean it to be shown.
    has_address = "@" in part or "://" in part
    return not has_address and speaks_of_translating(part[:60], original.source)


def _before_note(text: str, original: Original) -> str | None:
    source_lines = len(_LINE_BREAKS.findall(original.source.strip()))
    for gap in list(_LINE_BREAKS.finditer(text))[source_lines:][:_MOST_LAYERS]:
        rest, note = text[: gap.start()], text[gap.end() :]
        if _is_note(note, original) and _is_surplus(note, rest, original):
            return rest
    return None


def _before_note_in_brackets(text: str, original: Original) -> str | None:
    if _LAST_BRACKETS.search(original.source[-_NOTE_CHARACTERS:].strip()):
        return None
    last = _LAST_BRACKETS.search(text, max(0, len(text) - _NOTE_CHARACTERS))
    if last is None or not _is_note(last[1], original):
        return None
    rest = text[: last.start()]
    return rest if _is_surplus(last[0], rest, original) else None


def _before_last_sentences(text: str, original: Original) -> str | None:
    """A note on the same line, which must come after as many sentences as the source has."""
    if not original.source or not _NOTE_IN_LINE.search(text):
        return None
    sentences = sentences_in(text)
    for count in range(len(sentences_in(original.source)), min(len(sentences), _MOST_LAYERS)):
        rest, note = "".join(sentences[:count]), "".join(sentences[count:])
        is_whole = size_of(rest) >= _WHOLE_REST * size_of(original.source)
        if is_whole and _NOTE_IN_LINE.match(note) and _is_note(note, original):
            return rest
    return None


def _in_quotes(text: str, original: Original) -> str | None:
    """Also in bold type. If the source has a quotation, the marks may translate its marks."""
    source, inner = original.source, text[1:-1]
    if len(text) > 4 and text.startswith("**") and text.endswith("**") and text.count("*") == 4:
        return text[2:-2] if source and "*" not in source else None
    if text[-1] not in _QUOTES.get(text[0], "") or text[0] in inner or text[-1] in inner:
        return None
    return inner if source and not _ANY_QUOTE.search(source) else None


_Rule = Callable[[str, Original], str | None]
_CHATTER: dict[_Rule, int] = {  # with the signs that each needs
    _after_reasoning: _SCAFFOLD,
    _between_special_tokens: _SCAFFOLD,
    _in_element: _SCAFFOLD,
    _in_fence: _SCAFFOLD,
    _in_json: _SCAFFOLD,
    _after_heading: _COLON | _LINE,
    _after_assent: _LINE,
    _after_announcement: _TRANSLATING,
    _before_note: _LINE,
    _before_note_in_brackets: _FINAL_BRACKET,
    _before_last_sentences: _NOTE,
}


def _inside(text: str, original: Original, rules: dict[_Rule, int]) -> str | None:
    """A text that is nothing but a wrapper has no inside."""
    bare, signs = text.strip(), scan(text).signs
    for rule, needed in rules.items() if bare else ():
        if signs & needed and (inner := rule(bare, original)) and not inner.isspace():
            return inner.strip()
    return None


def has_chatter(text: str, original: Original) -> bool:
    """Quotation marks are no fault, since people add them too."""
    marks = SCAFFOLDING.findall(text) if scan(text).signs & _SCAFFOLD else ()
    is_scaffolded = any(mark not in original.source for mark in marks)
    return is_scaffolded or _inside(text, original, _CHATTER) is not None


def _may_be_quoted_on_purpose(text: str, original: Original) -> bool:
    """Translators quote a name or a field, and a sentence from within a longer quotation."""
    bare = text.strip()
    if bare[:1] not in _QUOTES:
        return False
    are_all_quoted = all(x.lstrip().startswith((*_QUOTES, "*")) for x in original.candidates)
    if bare[0] not in "\"'":
        return are_all_quoted or not ends_a_sentence(original.source)
    return are_all_quoted and '""' in conventions_of(original.target_lang).quotes


def unwrapped(text: str, original: Original, was_wrapped: bool = False) -> str | None:
    """Without its outermost wrapper, if it has one."""
    keeps_quotes = not was_wrapped and _may_be_quoted_on_purpose(text, original)
    return _inside(text, original, _CHATTER if keeps_quotes else _CHATTER | {_in_quotes: QUOTED})
