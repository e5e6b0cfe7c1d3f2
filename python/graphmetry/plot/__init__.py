"""Pictures. Each function draws on the given Matplotlib axes or on new ones, and returns them."""

from .networks import difference, graph, graphs, layout, matrix, signal
from .results import loss, responses, series, walk
from .statistics import band, component, roles, scores, significant_edges

__all__ = [
    "band",
    "component",
    "difference",
    "graph",
    "graphs",
    "layout",
    "loss",
    "matrix",
    "responses",
    "roles",
    "scores",
    "series",
    "signal",
    "significant_edges",
    "walk",
]
