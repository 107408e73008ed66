from corank_tools.paper import consensus_tables, coranking_tables
from support import failure, jsonl, output, records


def cells(table, label):
    row = next(line for line in table.decode().splitlines() if line.startswith(f"| {label}"))
    return [cell.strip() for cell in row.split("|")[2:-1]]


def test_table_2_has_the_papers_value_beside_the_measured_one(crowd):
    table = coranking_tables.selection(crowd)["table2.md"]
    (measured,) = records("build-graph | corank | bleu-eval --leave-one-out", crowd)
    assert cells(table, "Graph ranking, all")[:2] == ["41.43", f"{measured['bleu']:.2f}"]


def test_the_corpus_statistics_come_with_figures_1_and_2(crowd):
    files = coranking_tables.statistics(crowd)
    assert cells(files["corpus.md"], "Editors") == ["320", "3"]
    assert files["figure1.png"][1:4] == files["figure2.png"][1:4] == b"PNG"


def test_consensus_is_reported_on_each_half(crowd):
    table = consensus_tables.comparison(crowd)["consensus.md"]
    assert [cells(table, part)[:2] for part in ("all", "held out")] == [
        ["corank", "8"],
        ["corank", "4"],
    ]


def test_missing_corpora_are_skipped_and_nothing_of_the_users_is_deleted(edits, tmp_path):
    command = "python -m corank_tools.paper tables . out"
    assert "run `make data`" in failure(command, cwd=tmp_path)
    (tmp_path / "potet-fr-en.jsonl").write_bytes(jsonl(edits))
    (tmp_path / "out").mkdir(exist_ok=True)
    mine = [tmp_path / "out" / name for name in ("notes.md", "photo.png", "table2.md")]
    for path in mine:
        path.write_text("mine")
    output(command, cwd=tmp_path)
    assert cells((tmp_path / "out/binqe-table1-amt.md").read_bytes(), "AMT, measured")[0] == "36"
    assert "urdu-en.jsonl" in (tmp_path / "out/skipped.md").read_text()
    assert [path.read_text() for path in mine] == ["mine"] * 3
