"""Graph networks and kernel filters."""

from collections.abc import Iterator
from typing import Any

import graphmetry as gm
import numpy as np
import pandas as pd
import scipy.io
from graphmetry import (
    GraphClassifier,
    KernelClassifier,
    KernelClustering,
    KernelFilter,
    NodeClassifier,
)
from harness import Context, Row, Runs, in_own_process, timed
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import StratifiedKFold

PEER = "PyTorch Geometric"
HEAT = 3.0


def _peer(context: Context, function: str, *arguments: Any) -> Runs:
    return context.peer(function, [arguments], "learning_peers.py")


def _nodes_row(
    context: Context,
    job: str,
    data: tuple[Any, ...],
    settings: dict[str, Any],
    seeds: range,
    peers_seeds: int,
) -> Row:
    graph, features, truth, trained, tested = data
    labels = np.where(trained, truth, -1)

    def run(seed: int) -> Any:
        return (
            NodeClassifier(**settings, random_state=seed)
            .fit(graph, features, labels)
            .predict(graph, features)
        )

    def accuracy(results: list[Any]) -> str:
        shares = [np.mean((found == truth)[tested]) for found in results]
        return f"{np.mean(shares):.1%}" + f" over {len(shares)} seeds" * (len(shares) > 1)

    ours = timed(run, [(seed,) for seed in seeds])
    used = (
        NodeClassifier(**settings | {"max_epochs": 1})
        .fit(graph, features, labels)
        .network_["options"]
    )
    used |= {"hidden": used["hidden"][0], "max_epochs": NodeClassifier(**settings).max_epochs}
    theirs = _peer(
        context, "node_network", graph.edges, features, labels, used, list(seeds[:peers_seeds])
    )
    return Row(
        job,
        ours.median,
        accuracy(ours.results),
        PEER,
        theirs.median / peers_seeds,
        accuracy(theirs.results[0]),
    )


def citations(context: Context) -> Iterator[Row]:
    for name in ("cora", "citeseer"):
        folder = context.data(name)
        truth, split = (
            pd.read_csv(folder / f"{part}.csv").iloc[:, 1].to_numpy()
            for part in ("labels", "split")
        )
        edges = pd.read_csv(folder / "edges.csv").to_numpy()
        graph = gm.Graph.from_edges(edges, nodes=len(truth))
        data = (
            graph,
            scipy.io.mmread(folder / "features.mtx", spmatrix=False).tocsr(),
            truth,
            split == "train",
            split == "test",
        )
        for job, settings, peers_seeds in [
            ("GCN", {}, 20),
            ("GCN with the published settings", {"hidden": 16, "dropout": 0.5}, 20),
            ("Chebyshev", {"layer": "cheb"}, 1),
        ]:
            yield _nodes_row(
                context, f"{name.title()}, {job}", data, settings, context.seeds(20), peers_seeds
            )


def large_network(context: Context) -> Iterator[Row]:
    """Half of the nodes are labelled, so that every node is within reach."""
    random = np.random.default_rng(context.seed)
    graph, truth = gm.simulate.block_model(
        [20_000] * 10, 6 / 20_000, 4 / 180_000, random_state=context.seed
    )
    features = 0.12 * random.normal(size=(10, 64))[truth] + random.normal(size=(200_000, 64))
    trained = random.random(200_000) < 0.5
    data = graph, features, truth, trained, ~trained
    yield _nodes_row(context, "200,000 nodes, 64 features, GCN", data, {}, context.seeds(1), 1)


def molecules_and_letters(context: Context) -> Iterator[Row]:
    for name, splits in (("MUTAG", 10), ("Letter-high", 5)):
        graphs = gm.read_population(context.data(name))
        labels = graphs.covariates["label"].cat.codes.to_numpy().astype(int)
        folds = list(
            StratifiedKFold(splits, shuffle=True, random_state=context.seed).split(labels, labels)
        )
        model = GraphClassifier(random_state=context.seed)
        ours = timed(
            lambda rows, held, m=model, g=graphs, y=labels: m.fit(g[rows], y[rows]).predict(
                g[held]
            ),
            folds,
        )
        truth = np.concatenate([labels[held] for _, held in folds])
        theirs = _peer(
            context,
            "graph_network",
            graphs.edges,
            graphs.node_attributes,
            labels,
            folds,
            model.get_params(),
        )
        own, other = (
            f"{np.mean(np.concatenate(found) == truth):.1%}"
            for found in (ours.results, theirs.results[0])
        )
        yield Row(
            f"{name}, message passing, a fold of {splits}",
            ours.median,
            own,
            PEER,
            theirs.median / splits,
            other,
        )


