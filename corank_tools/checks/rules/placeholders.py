"""What a translation must carry over as it is: fields, tags, addresses and the like."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from corank_tools.checks.rules import literals
from corank_tools.checks.rules.context import Check, CheckContext
from corank_tools.checks.rules.fields import BRACED, broken_fields, is_program_string
from corank_tools.checks.rules.messages import has_plural_forms, is_fluent, is_icu
from corank_tools.core.constraints import lost_spans
from corank_tools.text.format_strings import POSSIBLE_PRINTF, complaint, guessed_arguments
from corank_tools.text.markup import tag_remover
from corank_tools.text.signs import scan, sign

TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*|\d{1,2})((?:\s[^<>]*)?/?)>", re.ASCII)
# A title or an alt is for people, and is translated.
_FIXED_ATTRIBUTE = re.compile(r"""(?<![\w-])(?:id|href|src)\s*=\s*["']?([^\s"'>]+?)/?(?![^\s"'])""")
# A transcript's <laugh/> is a word for people, and is translated too.
_REMARK = re.compile(r"<[^\W\d]{5,} ?/>")
# Translators link to the same page in their own language.
_LANGUAGE_FOLDER = re.compile(r"(?<=[a-z])/[a-z]{2}(?:[-_][A-Za-z]{2,4})?(?=/)")
_VOID = ("br", "hr", "img", "input", "wbr")
_FIELD_START = re.compile("[%{<$]")
_FIELD, _ACCELERATOR = sign("[{<$]", r"%\S"), sign(r"&\w", "_[a-z]")
_ADDRESS_SIGN, _LINE_BREAK = sign("://", r"www\.", "@"), sign("\n")
_ANY_SIGN = _FIELD | _ACCELERATOR | _ADDRESS_SIGN | _LINE_BREAK | literals.LITERAL | sign(" $")
_FIELDS_READ = frozenset({"flags", "protected", "line"})
ADDRESS = re.compile(
    r"(?:\b(?:https?|ftp)://|\bwww\.)[\w./?#=&%+~:@-]*[\w/]|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]*\w",
    re.ASCII,
)


class TagInText(NamedTuple):
    name: str
    closes: bool
    is_paired: bool
    attributes: tuple[str, ...]


def tags_in(text: str) -> Iterator[TagInText]:
    """Not a key such as <Enter>, which is never closed and may well be translated."""
    found = [(bool(slash), name.lower(), rest) for slash, name, rest in TAG.findall(text)]
    closed = {name for closes, name, _ in found if closes}
    for closes, name, rest in found:
        is_lone = name in _VOID or rest.endswith("/")
        if name in closed or is_lone or "=" in rest:
            # A value that is a format field may be numbered, and is checked as a field.
            values = (value for value in _FIXED_ATTRIBUTE.findall(rest) if "%" not in value[:2])
            attributes = tuple(sorted(_LANGUAGE_FOLDER.sub("", value) for value in values))
            yield TagInText(name, closes, name in closed and not is_lone, attributes)


def _is_well_nested(tags: list[TagInText]) -> bool:
    opened: list[str] = []
    for tag in tags:
        if tag.is_paired and not tag.closes:
            opened.append(tag.name)
        elif tag.is_paired and (not opened or opened.pop() != tag.name):
            return False
    return not opened


def keeps_tags(source: str, text: str) -> bool:
    if "<" not in source or not (wanted := list(tags_in(source))):
        return True
    if len(_REMARK.findall(source)) == len(_REMARK.findall(text)) > 0:
        wanted, text = list(tags_in(_REMARK.sub("", source))), _REMARK.sub("", text)
    found = list(tags_in(text))
    is_nested_as_well = _is_well_nested(found) or not _is_well_nested(wanted)
    return Counter(found) == Counter(wanted) and is_nested_as_well


def without_placeholders(text: str) -> str:
    for pattern in (TAG, BRACED, POSSIBLE_PRINTF) if scan(text).signs & _FIELD else ():
        text = pattern.sub(" ", text)
    return text


def broken_placeholders(context: CheckContext) -> Iterator[tuple[int, str]]:
    """The index of each text that has this fault, with what it has lost."""
    signs = context.source_signs
    for index, text in enumerate(context.tagged_texts):
        if detail := _broken_placeholder(context, text):
            yield index, detail
    if signs & _ACCELERATOR:
        yield from _lost_accelerators(context)
    for address in ADDRESS.findall(context.source) if signs & _ADDRESS_SIGN else ():
        yield from ((index, f"lacks {address}") for index in _changed_address(context, address))
    if context.tagged_source[-1:].isspace():
        yield from _lost_final_whitespace(context)


def _broken_placeholder(context: CheckContext, text: str) -> str | None:
    """By the rules that need no other candidate."""
    source, record = context.tagged_source, context.record
    if "protected" in record and (lost := lost_spans(record, tag_remover(record)(text))):
        return lost[0]
    if "line" in record and (detail := complaint(source, text, ())):  # msgfmt would refuse it
        return detail
    if _FIELD_START.search(source) or "flags" in record:
        if is_icu(source) or has_plural_forms(source) or is_fluent(source):
            # Each wording repeats the tags, and a language may have more wordings.
            has_tags = set(tags_in(text)) == set(tags_in(source))
        else:
            has_tags = keeps_tags(source, text)
        if not has_tags:
            return _lost_tags(source, text)
        if is_program_string(context) and (detail := broken_fields(context, text)):
            return detail
    bare, has_literal = tag_remover(record), context.source_signs & literals.LITERAL
    return literals.lost_literal(bare(source), bare(text)) if has_literal else None


def _lost_accelerators(context: CheckContext) -> Iterator[tuple[int, str]]:
    """If all of several candidates omit it, that is taken for the language's convention."""
    bare = tag_remover(context.record)
    source = bare(context.tagged_source)
    details = [literals.lost_accelerator(source, bare(text)) for text in context.tagged_texts]
    if len(details) == 1 or not all(details):
        yield from ((index, detail) for index, detail in enumerate(details) if detail)


