from corank_tools.core.tables import worker_table

__all__ = ["worker_table"]
