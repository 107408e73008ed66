from corank_tools.records import Record

def trace(
    candidates: list[Record],
) -> tuple[list[str | None], list[str | None], list[bool], list[int | None], list[int]]: ...
