"""Seeded simulations with a known truth."""

from dataclasses import dataclass

import numpy as np

from . import _core
from ._arrays import Floats, Integers
from ._options import Seed, fill

_DEFAULT = _core.PlantedOptions()


@dataclass(frozen=True)
class PlantedPopulation:
    graphs: Floats
    """(k, n, n), each with its nodes shuffled."""
    covariate: Floats
    mean: Floats
    slope: Floats
    permutations: Integers
    """They lay each graph over `mean`."""

    @property
    def aligned(self) -> Floats:
        """The graphs as they were before their nodes were shuffled."""
        pairs = zip(self.graphs, self.permutations, strict=True)
        return np.stack([graph[np.ix_(p, p)] for graph, p in pairs])


def planted_population(
    n_graphs: int = _DEFAULT.n_graphs,
    n_nodes: int = _DEFAULT.n_nodes,
    *,
    density: float = _DEFAULT.density,
    noise: float = _DEFAULT.noise,
    effect: float = _DEFAULT.effect,
    directed: bool = _DEFAULT.directed,
    random_state: Seed = _DEFAULT.random_state,
) -> PlantedPopulation:
    """Graphs `mean + covariate * slope + noise`, without loops and with their nodes shuffled.

    A share `density` of the mean's edges is drawn from Exp(1), and the slope is `effect` times a
    standard normal on those edges. The covariate is standard normal, and the noise normal with
    standard deviation `noise` on every possible edge.
    """
    options = fill(
        _core.PlantedOptions(),
        n_graphs=n_graphs,
        n_nodes=n_nodes,
        density=density,
        noise=noise,
        effect=effect,
        directed=directed,
        random_state=random_state,
    )
    planted = _core.planted_population(options)
    return PlantedPopulation(
        graphs=planted.graphs,
        covariate=planted.covariate,
        mean=planted.mean.edges[..., 0].copy(),
        slope=planted.slope.edges[..., 0].copy(),
        permutations=planted.permutations,
    )
