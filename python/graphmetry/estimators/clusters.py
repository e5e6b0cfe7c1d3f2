"""Models that give each graph to the nearest of several means."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning

from .. import _core, _fits
from .._arrays import Floats, Integers
from .._progress import Progress
from .._sample import Sample, sample_of, together_to_core
from ..remote.shards import sample_on
from .base import AlignedEstimator, mean_square, share_right

_DEFAULT = _core.GraphKMeansOptions()


class _NearestCenter(AlignedEstimator):
    def _centers(self) -> Sample:
        raise NotImplementedError

    def _nearest(self, sample: Sample) -> _core.NearestCenters:
        return _core.nearest_center(*together_to_core(self._centers(), sample), self._matching())

    def _distances(self, sample: Sample) -> Floats:
        return _core.center_distances(*together_to_core(self._centers(), sample), self._matching())


@dataclass(eq=False, repr=False)
class GraphKMeans(ClusterMixin, TransformerMixin, _NearestCenter):
    """Clusters of graphs, each around its Fréchet mean.

    It takes the parameters of `FrechetMean`, and has its attributes but for the mean and variance.

    Attributes
    ----------
    labels_
        Each graph's cluster; they are numbered by their first graph.
    cluster_centers_, node_centers_
        The edges, and the node attributes or None. The centres are laid over the first.
    loss_
        The weighted mean of `distances_ ** 2`, each from a graph to its own centre.
    """

    n_clusters: int = _DEFAULT.n_clusters

    _FIT = _fits.ClustersFit

    def fit(
        self,
        graphs: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        roles: Any = None,
        client: Any = None,
        progress: Progress = False,
    ) -> Self:
        sample = sample_on(graphs, client, roles)
        fit = _fits.fit_clusters(sample, sample_weight, progress, **self.get_params())
        if (found := fit.labels.max() + 1) < self.n_clusters:
            message = (
                f"only {found} of the {self.n_clusters} clusters have graphs, since few differ"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self._store(fit)

    def predict(self, graphs: Any, *, roles: Any = None) -> Integers:
        """The nearest centre to each graph, aligned afresh."""
        return self._nearest(sample_of(graphs, roles=roles)).labels.astype(np.int64)

    def transform(self, graphs: Any, *, roles: Any = None) -> Floats:
        """The distance from each graph to each centre."""
        return self._distances(sample_of(graphs, roles=roles))

    def fit_transform(self, graphs: Any, y: Any = None, **fit_params: Any) -> Floats:
        return self.fit(graphs, **fit_params).transform(graphs, roles=fit_params.get("roles"))

    def score(
        self, graphs: Any, y: Any = None, sample_weight: Any = None, *, roles: Any = None
    ) -> float:
        """Minus the mean squared distance from the graphs to their nearest centres."""
        sample = sample_of(graphs, roles=roles)
        return -mean_square(self._nearest(sample).distances, sample, sample_weight)

    def _centers(self) -> Sample:
        fit: _fits.ClustersFit = self._fit()
        return fit.in_slots(fit.cluster_centers, fit.node_centers)


class NearestMeanClassifier(ClassifierMixin, _NearestCenter):
    """Gives a graph the class whose Fréchet mean is nearest.

    It takes the parameters of `FrechetMean`, and has its attributes but for the mean and variance.

    Attributes
    ----------
    classes_
        The labels, sorted.
    means_, node_means_
        Each class's edges, and node attributes or None. They are laid over the first graph's mean.
    loss_
        The weighted mean of `distances_ ** 2`, each from a graph to the mean of its class.
    """

    _FIT = _fits.ClassesFit

    def fit(
        self,
        graphs: Any,
        labels: Any,
        sample_weight: Any = None,
        *,
        roles: Any = None,
        progress: Progress = False,
    ) -> Self:
        sample = sample_of(graphs, roles=roles)
        return self._store(
            _fits.fit_classes(sample, labels, sample_weight, progress, **self.get_params())
        )

    def predict(self, graphs: Any, *, roles: Any = None) -> NDArray[Any]:
        nearest = self._nearest(sample_of(graphs, roles=roles)).labels
        return np.asarray(self.classes_[nearest])

    def distances(self, graphs: Any, *, roles: Any = None) -> Floats:
        """From each graph to the mean of each class."""
        return self._distances(sample_of(graphs, roles=roles))

    def score(
        self, graphs: Any, labels: Any, sample_weight: Any = None, *, roles: Any = None
    ) -> float:
        """The share of the graphs that get their own label."""
        sample = sample_of(graphs, roles=roles)
        return share_right(self.predict(sample), sample, labels, sample_weight)

    def _centers(self) -> Sample:
        fit: _fits.ClassesFit = self._fit()
        return fit.in_slots(fit.means, fit.node_means)
