"""Populations from lists of edges: one long table, or a table for each graph."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .. import _core
from .._arrays import Floats, Integers
from .._edges import Nodes
from . import headings
from .covariates import column_values
from .edge_lists import (
    Column,
    EdgeOptions,
    EdgeRows,
    describe_columns,
    describe_direction,
    end_columns,
    settle_header,
    weight_columns,
    with_declared_direction,
)
from .parts import Parts, check_dense
from .reading import Reading, counted, listed
from .table import Table


def densify(
    rows: EdgeRows, weights: Floats, sizes: Sequence[int], options: EdgeOptions
) -> tuple[list[Floats], bool]:
    """The graphs whose nodes are numbered one after another, and whether they are directed."""
    layers = weights.shape[1]
    check_dense([(n, n, layers) for n in sizes])

    def assemble(chosen: EdgeOptions) -> list[_core.Graph]:
        return [
            rows.to_core(np.ascontiguousarray(layer), chosen, _core.GraphOptions())
            for layer in weights.T
        ]

    cores = assemble(options)
    directed = bool(options.directed) or any(core.is_directed for core in cores)
    if directed and not all(core.is_directed for core in cores):
        cores = assemble(replace(options, directed=True))
    counts = np.asarray(sizes, dtype=np.int64)
    firsts, places = np.cumsum(counts) - counts, np.cumsum(counts**2) - counts**2
    owner = np.repeat(np.arange(len(counts)), counts)
    row_places = (
        places[owner] + (np.arange(len(owner)) - firsts[owner]) * counts[owner] - firsts[owner]
    )
    flat = np.zeros((int((counts**2).sum()), layers))
    for layer, core in enumerate(cores):
        values, columns, starts = core.weights()
        flat[np.repeat(row_places, np.diff(starts)) + columns, layer] = values
    blocks = np.split(flat, places[1:])
    return [
        block.reshape(n, n, *[layers] * (layers > 1))
        for block, n in zip(blocks, sizes, strict=True)
    ], directed


def graph_column(table: Table, options: EdgeOptions, wanted: Column | None) -> int | None:
    """None unless the table looks like a long one."""
    ends = [
        table.find(headings.SOURCE, options.source),
        table.find(headings.TARGET, options.target),
    ]
    found = table.find(headings.GRAPH, wanted, ends)
    found = table.find(headings.TIME, None, ends) if found is None else found
    if found is not None or table.width < 3:
        return found
    counts_rows = table.key(0) in headings.COUNTER - {"id"} or (
        table.key(0) == "id" and table.width > 4 and len(table.columns[0].unique()) == len(table)
    )
    first = int(counts_rows)
    return None if first in ends or table.key(first) in headings.WEIGHT else first


def _constant_columns(
    table: Table, graphs: Nodes, firsts: Integers, columns: list[int]
) -> list[int]:
    """Those with one value throughout each graph, but not in all."""

    def is_constant(column: int) -> bool:
        cells = table.columns[column]
        if cells[:1000].to_pylist() != cells.take(firsts[graphs[:1000]]).to_pylist():
            return False
        return (
            bool(cells.equals(cells.take(firsts[graphs])))
            and len(set(cells.take(firsts).to_pylist())) > 1
        )

    return list(filter(is_constant, columns)) if len(firsts) < len(table) / 2 else []


def from_long_table(table: Table, options: EdgeOptions, wanted: Column | None) -> Parts:
    table = settle_header(table, options)
    options = with_declared_direction(table, options)
    grouping = graph_column(table, options, wanted)
    if grouping is None:
        raise ValueError(
            f"{table.source} has no column that names the graph of each edge; set the option graph"
        )
    ends = end_columns(table, options, other_than=[grouping])
    (graphs,), names = table.encode([grouping], sort=False)
    (sources, targets), found = table.encode(ends)
    firsts = np.unique(graphs, return_index=True)[1]
    asked = [
        table.find(headings.WEIGHT),
        *map(table.named, set(options.weight_list or ()) - {"none"}),
    ]
    others = [c for c in range(table.width) if c not in (grouping, *ends, *asked)]
    # The one column of numbers in a table of four is the weight, whatever its values.
    constant = (
        _constant_columns(table, graphs, firsts, others)
        if table.header and (table.width > 4 or not all(map(table.is_numeric, others)))
        else []
    )
    weights = weight_columns(table, options, [grouping, *ends, *constant])

    keys, numbers = np.unique(
        np.tile(graphs.astype(np.int64), 2) * len(found) + np.r_[sources, targets],
        return_inverse=True,
    )
    sizes = np.bincount(keys // len(found)).tolist()
    first_ends, second_ends = numbers.astype(np.int32).reshape(2, -1)
    rows = EdgeRows(len(keys), first_ends, second_ends, table.where)
    dense, directed = densify(
        rows, table.numbers(weights) if weights else np.ones((len(table), 1)), sizes, options
    )
    labels = np.array(found, dtype=object)[keys % len(found)]

    table.note(
        f"{counted(len(table), 'row')}, a graph for each {table.title(grouping)}; "
        f"{describe_columns(table, ends, weights)}; {describe_direction(directed, options)}"
    )
    if constant:
        table.note(
            "covariates, since they are constant in each graph: "
            f"{listed(map(table.title, constant))}"
        )
    table.note_unused([grouping, *ends, *weights, *constant], "weights")
    return Parts(
        dense,
        list(names),
        [part.tolist() for part in np.split(labels, np.cumsum(sizes)[:-1])],
        covariates={table.title(c): column_values(table.take(firsts), c) for c in constant},
        layer_names=list(map(table.title, weights)) if len(weights) > 1 else None,
    )


def from_edge_tables(
    tables: list[Table | None], names: list[Hashable], options: EdgeOptions, reading: Reading
) -> Parts:
    """None stands for a table without rows."""
    present = [table for table in tables if table is not None]
    shared = present[0].row(0)
    alike = (
        len(present) > 2
        and all(t.header is None and t.row(0) == shared for t in present)
        and not any(c[-1:].isdigit() for c in shared[2:3])
    )
    node_names: list[Any] = []
    ends: list[Any] = []
    values: list[Floats] = []
    used: list[Table] = []
    descriptions: dict[str, Table] = {}
    count = 0
    for given in tables:
        if given is None:
            node_names.append([])
            continue
        unique = (
            alike
            and reading.header is None
            and not set(shared) & {c for k in range(given.width) for c in given.cells(k)[1:]}
        )
        table = (
            given.with_header()
            if unique and not given.is_numeric(0)
            else settle_header(given, options)
        )
        options = with_declared_direction(table, options)
        columns = end_columns(table, options)
        weights = weight_columns(table, options, columns)
        codes, found = table.encode(columns)
        node_names.append(np.asarray(found, dtype=object).tolist())
        ends.append(np.stack(codes) + np.int32(count))
        values.append(table.numbers(weights) if weights else np.ones((len(table), 1)))
        count += len(found)
        used.append(table)
        descriptions.setdefault(describe_columns(table, columns, weights), table)
        layers = [table.title(c) for c in weights]
        if len(used) == 1:
            layer_names = layers
            table.note_unused([*columns, *weights], "weights")
        elif len(layers) != len(layer_names) or (len(layers) > 1 and layers != layer_names):
            raise ValueError(
                f"{table.source} has the weights {listed(layers) or 'none'}, but {used[0].source} "
                f"has {listed(layer_names) or 'none'}; see the option weights"
            )
    starts = np.cumsum([0, *map(len, used)])

    def where(row: int) -> str:
        k = int(np.searchsorted(starts, row, side="right")) - 1
        return used[k].where(row - starts[k])

    sources, targets = np.concatenate(ends, axis=1)
    dense, directed = densify(
        EdgeRows(count, sources, targets, where),
        np.concatenate(values),
        list(map(len, node_names)),
        options,
    )
    reading.note(
        f"{counted(len(tables), 'list')} of {' or '.join(descriptions)}; "
        f"{describe_direction(directed, options)}"
    )
    return Parts(
        dense, names, node_names, layer_names=layer_names if len(layer_names) > 1 else None
    )
