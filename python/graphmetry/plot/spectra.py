"""Pictures of spectra, samples and clusters."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from .._arrays import Floats, as_floats
from .._labels import known_classes
from .._signals import Signals, node_numbers
from ..clustering import label_codes
from ..fourier import Spectrum
from ..graph import Graph, as_graph
from ..sampling import SensorPlacement
from .drawing import BLUE, GREY, MOST_SHAPES, RED, axes_or_new, draw_faint_edges, frame_places, text
from .networks import places_of, signal

# Without coordinates, finding places for more nodes would take longer than the clustering.
_MOST_LAID_OUT = 5_000
_MOST_IN_LEGEND = 20
_MOST_POINTS = 200_000
_PIXELS = 400


def spectrum(graph: Graph | Spectrum, k: int | None = None, *, ax: Axes | None = None) -> Axes:
    """The density of a Laplacian's eigenvalues, with a line at the `k`-th."""
    ax, estimate = axes_or_new(ax), graph if isinstance(graph, Spectrum) else Spectrum(graph)
    top = estimate.graph.largest_eigenvalue
    points = np.sin(np.linspace(0, np.pi / 2, 400)) ** 2 * top
    density = estimate.density(points)
    ax.fill_between(points, density, color=BLUE, alpha=0.4, linewidth=0)
    ax.plot(points, density, color=BLUE, linewidth=1)
    if k is not None:
        ax.axvline(estimate.eigenvalue(k), color=RED, linewidth=1, label=f"eigenvalue {k}")
        ax.legend(frameon=False)
    # On a linear scale the few eigenvalues that stand for clusters would not show.
    ax.set(xlabel="eigenvalue", ylabel="density", yscale="log")
    ax.set_ylim(min(1 / (estimate.graph.n_nodes * top), density.max() / 10), 2 * density.max())
    return ax


def sampling_density(
    graph: Graph,
    distribution: Any,
    nodes: Any = None,
    coordinates: Any = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The probabilities, or any values of the nodes, as colours; with rings around `nodes`."""
    network = as_graph(graph)
    places = places_of(network, coordinates)
    values = Signals(network, distribution, "the distribution").matrix
    # A few nodes, as in a tiny component, may have a hundred times the usual probability.
    known = [0] if np.isnan(values).all() else values[~np.isnan(values)]
    low, high = np.quantile(known, [0, 0.99 if network.n_nodes > 100 else 1])
    ax = signal(network, distribution, places, limits=(low, high) if low < high else None, ax=ax)
    if nodes is not None:
        x, y = places[node_numbers(network, nodes, "nodes")].T
        size = float(np.clip(6000 / max(len(x), 1), 6, 130))
        ax.scatter(
            x,
            y,
            size,
            "none",
            edgecolors=RED,
            linewidths=size**0.5 / 7,
            zorder=4,
            rasterized=len(x) > MOST_SHAPES,
        )
    return ax


def placement_errors(placement: SensorPlacement, *, ax: Axes | None = None) -> Axes:
    """The expected error against the number of new sensors, from `place_sensors`'s full output."""
    ax = axes_or_new(ax)
    if not isinstance(placement, SensorPlacement):
        raise ValueError("give the result of place_sensors(..., full_output=True)")
    ax.plot(placement.errors, "o-", color=BLUE, markersize=3)
    ax.set(xlabel="new sensors", ylabel="expected error")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return ax


def clusters(graph: Graph, labels: Any, coordinates: Any = None, *, ax: Axes | None = None) -> Axes:
    """Each node in the colour of its cluster; grey for -1.

    Above 5,000 nodes without coordinates it is `cluster_matrix` instead.
    """
    network, ax = as_graph(graph), axes_or_new(ax)
    if coordinates is None and network.coordinates is None and network.n_nodes > _MOST_LAID_OUT:
        return cluster_matrix(network, labels, ax=ax)
    draw_faint_edges(ax, network, places := places_of(network, coordinates)[: network.n_nodes])
    return _scatter(ax, places, *label_codes(network, labels))


def points(points: Any, labels: Any = None, *, ax: Axes | None = None) -> Axes:
    """Points by their first two coordinates, in the colours of their labels; grey for unknown."""
    places = as_floats(points, "points")
    if places.ndim != 2 or places.shape[1] < 2 or not len(places):
        raise ValueError(f"points must be rows of two or more coordinates; got {places.shape}")
    levels, numbers = known_classes(np.zeros(len(places)) if labels is None else labels)
    if len(numbers) != len(places):
        raise ValueError(f"there are {len(places)} points, but labels for {len(numbers)}")
    codes = np.nan_to_num(numbers, nan=len(levels)).astype(int)
    return _scatter(axes_or_new(ax), places[:, :2], codes, [*levels, -1])


def _scatter(ax: Axes, places: Floats, codes: Any, levels: Any) -> Axes:
    n, colours = len(places), _palette(len(levels))
    colours[[level == -1 for level in levels]] = matplotlib.colors.to_rgba(GREY)
    shown = slice(None, None, 1 + n // _MOST_POINTS)
    x, y = places[shown].T
    size = float(np.clip(12_000 / n, 0.5, 60))
    ax.scatter(
        x, y, size, colours[codes[shown]], linewidths=0, zorder=3, rasterized=n > MOST_SHAPES / 4
    )
    frame_places(ax, places)
    if 1 < len(shown_levels := np.unique(codes)) <= _MOST_IN_LEGEND:
        marks = [
            Line2D([], [], marker="o", linestyle="", color=colours[k].tolist())
            for k in shown_levels
        ]
        names = ["unknown" if levels[k] == -1 else text(levels[k]) for k in shown_levels]
        ax.legend(marks, names, frameon=False, fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def _palette(count: int) -> Floats:
    if count <= 9:
        return np.array(matplotlib.colormaps["tab10"]([0, 1, 2, 3, 4, 5, 6, 8, 9][:count]))
    # Steps of the golden ratio keep neighbouring numbers apart in hue.
    steps = np.arange(count)
    hues = np.c_[steps * 0.618034 % 1, 0.85 - 0.35 * (steps % 3 == 1), 0.9 - 0.3 * (steps % 3 == 2)]
    return np.column_stack([matplotlib.colors.hsv_to_rgb(hues), np.ones(count)])


def cluster_matrix(graph: Graph, labels: Any, *, ax: Axes | None = None) -> Axes:
    """The weights with the nodes sorted by cluster, largest first. Clusters show as dark blocks."""
    network, ax = as_graph(graph), axes_or_new(ax)
    codes, _ = label_codes(network, labels)
    n, side = network.n_nodes, min(network.n_nodes, _PIXELS)
    pixel = np.empty(n, dtype=np.int64)
    pixel[np.lexsort((codes, -np.bincount(codes)[codes]))] = np.arange(n) * side // n
    sources, targets = pixel[network.edges.T]
    half = np.bincount(sources * side + targets, np.abs(network.edge_weights), side * side)
    sums = half.reshape(side, side) + half.reshape(side, side).T
    top = sums.max() or 1.0
    norm = LogNorm(min(sums[sums > 0].min(initial=top), top / 2) / 2, top)
    image = ax.imshow(sums, cmap="Blues", norm=norm, extent=(0, n, n, 0), interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, shrink=0.8, label="weight")
    ax.set(xlabel="nodes, by cluster", ylabel="nodes, by cluster")
    return ax
