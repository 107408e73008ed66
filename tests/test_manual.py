"""The manual names every flag, and the README's examples print what it shows."""

import re

import pytest
from typer.main import get_command

from corank_tools.commands.launch import app_of
from support import COMMANDS, ROOT, text_of


def flags_of(command):
    own = {flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")}
    return own.union(*map(flags_of, getattr(command, "commands", {}).values()))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_on_its_page(name):
    flags = flags_of(get_command(app_of(name.replace("-", "_"))))
    page = (ROOT / f"man/{name}.1.rst").read_text()
    options = page[page.index("\nOPTIONS\n") : page.index("\nSEE ALSO\n")]
    shared = (ROOT / "man/corank-tools.7.rst").read_text()
    options += shared[shared.index("\nCOMMON OPTIONS\n") : shared.index("\nERRORS\n")]
    assert "--jobs" in flags
    assert flags - set(re.findall(r"--[a-z][a-z-]*", options)) == set()


def test_the_readmes_examples_print_what_it_shows():
    readme = (ROOT / "README.md").read_text()
    examples = re.findall(r"```console\n\$ (.*?[^|])\n(.*?)```", readme, re.S)
    assert len(examples) == 4
    for script, shown in examples:
        # head may close the pipe early, which pipefail would count as a failure.
        assert text_of(f"set +o pipefail; {script}", ROOT / "corank_tools/sample") == shown
