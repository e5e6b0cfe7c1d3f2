import pickle
import subprocess
import sys
import warnings

import graphmetry as gm
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

with warnings.catch_warnings(action="ignore"):
    from geomstats.geometry.stratified.graph_space import GraphSpace
    from geomstats.learning.aac import AAC
    from graphmetry.geomstats import Aligner

pytestmark = pytest.mark.filterwarnings("ignore:::geomstats")

N = 5
TIMES = np.array([0, 0.3, 1])


def space_with(aligner, n=N):
    space = GraphSpace(n)
    space.equip_with_group_action()
    space.equip_with_quotient()
    if isinstance(aligner, str):
        space.aligner.set_alignment_algorithm(aligner)
    else:
        space.aligner.align_algo = aligner
    return space


@pytest.fixture
def ours():
    return space_with(Aligner())


@pytest.fixture
def theirs():
    return space_with("exhaustive")


def draw(*batch, n=N, seed=0):
    """Directed, signed and with loops, so that the best permutation is unique."""
    return np.random.default_rng(seed).normal(size=(*batch, n, n))


def permuted(graphs, permutations):
    return np.array([g[p][:, p] for g, p in zip(graphs, permutations, strict=True)])


@pytest.fixture
def population():
    """With so little noise that both libraries find the planted alignment."""
    rng = np.random.default_rng(1)
    x = rng.normal(size=(12, 2))
    graphs = 5 * draw() + 0.3 * np.tensordot(x, draw(2, seed=2), 1) + 0.05 * draw(12, seed=3)
    return x, permuted(graphs, [rng.permutation(N) for _ in graphs])


def fit(space, estimate, *data):
    return AAC(space, estimate=estimate, init_point=data[-1][0]).fit(*data)


@pytest.mark.parametrize(
    ("points", "bases"), [((), ()), ((4,), ()), ((), (4,)), ((4,), (4,)), ((1,), ()), ((N,), (N,))]
)
def test_aligner_agrees_with_exhaustive_search(ours, theirs, points, bases):
    b, a = draw(*points), draw(*bases, seed=1)
    assert_array_equal(ours.aligner.align(b, a), theirs.aligner.align(b, a), strict=True)
    assert_array_equal(ours.aligner.perm_, theirs.aligner.perm_, strict=True)
    mine, reference = ours.quotient.metric, theirs.quotient.metric
    assert_allclose(mine.dist(a, b), reference.dist(a, b), strict=True)
    assert_allclose(mine.geodesic(a, b)(TIMES), reference.geodesic(a, b)(TIMES), strict=True)


@pytest.mark.parametrize("bases", [(3,), (1, 1)])
def test_aligner_broadcasts_several_axes(theirs, bases):
    b, a = draw(2, 1), draw(*bases, seed=1)
    aligner = Aligner()
    aligned = aligner.align(b, a)
    b, a = np.broadcast_arrays(b, a)
    assert aligner.perm_.shape == b.shape[:-1]
    for i in np.ndindex(b.shape[:-2]):
        assert_array_equal(aligned[i], theirs.aligner.align(b[i], a[i]))


@pytest.mark.parametrize("dtype", [np.int64, np.float32])
def test_aligner_keeps_the_dtype(dtype):
    a = (10 * draw()).astype(dtype)
    assert_array_equal(Aligner().align(a[::-1, ::-1], a), a, strict=True)


def test_aligner_passes_on_its_options():
    a, graphs = draw(n=20), draw(3, n=20, seed=1)
    options = {"matcher": "faq", "effort": 3, "random_state": 7}
    aligner = pickle.loads(pickle.dumps(Aligner(**options)))
    aligner.align(graphs, a)
    assert_array_equal(aligner.perm_, [gm.match(a, b, **options).permutation for b in graphs])


@pytest.mark.parametrize(
    ("point", "base", "message"),
    [
        (draw(), draw(n=1), "same n"),
        (draw()[:3], draw()[:3], "same n"),
        (np.ones(N), draw(), "same n"),
        (draw(2), draw(3), "broadcast"),
        (np.full((N, N), np.nan), draw(), "(?i)nan|finite"),
    ],
)
def test_aligner_refuses_bad_graphs(point, base, message):
    with pytest.raises(ValueError, match=message):
        Aligner().align(point, base)


