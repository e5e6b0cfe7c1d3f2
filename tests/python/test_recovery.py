import graphmetry as gm
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import lsq_linear
from scipy.sparse.linalg import spsolve
from signal_support import (
    KINDS,
    POSITIVE,
    complete,
    dense_laplacian,
    joined,
    laplacian_of,
    make,
    path,
    reweighted,
)

METHODS = ["auto", "diagonal", "sampled", "cholesky"]


def with_gaps(values, share, rng):
    return np.where(rng.random(values.shape) < share, np.nan, values)


def reaches(graph, known):
    return np.isin(graph.components, graph.components[known])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", METHODS)
def test_the_solver_agrees_with_dense_algebra(kind, method, rng):
    graph = make(kind, 200)
    b = rng.normal(size=(graph.n_nodes, 11)) * np.logspace(-150, 150, 11)
    b[:, 3] = 0
    for shift in (0, 0.01):
        inverse = np.linalg.pinv(
            laplacian_of(graph) + shift * np.eye(len(b)), hermitian=True, rcond=1e-12
        )
        error = gm.solve_laplacian(graph, b, shift, method=method) - inverse @ b
        assert np.all(np.abs(error).max(0) <= 1e-7 * np.abs(inverse @ b).max(0))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("epsilon", [0, 0.005])
def test_interpolation_is_the_spline_of_the_greens_functions(kind, method, epsilon, rng):
    graph = make(kind)
    values = with_gaps(rng.normal(5, 1, (graph.n_nodes, 3)), 0.8, rng)
    values[:, 2] = values[:, 0] ** 2
    filled = gm.interpolate(graph, values, epsilon, method=method)
    shifted = laplacian_of(graph) + epsilon * np.eye(graph.n_nodes)
    for given, found in zip(values.T, filled.T, strict=True):
        known = ~np.isnan(given)
        reached = reaches(graph, known)
        assert_array_equal(np.isnan(found), ~reached)
        assert_array_equal(found[known], given[known])
        assert_allclose((shifted @ np.nan_to_num(found))[reached & ~known], 0, atol=1e-7)
        if epsilon:
            green = np.linalg.inv(shifted)[:, known]
            assert_allclose(
                found[reached],
                (green @ np.linalg.solve(green[known], given[known]))[reached],
                atol=1e-6,
            )


def test_known_interpolations():
    gap = np.nan
    assert_allclose(gm.interpolate(path(5), [20, gap, gap, gap, 24]), [20, 21, 22, 23, 24])
    assert_allclose(
        gm.interpolate(joined(path(3), complete(2)), [10, gap, 20, gap, gap]),
        [10, 15, 20, gap, gap],
    )
    assert_array_equal(gm.interpolate(path(3), [gap] * 3), [gap] * 3)
    assert_array_equal(gm.interpolate(gm.simulate.grid(80), {5: 7.1, 900: 7.1}), 7.1)


@pytest.mark.parametrize("kind", ["sensor", "torus", "hubs"])
@pytest.mark.parametrize("spread", [0, 3])
def test_few_known_values_on_a_large_graph(kind, spread, rng):
    graph = reweighted(make(kind, 6400), lambda m: rng.lognormal(0, spread, m))
    known = np.arange(6400) % 2500 == 0
    values = np.where(known, np.arange(6400) / 6400, np.nan)
    free = reaches(graph, known) & ~known
    laplacian = graph.laplacian
    expected = spsolve(
        laplacian[free][:, free].tocsc(),
        -laplacian[free][:, known] @ values[known],
        "MMD_AT_PLUS_A",
    )
    assert_allclose(gm.interpolate(graph, values)[free], expected, atol=1e-7)


@pytest.mark.parametrize("link", [1e-6, 1e-12, 1e-40])
@pytest.mark.parametrize("kind", ["torus", "hubs"])
def test_a_cluster_behind_a_weak_link_takes_its_value(link, kind, rng):
    part = make(kind, 2500).weights
    weights = sparse.block_diag([part, part]).tolil()
    weights[9, 4000] = weights[4000, 9] = link
    values = np.r_[with_gaps(rng.normal(size=2500), 0.5, rng), np.full(2500, np.nan)]
    filled = gm.interpolate(weights, values)
    assert_allclose(filled[2500:], filled[9], atol=1e-6)


def test_running_out_of_iterations_is_reported():
    with pytest.warns(gm.ConvergenceWarning, match="max_iter"):
        gm.interpolate(gm.simulate.grid(30), {0: 0, 899: 1}, method="diagonal", max_iter=3)


@pytest.mark.parametrize("kind", KINDS)
def test_tikhonov_denoising_solves_its_equations(kind, rng):
    graph = make(kind)
    y = with_gaps(rng.normal(3, 1, graph.n_nodes), 0.2, rng)
    known = ~np.isnan(y)
    x = gm.denoise(graph, y, strength=2.5).values
    assert_array_equal(np.isnan(x), ~reaches(graph, known))
    assert_allclose(
        np.nan_to_num(x - y) + 2.5 * laplacian_of(graph) @ np.nan_to_num(x), 0, atol=1e-8
    )


