"""What sentence-transformers adds to an encoder. A setting is honoured, or refused by name."""

import json
from collections import OrderedDict
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, cast, get_args

from safetensors.torch import load_file
from tokenizers import Tokenizer, normalizers
from torch import Tensor, nn

from corank_tools.core.errors import InputError
from corank_tools.selection.signals.neural.inputs import Card, Pooling

Settings = dict[str, Any]

_ACTIVATIONS = ("Tanh", "Identity", "ReLU", "GELU", "Sigmoid", "SiLU")
_OLD_POOLINGS = {"cls_token": "cls", "mean_tokens": "mean"}
_SIZES = ("word_embedding_dimension", "embedding_dimension")
# Settings that change nothing while they have these values.
_NEUTRAL = {
    "module_input_name": "sentence_embedding",
    "module_output_name": "sentence_embedding",
}
_NEUTRAL_FOR_ENCODER = {
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "module_output_name": "token_embeddings",
}


class _Dense(nn.Module):
    """Its parts have the names that its saved weights have."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        sizes = settings["in_features"], settings["out_features"]
        activation = settings.get("activation_function", "torch.nn.Tanh")
        if not activation.startswith("torch.") or activation.split(".")[-1] not in _ACTIVATIONS:
            raise InputError(f"its activation_function {activation} is not supported")
        self.linear = nn.Linear(*sizes, bias=settings.get("bias", True))
        self.activation = getattr(nn, activation.split(".")[-1])()
        self.residual = None
        if settings.get("use_residual"):
            self.residual = nn.Identity() if sizes[0] == sizes[1] else nn.Linear(*sizes, bias=False)

    def forward(self, sentences: Tensor) -> Tensor:
        out = self.activation(self.linear(sentences))
        return out if self.residual is None else out + self.residual(sentences)


class _Function(nn.Module):
    """A layer with no weights."""

    def __init__(self, function: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.forward = function


def apply_settings(folder: Path, card: Card, tokenizer: Tokenizer) -> nn.Module:
    """Changes the card and the tokenizer, and returns the layers that follow the pooling."""
    head = nn.Sequential()
    modules = _read(folder / "modules.json") or []
    kinds = list(map(_kind_of, modules))
    if modules and (kinds[:2] != ["Transformer", "Pooling"] or modules[0]["path"]):
        raise InputError(f"its layers are not supported: {', '.join(kinds)}")
    _set_up_encoder(folder, card, tokenizer)
    if not modules:
        return head
    general = _read(folder / "config_sentence_transformers.json") or {}
    if general.get("model_type", "SentenceTransformer") != "SentenceTransformer":
        raise InputError(f"its model_type {general['model_type']} is not supported")
    if name := general.get("default_prompt_name"):
        _set_prompt(card, tokenizer, general.get("prompts", {}).get(name) or "")
    _set_pooling(folder / modules[1]["path"], card, tokenizer)
    head.extend(_layer(kind, folder / each["path"]) for kind, each in zip(kinds[2:], modules[2:]))
    if size := general.get("truncate_dim"):
        head.append(_Function(lambda sentences: sentences[:, :size]))
    return head


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else None


def _kind_of(module: Settings) -> str:
    """Another package's layer keeps its whole name, since it may only share a name with ours."""
    name: str = module["type"]
    return name.split(".")[-1] if name.startswith("sentence_transformers.") else name


def _checked(settings: Settings, known: Collection[str], neutral: Settings = _NEUTRAL) -> Settings:
    for key, value in settings.items():
        if value and key not in known and value != neutral.get(key):
            raise InputError(f"its setting {key} is not supported: {json.dumps(value)[:80]}")
    return settings


def _settings(layer: Path, known: Collection[str]) -> Settings:
    if (settings := _read(layer / "config.json")) is None:
        raise InputError(f"it lacks {layer.name}/config.json")
    return _checked(settings, known)


def _set_up_encoder(folder: Path, card: Card, tokenizer: Tokenizer) -> None:
    """Early versions named this file after the architecture."""
    files = [folder / "sentence_bert_config.json", *sorted(folder.glob("sentence_*_config.json"))]
    known = ("max_seq_length", "do_lower_case", "unpad_inputs")
    settings = _checked(next(filter(None, map(_read, files)), {}), known, _NEUTRAL_FOR_ENCODER)
    card.window = min(card.window, settings.get("max_seq_length") or card.window)
    if settings.get("do_lower_case"):
        own = [] if tokenizer.normalizer is None else [tokenizer.normalizer]
        tokenizer.normalizer = normalizers.Sequence([normalizers.Lowercase(), *own])


def _set_prompt(card: Card, tokenizer: Tokenizer, prompt: str) -> None:
    marks = [token for token in tokenizer.get_added_tokens_decoder().values() if token.special]
    if any(mark.content in prompt for mark in marks):  # they would be read as plain text
        raise InputError("its default_prompt_name is not supported: that prompt has special tokens")
    # A space at its end belongs to the text's first token.
    length = len(tokenizer.encode(prompt.rstrip(" "), add_special_tokens=False))
    card.prompt, card.prompt_length = prompt, length
    if card.room < 1:
        raise InputError("its default prompt leaves no room for a text")


def _set_pooling(layer: Path, card: Card, tokenizer: Tokenizer) -> None:
    flags = [key for key in _read(layer / "config.json") or () if key.startswith("pooling_mode_")]
    settings = _settings(layer, ["pooling_mode", "include_prompt", *_SIZES, *flags])
    old = [flag.removeprefix("pooling_mode_") for flag in flags if settings[flag]]
    stated = settings.get("pooling_mode") or [_OLD_POOLINGS.get(x, x) for x in old] or "mean"
    modes = [stated] if type(stated) is str else stated
    if len(modes) > 1 or modes[0] not in get_args(Pooling):
        raise InputError(f"its pooling is not supported: {', '.join(modes)}")
    card.pooling = cast(Pooling, modes[0])
    if card.prompt and not settings.get("include_prompt", True):
        prompt = tokenizer.encode(card.prompt, add_special_tokens=False)
        card.unpooled = len(card.opening) + len(prompt)


def _layer(kind: str, folder: Path) -> nn.Module:
    if kind == "Dropout":
        return nn.Identity()
    if kind == "Normalize":
        _checked(_read(folder / "config.json") or {}, ())
        return _Function(lambda sentences: nn.functional.normalize(sentences, dim=-1))
    if kind == "Dense":
        known = ("in_features", "out_features", "bias", "activation_function", "use_residual")
        layer: nn.Module = _Dense(_settings(folder, known))
    elif kind == "LayerNorm":
        size = _settings(folder, ["dimension"])["dimension"]
        layer = nn.Sequential(OrderedDict(norm=nn.LayerNorm(size)))  # as its weights are named
    else:
        raise InputError(f"its {kind} layer is not supported")
    if not (folder / "model.safetensors").exists():
        raise InputError(f"it lacks {folder.name}/model.safetensors")
    layer.load_state_dict(load_file(folder / "model.safetensors"))
    return layer
