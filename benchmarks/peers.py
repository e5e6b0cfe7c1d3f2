"""The peers' side of each job. It runs in their environment, which has no graphmetry."""

import logging
import pickle
import random
import sys
from typing import Any

import numpy as np
from geomstats.geometry.stratified.graph_space import GraphSpace
from geomstats.learning.aac import AAC
from harness import timed
from scipy.optimize import linear_sum_assignment, quadratic_assignment
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA


def _aac(graphs: np.ndarray, estimate: str, seed: int, **options: Any) -> Any:
    random.seed(seed)
    space = GraphSpace(graphs.shape[1])
    space.equip_with_group_action()
    space.equip_with_quotient()
    return AAC(space=space, estimate=estimate, **options)


def geomstats_mean(graphs: np.ndarray, seed: int) -> float:
    model = _aac(graphs, "frechet_mean", seed).fit(graphs)
    return float(((model.aligned_X_ - model.estimate_) ** 2).sum() / len(graphs))


def geomstats_regression(covariate: np.ndarray, graphs: np.ndarray, seed: int) -> float:
    model = _aac(graphs, "regression", seed).fit(covariate[:, None], graphs)
    return float(((model.aligned_y_ - model.predict(covariate[:, None])) ** 2).sum() / len(graphs))


def numpy_regression(covariates: np.ndarray, graphs: np.ndarray) -> float:
    design = np.column_stack([np.ones(len(graphs)), covariates])
    flat = graphs.reshape(len(graphs), -1)
    residuals = flat - design @ (np.linalg.pinv(design) @ flat)
    return float(np.vdot(residuals, residuals) / len(graphs))


def geomstats_component(graphs: np.ndarray, seed: int) -> float:
    aligned = _aac(graphs, "ggpca", seed, n_components=1).fit(graphs).aligned_X_
    flat = aligned.reshape(len(graphs), -1)
    values = np.linalg.svd(flat - flat.mean(axis=0), compute_uv=False)
    return float((values[1:] ** 2).sum() / len(graphs))


def sklearn_components(graphs: np.ndarray, count: int, seed: int) -> float:
    model = PCA(count, random_state=seed)
    model.fit_transform(graphs.reshape(len(graphs), -1))
    return float(model.explained_variance_ratio_.sum())


def sklearn_kmeans(graphs: np.ndarray, count: int, seed: int) -> float:
    model = KMeans(count, random_state=seed).fit(graphs.reshape(len(graphs), -1))
    return float(model.inertia_ / len(graphs))


def numpy_group_test(graphs: np.ndarray, groups: np.ndarray, seed: int) -> tuple[float, int]:
    """One copy of each edge, in single precision, by products that stay in cache."""
    rng, count = np.random.default_rng(seed), 9999
    values = graphs[:, *np.triu_indices(graphs.shape[1], 1)]
    values = values[:, values.std(axis=0) > 0]
    values = values - values.mean(axis=0)
    design = np.c_[np.ones(len(groups)), groups[:, None] == np.arange(1, groups.max() + 1)]
    contrasts = np.linalg.qr(design)[0][:, 1:].T
    orders = np.r_[[np.arange(len(groups))], rng.random((count, len(groups))).argsort(axis=1)]
    dealt = contrasts[:, orders]
    statistics = ((dealt @ (values @ values.T)) * dealt).sum(axis=(0, 2))
    values, dealt = (values / np.linalg.norm(values, axis=0)).astype("f4"), dealt.astype("f4")
    largest = np.zeros(count + 1, "f4")
    for first in range(0, count + 1, 100):
        batch = dealt[:, first : first + 100].reshape(-1, len(groups))
        for start in range(0, values.shape[1], 4096):
            products = (batch @ values[:, start : start + 4096]).reshape(len(dealt), 100, -1)
            shares = np.einsum("cbe,cbe->be", products, products).max(axis=1)
            largest[first : first + 100] = np.maximum(largest[first : first + 100], shares)
    observed = ((dealt[:, 0] @ values) ** 2).sum(axis=0)
    pvalues = 1 - np.searchsorted(np.sort(largest), observed) / (count + 1)
    return float((statistics >= statistics[0]).mean()), int((pvalues <= 0.05).sum())


def numpy_bootstrap(graphs: np.ndarray, seed: int) -> float:
    weights = np.random.default_rng(seed).dirichlet(np.ones(len(graphs)), 200)
    means = weights @ graphs.reshape(len(graphs), -1)
    means.std(axis=0)
    return float(np.diff(np.quantile(means, [0.025, 0.975], axis=0), axis=0).mean())


def faq_match(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return quadratic_assignment(a, b, options={"maximize": True}).col_ind


def faq_minimum(a: np.ndarray, b: np.ndarray, starts: int, seed: int) -> float:
    rng = np.random.default_rng(seed)
    kinds = ["barycenter"] + ["randomized"] * (starts - 1)
    return min(quadratic_assignment(a, b, options={"P0": kind, "rng": rng}).fun for kind in kinds)


def scipy_assignment(cost: np.ndarray) -> float:
    return float(cost[linear_sum_assignment(cost)].sum())


def scipy_distances(graphs: np.ndarray) -> float:
    return float(pdist(graphs.reshape(len(graphs), -1)).mean())


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    pickle.dump(timed(globals()[sys.argv[1]], pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
