"""Tables with a row for each graph, or for each node of a population, joined by name."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from . import headings, names
from .edge_lists import Column
from .node_tables import coordinate_columns, name_column, with_text_headings
from .parts import Parts
from .reading import counted, listed
from .table import Table


def column_values(table: Table, column: int) -> Any:
    """Numbers as an array, with NaN where missing, and text as a list, with None."""
    if table.is_numeric(column):
        values = table.numbers([column], missing=True)[:, 0]
        return (
            values.astype(np.int64)
            if np.all((values % 1 == 0) & (np.abs(values) < 2**53))
            else values
        )
    filled = np.flatnonzero(list(map(bool, table.cells(column))))
    if "NA" in table.cells(column):
        table.note(
            f'"NA" in {table.title(column)} is taken as a category; leave a missing value blank'
        )
    labels = dict(zip(filled.tolist(), table.take(filled).categories(column), strict=True))
    return [labels.get(row) for row in range(len(table))]


def _with_headings(table: Table, expected: int | None) -> Table:
    """Where no column has numbers, a first row that does not recur is the headings."""
    if (
        table.header is not None
        or table.reading.header is not None
        or any(map(table.is_numeric, range(table.width)))
    ):
        return table
    return table if len(table) == expected or len(table) < 2 else table.with_header()


def _rows_of(table: Table, column: int, wanted: Sequence[Hashable]) -> Any:
    labels = table.unique_labels(column)
    rows = names.find(wanted, labels)
    # Graphs are named after their files, without the extension.
    stems = (
        names.find(wanted, names.as_names(PurePath(str(label)).stem for label in labels))
        if rows.min() < 0
        else rows
    )
    return stems if stems.min() >= 0 else rows


def read_covariates(
    table: Table, graph_names: list[Hashable] | None, count: int | None, keep: Sequence[str] = ()
) -> tuple[dict[str, Any], list[Hashable] | None]:
    """The columns in the order of the graphs, and the graphs' names if only the table has them."""
    table = _with_headings(table, count)
    usual = headings.GRAPH | {"id", "name", "file", "filename"}
    naming = (
        name_column(table, graph_names, usual, names.find(keep, table.header or []).tolist())
        if table.width > 1
        else None
    )
    if (
        naming is not None
        and graph_names is None
        and table.key(naming) not in usual
        and not str(table.key(naming)).endswith("id")
    ):
        naming = None
    if naming is not None and graph_names is not None:
        rows = _rows_of(table, naming, graph_names)
        if rows.min() < 0:
            missing = [name for name, row in zip(graph_names, rows, strict=True) if row < 0]
            raise ValueError(
                f"{table.source} has no row for graph {listed(missing)}; its column "
                f"{table.title(naming)} has "
                f"{listed(table.labels(naming))}. Without such a column, rows are joined in order"
            )
        spare = f"; {counted(len(table) - len(rows), 'row')} of other graphs not used" * (
            len(rows) < len(table)
        )
        table.note(f"joined to the graphs by {table.title(naming)}{spare}")
        table = table.take(rows)
    elif count is not None:
        if len(table) != count:
            raise ValueError(
                f"{table.source} has {counted(len(table), 'row')} for {counted(count, 'graph')}"
            )
        numbers = table.unique_labels(naming) if naming is not None else []
        if (
            naming is not None
            and all(isinstance(n, int) for n in numbers)
            and sorted(numbers) in (list(range(count)), list(range(1, count + 1)))
        ):
            table = table.take(np.argsort(numbers))
            table.note(f"joined to the graphs by their numbers in {table.title(naming)}")
        else:
            table.note(
                "its rows are the graphs in order"
                + (f", from {graph_names[0]!r} to {graph_names[-1]!r}" if graph_names else "")
            )
    columns = [
        c
        for c in range(table.width)
        if c != naming and (table.key(c) not in headings.COUNTER or table.width == 1)
    ]
    titles = [table.title(c) if table.header else f"x{k}" for k, c in enumerate(columns)]
    if len(set(titles)) < len(titles):
        raise ValueError(f"{table.source} has two columns with one heading: {listed(titles)}")
    values = {title: column_values(table, c) for title, c in zip(titles, columns, strict=True)}
    return values, graph_names or (None if naming is None else table.unique_labels(naming))


def days_of(graph_names: list[Hashable]) -> Any:
    """Days since the earliest, if all names are dates; otherwise None."""
    from .signal_tables import as_times

    times = as_times(graph_names)
    return None if times.isna().any() else np.asarray((times - times.min()).total_seconds() / 86400)


