import json
import subprocess
import sys

import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
from graphmetry import _progress


@pytest.fixture
def graphs(rng):
    return rng.poisson(2, (10, 5, 5))


def assert_has_attributes(output, model):
    attributes = {name[:-1]: value for name, value in vars(model).items() if name.endswith("_")}
    assert json.loads(output) == json.loads(json.dumps(attributes, default=np.ndarray.tolist))


def test_mean_gives_what_python_does(run, graphs, rng):
    roles, ages, weights = np.array(list("abbbb")), rng.random((10, 5)), rng.random(10)
    status, output, _ = run(
        "mean g.npy --json --out out --seed 4 --roles r.npy "
        "--node-attributes a.npy --sample-weight w.npy",
        g=graphs,
        r=roles,
        a=ages,
        w=weights,
    )
    population = gm.Population(graphs, roles=roles, node_attributes=ages)
    model = gm.FrechetMean(random_state=4).fit(population, sample_weight=weights)
    assert status == 0
    assert_has_attributes(output, model)
    table = pd.read_csv("out/mean.csv").pivot(index="source", columns="target", values="value")
    np.testing.assert_allclose(table, model.mean_)
    assert np.array_equal(np.load("out/mean.npy"), model.mean_)
    assert list(pd.read_csv("out/alignment.csv")["node"]) == list(model.permutations_.flat)


def test_regress_gives_what_python_does(run, graphs):
    x = np.column_stack([np.arange(10), np.arange(10) % 3])
    command = "regress g.npy --covariates x.npy --categorical 1 --ridge 2 --json --out out"
    _, output, _ = run(command, g=graphs, x=x)
    model = gm.GraphRegression(categorical=[1], ridge=2).fit(x, graphs)
    assert_has_attributes(output, model)
    table = pd.read_csv("out/coefficients.csv")
    np.testing.assert_allclose(table.query("term == 'x1[2]'")["value"], model.coef_[2].flat)


def test_undefined_r2_is_null(run):
    _, output, _ = run("regress g.npy --covariates x.npy --json", g=np.ones((3, 2, 2)), x=[1, 2, 4])
    assert json.loads(output)["r2"] is None


def test_names_stay_text_in_tables(run, graphs):
    x = np.array([(i,) for i in range(10)], dtype=[("=1+1", int)])
    run("regress g.npy --covariates x.npy --out out", g=graphs, x=x)
    assert set(pd.read_csv("out/coefficients.csv")["term"]) == {"intercept", "'=1+1"}


def test_match_and_distances_give_what_python_does(run, graphs):
    a, b = graphs[0], graphs[1, :4, :4]
    _, output, _ = run("match a.npy b.npy --fixed 0 2 --json --out out", a=a, b=b)
    found = gm.match(a, b, fixed=[(0, 2)])
    assert (
        json.loads(output)["permutation"]
        == list(found.permutation)
        == list(np.load("out/permutation.npy"))
    )
    assert "proved optimal" in run("match a.npy b.npy")[1]
    run("distances g.npy h.npy --out out", g=graphs, h=graphs[:3])
    np.testing.assert_allclose(
        pd.read_csv("out/distances.csv", index_col=0), gm.pairwise_distances(graphs)[:, :3]
    )


def test_demo_calls_itself_a_simulation_and_recovers_the_truth(run):
    _, output, _ = run("demo")
    assert output.startswith("Simulation")
    assert float(output.split("Truth")[1].split("%")[0]) > 95


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("mean nan.npy", "graph 0: entry (0, 0) is NaN"),
        ("mean x.npy", "graphs must have shape"),
        ("mean absent.npy", "absent.npy"),
        ("mean text.npy", "text.npy cannot be read"),
        ("mean cut.npy", "cut.npy cannot be read"),
        ("mean objects.npy", "objects.npy cannot be read"),
        ("mean g.npy --matcher best", "matcher must be one of"),
        ("mean g.npy --effort much", "--effort"),
        ("mean g.npy --out g.npy/inside", "cannot write"),
        ("regress g.npy", "--covariates"),
        ("regress g.npy --covariates x.npy --out out", "each of the 10 graphs"),
        ("match g.npy g.npy", "is not square"),
        ("mean mean.npy --out .", "would be overwritten"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(run, tmp_path, graphs, command, message):
    run("--help", g=graphs, mean=graphs, nan=graphs * np.nan, x=[1, 2, 3], objects=[{}])
    (tmp_path / "text.npy").write_text("1,2\n3,4\n")
    (tmp_path / "cut.npy").write_bytes((tmp_path / "g.npy").read_bytes()[:-9])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, output, errors = run(command)
    assert status != 0
    assert not output
    assert errors.count("\n") == 1
    assert message in errors
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_failed_write_leaves_the_earlier_results(run, tmp_path, graphs, monkeypatch):
    run("mean g.npy --out out", g=graphs, h=graphs * 2)
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", full_disk)
    assert "No space left" in run("mean h.npy --out out")[2]
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_bar_shows_only_on_a_terminal(run, graphs, monkeypatch):
    monkeypatch.setattr(_progress, "_QUIET_SECONDS", 0)
    assert run("mean g.npy", g=graphs)[2] == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "ordering nodes" in run("mean g.npy")[2]


@pytest.mark.parametrize(("command", "unwanted"), [("--help", "numpy"), ("demo", "sklearn")])
def test_commands_load_only_what_they_need(command, unwanted):
    code = f"import sys, graphmetry.cli as c; c.main(['{command}'])\n"
    code += f"sys.exit('{unwanted}' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, check=False).returncode
        == 0
    )
