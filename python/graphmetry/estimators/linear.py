"""The mean and the regression."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from .. import _core, _fits
from .._arrays import Floats
from .._labels import in_order_of
from .._options import FIT, MATCH, Seed
from .._progress import Progress
from .._sample import Sample, sample_of, together_to_core
from .base import AlignedEstimator, mean_square


class _LinearEstimator(AlignedEstimator):
    def _mean_graph(self) -> Sample:
        fit: _fits.Fit = self._fit()
        return fit.mean_graph()

    def _match(self, targets: Sample, sample: Sample) -> list[_core.MatchResult]:
        return _core.match_each(*together_to_core(targets, sample), self._matching(), None)

    def _loss(self, targets: Sample, sample: Sample, sample_weight: Any) -> float:
        return mean_square(
            [found.distance for found in self._match(targets, sample)], sample, sample_weight
        )


class FrechetMean(TransformerMixin, _LinearEstimator):
    """The graph with the least mean squared distance to a population, as far as a search finds it.

    Parameters
    ----------
    matcher
        How graphs are aligned; see `match`. "identity" is for graphs whose nodes correspond.
    effort
        Scales the work of each alignment.
    node_weight
        Weight of node attributes against edges in the squared distance.
    pad_to
        Number of slots, the model's nodes; 0 for as few as the graphs need.
    n_init
        Independent starts, of which the best is refined.
    max_iter, tol
        Refinement stops when realigning would lower the loss by at most `tol` times its value,
        or with a `ConvergenceWarning` after `max_iter` rounds.
    random_state
        Seed. The same seed gives the same result on any number of threads.

    Attributes
    ----------
    mean_, node_mean_
        The edges, (n, n) or (n, n, layers), and the node attributes, (n, c) or None. The slots
        follow the nodes of the first graph.
    variance_
        The weighted mean of `distances_ ** 2`.
    permutations_
        (k, n). With `p = permutations_[i]`, the padded `graphs[i][p][:, p]` lies over the model.
    sizes_
        Each graph's number of nodes. Entries of `permutations_` from there on are padding.
    distances_
        From each graph so aligned to the model.
    loss_history_, n_iter_, converged_
        The loss before refinement and after each of its rounds; it never rises.
    graph_names_, node_names_, slot_names_, slot_roles_
        None unless given. `node_names_[i, s]` is the node of graph i in slot s, or None for
        padding. Slots have names only with the identity matcher.
    layer_names_, attribute_names_
        None unless the graphs were read with them. New graphs' layers are then paired by name.
    """

    _FIT = _fits.Fit

    def __init__(
        self,
        *,
        matcher: str = MATCH.matcher,
        effort: float = MATCH.effort,
        node_weight: float = MATCH.node_weight,
        pad_to: int = MATCH.pad_to,
        n_init: int = FIT.n_init,
        max_iter: int = FIT.max_iter,
        tol: float = FIT.tol,
        random_state: Seed = MATCH.random_state,
    ) -> None:
        self.matcher = matcher
        self.effort = effort
        self.node_weight = node_weight
        self.pad_to = pad_to
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(
        self,
        graphs: Any,
        y: None = None,
        sample_weight: Any = None,
        *,
        roles: Any = None,
        progress: Progress = False,
    ) -> Self:
        """Fit to anything that `Population` takes, with `roles` as it takes them.

        `progress` is True for a bar, or a function of (stage, done, total).
        """
        sample = sample_of(graphs, roles=roles)
        return self._store(_fits.fit_mean(sample, sample_weight, progress, **self.get_params()))

    def transform(self, graphs: Any, *, roles: Any = None) -> Floats:
        """The edges of graphs laid over the mean. Nodes that it has no slot for come last."""
        sample = sample_of(graphs, roles=roles).like(self._mean_graph())
        matches = self._match(self._mean_graph(), sample)
        size = max((len(found.permutation) for found in matches), default=len(self.mean_))
        core = sample.to_core()
        laid = np.zeros((len(sample), size, size, *self.mean_.shape[2:]))
        for i, found in enumerate(matches):
            p = found.permutation
            laid[i] = core.permuted(i, [*p, *range(len(p), size)]).edges.reshape(laid.shape[1:])
        return laid

    def fit_transform(self, graphs: Any, y: None = None, **fit_params: Any) -> Floats:
        return self.fit(graphs, **fit_params).transform(graphs, roles=fit_params.get("roles"))

    def score(
        self, graphs: Any, y: None = None, sample_weight: Any = None, *, roles: Any = None
    ) -> float:
        """Minus the mean squared distance from the graphs to the mean."""
        return -self._loss(self._mean_graph(), sample_of(graphs, roles=roles), sample_weight)


class GraphRegression(_LinearEstimator):
    """Least-squares regression of graphs on numeric and categorical covariates.

    It takes the parameters of `FrechetMean`, starts from that fit, and has its attributes. There,
    `mean_` and `variance_` describe that mean-only model, and the others the regression.

    Parameters
    ----------
    ridge
        Minimise the weighted sum of squared distances plus `ridge * (coef_ ** 2).sum()`. Above 0,
        the covariates may be linearly dependent.
    categorical
        Names or numbers of further covariates to treat as categories, beside those that hold text
        or a pandas Categorical.

    Attributes
    ----------
    intercept_, coef_, node_intercept_, node_coef_
        A graph, and one graph for each of `coef_names_`; the same for node attributes, or None.
    coef_names_, baselines_
        A numeric covariate has one coefficient. A categorical one has `name[level]` for each level
        but its first, `baselines_[name]`, which the others are differences from.
    loss_
        The weighted mean squared distance to the predictions; never above `variance_`.
    r2_
        `1 - loss_ / variance_`; NaN if all graphs are equal.
    """

    _FIT = _fits.RegressionFit

    def __init__(
        self,
        *,
        ridge: float = FIT.ridge,
        categorical: Iterable[Hashable] | None = None,
        matcher: str = MATCH.matcher,
        effort: float = MATCH.effort,
        node_weight: float = MATCH.node_weight,
        pad_to: int = MATCH.pad_to,
        n_init: int = FIT.n_init,
        max_iter: int = FIT.max_iter,
        tol: float = FIT.tol,
        random_state: Seed = MATCH.random_state,
    ) -> None:
        self.ridge = ridge
        self.categorical = categorical
        self.matcher = matcher
        self.effort = effort
        self.node_weight = node_weight
        self.pad_to = pad_to
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(
        self,
        covariates: Any,
        graphs: Any,
        sample_weight: Any = None,
        *,
        roles: Any = None,
        progress: Progress = False,
    ) -> Self:
        """Fit to an array, dict or DataFrame of covariates with one row for each graph.

        A pandas index that holds the graphs' names decides which row is whose.
        """
        fit, self._encoding = _fits.fit_regression(
            covariates, sample_of(graphs, roles=roles), sample_weight, progress, **self.get_params()
        )
        return self._store(fit)

    def predict(self, covariates: Any) -> Floats:
        """The edges of a graph for each row of covariates, all in the model's slots."""
        return self._predictions(covariates).stacked_edges()

    def predict_nodes(self, covariates: Any) -> Floats:
        """The node attributes that go with `predict`."""
        return self._predictions(covariates).stacked_nodes()

    def score(
        self, covariates: Any, graphs: Any, sample_weight: Any = None, *, roles: Any = None
    ) -> float:
        """R² against the training graphs' mean, with each graph matched afresh to both."""
        sample = sample_of(graphs, roles=roles)
        predictions = self._predictions(in_order_of(covariates, sample.names, "covariates"))
        if len(predictions) != len(sample):
            raise ValueError(
                f"the covariates have {len(predictions)} rows, but there are {len(sample)} graphs"
            )
        variance = self._loss(self._mean_graph(), sample, sample_weight)
        return 1 - self._loss(predictions, sample, sample_weight) / variance if variance else np.nan

    def _predictions(self, covariates: Any) -> Sample:
        fit: _fits.RegressionFit = self._fit()
        return fit.predict(self._encoding.design(covariates))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor"
        tags.target_tags.required = True
        return tags
