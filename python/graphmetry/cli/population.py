"""The verbs that fit a model to a population."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .verb import FILE, graphs_argument, match_options, seed_option, together, verb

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


@verb
@seed_option
def demo(progress: bool, **seed: Any) -> Report:
    """Run a regression on a simulation whose truth is known."""
    from .._fits import fit_regression
    from .._sample import sample_of
    from ..simulate import planted_population
    from .fit_reports import regression_report

    planted = planted_population(effect=0.3, **seed)
    covariates = {"covariate": planted.covariate}
    sample = sample_of(planted.graphs)
    fit, _ = fit_regression(covariates, sample, None, progress, **seed)
    ideal, _ = fit_regression(
        covariates, sample_of(planted.aligned), None, False, matcher="identity"
    )

    # The fit's slots follow the first graph's nodes, so the first shuffle relates it to the truth.
    recovered = (fit.permutations[:, planted.permutations[0]] == planted.permutations).mean()
    report = regression_report(sample, fit)
    report.summary = {
        "Simulation": "one network, plus a covariate's effect, plus noise, with the nodes shuffled",
        **report.summary,
        "Truth": f"{recovered:.1%} of the nodes are back in their true places; "
        f"with the true order the loss is {ideal.loss:.6g}",
    }
    return report


VERBS = (demo, mean, regress)
