import graphmetry as gm
import numpy as np
import pytest
import truths
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import expit, xlogy
from support import aligned


@pytest.mark.parametrize("binary", [True, False])
def test_each_edge_minimises_its_penalised_deviance(rng, binary):
    x, weights = rng.normal(5, 2, (50, 2)), rng.uniform(0.5, 2, 50)
    graphs = (rng.random((50, 3, 3)) < 0.3 if binary else rng.poisson(0.6, (50, 3, 3))) * ~np.eye(
        3, dtype=bool
    )
    kind = gm.BinaryRegression if binary else gm.CountRegression
    model = kind(ridge=2, matcher="identity").fit(x, graphs, weights)
    weights = weights / weights.mean()
    centred = x - np.average(x, 0, weights)
    design = np.c_[np.ones(50), centred / np.sqrt(np.average(centred**2, 0, weights))]
    usual, inverse_link = (
        np.average(graphs.sum(axis=(1, 2)), 0, weights) / 6,
        expit if binary else np.exp,
    )
    for i, j in [(0, 1), (2, 0)]:
        y = graphs[:, i, j] + 0.01 * usual

        def objective(terms, y=y):
            mean = inverse_link(design @ terms)
            other = xlogy(1.01 - y, 1 - mean) if binary else -mean
            return -2 * weights @ (xlogy(y, mean) + other) + 2 * terms[1:] @ terms[1:]

        assert_allclose(
            model.predict(x)[:, i, j],
            inverse_link(design @ minimize(objective, np.zeros(3)).x),
            atol=1e-5,
        )
    assert not model.predict(x)[:, 0, 0].any()
    assert_allclose(
        model.predict(x), inverse_link(model.intercept_ + np.tensordot(x, model.coef_, 1))
    )


def test_separation_and_extrapolation_stay_in_range():
    x = np.arange(20.0)
    graphs = (x > 9)[:, None, None] * (1 - np.eye(2))
    chances = gm.BinaryRegression(ridge=0).fit(x, graphs).predict([-1e6, 0, 19, 1e6])[:, 0, 1]
    assert_allclose(chances, [0, 0, 1, 1], atol=0.01)
    model = gm.CountRegression().fit(x, 30 * graphs)
    assert model.predict([-100, 0, 30]).min() >= 0
    with pytest.raises(ValueError, match="overflows"):
        model.predict([1e9])


def test_bounds_stay_in_range(rng):
    graphs = rng.random((40, 4, 4)) < 0.3
    lower, upper = gm.ConformalSet(gm.BinaryRegression()).fit(np.arange(40), graphs).bounds([3])
    assert (lower.min(), upper.max()) == (0, 1)


def test_the_ridge_follows_the_effect(rng):
    x = rng.normal(size=(200, 1))
    slopes = rng.normal(size=(12, 12))
    ridges = [
        gm.BinaryRegression(matcher="identity")
        .fit(x, rng.random((200, 12, 12)) < expit(size * x[:, :, None] * slopes))
        .ridge_
        for size in (1, 0.3, 0)
    ]
    assert ridges[0] == pytest.approx(1, rel=0.3)
    assert ridges[1] == pytest.approx(1 / 0.09, rel=0.4)
    assert ridges[2] > 200


def test_the_mean_is_a_majority_vote(rng):
    truth = truths.mirrored(rng.random((10, 10)) < 0.3)
    graphs = truths.shuffled(np.abs(truth - truths.mirrored(rng.random((60, 10, 10)) < 0.07)), rng)
    model = gm.BinaryMean().fit(graphs)
    laid = aligned(graphs, model.permutations_)
    assert gm.distance(model.mean_, truth) == 0
    assert_allclose(model.probabilities_, laid.mean(axis=0))
    assert_array_equal(model.mean_, laid.mean(axis=0) > 0.5)
    assert model.variance_ == pytest.approx((laid != model.mean_).sum() / 60)
    assert -model.score(graphs) <= model.variance_ + 1e-9
    assert gm.ConformalSet(model).fit(graphs).contains(graphs).mean() >= 0.9


def test_a_sparse_sample_has_an_empty_mean_but_probabilities():
    graphs = np.eye(4)[:, :, None] * np.eye(4)
    model = gm.BinaryMean(matcher="identity").fit(graphs)
    assert not model.mean_.any()
    assert_allclose(model.probabilities_, np.eye(4) / 4)
    assert not gm.BinaryMean(matcher="identity").fit(graphs[:2]).mean_.any()


def test_values_outside_the_family_are_named():
    graphs = np.zeros((5, 3, 3))
    graphs[3, 1, 2] = -2
    with pytest.raises(ValueError, match=r"graph 3: entry \(1, 2\) is -2, but a count"):
        gm.CountRegression().fit(np.arange(5), graphs)
    with pytest.raises(ValueError, match="are 0 or 1"):
        gm.BinaryMean().fit(graphs)


def test_no_prediction_of_passes_is_negative(football, goals):
    assert gm.GraphRegression().fit(goals, football).predict([7]).min() < 0
    assert gm.CountRegression().fit(goals, football).predict([0, 7, 20]).min() >= 0
