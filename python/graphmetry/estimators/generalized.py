"""Models of binary graphs and of counts."""

from __future__ import annotations

from dataclasses import dataclass

from .. import _core, _generalized
from .linear import Mean, Regression

_DEFAULT = _core.GeneralizedRegressionOptions()


class BinaryMean(Mean):
    """The majority vote of graphs whose edges are 0 or 1, with the probability of each edge.

    It has the parameters, methods and attributes of `FrechetMean`. A squared distance is Hamming's,
    in which an undirected edge counts twice.

    Attributes
    ----------
    mean_
        1 where more than half of the aligned graphs have the edge. Sparse graphs may have none.
    probabilities_
        The share that has it. `transform` and `ConformalSet` go by these.
    """

    _FIT = _generalized.BinaryFit
    _average = staticmethod(_generalized.fit_binary_mean)


@dataclass(eq=False, repr=False, kw_only=True)
class _Generalized(Regression):
    ridge: float | None = _DEFAULT.ridge

    _FIT = _generalized.GeneralizedFit


class BinaryRegression(_Generalized):
    """Logistic regression of each edge, for graphs whose edges are 0 or 1.

    It has the parameters, methods and attributes of `GraphRegression`, and predicts probabilities.
    Node attributes are fitted by least squares.

    Parameters
    ----------
    ridge
        Times the squared slopes of the standardised covariates, beside the total deviance. By
        default it is chosen by the evidence, and is then in `ridge_`.

    Attributes
    ----------
    intercept_, coef_
        In log-odds. The intercept is infinite for a kind of entry that never varies, such as loops.
    deviance_, loss_history_
        The deviance per graph; and with the penalty, in the best round so far.
    """

    _regress = staticmethod(_generalized.fit_logistic)


class CountRegression(_Generalized):
    """Poisson regression of each edge, for counts. No prediction is negative.

    It is `BinaryRegression` with a log link: `exp(coef_)` is the factor for a unit of a covariate.
    The weights need not be whole, and may vary more than Poisson's law has it.
    """

    _regress = staticmethod(_generalized.fit_poisson)
