"""Fill a page's template. Every value is escaped unless it is marked as HTML."""

from functools import cache

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined


@cache
def templates() -> Environment:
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
    return environment


def render(template: str, **values: object) -> str:
    return templates().get_template(template).render(values)
