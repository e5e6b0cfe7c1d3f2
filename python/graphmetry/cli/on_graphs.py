"""The regressions whose covariates are graphs: earlier ones of a series, or paired inputs."""

from __future__ import annotations

from typing import Any

import click
import numpy as np

from .._equivariant import EquivariantFit, paired
from .._sample import Sample, sample_of
from .._times import time_order
from ..files.reading import counted
from ..forecasting import ForecastFit, rolling_forecast
from ..population import Population
from .fit_reports import describe_fit, finish, unconverged
from .inputs import describe
from .models import ON_GRAPHS
from .report import Files, Picture, Report, long_form
from .slots import Slots, settings_of

_DRAWN = 3
_USUAL_ORIGINS = 30
_TERMS_SHOWN = 4


def _forecast_files(fit: ForecastFit, slots: Slots, forecasts: Sample) -> Files:
    graphs, steps = forecasts.stacked_edges(), ("step", range(1, len(forecasts) + 1))
    made = Files({"forecasts": long_form(graphs, steps, *slots.edge_axes())}, {"forecasts": graphs})
    if forecasts.node_attributes:
        made.tables["node_forecasts"] = long_form(
            forecasts.stacked_nodes(), steps, *slots.node_axes()
        )
    titles = ["the last graph", *(f"{step} ahead" for step in steps[1])]
    made.pictures = slots.row(
        "The last graph and the forecasts.", np.r_[fit.recent[-1:], graphs[:_DRAWN]], titles
    )
    return made


def forecasts_report(fit: ForecastFit, steps: int) -> Report:
    """Of a saved model."""
    forecasts = fit.predict(steps)
    slots = Slots(len(fit.mean), fit.slot_names, fit.layer_names, fit.attribute_names)
    graphs = forecasts.stacked_edges()
    summary = {"Forecast": counted(steps, "step"), "The last": slots.summarize(graphs[-1])}
    return Report(
        "Forecasts of graphs",
        summary,
        {"forecasts": graphs},
        lambda: _forecast_files(fit, slots, forecasts),
    )


