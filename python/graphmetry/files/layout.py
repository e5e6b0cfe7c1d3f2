"""Where a table begins among the first rows of a file, and whether it has headings."""

from __future__ import annotations

import re
from dataclasses import dataclass

from . import headings
from .numbers import is_blank, looks_numeric
from .reading import EmptyTableError, Reading, Source

_MOST_TITLE_ROWS = 20
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")


@dataclass(frozen=True)
class Layout:
    first: int
    """The first row of values, among those that were looked at."""
    header: list[str] | None


def is_comment(cells: list[str]) -> bool:
    """A hashtag as a name is none."""
    return (
        bool(cells)
        and cells[0][:1] in ("#", "%")
        and cells[0][1:2] in ("", " ", "\t", "#", "%", "-")
    )


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell]


def _counts_columns(row: list[str], below: list[list[str]]) -> bool:
    """As pandas and R write: a blank corner above row labels, or 0, 1, ... above words."""
    labels = [cells[0] for cells in below]
    if row[0]:
        return (
            row == list(map(str, range(len(row))))
            and len(row) > 1
            and any(
                not is_blank(cell) and not looks_numeric(cell) for cells in below for cell in cells
            )
        )
    numbered = labels in ([str(k + start) for k in range(len(labels))] for start in (0, 1))
    worded = all(labels) and not any(map(looks_numeric, labels))
    return (
        len(row) > 1
        and all(row[1:])
        and (numbered or worded)
        and all(cell.isdecimal() or not looks_numeric(cell) for cell in row[1:])
    )


def _heads(row: list[str], below: list[list[str]]) -> bool:
    """Whether it has words where the rows below have numbers, or a blank corner above labels."""
    if headings.name_edges(row):
        return True
    if below and _counts_columns(row, below):
        return True
    # The other headings may be numbers, such as those of stations.
    first = headings.key(row[0])
    above_dates = bool(below) and _DATE.match(below[-1][0]) and row[0] and not _DATE.match(row[0])
    if (
        below
        and (above_dates or (len(first) > 1 and first in headings.LABELS))
        and not any(row[0] in cells for cells in below)
    ):
        return True
    for column, cell in enumerate(row):
        values = [
            cells[column] for cells in below if column < len(cells) and not is_blank(cells[column])
        ]
        numeric = bool(values) and 2 * sum(map(looks_numeric, values)) > len(values)
        # A lone word among whole numbers may be a name like them, but then it is seldom beside
        # numbers.
        if numeric and not is_blank(cell) and not looks_numeric(cell):
            return not any(cell in cells for cells in below) or len(row) > 3
    return False


def find_layout(
    source: Source, rows: list[list[str]], lines: list[int], reading: Reading
) -> Layout:
    """`rows` are stripped cells, and `lines` their lines in the file."""
    content = [k for k, cells in enumerate(rows) if _filled(cells) and not is_comment(cells)]
    if not content:
        raise EmptyTableError(f"{source} holds no table")
    if reading.header:
        if reading.header not in lines:
            raise ValueError(f"{source} has no headings at line {reading.header}")
        start = lines.index(reading.header)
        return Layout(start + 1, rows[start])

    used = sorted(
        {c for k in content[len(content) // 2 :] for c, cell in enumerate(rows[k]) if cell}
    )
    start, header = content[0], None
    named = [k for k in content[:_MOST_TITLE_ROWS] if headings.name_edges(rows[k])]
    for place, k in enumerate(content[:_MOST_TITLE_ROWS]):
        cells = rows[k]
        below = [rows[later] for later in content[place + 1 :]]
        # R writes no heading above the row names.
        shifted = (
            ["", *cells]
            if below
            and len(cells) == len(below[0]) - 1
            and all(cells)
            and (
                len(cells) > 1
                or (k == content[0] and source.part is None and _is_r_header(cells, below))
            )
            else cells
        )
        complete = (
            all(c < len(shifted) and shifted[c] for c in used[1:]) and len(shifted) > used[-1]
        )
        if named and k < named[0]:
            continue
        if (
            reading.header is None
            and (complete or k in named)
            and (_heads(shifted, below) or shifted is not cells)
        ):
            start, header = k, shifted
            break
        # A title, or a line of the form "Exported: today".
        is_title = not looks_numeric(_filled(cells)[0]) and len(_filled(cells)) < min(3, len(used))
        if complete or not is_title:
            # Without headings below, only a lone word is surely no row of values.
            start = next(j for j in content if j == k or len(_filled(rows[j])) > 1)
            break
    if titles := [k for k in content if k < start]:
        reading.note(
            f"{source.path.name}: skipped the title {' '.join(_filled(rows[titles[0]]))!r:.70}"
            + f" and {len(titles) - 1} more lines above the table" * (len(titles) > 1)
        )
    return Layout(start + (header is not None), header)


def _is_r_header(cells: list[str], below: list[list[str]]) -> bool:
    return (
        " " not in cells[0] and not _heads(below[0], below[1:]) and not looks_numeric(below[0][0])
    )
