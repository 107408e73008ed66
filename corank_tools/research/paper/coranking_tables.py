"""The co-ranking paper's tables and figures. Each "paper" value is quoted from it."""

from corank_tools.core.records import Json
from corank_tools.pages.figures import curves_figure
from corank_tools.research.paper import pipes
from corank_tools.research.paper.pipes import Files, bleu_of_each, pipe, section, winners

_COLUMNS = ("", "paper", "measured")
_TABLE_2 = (
    ("Oracle, segment, unedited", 44.93, "oracle --unedited"),
    ("Oracle, segment, all", 48.44, "oracle"),
    ("Oracle, worker, unedited", 38.66, "oracle --level worker --unedited"),
    ("Oracle, worker, all", 39.16, "oracle --level worker"),
    ("Random, unedited", 30.52, "pick-baseline random --unedited"),
    ("Lowest TER, unedited", 35.78, "pick-baseline lowest-ter --unedited"),
    ("Lowest-TER worker, unedited", None, "pick-baseline lowest-ter-worker --unedited"),
    ("Graph ranking, unedited", 38.88, "build-graph --unedited | corank"),
    ("Graph ranking, all", 41.43, "build-graph | corank"),
    ("consensus, unedited", None, "consensus --unedited"),
    ("consensus, all", None, "consensus"),
)
_TABLE_3 = (
    ("Plain ranking", 38.89, "--lambda 0"),
    ("Without collaboration", 38.88, "--link none"),
    ("Shared translator", 41.38, "--link translator"),
    ("Shared post-editor", 41.29, "--link editor"),
    ("Shared Turker", 41.43, "--link both"),
)


def _table_2(corpus: list[Json]) -> list[tuple[str, float | None, float, str]]:
    def run(selector: str) -> list[str]:
        select = pipe if selector.startswith("oracle") else pipes.select_once
        return winners(select(selector, corpus))

    scores = bleu_of_each(corpus, pipes.parallel_map(run, [how for _, _, how in _TABLE_2]))
    return [(*row[:2], x, row[2].replace("|", "then")) for row, x in zip(_TABLE_2, scores)]


def _first_three_families(record: Json) -> Json:
    kept = [c for c in record["candidates"] if "t4" not in (c.get("id"), c.get("edit_of"))]
    return {**record, "candidates": kept}


def statistics(corpus: list[Json]) -> Files:
    figures: Files = {}
    workers = pipe("worker-report --figures .", corpus, figures)
    candidates = sum(len(record["candidates"]) for record in corpus)
    rows: list[tuple[str, object, object]] = [
        ("Segments", 1792, len(corpus)),
        ("Candidates a segment", 12, candidates / len(corpus)),
    ]
    for role, people, each in (("translator", 52, 138), ("editor", 320, 56)):
        counts = [worker["count"] for worker in workers if worker["role"] == role]
        rows.append((f"{role.title()}s", people, len(counts)))
        rows.append((f"Sentences for each {role}", each, sum(counts) / max(len(counts), 1)))
    return {"corpus.md": section("The Urdu corpus", _COLUMNS, rows), **figures}


def selection(corpus: list[Json]) -> Files:
    command = "bleu-eval --professionals"
    rows = [("Reference", 42.38, pipe(command, corpus)[0]["bleu"], command), *_table_2(corpus)]
    note = "The paper's text gives 42.38 for the references, and its table 42.51."
    twelve = [row[:3] for row in _table_2(list(map(_first_three_families, corpus)))]
    title = "Table 2 on three translations and their nine edits"
    return {
        "table2.md": section("Table 2: BLEU", [*_COLUMNS, "command"], rows, note),
        "twelve-candidates.md": section(title, _COLUMNS, twelve),
    }


def settings(corpus: list[Json]) -> Files:
    graphs = {pool: pipe(f"build-graph {pool}", corpus) for pool in ("--unedited", "")}
    readings, lambdas = ("mean", "sum", "split"), [step / 20 for step in range(21)]
    runs = [
        *(("", flags) for _, _, flags in _TABLE_3),
        *((pool, f"--coupling {name}") for name in readings for pool in graphs),
        *(("", f"--lambda {value}") for value in lambdas),
    ]
    chosen = pipes.parallel_map(
        lambda run: winners(pipe(f"corank -q {run[1]}", graphs[run[0]])), runs
    )
    scores = dict(zip(runs, bleu_of_each(corpus, chosen)))

    table_3 = [(name, paper, scores["", flags], flags) for name, paper, flags in _TABLE_3]
    couplings = [("paper", 38.88, 41.43)] + [
        (name, *(scores[pool, f"--coupling {name}"] for pool in graphs)) for name in readings
    ]
    curve = {value: scores["", f"--lambda {value}"] for value in lambdas}
    curves = {"paper": {0.1: 41.43}, "measured": curve}  # the paper states only that point
    return {
        "table3.md": section("Table 3: components", [*_COLUMNS, "flags"], table_3),
        "couplings.md": section(
            "Readings of equation 12", ["--coupling", "unedited", "all"], couplings
        ),
        "figure5.md": section("Figure 5", ["--lambda", "BLEU"], list(curve.items())),
        "figure5.png": curves_figure(curves, "λ, the coupling of candidates and workers", "BLEU"),
    }