def cloud(count: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points in 10 dimensions, a smooth signal on them, and that with noise."""
    random = np.random.default_rng(seed)
    points = random.normal(size=(count, 10))
    smooth = np.sin(points[:, 0]) + points[:, 1] / 2
    return points, smooth, smooth + random.normal(size=count)


def heat_filter(bandwidth: float, **options: Any) -> KernelFilter:
    return KernelFilter(gm.filters.heat(HEAT), bandwidth=bandwidth, **options)


def million_points(context: Context) -> Iterator[Row]:
    for sketch, count in [("fourier", 100_000), ("fourier", 1_000_000), ("landmarks", 1_000_000)]:
        seconds, correlation, memory = in_own_process(
            "learning_jobs",
            f"points, smooth, signal = cloud({count}, {context.seed})",
            f"heat_filter(3.0, sketch={sketch!r}).fit_predict(points, signal)",
            "np.corrcoef(found, smooth)[0, 1]",
        )
        row = Row(
            f"Heat filter, {count:,} points, `{sketch}`",
            seconds,
            f"correlation {correlation:.3f}, {memory:.2f} GB",
        )
        if sketch == "fourier":
            points, smooth, signal = cloud(count, context.seed)
            theirs = _peer(context, "sampled_filter", points, signal, 3.0, HEAT, 512, context.seed)
            row.peer, row.peer_seconds = "`RBFSampler` and NumPy", theirs.median
            row.peer_quality = f"correlation {np.corrcoef(theirs.results[0], smooth)[0, 1]:.3f}"
        yield row


def sketch_errors(context: Context) -> Iterator[Row]:
    """Against the exact kernel's heat filter."""
    points, _, signal = cloud(4000, context.seed)
    for dimensions, bandwidth in ((2, 0.3), (10, 2.0)):
        kernel = np.exp(-cdist(*[points[:, :dimensions]] * 2, "sqeuclidean") / (2 * bandwidth**2))
        roots = np.sqrt(kernel.sum(axis=1))
        values, vectors = np.linalg.eigh(kernel / roots / roots[:, None])
        exact = vectors @ (np.exp(-HEAT * (1 - values)) * ((roots * signal) @ vectors)) / roots
        for sketch in ("fourier", "landmarks"):
            models = [
                heat_filter(bandwidth, sketch=sketch, n_features=count, random_state=context.seed)
                for count in (128, 512, 2048)
            ]
            runs = timed(
                KernelFilter.fit_predict,
                [(model, points[:, :dimensions], signal) for model in models],
            )
            errors = ", ".join(
                f"{np.linalg.norm(found - exact) / np.linalg.norm(exact):.2g}"
                for found in runs.results
            )
            yield Row(
                f"4,000 points in {dimensions} dimensions, bandwidth {bandwidth}, `{sketch}`",
                runs.seconds[1],
                f"error {errors} with 128, 512, 2,048 features",
            )


def few_labels(context: Context) -> Iterator[Row]:
    random = np.random.default_rng(context.seed)
    digits, moons = (
        load_digits(return_X_y=True),
        make_moons(100_000, noise=0.08, random_state=context.seed),
    )
    for name, (points, truth), each, repeats in [
        ("Digits", digits, 1, 20),
        ("Digits", digits, 5, 20),
        ("Digits", digits, 20, 20),
        ("100,000 points in two moons", moons, 1, 2),
    ]:
        labelings = [np.full(len(truth), -1) for _ in range(repeats)]
        for labels in labelings:
            for label in set(truth):
                labels[random.choice(np.flatnonzero(truth == label), each, replace=False)] = label
        ours = timed(
            lambda y, x=points: KernelClassifier().fit(x, y).transduction_,
            [(y,) for y in labelings],
        )
        tuned = {"alpha": 0.99, "n_neighbors": 10, "max_iter": 1000}
        for peer, options in (("`LabelSpreading`, neighbours", {}), ("The same, tuned", tuned)):
            theirs = _peer(context, "label_spreading", points, labelings, options)
            own, other = (
                f"{np.mean((np.array(found) == truth)[np.array(labelings) < 0]):.1%}"
                for found in (ours.results, theirs.results[0])
            )
            yield Row(
                f"{name}, {each} of each class labelled",
                ours.median,
                own,
                peer,
                theirs.median / repeats,
                other,
            )
    points, truth = moons
    ours = timed(KernelClustering(2).fit_predict, [(points,)] * 3)
    theirs = _peer(context, "point_clusters", points, 2, context.seed)
    own, other = (
        f"index {adjusted_rand_score(truth, runs.results[0]):.3f}" for runs in (ours, theirs)
    )
    yield Row("Clusters of those moons", ours.median, own, "scikit-learn", theirs.median, other)


JOBS = {
    "citations": citations,
    "large-network": large_network,
    "graph-networks": molecules_and_letters,
    "million-points": million_points,
    "sketch-errors": sketch_errors,
    "few-labels": few_labels,
}
