"""The manual's recipes run as printed."""

import csv
import io
import os
import re
import shutil
import socket
import subprocess
import time
from html import escape

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from docutils import nodes
from docutils.core import publish_doctree

from llm_server import asked, edit, serving
from made_up import edited_pairs
from support import CASE_FILES, ENV, ROOT, jsonl, output, read, records

pytestmark = pytest.mark.bash

# What people do between the steps of a recipe.
BETWEEN = {
    "ROUTING THE NEXT JOB": """sed 's/confirmed="0/confirmed="1/g' routed.mxliff > edited.mxliff""",
    "ROUTING A CATALOGUE": "sed '/audit: edit/,/^#, fuzzy/{/^#, fuzzy/d}' routed.po > edited.po",
    "A CROWD JOB IN ROUNDS": "crowd $((++round))",
}
# Workers who answer a batch as Mechanical Turk reports it: the pilot's three, and then another.
CROWD_STAND_IN = """#!/usr/bin/env python
import csv, json, sys
segments, number = list(map(json.loads, open("crowd.jsonl"))), int(sys.argv[1])
with open(f"round{number}.csv", "w") as file:
    write = csv.writer(file).writerow
    write(["HITId", "WorkerId", "Input.id", "Input.source", "Answer.translation"])
    for row in csv.DictReader(open(f"ask{number}.csv")):
        offers = segments[int(row["id"]) - 1]["candidates"]
        for answer in offers[:3] if number == 1 else offers[number + 1 : number + 2]:
            worker = answer.get("editor") or answer["translator"]
            write([row["id"], worker, row["id"], row["source"], answer["text"]])
"""


def recipes():
    tree = publish_doctree((ROOT / "man/corank-recipes.7.rst").read_text())
    scripts = {}
    for block in tree.findall(nodes.literal_block):
        scripts.setdefault(block.parent[0].astext(), []).append(block.astext())
    return {title: f"\n{BETWEEN.get(title, '')}\n".join(own) for title, own in scripts.items()}


# It prints what comet-score does, and scores a text by its length.
COMET_STAND_IN = """#!/bin/sh
awk '{ print FILENAME "\\tSegment " NR - 1 "\\tscore: " length($0) / 100 }
     END { print FILENAME "\\tscore: 0.5" }' "$4"
"""


def write_llm_files(folder):
    samples = [
        (r["source"], [c["text"] for c in r["candidates"]])
        for r in read(CASE_FILES / "llm-junk.jsonl")
    ]
    pq.write_table(
        pa.Table.from_pylist([{"en": en, "outputs": own} for en, own in samples]),
        folder / "samples.parquet",
    )
    requests, results = [], []
    for number, (source, own) in enumerate(samples):
        messages = [{"role": "user", "content": f"Translate into German: {source}"}]
        choices = [{"message": {"role": "assistant", "content": text}} for text in own]
        requests.append({"custom_id": str(number), "body": {"messages": messages}})
        results.insert(0, {"custom_id": str(number), "response": {"body": {"choices": choices}}})
    (folder / "requests.jsonl").write_bytes(jsonl(requests))
    (folder / "results.jsonl").write_bytes(jsonl(results))


def write_story(folder):
    story = read(CASE_FILES / "one-document.jsonl")
    story[0]["candidates"][2] = "Here is the translation: Die Wächter hüten das Portal."
    story.append(story[0] | {"candidates": ["I'm sorry, but I can't translate that."]})
    (folder / "samples.jsonl").write_bytes(jsonl(story))
    (folder / "terms.tsv").write_text("gate\tPortal\n")


