"""Run a plain pipe of our commands in the test's own process, which is quicker than a shell."""

import os
import re
import shlex
import subprocess
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr
from functools import cache
from io import StringIO
from tempfile import TemporaryFile

import pytest
from typer.main import get_command

from corank_tools.commands.launch import app_of

_QUOTED = re.compile(r"""'[^'|]*'|"[^"$`\\|]*\"""")
_PLAIN_WORDS = re.compile(r"[\w .,:%/=+@-]+")


def is_plain(script, commands):
    """Whether the script has only these commands, with no shell syntax but quotes and pipes."""
    stages = _QUOTED.sub("quoted", script).split(" | ")
    is_ours = all(_PLAIN_WORDS.fullmatch(x) and x.split()[0] in commands for x in stages)
    return is_ours and not re.search(r"--jobs| -j|/dev/|/proc/|--help|--version", script)


@cache
def _command(name):
    return get_command(app_of(name.replace("-", "_")))


@contextmanager
def _redirected(descriptor, data=b""):
    with TemporaryFile(buffering=0) as file, ExitStack() as undo:
        file.write(data)
        file.seek(0)
        undo.callback(os.close, saved := os.dup(descriptor))
        undo.callback(os.dup2, saved, descriptor)
        os.dup2(file.fileno(), descriptor)
        yield file


def run(script, data, cwd):
    """The first command that fails ends the script."""
    with chdir(cwd or "."), redirect_stderr(StringIO()) as messages:
        for name, *arguments in map(shlex.split, script.split(" | ")):
            with _redirected(0, data), _redirected(1) as stdout:
                with pytest.raises(SystemExit) as stop:
                    _command(name).main([*arguments, "--jobs", "1"], name)
                stdout.seek(0)
                data = stdout.read()
            if stop.value.code:
                break
    return subprocess.CompletedProcess(script, stop.value.code, data, messages.getvalue())
