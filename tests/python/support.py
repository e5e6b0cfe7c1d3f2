import itertools

import numpy as np


def laid(graph, p):
    """`graph[p][:, p]`, after padding to the length of p."""
    extra = (0, len(p) - len(graph))
    return np.pad(graph, [extra, extra] + [(0, 0)] * (graph.ndim - 2))[p][:, p]


def shuffled(graph, rng):
    return laid(graph, rng.permutation(len(graph)))


def aligned(graphs, permutations):
    return np.stack([laid(graph, p) for graph, p in zip(graphs, permutations, strict=True)])


def brute_force(a, b):
    """The least squared distance."""
    size = max(len(a), len(b))
    a, b = (laid(graph, np.arange(size)) for graph in (a, b))
    orders = np.array(list(itertools.permutations(range(size))))
    differences = b[orders[:, :, None], orders[:, None, :]] - a
    return (differences**2).reshape(len(orders), -1).sum(axis=1).min()
