"""Saved models: versioned JSON, written atomically."""

from pathlib import Path
from typing import TypeVar

import msgspec

from corank_tools.errors import InputError, blame
from corank_tools.stream.sinks import write_atomically

Model = TypeVar("Model", bound=msgspec.Struct)

FORMAT_VERSION = 1


class _Envelope(msgspec.Struct):
    format: str
    version: int
    model: msgspec.Raw


def save_model(path: str, command: str, model: msgspec.Struct) -> None:
    body = msgspec.Raw(msgspec.json.encode(model))
    envelope = _Envelope(f"corank-tools/{command}", FORMAT_VERSION, body)
    write_atomically(path, [msgspec.json.encode(envelope), b"\n"])


def load_model(path: str, command: str, kind: type[Model]) -> Model:
    with blame(path):
        data = Path(path).read_bytes()
    try:
        envelope = msgspec.json.decode(data.decode("utf-8-sig"), type=_Envelope)
        if envelope.format != f"corank-tools/{command}":
            raise InputError(f"{path}: this model is for {envelope.format}, not for {command}")
        if envelope.version != FORMAT_VERSION:
            raise InputError(
                f"{path}: model format version {envelope.version} is unknown to this release, "
                f"which reads version {FORMAT_VERSION}"
            )
        return msgspec.json.decode(envelope.model, type=kind)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not a {command} model: {error}") from error
