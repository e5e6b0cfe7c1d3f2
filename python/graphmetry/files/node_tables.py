"""Tables with a row for each node: names, roles, attributes and coordinates."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ..graph import Graph
from . import headings, names
from .reading import counted, listed
from .table import Table

_YES, _NO = ["1", "true", "yes"], ["0", "false", "no", ""]


def coordinate_columns(table: Table) -> tuple[list[int], bool]:
    """They are (x, y, perhaps z), or (longitude, latitude), which is then said. Empty if none."""
    place = [table.find(headings.LONGITUDE), table.find(headings.LATITUDE)]
    on_earth = None not in place
    if not on_earth:
        place = [table.find(axis) for axis in headings.AXES]
    found = [column for column in place if column is not None]
    return (found, on_earth) if None not in place[:2] else ([], False)


def name_column(
    table: Table,
    known: Sequence[Hashable] | None,
    usual: frozenset[str],
    other_than: Sequence[int | None] = (),
) -> int | None:
    """The column that holds most of the known names; or else one that looks like names."""
    free = [column for column in range(table.width) if column not in other_than]
    headed = [column for column in free if table.key(column) in usual]
    worded = [column for column in free if not table.is_numeric(column)]
    counters = [column for column in free if table.key(column) in headings.COUNTER]
    proper = [column for column in free if column not in counters]
    if known is not None and len(known):
        # Numbers could match by chance, so they must be headed as names, or come first.
        candidates = list(dict.fromkeys([*headed, *worded, *proper[: len(proper) > 1], *counters]))
        shares = [
            (names.find(known, _distinct(table, column)) >= 0).mean() for column in candidates
        ]
        for column, share in sorted(
            zip(candidates, shares, strict=True), key=lambda pair: -pair[1]
        ):
            if share > (0 if column in headed or column in worded else 0.99):
                return column
    return next(
        iter(headed or [c for c in worded if len(_distinct(table, c)) == len(table) > 2]), None
    )


def with_text_headings(table: Table, known: Sequence[Hashable]) -> Table:
    """Where all is words, the first row is the headings unless it holds a known name."""
    if table.header is not None or table.reading.header is not None or len(table) < 2:
        return table
    if any(map(table.is_numeric, range(table.width))) or names.find(table.row(0), known).max() >= 0:
        return table
    table.note(f"{listed(table.row(0))} is taken as the headings")
    return table.with_header()


def _distinct(table: Table, column: int) -> list[Any]:
    return names.as_names(filter(None, dict.fromkeys(table.cells(column))))


def listed_nodes(table: Table, graph: Graph) -> list[Hashable]:
    """The nodes in a table's column of names, or those that its column "keep" marks."""
    own = graph.node_names or range(graph.n_nodes)
    if table.header is None and len(table) == 1 and names.find(table.row(0), own).max() < 0:
        raise ValueError(f"{table.source} holds no node of the graph")
    table = with_text_headings(table, own)
    marks = table.find({"keep"}) if table.width > 1 else None
    proper = [c for c in range(table.width) if c != marks and table.key(c) not in headings.COUNTER]
    column = table.find(headings.NODE)
    column = next(iter(proper), 0) if column is None else column
    if marks is not None:
        words = [cell.lower() for cell in table.cells(marks)]
        for row, word in enumerate(words):
            if word not in _YES + _NO:
                raise ValueError(f"{table.where(row)}: {word!r} in keep is neither 1 nor 0")
        table = table.take(np.flatnonzero(np.isin(words, _YES)))
    labels = table.unique_labels(column) if len(table) else []
    places = names.find(labels, own)
    if (places < 0).any():
        raise ValueError(
            f"{table.where(int(places.argmin()))}: {labels[places.argmin()]!r} is no node of the "
            f"graph, whose nodes are {listed(own)}"
        )
    table.note(f"{counted(len(labels), 'node')} from {table.title(column)}")
    return [own[place] for place in places.tolist()]
