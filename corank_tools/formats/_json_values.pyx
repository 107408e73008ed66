# cython: language_level=3, auto_pickle=False
"""The values in a row of the user's own fields, and its record. Compiled, as rows are many."""

import re

from corank_tools.errors import RecordError
from corank_tools.records import field

CUT_OFF = ("length", "content_filter", "abort", "incomplete")  # why an answer ended
LANGUAGES = ("source_lang", "target_lang")
cdef object ABSENT = object()
cdef object BETWEEN_TEXTS = re.compile(r'",\s*"')


cpdef value_at(dict row, str path):
    """A dotted path, in which * stands for each item of a list."""
    if path in row:
        return row[path]
    start, is_each, rest = path.partition(".*")
    value = field(row, start, ABSENT)
    if value is ABSENT:
        names = ", ".join(map(repr, list(row)[:30]))
        raise RecordError(f"{path}: missing; the fields are {names}")
    if not is_each or value is None:
        return value
    if type(value) is not list or any([rest and type(item) is not dict for item in value]):
        raise RecordError(f"{start}: expected a list{' of objects' * bool(rest)}")
    return [value_at(item, rest[1:]) for item in value] if rest else value


cdef bint is_list_with(value, str key) except -1:
    """Whether it is a list of objects that all have this key."""
    if type(value) is not list:
        return False
    for item in <list>value:
        if type(item) is not dict or key not in item:
            return False
    return True


cpdef bint is_chat(value) except -1:
    return is_list_with(value, "role") and bool(value)


cpdef bint is_one_text(value) except -1:
    """A conversation is one text. Several answers with no question between them are samples."""
    if not is_chat(value):
        return type(value) is not list
    return len(value) == 1 or any([message["role"] != "assistant" for message in value])


cpdef text_in(value, str path, str role):
    """A string, or the last message in a chat by this role."""
    if value is None or type(value) is str:
        return value
    own = [message for message in value if message["role"] == role] if is_chat(value) else []
    value = own[-1] if own else value
    if type(value) is dict and "content" in value:
        value = value["content"]
        if value is None or type(value) is str:
            return value
    if is_list_with(value, "type"):
        texts = [part["text"] for part in value if part.get("text") is not None]
        if all([type(text) is str for text in texts]):
            return "".join(texts)
    keys = [f"{path}.{key}" for key in list(value)[:10]] if type(value) is dict else []
    raise RecordError(f"{path}: expected a text{'; it has ' * bool(keys)}{', '.join(keys)}")


cdef bint is_packed_list(value) except -1:
    """Whether it is a text like ["a", "b"], even if that is not quite JSON."""
    if type(value) is not str or not (<str>value).startswith("[") or not value.endswith("]"):
        return False
    inside = value[1:-1].strip()
    return inside[:1] == inside[-1:] == '"' and BETWEEN_TEXTS.search(inside[1:-1]) is not None


cdef dict listed_candidate(item, str path):
    if type(item) is dict and "text" in item:
        return item
    return {"text": item if type(item) is str else text_in(item, f"{path}.*", "assistant")}


cdef list candidates_in(dict row, names):
    """Texts in a list are anonymous samples. A field of one text is named for its author."""
    cdef list found = []
    paths, translator = names.candidates, names.translator
    for path in paths:
        value = value_at(row, path)
        if value is None and len(paths) == 1:
            continue
        if is_packed_list(value):
            raise RecordError(f"{path}: this text is a JSON list; unpack it, as with jq's fromjson")
        if is_one_text(value):
            found.append({"text": text_in(value, path, "assistant")})
            if len(paths) > 1:
                found[-1]["translator"] = path
        else:
            found += [listed_candidate(item, path) for item in value]
    if translator is not None:
        authors = value_at(row, translator)
        authors = authors if type(authors) is list else [authors] * len(found)
        if len(authors) != len(found):
            raise RecordError(f"{translator}: {len(authors)} names for {len(found)} texts")
        for candidate, author in zip(found, authors):
            candidate["translator"] = author
    return found


cdef add_candidates(dict record, list candidates):
    """Those that were cut off are set aside."""
    cdef dict candidate
    record["candidates"] = whole = []
    for candidate in candidates:
        if "finish_reason" in candidate and candidate["finish_reason"] in CUT_OFF:
            record.setdefault("cut_off", []).append(candidate["text"])
        else:
            whole.append(candidate)


cdef add_pair(dict record, dict row, names):
    for role, path in (("mt", names.mt), ("post_edit", names.post_edit)):
        if path is not None:
            record[role] = text_in(value_at(row, path), path, "assistant")
            if record[role] is None:  # as an empty text it would be scored
                raise RecordError(f"{path}: expected a text, not null")
    if names.translator is not None:
        record["translator"] = value_at(row, names.translator)


def record_of(dict row not None, number, names, bint is_piece):
    """`names` are `FieldNames`. In a piece of a segment, the candidates keep its fields too."""
    cdef dict record = {"id": number if names.id is None else value_at(row, names.id)}
    source = names.source
    if source is not None:
        record["source"] = text_in(value_at(row, source), source, "user")
    for key in LANGUAGES:
        if row.get(key) is not None:
            record[key] = row[key]
    for path in names.references:
        value = value_at(row, path)
        texts = [text_in(x, path, "assistant") for x in ([value] if is_one_text(value) else value)]
        record.setdefault("references", []).extend(texts)
    cdef dict kept = {path: value_at(row, path) for path in names.keep}
    if names.mt is not None:
        add_pair(record, row, names)
    else:
        add_candidates(record, candidates_in(row, names))
        for candidate in record["candidates"] if is_piece and kept else ():
            candidate.update(kept)
    if kept:
        record.update(kept)
    return record
