"""mt-import: one file for each format."""

from corank_tools.commands.mt_import import nbest, table, text
from corank_tools.commands.mt_import.shared import app

__all__ = ["app", "nbest", "table", "text"]
