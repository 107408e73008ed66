"""The fields of corank-records(5), for type checkers. Records are plain dictionaries.

Any field may be absent, and a record may also have fields of the user's own. Ids and names
are strings or integers.
"""

from typing import Any, Literal, TypedDict


class _TextFields(TypedDict, total=False):
    """The fields about one text: a candidate's, or a pair's ``mt``."""

    id: Any
    translator: Any
    editor: Any
    state: str
    review: str
    target_codes: dict[str, Any]
    lacks_tags: bool
    cut_off: Any
    model_score: float
    seconds: float
    faults: list[str]
    ignored_faults: list[str]
    missing_terms: Any
    forbidden_used: list[str]
    unrepaired: str
    relatedness: float
    signals: dict[str, Any]
    machine_edit: dict[str, Any]
    human: Any


class Candidate(_TextFields, total=False):
    """One of a segment's competing translations."""

    text: str | Any  # None in a candidate that nobody wrote
    edit_of: Any
    score: float
    because: dict[str, Any]
    ter_gold: float
    ter_edit: float
    ter_delta: float


class Selected(Candidate, total=False):
    """A copy of the winner. With no usable candidate, `text` and `index` are None."""

    index: int | Any
    by: str
    confidence: float
    typeset: str


class _SharedFields(TypedDict, total=False):
    """The fields that segments and pairs share."""

    id: Any
    source: str
    source_lang: str
    target_lang: str
    references: list[Any]
    doc: Any
    file: str
    line: int
    origin: str
    reference: str
    error: str
    refusals: list[str]
    finish_reason: str
    context: Any
    comment: str
    flags: list[str]
    plural: Any
    markup: str
    source_codes: dict[str, Any]
    max_length: int
    protected: list[str]
    terms: dict[str, Any]
    forbidden_terms: list[str]
    from_glossary: list[str]
    unrepaired_source: str
    check_digest: str


class _SegmentFields(_SharedFields, total=False):
    graph: dict[str, Any]
    expected_gain: float
    answered_by: list[Any]
    gold: bool


class Segment(_SegmentFields, total=False):
    """One source and its competing translations."""

    candidates: list[Candidate]
    selected: Selected


class Pair(_SharedFields, _TextFields, total=False):
    """One translation, in `mt`, and optionally its post-edit."""

    mt: str
    post_edit: str
    segment_id: Any
    selected_by: str
    rewrites: Any
    pair_score: float
    line_shift: dict[str, Any]
    ter: dict[str, Any]
    tags: list[str]
    features: dict[str, Any]
    label: int
    label_score: float
    predicted: Any
    predicted_score: float
    predicted_relatedness: float
    route: Literal["accept", "edit", "retranslate"]
    audit: bool
    audit_pool: Any
    audit_result: Any
    audit_hter: float


class Record(_SegmentFields, Pair, Selected, total=False):
    """A segment, a pair or a candidate, for code that takes more than one kind."""

    candidates: list["Record | Any"]
    selected: "Record | Any"
