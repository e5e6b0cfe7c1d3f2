import pickle

import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg
from signal_support import POSITIVE, complete, dense_laplacian, joined, make, path


def distortion(graph, approximation):
    """The largest share by which x' L x differs, for connected graphs."""
    exact, rough = (dense_laplacian(g.weights)[1:, 1:] for g in (graph, approximation))
    return np.abs(linalg.eigvalsh(rough, exact) - 1).max()


@pytest.mark.parametrize("kind", POSITIVE)
@pytest.mark.parametrize("share", [0.02, 0.5, 0.8, 1])
def test_kron_reduction_is_the_schur_complement(kind, share, rng):
    graph = make(kind, 625)
    order = rng.permutation(625)
    keep, rest = np.split(order, [int(share * 625)])
    laplacian = dense_laplacian(graph.weights)
    border = laplacian[np.ix_(rest, keep)]
    inverse = np.linalg.pinv(laplacian[np.ix_(rest, rest)], hermitian=True, rcond=1e-12)
    reduced = gm.kron_reduce(graph, keep)
    weights = reduced.weights.toarray()
    assert_allclose(
        dense_laplacian(weights),
        laplacian[np.ix_(keep, keep)] - border.T @ inverse @ border,
        atol=1e-10,
    )
    assert_array_equal(weights, weights.T)
    assert weights.min() >= 0
    assert_allclose(
        reduced.effective_resistance(), graph.effective_resistance()[np.ix_(keep, keep)], rtol=1e-8
    )


def test_known_reductions():
    reduced = gm.kron_reduce(gm.Graph(path([1e4, 1e4, 1e4, 2e4])), [0, 2, 4])
    assert_allclose(reduced.weights.toarray(), path([5000, 20000 / 3]))
    assert_allclose(gm.kron_reduce(reduced, [True, False, True]).edge_weights, [20000 / 7])
    halved = gm.kron_reduce(gm.simulate.path(40_001), range(0, 40_001, 2))
    assert_array_equal(halved.edges, gm.simulate.path(20_001).edges)
    assert_allclose(halved.edge_weights, 0.5)
    assert_allclose(
        gm.kron_reduce(joined(complete(2), path(3)), [4, 2]).weights.toarray(), path([0.5])
    )
    assert_allclose(gm.kron_reduce(path([1e-30, 1, 1e-30]), [0, 3]).edge_weights, [5e-31])


def test_fill_beyond_the_limit_is_refused_and_the_sparse_form_offered():
    star = gm.Graph.from_edges([(0, leaf) for leaf in range(1, 20_001)])
    with pytest.raises(ValueError, match=r"more than max_edges = 20000000.*sparsify"):
        gm.kron_reduce(star, range(1, 20_001))
    sparse = gm.kron_reduce(star, range(1, 20_001), sparsify=True)
    assert (sparse.n_components, sparse.n_edges < 2 * 10**6) == (1, True)
    assert sparse.degrees.mean() == pytest.approx(1, rel=0.01)
    assert gm.kron_reduce(complete(6), range(5), max_edges=10).n_edges == 10
    with pytest.raises(ValueError, match="max_edges = 9"):
        gm.kron_reduce(complete(6), range(5), max_edges=9)


@pytest.mark.parametrize("kind", ["sensor", "hubs"])
@pytest.mark.parametrize("max_edges", [0, 10**6])
def test_the_sparse_form_is_within_epsilon(kind, max_edges, rng):
    graph = make(kind, 2000, seed=1)
    largest = np.flatnonzero(graph.components == np.bincount(graph.components).argmax())
    keep = rng.choice(largest, 500, replace=False)
    exact = gm.kron_reduce(graph, keep)
    sparse = gm.kron_reduce(graph, keep, sparsify=True, max_edges=max_edges)
    assert sparse.n_edges < exact.n_edges / 3
    assert distortion(exact, sparse) < 0.5


