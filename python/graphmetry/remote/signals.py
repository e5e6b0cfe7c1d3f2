"""Filters on Dask arrays: split by signals on a graph, and by points for a kernel."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _core
from .._arrays import Floats, as_floats
from .._progress import Callback
from .._records import Record, record_of, restored
from ..filters import Filter
from ..graph import Graph
from . import connect, count_threads, keep_to_own_threads


def _as_dask(values: Any, noun: str) -> Any:
    import dask.array as da

    array = da.asarray(values)
    if array.ndim not in (1, 2):
        raise ValueError(f"{noun} must have one or two axes; got the shape {array.shape}")
    return array.compute_chunk_sizes() if np.isnan(array.shape).any() else array


def _filter_block(block: Any, graph: Graph, response: Filter, options: dict[str, Any]) -> Any:
    from ..filtering import apply_filter

    keep_to_own_threads()
    return apply_filter(graph, response, block, **options)


def filter_by_signals(graph: Graph, response: Filter, signals: Any, **options: Any) -> Any:
    """A lazy Dask array. Each chunk of columns is a task, and the graph is sent once."""
    import dask

    array = _as_dask(signals, "the signals").rechunk({0: -1})
    if len(array) != graph.n_nodes:
        raise ValueError(
            f"the graph has {graph.n_nodes} nodes, but the signals have {len(array)} rows"
        )
    bank = ((response.n_filters,),) * response.is_bank
    return array.map_blocks(
        _filter_block,
        dask.delayed(graph, traverse=False),
        response,
        options,
        chunks=(*array.chunks, *bank),
        new_axis=[array.ndim] * response.is_bank,
        meta=np.empty((0,) * (array.ndim + len(bank)), options["dtype"]),
    )


def filter_on(address: str, graph: Graph, response: Filter, signals: Floats, **options: Any) -> Any:
    """Of signals in this process, dealt out evenly to a cluster's threads."""
    with connect(address) as client:
        width = math.ceil(signals.size / len(signals) / count_threads(client))
        dealt = _as_dask(signals, "the signals").rechunk((-1, width)[: signals.ndim])
        return client.compute(
            filter_by_signals(graph, response, dealt, dtype=np.float64, **options)
        ).result()


def as_rows(points: Any, signals: Any = None) -> list[Any]:
    """The points, and any signals, as matrices that are cut at the same rows."""
    arrays = [_as_dask(points, "the points")] + (
        [] if signals is None else [_as_dask(signals, "the signal")]
    )
    if len(arrays[-1]) != len(arrays[0]):
        raise ValueError(f"there are {len(arrays[0])} points, but a signal for {len(arrays[-1])}")
    return [(a[:, None] if a.ndim == 1 else a).rechunk((arrays[0].chunks[0], -1)) for a in arrays]


def _sums(request: Record, points: Any, signals: Any, number: int) -> Floats:
    keep_to_own_threads()
    try:
        return _core.kernel_sums(
            restored(_core.KernelRequest(), request),
            as_floats(points, "points"),
            as_floats(signals, "the signal"),
        )
    except ValueError as error:
        raise ValueError(f"chunk {number}: {error}") from None


def fit_by_points(
    points: Any,
    signals: Any,
    client: Any,
    response: _core.Filter,
    options: _core.KernelFilterOptions,
    report: Callback | None,
) -> Record:
    import dask

    points, signals = client.persist([points, signals])

    def take(rows: Sequence[int]) -> Floats:
        order = np.argsort(rows)
        return as_floats(client.compute(points[np.array(rows)[order]]).result(), "points")[
            np.argsort(order)
        ]

    def total(request: _core.KernelRequest) -> Any:
        shared = dask.delayed(record_of(request), traverse=False)
        pairs = zip(points.to_delayed().ravel(), signals.to_delayed().ravel(), strict=True)
        sums = [dask.delayed(_sums)(shared, *pair, k) for k, pair in enumerate(pairs)]
        while len(sums) > 1:
            sums = [dask.delayed(sum)(sums[k : k + 8]) for k in range(0, len(sums), 8)]
        return client.compute(sums[0]).result()

    return record_of(
        _core.fit_kernel_filter(
            len(points), points.shape[1], take, total, response, options, report
        )
    )


def _filter_points(points: Any, signals: Any, model: Record) -> Floats:
    keep_to_own_threads()
    own = np.empty((0, 0)) if signals is None else as_floats(signals, "the signal")
    return _core.filter_at(
        restored(_core.KernelFilterModel(), model), as_floats(points, "points"), own, None
    )


def filter_by_points(model: Record, points: Any, signals: Any = None) -> Any:
    """A lazy Dask array with a row for each point."""
    import dask

    width = len(model["means"]) * model["ends"].shape[1]
    shared = dask.delayed(model, traverse=False)
    return points.map_blocks(
        _filter_points, signals, shared, chunks=(points.chunks[0], (width,)), meta=np.empty((0, 0))
    )
