"""Graphs that join nearby points."""

from collections.abc import Callable
from typing import Any

from . import _core, _edges
from ._arrays import as_floats
from ._labels import is_table
from ._options import fill, real, whole
from ._progress import Progress, reporting
from .graph import LAPLACIAN, Graph

__all__ = ["knn_graph", "radius_graph"]

NEIGHBORS = _core.NEIGHBORS
_DEFAULT = _core.NeighborOptions()


def _join(
    search: Callable[..., _core.Graph],
    points: Any,
    reach: float,
    laplacian: str,
    progress: Progress,
    **options: Any,
) -> Graph:
    names = None
    if is_table(points):
        if points.index.name is not None or points.index.tolist() != list(range(len(points))):
            names = _edges.as_names(points.index)
        if options["latlon"] and points.ndim == 2:
            points = _latitude_first(points)
    values = as_floats(points, "points")
    if values.ndim not in (1, 2):
        raise ValueError(f"points must have a row for each point; got the shape {values.shape}")
    values = values[:, None] if values.ndim == 1 else values
    chosen = fill(_core.NeighborOptions(), **options)
    with reporting(progress) as report:
        core = search(values, reach, chosen, _edges.graph_options(laplacian, names), report)
    # As on a map, with east to the right. Many dimensions are no place to draw at.
    coordinates = values[:, ::-1] if chosen.latlon else values if values.shape[1] <= 3 else None
    return Graph._of(core, names, coordinates)


def _latitude_first(table: Any) -> Any:
    headings = [str(name).lower() for name in table.columns]
    latitudes = [k for k, name in enumerate(headings) if name in ("lat", "latitude")]
    longitudes = [
        k for k, name in enumerate(headings) if name in ("lon", "lng", "long", "longitude")
    ]
    return (
        table.iloc[:, latitudes + longitudes] if len(latitudes) == len(longitudes) == 1 else table
    )


def knn_graph(
    points: Any,
    k: int = NEIGHBORS,
    *,
    weights: str = _DEFAULT.weights,
    bandwidth: float | None = _DEFAULT.bandwidth,
    latlon: bool = _DEFAULT.latlon,
    mutual: bool = _DEFAULT.mutual,
    laplacian: str = LAPLACIAN,
    max_edges: int = _DEFAULT.max_edges,
    progress: Progress = False,
) -> Graph:
    """Join each point to its `k` nearest others; with `mutual`, only if each is near the other.

    `weights` is "gaussian", exp(-(distance / bandwidth)^2) but at least 1e-10; "binary"; or
    "shared", which is 1 if each is near the other and otherwise 1/2. The
    bandwidth is by default the mean distance to a neighbour, so the unit does not matter. With
    `latlon` the points are latitude and longitude in degrees, and distances are kilometres. The
    index of a pandas table names the nodes.
    """
    return _join(
        _core.knn_graph,
        points,
        whole(k, "k"),
        laplacian,
        progress,
        weights=weights,
        bandwidth=bandwidth,
        latlon=latlon,
        mutual=mutual,
        max_edges=max_edges,
    )


def radius_graph(
    points: Any,
    radius: float,
    *,
    weights: str = _DEFAULT.weights,
    bandwidth: float | None = _DEFAULT.bandwidth,
    latlon: bool = _DEFAULT.latlon,
    laplacian: str = LAPLACIAN,
    max_edges: int = _DEFAULT.max_edges,
    progress: Progress = False,
) -> Graph:
    """Join the points that are at most `radius` apart. The options are those of `knn_graph`."""
    return _join(
        _core.radius_graph,
        points,
        real(radius, "radius"),
        laplacian,
        progress,
        weights=weights,
        bandwidth=bandwidth,
        latlon=latlon,
        max_edges=max_edges,
    )
