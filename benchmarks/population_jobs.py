"""Means and regressions."""

import json
import subprocess
import sys
from collections.abc import Iterator

import graphmetry as gm
import numpy as np
from graphmetry import FrechetMean, GraphRegression
from harness import Context, Row, Runs, timed


def _mean(graphs: np.ndarray, seed: int) -> FrechetMean:
    return FrechetMean(random_state=seed).fit(graphs)


def _regression(covariates: np.ndarray, graphs: np.ndarray, seed: int) -> GraphRegression:
    return GraphRegression(random_state=seed).fit(covariates, graphs)


def _beside_geomstats(job: str, ours: Runs, theirs: Runs, planted: float | None = None) -> Row:
    def quality(losses: list[float]) -> str:
        loss = np.median(losses)
        return f"loss {loss:.5g}" if planted is None else f"{loss / planted:.3f} of planted loss"

    converged = sum(model.converged_ for model in ours.results)
    note = "" if converged == len(ours.results) else f"; only {converged} converged"
    losses = [getattr(model, "loss_", model.variance_) for model in ours.results]
    return Row(
        job,
        ours.median,
        quality(losses) + note,
        "geomstats",
        theirs.median,
        quality(theirs.results),
    )


def mean(context: Context) -> Iterator[Row]:
    for name, file in [
        ("Football", "football/football_ppn"),
        ("Mammals", "mammals/mammals_grooming"),
    ]:
        graphs = np.load(context.data(f"{file}.npy"))
        calls = [(graphs, seed) for seed in context.seeds(10)]
        yield _beside_geomstats(
            f"{name} mean", timed(_mean, calls), context.peer("geomstats_mean", calls)
        )


def regression(context: Context) -> Iterator[Row]:
    files = [context.data(f"football/football_{part}.npy") for part in ("scores", "ppn")]
    calls = [(*map(np.load, files), seed) for seed in context.seeds(10)]
    yield _beside_geomstats(
        "Football regression",
        timed(_regression, calls),
        context.peer("geomstats_regression", calls),
    )

    def command(seed: int) -> float:
        arguments = ["regress", files[1], "--covariates", files[0], "--json", f"--seed={seed}"]
        return json.loads(
            subprocess.check_output([sys.executable, "-m", "graphmetry", *arguments])
        )["loss"]

    runs = timed(command, [(seed,) for seed in context.seeds(10)])
    yield Row("The same as a whole command", runs.median, f"loss {np.median(runs.results):.5g}")


def planted(context: Context) -> Iterator[Row]:
    for nodes in (10, 30, 100):
        for noise in (0.3, 0.6):
            sample = gm.simulate.planted_population(
                200, nodes, noise=noise, random_state=context.seed
            )
            calls = [(sample.graphs, seed) for seed in context.seeds(3)]
            yield _beside_geomstats(
                f"Planted mean, 200 graphs of {nodes} nodes, noise {noise}",
                timed(_mean, calls),
                context.peer("geomstats_mean", calls[:1]),
                planted=sample.aligned.var(axis=0).sum(),
            )


def threads(context: Context) -> Iterator[Row]:
    graphs = gm.simulate.planted_population(10_000, 11, noise=0.6, random_state=context.seed).graphs

    def on(count: int) -> FrechetMean:
        gm.set_num_threads(count)
        return _mean(graphs, context.seed)

    runs = timed(on, [(1,), (2,)] * 5)
    gm.set_num_threads(0)
    same = all(np.array_equal(model.mean_, runs.results[0].mean_) for model in runs.results)
    one, two = (float(np.median(runs.seconds[first::2])) for first in (0, 1))
    quality = "the same bits" if same else "DIFFERENT"
    yield Row("Mean of 10,000 graphs of 11 nodes, 2 threads", two, quality, "1 thread", one)


def labelled(context: Context) -> Iterator[Row]:
    rng = np.random.default_rng(context.seed)
    for count, nodes, columns in [(1000, 100, 3), (1000, 100, 30), (20_000, 11, 3)]:
        calls = [(rng.normal(size=(count, columns)), rng.random((count, nodes, nodes)))] * 5
        ours = timed(
            lambda x, graphs: GraphRegression(matcher="identity").fit(x, graphs).loss_, calls
        )
        theirs = context.peer("numpy_regression", calls)
        yield Row(
            f"Labelled regression, {count:,} graphs of {nodes} nodes, {columns} covariates",
            ours.median,
            f"loss {ours.results[0]:.5g}",
            "NumPy",
            theirs.median,
            f"loss {theirs.results[0]:.5g}",
        )


def _labelled_samples(context: Context) -> Iterator[tuple[str, np.ndarray]]:
    """Four groups whose means differ by a third of the noise."""
    rng = np.random.default_rng(context.seed)
    for count, nodes in [(32, 332), (1000, 100), (3000, 60), (20_000, 11)]:
        means = rng.normal(0, 0.3, (4, nodes, nodes))
        graphs = means[rng.integers(4, size=count)] + rng.normal(size=(count, nodes, nodes))
        yield f"{count:,} labelled graphs of {nodes} nodes", graphs


def components(context: Context) -> Iterator[Row]:
    graphs = np.load(context.data("football/football_ppn.npy"))
    calls = [(graphs, seed) for seed in context.seeds(10)]
    ours = timed(lambda x, seed: gm.GeodesicPCA(1, random_state=seed).fit(x), calls)
    theirs = context.peer("geomstats_component", calls)
    yield _beside_geomstats("Football, first component", ours, theirs)
    for name, graphs in _labelled_samples(context):
        calls = [(graphs, 3, seed) for seed in context.seeds(3)]
        ours = timed(lambda x, count, _: gm.GeodesicPCA(count, matcher="identity").fit(x), calls)
        theirs = context.peer("sklearn_components", calls)
        yield Row(
            f"3 components of {name}",
            ours.median,
            f"explain {ours.results[0].explained_variance_ratio_.sum():.3%}",
            "scikit-learn",
            theirs.median,
            f"explain {theirs.results[0]:.3%}",
        )


def kmeans(context: Context) -> Iterator[Row]:
    parts = [
        gm.simulate.planted_population(50, 30, noise=0.6, random_state=seed)
        for seed in context.seeds(4)
    ]
    graphs = np.concatenate([part.graphs for part in parts])
    runs = timed(
        lambda seed: gm.GraphKMeans(4, random_state=seed).fit(graphs).loss_,
        [(seed,) for seed in context.seeds(3)],
    )
    truth = np.mean([part.aligned.var(axis=0).sum() for part in parts])
    yield Row(
        "4 planted clusters, 200 graphs of 30 nodes",
        runs.median,
        f"{np.median(runs.results) / truth:.3f} of planted loss",
    )
    for name, graphs in _labelled_samples(context):
        calls = [(graphs, 4, seed) for seed in context.seeds(5)]
        ours = timed(
            lambda x, count, seed: (
                gm.GraphKMeans(count, matcher="identity", random_state=seed).fit(x).loss_
            ),
            calls,
        )
        theirs = context.peer("sklearn_kmeans", calls)
        yield Row(
            f"4 clusters of {name}",
            ours.median,
            f"loss {np.mean(ours.results):.6g}",
            "scikit-learn",
            theirs.median,
            f"loss {np.mean(theirs.results):.6g}",
        )


JOBS = {
    job.__name__: job for job in (mean, regression, planted, threads, labelled, components, kmeans)
}
