"""Pictures. Each function draws on the given Matplotlib axes or on new ones, and returns them."""

from .networks import difference, graph, graphs, layout, matrix, signal
from .results import loss, responses, series, walk

__all__ = [
    "difference",
    "graph",
    "graphs",
    "layout",
    "loss",
    "matrix",
    "responses",
    "series",
    "signal",
    "walk",
]
