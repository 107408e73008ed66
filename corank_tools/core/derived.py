"""Each field that a command works out, with the texts that it is about."""

from typing import Any, Literal, NamedTuple

# "text" is a pair's mt or a candidate's own, and "candidates" that of any candidate of its segment.
About = Literal["source", "text", "post_edit", "candidates", "terms"]


class Derived(NamedTuple):
    command: str
    about: tuple[About, ...]
    beside: str | None = None  # without this field, the name is taken for the user's own


_PAIR: tuple[About, ...] = ("source", "text")
_EDIT: tuple[About, ...] = ("text", "post_edit")
_CHOICE: tuple[About, ...] = ("source", "candidates")
_SELECTOR, _ROUTER = "consensus or another selector", "binqe-predict --risk"

# Of a segment, a pair or a candidate. `checks.faults` sees to faults, since users add their own.
DERIVED = {
    "graph": Derived("build-graph", _CHOICE),
    "check_digest": Derived("mt-check", ("source", "text", "candidates")),
    "selected": Derived(_SELECTOR, _CHOICE),
    "selected.confidence": Derived("consensus", _CHOICE),
    "score": Derived(_SELECTOR, _CHOICE, "text"),
    "because": Derived("consensus --explain", _CHOICE, "score"),
    "expected_gain": Derived("mt-ask", _CHOICE),
    "answered_by": Derived("mt-ask", _CHOICE, "expected_gain"),
    "gold": Derived("mt-ask", _CHOICE, "expected_gain"),
    "signals": Derived("mt-signals", _PAIR),
    "signals.judge": Derived("mt-judge", _PAIR),
    "relatedness": Derived("mt-check --relatedness", _PAIR),
    "pair_score": Derived("mt-check --relatedness", _PAIR),
    "line_shift": Derived("mt-check --relatedness", _PAIR),
    "missing_terms": Derived("mt-check", ("text", "terms")),
    "forbidden_used": Derived("mt-check", ("text", "terms")),
    "ter": Derived("ter-score", _EDIT),
    "tags": Derived("ter-score --tags", _EDIT, "ter"),
    "ter_gold": Derived("ter-score", ("text",)),
    "ter_edit": Derived("ter-score", ("candidates",)),
    "ter_delta": Derived("ter-score", ("candidates",)),
    "features": Derived("binqe-features", _EDIT, "post_edit"),
    "label": Derived("binqe-label", _EDIT, "label_score"),
    "label_score": Derived("binqe-label", _EDIT),
    "predicted": Derived("binqe-predict", _PAIR),
    "predicted_score": Derived("binqe-predict", _PAIR),
    "predicted_relatedness": Derived("binqe-predict", _PAIR),
    "route": Derived(_ROUTER, _PAIR),
    "audit": Derived(_ROUTER, _PAIR, "audit_pool"),
    "audit_pool": Derived(_ROUTER, _PAIR),
    "audit_result": Derived(_ROUTER, _PAIR),
    "audit_hter": Derived(_ROUTER, _PAIR),
}


def derived_from(*texts: About) -> list[str]:
    return [name for name, it in DERIVED.items() if not {*texts}.isdisjoint(it.about)]


def forget(item: Any, *changed: About) -> None:
    """Drop from a record or a candidate all that was worked out from these."""
    _drop(item, derived_from(*changed))


def forget_results(item: Any, command: str) -> None:
    """Drop what an earlier run wrote, whatever its flags."""
    _drop(item, [name for name, it in DERIVED.items() if it.command.startswith(command)])


def _drop(item: Any, names: list[str]) -> None:
    for name in [name for name in names if name in item and (DERIVED[name].beside or name) in item]:
        del item[name]
