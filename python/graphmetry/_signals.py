"""Users' signals as the matrices that C++ takes, and results in the form in which they came."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import as_floats, check_memory, is_sparse
from ._edges import Nodes, as_nodes
from ._labels import is_table, plain_list

if TYPE_CHECKING:
    from .graph import Graph


def node_numbers(graph: Graph, nodes: Any, label: str) -> Nodes:
    """Of nodes given by a mask, or by name if the graph has names, and otherwise by number."""
    if not np.iterable(nodes) or isinstance(nodes, str):
        raise ValueError(f"{label} must be a list of nodes; got {nodes!r}")
    listed = nodes if isinstance(nodes, np.ndarray) else list(nodes)
    marks = (
        list(nodes.values())
        if isinstance(nodes, Mapping)
        else np.ma.getdata(listed)
        if isinstance(listed, np.ndarray)
        else listed
    )
    if len(marks) and isinstance(marks[0], bool | np.bool_):
        mask = Signals(graph, nodes, label).matrix
        if mask.shape != (graph.n_nodes, 1):
            raise ValueError(f"{label} is a mask of {len(mask)} for {graph.n_nodes} nodes")
        # Nodes that it leaves out are NaN.
        return as_nodes(np.flatnonzero(mask == 1), label)
    if graph.node_names is None:
        numbers = as_nodes(listed, label)
        if numbers.ndim != 1:
            raise ValueError(f"{label} must be a list of nodes; got the shape {numbers.shape}")
        return numbers
    names = plain_list(listed, label)
    numbers = graph._find(names)
    if (numbers < 0).any():
        raise ValueError(f"{label} holds {names[numbers.argmin()]!r}, which names no node")
    return numbers


def node_index(graph: Graph) -> Any:
    import pandas as pd

    names = graph.node_names
    return pd.RangeIndex(graph.n_nodes) if names is None else pd.Index(names, tupleize_cols=False)


def _match_rows(graph: Graph, index: Any, label: str, keyed: bool) -> Nodes | None:
    """The node of each row; or, unless `keyed`, None if the rows are the nodes in order."""
    count = graph.n_nodes
    counts_rows = index.name is None and index.dtype.kind in "iu"
    counts_rows = counts_rows and len(index) == count and np.array_equal(index, np.arange(count))
    if graph.node_names is None:
        numbers = (
            np.array(index.tolist())
            if index.dtype == object
            and index.nlevels == 1
            and not any(isinstance(v, tuple) for v in index)
            else index.to_numpy()
        )
        if (
            numbers.dtype.kind in "iuf"
            and not keyed
            and np.array_equal(np.sort(numbers), np.arange(count) + 1)
        ):
            # As R and MATLAB count.
            numbers = numbers - 1
        known = (
            np.isin(numbers, np.arange(count))
            if numbers.dtype.kind in "iuf"
            else np.zeros(len(index), bool)
        )
        if not known.all():
            if keyed or (known.any() and len(index) != count):
                raise ValueError(
                    f"{index[known.argmin()]!r} in {label} is no node: the graph has no names, and "
                    f"its nodes are 0 to {count - 1}"
                )
            return None
        nodes = as_nodes(numbers, label)
    else:
        nodes = graph._find(index.tolist())
        if (nodes < 0).any():
            if counts_rows:
                return None
            raise ValueError(f"{index[nodes.argmin()]!r} in {label} names no node of the graph")
    if np.array_equal(nodes, np.arange(count)):
        return None
    if counts_rows:
        raise ValueError(
            f"the index 0, 1, ... of {label} may count rows or hold the nodes' names, which are "
            "in another order; give the index a name, or pass an array"
        )
    repeats = np.bincount(nodes, minlength=1)[nodes] > 1
    if repeats.any():
        raise ValueError(f"node {index[repeats.argmax()]!r} is in {label} more than once")
    return nodes


class Signals:
    """An array with a row for each node, or a table or dictionary that goes by their names.

    Nodes that a table leaves out are NaN.
    """

    def __init__(self, graph: Graph, given: Any, label: str, dtype: Any = np.float64) -> None:
        self._index = self._rows = self._columns = self._name = None
        keyed = isinstance(given, Mapping)
        given = series_of(given) if keyed else given
        if is_table(given):
            self._rows = _match_rows(graph, given.index, label, keyed)
            self._index = given.index
            self._columns = given.columns if given.ndim == 2 else None
            self._name = given.name if given.ndim == 1 else None
            given = given.to_numpy(na_value=np.nan)
        elif is_sparse(given):
            check_memory(8 * math.prod(given.shape), f"{label} as a dense array")
            given = given.toarray()
        if not (dtype == np.float32 and type(given) is np.ndarray and given.dtype == dtype):
            given = as_floats(given, label)
        if given.ndim == 0:
            raise ValueError(f"{label} must have a value for each node; got one number")
        if self._rows is not None:
            ordered = np.full((graph.n_nodes, *given.shape[1:]), np.nan)
            ordered[self._rows] = given
            given = ordered
            if len(self._rows) < graph.n_nodes:
                self._index, self._rows = node_index(graph), None
        elif len(given) != graph.n_nodes and given.shape[-1] == graph.n_nodes:
            raise ValueError(
                f"the graph has {graph.n_nodes} nodes, but the shape of {label} is {given.shape}; "
                "the nodes go along the other axis"
            )
        self.shape: tuple[int, ...] = given.shape[1:]
        with np.errstate(over="ignore"):
            flat = given.reshape(len(given), math.prod(self.shape))
            self.matrix: NDArray[Any] = np.asarray(flat, dtype=dtype, order="C")

    def like(self, values: NDArray[Any]) -> Any:
        """A matrix with the same columns."""
        return self.labelled(values.reshape(len(values), *self.shape), self._columns)

    def widened(self, values: NDArray[Any], count: int) -> Any:
        """A matrix with `count` columns for each of these, as a new last axis."""
        if self._index is None or self._columns is None:
            return self.labelled(values.reshape(len(values), *self.shape, count))
        import pandas as pd

        return self.labelled(values, pd.MultiIndex.from_product([self._columns, range(count)]))

    def ends_with(self, count: int) -> bool:
        """Whether these could have come from `widened`."""
        if self._columns is not None and self._columns.nlevels > 1:
            last = self._columns.get_level_values(-1).tolist()
            return bool(last == list(range(count)) * (len(last) // count))
        return self.shape[-1:] == (count,)

    def narrowed(self, values: NDArray[Any], count: int) -> Any:
        """The reverse of `widened`."""
        if self._columns is not None and self._columns.nlevels > 1:
            return self.labelled(values, self._columns.droplevel(-1)[::count])
        return self.labelled(values.reshape(len(values), *self.shape[:-1]))

    def on(self, graph: Graph, values: NDArray[Any]) -> Any:
        """The same signals on another graph."""
        values = values.reshape(len(values), *self.shape)
        return (
            values if self._index is None else self._table(values, node_index(graph), self._columns)
        )

    def labelled(self, values: NDArray[Any], columns: Any = None) -> Any:
        """Any values of the nodes, with the given rows' order and index if there was one."""
        if self._index is None:
            return values
        return self._table(
            values if self._rows is None else values[self._rows], self._index, columns
        )

    def _table(self, values: NDArray[Any], index: Any, columns: Any) -> Any:
        import pandas as pd

        if values.ndim == 1:
            return pd.Series(values, index, name=self._name, dtype=values.dtype, copy=False)
        return pd.DataFrame(values, index, columns, copy=False)


def series_of(values: Mapping[Any, Any]) -> Any:
    import pandas as pd

    return pd.Series(
        list(values.values()), pd.Index(list(values), name="node", tupleize_cols=False)
    )
