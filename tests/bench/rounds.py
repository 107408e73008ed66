"""mt-ask: what each budget buys on CrowdSpeech. make paper-tables has the same for Urdu."""

import os
from pathlib import Path

from timing import show

from corank_tools.research.fitting.corpora import transcripts
from corank_tools.research.paper.consensus_tables import curves, table_of
from corank_tools.text.metrics._ter import align_in_order


def word_error_rate(selected):
    pairs = [[record["selected"]["text"] or "", record["references"][0]] for record in selected]
    scripts = (align_in_order(*pair) for pair in pairs)
    errors = sum(len(steps) - steps.count("=") for steps in scripts)
    return 100 * errors / sum(len(truth.split()) for _, truth in pairs)


def main():
    found = curves(transcripts(Path(os.environ["DATA"])), word_error_rate, (2, 2.5, 3, 4))
    show("CrowdSpeech, WER in %", *table_of(found))
