"""Random sampling, reconstruction and sensor placement: whether they keep their promises."""

import warnings
from collections.abc import Iterator
from functools import partial

import graphmetry as gm
import numpy as np
import pandas as pd
from harness import Context, Row, timed
from signal_jobs import minnesota

K = 10


def _graphs(context: Context) -> Iterator[tuple[str, gm.Graph]]:
    yield "Minnesota", minnesota(context)
    yield "Bunny", gm.Graph.from_edges(pd.read_csv(context.data("bunny/edges.csv")))
    sizes = [13, *[110] * 9]
    yield (
        "One small community",
        gm.simulate.block_model(sizes, 0.5, 0.002, random_state=context.seed)[0],
    )


def _distortion(basis: np.ndarray, shares: np.ndarray, nodes: np.ndarray) -> float:
    rows = basis[nodes] / np.sqrt(len(nodes) * shares[nodes, None])
    return float(np.abs(np.linalg.eigvalsh(rows.T @ rows) - 1).max())


def sampling(context: Context) -> Iterator[Row]:
    rng = np.random.default_rng(context.seed)
    for name, graph in _graphs(context):
        values, vectors = gm.eigenpairs(graph, K + 1)
        basis, exact = vectors[:, :K], gm.sampling_distribution(graph, K, method="exact")
        estimate = partial(gm.sampling_distribution, graph, K, method="estimated")
        runs = timed(
            lambda seed, estimate=estimate: estimate(random_state=seed),
            [(seed,) for seed in context.seeds(10)],
        )
        gaps = [np.abs(shares - exact).sum() / 2 for shares in runs.results]
        yield Row(
            f"{name}: estimated distribution",
            runs.median,
            f"total variation {np.median(gaps):.3f}, at most {max(gaps):.3f}",
        )

        shares = runs.results[0]
        m = gm.samples_needed(K, 0.5, 0.05, coherence=gm.coherence(graph, K, shares))
        runs = timed(
            lambda seed, g=graph, m=m, p=shares: gm.sample_nodes(g, m, p, random_state=seed),
            [(seed,) for seed in context.seeds(1000)],
        )
        distortions = np.array([_distortion(basis, shares, nodes) for nodes in runs.results])
        yield Row(
            f"{name}: {m:,} draws",
            runs.median,
            f"within δ = 0.5 in {(distortions <= 0.5).mean():.1%} of a promised 95%",
        )

        nodes, signals = runs.results[0], basis @ rng.normal(size=(K, 8))
        worst = 0.0
        for power in (1, 2, 4):
            ratio, largest = (
                (values[K - 1] / values[K]) ** (power / 2),
                np.sqrt(np.bincount(nodes, 1 / shares[nodes]).max()),
            )
            for gamma in (1e-3, 1, 1e2):
                found = gm.reconstruct(
                    graph, nodes, signals[nodes], distribution=shares, penalty=power, gamma=gamma
                )
                bound = ratio + (
                    largest * ratio + np.sqrt(gamma * values[K - 1] ** power)
                ) / np.sqrt(m * (1 - distortions[0]))
                worst = max(
                    worst,
                    (
                        np.linalg.norm(found - signals, axis=0) / np.linalg.norm(signals, axis=0)
                    ).max()
                    / bound,
                )
        noisy = signals[nodes] + 0.1 * signals.std() * rng.normal(size=(m, 8))
        runs = timed(partial(gm.reconstruct, distribution=shares), [(graph, nodes, noisy)] * 3)
        error = np.linalg.norm(runs.results[0] - signals) / np.linalg.norm(signals)
        yield Row(
            f"{name}: efficient decoder",
            runs.median,
            f"error {error:.1%} at 10% noise; without noise at most {worst:.2f} of the bound",
        )


def _networks(context: Context) -> Iterator[tuple[str, gm.Graph, np.ndarray]]:
    stations = pd.read_csv(context.data("molene/stations.csv"))[["latitude", "longitude"]]
    readings = pd.read_csv(context.data("molene/temperature.csv"), index_col=0).to_numpy()
    yield "Molene", gm.knn_graph(stations, 5, latlon=True), readings.T
    graph = gm.Graph(np.loadtxt(context.data("los_loop/los_adj.csv"), delimiter=","))
    main = graph.components == np.bincount(graph.components).argmax()
    speeds = pd.read_csv(context.data("los_loop/los_speed.csv")).to_numpy().T
    yield "Los-loop", gm.Graph(graph.weights[main][:, main]), speeds[main]


def _error(graph: gm.Graph, readings: np.ndarray, nodes: np.ndarray) -> float:
    known = np.full_like(readings, np.nan)
    known[nodes] = readings[nodes]
    return float(np.sqrt(np.mean((gm.interpolate(graph, known) - readings)[np.isnan(known)] ** 2)))


def sensors(context: Context) -> Iterator[Row]:
    for name, graph, readings in _networks(context):
        earlier, later = np.array_split(readings, 2, axis=1)
        for m in (graph.n_nodes // 10, graph.n_nodes // 5, graph.n_nodes // 3):
            draws = (
                gm.sample_nodes(graph, m, replace=False, random_state=s) for s in context.seeds(200)
            )
            others = np.array([_error(graph, later, nodes) for nodes in draws])
            for how, past in (("by the graph", None), ("by earlier readings", earlier.T)):
                runs = timed(partial(gm.place_sensors, readings=past), [(graph, m)] * 3)
                own = _error(graph, later, runs.results[0])
                yield Row(
                    f"{name}, {m} sensors {how}",
                    runs.median,
                    f"RMSE {own:.3g}; at random {np.median(others):.3g}; beats "
                    f"{(own < others).mean():.0%}",
                )
    for name, graph in [
        ("Minnesota", minnesota(context)),
        ("100,000 points", gm.simulate.sensor(100_000, random_state=context.seed)),
    ]:
        with warnings.catch_warnings(action="ignore"):
            runs = timed(partial(gm.place_sensors, full_output=True), [(graph, 30)])
        yield Row(
            f"{name}, 30 sensors", runs.median, f"expected error {runs.results[0].errors[-1]:.3g}"
        )


JOBS = {job.__name__: job for job in (sampling, sensors)}
