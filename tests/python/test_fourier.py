import graphmetry as gm
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from signal_support import KINDS, complete, joined, laplacian_of, make, path, reweighted


def check_pairs(graph, k):
    values, vectors = gm.eigenpairs(graph, k)
    laplacian = laplacian_of(graph)
    size = np.abs(laplacian).max()
    assert_allclose(values / size, np.linalg.eigvalsh(laplacian / size)[:k], rtol=1e-9, atol=1e-13)
    assert_allclose(vectors.T @ vectors, np.eye(len(values)), atol=1e-10)
    residuals = np.linalg.norm((laplacian @ vectors - vectors * values) / size, axis=0)
    assert residuals.max() <= 1e-8 * values[-1] / size + 1e-12
    first_large = (np.abs(vectors) > np.abs(vectors).max(0) * (1 - 1e-5)).argmax(0)
    assert np.all(vectors[first_large, range(len(values))] > 0)


@pytest.mark.parametrize("kind", KINDS)
def test_full_and_partial_bases(kind):
    check_pairs(make(kind), None)
    graph = make(kind, 900)
    for more in (1, 12):
        check_pairs(graph, graph.n_components + more)


@pytest.mark.parametrize(
    "weights",
    [
        nx.to_numpy_array(nx.hypercube_graph(9)),
        nx.to_numpy_array(nx.star_graph(400)),
        nx.to_numpy_array(nx.ring_of_cliques(30, 12)),
        nx.to_numpy_array(nx.balanced_tree(3, 5)),
        nx.to_numpy_array(nx.cycle_graph(700)),
        complete(300),
        joined(*[path(60)] * 9),
        path(np.where(np.arange(599) % 100 == 99, 1e-30, 1)),
        path(500) * 1e-200,
        path(500) * 1e200,
    ],
    ids=["cube", "star", "cliques", "tree", "ring", "complete", "copies", "weak", "tiny", "huge"],
)
def test_repeated_and_extreme_eigenvalues(weights):
    check_pairs(gm.Graph(weights), 20)


def test_an_edgeless_graph_has_only_zeros():
    assert_array_equal(gm.eigenpairs(np.zeros((300, 300)), 20)[0], 0)


def test_each_component_has_an_exact_zero():
    values, vectors = gm.eigenpairs(gm.Graph(joined(path(10), path(11), path(12))), 3)
    assert values.tolist() == [0, 0, 0]
    assert (vectors != 0).sum(0).tolist() == [10, 11, 12]


def test_a_large_torus_against_its_formula():
    side = 2 - 2 * np.cos(2 * np.pi * np.arange(70) / 70)
    expected = np.sort(np.add.outer(side, side), axis=None)[:21]
    assert_allclose(gm.eigenpairs(gm.simulate.torus(70), 21)[0], expected, rtol=1e-10)


def test_a_partial_basis_leaves_the_bound_alone():
    ring = gm.simulate.ring(20)
    gm.eigenpairs(ring, 5)
    assert ring.lambda_max >= 4
    assert gm.Graph(gm.simulate.ring(6).weights.astype(np.float32)).lambda_max >= 4


def test_transforms(rng):
    graph = make("sensor", 300)
    x = rng.normal(size=(300, 2))
    spectrum = gm.fourier_transform(graph, x)
    assert_allclose(gm.eigenpairs(graph)[0] @ spectrum**2, graph.smoothness(x))
    assert_allclose(gm.inverse_fourier_transform(graph, spectrum), x, atol=1e-12)
    basis = gm.eigenpairs(graph, 6)[1]
    assert_allclose(gm.fourier_transform(graph, x[:, 0], basis), spectrum[:6, 0], atol=1e-6)
    assert_allclose(gm.inverse_fourier_transform(graph, np.arange(6), basis), basis @ np.arange(6))


def test_limits():
    with pytest.raises(ValueError, match="limit is 16000"):
        gm.eigenpairs(gm.simulate.path(16001))
    with pytest.raises(ValueError, match="from 1 to the 5 nodes"):
        gm.eigenpairs(gm.simulate.path(5), 6)
    with pytest.warns(gm.ConvergenceWarning, match="max_iter"):
        gm.eigenpairs(gm.simulate.path(500), 5, max_iter=1)


@pytest.mark.parametrize("side", [10, 32])
def test_eigenvalues_lost_in_rounding_are_reported(side, rng):
    graph = reweighted(gm.simulate.grid(side), lambda m: 10 ** rng.uniform(-15, 15, m))
    with pytest.warns(gm.ConvergenceWarning, match="orders of magnitude"):
        gm.eigenpairs(graph, 4)
