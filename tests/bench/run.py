"""run.py DATA [PART...]: the benchmarks behind corank-results(7). Not part of the test run."""

import os
import sys
import tempfile
from pathlib import Path

import against_peers
import at_limits
import cleaning
import copies
import crawl
import fluency
import growth
import importers
import judged
import languages
import llm
import marks
import models
import quality
import rounds
import routing
import signals
import strings
import terms

# Each with a file that it needs.
PARTS = {
    "peers": (against_peers, "urdu-en.jsonl"),
    "quality": (quality, "crowdwsa-j1-answers.tsv"),
    "judged": (judged, "judged"),
    "marks": (marks, "judged"),
    "llm": (llm, "judge"),
    "terms": (terms, "terms"),
    "cleaning": (cleaning, "potet-fr-en.jsonl"),
    "crawl": (crawl, "crawl"),
    "languages": (languages, "languages"),
    "copies": (copies, "crawl"),
    "strings": (strings, "."),
    "rounds": (rounds, "crowdspeech-dev-clean-answers.tsv"),
    "routing": (routing, "qe"),
    "importers": (importers, "urdu-en.jsonl"),
    "limits": (at_limits, "urdu-en.jsonl"),
    "growth": (growth, "urdu-en.jsonl"),
    "fluency": (fluency, "urdu-en.jsonl"),
    "signals": (signals, "judged"),
    "models": (models, "judged"),
}

if len(sys.argv) < 2 or not PARTS.keys() >= set(sys.argv[2:]):
    sys.exit(f"usage: run.py DATA [{'] ['.join(PARTS)}]")
data = Path(sys.argv[1]).resolve()
os.environ["DATA"] = str(data)
for name in sys.argv[2:] or PARTS:
    part, needs = PARTS[name]
    if not (data / needs).exists():
        print(f"Skipped {name}: {data} has no {needs}")
        continue
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        part.main()
        os.chdir(data)