def write_xml_files(folder, crowd, edits):
    def job(target):
        units = (
            f'<trans-unit id="{i}" m:modified-by="E{i % 2}">'
            f"<source>{escape(pair['source'])}{{1}}</source>"
            f"<target>{escape(pair[target])}{{1}}</target>"
            f"<alt-trans><target>{escape(pair['mt'])}{{1}}</target></alt-trans>"
            "<m:editing-stats><m:editing-time>2500</m:editing-time></m:editing-stats></trans-unit>"
            for i, pair in enumerate(edits)
        )
        return (
            '<xliff xmlns:m="http://www.memsource.com/mxlf/2.0">'
            f'<file source-language="de" target-language="en">'
            f"<body>{''.join(units)}</body></file></xliff>"
        )

    def doc(number, record):
        sides = [("src", "", record["source"]), ("ref", "", record["references"][0])]
        sides += [("hyp", c["translator"], c["text"]) for c in record["candidates"][:3]]
        body = "".join(
            f'<{tag} system="{by}"><seg id="1">{escape(text)}</seg></{tag}>'
            for tag, by, text in sides
        )
        return f'<doc id="{number}" domain="{("news", "talk")[number % 2]}">{body}</doc>'

    (folder / "job/one.mxliff").write_text(job("post_edit"))
    (folder / "next.mxliff").write_text(job("mt"))
    (folder / "test.xml").write_text(f"<dataset>{''.join(map(doc, range(8), crowd))}</dataset>")


def write_crawl(folder):
    """Each pair is there twice, far apart, and one in ten of the second copies is cut short."""
    pairs = [
        {"source": pair["source"], "mt": pair["mt"], "target_lang": "eo"}
        for pair in edited_pairs(300, 0)
    ]
    again = [p | {"mt": p["mt"][: None if i % 10 else 20] + "."} for i, p in enumerate(pairs)]
    (folder / "crawl.jsonl").write_bytes(jsonl(pairs + again))
    (folder / "held.jsonl").write_bytes(jsonl(pairs[:5]))


def are_disjoint_sets(folder, _):
    dev, test = ({pair["source"] for pair in read(folder / f"{x}.jsonl")} for x in ("dev", "test"))
    prompts = (row["messages"][0]["content"] for row in read(folder / "train.jsonl"))
    train = {prompt.removeprefix("Translate into Esperanto: ") for prompt in prompts}
    return (
        dev
        and test
        and train
        and len(dev | test | train) == len(dev) + len(test) + len(train) <= 300
    )


def write_catalogues(folder):
    shutil.copy(CASE_FILES / "review/job.po", folder / "mt.po")
    shutil.copy(CASE_FILES / "review/train.jsonl", folder / "labelled.jsonl")
    header = 'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'
    versions = {"messages.pot": "", "a.po": "Datei retten", "b.po": "Datei speichern"}
    for name, text in (versions | {"c.po": "Datei speichern"}).items():
        (folder / name).write_text(f'{header}msgid "Save the file"\nmsgstr "{text}"\n')


