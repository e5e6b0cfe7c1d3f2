"""The reports of a conformal set, and of graphs held against one."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .. import _core
from .._conformal import ConformalFit, outside_columns
from .._labels import take_rows
from .._options import fill, matching_of
from .._sample import Sample, sample_of
from ..files.reading import counted, listed
from ..population import Population
from .fit_reports import describe_fit, unconverged
from .inputs import describe
from .models import Model
from .report import Files, Picture, Report, long_form
from .slots import Slots, settings_of


@dataclass
class Calibrated:
    """What a set was made from: its options and its centre's, and that model."""

    own: dict[str, Any]
    options: dict[str, Any]
    kind: Model
    model: Any = None
    covariates: dict[str, Any] = field(default_factory=dict)
    encoding: Any = None

    def estimator(self, fit: ConformalFit) -> Any:
        from ..estimators import ConformalSet

        fitted = self.kind.fitted(self.options, self.model, self.encoding)
        model = ConformalSet(
            self.kind.unfitted(self.options), **self.own, **matching_of(self.options)
        )
        return model._adopt(vars(fit) | {"estimator": fitted})


class Held:
    """Graphs against a set."""

    def __init__(self, fit: ConformalFit, centers: Sample, population: Population) -> None:
        self.population, self.centers = population, centers
        self.found = fit.check(centers, sample_of(population), True)
        self.values = {"contains": self.found.scores <= fit.threshold, "pvalue": self.found.pvalues}
        self.names = population.names or range(len(population))
        outside = [self.names[k] for k in np.flatnonzero(self.found.scores > fit.threshold)]
        self.text = (
            f"{len(outside):,} of {len(population):,} outside the set"
            + f": {listed(outside)}" * bool(outside)
        )

    def add_to(self, files: Files, model: Any, covariates: Any) -> Files:
        files.tables["graphs"] = [
            ("graph", self.names),
            *self.values.items(),
            ("score", self.found.scores),
        ]
        files.tables["outside"] = list(
            outside_columns(self.found, self.centers, sample_of(self.population)).items()
        )
        files.findings.append(
            f"Of the new graphs there are {self.text}. Up to {model.alpha:.0%} of ordinary ones "
            "are "
            "expected there. The table outside has the entries that put each one there."
        )
        worst = int(self.found.scores.argmax())
        row = None if covariates is None else take_rows(covariates, [worst])
        files.pictures.append(
            Picture(
                f"The least typical new graph, {self.names[worst]}, over the set.",
                lambda plot, axes: plot.band(model, self.population[worst], row, ax=axes[0]),
                size=(8, 3.4),
            )
        )
        return files


def held_report(model: Any, covariates: Any, population: Population) -> Report:
    held = Held(model._fit(), model._centers(covariates), population)
    summary = {"Graphs": describe(population), "Result": held.text}
    return Report(
        "Graphs against a prediction set",
        summary,
        held.values,
        lambda: held.add_to(Files(), model, covariates),
    )


def conformal_report(
    population: Population, fit: ConformalFit, made: Calibrated, others: Population | None
) -> Report:
    settings = fill(_core.ConformalOptions(), **made.own)
    slots = Slots.of(population[fit.training], made.model)
    level = f"{100 * (1 - settings.alpha):g}%"
    centre = f"a regression on {listed(made.covariates)}" if made.covariates else "the mean"
    summary = describe_fit(population, made.model, made.options) | {
        "Split": (
            f"{len(fit.training):,} graphs fit {centre}, and {len(fit.calibration):,} set the width"
        ),
        "Set": f"holds a new graph with a probability of at least {level}",
        "Width": f"{fit.width:.6g} on average, between an edge's bounds",
    }
    held = None if others is None else Held(fit, made.model.center(), others)
    if held:
        summary["New graphs"] = held.text

    def files() -> Files:
        model = made.estimator(fit)
        out = Files(model=model, arrays={"spread": fit.spread})
        parts = {"": (made.model.center().stacked_edges()[0], fit.spread, slots.edge_axes())}
        if fit.node_spread is not None:
            parts["node_"] = (made.model.node_mean, fit.node_spread, slots.node_axes())
        for prefix, (mean, spread, axes) in parts.items():
            if made.covariates:
                out.tables[f"{prefix}half_widths"] = long_form(fit.threshold * spread, *axes)
                continue
            lower, upper = fit.bounds(mean, spread)
            out.arrays |= {f"{prefix}lower": lower, f"{prefix}upper": upper}
            out.tables[f"{prefix}bounds"] = [
                *long_form(mean, *axes, value="center"),
                ("lower", lower.ravel()),
                ("upper", upper.ravel()),
            ]
        names = population.names or range(len(population))
        out.tables["calibration"] = [
            ("graph", [names[k] for k in fit.calibration]),
            ("score", fit.scores),
        ]
        out.findings = [
            f"With a probability of at least {level}, a new graph of this population lies within "
            f"the bounds on all its edges at once"
            f"{', once it is aligned to the centre' * bool(made.model.n_iter)}. "
            "That needs the graphs to be exchangeable, which a time series is not.",
            f"The bounds lie around {centre}, and are {fit.width:.4g} apart on average."
            if np.isfinite(fit.threshold)
            else f"With only {counted(len(fit.scores), 'calibration graph')} the bounds are "
            "infinite; raise --alpha.",
        ]
        row = made.encoding.typical(made.covariates) if made.covariates else None
        out.pictures.append(
            Picture(
                "The bounds on all edges"
                + (", with the covariates at their mean or baseline." if row else "."),
                lambda plot, axes: plot.band(model, None, row, ax=axes[0]),
                size=(8, 3.4),
            )
        )
        out.pictures.append(
            slots.picture("The mean of the fitted graphs.", made.model.mean, made.model.mean)
        )
        return held.add_to(out, model, None) if held else out

    return Report(
        f"A {level} prediction set",
        summary,
        vars(fit) | (held.values if held else {}),
        files,
        settings=settings_of(settings) | settings_of(made.kind.core_options(made.options)),
        warnings=unconverged(made.model),
    )
