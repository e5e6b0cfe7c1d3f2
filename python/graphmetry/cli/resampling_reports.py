"""What cross-validation and the bootstrap add to the report of a fit."""

from __future__ import annotations

from typing import Any

import click
import numpy as np

from .._sample import sample_of
from ..population import Population
from ..resampling import Bootstrap, CrossValidation, cross_validate, resample, validate_regression
from .columns import named_column
from .models import REGRESSIONS, Model
from .report import Files, Report, long_form
from .slots import Slots

_TERMS_SHOWN = 12


class Resampling:
    """Takes its options out of a verb's."""

    def __init__(self, population: Population, options: dict[str, Any]) -> None:
        self._population = population
        self._folds, self._resamples = options.pop("n_folds", None), options.pop("bootstrap", None)
        self._blocks = named_column(population, options.pop("blocks", None), "--blocks")
        if self._blocks is not None and self._folds is None and self._resamples is None:
            raise click.UsageError("--blocks is for resampling, but none was asked for")

    def add_to(
        self,
        report: Report,
        model: Model,
        covariates: Any,
        weights: Any,
        progress: bool,
        options: dict[str, Any],
    ) -> Report:
        sample = sample_of(self._population)
        if self._folds is not None and model is REGRESSIONS["linear"]:
            _add_validation(
                report,
                validate_regression(
                    covariates, sample, self._folds, self._blocks, progress, **options
                ),
            )
        elif self._folds is not None:
            how = {"n_folds": self._folds, "blocks": self._blocks, "progress": progress}
            _add_validation(
                report, cross_validate(model.unfitted(options), covariates, sample, **how)
            )
        if self._resamples is not None:
            draws = {"n_resamples": self._resamples, "blocks": self._blocks}
            result = resample(covariates, sample, weights, draws, progress, **options)
            _add_bootstrap(report, result, Slots.of(self._population, result))
        return report


def _add_validation(report: Report, result: CrossValidation) -> None:
    report.summary["Cross-validated"] = (
        f"loss {result.loss:.6g}, against {result.baseline_loss:.6g} for the mean; R2 "
        f"{result.r2:.4f} +- {result.r2_error:.4f}"
    )
    report.values = report.values | {
        "cross_validation": {
            name: getattr(result, name) for name in ("loss", "baseline_loss", "r2", "r2_error")
        }
    }

    def add(files: Files) -> None:
        files.tables["cross_validation"] = [
            *long_form(result.folds, ("graph", result.graph_names), value="fold"),
            ("distance", result.distances),
            ("baseline_distance", result.baseline_distances),
        ]
        files.findings.append(
            f"On graphs that were held out, the regression's squared error is {abs(result.r2):.1%} "
            f"{'below' if result.r2 > 0 else 'above'} that of the mean alone, give or take "
            f"{result.r2_error:.1%}."
        )

    report.extend_files(add)


def _add_bootstrap(report: Report, result: Bootstrap, slots: Slots) -> None:
    errors = dict(zip(result.terms, result.relative_error.tolist(), strict=True))
    shown = {
        term: error
        for term, error in list(errors.items())[:_TERMS_SHOWN]
        if term != "intercept" and np.isfinite(error)
    }
    report.summary |= {
        f"Stability of {term}": f"a resample is off by {error:.1%} of its size"
        for term, error in shown.items()
    }
    report.values = report.values | {
        name: getattr(result, name) for name in ("std", "lower", "upper", "relative_error")
    }

    def add(files: Files) -> None:
        for prefix, axes in (("", slots.edge_axes()), ("node_", slots.node_axes())):
            if (estimate := getattr(result, f"{prefix}estimate")) is not None:
                files.tables[f"{prefix}bootstrap"] = [
                    *long_form(estimate, ("term", result.terms), *axes, value="estimate"),
                    *(
                        (name, getattr(result, prefix + name).ravel())
                        for name in ("std", "lower", "upper")
                    ),
                ]
        files.findings += [
            f"In {len(result.distances):,} resamples, "
            f"{'the mean' if len(errors) == 1 else f'the effect of {term}'} "
            f"typically moves by {error:.0%} of its "
            f"size{', so it is mostly noise' * (error > 0.7)}."
            for term, error in shown.items()
        ]
        files.findings.append(
            f"The table bootstrap has a {result.level:.0%} interval for each entry by itself."
        )

    report.extend_files(add)
