"""Every command at 1, 10 and 100 times the corpus."""

from against_peers import URDU, WMT
from timing import MAKE_INPUT, run, show

SCALES = (1, 10, 100)
# In order, since some read what an earlier one wrote.
COMMANDS = (
    "ter-score crowd",
    "build-graph crowd > graphs",
    "corank graphs",
    "consensus --save-model model crowd > selected",
    "consensus --model model crowd",
    "pick-baseline lowest-ter --unedited crowd",
    "oracle --level worker crowd",
    "bleu-eval --leave-one-out selected",
    "worker-report crowd",
    "mt-review selected",
    "edit-pairs --selected selected",
    "mt-export tsv selected",
    "mt-import table --quoting none table",
    "binqe-features edits > features",
    "binqe-label features > labelled",
    "binqe-label --model builtin features",
    "binqe-predict --train labelled edits",
)


def main():
    runs = {command: [] for command in COMMANDS}
    for scale in SCALES:
        run(f"{MAKE_INPUT} grown {scale} < {URDU} | tee crowd | {MAKE_INPUT} long_table > table")
        run(f"{MAKE_INPUT} grown {scale} < {WMT} > edits")
        for command in COMMANDS:
            runs[command].append(run(f"{{ {command} --quiet; }} > /dev/null"))
    rows = []
    for command, (small, middle, large) in runs.items():
        steps = (middle.seconds / small.seconds, large.seconds / middle.seconds)
        memory = (small.megabytes, middle.megabytes, large.megabytes)
        rows.append([command.partition(" >")[0], *steps, large.seconds, *memory])
    header = ["", "10x / 1x", "100x / 10x", "seconds, 100x", "MB, 1x", "MB, 10x", "MB, 100x"]
    show("Growth", header, rows, 1)

    run(f"{MAKE_INPUT} busy 50000 < crowd > busy; rm crowd graphs selected table")
    pipelines = {"build-graph, corank": "build-graph busy | corank", "consensus": "consensus busy"}
    rows = [[name, *run(f"{script} > /dev/null")[:2]] for name, script in pipelines.items()]
    show("100x, one translator with 50,000 editors", ["", "seconds", "MB"], rows, 1)
