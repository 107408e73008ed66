from corank_tools.formats.parallel_text import Piece
from corank_tools.formats.xml_stream import Element

class UnitReader:
    stripped: int
    lacking: int
    directions: dict[str, int]
    def __init__(
        self, keeps_tags: bool, source_lang: str | None, target_lang: str | None
    ) -> None: ...
    def begin(self, file: str) -> None: ...
    def pieces(self, element: Element) -> list[tuple[str, Piece]]: ...