@pytest.fixture
def folder(tmp_path, crowd, edits):
    """The files that the recipes name, made from the sample."""

    def lines(name, texts):
        (tmp_path / name).write_text("".join(f"{text}\n" for text in texts))

    def batch(name, header, rows):
        with open(tmp_path / name, "w", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(
                [["WorkerId", *header.split(), "Approve", "Reject"], *rows]
            )

    def by(worker, record):
        return next(c for c in record["candidates"] if c["translator"] == worker)["text"]

    workers = ("T1", "T2", "T3")
    batch(
        "batch.csv",
        "Input.src1 Input.src2 Answer.tr1 Answer.tr2",
        [
            [w, a["source"], b["source"], by(w, a), by(w, b)]
            for a, b in zip(crowd[::2], crowd[1::2])
            for w in workers
        ],
    )
    batch(
        "edits.csv",
        "Input.tr1 Answer.edit1",
        [
            [c["editor"], by(c["translator"], r), c["text"]]
            for r in crowd
            for c in r["candidates"][3:]
        ],
    )
    lines("test.es", (record["source"] for record in crowd))
    lines("test.en", (record["references"][0] for record in crowd))
    for name, worker in zip("abc", workers):
        lines(f"{name}.en", (by(worker, record) for record in crowd))
    lines(
        "test.nbest",
        (f"{i} ||| {by(w, r)} ||| F0= 0 ||| -{w[1]}" for i, r in enumerate(crowd) for w in workers),
    )
    for suffix, key in (("src", "source"), ("mt", "mt"), ("pe", "post_edit")):
        lines(f"dev.{suffix}", (pair[key] for pair in edits))
    lines("held.txt", crowd[0]["references"][:1])
    lines("hosts", ":")
    lines("test.domain", ["news", "talk"] * 4)
    output("mkdir outputs job bin; cp ?.en outputs", cwd=tmp_path)
    write_llm_files(tmp_path)
    write_story(tmp_path)
    write_catalogues(tmp_path)
    write_xml_files(tmp_path, crowd, edits)
    for name, script in (("comet-score", COMET_STAND_IN), ("crowd", CROWD_STAND_IN)):
        (tmp_path / "bin" / name).write_text(script)
        (tmp_path / "bin" / name).chmod(0o755)
    write_crawl(tmp_path)
    output("mkdir locale; cp b.po locale", cwd=tmp_path)
    (tmp_path / "crowd.jsonl").write_bytes(jsonl(crowd))
    return tmp_path


def line_count(folder, name):
    return len((folder / name).read_text().splitlines())


def are_sound_preferences(folder):
    pairs = read(folder / "pairs.jsonl")
    is_junk = re.compile("sorry|shop|translation").search
    return pairs and all(
        pair["prompt"][0]["content"].startswith("Translate into German: ")
        and not is_junk(pair["chosen"][0]["content"] + pair["rejected"][0]["content"])
        for pair in pairs
    )


CHECKS = {
    "A LANGUAGE MODEL AS THE JUDGE": lambda folder, _: all(
        "judge" in record["selected"]["signals"] for record in read(folder / "better.jsonl")
    ),
    "A LANGUAGE MODEL AS THE EDITOR": lambda folder, _: (
        sum("machine_edit" in record["selected"] for record in read(folder / "edited.jsonl")) == 2
        and line_count(folder, "corpus.tsv") == 8
    ),
    "A CRAWL TO A TRAINING SET": are_disjoint_sets,
    "A JUDGE FOR THE DOUBTFUL PAIRS": lambda folder, _: 500 < line_count(folder, "clean.tsv") < 600,
    "A GATE IN CI": lambda folder, _: (
        openpyxl.load_workbook(folder / "review.xlsx").active.max_row == 1
    ),
    "A CROWD JOB IN ROUNDS": lambda folder, _: (
        line_count(folder, "corpus.tsv") == 8 and line_count(folder, "invite.txt") >= 3
    ),
    "A LARGE CRAWL IN SHARDS": lambda folder, _: 280 < line_count(folder, "train.tsv") < 330,
    "JUDGED PREFERENCE PAIRS": lambda folder, _: (
        read(folder / "pairs.jsonl")[0]["chosen"][0]["role"] == "assistant"
    ),
    "LLM SAMPLES TO TRAINING DATA": lambda folder, shown: (
        are_sound_preferences(folder)
        and [list(row) for row in read(folder / "best.jsonl")] == [["en", "de"]] * 3
        and pq.read_table(folder / "top.parquet").num_rows == 6
    ),
    "AN OPENAI OR VLLM BATCH": lambda folder, shown: are_sound_preferences(folder),
    "A CLIENT'S GLOSSARY, AND ONE STYLE": lambda folder, _: (
        re.findall(r"\t(.*)", (folder / "translated.tsv").read_text())
        == [
            "Die Wächter hüten das Portal.",
            "Nachts entzünden die Wächter ein Feuer.",
            "Niemand spricht mit den Wächtern.",
            "Die Wächter schlafen nie.",
            "Sie sagte: „Komm herein.“",
        ]
    ),
    "CLEANING A PARALLEL CORPUS": lambda folder, _: (
        line_count(folder, "clean.tsv") + 1 == read(folder / "report.json")[0]["texts"] == 8
    ),
    "A LOCALISATION JOB": lambda folder, shown: (
        re.search(r"share_useful.*\| E0 .* 2.50 .*\| E1 ", shown, re.S)
        and (folder / "memory.tmx").read_text().count('<ph x="1">') == 72
        and 0 < (folder / "useful.tmx").read_text().count("<tu ") < 36
    ),
    "ROUTING THE NEXT JOB": lambda folder, _: (
        (folder / "routed.mxliff").read_text().count("route: ") == 36
        and "audit: " in (folder / "final.mxliff").read_text()
    ),
    "ROUTING A CATALOGUE": lambda folder, _: (
        len(read(folder / "edited.jsonl")) == 30
        and (folder / "final.po").read_text().count("review: accepted") > 30
    ),
    "THE BEST OF THREE CATALOGUES": lambda folder, _: (
        (folder / "de.po").read_text() == (folder / "b.po").read_text()
    ),
    "A WMT TEST SET, BY DOMAIN": lambda folder, shown: (
        len(rows := re.findall(r"\| (?:news|talk) .*", shown)) == 4 and rows[:2] == rows[2:]
    ),
    "SCORES FROM COMET OR ANY OTHER ESTIMATOR": lambda folder, shown: all(
        candidate["signals"]["kiwi"] == len(candidate["text"]) / 100
        for record in read(folder / "selected.jsonl")
        for candidate in record["candidates"]
    ),
    "A MECHANICAL TURK BATCH TO A PARALLEL CORPUS": lambda folder, shown: (
        [len(record["candidates"]) for record in read(folder / "crowd.jsonl")] == [6] * 8
        and line_count(folder, "corpus.en")
        == line_count(folder, "corpus.es")
        == 8 - line_count(folder, "again.es")
    ),
    "SYSTEM COMBINATION": lambda folder, shown: re.search(
        r"p_value.*\| a .*\| consensus ", shown, re.S
    ),
    "N-BEST RERANKING": lambda folder, shown: (
        (folder / "reranked.en").read_text().splitlines()[-1]
        == "The last train leaves the station at midnight."
    ),
    "WMT-STYLE QUALITY ESTIMATION DATA": lambda folder, shown: (
        [
            (folder / f"dev.{kind}").read_text().splitlines()[1]
            for kind in ("hter", "tags", "labels")
        ]
        == ["0.0", " ".join(["OK"] * 15), "1"]
    ),
    "JQ BETWEEN STAGES": lambda folder, shown: (
        [list(row) for row in read(folder / "winners.jsonl")] == [["id", "text", "confidence"]] * 8
    ),
    "PAST ONE MACHINE": lambda folder, shown: (
        (folder / "selected.jsonl").read_bytes()
        == output("consensus --model workers.json crowd.jsonl", cwd=folder)
    ),
    "SHARDING BY DOCUMENT": lambda folder, _: (
        (folder / "selected.jsonl").read_bytes()
        == output("consensus --by-document --model workers.json samples.jsonl", cwd=folder)
    ),
}


@pytest.mark.parametrize(("title", "script"), recipes().items(), ids=list(recipes()))
def test_a_recipe_runs_as_printed(folder, title, script):
    for tool in ("jq", "parallel"):
        if f"{tool} " in script and not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
    with serving() as server:
        if "mt-edit" in script:
            server.answer = lambda request: edit(asked(request)["draft"].rstrip(".") + "!")
        judge = {"URL": server.url, "MODEL": "big", "XDG_CACHE_HOME": str(folder)}
        printed = output(f'PATH="$PWD/bin:$PATH"\n{script}', cwd=folder, **judge)
    assert CHECKS[title](folder, printed.decode())


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
@pytest.mark.parametrize(
    ("function", "delimiter", "column", "answer"),
    [
        ("batch", ",", "Input.{}", "Answer.translation"),
        ("toloka", "\t", "{}", "OUTPUT:translation"),
    ],
)
def test_a_crowd_batch_suits_its_platform_and_reads_back(function, delimiter, column, answer):
    request = {"id": "a&b😀", "source": 'Di "sí" <b>&amp;\t𠮷😀\nC:\\n', "answered_by": ["A", 2]}
    functions = recipes()["A CROWD JOB IN ROUNDS"].partition("answers()")[0]
    batch = output(f"{functions}\n{function}", [request]).decode()
    assert ("&#128512;" in batch) == (max(batch) < "\U00010000") == (function == "batch")
    header, row = csv.reader(io.StringIO(batch), delimiter=delimiter)
    header = [*map(column.format, header), answer, "WorkerId"]
    csv.writer(results := io.StringIO(), delimiter=delimiter).writerows([header, [*row, "x", "B"]])
    command = f"mt-import table --id {header[0]} --source {header[1]} --text {answer}"
    (back,) = records(command, results.getvalue().encode())
    assert (back["id"], back["source"]) == (request["id"], request["source"])


@pytest.mark.skipif(not all(map(shutil.which, ("jq", "parallel"))), reason="needs jq and parallel")
def test_no_shard_cuts_a_document(tmp_path):
    story = read(CASE_FILES / "one-document.jsonl")
    given = [record | {"doc": doc} for doc in ("a", "a\tb", 3, "a b") for record in story]
    (tmp_path / "samples.jsonl").write_bytes(jsonl(given))
    script = recipes()["SHARDING BY DOCUMENT"].replace("20M", str(len(jsonl(given[:7]))))
    output(script.replace("cut -f 2-", "cut -f 2- | tee shard.{#}"), cwd=tmp_path)
    sizes = [len(read(path)) for path in tmp_path.glob("shard.*")]
    assert len(sizes) > 1
    assert {size % len(story) for size in sizes} == {0}
    whole = output("consensus --by-document --model workers.json samples.jsonl", cwd=tmp_path)
    assert (tmp_path / "selected.jsonl").read_bytes() == whole


@pytest.mark.skipif(not shutil.which("parallel"), reason="needs parallel")
def test_shards_of_a_crawl_give_the_rows_of_one_machine(tmp_path):
    write_crawl(tmp_path)
    script = recipes()["A LARGE CRAWL IN SHARDS"]
    output(script.replace("20M", "25k").replace("1000000", "1500"), cwd=tmp_path)
    alone = "mt-check --repair --model pairs.json crawl.jsonl | mt-dedup --against held.jsonl"
    rows = output(f"{alone} | mt-export tsv --words 1500", cwd=tmp_path)
    assert (rows, rows.count(b"\n")) == ((tmp_path / "train.tsv").read_bytes(), 150)


@pytest.fixture
def far_home(tmp_path_factory, folder):
    """An sshd on the loopback address, listed in `hosts`. This folder is its logins' home."""
    sshd = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin")
    if not (sshd and all(map(shutil.which, ("ssh", "rsync", "parallel")))):
        pytest.skip("this needs sshd, ssh, rsync and GNU parallel")
    if os.geteuid() == 0 and not os.path.isdir("/run/sshd"):
        pytest.skip("as root, sshd needs the folder /run/sshd")
    home, keys = tmp_path_factory.mktemp("far"), tmp_path_factory.mktemp("keys")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    output("for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done", cwd=keys)
    (keys / "server").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {keys}/host\nAuthorizedKeysFile {keys}/user.pub\n"
        "PasswordAuthentication no\nStrictModes no\nPidFile none\n"
        f"ForceCommand cd {home} && HOME={home} PATH='{ENV['PATH']}' "
        'bash -c "$SSH_ORIGINAL_COMMAND"\n'
    )
    (keys / "known").write_text(f"[127.0.0.1]:{port} {(keys / 'host.pub').read_text()}")
    (keys / "client").write_text(
        f"HostName 127.0.0.1\nPort {port}\nIdentityFile {keys}/user\n"
        f"UserKnownHostsFile {keys}/known\nBatchMode yes\n"
    )
    (folder / "hosts").write_text(f"2/ssh -F {keys}/client far\n")
    with subprocess.Popen([sshd, "-D", "-f", keys / "server", "-E", keys / "log"]) as server:
        while not (keys / "log").exists() or "listening" not in (keys / "log").read_text():
            assert server.poll() is None, (keys / "log").read_text()
            time.sleep(0.05)
        yield home
        server.terminate()
    assert "Accepted publickey" in (keys / "log").read_text()


def test_many_hosts_over_ssh_with_side_files_for_each_shard(folder, far_home, crowd):
    lines = [jsonl([record]) for record in crowd]
    learn, share = recipes()["PAST ONE MACHINE"].split("\n", 1)
    output(learn, cwd=folder)
    (folder / "crowd.jsonl").write_bytes(b"".join([lines[0], b"first\n", *lines[1:], b"last\n"]))
    output(share.replace("20M", str(sum(map(len, lines)) // 3)), cwd=folder)
    whole = output("consensus --model workers.json --rejects /dev/null crowd.jsonl", cwd=folder)
    assert (folder / "selected.jsonl").read_bytes() == whole
    side_files = sorted(folder.glob("bad.*.jsonl"))
    assert len(side_files) >= 3
    assert [line["text"] for path in side_files for line in read(path)] == ["first", "last"]
    assert list(far_home.glob("*.json*")) == []
