"""Recovering signals from values that are missing or noisy."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arrays import as_floats, is_a
from ._labels import class_array, is_table, known_classes, or_unknown
from ._options import Seed, fill, real, warn_unless
from ._progress import Progress, reporting
from ._signals import Signals, series_of
from .graph import Graph, as_graph

__all__ = [
    "Denoised",
    "Imputed",
    "SpreadLabels",
    "denoise",
    "impute",
    "interpolate",
    "solve_laplacian",
    "spread_labels",
]

_DENOISE = _core.DenoiseOptions()
_IMPUTE = _core.ImputeOptions()
_INTERPOLATE = _core.InterpolateOptions()
_SPREAD = _core.SpreadLabelsOptions()


def solve_laplacian(
    graph: Graph,
    b: Any,
    shift: float = 0.0,
    *,
    tol: float = _INTERPOLATE.tol,
    max_iter: int = _INTERPOLATE.max_iter,
    method: str = _INTERPOLATE.method,
    progress: Progress = False,
) -> Any:
    """Solve (L + shift I) x = b. With no shift, x is the pseudo-inverse of L times b.

    `method` is "auto", "cholesky", or conjugate gradients with a "diagonal" or "sampled"
    preconditioner. Those end when the residual is a share `tol` of b.
    """
    graph = as_graph(graph)
    given = Signals(graph, b, "b")
    options = fill(_core.SolveOptions(), tol=tol, max_iter=max_iter, method=method)
    with reporting(progress) as report:
        values, converged = _core.solve_laplacian(
            graph._core, given.matrix, real(shift, "shift"), options, report
        )
    warn_unless(converged, "solve_laplacian")
    return given.like(values)


def interpolate(
    graph: Graph,
    values: Any,
    epsilon: float = _INTERPOLATE.epsilon,
    *,
    progress: Progress = False,
    **solver: Any,
) -> Any:
    """Replace each NaN so that the signal is as smooth as it can be: x' (L + epsilon I) x is least.

    `values` is (n,) or (n, c), or a dictionary of the known nodes. A component without a known
    value stays NaN. Further options are those of `solve_laplacian`.
    """
    graph = as_graph(graph)
    given = Signals(graph, values, "the values")
    options = fill(_core.InterpolateOptions(), epsilon=epsilon, **solver)
    with reporting(progress) as report:
        filled, converged = _core.interpolate(graph._core, given.matrix, options, report)
    warn_unless(converged, "interpolate")
    return given.like(filled)


@dataclass(frozen=True)
class Denoised:
    values: Any
    strength: float


def denoise(
    graph: Graph,
    signals: Any,
    penalty: str = _DENOISE.penalty,
    strength: float | None = _DENOISE.strength,
    *,
    random_state: Seed = _DENOISE.random_state,
    progress: Progress = False,
    **solver: Any,
) -> Denoised:
    """Trade closeness to the signals y against a penalty, whose strength is chosen unless given.

    "tikhonov" minimises |x - y|^2 + strength x' L x, and fills any NaN. "total_variation" minimises
    |x - y|^2 / 2 + strength sum(w_ij |x_i - x_j|) over the edges, exactly, and keeps jumps sharp.
    """
    graph = as_graph(graph)
    given = Signals(graph, signals, "the signals")
    options = fill(
        _core.DenoiseOptions(),
        penalty=penalty,
        strength=strength,
        random_state=random_state,
        **solver,
    )
    with reporting(progress) as report:
        values, used, converged = _core.denoise(graph._core, given.matrix, options, report)
    warn_unless(converged, "denoise")
    return Denoised(given.like(values), used)


@dataclass(frozen=True)
class SpreadLabels:
    labels: Any
    """In a component without a label: -1 if the classes are numbers, and otherwise None."""
    probabilities: Any
    """Nodes x classes; NaN in such a component."""
    classes: list[Hashable]


def spread_labels(
    graph: Graph,
    labels: Any,
    alpha: float = _SPREAD.alpha,
    *,
    progress: Progress = False,
    **solver: Any,
) -> SpreadLabels:
    """Label all nodes from a few. A share `alpha` of a node's score comes from its neighbours.

    `labels` has -1, None or NaN where unknown, or is a dictionary of the known nodes. Given labels
    are kept. Further options are those of `solve_laplacian`.
    """
    graph = as_graph(graph)
    labels = series_of(labels) if isinstance(labels, Mapping) else labels
    if getattr(labels, "ndim", 1) != 1:
        raise ValueError(f"there must be one label for each node; got the shape {labels.shape}")
    classes, numbers = known_classes(labels)
    given = Signals(
        graph, type(labels)(numbers, labels.index) if is_table(labels) else numbers, "the labels"
    )
    codes = np.nan_to_num(given.matrix[:, 0], nan=-1).astype(np.int32)
    options = fill(_core.SpreadLabelsOptions(), alpha=alpha, **solver)
    with reporting(progress) as report:
        found, probabilities, converged = _core.spread_labels(graph._core, codes, options, report)
    warn_unless(converged, "spread_labels")
    names = or_unknown(class_array(classes), found)
    return SpreadLabels(given.labelled(names), given.labelled(probabilities, classes), classes)


@dataclass(frozen=True)
class Imputed:
    values: Any
    """The readings as given, with the gaps filled. A component without any reading stays NaN."""
    std: Any
    """0 at a reading. `values` +/- 1.645 `std` is a 90% interval."""
    value_coupling: float
    change_coupling: float
    validation_rmse: float
    """The error on readings that were hidden in the pattern of the real gaps."""


def _check_times(index: Any) -> None:
    import pandas as pd

    # Business days and the like are even in their own way.
    if len(index) < 3 or (isinstance(index, pd.DatetimeIndex) and index.freq is not None):
        return
    if isinstance(index, pd.PeriodIndex):
        steps = np.diff(index.asi8)
    elif index.dtype.kind in "mM" or index.inferred_type in ("date", "datetime"):
        times = index if index.dtype.kind in "mM" else pd.to_datetime(index, utc=True)
        steps = (times[1:] - times[:-1]).total_seconds().to_numpy()
    else:
        return
    usual = np.median(steps)
    # Months, and days around a change of the clocks, differ a little; a skipped row is a whole
    # step.
    uneven = ~(np.abs(steps - usual) < np.abs(usual) / 2)
    if uneven.any():
        row = uneven.argmax()
        raise ValueError(
            f"the times are not evenly spaced: {index[row + 1]} follows {index[row]}; sort the "
            "rows "
            "and add the missing ones, as DataFrame.asfreq does, or pass an array"
        )


def impute(
    graph: Graph,
    table: Any,
    *,
    value_coupling: float | None = _IMPUTE.value_coupling,
    change_coupling: float | None = _IMPUTE.change_coupling,
    random_state: Seed = _IMPUTE.random_state,
    progress: Progress = False,
) -> Imputed:
    """Fill the NaN of a table of evenly spaced times x nodes, with error bars.

    Each node has a level of its own. `value_coupling` says how strongly neighbours depart from
    their levels together, and `change_coupling` how strongly they change together from step to
    step. Unless given, both are chosen by hiding readings, which also calibrates the error bars.
    """
    graph = as_graph(graph)
    by_node = None
    if is_a(table, "pandas", "DataFrame"):
        _check_times(table.index)
        by_node = Signals(graph, table.T, "the table's columns")
    readings = as_floats(table if by_node is None else by_node.matrix.T, "the table")
    if readings.ndim != 2:
        raise ValueError(f"the table must be times x nodes; got the shape {readings.shape}")
    options = fill(
        _core.ImputeOptions(),
        value_coupling=value_coupling,
        change_coupling=change_coupling,
        random_state=random_state,
    )
    with reporting(progress) as report:
        values, std, value, change, rmse, converged = _core.impute(
            graph._core, readings, options, report
        )
    warn_unless(converged, "impute", "choose smaller couplings")
    if by_node is not None:
        values, std = by_node.like(values.T).T, by_node.like(std.T).T
    return Imputed(values, std, value, change, rmse)
