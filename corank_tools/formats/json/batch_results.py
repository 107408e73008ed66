"""The results of an OpenAI or vLLM batch, which come in any order, joined to its requests."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from corank_tools.core.errors import RecordError, UsageError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record, field, name_of
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.grouping import grouped, merged
from corank_tools.formats.json.batch_answers import result_of
from corank_tools.formats.json.chats import is_chat, prompt_key, text_in
from corank_tools.formats.json.fields import FieldNames
from corank_tools.formats.json.paths import value_at
from corank_tools.formats.json.rows import SET_ASIDE, read_rows
from corank_tools.formats.lines import Imported, Reject, refuse
from corank_tools.formats.versions import Keyed

_SOURCE = "{source}"
_FIELDS = ("custom_id", "body", "response", "error")
_PROMPTS = ("body.messages", "body.input", "body.prompt")
# A request may also lean on what the service has stored: a template, or an earlier exchange.
_STORED = ("body.prompt", "body.previous_response_id", "body.conversation")


@dataclass
class BatchImport:
    names: FieldNames  # paths into the requests
    prompt: str | None = None  # what the prompts were made from, with {source} in it
    merge: bool = False
    reject: Reject = refuse
    note: Callable[[str], None] = lambda _: None

    def __post_init__(self) -> None:
        if self.prompt is not None and self.prompt.count(_SOURCE) != 1:
            raise UsageError(f"--prompt needs {_SOURCE}, once")

    def read(self, results: Sequence[Source], requests: Sequence[Source]) -> Iterator[Imported]:
        """In the order of the requests. One that failed or has no result keeps its segment."""
        counts: Counter[str] = Counter()
        tasks = self._tasks(results, requests, counts)
        if self.merge:
            segments = (each for group in grouped(tasks) for each in merged(group, self.note))
        else:
            segments = (segment for _, segment in tasks)
        sizes: Counter[int] = Counter()
        for segment in segments:
            sizes[len(segment.record["candidates"])] += 1
            yield segment
        if troubles := _listed(counts):
            self.note(f"warning: {troubles}; segments left with no candidate: {sizes[0]:,}")
        if max(sizes, default=0) == 1 and sizes[1] > 1:
            advice = "--merge joins requests that share a source"
            if self.merge:
                advice = "requests stay apart if any part of their prompts differs"
            self.note(f"warning: no segment has two candidates; {advice}")

    def version(self, results: Source, requests: Sequence[Source]) -> Iterator[Keyed]:
        """One model's answers, each under its ``custom_id``."""
        counts: Counter[str] = Counter()
        for _, segment in self._tasks([results], requests, counts):
            yield str(segment.record["id"]), segment._replace(file=results.name)
        if troubles := _listed(counts):
            self.note(f"warning: {results.name}: {troubles}")

    def _tasks(
        self, results: Sequence[Source], requests: Sequence[Source], counts: Counter[str]
    ) -> Iterator[tuple[str, Imported]]:
        pieces = (
            piece
            for sources, read in ((requests, self._request), (results, _result))
            for source in sources
            for piece in self._pieces(source, read)
        )
        joined = (self._joined(group, bool(requests), counts) for group in grouped(pieces))
        return filter(None, joined)

    def _pieces(
        self, source: Source, read: Callable[[Record], Record]
    ) -> Iterator[tuple[str, Imported]]:
        for row in read_rows(source, self.reject, [*_FIELDS, *self.names.paths()]):
            try:
                name = value_at(row.fields, "custom_id")
                if type(name) not in (str, int):
                    raise RecordError("custom_id: expected a string")
                piece = {"id": name, "text": row.text(), **read(row.fields)}
            except RecordError as error:
                self.reject(row.file, row.line, str(error), row.text())
            else:
                yield name_of(name) or "", Imported(row.file, row.line, piece)

    def _request(self, row: Record) -> Record:
        """Its segment's fields, and its `task`, which only the same question shares."""
        prompt_path = next((path for path in _PROMPTS if field(row, path, None)), _PROMPTS[0])
        path = self.names.source or prompt_path
        source = text_in(value_at(row, path), path, "user") or ""
        request: Record = {"source": source}
        if self.prompt is not None:
            before, _, after = self.prompt.partition(_SOURCE)
            if not (source.startswith(before) and source[len(before) :].endswith(after)):
                raise RecordError(f"{path}: it does not fit --prompt")
            request = {"source": source[len(before) : len(source) - len(after)], "prompt": source}
        messages = _messages(field(row, prompt_path, None), field(row, "body.instructions", None))
        told = [text_in(m, path, "") for m in messages if m["role"] in ("system", "developer")]
        if any(told):
            request["system"] = "\n\n".join(filter(None, told))
        if self.names.references:
            request["references"] = [
                text_in(value_at(row, p), p, "assistant") for p in self.names.references
            ]
        request |= {path: value_at(row, path) for path in self.names.keep}
        stored = [field(row, path, None) if path != prompt_path else None for path in _STORED]
        task = f"{squeezed(source)} {request.get('target_lang')} {prompt_key(messages)} {stored}"
        return {"request": request, "task": task}

    def _joined(
        self, group: list[Imported], has_requests: bool, counts: Counter[str]
    ) -> tuple[str, Imported] | None:
        """One request's task, and its segment."""
        name = group[0].record["id"]
        asked = [piece for piece in group if "request" in piece.record]
        results = [piece.record["result"] for piece in group if "result" in piece.record]
        if has_requests and not asked:
            for file, line, piece in group:
                self.reject(file, line, f"no request has the custom_id {name!r}", piece["text"])
            return None
        for file, line, piece in asked[1:]:
            if piece["task"] != asked[0].record["task"]:
                refuse(file, line, f"another request has the custom_id {name!r}", "")
        segment = {"id": name, **(asked[0].record["request"] if asked else {})}
        segment["candidates"] = [each for result in results for each in result["candidates"]]
        for key in ("cut_off", "refusals"):
            if texts := [text for result in results for text in result.get(key, ())]:
                segment[key] = texts
        errors = [result["error"] for result in results if "error" in result]
        if (errors or not results) and not segment["candidates"]:
            segment["error"] = errors[-1] if errors else "no result"
        counts["failed requests"] += len(errors)
        counts["requests with no result"] += not results
        counts[SET_ASIDE] += len(segment.get("cut_off", ()))
        counts["refusals"] += len(segment.get("refusals", ()))
        return group[0].record.get("task", ""), group[0]._replace(record=segment)


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{what}: {count:,}" for what, count in counts.items() if count)


def _result(row: Record) -> Record:
    return {"result": result_of(row)}


def _messages(prompt: Any, instructions: Any) -> list[Record]:
    """Any request's whole prompt, as a chat."""
    messages = prompt if is_chat(prompt) else [{"role": "user", "content": prompt}]
    system = [{"role": "system", "content": instructions}] if instructions else []
    return [*system, *messages]
