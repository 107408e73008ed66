"""Declaring flags. A flag for a file says whether it reads or writes, to protect the inputs.

A flag is named after its parameter: `prior_weight` is --prior-weight.
"""

import os
import re
import stat
from collections.abc import Callable, Iterable, Mapping, Sequence
from inspect import Parameter
from typing import Annotated, Any, NamedTuple, NoReturn, get_args

import typer

from corank_tools.core.stream.sinks import is_channel
from corank_tools.core.stream.sources import STANDARD_INPUT
from corank_tools.core.stream.text_files import files_in


class Flag(NamedTuple):
    settings: dict[str, Any]  # of typer.Option
    aliases: Sequence[str] = ()
    paths: Callable[[str], Iterable[str]] | None = None  # the files that one value stands for
    writes: bool = False
    name: str = ""


class UsedFile(NamedTuple):
    path: str
    flag: str  # how the user named it
    writes: bool


def flag(description: str, *aliases: str, name: str = "") -> Flag:
    """A switch with no --no-... twin, or a choice among a Literal's values."""
    return Flag({"help": description}, aliases, name=name)


def option(metavar: str, description: str, *aliases: str, **checks: Any) -> Flag:
    return Flag({"metavar": metavar, "help": description, **checks}, aliases)


def input_file(description: str, metavar: str = "FILE") -> Flag:
    return option(metavar, description)._replace(paths=lambda path: [path])


def named_files(description: str, metavar: str = "NAME=FILE") -> Flag:
    """Input files given as NAME=FILE, which `by_name` parses."""
    return option(metavar, description)._replace(paths=lambda value: [_split(value)[1]])


def input_folder(description: str) -> Flag:
    return option("DIR", description)._replace(paths=files_in)


def model_folder(description: str) -> Flag:
    def paths(folder: str) -> list[str]:
        return [os.path.join(top, file) for top, _, files in os.walk(folder) for file in files]

    return option("NAME|DIR", description)._replace(paths=paths)


def output_file(description: str, *aliases: str) -> Flag:
    """An unwritable path is refused before any work is done."""
    declared = option("FILE", description, *aliases, callback=_writable)
    return declared._replace(paths=lambda path: [path], writes=True)


def output_folder(description: str, files: Sequence[str]) -> Flag:
    def paths(folder: str) -> list[str]:
        return [os.path.join(folder, file) for file in files]

    return option("DIR", description)._replace(paths=paths, writes=True)


def flag_of(parameter: Parameter) -> Flag | None:
    """With its name. A flag for a file that does not say so is a bug, found at start-up."""
    declared = next((x for x in get_args(parameter.annotation) if isinstance(x, Flag)), None)
    if declared is None:
        return None
    if declared.paths is None and re.search("FILE|DIR", declared.settings.get("metavar", "")):
        raise TypeError(f"declare {parameter.name} with input_file, output_file or the like")
    name = declared.name or "--" + parameter.name.rstrip("_").replace("_", "-")
    return declared._replace(name=name)


def for_typer(parameter: Parameter) -> Parameter:
    annotation = parameter.annotation
    if declared := flag_of(parameter):
        own = typer.Option(declared.name, *declared.aliases, **declared.settings)
        annotation = Annotated[get_args(annotation)[0], declared, own]
    return parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=annotation)


def usage_error(message: str) -> NoReturn:
    raise typer.BadParameter(message)


def _writable(context: typer.Context, path: str | None) -> str | None:
    if path is not None and not context.resilient_parsing:
        place = path if os.path.exists(path) else os.path.dirname(path) or "."
        if not path or os.path.isdir(path) or not os.access(place, os.W_OK):
            usage_error(f"cannot write {path!r}")
    return path


def _split(value: str) -> tuple[str | None, str]:
    name, is_named, path = value.partition("=")
    return (name, path) if is_named and not os.path.exists(value) else (None, value)


def by_name(flag: str, values: Iterable[str] | None, needs_name: bool = True) -> dict[str, str]:
    """The paths of a `named_files` flag. Where a name is optional, the file's own will do."""
    paths: dict[str, str] = {}
    for value in values or ():
        name, path = _split(value)
        if name is None and not needs_name:
            name = os.path.basename(path)
        if not name:
            usage_error(f"{flag} {value} has no name; write NAME=FILE")
        if name in paths:
            usage_error(f"duplicate {flag[2:]} name {name!r}; give each its own, as NAME=FILE")
        paths[name] = path
    return paths


def used_files(parameters: Iterable[Parameter], values: Mapping[str, Any]) -> list[UsedFile]:
    files = []
    for parameter in parameters:
        if (declared := flag_of(parameter)) and declared.paths:
            given = values[parameter.name]
            for value in [given] if isinstance(given, str) else given or ():
                files += [
                    UsedFile(x, declared.name, declared.writes) for x in declared.paths(value)
                ]
    return files


def _file_id(file: str | int) -> object:
    """Equal for two paths to one file. None for a pipe or device, which cannot be overwritten."""
    try:
        found = os.stat(file)
    except OSError:
        return os.path.realpath(file) if isinstance(file, str) else None
    return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None


def refuse_clashes(files: Sequence[UsedFile]) -> None:
    inputs = [file.path for file in files if not file.writes]
    if inputs.count(STANDARD_INPUT) > 1 and any(f.flag for f in files if f.path == STANDARD_INPUT):
        usage_error("only one file can be standard input")
    read = {_file_id(0 if path == STANDARD_INPUT else path) for path in inputs} - {None}
    standard = {_file_id(2): "standard error", _file_id(1): "standard output"}
    if _file_id(1) in read:
        usage_error("standard output is also an input, and would be overwritten")
    written: dict[object, str] = {}
    for path, flag, _ in (file for file in files if file.writes):
        if (file_id := _file_id(path)) is None:
            continue
        if file_id in read:
            usage_error(f"{flag} {path!r} is also an input, and would be overwritten")
        # What goes to /dev/stderr or the like is added to the end, and so overwrites nothing.
        is_added = is_channel(path) and file_id != _file_id(1)
        if (other := written.get(file_id) or standard.get(file_id)) and not is_added:
            usage_error(f"{flag} {path!r} is also {other}; give each output a file of its own")
        written[file_id] = f"the file of {flag}"
