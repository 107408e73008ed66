"""Glossaries: read them, find their terms in a source, and check that a translation uses them."""