def _lost_tags(source: str, text: str) -> str:
    wanted, found = (Counter(tag[0] for tag in TAG.finditer(each)) for each in (source, text))
    lost = " ".join(wanted - found)
    return f"lacks {lost}" if lost else "its tags are not the source's"


def _is_mangled(address: str, text: str) -> bool:
    """Letters were added to its path, or the case of that has changed."""
    path = address.partition("://")[2].partition("/")[2]
    found = [each.rstrip("/") for each in ADDRESS.findall(text)]
    if not path or address in found:
        return False
    longer = re.compile(re.escape(address) + "[a-z]{3,}")
    return any(
        longer.fullmatch(each) or (each.lower() == address.lower() and path not in each)
        for each in found
    )


def _changed_address(context: CheckContext, address: str) -> Iterator[int]:
    """Translators do link to a page in their own language, so another candidate must keep it."""
    address, texts = address.rstrip("/"), context.tagged_texts
    yield from (i for i, text in enumerate(texts) if _is_mangled(address, text))
    unspaced = ("".join(text.lower().split()) for text in texts)  # a tokenizer may have split it
    lost = {i for i, text in enumerate(unspaced) if address.lower() not in text}
    yield from _confirmed_by_others(context, lost)


def _lost_final_whitespace(context: CheckContext) -> Iterator[tuple[int, str]]:
    """A program's message needs it. A line of a corpus often has it by accident."""
    bare = tag_remover(context.record)
    source, texts = bare(context.tagged_source), list(map(bare, context.tagged_texts))
    if source.endswith("\n"):
        detail, is_needed = "lacks the final newline", bool(guessed_arguments(source))
        lost = {i for i, text in enumerate(texts) if not text.endswith("\n")}
    elif literals.is_prompt(source):
        detail, is_needed = "lacks the prompt's final space", True
        lost = {i for i, text in enumerate(texts) if not literals.has_final_space(text)}
    else:
        return
    if is_needed and is_program_string(context):
        yield from ((index, detail) for index in lost)
    elif source.endswith(("\n", ": ")):
        yield from ((index, detail) for index in _confirmed_by_others(context, lost))


def _confirmed_by_others(context: CheckContext, suspects: set[int]) -> list[int]:
    """The suspects that say much the same as some text that is not a suspect."""
    others = context.panel(suspects)
    return [index for index in suspects if context.is_like_any(index, others)]


PLACEHOLDERS = Check(
    "placeholders",
    "has lost or changed a placeholder, a tag or an address",
    50,
    lambda context: (index for index, _ in broken_placeholders(context)),
    lambda context, _: (
        context.source_signs & _ANY_SIGN or not _FIELDS_READ.isdisjoint(context.record)
    ),
    may_be_meant=True,
    details=broken_placeholders,
)
