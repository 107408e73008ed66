import pytest

from llm_server import serving


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture
def judge(server, tmp_path):
    """The command, with a server and a cache of its own."""
    return f"mt-judge --base-url {server.url} --llm big --cache {tmp_path}/cache"


@pytest.fixture
def editor(judge):
    return judge.replace("mt-judge", "mt-edit")