@pytest.mark.parametrize("kind", POSITIVE)
@pytest.mark.parametrize("strength", [0.02, 0.4, 30])
def test_total_variation_agrees_with_its_dual(kind, strength, rng):
    graph = make(kind, 49)
    y = np.c_[rng.normal(size=49), rng.integers(3, size=49)]
    differences = (np.eye(49)[graph.edges[:, 0]] - np.eye(49)[graph.edges[:, 1]]).T
    room = strength * graph.edge_weights
    found = gm.denoise(graph, y, "total_variation", strength).values
    for given, x in zip(y.T, found.T, strict=True):
        flows = lsq_linear(differences, given, (-room, room), "bvls", tol=1e-14, max_iter=5000).x
        assert_allclose(x, given - differences @ flows, atol=1e-7)


@pytest.mark.parametrize("penalty", ["tikhonov", "total_variation"])
def test_the_chosen_strength_is_near_the_best_in_any_unit(penalty, rng):
    graph = gm.simulate.sensor(1500)
    east, north = graph.coordinates.T
    truth = np.sin(6 * east) + north if penalty == "tikhonov" else 2.0 * (east > north)
    y = truth + rng.normal(0, 0.4, 1500)
    chosen = gm.denoise(graph, y, penalty)
    errors = [
        np.std(gm.denoise(graph, y, penalty, s).values - truth) for s in np.logspace(-2, 2, 17)
    ]
    assert np.std(chosen.values - truth) < 1.25 * min(errors)
    assert_allclose(
        gm.denoise(graph.weights * 1e5, y * 1e-3, penalty).values * 1e3, chosen.values, atol=1e-4
    )
    assert_allclose(gm.denoise(graph, np.full(1500, 3), penalty).values, 3)


@pytest.mark.parametrize("kind", POSITIVE)
def test_spreading_labels_agrees_with_dense_algebra(kind, rng):
    graph = make(kind)
    labels = np.where(rng.random(graph.n_nodes) < 0.2, rng.choice([2, 5, 9], graph.n_nodes), -1)
    system = 0.1 * np.eye(graph.n_nodes) + 0.9 * dense_laplacian(graph.weights, "normalized")
    reached = reaches(graph, labels >= 0)
    scores = np.linalg.solve(system, labels[:, None] == [2, 5, 9])[reached]
    spread = gm.spread_labels(graph, labels, 0.9)
    assert spread.classes == [2, 5, 9]
    assert_allclose(spread.probabilities[reached], scores / scores.sum(1, keepdims=True), atol=1e-6)
    best = np.array(spread.classes)[np.nan_to_num(spread.probabilities).argmax(1)]
    assert_array_equal(spread.labels, np.where(labels >= 0, labels, np.where(reached, best, -1)))


def test_labels_do_not_cross_components_but_reach_far_nodes():
    graph = gm.Graph(joined(complete(2), complete(2)))
    spread = gm.spread_labels(graph, [0, 1, -1, -1])
    assert spread.labels.tolist() == [0, 1, -1, -1]
    assert np.isnan(spread.probabilities[2:]).all()
    assert gm.spread_labels(graph, {0: "cat"}).labels.tolist() == ["cat", "cat", None, None]
    far = gm.spread_labels(gm.simulate.path(20_000), {0: "west", 19_999: "east"}).labels
    assert far.tolist() == ["west"] * 10_000 + ["east"] * 10_000
    with pytest.raises(ValueError, match="no node has a label"):
        gm.spread_labels(graph, [None] * 4)


def test_total_variation_cleans_rounded_values_and_leaves_clean_ones(rng):
    graph = gm.simulate.sensor(1000)
    truth = 1.0 * (graph.coordinates[:, 0] > 0.5)
    for y in (np.abs(truth - (rng.random(1000) < 0.1)), np.round(truth + rng.normal(0, 0.4, 1000))):
        assert np.std(gm.denoise(graph, y, "total_variation").values - truth) < 0.6 * np.std(
            y - truth
        )
    assert np.std(gm.denoise(graph, truth, "total_variation").values - truth) < 0.08


@pytest.mark.parametrize("penalty", ["tikhonov", "total_variation"])
def test_a_heavy_edge_or_loops_do_not_spoil_the_strength(penalty, rng):
    graph = gm.simulate.sensor(1000)
    truth = np.sin(4 * graph.coordinates[:, 0])
    heavy = (graph.weights + 1e4 * sparse.eye_array(1000)).tolil()
    heavy[tuple(graph.edges[0])] = heavy[tuple(graph.edges[0, ::-1])] = 1e6
    y = truth + rng.normal(0, 0.3, 1000)
    assert np.std(gm.denoise(heavy, y, penalty).values - truth) < 0.15
    with pytest.raises(ValueError, match="normalized"):
        gm.wiener_filter(heavy, y)
