"""Pictures of components, prediction sets, tests and role tables."""

from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._arrays import Floats, as_floats
from .._labels import encode_labels, is_declared
from .._sample import sample_of
from ..graph import Graph
from ..roles import RoleTable, role_table
from ..significance import PermutationTest
from .drawing import BLUE, GREY, MOST_SHAPES, RED, axes_or_new, text
from .networks import graph, graphs, layout, matrix

_MOST_LEVELS = 10
_MOST_NAMES = 40
_MOST_NODES_DRAWN = 60
_BAND_STEPS = 2_000


def _check_components(model: Any, numbers: Sequence[int]) -> None:
    count = len(model.components_)
    if any(number not in range(count) for number in numbers):
        raise ValueError(f"the components are 0 to {count - 1}; got {list(numbers)}")


def component(
    model: Any,
    number: int = 0,
    *,
    steps: int = 5,
    coordinates: Any = None,
    axes: Sequence[Axes] | None = None,
) -> list[Axes]:
    """Graphs along a component of a `GeodesicPCA`, over the middle 90% of its scores.

    There are `steps` pictures, or one for each of the `axes`.
    """
    steps = steps if axes is None else np.size(np.array(axes, dtype=object))
    _check_components(model, [number])
    spread = np.sqrt(model.explained_variance_[number]) or 1
    low, high = np.clip(np.quantile(model.scores_[:, number], [0.05, 0.95]) / spread, -3, 3)
    at = np.linspace(low, high, steps)
    return graphs(
        model.sample_along(number, at),
        layout(model.mean_) if coordinates is None else coordinates,
        titles=[f"{value:+.1f} sd" for value in at],
        labels=model.slot_names_,
        axes=axes,
    )


