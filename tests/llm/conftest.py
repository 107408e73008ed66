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


@pytest.fixture(params=["mt-judge", "mt-edit"])
def command(request, judge):
    return judge.replace("mt-judge", request.param)


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    """The client backs off for milliseconds rather than seconds, in the tests' own process."""
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)
