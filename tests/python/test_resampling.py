import graphmetry as gm
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def test_leaving_one_out_equals_the_hat_matrix_formula(rng):
    x, graphs = rng.normal(size=(12, 2)), rng.normal(size=(12, 3, 3))
    result = gm.cross_validate(gm.GraphRegression(matcher="identity"), x, graphs, n_folds=12)
    design, flat = np.c_[np.ones(12), x], graphs.reshape(12, -1)
    hat = design @ np.linalg.pinv(design)
    assert_allclose(
        result.distances, np.linalg.norm(flat - hat @ flat, axis=1) / (1 - hat.diagonal())
    )
    assert_allclose(
        result.baseline_distances, np.linalg.norm(flat - flat.mean(axis=0), axis=1) * 12 / 11
    )
    assert result.r2 == pytest.approx(
        1 - (result.distances**2).sum() / (result.baseline_distances**2).sum()
    )


def test_only_a_real_effect_predicts(rng):
    sample = gm.simulate.planted_population(60, 7, effect=0.5)
    model = gm.GraphRegression()
    real = gm.cross_validate(model, sample.covariate, sample.graphs)
    assert real.r2 > 4 * real.r2_error
    assert gm.cross_validate(model, rng.normal(size=60), sample.graphs).r2 < 0.01
    piped = gm.cross_validate(
        make_pipeline(StandardScaler(), model), sample.covariate[:, None], sample.graphs
    )
    assert_allclose(piped.distances, real.distances)
    assert gm.cross_validate(gm.FrechetMean(), sample.graphs).loss == real.baseline_loss
    assert not hasattr(model, "coef_")


def test_blocks_stay_together_and_a_lone_level_is_not_predicted(rng):
    graphs, blocks = rng.random((20, 3, 3)), np.arange(20) // 2
    result = gm.cross_validate(gm.GraphRegression(), ["c", *"ab" * 9, "a"], graphs, blocks=blocks)
    assert_array_equal(result.folds[::2], result.folds[1::2])
    assert list(np.flatnonzero(np.isnan(result.distances))) == [0, 1]
    assert np.isfinite(result.r2_error)
    with pytest.raises(ValueError, match="number of blocks, 10; got 11"):
        gm.cross_validate(gm.FrechetMean(), graphs, blocks=blocks, n_folds=11)


def test_bootstrap_errors_are_the_classical_ones(rng):
    x, graphs = rng.normal(3, 2, 400), rng.normal(size=(400, 3, 3)) * [1, 2, 0]
    result = gm.bootstrap(gm.GraphRegression(matcher="identity"), x, graphs, n_resamples=2000)
    assert result.terms == ["intercept", "x0"]
    assert_allclose(
        result.std[1], np.broadcast_to(np.array([1, 2, 0]) / x.std() / 20, (3, 3)), rtol=0.2
    )
    assert_allclose(result.upper - result.estimate, 1.96 * result.std, rtol=0.15)
    assert_allclose(result.estimate - result.lower, 1.96 * result.std, rtol=0.15)
    assert_allclose((result.distances**2).mean(axis=0), (result.std**2).sum(axis=(1, 2)), rtol=0.02)


def test_copies_in_a_block_count_once(rng):
    graphs, mean = rng.random((10, 3, 3)), gm.FrechetMean(matcher="identity")
    copies = gm.bootstrap(mean, np.repeat(graphs, 3, axis=0), blocks=np.arange(30) // 3)
    assert_allclose(copies.std, gm.bootstrap(mean, graphs).std)


@pytest.mark.parametrize("regression", [False, True])
def test_shuffling_clear_graphs_does_not_change_the_bootstrap(regression):
    sample = gm.simulate.planted_population(30, 7, density=0.9, noise=0.05, effect=0.1)
    kind, x = (gm.GraphRegression, [sample.covariate]) if regression else (gm.FrechetMean, [])
    result = gm.bootstrap(kind(), *x, sample.graphs, n_resamples=20, roles=["any"] * 7)
    labelled = gm.bootstrap(kind(matcher="identity"), *x, sample.aligned, n_resamples=20)
    assert_allclose(result.distances, labelled.distances)
    model = kind().fit(*x, sample.graphs, roles=["any"] * 7)
    assert_array_equal(result.estimate[-1], model.coef_[0] if regression else model.mean_)
    assert result.relative_error.max() < 0.2
    gm.set_num_threads(1)
    assert_array_equal(
        gm.bootstrap(kind(), *x, sample.graphs, n_resamples=20, roles=["any"] * 7).upper,
        result.upper,
    )


def test_bad_input_is_named(rng):
    graphs = rng.random((6, 3, 3))
    for option in ({"n_resamples": 1}, {"n_resamples": 10**9}, {"level": 95}, {"blocks": [0] * 6}):
        with pytest.raises(ValueError, match=next(iter(option))):
            gm.bootstrap(gm.FrechetMean(), graphs, **option)
    with pytest.raises(ValueError, match="FrechetMean or a GraphRegression"):
        gm.bootstrap(gm.GeodesicPCA(), graphs)


def test_a_level_with_one_graph_is_not_called_stable(rng):
    graphs, model = rng.normal(size=(40, 12, 12)), gm.GraphRegression(matcher="identity")
    with pytest.warns(UserWarning, match=r"fewer than about 5 graphs or blocks decide x0\[b\]"):
        result = gm.bootstrap(model, ["a"] * 39 + ["b"], graphs)
    assert ((result.lower[1] < 0) & (result.upper[1] > 0)).mean() > 0.85
    with pytest.warns(UserWarning, match="or NaN"):
        assert np.isnan(gm.bootstrap(model, [0, 1], graphs[:2]).std).all()


def test_cross_validation_warns_if_a_fit_is_cut_short():
    sample = gm.simulate.planted_population(n_graphs=20, n_nodes=10, noise=1.5)
    with pytest.warns(gm.ConvergenceWarning, match="some folds"):
        gm.cross_validate(gm.GraphRegression(max_iter=1), sample.covariate, sample.graphs)


def test_a_bootstrap_warns_if_only_resamples_are_cut_short():
    graphs = gm.simulate.planted_population(n_graphs=20, n_nodes=10, noise=1.5).graphs
    just_enough = gm.FrechetMean(max_iter=gm.FrechetMean().fit(graphs).n_iter_)
    assert just_enough.fit(graphs).converged_
    with pytest.warns(gm.ConvergenceWarning):
        gm.bootstrap(just_enough, graphs, n_resamples=100)
