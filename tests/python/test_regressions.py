"""What every regression on covariates must do, and that each recovers a truth of its kind."""

import pickle

import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
import truths
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from support import aligned

MODELS = {
    "kernel": gm.GaussianProcessRegression(),
    "neural": gm.NeuralRegression(hidden=16, max_epochs=30),
    "outside": gm.AlignedRegressor(KNeighborsRegressor(3)),
    "logistic": gm.BinaryRegression(),
    "poisson": gm.CountRegression(),
    "presence": gm.PresenceRegression(),
}


@pytest.fixture(params=MODELS)
def model(request):
    return clone(MODELS[request.param])


@pytest.fixture
def sample(rng):
    """Directed, in two layers, of several sizes, and with roles, attributes and names."""
    sizes = rng.integers(3, 7, 30)
    population = gm.Population(
        [rng.random((n, n, 2)) < 0.4 for n in sizes],
        node_attributes=[rng.normal(size=(n, 2)) for n in sizes],
        roles=[["keeper"] + ["field"] * (n - 1) for n in sizes],
        names=[f"g{k}" for k in range(30)],
    )
    table = pd.DataFrame({"x": rng.normal(size=30), "kind": list("abc") * 10}, population.names)
    return table, population


def test_results_are_consistent(model, sample):
    table, population = sample
    model.fit(table[::-1], population)
    assert model.coef_names_ == ["x", "kind[b]", "kind[c]"]
    assert model.slot_roles_[0] == "keeper"
    assert (model.permutations_[:, 0] == 0).all()
    assert (np.diff(model.loss_history_) <= 0).all()
    assert model.loss_ == pytest.approx(np.mean(model.distances_**2))
    edges = aligned(population.edges, model.permutations_)
    pairs = zip(population.node_attributes, model.permutations_, strict=True)
    nodes = np.array([np.pad(own, [(0, len(p) - len(own)), (0, 0)])[p] for own, p in pairs])
    if isinstance(model, gm.PresenceRegression):
        there = model.permutations_ < model.sizes_[:, None]
        both = (there[:, :, None] & there[:, None])[..., None]
        edges = np.where(both, edges - model.predict(table, given_presence=True), 0)
        nodes = np.where(
            there[..., None], nodes - model.predict_nodes(table, given_presence=True), 0
        )
        extra = model.cost_ * ((there - model.predict_presence(table)) ** 2).sum(axis=1)
    else:
        edges, nodes, extra = edges - model.predict(table), nodes - model.predict_nodes(table), 0
    squared = (edges**2).sum(axis=(1, 2, 3)) + (nodes**2).sum(axis=(1, 2)) + extra
    assert_allclose(model.distances_**2, squared, rtol=1e-5)


def test_copies_and_threads_give_the_same(model, sample, tmp_path):
    table, population = sample
    expected = model.fit(table, population).predict(table)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(table), expected)
    if isinstance(model, gm.AlignedRegressor):
        with pytest.raises(ValueError, match="cannot be saved"):
            gm.save(model, tmp_path / "m.gm")
    else:
        gm.save(model, tmp_path / "m.gm")
        assert_array_equal(gm.load(tmp_path / "m.gm").predict(table), expected)
    gm.set_num_threads(1)
    assert_array_equal(clone(model).fit(table, population).predict(table), expected)


def test_works_inside_other_methods(model, sample):
    table, population = sample
    box = gm.ConformalSet(model, alpha=0.25).fit(table, population)
    assert box.contains(table, population)[box.calibration_].mean() >= 0.75
    assert np.isfinite(gm.cross_validate(model, table, population, n_folds=2).loss)
    search = GridSearchCV(model, {"effort": [0.5, 1]}, cv=2, error_score="raise")
    assert np.isfinite(search.fit(table, list(population)).best_score_)
    assert len(gm.plot.curve(search.best_estimator_, table).lines) == 5


@pytest.mark.parametrize("shape", [(8, 1, 1), (8, 4, 4), (8, 50, 50)])
@pytest.mark.parametrize("value", [0, 1])
@pytest.mark.parametrize("x", [np.arange(8), np.ones(8)])
def test_equal_graphs_are_predicted(model, shape, value, x):
    found = model.fit(x, np.full(shape, value)).predict([1])
    assert_allclose(found, value, atol=0.07 if isinstance(model, gm.CountRegression) else 1e-9)


@pytest.mark.parametrize(("x_unit", "unit"), [(1e6, 1e-60), (1e-6, 1e60)])
@pytest.mark.parametrize("name", ["kernel", "neural", "outside", "presence"])
def test_units_and_node_order_do_not_matter(name, x_unit, unit, rng):
    truth = truths.curve(0, k=40, n=6, noise=0.1)
    x, graphs = truth.covariates[:, 0], truth.graphs
    expected = clone(MODELS[name]).fit(x, graphs).distances_
    others = [graph * unit for graph in truths.shuffled(graphs, rng)]
    found = clone(MODELS[name]).fit((x + 3) * x_unit, others).distances_
    assert_allclose(found / unit, expected, rtol=1e-3)


def test_bad_input_is_named(model, sample):
    table, population = sample
    with pytest.raises(ValueError, match="29 rows, but there are 30 graphs"):
        model.fit(np.arange(29), population)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(np.r_[np.arange(29), np.nan], population)
    with pytest.raises(ValueError, match="'kind' is missing"):
        model.fit(table, population).predict(table[["x"]])


@pytest.mark.parametrize(
    ("model", "simulate", "share"),
    [
        (gm.GaussianProcessRegression(), truths.curve, 0.1),
        (gm.NeuralRegression(), truths.surface, 0.5),
        (gm.AlignedRegressor(KNeighborsRegressor()), truths.curve, 0.7),
        (gm.BinaryRegression(), truths.binary, 0.2),
        (gm.CountRegression(), truths.counts, 0.2),
    ],
)
def test_recovers_its_truth_where_simpler_fits_do_not(model, simulate, share):
    truth = simulate(0)
    once = aligned(truth.graphs, gm.FrechetMean().fit(truth.graphs).permutations_)
    ours, *simpler = (
        truths.error(fitted.predict(truth.new_covariates[:20]), truth.expected[:20])
        for fitted in (
            clone(model).fit(truth.covariates, truth.graphs),
            clone(model).set_params(matcher="identity").fit(truth.covariates, once),
            gm.GraphRegression().fit(truth.covariates, truth.graphs),
        )
    )
    assert ours < share * min(simpler)
