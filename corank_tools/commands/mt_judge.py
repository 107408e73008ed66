from typing import Annotated

from corank_tools.commands.checking import GlossaryFile, glossary_at
from corank_tools.commands.common import command, new_app
from corank_tools.commands.file_flags import input_file, output_file
from corank_tools.commands.flags import flag, option, usage_error
from corank_tools.core.errors import at_most_one
from corank_tools.core.stream.engine import Stream
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.llm.instructions import read_instructions
from corank_tools.llm.workflow import Judge

app = new_app()


@command(app, "mt-judge --base-url $URL --llm $MODEL --sample 30 systems.jsonl | consensus")
def mt_judge(
    stream: Stream,
    llm: Annotated[str, option("--llm", "NAME", "The model, as the server names it.")],
    base_url: Annotated[
        str | None, option("--base-url", "URL", "The server. Default: $OPENAI_BASE_URL.")
    ] = None,
    sample: Annotated[int | None, option("--sample", "N", "Read only this many records.")] = None,
    shortlist: Annotated[
        int | None, option("--shortlist", "K", "Read only each segment's best texts, by score.")
    ] = None,
    seed: Annotated[int, option("--seed", "N", "Draws the sample and the order.")] = Judge.seed,
    instructions: Annotated[
        str | None, input_file("--instructions", "A style guide to add to the prompt.")
    ] = None,
    glossary: GlossaryFile = None,
    concurrency: Annotated[
        int, option("--concurrency", "N", "Requests at once.")
    ] = Judge.concurrency,
    timeout: Annotated[
        float, option("--timeout", "SECONDS", "How long to wait for one answer.")
    ] = Judge.timeout,
    cache: Annotated[
        # Not an output file, which one run would claim for itself and replace at its end.
        str | None, input_file("--cache", "Keep answers here. Default: under ~/.cache.")
    ] = None,
    max_requests: Annotated[
        int | None, option("--max-requests", "N", "Send no more than this.")
    ] = None,
    dry_run: Annotated[bool, flag("--dry-run", "Only count requests and tokens.")] = False,
    requests_out: Annotated[
        str | None, output_file("--requests-out", "Only write requests for a batch service.")
    ] = None,
    results: Annotated[
        list[str] | None, input_file("--results", "Take a batch's answers; may be repeated.")
    ] = None,
) -> None:
    """Let a language model read each translation for meaning, and add its score."""
    at_most_one(dry_run=dry_run, requests_out=requests_out)
    judge = Judge(
        llm=llm,
        base_url=base_url,
        sample=sample,
        shortlist=shortlist,
        seed=seed,
        instructions=None if instructions is None else read_instructions(instructions),
        glossary=glossary_at(glossary, stream),
        concurrency=concurrency,
        timeout=timeout,
        cache=cache,
        max_requests=max_requests,
        results=results or (),
        reject=stream.reject,
    )
    if not dry_run and requests_out is None:
        judge.run(stream)
    elif stream.output.descriptor != 1:
        usage_error("--dry-run and --requests-out write no records, so leave out --output")
    elif requests_out is None:
        stream.say(f"nothing was sent; {judge.rehearse(stream, lambda _: None)}")
    else:
        sink = stream.files.growing(requests_out, at_once=True)
        stream.report(judge.rehearse(stream, lambda request: sink.write(encode_line(request))))
