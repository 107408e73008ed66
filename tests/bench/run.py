"""run.py DATA [PART...]: the benchmarks behind corank-results(7). Not part of the test run."""

import os
import sys
import tempfile
from pathlib import Path

import against_peers
import at_limits
import growth
import quality

PARTS = {"peers": against_peers, "quality": quality, "limits": at_limits, "growth": growth}

if len(sys.argv) < 2 or not PARTS.keys() >= set(sys.argv[2:]):
    sys.exit(f"usage: run.py DATA [{'] ['.join(PARTS)}]")
data = Path(sys.argv[1]).resolve()
os.environ["DATA"] = str(data)
for name in sys.argv[2:] or PARTS:
    needs = "crowdwsa-j1-answers.tsv" if name == "quality" else "urdu-en.jsonl"
    if not (data / needs).exists():
        print(f"Skipped {name}: {data} has no {needs}")
        continue
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        PARTS[name].main()
        os.chdir(data)
