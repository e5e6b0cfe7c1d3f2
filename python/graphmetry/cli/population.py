"""The verbs that fit a model to a population."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..files.reading import Source, listed
from .columns import (
    categories_among,
    chosen_covariates,
    covariate_options,
    covariates_option,
    named_column,
    named_columns,
)
from .file_options import population_options
from .models import (
    MEANS,
    ON_GRAPHS,
    REGRESSIONS,
    chosen_model,
    cost_option,
    model_option,
    regression_options,
)
from .verb import FILE, match_options, scheduler_option, take, together, verb

if TYPE_CHECKING:
    from ..population import Population
    from .inputs import Inputs
    from .models import Model
    from .report import Report

search_options = together(
    match_options,
    click.option("--n-init", type=int, help="Independent starts, of which the best is refined."),
    click.option("--max-iter", type=int, help="Limit on the rounds of refinement."),
    click.option("--tol", type=float, help="Converged when a round gains this part of the loss."),
    population_options,
)
fit_options = together(
    click.option("--sample-weight", type=FILE, help="A weight for each graph."),
    scheduler_option,
    search_options,
)
blocks_option = click.option(
    "--blocks", metavar="COLUMN", help="The subject or pair that each graph belongs to."
)
bootstrap_options = together(
    click.option(
        "--bootstrap", type=int, metavar="N", help="Show how stable the result is, by N resamples."
    ),
    blocks_option,
)
by_option = click.option(
    "--by", metavar="COLUMN", help="Groups or periods to compare in the report."
)


def _weights(inputs: Inputs, source: Source | None, population: Population) -> Any:
    from ..files.populations import load_covariates

    if source is None:
        return None
    columns, _ = load_covariates(source, inputs.reading, population.names, len(population))
    if len(columns) != 1:
        raise ValueError(
            f"{source} must have one column of weights; it has {listed(columns) or 'none'}"
        )
    return next(iter(columns.values()))


@verb
@click.argument("graphs", type=FILE)
@model_option(
    MEANS, "average (the default), binary for a majority vote, or presence if nodes may be absent."
)
@cost_option
@covariates_option
@by_option
@bootstrap_options
@fit_options
def mean(
    graphs: Source,
    progress: bool,
    sample_weight: Source | None = None,
    by: str | None = None,
    **options: Any,
) -> Report:
    """Find the typical graph of a population.

    GRAPHS is a long table of edges, a folder or workbook with a graph in each file or sheet, a
    table of triangles, an array (.npy, .npz, .mat) or a TU collection. FILE::NAME picks a sheet or
    variable.
    """
    from .._sample import sample_of
    from .fit_reports import mean_report
    from .inputs import Inputs
    from .resampling_reports import Resampling

    model = chosen_model(MEANS, options)
    inputs = Inputs(options)
    population = inputs.population(
        graphs, **take(options, "node_attributes", "roles", "covariates")
    )
    groups, resampling = named_column(population, by, "--by"), Resampling(population, options)
    weights = _weights(inputs, sample_weight, population)
    fit = model.fit(sample_of(population), weights, progress, **options)
    report = mean_report(model, population, fit, options, groups).having_read(inputs.notes)
    return resampling.add_to(report, model, None, weights, progress, options)


@verb
@click.argument("graphs", type=FILE)
@model_option(REGRESSIONS | ON_GRAPHS, "By default linear; see above.")
@covariate_options
@regression_options
@click.option(
    "--lag",
    "lags",
    type=int,
    multiple=True,
    help="For forecast: steps to look back. May be repeated.",
)
@click.option("--steps", type=int, help="For forecast: how far to look ahead.")
@click.option("--stride", type=int, help="For forecast: between the origins at which it is tried.")
@click.option(
    "--inputs", type=FILE, help="For equivariant: the graph that goes with each of GRAPHS."
)
@click.option(
    "--sums",
    is_flag=True,
    default=None,
    help="For equivariant: sum rows and columns, and do not average them.",
)
@click.option(
    "--n-folds", "--cv", type=int, metavar="N", help="Cross-validate the error in N folds."
)
@bootstrap_options
@fit_options
def regress(
    graphs: Source,
    progress: bool,
    use: tuple[str, ...] = (),
    categorical: tuple[str, ...] = (),
    sample_weight: Source | None = None,
    **options: Any,
) -> Report:
    """Find how graphs change with covariates, by default all.

    GRAPHS is as for `mean`. Covariates are joined by the graphs' names if both have them. Without
    --covariates they are those that come with the graphs: further columns, labels, or dates.

    The models kernel and neural bend. logistic is for edges that are 0 or 1, poisson for counts,
    and presence for nodes that may be absent. forecast predicts a series from its own past, and
    equivariant each graph from another.
    """
    from .._sample import sample_of
    from .fit_reports import regression_report
    from .inputs import Inputs
    from .resampling_reports import Resampling

    model = chosen_model(REGRESSIONS | ON_GRAPHS, options)
    if model in ON_GRAPHS.values():
        if use or categorical or options.keys() & {"covariates", "n_folds", "blocks"}:
            raise click.UsageError("this model takes no covariates, folds or blocks")
        return _on_graphs(model, graphs, sample_weight, progress, options)
    if sample_weight is not None and "n_folds" in options:
        raise click.UsageError("cross-validation takes no --sample-weight")
    inputs = Inputs(options)
    population = inputs.population(
        graphs, **take(options, "node_attributes", "roles", "covariates")
    )
    blocks = [options["blocks"]] if "blocks" in options else []
    resampling = Resampling(population, options)
    covariates = chosen_covariates(population, use, inputs.notes, blocks)
    options["categorical"] = categories_among(covariates, categorical)
    weights = _weights(inputs, sample_weight, population)
    fit, encoding = model.fit(covariates, sample_of(population), weights, progress, **options)
    report = regression_report(model, population, covariates, fit, encoding, options)
    return resampling.add_to(
        report.having_read(inputs.notes), model, covariates, weights, progress, options
    )


def _on_graphs(
    model: Model,
    graphs: Source,
    sample_weight: Source | None,
    progress: bool,
    options: dict[str, Any],
) -> Report:
    from .inputs import Inputs
    from .on_graphs import pairs_report, series_report

    inputs = Inputs(options)
    population = inputs.population(graphs, **take(options, "node_attributes", "roles"))
    if model is ON_GRAPHS["forecast"]:
        if sample_weight is not None:
            raise click.UsageError("a forecast takes no --sample-weight")
        return series_report(population, progress, **options).having_read(inputs.notes)
    given = inputs.population(options.pop("inputs")) if "inputs" in options else None
    weights = _weights(inputs, sample_weight, population)
    return pairs_report(given, population, weights, progress, **options).having_read(inputs.notes)


@verb
@click.argument("graphs", type=FILE)
@click.option("--n-components", type=int, help="How many to find.")
@click.option("--align-to", metavar="NAME", help="first (the default), or all the components.")
@covariates_option
@by_option
@fit_options
def pca(
    graphs: Source,
    progress: bool,
    sample_weight: Source | None = None,
    by: str | None = None,
    **options: Any,
) -> Report:
    """Find the main ways in which the graphs of a population differ.

    GRAPHS is as for `mean`. `predict` gives the scores of other graphs from the saved model.
    """
    from .._fits import fit_components
    from .._sample import sample_of
    from .fit_reports import components_report
    from .inputs import Inputs

    inputs = Inputs(options)
    population = inputs.population(
        graphs, **take(options, "node_attributes", "roles", "covariates")
    )
    groups = named_columns(population, [by] if by else [], "--by")
    weights = _weights(inputs, sample_weight, population)
    fit = fit_components(sample_of(population), weights, progress, **options)
    return components_report(population, fit, options, groups).having_read(inputs.notes)


VERBS = (mean, regress, pca)
