"""What every command has: the shared flags, the stream and the way it fails."""

import inspect
import math
import os
import stat
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from corank_tools import __version__
from corank_tools.commands.flags import (
    UsedFile,
    flag,
    for_typer,
    option,
    output_file,
    refuse_clashes,
    usage_error,
    used_files,
)
from corank_tools.core.errors import InputError, UsageError
from corank_tools.core.records import Json
from corank_tools.core.stream.engine import Stream, write_failure_line
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.core.stream.messages import Messages
from corank_tools.core.stream.sinks import Outputs, Sink
from corank_tools.core.stream.sources import STANDARD_INPUT

_REPEATED = "corank_tools.repeated"
_USAGE_STATUS = 2
_EXAMPLE = "\b\nExample:\n  "


def _show_version(context: typer.Context, asked: bool) -> None:
    if asked:
        typer.echo(f"{context.find_root().info_name} (corank-tools) {__version__}")
        raise typer.Exit


Version = Annotated[
    bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
]


StripTags = Annotated[bool, flag("Inline tags such as <b> are not words.")]
SaveModel = Annotated[str | None, output_file("Save what was learnt, as JSON.")]
Report = Annotated[str | None, output_file("Write counts and accuracy, as JSON.")]
Seed = Annotated[int, option("N", "For the training sample and its folds.")]


def write_report(path: str | None, report: Json, stream: Stream) -> None:
    if path is not None:
        stream.save(path, [encode_line(report)])


def _shared_parameters(
    context: typer.Context,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="Input, also compressed. Default: stdin."),
    ] = None,
    output: Annotated[
        str | None, output_file("Write here, compressed by suffix. Default: stdout.", "-o")
    ] = None,
    jobs: Annotated[
        int | None, option("N", "Processes. Default: all cores.", "-j", min=1, max=1024)
    ] = None,
    rejects: Annotated[str | None, output_file("Save bad lines here and carry on.")] = None,
    quiet: Annotated[bool, flag("No warnings or progress.", "-q")] = False,
    version: Version = False,
) -> None:
    """Never called: `command` copies these parameters to each command."""


class _Command(TyperCommand):
    """Notes each flag that takes one value, and was given several."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        ctx.meta[_REPEATED] = {
            each.opts[0]: values[str(each.name)]
            for each in given
            if given.count(each) > 1 and not (each.multiple or getattr(each, "is_flag", False))
        }
        return super().parse_args(ctx, args)


class _TextCommand(_Command):
    """Its output is not JSONL, so it never writes the failure line."""


def run_app(app: typer.Typer, program: str) -> None:
    """A usage error writes the failure line too, since inside <(...) the shell hides its status."""
    try:
        app(prog_name=program)
    except SystemExit as stop:
        commands = app.registered_commands
        chosen = [each for each in commands if len(commands) == 1 or each.name in sys.argv[1:2]]
        if stop.code == _USAGE_STATUS and not any(each.cls is _TextCommand for each in chosen):
            with suppress(OSError):  # standard output is closed
                found = os.fstat(1)
                if not (stat.S_ISREG(found.st_mode) and found.st_size):  # >> may name an input
                    write_failure_line(Sink(1, "standard output"), program)
        raise


def _new_app() -> typer.Typer:
    return typer.Typer(
        rich_markup_mode=None,  # plain help and errors: quick, and users' text is never markup
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def command_group(description: str, example: str) -> typer.Typer:
    """A command that has subcommands."""
    app = _new_app()

    @app.callback(help=description, epilog=_EXAMPLE + example)
    def group(version: Version = False) -> None: ...

    return app


def command(
    example: str,
    parent: typer.Typer | None = None,
    *,
    reads_files: bool = True,
    writes_jsonl: bool = True,
    grouped: Sequence[Callable[..., object]] = (),
) -> Callable[[Callable[..., None]], typer.Typer]:
    """Make a command, or a subcommand of `parent`, of a function of the stream and its own flags.

    The parameters of the functions in `grouped` are flags too. Each but the first also takes what
    the one before returns, and the command takes what the last returns, after the stream.
    """

    def register(function: Callable[..., None]) -> typer.Typer:
        own = list(inspect.signature(function).parameters.values())[2 if grouped else 1 :]
        groups = [
            list(inspect.signature(each).parameters.values())[bool(index) :]
            for index, each in enumerate(grouped)
        ]
        shared = inspect.signature(_shared_parameters).parameters.values()
        every = chain(own, *groups, shared)
        parameters = [for_typer(each) for each in every if reads_files or each.name != "files"]

        def work(stream: Stream, flags: dict[str, Any]) -> None:
            first: list[object] = []
            for each, group in zip(grouped, groups):
                first = [each(*first, **{p.name: flags[p.name] for p in group})]
            function(stream, *first, **{parameter.name: flags[parameter.name] for parameter in own})

        def run(context: typer.Context, **flags: Any) -> None:
            paths = flags.get("files") or ([STANDARD_INPUT] if reads_files else [])
            if any(isinstance(x, float) and not math.isfinite(x) for x in flags.values()):
                usage_error("a number must be finite")
            if flags["output"] == STANDARD_INPUT:
                flags["output"] = None
            program = context.find_root().info_name or ""
            messages = Messages(program, flags["quiet"])
            for name, last in context.meta[_REPEATED].items():
                messages.note(f"warning: {name} takes one value, so only the last counts: {last!r}")
            try:
                files = used_files(parameters, flags)
                refuse_clashes([*(UsedFile(path, "", False) for path in paths), *files])
                with Outputs(file.path for file in files if file.writes) as outputs:
                    stream = Stream(
                        paths, flags["jobs"], flags["rejects"], messages, outputs, flags["output"]
                    )
                    stream.writes_jsonl = writes_jsonl
                    try:
                        work(stream, flags)
                        stream.finish()
                    except Exception as error:
                        if not isinstance(error, UsageError | typer.BadParameter):
                            stream.mark_failure(program)
                        raise
            except UsageError as error:
                usage_error(str(error))
            except (InputError, MemoryError) as error:
                messages.say(str(error) if isinstance(error, InputError) else "out of memory")
                raise typer.Exit(1) from None
            if stream.status:
                raise typer.Exit(stream.status)

        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        name, summary = function.__name__.rstrip("_"), inspect.getdoc(function)
        app, kind = parent or _new_app(), _Command if writes_jsonl else _TextCommand
        app.command(name, cls=kind, help=summary, epilog=_EXAMPLE + example)(run)
        return app

    return register
