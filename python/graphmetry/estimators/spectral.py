"""Spectral clustering of one graph, or of points."""

from __future__ import annotations

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.metrics import pairwise_kernels
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import validate_data

from .. import _core
from .._arrays import check_memory, is_networkx, is_sparse
from .._labels import is_table
from .._options import Seed, whole
from .._progress import Progress
from ..clustering import DEFAULT, ClusteringFit, cluster
from ..graph import Graph
from ..neighbors import NEIGHBORS, knn_graph
from .base import Estimator

_UNDERFLOW = 1e-100


class SpectralClustering(ClusterMixin, Estimator):
    """Clusters of a graph's nodes, or of points. It takes the place of scikit-learn's.

    Parameters
    ----------
    n_clusters
        A number, or "auto" for that of `suggest_n_clusters`.
    method
        "exact" uses eigenvectors, and "compressive" filtered random signals, whose cost hardly
        grows with the clusters. "auto" is exact for few clusters or a small graph. "published" is
        compressive spectral clustering with its authors' settings and decoder.
    regularization
        The multiple of the mean degree that is added to each degree. By default a few are tried if
        the degrees are uneven, and the modularity decides.
    refine
        Whether nodes finally move to the cluster that their edges favour.
    affinity
        "auto" takes a `Graph`, a NetworkX graph, a square sparse matrix or a symmetric array as a
        graph, and anything else as points. "precomputed" is always a graph, and "nearest_neighbors"
        always points. scikit-learn's other choices work too; its kernels make a dense graph.
    n_neighbors, gamma, degree, coef0, kernel_params
        Of those affinities.
    n_components, n_init, eigen_tol
        The eigenvectors or random signals, the most starts of k-means, and the relative residual.
    eigen_solver, assign_labels, n_jobs, verbose
        Accepted, without effect.

    Attributes
    ----------
    labels_
        For each node, in the order of `node_names_` if it has names. Isolated nodes and tiny
        components, which no edge ties to a cluster, are -1.
    modularity_, normalized_cut_
        See `partition_quality`.
    n_clusters_, method_, regularization_
        What was used.
    graph_, affinity_matrix_
        The graph that was clustered, and its weights.
    """

    _FIT = ClusteringFit

    def __init__(
        self,
        n_clusters: int | str = DEFAULT.n_clusters,
        *,
        method: str = DEFAULT.method,
        regularization: float | None = None,
        refine: bool = DEFAULT.refine,
        affinity: Any = "auto",
        n_neighbors: int = NEIGHBORS,
        gamma: float = 1.0,
        degree: float = 3,
        coef0: float = 1,
        kernel_params: dict[str, Any] | None = None,
        n_components: int | None = None,
        n_init: int = DEFAULT.n_init,
        eigen_tol: float | str = "auto",
        random_state: Seed = DEFAULT.random_state,
        eigen_solver: str | None = None,
        assign_labels: str = "kmeans",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.regularization = regularization
        self.refine = refine
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.n_components = n_components
        self.n_init = n_init
        self.eigen_tol = eigen_tol
        self.random_state = random_state
        self.eigen_solver = eigen_solver
        self.assign_labels = assign_labels
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, *, progress: Progress = False) -> Self:
        names = ("method", "regularization", "refine", "n_components", "n_init", "random_state")
        options = {name: getattr(self, name) for name in names}
        if self.eigen_tol not in ("auto", 0):
            options["tol"] = self.eigen_tol
        graph = self._graph_of(X)
        return self._adopt(
            vars(cluster(graph, self.n_clusters, progress, **options)) | {"graph": graph}
        )

    @property
    def affinity_matrix_(self) -> Any:
        return self.graph_.weights

    def _graph_of(self, data: Any) -> Graph:
        if isinstance(data, Graph) or is_networkx(data):
            return data if isinstance(data, Graph) else Graph(data)
        checked = validate_data(
            self, data, accept_sparse="csr", dtype=np.float64, ensure_min_samples=2
        )
        rows = checked.shape[0]
        # As in scikit-learn, a table whose headings are no names goes by position.
        named = is_table(data) and data.index.is_unique
        matrix = data if named and set(data.index) == set(data.columns) else checked
        if self.affinity == "precomputed":
            graph = Graph(matrix)
            if graph.is_directed:
                warnings.warn(
                    "the affinities are not symmetric; both directions are averaged", stacklevel=3
                )
            return Graph(graph, symmetrize="average") if graph.is_directed else graph
        if (
            self.affinity == "auto"
            and checked.shape[1] == rows
            and (is_sparse(checked) or np.allclose(checked, checked.T, 1e-6, 0))
        ):
            return Graph(matrix)
        if self.affinity in ("auto", "nearest_neighbors") and not is_sparse(checked):
            return knn_graph(data if named else checked, self._neighbors(checked), weights="shared")
        if self.affinity in ("auto", "nearest_neighbors", "precomputed_nearest_neighbors"):
            metric = "precomputed" if self.affinity.startswith("pre") else "euclidean"
            search = NearestNeighbors(n_neighbors=self._neighbors(checked) + 1, metric=metric)
            return Graph(search.fit(checked).kneighbors_graph(checked), symmetrize="average")
        check_memory(32 * rows**2, f"a kernel of {rows:,} points")
        own = (
            {}
            if callable(self.affinity)
            else {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        )
        kernel = pairwise_kernels(
            checked, metric=self.affinity, filter_params=True, **(self.kernel_params or {}) | own
        )
        return Graph(np.where(np.abs(kernel) < _UNDERFLOW * np.abs(kernel).max(), 0, kernel))

    def _neighbors(self, points: Any) -> int:
        """Apart from the point itself, which scikit-learn counts."""
        rows = points.shape[0]
        count = int(np.clip(whole(self.n_neighbors, "n_neighbors") - 1, -1, rows - 1))
        if self.affinity != "auto" or is_sparse(points):
            return count
        known = isinstance(self.n_clusters, Integral) and 0 < self.n_clusters <= rows
        return _core.neighbors_for_clustering(
            np.ascontiguousarray(points), count, int(self.n_clusters) if known else None
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.affinity in ("precomputed", "precomputed_nearest_neighbors")
        return tags
