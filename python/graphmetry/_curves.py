"""The fits of regressions that bend: a Gaussian process, a network, or a user's own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, as_floats
from ._covariates import Encoding
from ._fits import CovariateFit, edges_of, encoded, nodes_of, regress, regression_fields
from ._options import fill
from ._progress import Progress, reporting
from ._records import Record, record_of, restored
from ._sample import Sample


@dataclass
class BasisFit(CovariateFit):
    basis: Record
    basis_coef: Floats
    node_basis_coef: Floats | None

    def _core_basis(self) -> Any:
        return restored(_core.Network(), self.basis)

    def predict(self, design: Floats) -> Sample:
        features = _core.features_of(self._core_basis(), design, self.coef_names)
        return self.combine(self.in_slots(self.basis_coef, self.node_basis_coef), features, [])


@dataclass
class GaussianProcessFit(BasisFit):
    length_scale: Floats
    noise: float
    signal_variance: Floats
    node_signal_variance: Floats | None

    def _core_basis(self) -> Any:
        return restored(_core.GaussianBasis(), self.basis)

    def deviations(self, design: Floats, with_noise: bool) -> Sample:
        shares = _core.relative_variance(self._core_basis(), design, self.coef_names)
        shares = shares + self.noise * with_noise

        def times(variance: Floats) -> Floats:
            return np.sqrt(np.multiply.outer(shares, variance))

        nodes = self.node_signal_variance
        return self.in_slots(times(self.signal_variance), None if nodes is None else times(nodes))


@dataclass
class OutsideFit(CovariateFit):
    regressor: Any
    directed: bool

    def predict(self, design: Any) -> Sample:
        like = self.mean_graph()
        responses = _as_rows(self.regressor.predict(design))
        return self.unflatten(
            _core.responses_as_graphs(responses, like.to_core(), self.directed), like
        )


def _as_rows(predictions: Any) -> Floats:
    values = as_floats(predictions, "the regressor's predictions")
    return values.reshape(len(values), -1)


def _basis_fields(sample: Sample, result: Any) -> dict[str, Any]:
    terms = [result.intercept, *result.coef]
    return {
        "basis": record_of(result.basis),
        "basis_coef": edges_of(sample, terms),
        "node_basis_coef": nodes_of(sample, terms),
    }


def fit_gaussian_process(
    covariates: Any,
    sample: Sample,
    sample_weight: Any,
    progress: Progress,
    length_scale: Any = None,
    **options: Any,
) -> tuple[GaussianProcessFit, Encoding]:
    options["length_scale"] = (
        [] if length_scale is None else as_floats(length_scale, "length_scale").ravel().tolist()
    )
    result, encoding = regress(
        _core.gaussian_process_regression,
        _core.GaussianProcessOptions(),
        covariates,
        sample,
        sample_weight,
        progress,
        **options,
    )
    fit = GaussianProcessFit(
        **regression_fields(sample, result, encoding),
        **_basis_fields(sample, result),
        length_scale=result.basis.length_scale,
        noise=result.basis.noise,
        signal_variance=edges_of(sample, result.signal_variance),
        node_signal_variance=nodes_of(sample, result.signal_variance),
    )
    return fit, encoding


def fit_neural(
    covariates: Any, sample: Sample, sample_weight: Any, progress: Progress, **options: Any
) -> tuple[BasisFit, Encoding]:
    if "hidden" in options:
        options["hidden"] = np.ravel(options["hidden"]).tolist()
    result, encoding = regress(
        _core.neural_regression,
        _core.NeuralRegressionOptions(),
        covariates,
        sample,
        sample_weight,
        progress,
        **options,
    )
    return BasisFit(
        **regression_fields(sample, result, encoding), **_basis_fields(sample, result)
    ), encoding


def fit_outside(
    learn: Callable[[Any, Floats, Sequence[int], Floats, Sequence[int]], tuple[Any, Any]],
    covariates: Any,
    sample: Sample,
    progress: Progress,
    categorical: Any = None,
    **options: Any,
) -> tuple[OutsideFit, Encoding]:
    """`learn(covariates, design, training, responses, wanted)` gives a model and predictions."""
    settings = fill(_core.AlignedRegressionOptions(), **options)
    covariates, encoding = encoded(covariates, sample, categorical)
    design, model = encoding.design(covariates), None

    def learner(training: Sequence[int], responses: Any, wanted: Sequence[int]) -> Floats:
        nonlocal model
        model, predictions = learn(covariates, design, training, np.array(responses), wanted)
        return _as_rows(predictions)

    with reporting(progress) as callback:
        result = _core.aligned_regression(
            learner, design, encoding.terms, sample.to_core(), settings, callback
        )
    fields = regression_fields(sample, result, encoding)
    return OutsideFit(**fields, regressor=model, directed=result.directed), encoding
