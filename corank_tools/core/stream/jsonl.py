"""One line to one record, and back."""

import re
from codecs import BOM_UTF8
from itertools import accumulate

import msgspec

from corank_tools.core.errors import RecordError
from corank_tools.core.limits import LINE_TOO_LONG, MAX_LINE_BYTES, MAX_NESTING
from corank_tools.core.records import Record

_decode = msgspec.json.Decoder().decode
_encode = msgspec.json.Encoder().encode
FAILED = "corank-tools/failed"  # the only key of the line that ends a failed command's output
_BRACKET, _BRACE = b"[{"
_NOT_AN_OBJECT = "expected a JSON object on one line; jq -c '.[]' or jq -c . converts JSON"
_TOO_DEEP = f"nesting is over the limit of {MAX_NESTING} levels"


def decode_line(line: bytes) -> Record | None:
    """The record on a line, or None if the line is blank."""
    try:
        record = _decode(line)
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        # A BOM can start any line, since `cat` joins files that each have one.
        if line.startswith(BOM_UTF8):
            return decode_line(line.lstrip(BOM_UTF8))
        if not line.strip():
            return None
        raise RecordError(_explain(line, error)) from error
    except RecursionError:
        raise RecordError(_TOO_DEEP) from None
    if type(record) is not dict:
        raise RecordError(_NOT_AN_OBJECT)
    is_nested = _BRACKET in line or _BRACE in line[1:]  # much quicker than counting
    if is_nested and line.count(b"[") + line.count(b"{") > MAX_NESTING:
        _check_nesting(line)
    return record


def encode_line(record: Record) -> bytes:
    try:
        line = _encode(record)
    except UnicodeEncodeError as error:  # only a command-line argument can bring such text in
        raise RecordError(f"{error.object!r} is not valid UTF-8") from error
    if len(line) > MAX_LINE_BYTES:
        raise RecordError(f"with its results, {LINE_TOO_LONG}")
    return line + b"\n"


def _check_nesting(line: bytes) -> None:
    outside_strings = b"".join(re.sub(rb"\\.", b"", line).split(b'"')[::2])
    brackets = outside_strings.translate(None, bytes(set(range(256)) - set(b"[]{}")))
    if max(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets)) > MAX_NESTING:
        raise RecordError(_TOO_DEEP)


def _explain(line: bytes, error: Exception) -> str:
    try:
        line.decode()
    except UnicodeDecodeError as bad:
        return f"byte {bad.start + 1} is not UTF-8; decompress the file, or convert it with iconv"
    if line.strip() == b"{" or line.lstrip().startswith(b"["):
        return _NOT_AN_OBJECT
    if re.search(rb"}\s*\r\s*{", line):
        return "its lines end in CR alone; convert it with tr '\\r' '\\n'"
    if isinstance(error, msgspec.ValidationError):
        return "a number is too large to hold"
    if "truncated" in str(error):
        return "invalid JSON: the line is truncated, or has half of a \\u surrogate pair"
    return f"invalid JSON: {str(error).removeprefix('JSON is malformed: ')}"