@pytest.mark.parametrize("epsilon", [0.4, 0.8])
def test_sparsifying_keeps_the_spectrum_and_a_bridge(epsilon):
    weights = joined(complete(400), complete(400))
    weights[0, 400] = weights[400, 0] = 1e-3
    weights[5, 5] = 7
    graph = gm.Graph(weights)
    sparse = gm.sparsify(graph, epsilon)
    assert sparse.n_edges <= 1.05 * 2 * 800 * np.log(1600) / epsilon**2
    assert distortion(graph, sparse) < epsilon
    assert sparse.weights[5, 5] == 7
    assert gm.sparsify(graph, n_edges=5000).n_edges == pytest.approx(5000, abs=5)
    assert gm.sparsify(graph, n_edges=10).n_components == 1
    assert_array_equal(gm.sparsify(weights * 1024, epsilon).edges, sparse.edges)


@pytest.mark.parametrize("kind", POSITIVE)
def test_the_pyramid_is_inverted_exactly(kind, rng):
    pyramid = gm.Pyramid(make(kind, 900), 4)
    x = rng.normal(size=(900, 2))
    assert_allclose(pyramid.synthesize(pyramid.analyze(x)), x, atol=1e-11)
    for fine, coarse in zip(pyramid.graphs, pyramid.graphs[1:], strict=False):
        assert 0.2 * fine.n_nodes < coarse.n_nodes < 0.9 * fine.n_nodes
        assert coarse.n_components == fine.n_components
        assert coarse.n_edges <= 8.1 * coarse.n_nodes


def test_a_level_keeps_a_node_of_each_component():
    pyramid = gm.Pyramid(gm.Graph(joined(complete(2), path([5, 5])), node_names="abcde"), 1)
    assert pyramid.graphs[1].node_names == ("a", "c", "e")
    coefficients = pickle.loads(pickle.dumps(pyramid)).analyze(
        dict(zip("edcba", range(5), strict=True))
    )
    assert coefficients.coarse.index.tolist() == ["a", "c", "e"]
    assert pyramid.synthesize(coefficients).to_dict() == pytest.approx(
        dict(zip("edcba", range(5), strict=True))
    )
    edgeless = gm.Pyramid(np.zeros((3, 3)))
    assert edgeless.synthesize(edgeless.analyze([1, 2, 3])).tolist() == [1, 2, 3]


def test_compression_keeps_a_piecewise_smooth_signal():
    graph = gm.simulate.sensor(3000)
    east, north = graph.coordinates.T
    x = np.sin(4 * east) + (north > 0.5)
    pyramid = gm.Pyramid(graph, 5)
    small = pyramid.compress(pyramid.analyze(x), 0.2)
    assert small.coarse.size + sum(map(np.count_nonzero, small.details)) == 600
    assert np.linalg.norm(pyramid.synthesize(small) - x) < 0.03 * np.linalg.norm(x)
    with pytest.raises(ValueError, match="coarse values alone"):
        pyramid.compress(small, 0.001)


@pytest.mark.parametrize(
    ("keep", "message"),
    [
        ([], "no node"),
        ([0, 0], "more than once"),
        ([3], "nodes are 0 to 2"),
        ([True], "mask of 1"),
        (1, "list of nodes"),
    ],
)
def test_bad_nodes_are_named(keep, message):
    with pytest.raises(ValueError, match=message):
        gm.kron_reduce(path(3), keep)


@pytest.mark.parametrize("epsilon", [0.3, 0.5])
@pytest.mark.parametrize("seed", range(3))
def test_removing_a_hub_stays_within_epsilon(epsilon, seed):
    star = gm.Graph.from_edges([(0, leaf) for leaf in range(1, 601)])
    sparse = gm.kron_reduce(star, range(1, 601), sparsify=True, epsilon=epsilon, random_state=seed)
    assert distortion(gm.kron_reduce(star, range(1, 601)), sparse) < epsilon


def test_a_mask_keeps_only_what_it_marks():
    graph = gm.Graph(path(5), node_names="abcde")
    masked = np.ma.array([True, True, True, False, False], mask=[1, 1, 0, 0, 0])
    for mask in (pd.Series([False, False, True], list("edc")), {"a": False, "c": True}, masked):
        assert gm.kron_reduce(graph, mask).node_names == ("c",)
