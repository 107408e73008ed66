"""Other architectures and settings, against transformers and sentence-transformers themselves."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch
from neural import tiny
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

from corank_tools.core.errors import InputError
from corank_tools.selection.signals.neural.measures import (
    embedding_similarities,
    log_probability_scores,
)
from corank_tools.selection.signals.neural.runtime import in_pytorch, open_runtime
from support import failure, records, segment

TEXTS = [*tiny.SHORT, tiny.LONG]
SOURCE = tiny.TEXTS[-1]
MISTRAL = {"kind": "mistral", "sliding_window": 24, "num_key_value_heads": 2}
MODERN_BERT = {"kind": "modernbert", "local_attention": 32, "global_attn_every_n_layers": 2}
# Its window is not called one, and goes by a token's place in the pack.
GPT_NEO = {"kind": "gpt_neo", "window_size": 48, "attention_types": [[["global", "local"], 1]]}


def exact(task, folder):
    return in_pytorch(task, str(folder), "cpu", print)


def fluencies(runtime):
    return [each["fluency"] for each in log_probability_scores(runtime, TEXTS)]


def their_fluencies(model):
    tokenizer = tiny.tokenizer()
    ids = [tokenizer(text, return_tensors="pt")["input_ids"][:, :-1] for text in TEXTS]
    assert 64 < ids[-1].numel() < 256
    with torch.inference_mode():
        return [-model(each, labels=each).loss.item() for each in ids]


def adequacies(runtime):
    return [
        each["adequacy"]
        for each in embedding_similarities(runtime, SOURCE, TEXTS, [0] * len(TEXTS))
    ]


def their_adequacies(folder):
    model = SentenceTransformer(str(folder), device="cpu")
    source, *texts = model.encode([SOURCE, *TEXTS], normalize_embeddings=True)
    return np.array(texts) @ source


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.parametrize(
    ("settings", "packs"),
    [
        (MISTRAL, False),
        (MISTRAL | {"sliding_window": 4096}, True),
        (GPT_NEO, False),
        ({"kind": "gemma2", "sliding_window": 24, "num_key_value_heads": 2, "head_dim": 32}, False),
        ({"kind": "gpt2"}, True),
    ],
)
def test_a_language_model_agrees_with_transformers_past_its_window(settings, packs, tmp_path):
    model = tiny.save(tmp_path, causal=True, **settings)
    model.set_attn_implementation("eager")
    runtime = exact("fluency", tmp_path)
    assert fluencies(runtime) == pytest.approx(their_fluencies(model), abs=1e-4)
    assert runtime.card.packs == packs


@pytest.mark.parametrize("settings", [MODERN_BERT, MISTRAL, {"kind": "roberta"}, {"kind": "mpnet"}])
def test_an_encoder_agrees_with_sentence_transformers_past_its_window(settings, tmp_path):
    tiny.save(tmp_path, **settings)
    runtime = exact("adequacy", tmp_path)
    assert adequacies(runtime) == pytest.approx(their_adequacies(tmp_path), abs=1e-4)
    assert "adequacy" in embedding_similarities(runtime, SOURCE, [tiny.LONG * 5], [0])[0]


def test_the_window_survives_the_conversion_of_a_language_model(tmp_path):
    model = tiny.save(tmp_path / "m", causal=True, **MISTRAL)
    right = their_fluencies(model)
    model.config.sliding_window = None
    ours = fluencies(open_runtime("fluency", str(tmp_path / "m"), "cpu", print))
    assert ours == pytest.approx(right, abs=0.04)
    assert abs(ours[-1] - right[-1]) < abs(their_fluencies(model)[-1] - right[-1]) / 3


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    tiny.save(folder, "bert")
    return folder


def sentence_model(encoder, folder, *layers, pooling="mean", include_prompt=True, **settings):
    first = [modules.Transformer(str(encoder)), modules.Pooling(64, pooling, include_prompt)]
    SentenceTransformer(modules=[*first, *layers], device="cpu", **settings).save(str(folder))
    return folder


def change(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


PROMPT = {"prompts": {"q": "The question is: "}, "default_prompt_name": "q"}


@pytest.mark.parametrize(
    ("layers", "settings"),
    [
        ((), PROMPT),
        ((), {"prompts": {"q": "Th"}, "default_prompt_name": "q"}),
        ((), {"prompts": {"q": "Unused: "}}),
        ((), PROMPT | {"include_prompt": False}),
        ((), PROMPT | {"pooling": "cls"}),
        ((), {"pooling": "lasttoken", "truncate_dim": 8}),
        ((modules.Dense(64, 64, use_residual=True),), {}),
        ((modules.Dense(64, 16, False, torch.nn.GELU(), use_residual=True),), {}),
        ((modules.Normalize(), modules.Dense(64, 16), modules.Normalize()), {}),
        ((modules.Dropout(), modules.LayerNorm(64)), {}),
    ],
)
def test_sentence_transformers_settings_are_honoured(bert, layers, settings, tmp_path):
    folder = sentence_model(bert, tmp_path, *layers, **settings)
    assert adequacies(exact("adequacy", folder)) == pytest.approx(
        their_adequacies(folder), abs=1e-4
    )


@pytest.mark.parametrize("name", ["sentence_bert_config.json", "sentence_roberta_config.json"])
def test_do_lower_case_is_honoured(bert, name, tmp_path):
    folder = sentence_model(bert, tmp_path)
    cased = their_adequacies(folder)
    (folder / "sentence_bert_config.json").unlink()
    (folder / name).write_text('{"max_seq_length": 256, "do_lower_case": true}')
    lowered = pytest.approx(their_adequacies(folder), abs=1e-4)
    assert adequacies(exact("adequacy", folder)) == lowered != cased


def test_every_piece_of_a_long_text_has_the_prompt_and_a_blank_text_has_no_piece(bert, tmp_path):
    runtime = exact("adequacy", sentence_model(bert, tmp_path, **PROMPT))
    start = tuple(tiny.tokenizer()("The question is:")["input_ids"][:-1])
    pieces = runtime.pieces(tiny.LONG * 5)
    assert len(pieces) > 1
    assert all(piece[: len(start)] == start and len(piece) <= 256 for piece in pieces)
    assert runtime.pieces("") == []


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("1_Pooling/config.json", {"pooling_mode": "max"}),
        ("2_Dense/config.json", {"module_input_name": "token_embeddings"}),
        ("2_Dense/config.json", {"activation_function": "own.Tanh"}),
        ("2_Dense/config.json", {"some_later_setting": 1}),
        ("sentence_bert_config.json", {"processing_kwargs": {"text": {"max_length": 4}}}),
        ("sentence_bert_config.json", {"model_args": {"is_causal": True}}),
        ("config_sentence_transformers.json", {"model_type": "SparseEncoder"}),
    ],
)
def test_any_other_setting_is_refused_by_name(bert, file, settings, tmp_path):
    change(sentence_model(bert, tmp_path, modules.Dense(64, 8)) / file, **settings)
    with pytest.raises(InputError, match=f"{min(settings).removesuffix('_mode')}.* not supported"):
        exact("adequacy", tmp_path)


@pytest.mark.parametrize("lost", ["tokenizer*", "tokenizer.json"])
def test_a_folder_with_no_tokenizer_is_refused(bert, lost, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "m", ignore=shutil.ignore_patterns(lost))
    assert "needs its tokenizer's files" in failure(f"mt-signals --adequacy-model {folder}")


def test_a_tokenizer_that_is_empty_or_another_models_is_refused(bert, tmp_path):
    empty = shutil.copytree(bert, tmp_path / "a", ignore=shutil.ignore_patterns("tokenizer*"))
    (empty / "merges.txt").touch()  # BERT's would be vocab.txt
    with pytest.raises(InputError, match="tokenizer has no vocabulary"):
        exact("adequacy", empty)
    tiny.save(tmp_path / "b", "bert", vocab_size=100)
    with pytest.raises(InputError, match="tokenizer is another model's"):
        exact("adequacy", tmp_path / "b")


def test_a_converted_encoder_keeps_its_window_and_settings_and_needs_no_torch(tmp_path):
    tiny.save(tmp_path / "base", **MODERN_BERT)
    layers = modules.Normalize(), modules.Dense(64, 16, use_residual=True)
    folder = sentence_model(tmp_path / "base", tmp_path / "m", *layers, truncate_dim=12, **PROMPT)
    hidden = "import sys; sys.modules.update(torch=None, transformers=None, onnxscript=None)"
    cache, flags = f"XDG_CACHE_HOME={tmp_path}/cache", f"--adequacy-model {folder}"
    without_torch = (
        f'{cache} python -c "{hidden}; from corank_tools.commands import launch; '
        f'launch.mt_signals()" {flags}'
    )
    corpus = [segment(*TEXTS, source=SOURCE)]
    assert failure(without_torch, corpus).endswith("pip install '.[neural]'")
    (done,) = records(f"{cache} mt-signals --device cpu {flags}", corpus)
    ours = [candidate["signals"]["adequacy"] for candidate in done["candidates"]]
    assert ours == pytest.approx(their_adequacies(folder), abs=0.02)
    assert records(without_torch, corpus) == [done]


class GatedHub(BaseHTTPRequestHandler):
    """As on the hub, anyone may list a gated model's files, but not fetch them."""

    def do_GET(self):
        file = {"type": "file", "path": "config.json", "size": 1, "oid": "1" * 40}
        model = {"id": "some/model", "sha": "0" * 40, "siblings": [{"rfilename": "config.json"}]}
        body = json.dumps([file] if "/tree/" in self.path else model).encode()
        is_open = self.path.startswith("/api/")
        self.send_response(200 if is_open else 401)
        if not is_open:
            self.send_header("X-Error-Code", "GatedRepo")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    do_HEAD = do_GET


def test_a_gated_model_gets_a_hint_to_log_in(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), GatedHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        message = failure(
            f"no_proxy=127.0.0.1 HF_ENDPOINT=http://127.0.0.1:{hub.server_port} HF_HOME={tmp_path} "
            f"XDG_CACHE_HOME={tmp_path} mt-signals -q --fluency-model some/model"
        )
        hub.shutdown()
    assert "is gated" in message
    assert "hf auth login" in message
