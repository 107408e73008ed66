"""mt-export: one file for each kind of output."""

from corank_tools.commands.mt_export import jobs, memory, tables, training
from corank_tools.commands.mt_export.shared import app

__all__ = ["app", "jobs", "memory", "tables", "training"]
