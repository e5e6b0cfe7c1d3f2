"""Spectral clustering."""

from collections.abc import Iterator

import graphmetry as gm
import networkx as nx
import numpy as np
import pandas as pd
from graphmetry import SpectralClustering
from harness import Context, Row, Runs, in_own_process, timed
from signal_jobs import dblp, peer_on
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

DEGREE = 16


def block_model(sizes: np.ndarray, difficulty: float, seed: int) -> tuple[gm.Graph, np.ndarray]:
    """`difficulty` is the share of the detectability limit, which is that of equal blocks."""
    k, nodes = len(sizes), sizes.sum()
    ratio = difficulty * (DEGREE - DEGREE**0.5) / (DEGREE + (k - 1) * DEGREE**0.5)
    inside = DEGREE / (1 + (k - 1) * ratio)
    chances = np.full((k, k), ratio * inside * k / nodes)
    np.fill_diagonal(chances, inside / sizes)
    return gm.simulate.block_model(sizes, chances, random_state=seed)


def _ours(graph: gm.Graph, k: int, seeds: range, method: str = "auto") -> Runs:
    """From the weights, so that nothing is left from an earlier call."""
    weights = graph.weights
    return timed(
        lambda seed: SpectralClustering(k, method=method, random_state=seed).fit_predict(weights),
        [(seed,) for seed in seeds],
    )


def _quality(graph: gm.Graph, truth: np.ndarray | None, runs: Runs) -> str:
    modularity = np.median(
        [gm.partition_quality(graph, labels).modularity for labels in runs.results]
    )
    if truth is None:
        return f"modularity {modularity:.3f}, {len(set(runs.results[0]))} clusters"
    index = np.median([adjusted_rand_score(truth, labels) for labels in runs.results])
    return f"index {index:.3f}, modularity {modularity:.3f}"


def _row(
    job: str,
    graph: gm.Graph,
    truth: np.ndarray | None,
    ours: Runs,
    peer: str = "",
    theirs: Runs | None = None,
) -> Row:
    beside = (peer, theirs.median, _quality(graph, truth, theirs)) if theirs else ()
    return Row(job, ours.median, _quality(graph, truth, ours), *beside)


def blocks(context: Context) -> Iterator[Row]:
    equal = np.full(100, 1000)
    graph, truth = block_model(equal, 0.25, context.seed)
    ours = _ours(graph, 100, context.seeds(5))
    for peer, *call in [
        ("scikit-learn", "spectral_clusters", 100, "lobpcg", "cluster_qr", context.seed),
        ("stag", "stag_clusters", 100),
        ("Leiden", "leiden_clusters"),
    ]:
        yield _row(
            "Block model, 100,000 nodes, k = 100",
            graph,
            truth,
            ours,
            peer,
            peer_on(context, call[0], graph, *call[1:]),
        )
    for method in ("exact", "published"):
        yield _row(
            f"The same, `{method}`", graph, truth, _ours(graph, 100, context.seeds(1), method)
        )
    unequal = np.geomspace(200, 3000, 100).astype(int)
    cases = [(f"At {share} of the detectability limit", equal, share) for share in (0.5, 0.75, 0.9)]
    for job, sizes, share in [*cases, ("Blocks of 200 to 3,000 nodes", unequal, 0.25)]:
        graph, truth = block_model(sizes, share, context.seed)
        yield _row(
            job,
            graph,
            truth,
            _ours(graph, 100, context.seeds(1)),
            "Leiden",
            peer_on(context, "leiden_clusters", graph),
        )


def million_blocks(context: Context) -> Iterator[Row]:
    seconds, index, memory = in_own_process(
        "clustering_jobs",
        f"graph, truth = block_model(np.full(200, 5000), 0.25, {context.seed})",
        "SpectralClustering(200).fit_predict(graph)",
        "adjusted_rand_score(truth, found)",
    )
    yield Row(
        "Block model, 1,000,000 nodes, k = 200",
        seconds,
        f"index {index:.3f}, peak memory {memory:.2f} GB",
    )
    graph = dblp(context)
    yield _row(
        "com-DBLP, k = 250",
        graph,
        None,
        _ours(graph, 250, context.seeds(1)),
        "Leiden",
        peer_on(context, "leiden_clusters", graph),
    )


def _real_graphs(context: Context) -> Iterator[tuple[str, gm.Graph, np.ndarray]]:
    def simple(network: nx.Graph, labels: dict[int, object]) -> tuple[gm.Graph, np.ndarray]:
        network = nx.Graph(network)
        network.remove_edges_from(list(nx.selfloop_edges(network)))
        nodes = sorted(max(nx.connected_components(network), key=len))
        return gm.Graph(nx.to_scipy_sparse_array(network, nodes)), np.array(
            [labels[node] for node in nodes]
        )

    for name, file in [
        ("Political blogs", "polblogs/polblogs.gml"),
        ("College football", "college_football/football.gml"),
    ]:
        network = nx.read_gml(context.data(file), label="id")
        yield name, *simple(network, dict(network.nodes(data="value")))
    edges, labels = (
        np.loadtxt(context.data(f"email_eu_core/email-Eu-core{part}.txt"), int)
        for part in ("", "-department-labels")
    )
    yield "E-mail", *simple(nx.Graph(edges.tolist()), dict(labels))
    edges, labels = (
        pd.read_csv(context.data(f"facebook_pages/{part}.csv")).to_numpy()
        for part in ("edges", "target")
    )
    yield "Facebook pages", *simple(nx.Graph(edges.tolist()), dict(labels))
    points, digits = load_digits(return_X_y=True)
    yield "Digits", gm.knn_graph(points, weights="binary"), digits


def communities(context: Context) -> Iterator[Row]:
    for name, graph, truth in _real_graphs(context):
        k = len(set(truth))
        solver = "lobpcg" if graph.n_nodes > 5000 else "arpack"
        theirs = peer_on(context, "spectral_clusters", graph, k, solver, "cluster_qr", context.seed)
        yield _row(
            f"{name}, k = {k}",
            graph,
            truth,
            _ours(graph, k, context.seeds(5)),
            "scikit-learn",
            theirs,
        )


JOBS = {job.__name__.replace("_", "-"): job for job in (blocks, million_blocks, communities)}
