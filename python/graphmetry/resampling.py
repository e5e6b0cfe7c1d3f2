"""How well a model predicts new graphs, and how stable its estimates are."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, Integers
from ._covariates import Encoding
from ._fits import Aligned, alignment, block_codes, edges_of, nodes_of, weights_for
from ._labels import check_same_order
from ._options import fill, warn_if_still_falling
from ._progress import Progress, reporting
from ._sample import Sample, distinct_roles

__all__ = ["Bootstrap", "CrossValidation", "bootstrap", "cross_validate"]

_FOLDS = _core.CrossValidationOptions()
_RESAMPLES = _core.BootstrapOptions()
_FEW = 5


@dataclass(repr=False)
class CrossValidation:
    """The result of `cross_validate`."""

    loss: float
    """The mean squared distance from a held-out graph to its prediction."""
    baseline_loss: float
    """The same to the mean of the other folds."""
    r2: float
    """`1 - loss / baseline_loss`; below 0 if the model predicts worse than the mean."""
    r2_error: float
    """Its standard error, as if the graphs' errors were independent."""
    distances: Floats
    """For each graph; NaN if the other folds lack its level of a covariate."""
    baseline_distances: Floats
    folds: Integers
    graph_names: list[Hashable] | None

    def __repr__(self) -> str:
        return (
            f"CrossValidation(loss={self.loss:.6g}, baseline_loss={self.baseline_loss:.6g}, "
            f"r2={self.r2:.4f}, r2_error={self.r2_error:.4f})"
        )


@dataclass(repr=False)
class Bootstrap(Aligned):
    """The result of `bootstrap`. The arrays have a graph for each of `terms`."""

    terms: list[str]
    """"mean"; or "intercept" and the coefficients' names."""
    estimate: Floats
    std: Floats
    lower: Floats
    """With `upper`, a percentile interval for each entry by itself."""
    upper: Floats
    node_estimate: Floats | None
    node_std: Floats | None
    node_lower: Floats | None
    node_upper: Floats | None
    distances: Floats
    """From each resample's term to the estimate's: resamples by terms."""
    relative_error: Floats
    """Their root mean square over the term's norm. Near 1 or above, the term is mostly noise."""
    level: float

    def __repr__(self) -> str:
        errors = dict(zip(self.terms, self.relative_error.round(3).tolist(), strict=True))
        return f"Bootstrap(n_resamples={len(self.distances)}, relative_error={errors})"


def cross_validate(
    estimator: Any,
    first: Any,
    second: Any = None,
    /,
    *,
    n_folds: int = _FOLDS.n_folds,
    blocks: Any = None,
    roles: Any = None,
    progress: Progress = False,
) -> CrossValidation:
    """The error of a model on graphs that it has not seen, beside that of the mean.

    The arguments are `(regression, covariates, graphs)` or `(mean, graphs)`, with any estimator
    that `ConformalSet` takes; it need not be fitted, and is not changed. Its `random_state` also
    draws the folds. Graphs with the same label in `blocks` are held out together.
    """
    from .estimators import FrechetMean, GraphRegression, wrapped
    from .estimators.base import AlignedEstimator

    covariates, sample = wrapped.covariates_and_sample(first, second, None, roles, estimator)
    wrapped.check_takes(estimator, covariates)
    check_same_order(sample.names, covariates, blocks)
    if type(estimator) is GraphRegression:
        return validate_regression(
            covariates, sample, n_folds, blocks, progress, **estimator.get_params()
        )
    inner = vars(wrapped.innermost(estimator))
    own = isinstance(wrapped.innermost(estimator), AlignedEstimator)
    settings = fill(
        _core.FitOptions(), **{name: inner[name] for name in FrechetMean().get_params() if own}
    )

    def predict(training: Sequence[int], held_out: Sequence[int]) -> _core.Graphs:
        model = wrapped.fit_to_part(estimator, covariates, sample, training)
        rows = None if covariates is None else wrapped.rows_of(covariates, held_out)
        return wrapped.predictions_of(model, rows).to_core(distinct_roles(sample))

    folds = fill(
        _core.CrossValidationOptions(), n_folds=n_folds, blocks=block_codes(blocks, sample)
    )
    with reporting(progress) as callback:
        design, _ = wrapped.design_for(estimator, covariates)
        result = _core.cross_validate(predict, sample.to_core(), folds, settings, design, callback)
    return _validation(result, sample)


