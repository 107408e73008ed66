"""mt-import table: headers, delimiters, quoting, encodings and workbooks."""

import csv
import gzip
import io
import random

import openpyxl
import pytest

from corank_tools.core.errors import InputError
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import refuse
from corank_tools.formats.tables.importer import TableImport
from corank_tools.formats.tables.opening import TableOptions
from support import failure, read, records, segment, texts
from table_files import ROWS, all_texts, case, workbook, written

EXPECTED = [
    segment((ROWS[1][2], "A"), (ROWS[3][2], "B"), id="007"),
    segment(("NA", "A"), ("", "B"), id="2"),
]


def imported(data, quoting="auto"):
    """Skips the command line, since the random tests import hundreds of tables."""
    source = Source("t", lambda: io.BytesIO(data if isinstance(data, bytes) else data.encode()))
    options = TableOptions(quoting, None, None, None, (), False, False)
    importer = TableImport({}, {}, {}, [], [], options, refuse, [].append)
    return [each.record for each in importer.read([source])]


@pytest.mark.parametrize(
    "data",
    [
        written(ROWS),
        written(ROWS, delimiter=";"),
        written(ROWS, delimiter="\t", lineterminator="\n"),
        written(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
        "\ufeff" + written(ROWS).rstrip(),
        written(ROWS).replace("\n", "\r\n").replace("\r\r", "\r"),
        written(
            [[], ["Batch 7, all answers"], ["", "", ""], *ROWS[:3], [], ["", "", ""], *ROWS[3:]]
        ),
        "sep=;\n" + written(ROWS, delimiter=";"),
        written([[" Task", "WORKER ", "Text"], *ROWS[1:]]),
        written([[*row, "", ""] for row in ROWS]),
        written([*ROWS[:3], ROWS[0], *ROWS[3:]]),
        written(ROWS, delimiter="|", quoting=csv.QUOTE_ALL).replace("|", ", "),
        workbook([["Notes"]], [["Batch 7"], [], *ROWS]),
    ],
    ids=range(13),
)
def test_tables_as_people_save_them(data):
    assert imported(data) == EXPECTED


def test_encodings(tmp_path):
    data = written(ROWS).encode("cp1252")
    assert failure("mt-import table", data).startswith(
        "mt-import: <stdin>:4: this is not utf-8 text; name its encoding with --encoding"
    )
    assert records("mt-import table --encoding cp1252", data) == EXPECTED
    for encoding in ("utf-16", "utf-16-le"):
        assert records("mt-import table", written(ROWS).encode(encoding)) == EXPECTED


@pytest.mark.parametrize(
    "cells",
    [
        ['"opens and never closes', "next", ""],
        ['"opens here', "swallowed?", 'closes here 5"'],
        ['"Hello," he said', '"Hello"'],
        ['a "quoted" word', '"Hello"'],
        ["a\rb", "c\u2028d\x85e\x0cf", 'g "h"'],
        ["None", "null", "007", "n/a"],
    ],
)
def test_bare_tsv_cells_stay_as_they_are(cells):
    assert (
        all_texts(
            imported("id\ttext\n" + "".join(f"{i}\t{cell}\n" for i, cell in enumerate(cells)))
        )
        == cells
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            'id\ttext\n1\t"Hello"\n',
            "t:2: the quotation marks .* give --quoting csv or --quoting none",
        ),
        ('id,text\n1,"a, b"\n2,"open\n3,c\n', "t:3: bad quoting"),
        ("id,text\n1,a, b\n", "t:2: expected 2 columns, found 3"),
        ("id,worker,text\n1,A\n", "t:2: expected 3 columns, found 2"),
        ("id,text\r1,a\r2,b\r", "t:1: lines end in a lone CR"),
        ("Title\nid,reply\n1,a\n", "t:2: name the column of answers with --text.* 'id', 'reply'"),
        ('id\tworker\ttext\n1\tA\t"a\n2\tB\n3\tC\tb"\n', "t:2: the quotation marks"),
        ('id\ttext\n1\t"a\n2\tb"\n3\t""\n', "t:2: the quotation marks"),
        ("Input.doc,Input.x1,Input.x2,Answer.y1,Answer.y2\nd,a,b,c,d\n", "with --id or --source"),
        ("Input.x1,Input.x2,Answer.y1,Answer.y3\na,b,c,d\n", "are not numbered like"),
        ("id,text,translation\n1,a,b\n", "several columns could be the answers"),
        ("id,mt,text\n1,a,b\n", "several columns could be the answers"),
        ("id,translation,post_edit\n1,a,b\n", "that was edited with --mt"),
        ("worker,text\nA,a\n", "with --id or --source"),
        ("id,text,Text\n1,a,b\n", "several columns are named"),
        ("id,text\n,a\n", "t:2: the id is empty"),
        (
            "id,source,text\n1,a,x\n1,b,y\n",
            "t:3: source differs from that of the same segment at t:2",
        ),
        ("id,text\n" + "1,a\n" * 2049, "t:2050: the segment is over the limit of 2,048"),
        (workbook(ROWS, ROWS), "choose one of the sheets"),
        (workbook([ROWS[0], [1, "A", "=B2"]]), "t:2: cell C2 is a formula with no saved result"),
        (workbook([ROWS[0], [1, "A", "#NAME?"]]), "t:2: cell C2 holds the error"),
        (workbook(ROWS)[:500], "not a readable xlsx workbook"),
    ],
    ids=range(22),
)
def test_what_cannot_be_read_safely_is_named(data, message):
    with pytest.raises(InputError, match=message):
        imported(data)


