"""Simulations whose truth is known."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from .models import REGRESSIONS
from .verb import seed_option, verb

if TYPE_CHECKING:
    from .report import Report


@verb
@click.argument("example", type=click.Choice(["population", "sensors"]), default="population")
@seed_option
def demo(example: str, **options: Any) -> Report:
    """Run a simulation whose truth is known: a regression of graphs, or gaps in sensor readings."""
    return (_population if example == "population" else _sensors)(**options)


def _population(progress: bool, **seed: Any) -> Report:
    from .._fits import fit_regression
    from .._sample import sample_of
    from ..population import Population
    from ..simulate import planted_population
    from .fit_reports import regression_report

    planted = planted_population(effect=0.3, **seed)
    covariates = {"covariate": planted.covariate}
    sample = sample_of(planted.graphs)
    fit, encoding = fit_regression(covariates, sample, None, progress, **seed)
    ideal, _ = fit_regression(
        covariates, sample_of(planted.aligned), None, False, matcher="identity"
    )

    # The fit's slots follow the first graph's nodes, so the first shuffle relates it to the truth.
    recovered = (fit.permutations[:, planted.permutations[0]] == planted.permutations).mean()
    report = regression_report(
        REGRESSIONS["linear"], Population(sample), covariates, fit, encoding, seed
    )
    report.title = f"Simulation: {report.title.lower()}"
    report.summary = {
        "Simulation": "one network, plus a covariate's effect, plus noise, with the nodes shuffled",
        **report.summary,
        "Truth": f"{recovered:.1%} of the nodes are back in their true places; "
        f"with the true order the loss is {ideal.loss:.6g}",
    }
    return report


def _sensors(progress: bool, **seed: Any) -> Report:
    import numpy as np

    from .. import filters, recovery, simulate
    from .signal_reports import impute_report

    graph = simulate.sensor(60, 6, **seed)
    hours = np.arange(14 * 24)
    rng = np.random.default_rng(seed.get("random_state", 0))
    shocks = simulate.stationary_signals(graph, filters.tikhonov(8), len(hours), **seed).T
    weather = np.tril(0.95 ** np.abs(hours[:, None] - hours)) @ shocks
    day = 3 * np.sin(2 * np.pi * hours / 24)[:, None]
    truth = (
        12
        + 4 * np.asarray(graph.coordinates)[:, 0]
        + day
        + weather
        + rng.normal(0, 0.1, weather.shape)
    )
    hidden = rng.random(truth.shape) < 0.2
    hidden[100:148, :6] = hidden[:, -1] = True
    readings = np.where(hidden, np.nan, truth)
    filled = recovery.impute(graph, readings, progress=progress, **seed)
    errors = np.abs(filled.values - truth)[hidden]
    report = impute_report(graph, readings, filled)
    report.title = f"Simulation: {report.title.lower()}"
    report.summary = {
        "Simulation": "two weeks of hourly temperatures, with scattered gaps, six outages of two "
        "days "
        "and a sensor that never reported",
        **report.summary,
        "Truth": f"the filled values are off by {np.sqrt(np.mean(errors**2)):.3g} (root mean "
        "square); "
        f"{np.mean(errors <= 1.645 * filled.std[hidden]):.1%} lie in their 90% intervals",
    }
    return report


VERBS = (demo,)
