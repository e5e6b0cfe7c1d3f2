"""A sample of graphs with their attributes, roles and names."""

from __future__ import annotations

import copy
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, Integers
from ._sample import Sample, sample_of


class Population:
    """A checked copy of a sample of graphs, which may differ in size, up to 10,000 nodes each.

    Parameters
    ----------
    graphs
        An array (k, n, n) or (k, n, n, layers); or a list, or a dict by name, of arrays, sparse
        matrices, square DataFrames, NetworkX graphs or populations.
    directed
        None to tell from the data. With False, a graph that is not symmetric is an error.
    node_attributes
        For each graph, an array (n,) or (n, c); or the names of NetworkX node attributes.
    roles
        A label for each node; only nodes of the same role are matched. One list for all graphs,
        one for each, or the name of a NetworkX node attribute.
    names
        One for each graph.
    node_names
        One list for all graphs, or one for each. NetworkX graphs and DataFrames bring their own.
    edge_attributes
        The NetworkX edge attribute to use, or several to make a layer of each. By default it is
        "weight", and 1 for an edge without one.

    Attributes
    ----------
    notes, covariates, coordinates, layer_names, attribute_names
        From `read_population`: how the files were read, and what else they held.
    """

    notes: tuple[str, ...] = ()
    coordinates: list[Floats] | None = None
    _covariates: dict[str, Any] | None = None

    def __init__(
        self,
        graphs: Any,
        *,
        directed: bool | None = None,
        node_attributes: Any = None,
        roles: Any = None,
        names: Iterable[Hashable] | None = None,
        node_names: Any = None,
        edge_attributes: str | Sequence[str] | None = None,
    ) -> None:
        if directed not in (None, True, False):
            raise ValueError(f"directed must be True, False or None; got {directed!r}")
        self._sample = sample_of(
            graphs,
            node_attributes=node_attributes,
            roles=roles,
            names=names,
            node_names=node_names,
            edge_attributes=edge_attributes,
        ).frozen_copy()
        self._directed = _core.check_population(
            self._sample.to_core(), None if directed is None else bool(directed)
        )

    def __graphmetry_sample__(self) -> Sample:
        return self._sample

    @property
    def directed(self) -> bool:
        return self._directed

    @property
    def sizes(self) -> Integers:
        """The number of nodes of each graph."""
        return np.array(self._sample.sizes(), dtype=np.int64)

    @property
    def edges(self) -> list[Floats]:
        """Each graph at its true size, read-only."""
        return [self._sample.as_given(graph) for stack in self._sample.edges for graph in stack]

    @property
    def node_attributes(self) -> list[Floats] | None:
        return [rows for stack in self._sample.node_attributes for rows in stack] or None

    @property
    def roles(self) -> list[list[Hashable]] | None:
        return [list(roles) for roles in self._sample.roles] or None

    @property
    def names(self) -> list[Hashable] | None:
        return list(self._sample.names) or None

    @property
    def node_names(self) -> list[list[Hashable] | None] | None:
        return [None if n is None else list(n) for n in self._sample.node_names] or None

    @property
    def layer_names(self) -> list[str] | None:
        return self._sample.layer_names

    @property
    def attribute_names(self) -> list[str] | None:
        return self._sample.attribute_names

    @property
    def covariates(self) -> Any:
        """A DataFrame with a row for each graph, or None."""
        if not self._covariates:
            return None
        import pandas as pd

        columns = {
            name: pd.Categorical(v) if isinstance(v, list) else v
            for name, v in self._covariates.items()
        }
        return pd.DataFrame(
            columns, None if self.names is None else pd.Index(self.names, name="graph")
        )

    def __len__(self) -> int:
        return len(self._sample)

    def __getitem__(self, index: Any) -> Population:
        """The graphs at a number, slice, list or mask, as a population, even of one graph."""
        single = isinstance(index, int | np.integer)
        chosen = [range(len(self))[index]] if single else np.arange(len(self))[index].tolist()
        part = copy.copy(self)
        part._sample = self._sample.take(chosen)
        part.coordinates = self.coordinates and [self.coordinates[i] for i in chosen]
        part._covariates = {
            name: [values[i] for i in chosen] if isinstance(values, list) else values[chosen]
            for name, values in (self._covariates or {}).items()
        }
        return part

    def __iter__(self) -> Iterator[Population]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        sizes = self._sample.sizes() or [0]
        nodes = f"{min(sizes)} to {max(sizes)}" if min(sizes) < max(sizes) else sizes[0]
        kind = "directed" if self._directed else "undirected"
        return f"<Population of {len(self)} {kind} graphs with {nodes} nodes>"
