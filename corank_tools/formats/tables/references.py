"""A table of references, with or without a header, joined to records by id."""

from collections.abc import Sequence

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record, is_usable
from corank_tools.core.store import Store
from corank_tools.formats.lines import refuse
from corank_tools.formats.packed import is_packed, only_text
from corank_tools.formats.tables.columns import (
    USUAL_NAMES,
    listing,
    matching,
    resolve,
)
from corank_tools.formats.tables.opening import open_table
from corank_tools.formats.tables.reader import JoinedTable


class ReferencesTable(JoinedTable):
    def load(self, gold: Store) -> None:
        id_names = self.names.get("id") or [*self.main_names.get("id", ()), *USUAL_NAMES["id"]]

        def is_header(cells: list[str]) -> bool:
            # A reference may well read "Task", so an id column that is not the first needs support.
            ids = [i for name in id_names for i in matching(cells, name)]
            texts = self.names.get("text") or [*USUAL_NAMES["reference"], "text", "truth"]
            is_supported = "id" in self.names or any(matching(cells, name) for name in texts)
            return len(cells) > 1 and bool(ids) and (0 in ids or is_supported)

        with open_table(self.source, is_header, self.options) as table:
            if table is None:
                return
            header = table.header
            with self.reader.row_errors(self.source, header, refuse):
                key, texts = self._columns(header.cells, table.has_header, id_names)
            for row in self.reader.valid_rows(
                self.source, table.rows, header if table.has_header else None, [key, *texts]
            ):
                with self.reader.row_errors(self.source, row):
                    cells = [self._text(row.cells[i], header.cells[i]) for i in texts]
                    gold.add(squeezed(row.cells[key]), cells)

    def _text(self, cell: str, column: str) -> str | None:
        if cell.strip() in self.reader.missing:
            return None
        return only_text(cell, column) if is_packed(cell) and not self.reader.json_as_text else cell

    def _columns(
        self, header: list[str], is_named: bool, id_names: Sequence[str]
    ) -> tuple[int, list[int]]:
        usual = {"id": id_names, "text": [*USUAL_NAMES["reference"], "text"]}
        columns = resolve(header, self.names, usual if is_named else {}, "references-")
        key = columns.get("id", [0])[0]
        others = [i for i, name in enumerate(header) if i != key and (name.strip() or not is_named)]
        others = [i for i in others if not (is_named and i in matching(header, "source"))]
        if "text" not in columns and (not others or (is_named and len(others) > 1)):
            raise RecordError(
                f"name the column of references with --references-text; {listing(header)}"
            )
        return key, columns.get("text", others)


def add_references(record: Record, gold: Store) -> bool:
    rows = gold.values(squeezed(record.get("id") or record.get("source")))
    texts = [text for row in rows for text in row]
    if any(map(is_usable, texts)):
        record["references"] = [*record.get("references", ()), *texts]
    return bool(texts)
