import graphmetry as gm
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import aligned, laid, shuffled

small_graphs = st.integers(1, 6).flatmap(
    lambda n: arrays(float, (n, n), elements=st.integers(-3, 3))
)


@given(st.lists(small_graphs, min_size=1, max_size=8))
def test_mean_is_the_average_under_its_permutations(graphs):
    model = gm.FrechetMean().fit(graphs)
    stack = aligned(graphs, model.permutations_)
    np.testing.assert_allclose(model.mean_, stack.mean(axis=0), atol=1e-12)
    assert model.variance_ == pytest.approx(stack.var(axis=0).sum())
    assert (np.diff(model.loss_history_) <= 0).all()
    labelled = gm.FrechetMean(matcher="identity").fit(graphs)
    assert model.variance_ <= labelled.variance_ * (1 + 1e-10)


def test_labelled_graphs_give_the_weighted_average(rng):
    graphs, attributes, weights = (
        rng.normal(size=(9, 5, 5, 2)),
        rng.normal(size=(9, 5, 3)),
        rng.random(9),
    )
    population = gm.Population(graphs, node_attributes=attributes)
    model = gm.FrechetMean(matcher="identity", node_weight=4).fit(population, sample_weight=weights)
    np.testing.assert_allclose(model.mean_, np.average(graphs, 0, weights))
    np.testing.assert_allclose(model.node_mean_, np.average(attributes, 0, weights))
    squared = ((graphs - model.mean_) ** 2).sum((1, 2, 3)) + 4 * (
        (attributes - model.node_mean_) ** 2
    ).sum((1, 2))
    np.testing.assert_allclose(model.distances_**2, squared)
    assert model.score(population, sample_weight=weights) == pytest.approx(-model.variance_)


def test_names_decide_labelled_graphs_and_come_back():
    graphs = {
        "first": nx.Graph([("2", "0"), ("0", "1")]),
        "second": nx.Graph([("0", "1"), ("0", "2")]),
    }
    model = gm.FrechetMean(matcher="identity").fit(graphs)
    assert model.variance_ == 0
    assert model.graph_names_ == ["first", "second"]
    assert model.mean_[model.slot_names_.index("0")].sum() == 2
    assert model.score(graphs) == 0

    graphs["third"] = nx.Graph([((0, 0), (0, 1))])
    model = gm.FrechetMean().fit(graphs)
    assert model.slot_names_ is None
    hub = model.mean_.sum(axis=0).argmax()
    assert list(model.node_names_[:2, hub]) == ["0", "0"]
    assert set(model.node_names_[2]) == {(0, 0), (0, 1), None}


def test_transform_lays_new_graphs_over_the_mean(rng):
    graph = rng.random((6, 6)) + 1
    model = gm.FrechetMean()
    assert np.array_equal(model.fit_transform([graph, shuffled(graph, rng)]), [graph, graph])
    larger = laid(graph, np.arange(7))
    larger[6, 0] = 0.1
    result = model.transform([shuffled(graph, rng), shuffled(larger, rng)])
    assert np.array_equal(result, [laid(graph, np.arange(7)), larger])


def test_more_starts_are_better_on_average(rng):
    graphs = rng.exponential(size=(20, 9, 9))
    one, many = (
        np.mean(
            [gm.FrechetMean(n_init=starts, random_state=s).fit(graphs).variance_ for s in range(6)]
        )
        for starts in (1, 8)
    )
    assert many < one


@pytest.mark.parametrize(("nodes", "noise"), [(10, 0.3), (10, 0.6), (30, 0.6), (100, 0.6)])
def test_planted_mean_is_recovered(nodes, noise):
    planted = gm.simulate.planted_population(40, nodes, noise=noise, random_state=5)
    assert (
        gm.FrechetMean().fit(planted.graphs).variance_ <= 1.01 * planted.aligned.var(axis=0).sum()
    )


@pytest.mark.parametrize(
    ("file", "limit"), [("football/football_ppn.npy", 972), ("mammals/mammals_grooming.npy", 26.8)]
)
def test_loss_on_real_networks(data, file, limit):
    models = [gm.FrechetMean(random_state=seed).fit(np.load(data / file)) for seed in range(10)]
    assert np.median([model.variance_ for model in models]) <= limit
