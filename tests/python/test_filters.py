import math
import pickle

import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
from numpy.polynomial import Chebyshev
from numpy.testing import assert_allclose
from signal_support import KINDS, function_of, laplacian_of, make

RESPONSES = [
    (gm.filters.heat(0.7), lambda x: np.exp(-0.7 * x)),
    (gm.filters.heat(300), lambda x: np.exp(-300 * x)),
    (gm.filters.wave(20, 2), lambda x: np.cos(40 * np.sqrt(x))),
    (gm.filters.tikhonov(3), lambda x: 1 / (1 + 3 * x)),
    (gm.filters.green(0.005), lambda x: 1 / (x + 0.005)),
    (lambda x: np.exp(-(((x - 1) / 0.02) ** 2)),) * 2,
    (lambda x: abs(x - 1) ** 3,) * 2,
]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", ["auto", "exact", "chebyshev"])
def test_filters_meet_their_tolerance(kind, method, rng):
    graph = make(kind)
    x = rng.normal(size=(graph.n_nodes, 3))
    for response, formula in RESPONSES:
        expected = function_of(graph, formula) @ x
        size = np.sqrt(np.mean(formula(np.linspace(0, graph.lambda_max, 200_001)) ** 2))
        for tol in (1e-2, 1e-8):
            error = gm.apply_filter(graph, response, x, tol, method=method) - expected
            assert np.linalg.norm(error) <= tol * size * np.linalg.norm(x)


@pytest.mark.parametrize("kind", KINDS)
def test_rational_filters_by_solving(kind, rng):
    graph = make(kind)
    x = rng.normal(size=graph.n_nodes)
    for response in (gm.filters.tikhonov(50), gm.filters.green(1e-7), gm.filters.green()):
        expected = function_of(graph, response) @ x
        error = gm.apply_filter(graph, response, x, method="solve") - expected
        assert np.linalg.norm(error) <= 1e-6 * np.linalg.norm(expected)


def test_known_values(rng):
    assert gm.apply_filter(gm.simulate.path(3), gm.filters.heat(1), [1, 0, 0])[0] == pytest.approx(
        0.5256, abs=1e-4
    )
    graph, x = gm.simulate.path(50), rng.normal(size=50)
    expected = np.linalg.solve(laplacian_of(graph) + 0.005 * np.eye(50), x)
    error = gm.apply_filter(graph, lambda value: 1 / (value + 0.005), x) - expected
    assert np.linalg.norm(error) <= 1e-6 * np.linalg.norm(expected)
    for options in ({}, {"order": 30}, {"method": "exact"}):
        assert_allclose(
            gm.apply_filter(np.zeros((3, 3)), lambda v: v + 2, [1, 2, 3], **options), [2, 4, 6]
        )


@pytest.mark.parametrize("order", [0, 1, 2, 7, 8, 9, 17])
@pytest.mark.parametrize("columns", [1, 3, 37])
def test_a_fixed_order_is_the_truncated_series(order, columns, rng):
    graph = make("sensor", 101)
    responses = [gm.filters.heat(1), gm.filters.wave(2), gm.filters.tikhonov(1)]
    series = [Chebyshev.interpolate(f, 300, [0, graph.lambda_max]).cutdeg(order) for f in responses]
    matrices = np.stack([function_of(graph, polynomial) for polynomial in series])
    x = rng.normal(size=(101, columns))
    expected = np.einsum("jab,bc->acj", matrices, x)
    assert_allclose(
        gm.apply_filter(graph, responses[0], x, order=order), expected[..., 0], atol=1e-10
    )
    assert_allclose(gm.apply_filter(graph, responses, x, order=order), expected, atol=1e-10)
    single = gm.apply_filter(graph, responses, x, order=order, dtype=np.float32)
    assert single.dtype == np.float32
    assert_allclose(single, expected, atol=2e-5)
    adjoint = gm.synthesize(graph, responses, expected, "adjoint", order=order)
    assert_allclose(adjoint, np.einsum("jab,bcj->ac", matrices, expected), atol=1e-10)


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_single_precision_takes_weights_of_any_unit(unit, rng):
    graph, x = make("sensor"), rng.normal(size=120)
    scaled = gm.apply_filter(graph.weights * unit, gm.filters.heat(1 / unit), x, dtype="float32")
    assert_allclose(scaled, gm.apply_filter(graph, gm.filters.heat(1), x), atol=1e-5)


def test_input_of_single_precision_is_computed_in_double(rng):
    graph, x = make("sensor"), rng.normal(size=(2, 120)).astype(np.float32).T
    heat = gm.filters.heat(1)
    assert np.array_equal(
        gm.apply_filter(graph, heat, x), gm.apply_filter(graph, heat, x.astype(float))
    )


def measured_response(response, **options):
    graph = gm.simulate.path(400)
    values, vectors = gm.eigenpairs(graph)
    return values, vectors.T @ gm.apply_filter(graph, response, vectors.sum(1), **options)


@pytest.mark.parametrize(("low", "high"), [(0, 0.01), (1, 1.5), (3, np.inf)])
@pytest.mark.parametrize(("tol", "jackson"), [(1e-7, False), (1e-3, True)])
def test_an_ideal_band_holds_outside_its_transitions(low, high, tol, jackson):
    width = min(low or np.inf, high - low) / 5
    values, gains = measured_response(
        gm.filters.band(low, high), tol=tol, jackson=jackson, method="chebyshev"
    )
    clear = (np.abs(values - high) > width / 2) & ((np.abs(values - low) > width / 2) | (low == 0))
    assert np.abs(gains - ((values >= low) & (values <= high)))[clear].max() <= tol


