"""A population while it is being put together from files."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._arrays import Floats, as_floats, check_memory, check_square
from ..population import Population
from .reading import Reading, check_choice, counted

_SYMMETRIZE: dict[str, Any] = {
    "average": lambda a, b: a / 2 + b / 2,
    "max": lambda a, b: np.where(
        np.abs(a) > np.abs(b), a, np.where(np.abs(a) < np.abs(b), b, np.maximum(a, b))
    ),
    "min": lambda a, b: np.where(
        np.abs(a) < np.abs(b), a, np.where(np.abs(a) > np.abs(b), b, np.minimum(a, b))
    ),
    "sum": np.add,
}


@dataclass
class Parts:
    graphs: Any
    """A stack, or a list of arrays or sparse matrices. The reader owns them."""
    names: list[Hashable] | None = None
    node_names: list[Any] | None = None
    """A list for each graph."""
    roles: Any = None
    node_attributes: Any = None
    coordinates: list[Floats] | None = None
    covariates: dict[str, Any] = field(default_factory=dict)
    layer_names: list[str] | None = None
    attribute_names: list[str] | None = None

    def sizes(self) -> list[int]:
        return [graph.shape[0] for graph in self.graphs]

    def transform(self, loops: str, symmetrize: str | None, log1p: bool, reading: Reading) -> None:
        check_choice(loops, "loops", ["keep", "drop"])
        check_choice(symmetrize, "symmetrize", [None, *_SYMMETRIZE])
        if isinstance(self.graphs, list):
            check_dense([graph.shape for graph in self.graphs])
            self.graphs = [
                as_floats(g.toarray() if hasattr(g, "toarray") else g, "the graphs")
                for g in self.graphs
            ]
        else:
            self.graphs = as_floats(self.graphs, "the graphs")
        in_loops = total = 0.0
        for k, graph in enumerate(self.graphs):
            diagonal = np.diag_indices(len(graph))
            own = graph[diagonal] * (loops == "keep")
            if symmetrize:
                graph[...] = _SYMMETRIZE[symmetrize](graph, graph.swapaxes(0, 1))
            graph[diagonal] = own
            if log1p:
                if graph.min(initial=0) < 0:
                    name = k if self.names is None else self.names[k]
                    raise ValueError(
                        f"graph {name!r} has the weight {graph.min():g}; log1p is for weights from "
                        "0 on"
                    )
                np.log1p(graph, out=graph)
            in_loops += float(np.vdot(graph[diagonal], graph[diagonal]))
            total += float(np.vdot(graph, graph))
        steps = (
            ["loops dropped"] * (loops == "drop")
            + [f"symmetrized by {symmetrize}"] * bool(symmetrize)
            + ["weights as log(1 + w)"] * log1p
        )
        if steps:
            reading.note(", ".join(steps))
        if in_loops > 0.9 * total:
            reading.note(
                f"loops make up {in_loops / total:.1%} of the squared weights, and so decide the "
                "result (see the options loops and log1p)"
            )

    def to_population(self, reading: Reading) -> Population:
        population = Population(
            self.graphs,
            names=self.names,
            node_names=self.node_names,
            roles=self.roles,
            node_attributes=self.node_attributes,
        )
        population.coordinates = self.coordinates
        population._sample = replace(
            population._sample,
            layer_names=self.layer_names,
            attribute_names=self.attribute_names or None,
        )
        population._covariates = self.covariates
        population.notes = tuple(reading.notes)
        return population


def check_dense(shapes: list[tuple[int, ...]]) -> None:
    """A population holds every entry, and its reader a copy."""
    for k, shape in enumerate(shapes):
        check_square(shape, f"graph {k}")
    largest = max((shape[0] for shape in shapes), default=0)
    needed = 16 * sum(int(np.prod(shape, dtype=object)) for shape in shapes)
    check_memory(needed, f"{counted(len(shapes), 'graph')} of up to {largest:,} nodes")


def from_triangles(rows: Any, triangle: str, diagonal: bool) -> Floats:
    """Symmetric graphs, each from the entries of one triangle, row by row."""
    check_choice(triangle, "triangle", ["upper", "lower"])
    values = as_floats(rows, "the triangles")
    side = triangle_side(values.shape[1])
    if side is None:
        raise ValueError(f"{values.shape[1]} values are no triangle of a square matrix")
    n = side - diagonal
    check_dense([(n, n)] * len(values))
    i, j = (
        np.triu_indices(n, 1 - diagonal)
        if triangle == "upper"
        else np.tril_indices(n, diagonal - 1)
    )
    graphs = np.zeros((len(values), n, n))
    graphs[:, i, j] = graphs[:, j, i] = values
    return graphs


def triangle_side(count: int) -> int | None:
    """The n for which there are n (n - 1) / 2 values."""
    n = round((1 + (1 + 8 * count) ** 0.5) / 2)
    return n if n * (n - 1) == 2 * count > 0 else None


def describe_triangles(graphs: Floats, triangle: str, diagonal: bool) -> str:
    return (
        f"each row is the {triangle} triangle of {graphs.shape[1]} nodes, row by row and "
        f"{'with' if diagonal else 'without'} the diagonal (see the options triangle and diagonal)"
    )
