import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
import truths
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor


def kernel(a, b, scales):
    return np.exp(-cdist(a / scales, b / scales, "sqeuclidean") / 2)


def restricted(x, scales, noises):
    """The precision with a constant of unbounded variance projected out, and its determinant."""
    inverse = np.linalg.inv(kernel(x, x, scales) + np.diag(noises))
    ones = inverse.sum(axis=1)
    return inverse - np.outer(ones, ones) / ones.sum(), np.log(ones.sum()) - np.linalg.slogdet(
        inverse
    )[1]


@pytest.mark.parametrize("weighted", [False, True])
def test_process_is_that_of_dense_algebra(rng, weighted):
    x, new, graphs = (
        rng.normal(size=(40, 2)),
        2 * rng.normal(size=(7, 2)),
        rng.normal(size=(40, 3, 3)),
    )
    scales, weights = np.array([0.7, 2]), rng.uniform(0.5, 2, 40) if weighted else np.ones(40)
    model = gm.GaussianProcessRegression(length_scale=scales, noise=0.2, matcher="identity").fit(
        x, graphs, weights
    )
    noises, y = 0.2 * weights.mean() / weights, graphs.reshape(40, -1)
    bordered = np.block(
        [[kernel(x, x, scales) + np.diag(noises), np.ones((40, 1))], [np.ones(40), 0]]
    )
    across = np.r_[kernel(x, new, scales), np.ones((1, 7))]
    solved = np.linalg.solve(bordered, across)
    assert_allclose(model.predict(new).reshape(7, -1), solved[:40].T @ y, atol=1e-3)
    signal = np.diag(y.T @ restricted(x, scales, noises)[0] @ y) / 39
    shares = 1 - (solved * across).sum(axis=0)
    assert_allclose(model.predict_std(new).reshape(7, -1) ** 2, np.outer(shares, signal), rtol=1e-3)
    assert_allclose(
        model.predict_std(new, noise=True).reshape(7, -1) ** 2,
        np.outer(shares + 0.2, signal),
        rtol=1e-3,
    )


def test_scales_are_the_most_likely(rng):
    x = rng.normal(size=(60, 2))
    y = np.linalg.cholesky(kernel(x, x, [0.8, 2]) + 0.1 * np.eye(60)) @ rng.normal(size=(60, 25))

    def cost(logs):
        precision, determinant = restricted(x, np.exp(logs[:2]), np.full(60, np.exp(logs[2])))
        return 59 * np.log(np.trace(y.T @ precision @ y)) + determinant

    model = gm.GaussianProcessRegression(matcher="identity").fit(x, y.reshape(60, 5, 5))
    assert_allclose(
        [*model.length_scale_, model.noise_], np.exp(minimize(cost, np.zeros(3)).x), rtol=0.05
    )


def test_intervals_cover_new_graphs_and_an_idle_covariate_is_found():
    truth = truths.curve(1)
    model = gm.GaussianProcessRegression().fit(truth.covariates, truth.graphs)
    assert model.length_scale_[1] > 20 * model.length_scale_[0]
    means, stds = (
        model.predict(truth.new_covariates),
        model.predict_std(truth.new_covariates, noise=True),
    )
    laid = truths.aligned(
        truth.new_graphs,
        np.array(
            [gm.match(a, b).permutation for a, b in zip(means, truth.new_graphs, strict=True)]
        ),
    )
    inside = np.abs(laid - means) <= 1.645 * stds
    assert inside[:, ~np.eye(12, dtype=bool)].mean() == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("model", [gm.GaussianProcessRegression(), gm.NeuralRegression()])
def test_noise_is_not_fitted(model, rng):
    graphs = gm.simulate.planted_population(80, 8, noise=0.2).graphs
    x = rng.normal(size=(80, 2))
    assert model.fit(x[:60], graphs[:60]).score(x[60:], graphs[60:]) > -0.05


def test_an_outside_linear_model_is_ours(rng):
    table = pd.DataFrame({"x": rng.normal(size=20), "kind": list("ab") * 10})
    graphs = truths.symmetric(rng, 4, 20)
    expected = gm.GraphRegression(matcher="identity").fit(table, graphs).predict(table)
    own_coding = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    for regressor in (LinearRegression(), make_pipeline(own_coding, LinearRegression())):
        model = gm.AlignedRegressor(regressor, matcher="identity").fit(table, graphs)
        assert_allclose(model.predict(table), expected, atol=1e-12)


def test_a_regressor_that_memorises_is_judged_on_other_folds():
    truth = truths.curve(0, k=60, n=7)
    model = gm.AlignedRegressor(DecisionTreeRegressor(random_state=0)).fit(
        truth.covariates, truth.graphs
    )
    assert model.loss_ == 0
    assert model.loss_history_[-1] > 0.09 * 42


class Broken(DummyRegressor):
    def predict(self, X):
        return super().predict(X) * np.nan


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (gm.GaussianProcessRegression(length_scale=[1, 2]), "length_scale has 2 values"),
        (gm.GaussianProcessRegression(length_scale=-1), "length_scale must be positive"),
        (gm.GaussianProcessRegression(noise=0), "noise must be"),
        (gm.NeuralRegression(hidden=()), "needs a hidden layer"),
        (gm.NeuralRegression(activation="sine"), "activation must be one of"),
        (gm.AlignedRegressor("forest"), "must have fit and predict"),
        (gm.AlignedRegressor(DummyRegressor(), n_folds=1), "n_folds must be"),
        (gm.AlignedRegressor(Broken()), "not finite"),
        (gm.AlignedRegressor(DummyRegressor(strategy="guess")), "strategy"),
    ],
)
def test_bad_options_are_named(model, message, rng):
    with pytest.raises(ValueError, match=message):
        model.fit(np.arange(10), rng.random((10, 3, 3)))
