from collections import OrderedDict

import pytest

from corank_tools.core.errors import RecordError
from corank_tools.core.lineage import trace_lineage


def test_edits_of_edits_inherit_translator_and_family_in_any_order():
    lineage = trace_lineage(
        [{"edit_of": "e"}, {"id": "e", "edit_of": 7}, {"id": "7", "translator": "T"}, {}]
    )
    assert lineage.translators == ["T", "T", "T", None]
    assert lineage.families == [2, 2, 2, 3]
    assert lineage.originals == [1, 2, None, None]


def test_an_edit_without_edit_of_needs_exactly_one_original():
    edit, original = {"translator": "T", "editor": "E"}, {"translator": "T"}
    assert trace_lineage([edit, original]).originals == [1, None]
    assert trace_lineage([edit, original, original]).originals == [None] * 3


def test_edits_of_a_missing_original_stay_one_family():
    assert trace_lineage([{"edit_of": "x"}, {"edit_of": "y"}, {"edit_of": "x"}]).families == [
        0,
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("candidates", "message"),
    [
        ([{"id": 1, "edit_of": 1}], "cycle"),
        ([{"id": 1, "edit_of": 2}, {"id": 2, "edit_of": 1}], "cycle"),
        ([{"id": 1}, {"id": 1}, {"edit_of": 1}], "several candidates have id"),
    ],
)
def test_impossible_lineages_are_refused(candidates, message):
    with pytest.raises(RecordError, match=message):
        trace_lineage(candidates)


def test_any_sequence_of_mappings_will_do():
    candidates = OrderedDict(id=1, translator="A"), OrderedDict(edit_of="1")
    assert trace_lineage(candidates).translators == ["A", "A"]
