"""mt-import json: arrays and Parquet."""

import datetime
import json
import random
from decimal import Decimal
from itertools import pairwise

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from corank_tools.core.errors import InputError
from corank_tools.formats.json.rows import JsonScanner
from support import CASE_FILES, failure, jsonl, read, records, texts, warned

ROWS = [{"pair": {"en": "Hello", "de": "Hallo"}, "outputs": ["Hi", None], "topic": 3}]
FLAGS = "--source pair.en --candidates outputs --reference pair.de --keep topic"
LABEL_STUDIO = (
    "mt-import json --source data.text --candidates 'annotations.*.result.*.value.text.*' "
    "--translator 'annotations.*.completed_by'"
)


@pytest.mark.parametrize("given", ["rows.jsonl", "rows.parquet", "< <(cat rows.parquet)"])
def test_jsonl_and_parquet_read_alike(given, tmp_path):
    (tmp_path / "rows.jsonl").write_bytes(jsonl(ROWS))
    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "rows.parquet")
    assert records(f"mt-import json {FLAGS} {given}", cwd=tmp_path) == [
        {
            "id": 1,
            "source": "Hello",
            "references": ["Hallo"],
            "candidates": [{"text": "Hi"}, {"text": None}],
            "topic": 3,
        }
    ]
    command = f"mt-import json --source en --candidates outputs {given}"
    message = failure(command, cwd=tmp_path)
    assert message.endswith(":1: en: missing; the fields are 'pair', 'outputs', 'topic'")


def test_a_damaged_parquet_file_is_named():
    assert "<stdin>: not a readable Parquet file" in failure("mt-import json", b"PAR1 and no more")


def test_a_time_in_nanoseconds_can_be_kept(tmp_path):
    pq.write_table(pa.table({"mt": ["a"], "at": pa.array([0], pa.timestamp("ns"))}), tmp_path / "t")
    assert records("mt-import json t --keep at", cwd=tmp_path)[0]["at"].startswith("1970-01-01")


def test_an_array_is_read():
    command = "mt-import json --source translation.en --candidates translation.de array.json"
    (segment,) = records(command, cwd=CASE_FILES)
    assert (segment["source"], texts(segment)) == (
        "The train is late.",
        ["Der Zug hat Verspätung."],
    )
    assert records("mt-import json", b" [ ]\n") == []


def test_items_are_found_wherever_the_chunks_end():
    rows = [{"a": 'é"]}' * i, "b": [1e5, {"c": None}]} for i in range(9)]
    laid_out = [json.dumps(row, indent=1, ensure_ascii=False) for row in rows]
    rng = random.Random(0)
    for text in (
        "[" + ",".join(laid_out) + "]",
        "\n".join(laid_out),
        f"\ufeff{json.dumps(rows)}[]",
    ):
        data = text.encode()
        cuts = [0, *sorted(rng.sample(range(1, len(data)), 200)), len(data)]
        items = list(JsonScanner("f", (data[a:b] for a, b in pairwise(cuts))).items())
        assert [json.loads(item) for _, item in items] == rows
        assert [line for line, _ in items] == [
            data[: data.index(item)].count(b"\n") + 1 for _, item in items
        ]


def test_an_array_that_is_cut_short_anywhere_is_refused():
    data = b'[{"a": "b"},\n{"c": [1]}]'
    for end in range(1, len(data)):
        with pytest.raises(InputError, match=r"f:\d: invalid JSON"):
            list(JsonScanner("f", [data[:end]]).items())


def test_a_bad_item_of_an_array_is_placed_and_costs_only_itself(tmp_path):
    data = b'[\n{"mt": "a"},\n{"mt":\n7},\n5,\n{"mt": "b"}\n]'
    assert [r["mt"] for r in records("mt-import json --rejects r", data, tmp_path)] == ["a", "b"]
    assert sorted((r["line"], r["text"]) for r in read(tmp_path / "r")) == [
        (3, '{"mt":\n7}'),
        (5, "5"),
    ]
    assert ":6: invalid JSON: expecting ':'" in failure(
        "mt-import json", data.replace(b': "b', b' "b').replace(b"5,", b"")
    )


def test_label_studios_export_as_lines_or_as_an_array():
    tasks = read(CASE_FILES / "label-studio-full.jsonl")
    segments, said = warned(LABEL_STUDIO, tasks)
    assert [segment["candidates"] for segment in segments] == [
        [
            {"text": "Der Laden öffnet um neun.", "translator": 1},
            {"text": "Der Laden macht um neun auf.", "translator": 3},
        ],
        [{"text": "Meine Schwester hat zwei Katzen.", "translator": 1}],
    ]
    assert "skipped, left out: 1" in said
    assert records(LABEL_STUDIO, json.dumps(tasks, indent=2).encode()) == segments
    for other in ("*.result.0.value.text.0", "*.result.*.value.text"):
        assert records(LABEL_STUDIO.replace("*.result.*.value.text.*", other), tasks) == segments


def test_parquets_maps_uuids_and_json():
    def segment(flags):
        return records(f"mt-import json {flags}.parquet", cwd=CASE_FILES)[0]

    hello = {"id": 1, "source": "Hello", "candidates": [{"text": "Hallo"}]}
    assert segment("--source translation.en --candidates translation.de map") == hello
    assert segment("--source messages --candidates messages json-messages") == hello
    assert segment("--candidates outputs uuid")["id"] == "a756e516-c9d0-495e-9662-8ee4bc10a9cc"


def test_parquets_other_types_at_any_depth(tmp_path):
    by_language = pa.map_(pa.string(), pa.binary())
    table = {
        "id": pa.array([Decimal(7)]),
        "o": pa.array(
            [[{"t": [("de", "Grüß".encode())]}]], pa.list_(pa.struct({"t": by_language}))
        ),
        "day": pa.array([datetime.date(2024, 1, 2)]),
        "by": pa.array(["A"]).dictionary_encode(),
    }
    pq.write_table(pa.table(table), tmp_path / "t")
    command = "mt-import json t --candidates 'o.*.t.de' --translator by --keep day"
    assert records(command, cwd=tmp_path) == [
        {"id": 7, "candidates": [{"text": "Grüß", "translator": "A"}], "day": "2024-01-02"}
    ]
