"""What the particular means and regressions add to their reports."""

from __future__ import annotations

import numpy as np

from .._arrays import Floats
from .._curves import GaussianProcessFit
from .._fits import Fit, RegressionFit
from .._generalized import BinaryFit, GeneralizedFit
from .._presence import PresenceFit
from ..files.reading import counted
from .report import Files, Picture, Report, long_form
from .slots import Slots

_TERMS_SHOWN = 12
_TERMS_DRAWN = 4


def add_particulars(report: Report, fit: Fit, slots: Slots) -> Report:
    if isinstance(fit, RegressionFit):
        _add_effects(report, fit, slots)
    elif isinstance(fit, GaussianProcessFit):
        _add_kernel(report, fit)
    elif isinstance(fit, BinaryFit):
        _add_probabilities(report, fit, slots)
    elif isinstance(fit, PresenceFit):
        _add_presence(report, fit, slots)
    return report


def _effect(term: str, slope: Floats, slots: Slots, fit: RegressionFit) -> str:
    value, where = slots.largest(slope)
    name = next((name for name in fit.baselines if term.startswith(f"{name}[")), None)
    cause = (
        f"One unit more of {term}"
        if name is None
        else f"Against {name} = {fit.baselines[name]}, {term}"
    )
    if isinstance(fit, GeneralizedFit):
        what = "odds of an edge" if fit.family == "binary" else "expected count"
        factor = np.exp(min(value, 700))
        return f"{cause} changes the {what} most at {where}, by a factor of {factor:.4g}."
    return (
        f"{cause} goes with a change of {slope.sum():+.4g} in the total weight. The largest change "
        f"is {value:+.4g}, at {where}."
    )


def _add_effects(report: Report, fit: RegressionFit, slots: Slots) -> None:
    effects = list(zip(fit.coef_names, fit.coef, strict=True))
    if isinstance(fit, GeneralizedFit):
        scale = "log-odds" if fit.family == "binary" else "logarithms"
        report.summary["Deviance"] = (
            f"{fit.deviance:.6g} per graph, with a ridge of {fit.ridge:.3g}; effects are in {scale}"
        )
    report.summary |= {
        f"Effect of {term}": slots.summarize(slope) for term, slope in effects[:_TERMS_SHOWN]
    }
    if len(effects) > _TERMS_SHOWN:
        report.summary["Other effects"] = f"{len(effects) - _TERMS_SHOWN} more; see --out or --json"

    def add(made: Files) -> None:
        terms = ("term", ["intercept", *fit.coef_names])
        made.tables["coefficients"] = long_form(
            np.r_[fit.intercept[None], fit.coef], terms, *slots.edge_axes()
        )
        if fit.node_intercept is not None and fit.node_coef is not None and fit.node_coef.size:
            made.tables["node_coefficients"] = long_form(
                np.r_[fit.node_intercept[None], fit.node_coef], terms, *slots.node_axes()
            )
        made.arrays |= {"intercept": fit.intercept, "coef": fit.coef}
        made.findings += [
            _effect(term, slope, slots, fit) for term, slope in effects[:_TERMS_SHOWN]
        ]
        made.pictures += [
            slots.picture(
                f"The effect of {term}: blue where weights rise, and red where they fall.",
                slope,
                fit.mean,
            )
            for term, slope in effects[:_TERMS_DRAWN]
        ]

    report.extend_files(add)


def _add_kernel(report: Report, fit: GaussianProcessFit) -> None:
    scales = list(zip(fit.coef_names, fit.length_scale, strict=True))[:_TERMS_SHOWN]
    listed = ", ".join(f"{scale:.4g} for {term}" for term, scale in scales)
    report.summary |= {
        "Length scales": listed,
        "Noise": f"{fit.noise:.4g} times the signal's variance",
    }

    def add(made: Files) -> None:
        made.tables["length_scales"] = long_form(fit.length_scale, ("term", fit.coef_names))
        made.findings.append(
            f"The graphs change over about these distances: {listed}. A covariate with a very long "
            "one plays no part."
        )

    report.extend_files(add)


def _add_probabilities(report: Report, fit: BinaryFit, slots: Slots) -> None:
    report.summary["Variance"] = (
        f"{fit.variance:.6g} (entries in which a graph differs from the majority)"
    )
    report.summary["Probabilities"] = slots.summarize(fit.probabilities)

    def add(made: Files) -> None:
        made.tables["mean"] = [*made.tables["mean"], ("probability", fit.probabilities.ravel())]
        made.arrays["probabilities"] = fit.probabilities
        made.pictures.append(
            slots.picture("The probability of each edge.", fit.probabilities, fit.probabilities)
        )

    report.extend_files(add)


def _add_presence(report: Report, fit: PresenceFit, slots: Slots) -> None:
    usual = f"{fit.presence.sum():.4g} of {counted(len(fit.presence), 'slot')} are taken on average"
    report.summary["Presence"] = f"{usual}; a wrong one costs {fit.cost:.4g}"

    def add(made: Files) -> None:
        terms = ("term", ["intercept", *getattr(fit, "coef_names", ())])
        made.tables["given_presence"] = long_form(fit.present_coef, terms, *slots.edge_axes())
        if fit.present_node_coef is not None:
            made.tables["node_given_presence"] = long_form(
                fit.present_node_coef, terms, *slots.node_axes()
            )
        made.tables["presence"] = long_form(
            fit.presence, ("slot", slots.names), value="probability"
        )
        made.tables["presence_log_odds"] = long_form(
            fit.presence_coef.diagonal(0, 1, 2), terms, ("slot", slots.names)
        )
        made.findings.append(
            f"{usual}. The table given_presence has the values for the graphs that have those "
            "nodes."
        )
        made.pictures.append(
            Picture(
                "How often each slot is taken.",
                lambda plot, axes: plot.presence(made.model, ax=axes[0]),
                size=(6, 2.6),
            )
        )

    report.extend_files(add)
