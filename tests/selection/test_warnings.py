"""The warnings that depend on a count over the whole corpus."""

import pytest

from corank_tools.core.limits import MAX_TOKENS
from corank_tools.core.normalization import MIXED_FORMS
from corank_tools.core.stream.in_memory import InMemory
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.signals import workflow
from support import segment, warned

UNSPACED = "我们今天下午在图书馆里一起读了很多有意思的书然后就回家吃晚饭了"
COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"


@pytest.mark.parametrize(
    ("record", "warning"),
    [
        ({"mt": "", "post_edit": "a"}, "does not belong in a mean HTER: 1"),
        ({"mt": "a", "state": "rejected"}, "no post-edit to score: 1"),
        ({"mt": COMPOSED, "post_edit": DECOMPOSED}, MIXED_FORMS),
        (segment(COMPOSED, DECOMPOSED), MIXED_FORMS),
        ({"mt": UNSPACED, "post_edit": UNSPACED}, "no spaces between its words"),
        (segment(UNSPACED), "no spaces between its words"),
    ],
)
def test_ter_score(record, warning):
    assert warning in warned("ter-score", [record])[1]


def test_bleu_eval_counts_the_records_without_references():
    given = [{"mt": "a", "references": ["a"]}, {"mt": "b", "source": "c", "terms": {"c": "b"}}]
    assert "only terms_used counts the 1 records" in warned("bleu-eval", given)[1]


def test_a_model_misses_its_signals_and_estimates(tmp_path):
    ConsensusModel(weights={"fluency": 1}, estimates={"kiwi": 1}).save(tmp_path / "m")
    _, said = warned("consensus --model m", [segment("a b", "a c")], tmp_path)
    assert "pipe through mt-signals --fluency" in said
    assert "no candidate has kiwi" in said


def test_mt_signals_warns_before_the_models_read_anything(monkeypatch):
    monkeypatch.setattr(workflow, "open_runtime", lambda *_: None)
    corpus, said = InMemory([segment("Hallo", "a " * (MAX_TOKENS + 1), target_lang="de")]), []
    corpus.note, corpus.replay_slowly = said.append, lambda *_: None
    workflow.Signals(workflow.FLUENCY_MODEL, workflow.ADEQUACY_MODEL).run(corpus)
    language, source, length = said
    assert "knows only English" in language
    assert "there is no adequacy" in source
    assert length.endswith("tokens are not read: 1")
