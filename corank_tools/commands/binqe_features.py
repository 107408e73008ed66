from typing import Annotated

from corank_tools.binqe.features import add_features
from corank_tools.commands.common import StripTags, command
from corank_tools.commands.flags import option
from corank_tools.core.stream.engine import Stream


@command("binqe-features --lang es edits.jsonl | binqe-label > labelled.jsonl")
def binqe_features(
    stream: Stream,
    lang: Annotated[
        str | None, option("CODE", "The stemmer's language. Default: target_lang.")
    ] = None,
    strip_tags: StripTags = False,
) -> None:
    """Add the 22 features that compare MT output with its post-edit and references."""
    add_features(stream, lang, strip_tags)
