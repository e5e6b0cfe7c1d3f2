import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

GRAPHS = {
    "mesh": lambda: gm.simulate.sensor(700),
    "normalised": lambda: gm.Graph(gm.simulate.sensor(300), "normalized"),
    "small community": lambda: gm.simulate.block_model([8, *[60] * 9], 0.7, 0.002)[0],
    "hubs": lambda: gm.simulate.barabasi_albert(500, 3),
}


@pytest.fixture(params=GRAPHS)
def graph(request):
    return GRAPHS[request.param]()


def spectrum_of(graph):
    return np.linalg.eigh(graph.laplacian.toarray())


def test_distribution_exact_and_estimated(graph):
    exact = (spectrum_of(graph)[1][:, :10] ** 2).sum(axis=1) / 10
    assert_allclose(gm.sampling_distribution(graph, 10), exact, atol=1e-7)
    estimated = gm.sampling_distribution(graph, 10, method="estimated")
    assert estimated.sum() == pytest.approx(1)
    assert np.abs(estimated - exact).sum() / 2 < 0.12
    assert gm.coherence(graph, 10, exact) == pytest.approx(10**0.5, rel=1e-3)
    assert gm.coherence(graph, 10) == pytest.approx((10 * exact.max() * graph.n_nodes) ** 0.5)


def test_the_stated_number_of_samples_is_an_isometry(graph):
    basis, shares = spectrum_of(graph)[1][:, :10], gm.sampling_distribution(graph, 10)
    m = gm.samples_needed(10, 0.5, 0.05)
    assert m == np.ceil(12 * 10 * np.log(400))
    for seed in range(20):
        nodes = gm.sample_nodes(graph, m, shares, random_state=seed)
        rows = basis[nodes] / np.sqrt(m * shares[nodes, None])
        assert_allclose(np.linalg.eigvalsh(rows.T @ rows), 1, atol=0.5)


def test_draws_follow_the_distribution():
    path, shares = gm.simulate.path(4), [1, 0, 3, 4]
    assert_allclose(np.bincount(gm.sample_nodes(path, 40_000, shares)) / 5000, shares, atol=0.06)
    assert sorted(gm.sample_nodes(path, 3, shares, replace=False)) == [0, 2, 3]
    with pytest.raises(ValueError, match="from 0 to 3; got 4"):
        gm.sample_nodes(path, 4, shares, replace=False)
    with pytest.raises(ValueError, match="not negative"):
        gm.sample_nodes(path, 4, [1, -1, 1, 1])


def test_more_components_than_k_all_count():
    graph = gm.Graph(scipy.linalg.block_diag(np.ones((4, 4)), np.ones((2, 2)), 0))
    assert_allclose(gm.sampling_distribution(graph, 2), np.array([1, 1, 1, 1, 2, 2, 4]) / 12)


def test_a_signal_within_the_band_comes_back(graph, rng):
    signals = spectrum_of(graph)[1][:, :10] @ rng.normal(size=(10, 3))
    shares = gm.sampling_distribution(graph, 10)
    nodes = gm.sample_nodes(graph, 150, shares)
    for decoder in ("auto", "standard"):
        assert_allclose(
            gm.reconstruct(graph, nodes, signals[nodes], k=10, decoder=decoder), signals, atol=1e-7
        )
    noisy = signals[nodes, 0] + rng.normal(0, 0.01, 150)
    basis, roots = spectrum_of(graph)[1][:, :10], shares[nodes] ** -0.5
    expected = basis @ np.linalg.lstsq(roots[:, None] * basis[nodes], roots * noisy, rcond=None)[0]
    assert_allclose(
        gm.reconstruct(graph, nodes, noisy, 10, distribution=shares, decoder="standard"),
        expected,
        atol=1e-7,
    )


@pytest.mark.parametrize(
    "penalty", [1, 2, 4, lambda x: x**2, np.sqrt, lambda x: 1 - np.exp(-x), lambda x: 1 + x**3]
)
@pytest.mark.parametrize("gamma", [1e-2, 100])
def test_efficient_decoder_solves_its_equations(graph, rng, penalty, gamma):
    values, vectors = spectrum_of(graph)
    values = np.maximum(values, 0) * (values > 1e-10)
    g = (vectors * (penalty(values) if callable(penalty) else values**penalty)) @ vectors.T
    shares = rng.random(graph.n_nodes) + 0.5
    shares /= shares.sum()
    nodes = gm.sample_nodes(graph, 80, shares)
    given, picks = rng.normal(size=(80, 9)), np.eye(graph.n_nodes)[nodes]
    weighted = picks.T / shares[nodes]
    expected = np.linalg.solve(weighted @ picks + gamma * g, weighted @ given)
    found = gm.reconstruct(graph, nodes, given, distribution=shares, penalty=penalty, gamma=gamma)
    assert_allclose(found, expected, atol=1e-5 * np.abs(expected).max())


