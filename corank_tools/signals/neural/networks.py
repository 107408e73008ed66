"""A Hugging Face model as a PyTorch network that takes a pack. Its own code is never run."""

import json
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
import torch
import transformers
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from corank_tools.errors import InputError
from corank_tools.signals.neural.card import Card, Pooling, Task
from corank_tools.signals.neural.feeding import Array, Network, encodings, log_probabilities
from corank_tools.signals.neural.packing import Sequence

_LONGEST_WINDOW = 512  # a language model's output for this many tokens takes 100 MB
_ROUNDING = 2e-3
_ACTIVATIONS = {"Tanh": nn.Tanh, "Identity": nn.Identity, "ReLU": nn.ReLU, "GELU": nn.GELU}


class Reader(nn.Module):
    def __init__(self, model: Any, card: Card) -> None:
        super().__init__()
        self.model, self.card = model, card

    def read(self, ids: Tensor, positions: Tensor, visible: Tensor, **options: bool) -> Any:
        if not self.card.packs:
            return self.model(input_ids=ids[None], **options)
        mask = torch.where(visible, 0.0, torch.finfo(torch.float32).min)[None, None]
        return self.model(
            input_ids=ids[None], attention_mask=mask, position_ids=positions[None], **options
        )


class LanguageModel(Reader):
    def forward(
        self, ids: Tensor, positions: Tensor, visible: Tensor, rows: Tensor, targets: Tensor
    ) -> tuple[Tensor]:
        logits = self.read(ids, positions, visible, use_cache=False).logits[0]
        return (logits.log_softmax(-1)[rows, targets],)


class Encoder(Reader):
    def __init__(self, model: Any, card: Card, head: nn.Module) -> None:
        super().__init__(model, card)
        self.head = head

    def forward(
        self, ids: Tensor, positions: Tensor, visible: Tensor, members: Tensor
    ) -> tuple[Tensor, Tensor]:
        tokens = self.read(ids, positions, visible).last_hidden_state[0]
        return tokens, self.head(members @ tokens)


class Loaded(NamedTuple):
    reader: Reader
    tokenizer: Tokenizer


def in_torch(reader: Reader, device: str = "cpu") -> Network:
    reader.to(device)

    def run(inputs: dict[str, Array]) -> list[Array]:
        tensors = {name: torch.from_numpy(array).to(device) for name, array in inputs.items()}
        with torch.inference_mode():
            return [output.cpu().numpy() for output in reader(**tensors)]

    return run


def outputs_of(task: Task, network: Network, card: Card, sequences: list[Sequence]) -> list[Array]:
    if task == "fluency":
        scores = log_probabilities(network, card, sequences)
        return [scores[sequence] for sequence in sequences]
    encoded = encodings(network, card, sequences)
    return [encoded[sequence].tokens for sequence in sequences]


def load(task: Task, folder: Path) -> Loaded:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
    kind = transformers.AutoModelForCausalLM if task == "fluency" else transformers.AutoModel
    # Safetensors only, since a pickled checkpoint is a program.
    model, report = kind.from_pretrained(
        folder,
        dtype=torch.float32,
        attn_implementation="eager",
        use_safetensors=True,
        output_loading_info=True,
        **safely,
    )
    if lacking := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        raise InputError(f"it is the wrong kind of model for {task}: it has no {lacking[0]}")
    if model.config.is_encoder_decoder:
        raise InputError(f"an encoder-decoder is the wrong kind of model for {task}")
    theirs = transformers.AutoTokenizer.from_pretrained(folder, **safely)
    tokenizer = Tokenizer.from_str(theirs.backend_tokenizer.to_str())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    positions = getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW)
    window = min(positions, theirs.model_max_length, _LONGEST_WINDOW)
    if task == "fluency":
        start = theirs.eos_token_id if theirs.bos_token_id is None else theirs.bos_token_id
        if start is None:
            raise InputError("it is not a causal language model: no token starts a text")
        reader: Reader = LanguageModel(model, Card(window, [start], []))
    else:
        reader = _encoder(model, folder, tokenizer, window)
    _probe(task, reader.eval(), tokenizer)
    return Loaded(reader, tokenizer)


def _encoder(model: Any, folder: Path, tokenizer: Tokenizer, window: int) -> Encoder:
    """With the pooling and dense layers that sentence-transformers would add."""

    def settings(name: str, default: Any) -> Any:
        path = folder / name
        return json.loads(path.read_bytes()) if path.exists() else default

    marked = tokenizer.encode("a")
    start = marked.special_tokens_mask.index(0)
    end = start + marked.special_tokens_mask.count(0)
    trained_on = settings("sentence_bert_config.json", {}).get("max_seq_length") or window
    card, head = (
        Card(min(window, trained_on), marked.ids[:start], marked.ids[end:]),
        nn.Sequential(),
    )
    for module in settings("modules.json", []):
        kind, config = module["type"].split(".")[-1], settings(f"{module['path']}/config.json", {})
        if kind == "Pooling":
            card.pooling = _pooling(config)
        elif kind == "Dense":
            layer = nn.Linear(config["in_features"], config["out_features"], config["bias"])
            weights = load_file(folder / module["path"] / "model.safetensors")
            layer.load_state_dict({k.removeprefix("linear."): v for k, v in weights.items()})
            head.extend([layer, _ACTIVATIONS[config["activation_function"].split(".")[-1]]()])
        elif kind not in ("Transformer", "Normalize"):
            raise InputError(f"its {kind} layer is not supported")
    return Encoder(model, card, head)


def _pooling(config: dict[str, Any]) -> Pooling:
    stated = [f"pooling_mode_{config['pooling_mode']}"] if "pooling_mode" in config else []
    modes = stated or [key for key, on in config.items() if key.startswith("pooling_") and on]
    poolings: tuple[Pooling, ...] = get_args(Pooling)
    for pooling in poolings:
        spellings = ([pooling], [pooling, "token"], [pooling, "tokens"])
        if len(modes) == 1 and modes[0].split("_")[2:4] in spellings:
            return pooling
    raise InputError(f"its pooling is not supported: {', '.join(modes)}")


def _probe(task: Task, reader: Reader, tokenizer: Tokenizer) -> None:
    """Find by trial whether packed texts come out as they do alone, and mark the card so."""
    card, network = reader.card, in_torch(reader)
    texts = ("The old bridge is closed today.", "The old bridge will open again next spring.")
    ids = [tokenizer.encode(text, add_special_tokens=False).ids for text in texts]
    sequences = [card.pieces(own)[0] for own in ids]
    alone = outputs_of(task, network, card, sequences)
    if task == "fluency" and not np.allclose(alone[0][:2], alone[1][:2], atol=_ROUNDING):
        raise InputError("it is not a causal language model: it looks ahead")
    # RoBERTa's family counts positions from just past the padding token.
    for card.first_position in (0, (getattr(reader.model.config, "pad_token_id", 0) or 0) + 1):
        card.packs = True
        try:
            together = outputs_of(task, network, card, sequences)
        except (AssertionError, IndexError, RuntimeError, TypeError, ValueError):
            continue
        if all(np.allclose(a, b, atol=_ROUNDING) for a, b in zip(alone, together)):
            return
    card.packs, card.first_position = False, 0
