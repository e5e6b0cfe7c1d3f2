"""A population from files or sheets that hold one graph each."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import edges_and_names, networkx_node_values
from .arrays import ARRAYS, choose_array, is_square, open_arrays
from .networks import NETWORKS, positions, read_network, weight_keys
from .parts import Parts, check_dense
from .reading import EmptyTableError, Reading, Source


@dataclass
class MemberReader:
    reading: Reading
    layout: str
    edges: dict[str, Any]
    role: str | int | None = None
    """With `attributes`, what to take from the nodes of GraphML and GML files."""
    attributes: Sequence[str | int] | None = None

    def read(self, members: list[Source], problem: str) -> Parts:
        if not members:
            raise ValueError(problem)
        stems = [member.stem for member in members]
        if len(set(stems)) < len(stems):
            raise ValueError(
                f"several files are called {next(s for s in stems if stems.count(s) > 1)!r}; keep "
                "one of them"
            )
        kinds = {
            "networks" if m.suffix in NETWORKS else "arrays" if m.suffix in ARRAYS else "tables": m
            for m in members
        }
        if len(kinds) > 1:
            raise ValueError(
                "the graphs must be all of one kind, but there are "
                f"{' and '.join(map(str, kinds.values()))}"
            )
        names: list[Hashable] = (
            [int(s) for s in stems]
            if all(s.isdecimal() and str(int(s)) == s for s in stems)
            else list(stems)
        )
        if "tables" in kinds:
            return self._tables(members, names)
        if "networks" in kinds:
            return self._networks(members, names)
        graphs = [choose_array(m, open_arrays(m), is_square, "variable") for m in members]
        for member, graph in zip(members, graphs, strict=True):
            if isinstance(graph, list | str):
                raise ValueError(f"{member} holds text or a cell array, where one matrix is due")
        return Parts(graphs, names)

    def _networks(self, members: list[Source], names: list[Hashable]) -> Parts:
        networks = [read_network(member, self.reading) for member in members]
        wanted = self.edges.get("weights")
        wanted = [wanted] if isinstance(wanted, str) else wanted
        keys = [
            weight_keys(member, network, wanted, self.reading)
            for member, network in zip(members, networks, strict=True)
        ]
        check_dense(
            [
                (len(network), len(network), max(1, len(key)))
                for network, key in zip(networks, keys, strict=True)
            ]
        )
        layers = [key if len(key) > 1 else next(iter(key), None) for key in keys]
        graphs = [
            edges_and_names(network, str(m), key)[0]
            for m, network, key in zip(members, networks, layers, strict=True)
        ]
        parts = Parts(
            graphs,
            names,
            [list(network) for network in networks],
            layer_names=keys[0] if len(keys[0]) > 1 else None,
        )
        places = list(map(positions, networks))
        parts.coordinates = None if None in places else [np.array(place) for place in places]

        def values(key: Any) -> list[list[Any]]:
            return [
                networkx_node_values(network, str(m), key)
                for m, network in zip(members, networks, strict=True)
            ]

        if self.role is not None:
            parts.roles = values(self.role)
        if self.attributes:
            parts.node_attributes = [
                np.column_stack(own) for own in zip(*map(values, self.attributes), strict=True)
            ]
            parts.attribute_names = list(map(str, self.attributes))
        return parts

    def _tables(self, members: list[Source], names: list[Hashable]) -> Parts:
        from .edge_lists import EdgeOptions
        from .edge_populations import from_edge_tables
        from .matrices import is_matrix, read_matrix
        from .tables import open_table

        tables: list[Any] = []
        for member in members:
            try:
                tables.append(open_table(member, self.reading))
            except EmptyTableError:
                if len(members) == 1:
                    raise
                self.reading.note(f"{member.stem} has no rows, and is a graph without nodes")
                tables.append(None)
        present = [table for table in tables if table is not None]
        matrices = self.layout == "matrix"
        if self.layout == "auto":
            verdicts = [is_matrix(table) for table in present]
            if not set(verdicts) - {None}:
                raise ValueError(
                    f"{members[0]} may be a matrix or a list of edges; set the option layout to "
                    '"matrix" or "edges"'
                )
            matrices = verdicts.count(True) > verdicts.count(False)
        if not matrices:
            return from_edge_tables(tables, names, EdgeOptions(**self.edges), self.reading)
        read = [(np.zeros((0, 0)), []) if table is None else read_matrix(table) for table in tables]
        self.reading.note(f"{len(read):,} {'matrix' if len(read) == 1 else 'matrices'}")
        named = any(labels for _, labels in read)
        labels = [list(range(len(graph))) if own is None else own for graph, own in read]
        return Parts([graph for graph, _ in read], names, labels if named else None)
