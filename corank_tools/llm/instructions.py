"""The user's style guide."""

from corank_tools.core.errors import InputError
from corank_tools.core.stream.text_files import Source

MAX_CHARACTERS = 100_000  # it is sent with every request


def read_instructions(path: str) -> str:
    """Line ends are made alike, so that saving the file elsewhere does not empty the cache."""
    source = Source.of(path)
    if len(text := source.read(MAX_CHARACTERS + 1)) > MAX_CHARACTERS:
        raise InputError(
            f"{source.name}: a style guide is limited to {MAX_CHARACTERS:,} characters"
        )
    if not text.strip():
        raise InputError(f"{source.name}: expected a style guide in plain UTF-8 text")
    return "\n".join(text.splitlines())
