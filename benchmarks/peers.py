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


def _aac(graphs: np.ndarray, estimate: str, seed: int) -> Any:
    random.seed(seed)
    space = GraphSpace(graphs.shape[1])
    space.equip_with_group_action()
    space.equip_with_quotient()
    return AAC(space=space, estimate=estimate)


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
