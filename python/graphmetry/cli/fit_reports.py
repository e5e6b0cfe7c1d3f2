"""The reports of fitted models."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np

from .. import _core
from .._covariates import Encoding
from .._fits import ComponentsFit, CovariateFit, Fit, Search
from .._options import fill
from ..files.reading import counted, listed
from ..population import Population
from .inputs import describe, describe_labelling
from .model_reports import add_particulars
from .models import Model
from .report import Files, Picture, Report, long_form
from .slots import Slots, add_alignment, settings_of

_TERMS_SHOWN = 12
_TERMS_DRAWN = 4
_WALK_STEPS = 4


def describe_fit(population: Population, fit: Any, options: dict[str, Any]) -> dict[str, str]:
    rounds = counted(fit.n_iter, "round")
    search = f"converged after {rounds}" if fit.converged else f"NOT converged after {rounds}"
    return {
        "Graphs": describe(population),
        **describe_labelling([population], options.get("matcher")),
        "Alignment": search if fit.n_iter else "none; the nodes were taken to correspond",
    }


def unconverged(fit: Any) -> list[str]:
    return ["the loss was still falling at the last round; raise --max-iter"] * (not fit.converged)


def _report(title: str, summary: dict[str, str], fit: Fit, options: Any, files: Any) -> Report:
    return Report(
        title, summary, vars(fit), files, settings=settings_of(options), warnings=unconverged(fit)
    )


def finish(files: Files, fit: Search, slots: Slots, fitted: str, by: Any = None) -> Files:
    """What every model has: the alignment, the distances, and the search."""
    add_alignment(files, fit, slots, by)
    files.tables["distances"] = long_form(
        fit.distances, ("graph", fit.graph_names), value="distance"
    )
    names = fit.graph_names or range(len(fit.distances))
    farthest = np.argsort(-np.nan_to_num(fit.distances), kind="stable")[:3]
    files.findings.append(
        f"A graph typically lies {np.nanmedian(fit.distances):.4g} from {fitted}, in the units of "
        "the "
        "weights. "
        f"Farthest are {listed(names[k] for k in farthest)}, at up to "
        f"{np.nanmax(fit.distances):.4g}."
    )
    if fit.n_iter:
        state = "The search converged" if fit.converged else "The search did not converge"
        files.findings.append(
            "Nodes were not taken to correspond. Each graph's nodes were matched to numbered "
            "slots, which follow the first "
            f"graph's nodes; the table alignment says which node took which. {state}. It finds a "
            "local minimum, so another seed gives a "
            "slightly different result."
        )
        files.pictures.append(
            Picture(
                "What the search minimises, after each round of refining the alignment.",
                lambda plot, axes: plot.loss(files.model, ax=axes[0]),
                size=(5, 2.4),
            )
        )
    return files


def mean_report(
    model: Model, population: Population, fit: Fit, options: dict[str, Any], by: Any = None
) -> Report:
    slots = Slots.of(population, fit)
    summary = describe_fit(population, fit, options)
    summary["Variance"] = f"{fit.variance:.6g} (mean squared distance to the mean)"
    summary["Mean"] = slots.summarize(fit.mean)

    def files() -> Files:
        made = Files(model=model.fitted(options, fit))
        made.tables = {"mean": long_form(fit.mean, *slots.edge_axes())}
        if fit.node_mean is not None and fit.node_mean.size:
            made.tables["node_mean"] = long_form(fit.node_mean, *slots.node_axes())
        made.arrays["mean"], made.graphs["mean"] = fit.mean, slots.graph(fit.mean)
        value, where = slots.largest(fit.mean)
        made.findings.append(
            f"The mean is the graph that lies closest to all {len(population):,} at once. It has "
            f"{counted(len(fit.mean), 'node')}, its weights add "
            f"up to {fit.mean.sum():.4g}, and the largest is {value:.4g}, at {where}."
        )
        made.pictures.append(
            slots.picture("The mean graph. Heavier edges are wider and darker.", fit.mean, fit.mean)
        )
        return made

    report = add_particulars(
        _report(model.title, summary, fit, model.core_options(options), files), fit, slots
    )
    report.extend_files(lambda made: finish(made, fit, slots, "the mean", by))
    return report


def regression_report(
    model: Model,
    population: Population,
    covariates: Any,
    fit: CovariateFit,
    encoding: Encoding,
    options: dict[str, Any],
) -> Report:
    slots = Slots.of(population, fit)
    summary = describe_fit(population, fit, options)
    summary["Loss"] = f"{fit.loss:.6g} (mean squared distance to the predictions)"
    summary["R2"] = f"{fit.r2:.4f} against the mean alone, whose loss is {fit.variance:.6g}"
    summary |= {f"Baseline of {name}": repr(level) for name, level in fit.baselines.items()}

    def files() -> Files:
        made = Files(model=model.fitted(options, fit, encoding))

        def draw_walk(name: Hashable, plot: Any, axes: Any) -> None:
            plot.walk(
                made.model,
                covariates,
                name,
                coordinates=plot.layout(slots.graph(fit.mean)),
                axes=axes,
            )

        made.graphs["mean"] = slots.graph(fit.mean)
        chance = ", and realigning the nodes can explain a little by chance" * bool(fit.n_iter)
        made.findings.append(
            (
                f"The covariates explain {fit.r2:.1%} of the variation among the "
                f"{len(population):,} "
                f"graphs. This is no test of significance{chance}; see the verb test."
            )
            if fit.variance
            else "All graphs are equal, so there is no variation to explain."
        )
        if model.estimator != "GraphRegression" and slots.can_draw:
            made.pictures.append(
                Picture(
                    "The edges that change most along the first covariate.",
                    lambda plot, axes: plot.curve(made.model, covariates, ax=axes[0]),
                    size=(7, 3.4),
                )
            )
        for name, levels in list(encoding.levels.items())[:2] if slots.can_draw else []:
            made.pictures.append(
                Picture(
                    (
                        f"The predicted graph along {name}, with any other covariates at their "
                        "mean or "
                        "baseline."
                    ),
                    partial(draw_walk, name),
                    panels=min(_WALK_STEPS, len(levels or range(_WALK_STEPS))),
                    size=(2.6, 2.8) if not levels or len(levels) > 2 else (4.6, 4),
                )
            )
        return made

    names = ", ".join(map(str, list(encoding.levels)[:3])) + ", …" * (len(encoding.levels) > 3)
    report = _report(
        f"{model.title} of graphs on {names}", summary, fit, model.core_options(options), files
    )
    add_particulars(report, fit, slots).extend_files(
        lambda made: finish(made, fit, slots, "its prediction")
    )
    return report


def components_report(
    population: Population, fit: ComponentsFit, options: dict[str, Any], by: dict[str, Any]
) -> Report:
    slots, count = Slots.of(population, fit), len(fit.components)
    shares = fit.explained_variance_ratio
    summary = describe_fit(population, fit, options)
    summary["Variance"] = f"{fit.variance:.6g} (mean squared distance to the mean)"
    summary |= {
        f"Component {k}": f"variance {fit.explained_variance[k]:.6g} ({shares[k]:.1%}); leaves "
        f"{fit.residuals[k]:.6g} ({fit.residual_ratio[k]:.1%} of the above)"
        for k in range(min(count, _TERMS_SHOWN) if fit.variance else 0)
    }

    def files() -> Files:
        import pandas as pd

        from ..estimators import GeodesicPCA

        model = GeodesicPCA(**options)._adopt(vars(fit))
        made, number = Files(model=model), ("component", None)
        made.tables = {
            "scores": [
                ("graph", fit.graph_names or range(len(population))),
                *((f"component_{k}", fit.scores[:, k]) for k in range(count)),
            ],
            "variances": [
                *long_form(fit.explained_variance, number, value="variance"),
                ("ratio", shares),
                ("residual", fit.residuals),
                ("residual_ratio", fit.residual_ratio),
            ],
            "components": long_form(fit.components, number, *slots.edge_axes()),
            "mean": long_form(fit.mean, *slots.edge_axes()),
        }
        if fit.node_components is not None and fit.node_mean is not None:
            made.tables["node_components"] = long_form(
                fit.node_components, number, *slots.node_axes()
            )
            made.tables["node_mean"] = long_form(fit.node_mean, *slots.node_axes())
        made.arrays = {"mean": fit.mean, "components": fit.components, "scores": fit.scores}
        if not fit.variance:
            made.findings.append("All graphs are equal, so there is no variation to explain.")
            return made
        made.findings.append(
            f"The {counted(count, 'component')} leave{'s' * (count == 1)} "
            f"{fit.residual_ratio[-1]:.1%} of the variation "
            f"among the {len(population):,} graphs unexplained."
            + " Aligning to a component inflates its own share a little."
            * bool(fit.n_iter)
        )
        color = next((pd.Series(values, name=name) for name, values in by.items()), None)
        color = (
            color
            if color is None or not fit.graph_names
            else color.set_axis(pd.Index(fit.graph_names, name="graph", tupleize_cols=False))
        )
        made.pictures.append(
            Picture(
                "Each graph at its scores.",
                lambda plot, axes: plot.scores(model, color, ax=axes[0]),
                size=(6.4, 4.2),
            )
        )

        def draw_walk(k: int, plot: Any, axes: Any) -> None:
            plot.component(model, k, coordinates=plot.layout(slots.graph(fit.mean)), axes=axes)

        for k, direction in enumerate(fit.components[:_TERMS_DRAWN]):
            step = direction * np.sqrt(fit.explained_variance[k])
            value, where = slots.largest(step)
            made.findings.append(
                f"Component {k} holds {shares[k]:.1%} of the variance. One standard deviation "
                "along it changes the "
                f"total weight by {step.sum():+.4g}; the largest change is {value:+.4g}, at "
                f"{where}."
            )
            if slots.can_draw and k < 2:
                made.pictures.append(
                    Picture(
                        f"Graphs along component {k}.",
                        partial(draw_walk, k),
                        _WALK_STEPS,
                        (2.6, 2.8),
                    )
                )
            made.pictures.append(
                slots.picture(
                    f"One standard deviation of component {k}: blue where weights rise, and red "
                    "where they fall.",
                    step,
                    fit.mean,
                )
            )
        return finish(made, fit, slots, "the components", next(iter(by.values()), None))

    return _report(
        "Principal components", summary, fit, fill(_core.GeodesicPcaOptions(), **options), files
    )
