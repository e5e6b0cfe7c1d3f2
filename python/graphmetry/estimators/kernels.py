"""Filters, clusters and labels on points, from a sketch of their kernel and without a graph."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import (
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import _core
from .._arrays import Floats, Integers, as_floats, check_memory, is_sparse
from .._labels import in_rows_of, several_classes
from .._options import Seed, fill
from .._progress import Progress, reporting
from .._records import record_of, restored
from ..filters import Response, as_filter
from ..kernels import KernelFit, LabelingFit, fit_labeling
from ..remote import client_for, is_dask_array
from ..remote.signals import as_rows, filter_by_points, fit_by_points
from .base import Estimator

_FILTER = _core.KernelFilterOptions()
_CLUSTERING = _core.KernelClusteringOptions()
_LABELING = _core.KernelLabelingOptions()


@dataclass(eq=False, repr=False, kw_only=True)
class _OnKernel(Estimator):
    kernel: str = _FILTER.kernel
    bandwidth: float | None = _FILTER.bandwidth
    sketch: str = _FILTER.sketch
    n_features: int = _FILTER.n_features
    random_state: Seed = _FILTER.random_state

    _FIT: ClassVar[type[Any]] = KernelFit

    @property
    def bandwidth_(self) -> float | None:
        basis = self.model_["basis"]
        return None if basis["kernel"] == "local" else float(basis["bandwidth"])

    def _points(self, points: Any, reset: bool = False) -> Floats:
        if not reset:
            check_is_fitted(self)
        on_a_line = reset or self.n_features_in_ == 1
        if np.ma.isMaskedArray(points) or not hasattr(points, "ndim"):
            points = as_floats(points, "points")
        if on_a_line and points.ndim == 1 and not is_sparse(points):
            points = as_floats(points, "points")[:, None]
        checked: Floats = validate_data(self, points, reset=reset, dtype=np.float64, order="C")
        return checked


class KernelFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _OnKernel):
    """Features Z of points, with which their kernel matrix is about `Z @ Z.T`.

    The other kernel estimators use the same for the same parameters, but never hold them all.

    Parameters
    ----------
    kernel
        "gaussian", exp(-|x - y|^2 / (2 bandwidth^2)); "laplacian", exp(-|x - y|_1 / bandwidth); or
        "local", which links points through their five nearest landmarks and has no bandwidth.
    bandwidth
        By default the kernel around a typical point holds 2% of the points, or with Fourier
        features 15%. It is then in `bandwidth_`.
    sketch
        "landmarks" evaluates the kernel at k-means centres, and is exact for up to `n_features`
        points. "fourier" takes random cosines and sines, which need a wide kernel.
    n_features
        At most 8,192. The time grows with its square.
    """

    def fit(self, X: Any, y: Any = None, *, progress: Progress = False) -> Self:
        points, options = (
            self._points(X, reset=True),
            fill(_core.KernelOptions(), **self.get_params()),
        )
        with reporting(progress) as report:
            return self._adopt({"model": record_of(_core.fit_feature_map(points, options, report))})

    def transform(self, X: Any) -> Floats:
        points = self._points(X)
        check_memory(
            8 * len(points) * self._n_features_out, f"the features of {len(points):,} points"
        )
        return _core.kernel_features(restored(_core.FeatureMap(), self.model_), points, None)

    @property
    def _n_features_out(self) -> int:
        basis = self.model_["basis"]
        pairs = 2 if basis["sketch"] == "fourier" else 1
        return int(self.model_["mixing"].shape[1] or pairs * basis["anchors"].shape[1])


@dataclass(eq=False, repr=False)
class KernelFilter(RegressorMixin, _OnKernel):
    """Any filter of signals at points, in time linear in their number, and at new points too.

    It has the parameters of `KernelFeatures`, and:

    Parameters
    ----------
    response
        One of `gm.filters`, a function, or a list of them.
    operator
        Whose eigenvalues it takes, with the kernel matrix K and its row sums d. "random_walk" is
        I - K / d and "normalized" its symmetric form, both from 0 to 1. "kernel" is K, and
        "integral" K over the number of points.

    Attributes
    ----------
    filtered_
        The result at the training points. A bank adds a last axis.
    """

    response: Response
    _: KW_ONLY
    operator: str = _FILTER.operator

    def fit(self, X: Any, y: Any, *, client: Any = None, progress: Progress = False) -> Self:
        """`y` is the signal: (n,), or (n, c) for several.

        With a Dask `client` and Dask arrays, the points stay on the workers, and `filtered_` is a
        lazy Dask array.
        """
        options = self.get_params(deep=False)
        response = as_filter(options.pop("response"))
        how = response._make(), fill(_core.KernelFilterOptions(), **options)
        with reporting(progress) as report:
            if (client := client_for(X, client)) is None:
                points, y = self._points(X, reset=True), _signals(X, y)
                fitted, values = _core.kernel_filter(points, _as_columns(y), *how, report)
                model = record_of(fitted)
            else:
                points, signals = as_rows(X, y)
                model = fit_by_points(points, signals, client, *how, report)
                values, self.n_features_in_ = (
                    filter_by_points(model, points, signals),
                    points.shape[1],
                )
        shape = np.shape(y)[1:] + (response.n_filters,) * response.is_bank
        return self._adopt({"model": model, "filtered": values.reshape(len(points), *shape)})

    def _state(self) -> dict[str, Any]:
        state = super()._state()
        if is_dask_array(filtered := state["fitted"].get("filtered")):
            state["fitted"]["filtered"] = np.empty((0, *filtered.shape[1:]))
        return state

    def fit_predict(self, X: Any, y: Any, *, progress: Progress = False) -> Floats:
        filtered: Floats = self.fit(X, y, progress=progress).filtered_
        return filtered

    def predict(self, X: Any, signal: Any = None) -> Any:
        """At any points. A filter passes some of a point's own value, which `signal` gives.

        Without it the kernel's average of the training values stands in, and a point that is too
        far from all of those gets NaN.
        """
        if is_dask_array(X):
            check_is_fitted(self)
            lazy = filter_by_points(self.model_, *as_rows(X, signal))
            return lazy.reshape(len(lazy), *self.filtered_.shape[1:])
        points = self._points(X)
        own = np.empty((0, 0)) if signal is None else _as_columns(_signals(X, signal))
        values = _core.filter_at(
            restored(_core.KernelFilterModel(), self.model_), points, own, None
        )
        return values.reshape(len(points), *self.filtered_.shape[1:])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R². A point beyond the kernel's reach counts with the training signal's mean."""
        signals, predicted = _signals(X, y), self.predict(X)
        if predicted.shape != signals.shape:
            raise ValueError(
                f"the signal is {signals.shape}, but the predictions {predicted.shape}"
            )
        predicted = np.where(np.isnan(predicted), self.model_["means"], predicted)
        return float(r2_score(signals, predicted, sample_weight=sample_weight))


