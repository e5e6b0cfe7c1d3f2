import itertools

import graphmetry as gm
import numpy as np
import pytest
import truths
from numpy.testing import assert_allclose
from support import laid


def test_a_node_without_edges_is_not_padding():
    pair = np.array([[0, 4], [4, 0]])
    graphs = [pair, np.pad(pair, (0, 1)), np.pad(pair, (1, 0)), pair]
    ages = [[1, 2], [1, 2, 9], [7, 2, 1], [2, 1]]
    population = gm.Population(graphs, node_attributes=ages)
    model = gm.PresenceMean(cost=2).fit(population)
    assert_allclose(model.presence_, [1, 1, 0.5])
    assert_allclose(model.present_node_mean_[:, 0], [1, 2, 8])
    assert_allclose(model.node_mean_[:, 0], [1, 2, 4])
    assert_allclose(model.present_mean_, np.pad(pair, (0, 1)), atol=1e-12)
    assert_allclose(model.distances_**2, [0.5, 1.5, 1.5, 0.5])
    assert model.score(population) == pytest.approx(-1)


def test_what_no_graph_has_is_unknown():
    graphs = gm.Population([np.ones((2, 2))] * 2, node_names=[["a", "b"], ["a", "c"]])
    model = gm.PresenceMean(matcher="identity").fit(graphs)
    assert model.slot_names_ == ["a", "b", "c"]
    assert_allclose(model.present_mean_, [[1, 1, 1], [1, 1, np.nan], [1, np.nan, 1]])
    assert_allclose(model.mean_, [[1, 0.5, 0.5], [0.5, 0.5, 0], [0.5, 0, 0.5]])


def test_new_graphs_get_the_least_distance(rng):
    model = gm.PresenceMean().fit(
        [rng.normal(2, size=(n, n)) for n in [5, *rng.integers(2, 6, 20)]]
    )
    for n in (0, 1, 3, 5):
        graph, costs = rng.normal(2, size=(n, n)), []
        for p in map(np.array, itertools.permutations(range(5))):
            errors = (laid(graph, p) - model.present_mean_)[p < n][:, p < n]
            costs.append((errors**2).sum() + model.cost_ * (((p < n) - model.presence_) ** 2).sum())
        assert -model.score([graph]) == pytest.approx(min(costs))
    assert model.transform([np.ones((7, 7))]).shape == (1, 7, 7)


def test_values_given_presence_are_least_squares(rng):
    x, whole, there = rng.normal(size=40), rng.normal(size=(40, 3, 3)), rng.random(40) < 0.6
    graphs = [graph if last else graph[:2, :2] for graph, last in zip(whole, there, strict=True)]
    model = gm.PresenceRegression(ridge=0, matcher="identity").fit(x, graphs)
    assert_allclose(
        model.present_coef_[::-1, 0, 2], np.polyfit(x[there], whole[there, 0, 2], 1), atol=1e-6
    )
    assert_allclose(model.present_coef_[::-1, 0, 1], np.polyfit(x, whole[:, 0, 1], 1), atol=1e-6)


def test_recovers_who_is_absent_and_the_weights_of_the_rest():
    truth, chances = truths.absent(0)
    model = gm.PresenceRegression().fit(truth.covariates, truth.graphs)
    given = model.predict(truth.new_covariates, given_presence=True)
    p = gm.match(truth.expected.mean(axis=0), given.mean(axis=0)).permutation
    assert np.abs(given[:, p][:, :, p] - truth.expected).mean() < 0.05
    assert np.abs(model.predict_presence(truth.new_covariates)[:, p] - chances).mean() < 0.05
    assert [bar.get_height() for bar in gm.plot.presence(model).patches] == model.presence_.tolist()


def test_the_cost_is_checked():
    with pytest.raises(ValueError, match="cost must be at least 0"):
        gm.PresenceMean(cost=-1).fit(np.ones((3, 2, 2)))
