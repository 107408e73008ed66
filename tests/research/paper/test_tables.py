import runpy
import threading

import pytest

from corank_tools.core.errors import InputError
from corank_tools.research.paper import consensus_tables, coranking_tables, pipes
from corank_tools.research.paper.pipes import once
from corank_tools.research.paper.tables import publish, write_tables
from support import forking_env, jsonl, records


@pytest.fixture(autouse=True)
def forks(monkeypatch):
    env = forking_env()
    monkeypatch.setattr(pipes, "_environment", lambda: env)


def cells(table, label):
    row = next(line for line in table.decode().splitlines() if line.startswith(f"| {label}"))
    return [cell.strip() for cell in row.split("|")[2:-1]]


def test_table_2_has_the_papers_value_beside_the_measured_one(crowd):
    table = coranking_tables.selection(crowd)["table2.md"]
    (measured,) = records("build-graph | corank | bleu-eval --leave-one-out", crowd)
    assert cells(table, "Graph ranking, all")[:2] == ["41.43", f"{measured['bleu']:.2f}"]


def test_runs_scored_together_get_the_bleu_that_each_gets_alone(crowd):
    first, best = records("pick-baseline first", crowd), records("oracle", crowd)
    first[3]["selected"]["text"] = None
    runs = [pipes.winners(first), [None, None, *pipes.winners(best[2:])]]
    assert pipes.bleu_of_each(crowd, runs) == [pipes.bleu(first), pipes.bleu(best[2:])]


def test_work_that_two_tables_share_is_done_once():
    calls, results = [], []

    @once
    def count(corpus):
        calls.append(corpus)
        if len(calls) == 1:  # the second caller comes while the first is at work
            second.start()
            second.join(0.05)
        return len(corpus)

    second = threading.Thread(target=lambda: results.append(count([{"id": 1}])))
    results.append(count([{"id": 1}]))
    second.join()
    assert (results, count([])) == ([1, 1], 0)
    assert calls == [[{"id": 1}], []]


def test_the_corpus_statistics_come_with_figures_1_and_2(crowd):
    files = coranking_tables.statistics(crowd)
    assert cells(files["corpus.md"], "Editors") == ["320", "3"]
    assert files["figure1.png"][1:4] == files["figure2.png"][1:4] == b"PNG"


def test_consensus_is_reported_on_each_half(crowd, monkeypatch):
    quicker = f"{consensus_tables._ALL_METRICS} --resamples 10"
    monkeypatch.setattr(consensus_tables, "_ALL_METRICS", quicker)
    table = consensus_tables.comparison(crowd)["consensus.md"]
    assert [cells(table, part)[:2] for part in ("all", "held out")] == [
        ["corank", "8"],
        ["corank", "4"],
    ]


def test_with_no_corpus_the_command_says_how_to_get_them(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["paper", "tables", str(tmp_path), str(tmp_path / "out")])
    with pytest.raises(SystemExit, match="run `make data`"):
        runpy.run_module("corank_tools.research.paper", run_name="__main__")


def test_missing_corpora_are_skipped_and_nothing_of_the_users_is_deleted(edits, tmp_path):
    (tmp_path / "potet-fr-en.jsonl").write_bytes(jsonl(edits))
    (tmp_path / "out").mkdir(exist_ok=True)
    mine = [tmp_path / "out" / name for name in ("notes.md", "photo.png", "table2.md")]
    for path in mine:
        path.write_text("mine")
    write_tables(tmp_path, tmp_path / "out")
    assert cells((tmp_path / "out/binqe-table1-amt.md").read_bytes(), "AMT, measured")[0] == "36"
    assert "urdu-en.jsonl" in (tmp_path / "out/skipped.md").read_text()
    assert [path.read_text() for path in mine] == ["mine"] * 3


def test_one_papers_tables_leave_the_others_in_place(edits, tmp_path, capsys):
    out = tmp_path / "out"
    publish(out, {"table2.md": b"from an earlier run"}, is_stale=lambda name: True)
    (tmp_path / "potet-fr-en.jsonl").write_bytes(jsonl(edits))
    with pytest.raises(InputError, match=r"has none of urdu-en\.jsonl;"):
        write_tables(tmp_path, out, ["corank"])
    with pytest.raises(InputError, match="no paper 'bin'; choose from corank, consensus, binqe"):
        write_tables(tmp_path, out, ["bin"])

    assert list(write_tables(tmp_path, out, ["binqe"])) == ["binqe-table1-amt.md", "skipped.md"]
    assert "finished binqe: Table 1, AMT (1 of 1)" in capsys.readouterr().err
    assert (out / "table2.md").exists()
    write_tables(tmp_path, out)
    assert not (out / "table2.md").exists()
