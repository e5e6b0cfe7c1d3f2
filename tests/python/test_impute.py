import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from signal_support import complete, joined, path


@pytest.fixture(scope="module")
def network():
    """Weather that drifts and is smooth in space, over levels that differ, with some noise."""
    rng = np.random.default_rng(1)
    graph = gm.simulate.sensor(40, 5)
    shocks = gm.simulate.stationary_signals(graph, gm.filters.tikhonov(30), 600).T
    weather = pd.DataFrame(shocks).ewm(alpha=0.05).mean().to_numpy() * 20
    return graph, 280 + 3 * graph.coordinates[:, 0] + weather + rng.normal(0, 0.05, weather.shape)


def outages(shape, length, count, rng):
    hidden = np.zeros(shape, bool)
    for node in range(shape[1]):
        for start in rng.integers(shape[0] - length, size=count):
            hidden[start : start + length, node] = True
    return hidden


def score(graph, truth, hidden):
    """The error, that of lines in time, and how often the 90% intervals hold."""
    table = np.where(hidden, np.nan, truth)
    filled = gm.impute(graph, table)
    assert_array_equal(filled.values[~hidden], truth[~hidden])
    assert_array_equal(filled.std > 0, hidden)
    lines = pd.DataFrame(table).interpolate(limit_direction="both").to_numpy()
    errors = (filled.values - truth)[hidden]
    rmse = [np.sqrt(np.mean(e**2)) for e in (errors, (lines - truth)[hidden])]
    return *rmse, np.mean(np.abs(errors) <= 1.645 * filled.std[hidden])


def test_scattered_gaps_and_outages(network, rng):
    graph, truth = network
    for hidden, gain in [
        (rng.random(truth.shape) < 0.3, 0.8),
        (outages(truth.shape, 40, 2, rng), 0.6),
    ]:
        error, by_lines, coverage = score(graph, truth, hidden)
        assert error < gain * by_lines
        assert 0.85 < coverage < 0.95


def test_a_blackout_is_less_certain_than_one_sensors_outage(network):
    graph, truth = network
    table = truth.copy()
    table[100:130] = table[300:330, 7] = np.nan
    std = gm.impute(graph, table).std[:, 7]
    assert std[115] > 1.15 * std[315]
    assert std[115] > 1.5 * std[100]


def test_sensors_that_never_reported(network):
    graph, truth = network
    hidden = np.zeros(truth.shape, bool)
    hidden[:, ::8] = True
    error, _, coverage = score(graph, truth, hidden)
    assert error < 0.6 * truth[hidden].std()
    assert 0.75 < coverage < 0.99


def test_levels_are_fitted_with_the_gaps():
    # The third sensor misses the whole warm spell, so the mean of its readings is too low.
    truth = np.repeat([0.0, 10.0], 50)[:, None] + [1, 2, 3]
    table = truth.copy()
    table[45:, 2] = np.nan
    assert_allclose(
        gm.impute(complete(3), table, value_coupling=1e4, change_coupling=1).values,
        truth,
        atol=0.01,
    )


def test_a_lone_sensor_is_linear_in_time_and_a_silent_component_unknown():
    table = np.full((5, 5), np.nan)
    table[:, 0] = [np.nan, 1, np.nan, np.nan, 4]
    table[:, 1] = 7
    filled = gm.impute(joined([[0]], complete(2), complete(2)), table)
    assert_allclose(filled.values[:, :3], np.c_[[1, 1, 2, 3, 4], np.full((5, 2), 7)], atol=1e-6)
    assert np.isnan(filled.values[:, 3:]).all()
    assert np.isnan(filled.std[:, 3:]).all()


def test_small_tables():
    assert_allclose(gm.impute(path(3), [[1, np.nan, 3]]).values, [[1, 2, 3]])
    assert gm.impute(path(2), np.ones((4, 2))).std.tolist() == [[0, 0]] * 4
    assert np.isnan(gm.impute(path(2), np.full((4, 2), np.nan)).values).all()
    assert gm.impute(path(2), np.ones((0, 2))).values.shape == (0, 2)


def test_units_and_offsets_do_not_matter(network, rng):
    graph, truth = network
    table = np.where(rng.random(truth.shape) < 0.2, np.nan, truth)[:150]
    plain = gm.impute(graph, table)
    scaled = gm.impute(graph.weights * 1e-7, (table - 273) * 1e150)
    assert_allclose(scaled.values / 1e150 + 273, plain.values, atol=1e-4)
    assert_allclose(scaled.std / 1e150, plain.std, rtol=1e-3)


def test_a_tables_columns_go_by_name(network, rng):
    graph, truth = network
    named = gm.Graph(graph, node_names=range(100, 140))
    values = np.where(rng.random(truth.shape) < 0.2, np.nan, truth)[:50]
    table = pd.DataFrame(
        values, pd.date_range("2020", periods=50, freq="h"), map(str, range(100, 140))
    )
    filled = gm.impute(named, table.iloc[:, ::-1])
    assert filled.values.index.equals(table.index)
    assert_array_equal(filled.std[table.columns], gm.impute(graph, values).std)
    assert gm.impute(named, table.drop(columns="107")).values[107].notna().all()
    with pytest.raises(ValueError, match="not evenly spaced: 2020-01-01 04"):
        gm.impute(named, table.drop(table.index[3]))


def test_bad_tables_are_named():
    with pytest.raises(ValueError, match="a column for each node"):
        gm.impute(path(3), np.ones((3, 9)))
    with pytest.raises(ValueError, match="infinite in row 1 at node 0"):
        gm.impute(path(2), [[1, 1], [np.inf, 1]])


def test_molene(data, rng):
    truth = pd.read_csv(data / "molene/temperature.csv", index_col=0).to_numpy()
    places = pd.read_csv(data / "molene/stations.csv")[["latitude", "longitude"]]
    error, _, coverage = score(
        gm.knn_graph(places, latlon=True), truth, rng.random(truth.shape) < 0.3
    )
    assert error <= 0.47
    assert 0.87 <= coverage <= 0.93


@pytest.mark.parametrize("step", [2, 3, 12])
def test_upsampling_is_about_as_good_as_lines(network, step):
    graph, truth = network
    hidden = np.ones(truth.shape, bool)
    hidden[::step] = False
    error, by_lines, coverage = score(graph, truth, hidden)
    assert error < 1.1 * by_lines
    assert 0.8 < coverage < 0.99


@pytest.mark.parametrize("length", [1, 24, 200])
def test_a_blackout_at_the_end_has_error_bars(network, length):
    graph, truth = network
    hidden = np.zeros(truth.shape, bool)
    hidden[-length:] = hidden[100, 3] = True
    assert score(graph, truth, hidden)[2] > 0.6
