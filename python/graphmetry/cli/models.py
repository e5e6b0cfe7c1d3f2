"""The models that --model chooses among."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from typing import Any

import click

from .verb import Decorator, together


@dataclass(frozen=True)
class Model:
    title: str
    estimator: str
    function: str
    """The module and name of its fit, which needs no scikit-learn."""
    settings: str
    own: tuple[str, ...] = ()
    """The options that not all models have."""

    def fit(self, *given: Any, **options: Any) -> Any:
        module, name = self.function.split(":")
        return getattr(import_module(f"graphmetry.{module}"), name)(*given, **options)

    def unfitted(self, options: dict[str, Any]) -> Any:
        from .. import estimators

        return getattr(estimators, self.estimator)(**options)

    def fitted(self, options: dict[str, Any], fit: Any, encoding: Any = None) -> Any:
        model = self.unfitted(options)._adopt(vars(fit))
        if encoding is not None:
            model._encoding = encoding
        return model

    def core_options(self, options: dict[str, Any]) -> Any:
        from .. import _core
        from .._options import fill

        given = {name: value for name, value in options.items() if name != "categorical"}
        return fill(getattr(_core, self.settings)(), **given)


_GENERALIZED = "GeneralizedRegressionOptions", ("ridge",)

MEANS = {
    "average": Model(
        "The mean graph", "FrechetMean", "_fits:fit_mean", "FitOptions", ("bootstrap", "scheduler")
    ),
    "binary": Model(
        "The majority graph", "BinaryMean", "_generalized:fit_binary_mean", "FitOptions"
    ),
    "presence": Model(
        "The mean graph",
        "PresenceMean",
        "_presence:fit_presence_mean",
        "PresenceOptions",
        ("cost",),
    ),
}
REGRESSIONS = {
    "linear": Model(
        "Regression",
        "GraphRegression",
        "_fits:fit_regression",
        "GraphRegressionOptions",
        ("ridge", "bootstrap", "scheduler"),
    ),
    "kernel": Model(
        "Kernel regression",
        "GaussianProcessRegression",
        "_curves:fit_gaussian_process",
        "GaussianProcessOptions",
        ("length_scale", "noise"),
    ),
    "neural": Model(
        "Neural regression",
        "NeuralRegression",
        "_curves:fit_neural",
        "NeuralRegressionOptions",
        ("hidden", "max_epochs"),
    ),
    "logistic": Model(
        "Logistic regression", "BinaryRegression", "_generalized:fit_logistic", *_GENERALIZED
    ),
    "poisson": Model(
        "Poisson regression", "CountRegression", "_generalized:fit_poisson", *_GENERALIZED
    ),
    "presence": Model(
        "Regression",
        "PresenceRegression",
        "_presence:fit_presence",
        "PresenceOptions",
        ("cost", "ridge"),
    ),
}
ON_GRAPHS = {
    "forecast": Model(
        "Forecast of graphs",
        "GraphForecaster",
        "forecasting:fit_forecast",
        "ForecastOptions",
        ("lags", "steps", "stride"),
    ),
    "equivariant": Model(
        "Regression of graphs on graphs",
        "EquivariantRegression",
        "_equivariant:fit_equivariant",
        "EquivariantOptions",
        ("inputs", "ridge", "sums"),
    ),
}
_PARTICULAR = {
    name
    for table in (MEANS, REGRESSIONS, ON_GRAPHS)
    for model in table.values()
    for name in model.own
}

cost_option = click.option(
    "--cost", type=float, help="For presence: of a slot that is wrongly empty or taken."
)
regression_options = together(
    click.option("--ridge", type=float, help="Penalty on the squared coefficients."),
    click.option(
        "--length-scale", type=float, multiple=True, help="For kernel: one, or one for each term."
    ),
    click.option("--noise", type=float, help="For kernel: its variance over the signal's."),
    click.option(
        "--hidden",
        type=int,
        multiple=True,
        metavar="UNITS",
        help="For neural: a layer. May be repeated.",
    ),
    click.option("--max-epochs", type=int, help="For neural: of each training."),
    cost_option,
)


def model_option(names: Any, text: str) -> Decorator:
    return click.option("--model", type=click.Choice(list(names), case_sensitive=False), help=text)


def chosen_model(table: dict[str, Model], options: dict[str, Any]) -> Model:
    """Takes --model, by default the first, out of the options, and refuses those of others."""
    name = options.pop("model", next(iter(table)))
    if name not in table:
        raise click.UsageError(
            f"--model {name} does not go with these options; choose among {', '.join(table)}"
        )
    for option in sorted(options.keys() & _PARTICULAR - set(table[name].own)):
        raise click.UsageError(f"--{option.replace('_', '-')} does not go with the {name} model")
    return table[name]
