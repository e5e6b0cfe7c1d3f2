"""Pictures of fitted models, filters and filled series."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._labels import is_table
from ..filters import Response, as_filter
from ..graph import Graph
from ..recovery import Imputed
from .drawing import BLUE, MOST_SHAPES, axes_or_new, text
from .networks import graphs

_NORMAL_90 = 1.645
_CURVE_STEPS = 60


def walk(
    model: Any,
    covariates: Any,
    along: Hashable | None = None,
    *,
    steps: int = 4,
    coordinates: Any = None,
    axes: Sequence[Axes] | None = None,
) -> list[Axes]:
    """A regression's predictions as one covariate, by default the first, goes through its range.

    `covariates` are those of the fit. The others stay at their mean or baseline. A categorical one
    goes through its first levels. There are at most `steps` pictures, or one for each of the
    `axes`.
    """
    table, titles = model._encoding.walk(
        covariates, along, steps if axes is None else np.size(np.array(axes, dtype=object))
    )
    return graphs(
        model.predict(table), coordinates, titles=titles, labels=model.slot_names_, axes=axes
    )


def loss(model: Any, *, ax: Axes | None = None) -> Axes:
    """The loss of a fit after each round of its refinement, or of a network in each epoch."""
    ax = axes_or_new(ax)
    if hasattr(model, "validation_history_"):
        for name, losses in (
            ("training", model.loss_history_),
            ("validation", model.validation_history_),
        ):
            if len(losses):
                ax.plot(np.arange(1, len(losses) + 1), losses, label=name)
        ax.set(xlabel="epoch", ylabel="loss")
        ax.legend(frameon=False)
    else:
        ax.plot(model.loss_history_, "o-", color=BLUE, markersize=4)
        final = model.loss_ if hasattr(model, "loss_") else model.variance_
        plain = np.isclose(model.loss_history_[-1], final, atol=0)
        ax.set(
            xlabel="round", ylabel="mean squared distance" if plain else "objective of the search"
        )
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.ticklabel_format(axis="y", useOffset=False)
    return ax


def curve(
    model: Any,
    covariates: Any,
    along: Hashable | None = None,
    *,
    edges: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Some predicted weights as one covariate goes through its range, as for `walk`.

    `edges` are pairs of slots; by default the five that change most. A Gaussian process adds 90%
    bands. Layers are added up.
    """
    ax = axes_or_new(ax)
    table, _ = model._encoding.walk(covariates, along, _CURVE_STEPS)
    name = model._encoding.name_of(along)
    weights, names = model.predict(table), model.slot_names_
    std = model.predict_std(table) if hasattr(model, "predict_std") else None
    if weights.ndim == 4:
        weights, std = weights.sum(axis=3), None if std is None else np.linalg.norm(std, axis=3)
    if edges is None:
        change = np.ptp(weights, axis=0)
        change = np.triu(change) if np.allclose(change, change.T) else change
        edges = np.column_stack(
            np.unravel_index(np.argsort(-change, axis=None, kind="stable")[:5], change.shape)
        )
    places = table[name] if model._encoding.levels[name] is None else list(map(text, table[name]))
    for i, j in edges:
        (line,) = ax.plot(
            places,
            weights[:, i, j],
            label=text(f"{names[i]}, {names[j]}" if names else f"{i}, {j}"),
        )
        if std is not None:
            low, high = weights[:, i, j] + np.outer([-_NORMAL_90, _NORMAL_90], std[:, i, j])
            ax.fill_between(places, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    ax.set(xlabel=text(name), ylabel="weight")
    ax.legend(title="edge", frameon=False, fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def presence(model: Any, *, ax: Axes | None = None) -> Axes:
    """How often each slot of a `PresenceMean` or `PresenceRegression` is taken."""
    ax = axes_or_new(ax)
    ax.bar(range(len(model.presence_)), model.presence_, color=BLUE)
    ax.set(xlabel="slot", ylabel="probability", ylim=(0, 1))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax


def forecast_errors(rolling: Any, *, ax: Axes | None = None) -> Axes:
    """The distances of a `rolling_forecast`, beside those to the last graph and to the mean."""
    ax = axes_or_new(ax)
    for label, distances in (
        ("mean so far", rolling.mean_distances),
        ("last graph", rolling.last_distances),
        ("forecast", rolling.distances),
    ):
        ax.plot(rolling.times, distances, ".-", linewidth=1, label=label)
    ax.set(xlabel="time", ylabel="distance", ylim=(0, None))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(frameon=False, fontsize=8)
    return ax


def responses(response: Response, graph: Graph | float, *, ax: Axes | None = None) -> Axes:
    """A filter, or each filter of a bank, from 0 to a graph's largest eigenvalue or to a number."""
    ax, chosen = axes_or_new(ax), as_filter(response)
    eigenvalues = np.linspace(0, 1, 600) ** 2 * (
        graph.largest_eigenvalue if isinstance(graph, Graph) else graph
    )
    values = chosen(eigenvalues)
    ax.plot(eigenvalues, values)
    if chosen.is_bank:
        ax.plot(eigenvalues, (values**2).sum(axis=1), "k--", linewidth=1, label="sum of squares")
        ax.legend(frameon=False)
    ax.set(xlabel="eigenvalue", ylabel="response")
    return ax


def series(filled: Imputed, node: Hashable, *, ax: Axes | None = None) -> Axes:
    """One node's readings from `impute`, with the filled values and their 90% band."""
    ax = axes_or_new(ax)
    if is_table(filled.values):
        values, std, times = (
            filled.values[node].to_numpy(),
            filled.std[node].to_numpy(),
            filled.values.index,
        )
        times = times if times.dtype.kind in "iufM" else np.arange(len(values))
    else:
        values, std, times = (
            filled.values[:, node],
            filled.std[:, node],
            np.arange(len(filled.values)),
        )
    raster = len(values) > MOST_SHAPES
    ax.fill_between(
        times,
        values - _NORMAL_90 * std,
        values + _NORMAL_90 * std,
        color=BLUE,
        alpha=0.25,
        linewidth=0,
        label="90% interval",
        rasterized=raster,
    )
    ax.plot(times, values, color=BLUE, linewidth=1, label="filled", rasterized=raster)
    ax.plot(
        times,
        np.where(std == 0, values, np.nan),
        "k.",
        markersize=2,
        label="readings",
        rasterized=raster,
    )
    ax.set_title(f"node {text(node)}", fontsize=10, loc="left")
    ax.legend(
        frameon=False, ncols=3, fontsize=8, loc="lower right", bbox_to_anchor=(1, 1), borderpad=0
    )
    return ax