def validate_regression(
    covariates: Any,
    sample: Sample,
    n_folds: int,
    blocks: Any,
    progress: Progress,
    categorical: Any = None,
    **options: Any,
) -> CrossValidation:
    folds = fill(
        _core.CrossValidationOptions(), n_folds=n_folds, blocks=block_codes(blocks, sample)
    )
    settings = fill(_core.GraphRegressionOptions(), **options)
    encoding = Encoding.learn(covariates, categorical)
    with reporting(progress) as callback:
        result = _core.cross_validate_regression(
            encoding.design(covariates), encoding.terms, sample.to_core(), folds, settings, callback
        )
    return _validation(result, sample)


def _validation(result: _core.CrossValidationResult, sample: Sample) -> CrossValidation:
    warn_if_still_falling(result.converged, "the fit to some folds stopped")
    return CrossValidation(
        result.loss,
        result.baseline_loss,
        result.r2,
        result.r2_error,
        result.distances,
        result.baseline_distances,
        result.folds.astype(np.int64),
        list(sample.names) or None,
    )


def bootstrap(
    estimator: Any,
    first: Any,
    second: Any = None,
    /,
    *,
    n_resamples: int = _RESAMPLES.n_resamples,
    level: float = _RESAMPLES.level,
    blocks: Any = None,
    sample_weight: Any = None,
    roles: Any = None,
    progress: Progress = False,
) -> Bootstrap:
    """How much a mean or a regression's slopes would differ in another sample.

    The arguments are `(FrechetMean, graphs)` or `(GraphRegression, covariates, graphs)`; the
    estimator need not be fitted, and is not changed. Each resample reweights the graphs at random,
    is aligned afresh, and is laid over the estimate. Graphs with the same label in `blocks` are
    resampled together.
    """
    from .estimators import FrechetMean, GraphRegression, wrapped

    if not isinstance(estimator, FrechetMean | GraphRegression):
        raise ValueError(f"bootstrap takes a FrechetMean or a GraphRegression; got {estimator!r}")
    covariates, sample = wrapped.covariates_and_sample(first, second, None, roles, estimator)
    wrapped.check_takes(estimator, covariates)
    check_same_order(sample.names, covariates, blocks, sample_weight)
    draws = {"n_resamples": n_resamples, "level": level, "blocks": blocks}
    return resample(covariates, sample, sample_weight, draws, progress, **estimator.get_params())


def resample(
    covariates: Any,
    sample: Sample,
    sample_weight: Any,
    draws: dict[str, Any],
    progress: Progress,
    categorical: Any = None,
    **options: Any,
) -> Bootstrap:
    how = fill(
        _core.BootstrapOptions(), **(draws | {"blocks": block_codes(draws.get("blocks"), sample)})
    )
    settings = fill(_core.GraphRegressionOptions(), **options)
    weights = weights_for(sample, sample_weight)
    design, terms = np.empty((0, 0)), ["mean"]
    if covariates is not None:
        encoding = Encoding.learn(covariates, categorical)
        design, terms = encoding.design(covariates), ["intercept", *encoding.terms]
    with reporting(progress) as callback:
        result = _core.bootstrap(
            design, terms[1:], sample.to_core(), how, settings, weights, callback
        )
    warn_if_still_falling(result.converged, "the alignment stopped")
    if few := [t for t, size in zip(terms, result.effective_size, strict=True) if size < _FEW]:
        warnings.warn(
            f"fewer than about {_FEW} graphs or blocks decide {', '.join(few[:5])}, so those "
            "intervals are unreliable, or NaN",
            stacklevel=3,
        )
    arrays: dict[str, Any] = {}
    for name in ("estimate", "std", "lower", "upper"):
        graphs = getattr(result, name)
        arrays |= {name: edges_of(sample, graphs), f"node_{name}": nodes_of(sample, graphs)}
    return Bootstrap(
        **vars(alignment(sample, result.permutations, result.estimate[0])),
        **arrays,
        terms=terms,
        distances=result.distances,
        relative_error=result.relative_error,
        level=how.level,
    )
