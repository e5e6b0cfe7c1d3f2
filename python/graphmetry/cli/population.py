"""The verbs that fit a model to a population."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .verb import FILE, graphs_argument, match_options, together, verb

if TYPE_CHECKING:
    from .output import Report

fit_options = together(
    click.option("--sample-weight", type=FILE, help="A weight for each graph."),
    match_options,
    click.option("--n-init", type=int, help="Independent starts, of which the best is refined."),
    click.option("--max-iter", type=int, help="Limit on the rounds of refinement."),
    click.option("--tol", type=float, help="Converged when a round gains this part of the loss."),
)


@verb
@graphs_argument
@fit_options
def mean(
    graphs: Path,
    node_attributes: Path | None = None,
    roles: Path | None = None,
    sample_weight: Path | None = None,
    **options: Any,
) -> Report:
    """Find the typical graph of a population.

    GRAPHS is a .npy array (k, n, n) or (k, n, n, layers). All other files are .npy too.
    """
    from .._fits import fit_mean
    from .files import read_graphs, read_optional
    from .fit_reports import mean_report

    sample = read_graphs(graphs, node_attributes, roles)
    return mean_report(sample, fit_mean(sample, read_optional(sample_weight), **options))


@verb
@graphs_argument
@click.option(
    "--covariates",
    type=FILE,
    required=True,
    help="Array (k,) or (k, p), or one with named fields. Text is categorical.",
)
@click.option(
    "--categorical",
    multiple=True,
    metavar="COLUMN",
    help="Treat this covariate, by name or by number from 0, as categories. May be repeated.",
)
@click.option("--ridge", type=float, help="Penalty on the squared coefficients.")
@fit_options
def regress(
    graphs: Path,
    covariates: Path,
    categorical: tuple[str, ...] = (),
    node_attributes: Path | None = None,
    roles: Path | None = None,
    sample_weight: Path | None = None,
    **options: Any,
) -> Report:
    """Find how graphs change with covariates.

    GRAPHS is a .npy array (k, n, n) or (k, n, n, layers). All other files are .npy too.
    """
    from .._fits import fit_regression
    from .files import read_array, read_graphs, read_optional
    from .fit_reports import regression_report

    sample = read_graphs(graphs, node_attributes, roles)
    table = read_array(covariates)
    fields = table.dtype.names or ()
    keys = [int(key) if key.isdecimal() and key not in fields else key for key in categorical]
    fit, _ = fit_regression(
        table, sample, read_optional(sample_weight), categorical=keys, **options
    )
    return regression_report(sample, fit)


VERBS = (mean, regress)
