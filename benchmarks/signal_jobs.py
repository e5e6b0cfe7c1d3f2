"""Filters, solves, spectra, reduction and imputation."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import graphmetry as gm
import numpy as np
import pandas as pd
from harness import Context, Row, Runs, timed, timed_after_set_up

ORDER = 30


def _sensor(context: Context, nodes: int) -> gm.Graph:
    return gm.knn_graph(np.random.default_rng(context.seed).random((nodes, 2)), 10)


def minnesota(context: Context) -> gm.Graph:
    return gm.Graph.from_edges(pd.read_csv(context.data("minnesota/edges.csv")))


def dblp(context: Context) -> gm.Graph:
    file = context.data("com_dblp/com-dblp.ungraph.txt.gz")
    ends = pd.read_csv(file, sep="\t", comment="#", header=None).to_numpy()
    return gm.Graph.from_edges(np.unique(ends, return_inverse=True)[1].reshape(-1, 2))


def _ours(graph: gm.Graph, call: Callable[[gm.Graph], Any]) -> Runs:
    """The set-up is building a new Graph, and what its first call takes beyond the later ones."""
    weights = graph.weights

    def prepare() -> Callable[[], Any]:
        fresh = gm.Graph(weights)
        return lambda: call(fresh)

    runs = timed_after_set_up(prepare)
    runs.set_up += max(runs.seconds[0] - runs.median, 0)
    return runs


def peer_on(context: Context, function: str, graph: gm.Graph, *arguments: Any) -> Runs:
    weights = graph.weights
    rows = (weights.data, weights.indices, weights.indptr)
    return context.peer(function, [(rows, *arguments)], "signal_peers.py")


def _row(
    job: str, ours: Runs, theirs: Runs, quality: Callable[[Any], str], peer: str = "PyGSP"
) -> Row:
    own, other = quality(ours.results[0]), quality(theirs.results[0])
    set_ups = (ours.set_up, theirs.set_up) if ours.set_up else ()
    return Row(job, ours.median, own, peer, theirs.median, other, set_ups)


def _bandwidth() -> float:
    """Bytes a second that all cores reach in adding one large array to another."""
    threads = gm.num_threads()
    pairs = np.ones((threads, 2, 2**26 // threads))
    with ThreadPoolExecutor(threads) as pool:
        runs = timed(
            lambda: list(pool.map(lambda pair: np.add(*pair, out=pair[0]), pairs)), [()] * 9
        )
    return 1.5 * pairs.nbytes / runs.median


def _filter(context: Context, name: str, graph: gm.Graph, columns: int, large: bool = True) -> Row:
    signals = np.random.default_rng(context.seed).normal(size=(graph.n_nodes, columns)).squeeze()
    t = 30 / graph.largest_eigenvalue
    heat = gm.filters.heat(t)
    exact = gm.apply_filter(graph, heat, signals, 1e-13)
    ours = _ours(graph, lambda fresh: gm.apply_filter(fresh, heat, signals, order=ORDER))
    row = _row(
        f"Filter, {name}, {columns} signal{'s' * (columns > 1)}",
        ours,
        peer_on(context, "heat", graph, t, signals, ORDER),
        lambda values: f"error {np.linalg.norm(values - exact) / np.linalg.norm(exact):.0e}",
    )
    if large:
        # A step reads the matrix once for each 16 signals, reads three blocks and writes one.
        moved = ORDER * (12 * graph.laplacian.nnz * -(-columns // 16) + 4 * signals.nbytes)
        row.quality += f"; {moved / ours.median / _bandwidth():.0%} of bandwidth"
    return row


def filtering(context: Context) -> Iterator[Row]:
    for name, make, large in [
        ("200,000 nodes", lambda: _sensor(context, 200_000), True),
        ("Minnesota", lambda: minnesota(context), False),
        ("com-DBLP", lambda: dblp(context), True),
    ]:
        graph = make()
        for columns in (1, 32):
            yield _filter(context, name, graph, columns, large)


def _interpolation(context: Context, name: str, graph: gm.Graph, count: int) -> Row:
    rng = np.random.default_rng(context.seed)
    values = np.full(graph.n_nodes, np.nan)
    values[rng.choice(graph.n_nodes, count, replace=False)] = rng.normal(size=count)
    laplacian = graph.laplacian
    return _row(
        f"Interpolate {name} from {count:,}",
        _ours(graph, lambda fresh: gm.interpolate(fresh, values)),
        peer_on(context, "interpolate", graph, values),
        lambda filled: f"residual {np.nanmax(np.abs(laplacian @ filled)[np.isnan(values)]):.0e}",
    )


def interpolation(context: Context) -> Iterator[Row]:
    graph = _sensor(context, 200_000)
    for count in (10_000, 10):
        yield _interpolation(context, "200,000 nodes", graph, count)
    hubs = gm.simulate.barabasi_albert(10_000, 3, random_state=context.seed)
    yield _interpolation(context, "10,000 nodes with hubs", hubs, 10)
    social = dblp(context)
    known = {
        node: node % 2 for node in range(context.seed, social.n_nodes, social.n_nodes // 10 + 1)
    }
    ours = _ours(social, lambda fresh: gm.interpolate(fresh, known))
    yield Row(
        f"Interpolate com-DBLP from {len(known)}", ours.median, "converged", set_ups=(ours.set_up,)
    )


def eigenpairs(context: Context) -> Iterator[Row]:
    graph = _sensor(context, 20_000)
    laplacian = graph.laplacian

    def quality(pairs: tuple[np.ndarray, np.ndarray]) -> str:
        values, vectors = pairs
        return (
            f"residual {np.linalg.norm(laplacian @ vectors - vectors * values, axis=0).max():.0e}"
        )

    ours = _ours(graph, lambda fresh: gm.eigenpairs(fresh, 20))
    for function, peer in [("eigenpairs", "PyGSP"), ("shift_invert", "SciPy, shift-invert")]:
        yield _row(
            "20 eigenpairs, 20,000 nodes",
            ours,
            peer_on(context, function, graph, 20),
            quality,
            peer,
        )


def neighbors(context: Context) -> Iterator[Row]:
    rng = np.random.default_rng(context.seed)
    for count, dimensions, function, peer in [
        (200_000, 2, "neighbors", "PyGSP"),
        (200_000, 2, "sklearn_neighbors", "scikit-learn"),
        (30_000, 64, "sklearn_neighbors", "scikit-learn"),
    ]:
        points = rng.random((count, dimensions))
        yield _row(
            f"10 neighbours, {count:,} points in {dimensions} dimensions",
            timed(lambda given: gm.knn_graph(given, 10).n_edges, [(points,)] * 5),
            context.peer(function, [(points, 10)], "signal_peers.py"),
            lambda edges: f"{edges:,} edges",
            peer,
        )


def kron(context: Context) -> Iterator[Row]:
    graph = _sensor(context, 2000)
    keep = np.arange(1000)
    yield _row(
        "Kron reduction, 2,000 nodes to half",
        _ours(graph, lambda fresh: gm.kron_reduce(fresh, keep).degrees.sum()),
        peer_on(context, "kron", graph, keep),
        lambda trace: f"trace {trace:.10g}",
    )


def _imputation(
    context: Context, name: str, graph: gm.Graph, truth: np.ndarray, day: int
) -> Iterator[Row]:
    for pattern in ("30% at random", "day-long outages"):
        masks = []
        for seed in context.seeds(5):
            rng = np.random.default_rng(seed)
            # In a tenth of the days, but at least once, each sensor is out for a day from some
            # hour.
            starts = rng.integers(
                len(truth) - day, size=(max(1, len(truth) // day // 10), 1, truth.shape[1])
            )
            since = np.arange(len(truth))[:, None] - starts
            outages = ((since >= 0) & (since < day)).any(0)
            masks.append(rng.random(truth.shape) < 0.3 if "random" in pattern else outages)
        tables = [np.where(hidden, np.nan, truth) for hidden in masks]

        def rmse(fills: list[np.ndarray], masks: list[np.ndarray] = masks) -> str:
            errors = [(fill - truth)[hidden] for fill, hidden in zip(fills, masks, strict=True)]
            return f"{np.mean([np.sqrt(np.nanmean(error**2)) for error in errors]):.3g}"

        ours = timed(gm.impute, [(graph, table) for table in tables])
        theirs = [peer_on(context, "impute", graph, table) for table in tables]
        lines = [
            pd.DataFrame(table).interpolate(limit_direction="both").to_numpy() for table in tables
        ]
        covered = [
            np.mean((np.abs(found.values - truth) <= 1.645 * found.std)[hidden])
            for found, hidden in zip(ours.results, masks, strict=True)
        ]
        yield Row(
            f"Impute {name}, {pattern}",
            ours.median,
            (
                f"RMSE {rmse([found.values for found in ours.results])}; 90% intervals cover "
                f"{min(covered):.1%} to {max(covered):.1%}"
            ),
            "PyGSP",
            float(np.median([runs.median for runs in theirs])),
            f"RMSE {rmse([runs.results[0] for runs in theirs])}; linear in time {rmse(lines)}",
        )


def imputation(context: Context) -> Iterator[Row]:
    places = pd.read_csv(context.data("molene/stations.csv"))[["latitude", "longitude"]]
    kelvin = pd.read_csv(context.data("molene/temperature.csv"), index_col=0).to_numpy()
    yield from _imputation(context, "Molene", gm.knn_graph(places, 5, latlon=True), kelvin, 24)
    roads = gm.Graph(np.loadtxt(context.data("los_loop/los_adj.csv"), delimiter=","))
    speeds = pd.read_csv(context.data("los_loop/los_speed.csv")).to_numpy()
    yield from _imputation(context, "Los-loop", roads, speeds, 288)


_PEAK_MEMORY = """
import sys, graphmetry as gm, numpy as np
graph = gm.simulate.sensor(int(sys.argv[1]))
values = gm.apply_filter(graph, gm.filters.heat(1), graph.coordinates[:, 0])
gm.interpolate(graph, np.where(np.arange(graph.n_nodes) % 20, np.nan, values))
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(int(peak.split()[1]) * 1024 / graph.n_edges)
"""


def millions(context: Context) -> Iterator[Row]:
    graph = _sensor(context, 2_000_000)
    for columns in (1, 8):
        yield _filter(context, "2,000,000 nodes", graph, columns)
    for nodes in (500_000, 2_000_000):
        runs = timed(subprocess.check_output, [([sys.executable, "-c", _PEAK_MEMORY, str(nodes)],)])
        peak = f"peak memory {float(runs.results[0]):.0f} bytes an edge"
        yield Row(f"Build, filter and interpolate {nodes:,} nodes", runs.median, peak)


def interpolating_millions(context: Context) -> Iterator[Row]:
    yield _interpolation(context, "2,000,000 nodes", _sensor(context, 2_000_000), 100_000)


JOBS = {
    "filter": filtering,
    "interpolate": interpolation,
    "eigenpairs": eigenpairs,
    "neighbors": neighbors,
    "kron": kron,
    "impute": imputation,
    "millions": millions,
    "interpolate-millions": interpolating_millions,
}
