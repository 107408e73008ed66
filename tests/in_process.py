"""Run our commands inside the test's own process, which is much quicker than a shell.

A script is one command, or several joined by " | ". It has quotes, but no other shell syntax.
"""

import os
import shlex
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr
from functools import cache
from importlib import import_module
from io import StringIO
from tempfile import TemporaryFile

import pytest
from typer.main import get_command

from support import jsonl, parse


@cache
def _command(name):
    return get_command(import_module(f"corank_tools.commands.{name.replace('-', '_')}").app)


@contextmanager
def _redirected(descriptor, data=b""):
    with TemporaryFile(buffering=0) as file, ExitStack() as undo:
        file.write(data)
        file.seek(0)
        undo.callback(os.close, saved := os.dup(descriptor))
        undo.callback(os.dup2, saved, descriptor)
        os.dup2(file.fileno(), descriptor)
        yield file


def run(script, stdin=b"", cwd=None):
    """The status, output and messages. The first command that fails ends the script."""
    data = stdin if isinstance(stdin, bytes) else jsonl(stdin)
    with chdir(cwd or "."), redirect_stderr(StringIO()) as messages:
        for name, *arguments in map(shlex.split, script.split(" | ")):
            with _redirected(0, data), _redirected(1) as stdout:
                with pytest.raises(SystemExit) as stop:
                    _command(name).main([*arguments, "--jobs", "1"], name)
                stdout.seek(0)
                data = stdout.read()
            if stop.value.code:
                break
    return stop.value.code, data, messages.getvalue()


def output(script, stdin=b"", cwd=None):
    status, data, messages = run(script, stdin, cwd)
    assert status == 0, messages
    return data


def records(script, stdin=b"", cwd=None):
    return parse(output(script, stdin, cwd))


def warned(script, stdin=b"", cwd=None):
    """The records and the messages of a script that must succeed."""
    status, data, messages = run(script, stdin, cwd)
    assert status == 0, messages
    return parse(data), messages


def failure(script, stdin=b"", cwd=None, status=1):
    """The message of a script that must fail."""
    found, _, messages = run(script, stdin, cwd)
    assert found == status, messages
    return messages.rstrip("\n")
