import json
from pathlib import Path

import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
import truths
from numpy.testing import assert_allclose


def result(run, command, **arrays):
    status, output, errors = run(f"{command} --json", **arrays)
    assert status == 0, errors
    return json.loads(output)


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ("kernel --length-scale 0.5", gm.GaussianProcessRegression(length_scale=0.5)),
        ("neural --hidden 8 --max-epochs 9", gm.NeuralRegression(hidden=8, max_epochs=9)),
        ("logistic", gm.BinaryRegression()),
        ("poisson --ridge 3", gm.CountRegression(ridge=3)),
        ("presence --cost 2", gm.PresenceRegression(cost=2)),
    ],
)
def test_regressions(run, options, model):
    truth = truths.binary(0, k=24, n=5)
    model.fit(truth.covariates, truth.graphs)
    found = result(
        run,
        f"regress g.npy --covariates x.npy --model {options} --cv 2 --out o",
        g=truth.graphs,
        x=truth.covariates,
    )
    assert found["loss"] == model.loss_
    assert found["cross_validation"]["loss"] > 0
    assert Path("o/report.html").read_text(encoding="utf-8").count("<img") >= 3
    assert_allclose(
        result(run, "predict o/model.gm --at x0=0,1 --out p")["predictions"], model.predict([0, 1])
    )
    box = gm.ConformalSet(model).fit(truth.covariates, truth.graphs)
    assert (
        result(run, f"conformal g.npy --covariates x.npy --model {options} --out c")["threshold"]
        == box.threshold_
    )
    assert result(run, "predict c/model.gm g.npy --covariates x.npy")["contains"].count(True) >= 20


@pytest.mark.parametrize(
    ("name", "model"), [("binary", gm.BinaryMean()), ("presence", gm.PresenceMean())]
)
def test_means(run, name, model):
    graphs = truths.binary(0, k=24, n=5).graphs
    assert_allclose(
        result(run, f"mean g.npy --model {name} --out o", g=graphs)["mean"], model.fit(graphs).mean_
    )
    assert_allclose(result(run, "predict o/model.gm g.npy")["aligned"], model.transform(graphs))
    box = gm.ConformalSet(model).fit(graphs)
    assert_allclose(result(run, f"conformal g.npy --model {name} --out c")["upper"], box.upper_)
    assert_allclose(pd.read_csv("c/bounds.csv")["upper"], box.upper_.ravel())


def test_forecast(run):
    series = truths.series(0, k=20, n=5)
    found = result(
        run, "regress g.npy --model forecast --lag 3 --lag 1 --steps 2 --out o", g=series
    )
    expected = gm.GraphForecaster([1, 3]).fit(series).forecast(4)
    assert_allclose(found["forecasts"], expected[:2])
    assert found["rolling"]["loss"] == gm.rolling_forecast(series, horizon=2, lags=[1, 3]).loss
    assert_allclose(result(run, "predict o/model.gm --steps 4 --out p")["forecasts"], expected)


def test_graphs_on_graphs(run):
    truth = truths.pairs(0, k=10, n=5)
    result(
        run,
        "regress b.npy --model equivariant --inputs a.npy --out o",
        a=truth.covariates,
        b=truth.graphs,
    )
    expected = (
        gm.EquivariantRegression().fit(truth.covariates, truth.graphs).predict(truth.covariates)
    )
    assert_allclose(result(run, "predict o/model.gm a.npy --out p")["predictions"], expected)
    assert_allclose(pd.read_csv("p/predictions.csv")["value"], expected.ravel())


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("regress g.npy --covariates x.npy --noise 1", "--noise does not go with the linear model"),
        (
            "regress g.npy --covariates x.npy --model kernel --bootstrap 9",
            "--bootstrap does not go",
        ),
        ("regress g.npy --covariates x.npy --model logistic", "are 0 or 1"),
        ("regress g.npy --covariates x.npy --model forecast", "takes no covariates"),
        ("regress g.npy --model equivariant", "needs --inputs"),
        ("conformal g.npy --covariates x.npy --model binary", "choose among linear"),
    ],
)
def test_mistakes_are_named(run, rng, command, message):
    status, _, errors = run(command, g=rng.random((8, 3, 3)), x=np.arange(8))
    assert status != 0
    assert message in errors
