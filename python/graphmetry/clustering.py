"""Communities of a graph. The estimator is `SpectralClustering`."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Integers
from ._labels import is_table
from ._options import Seed, fill, seed_of
from ._progress import Progress, reporting
from ._signals import Signals, series_of
from .graph import Graph, as_graph

__all__ = ["PartitionQuality", "partition_quality", "suggest_n_clusters"]

DEFAULT = _core.ClusteringOptions()


@dataclass
class ClusteringFit:
    labels: Integers
    n_clusters: int
    modularity: float
    normalized_cut: float
    method: str
    regularization: float
    node_names: list[Hashable] | None


def cluster(
    graph: Graph, n_clusters: int | str, progress: Progress, **options: Any
) -> ClusteringFit:
    settings = fill(_core.ClusteringOptions(), **options)
    if isinstance(n_clusters, str) and n_clusters == "auto":
        n_clusters = suggest_n_clusters(
            graph, random_state=settings.random_state, progress=progress
        )
    fill(settings, n_clusters=n_clusters)
    with reporting(progress) as report:
        result = _core.spectral_clustering(graph._core, settings, report)
    return ClusteringFit(
        labels=result.labels.astype(np.int64),
        n_clusters=settings.n_clusters,
        modularity=result.modularity,
        normalized_cut=result.normalized_cut,
        method=result.method,
        regularization=result.regularization,
        node_names=None if graph.node_names is None else list(graph.node_names),
    )


def suggest_n_clusters(
    graph: Graph, *, random_state: Seed = DEFAULT.random_state, progress: Progress = False
) -> int:
    """The number of eigenvalues before the clearest gap in the spectrum.

    Above about 40 it is an estimate, within a few percent. A graph without clear communities has no
    clear gap, and the number then means little.
    """
    with reporting(progress) as report:
        return _core.suggest_n_clusters(as_graph(graph)._core, seed_of(random_state), report)


class PartitionQuality(NamedTuple):
    normalized_cut: float
    """The sum over the clusters of the share of their weight that leaves them; lower is better."""
    modularity: float
    """The share of the weight within clusters, beyond what the degrees would give by chance."""


def label_codes(graph: Graph, labels: Any) -> tuple[Any, Any]:
    """Each node's number among the sorted labels, and those."""
    import pandas as pd

    labels = getattr(labels, "labels_", labels)
    if isinstance(labels, list | tuple) and labels and isinstance(labels[0], Set):
        members = [(node, number) for number, nodes in enumerate(labels) for node in nodes]
        if len(labels := dict(members)) < len(members):
            raise ValueError("a node is in several of the sets")
    labels = series_of(labels) if isinstance(labels, Mapping) else labels
    codes, levels = pd.factorize(labels if is_table(labels) else np.asarray(labels), sort=True)
    given = pd.Series(codes, labels.index) if is_table(labels) else codes
    ordered = Signals(graph, given, "the labels").matrix
    if ordered.shape != (graph.n_nodes, 1) or not (ordered >= 0).all():
        raise ValueError(f"there must be a label for each of the {graph.n_nodes} nodes")
    return ordered[:, 0].astype(np.int32), levels


def partition_quality(graph: Graph, labels: Any) -> PartitionQuality:
    """Of a label for each node, a list of sets of nodes or a fitted model. Loops are left out."""
    graph = as_graph(graph)
    found = _core.partition_quality(graph._core, label_codes(graph, labels)[0])
    return PartitionQuality(found.normalized_cut, found.modularity)
