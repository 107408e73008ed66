from typing import Annotated

from corank_tools.binqe.features import pair_features, stemmer_for
from corank_tools.commands.common import command, new_app, option
from corank_tools.records import Record, check_shared_fields
from corank_tools.stream.engine import Stream

app = new_app()


@command(app, "binqe-features --lang es edits.jsonl | binqe-label > labelled.jsonl")
def binqe_features(
    stream: Stream,
    lang: Annotated[
        str | None, option("--lang", "CODE", "The stemmer's language. Default: target_lang.")
    ] = None,
) -> None:
    """Add the 22 features that compare MT output with its post-edit and references."""

    def add_features(record: Record) -> Record:
        check_shared_fields(record)
        language = lang or record.get("target_lang")
        record["features"] = pair_features(record, language)
        if stemmer_for(language) is None:
            stream.tally[language] += 1
        return record

    stream.transform(add_features)
    causes = [
        f"Snowball has no stemmer for {language!r}" if language else "no --lang or target_lang"
        for language in stream.tally
    ]
    if causes:
        stream.note(f"warning: not stemming: {'; '.join(causes[:5])}")
