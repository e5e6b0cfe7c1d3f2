"""Regressions that bend."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from .. import _core, _curves
from .._arrays import Floats
from .._labels import take_rows
from .._progress import Progress
from .._sample import Sample
from .linear import Regression

_PROCESS = _core.GaussianProcessOptions()
_NEURAL = _core.NeuralRegressionOptions()
_OUTSIDE = _core.AlignedRegressionOptions()


@dataclass(eq=False, repr=False, kw_only=True)
class GaussianProcessRegression(Regression):
    """Graphs as a smooth function of covariates, with the uncertainty of each prediction.

    It has the methods of `GraphRegression`, and its parameters and attributes but for the ridge and
    the coefficients. Far from the covariates of the fit it returns to a constant graph.

    Parameters
    ----------
    length_scale
        Of the Gaussian kernel, in the covariates' units: one, or one for each of `coef_names_`.
    noise
        Its variance over that of the signal. Both are by default the most likely values.
    n_landmarks
        The kernel is exact for so many graphs, and for more if it is smooth enough.

    Attributes
    ----------
    length_scale_, noise_
        Those in use. A covariate with a very long scale plays no part.
    signal_variance_, node_signal_variance_
        The process's variance for each entry.
    """

    length_scale: float | Sequence[float] | None = None
    noise: float | None = _PROCESS.noise
    n_landmarks: int = _PROCESS.n_landmarks

    _FIT = _curves.GaussianProcessFit
    _regress = staticmethod(_curves.fit_gaussian_process)

    def predict_std(self, covariates: Any, *, noise: bool = False) -> Floats:
        """The standard deviation of each predicted edge, or with `noise` of a new graph's."""
        return self._deviations(covariates, noise).stacked_edges()

    def predict_node_std(self, covariates: Any, *, noise: bool = False) -> Floats:
        """The same for the node attributes."""
        return self._deviations(covariates, noise).stacked_nodes()

    def _deviations(self, covariates: Any, noise: bool) -> Sample:
        fit: _curves.GaussianProcessFit = self._fit()
        return fit.deviations(self._encoding.design(covariates), noise)


@dataclass(eq=False, repr=False, kw_only=True)
class NeuralRegression(Regression):
    """Graphs from covariates by a dense network, for many graphs and covariates that interact.

    It has the methods of `GraphRegression`, and its parameters and attributes but for the ridge and
    the coefficients. It takes no `sample_weight`.

    Parameters
    ----------
    hidden, activation, learning_rate, max_epochs, batch_size
        As for `NodeRegressor`. Training and aligning take a few turns, each of `max_epochs`.
    validation_fraction
        The share of the graphs that stops a training early. They still count for the last layer.
    """

    hidden: Sequence[int] = tuple(_NEURAL.hidden)
    activation: str = _NEURAL.activation
    learning_rate: float = _NEURAL.learning_rate
    max_epochs: int = _NEURAL.max_epochs
    batch_size: int = _NEURAL.batch_size
    validation_fraction: float = _NEURAL.validation_fraction

    _FIT = _curves.BasisFit
    _regress = staticmethod(_curves.fit_neural)


@dataclass(eq=False, repr=False)
class AlignedRegressor(Regression):
    """Any scikit-learn regressor with several outputs, as the model inside the alignment.

    It has the methods of `GraphRegression`, and its parameters and attributes but for the ridge and
    the coefficients. It can be pickled, but `save` cannot hold a foreign model.

    Parameters
    ----------
    regressor
        It learns one output for each entry. A Pipeline gets the covariates as they were given, and
        any other their numbers and indicators. Give it a seed of its own if it needs one.
    n_folds
        A graph is aligned to what the other folds predict, so each round takes so many fits.

    Attributes
    ----------
    regressor_
        Fitted to all graphs, as the best round had aligned them.
    loss_history_
        The loss of the predictions from other folds, in the best round so far.
    """

    regressor: Any
    _: KW_ONLY
    n_folds: int = _OUTSIDE.n_folds
    tol: float = _OUTSIDE.tol

    _FIT = _curves.OutsideFit

    def _regress(
        self,
        covariates: Any,
        sample: Sample,
        sample_weight: Any,
        progress: Progress,
        **options: Any,
    ) -> Any:
        if sample_weight is not None:
            raise ValueError("this model takes no sample_weight")
        if not hasattr(options.pop("regressor"), "predict"):
            raise ValueError(f"regressor must have fit and predict; got {self.regressor!r}")
        return _curves.fit_outside(self._learn, covariates, sample, progress, **options)

    def _learn(
        self,
        covariates: Any,
        design: Floats,
        training: Sequence[int],
        responses: Floats,
        wanted: Sequence[int],
    ) -> tuple[Any, Any]:
        inputs = covariates if isinstance(self.regressor, Pipeline) else design
        model = clone(self.regressor).fit(take_rows(inputs, training), responses)
        return model, model.predict(take_rows(inputs, wanted))

    def _predictions(self, covariates: Any) -> Sample:
        fit: _curves.OutsideFit = self._fit()
        if isinstance(fit.regressor, Pipeline):
            return fit.predict(covariates)
        return super()._predictions(covariates)
