"""What every task's prompt has: a key for the cache, a request, and a way to read the answer."""

import json
import re
from abc import ABC, abstractmethod
from hashlib import blake2b
from typing import Any, ClassVar, NamedTuple

from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.records import Record, is_usable

# Any change to these words makes cached answers misses, and users pay again.
_STYLE_GUIDE = "The client's style guide follows. Count a breach of it as an error."
_FENCE = re.compile(r"\A```\w*\s*|\s*```\Z")


class NoAnswer(Exception):
    """Why one question has no answer. The run goes on."""


class Question(NamedTuple):
    context: Record  # the source, and what else helps
    texts: list[str]


class Ticket(NamedTuple):
    """All that it takes to read an answer. A batch's results come back with nothing else."""

    key: str
    size: int  # the number of texts
    seed: int
    is_wary: bool  # the texts hold something like an answer, which a refusal might quote


class Prompt(ABC):
    NAME: ClassVar[str]  # of the answer's schema
    LAST_KEY: ClassVar[str]  # in the answer's object
    TAG: ClassVar[str] = ""  # tells its requests in a batch from another task's

    def __init__(self, llm: str, system: str, max_tokens: int, seed: int = 0) -> None:
        self._llm, self._system, self._max_tokens, self._seed = llm, system, max_tokens, seed
        self._digest = blake2b(json.dumps([llm, system]).encode(), digest_size=16)

    def key(self, question: Question) -> str:
        """It covers the model, the prompt and the texts. Another seed reuses the same answer."""
        digest = self._digest.copy()
        digest.update(json.dumps(question, sort_keys=True).encode())
        return digest.hexdigest()

    def keys(self, question: Question) -> list[str]:
        """Where in the cache its answer may be."""
        return [self.key(question)]

    def ticket(self, question: Question) -> Ticket:
        is_wary = f'{self.LAST_KEY}\\"' in json.dumps(question)
        return Ticket(self.key(question), len(question.texts), self._seed, is_wary)

    def request(self, question: Question) -> Record:
        """The body of a chat completion."""
        data, schema = self.data_and_schema(question)
        return {
            "model": self._llm,
            "messages": [
                {"role": "system", "content": self._system},
                {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
            ],
            "temperature": 0,
            "max_tokens": self._max_tokens,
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
        if not result["candidates"]:
            raise NoAnswer(result.get("error") or "the answer was cut off; see --max-tokens")
        answer: str = _FENCE.sub("", result["candidates"][0]["text"].strip())
        if not _is_object(answer):
            answer = _FENCE.sub("", answer.rpartition("</think>")[2].strip())
            if not _is_object(answer) and ("<think>" in answer or ticket.is_wary):
                raise self.malformed()
        return answer

    def malformed(self) -> NoAnswer:
        return NoAnswer(f'the answer does not hold one JSON object with "{self.LAST_KEY}"')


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


def system_message(task: str, instructions: str | None, answer: str) -> str:
    guide = [_STYLE_GUIDE, instructions.strip()] if instructions else []
    return "\n\n".join([task, *guide, answer])


def is_readable(text: str | None) -> bool:
    return text is not None and is_usable(text) and within_limit(text) is text
