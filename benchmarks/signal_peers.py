"""The peers' side of each signal job: a function does the set-up, and returns the call to time."""

import logging
import pickle
import sys
import warnings
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from harness import timed_after_set_up
from pygsp import filters, graphs, learning, reduction
from scipy import sparse
from sklearn.cluster import SpectralClustering
from sklearn.neighbors import kneighbors_graph

Call: TypeAlias = Callable[[], Any]
Rows: TypeAlias = tuple[np.ndarray, np.ndarray, np.ndarray]


def _weights(rows: Rows) -> sparse.csr_matrix:
    return sparse.csr_matrix(rows, shape=(len(rows[2]) - 1,) * 2)


def _graph(rows: Rows) -> graphs.Graph:
    return graphs.Graph(_weights(rows))


def heat(rows: Rows, t: float, signals: np.ndarray, order: int) -> Call:
    graph = _graph(rows)
    graph.estimate_lmax()
    kernel = filters.Filter(graph, lambda values: np.exp(-t * values))
    return lambda: kernel.filter(signals, method="chebyshev", order=order)


def interpolate(rows: Rows, values: np.ndarray) -> Call:
    graph = _graph(rows)
    return lambda: learning.regression_tikhonov(graph, values, ~np.isnan(values), tau=0)


def eigenpairs(rows: Rows, k: int) -> Call:
    graph = _graph(rows)

    def call() -> tuple[np.ndarray, np.ndarray]:
        graph._e = graph._U = None  # Or it would return the last result.
        graph.compute_fourier_basis(k)
        return graph.e, graph.U

    return call


def shift_invert(rows: Rows, k: int) -> Call:
    laplacian = _graph(rows).L.tocsc()
    return lambda: sparse.linalg.eigsh(laplacian, k, sigma=-1e-6)


def kron(rows: Rows, keep: np.ndarray) -> Call:
    laplacian = _graph(rows).L

    def call() -> float:
        return float(reduction.kron_reduction(laplacian, keep).diagonal().sum())

    return call


def neighbors(points: np.ndarray, k: int) -> Call:
    return lambda: graphs.NNGraph(points, k=k, center=False, rescale=False).n_edges


def sklearn_neighbors(points: np.ndarray, k: int) -> Call:
    def call() -> int:
        directed = kneighbors_graph(points, k, n_jobs=-1)
        return int(directed.maximum(directed.T).nnz // 2)

    return call


def impute(rows: Rows, table: np.ndarray) -> Call:
    graph = _graph(rows)
    return lambda: np.stack(
        [learning.regression_tikhonov(graph, row, ~np.isnan(row), tau=0) for row in table]
    )


def spectral_clusters(rows: Rows, k: int, solver: str, assign: str, seed: int) -> Call:
    model = SpectralClustering(
        k,
        affinity="precomputed",
        eigen_solver=solver,
        assign_labels=assign,
        random_state=seed,
        n_jobs=-1,
    )
    weights = _weights(rows)
    return lambda: model.fit_predict(weights)


def stag_clusters(rows: Rows, k: int) -> Call:
    import stag.cluster
    import stag.graph

    graph = stag.graph.Graph(_weights(rows).tocsc())
    return lambda: np.asarray(stag.cluster.spectral_cluster(graph, k))


def leiden_clusters(rows: Rows) -> Call:
    import igraph

    upper = sparse.triu(_weights(rows))
    graph = igraph.Graph(upper.shape[0], np.c_[upper.row, upper.col])
    return lambda: np.array(graph.community_leiden("modularity").membership)


def read_edges(file: Any, renumber: bool) -> Call:
    def call() -> int:
        table = pd.read_csv(file)
        ends = table[["source", "target"]].to_numpy().T.ravel()
        ends = (pd.factorize(ends)[0] if renumber else ends).reshape(2, -1)
        weights = table["weight"].to_numpy() if "weight" in table else np.ones(len(table))
        half = sparse.csr_array((weights, tuple(ends)), shape=(ends.max() + 1,) * 2)
        return int((half + half.T).nnz // 2)

    return call


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    (arguments,) = pickle.load(sys.stdin.buffer)
    pickle.dump(timed_after_set_up(globals()[sys.argv[1]], *arguments), sys.stdout.buffer)
