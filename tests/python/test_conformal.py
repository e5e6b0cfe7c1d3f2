import graphmetry as gm
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from support import shuffled


@pytest.mark.parametrize("modulated", [True, False])
def test_labelled_set_follows_its_definition(rng, modulated):
    graphs = rng.normal(size=(238, 4, 4)) * np.arange(1, 5)
    box = gm.ConformalSet(modulated=modulated, matcher="identity").fit(graphs[:38])
    assert sorted([*box.training_, *box.calibration_]) == list(range(38))
    center = graphs[box.training_].mean(axis=0)
    scores = (np.abs(graphs - center) / box.spread_).max(axis=(1, 2))
    assert_allclose(box.scores_, scores[box.calibration_])
    assert box.threshold_ == np.sort(box.scores_)[17]
    assert_allclose(box.upper_ - center, box.threshold_ * box.spread_)
    assert_allclose(box.bounds(), (2 * center - box.upper_, box.upper_))
    assert (np.ptp(box.spread_) > 0) == modulated
    new = graphs[38:]
    inside = (box.lower_ <= new) & (new <= box.upper_)
    assert_array_equal(box.contains(new), inside.all(axis=(1, 2)))
    assert_allclose(box.pvalue(new), (1 + (box.scores_ >= scores[38:, None]).sum(axis=1)) / 20)
    assert_array_equal(box.contains(new), box.pvalue(new) > 0.1)
    assert_array_equal(box.outside(new)[["graph", "source", "target"]], np.argwhere(~inside))


@pytest.mark.parametrize("regression", [False, True])
def test_coverage_of_relabelled_graphs(regression):
    """Only the graphs of the fit come in their true order."""
    covered, rejected = [], []
    for seed in range(150):
        sample = gm.simulate.planted_population(48, 6, effect=0.5 * regression, random_state=seed)
        x = (sample.covariate[:38], sample.covariate[38:]) if regression else (None, None)
        box = gm.ConformalSet(alpha=0.2, random_state=seed).fit(
            sample.aligned[:38], covariates=x[0]
        )
        covered.append(box.contains(sample.graphs[38:], covariates=x[1]).mean())
        rejected.append(1 - box.contains(sample.graphs[38:] + 2, covariates=x[1]).mean())
    assert np.mean(covered) == pytest.approx(0.8, abs=0.04)
    assert np.mean(rejected) > 0.95


@pytest.mark.parametrize("matcher", ["auto", "faq", "graduated"])
def test_node_order_has_no_effect_even_if_matching_fails(rng, matcher):
    lattice = nx.to_numpy_array(nx.grid_2d_graph(5, 5))
    graphs = lattice + rng.normal(0, 0.5, (25, 25, 25))
    box = gm.ConformalSet(matcher=matcher, effort=0.01).fit(graphs[:20])
    again = [shuffled(graph, rng) for graph in graphs]
    assert_array_equal(box.pvalue(again), box.pvalue(graphs))
    assert box.contains([again[k] for k in box.calibration_]).all()


def test_too_few_graphs_give_an_infinite_set(rng):
    graphs = rng.random((10, 3, 3))
    with pytest.warns(UserWarning, match="at least 9 calibration graphs, but there are 5"):
        box = gm.ConformalSet().fit(graphs)
    assert box.threshold_ == np.inf
    assert (box.lower_ == -np.inf).all()
    assert box.contains(1e9 * graphs).all()
    assert len(gm.ConformalSet(alpha=0.05).fit(rng.random((30, 3, 3))).scores_) == 19


def test_a_rare_edge_does_not_widen_all_bounds(rng):
    graphs = np.zeros((200, 20, 20))
    graphs[:, 0, 1] = rng.normal(5, 1, 200)
    graphs[np.arange(200), *rng.integers(2, 20, (2, 200))] = 1
    box = gm.ConformalSet(matcher="identity").fit(graphs)
    assert box.upper_[0, 1] - box.lower_[0, 1] < 40
    assert box.width_ < 3


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_unit_does_not_matter(rng, unit):
    graphs = rng.poisson(1, (30, 6, 6))
    assert_allclose(
        gm.ConformalSet().fit(graphs * unit).upper_ / unit, gm.ConformalSet().fit(graphs).upper_
    )


def test_equal_graphs_give_a_point():
    box = gm.ConformalSet().fit(np.ones((20, 3, 3)))
    assert_array_equal(box.lower_, box.upper_)
    assert list(box.contains([np.ones((3, 3)), np.eye(3)])) == [True, False]


