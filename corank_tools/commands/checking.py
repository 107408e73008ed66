"""The flags --glossary and --ignore, which several commands share."""

from typing import Annotated

from corank_tools.checks.terms.glossary import Glossary
from corank_tools.checks.terms.reading import read_glossary
from corank_tools.commands.flags import input_file, option
from corank_tools.core.stream.engine import Stream

GlossaryFile = Annotated[str | None, input_file("Terms to keep to: TSV, CSV, xlsx or TBX.")]
Ignore = Annotated[list[str] | None, option("FAULT", "Turn this check off; may be repeated.")]


def glossary_at(path: str | None, stream: Stream) -> Glossary | None:
    return None if path is None else read_glossary(path, stream.note)
