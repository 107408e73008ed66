import csv
import io
import random

import openpyxl
import pytest

from corank_tools.core.errors import InputError
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import refuse
from corank_tools.formats.tables.importer import TableImport
from corank_tools.formats.tables.opening import TableOptions
from support import failure, read, real_corpus, records, segment, shell

ROWS = [
    ["task", "worker", "text"],
    ["007", "A", 'He said "no", twice; loudly'],
    ["2", "A", "NA"],
    ["007", "B", "two\nlines, café"],
    ["2", "B", ""],
]
EXPECTED = [
    segment((ROWS[1][2], "A"), (ROWS[3][2], "B"), id="007"),
    segment(("NA", "A"), ("", "B"), id="2"),
]


def written(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def imported(data, **options):
    source = Source("t", lambda: io.BytesIO(data if isinstance(data, bytes) else data.encode()))
    table = TableImport({}, {}, {}, TableOptions(**options), (), False, False, refuse, [].append)
    return [item.record for item in table.read([source], [], [])]


def texts(corpus):
    return [candidate["text"] for record in corpus for candidate in record["candidates"]]


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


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
        texts(imported("id\ttext\n" + "".join(f"{i}\t{cell}\n" for i, cell in enumerate(cells))))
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
    for _ in range(300):
        cells = ["".join(rng.choices("ab \",;\t\n\u2028é'", k=rng.randint(0, 6))) for _ in range(3)]
        data = written([["id", "text"], *enumerate(cells)], delimiter=rng.choice(",;\t"))
        assert texts(imported(data, quoting="csv")) == cells
        if any("\t" in cell and "\n" in cell for cell in cells):
            continue  # such a cell can pass for two whole rows of a bare TSV file
        try:
            assert texts(imported(data)) == cells, data
        except InputError as error:
            assert "give --quoting csv or --quoting none" in str(error)


def test_no_garbage_gives_anything_but_a_clear_error():
    rng, outcomes = random.Random(0), set()
    for _ in range(600):
        data = bytearray(written(ROWS, delimiter=rng.choice(",\t")).encode())
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(len(data))] = rng.choice(b'",\t\r\n\0\xff;a')
        try:
            outcomes.add(type(imported(bytes(data))))
        except InputError:
            outcomes.add(InputError)
    assert outcomes == {list, InputError}


def test_a_bad_row_can_be_set_aside(tmp_path):
    assert texts(records("mt-import table --rejects bad", b"id,text\n1,a,b\n2,c\n", tmp_path)) == [
        "c"
    ]
    assert [(bad["line"], bad["text"]) for bad in read(tmp_path / "bad")] == [(2, "1,a,b\n")]


def test_a_wide_table_pairs_its_columns_in_natural_order():
    data = b"SegID,T_10,T_2,T_1,W_1,W_2,W_10,R_1,R_2,topic\ns,ten,n/a,one,A,n/a,J,n/a,gold,news\n"
    flags = (
        "--id segid --text 'T_*' --translator 'W_*' --reference 'R_*' --missing n/a --keep topic"
    )
    assert records(f"mt-import table {flags} --target-lang en", data) == [
        segment(
            ("one", "A"),
            ("ten", "J"),
            id="s",
            references=[None, "gold"],
            topic="news",
            target_lang="en",
        )
    ]
    assert "2 columns give the translator" in failure(
        "mt-import table --text 'T_*' --translator W_1 --translator W_2", data
    )


def test_edits_in_a_long_table_name_their_original_by_id_translator_or_text():
    data = (
        b"id,candidate_id,worker,editor,edit_of,text,qe\n"
        b"1,,,E,A,x,\n1,k,A,,,raw,0.5\n1,,,F,k,y,2\n1,,,G,raw,z,\n"
    )
    (record,) = records("mt-import table --keep-number qe", data)
    assert [(c.get("edit_of"), c["translator"], c["qe"]) for c in record["candidates"]] == [
        ("k", "A", None),
        (None, "A", 0.5),
        ("k", "A", 2),
        ("k", "A", None),
    ]


