"""measure.py FD SCRIPT: write its seconds, peak megabytes and status to that descriptor.

A process starts with its parent's peak memory as its own, so its parent must be this small.
"""

import os
import signal
import sys
import time

start = time.perf_counter()
process = os.posix_spawnp(
    "bash", ["bash", "-o", "pipefail", "-c", sys.argv[2]], os.environ, setsigdef=[signal.SIGPIPE]
)
_, status, usage = os.wait4(process, 0)
results = time.perf_counter() - start, usage.ru_maxrss // 1024, os.waitstatus_to_exitcode(status)
os.write(int(sys.argv[1]), str(list(results)).encode())
