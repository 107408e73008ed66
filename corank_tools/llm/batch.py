"""The same requests and answers, by way of a batch service's files."""

import re
from collections.abc import Iterator
from itertools import islice

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, field
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.json.batch_answers import result_of
from corank_tools.formats.json.rows import as_text, json_rows
from corank_tools.formats.lines import Reject
from corank_tools.llm.cache import Cache
from corank_tools.llm.prompt import NoAnswer, Prompt, Question, Scores, scores_in, text_order
from corank_tools.llm.spending import Spending

# The key, the number of texts and the seed: all that it takes to tell which text a label was.
_CUSTOM_ID = re.compile(r"([0-9a-f]{32})-([1-9][0-9]?)-([0-9]{1,10})")
_ANSWERS_AT_ONCE = 1_000


def batch_request(prompt: Prompt, question: Question) -> Record:
    return {
        "custom_id": f"{prompt.key(question)}-{len(question.texts)}-{prompt.seed}",
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": prompt.request(question),
    }


def read_results(path: str, cache: Cache, spending: Spending, reject: Reject) -> None:
    """Into the cache, whether or not this run's records need them."""
    answers = _answers(Source.of(path), spending, reject)
    while some := list(islice(answers, _ANSWERS_AT_ONCE)):
        cache.put(some)


def _answers(source: Source, spending: Spending, reject: Reject) -> Iterator[tuple[str, Scores]]:
    for file, line, row in json_rows(source, reject):
        try:
            if not (found := _CUSTOM_ID.fullmatch(str(row.get("custom_id")))):
                raise RecordError("custom_id: this is not one that mt-judge --requests-out wrote")
            result = result_of(row)
            body = field(row, "response.body", row.get("response"))
            spending.add_usage(body if type(body) is dict else {})
            yield found[1], scores_in(result, text_order(found[1], int(found[2]), int(found[3])))
        except NoAnswer as error:
            spending.add_failure(str(error))
        except RecordError as error:
            reject(file, line, str(error), as_text(row))
