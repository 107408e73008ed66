"""run.py DATA [PART...]: the benchmarks behind corank-results(7). Not part of the test run."""

import os
import sys
import tempfile
from pathlib import Path

import against_peers
import at_limits
import cleaning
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
import throughput

# Each with a file that it needs.
PARTS = {
    "peers": (against_peers.main, "urdu-en.jsonl"),
    "quality": (quality.main, "crowdwsa-j1-answers.tsv"),
    "judged": (judged.main, "judged"),
    "marks": (marks.main, "judged"),
    "llm": (llm.main, "judge"),
    "terms": (terms.main, "terms"),
    "cleaning": (cleaning.main, "potet-fr-en.jsonl"),
    "crawl": (crawl.main, "crawl"),
    "languages": (languages.main, "languages"),
    "throughput": (throughput.speed, "crawl"),
    "memory": (throughput.memory, "crawl"),
    "strings": (strings.main, "."),
    "rounds": (rounds.main, "crowdspeech-dev-clean-answers.tsv"),
    "routing": (routing.main, "qe"),
    "importers": (importers.main, "urdu-en.jsonl"),
    "limits": (at_limits.main, "urdu-en.jsonl"),
    "growth": (growth.main, "urdu-en.jsonl"),
    "fluency": (fluency.main, "urdu-en.jsonl"),
    "signals": (signals.main, "judged"),
    "models": (models.main, "judged"),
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
        part()
        os.chdir(data)
