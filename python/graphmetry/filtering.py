"""Functions of a graph's Laplacian, applied to signals."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._options import fill, warn_unless
from ._progress import Progress, reporting
from ._signals import Signals, node_numbers
from .filters import Response, as_filter
from .graph import Graph, as_graph
from .remote import is_dask_array
from .remote.signals import filter_by_signals

__all__ = ["apply_filter", "atoms", "frame_bounds", "synthesize"]

_DEFAULT = _core.FilterOptions()


class Filtered(NamedTuple):
    values: Any
    converged: bool
    method: str
    order: int | None


def run_filter(
    graph: Graph,
    response: Response,
    signals: Any,
    progress: Progress,
    dtype: Any = np.float64,
    **options: Any,
) -> Filtered:
    if np.dtype(dtype) not in (np.float64, np.float32):
        raise ValueError(f"dtype must be float64 or float32; got {np.dtype(dtype)}")
    chosen = as_filter(response)
    core = chosen._make()
    given = Signals(graph, signals, "the signals", np.dtype(dtype))
    apply: Any = (
        _core.apply_filter if np.dtype(dtype) == np.float64 else _core.apply_filter_to_floats
    )
    with reporting(progress) as report:
        values, converged, method, order = apply(
            graph._core, core, given.matrix, fill(_core.FilterOptions(), **options), report
        )
    return Filtered(
        given.widened(values, core.outputs) if chosen.is_bank else given.like(values),
        converged,
        method,
        order,
    )


def apply_filter(
    graph: Graph,
    response: Response,
    signals: Any,
    tol: float = _DEFAULT.tol,
    *,
    order: int | None = _DEFAULT.order,
    method: str = _DEFAULT.method,
    jackson: bool = _DEFAULT.jackson,
    dtype: Any = np.float64,
    progress: Progress = False,
) -> Any:
    """g(L) times signals of shape (n,) or (n, c). A bank adds a last axis for its filters.

    `response` is one of `gm.filters`, a function of the eigenvalues, or a list of those. The
    error's norm is at most `tol` times the signal's, times the response's root mean square. `order`
    fixes a Chebyshev polynomial's order instead, and `jackson` damps its ringing. `method` is
    "auto", "exact", "chebyshev" or "solve". `dtype=np.float32` computes in single precision.

    A Dask array gives a Dask array, in which each chunk of signals is a task.
    """
    options: dict[str, Any] = {"tol": tol, "order": order, "method": method, "jackson": jackson}
    if is_dask_array(signals):
        return filter_by_signals(
            as_graph(graph), as_filter(response), signals, dtype=dtype, **options
        )
    done = run_filter(as_graph(graph), response, signals, progress, dtype, **options)
    warn_unless(done.converged, "apply_filter", "raise tol")
    return done.values


def synthesize(
    graph: Graph,
    bank: Response,
    coefficients: Any,
    synthesis: str = "least_squares",
    *,
    progress: Progress = False,
    **options: Any,
) -> Any:
    """The signals whose coefficients under a bank come closest to the given ones.

    This inverts `apply_filter`, whose options it takes. The `synthesis` "adjoint" instead adds up
    each filter applied to its own coefficients, which is the same for a tight bank.
    """
    graph, chosen = as_graph(graph), as_filter(bank)
    core = chosen._make()
    given = Signals(graph, coefficients, "the coefficients")
    if chosen.is_bank and not given.ends_with(core.outputs):
        raise ValueError(
            f"the bank has {core.outputs} filters, but the coefficients have the shape "
            f"{(graph.n_nodes, *given.shape)}"
        )
    with reporting(progress) as report:
        values, converged, *_ = _core.synthesize(
            graph._core,
            core,
            given.matrix,
            str(synthesis),
            fill(_core.FilterOptions(), **options),
            report,
        )
    warn_unless(converged, "synthesize", "raise tol")
    return given.narrowed(values, core.outputs) if chosen.is_bank else given.like(values)


def atoms(
    graph: Graph, response: Response, nodes: Any, *, progress: Progress = False, **options: Any
) -> Any:
    """The filter localised at a node, or at each of a list: its response to an impulse there.

    The options and the result's shape are those of `apply_filter` for one signal a node, as an
    array in the order of the graph's nodes.
    """
    graph, chosen = as_graph(graph), as_filter(response)
    single = graph._is_node(nodes)
    centres = node_numbers(graph, [nodes] if single else nodes, "nodes")
    with reporting(progress) as report:
        values, converged, *_ = _core.atoms(
            graph._core, chosen._make(), centres, fill(_core.FilterOptions(), **options), report
        )
    warn_unless(converged, "atoms", "raise tol")
    shape = [] if single else [len(centres)]
    return values.reshape(graph.n_nodes, *shape, *([chosen.n_filters] if chosen.is_bank else []))


def frame_bounds(graph: Graph, bank: Response) -> tuple[float, float]:
    """The least and the most energy that a bank's coefficients can have, against the signal's."""
    return _core.frame_bounds(as_graph(graph)._core, as_filter(bank)._make())
