"""The verbs for prediction sets and tests."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..files.reading import Source, listed
from .columns import (
    categories_among,
    chosen_covariates,
    covariate_options,
    named_column,
    named_columns,
)
from .models import MEANS, REGRESSIONS, chosen_model, model_option, regression_options
from .population import blocks_option, search_options
from .verb import FILE, take, verb

if TYPE_CHECKING:
    from .report import Report


@verb
@click.argument("graphs", type=FILE)
@click.option("--new", type=FILE, help="Graphs to hold against a set around the mean.")
@click.option("--alpha", type=float, help="The largest chance that a new graph is outside.")
@click.option(
    "--modulated/--unmodulated",
    default=None,
    help="Whether an edge's width follows its spread (the default).",
)
@click.option("--calibration-size", type=float, help="The part of the graphs that sets the width.")
@model_option(MEANS | REGRESSIONS, "The centre, as for `mean` or `regress`.")
@covariate_options
@regression_options
@search_options
def conformal(
    graphs: Source,
    progress: bool,
    new: Source | None = None,
    use: tuple[str, ...] = (),
    categorical: tuple[str, ...] = (),
    **options: Any,
) -> Report:
    """Find bounds on all edges that hold a new graph with a chosen probability.

    GRAPHS is as for `mean`. The set lies around the mean, or with --covariates or --use around a
    regression. `predict` holds other graphs against the saved model.
    """
    import numpy as np

    from .._conformal import calibrate
    from .._covariates import Encoding
    from .._labels import take_rows
    from .._options import matching_of
    from .._sample import sample_of
    from .conformal_reports import Calibrated, conformal_report
    from .inputs import Inputs

    inputs, regresses = Inputs(options), bool(use) or "covariates" in options
    regresses |= options.get("model") in REGRESSIONS.keys() - MEANS.keys()
    files = take(options, "node_attributes", "roles", "covariates")
    if new is not None and (regresses or "node_attributes" in files):
        raise click.UsageError("--new is for a set around a mean; use --out, and then `predict`")
    if not regresses and (categorical or "ridge" in options):
        raise click.UsageError("--categorical and --ridge need --covariates or --use")
    model = chosen_model(REGRESSIONS if regresses else MEANS, options)
    population = inputs.population(graphs, **files)
    others = None if new is None else inputs.graphs_or_one(new, **files)
    sample, own = sample_of(population), take(options, "alpha", "modulated", "calibration_size")
    made = Calibrated(own, options, model)
    design: Any = np.empty((0, 0)), []
    if regresses:
        made.covariates = chosen_covariates(population, use, inputs.notes)
        options["categorical"] = categories_among(made.covariates, categorical)
        encoding = Encoding.learn(made.covariates, options["categorical"])
        design = encoding.design(made.covariates), encoding.terms

    def fit_centers(training: list[int]) -> Any:
        part = sample.take(training)
        if regresses:
            made.model, made.encoding = model.fit(
                take_rows(made.covariates, training), part, None, progress, **options
            )
            centers = made.model.predict(made.encoding.design(made.covariates))
        else:
            made.model = model.fit(part, None, progress, **options)
            centers = made.model.center()
        return centers

    fit = calibrate(fit_centers, sample, design, matching_of(options), progress, **own)
    return conformal_report(population, fit, made, others).having_read(inputs.notes)


@verb
@click.argument("graphs", type=FILE)
@click.option(
    "--groups", metavar="COLUMN", help="Test whether the groups in this covariate differ."
)
@covariate_options
@click.option(
    "--nuisance",
    multiple=True,
    metavar="COLUMN",
    help="A covariate to adjust for. May be repeated.",
)
@blocks_option
@click.option("--n-permutations", type=int, help="Random rearrangements of the covariates.")
@click.option(
    "--alpha",
    type=click.FloatRange(0, 1, True, True),
    default=0.05,
    help="Edges with a p-value up to this are listed.",
)
@search_options
def test(
    graphs: Source,
    progress: bool,
    alpha: float,
    groups: str | None = None,
    use: tuple[str, ...] = (),
    categorical: tuple[str, ...] = (),
    nuisance: tuple[str, ...] = (),
    blocks: str | None = None,
    **options: Any,
) -> Report:
    """Test whether graphs differ between groups, or depend on covariates.

    GRAPHS and the covariates are as for `regress`. Name the --groups, or the covariates to test
    together with --use; neither is needed if there is only one.
    """
    from ..significance import covariate_test, group_test
    from .inputs import Inputs
    from .permutation_reports import permutation_report

    if groups and use:
        raise click.UsageError("give --groups or --use, but not both")
    inputs = Inputs(options)
    population = inputs.population(
        graphs, **take(options, "node_attributes", "roles", "covariates")
    )
    adjusted = named_columns(population, nuisance, "--nuisance")
    if groups:
        tested = named_columns(population, [groups], "--groups")
    else:
        tested = chosen_covariates(
            population, use, inputs.notes, [*nuisance, *filter(None, [blocks])]
        )
    if not tested or (len(tested) > 1 and not use):
        raise click.UsageError(
            "say what to test with --groups or --use; the covariates are "
            f"{listed(population._covariates or ())}"
        )
    if both := tested.keys() & adjusted.keys():
        raise click.UsageError(f"{listed(both)} cannot be both tested and a nuisance")
    categories = categories_among(tested | adjusted, categorical)
    (name, values), *others = tested.items()
    how = {"blocks": named_column(population, blocks, "--blocks"), "progress": progress, **options}
    if groups or (not others and name in categories):
        own = [column for column in adjusted if column in categories]
        result = group_test(population, values, nuisance=adjusted or None, categorical=own, **how)
    else:
        result = covariate_test(
            tested | adjusted, population, nuisance=list(adjusted), categorical=categories, **how
        )
    return permutation_report(
        population, result, tested, list(adjusted), blocks, alpha, options
    ).having_read(inputs.notes)


VERBS = (conformal, test)
