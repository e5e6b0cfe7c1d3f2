"""The fits behind the estimators and the commands. Each field is an estimator's attribute."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Floats, Integers, as_floats
from ._covariates import Encoding
from ._labels import in_order_of
from ._options import fill
from ._progress import Progress, reporting
from ._sample import Sample, distinct_roles


@dataclass
class Fit:
    permutations: Integers
    distances: Floats
    loss_history: Floats
    n_iter: int
    converged: bool
    graph_names: list[Hashable] | None
    node_names: NDArray[np.object_] | None
    slot_names: list[Hashable] | None
    slot_roles: list[Hashable] | None
    layer_names: list[str] | None
    attribute_names: list[str] | None
    mean: Floats
    node_mean: Floats | None
    variance: float


@dataclass
class RegressionFit(Fit):
    intercept: Floats
    coef: Floats
    node_intercept: Floats | None
    node_coef: Floats | None
    coef_names: list[str]
    baselines: dict[Hashable, Hashable]
    loss: float
    r2: float


def fit_mean(sample: Sample, sample_weight: Any, progress: Progress, **options: Any) -> Fit:
    settings = fill(_core.FitOptions(), **options)
    weights = weights_for(sample, sample_weight)
    with reporting(progress) as callback:
        result = _core.frechet_mean(sample.to_core(), settings, weights, callback)
    return _name_results(sample, result, result)


def fit_regression(
    covariates: Any,
    sample: Sample,
    sample_weight: Any,
    progress: Progress,
    categorical: Any = None,
    **options: Any,
) -> tuple[RegressionFit, Encoding]:
    settings = fill(_core.GraphRegressionOptions(), **options)
    weights = weights_for(sample, sample_weight)
    covariates = in_order_of(covariates, sample.names, "covariates")
    encoding = Encoding.learn(covariates, categorical)
    design = encoding.design(covariates)
    with reporting(progress) as callback:
        result = _core.graph_regression(
            design, encoding.terms, sample.to_core(), settings, weights, callback
        )
    has_nodes = bool(sample.node_attributes)
    fit = RegressionFit(
        **vars(_name_results(sample, result, result.mean_only)),
        intercept=sample.as_given(result.intercept.edges.copy()),
        coef=sample.as_given(np.stack([slope.edges for slope in result.coef])),
        node_intercept=result.intercept.node_attributes.copy() if has_nodes else None,
        node_coef=np.stack([slope.node_attributes for slope in result.coef]) if has_nodes else None,
        coef_names=encoding.terms,
        baselines={name: levels[0] for name, levels in encoding.levels.items() if levels},
        loss=result.loss,
        r2=result.r2,
    )
    return fit, encoding


def weights_for(sample: Sample, sample_weight: Any) -> Floats | None:
    if sample_weight is None:
        return None
    weights = as_floats(in_order_of(sample_weight, sample.names, "weights"), "sample_weight")
    if weights.shape not in [(len(sample),), (len(sample), 1)]:
        raise ValueError(
            f"sample_weight has shape {weights.shape}, but there are {len(sample)} graphs"
        )
    return weights.reshape(-1)


def _name_results(sample: Sample, summary: _core.FitSummary, mean: _core.FrechetMeanResult) -> Fit:
    permutations = summary.permutations
    node_names = _names_by_slot(sample, permutations)
    slot_names = None
    if node_names is not None and mean.mean.node_names:
        slot_names = [next(name for name in slot if name is not None) for slot in node_names.T]
    role_order = distinct_roles(sample)
    return Fit(
        permutations=permutations,
        distances=summary.distances,
        loss_history=summary.loss_history,
        n_iter=summary.n_iter,
        converged=summary.converged and mean.converged,
        graph_names=list(sample.names) or None,
        node_names=node_names,
        slot_names=slot_names,
        slot_roles=[role_order[code] for code in mean.mean.roles] or None,
        layer_names=sample.layer_names,
        attribute_names=sample.attribute_names,
        mean=sample.as_given(mean.mean.edges.copy()),
        node_mean=mean.mean.node_attributes.copy() if sample.node_attributes else None,
        variance=mean.variance,
    )


def _names_by_slot(sample: Sample, permutations: Integers) -> NDArray[np.object_] | None:
    if not sample.node_names:
        return None
    padded = np.full(permutations.shape, None, dtype=object)
    for row, names in zip(padded, sample.node_names, strict=True):
        # Not assigned from the list itself, whose names may be tuples.
        row[: len(names or [])] = np.fromiter(names or [], dtype=object)
    return np.take_along_axis(padded, permutations, axis=1)
