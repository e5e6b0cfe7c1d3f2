import itertools

import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal


def variances(graph, sensors):
    free = np.setdiff1d(np.arange(graph.n_nodes), sensors)
    result = np.zeros(graph.n_nodes)
    result[free] = np.linalg.inv(graph.laplacian.toarray()[np.ix_(free, free)]).diagonal()
    return result


def test_two_sensors_on_a_path():
    path = gm.simulate.path(9)
    best = gm.place_sensors(path, 2, full_output=True)
    assert (sorted(best.nodes), best.total_variance) == ([1, 7], pytest.approx(47 / 6))
    greedy = gm.place_sensors(path, 2, exchanges=False, full_output=True)
    assert greedy.total_variance == pytest.approx(37 / 3)
    assert list(gm.place_sensors(path, 1)) == [4]
    assert sorted(gm.place_sensors(path, 9)) == list(range(9))


@pytest.mark.parametrize("existing", [[], [3, 11]])
@pytest.mark.parametrize("seed", range(3))
def test_errors_are_right_and_no_exchange_helps_much(existing, seed):
    graph, forbidden = gm.simulate.sensor(30, 5, random_state=seed), list(range(0, 30, 4))
    found = gm.place_sensors(graph, 4, existing=existing, forbidden=forbidden, full_output=True)
    nodes = list(found.nodes)
    assert len(set(nodes) - {*existing, *forbidden}) == 4
    assert_allclose(found.std**2, variances(graph, existing + nodes), atol=1e-9)
    for count in range(not existing, 5):
        assert found.errors[count] ** 2 == pytest.approx(
            variances(graph, existing + nodes[:count]).mean()
        )
    for out, into in itertools.product(nodes, set(range(30)) - {*forbidden}):
        assert (
            variances(graph, list({*existing, *nodes} - {out} | {into})).sum()
            > 0.995 * found.total_variance
        )
    for unit in (1e-60, 1e60):
        assert_array_equal(
            gm.place_sensors(graph.weights * unit, 4, existing=existing, forbidden=forbidden), nodes
        )


def test_a_large_graph_is_estimated_well():
    found = gm.place_sensors(gm.simulate.path(7000), 7, full_output=True)
    gaps = np.diff(np.sort(found.nodes))
    ends = np.array([found.nodes.min(), 6999 - found.nodes.max()])
    total = ((gaps**2 - 1) / 6).sum() + (ends * (ends + 1) / 2).sum()
    assert found.estimated
    assert total < 1.25 * 7000**2 / (6 * 6 + 4)
    assert found.total_variance == pytest.approx(total, rel=0.25)


@pytest.mark.parametrize("bridge", [1, 1e-2, 1e-5])
def test_a_weak_bridge_to_the_last_nodes_costs_no_digits(bridge):
    weights = scipy.sparse.block_diag([gm.simulate.path(n).weights for n in (21, 2)]).tolil()
    weights[10, 21] = weights[21, 10] = bridge
    graph = gm.Graph(weights)
    found = gm.place_sensors(graph, 1, full_output=True)
    assert list(found.nodes) == [10]
    assert_allclose(found.std[:21] ** 2, abs(np.arange(21) - 10), atol=1e-10)


def test_components():
    def paths(*sizes):
        return gm.Graph(scipy.sparse.block_diag([gm.simulate.path(n).weights for n in sizes]))

    assert list(gm.place_sensors(paths(3, 101), 2)) == [53, 1]
    with pytest.warns(UserWarning, match="9 nodes are in components without a sensor"):
        found = gm.place_sensors(paths(200, *[1] * 9), 3, full_output=True)
    assert found.nodes.max() < 200
    assert np.isinf(found.std[200:]).all()
    assert sorted(gm.place_sensors(np.zeros((3, 3)), 3)) == [0, 1, 2]


def test_earlier_readings_decide(rng):
    graph = gm.Graph(gm.simulate.sensor(25, 5), node_names=[f"s{k}" for k in range(25)])
    table = pd.DataFrame(
        rng.normal(size=(60, 1)) + rng.normal(size=(60, 25)) * rng.exponential(size=25),
        columns=graph.node_names,
    )

    def error(nodes):
        known = table.where(np.broadcast_to(table.columns.isin(nodes), table.shape))
        return np.sqrt(((gm.interpolate(graph, known.T).T - table).to_numpy() ** 2).mean())

    found = gm.place_sensors(
        graph, 4, existing=["s0"], readings=table.iloc[:, ::-1], full_output=True
    )
    assert_allclose(found.errors, [error(["s0", *found.nodes[:count]]) for count in range(5)])
    assert found.errors[-1] < error(["s0", *gm.place_sensors(graph, 4, existing=["s0"])])
    for other in graph.node_names:
        assert error(["s0", *found.nodes[1:], other]) > 0.995 * found.errors[-1]


def test_bad_input_is_named():
    path = gm.simulate.path(5)
    with pytest.raises(ValueError, match="the 3 nodes that are free; got 4"):
        gm.place_sensors(path, 4, existing=[0], forbidden=[1])
    with pytest.raises(ValueError, match="forbidden"):
        gm.place_sensors(path, 1, forbidden=[7])
    with pytest.raises(ValueError, match="directed"):
        gm.place_sensors(np.eye(3, k=1), 1)
