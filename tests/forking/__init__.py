"""Start the commands in milliseconds, as forks of a server that has imported their modules.

A test's script runs in a real bash, with a folder of stand-ins first on its PATH. A stand-in
(client.py) hands its arguments, folder, variables and open files to the server (server.py), and
then ends as the command did. Each run is a fork of a server that has run nothing, so no state
passes from one run to the next, and none comes from the tests' own process.

Where a script changes what a process inherits, such as a limit or the locale, the stand-in runs
the installed command instead. All forks share their imports and their hash seed, so the tests of
start-up and of repeatable output in test_contract.py use new processes.
"""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent


def start(commands, env):
    """Start a server that lives as long as this process. Returns the PATH that leads to it."""
    folder = Path(tempfile.mkdtemp(prefix="forking-"))
    atexit.register(shutil.rmtree, folder)
    for name in commands:
        (folder / name).write_text(f"#!{sys.executable} -IS\n{(HERE / 'client.py').read_text()}")
        (folder / name).chmod(0o755)
    env = {**env, "PATH": f"{folder}{os.pathsep}{env['PATH']}"}
    server = subprocess.Popen(
        [sys.executable, HERE / "server.py", folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=env,
    )
    atexit.register(server.communicate)
    # A warning on import would reach every user's stderr, and no fork would repeat it.
    said = server.stdout.readline()
    assert said == b"ready\n", (said + server.communicate()[0]).decode()
    return env["PATH"]
