"""The sweep over populations and pairs of graphs."""

from collections.abc import Iterator
from typing import Any

import graphmetry as gm
import numpy as np
from harness import Context, Row
from scipy import optimize
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances
from sweep import beside

KINDS = ["dense", "directed", "binary", "mesh", "hubs", "layers"]


def _model(kind: str, nodes: int, rng: np.random.Generator) -> np.ndarray:
    seed = int(rng.integers(1000))
    if kind == "mesh":
        return gm.simulate.sensor(nodes, min(4, nodes - 1), random_state=seed).weights.toarray()
    if kind == "hubs":
        return gm.simulate.barabasi_albert(nodes, 2, random_state=seed).weights.toarray()
    if kind == "binary":
        return gm.simulate.erdos_renyi(nodes, 0.3, random_state=seed).weights.toarray()
    weights = rng.lognormal(0, 0.7, (nodes, nodes, 3) if kind == "layers" else (nodes, nodes))
    return weights if kind == "directed" else weights + weights.swapaxes(0, 1)


def noisy_copies(kind: str, count: int, nodes: int, rng: np.random.Generator) -> np.ndarray:
    """Each copy lacks a tenth of the edges, and any weights are off by about a fifth."""
    model = _model(kind, nodes, rng)
    factors = (rng.random((count, *model.shape)) > 0.1).astype(float)
    if kind not in ("binary", "hubs"):
        factors *= rng.lognormal(0, 0.2, factors.shape)
    if kind != "directed":
        rows, columns = np.tril_indices(nodes)
        factors[:, rows, columns] = factors[:, columns, rows]
    return model * factors


