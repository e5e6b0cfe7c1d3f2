"""Signals whose covariance is a function of the Laplacian, their spectral density."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from . import _core
from ._arrays import Floats
from ._options import Seed, fill
from ._progress import Progress, reporting
from ._signals import Signals
from .filters import Filter, Response, as_filter
from .graph import Graph, as_graph

__all__ = ["SpectralDensity", "WienerFiltered", "estimate_psd", "wiener_filter"]

_DEFAULT = _core.WienerOptions()


@dataclass(frozen=True, eq=False, kw_only=True)
class SpectralDensity(Filter):
    """A smooth curve through the estimates, which serves wherever a filter does."""

    eigenvalues: Floats
    """The centres of the bands."""
    density: Floats
    """The mean energy of an eigenvector in each band."""
    counts: Floats
    """About how many eigenvalues each band holds."""


def estimate_psd(
    graph: Graph,
    signals: Any,
    n_bands: int | None = _DEFAULT.n_bands,
    *,
    random_state: Seed = _DEFAULT.random_state,
    progress: Progress = False,
) -> SpectralDensity:
    """The spectral density of one or more signals, less their means, without eigenvectors."""
    graph = as_graph(graph)
    given = Signals(graph, signals, "the signals")
    options = fill(_core.DensityOptions(), n_bands=n_bands, random_state=random_state)
    with reporting(progress) as report:
        centres, density, counts, bound = _core.estimate_psd(
            graph._core, given.matrix, options, report
        )
    return SpectralDensity(
        "density", (density.copy(), bound), eigenvalues=centres, density=density, counts=counts
    )


@dataclass(frozen=True)
class WienerFiltered:
    values: Any
    noise_variance: float


def wiener_filter(
    graph: Graph,
    signals: Any,
    psd: Response | None = None,
    noise_variance: float | None = _DEFAULT.noise_variance,
    *,
    n_bands: int | None = _DEFAULT.n_bands,
    random_state: Seed = _DEFAULT.random_state,
    progress: Progress = False,
) -> WienerFiltered:
    """Remove white noise with the filter psd / (psd + noise_variance).

    `psd` is that of the clean signals. Unless it is given it is estimated from the noisy ones,
    which then keep their means. The noise is by default their density on the upper half of the
    spectrum.
    """
    graph = as_graph(graph)
    given = Signals(graph, signals, "the signals")
    options = fill(
        _core.WienerOptions(),
        noise_variance=noise_variance,
        n_bands=n_bands,
        random_state=random_state,
    )
    options.psd = None if psd is None else as_filter(psd)._make()
    with reporting(progress) as report:
        values, noise = _core.wiener_filter(graph._core, given.matrix, options, report)
    return WienerFiltered(given.like(values), noise)
