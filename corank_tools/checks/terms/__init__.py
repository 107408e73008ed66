"""Glossaries: read them, find their terms in a source, and see whether a text keeps to them."""
