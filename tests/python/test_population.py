import pickle

import graphmetry as gm
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse


def test_holds_its_own_copy_and_can_be_sliced_and_pickled(rng):
    graphs = [rng.random((n, n)) for n in (2, 4, 3)]
    population = gm.Population(
        graphs,
        names="abc",
        node_attributes=[np.arange(len(graph)) for graph in graphs],
        roles=[["x"] * len(graph) for graph in graphs],
    )
    expected = graphs[2].copy()
    graphs[2][:] = 0
    part = pickle.loads(pickle.dumps(population[[2, 0]]))
    assert part.names == ["c", "a"]
    assert list(part.sizes) == [3, 2]
    assert part.roles == [["x"] * 3, ["x"] * 2]
    assert np.array_equal(part.edges[0], expected)
    assert np.array_equal(part.node_attributes[1], [[0], [1]])
    assert gm.Population(list(population)).names == population.names
    assert repr(population) == "<Population of 3 directed graphs with 2 to 4 nodes>"


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_graphs_convert_as_networkx_does(kind):
    graph = kind([("c", "a", {"weight": 2}), ("a", "a", {"weight": 5}), ("c", "a"), ("a", "b")])
    population = gm.Population([graph])
    assert np.array_equal(population.edges[0], nx.to_numpy_array(graph))
    assert population.node_names == [["c", "a", "b"]]
    assert population.directed == graph.is_directed()


def test_networkx_attributes_are_taken_by_name():
    graph = nx.Graph([(0, 1, {"order": 2, "length": 1.5})])
    nx.set_node_attributes(
        graph, {0: {"xy": (1, 2), "z": 3, "atom": "C"}, 1: {"xy": (4, 5), "z": 6, "atom": "O"}}
    )
    population = gm.Population(
        [graph], edge_attributes=["order", "length"], node_attributes=["xy", "z"], roles="atom"
    )
    assert list(population.edges[0][1, 0]) == [2, 1.5]
    assert np.array_equal(population.node_attributes[0], [[1, 2, 3], [4, 5, 6]])
    assert population.roles == [["C", "O"]]
    with pytest.raises(ValueError, match=r"graph 0: edge \(0, 1\) has no 'colour'"):
        gm.Population([graph], edge_attributes="colour")


def test_columns_of_a_table_are_found_by_name():
    table = pd.DataFrame([[1, 0], [0, 7]], index=[5, 6], columns=["6", "5"])
    population = gm.Population([table])
    assert np.array_equal(population.edges[0], [[0, 1], [7, 0]])
    assert population.node_names == [[5, 6]]


def test_tables_of_roles_and_attributes_go_by_the_nodes_names():
    graphs = [nx.path_graph("abc"), nx.path_graph("cab")]
    ages = pd.Series({"c": 3, "b": 2, "a": 1})
    population = gm.Population(graphs, roles=ages, node_attributes=[ages, ages.to_frame()])
    assert population.roles == [[1, 2, 3], [3, 1, 2]]
    assert [list(rows.flat) for rows in population.node_attributes] == population.roles


def test_labelled_graphs_are_never_paired_by_a_guess():
    table = pd.DataFrame(np.arange(9).reshape(3, 3), index=[2, 0, 1], columns=[2, 0, 1])
    in_order = table.sort_index().sort_index(axis=1)
    assert gm.distance(table, in_order, matcher="identity") == 0
    assert gm.distance(in_order, in_order.to_numpy(), matcher="identity") == 0
    with pytest.raises(ValueError, match="graph 0 has node names, but graph 1 has none"):
        gm.distance(table, table.to_numpy(), matcher="identity")


def test_repeated_sparse_entries_do_not_overflow():
    graph = scipy.sparse.coo_array((np.array([100, 100], np.int8), ([0, 0], [1, 1])), shape=(2, 2))
    assert gm.Population([graph]).edges[0][0, 1] == 200


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"directed": False, "names": ["p", "q"]},
            r'graph 0 \("p"\) is not undirected: entry \(0, 1\)',
        ),
        ({"names": ["p"]}, "2 graphs, but names for 1"),
        ({"roles": [1, 2]}, "graph 0 has 3 nodes but 2 roles"),
        ({"roles": [[1, 2, 3], [1, np.nan, 3]]}, "graph 1: node 1 has nan"),
        ({"roles": "position"}, "graph 0 is an array"),
        ({"node_names": ["a", "b", "a"]}, 'two nodes named "a"'),
        ({"node_attributes": np.ones((2, 4))}, r"3 nodes, but node attributes of shape \(4,\)"),
        ({"node_attributes": [[0, 0, 0], [0, 0, np.inf]]}, "graph 1: attribute 0 of node 2 is inf"),
        ({"roles": np.array(3)}, "roles must be a list"),
        ({"roles": [[0, 1, 1], ["0", "1", "1"]]}, "differ only in their type"),
        ({"names": 5}, "names must be a list"),
        ({"directed": "no"}, "directed must be"),
        ({"node_attributes": np.array(3)}, "node attributes"),
        ({"edge_attributes": "weight"}, "edge_attributes"),
    ],
)
def test_bad_parts_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        gm.Population(np.arange(18).reshape(2, 3, 3), **options)


def test_named_layers_and_attributes_go_by_name(rng):
    networks = [nx.path_graph(3) for _ in range(4)]
    for network in networks:
        for values in (*network.edges.values(), *network.nodes.values()):
            values.update(u=rng.random(), v=9 + rng.random())
    tables = [pd.DataFrame(dict(network.nodes.items())).T for network in networks]
    forward = gm.Population(networks, edge_attributes=["u", "v"], node_attributes=["u", "v"])
    model = gm.FrechetMean().fit(forward)
    for attributes in (["v", "u"], [tables[0][["v", "u"]], *tables[1:]]):
        other = gm.Population(networks, edge_attributes=["v", "u"], node_attributes=attributes)
        assert model.score(other) == model.score(forward)