def test_outside_names_the_graphs_own_nodes(rng):
    def population(edges, places, **names):
        return gm.Population(
            edges,
            node_attributes=places,
            roles=[["x", "y", "y", "y"][: len(e)] for e in edges],
            **names,
        )

    base = np.array([[0, 10, 20], [10, 0, 30], [20, 30, 0.0]])
    noise = rng.normal(0, 0.1, (40, 3, 3))
    box = gm.ConformalSet().fit(
        population(base + noise + noise.swapaxes(1, 2), rng.normal(0, 0.1, (40, 3)))
    )
    odd = np.pad(base[[0, 2, 1]][:, [0, 2, 1]], (0, 1))
    odd[0, 3] = odd[3, 0] = 4
    new = population(
        [base, odd],
        [np.zeros(3), [0, 7, 0, 0]],
        names=["usual", "odd"],
        node_names=[list("abc"), list("abcd")],
    )
    table = box.outside(new)
    assert table[["graph", "source", "value"]].to_numpy().tolist() == [
        ["odd", "a", 4],
        ["odd", "b", 7],
    ]
    assert (table["target"][0], table["attribute"][1]) == ("d", 0)
    assert_allclose(box.node_bounds(), (box.node_lower_, box.node_upper_))


def test_any_regression_serves(rng):
    x = rng.normal(size=(60, 1))
    graphs = rng.random((5, 5)) * (3 + x[..., None] ** 2) + rng.normal(0, 0.05, (60, 5, 5))
    linear = gm.ConformalSet().fit(x, graphs)
    curved = gm.ConformalSet(
        make_pipeline(PolynomialFeatures(2, include_bias=False), gm.GraphRegression())
    ).fit(x, graphs)
    assert curved.width_ < linear.width_ / 3
    assert curved.lower_ is None
    assert curved.bounds(x[:7])[0].shape == (7, 5, 5)
    assert not curved.contains([[3.0]], graphs[np.abs(x).argmin()][None])[0]


def test_every_level_reaches_the_training_part(rng):
    graphs = rng.random((24, 3, 3))
    covariates = pd.DataFrame({"kind": ["a", "b", *"c" * 22], "flag": np.arange(24) == 5})
    for seed in range(8):
        box = gm.ConformalSet(alpha=0.3, random_state=seed).fit(covariates, graphs)
        assert {0, 1, 5} <= set(box.training_)


def test_options_come_from_the_estimator_unless_given(rng):
    graphs, mean = rng.random((20, 4, 4)), gm.FrechetMean(matcher="identity")
    assert clone(gm.ConformalSet(mean)).fit(graphs).matching_["matcher"] == "identity"
    assert gm.ConformalSet(mean, matcher="faq").fit(graphs).estimator_.matcher == "faq"
    assert mean.matcher == "identity"
    box = gm.ConformalSet(random_state=None).fit(graphs)
    assert_array_equal(box.pvalue(graphs), box.pvalue(graphs))


def test_bad_input_is_named(rng):
    graphs, x = rng.random((20, 3, 3)), rng.random(20)
    broken = graphs.copy()
    broken[13, 0, 0] = np.nan
    for call, message in [
        (lambda: gm.ConformalSet(alpha=1).fit(graphs), "alpha"),
        (lambda: gm.ConformalSet(calibration_size=5).fit(graphs), "calibration_size"),
        (lambda: gm.ConformalSet().fit(graphs[:1]), "needs graphs to fit"),
        (lambda: gm.ConformalSet().fit(broken), "graph 13"),
        (lambda: gm.ConformalSet().fit(broken[:, 0, 0], graphs), "graph 13"),
        (lambda: gm.ConformalSet().fit(x[:9], graphs), "9 rows"),
        (lambda: gm.ConformalSet().fit(graphs, x), "covariates come first"),
        (lambda: gm.ConformalSet(gm.GraphRegression()).fit(graphs), "needs covariates"),
        (lambda: gm.ConformalSet(gm.GraphKMeans()).fit(graphs), "a mean or a regression"),
        (lambda: gm.ConformalSet().fit(x, graphs).contains(graphs), "needs covariates"),
        (lambda: gm.ConformalSet().fit(x, graphs).contains(x[:1], graphs), "1 rows"),
        (lambda: gm.ConformalSet().fit(graphs).contains(x, graphs), "takes no covariates"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(NotFittedError):
        gm.ConformalSet().contains(graphs)
