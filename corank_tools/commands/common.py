"""What every command has: the shared flags, the stream and the way it fails."""

import inspect
import math
import os
from collections.abc import Callable
from typing import Annotated, Any, NoReturn

import typer

from corank_tools import __version__
from corank_tools.errors import InputError, UsageError
from corank_tools.errors import at_most_one as at_most_one
from corank_tools.stream.engine import Stream
from corank_tools.stream.messages import Messages
from corank_tools.stream.sources import STANDARD_INPUT


def flag(name: str, description: str, *aliases: str) -> Any:
    """A switch with no --no-... twin."""
    return typer.Option(name, *aliases, help=description)


def option(name: str, metavar: str | None, description: str, **checks: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=description, **checks)


def output_file(name: str, description: str) -> Any:
    """A file to write, refused at once if the work would be lost for want of a place to put it."""
    return option(name, "FILE", description, callback=_check_writable)


def input_file(name: str, description: str, metavar: str = "FILE") -> Any:
    """A file, or several, that no output may overwrite."""
    return option(name, metavar, description, callback=_remember_inputs)


def _remember_inputs(context: typer.Context, value: Any) -> Any:
    paths = [value] if isinstance(value, str) else value or []
    context.meta.setdefault("inputs", []).extend(paths)
    return value


def usage_error(message: str) -> NoReturn:
    raise typer.BadParameter(message)


def _check_writable(context: typer.Context, path: str | None) -> str | None:
    if path is not None and not context.resilient_parsing:
        place = path if os.path.exists(path) else os.path.dirname(path) or "."
        if not path or os.path.isdir(path) or not os.access(place, os.W_OK):
            usage_error(f"cannot write {path!r}")
        context.meta.setdefault("outputs", []).append(path)
    return path


def _protect_inputs(context: typer.Context, inputs: list[str]) -> None:
    for output in filter(os.path.isfile, context.meta.get("outputs", [])):
        for path in (*inputs, *context.meta.get("inputs", [])):
            source = "/dev/stdin" if path == STANDARD_INPUT else path
            if os.path.exists(source) and os.path.samefile(source, output):
                usage_error(f"{output!r} is also an input, and would be overwritten")


def _show_version(context: typer.Context, asked: bool) -> None:
    if asked:
        typer.echo(f"{context.find_root().info_name} (corank-tools) {__version__}")
        raise typer.Exit


Version = Annotated[
    bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
]


StripTags = Annotated[bool, flag("--strip-tags", "Inline tags such as <b> are not words.")]


def _shared_parameters(
    context: typer.Context,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="Input, also .gz, .bz2 or .xz. Default: stdin."),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", "-j", metavar="N", min=1, max=1024, help="Processes. Default: all cores."
        ),
    ] = None,
    rejects: Annotated[
        str | None, output_file("--rejects", "Save bad lines here and carry on.")
    ] = None,
    quiet: Annotated[bool, flag("--quiet", "No warnings or progress.", "-q")] = False,
    version: Version = False,
) -> None:
    """Never called: `command` copies these parameters to each command."""


def new_app(description: str | None = None, example: str | None = None) -> typer.Typer:
    """Give a description and an example only for a command that has subcommands."""
    app = typer.Typer(
        rich_markup_mode=None,  # plain help and errors: quick, and users' text is never markup
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    if description is not None:

        @app.callback(help=description, epilog=f"\b\nExample:\n  {example}")
        def group(version: Version = False) -> None: ...

    return app


def command(
    app: typer.Typer, example: str, *, reads_files: bool = True
) -> Callable[[Callable[..., None]], None]:
    """Register a function that takes the stream and then its own flags."""

    def register(function: Callable[..., None]) -> None:
        def run(context: typer.Context, **flags: Any) -> None:
            paths = flags.pop("files", None) or ([STANDARD_INPUT] if reads_files else [])
            jobs, rejects, quiet, _ = map(flags.pop, ("jobs", "rejects", "quiet", "version"))
            if any(
                isinstance(value, float) and not math.isfinite(value) for value in flags.values()
            ):
                usage_error("a number must be finite")
            _protect_inputs(context, paths)
            messages = Messages(context.find_root().info_name or "", quiet)
            try:
                stream = Stream(paths, jobs, rejects, messages)
                function(stream, **flags)
                stream.finish()
            except UsageError as error:
                usage_error(str(error))
            except (InputError, MemoryError) as error:
                messages.say(str(error) if isinstance(error, InputError) else "out of memory")
                raise typer.Exit(1) from None

        own = list(inspect.signature(function).parameters.values())[1:]
        shared = inspect.signature(_shared_parameters).parameters.values()
        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for parameter in (*own, *shared)
            if reads_files or parameter.name != "files"
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        epilog = f"\b\nExample:\n  {example}"
        app.command(function.__name__, help=inspect.getdoc(function), epilog=epilog)(run)

    return register
