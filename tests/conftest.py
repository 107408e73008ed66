import shutil

import pytest

from corank_tools import sample
from support import CASE_FILES, current_markers, read, real_corpus

MARKERS = {
    "corpora": "reads real corpora or published files; make test-corpora runs it",
    "bash": "is about processes, so even a plain pipe runs in a real shell",
    "browser": "opens a page in a browser; make test-browser runs it",
}
MARKER_OF_FIXTURE = {"urdu_path": "corpora", "wmt12": "corpora", "browser": "browser"}


def pytest_configure(config):
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


def pytest_itemcollected(item):
    for fixture in MARKER_OF_FIXTURE.keys() & item.fixturenames:
        item.add_marker(MARKER_OF_FIXTURE[fixture])


@pytest.hookimpl(tryfirst=True)  # before any fixture
def pytest_runtest_setup(item):
    current_markers.clear()
    current_markers.update(marker.name for marker in item.iter_markers())


@pytest.fixture
def here(tmp_path):
    """A folder to work in, with a copy of the small jobs, glossaries and corpora."""
    for kind in ("defaults", "cleaning", "localisation"):
        shutil.copytree(CASE_FILES / kind, tmp_path, dirs_exist_ok=True)
    return tmp_path


@pytest.fixture
def crowd():
    return read(sample.CROWD)


@pytest.fixture
def edits():
    return read(sample.EDITS)


@pytest.fixture(scope="session")
def urdu_path():
    return real_corpus("urdu-en.jsonl")


@pytest.fixture(scope="session")
def urdu(urdu_path):
    return read(urdu_path)


@pytest.fixture(scope="session")
def wmt12():
    return read(real_corpus("wmt12-en-es.jsonl"))