def add_node_table(
    parts: Parts, table: Table, role: Column | None, attributes: Sequence[Column] | None
) -> None:
    """Roles, attributes and coordinates; and with a column of graphs, nodes without edges."""
    known = list(dict.fromkeys(name for graph in parts.node_names or () for name in graph or ()))
    table = with_text_headings(table, known)
    places, _ = coordinate_columns(table)
    roles = table.find(headings.ROLE, role)
    grouping = table.find(headings.GRAPH | headings.TIME)
    # In an atlas, "network" says what a region belongs to, not which graph it is in.
    if (
        grouping is not None
        and not table.is_numeric(grouping)
        and names.find(table.cells(grouping), parts.names or []).max() < 0
    ):
        grouping = None
    naming = name_column(table, known, headings.NODE, [grouping, roles, *places])
    if attributes is None:
        taken = [grouping, naming, roles, *places]
        chosen = [
            c
            for c in range(table.width)
            if c not in taken and table.key(c) not in headings.COUNTER and table.is_numeric(c)
        ]
    else:
        chosen = [table.named(name) for name in attributes if name != "none"]

    count = len(parts.graphs)
    groups = [np.arange(len(table))] * count
    if grouping is not None:
        (codes,), labels = table.encode([grouping])
        found = names.find(parts.names or np.arange(count) + (labels[0] == 1), labels)
        if found.min() < 0:
            raise ValueError(
                f"{table.source} has no row for graph "
                f"{(parts.names or range(count))[found.argmin()]!r}"
            )
        by_code = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        groups = [by_code[code] for code in found]
        if len(labels) > count:
            table.note(f"the rows of {counted(len(labels) - count, 'other graph')} are not used")
    all_names = None if naming is None else table.labels(naming)
    parts.graphs = list(parts.graphs)
    node_names = list(parts.node_names or [None] * count)
    rows = [
        _join_nodes(parts, k, node_names, table, group, all_names, grouping is not None)
        for k, group in enumerate(groups)
    ]
    parts.node_names = node_names if all_names is not None or parts.node_names else None

    if (spare := len(table) - len(np.unique(np.concatenate(rows)))) and grouping is None:
        table.note(
            f"{counted(spare, 'row')} of nodes that no graph has; to add such nodes, give a column "
            "of graphs"
        )

    def per_graph(values: Any) -> list[Any]:
        return [values[own] for own in rows]

    if roles is not None:
        parts.roles = [
            own.tolist() for own in per_graph(np.array(table.categories(roles), dtype=object))
        ]
    if chosen:
        parts.node_attributes, parts.attribute_names = (
            per_graph(table.numbers(chosen)),
            list(map(table.title, chosen)),
        )
    if places:
        parts.coordinates = per_graph(table.numbers(places))
    uses = {"roles": [] if roles is None else [roles], "attributes": chosen, "coordinates": places}
    table.note(
        "; ".join(
            f"{use} from {listed(map(table.title, columns))}"
            for use, columns in uses.items()
            if columns
        )
        or "names only"
    )
    table.note_unused([grouping, naming, roles, *chosen, *places], "role")


def _join_nodes(
    parts: Parts,
    k: int,
    node_names: list[Any],
    table: Table,
    group: Any,
    all_names: list[Any] | None,
    adds: bool,
) -> Any:
    """The table's row for each node of graph k."""
    graph = parts.names[k] if parts.names else k
    size = len(parts.graphs[k])
    labels = None if all_names is None else [all_names[row] for row in group]
    if labels is not None and len(set(labels)) < len(labels):
        row = next(row for place, row in enumerate(group) if labels.index(labels[place]) < place)
        raise ValueError(f"{table.where(row)} repeats a node of graph {graph!r}")
    if labels is None or node_names[k] is None:
        if len(group) != size:
            raise ValueError(
                f"{table.source} has {counted(len(group), 'row')} for the {size} nodes of graph "
                f"{graph!r}"
            )
        if labels is not None and set(labels) in (set(range(size)), set(range(1, size + 1))):
            group, labels = group[np.argsort(labels)], sorted(labels)
        node_names[k] = node_names[k] or labels
        return group
    found = names.find(node_names[k], labels)
    if found.min(initial=0) < 0:
        raise ValueError(
            f"{table.source} has no row for node {node_names[k][found.argmin()]!r} of graph "
            f"{graph!r}"
        )
    extra = np.setdiff1d(np.arange(len(group)), found) if adds else found[:0]
    if len(extra):
        padding = [(0, len(extra))] * 2 + [(0, 0)] * (parts.graphs[k].ndim - 2)
        parts.graphs[k] = np.pad(parts.graphs[k], padding)
        node_names[k] = [*node_names[k], *(labels[place] for place in extra)]
    return group[np.r_[found, extra]]