def scores(
    model: Any, color: Any = None, *, components: Sequence[int] = (0, 1), ax: Axes | None = None
) -> Axes:
    """Each graph of a `GeodesicPCA` at its scores; with one component, against its distance to it.

    `color` has a group or a number for each graph.
    """
    ax, shown = axes_or_new(ax), list(components)[: model.scores_.shape[1]]
    _check_components(model, shown)
    x, y = model.scores_[:, shown[0]], model.scores_[:, shown[1]] if shown[1:] else model.distances_
    titles = [f"component {k} ({model.explained_variance_ratio_[k]:.0%})" for k in shown]
    ax.set(xlabel=titles[0], ylabel=[*titles, "distance to the component"][1])
    style: dict[str, Any] = {
        "s": np.clip(3000 / len(x), 2, 30),
        "linewidths": 0,
        "rasterized": len(x) > MOST_SHAPES,
    }
    if color is None:
        ax.scatter(x, y, c=BLUE, **style)
        return ax
    title = text(getattr(color, "name", None) or "")
    codes, levels = encode_labels(color, model.graph_names_, len(x), "colors")
    # Numbers that count from 0 in an array are most likely labels of clusters.
    counts = not title and levels == list(range(len(levels))) and len(levels) <= _MOST_LEVELS
    numeric = not is_declared(color) and all(isinstance(v, int | float) for v in levels)
    if numeric and len(levels) > 2 and not counts:
        values = as_floats(levels, "color")[codes]
        ax.figure.colorbar(ax.scatter(x, y, c=values, **style), ax=ax, shrink=0.8, label=title)
        return ax
    for code, level in enumerate(levels):
        own = np.equal(codes, code)
        marker = "osD^v"[code // _MOST_LEVELS % 5]
        ax.scatter(x[own], y[own], marker=marker, label=text(level), **style)
    if len(levels) <= 2 * _MOST_LEVELS:
        ax.legend(
            title=title, frameon=False, fontsize=8, loc="center left", bbox_to_anchor=(1, 0.5)
        )
    return ax


def band(model: Any, new: Any = None, covariates: Any = None, *, ax: Axes | None = None) -> Axes:
    """The bounds of a `ConformalSet` on all edges, in the order of their centres.

    A `new` graph is laid over it as dots, red where it is outside. A set around a regression needs
    one row of `covariates`.
    """
    ax, centers = axes_or_new(ax), model._centers(covariates)
    if len(centers) != 1:
        raise ValueError(f"a band takes one row of covariates; got {len(centers)}")
    center = centers.stacked_edges()[0]
    shown, laid = [center, model.spread_], None
    if new is not None:
        sample = sample_of([new]).like(centers)
        found = model._check(centers, sample)
        laid = sample.to_core().permuted(0, found.permutations[0][: len(center)]).edges
        shown.append(laid.reshape(center.shape))
        verdict = "inside" if found.scores[0] <= model.threshold_ else "outside"
        unseen = len(found.permutations[0]) > len(center) or model.node_spread_ is not None
        caveat = "; further nodes and attributes are not drawn" * unseen
        ax.set_title(f"{verdict}, p = {found.pvalues[0]:.2g}{caveat}", fontsize=10)
    drawn = np.ones(center.shape, dtype=bool)
    if all(np.array_equal(a, a.swapaxes(0, 1)) for a in shown):
        drawn[np.tril_indices(len(center), -1)] = False
    if len(center) > 1 and not any(a.diagonal().any() for a in (center, *shown[2:])):
        drawn[np.diag_indices(len(center))] = False
    order = np.flatnonzero(drawn)[np.argsort(center[drawn], kind="stable")]
    middle, reach = center.ravel()[order], model.threshold_ * model.spread_.ravel()[order]
    # Many edges share a step, which then spans all their bounds.
    starts = np.unique(np.linspace(0, len(order), _BAND_STEPS, endpoint=False).astype(int))
    if np.isfinite(model.threshold_):
        ax.stairs(
            np.maximum.reduceat(middle + reach, starts),
            np.r_[starts, len(order)] - 0.5,
            baseline=np.minimum.reduceat(middle - reach, starts),
            fill=True,
            color=BLUE,
            alpha=0.25,
            label=f"{100 * (1 - model.alpha):g}% set",
        ).sticky_edges.y.clear()
    ax.plot(starts, middle[starts], color=BLUE, label="centre")
    if laid is not None:
        values = laid.ravel()[order]
        outside = np.abs(values - middle) > reach
        for chosen, colour, size, label in (
            (~outside, "#333333", 3, "inside"),
            (outside, RED, 6, "outside"),
        ):
            if chosen.any():
                ax.plot(
                    np.flatnonzero(chosen),
                    values[chosen],
                    ".",
                    color=colour,
                    markersize=size,
                    label=label,
                    rasterized=bool(chosen.sum() > MOST_SHAPES),
                )
    ax.set(xlabel="edges, by their centre", ylabel="weight")
    ax.legend(frameon=False, fontsize=8, loc="upper left")
    return ax


def significant_edges(
    result: PermutationTest,
    coordinates: Any = None,
    *,
    alpha: float = 0.05,
    term: int | str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The edges of a test whose corrected p-value is at most `alpha`; for a large graph, as a grid.

    They show the effect of a `term`, blue where it is positive. If there are several terms and none
    is chosen, they show the share of their variation that is explained.
    """
    ax, significant = axes_or_new(ax), result.edge_pvalues <= alpha
    if term not in (None, *result.terms, *range(len(result.terms))):
        raise ValueError(f"there is no term {term!r}; there are {result.terms}")
    term = result.terms.index(term) if isinstance(term, str) else term
    one = term is not None or len(result.terms) == 1
    values: Floats = np.where(significant, result.effects[term or 0] if one else result.edge_r2, 0)
    if values.ndim == 3:
        values = np.take_along_axis(values, np.abs(values).argmax(axis=2)[..., None], 2)[..., 0]
    network = Graph(np.nan_to_num(values), node_names=result.slot_names)
    # Loops show only in a grid.
    if coordinates is None and (network.n_nodes > _MOST_NODES_DRAWN or values.diagonal().any()):
        matrix(network, ax=ax)
    else:
        graph(network, layout(result.mean) if coordinates is None else coordinates, ax=ax)
    count = len(result._edge_columns(alpha)[0][1])
    ax.set_title(
        f"{count:,} with p ≤ {alpha:g}: "
        + (f"effect of {text(result.terms[term or 0])}" if one else "share explained"),
        fontsize=10,
    )
    return ax


def roles(table: Any, *, most: int = 25, ax: Axes | None = None) -> Axes:
    """A `role_table`, for the `most` nodes that change most, or with one group that roam most.

    With one group it shows the share of each slot. With several it shows the usual slot in each:
    grey for the node's commonest, and coloured for any other.
    """
    table = table if isinstance(table, RoleTable) else role_table(table)
    ax, counts = axes_or_new(ax), table.counts
    if table.usual.shape[1] == 1:
        nodes = counts.groupby("node", sort=False).agg({"share": "max", "count": "sum"})
        chosen = nodes.index[np.sort(np.lexsort((nodes["share"], -nodes["count"]))[:most])]
        grid = counts[counts["node"].isin(chosen)].pivot(
            index="node", columns="slot", values="share"
        )
        grid = grid.reindex(chosen).fillna(0)
        grid = grid.iloc[np.argsort(grid.to_numpy().argmax(axis=1), kind="stable")]
        image = ax.imshow(grid, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        ax.figure.colorbar(image, ax=ax, shrink=0.8, label="share of the node's graphs")
        ax.set_xlabel("slot")
    else:
        grid = table.usual.reindex(table.change.index[:most])
        _draw_usual_slots(ax, grid.to_numpy(float, na_value=np.nan))
    columns = list(range(grid.shape[1]))
    if len(columns) > _MOST_NAMES / 2:
        ticks = MaxNLocator(12, integer=True).tick_values(0, len(columns) - 1)
        columns = [int(tick) for tick in ticks if tick in columns]
    names = [text(grid.columns[k]).removesuffix(" 00:00:00") for k in columns]
    ax.set_xticks(columns, names, rotation=90 * (sum(map(len, names)) > 45), fontsize=8)
    ax.set_yticks(range(len(grid)), list(map(text, grid.index)), fontsize=8)
    return ax


def _draw_usual_slots(ax: Axes, slots: Floats) -> None:
    colours = np.ones((*slots.shape, 4))
    palette = matplotlib.colormaps["tab20"]
    bright = [k for k in range(palette.N) if k not in (14, 15)]
    for row, own in zip(colours, slots, strict=True):
        taken = own[~np.isnan(own)].astype(int)
        row[~np.isnan(own)] = palette(np.take(bright, taken, mode="wrap"), alpha=0.75)
        row[own == np.bincount(taken).argmax()] = matplotlib.colors.to_rgba(GREY, 0.2)
    ax.imshow(colours, aspect="auto", interpolation="nearest")
    if slots.shape[1] <= _MOST_NAMES / 2:
        for row, column in np.argwhere(~np.isnan(slots)).tolist():
            ax.text(
                column, row, f"{slots[row, column]:.0f}", ha="center", va="center", fontsize=7.5
            )
