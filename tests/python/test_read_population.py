from pathlib import Path

import graphmetry as gm
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import savemat


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder").mkdir()


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def long_table(graphs):
    k, i, j = np.nonzero(graphs)
    return pd.DataFrame(
        {"Graph": [f"m{n}" for n in k], "Source": i, "Target": j, "Passes": graphs[k, i, j]}
    )


def save_as(form, graphs):
    if form == "long":
        long_table(graphs).to_csv("g.csv", sep=";", decimal=",", index=False)
    elif form in ("xlsx", "parquet"):
        getattr(long_table(graphs), "to_excel" if form == "xlsx" else "to_parquet")(f"g.{form}")
    elif form == "sheets":
        with pd.ExcelWriter("g.xlsx") as book:
            for k, graph in enumerate(graphs):
                pd.DataFrame(graph).to_excel(book, sheet_name=f"m{k}")
    elif form == "mat":
        savemat("g.mat", {"A": np.moveaxis(graphs, 0, -1), "note": "passes"})
    elif form == "cells":
        savemat("g.mat", {"A": np.fromiter(map(sparse.csc_array, graphs), dtype=object)})
    elif form == "npz":
        np.savez("g.npz", **{f"m{k}": graph for k, graph in enumerate(graphs)})
    else:
        write("folder/README.txt", "Passes")
        for k, graph in enumerate(graphs):
            network = nx.from_numpy_array(graph, create_using=nx.DiGraph)
            if form == "matrices":
                np.savetxt(f"folder/m{k}.csv", graph, delimiter=",")
            elif form == "lists":
                nx.write_weighted_edgelist(network, f"folder/m{k}.txt")
            else:
                getattr(nx, f"write_{form}")(network, f"folder/m{k}.{form}")
        return "folder"
    return {"long": "g.csv", "sheets": "g.xlsx", "cells": "g.mat"}.get(form, f"g.{form}")


@pytest.mark.parametrize(
    "form",
    [
        "long",
        "xlsx",
        "parquet",
        "sheets",
        "mat",
        "cells",
        "npz",
        "matrices",
        "lists",
        "graphml",
        "gml",
    ],
)
def test_every_form_is_the_same_population(form, rng):
    graphs = rng.poisson(2, (12, 5, 5)) / 4
    assert_array_equal(gm.read_population(save_as(form, graphs)).edges, graphs)


@pytest.mark.parametrize("form", ["long", "matrices", "xlsx", "sheets", "mat"])
def test_football_has_one_mean_in_every_form(form, football):
    assert_array_equal(
        gm.FrechetMean().fit(gm.read_population(save_as(form, football))).mean_,
        gm.FrechetMean().fit(football).mean_,
    )


@pytest.mark.parametrize("form", ["csv", "xlsx", "parquet", "npz", "mat"])
def test_what_is_written_is_read_back(form, rng):
    graphs = np.triu(rng.poisson(0.3, (4, 4, 4, 2)).transpose(0, 3, 1, 2)).transpose(0, 2, 3, 1)
    gm.write_population(
        gm.Population(graphs, names=["NA", "007", "=x", "é"], node_names=list("abcd")), f"g.{form}"
    )
    back = gm.read_population(f"g.{form}")
    assert_array_equal(back.edges, graphs)
    assert (back.names, back.node_names[3]) == (["NA", "007", "=x", "é"], list("abcd"))


LONG = "match,from,to,short,long,goals,venue\n" + "".join(
    f"{match},{a},{b},{k + 1},{2 * k},{goals},{venue}\n"
    for match, goals, venue in [("b", 1, "Home"), ("a", 3, "away"), ("c", 0, "home")]
    for k, (a, b) in enumerate(["xy", "yz", "xx"])
)


def test_further_columns_are_layers_or_covariates():
    population = gm.read_population(write("g.csv", LONG))
    assert (population.names, population.layer_names, population.directed) == (
        list("bac"),
        ["short", "long"],
        False,
    )
    assert population.edges[0][1, 2].tolist() == [2, 2]
    assert population.covariates.to_dict("list") == {
        "goals": [1, 3, 0],
        "venue": ["Home", "away", "Home"],
    }
    assert population[[2, 0]].covariates["goals"].to_dict() == {"c": 0, "b": 1}


def test_transformations():
    population = gm.read_population(
        write("g.csv", LONG), weights="short", loops="drop", symmetrize="average", log1p=True
    )
    assert_allclose(np.expm1(population.edges[0]), [[0, 0.5, 0], [0.5, 0, 1], [0, 1, 0]])
    heavy = write("h.csv", "day,from,to,n\n1,a,a,1000\n1,a,b,1\n2,a,a,900\n")
    assert "loops make up" in gm.read_population(heavy).notes[-1]


def test_covariates_join_by_name():
    write("g.csv", LONG)
    table = write("c.csv", "Results\nage;Match\n3,5;C\n1;a\n9;other\n2;b\n")
    population = gm.read_population("g.csv", covariates=table)
    assert population.covariates["age"].tolist() == [2, 1, 3.5]
    assert "1 row of other graphs" in " ".join(population.notes)
    assert gm.read_population("g.csv", covariates=write("c.csv", "age\n5\n6\n7\n")).covariates[
        "age"
    ].tolist() == [5, 6, 7]
    for text, message in [
        ("id,age\na,1\nb,2\n", "no row for graph 'c'"),
        ("id,age\na,1\nb,2\na,3\n", "line 4: 'a' is in id already"),
        ("team,age\nx,1\ny,2\nz,3\n", "no row for graph 'b'"),
    ]:
        with pytest.raises(ValueError, match=message):
            gm.read_population("g.csv", covariates=write("c.csv", text))