@pytest.mark.parametrize("noise", [0, 0.1, 1])
def test_the_chosen_gamma_is_nearly_the_best(rng, noise):
    graph = gm.simulate.sensor(800)
    signal = spectrum_of(graph)[1][:, :8] @ rng.normal(size=8) * 10
    nodes = gm.sample_nodes(graph, 200, replace=False)
    given = signal[nodes] + noise * rng.normal(size=200)
    found = gm.reconstruct(graph, nodes, given, full_output=True)
    errors = [
        np.linalg.norm(gm.reconstruct(graph, nodes, given, penalty=2, gamma=gamma) - signal)
        for gamma in 10.0 ** np.arange(-2, 7)
    ]
    assert found.decoder == "efficient"
    assert np.linalg.norm(found.values - signal) < 1.3 * min(errors)
    heavy = gm.reconstruct(gm.Graph(graph.weights * 1024), nodes, given * 1e100)
    assert_allclose(heavy / 1e100, found.values, atol=1e-4)


def test_a_wrong_band_is_not_trusted(rng):
    graph = gm.simulate.sensor(500)
    signal = spectrum_of(graph)[1][:, :30] @ rng.normal(size=30)
    nodes = gm.sample_nodes(graph, 200)
    assert gm.reconstruct(graph, nodes, signal[nodes], 3, full_output=True).decoder == "efficient"
    assert np.isfinite(gm.reconstruct(graph, nodes[:5], signal[nodes[:5]], 30)).all()
    with pytest.raises(ValueError, match="only 5 of the 30"):
        gm.reconstruct(graph, nodes[:5], signal[nodes[:5]], 30, decoder="standard")


@pytest.mark.parametrize("options", [{}, {"k": 2}, {"k": 2, "decoder": "standard"}, {"penalty": 4}])
def test_a_component_without_samples_is_nan(options):
    graph = gm.Graph(scipy.sparse.block_diag([gm.simulate.path(n).weights for n in (3, 2)]))
    assert_allclose(gm.reconstruct(graph, [0, 2], [7, 7], **options), [7, 7, 7, np.nan, np.nan])
    assert_allclose(gm.reconstruct(graph, [4], [0], **options), [np.nan] * 3 + [0, 0])


def test_names_come_back():
    graph = gm.Graph(gm.simulate.path(3).weights, node_names=list("abc"))
    assert list(gm.sampling_distribution(graph, 2).index) == list("abc")
    assert gm.sample_nodes(graph, 2, {"c": 1, "a": 0, "b": 0}) == ["c", "c"]
    for values in ({"a": 1, "c": 3}, pd.Series({"c": 3, "b": 9, "a": 1})):
        assert gm.reconstruct(graph, ["a", "c"], values, 2).to_dict() == pytest.approx(
            {"a": 1, "b": 2, "c": 3}
        )
    assert_array_equal(gm.reconstruct(graph, ["c"], pd.DataFrame({"x": [2]})).columns, ["x"])


def test_bad_input_is_named():
    path = gm.simulate.path(5)
    for options, message in [
        ({"nodes": [0, 9]}, "9"),
        ({"values": [1, np.nan]}, "node 4 is not finite"),
        ({"values": [1]}, "2 nodes, but values for 1"),
        ({"nodes": [], "values": []}, "no samples"),
        ({"distribution": [0, 1, 1, 1, 1]}, "probability 0"),
        ({"decoder": "standard"}, "needs k"),
        ({"k": 6}, "k must be"),
        ({"gamma": 0}, "gamma"),
        ({"penalty": 0}, "power"),
        ({"penalty": gm.filters.heat(1)}, "must not be negative, fall"),
    ]:
        with pytest.raises(ValueError, match=message):
            gm.reconstruct(path, **({"nodes": [0, 4], "values": [1, 2]} | options))


def test_sensors_do_not_all_go_to_the_fringe():
    points = np.random.default_rng(0).normal(size=(800, 2))
    nodes = gm.place_sensors(gm.knn_graph(points), 20)
    assert np.sum(np.hypot(*points[nodes].T) < 2) >= 7


@pytest.mark.parametrize("m", [10, 11, 13])
def test_barely_enough_noisy_samples_do_not_blow_up(m):
    graph = gm.simulate.sensor(400)
    basis = gm.eigenpairs(graph, 10)[1]
    errors = []
    for seed in range(12):
        random = np.random.default_rng(seed)
        signal, nodes = 6 * basis @ random.normal(size=10), random.choice(400, m, replace=False)
        found = gm.reconstruct(graph, nodes, signal[nodes] + 0.1 * random.normal(size=m), k=10)
        errors.append(np.linalg.norm(found - signal) / np.linalg.norm(signal))
    assert max(errors) < 1.3


def test_an_offset_changes_no_reconstruction():
    graph, random = gm.simulate.sensor(400), np.random.default_rng(0)
    values = graph.coordinates[:50, 0] + 0.05 * random.normal(size=50)
    plain, moved = (gm.reconstruct(graph, range(50), values + offset) for offset in (0, 1013))
    assert_allclose(moved - 1013, plain, atol=5e-3)


def test_a_low_eigenvalue_of_a_long_path():
    expected = 2 - 2 * np.cos(9 * np.pi / 20_000)
    assert gm.Spectrum(gm.simulate.path(20_000)).eigenvalue(10) == pytest.approx(expected, rel=1e-2)


def test_a_band_that_rounding_hides_is_refused_unless_the_next_eigenvalue_stands_clear():
    weights = gm.simulate.path(30).weights.toarray()
    weights[[9, 10, 19, 20], [10, 9, 20, 19]] = 1e-16
    assert_allclose(gm.local_coherence(gm.Graph(weights), 3) ** 2, 0.1)
    with pytest.raises(ValueError, match="cannot be told apart"):
        gm.local_coherence(gm.Graph(weights), 2)
