import pytest

from corank_tools import sample
from support import read, real_corpus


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
