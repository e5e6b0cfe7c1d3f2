import warnings

import graphmetry as gm
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

with warnings.catch_warnings(action="ignore"):
    from pygsp import filters, graphs, learning, reduction, utils

pytestmark = pytest.mark.filterwarnings("ignore:::pygsp")

N = 60
X = np.random.default_rng(0).normal(size=N)
MASK = np.random.default_rng(1).random(N) < 0.6
POINTS = np.random.default_rng(2).random((N, 2))


def dense(values):
    return values.toarray() if sparse.issparse(values) else values


def assert_same(ours, theirs, tol=1e-9):
    assert np.shape(ours) == np.shape(theirs)
    assert_allclose(dense(ours), dense(theirs), rtol=0, atol=tol)


@pytest.fixture
def peer():
    graph = graphs.Sensor(N, seed=1)
    graph.compute_fourier_basis()
    return graph


@pytest.fixture
def g(peer):
    return gm.Graph(peer.W)


def test_page_runs(run_page):
    names = run_page("from-pygsp.md")
    assert_same(names["ours"], names["theirs"], 1e-5)


@pytest.mark.parametrize("kind", ["combinatorial", "normalized"])
def test_members_with_loops_and_an_isolated_node(peer, kind):
    weights = peer.W.toarray() + np.diag(MASK)
    weights[0] = weights[:, 0] = 0
    theirs, ours = graphs.Graph(weights, kind), gm.Graph(weights, kind)
    assert (ours.n_nodes, ours.n_edges) == (theirs.N, theirs.Ne)
    assert (ours.n_components == 1) == theirs.is_connected()
    assert_same(ours.weights, theirs.W)
    assert_same(ours.laplacian, theirs.L)
    assert_same(ours.degrees, theirs.dw)
    assert_same(np.c_[ours.edges, ours.edge_weights], np.column_stack(theirs.get_edge_list()))
    flows = theirs.grad(X)
    assert_same(ours.gradient(X), flows)
    assert_same(ours.divergence(flows), theirs.div(flows))
    assert_same(ours.smoothness(X), theirs.dirichlet_energy(X))


def test_directed_and_negative_weights(peer):
    directed = np.triu(peer.W.toarray())
    assert_same(gm.Graph(directed, symmetrize="average").laplacian, graphs.Graph(directed).L)
    with pytest.raises(ValueError, match="symmetrize"):
        gm.Graph(directed).smoothness(X)
    assert_same(graphs.Graph(-peer.W).L, -peer.L)
    with pytest.raises(ValueError, match="signed"):
        gm.Graph(-peer.W).smoothness(X)


def test_subgraph(peer, g):
    nodes = np.flatnonzero(MASK)
    assert_same(gm.Graph(g.weights[nodes][:, nodes]).weights, peer.subgraph(nodes).W)


def test_fourier_basis(peer, g):
    values, vectors = gm.eigenpairs(g)
    signs = np.sign((vectors * peer.U).sum(axis=0))
    assert_same(values, peer.e)
    assert_same(vectors * signs, peer.U)
    assert_same(gm.fourier_transform(g, X) * signs, peer.gft(X))
    assert_same(gm.inverse_fourier_transform(g, X * signs), peer.igft(X))


def test_largest_eigenvalue(peer, g):
    assert_allclose(g.largest_eigenvalue, peer.lmax, rtol=1e-3)
    assert g.lambda_max >= peer.lmax
    # So small that the estimate, whose start is not seeded, is exact.
    path = graphs.Path(5)
    assert_allclose(path.lmax, 1.01 * gm.Graph(path.W).largest_eigenvalue, rtol=1e-3)


def test_lattices():
    assert_same(gm.simulate.path(7).weights, graphs.Path(7).W)
    assert_same(gm.simulate.ring(7).weights, graphs.Ring(7).W)
    assert_same(gm.simulate.grid(3, 4).weights, graphs.Grid2d(3, 4).W)
    assert_same(gm.simulate.torus(4, 3).weights, graphs.Torus(3, 4).W)


def test_neighbours():
    near = graphs.NNGraph(POINTS, k=5, sigma=0.1, symmetrize_type="maximum")
    assert_same(gm.knn_graph(near.coords, 5, bandwidth=0.1**0.5).weights, near.W)
    within = graphs.NNGraph(POINTS, "radius", epsilon=0.3, sigma=0.1)
    assert_same(gm.radius_graph(within.coords, 0.3, bandwidth=0.1**0.5).weights, within.W)


