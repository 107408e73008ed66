from typing import Annotated

from corank_tools.commands.common import StripTags, command
from corank_tools.commands.flags import flag, option
from corank_tools.core.stream.engine import Stream
from corank_tools.evaluation.edit_rates import EditRates
from corank_tools.text.metrics.ter import Ter
from corank_tools.text.tokenizers import TerOptions


@command("ter-score --cap --tags edits.jsonl > scored.jsonl")
def ter_score(
    stream: Stream,
    hyp: Annotated[str | None, option("FIELD", "The hypothesis. Default: mt.")] = None,
    ref: Annotated[
        str | None, option("FIELD", "A reference or a list of them. Default: post_edit.")
    ] = None,
    cap: Annotated[bool, flag("Cap scores at 1, as WMT does.")] = False,
    alignment: Annotated[bool, flag("Add the edit script.")] = False,
    tags: Annotated[bool, flag("Add WMT's OK/BAD tags for words and gaps.")] = False,
    case_sensitive: Annotated[bool, flag("Do not ignore case.", "--ter-case-sensitive")] = False,
    normalized: Annotated[bool, flag("Split punctuation from words.", "--ter-normalized")] = False,
    no_punct: Annotated[bool, flag("Remove punctuation.", "--ter-no-punct")] = False,
    asian_support: Annotated[bool, flag("Split Han characters.", "--ter-asian-support")] = False,
    split_unspaced: Annotated[
        bool, flag("Split kana, Thai and the like too.", "--ter-split-unspaced")
    ] = False,
    strip_tags: StripTags = False,
) -> None:
    """Add translation edit rate to pairs (HTER), or to the candidates of segments."""
    ter = Ter(TerOptions(case_sensitive, normalized, no_punct, asian_support, split_unspaced))
    EditRates(stream, ter, hyp, ref, cap, alignment, tags, strip_tags).run()
