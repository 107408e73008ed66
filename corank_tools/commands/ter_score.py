from typing import Annotated

from corank_tools.commands.common import command, flag, new_app, option
from corank_tools.errors import RecordError
from corank_tools.metrics.ter import Ter, ter_counts
from corank_tools.metrics.tokenizers import TerOptions, looks_unsegmented, only_one_is_tokenized
from corank_tools.records import (
    Record,
    check_shared_fields,
    field,
    text_field,
    usable_texts,
)
from corank_tools.stream.engine import Stream

app = new_app()

_WARNINGS = {
    "lopsided": "only one side looks tokenized, which inflates TER; try --normalized",
    "unsegmented": "some text has no spaces between its words; segment it, or try --asian-support",
}


@command(app, "ter-score --cap --tags edits.jsonl > scored.jsonl")
def ter_score(
    stream: Stream,
    hyp: Annotated[str | None, option("--hyp", "FIELD", "The hypothesis. Default: mt.")] = None,
    ref: Annotated[
        str | None, option("--ref", "FIELD", "A reference or a list of them. Default: post_edit.")
    ] = None,
    cap: Annotated[bool, flag("--cap", "Cap scores at 1, as WMT does.")] = False,
    alignment: Annotated[bool, flag("--alignment", "Add the edit script.")] = False,
    tags: Annotated[bool, flag("--tags", "Add WMT's OK/BAD tags for words and gaps.")] = False,
    case_sensitive: Annotated[
        bool, flag("--case-sensitive", "Do not ignore case.", "--ter-case-sensitive")
    ] = False,
    normalized: Annotated[
        bool, flag("--normalized", "Split punctuation from words.", "--ter-normalized")
    ] = False,
    no_punct: Annotated[bool, flag("--no-punct", "Remove punctuation.", "--ter-no-punct")] = False,
    asian_support: Annotated[
        bool, flag("--asian-support", "Split Han characters.", "--ter-asian-support")
    ] = False,
) -> None:
    """Add translation edit rate to pairs (HTER), or to the candidates of segments."""
    ter = Ter(TerOptions(case_sensitive, normalized, no_punct, asian_support))
    hyp_field, ref_field = hyp or "mt", ref or "post_edit"

    def score(record: Record) -> Record:
        if "candidates" in record and hyp is None and ref is None:
            return score_segment(record)
        check_shared_fields(record)
        hypothesis, reference = text_field(record, hyp_field), field(record, ref_field)
        mean_length = None
        if type(reference) is not str:
            reference, mean_length = ter.closest(hypothesis, usable_texts(reference, ref_field))
        hyp_words, ref_words = (
            ter.tokenize_hypothesis(hypothesis),
            ter.tokenize_reference(reference),
        )
        record["ter"] = ter_counts(hyp_words, ref_words, cap, mean_length)
        if alignment:
            record["ter"]["alignment"] = ter.compare(hypothesis, reference).edit_script()
        if tags:
            record["tags"] = ter.wmt_tags(hypothesis, reference)
        if only_one_is_tokenized(hyp_words, ref_words):
            stream.tally["lopsided"] += 1
        if looks_unsegmented(hyp_words):
            stream.tally["unsegmented"] += 1
        return record

    def score_segment(record: Record) -> Record:
        from corank_tools.selection.gold import add_ter_measures

        if alignment or tags:
            raise RecordError("--alignment and --tags need pairs; pipe through edit-pairs")
        add_ter_measures(record, ter, cap)
        if any(
            looks_unsegmented(ter.tokenize_hypothesis(c["text"] or ""))
            for c in record["candidates"]
        ):
            stream.tally["unsegmented"] += 1
        return record

    stream.transform(score)
    for sign, warning in _WARNINGS.items():
        stream.warn_if_common(sign, warning)
