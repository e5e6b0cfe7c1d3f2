"""The summaries and tables of fitted models."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._arrays import Floats
from .._fits import Fit, RegressionFit
from .._sample import Sample
from .files import describe
from .output import Report, Table, entries

_TERMS_SHOWN = 12
_NODE_HEADER = ["slot", "attribute", "value"]


def _edge_header(graph: Floats) -> list[str]:
    return ["source", "target", *["layer"] * (graph.ndim - 2), "value"]


def _edge_summary(graph: Floats) -> str:
    source, target, *layer = np.unravel_index(np.abs(graph).argmax(), graph.shape)
    where = f"({source}, {target})" + (f" of layer {layer[0]}" if layer else "")
    return (
        f"entries sum to {graph.sum():.6g}; "
        f"the largest in size is {graph[(source, target, *layer)]:.4g} at {where}"
    )


def _fit_report(sample: Sample, fit: Fit) -> Report:
    """What every model has: the graphs, the search, and the alignment."""
    rounds = f"{fit.n_iter} round{'s' * (fit.n_iter != 1)}"
    if fit.n_iter == 0:
        search = "none; the nodes were taken to correspond"
    else:
        search = f"converged after {rounds}" if fit.converged else f"NOT converged after {rounds}"
    sizes = sample.sizes()
    alignment = (
        (graph, slot, node if node < sizes[graph] else "")
        for graph, slot, node in entries(fit.permutations)
    )
    report = Report(
        summary={"Graphs": describe(sample), "Alignment": search},
        values=vars(fit),
        tables={
            "alignment": Table(["graph", "slot", "node"], alignment),
            "distances": Table(["graph", "distance"], entries(fit.distances)),
        },
    )
    if fit.slot_roles:
        report.tables["slots"] = Table(["slot", "role"], enumerate(fit.slot_roles))
    if not fit.converged:
        report.warnings.append("the loss was still falling at the last round; raise --max-iter")
    return report


def mean_report(sample: Sample, fit: Fit) -> Report:
    report = _fit_report(sample, fit)
    report.summary["Variance"] = f"{fit.variance:.6g} (mean squared distance to the mean)"
    report.summary["Mean"] = _edge_summary(fit.mean)
    report.tables["mean"] = Table(_edge_header(fit.mean), entries(fit.mean))
    if fit.node_mean is not None and fit.node_mean.size:
        report.tables["node_mean"] = Table(_NODE_HEADER, entries(fit.node_mean))
    report.arrays["mean"] = fit.mean
    return report


def regression_report(sample: Sample, fit: RegressionFit) -> Report:
    def by_term(intercept: Floats, coef: Floats) -> Iterator[tuple[Any, ...]]:
        for term, values in zip(["intercept", *fit.coef_names], [intercept, *coef], strict=True):
            yield from ((term, *row) for row in entries(values))

    report = _fit_report(sample, fit)
    summary = report.summary
    summary["Loss"] = f"{fit.loss:.6g} (mean squared distance to the predictions)"
    summary["R2"] = f"{fit.r2:.4f} against the mean alone, whose loss is {fit.variance:.6g}"
    for name, level in fit.baselines.items():
        summary[f"Baseline of {name}"] = repr(level)
    for term, slope in zip(fit.coef_names[:_TERMS_SHOWN], fit.coef, strict=False):
        summary[f"Effect of {term}"] = _edge_summary(slope)
    if len(fit.coef) > _TERMS_SHOWN:
        summary["Other effects"] = f"{len(fit.coef) - _TERMS_SHOWN} more; see --out or --json"
    report.tables["coefficients"] = Table(
        ["term", *_edge_header(fit.intercept)], by_term(fit.intercept, fit.coef)
    )
    if fit.node_intercept is not None and fit.node_coef is not None and fit.node_coef.size:
        report.tables["node_coefficients"] = Table(
            ["term", *_NODE_HEADER], by_term(fit.node_intercept, fit.node_coef)
        )
    report.arrays |= {"intercept": fit.intercept, "coef": fit.coef}
    return report