def _shuffled(graphs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    orders = [rng.permutation(graphs.shape[1]) for _ in graphs]
    return np.stack([graph[p][:, p] for graph, p in zip(graphs, orders, strict=True)])


def _faq(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """b laid over a. SciPy takes one layer, so it is given their sum."""
    flat = [x.sum(2) if x.ndim == 3 else x for x in (a, b)]
    p = optimize.quadratic_assignment(*flat, options={"maximize": True}).col_ind
    return b[p][:, p]


def _faq_mean(graphs: np.ndarray, rounds: int = 3) -> float:
    mean = graphs[0]
    for _ in range(rounds):
        aligned = np.stack([_faq(mean, graph) for graph in graphs])
        mean = aligned.mean(0)
    return float(aligned.var(0).sum())


def _pair(kind: str, nodes: int, rng: np.random.Generator) -> Iterator[Row]:
    a, b = noisy_copies(kind, 2, nodes, rng)
    truth = max(((a - b) ** 2).sum(), 1e-9)
    b = _shuffled(b[None], rng)[0]
    for matcher in ("auto", "faq"):
        yield beside(
            f"match, `{matcher}`, {kind}, {nodes} nodes",
            lambda matcher=matcher: gm.match(a, b, matcher=matcher).distance ** 2,
            "SciPy FAQ",
            lambda: ((a - _faq(a, b)) ** 2).sum(),
            lambda found: f"{found / truth:.2f} of true d²",
        )


def _unlabelled(kind: str, count: int, nodes: int, rng: np.random.Generator) -> Iterator[Row]:
    aligned = noisy_copies(kind, count, nodes, rng)
    graphs, x = _shuffled(aligned, rng), rng.normal(size=count)
    name = f"{kind}, {count} graphs of {nodes}"

    def quality(loss: float) -> str:
        return f"{loss / aligned.var(0).sum():.2f} of planted loss"

    mean = gm.FrechetMean()
    yield beside(
        f"FrechetMean, {name}",
        lambda: mean.fit(graphs).variance_,
        "3 rounds of FAQ",
        lambda: _faq_mean(graphs),
        quality,
    )
    yield beside(
        f"FrechetMean.score, {name}",
        lambda: -mean.score(graphs),
        "SciPy FAQ",
        lambda: np.mean([((mean.mean_ - _faq(mean.mean_, g)) ** 2).sum() for g in graphs]),
        quality,
    )
    if nodes > 50:
        return
    for job, fit in {
        "GraphRegression": lambda: gm.GraphRegression().fit(x, graphs),
        "GeodesicPCA": lambda: gm.GeodesicPCA().fit(graphs),
        "GraphKMeans": lambda: gm.GraphKMeans().fit(graphs),
    }.items():
        yield beside(f"{job}, {name}", lambda fit=fit: fit().loss_, quality=quality)


def sweep_matching(context: Context) -> Iterator[Row]:
    rng = np.random.default_rng(context.seed)
    for kind in KINDS:
        for nodes in (5, 20, 60, 200, 500):
            yield from _pair(kind, nodes, rng)


def sweep_unlabelled(context: Context) -> Iterator[Row]:
    rng = np.random.default_rng(context.seed)
    for kind in KINDS:
        for count, nodes in [(500, 5), (60, 30), (10, 200)]:
            yield from _unlabelled(kind, count, nodes, rng)


def _least_squares(x: np.ndarray, flat: np.ndarray) -> tuple[np.ndarray, float]:
    """Coefficients and loss, after the check for NaN that any library makes."""
    design = np.column_stack([np.ones(len(x)), x])
    coefficients = np.linalg.pinv(design) @ np.asarray_chkfinite(flat)
    residuals = flat - design @ coefficients
    return coefficients, np.vdot(residuals, residuals) / len(x)


def _cross_validated(x: np.ndarray, flat: np.ndarray) -> float:
    folds, total = np.arange(len(x)) % 5, 0.0
    design = np.column_stack([np.ones(len(x)), x])
    for fold in range(5):
        held = folds == fold
        coefficients = np.linalg.pinv(design[~held]) @ flat[~held]
        total += ((flat[held] - design[held] @ coefficients) ** 2).sum()
    return total / len(x)


def _bootstrap(flat: np.ndarray, rng: np.random.Generator) -> float:
    counts = rng.multinomial(len(flat), np.full(len(flat), 1 / len(flat)), 200)
    return np.ptp(np.quantile(counts @ flat / len(flat), [0.025, 0.975], axis=0), axis=0).mean()


def _permutation_test(x: np.ndarray, flat: np.ndarray, rng: np.random.Generator) -> float:
    centred = (flat - flat.mean(0)).astype(np.float32)
    shuffles = rng.permuted(np.tile(x - x.mean(), (1000, 1)), axis=1).astype(np.float32)
    shuffles[0] = x - x.mean()
    squares = (shuffles @ centred) ** 2
    (squares / np.maximum((centred**2).sum(0), 1e-30)).max(1)  # Corrects the single edges.
    return float(np.mean(squares.sum(1) >= squares[0].sum()))


def _conformal(flat: np.ndarray) -> float:
    fitted, held = flat[::2], flat[1::2]
    spread = fitted.std(0) + 1e-9
    return np.quantile((np.abs(held - fitted.mean(0)) / spread).max(1), 0.9) * spread.mean() * 2


def _labelled(kind: str, count: int, nodes: int, rng: np.random.Generator) -> Iterator[Row]:
    graphs = np.concatenate([noisy_copies(kind, count // 4, nodes, rng) for _ in range(4)])
    graphs = rng.permutation(graphs)
    flat, x = graphs.reshape(count, -1), rng.normal(size=(count, 3))
    groups = np.arange(count) % 2
    as_given: dict[str, Any] = {"matcher": "identity"}
    mean, line, pca = (
        gm.FrechetMean(**as_given),
        gm.GraphRegression(**as_given),
        gm.GeodesicPCA(3, **as_given),
    )
    kmeans, conformal = gm.GraphKMeans(4, **as_given), gm.ConformalSet(mean)
    other_pca, other_kmeans = PCA(3), KMeans(4, random_state=0)
    coefficients = _least_squares(x, flat)[0]
    few = graphs[: min(count, 1000)]
    number = "{:.5g}".format
    jobs = [
        ("FrechetMean", lambda: mean.fit(graphs).variance_, lambda: flat.var(0).sum()),
        ("GraphRegression", lambda: line.fit(x, graphs).loss_, lambda: _least_squares(x, flat)[1]),
        (
            "GraphRegression.predict",
            lambda: line.predict(x),
            lambda: np.column_stack([np.ones(count), x]) @ coefficients,
        ),
        (
            "GraphRegression.score",
            lambda: line.score(x, graphs),
            lambda: (
                1
                - ((flat - coefficients[0] - x @ coefficients[1:]) ** 2).sum()
                / (count * flat.var(0).sum())
            ),
        ),
        (
            "GeodesicPCA",
            lambda: pca.fit(graphs).explained_variance_ratio_,
            lambda: other_pca.fit(flat).explained_variance_ratio_,
        ),
        (
            "GeodesicPCA.transform",
            lambda: abs(pca.transform(graphs)),
            lambda: abs(other_pca.transform(flat)),
        ),
        (
            "GraphKMeans",
            lambda: kmeans.fit(graphs).loss_,
            lambda: other_kmeans.fit(flat).inertia_ / count,
            number,
        ),
        (
            "GraphKMeans.transform",
            lambda: np.sort(kmeans.transform(graphs)),
            lambda: np.sort(other_kmeans.transform(flat)),
            lambda found: f"nearest {found[:, 0].mean():.5g}",
        ),
        (
            "NearestMeanClassifier",
            lambda: gm.NearestMeanClassifier(**as_given).fit(graphs, groups).loss_,
            lambda: np.mean([flat[groups == group].var(0).sum() for group in (0, 1)]),
        ),
        (
            "pairwise_distances",
            lambda: gm.pairwise_distances(few, **as_given),
            lambda: pairwise_distances(flat[: len(few)]),
        ),
        (
            "cross_validate",
            lambda: gm.cross_validate(line, x, graphs).loss,
            lambda: _cross_validated(x, flat),
            number,
        ),
        (
            "bootstrap",
            lambda: np.mean((found := gm.bootstrap(mean, graphs)).upper - found.lower),
            lambda: _bootstrap(flat, rng),
            number,
        ),
        (
            "group_test",
            lambda: gm.group_test(graphs, groups, n_permutations=999, **as_given).pvalue,
            lambda: _permutation_test(groups, flat, rng),
            number,
        ),
        (
            "covariate_test",
            lambda: gm.covariate_test(x[:, 0], graphs, n_permutations=999, **as_given).pvalue,
            lambda: _permutation_test(x[:, 0], flat, rng),
            number,
        ),
        (
            "ConformalSet",
            lambda: np.mean(conformal.fit(graphs).upper_ - conformal.lower_),
            lambda: _conformal(flat),
            number,
        ),
        (
            "ConformalSet.contains",
            lambda: conformal.contains(graphs),
            lambda: (
                ((graphs >= conformal.lower_) & (graphs <= conformal.upper_))
                .reshape(count, -1)
                .all(1)
            ),
        ),
    ]
    for job, ours, *theirs in jobs:
        peer = "scikit-learn" if job.startswith(("Geodesic", "GraphK", "pairwise")) else "NumPy"
        yield beside(f"{job}, labelled, {kind}, {count:,} of {nodes}", ours, peer, *theirs)


def sweep_labelled(context: Context) -> Iterator[Row]:
    rng = np.random.default_rng(context.seed)
    for case in [("directed", 20_000, 8), ("binary", 1000, 80), ("dense", 40, 400)]:
        yield from _labelled(*case, rng)
    series = rng.normal(size=(5000, 100))
    yield beside(
        "correlation_networks, 100 series, 490 windows",
        lambda: np.stack(gm.correlation_networks(series, 100, 10).edges)[:, 0, 1],
        "NumPy",
        lambda: np.stack([np.corrcoef(series[t : t + 100].T) for t in range(0, 4901, 10)])[:, 0, 1],
    )
    cost = squareform(pdist(rng.random((900, 2))))[:300, 300:]
    yield beside(
        "linear_assignment, 300 by 600",
        lambda: gm.linear_assignment(cost).objective,
        "SciPy",
        lambda: cost[optimize.linear_sum_assignment(cost)].sum(),
    )


JOBS = {
    job.__name__.replace("_", "-"): job
    for job in (sweep_matching, sweep_unlabelled, sweep_labelled)
}
