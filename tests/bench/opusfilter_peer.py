"""opusfilter_peer.py SOURCE_LANG TARGET_LANG < pairs > verdicts, in OpusFilter's own venv."""

import json
import sys

from opusfilter import filters
from opusfilter.pipeline import FilterPipeline

SCRIPTS = ["Cyrillic" if language == "bg" else "Latin" for language in sys.argv[1:3]]
pipeline = FilterPipeline(
    [
        filters.LengthFilter(min_length=1, max_length=100, unit="word"),
        filters.LengthRatioFilter(threshold=3, unit="word"),
        filters.LongWordFilter(threshold=40),
        filters.HtmlTagFilter(),
        filters.CharacterScoreFilter(scripts=SCRIPTS, thresholds=[1, 1]),
        filters.TerminalPunctuationFilter(threshold=-2),
        filters.NonZeroNumeralsFilter(threshold=0.5),
        filters.RepetitionFilter(),
        filters.LangidFilter(languages=sys.argv[1:3], thresholds=[0, 0]),
    ]
)
pairs = [(record["source"], record["mt"]) for record in map(json.loads, sys.stdin)]
kept = set(pipeline.filter(pairs))
for pair in pairs:
    print(json.dumps({"faults": [] if pair in kept else ["filtered"]}))
