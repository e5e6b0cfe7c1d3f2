import json
from pathlib import Path

import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose


@pytest.fixture
def study(run):
    """Named graphs in a long table, and a table of covariates in another order."""
    sample = gm.simulate.planted_population(40, 5, density=0.9, effect=0.4)
    rows = [
        (f"g{k}", "abcde"[i], "abcde"[j], graph[i, j])
        for k, graph in enumerate(sample.graphs)
        for i, j in np.argwhere(graph)
    ]
    pd.DataFrame(rows, columns=["graph", "source", "target", "weight"]).to_csv("g.csv", index=False)
    table = pd.DataFrame(
        {"dose": sample.covariate, "arm": ["<b>x</b>", "=y"] * 20, "subject": np.arange(40) // 2},
        pd.Index([f"g{k}" for k in range(40)], name="graph"),
    )
    table[::-1].to_csv("c.csv")
    return gm.read_population("g.csv", covariates="c.csv")


@pytest.fixture
def result(run):
    def of(command):
        status, output, errors = run(f"{command} --json")
        assert status == 0, errors
        return json.loads(output)

    return of


def test_pca(study, result):
    model = gm.GeodesicPCA(3).fit(study)
    found = result("pca g.csv --n-components 3 --covariates c.csv --by arm --out o")
    assert_allclose(found["scores"], model.scores_)
    assert_allclose(pd.read_csv("o/scores.csv", index_col=0).loc[study.names], model.scores_)
    assert_allclose(result("predict o/model.gm g.csv --out p")["scores"], model.transform(study))
    assert set(pd.read_csv("o/roles.csv")["node"]) == set("abcde")
    assert "<b>x" not in Path("o/report.html").read_text(encoding="utf-8")


def test_conformal_around_the_mean(study, result):
    box = gm.ConformalSet(alpha=0.2, random_state=4).fit(study)
    found = result("conformal g.csv --alpha 0.2 --seed 4 --new g.csv --out o")
    assert_allclose(found["upper"], box.upper_)
    assert found["contains"] == box.contains(study).tolist()
    assert_allclose(pd.read_csv("o/outside.csv")["value"], box.outside(study)["value"])
    assert_allclose(result("predict o/model.gm g.csv --out p")["pvalue"], box.pvalue(study))


def test_conformal_around_a_regression(study, result):
    covariates = study.covariates[["dose", "arm"]]
    box = gm.ConformalSet(modulated=False).fit(covariates, study)
    found = result("conformal g.csv --covariates c.csv --use dose --use arm --unmodulated --out o")
    assert found["threshold"] == pytest.approx(box.threshold_)
    held = result("predict o/model.gm g.csv --covariates c.csv --out p")
    assert_allclose(held["pvalue"], box.pvalue(covariates, study))
    at = result("predict o/model.gm --at dose=1 --at arm==y --out q")
    assert_allclose(at["upper"], box.bounds({"dose": [1], "arm": ["=y"]})[1])


def test_an_infinite_set_is_reported(run):
    status, _, errors = run("conformal g.npy --out o", g=np.random.default_rng(0).random((6, 3, 3)))
    assert status == 0
    assert "needs at least 9 calibration graphs" in errors
    assert gm.load("o/model.gm").threshold_ == np.inf


def test_tests(study, result, run):
    table = study.covariates
    expected = gm.group_test(study, table["arm"], blocks=table["subject"], nuisance=table["dose"])
    found = result(
        "test g.csv --covariates c.csv --groups arm --blocks subject --nuisance dose --out o"
    )
    assert found["pvalue"] == expected.pvalue == gm.load("o/model.gm").pvalue
    expected = gm.covariate_test(table["dose"], study, n_permutations=99)
    assert (
        result("test g.csv --covariates c.csv --use DOSE --n-permutations 99 --out p")["pvalue"]
        == 0.01
    )
    assert len(pd.read_csv("p/significant_edges.csv")) == len(expected.significant_edges()) > 0
    Path("typo.csv").write_text(Path("c.csv").read_text().replace("=y", "=y.", 1))
    assert (
        "only one graph is in the group '=y.'"
        in run("test g.csv --covariates typo.csv --groups arm")[2]
    )
    assert "say what to test" in run("test g.csv --covariates c.csv")[2]
    assert "without covariates" in run("test g.csv")[2]


def test_resampling(study, result):
    table = study.covariates
    found = result("regress g.csv --covariates c.csv --blocks subject --cv 4 --bootstrap 5 --out o")
    assert found["coef_names"] == ["dose", "arm[=y]"]
    arguments, how = (
        (gm.GraphRegression(), table[["dose", "arm"]], study),
        {"blocks": table["subject"]},
    )
    assert found["cross_validation"]["r2"] == gm.cross_validate(*arguments, n_folds=4, **how).r2
    assert_allclose(
        pd.read_csv("o/bootstrap.csv")["std"],
        gm.bootstrap(*arguments, n_resamples=5, **how).std.ravel(),
    )
    assert len(result("mean g.csv --bootstrap 5 --out p")["relative_error"]) == 1


def test_predict_gives_clusters_and_classes(study, result):
    for model in (gm.GraphKMeans(2), gm.NearestMeanClassifier()):
        gm.save(model.fit(study, study.covariates["arm"]), "m.gm")
        assert result("predict m.gm g.csv --out o")["labels"] == model.predict(study).tolist()


@pytest.mark.parametrize(
    "command", ["pca", "conformal", "test --covariates y.npy", "mean --bootstrap 2"]
)
@pytest.mark.parametrize("shape", [(20, 2, 2), (20, 3, 3, 2), (20, 70, 70)])
@pytest.mark.parametrize("varying", [0, 1])
def test_reports_on_unusual_graphs(run, rng, command, shape, varying):
    arrays = {
        "g": varying * rng.random(shape),
        "y": np.arange(20) % 2,
        "a": varying * rng.random(shape[:2]),
    }
    status, _, errors = run(
        f"{command} g.npy --node-attributes a.npy --matcher identity --out o", **arrays
    )
    assert (status, errors) == (0, "")
    assert " nan" not in Path("o/report.html").read_text(encoding="utf-8")


def test_one_new_graph_is_read_as_the_models_were(run, result, rng):
    graphs = rng.poisson(50, (20, 6, 6))
    np.save("g.npy", graphs)
    np.save("one.npy", graphs[0])
    pd.DataFrame(
        [(i, j, graphs[0, i, j]) for i, j in np.ndindex(6, 6)],
        columns=["source", "target", "weight"],
    ).to_csv("one.csv", index=False)
    expected = gm.ConformalSet().fit(np.log1p(graphs)).pvalue(np.log1p(graphs[:1])).tolist()
    assert result("conformal g.npy --log1p --new one.csv --out o")["pvalue"] == expected
    assert result("predict o/model.gm one.npy")["pvalue"] == expected
