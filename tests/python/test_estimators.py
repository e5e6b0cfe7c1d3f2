"""What every estimator must do."""

import contextlib
import functools
import pickle

import graphmetry as gm
import numpy as np
import pytest
import scipy.sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import aligned, shuffled


@pytest.fixture(
    params=[
        gm.FrechetMean,
        gm.GraphRegression,
        gm.GeodesicPCA,
        gm.GraphKMeans,
        gm.NearestMeanClassifier,
    ]
)
def estimator(request):
    return request.param


@pytest.fixture
def graphs(rng):
    return rng.poisson(3, (24, 7, 7)).astype(float)


def arguments(model, graphs):
    count = len(graphs)
    if isinstance(model, gm.NearestMeanClassifier):
        return graphs, np.arange(count) % 2
    return (
        (np.sin(np.arange(count)), graphs) if isinstance(model, gm.GraphRegression) else (graphs,)
    )


def fit(model, graphs, **options):
    return model.fit(*arguments(model, graphs), **options)


def test_clones_and_pickles(estimator, graphs):
    model = estimator(effort=0.5, random_state=3)
    with pytest.raises(NotFittedError):
        model.score(*arguments(model, graphs))
    assert fit(model, graphs) is model
    assert not hasattr(clone(model), "permutations_")
    assert np.array_equal(fit(clone(model), graphs).permutations_, model.permutations_)
    restored = pickle.loads(pickle.dumps(model))
    assert restored.score(*arguments(model, graphs)) == model.score(*arguments(model, graphs))


@pytest.mark.parametrize("form", [np.asarray, list, gm.Population])
def test_grid_search_prefers_matching_for_shuffled_graphs(estimator, form):
    graphs = form(gm.simulate.planted_population(30, 7, noise=0.05, density=0.8).graphs)
    search = GridSearchCV(estimator(), {"matcher": ["identity", "auto"]}, cv=2, error_score="raise")
    search.fit(*arguments(search.estimator, graphs))
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    if estimator is gm.FrechetMean:
        assert search.best_params_ == {"matcher": "auto"}


def test_regression_works_in_a_pipeline(graphs, rng):
    x = rng.normal(50, 9, (len(graphs), 2))
    piped = make_pipeline(StandardScaler(), gm.GraphRegression()).fit(x, graphs)
    np.testing.assert_allclose(
        piped.predict(x), gm.GraphRegression().fit(x, graphs).predict(x), atol=1e-9
    )


@pytest.mark.parametrize(
    "form",
    [
        lambda graphs: graphs.astype(np.uint8),
        lambda graphs: graphs.astype(">f4"),
        np.asfortranarray,
        lambda graphs: np.repeat(graphs, 2, axis=0)[::2],
        lambda graphs: graphs.tolist(),
        lambda graphs: [scipy.sparse.csc_array(graph.astype(np.int8)) for graph in graphs],
        lambda graphs: [scipy.sparse.lil_matrix(graph) for graph in graphs],
        gm.Population,
    ],
)
def test_form_of_the_input_does_not_matter(estimator, graphs, form):
    before = graphs.copy()
    expected = fit(estimator(), graphs)
    assert np.array_equal(graphs, before)
    assert np.array_equal(fit(estimator(), form(graphs)).distances_, expected.distances_)


@pytest.mark.parametrize("unit", [1e-100, 1e-3, 1e3, 1e100])
def test_unit_and_node_order_do_not_matter(estimator, graphs, unit, rng):
    expected = fit(estimator(), graphs).distances_
    others = [shuffled(graph, rng) * unit for graph in graphs]
    np.testing.assert_allclose(fit(estimator(), others).distances_ / unit, expected)


def test_warns_when_it_runs_out_of_rounds(estimator, rng):
    with pytest.warns(gm.ConvergenceWarning, match="max_iter=1"):
        model = fit(estimator(max_iter=1, tol=0), rng.random((80, 12, 12)))
    assert not model.converged_


def test_roles_are_kept_apart(estimator, graphs, rng):
    roles = [
        rng.permutation(["keeper", "back", "back", "back", "front", "front", "front"])
        for _ in graphs
    ]
    model = fit(estimator(), graphs, roles=roles)
    assert model.slot_roles_ == list(roles[0])
    for given, p in zip(roles, model.permutations_, strict=True):
        assert list(given[p]) == model.slot_roles_
    assert np.isfinite(model.score(*arguments(model, graphs), roles=roles))


@pytest.mark.parametrize("shape", [(3, 1, 1), (3, 4, 4), (3, 20, 20, 2)])
@pytest.mark.parametrize("value", [0, 2.5])
def test_equal_graphs_have_no_variance(estimator, shape, value):
    if estimator is gm.GeodesicPCA:
        estimator = functools.partial(estimator, 1)
    few = pytest.warns(gm.ConvergenceWarning, match="only 1 of the 3 clusters")
    with few if estimator is gm.GraphKMeans else contextlib.nullcontext():
        model = fit(estimator(), np.full(shape, value))
    assert not model.distances_.any()
    means = next(
        vars(model)[name] for name in ("mean_", "means_", "cluster_centers_") if name in vars(model)
    )
    assert (means == value).all()