def test_a_band_is_ideal_on_a_small_graph_and_includes_its_edges():
    graph = gm.simulate.ring(12)
    assert np.trace(gm.apply_filter(graph, gm.filters.band(1, 3), np.eye(12))) == pytest.approx(6)


def test_jackson_damping_removes_ringing():
    _, ringing = measured_response(gm.filters.band(0, 1), order=40)
    _, damped = measured_response(gm.filters.band(0, 1), order=40, jackson=True)
    assert ringing.max() > 1.05
    assert -1e-9 <= damped.min() < 0.01
    assert 0.99 < damped.max() <= 1 + 1e-9


@pytest.mark.parametrize("design", [gm.filters.mexican_hat, gm.filters.meyer, gm.filters.itersine])
@pytest.mark.parametrize("method", ["exact", "chebyshev"])
def test_banks_are_frames_and_synthesis_inverts_them(design, method, rng):
    graph = make("hubs")
    bank = design(graph, 5)
    x = rng.normal(size=(120, 2))
    coefficients = gm.apply_filter(graph, bank, x, 1e-5, method=method)
    assert coefficients.shape == (120, 2, 5)
    assert_allclose(gm.synthesize(graph, bank, coefficients, tol=1e-5, method=method), x, atol=1e-4)
    low, high = gm.frame_bounds(graph, bank)
    energies = (bank(gm.eigenpairs(graph)[0]) ** 2).sum(1)
    assert low - 1e-6 <= energies.min() <= energies.max() <= high + 1e-6
    if design is not gm.filters.mexican_hat:
        assert (low, high) == pytest.approx((1, 1))
    assert np.all(np.diff(bank(np.linspace(0, graph.largest_eigenvalue, 2000)).argmax(0)) > 0)


def test_synthesis_is_least_squares(rng):
    graph = make("sensor", 30)
    responses = [gm.filters.heat(1), gm.filters.wave(1)]
    stacked = np.vstack([function_of(graph, response) for response in responses])
    coefficients = rng.normal(size=(30, 2))
    expected = np.linalg.lstsq(stacked, coefficients.T.ravel(), rcond=None)[0]
    assert_allclose(gm.synthesize(graph, responses, coefficients, tol=1e-10), expected, atol=1e-6)


def test_a_bank_keeps_a_tables_labels(rng):
    graph = gm.Graph(make("sensor", 20).weights, node_names=[f"n{i}" for i in range(20)])
    table = pd.DataFrame(rng.normal(size=(20, 2)), graph.node_names[::-1], ["u", "v"])
    bank = gm.filters.meyer(graph, 3)
    for signals in (table, table["u"].rename(None)):
        restored = gm.synthesize(graph, bank, gm.apply_filter(graph, bank, signals))
        assert type(restored) is type(signals)
        assert np.max(np.abs((restored - signals).to_numpy())) < 1e-5


def test_atoms_are_columns_of_the_filter():
    graph, heat = make("sensor"), gm.filters.heat(1)
    assert_allclose(gm.atoms(graph, heat, [7, 3]), function_of(graph, heat)[:, [7, 3]], atol=1e-6)
    assert gm.atoms(graph, [heat] * 3, 7).shape == (120, 3)


def test_any_callable_will_do(rng):
    graph, x = make("sensor"), rng.normal(size=120)
    heat = pickle.loads(pickle.dumps(gm.filters.heat(1)))
    assert_allclose(
        gm.apply_filter(graph, lambda v: math.exp(-v), x),
        gm.apply_filter(graph, heat, x),
        atol=1e-6,
    )
    assert_allclose(gm.apply_filter(graph, lambda v: 2, x), 2 * x)
    step = gm.apply_filter(graph, lambda v: 1 if v < 1 else 0, x)
    assert_allclose(step, function_of(graph, lambda v: v < 1) @ x, atol=1e-10)
    with pytest.raises(ZeroDivisionError):
        gm.apply_filter(graph, lambda v: 1 // 0, x)


@pytest.mark.parametrize(
    ("response", "options", "message"),
    [
        (lambda v: 1 / v, {}, "inf at the eigenvalue 0"),
        (lambda v: v < 1, {}, "no polynomial"),
        (lambda v: v[:3], {}, "one value for each"),
        (lambda v: v * 1j, {}, "real numbers"),
        (lambda v: v + 1e308, {"order": 3}, "overflow"),
        ("heat", {}, "one of gm.filters"),
        (np.exp, {"tol": 0}, "tol"),
        (np.exp, {"order": -1}, "order must be"),
        (np.exp, {"order": 3, "method": "exact"}, "belong to"),
        (np.exp, {"method": "solve"}, "only for"),
        (np.exp, {"dtype": int}, "dtype"),
    ],
)
def test_bad_filters_are_named(response, options, message):
    with pytest.raises(ValueError, match=message):
        gm.apply_filter(gm.simulate.path(7000), response, np.full(7000, 9), **options)


def test_bad_signals_are_named():
    graph = gm.simulate.path(3)
    with pytest.raises(ValueError, match="signal 1 is nan at node 2; fill"):
        gm.apply_filter(graph, np.exp, [[0, 0], [0, 0], [0, np.nan]])
    with pytest.raises(ValueError, match="misses a part"):
        gm.synthesize(graph, [gm.filters.band(0, 1)], np.ones((3, 1)))
    with pytest.raises(ValueError, match="has 6 filters"):
        gm.synthesize(graph, gm.filters.meyer(graph), np.ones((3, 6, 2)))
    assert gm.apply_filter(graph, np.exp, np.ones((3, 0))).shape == (3, 0)
