"""Populations from time series."""

from typing import Any

import numpy as np
import pandas as pd

from ._arrays import as_floats
from ._options import whole
from .files.parts import Parts, check_dense
from .files.reading import Reading, check_choice, counted, listed
from .population import Population

__all__ = ["correlation_networks"]

# Any two series that have this share of a window overlap in a third of it.
_LEAST_SHARE = 2 / 3


def correlate(table: Any, window: int, step: int | None, series: str, reading: Reading) -> Parts:
    check_choice(series, "series", ["values", "changes", "log_changes"])
    given = pd.DataFrame(table)
    frame = pd.DataFrame(
        as_floats(given.to_numpy(na_value=np.nan), "the series"), given.index, given.columns
    )
    if np.isinf(frame.to_numpy()).any():
        raise ValueError("the series must be finite, with NaN for a missing value")
    if series == "log_changes":
        if (frame <= 0).any(axis=None):
            raise ValueError(
                f"log_changes need positive values, but {frame.columns[(frame <= 0).any()][0]!r} "
                "has others"
            )
        frame = np.log(frame)
    frame = frame if series == "values" else frame.diff().iloc[1:]
    window, stride = whole(window, "window"), whole(window if step is None else step, "step")
    if not 3 <= window <= len(frame) or stride < 1:
        raise ValueError(
            f"window must be from 3 to the {len(frame)} rows, and step positive; got {window} and "
            f"{stride}"
        )
    ends = range(window, len(frame) + 1, stride)
    check_dense([(frame.shape[1],) * 2] * len(ends))
    parts = Parts([], frame.index[[end - 1 for end in ends]].tolist())
    parts.node_names = []
    absent: dict[Any, None] = {}
    for end in ends:
        rows = frame.iloc[end - window : end]
        usable = (rows.count() >= _LEAST_SHARE * window) & (rows.max() > rows.min())
        absent |= dict.fromkeys(rows.columns[~usable])
        rows = rows.loc[:, usable]
        # pandas takes each pair's common rows, but is far slower.
        complete = not rows.isna().any(axis=None) and rows.shape[1] > 1
        graph = np.corrcoef(rows.to_numpy().T) if complete else rows.corr().to_numpy()
        graph = np.triu(graph, 1)
        parts.graphs.append(graph + graph.T)
        parts.node_names.append(rows.columns.tolist())
    left = f"; the last {counted(len(frame) - ends[-1], 'row')} fill no window" * (
        ends[-1] < len(frame)
    )
    reading.note(
        f"correlations of the {series.replace('_', ' ')} in {counted(len(ends), 'window')} of "
        f"{window} rows, {stride} apart{left}"
    )
    if absent:
        reading.note(
            "left out of the windows in which they are constant or lack over a third of their "
            f"values: {listed(absent)}"
        )
    return parts


def correlation_networks(
    table: Any, window: int, step: int | None = None, series: str = "values"
) -> Population:
    """A graph of Pearson correlations, without loops, for each window of a table of times x series.

    Windows have `window` rows, begin `step` rows apart (by default they do not overlap), and are
    named by their last time. `series` is "values", "changes" or "log_changes", as for prices. A
    series is left out of a window in which it is constant or lacks over a third of its values.
    """
    reading = Reading()
    return correlate(table, window, step, series, reading).to_population(reading)
