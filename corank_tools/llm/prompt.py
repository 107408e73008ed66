"""What every task's prompt has: a key for the cache, a request, and a way to read the answer."""

import json
import re
from abc import ABC, abstractmethod
from hashlib import blake2b
from typing import Any, ClassVar, NamedTuple

from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.errors import InputError
from corank_tools.core.records import Record, is_usable
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.json.chats import TOO_LONG

# Any change to these words makes cached answers misses, and users pay again.
_STYLE_GUIDE = "The client's style guide follows. Count a breach of it as an error."
_FENCE = re.compile(r"\A```\w*\s*|\s*```\Z")
_MAX_GUIDE_CHARACTERS = 100_000  # it is sent with every request
# The default limit on an answer. A tokenizer that spends a token on each byte needs nearly four
# times the estimate.
_SPARE_TOKENS, _TIMES_THE_ESTIMATE = 512, 4


class NoAnswer(Exception):
    """Why one question has no answer. The run goes on."""


class Question(NamedTuple):
    context: Record  # the source, and what else helps
    texts: list[str]


class Ticket(NamedTuple):
    """What is needed to parse an answer. In a batch it travels in the `custom_id`."""

    key: str
    size: int  # the number of texts
    seed: int
    is_wary: bool  # a text looks like an answer, so a refusal that quotes it could pass for one


class Prompt(ABC):
    NAME: ClassVar[str]  # of the answer's schema
    LAST_KEY: ClassVar[str]  # in the answer's object
    TAG: ClassVar[str] = ""  # tells its requests in a batch from another task's

    def __init__(self, llm: str, system: str, max_tokens: int | None, seed: int = 0) -> None:
        self._llm, self._system, self.max_tokens, self._seed = llm, system, max_tokens, seed
        self._digest = blake2b(json.dumps([llm, system]).encode(), digest_size=16)

    def key(self, question: Question) -> str:
        """A digest of the model, the prompt and the texts, but not of the seed."""
        digest = self._digest.copy()
        digest.update(json.dumps(question, sort_keys=True).encode())
        return digest.hexdigest()

    def keys(self, question: Question) -> list[str]:
        """Where in the cache its answer may be."""
        return [self.key(question)]

    def ticket(self, question: Question) -> Ticket:
        is_wary = f'{self.LAST_KEY}\\"' in json.dumps(question)
        return Ticket(self.key(question), len(question.texts), self._seed, is_wary)

    def request(self, question: Question, reasoning_tokens: int = 0) -> Record:
        """The body of a chat completion. `reasoning_tokens` are added to the default limit."""
        data, schema = self.data_and_schema(question)
        limit = _SPARE_TOKENS + _TIMES_THE_ESTIMATE * self.answer_tokens(question)
        return {
            "model": self._llm,
            "messages": [
                {"role": "system", "content": self._system},
                {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
            ],
            "temperature": 0,
            "max_tokens": self.max_tokens or limit + reasoning_tokens,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": self.NAME, "strict": True, "schema": schema},
            },
        }

    @abstractmethod
    def data_and_schema(self, question: Question) -> tuple[Record, Record]:
        """The last message, and the form of the answer."""

    @abstractmethod
    def entry(self, result: Record, ticket: Ticket) -> tuple[str, Any]:
        """The cache's key and value. `result` is a completion as the batch reader gives it."""

    @abstractmethod
    def answer_tokens(self, question: Question) -> int:
        """A rough estimate."""

    def answer_in(self, result: Record, ticket: Ticket) -> str:
        """The answer's text, without any reasoning or code fence."""
        if is_too_long(result):
            raise NoAnswer("the answer was cut off; see --max-tokens")
        if not result["candidates"]:
            raise NoAnswer(result.get("error") or f"finish_reason was {result['finish_reason']}")
        answer: str = _FENCE.sub("", result["candidates"][0]["text"].strip())
        if not _is_object(answer):
            answer = _FENCE.sub("", answer.rpartition("</think>")[2].strip())
            if not _is_object(answer) and ("<think>" in answer or ticket.is_wary):
                raise self.malformed()
        return answer

    def malformed(self) -> NoAnswer:
        return NoAnswer(f'the answer does not hold one JSON object with "{self.LAST_KEY}"')


def is_too_long(result: Record) -> bool:
    """Whether a limit on tokens ended the answer, rather than a filter or the server's failure."""
    return not result["candidates"] and result.get("finish_reason") in TOO_LONG


def _is_object(text: str) -> bool:
    try:
        return type(json.loads(text)) is dict
    except (ValueError, RecursionError):
        return False


def object_of(properties: Record) -> Record:
    """As OpenAI's strict mode demands: every property is required, and no other is allowed."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def read_instructions(path: str) -> str:
    """Line ends are normalized, so that saving the file elsewhere does not empty the cache."""
    source = Source.of(path)
    if len(text := source.read(_MAX_GUIDE_CHARACTERS + 1)) > _MAX_GUIDE_CHARACTERS:
        raise InputError(
            f"{source.name}: a style guide is limited to {_MAX_GUIDE_CHARACTERS:,} characters"
        )
    if not text.strip():
        raise InputError(f"{source.name}: expected a style guide in plain UTF-8 text")
    return "\n".join(text.splitlines())


def system_message(task: str, instructions: str | None, answer: str) -> str:
    guide = [_STYLE_GUIDE, instructions.strip()] if instructions else []
    return "\n\n".join([task, *guide, answer])


def is_readable(text: str | None) -> bool:
    return text is not None and is_usable(text) and within_limit(text) is text
