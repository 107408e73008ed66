"""One line of a decoder's output: a hypothesis, with whatever scores are written beside it."""

import math
import re

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record

MOSES = re.compile(r"\s*([0-9]{1,15}) *\|\|\|")
FAIRSEQ = re.compile(r"([A-Z]+)-([0-9]{1,15})\t(.*)", re.DOTALL)

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[-+]?(?:inf|nan)"
_LONE_NUMBER = re.compile(rf"\s*(?:{_NUMBER})\s*", re.IGNORECASE)
_FIGURES = re.compile(r"\s*(?:WordScores=)?[-+\d\s.,e]*")  # alignments, or a score for each word
# Beside a tab only a log-probability is taken for a score, since a text may end in a price.
_LOG_PROBABILITY = re.compile(r"(?:\[|tensor\()?(-\d+\.?\d*(?:e[-+]?\d+)?|0\.0*|-inf)[\])]?")


def _score(text: str) -> float | None:
    try:
        score = float(text)
    except ValueError:
        raise RecordError(f"expected a score, not {text.strip()[:40]!r}") from None
    return score if math.isfinite(score) else None


def moses(line: str) -> tuple[Record, list[Record]]:
    """Marian puts alignments and word scores before the features, and Moses after the score."""
    start, parts = MOSES.match(line), line.split("|||")
    if start is None or len(parts) < 3:
        raise RecordError("expected 'ID ||| TEXT ||| FEATURES ||| SCORE'")
    candidate: Record = {"text": parts[1].strip(" ")}
    if len(parts) == 3:
        return {"id": int(start[1])}, [candidate | {"model_score": _score(parts[2])}]
    place = next((i for i in range(3, len(parts)) if _LONE_NUMBER.fullmatch(parts[i])), 3)
    if not all(map(_FIGURES.fullmatch, parts[2 : place - 1])):
        raise RecordError("the text seems to hold '|||', which also parts the fields")
    candidate |= {"model_score": _score(parts[place]), "model_features": parts[place - 1].strip()}
    return {"id": int(start[1])}, [candidate]


def fairseq(line: str) -> tuple[Record, list[Record]] | None:
    parts = FAIRSEQ.match(line)
    if parts is None:
        if re.match(r"[STHD]-[0-9]", line):
            raise RecordError("expected a tab after the sentence's number")
        return None  # a line of the log
    kind, fields, rest = parts[1], {"id": int(parts[2])}, parts[3]
    if kind == "S":
        return {**fields, "source": rest}, []
    if kind == "T":
        return {**fields, "references": [rest]}, []
    if kind not in ("H", "D"):
        return None
    score, _, text = rest.partition("\t")
    return fields, [{"text": text, "model_score": _score(score), "kind": kind}]


def plain(line: str) -> Record:
    """A text alone, or CTranslate2's 'SCORE ||| TEXT', or OpenNMT's text, tab and score."""
    parts = [part.strip(" ") for part in line.split("|||")]
    if re.match(r"[SHD]-[0-9]+\t", line) or (MOSES.match(line) and len(parts) > 2):
        raise RecordError("this list numbers its own lines, so drop --per-source")
    if len(parts) > 1:
        if _LONE_NUMBER.fullmatch(parts[0]) and all(map(_FIGURES.fullmatch, parts[2:])):
            return {"text": parts[1], "model_score": _score(parts[0])}
        if len(parts) == 2 and _LONE_NUMBER.fullmatch(parts[1]):
            return {"text": parts[0], "model_score": _score(parts[1])}
        if any(part and _FIGURES.fullmatch(part) for part in parts):
            raise RecordError("expected a text, or 'SCORE ||| TEXT'")
    for text, _, score in (line.rpartition("\t"), line.partition("\t")[::-1]):
        if "\t" in line and (found := _LOG_PROBABILITY.fullmatch(score)):
            return {"text": text, "model_score": _score(found[1])}
    return {"text": line}
