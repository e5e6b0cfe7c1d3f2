"""Tables from text, workbooks and Parquet files."""

from __future__ import annotations

import datetime
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .layout import find_layout
from .names import tidy
from .reading import WORKBOOKS, EmptyTableError, Reading, Source
from .table import Table
from .text import read_text_table

_HEAD_ROWS = 100


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else repr(cell)
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def _sheet(source: Source, cells: list[list[Any]], reading: Reading) -> Table:
    rows = [list(map(_as_text, row)) for row in cells]
    head = [list(map(tidy, row)) for row in rows[: _HEAD_ROWS + (reading.header or 0)]]
    used = [c for c in range(len(rows[0])) if any(row[c].strip() for row in rows)]
    layout = find_layout(
        source, [[row[c] for c in used] for row in head], list(range(1, len(head) + 1)), reading
    )
    columns = [
        pa.chunked_array([[row[c] for row in rows[layout.first :]]], pa.string()) for c in used
    ]
    return Table(
        source, reading, columns, layout.header, lambda row: f"row {layout.first + row + 1}"
    )


def _sheets(source: Source, reading: Reading) -> dict[str, list[list[Any]]]:
    """Those that may hold data. Beside wider sheets, one column of text is a cover or a note."""
    if source.path not in reading.workbooks:
        from python_calamine import CalamineWorkbook

        with source.path.open("rb") as file, source.read_as("a workbook"):
            book = CalamineWorkbook.from_filelike(file)
            reading.workbooks[source.path] = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for name in book.sheet_names
            }
    sheets = reading.workbooks[source.path]
    if source.part is not None:
        name = source.choose(list(sheets), "sheet")
        sheets = {name: sheets[name]}
    sheets = {
        name: rows
        for name, rows in sheets.items()
        if any(cell != "" for row in rows for cell in row)
    }

    def is_note(rows: list[list[Any]]) -> bool:
        filled = [[cell for cell in row if cell != ""] for row in rows]
        return all(len(row) < 2 and all(isinstance(cell, str) for cell in row) for row in filled)

    data = {name: rows for name, rows in sheets.items() if not is_note(rows)} or sheets
    for name in sheets.keys() - data.keys():
        reading.note(f"{source.path.name}: skipped the sheet {name!r}, which holds only text")
    return data


def _parquet(source: Source, reading: Reading) -> Table:
    import pyarrow.parquet

    with source.path.open("rb") as file, source.read_as("Parquet"):
        table = pyarrow.parquet.ParquetFile(file).read()
        # pandas puts its index last.
        index = [
            name
            for name in (table.schema.pandas_metadata or {}).get("index_columns", [])
            if isinstance(name, str)
        ]
        names = index + [name for name in table.column_names if name not in index]
        plain = [table[name] for name in names]
        columns = [
            c
            if pa.types.is_integer(c.type) or pa.types.is_floating(c.type)
            else pc.cast(c, pa.string())
            for c in plain
        ]
    if not columns:
        raise ValueError(f"{source} holds no table")
    return Table(source, reading, columns, list(map(tidy, names)), lambda row: f"row {row + 1}")


def _trimmed(table: Table, keep_empty_rows: bool = False) -> Table:
    """Without the columns that have neither a heading nor a value."""

    def is_void(column: int) -> bool:
        unnamed = not (table.header and table.header[column])
        return unnamed and not any(table.cells(column, 3)) and not any(table.cells(column))

    # Without headings, an empty column inside may be a node without readings.
    width = table.width
    while width > 1 and is_void(width - 1):
        width -= 1
    kept = [c for c in range(width) if table.header is None or not is_void(c)] or [0]
    table = replace(
        table,
        columns=[table.columns[c] for c in kept],
        header=table.header and [table.header[c] for c in kept],
    )
    filled = table.without_empty_rows()
    if not len(filled):
        raise EmptyTableError(f"{table.source} has no rows of values")
    return table if keep_empty_rows else filled


def sheet_names(source: Source, reading: Reading) -> list[str]:
    return list(_sheets(source, reading))


def open_table(source: Source, reading: Reading, keep_empty_rows: bool = False) -> Table:
    if source.suffix in WORKBOOKS:
        sheets = _sheets(source, reading)
        name = source.choose(list(sheets), "sheet")
        table = _sheet(Source(source.path, name), sheets[name], reading)
    elif source.suffix in (".parquet", ".pq"):
        table = _parquet(source, reading)
    else:
        table = read_text_table(source, reading)
    return _trimmed(table, keep_empty_rows)
