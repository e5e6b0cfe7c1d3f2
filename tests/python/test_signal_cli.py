import json

import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.io import mmwrite


@pytest.fixture
def graph(run):
    graph = gm.simulate.sensor(30, 4)
    mmwrite("g.mtx", graph.weights)
    np.save("g.npy", graph.weights.toarray())
    np.save("points.npy", graph.coordinates)
    np.save("x.npy", graph.coordinates**2)
    return graph


def result_of(run, command, **arrays):
    status, output, errors = run(f"{command} --json", **arrays)
    assert (status, "warning" in errors) == (0, False)
    return json.loads(output)


@pytest.mark.parametrize("source", ["g.mtx", "g.npy", "points.npy --neighbors 4"])
def test_a_graph_comes_in_any_form(run, graph, source):
    expected = gm.apply_filter(graph, gm.filters.heat(2), graph.coordinates**2)
    assert_allclose(result_of(run, f"filter {source} x.npy --heat 2")["values"], expected)


@pytest.mark.parametrize(
    ("options", "call"),
    [
        ("", lambda g, x: gm.denoise(g, x).values),
        (
            "--denoise total_variation --strength 0.1",
            lambda g, x: gm.denoise(g, x, "total_variation", 0.1).values,
        ),
        ("--denoise wiener", lambda g, x: gm.wiener_filter(g, x).values),
        ("--green 0", lambda g, x: gm.solve_laplacian(g, x)),
        (
            "--band 0 1 --order 9 --jackson",
            lambda g, x: gm.apply_filter(g, gm.filters.band(0, 1), x, order=9, jackson=True),
        ),
        ("--bank meyer --n-filters 3", lambda g, x: gm.apply_filter(g, gm.filters.meyer(g, 3), x)),
    ],
)
def test_filters_are_those_of_the_library(run, graph, options, call):
    found = result_of(run, f"filter g.mtx x.npy {options} --out out")["values"]
    assert_allclose(found, call(graph, graph.coordinates**2), atol=1e-12)
    assert_allclose(pd.read_csv("out/values.csv")["value"], np.ravel(found))


def test_what_stays_missing_is_null_and_a_warning(run):
    _, output, errors = run(
        "filter g.npy x.npy --interpolate --json", g=np.zeros((2, 2)), x=[1, np.nan]
    )
    assert json.loads(output)["values"] == [1, None]
    assert "missing" in errors


def test_impute(run, graph, rng):
    table = np.where(rng.random((20, 30)) < 0.2, np.nan, rng.normal(size=(20, 30)).cumsum(0))
    expected = gm.impute(graph, table)
    assert_allclose(
        result_of(run, "impute g.mtx t.npy --out out", t=table)["values"], expected.values
    )
    assert_allclose(np.load("out/std.npy"), expected.std)
    assert pd.read_csv("out/values.csv")["filled"].sum() == np.isnan(table).sum()


def test_reduce(run, graph):
    found = result_of(run, "reduce g.mtx --keep k.npy --out out", k=[7, 2, 9])
    assert_allclose(found["edge_weights"], gm.kron_reduce(graph, [7, 2, 9]).edge_weights)
    assert_allclose(pd.read_csv("out/edges.csv")["weight"], found["edge_weights"])
    coarse = gm.Pyramid(graph, 2).graphs[-1]
    assert_allclose(
        graph.coordinates[result_of(run, "reduce g.mtx --levels 2")["kept"]], coarse.coordinates
    )
    assert result_of(run, "reduce g.mtx --sparsify --n-edges 50")["n_edges"] < graph.n_edges


def test_the_sensor_demo_covers_its_truth(run):
    _, output, _ = run("demo sensors")
    assert output.startswith("Simulation")
    assert 80 < float(output.split("square); ")[1].split("%")[0]) < 97


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("filter g.mtx x.npy --heat 1 --wave 1", "choose one of"),
        ("filter g.mtx x.npy --order 3", "--order does not go with"),
        ("filter x.npy x.npy", "not square"),
        ("filter g.mtx x.npy --latlon", "latitude and longitude are 2 columns"),
        ("impute g.mtx x.npy", "a column for each node"),
        ("reduce g.mtx", "choose --keep"),
        ("reduce g.mtx --levels 1 --epsilon 0.1", "--epsilon does not go with"),
    ],
)
def test_bad_input_gives_one_line(run, graph, command, message):
    status, output, errors = run(command)
    assert (status > 0, output, errors.count("\n")) == (True, "", 1)
    assert message in errors


def test_numbers_that_name_nodes_are_joined(run, tmp_path):
    (tmp_path / "g.txt").write_text("1 2\n2 3\n3 4\n")
    (tmp_path / "x.csv").write_text("county,v\n4,40\n3,30\n2,20\n1,10\n")
    assert_allclose(
        result_of(run, "filter g.txt x.csv --heat 0")["values"], [[10], [20], [30], [40]]
    )
    for text in ('"","x"\n"1",2\n"2",4\n', "node,keep\n1,0\n2,1\n3,0\n4,TRUE\n", "2\n4\n"):
        (tmp_path / "k.csv").write_text(text)
        assert result_of(run, "reduce g.txt --keep k.csv")["node_names"] == [2, 4]
