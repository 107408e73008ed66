"""Tables for the tests of mt-import table."""

import csv
import io

import openpyxl

from support import CASE_FILES, records, warned

SHOP, STORE = "The shop is closed.", "The store is closed."
ROWS = [
    ["task", "worker", "text"],
    ["007", "A", 'He said "no", twice; loudly'],
    ["2", "A", "NA"],
    ["007", "B", "two\nlines, café"],
    ["2", "B", ""],
]


def written(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def all_texts(corpus):
    return [candidate["text"] for record in corpus for candidate in record["candidates"]]


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def case(arguments):
    return records(f"mt-import table {arguments}", cwd=CASE_FILES)


def table(content, flags=""):
    """The records and the messages for a table that is given as text."""
    return warned(f"mt-import table {flags}", content.encode())
