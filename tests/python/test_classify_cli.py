import json
from pathlib import Path

import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_moons


@pytest.fixture
def people(run, rng):
    graph, truth = gm.simulate.block_model([30, 30], 0.3, 0.02)
    names = np.array([f"p{k}" for k in range(60)])
    pd.DataFrame(names[graph.edges], columns=["source", "target"]).to_csv("e.csv", index=False)
    table = pd.DataFrame(
        {"node": names, "age": truth + rng.normal(size=60), "club": np.array(["<b>", "=é"])[truth]}
    )
    table[::-1].to_csv("f.csv", index=False)
    table[["node", "club"]][::3].to_csv("l.csv", index=False)
    return table.set_index("node")


def result(run, command, **arrays):
    status, output, errors = run(f"{command} --json", **arrays)
    assert status == 0, errors
    return json.loads(output)


@pytest.mark.parametrize("features", ["", "--features f.csv"])
def test_nodes_by_name(run, people, features):
    assert result(run, f"classify nodes e.csv l.csv {features} --out o")["accuracy"] > 0.9
    found = pd.read_csv("o/classes.csv", index_col="node").loc[people.index]
    assert (found["predicted"].str.lstrip("'") == people["club"]).mean() > 0.95
    assert found["given"].notna().sum() == 20
    assert "<b>" not in Path("o/report.html").read_text(encoding="utf-8")
    if features:
        again = result(run, f"predict o/model.gm e.csv {features} --out p")
        assert_allclose(again["probabilities"], np.load("o/probabilities.npy"))
        assert "trained with features" in run("predict o/model.gm e.csv")[2]


def test_hidden_labels_do_not_leak(run, people, rng):
    people.assign(club=rng.integers(2, size=60)).to_csv("f.csv")
    command = "classify nodes e.csv f.csv --label club --features f.csv --layer dense"
    assert result(run, command)["accuracy"] < 0.75

    people["split"] = ["train", "Val", "test"] * 20
    found = []
    for tested in (people["club"], "other"):
        people.assign(club=people["club"].where(people["split"] != "test", tested)).to_csv("s.csv")
        found.append(
            result(run, "classify nodes e.csv s.csv --label club --features s.csv --split s.csv")
        )
    assert found[0]["probabilities"] == found[1]["probabilities"]
    assert (found[0]["accuracy"] > 0.9, found[1]["accuracy"]) == (True, 0)


@pytest.mark.parametrize(
    "text",
    [
        "node,label\n0,a\n3,b\n",
        "0,a\n3,b\n",
        "\ufeffClass;ID\r\nb;3\r\n\r\nA;0\r\n;1\r\n",
        'label\na\n""\n-1\nb\n',
        '"","club"\n"1","a"\n"2",\n"3",\n"4","b"\n',
        "node,club\n0,7\n1,NA\n3,8.0\n",
    ],
)
def test_tables_of_labels(run, text):
    Path("l.csv").write_text(text, encoding="utf-8")
    labels = result(run, "classify nodes g.npy l.csv", g=gm.simulate.path(4).weights.toarray())[
        "labels"
    ]
    assert [str(label).lower() for label in labels] in (list("aabb"), list("7788"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,label\n0,a\n9,b\n", "line 3: 9 is no node"),
        ("node,label\n0,a\n0,b\n", "already"),
        ("node,label\n0,a\n1,NA\n3,b\n", "line 3: 'NA' may be a class"),
        ("node,a,b\n0,1,2\n3,2,1\n", "--label"),
        ("label\n1\n2\n", "2 rows and no column of nodes"),
    ],
)
def test_bad_labels(run, text, message):
    Path("l.csv").write_text(text, encoding="utf-8")
    status, _, errors = run("classify nodes g.npy l.csv", g=np.ones((4, 4)))
    assert (status, message in errors) == (1, True), errors


def test_graphs(run, rng):
    kinds = np.arange(30) % 2
    graphs = rng.random((30, 5, 5)) + kinds[:, None, None]
    pd.DataFrame(
        {"age": range(30), "group": [*np.array(["low", "high"])[kinds[:-2]], None, None]}
    ).to_csv("c.csv", index=False)
    found = result(run, "classify graphs g.npy --covariates c.csv --folds 2 --out o", g=graphs)
    assert (found["accuracy"], found["labels"][-2:]) == (1, ["low", "high"])
    assert result(run, "predict o/model.gm one.npy", one=graphs[1])["labels"] == ["high"]


def test_points(run):
    points, truth = make_moons(600, noise=0.05, random_state=0)
    names = np.array(["up", "down"])[truth]
    table = pd.DataFrame(points, columns=["x", "y"]).assign(
        moon=np.where(np.arange(600) < 9, names, "?")
    )
    table.to_csv("p.csv", sep=";", decimal=",")
    assert result(run, "classify points p.csv --unknown ? --out o")["labels"] == list(names)
    table[["y", "x"]].to_csv("new.csv", index=False)
    assert result(run, "predict o/model.gm new.csv")["labels"] == list(names)
    found = result(
        run,
        "classify points p.npy l.npy --folds 0",
        p=points,
        l=np.where(np.arange(600) < 9, truth, -1),
    )
    assert (found["labels"], found["accuracy"]) == (list(truth), None)


def test_predicting_numbers(run, rng):
    points, graphs = rng.random((40, 2)), rng.random((40, 3, 3))
    for model, given in [
        (gm.KernelFilter(gm.filters.heat(2)), points),
        (gm.GraphRegressor(max_epochs=2), graphs),
    ]:
        gm.save(model.fit(given, points[:, 0]), "m.gm")
        assert_allclose(
            result(run, "predict m.gm x.npy --out o", x=given)["predictions"], model.predict(given)
        )


def test_row_numbers_and_totals_are_no_coordinates(run):
    moons, truth = make_moons(120, noise=0.05, random_state=0)
    table = pd.DataFrame({"No": range(1, 121), "u": moons[:, 0], "v": moons[:, 1], "class": truth})
    Path("p.csv").write_text(table.to_csv(index=False) + "Total,60,30,\n")
    found = result(run, "classify points p.csv")
    assert (len(found["labels"]), found["accuracy"]) == (120, 1)
    assert result(run, "classify points p.csv --use u")["accuracy"] < 0.9


def test_new_molecules_may_lack_a_kind_of_atom(run):
    for folder, atoms in {"old": "123" * 4, "new": "13" * 6}.items():
        Path(folder).mkdir()
        for part, lines in {
            "A": [f"{2 * g + 1}, {2 * g + 2}\n{2 * g + 2}, {2 * g + 1}" for g in range(6)],
            "graph_indicator": [str(1 + node // 2) for node in range(12)],
            "node_labels": atoms,
            "graph_labels": "010010",
        }.items():
            Path(folder, f"X_{part}.txt").write_text("\n".join(lines))
    result(run, "classify graphs old --folds 0 --out o")
    old = np.load("o/probabilities.npy")
    assert_allclose(result(run, "predict o/model.gm new")["probabilities"][0], old[1], atol=1e-6)


def test_features_go_by_any_case_and_gaps_are_named(run, people):
    result(run, "classify nodes e.csv l.csv --features f.csv --folds 0 --out o")
    people.rename(columns=str.upper)[["AGE"]].to_csv("g.csv")
    found = result(run, "predict o/model.gm e.csv --features g.csv")
    assert_allclose(found["probabilities"], np.load("o/probabilities.npy"))
    people[["age"]].drop("p7").reindex(people.index).to_csv("g.csv")
    assert "no value of 'age' for node 'p7'" in run("predict o/model.gm e.csv --features g.csv")[2]
