"""The cache and the budget: nothing is paid for twice."""

import resource
import shlex
import signal
import sqlite3
import stat
import subprocess
import threading
import time
from contextlib import closing

import pytest

from corank_tools.llm.prompts import EditPrompt, Question
from llm_server import asked, by_length, by_task, completion, rooms
from support import ENV, ROOT, failure, jsonl, output, read, records, segment, warned

CORPUS = [segment("a", "bb", "ccc", id=n, source=f"s{n}") for n in range(10)]


def judged(done):
    return [[c.get("signals", {}).get("judge") for c in record["candidates"]] for record in done]


def test_only_its_owner_can_read_the_cache(judge, editor, server, tmp_path):
    server.answer = lambda _: completion('{"scores": {"A": 50}, "text": "Zimmer 0 ist frei."}')
    output(judge, rooms(1))
    (tmp_path / "cache").chmod(0o644)
    output(f"{editor} | {judge}", rooms(1))
    assert stat.S_IMODE((tmp_path / "cache").stat().st_mode) == 0o600
    assert len(server.requests) == 2


def test_the_key_covers_the_model_the_prompt_and_the_texts(judge, server, tmp_path):
    def paid(command, corpus):
        before = len(server.requests)
        output(command, corpus, tmp_path)
        return len(server.requests) - before

    (tmp_path / "guide").write_text("Be formal.")
    assert paid(judge, CORPUS * 2) == 10
    assert paid(f"{judge} --seed 5", [segment(("ccc", "T"), "bb", "a", source="s0")]) == 0
    assert paid(judge.replace("--llm big", "--llm small"), CORPUS[:1]) == 1
    assert paid(f"{judge} --instructions guide", CORPUS[:1]) == 1
    assert paid(judge, [CORPUS[0] | {"target_lang": "de"}, segment("a", "b", source="s0")]) == 2


def test_the_cache_is_on_unless_moved(server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for _ in range(2):
        output(f"mt-judge --llm big --base-url {server.url}", CORPUS)
    assert len(server.requests) == 10
    assert (tmp_path / "corank-tools/judge.sqlite").exists()


def test_a_killed_run_sends_only_the_missing_requests(judge, server, tmp_path):
    (tmp_path / "in").write_bytes(jsonl(CORPUS))
    waiting, killed = threading.Event(), threading.Event()

    def answer(request):
        if asked(request)["source"] < "s5":
            return by_length(request)
        waiting.set()
        killed.wait(60)
        return None

    server.answer = answer
    with subprocess.Popen([*shlex.split(judge), "in"], cwd=tmp_path, env=ENV) as process:
        assert waiting.wait(60)
        for _ in range(2000):
            if "cache hits: 5" in warned(f"{judge} --dry-run in", cwd=tmp_path)[1]:
                break
        process.kill()
    killed.set()
    server.answer, server.requests[:] = by_length, []
    assert judged(records(judge, CORPUS)) == [[1, 2, 3]] * 10
    assert sorted(asked(r)["source"] for r in server.requests) == ["s5", "s6", "s7", "s8", "s9"]


def test_a_budget_is_kept_and_the_next_run_goes_on(judge, server):
    done, said = warned(f"{judge} --max-requests 6", CORPUS)
    assert (len(done), judged(done).count([1, 2, 3]), len(server.requests)) == (10, 6, 6)
    assert "unscored: 4; --max-requests was reached" in said
    assert judged(records(f"{judge} --max-requests 6", CORPUS)) == [[1, 2, 3]] * 10
    assert len(server.requests) == 10


def test_asking_again_counts_against_the_budget(judge, server):
    server.answer = lambda _: completion("No.")
    failure(f"{judge} --max-requests 4", CORPUS)
    assert len(server.requests) == 4


def test_two_shards_share_a_new_cache(judge, server, tmp_path):
    (tmp_path / "a").write_bytes(jsonl(CORPUS[:5]))
    (tmp_path / "b").write_bytes(jsonl(CORPUS[5:]))
    output(f"{judge} a > x & {judge} b > y; wait $!", cwd=tmp_path)
    assert records(judge, CORPUS) == read(tmp_path / "x") + read(tmp_path / "y")
    assert len(server.requests) == 10


def test_a_dry_run_needs_no_server_and_replaces_no_file(judge, tmp_path):
    output(judge, CORPUS[:3])
    dry = "mt-judge --llm big --cache cache --dry-run"
    done, said = warned(f"{dry} -q", CORPUS, tmp_path)
    assert not done
    assert "nothing was sent; requests: 7; tokens: " in said
    assert "cache hits: 3" in said
    assert "leave out --output" in failure(f"{dry} -o out", CORPUS, tmp_path, status=2)


def test_a_cache_of_version_1_still_answers(tmp_path):
    """Never regenerate the file. If the prompt must change, migrate the keys or tell users."""
    with closing(sqlite3.connect(tmp_path / "c")) as database:
        database.executescript((ROOT / "tests/llm/cache_v1.sql").read_text())
    command = "mt-judge --llm big --cache c --results /dev/null"
    assert judged(records(command, CORPUS[:1], tmp_path)) == [[1, 2, 3]]


def test_another_file_is_never_taken_for_a_cache(judge, tmp_path):
    cache = tmp_path / "cache"
    output(judge, CORPUS[:1])
    for change, cause in (("user_version", "version 9 is unknown"), ("application_id", "not a")):
        with closing(sqlite3.connect(cache)) as database:
            database.execute(f"PRAGMA {change} = 9")
        assert cause in failure(judge, CORPUS)
    cache.write_bytes(jsonl(CORPUS))
    assert "not a database" in failure(judge, CORPUS)
    assert read(cache) == CORPUS
    assert "also an input" in failure(f"{judge} -o {cache}", CORPUS, status=2)


def test_a_cut_off_that_was_cached_under_the_old_default_is_still_found():
    question = Question({"source": "Hello", "draft": "Hallo"}, [])
    old, new = (EditPrompt("big", None, limit).keys(question) for limit in (8192, None))
    assert set(old) < set(new)


@pytest.mark.parametrize(
    ("command", "stop"),
    [("mt-judge", signal.SIGINT), ("mt-edit", signal.SIGTERM)],
    indirect=["command"],
)
def test_answers_under_way_are_cached_before_a_signal_takes_effect(command, server, tmp_path, stop):
    (tmp_path / "in").write_bytes(jsonl(rooms(6)))
    both, stopped = threading.Barrier(3), threading.Event()

    def late(request):
        both.wait(60)
        stopped.wait(60)
        return by_task(request)

    server.answer = late
    arguments = [*command.split(), "--concurrency", "2", tmp_path / "in"]
    with subprocess.Popen(
        arguments, env=ENV, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)
    ) as run:
        both.wait(60)
        run.send_signal(stop)
        time.sleep(0.3)
        stopped.set()
    assert run.returncode == -stop
    server.answer = by_task
    assert "requests: 4;" in warned(f"{command} in", cwd=tmp_path)[1]


def test_a_cache_that_cannot_grow_is_named(command, tmp_path):
    output(command, rooms(1))

    def fill():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    done = subprocess.run(
        command.split(), input=jsonl(rooms(2)), env=ENV, preexec_fn=fill, capture_output=True
    )
    assert done.returncode == 1
    assert f"{tmp_path}/cache: " in done.stderr.decode()
