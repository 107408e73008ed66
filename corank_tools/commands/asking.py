"""The flags for servers, caching, spending and batches, which mt-judge and mt-edit share."""

from typing import Annotated, Any, NamedTuple

from corank_tools.commands.checking import GlossaryFile, glossary_at
from corank_tools.commands.flags import flag, input_file, option, output_file, usage_error
from corank_tools.core.errors import at_most_one
from corank_tools.core.stream.engine import Stream
from corank_tools.llm.batch import RequestFiles
from corank_tools.llm.prompts import read_instructions
from corank_tools.llm.task import Task


class LlmFlags(NamedTuple):
    glossary: str | None
    dry_run: bool
    requests_out: str | None
    options: dict[str, Any]  # of any `Task`

    def run(self, kind: type[Task], stream: Stream, **own: Any) -> None:
        glossary = glossary_at(self.glossary, stream)
        task = kind(**self.options, glossary=glossary, reject=stream.reject, **own)
        if not self.dry_run and self.requests_out is None:
            task.run(stream)
        elif stream.output.descriptor != 1:
            usage_error("--dry-run and --requests-out write no records, so leave out --output")
        elif self.requests_out is None:
            stream.say(f"nothing was sent; {task.dry_run(stream, lambda _: None)}")
        else:
            files = RequestFiles(self.requests_out, lambda path: stream.files.growing(path, True))
            stream.note(task.dry_run(stream, files.write))
            if len(files.paths) > 1:
                stream.say(
                    f"one batch cannot hold them all, so they are in {', '.join(files.paths)}"
                )


def asking_flags(
    llm: Annotated[str, option("NAME", "The model, as the server names it.")],
    base_url: Annotated[str | None, option("URL", "The server. Default: $OPENAI_BASE_URL.")] = None,
    instructions: Annotated[str | None, input_file("A style guide to add to the prompt.")] = None,
    glossary: GlossaryFile = None,
    concurrency: Annotated[int, option("N", "Requests at once.")] = Task.concurrency,
    timeout: Annotated[float, option("SECONDS", "How long to wait for one answer.")] = Task.timeout,
    max_tokens: Annotated[
        int | None, option("N", "The longest answer. Default: to fit each one.")
    ] = None,
    cache: Annotated[
        # Not an output file, which one run would claim for itself and replace at its end.
        str | None, input_file("Keep answers here. Default: under ~/.cache.")
    ] = None,
    max_requests: Annotated[int | None, option("N", "Send no more than this.")] = None,
    dry_run: Annotated[bool, flag("Only count requests and tokens.")] = False,
    requests_out: Annotated[
        str | None, output_file("Only write requests for a batch service.")
    ] = None,
    results: Annotated[
        list[str] | None, input_file("Take a batch's answers; may be repeated.")
    ] = None,
) -> LlmFlags:
    at_most_one(dry_run=dry_run, requests_out=requests_out)
    options: dict[str, Any] = dict(locals(), results=results or ())
    del options["glossary"], options["dry_run"], options["requests_out"]
    options["instructions"] = None if instructions is None else read_instructions(instructions)
    return LlmFlags(glossary, dry_run, requests_out, options)
