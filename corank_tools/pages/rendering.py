"""Fill a page's template. Every value is escaped unless it is marked as HTML."""

from functools import cache
from html import escape

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup


def _escaped(value: object) -> object:
    """Python's spelling of the entities, which is what released pages have."""
    return value if type(value) is not str else Markup(escape(value))


@cache
def templates() -> Environment:
    return Environment(
        loader=PackageLoader("corank_tools.pages"),
        autoescape=True,
        finalize=_escaped,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(template: str, **values: object) -> str:
    return templates().get_template(template).render(values)
