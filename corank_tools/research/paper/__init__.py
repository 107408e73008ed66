"""The papers' corpora and tables, behind ``make data`` and ``make paper-tables``."""
