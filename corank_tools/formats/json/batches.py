"""Join the results of an OpenAI or vLLM batch, which come in any order, to its requests."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Json, field
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.grouping import Keyed, grouped, merged
from corank_tools.formats.json.chats import is_chat, prompt_key, read_result, text_in
from corank_tools.formats.json.paths import value_at
from corank_tools.formats.json.records import CUT_OFF, FieldNames
from corank_tools.formats.json.rows import read_rows
from corank_tools.formats.lines import Located, Note, Reject, refuse, rejecting

_FIELDS = ("custom_id", "body", "response", "error")
_PROMPTS = ("body.messages", "body.input", "body.prompt")
# A request may also refer to a template or an earlier exchange that the service has stored.
_STORED = ("body.prompt", "body.previous_response_id", "body.conversation")


@dataclass
class BatchImport:
    names: FieldNames  # paths into the requests
    requests: Sequence[Source]
    prompt: str | None  # the prompts' template, with {source} in it
    merge: bool
    reject: Reject
    note: Note

    def read(self, results: Sequence[Source]) -> Iterator[Located]:
        """Yield segments in the order of the requests, even for those with no answer."""
        counts: Counter[str] = Counter()
        keyed = self._segments(results, counts)
        segments: Iterator[Located] = (segment for _, segment in keyed)
        if self.merge:
            segments = (each for group in grouped(keyed) for each in merged(group, self.note))
        sizes: Counter[int] = Counter()
        for file, line, segment in segments:
            sizes[len(segment["candidates"])] += 1
            yield file, line, segment
        if problems := _listed(counts):
            self.note(f"warning: {problems}; segments left with no candidate: {sizes[0]:,}")
        if max(sizes, default=0) == 1 and sizes[1] > 1:
            advice = "--merge joins requests that share a source"
            if self.merge:
                advice = "requests stay apart if any part of their prompts differs"
            self.note(f"warning: no segment has two candidates; {advice}")

    def read_version(self, results: Source) -> Iterator[Keyed]:
        """Read one model's results, for --as-candidates. The key is the ``custom_id``."""
        counts: Counter[str] = Counter()
        for _, (_, line, segment) in self._segments([results], counts):
            yield str(segment["id"]), (results.name, line, segment)
        if problems := _listed(counts):
            self.note(f"warning: {results.name}: {problems}")

    def _segments(self, results: Sequence[Source], counts: Counter[str]) -> Iterator[Keyed]:
        """Yield each request's segment, under a key that only identical prompts share."""
        for group in grouped(chain(self._rows(self.requests, True), self._rows(results, False))):
            first = group[0].record
            if self.requests and "request" not in first:
                for file, line, row in group:
                    cause = f"no request has the custom_id {first['id']!r}"
                    self.reject(file, line, cause, row["text"])
                continue
            for file, line, row in group:
                if "request" in row and row["key"] != first["key"]:
                    refuse(file, line, f"another request has the custom_id {first['id']!r}")
            answers = _answers([row["result"] for *_, row in group if "result" in row], counts)
            segment = {"id": first["id"], **first.get("request", {}), **answers}
            yield first.get("key", ""), group[0]._replace(record=segment)

    def _rows(self, sources: Sequence[Source], are_requests: bool) -> Iterator[Keyed]:
        wanted = [*_FIELDS, *self.names.paths()]
        for row in chain.from_iterable(read_rows(each, self.reject, wanted) for each in sources):
            fields = row.fields
            with rejecting(self.reject, row.file, row.line, row):
                if type(name := value_at(fields, "custom_id")) not in (str, int):
                    raise RecordError("custom_id: expected a string")
                content = self._request(fields) if are_requests else {"result": read_result(fields)}
                yield str(name), row.locate({"id": name, "text": str(row), **content})

    def _request(self, row: Json) -> Json:
        """Return the segment's fields, and the key by which --merge groups it."""
        prompt_path = next((path for path in _PROMPTS if field(row, path, None)), _PROMPTS[0])
        path = self.names.source or prompt_path
        source = text_in(value_at(row, path), path, "user") or ""
        request: Json = {"source": source}
        if self.prompt is not None:
            before, _, after = self.prompt.partition("{source}")
            if not (source.startswith(before) and source[len(before) :].endswith(after)):
                raise RecordError(f"{path}: it does not fit --prompt")
            request = {"source": source[len(before) : len(source) - len(after)], "prompt": source}
        prompt = field(row, prompt_path, None)
        messages = prompt if is_chat(prompt) else [{"role": "user", "content": prompt}]
        if instructions := field(row, "body.instructions", None):
            messages = [{"role": "system", "content": instructions}, *messages]
        told = [text_in(m, path, "") for m in messages if m["role"] in ("system", "developer")]
        if any(told):
            request["system"] = "\n\n".join(filter(None, told))
        if paths := self.names.references:
            request["references"] = [text_in(value_at(row, x), x, "assistant") for x in paths]
        request |= {path: value_at(row, path) for path in self.names.keep}
        stored = [field(row, path, None) if path != prompt_path else None for path in _STORED]
        key = f"{squeezed(source)} {request.get('target_lang')} {prompt_key(messages)} {stored}"
        return {"request": request, "key": key}


def _answers(results: list[Json], counts: Counter[str]) -> Json:
    """Combine one request's results, of which there are several if it was retried."""
    fields: Json = {"candidates": [each for result in results for each in result["candidates"]]}
    for key in ("cut_off", "refusals"):
        if texts := [text for result in results for text in result.get(key, ())]:
            fields[key] = texts
    errors = [result["error"] for result in results if "error" in result]
    if (errors or not results) and not fields["candidates"]:
        fields["error"] = errors[-1] if errors else "no result"
    counts["failed requests"] += len(errors)
    counts["requests with no result"] += not results
    counts[CUT_OFF] += len(fields.get("cut_off", ()))
    counts["refusals"] += len(fields.get("refusals", ()))
    return fields


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{what}: {count:,}" for what, count in counts.items() if count)