def _signals(points: Any, given: Any) -> Floats:
    signals = as_floats(in_rows_of(points, given), "the signal")
    if signals.ndim == 0:
        raise ValueError(f"the signal must have a value for each point; got {given!r}")
    return signals


def _as_columns(signals: Floats) -> Floats:
    return signals.reshape(len(signals), math.prod(signals.shape[1:]))


@dataclass(eq=False, repr=False)
class KernelClustering(ClusterMixin, _OnKernel):
    """Spectral clustering of any number of points, which also assigns new ones.

    It has the parameters of `KernelFeatures`, and `n_init` starts of k-means at most. The clusters
    are in `labels_`; a point beyond the kernel's reach is -1.
    """

    n_clusters: int = _CLUSTERING.n_clusters
    _: KW_ONLY
    kernel: str = _CLUSTERING.kernel
    n_init: int = _CLUSTERING.n_init

    def fit(self, X: Any, y: Any = None, *, progress: Progress = False) -> Self:
        points = self._points(X, reset=True)
        options = fill(_core.KernelClusteringOptions(), **self.get_params())
        with reporting(progress) as report:
            scores, labels = _core.kernel_clustering(points, options, report)
        return self._adopt({"model": record_of(scores), "labels": labels.astype(np.int64)})

    def predict(self, X: Any) -> Integers:
        points = self._points(X)
        return _core.labels_at(restored(_core.KernelScores(), self.model_), points, None).astype(
            np.int64
        )


@dataclass(eq=False, repr=False, kw_only=True)
class KernelClassifier(ClassifierMixin, _OnKernel):
    """Labels all points from a few, along the shape of the unlabelled ones, and new points too.

    It has the parameters of `KernelFeatures`. Raise `noise` if some labels are wrong.

    Attributes
    ----------
    classes_
        The labels, sorted.
    transduction_
        The label of each training point; given ones are kept. In a group of points that is cut off
        from all labels it is -1 if the classes are numbers, and otherwise None.
    """

    kernel: str = _LABELING.kernel
    noise: float = _LABELING.noise

    _FIT = LabelingFit

    def fit(self, X: Any, y: Any, *, progress: Progress = False) -> Self:
        """`y` has -1, None or NaN where unknown."""
        points = self._points(X, reset=True)
        return self._adopt(
            vars(fit_labeling(points, in_rows_of(X, y), progress, **self.get_params()))
        )

    def predict(self, X: Any) -> Any:
        return self._fit().predict(self._points(X))

    def predict_proba(self, X: Any) -> Floats:
        """The positive scores as shares of their sum. They rank, but are not calibrated."""
        shares: Floats = self._fit().shares(self._points(X))
        return shares

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the points with a known label that get it."""
        classes, numbers = several_classes(in_rows_of(X, y), fewest=1)
        pairs = zip(self.predict(X).tolist(), numbers.tolist(), strict=True)
        right = [number == number and got == classes[int(number)] for got, number in pairs]
        weights = 1 if sample_weight is None else as_floats(sample_weight, "sample_weight")
        return float(np.average(right, weights=weights * ~np.isnan(numbers)))
