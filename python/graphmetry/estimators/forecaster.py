"""Forecasts of a series of graphs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from .. import _core, forecasting
from .._arrays import Floats
from .._progress import Progress
from .._sample import Sample, sample_of
from .base import AlignedEstimator


@dataclass(eq=False, repr=False)
class GraphForecaster(AlignedEstimator):
    """An autoregression of graphs in time order: x(t) - mean = sum of coef(l) (x(t - l) - mean).

    It has the parameters and attributes of `FrechetMean` but for `variance_`. `rolling_forecast`
    measures its errors.

    Parameters
    ----------
    lags
        The steps to look back, such as (1, 7) for days; or a number p for 1 to p.

    Attributes
    ----------
    coef_
        One number for each of `lags_`.
    distances_, loss_
        From each graph to its forecast, NaN for the first ones; and their mean square.
    recent_, node_recent_
        The last graphs in the model's slots, from which the forecasts go on.
    """

    lags: int | Sequence[int] = tuple(_core.ForecastOptions().lags)

    _FIT = forecasting.ForecastFit

    def fit(
        self, series: Any, y: None = None, *, roles: Any = None, progress: Progress = False
    ) -> Self:
        return self._store(
            forecasting.fit_forecast(sample_of(series, roles=roles), progress, **self.get_params())
        )

    def forecast(self, steps: int = 1) -> Floats:
        """The edges of the next graphs. `permutations_[-1]` has the last graph's node by slot."""
        return self._forecasts(steps).stacked_edges()

    def forecast_nodes(self, steps: int = 1) -> Floats:
        """Their node attributes."""
        return self._forecasts(steps).stacked_nodes()

    def _forecasts(self, steps: int) -> Sample:
        fit: forecasting.ForecastFit = self._fit()
        return fit.predict(steps)
