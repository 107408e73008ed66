"""A Hugging Face model as a PyTorch network that takes a pack. Its own code is never run."""

from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from corank_tools.core.errors import InputError
from corank_tools.selection.signals.neural import inputs
from corank_tools.selection.signals.neural.inputs import Array, Card, Network, Runtime, Task, Tokens
from corank_tools.selection.signals.neural.sentence_model import apply_settings

_LONGEST_WINDOW = 512  # a language model's output for this many tokens takes 100 MB
_ROUNDING = 2e-3
_FEWEST_WORDS = 5
_SHARED_TOKENS, _SHORT_TOKENS = 2, 20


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


def in_torch(reader: Reader, device: str = "cpu") -> Network:
    reader.to(device)

    def run(arrays: dict[str, Array]) -> list[Array]:
        tensors = {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}
        with torch.inference_mode():
            return [output.cpu().numpy() for output in reader(**tensors)]

    return run


def outputs_of(task: Task, runtime: Runtime, sequences: list[Tokens]) -> list[Array]:
    if task == "fluency":
        scores = inputs.log_probabilities(runtime, sequences)
        return [scores[sequence] for sequence in sequences]
    encoded = inputs.encodings(runtime, sequences)
    return [encoded[sequence].tokens for sequence in sequences]


def load(task: Task, folder: Path) -> tuple[Reader, Tokenizer]:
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
    if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        raise InputError(f"it is the wrong kind of model for {task}: it has no {missing[0]}")
    if model.config.is_encoder_decoder:
        raise InputError(f"an encoder-decoder is the wrong kind of model for {task}")
    wrapper = transformers.AutoTokenizer.from_pretrained(folder, **safely)
    tokenizer = _tokenizer(wrapper, model)
    window = min(_positions(model), wrapper.model_max_length, _LONGEST_WINDOW)
    if task == "fluency":
        start = wrapper.eos_token_id if wrapper.bos_token_id is None else wrapper.bos_token_id
        if start is None:
            raise InputError("it is not a causal language model: no token starts a text")
        reader: Reader = LanguageModel(model, Card(window, [start], []))
    else:
        card = _encoders_card(tokenizer, window)
        reader = Encoder(model, card, apply_settings(folder, card, tokenizer))
    _probe(task, reader.eval(), tokenizer)
    return reader, tokenizer


def _tokenizer(wrapper: Any, model: Any) -> Tokenizer:
    """Where its files are missing, transformers makes one that knows only its special tokens."""
    tokenizer = Tokenizer.from_str(wrapper.backend_tokenizer.to_str())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    words = set(tokenizer.get_vocab(with_added_tokens=False).values()) - {*wrapper.all_special_ids}
    if len(words) < _FEWEST_WORDS:
        raise InputError("its tokenizer has no vocabulary; add the model's tokenizer files")
    if max(words) >= model.get_input_embeddings().num_embeddings:
        raise InputError("its tokenizer is another model's: it has more tokens than the model")
    return tokenizer


def _positions(model: Any) -> int:
    """Its maximum length. RoBERTa's family numbers positions from just past the padding token."""
    positions = getattr(model.config, "max_position_embeddings", None) or -1
    if positions < 0:  # it has no limit
        return _LONGEST_WINDOW
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return int(positions if padding is None else positions - padding - 1)


def _encoders_card(tokenizer: Tokenizer, window: int) -> Card:
    marked = tokenizer.encode("a")
    start = marked.special_tokens_mask.index(0)
    end = start + marked.special_tokens_mask.count(0)
    return Card(window, marked.ids[:start], marked.ids[end:])


def _trial_sequences(card: Card, tokenizer: Tokenizer) -> list[Tokens]:
    """One that fills the window, and enough short ones that start alike to fill a pack."""
    words = sorted(tokenizer.get_vocab(with_added_tokens=False).values())
    special = tokenizer.get_added_tokens_decoder()
    draw = partial(Random(0).choices, [word for word in words if word not in special])
    start = draw(k=card.prompt_length + _SHARED_TOKENS)
    length = max(min(_SHORT_TOKENS, card.room - _SHARED_TOKENS), 1)
    short = [start + draw(k=length) for _ in range(inputs.PACK_TOKENS // length + 1)]
    return [card.pieces(ids)[0] for ids in (*short, draw(k=card.prompt_length + card.room))]


def _probe(task: Task, reader: Reader, tokenizer: Tokenizer) -> None:
    """Test whether packing leaves the outputs unchanged, and record that on the card."""
    card, runtime = reader.card, Runtime(in_torch(reader), reader.card, tokenizer)
    sequences = _trial_sequences(card, tokenizer)
    alone = outputs_of(task, runtime, sequences)
    first, second = (scores[:_SHARED_TOKENS] for scores in alone[:2])
    if task == "fluency" and not np.allclose(first, second, atol=_ROUNDING):
        raise InputError("it is not a causal language model: it looks ahead")
    # A pack's mask would take the place of the model's own.
    if 0 < (getattr(reader.model.config, "sliding_window", None) or 0) < card.window:
        return
    for card.first_position in (0, (getattr(reader.model.config, "pad_token_id", 0) or 0) + 1):
        card.packs = True
        try:
            together = outputs_of(task, runtime, sequences)
        except (AssertionError, IndexError, RuntimeError, TypeError, ValueError):
            continue
        if all(np.allclose(a, b, atol=_ROUNDING) for a, b in zip(alone, together)):
            return
    card.packs, card.first_position = False, 0
