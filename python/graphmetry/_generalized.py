"""The fits of binary graphs and of counts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

from . import _core
from ._arrays import Floats
from ._covariates import Encoding
from ._fits import Fit, RegressionFit, edges_of, linear_fields, mean_fit, regress, weights_for
from ._options import fill
from ._progress import Progress, reporting
from ._sample import Sample


@dataclass
class BinaryFit(Fit):
    probabilities: Floats

    def center(self) -> Sample:
        return self.one_graph(self.probabilities, self.node_mean)


@dataclass
class GeneralizedFit(RegressionFit):
    family: str
    deviance: float
    ridge: float

    def predict(self, design: Floats) -> Sample:
        terms = self.terms()
        return self.unflatten(
            _core.expected_graphs(self.family, terms.to_core(), design, self.coef_names), terms
        )


def fit_binary_mean(
    sample: Sample, sample_weight: Any, progress: Progress, **options: Any
) -> BinaryFit:
    settings, weights = fill(_core.FitOptions(), **options), weights_for(sample, sample_weight)
    with reporting(progress) as callback:
        result = _core.binary_mean(sample.to_core(), settings, weights, callback)
    return BinaryFit(
        **vars(mean_fit(sample, result, result)),
        probabilities=edges_of(sample, result.probabilities),
    )


def _fit_family(
    family: str,
    covariates: Any,
    sample: Sample,
    sample_weight: Any,
    progress: Progress,
    **options: Any,
) -> tuple[GeneralizedFit, Encoding]:
    settings = fill(_core.GeneralizedRegressionOptions(), family=family)
    result, encoding = regress(
        _core.generalized_regression,
        settings,
        covariates,
        sample,
        sample_weight,
        progress,
        **options,
    )
    fields = linear_fields(sample, result, encoding)
    return GeneralizedFit(
        **fields, family=family, deviance=result.deviance, ridge=result.ridge
    ), encoding


fit_logistic = partial(_fit_family, "binary")
fit_poisson = partial(_fit_family, "counts")
