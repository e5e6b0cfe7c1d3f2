"""Principal components."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from .. import _core, _fits
from .._arrays import Floats, as_floats
from .._options import fill, whole
from .._progress import Progress
from .._sample import Sample, sample_of, together_to_core
from ..remote.shards import sample_on
from .base import AlignedEstimator, mean_square

_DEFAULT = _core.GeodesicPcaOptions()


@dataclass(eq=False, repr=False)
class GeodesicPCA(TransformerMixin, AlignedEstimator):
    """The main modes of variation of a population: orthogonal components through a common mean.

    They are the ordinary principal components of the graphs, under the alignment that brings those
    closest to the components. It takes the parameters of `FrechetMean`, and has its attributes.

    Parameters
    ----------
    n_components
        At most the number of graphs.
    align_to
        "first" aligns each graph to its nearest point on the first component, so that asking for
        more components leaves the earlier ones as they are. "all" aligns it to their whole span,
        which leaves a smaller residual.

    Attributes
    ----------
    mean_, components_, node_mean_, node_components_
        The mean under this alignment, and a graph of norm 1 for each component; the same for node
        attributes, or None.
    scores_
        (k, n_components), under `permutations_`.
    explained_variance_, explained_variance_ratio_
        The mean of each component's squared scores, and its part of the aligned graphs' variance.
    variance_
        That of the Fréchet mean. Aligning to a component raises the variance above it.
    residuals_, residual_ratio_
        The mean squared distance to the first 1, 2, ... components, and its part of `variance_`.
    loss_, distances_
        The last of the residuals, and each graph's distance to the span of all components.
    """

    n_components: int = _DEFAULT.n_components
    _: KW_ONLY
    align_to: str = _DEFAULT.align_to

    _FIT = _fits.ComponentsFit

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
        return self._store(
            _fits.fit_components(sample, sample_weight, progress, **self.get_params())
        )

    def transform(self, graphs: Any, *, roles: Any = None) -> Floats:
        """The scores of any graphs, each aligned afresh."""
        return self._project(sample_of(graphs, roles=roles)).scores

    def fit_transform(self, graphs: Any, y: Any = None, **fit_params: Any) -> Floats:
        return self.fit(graphs, **fit_params).transform(graphs, roles=fit_params.get("roles"))

    def inverse_transform(self, scores: Any) -> Floats:
        """The edges of the graph at each row of scores, in the model's slots."""
        return self._at(scores).stacked_edges()

    def inverse_transform_nodes(self, scores: Any) -> Floats:
        """The node attributes that go with `inverse_transform`."""
        return self._at(scores).stacked_nodes()

    def sample_along(self, component: int = 0, at: Any = (-2, -1, 0, 1, 2)) -> Floats:
        """The edges of graphs on a component, `at` so many standard deviations from the mean."""
        variances = self._fit().explained_variance
        if not 0 <= whole(component, "component") < len(variances):
            raise ValueError(f"component must be from 0 to {len(variances) - 1}; got {component}")
        unit = np.sqrt(variances) * (np.arange(len(variances)) == component)
        return self.inverse_transform(np.outer(as_floats(at, "at"), unit))

    def score(
        self, graphs: Any, y: Any = None, sample_weight: Any = None, *, roles: Any = None
    ) -> float:
        """Minus the mean squared distance from the graphs to the components."""
        sample = sample_of(graphs, roles=roles)
        return -mean_square(self._project(sample).distances, sample, sample_weight)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        count = len(self._fit().components)
        return np.array([f"component_{k}" for k in range(count)], dtype=object)

    def _project(self, sample: Sample) -> _core.Projection:
        fit: _fits.ComponentsFit = self._fit()
        options = fill(_core.GeodesicPcaOptions(), **self.get_params())
        return _core.project(
            *together_to_core(fit.terms(), sample), fit.explained_variance, options
        )

    def _at(self, scores: Any) -> Sample:
        fit: _fits.ComponentsFit = self._fit()
        rows, count = as_floats(scores, "scores"), len(fit.components)
        if rows.ndim < 2 and (count == 1 or rows.size == count):
            rows = rows.reshape(-1, count)
        if rows.shape[1:] != (count,) or not np.isfinite(rows).all():
            raise ValueError(
                f"scores must be finite, with a column for each of the {count} components; got "
                f"the shape {rows.shape}"
            )
        return fit.combine(fit.terms(), rows, [])
