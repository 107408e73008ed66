"""mt-export's choice of rows, and its formats for data sets."""

import pyarrow.parquet as pq
import pytest

from corank_tools.checks.faults import mark_checked
from support import CASE_FILES, failure, output, parse, records, warned


def ranked(*rows, confidence=0.5, **fields):
    """Each row is a text, its score and perhaps a fault. The first has won."""
    candidates = [{"text": t, "score": x} | ({"faults": f} if f else {}) for t, x, *f in rows]
    selected = {**candidates[0], "index": 0, "confidence": confidence}
    record = {"source": "s {id}", "candidates": candidates, "selected": selected, **fields}
    mark_checked(record)
    return record


POOL = ranked(
    ("a", 0.9), ("d", 0.1), ("a ", 0.8), ("b", 0.7), ("c", 0.4), ("junk", -1, "loops"), id=7
)


def test_a_records_own_target_is_not_the_translation():
    assert output("mt-export tsv target-field.jsonl", cwd=CASE_FILES) == b"Hello\tHallo\n"
    assert output("mt-export text --fields .target target-field.jsonl", cwd=CASE_FILES) == b"de\n"
    assert output("mt-export text", [{"target": "own"}]) == b"own\n"


def test_the_top_are_distinct_and_sound():
    assert (
        output("mt-export tsv --top 2 --fields id,rank,target,score", [POOL])
        == b"7\t1\ta\t0.9\n7\t2\tb\t0.7\n"
    )
    assert output("mt-export text --top 9", [POOL]) == b"a\nb\nc\nd\n"
    assert output("mt-export text --candidates --fields faults", [POOL]) == b"\n" * 5 + b"loops\n"
    assert "scor: missing" in failure("mt-export text --candidates --fields scor", [POOL])


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        ("--worst 20%", "bd"),
        ("--best 0.3", "agh"),
        ("--worst 1%", "b"),
        ("--worst 50% --min-confidence 0.8", "ag"),
        ("--best 0", ""),
    ],
)
def test_a_share_by_confidence_keeps_the_order(flags, kept):
    confidences = (0.8, 0.1, 0.5, 0.2, 0.2, 0.5, 0.8, 0.9, 0.5, 0.5)
    corpus = [ranked((name, 1), confidence=x) for name, x in zip("abcdefghij", confidences)]
    assert output(f"mt-export text {flags}", corpus).decode().split() == list(kept)


def test_a_share_needs_its_percent_sign():
    assert "such as 10% or 0.1" in failure("mt-export text --worst 10", status=2)


@pytest.mark.parametrize(
    ("flags", "rejected"),
    [
        ("", "d"),
        ("--rejected runner-up", "b"),
        ("--rejected runner-up --min-margin 0.5", "c"),
        ("--allow-faults", "junk"),
    ],
)
def test_preferences(flags, rejected):
    assert records(
        f"mt-export preferences --prompt '{{{{{{id}}}}}} {{source}}' {flags}", [POOL]
    ) == [{"prompt": "{7} s {id}", "chosen": "a", "rejected": rejected}]


def test_segments_that_show_no_preference_are_counted():
    corpus = [
        ranked(("a", 1), ("a", 0)),
        ranked(("a", 1), ("b", 1)),
        ranked(("a", 1, "loops"), ("b", 0)),
        POOL,
    ]
    pairs, said = warned("mt-export preferences", corpus)
    assert (len(pairs), "left out 3 of 4 segments" in said) == (1, True)


def test_parquet_finds_each_columns_type_from_all_rows(tmp_path):
    rows = [{"mt": "x" * 100_000, "n": None, "mixed": 1}] * 90 + [
        {"mt": "", "n": n, "mixed": "a"} for n in (1, 0.5)
    ]
    assert (
        "no one type: mixed"
        in warned("mt-export parquet --keep-faults --fields mt,score=n,mixed -o t", rows, tmp_path)[
            1
        ]
    )
    table = pq.read_table(tmp_path / "t").to_pydict()
    assert (table["score"][-3:], table["mixed"][-3:]) == ([None, 1, 0.5], ["1", "a", "a"])


LOAD = """
import json, datasets
for kind, name in [("json", "best"), ("parquet", "top"), ("json", "pairs")]:
    print(json.dumps({name: datasets.load_dataset(kind, data_files=name, split="train").to_list()}))
"""


def test_the_datasets_package_loads_the_output(tmp_path):
    script = (
        "cat > s; mt-export jsonl s > best;"
        "mt-export parquet --top 2 --fields id,de=target s > top;"
        'mt-export preferences s > pairs; HF_HUB_OFFLINE=1 HF_HOME=cache python -c "$LOAD"'
    )
    assert parse(output(script, [POOL], tmp_path, LOAD=LOAD)) == [
        {"best": [{"source": "s {id}", "target": "a"}]},
        {"top": [{"id": 7, "de": "a"}, {"id": 7, "de": "b"}]},
        {"pairs": [{"prompt": "s {id}", "chosen": "a", "rejected": "d"}]},
    ]
