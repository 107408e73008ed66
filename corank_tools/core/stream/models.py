"""Saved models: versioned JSON, written atomically. Each kind has its own format version."""

import os
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import msgspec

from corank_tools.core.errors import InputError, blame
from corank_tools.core.stream.compression import codec_of
from corank_tools.core.stream.sinks import write_atomically
from corank_tools.core.stream.sources import open_source

Model = TypeVar("Model", bound="SavedModel")

FORMAT_VERSION = 1  # the first, which a kind has until it declares another
_FORMAT_PREFIX = "corank-tools/"


class Stored(msgspec.Struct, forbid_unknown_fields=True):
    """Part of a saved model. Ignoring a field from a later release would change the results."""


class SavedModel(Stored):
    COMMAND: ClassVar[str]
    VERSION: ClassVar[int] = FORMAT_VERSION

    @classmethod
    def upgraded(cls, version: int, fields: dict[str, Any]) -> dict[str, Any]:
        """The fields of an earlier version as this one has them, giving the same results."""
        return fields

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(os.fspath(path), self.encoded())

    def encoded(self) -> list[bytes]:
        body = msgspec.Raw(msgspec.json.encode(self))
        envelope = _Envelope(_FORMAT_PREFIX + self.COMMAND, self.VERSION, body)
        return [msgspec.json.encode(envelope), b"\n"]


class _Envelope(Stored):
    format: str
    version: int
    model: msgspec.Raw


def _read(path: str) -> bytes:
    if codec_of(path):  # models of the first release are plain JSON, whatever their name
        with blame(path):
            if (data := Path(path).read_bytes()).startswith(b"{"):
                return data
    with open_source(path) as source:
        return source.read()


def load_model(path: str, *kinds: type[Model]) -> Model:
    """A model of any of these kinds."""
    data, wanted = _read(path), " or ".join(kind.COMMAND for kind in kinds)
    try:
        envelope = msgspec.json.decode(data.decode("utf-8-sig"), type=_Envelope)
        kind = {_FORMAT_PREFIX + kind.COMMAND: kind for kind in kinds}.get(envelope.format)
        if kind is None:
            raise InputError(f"{path}: this model is for {envelope.format}, not for {wanted}")
        latest = kind.VERSION
        if not FORMAT_VERSION <= envelope.version <= latest:
            raise InputError(
                f"{path}: model format version {envelope.version} is unknown to this release, "
                f"which reads {'up to ' * (latest > FORMAT_VERSION)}version {latest}"
            )
        body: bytes | msgspec.Raw = envelope.model
        if envelope.version < latest:
            fields = msgspec.json.decode(body, type=dict[str, Any])
            body = msgspec.json.encode(kind.upgraded(envelope.version, fields))
        return msgspec.json.decode(body, type=kind)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not a {wanted} model: {error}") from error
