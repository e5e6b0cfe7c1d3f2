"""Where to measure a signal, and recovering it from those measurements."""

from __future__ import annotations

import math
import warnings
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, as_floats
from ._labels import is_table
from ._options import Seed, fill, real, seed_of, warn_unless, whole
from ._progress import Progress, reporting
from ._signals import Signals, node_index, node_numbers, series_of
from .filters import Response, as_filter
from .graph import Graph, as_graph

__all__ = [
    "Reconstruction",
    "SensorPlacement",
    "coherence",
    "local_coherence",
    "place_sensors",
    "reconstruct",
    "sample_nodes",
    "samples_needed",
    "sampling_distribution",
]

_COHERENCE = _core.CoherenceOptions()
_ISOMETRY = _core.IsometryOptions()
_PLACEMENT = _core.PlacementOptions()
_RECONSTRUCT = _core.ReconstructOptions()


def _by_node(graph: Graph, values: Floats) -> Any:
    if graph.node_names is None:
        return values
    import pandas as pd

    return pd.Series(values, node_index(graph))


def _named(graph: Graph, numbers: Any) -> Any:
    names = graph.node_names
    return numbers.astype(np.int64) if names is None else [names[k] for k in numbers.tolist()]


def _probabilities(graph: Graph, distribution: Any) -> Floats:
    given = Signals(graph, distribution, "the distribution").matrix
    if given.shape != (graph.n_nodes, 1):
        raise ValueError(
            f"the distribution must have a value for each of the {graph.n_nodes} nodes"
        )
    return given[:, 0]


def local_coherence(
    graph: Graph,
    k: int,
    *,
    method: str = _COHERENCE.method,
    n_probes: int | None = None,
    random_state: Seed = _COHERENCE.random_state,
    progress: Progress = False,
) -> Any:
    """The norm of each node's row in the first `k` eigenvectors. Their squares add up to `k`.

    `method` is "exact", "estimated" from `n_probes` filtered random signals, or "auto", which is
    exact for a small graph or a `k` up to 64.
    """
    graph = as_graph(graph)
    options = fill(
        _core.CoherenceOptions(), method=method, n_probes=n_probes, random_state=random_state
    )
    with reporting(progress) as report:
        return _by_node(graph, _core.local_coherence(graph._core, whole(k, "k"), options, report))


def sampling_distribution(graph: Graph, k: int, **options: Any) -> Any:
    """The probabilities of the nodes with which the fewest samples determine a `k`-band signal.

    They are the squared `local_coherence`, whose options it takes, over `k`.
    """
    return local_coherence(graph, k, **options) ** 2 / k


def coherence(graph: Graph, k: int, distribution: Any = None, **options: Any) -> float:
    """The largest local coherence over the root of its probability, by default a uniform one.

    It is the root of `k` for the `sampling_distribution`, and larger for any other.
    """
    graph = as_graph(graph)
    shares = np.ones(graph.n_nodes) if distribution is None else _probabilities(graph, distribution)
    return _core.coherence(np.array(local_coherence(graph, k, **options)), shares)


def samples_needed(
    k: int,
    delta: float = _ISOMETRY.delta,
    epsilon: float = _ISOMETRY.epsilon,
    *,
    coherence: float | None = None,
) -> int:
    """Draws that keep every `k`-band signal's energy within 1 ± `delta`, but with chance `epsilon`.

    That is for the `sampling_distribution`; for another, give its `coherence`. It is a guarantee,
    and a few times `k` samples are often enough.
    """
    options = fill(_core.IsometryOptions(), delta=delta, epsilon=epsilon)
    given = math.sqrt(max(whole(k, "k"), 0)) if coherence is None else real(coherence, "coherence")
    return _core.samples_needed(whole(k, "k"), given, options)


def sample_nodes(
    graph: Graph,
    m: int,
    distribution: Any = None,
    *,
    replace: bool = True,
    random_state: Seed = _COHERENCE.random_state,
) -> Any:
    """Draw `m` nodes, by default uniformly. They come by name if the graph has names."""
    graph = as_graph(graph)
    shares = np.ones(graph.n_nodes) if distribution is None else _probabilities(graph, distribution)
    return _named(
        graph, _core.sample_nodes(shares, whole(m, "m"), bool(replace), seed_of(random_state))
    )


@dataclass(frozen=True)
class Reconstruction:
    values: Any
    decoder: str
    gamma: float | None
    power: int | None
    """Of the Laplacian in the efficient decoder's penalty, unless that was a function."""


