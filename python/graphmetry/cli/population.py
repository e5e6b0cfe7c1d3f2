"""The verbs that fit a model to a population."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..files.reading import Source, folded, listed
from .file_options import population_options
from .verb import FILE, match_options, take, together, verb

if TYPE_CHECKING:
    from ..population import Population
    from .inputs import Inputs
    from .report import Report

fit_options = together(
    click.option("--sample-weight", type=FILE, help="A weight for each graph."),
    match_options,
    click.option("--n-init", type=int, help="Independent starts, of which the best is refined."),
    click.option("--max-iter", type=int, help="Limit on the rounds of refinement."),
    click.option("--tol", type=float, help="Converged when a round gains this part of the loss."),
    population_options,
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
@fit_options
def mean(
    graphs: Source, progress: bool, sample_weight: Source | None = None, **options: Any
) -> Report:
    """Find the typical graph of a population.

    GRAPHS is a long table of edges, a folder or workbook with a graph in each file or sheet, a
    table of triangles, an array (.npy, .npz, .mat) or a TU collection. FILE::NAME picks a sheet or
    variable.
    """
    from .._fits import fit_mean
    from .._sample import sample_of
    from .fit_reports import mean_report
    from .inputs import Inputs

    inputs = Inputs(options)
    population = inputs.population(graphs, **take(options, "node_attributes", "roles"))
    fit = fit_mean(
        sample_of(population), _weights(inputs, sample_weight, population), progress, **options
    )
    return mean_report(population, fit, options).having_read(inputs.notes)


def _named(wanted: str, names: list[str], option: str) -> str:
    matching = [name for name in names if name == wanted] or [
        name for name in names if folded(name) == folded(wanted)
    ]
    if not matching and wanted.isdecimal() and int(wanted) < len(names):
        return names[int(wanted)]
    if len(matching) != 1:
        raise ValueError(f"{option} names {wanted!r}, but the covariates are {listed(names)}")
    return matching[0]


def _chosen_covariates(
    population: Population, use: tuple[str, ...], notes: list[str]
) -> dict[str, Any]:
    columns = population._covariates or {}
    if not columns:
        raise click.UsageError("the graphs come without covariates; give a table with --covariates")
    chosen = [_named(name, list(columns), "--use") for name in use]
    for name, values in columns.items() if not use else ():
        if isinstance(values, list) and len(set(values)) in (1, len(values)) and len(columns) > 1:
            notes.append(
                f"{name!r} is no covariate, since its text is the same for all graphs, or "
                "different for each"
            )
        else:
            chosen.append(name)
    names = population.names or range(len(population))
    for name in chosen:
        if lacking := [
            graph
            for graph, value in zip(names, columns[name], strict=True)
            if value is None or value != value
        ]:
            raise ValueError(
                f"covariate {name!r} is missing for graph {listed(lacking)}; fill it in, or choose "
                "others with --use"
            )
    notes.append(
        f"covariates: {listed(chosen)}" + " (see the option use)" * (len(chosen) > 1 and not use)
    )
    return {name: columns[name] for name in chosen}


@verb
@click.argument("graphs", type=FILE)
@click.option(
    "--covariates",
    type=FILE,
    help="A table or array with a row for each graph. Text is categorical.",
)
@click.option(
    "--use",
    multiple=True,
    metavar="COLUMN",
    help="A covariate to use, by default all. May be repeated.",
)
@click.option(
    "--categorical",
    multiple=True,
    metavar="COLUMN",
    help="Treat these numbers as categories. May be repeated.",
)
@click.option("--ridge", type=float, help="Penalty on the squared coefficients.")
@fit_options
def regress(
    graphs: Source,
    progress: bool,
    use: tuple[str, ...] = (),
    categorical: tuple[str, ...] = (),
    sample_weight: Source | None = None,
    **options: Any,
) -> Report:
    """Find how graphs change with covariates.

    GRAPHS is as for `mean`. Covariates are joined by the graphs' names if both have them. Without
    --covariates they are those that come with the graphs: further columns, labels, or dates.
    """
    from .._fits import fit_regression
    from .._sample import sample_of
    from .fit_reports import regression_report
    from .inputs import Inputs

    inputs = Inputs(options)
    population = inputs.population(
        graphs, **take(options, "node_attributes", "roles", "covariates")
    )
    covariates = _chosen_covariates(population, use, inputs.notes)
    forced = [_named(name, list(covariates), "--categorical") for name in categorical]
    options["categorical"] = [
        name for name, values in covariates.items() if name in forced or isinstance(values, list)
    ]
    weights = _weights(inputs, sample_weight, population)
    fit, encoding = fit_regression(covariates, sample_of(population), weights, progress, **options)
    return regression_report(population, covariates, fit, encoding, options).having_read(
        inputs.notes
    )


VERBS = (mean, regress)
