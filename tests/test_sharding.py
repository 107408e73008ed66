"""Per-record commands give the same bytes whole or in shards, under real GNU parallel."""

import shutil

import pytest

from corank_tools import sample
from support import output

pytestmark = [
    pytest.mark.bash,
    pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    output(
        f"consensus --calibrate --save-model workers {sample.CROWD} > crowd;"
        f"binqe-features {sample.EDITS} | binqe-label --save-model labeller > edits;"
        "binqe-predict --train edits --classifier svm --save-model predictor",
        cwd=folder,
    )
    return folder


@pytest.mark.parametrize(
    ("command", "corpus"),
    [
        ("ter-score --tags", "edits"),
        ("build-graph --similarity chrf", "crowd"),
        ("pick-baseline random", "crowd"),
        ("oracle", "crowd"),
        ("consensus --plain", "crowd"),
        ("consensus --model workers", "crowd"),
        ("edit-pairs", "crowd"),
        ("binqe-features", "edits"),
        ("binqe-label --model labeller", "edits"),
        ("binqe-predict --model predictor", "edits"),
        ("mt-export tsv", "crowd"),
    ],
)
def test_shards_equal_the_whole(folder, command, corpus):
    third = (folder / corpus).stat().st_size // 3
    sharded = f"parallel --keep-order --pipepart -a {corpus} --block {third}"
    assert int(output(f"{sharded} 'wc -l' | wc -l", cwd=folder)) >= 3
    whole = output(f"{command} {corpus}", cwd=folder, FRESH="1")  # with another seed for hashes
    assert output(f"{sharded} {command}", cwd=folder) == whole
