"""Smaller and sparser graphs that behave like a given one."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from . import _core
from ._arrays import Floats
from ._options import Seed, fill, real, warn_unless
from ._progress import Progress, reporting
from ._signals import Signals, node_numbers
from .graph import Graph, as_graph

__all__ = ["Pyramid", "PyramidCoefficients", "kron_reduce", "sparsify"]

_KRON = _core.KronOptions()
_PYRAMID = _core.PyramidOptions()


def sparsify(
    graph: Graph,
    epsilon: float = _KRON.epsilon,
    *,
    n_edges: int | None = _KRON.n_edges,
    random_state: Seed = _KRON.random_state,
    progress: Progress = False,
) -> Graph:
    """Draw edges by effective resistance, so that x' L x changes by less than a share `epsilon`.

    That holds with high probability, and leaves at most about 2 n log(2 n) / epsilon^2 edges.
    `n_edges` asks for a number of edges instead. Components stay connected.
    """
    graph = as_graph(graph)
    options = fill(
        _core.SparsifyOptions(), epsilon=epsilon, n_edges=n_edges, random_state=random_state
    )
    with reporting(progress) as report:
        return Graph._of(
            _core.sparsify(graph._core, options, report), graph.node_names, graph.coordinates
        )


def kron_reduce(
    graph: Graph,
    keep: Any,
    *,
    sparsify: bool = _KRON.sparsify,
    epsilon: float = _KRON.epsilon,
    n_edges: int | None = _KRON.n_edges,
    max_edges: int = _KRON.max_edges,
    random_state: Seed = _KRON.random_state,
    progress: Progress = False,
) -> Graph:
    """The graph on the nodes `keep`, in that order, that has the same effective resistances.

    `keep` is a list of nodes or a mask. The result is often dense, and is refused above `max_edges`
    edges. With `sparsify` it is a sparse approximation, as from `gm.sparsify`, at any size.
    """
    graph = as_graph(graph)
    nodes = node_numbers(graph, keep, "keep")
    options = fill(
        _core.KronOptions(),
        sparsify=sparsify,
        epsilon=epsilon,
        n_edges=n_edges,
        max_edges=max_edges,
        random_state=random_state,
    )
    with reporting(progress) as report:
        core, converged = _core.kron_reduce(graph._core, nodes, options, report)
    warn_unless(converged, "kron_reduce", "check the weights")
    return graph._on(core, nodes)


@dataclass(frozen=True)
class PyramidCoefficients:
    coarse: Any
    """The signals on the last graph."""
    details: list[Any]
    """On each other graph: what interpolating from the next one misses."""


class Pyramid:
    """A graph at several scales, each with about half the nodes, and a transform between them.

    `graphs` begins with the given one, and node k of `graphs[l + 1]` is node `kept[l][k]` of
    `graphs[l]`. There are fewer than `levels` if no edge is left.
    """

    def __init__(
        self,
        graph: Graph,
        levels: int = _PYRAMID.levels,
        *,
        random_state: Seed = _PYRAMID.random_state,
        progress: Progress = False,
    ) -> None:
        finest = as_graph(graph)
        options = fill(_core.PyramidOptions(), levels=levels, random_state=random_state)
        with reporting(progress) as report:
            self._hold(finest, _core.Pyramid.of(finest._core, options, report))

    def _hold(self, finest: Graph, core: _core.Pyramid) -> None:
        self._core = core
        self.graphs = [finest]
        self.kept = []
        for level, coarser in enumerate(core.graphs()[1:]):
            nodes = core.kept(level)
            self.graphs.append(self.graphs[-1]._on(coarser, nodes))
            self.kept.append(nodes.astype(np.int64))

    def _state(self) -> dict[str, Any]:
        return {"graphs": self.graphs, "kept": self.kept}

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Self:
        pyramid = cls.__new__(cls)
        cores = [graph._core for graph in state["graphs"]]
        pyramid._hold(
            state["graphs"][0], _core.Pyramid(cores, [nodes.tolist() for nodes in state["kept"]])
        )
        return pyramid

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_state, (self._state(),)

    def analyze(self, signals: Any) -> PyramidCoefficients:
        given = Signals(self.graphs[0], signals, "the signals")
        return self._wrap(given, *self._core.analyze(given.matrix))

    def synthesize(self, coefficients: PyramidCoefficients) -> Any:
        """The inverse of `analyze`."""
        finest, coarse, details = self._unwrap(coefficients)
        return finest.like(self._core.synthesize(coarse, details))

    def compress(self, coefficients: PyramidCoefficients, fraction: float) -> PyramidCoefficients:
        """Zero the least important details, leaving at most `fraction` times the nodes values."""
        finest, coarse, details = self._unwrap(coefficients)
        return self._wrap(finest, *self._core.compress(coarse, details, real(fraction, "fraction")))

    def _wrap(self, finest: Signals, coarse: Floats, details: list[Floats]) -> PyramidCoefficients:
        first, *others = [*details, coarse]
        levels = [finest.like(first), *map(finest.on, self.graphs[1:], others)]
        return PyramidCoefficients(levels[-1], levels[:-1])

    def _unwrap(self, coefficients: PyramidCoefficients) -> tuple[Signals, Floats, list[Floats]]:
        if len(coefficients.details) != len(self.kept):
            raise ValueError(
                f"the pyramid has {len(self.kept)} levels, but there are details for "
                f"{len(coefficients.details)}"
            )
        pairs = zip(self.graphs, [*coefficients.details, coefficients.coarse], strict=True)
        levels = [Signals(graph, values, "the coefficients") for graph, values in pairs]
        return levels[0], levels[-1].matrix, [level.matrix for level in levels[:-1]]
