"""Matching, distances and assignment."""

import csv
import itertools
import multiprocessing
import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import graphmetry as gm
import networkx as nx
import numpy as np
import scipy.sparse
from harness import Context, Row, timed

HIGH_EFFORT = 30


def _shuffled(graph: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A relabelled copy, and the permutation that undoes it."""
    order = rng.permutation(graph.shape[0])
    return graph[order][:, order], np.argsort(order)


def _squared_distance(a: np.ndarray, b: np.ndarray, p: np.ndarray) -> float:
    return float(((a - b[p][:, p]) ** 2).sum())


def _padded(graph: np.ndarray, size: int) -> np.ndarray:
    return np.pad(graph, (0, size - len(graph)))


def pairs(context: Context) -> Iterator[Row]:
    graphs = np.load(context.data("football/football_ppn.npy"))
    if context.seed:
        graphs = np.random.default_rng(context.seed).permutation(graphs)
    calls = list(itertools.pairwise(graphs)) * 10  # Long enough to outlast a busy moment.
    exact = timed(partial(gm.match, matcher="exact"), calls)
    optima = np.array([found.distance**2 for found in exact.results])

    def quality(permutations: list[np.ndarray]) -> str:
        found = np.array(
            [_squared_distance(*pair, p) for pair, p in zip(calls, permutations, strict=True)]
        )
        excess = found / optima - 1
        return f"{(excess < 1e-9).mean():.1%} optimal, d² {excess.mean():.2%} too high"

    faq = context.peer("faq_match", calls)
    peer = ("SciPy FAQ", faq.median, quality(faq.results))
    for matcher in ("auto", "faq", "graduated"):
        ours = timed(partial(gm.match, matcher=matcher, random_state=context.seed), calls)
        found = quality([result.permutation for result in ours.results])
        yield Row(f"Football pair, `{matcher}`", ours.median, found, *peer)
    proved = np.mean([result.optimal for result in exact.results])
    yield Row("Football pair, `exact`", exact.median, f"{proved:.1%} proved", *peer)


def distances(context: Context) -> Iterator[Row]:
    rng = np.random.default_rng(context.seed)
    calls = [(rng.random((500, 50, 50)),)] * 3
    ours = timed(partial(gm.pairwise_distances, matcher="identity"), calls)
    theirs = context.peer("scipy_distances", calls)
    yield Row(
        "Distances of 500 labelled graphs of 50 nodes",
        ours.median,
        f"mean {ours.results[0].sum() / (500 * 499):.4f}",
        "SciPy `pdist`",
        theirs.median,
        f"mean {theirs.results[0]:.4f}",
    )

    graphs = np.load(context.data("football/football_ppn.npy"))
    calls = list(itertools.combinations(graphs, 2))
    ours = timed(gm.pairwise_distances, [(graphs,)])
    theirs = context.peer("faq_match", calls)
    found = [
        _squared_distance(*pair, p) ** 0.5 for pair, p in zip(calls, theirs.results, strict=True)
    ]
    yield Row(
        f"All {len(calls):,} football distances",
        ours.median,
        f"mean {ours.results[0].sum() / 2 / len(calls):.2f}",
        "SciPy FAQ",
        sum(theirs.seconds),
        f"mean {np.mean(found):.2f}",
    )


def qaplib(context: Context) -> Iterator[Row]:
    rng = np.random.default_rng(context.seed)
    calls, best = [], []
    for row in csv.DictReader(context.data("qaplib/best_known.csv").read_text().splitlines()):
        if float(row["value"]) == 0:
            continue
        n = int(row["n"])
        numbers = context.data(f"qaplib/{row['name']}.dat").read_text().split()[-2 * n * n :]
        calls.append(tuple(_shuffled(m, rng)[0] for m in np.array(numbers, float).reshape(2, n, n)))
        best.append(float(row["value"]))

    def quality(objectives: list[float]) -> str:
        gaps = np.divide(objectives, best) - 1
        return f"mean gap {gaps.mean():.3%}, {(gaps <= 0).sum()} at the best known"

    faq = context.peer("faq_minimum", [(*call, 30, context.seed) for call in calls])
    for effort in (1, HIGH_EFFORT):
        ours = timed(
            partial(gm.quadratic_assignment, effort=effort, random_state=context.seed), calls
        )
        yield Row(
            f"QAPLIB, {len(calls)} instances, effort {effort}",
            sum(ours.seconds),
            quality([found.objective for found in ours.results]),
            "SciPy FAQ, 30 starts",
            sum(faq.seconds),
            quality(faq.results),
        )


def _read_edges(path: Path) -> np.ndarray:
    ends = np.loadtxt(path, dtype=int)
    graph = np.zeros((ends.max() + 1,) * 2)
    graph[ends[:, 0], ends[:, 1]] = 1
    return np.maximum(graph, graph.T)


def _thinned(graph: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    kept = np.triu(graph * (rng.random(graph.shape) >= share))
    return np.maximum(kept, kept.T)


def _align(
    context: Context, job: str, a: np.ndarray, b: np.ndarray, truth_known: bool = True
) -> Row:
    size = max(len(a), len(b))
    a, b = _padded(a, size), _padded(b, size)
    shuffled, truth = _shuffled(b, np.random.default_rng(context.seed))

    def quality(p: np.ndarray) -> str:
        right = f", {(p == truth).mean():.0%} of nodes right" if truth_known else ""
        return f"d² {_squared_distance(a, shuffled, p):.0f}{right}"

    ours = timed(partial(gm.match, random_state=context.seed), [(a, shuffled)] * 3)
    theirs = context.peer("faq_match", [(a, shuffled)])
    if truth_known:
        job += f" (true d² {((a - b) ** 2).sum():.0f})"
    found = quality(ours.results[0].permutation)
    return Row(job, ours.median, found, "SciPy FAQ", theirs.median, quality(theirs.results[0]))


def alignment(context: Context) -> Iterator[Row]:
    for name, pattern, whole, parts in [
        ("Yeast, {}% added", "align_yeast/yeast{}_Y2H1.txt", 0, (5, 25)),
        (
            "High school, {}% kept",
            "align_highschool/contacts-prox-high-school-2013_{}.txt",
            100,
            (80,),
        ),
        ("Voles, {}% kept", "align_voles/mammalia-voles-plj-trapping_{}.txt", 100, (80,)),
    ]:
        for part in parts:
            a, b = (_read_edges(context.data(pattern.format(share))) for share in (whole, part))
            yield _align(context, name.format(part), a, b)
    email = _read_edges(context.data("align_arenas/in-arenas.txt"))
    thinned = _thinned(email, 0.1, np.random.default_rng(context.seed))
    yield _align(context, "E-mail, 90% kept", email, thinned)
    left, right = (
        np.loadtxt(context.data(f"drosophila/{side}_adjacency.csv")) for side in ("left", "right")
    )
    yield _align(context, "Drosophila hemispheres", left, right, truth_known=False)


def _match_large(seed: int) -> Row:
    rng = np.random.default_rng(seed)
    upper = scipy.sparse.triu(nx.to_scipy_sparse_array(nx.barabasi_albert_graph(5000, 4, seed)))
    a, b = (upper.tocsr(copy=True) for _ in range(2))
    for graph in (a, b):
        graph.data *= rng.random(graph.nnz) >= 0.03
    a, b = a + a.T, b + b.T
    runs = timed(gm.distance, [(a, _shuffled(b.tocsr(), rng)[0])])
    # Unlike getrusage, this does not inherit the parent's peak.
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return Row(
        f"Scale-free graphs of 5,000 nodes, 97% kept in each (true d² {abs(a - b).sum()})",
        runs.median,
        f"d² {runs.results[0] ** 2:.0f}, peak memory {int(peak) * 1024 / 1e9:.2f} GB",
    )


def large(context: Context) -> Iterator[Row]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        yield process.submit(_match_large, context.seed).result()


def assignment(context: Context) -> Iterator[Row]:
    rng = np.random.default_rng(context.seed)
    kinds = {
        "uniform costs": lambda n: rng.random((n, n)),
        "distances in the plane": lambda n: np.linalg.norm(
            rng.random((n, 1, 2)) - rng.random((n, 2)), axis=2
        ),
    }
    for (size, count), (kind, draw) in itertools.product([(100, 101), (2000, 5)], kinds.items()):
        calls = [(draw(size),) for _ in range(count)]
        ours = timed(gm.linear_assignment, calls)
        theirs = context.peer("scipy_assignment", calls)
        yield Row(
            f"Linear assignment, n = {size:,}, {kind}",
            ours.median,
            f"cost {np.mean([found.objective for found in ours.results]):.6f}",
            "SciPy",
            theirs.median,
            f"cost {np.mean(theirs.results):.6f}",
        )


JOBS = {job.__name__: job for job in (pairs, distances, qaplib, alignment, large, assignment)}
