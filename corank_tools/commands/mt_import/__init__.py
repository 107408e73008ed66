"""mt-import: one file for each format."""

from corank_tools.commands.mt_import import json, nbest, table, text, xml
from corank_tools.commands.mt_import.shared import app

__all__ = ["app", "json", "nbest", "table", "text", "xml"]
