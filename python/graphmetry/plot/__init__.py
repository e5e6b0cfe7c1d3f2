"""Pictures. Each function draws on the Matplotlib axes that it is given, or on new ones, and returns them."""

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
