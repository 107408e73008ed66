"""Declaring flags, and refusing them."""

from typing import Any, NoReturn

import typer


def flag(name: str, description: str, *aliases: str) -> Any:
    """A switch with no --no-... twin."""
    return typer.Option(name, *aliases, help=description)


def option(name: str, metavar: str | None, description: str, **checks: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=description, **checks)


def usage_error(message: str) -> NoReturn:
    raise typer.BadParameter(message)
