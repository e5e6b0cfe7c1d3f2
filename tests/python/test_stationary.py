import graphmetry as gm
import numpy as np
import pytest
from numpy.testing import assert_allclose
from signal_support import function_of, make


def test_simulated_signals_have_their_covariance():
    graph, psd = make("sensor", 20), gm.filters.tikhonov(2)
    signals = gm.simulate.stationary_signals(graph, psd, 40_000)
    assert_allclose(signals @ signals.T / 40_000, function_of(graph, psd), atol=0.02)
    with pytest.raises(ValueError, match="cannot be negative"):
        gm.simulate.stationary_signals(graph, np.cos)


@pytest.mark.parametrize("kind", ["sensor", "torus", "hubs", "normalized"])
@pytest.mark.parametrize("n", [225, 900])
def test_the_density_is_recovered_whatever_the_mean(kind, n):
    graph = make(kind, n)
    values = gm.eigenpairs(graph)[0][graph.n_components :]
    psd = gm.filters.tikhonov(5 / values.mean())
    signals = gm.simulate.stationary_signals(graph, psd, 100) * 3
    estimate = gm.estimate_psd(graph, signals)
    assert np.quantile(np.abs(estimate(values) / (9 * psd(values)) - 1), 0.95) < 0.15
    assert estimate.counts.sum() == pytest.approx(len(values), rel=0.02)
    offset = 1000 * gm.eigenpairs(graph, 1)[1]
    assert_allclose(gm.estimate_psd(graph, signals + offset).density, estimate.density, rtol=1e-6)


def test_the_wiener_filter_is_the_posterior_mean_and_learns_to_be(rng):
    graph, psd = gm.simulate.sensor(1000), gm.filters.heat(3)
    truth = gm.simulate.stationary_signals(graph, psd, 5)
    noisy = truth + rng.normal(0, 0.3, truth.shape)
    covariance = function_of(graph, psd)
    best = covariance @ np.linalg.solve(covariance + 0.09 * np.eye(1000), noisy)
    assert_allclose(gm.wiener_filter(graph, noisy, psd, 0.09).values, best, atol=1e-5)
    learned = gm.wiener_filter(graph, noisy + 280)
    assert learned.noise_variance == pytest.approx(0.09, rel=0.1)
    assert np.std(learned.values - 280 - truth) < 1.1 * np.std(best - truth)
    assert_allclose(gm.wiener_filter(graph, np.full(1000, 2)).values, 2)