def test_a_turk_batch_and_its_edits(tmp_path):
    (tmp_path / "batch").write_text(
        "WorkerId,Input.x1,Input.x2,Answer.y1,Answer.y2,Approve,Reject\n"
        "A,uno,dos,one,too\nB,dos,,two,\n"
    )
    (tmp_path / "edits").write_text("WorkerId,Input.t1,Answer.e1\nE,too ,two!\n")
    one, two = records("mt-import table batch --edits edits", cwd=tmp_path)
    assert one == segment(("one", "A"), source="uno")
    edit = {"id": "c3", "text": "two!", "editor": "E", "edit_of": "c1", "translator": "A"}
    assert two["candidates"][2] == edit
    (tmp_path / "edits").write_text("WorkerId,Input.t1,Answer.e1\nE,three,3\n")
    assert "edits:2: no translation matches" in failure(
        "mt-import table batch --edits edits", cwd=tmp_path
    )


@pytest.mark.parametrize(
    "table", ["9\tunused\n2\tgold, 2\n", 'Gold set\n\ntask,truth\n2,"gold, 2"\n', "2;gold, 2\n"]
)
def test_references_join_with_or_without_a_header(tmp_path, table):
    (tmp_path / "gold").write_text(table)
    done = shell("mt-import table --references gold", written(ROWS).encode(), tmp_path)
    assert [r.get("references") for r in records("cat", done.stdout)] == [None, ["gold, 2"]]
    assert "gold lacks the ids of 1 of 2 records" in done.stderr


def test_rows_meet_by_source_whatever_its_spacing_or_the_rows_own_id():
    batch = (
        "id,WorkerId,Input.x1,Input.x2,Answer.y1,Answer.y2\nh,A,uno,dos,1,2\nh,B,uno ,dos,I,II\n"
    )
    assert [texts([record]) for record in imported(batch)] == [["1", "I"], ["2", "II"]]
    assert len(imported("WorkerId,Input.x,Answer.y1,Answer.y2\nA,uno,a,b\nB,uno,c,d\n")) == 1


def test_several_tables_of_edits_and_references(tmp_path):
    tables = {
        "main": "id,text,worker,status\n1,Hi,A,ok\n1,Hi,B,ok\n",
        "first": "id,translator,original,post_edit,editor,status\n1,B,Hi,Hi!,E,late\n1,A,,,E,\n",
        "second": "original,post_edit,editor\nHi!,Hi!!,F\n",
        "gold": "1\tone\n2\tTask\n",
        "more": "id,source,truth\n1,uno,won\n",
    }
    for name, table in tables.items():
        (tmp_path / name).write_text(table)
    flags = "--edits first --edits second --references gold --references more --keep status"
    done = shell(f"mt-import table main {flags}", cwd=tmp_path)
    assert done.stderr.endswith("rows that match no record: 1\n")
    (record,) = records("cat", done.stdout)
    assert record["references"] == ["one", "won"]
    edits = [(c["edit_of"], c["translator"], c.get("status")) for c in record["candidates"][2:]]
    assert edits == [("c2", "B", "late"), ("c3", "B", None)]


def test_pairs():
    data = b"Source,System,Fixed,WorkerId\nuno,won,one,E\n"
    assert records("mt-import table --mt system --post-edit fixed", data) == [
        {"source": "uno", "mt": "won", "post_edit": "one", "editor": "E"}
    ]


@pytest.mark.parametrize(
    ("arguments", "segments", "candidates"),
    [
        (
            "urdu-en-wide.tsv --id SegID --text 'Turk_Translation_*' --translator 'WorkerID_*' "
            "--reference 'LDC_*' --missing n/a",
            1792,
            7087,  # urdu-en.jsonl lacks two answers that are just "?"
        ),
        (
            "crowdwsa-j1-answers.tsv --id sentence --text workeranswer "
            "--references crowdwsa-j1-truth.tsv",
            250,
            2490,
        ),
        (
            "crowdspeech-dev-clean-answers.tsv --id INPUT:audio --text OUTPUT:transcription "
            "--references crowdspeech-dev-clean-truth.tsv",
            2703,
            18921,
        ),
    ],
    ids=["urdu", "crowdwsa", "crowdspeech"],
)
@pytest.mark.corpora
def test_real_exports_reach_a_selection_with_no_row_lost(arguments, segments, candidates):
    folder = real_corpus(arguments.split()[0]).parent
    selected = records(f"mt-import table {arguments} | consensus", cwd=folder)
    assert (len(selected), len(texts(selected))) == (segments, candidates)
    assert records("bleu-eval", selected)[0]["segments"] == segments
