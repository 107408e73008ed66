"""mt-judge and mt-edit against llama.cpp. The model is tiny, so this tests only the protocol."""

import json
import re
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

import gguf
import ml_dtypes  # noqa: F401 - it teaches NumPy the weights' bfloat16
import numpy as np
import pytest
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

from support import segment, shell, warned

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "sk-local-secret"


def add_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    settings = json.loads((folder / "tokenizer_config.json").read_text())
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    kinds = {True: gguf.TokenType.CONTROL, False: gguf.TokenType.NORMAL}
    writer.add_token_types([kinds[token in special] for token in tokens])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(vocabulary[settings["bos_token"]])
    writer.add_eos_token_id(vocabulary[settings["eos_token"]])
    writer.add_chat_template(settings["chat_template"])


def write_gguf(folder, path):
    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in load_file(folder / "model.safetensors").items():
        if count := heads.get(name.split(".")[-2]):
            # transformers rotates the two halves of a head, and llama.cpp neighbouring rows.
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        kind = np.float32 if weights.ndim == 1 else np.float16
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights.astype(kind))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    if not shutil.which("llama-server"):
        pytest.skip("llama.cpp's llama-server is not on PATH")
    model = tmp_path_factory.mktemp("model") / "small.gguf"
    write_gguf(Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors"])), model)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --ctx-size 2048 --parallel 2 --threads 1"
    command = ["llama-server", "--model", model, "--api-key", KEY, *flags.split()]
    with subprocess.Popen(command) as server:
        try:
            while server.poll() is None:
                time.sleep(0.2)
                with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
                    break
            assert server.poll() is None
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_it_scores_and_then_uses_the_cache_and_passes_what_is_too_long(url, tmp_path):
    corpus = [
        segment("Good morning.", "Good night.", "Bananas.", source="Buenos días."),
        {"source": "Gracias.", "mt": "Thank you."},
        {"source": "uno dos tres " * 700, "mt": "one two three " * 700},
    ]
    command = f"OPENAI_API_KEY={KEY} mt-judge --base-url {url} --llm small --cache c"
    done, said = warned(command, corpus, tmp_path)
    assert all(0 <= item["signals"]["judge"] <= 100 for item in (*done[0]["candidates"], done[1]))
    assert "signals" not in done[2]
    assert re.search(r"unscored: 1; .*context", said)
    assert re.search(r"tokens: [1-9][\d,]* in and [1-9]\d* out; cache hits: 0", said)
    assert "only without" not in said
    again, said = warned(command, corpus[:2], tmp_path)
    assert again == done[:2]
    assert "requests: 0;" in said


def test_a_wrong_key_ends_the_run(url, tmp_path):
    command = f"OPENAI_API_KEY=wrong mt-judge --base-url {url} --llm small --cache c"
    done = shell(command, [{"source": "Hola.", "mt": "Hello."}], tmp_path)
    assert done.returncode == 1
    assert "answered 401" in done.stderr


def test_it_edits_or_says_why_not_and_pays_once(url, tmp_path):
    languages = {"source_lang": "es", "target_lang": "en"}
    texts = {"Gracias.": "Thank you.", "Buenos días.": "Good morning.", "Un gato.": "A cat."}
    corpus = [{"source": source, "mt": mt, **languages} for source, mt in texts.items()]
    command = (
        f"OPENAI_API_KEY={KEY} mt-edit --base-url {url} --llm small --cache c --max-tokens 150"
    )
    done, said = warned(command, corpus, tmp_path)
    dropped = re.search(r"after a second try: (\d)", said)
    edits = [pair for pair in done if pair.get("machine_edit", {}).get("llm") == "small"]
    assert len(edits) + int(dropped[1] if dropped else 0) == 3
    assert "only without" not in said
    again, said = warned(command, corpus, tmp_path)
    assert again == done
    assert "requests: 0;" in said
