"""Files that are compressed, as their suffix says."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, BinaryIO, Protocol, cast

from corank_tools.core.errors import InputError

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_CODECS = {  # the module, and the start of its classes' names
    "gz": ("gzip", ""),
    "bz2": ("bz2", "BZ2"),
    "xz": ("lzma", "LZMA"),
    "zst": (_ZSTD, "Zstd"),
}
_PACKED_BYTES = 1 << 16


class Compressor(Protocol):
    def compress(self, data: bytes, /) -> bytes: ...
    def flush(self) -> bytes: ...


def codec_of(path: str) -> str | None:
    _, dot, suffix = path.lower().rpartition(".")
    return suffix if dot and suffix in _CODECS else None


def compressor_for(path: str) -> Compressor | None:
    if (codec := codec_of(path)) is None:
        return None
    if codec == "gz":  # gzip's own header has the time in it, so no two runs would be alike
        return cast(Compressor, import_module("zlib").compressobj(wbits=31))
    name, prefix = _CODECS[codec]
    module = import_module(name)
    checked = {"options": {module.CompressionParameter.checksum_flag: 1}} if codec == "zst" else {}
    return cast(Compressor, getattr(module, f"{prefix}Compressor")(**checked))


class _Streams(io.RawIOBase):
    """One compressed stream after another. The library's readers stop, silently, at a bad one."""

    def __init__(self, packed: "io.BufferedReader[Any]", decompressor: type[Any]) -> None:
        self._packed, self._new, self._stream = packed, decompressor, decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            packed = b""
            if self._stream.eof:
                packed = self._stream.unused_data
                while not (packed := packed.lstrip(b"\0")):  # padding, as xz and tape allow
                    if not (packed := self._packed.read1(_PACKED_BYTES)):
                        return 0
                self._stream = self._new()
            elif self._stream.needs_input and not (packed := self._packed.read1(_PACKED_BYTES)):
                raise EOFError
            try:
                data = self._stream.decompress(packed, len(buffer))
            except MemoryError:
                raise
            except Exception as error:  # each codec has a class of its own
                raise _Damaged(error) from error
            if data:
                buffer[: len(data)] = data
                return len(data)


class _Damaged(Exception):
    pass


@contextmanager
def decompressed(raw: BinaryIO, codec: str, name: str) -> Iterator[BinaryIO]:
    import gzip
    import zlib

    module, prefix = _CODECS[codec]
    packed = io.BufferedReader(cast(io.RawIOBase, raw))
    try:
        if not packed.peek(1):  # gzip would take this for an empty corpus
            raise EOFError
        if codec == "gz":
            yield cast(BinaryIO, gzip.GzipFile(fileobj=packed))
        else:
            yield cast(
                BinaryIO, _Streams(packed, getattr(import_module(module), f"{prefix}Decompressor"))
            )
    except EOFError as error:
        raise InputError(f"{name}: the compressed file is truncated") from error
    except (zlib.error, gzip.BadGzipFile, _Damaged) as error:
        raise InputError(f"{name}: the compressed file is damaged: {error}") from error
