"""Requests and results for a batch service."""

import pytest

from corank_tools.core.stream.sinks import Outputs
from corank_tools.llm import batch
from llm_server import by_length, error
from support import failure, jsonl, output, read, records, segment, warned

CORPUS = [segment("a", "bb", "ccc", id=n, source=f"s{n}") for n in range(10)]


def judged(done):
    return [[c.get("signals", {}).get("judge") for c in record["candidates"]] for record in done]


def result(request, reply):
    response = {"status_code": reply.status, "body": reply.body}
    return {"custom_id": request["custom_id"], "response": response, "error": None}


def test_a_batch_comes_back_in_any_order_and_in_two_rounds(tmp_path):
    command = "mt-judge --llm big --cache c"
    assert not output(f"{command} --seed 3 --requests-out asked", CORPUS, tmp_path)
    requests = read(tmp_path / "asked")
    assert {(r["method"], r["url"]) for r in requests} == {("POST", "/v1/chat/completions")}
    results = [result(request, by_length(request["body"])) for request in requests[:1:-1]]
    (tmp_path / "one").write_bytes(jsonl([*results, result(requests[1], error(500, "Oops"))]))
    done, said = warned(f"{command} --results one", CORPUS, tmp_path)
    assert judged(done) == [[None] * 3] * 2 + [[1, 2, 3]] * 8
    assert "unscored: 2; Oops (1)" in said

    output(f"{command} --requests-out asked", CORPUS, tmp_path)
    rest = [result(r, by_length(r["body"])) for r in read(tmp_path / "asked")]
    (tmp_path / "two").write_bytes(jsonl(rest))
    assert len(rest) == 2
    assert judged(records(f"{command} --results two", CORPUS, tmp_path)) == [[1, 2, 3]] * 10

    other = "mt-judge --llm other --cache c --results"
    assert "give the flags that wrote the requests" in failure(f"{other} one", CORPUS, tmp_path)
    assert "asked:1: response: missing" in failure(f"{other} asked", CORPUS, tmp_path)


@pytest.mark.parametrize(("limit", "value"), [("MAX_REQUESTS", 2), ("MAX_BYTES", 20)])
def test_requests_past_a_batchs_limits_go_on_in_another_file(monkeypatch, tmp_path, limit, value):
    monkeypatch.setattr(batch, limit, value)
    with Outputs() as outputs:
        files = batch.RequestFiles(str(tmp_path / "asks.jsonl"), outputs.growing)
        for number in range(5):
            files.write({"n": number})
        outputs.commit(print)
    names = ["asks.jsonl", "asks.part2.jsonl", "asks.part3.jsonl"]
    assert [[row["n"] for row in read(tmp_path / name)] for name in names] == [[0, 1], [2, 3], [4]]
