"""The user's style guide."""

from corank_tools.core.errors import InputError
from corank_tools.core.stream.sources import display_name, open_source

MAX_BYTES = 100_000  # it is sent with every request


def read_instructions(path: str) -> str:
    """Line ends are made alike, so that saving the file elsewhere does not empty the cache."""
    with open_source(path) as source:
        data = source.read(MAX_BYTES + 1)
    name = display_name(path)
    if len(data) > MAX_BYTES:
        raise InputError(f"{name}: a style guide is limited to {MAX_BYTES:,} bytes")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}:{line}: this is not UTF-8; save it as plain UTF-8 text") from None
    if not text.strip() or "\0" in text:
        raise InputError(f"{name}: expected a style guide in plain UTF-8 text")
    return "\n".join(text.splitlines())