def test_threads_do_not_matter(estimator, rng):
    graphs = rng.poisson(2, (70, 9, 9))
    expected = fit(estimator(), graphs)
    gm.set_num_threads(1)
    np.testing.assert_equal(vars(fit(estimator(), graphs)), vars(expected))


def test_distances_are_those_of_the_permutations(estimator, rng):
    sizes = rng.integers(3, 7, 20)
    graphs = [rng.random((n, n, 2)) for n in sizes]
    places = [rng.normal(size=(n, 3)) for n in sizes]
    model = fit(estimator(node_weight=0.3), gm.Population(graphs, node_attributes=places))
    edges = aligned(graphs, model.permutations_)
    nodes = np.stack(
        [
            np.pad(a, [(0, 6 - len(a)), (0, 0)])[p]
            for a, p in zip(places, model.permutations_, strict=True)
        ]
    )
    x, odd = np.sin(np.arange(20)), np.arange(20) % 2
    fitted = {
        gm.FrechetMean: lambda: (model.mean_, model.node_mean_),
        gm.GraphRegression: lambda: (model.predict(x), model.predict_nodes(x)),
        gm.GeodesicPCA: lambda: (
            model.inverse_transform(model.scores_),
            model.inverse_transform_nodes(model.scores_),
        ),
        gm.GraphKMeans: lambda: (
            model.cluster_centers_[model.labels_],
            model.node_centers_[model.labels_],
        ),
        gm.NearestMeanClassifier: lambda: (model.means_[odd], model.node_means_[odd]),
    }[estimator]()
    squared = ((edges - fitted[0]) ** 2).sum(axis=(1, 2, 3)) + 0.3 * ((nodes - fitted[1]) ** 2).sum(
        axis=(1, 2)
    )
    np.testing.assert_allclose(model.distances_**2, squared, atol=1e-12)
    assert (np.diff(model.loss_history_) <= 0).all()
    assert list(model.sizes_) == list(sizes)


def with_entry(value):
    graphs = np.ones((4, 3, 3))
    graphs[2, 0, 1] = value
    return graphs


@pytest.mark.parametrize(
    ("graphs", "message"),
    [
        (with_entry(np.nan), r"graph 2: entry \(0, 1\) is NaN"),
        (with_entry(-np.inf), r"graph 2: entry \(0, 1\) is -inf"),
        (with_entry(1e200), r"graph 2: entry \(0, 1\) is 1e\+200"),
        (np.ma.masked_equal(with_entry(7), 7), r"graph 2: entry \(0, 1\) is NaN"),
        (np.stack([np.ones((4, 3, 3)), with_entry(np.nan)], -1), "of layer 1 is NaN"),
        (np.ones((4, 3, 2)), r"graph 0 is not square: its shape is \(3, 2\)"),
        (np.ones((3, 3, 8)), "first axis must count the graphs"),
        ([np.ones((3, 3)), np.ones((3, 3)), np.ones((2, 3))], "graph 2 is not square"),
        ([np.ones((3, 3)), np.ones((3, 3, 2))], "graph 1 has 2 attributes for each edge"),
        (np.ones((3, 3)), r"got \(3, 3\)"),
        (np.ones((0, 3, 3)), "empty"),
        (np.ones((4, 0, 0)), "empty"),
        (np.ones((4, 3, 3, 0)), "at least 1"),
        ([], "empty"),
        (np.ones((4, 3, 3), complex), "real numbers"),
        (np.full((4, 3, 3), "1"), "real numbers"),
        ([[[0, 1], [1]]] * 2, "graph 0 must be a regular array"),
        ([scipy.sparse.eye_array(10**6)] * 2, "graph 0 has 1000000 nodes; the limit is 10000"),
    ],
)
def test_bad_graphs_are_named(estimator, graphs, message):
    with pytest.raises(ValueError, match=message):
        fit(estimator(), graphs)


@pytest.mark.parametrize(
    "option",
    [
        {"matcher": "fast"},
        {"matcher": None},
        {"effort": np.nan},
        {"effort": "high"},
        {"node_weight": -1},
        {"pad_to": 3},
        {"n_init": 0},
        {"max_iter": 2.5},
        {"tol": -1},
        {"random_state": -1},
    ],
)
def test_bad_options_are_named(estimator, graphs, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        fit(estimator(**option), graphs)


@pytest.mark.parametrize("weights", [[1, 2], [], [np.nan] * 24, [-1] * 24, [0] * 24])
def test_bad_weights_are_refused(estimator, graphs, weights):
    model = fit(estimator(), graphs)
    for method in (model.fit, model.score):
        with pytest.raises(ValueError, match="sample_weight"):
            method(*arguments(model, graphs), sample_weight=weights)
