"""Simulations with a known truth and shuffled nodes, for the benchmarks and the tests."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import graphmetry as gm
import numpy as np


def symmetric(rng: np.random.Generator, n: int, *stack: int) -> np.ndarray:
    upper = np.triu(rng.normal(size=(*stack, n, n)), 1)
    return upper + upper.swapaxes(-1, -2)


def mirrored(graphs: np.ndarray) -> np.ndarray:
    upper = np.triu(graphs, 1).astype(float)
    return upper + upper.swapaxes(-1, -2)


def shuffled(graphs: Any, rng: np.random.Generator) -> list[np.ndarray]:
    orders = [rng.permutation(len(graph)) for graph in graphs]
    return [graph[p][:, p] for graph, p in zip(graphs, orders, strict=True)]


def aligned(graphs: Any, permutations: np.ndarray) -> np.ndarray:
    padded = [np.pad(graph, (0, permutations.shape[1] - len(graph))) for graph in graphs]
    return np.array([graph[p][:, p] for graph, p in zip(padded, permutations, strict=True)])


def error(predictions: Any, graphs: Any, **options: Any) -> float:
    """The mean squared distance, with each graph matched afresh."""
    pairs = zip(predictions, graphs, strict=True)
    return float(np.mean([gm.distance(a, b, **options) ** 2 for a, b in pairs]))


@dataclass
class Truth:
    """Of graphs to fit and as many to hold out. `expected` is the truth for those."""

    covariates: Any
    graphs: list[np.ndarray]
    new_covariates: Any
    new_graphs: list[np.ndarray]
    expected: Any
    ordered: list[np.ndarray]
    """The graphs to fit, before they were shuffled."""

    @classmethod
    def of(cls, covariates: Any, means: Any, graphs: Any, rng: np.random.Generator) -> "Truth":
        half, mixed = len(graphs) // 2, shuffled(graphs, rng)
        return cls(
            covariates[:half],
            mixed[:half],
            covariates[half:],
            mixed[half:],
            means[half:],
            graphs[:half],
        )


def _bending(
    waves: Callable[[np.ndarray], list[np.ndarray]],
    columns: int,
    seed: int,
    k: int,
    n: int,
    noise: float,
) -> Truth:
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (2 * k, columns))
    terms = np.array(waves(x))
    means = 0.7 * symmetric(rng, n) + np.tensordot(terms.T, symmetric(rng, n, len(terms)), 1)
    return Truth.of(x, means, means + noise * symmetric(rng, n, 2 * k), rng)


def curve(seed: int, k: int = 200, n: int = 12, noise: float = 0.3) -> Truth:
    """The graphs go round a loop as one covariate rises, and a second one plays no part."""
    return _bending(lambda x: [np.sin(4 * x[:, 0]), np.cos(4 * x[:, 0])], 2, seed, k, n, noise)


def surface(seed: int, k: int = 400, n: int = 12, noise: float = 0.3) -> Truth:
    """Three covariates interact."""
    return _bending(
        lambda x: [2 * x[:, 0] * x[:, 1], np.tanh(3 * x.sum(axis=1))], 3, seed, k, n, noise
    )


def steps(seed: int, k: int = 200, n: int = 12, noise: float = 0.3) -> Truth:
    """The graphs jump at thresholds of two covariates."""
    return _bending(
        lambda x: [0.6 * np.sign(x[:, 0] - 0.2), 0.6 * np.sign(abs(x[:, 1]) - 0.5)],
        2,
        seed,
        k,
        n,
        noise,
    )


def binary(seed: int, k: int = 300, n: int = 14) -> Truth:
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (2 * k, 1))
    odds = 3 * symmetric(rng, n) - 1 + 5 * x[:, :, None] * symmetric(rng, n)
    means = mirrored(1 / (1 + np.exp(-odds)))
    return Truth.of(x, means, mirrored(rng.random(means.shape) < means), rng)


def counts(seed: int, k: int = 200, n: int = 12) -> Truth:
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (2 * k, 1))
    means = mirrored(np.exp(0.5 + 0.7 * symmetric(rng, n) + x[:, :, None] * symmetric(rng, n)))
    return Truth.of(x, means, mirrored(rng.poisson(means)), rng)


def absent(seed: int, k: int = 200, n: int = 12, noise: float = 0.3) -> tuple[Truth, np.ndarray]:
    """`expected` is given presence. The chance of each node of the held-out graphs goes with it."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (2 * k, 1))
    means = mirrored(3 + symmetric(rng, n) + 0.5 * x[:, :, None] * symmetric(rng, n))
    chances = 1 / (1 + np.exp(-(rng.uniform(0, 3, n) + x * rng.normal(0, 1.5, n))))
    there = rng.random(chances.shape) < chances
    whole = means + noise * symmetric(rng, n, 2 * k)
    return Truth.of(
        x, means, [g[kept][:, kept] for g, kept in zip(whole, there, strict=True)], rng
    ), chances[k:]


def series(
    seed: int, coef: tuple[float, ...] = (1.3, -0.4), k: int = 160, n: int = 12
) -> list[np.ndarray]:
    """It strays far from its mean, and slowly."""
    rng = np.random.default_rng(seed)
    values = 0.3 * symmetric(rng, n, k + 50)
    for t in range(len(coef), len(values)):
        values[t] += np.tensordot(coef, values[t - len(coef) : t][::-1], 1)
    return shuffled(0.5 * symmetric(rng, n) + values[50:], rng)


def pairs(seed: int, k: int = 100, n: int = 12, noise: float = 0.3) -> Truth:
    """An output weakens its input's edges, and follows the degrees of their ends."""
    rng = np.random.default_rng(seed)
    inputs = symmetric(rng, n, 2 * k)
    degrees = inputs.sum(axis=2, keepdims=True) / (n - 1)
    means = mirrored(1 - 0.8 * inputs + 2 * (degrees + degrees.swapaxes(1, 2)))
    return Truth.of(inputs, means, means + noise * symmetric(rng, n, 2 * k), rng)
