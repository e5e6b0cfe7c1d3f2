import graphmetry as gm
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 2), (2, 3), (4, 5)])
def test_lattices_are_those_of_networkx(rows, columns):
    for ours, periodic in [(gm.simulate.grid, False), (gm.simulate.torus, True)]:
        expected = nx.to_numpy_array(nx.grid_2d_graph(rows, columns, periodic=periodic))
        assert_array_equal(ours(rows, columns).weights.toarray(), expected)
    assert_array_equal(
        gm.simulate.path(columns).weights.toarray(), nx.to_numpy_array(nx.path_graph(columns))
    )
    assert gm.simulate.ring(rows + 2).degrees.tolist() == [2] * (rows + 2)


def test_every_pair_has_its_probability():
    counts = sum(
        gm.simulate.erdos_renyi(6, 0.3, random_state=seed).weights.toarray() for seed in range(2000)
    )
    assert np.abs(counts / 2000 - 0.3 * (1 - np.eye(6))).max() < 0.04
    assert gm.simulate.erdos_renyi(9, 1).n_edges == 36
    assert gm.simulate.erdos_renyi(9, 0).n_edges == 0
    assert gm.simulate.erdos_renyi(10**6, 1e-7).n_edges == pytest.approx(50_000, rel=0.03)


def test_block_densities():
    sizes = np.array([300, 0, 200, 100])
    planted = np.full((4, 4), 0.05) + 0.25 * np.eye(4)
    general = np.add.outer([0.0, 0.1, 0.2, 0.4], [0.0, 0.1, 0.2, 0.4])
    for expected, arguments in [(planted, (0.3, 0.05)), (general, (general,))]:
        graph, labels = gm.simulate.block_model(sizes, *arguments)
        members = np.eye(4)[labels]
        pairs = np.outer(sizes, sizes) - np.diag(sizes)
        assert_array_equal(members.sum(0), sizes)
        assert np.all(
            np.abs(members.T @ graph.weights @ members - expected * pairs) <= 0.025 * pairs
        )
        assert np.any(np.diff(labels) < 0)


def test_preferential_attachment_has_its_degree_law():
    graph = gm.simulate.barabasi_albert(40_000, 3)
    assert (graph.n_edges, graph.n_components, graph.edge_weights.max()) == (3 * 39_997, 1, 1)
    for degree in (3, 4, 10):
        assert np.mean(graph.degrees >= degree) == pytest.approx(
            12 / degree / (degree + 1), abs=0.01
        )


def test_a_sensor_network_joins_its_coordinates():
    graph = gm.simulate.sensor(100, 4, random_state=3)
    assert_array_equal(
        graph.weights.toarray(), gm.knn_graph(graph.coordinates, 4).weights.toarray()
    )
    assert not np.array_equal(graph.coordinates, gm.simulate.sensor(100, 4).coordinates)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gm.simulate.grid(0), "at least one node"),
        (lambda: gm.simulate.grid(10**5), "limit"),
        (lambda: gm.simulate.erdos_renyi(10**6, 0.5), "limit"),
        (lambda: gm.simulate.erdos_renyi(5, 2), "probability"),
        (lambda: gm.simulate.barabasi_albert(3, 3), "below the 3 nodes"),
        (lambda: gm.simulate.block_model([2, 2], [[1, 0], [1, 1]]), "differ"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