def test_any_text_survives_a_csv_writer():
    rng = random.Random(0)
    for _ in range(150):
        cells = ["".join(rng.choices("ab \",;\t\n\u2028é'", k=rng.randint(0, 6))) for _ in range(3)]
        data = written([["id", "text"], *enumerate(cells)], delimiter=rng.choice(",;\t"))
        assert all_texts(imported(data, quoting="csv")) == cells
        if any("\t" in cell and "\n" in cell for cell in cells):
            continue  # such a cell can pass for two whole rows of a bare TSV file
        try:
            assert all_texts(imported(data)) == cells, data
        except InputError as error:
            assert "give --quoting csv or --quoting none" in str(error)


def test_no_garbage_gives_anything_but_a_clear_error():
    rng, outcomes = random.Random(0), set()
    for _ in range(250):
        data = bytearray(written(ROWS, delimiter=rng.choice(",\t")).encode())
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(len(data))] = rng.choice(b'",\t\r\n\0\xff;a')
        try:
            outcomes.add(type(imported(bytes(data))))
        except InputError:
            outcomes.add(InputError)
    assert outcomes == {list, InputError}


def test_a_bad_row_can_be_set_aside(tmp_path):
    assert all_texts(
        records("mt-import table --rejects bad", b"id,text\n1,a,b\n2,c\n", tmp_path)
    ) == ["c"]
    assert [(bad["line"], bad["text"]) for bad in read(tmp_path / "bad")] == [(2, "1,a,b\n")]


def test_a_quoted_tab():
    assert case("quoted-tab.tsv")[0]["candidates"] == [{"text": "Hi\tthere", "translator": "A"}]


def test_workbooks_as_excel_saves_them():
    assert texts(case("xlsx-strict.xlsx")[0]) == ["ok SMILE"]
    assert texts(case("xlsx-literal-escape.xlsx")[0]) == ["cell _x0041_ stays"]
    assert case("xlsx-merged-pairs.xlsx") == [
        {"source": "el barco", "mt": mt, "post_edit": "the boat"} for mt in ("the ship", "the boat")
    ]


def test_a_merged_title_a_tall_row_and_errors_in_unused_columns(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Answers"],
        ["id", "text", "check"],
        [1, "a", "#N/A"],
        [],
        [2, "b", "=1+1"],
        [None, None, "#REF!"],
    ):
        book.active.append(row)
    for span in ("A1:C1", "A3:A4", "B3:B4"):
        book.active.merge_cells(span)
    book.save(tmp_path / "b.xlsx")
    assert list(map(texts, records("mt-import table b.xlsx", cwd=tmp_path))) == [["a"], ["b"]]
    assert "b.xlsx:3: cell C3 holds the error" in failure(
        "mt-import table b.xlsx --keep check", cwd=tmp_path
    )


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b'<?xml version="1.0"?>\n<xliff version="1.2">', "XLIFF; mt-import xliff"),
        (b'<?xml version="1.0"?>\n<a>id,text</a>', "XML"),
        (b'{"id": 1, "text": "a"}\n', "JSON; mt-import json"),
        (gzip.compress(b"id,text\n1,a\n", mtime=0), "gzip -dc"),
    ],
    ids=["xliff", "xml", "json", "gzip"],
)
def test_another_format_is_named(content, advice):
    assert advice in failure("mt-import table", content)


def test_a_pair_past_the_token_limit_is_refused():
    message = failure("mt-import table", b"id,mt\n1," + b"a " * 10_001)
    assert message.endswith(":2: a text is over the limit of 10,000 tokens")
