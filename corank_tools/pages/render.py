"""Render a page's template. Every value is escaped unless it is marked as HTML."""

import os
import shlex
from collections.abc import Sequence
from hashlib import blake2b

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("corank_tools.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    # Compact, and with no escapes but those that tojson adds to keep it safe in a page.
    environment.policies["json.dumps_function"] = lambda x, **_: msgspec.json.encode(x).decode()
    return environment.get_template(template).render(values)


def quoted_inputs(paths: Sequence[str]) -> str:
    """Absolute paths, quoted for a shell. Empty if any input is a pipe and cannot be reread."""
    full = [os.path.realpath(path) for path in paths]
    if "-" in paths or not all(os.path.isfile(path) and path.isprintable() for path in full):
        return ""
    return shlex.join(full)


def storage_key(content: object) -> str:
    """A key in the browser's storage. Changing this hash would lose every stored mark."""
    return blake2b(msgspec.json.encode(content), digest_size=12).hexdigest()