def test_default_weights_of_neighbours():
    theirs = graphs.NNGraph(POINTS, k=5)
    either, both = (
        gm.knn_graph(theirs.coords, 5, bandwidth=theirs.sigma**0.5, mutual=mutual).weights
        for mutual in (False, True)
    )
    assert_same((either + both) / 2, theirs.W)
    scaled = gm.knn_graph(theirs.coords, 5, bandwidth=theirs.sigma)
    assert_same(gm.knn_graph(POINTS, 5).weights, scaled.weights)


def test_single_filters(peer, g):
    top = peer.lmax
    wave, window = filters.Wave(peer, 3, 1.5), filters.Expwin(peer)
    for ours, theirs in [
        (gm.filters.heat(7 / top), filters.Heat(peer, 7)),
        (gm.filters.band(0.2 * top, 0.6 * top), filters.Rectangular(peer, 0.2, 0.6)),
        (np.cos, filters.Filter(peer, np.cos)),
        (lambda e: np.cos(3 * np.arccos(1 - 1.5**2 * e / (2 * top))), wave),
        (lambda e: window.evaluate(e)[0], window),
    ]:
        assert_same(gm.apply_filter(g, ours, X), theirs.filter(X, "exact"), 1e-5)
        assert_same(N**0.5 * gm.atoms(g, ours, 3), theirs.localize(3, method="exact"), 1e-5)


@pytest.mark.parametrize(
    ("mine", "reference"),
    [("mexican_hat", "MexicanHat"), ("meyer", "Meyer"), ("itersine", "Itersine")],
)
def test_banks(peer, g, mine, reference):
    ours, theirs = getattr(gm.filters, mine)(peer.lmax, 5), getattr(filters, reference)(peer, 5)
    assert_same(ours(peer.e).T, theirs.evaluate(peer.e))
    assert_same(gm.apply_filter(g, ours, POINTS), theirs.analyze(POINTS, "exact"), 1e-5)
    assert_same(gm.frame_bounds(g, ours), theirs.estimate_frame_bounds(), 1e-3)
    c = np.random.default_rng(3).normal(size=(N, 5))
    assert_same(gm.synthesize(g, ours, c, "adjoint"), theirs.synthesize(c, "exact"), 1e-4)
    assert_same(gm.synthesize(g, ours, c), theirs.inverse().synthesize(c, "exact"), 1e-4)


def test_shapes(peer, g):
    bank = [np.cos, np.sin]
    assert_same(gm.apply_filter(g, bank, X), filters.Filter(peer, bank).filter(X), 1e-5)
    assert filters.Filter(peer, bank).filter(POINTS).shape == (N,)
    assert gm.apply_filter(g, bank, POINTS).shape == (N, 2, 2)
    assert filters.Filter(peer, np.cos).filter(X[:, None]).shape == (N,)
    assert gm.apply_filter(g, np.cos, X[:, None]).shape == (N, 1)


def test_learning(peer, g):
    y = np.where(MASK, X, np.nan)
    assert_same(gm.interpolate(g, y), learning.regression_tikhonov(peer, X, MASK))
    denoised = gm.denoise(g, y, strength=0.5).values
    assert_same(denoised, learning.regression_tikhonov(peer, X, MASK, 0.5), 1e-4)
    labels = np.arange(N) % 3
    columns = np.where(MASK[:, None], np.eye(3)[labels], np.nan)
    assert_same(gm.interpolate(g, columns), learning.classification_tikhonov(peer, labels, MASK))


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_reduction(peer, g):
    nodes = np.flatnonzero(MASK)
    assert_same(gm.kron_reduce(g, nodes).weights, reduction.kron_reduction(peer, nodes).W)
    # Their function reads the attribute that this call sets.
    reduction.graph_multiresolution(peer, 0, compute_full_eigen=True)
    theirs = reduction.interpolate(peer, X[MASK], nodes, method="exact")[:, 0]
    assert_same(gm.interpolate(g, np.where(MASK, X, np.nan), epsilon=0.005), theirs)


def test_effective_resistance(peer, g):
    inverse = np.linalg.pinv(peer.L.toarray(), rcond=1e-10)
    expected = np.add.outer(inverse.diagonal(), inverse.diagonal()) - 2 * inverse
    assert_same(g.effective_resistance(), expected)
    # Their result is reliable only where elimination finds an exact zero, as with these weights.
    path = graphs.Path(6)
    assert_same(gm.Graph(path.W).effective_resistance(), utils.resistance_distance(path))