def series_report(
    population: Population,
    progress: bool,
    steps: int = 1,
    stride: int | None = None,
    **options: Any,
) -> Report:
    model = ON_GRAPHS["forecast"]
    if "lags" in options:
        options["lags"] = sorted(set(options["lags"]))
    population = population[time_order(population.names) or slice(None)]
    fit: ForecastFit = model.fit(sample_of(population), progress, **options)
    forecasts, slots = fit.predict(steps), Slots.of(population, fit)
    names = population.names or range(len(population))
    summary = describe_fit(population, fit, options) | {
        "Order": f"from {names[0]!r} to {names[-1]!r}",
        "Coefficients": ", ".join(
            f"{c:.4g} at lag {lag}" for lag, c in zip(fit.lags, fit.coef, strict=True)
        ),
        "Forecast": slots.summarize(forecasts.stacked_edges()[-1]),
    }
    values = vars(fit) | {"forecasts": forecasts.stacked_edges()}
    rolling = None
    if len(population) >= max(len(population) // 2, fit.lags[-1] + 2) + steps:
        stride = 1 + len(population) // (2 * _USUAL_ORIGINS) if stride is None else stride
        rolling = rolling_forecast(
            population, horizon=steps, stride=stride, progress=progress, **options
        )
        summary["Rolling error"] = (
            f"{rolling.loss:.6g} at {counted(steps, 'step')} ahead, against "
            f"{rolling.last_loss:.6g} for the last "
            f"graph and {rolling.mean_loss:.6g} for the mean, over "
            f"{counted(len(rolling.times), 'origin')}"
        )
        values["rolling"] = {
            name: getattr(rolling, name) for name in ("loss", "last_loss", "mean_loss")
        }

    def files() -> Files:
        made = _forecast_files(fit, slots, forecasts)
        made.model = model.fitted(options, fit)
        made.tables["coefficients"] = long_form(fit.coef, ("lag", fit.lags))
        made.findings.append(
            "A graph's difference from the mean follows the earlier ones': "
            f"{summary['Coefficients']}."
        )
        if rolling is not None:
            made.tables["rolling"] = [
                ("graph", [names[time] for time in rolling.times]),
                ("distance", rolling.distances),
                ("last_distance", rolling.last_distances),
                ("mean_distance", rolling.mean_distances),
            ]
            made.findings.append(
                "Forecasts from earlier graphs alone had a mean squared error of "
                f"{summary['Rolling error']}."
            )
            made.pictures.append(
                Picture(
                    "The error of each such forecast.",
                    lambda plot, axes: plot.forecast_errors(rolling, ax=axes[0]),
                    size=(7, 3),
                )
            )
        return finish(made, fit, slots, "its forecast")

    return Report(
        model.title,
        summary,
        values,
        files,
        settings=settings_of(model.core_options(options)),
        warnings=unconverged(fit),
    )


def pairs_report(
    inputs: Population | None, outputs: Population, weights: Any, progress: bool, **options: Any
) -> Report:
    if inputs is None:
        raise click.UsageError("the equivariant model needs --inputs")
    model = ON_GRAPHS["equivariant"]
    fit: EquivariantFit = model.fit(
        sample_of(inputs), sample_of(outputs), weights, progress, **options
    )
    strongest = np.argsort(-np.abs(fit.pair_coef[1:, 0]), kind="stable")[:_TERMS_SHOWN] + 1
    summary = {"Inputs": describe(inputs)} | describe_fit(outputs, fit, options)
    summary["Loss"] = f"{fit.loss:.6g} (mean squared distance to the predictions)"
    summary["R2"] = f"{fit.r2:.4f} against constants alone, whose loss is {fit.variance:.6g}"
    summary["Largest terms"] = ", ".join(
        f"{fit.pair_coef[k, 0]:+.4g} {fit.pair_terms[k]}" for k in strongest
    )

    def files() -> Files:
        made = Files(model=model.fitted(options, fit))
        layers = outputs.layer_names or range(fit.pair_coef.shape[1])
        attributes = outputs.attribute_names or range(fit.node_coef.shape[1] - len(layers))
        on_nodes = [
            *(f"loop {layer}" for layer in layers),
            *(f"attribute {name}" for name in attributes),
        ]
        made.tables = {
            "coefficients": long_form(fit.pair_coef, ("term", fit.pair_terms), ("layer", layers)),
            "node_coefficients": long_form(
                fit.node_coef, ("term", fit.node_terms), ("output", on_nodes)
            ),
            "distances": long_form(fit.distances, ("graph", fit.graph_names), value="distance"),
        }
        made.findings.append(
            f"The inputs explain {fit.r2:.1%} of the outputs' variation. The largest terms are "
            f"{summary['Largest terms']}."
        )
        first, p = (
            paired(sample_of(inputs), sample_of(outputs)).take([0]),
            fit.permutations[0].tolist(),
        )
        drawn = [
            first.stacked_edges()[0],
            fit.predict(first).stacked_edges()[0],
            sample_of(outputs).to_core().permuted(0, p).edges,
        ]
        made.pictures = _side_by_side(drawn, ["the first input", "its prediction", "its output"])
        return made

    return Report(
        model.title,
        summary,
        vars(fit),
        files,
        settings=settings_of(model.core_options(options)),
        warnings=unconverged(fit),
    )


def _side_by_side(graphs: list[Any], titles: list[str]) -> list[Picture]:
    return Slots(max(map(len, graphs)), None).row(
        "Graphs on the same nodes, at one scale.", graphs, titles
    )


def outputs_report(fit: EquivariantFit, inputs: Population) -> Report:
    """Of a saved model."""
    made = fit.predict(sample_of(inputs))
    graphs = [made.as_given(stack[0]) for stack in made.edges]

    def table(arrays: list[Any], *axes: tuple[str, Any]) -> list[tuple[Any, Any]]:
        parts = [
            long_form(
                array[None],
                ("graph", [name]),
                *((title, made.names_in(k) if labels == () else labels) for title, labels in axes),
            )
            for k, (name, array) in enumerate(
                zip(inputs.names or range(len(inputs)), arrays, strict=True)
            )
        ]
        return [
            (column[0][0], np.concatenate([values for _, values in column]))
            for column in zip(*parts, strict=True)
        ]

    def files() -> Files:
        tables: dict[str, Any] = {
            "predictions": table(
                graphs, ("source", ()), ("target", ()), ("layer", made.layer_names)
            )
        }
        if made.node_attributes:
            tables["node_predictions"] = table(
                [s[0] for s in made.node_attributes],
                ("node", ()),
                ("attribute", made.attribute_names),
            )
        pictures = _side_by_side(
            [inputs.edges[0], graphs[0]], ["the first input", "its prediction"]
        )
        return Files(
            tables,
            pictures=pictures,
            findings=["Each prediction is on the nodes of its own input."],
        )

    summary = {"Inputs": describe(inputs), "Predicted": counted(len(graphs), "graph")}
    return Report("Predicted graphs", summary, {"predictions": graphs}, files)
