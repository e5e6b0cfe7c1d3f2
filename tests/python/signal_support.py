"""Graphs of many kinds, and dense algebra to check the signal functions against."""

import graphmetry as gm
import numpy as np
from scipy import linalg, sparse


def path(weights):
    """A path of so many nodes, or with these weights."""
    weights = np.ones(weights - 1) if isinstance(weights, int) else np.asarray(weights)
    return np.diag(weights, 1) + np.diag(weights, -1)


def complete(n):
    return np.ones((n, n)) - np.eye(n)


def joined(*parts):
    return linalg.block_diag(*parts)


def dense_laplacian(weights, kind="combinatorial"):
    weights = weights.toarray() if sparse.issparse(weights) else weights
    degrees = np.abs(weights).sum(1)
    laplacian = np.diag(degrees) - weights
    if kind != "normalized":
        return laplacian
    scales = np.where(degrees > 0, degrees, 1) ** -0.5
    return laplacian * np.outer(scales, scales)


def laplacian_of(graph):
    return dense_laplacian(graph.weights, graph.laplacian_kind)


def function_of(graph, response):
    values, vectors = np.linalg.eigh(laplacian_of(graph))
    return vectors * response(np.where(values > 1e-11, values, 0)) @ vectors.T


def reweighted(graph, draw, laplacian="combinatorial"):
    return gm.Graph.from_edges(
        graph.edges, draw(graph.n_edges), nodes=graph.n_nodes, laplacian=laplacian
    )


def make(kind, n=120, seed=0):
    rng = np.random.default_rng(seed)
    if kind == "sensor":
        return gm.simulate.sensor(n, 6, random_state=seed)
    if kind == "torus":
        return gm.simulate.torus(round(n**0.5))
    if kind == "hubs":
        return gm.simulate.barabasi_albert(n, 2, random_state=seed)
    scattered = gm.simulate.erdos_renyi(n, 2.5 / n, random_state=seed)
    if kind == "pieces":
        return reweighted(scattered, lambda m: rng.lognormal(0, 1, m))
    loops = sparse.diags_array(rng.normal(size=n) * (rng.random(n) < 0.2))
    if kind == "normalized":
        return gm.Graph(scattered.weights + abs(loops), "normalized")
    assert kind == "signed"
    signed = reweighted(scattered, lambda m: rng.choice([-1, 1, 2], m), "signed")
    return gm.Graph(signed.weights + loops, "signed")


POSITIVE = ["sensor", "torus", "hubs", "pieces", "normalized"]
KINDS = [*POSITIVE, "signed"]
