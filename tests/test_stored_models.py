"""Models saved in format version 1 must open, and give the same results, in every release.

The files in models_v1/ were learnt from the sample. Never regenerate them.
"""

import pytest

from corank_tools import sample
from corank_tools.records import field
from support import ROOT, records


@pytest.mark.parametrize(
    ("feed", "command", "path", "expected"),
    [
        (f"cat {sample.CROWD}", "consensus", "selected.score", 0.847262),
        (f"binqe-features {sample.EDITS}", "binqe-label", "label_score", 0.821326),
        (f"cat {sample.EDITS}", "binqe-predict", "predicted_score", -1.378822),
    ],
    ids=["consensus", "binqe-label", "binqe-predict"],
)
def test_version_1(feed, command, path, expected):
    first = records(f"{feed} | {command} --model {ROOT}/tests/models_v1/{command}.json")[0]
    assert field(first, path) == pytest.approx(expected, abs=1e-5)
