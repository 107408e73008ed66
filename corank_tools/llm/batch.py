"""Write requests for a batch service, and read its results into the cache."""

import os
import re
from collections.abc import Callable

from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.records import Json, field
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.core.stream.sinks import Sink, is_channel
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.json.chats import read_result
from corank_tools.formats.json.rows import read_rows
from corank_tools.formats.lines import Reject, rejecting
from corank_tools.llm.cache import Cache
from corank_tools.llm.prompts import NoAnswer, Prompt, Question, RequestId
from corank_tools.llm.usage import Usage

MAX_REQUESTS, MAX_BYTES = 50_000, 200_000_000  # in one file, at OpenAI's batch service
_CUSTOM_ID = re.compile(r"([0-9a-f]{32})-([0-9]{1,2})-([0-9]{1,10})(-wary)?(.*)")
_ANSWERS_A_COMMIT = 1_000
# A batch cannot try a small limit first. This leaves a context of 8k room for the prompt.
_REASONING_TOKENS = 4_096


def batch_request(prompt: Prompt, question: Question) -> Json:
    key, size, seed, is_wary = prompt.request_id(question)
    body = prompt.request(question, _REASONING_TOKENS)
    body["max_completion_tokens"] = body.pop("max_tokens")  # the name that every batch service has
    return {
        "custom_id": f"{key}-{size}-{seed}{'-wary' if is_wary else ''}{prompt.ID_SUFFIX}",
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": body,
    }


class RequestFiles:
    """When one file is full, the next begins: requests.jsonl, requests.part2.jsonl, and so on."""

    def __init__(self, path: str, open_file: Callable[[str], Sink]) -> None:
        self.paths, self._open = [path], open_file
        self._sink, self._requests, self._bytes = open_file(path), 0, 0

    def write(self, request: Json) -> None:
        line = encode_line(request)
        is_full = self._requests == MAX_REQUESTS or self._bytes + len(line) > MAX_BYTES
        if is_full and not is_channel(self.paths[0]):
            folder, name = os.path.split(self.paths[0])
            stem, dot, suffixes = name.partition(".")
            path = os.path.join(folder, f"{stem}.part{len(self.paths) + 1}{dot}{suffixes}")
            if os.path.exists(path):
                raise InputError(f"{path}: the requests go on in this file, so move it away first")
            self.paths.append(path)
            self._sink, self._requests, self._bytes = self._open(path), 0, 0
        self._sink.write(line)
        self._requests, self._bytes = self._requests + 1, self._bytes + len(line)


def read_results(path: str, prompt: Prompt, cache: Cache, usage: Usage, reject: Reject) -> None:
    """Cache every answer, whether or not this run's records need it."""
    answers = []
    for row in read_rows(Source.of(path), reject):
        with rejecting(reject, row.file, row.line, row):
            found = _CUSTOM_ID.fullmatch(str(row.fields.get("custom_id")))
            if not found or found[5] != prompt.ID_SUFFIX:
                cause = "this is not one that this command's --requests-out wrote"
                raise RecordError(f"custom_id: {cause}")
            request = RequestId(found[1], int(found[2]), int(found[3]), bool(found[4]))
            result = read_result(row.fields)
            body = field(row.fields, "response.body", row.fields.get("response"))
            usage.add_completion(body if type(body) is dict else {})
            try:
                answers.append(prompt.cache_entry(result, request))
            except NoAnswer as error:
                usage.add_failure(str(error))
        if len(answers) == _ANSWERS_A_COMMIT:
            cache.put(answers)
            answers = []
    cache.put(answers)
