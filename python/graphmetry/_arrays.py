"""From the forms in which users hold one graph to float64 arrays."""

import os
import sys
from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]


def is_a(value: object, module: str, name: str) -> bool:
    """`isinstance`, without importing a module that no value can come from yet."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def is_sparse(value: object) -> bool:
    return is_a(value, "scipy.sparse", "sparray") or is_a(value, "scipy.sparse", "spmatrix")


def is_networkx(value: object) -> bool:
    return is_a(value, "networkx", "Graph")


def as_floats(values: Any, label: str) -> Floats:
    """Contiguous float64, copied only if it must be. Masked entries become NaN."""
    if type(values) is np.ndarray and values.dtype == np.float64:
        return np.asarray(values, order="C")
    try:
        array = np.asanyarray(values)
        if array.dtype.kind in "biufO":
            return np.asarray(np.ma.filled(array.astype(np.float64, copy=False), np.nan), order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{label} must be a regular array of real numbers: {error}") from None
    raise ValueError(f"{label} must hold real numbers; got values of type {array.dtype}")


def check_memory(needed: int, what: str) -> None:
    """Refuse at once what would otherwise fill the memory first."""
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if needed > installed:
        raise MemoryError(
            f"{what} would need {needed / 1e9:,.1f} GB, but this machine has "
            f"{installed / 1e9:,.1f} GB"
        )


def check_square(shape: Sequence[int], label: str) -> None:
    if len(shape) not in (2, 3) or shape[0] != shape[1]:
        raise ValueError(
            f"{label} is not square: its shape is {tuple(shape)}, not (n, n) or (n, n, layers)"
        )
    if shape[0] > _core.MAX_NODES:
        raise ValueError(f"{label} has {shape[0]} nodes; the limit is {_core.MAX_NODES}")


def edges_and_names(
    graph: Any, label: str, edge_attributes: str | Sequence[str] | None
) -> tuple[Floats, list[Hashable] | None]:
    """A graph's array, of shape (n, n) or (n, n, layers), and its node names if it has any."""
    if is_networkx(graph):
        check_square((len(graph), len(graph)), label)
        return _networkx_edges(graph, label, edge_attributes), list(graph)
    if edge_attributes is not None:
        raise ValueError(f"edge_attributes names NetworkX attributes, but {label} is an array")
    if hasattr(graph, "shape"):
        check_square(graph.shape, label)
    if is_a(graph, "pandas", "DataFrame"):
        return table_edges(graph, label)
    if is_sparse(graph):
        # Converted first, so that repeated entries do not add up in a narrow type.
        entries = graph.tocoo(copy=True)
        entries.data = as_floats(entries.data, label)
        graph = entries.toarray()
    edges = as_floats(graph, label)
    check_square(edges.shape, label)
    return edges, None


def table_edges(table: Any, label: str) -> tuple[Floats, list[Hashable] | None]:
    """A square table's values, with its columns in the order of its rows, and their names."""
    rows, columns = list(table.index), list(table.columns)
    unnamed = list(range(len(rows)))
    if unnamed in (rows, columns) and set(rows) != set(columns):
        return as_floats(table, label), columns if rows == unnamed else rows
    # A table read from a file has numbers as row names where its header has text.
    place = {str(name): i for i, name in enumerate(columns)}
    for name in rows:
        if str(name) not in place:
            raise ValueError(f"{label} has a row {name!r} but no column of that name")
    edges = as_floats(table.iloc[:, [place[str(name)] for name in rows]], label)
    return edges, rows


def networkx_edge_list(
    graph: Any, label: str, key: str | None
) -> tuple[Integers, Integers, Floats]:
    """Sources, targets and weights. Without a key, an edge has its "weight" or else 1."""
    entries = list(graph.edges(data=key or "weight", default=1 if key is None else None))
    for source, target, value in entries:
        if value is None:
            raise ValueError(f"{label}: edge ({source!r}, {target!r}) has no {key or 'weight'!r}")
    values = as_floats([value for _, _, value in entries], f"the edge weights of {label}")
    place = {node: i for i, node in enumerate(graph)}
    rows, columns = (np.array([place[entry[end]] for entry in entries], int) for end in (0, 1))
    return rows, columns, values


def _networkx_edges(graph: Any, label: str, keys: str | Sequence[str] | None) -> Floats:
    if keys is not None and not isinstance(keys, str):
        return np.stack([_networkx_edges(graph, label, key) for key in keys], axis=-1)
    rows, columns, values = networkx_edge_list(graph, label, keys)
    edges = np.zeros((len(graph), len(graph), *values.shape[1:]))
    np.add.at(edges, (rows, columns), values)
    if not graph.is_directed():
        apart = rows != columns
        np.add.at(edges, (columns[apart], rows[apart]), values[apart])
    return edges


def networkx_node_values(graph: Any, label: str, key: str) -> list[Any]:
    if not is_networkx(graph):
        raise ValueError(f"{key!r} names a NetworkX node attribute, but {label} is an array")
    for node, attributes in graph.nodes(data=True):
        if key not in attributes:
            raise ValueError(f"{label}: node {node!r} has no {key!r}")
    return [value for _, value in graph.nodes(data=key)]
