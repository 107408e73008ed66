"""Decoders' n-best lists, and their subwords."""