@pytest.mark.parametrize("estimate", ["frechet_mean", "ggpca", "regression"])
def test_aac_gives_the_fit_of_exhaustive_search(ours, theirs, estimate):
    graphs = draw(8)
    data = (np.arange(8.0)[:, None], graphs) if estimate == "regression" else (graphs,)
    name = "aligned_y_" if estimate == "regression" else "aligned_X_"
    mine, reference = fit(ours, estimate, *data), fit(theirs, estimate, *data)
    assert_array_equal(getattr(mine, name), getattr(reference, name))
    assert_array_equal(ours.aligner.perm_, theirs.aligner.perm_)


def test_the_package_does_not_import_geomstats():
    code = "import sys; from graphmetry import *; print('geomstats' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_page_runs(run_page):
    names = run_page("from-geomstats.md")
    expected = gm.pairwise_distances([names["mean"]], names["graphs"])[0]
    assert_allclose(names["distances"], expected)


def test_an_aligner_cannot_be_set_by_the_method(ours):
    with pytest.raises(UnboundLocalError):
        ours.aligner.set_alignment_algorithm(Aligner())


def test_pairs(theirs):
    a, b = draw(2)
    quotient = theirs.quotient.metric
    assert_allclose(gm.distance(a, b), quotient.dist(a, b))
    assert_allclose(gm.distance(a, b, matcher="exact"), quotient.dist(a, b))
    assert_allclose(gm.distance(a, b, matcher="identity"), theirs.metric.dist(a, b))
    assert_allclose(gm.geodesic(a, b)(TIMES), quotient.geodesic(a, b)(TIMES))
    p = gm.match(a, b).permutation
    assert_array_equal(theirs.aligner.align(b, a), b[p][:, p])
    assert_array_equal(theirs.aligner.perm_, p)
    cycle = np.roll(np.arange(N), 1)
    assert_array_equal(theirs.group_action(cycle, b), b[cycle][:, cycle])


def test_faq_only_bounds_the_distance():
    a, graphs = draw(), draw(20, seed=1)
    exact = gm.pairwise_distances([a], graphs)[0]
    for space in space_with("FAQ"), space_with(Aligner(matcher="faq")):
        excess = space.quotient.metric.dist(a, graphs) - exact
        assert_allclose(excess.min(), 0, atol=1e-12)
        assert excess.max() > 0.01


def test_mean(theirs, population):
    _, graphs = population
    mine, reference = gm.FrechetMean().fit(graphs), fit(theirs, "frechet_mean", graphs)
    assert_allclose(mine.mean_, reference.estimate_)
    assert_array_equal(permuted(graphs, mine.permutations_), reference.aligned_X_)
    assert_array_equal(theirs.aligner.perm_, np.tile(np.arange(N), (len(graphs), 1)))
    assert_allclose(mine.variance_, theirs.quotient.metric.squared_dist(mine.mean_, graphs).mean())


def test_components(theirs, population):
    _, graphs = population
    mine, reference = gm.GeodesicPCA().fit(graphs), fit(theirs, "ggpca", graphs)
    k = len(graphs)
    assert_allclose(mine.mean_, reference.mean_)
    assert_allclose(abs((mine.components_ * reference.components_).sum(axis=(1, 2))), 1)
    assert_allclose(mine.explained_variance_ratio_, reference.explained_variance_ratio_)
    assert_allclose(mine.explained_variance_ * k / (k - 1), reference.explained_variance_)
    assert_allclose(theirs.aligner.point_to_geodesic_aligner.s_grid, np.linspace(-1, 1, 10))


def test_regression(theirs, population):
    x, graphs = population
    mine, reference = gm.GraphRegression().fit(x, graphs), fit(theirs, "regression", x, graphs)
    assert_allclose(mine.predict(x), reference.predict(x))
    assert_allclose(mine.intercept_.ravel(), reference.total_space_estimator.intercept_)
    assert_allclose(mine.coef_.reshape(2, -1), reference.total_space_estimator.coef_.T)
    assert_array_equal(permuted(graphs, mine.permutations_), reference.aligned_y_)