def test_a_table_of_nodes():
    rows = "".join(
        f"{match},{node},{'back' if node < 'y' else 'wing'},{k},{k},0\n"
        for match in "abc"
        for k, node in enumerate("zyxw")
    )
    population = gm.read_population(
        write("g.csv", LONG), nodes=write("n.csv", "match,player,Role,age,x,y\n" + rows)
    )
    assert (population.node_names[0], population.roles[0]) == (
        list("xyzw"),
        ["back", "wing", "wing", "back"],
    )
    assert (
        population.node_attributes[0].ravel().tolist()
        == population.coordinates[0][:, 0].tolist()
        == [2, 1, 0, 3]
    )
    with pytest.raises(ValueError, match="no row for node 'z' of graph 'b'"):
        gm.read_population("g.csv", nodes=write("n.csv", "node,role\nx,a\ny,b\n"))


def test_a_folder_brings_its_covariates_and_empty_graphs():
    write("folder/g2.csv", "from,to\na,b\n")
    write("folder/g10.csv", "from,to\n")
    write("folder/covariates.csv", "file,dose\ng10.csv,1\ng2.csv,2\n")
    population = gm.read_population("folder")
    assert (population.sizes.tolist(), population.covariates["dose"].to_dict()) == (
        [2, 0],
        {"g2": 2, "g10": 1},
    )


def test_triangles():
    table = write(
        "t.csv", "id," + ",".join(f"e{k}" for k in range(6)) + "\n007,1,2,3,4,5,6\nNA,0,0,0,0,0,1\n"
    )
    population = gm.read_population(table)
    assert (population.names, population.edges[0][0].tolist()) == (["007", "NA"], [0, 1, 2, 3])
    assert gm.read_population(table, triangle="lower").edges[0][3].tolist() == [4, 5, 6, 0]
    assert gm.read_population(table, diagonal=True).edges[0].diagonal().tolist() == [1, 4, 6]


def test_names_join_whatever_their_heading():
    pd.DataFrame(np.arange(18).reshape(3, 6), list("abc")).to_csv("t.csv")
    table = write("c.csv", "subject,age\nc,3\nb,2\na,1\n")
    assert gm.read_population("t.csv", covariates=table).covariates["age"].to_dict() == {
        "a": 1,
        "b": 2,
        "c": 3,
    }
    for name in ("001", "002", "003"):
        np.save(f"folder/{name}.npy", np.eye(2))
    table = write("c.csv", '"","patient","age"\n"1",3,30\n"2",1,10\n"3",2,20\n')
    assert gm.read_population("folder", covariates=table).covariates.to_dict("list") == {
        "age": [10, 20, 30]
    }


def test_layers_are_paired_by_name():
    first = gm.read_population(write("g.csv", LONG))
    second = gm.read_population("g.csv", weights=["long", "short"])
    assert gm.distance(first[0], second[0]) == gm.pairwise_distances(first, second).max() == 0
    assert_allclose(gm.FrechetMean().fit(first).transform(second), first.edges)


def test_a_tu_collection():
    for part, text in {
        "A": "1, 2\n2, 1\n",
        "graph_indicator": "1\n1\n2\n",
        "graph_labels": "1\n-1\n",
        "node_labels": "5\n7\n5\n",
    }.items():
        write(f"folder/X_{part}.txt", text)
    population = gm.read_population("folder")
    assert [graph.tolist() for graph in population.edges] == [[[0, 1], [1, 0]], [[0]]]
    assert population.node_attributes[0].tolist() == [[1, 0], [0, 1]]
    assert population.covariates["label"].tolist() == ["1", "-1"]
    assert gm.read_population("folder", role="label").roles == [[5, 7], [5]]
    write("folder/X_A.txt", "1, 2\n2, 3\n")
    with pytest.raises(ValueError, match="line 2: the ends are not two nodes of one graph"):
        gm.read_population("folder")


@pytest.mark.parametrize(
    ("name", "graphs", "nodes", "edges"),
    [
        ("MUTAG", 188, 3371, 3721),
        ("Letter-high", 2250, 10507, 10125),
        ("BZR", 405, 14479, 15535),
        ("PTC_MR", 344, 4915, 5054),
    ],
)
def test_published_collections(data, name, graphs, nodes, edges):
    population = gm.read_population(data / name)
    assert (len(population), population.sizes.sum(), sum(map(np.sum, population.edges))) == (
        graphs,
        nodes,
        2 * edges,
    )


def test_correlation_networks(rng):
    prices = pd.DataFrame(
        np.exp(rng.normal(size=(31, 3)).cumsum(0)), pd.date_range("2020", periods=31), list("abc")
    )
    prices.iloc[:8, 2] = prices.iloc[15, 0] = np.nan
    prices.to_csv("p.csv", index_label="date")
    population = gm.correlation_networks(prices, 10, series="log_changes")
    assert (population.sizes.tolist(), population.names[0]) == ([2, 3, 3], prices.index[10])
    assert_allclose(population.edges[1] + np.eye(3), np.log(prices).diff()[11:21].corr())
    read = gm.read_population("p.csv", window=10, series="log_changes")
    assert_allclose(read.edges[2], population.edges[2])
    assert read.covariates["day"].tolist() == [0, 10, 20]


def test_a_population_too_large_for_the_memory_is_refused():
    with pytest.raises(MemoryError, match=r"would need 80,000\.0 GB"):
        gm.Population([sparse.eye_array(10_000)] * 100_000)
    with pytest.raises(MemoryError, match="would need"):
        gm.Population(np.broadcast_to(np.int8(0), (100_000, 10_000, 10_000)))
