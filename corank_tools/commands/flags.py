"""Declaring flags. A flag for a file says whether it reads or writes, to protect the inputs."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Mapping, Sequence
from inspect import Parameter
from typing import Any, NamedTuple, NoReturn

import typer

from corank_tools.core.stream.sinks import is_channel
from corank_tools.core.stream.sources import STANDARD_INPUT
from corank_tools.core.stream.text_files import files_in


def flag(name: str, description: str, *aliases: str) -> Any:
    """A switch with no --no-... twin."""
    return typer.Option(name, *aliases, help=description)


def option(name: str, metavar: str | None, description: str, **checks: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=description, **checks)


def usage_error(message: str) -> NoReturn:
    raise typer.BadParameter(message)


class FileRole(NamedTuple):
    flag: str
    writes: bool
    paths: Callable[[str], Iterable[str]]  # the files that one value of the flag stands for


class UsedFile(NamedTuple):
    path: str
    flag: str  # how the user named it
    writes: bool


def _with_role(
    declared: Any, name: str, writes: bool, paths: Callable[[str], Iterable[str]]
) -> Any:
    declared.file_role = FileRole(name, writes, paths)
    return declared


def input_file(name: str, description: str, metavar: str = "FILE") -> Any:
    return _with_role(option(name, metavar, description), name, False, lambda path: [path])


def named_files(name: str, description: str, metavar: str = "NAME=FILE") -> Any:
    """Input files given as NAME=FILE, which `by_name` parses."""
    return _with_role(option(name, metavar, description), name, False, lambda x: [_split(x)[1]])


def input_folder(name: str, description: str, metavar: str = "DIR") -> Any:
    return _with_role(option(name, metavar, description), name, False, files_in)


def model_folder(name: str, description: str) -> Any:
    def paths(folder: str) -> list[str]:
        return [os.path.join(top, file) for top, _, files in os.walk(folder) for file in files]

    return _with_role(option(name, "NAME|DIR", description), name, False, paths)


def output_file(name: str, description: str, aliases: Sequence[str] = ()) -> Any:
    """An output file. An unwritable path is refused before any work is done."""
    declared = typer.Option(name, *aliases, metavar="FILE", help=description, callback=_writable)
    return _with_role(declared, name, True, lambda path: [path])


def output_folder(name: str, description: str, files: Sequence[str]) -> Any:
    def paths(folder: str) -> list[str]:
        return [os.path.join(folder, file) for file in files]

    return _with_role(option(name, "DIR", description), name, True, paths)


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


def file_roles(parameters: Iterable[Parameter]) -> dict[str, FileRole]:
    """By parameter. A flag that takes a file but has no role is a bug, found at start-up."""
    roles = {}
    for parameter in parameters:
        for declared in getattr(parameter.annotation, "__metadata__", ()):
            if hasattr(declared, "file_role"):
                roles[parameter.name] = declared.file_role
            elif parameter.name != "files" and re.search("FILE|DIR", declared.metavar or ""):
                raise TypeError(
                    f"declare {parameter.name} with input_file, output_file or the like"
                )
    return roles


def used_files(roles: Mapping[str, FileRole], flags: Mapping[str, Any]) -> list[UsedFile]:
    return [
        UsedFile(path, role.flag, role.writes)
        for name, role in roles.items()
        for value in ([flags[name]] if isinstance(flags[name], str) else flags[name] or ())
        for path in role.paths(value)
    ]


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
