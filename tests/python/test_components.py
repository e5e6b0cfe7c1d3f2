import graphmetry as gm
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from support import aligned, shuffled


def assert_is_pca_of(model, arrays, weights=None):
    flat = arrays.reshape(len(arrays), -1)
    shares = np.ones(len(flat)) if weights is None else weights
    shares = shares / shares.sum()
    centred = flat - shares @ flat
    variances = np.linalg.svd(np.sqrt(shares)[:, None] * centred, compute_uv=False) ** 2
    count = len(model.components_)
    components = model.components_.reshape(count, -1)
    top = 1e-10 * variances[0]
    assert_allclose(components @ components.T, np.eye(count), atol=1e-10)
    assert_allclose(model.mean_.ravel(), shares @ flat, atol=1e-12 * np.abs(flat).max())
    assert_allclose(model.scores_, centred @ components.T, atol=1e-9 * variances[0] ** 0.5)
    assert_allclose(model.explained_variance_, variances[:count], atol=top)
    assert_allclose(
        model.explained_variance_ratio_, variances[:count] / variances.sum(), atol=1e-10
    )
    assert_allclose(model.residuals_, variances.sum() - variances[:count].cumsum(), atol=top)


@pytest.mark.parametrize(
    ("count", "nodes", "components"),
    [(5, 4, 5), (30, 3, 9), (130, 13, 3), (20_000, 11, 3), (300, 20, 40), (2, 1, 1)],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_labelled_graphs_give_ordinary_components(rng, count, nodes, components, weighted):
    graphs = rng.random((count, nodes, nodes))
    weights = np.r_[1, 1, rng.integers(0, 3, count - 2)] if weighted else None
    model = gm.GeodesicPCA(components, matcher="identity").fit(graphs, sample_weight=weights)
    assert_is_pca_of(model, graphs, weights)
    assert_allclose(model.transform(graphs[:9]), model.scores_[:9], atol=1e-10)


def test_many_large_graphs_need_no_gram_matrix(rng):
    modes = rng.normal(size=(2, 46, 46))
    graphs = np.tensordot(rng.normal(size=(2100, 2)) * [3, 2], modes, 1) + rng.normal(
        size=(2100, 46, 46)
    )
    model = gm.GeodesicPCA(2, matcher="identity").fit(graphs)
    centred = (graphs - graphs.mean(axis=0)).reshape(2100, -1)
    images = model.scores_.T @ centred / 2100
    assert_allclose(
        images / model.explained_variance_[:, None], model.components_.reshape(2, -1), atol=1e-9
    )
    assert model.explained_variance_ratio_.sum() > 0.9


def test_repeated_variances_are_all_found(rng):
    directions = (
        np.linalg.qr(rng.normal(size=(144, 144)))[0]
        * np.r_[[5] * 4, np.linspace(1, 2, 140)][:, None]
    )
    graphs = np.r_[directions, -directions].reshape(-1, 12, 12)
    assert_is_pca_of(gm.GeodesicPCA(5, matcher="identity").fit(graphs), graphs)


@pytest.mark.parametrize("align_to", ["first", "all"])
def test_components_are_those_of_the_aligned_graphs(rng, align_to):
    graphs = [g + g.T for g in (rng.poisson(1, (n, n)) for n in rng.integers(5, 9, 30))]
    model = gm.GeodesicPCA(3, align_to=align_to).fit(graphs)
    assert_is_pca_of(model, aligned(graphs, model.permutations_))
    assert np.array_equal(model.components_, model.components_.swapaxes(1, 2))
    assert model.variance_ == gm.FrechetMean().fit(graphs).variance_
    assert_allclose(model.residual_ratio_, model.residuals_ / model.variance_)
    assert -model.score(graphs) < 1.05 * model.loss_ < 1.05 * model.variance_
    if align_to == "first":
        assert_allclose(
            gm.GeodesicPCA(1).fit(graphs).components_[0], model.components_[0], atol=1e-8
        )


@pytest.mark.parametrize(("nodes", "effect"), [(10, 0.3), (10, 2), (20, 2)])
def test_a_planted_component_is_found_however_strong(nodes, effect):
    sample = gm.simulate.planted_population(60, nodes, effect=effect, random_state=1)
    model = gm.GeodesicPCA(1).fit(sample.graphs)
    assert model.loss_ <= 1.01 * gm.GeodesicPCA(1, matcher="identity").fit(sample.aligned).loss_
    assert abs(np.corrcoef(model.scores_[:, 0], sample.covariate)[0, 1]) > 0.9


@pytest.mark.parametrize("score", [10, -10, 1000])
@pytest.mark.parametrize("component", [0, 1])
def test_a_graph_on_a_component_has_no_residual(rng, score, component):
    model = gm.GeodesicPCA().fit(rng.poisson(2, (30, 9, 9)))
    scores = score * np.eye(2)[[component]]
    graph = shuffled(model.inverse_transform(scores)[0], rng)
    assert_allclose(model.transform([graph]), scores, atol=1e-8)
    assert model.score([graph]) == pytest.approx(0, abs=1e-15)


def test_a_larger_graph_is_compared_with_padded_components(rng):
    model = gm.GeodesicPCA().fit(rng.random((12, 5, 5)))
    graph = np.pad(model.inverse_transform([1, 0])[0], (0, 1))
    graph[5, 5] = 0.01
    assert model.score([shuffled(graph, rng)]) == pytest.approx(-1e-4)


def test_sampling_and_pipelines(rng):
    sample = gm.simulate.planted_population(40, 7, effect=1, noise=0.05)
    model = gm.GeodesicPCA().fit(sample.graphs)
    walk = model.sample_along(1, [0, 2])
    assert_allclose(
        walk[1] - walk[0], 2 * model.scores_[:, 1].std() * model.components_[1], atol=1e-12
    )
    piped = make_pipeline(gm.GeodesicPCA(1), LinearRegression()).fit(
        sample.graphs, sample.covariate
    )
    assert piped.score(sample.graphs, sample.covariate) > 0.95


def test_bad_input_is_named(rng):
    graphs = rng.random((4, 3, 3))
    for option in (
        {"n_components": 0},
        {"n_components": 5},
        {"n_components": 0.9},
        {"align_to": "x"},
    ):
        with pytest.raises(ValueError, match=next(iter(option))):
            gm.GeodesicPCA(**option).fit(graphs)
    model = gm.GeodesicPCA().fit(graphs)
    with pytest.raises(ValueError, match="each of the 2 components"):
        model.inverse_transform([[1, 2, 3]])
    with pytest.raises(ValueError, match="component must be from 0 to 1"):
        model.sample_along(2)
    with pytest.raises(ValueError, match="2 attributes for each edge"):
        model.transform(np.ones((1, 3, 3, 2)))


def test_football(football):
    model = gm.GeodesicPCA(1).fit(football)
    assert model.loss_ < 640
    assert_is_pca_of(model, aligned(football, model.permutations_))
    for unit in (1e3, 1e-3):
        assert_allclose(
            gm.GeodesicPCA(1).fit(football * unit).scores_ / unit, model.scores_, atol=1e-8
        )
