"""mt-signals on real models, against plain transformers in float32: make test-neural."""

import os
import socket

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

from corank_tools import sample
from corank_tools.selection.signals.neural.measures import log_probability_scores
from corank_tools.selection.signals.neural.runtime import in_pytorch
from corank_tools.selection.signals.workflow import FLUENCY_MODEL
from support import failure, output, read, records, segment, texts, warned, winners

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BOTH = f"mt-signals -q --device cpu --fluency --adequacy-model {MINILM}"


def column(corpus, name):
    return np.array([c["signals"][name] for record in corpus for c in record["candidates"]])


@pytest.fixture(scope="module")
def scored():
    return records(f"{BOTH} {sample.CROWD}")


@pytest.fixture(scope="module")
def exact_fluency():
    model = AutoModelForCausalLM.from_pretrained(FLUENCY_MODEL, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(FLUENCY_MODEL)

    def fluency(text):
        ids = tokenizer(tokenizer.bos_token + text, return_tensors="pt")["input_ids"]
        with torch.inference_mode():
            return -model(ids, labels=ids).loss.item()

    return np.array([fluency(text) for record in read(sample.CROWD) for text in texts(record)])


def test_fluency_in_int8_is_close_to_float32(scored, exact_fluency):
    assert np.abs(column(scored, "fluency") - exact_fluency).mean() < 0.1
    assert np.corrcoef(column(scored, "fluency"), exact_fluency)[0, 1] > 0.99


def test_the_gpus_code_is_exact_when_run_on_the_cpu(crowd, exact_fluency):
    runtime = in_pytorch("fluency", FLUENCY_MODEL, "cpu", print)
    found = [each["fluency"] for r in crowd for each in log_probability_scores(runtime, texts(r))]
    assert found == pytest.approx(exact_fluency, abs=1e-3)


def test_adequacy_in_int8_is_close_to_float32(scored):
    model, tokenizer = AutoModel.from_pretrained(MINILM), AutoTokenizer.from_pretrained(MINILM)

    def embedding(text):
        with torch.inference_mode():
            return model(**tokenizer(text, return_tensors="pt")).last_hidden_state.mean(dim=1)

    exact = [
        torch.cosine_similarity(embedding(record["source"]), embedding(text)).item()
        for record in scored
        for text in texts(record)
    ]
    assert np.abs(column(scored, "adequacy") - exact).max() < 0.03


def test_the_default_encoder_tells_a_translation_from_another_sentence():
    pairs = [
        {"source": "বিড়ালটি ঘুমাচ্ছে।", "mt": mt}
        for mt in ("The cat is sleeping.", "Prices rose in May.")
    ]
    right, wrong = (
        pair["signals"]["adequacy"] for pair in records("mt-signals -q --adequacy", pairs)
    )
    assert right > 0.7 > 0.3 > wrong


def test_a_records_numbers_do_not_depend_on_its_neighbours_or_the_jobs(scored):
    apart = f"tac {sample.CROWD} | split -l 5 --filter '{BOTH} --jobs 1' | tac"
    assert records(apart) == scored


def test_consensus_prefers_the_fluent_one():
    corpus = [segment("He go to the school every days.", "He goes to school every day.")]
    assert winners(records("mt-signals -q --fluency | consensus", corpus)) == [texts(corpus[0])[1]]


def test_a_text_past_the_window_is_read_to_its_end(edits):
    start = " ".join(pair["post_edit"] for pair in edits) * 5
    assert len(start.split()) > 1024
    corpus = [segment(start, start + " qzx vbnk jjw" * 30, source="Hola")]
    (done,) = records(BOTH, corpus)
    whole, spoilt = (candidate["signals"] for candidate in done["candidates"])
    assert spoilt["fluency_total"] < whole["fluency_total"] - 100
    assert spoilt["adequacy"] != whole["adequacy"]


def test_another_language_gets_a_warning_and_blanks_get_no_signals():
    (done,), said = warned(
        "mt-signals --fluency", [segment("Guten Morgen.", " ", target_lang="de")]
    )
    assert ["signals" in candidate for candidate in done["candidates"]] == [True, False]
    assert "knows only English" in said


def test_a_warm_cache_works_offline(scored):
    assert records(f"HF_HUB_OFFLINE=1 {BOTH} {sample.CROWD}") == scored


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("HF_HUB_OFFLINE=1 mt-signals --fluency-model nobody/nothing", "HF_HUB_OFFLINE is set"),
        ("HF_ENDPOINT={dead_hub} mt-signals --fluency-model nobody/nothing", "cannot fetch"),
        ("mt-signals --fluency-model ./no/such/folder", "no such folder"),
        ("mt-signals --fluency-model .", "needs config.json"),
        ("CUDA_VISIBLE_DEVICES= mt-signals --fluency --device cuda", "no GPU"),
    ],
)
def test_what_is_missing_gets_one_line(command, cause, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        command = command.format(dead_hub=f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        message = failure(f"no_proxy=127.0.0.1 {command} -q {sample.CROWD}", cwd=tmp_path)
    assert cause in message
    assert "\n" not in message


def test_a_models_own_code_is_never_run(tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "model.safetensors").touch()
    (tmp_path / "config.json").write_text(
        '{"model_type": "own",'
        ' "auto_map": {"AutoConfig": "own.C", "AutoModelForCausalLM": "own.M"}}'
    )
    assert str(tmp_path) in failure(f"yes | mt-signals --fluency-model {tmp_path} {sample.CROWD}")
    assert not (tmp_path / "ran").exists()


def test_two_processes_fill_one_cache(tmp_path, scored):
    run = f"mt-signals --device cpu --fluency {sample.CROWD}"
    hub = os.environ.get("HF_HOME") or os.path.expanduser(
        f"{os.environ.get('XDG_CACHE_HOME', '~/.cache')}/huggingface"
    )
    script = (
        f"{run} > a 2> log.a & {run} > b 2> log.b; wait $!; cmp a b; cat log.* | grep -c converting"
    )
    assert output(script, cwd=tmp_path, XDG_CACHE_HOME=str(tmp_path), HF_HOME=hub) == b"1\n"
    assert list(column(read(tmp_path / "a"), "fluency")) == list(column(scored, "fluency"))
