"""Tables with a row for each node: names, roles, attributes and coordinates."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from ..graph import Graph
from . import headings, names
from .reading import listed
from .table import Table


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
    if known is not None and len(known):
        # Numbers could match by chance, so they must be headed as names, or come first.
        candidates = list(dict.fromkeys([*headed, *worded, *counters, *free[:1]]))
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


def _distinct(table: Table, column: int) -> list[Any]:
    return names.as_names(filter(None, dict.fromkeys(table.cells(column))))


def listed_nodes(table: Table, graph: Graph) -> list[Hashable]:
    """The nodes in a table's column of names, as the graph spells them."""
    own = graph.node_names or range(graph.n_nodes)
    if (
        table.header is None
        and headings.key(table.row(0)[0]) in headings.NODE | {"keep"}
        and names.find(table.row(0), own).max() < 0
    ):
        table = table.with_header()
    column = table.find(headings.NODE) or 0
    labels = table.unique_labels(column)
    places = names.find(labels, own)
    if places.min() < 0:
        raise ValueError(
            f"{table.where(int(places.argmin()))}: {labels[places.argmin()]!r} is no node of the graph, whose nodes are {listed(own)}"
        )
    return [own[place] for place in places.tolist()]
