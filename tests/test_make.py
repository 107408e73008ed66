import os
import shlex
import shutil
from pathlib import Path

from corank_tools import sample
from llm_server import serving
from support import ROOT, failure, output, read

NEW_USERS_MAKE = f"make -s -C {shlex.quote(str(ROOT))} -o setup"
MAKE = f'{NEW_USERS_MAKE} "PATH=$PATH"'  # on the tests' own path, the commands start as forks


def test_the_demo_shows_winners_scores_and_labels():
    shown = output(f"{MAKE} demo").decode()
    assert all(
        part in shown for part in ("s8 ", "| corank ", "| consensus ", "-1  That is me sausage.")
    )
    assert shown.count("Der Laden öffnet um neun") == 1 and "8 Tage" not in shown
    assert "Translation review" in Path(shown.rpartition("open ")[2].strip()).read_text()


def test_select_takes_any_path_and_publishes_all_or_nothing(tmp_path):
    given, out = tmp_path / "it's $(a) `b`.jsonl", tmp_path / 'my "out" $x'
    arguments = f"select {shlex.quote(f'IN={given}')} {shlex.quote(f'OUT={out}')}"
    shutil.copy(sample.CROWD, given)
    output(f"{MAKE} {arguments} METHOD=corank")
    written = ["review.html", "selected.jsonl", "selected.txt", "workers.html", "workers.jsonl"]
    assert sorted(os.listdir(out)) == written

    given.write_bytes(sample.CROWD.read_bytes() + b'{"id": "cut')
    assert ":9: invalid JSON" in failure(f"{MAKE} {arguments} METHOD=corank", status=2)
    assert sorted(os.listdir(out)) == written
    assert [record["selected"]["by"] for record in read(out / "selected.jsonl")] == ["corank"] * 8


def test_select_with_a_judge(tmp_path):
    with serving() as server:
        arguments = f"select IN={sample.CROWD} OUT={tmp_path}/out LLM=big JUDGE='--sample 3'"
        output(f"{MAKE} {arguments}", OPENAI_BASE_URL=server.url, XDG_CACHE_HOME=str(tmp_path))
    assert [request["model"] for request in server.requests] == ["big"] * 3
    assert sum("signals" in r["selected"] for r in read(tmp_path / "out/selected.jsonl")) == 3


def test_setup_installed_the_manual():
    page = (ROOT / ".venv/share/man/man7/corank-results.7").read_text()
    assert "Table 2" in page
    assert "T{" not in page  # every cell, even an empty one, is a plain one


def test_clean_corpus(tmp_path):
    source = "The shop opens at nine."
    texts = ["Translation: Der Laden öffnet um neun.", source]
    pairs = [{"source": source, "mt": text, "target_lang": "de"} for text in texts]
    output(f"cat > in; {MAKE} clean-corpus IN={tmp_path}/in OUT={tmp_path}", pairs, tmp_path)
    assert (tmp_path / "clean.tsv").read_text() == f"{source}\tDer Laden öffnet um neun.\n"
    assert read(tmp_path / "report.json")[0]["faults"] == {"copies-source": 1}


def test_relabel(tmp_path):
    output(f"{NEW_USERS_MAKE} relabel IN={sample.EDITS} OUT={tmp_path} FLAGS='--model builtin'")
    assert len(read(tmp_path / "labelled.jsonl")) == read(tmp_path / "report.json")[0]["rows"] == 36
    assert "usage: make relabel IN=FILE" in failure(f"{MAKE} relabel", status=2)


def test_signals_reach_the_labelled_pairs(tmp_path):
    flags = f"FLAGS='--model builtin' SIGNALS='--attach n={tmp_path}/n'"
    output(f"seq 36 > n; {MAKE} relabel IN={sample.EDITS} OUT={tmp_path} {flags}", cwd=tmp_path)
    assert read(tmp_path / "labelled.jsonl")[-1]["signals"] == {"n": 36}


def test_clean_corpus_from_text_files_or_a_table(tmp_path):
    pairs = [
        ("The shop opens at nine.", "Der Laden öffnet um neun."),
        ("The shop opens at nine!", "Der Laden öffnet um neun!"),
        ("My sister has two cats.", "My sister has two cats."),
        ("We are going home now.", "Wir gehen jetzt nach Hause."),
    ]
    for name, lines in zip(("a $x", "b"), zip(*pairs)):
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    output(f"paste 'a $x' b | gzip > 'a b.tsv.gz'; echo {pairs[3][0]} > test", cwd=tmp_path)
    make = f"{MAKE} clean-corpus LANGS=en:de AGAINST={tmp_path}/test WORDS=99 OUT={tmp_path}/out"
    shown = output(f"{make} 'SOURCE={tmp_path}/a $x' TARGET={tmp_path}/b 2>&1").decode()
    assert all(f"{why}: 1\n" in shown for why in ("copies-source", "near-duplicate", "overlap"))
    assert (tmp_path / "out/clean.tsv").read_text().startswith("The shop opens at nine")
    assert len(read(tmp_path / "out/checked.jsonl")) == 4
    assert read(tmp_path / "out/duplicates.json")[0]["kept"] == 2

    output(f"{make} 'IN={tmp_path}/a b.tsv.gz' 'PROMPT=Into {{target_language}}: {{source}}'")
    (row,) = read(tmp_path / "out/chat.jsonl")
    assert row["messages"][0]["content"].startswith("Into German: The shop")


def clean_against(folder, test_set):
    (folder / "in.tsv").write_text("Good morning.\tGuten Morgen.\nThank you.\tDanke.\n")
    return f"{MAKE} clean-corpus LANGS=en:de IN={folder}/in.tsv OUT={folder}/out AGAINST={test_set}"


def test_clean_corpus_takes_a_test_set_from_a_pipe(tmp_path):
    output(clean_against(tmp_path, """<(echo '{"source": "Good morning."}')"""))
    assert (tmp_path / "out/clean.tsv").read_text() == "Thank you.\tDanke.\n"


def test_clean_corpus_refuses_a_bad_test_set_before_it_checks_the_corpus(tmp_path):
    (tmp_path / "test.fr").write_bytes(b"Bonjour.\nTr\xe8s bien.\n")
    message = failure(clean_against(tmp_path, tmp_path / "test.fr"), status=2)
    assert "test.fr:2: not UTF-8" in message and "mt-check" not in message