def reconstruct(
    graph: Graph,
    nodes: Any,
    values: Any,
    k: int | None = None,
    *,
    distribution: Any = None,
    decoder: str = _RECONSTRUCT.decoder,
    penalty: int | Response | None = None,
    gamma: float | None = None,
    tol: float = _RECONSTRUCT.tol,
    max_iter: int = _RECONSTRUCT.max_iter,
    random_state: Seed = _RECONSTRUCT.random_state,
    full_output: bool = False,
    progress: Progress = False,
) -> Any:
    """Whole signals from their values at some nodes. A component without any is NaN.

    Parameters
    ----------
    nodes, values
        Nodes may repeat. The values are (m,) or (m, c); a table or dictionary goes by its index if
        that holds the nodes.
    k
        The signals lie about in the span of so many eigenvectors.
    distribution
        What the nodes were drawn from, if not uniformly.
    decoder
        "standard" is least squares in those eigenvectors. "efficient" adds `gamma` z' g(L) z to the
        squared residuals over their probabilities instead. "auto" takes the one that is expected to
        predict better, which for a signal within the band is exact.
    penalty
        g, as a power of the Laplacian or a function that does not fall. By default it is the better
        of 1 and 2; with a given `gamma` or above 150,000 edges, 1.
    gamma
        By default it is chosen for the noise, by generalised cross-validation.
    full_output
        Return a `Reconstruction`, with what was chosen.
    """
    graph = as_graph(graph)
    numbers = node_numbers(graph, nodes, "nodes")
    values = series_of(values) if isinstance(values, Mapping) else values
    rows = _rows_for(graph, numbers, values)
    is_power = isinstance(penalty, int | np.integer)
    if isinstance(penalty, float):
        raise ValueError(f"penalty must be a whole power or a function; got {penalty!r}")
    options = fill(
        _core.ReconstructOptions(),
        k=k,
        decoder=decoder,
        power=penalty if is_power else None,
        gamma=gamma,
        tol=tol,
        max_iter=max_iter,
        random_state=random_state,
    )
    response = (
        None
        if penalty is None or isinstance(penalty, int | np.integer)
        else as_filter(penalty)._make()
    )
    shares = np.empty(0) if distribution is None else _probabilities(graph, distribution)
    with reporting(progress) as report:
        flat = np.ascontiguousarray(rows.reshape(len(rows), math.prod(rows.shape[1:])))
        found, converged, decoder, gamma, power = _core.reconstruct(
            graph._core, numbers, flat, shares, response, options, report
        )
    warn_unless(converged, "reconstruct")
    result: Any = found.reshape(graph.n_nodes, *rows.shape[1:])
    if is_table(values):
        named = {"columns": values.columns} if values.ndim == 2 else {"name": values.name}
        result = type(values)(result, index=node_index(graph), **named)
    return Reconstruction(result, decoder, gamma, power) if full_output else result


def _rows_for(graph: Graph, numbers: Any, values: Any) -> Floats:
    """A row of values for each sample."""
    if is_table(values):
        index, wanted = values.index, node_index(graph)[numbers]
        counts_rows = index.name is None and index.tolist() == list(range(len(numbers)))
        if counts_rows and index.tolist() != wanted.tolist() and set(index) == set(wanted):
            raise ValueError(
                "the index of the values may count the rows or hold the nodes, in another order; "
                "give values.to_numpy() or values.loc[nodes]"
            )
        if not counts_rows and index.tolist() != wanted.tolist():
            places = index.get_indexer(wanted) if index.is_unique else np.array([-1])
            if places.min(initial=0) < 0:
                raise ValueError(
                    "the index of the values must hold the nodes, or else count the rows"
                )
            values = values.iloc[places]
        values = values.to_numpy(na_value=np.nan)
    rows = as_floats(values, "the values")
    if rows.ndim == 0:
        raise ValueError("the values must have a row for each of the nodes; got one number")
    return rows


@dataclass(frozen=True)
class SensorPlacement:
    """Errors are those of `interpolate`: on the readings, if any were given.

    Otherwise they are for a signal whose precision is the Laplacian, and only their ratios matter.
    """

    nodes: Any
    """The new sensors, the most useful first."""
    errors: Floats
    """The root mean square over the covered nodes, with the first 0, 1, 2, ... of them."""
    std: Any
    """Of each node, with all of them. It is infinite in a component without a sensor."""
    total_variance: float
    estimated: bool
    """Whether these figures come from random probes, as they do above 6,000 nodes."""
    existing: list[Hashable]


def place_sensors(
    graph: Graph,
    m: int,
    *,
    existing: Any = (),
    forbidden: Any = (),
    readings: Any = None,
    exchanges: bool = _PLACEMENT.exchanges,
    full_output: bool = False,
    progress: Progress = False,
) -> Any:
    """The `m` nodes from which the rest of a smooth signal follows best, the most useful first.

    They make the trace of the inverse grounded Laplacian small: greedily, and then by `exchanges`.
    `existing` sensors stay and do not count, and no new one goes to a `forbidden` node. With
    `full_output` it returns a `SensorPlacement`, which has the expected error for each budget.

    If there are earlier `readings` at all nodes, as a table of times by nodes, the sensors are
    instead those from which `interpolate` restores them best. That is better where the graph says
    little about the signal.
    """
    graph = as_graph(graph)
    there, barred = (
        node_numbers(graph, () if given is None else given, label)
        for given, label in ((existing, "existing"), (forbidden, "forbidden"))
    )
    options = fill(
        _core.PlacementOptions(),
        existing=there.tolist(),
        forbidden=barred.tolist(),
        exchanges=exchanges,
    )
    past = np.empty((0, 0))
    if readings is not None:
        turned = readings.T if is_table(readings) else as_floats(readings, "the readings").T
        past = Signals(graph, turned, "the readings").matrix
    with reporting(progress) as report:
        result = _core.place_sensors(graph._core, whole(m, "m"), past, options, report)
    warn_unless(result.converged, "place_sensors", "rescale the weights")
    if left := int(np.isinf(result.std).sum()):
        message = f"{left:,} nodes are in components without a sensor, and cannot be reconstructed"
        warnings.warn(message, stacklevel=2)
    nodes = _named(graph, result.nodes)
    if not full_output:
        return nodes
    return SensorPlacement(
        nodes,
        result.errors,
        _by_node(graph, result.std),
        result.total_variance,
        result.estimated,
        np.asarray(there).tolist() if graph.node_names is None else _named(graph, there),
    )
