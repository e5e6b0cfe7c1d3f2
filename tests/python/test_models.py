import datetime
import json
import zipfile
from pathlib import Path

import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

SAVED = Path(__file__).with_name("saved")


@pytest.fixture
def again(tmp_path):
    def save_and_load(model):
        gm.save(model, tmp_path / "m.gm")
        return gm.load(tmp_path / "m.gm")

    return save_and_load


@pytest.fixture
def population(rng):
    names = [pd.Timestamp("2020-01-01"), datetime.date(2020, 1, 2), ("a", 1), 7, "7x", 2.5]
    return gm.Population(
        rng.random((6, 3, 3, 2)),
        names=names,
        node_names=["é", "NA", 3],
        roles=[0, 0, 1],
        node_attributes=rng.random((6, 3)),
    )


def assert_same(first, second):
    assert type(first) is type(second)
    np.testing.assert_equal(vars(first), vars(second))


@pytest.mark.parametrize("seed", [2**63, None])
def test_estimators_predict_the_same_bits(again, population, seed):
    covariates = {"x": np.arange(6) / 7, 1: ["a", "b"] * 3}
    model = gm.GraphRegression(ridge=0.1, random_state=seed).fit(covariates, population)
    assert_same(again(model), model)
    assert again(model).predict(covariates).tobytes() == model.predict(covariates).tobytes()
    mean = gm.FrechetMean().fit(population)
    assert_array_equal(again(mean).transform(population), mean.transform(population))


@pytest.mark.filterwarnings("ignore:fewer than about 5 graphs")
def test_statistics_of_populations(again, population):
    x, groups = np.arange(6) / 7, list("aabbab")
    for model in (gm.GeodesicPCA(), gm.GraphKMeans(2), gm.NearestMeanClassifier()):
        assert_same(again(model.fit(population, groups)), model)
        assert again(model).score(population, groups) == model.score(population, groups)
    box = gm.ConformalSet(gm.GraphRegression(ridge=1), alpha=0.4).fit(x, population)
    assert again(box).estimator.ridge == 1
    assert_array_equal(again(box).pvalue(x, population), box.pvalue(x, population))
    assert_array_equal(again(box).bounds(x), box.bounds(x))
    for result in (
        gm.group_test(population, pd.cut(x, 2)),
        gm.bootstrap(gm.FrechetMean(), population, n_resamples=3),
        gm.cross_validate(gm.GraphRegression(), x, population),
    ):
        assert_same(again(result), result)


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState])
def test_a_random_generator_goes_on_where_it_was(again, population, make):
    model = gm.FrechetMean(random_state=make(1)).fit(population)
    assert again(model).random_state.random() == model.random_state.random()


def test_signal_models(again, rng):
    graph = gm.Graph(gm.simulate.sensor(60), "normalized", node_names=[f"s{k}" for k in range(60)])
    x = rng.normal(size=60)
    for response in (
        gm.filters.bank([gm.filters.band(1), gm.filters.meyer(graph)]),
        gm.estimate_psd(graph, x),
    ):
        assert_array_equal(
            gm.apply_filter(again(graph), again(response), x), gm.apply_filter(graph, response, x)
        )
    pyramid = gm.Pyramid(graph)
    coefficients = pyramid.analyze(x)
    assert_array_equal(
        again(pyramid).synthesize(again(coefficients)), pyramid.synthesize(coefficients)
    )
    table = pd.DataFrame(
        np.where(rng.random((9, 60)) < 0.2, np.nan, x),
        pd.date_range("2020", periods=9),
        graph.node_names,
    )
    filled = gm.impute(graph, table)
    pd.testing.assert_frame_equal(again(filled).std, filled.std, check_freq=False)
    spread = gm.spread_labels(graph, {"s0": "a", "s1": "b"})
    pd.testing.assert_series_equal(again(spread).labels, spread.labels)


def test_what_cannot_be_saved_is_refused_and_spoils_nothing(again, tmp_path):
    def my_response(eigenvalues):
        return eigenvalues

    again(gm.filters.heat(1))
    with pytest.raises(ValueError, match="function my_response"):
        again(gm.filters.bank([my_response]))
    with pytest.raises(NotFittedError):
        again(gm.FrechetMean())
    with pytest.raises(ValueError, match="a dict cannot be saved"):
        again({})
    assert [path.name for path in tmp_path.iterdir()] == ["m.gm"]
    assert gm.load(tmp_path / "m.gm")(0) == 1


def test_a_damaged_file_is_never_a_wrong_model(tmp_path):
    content = (SAVED / "1/regression.gm").read_bytes()
    expected = gm.load(SAVED / "1/regression.gm")
    for place in range(0, len(content), 37):
        (tmp_path / "m.gm").write_bytes(content[:place])
        with pytest.raises(ValueError, match=r"m.gm cannot be read as a saved model"):
            gm.load(tmp_path / "m.gm")
        (tmp_path / "m.gm").write_bytes(
            content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]
        )
        try:
            loaded = gm.load(tmp_path / "m.gm")
        except ValueError:
            continue
        assert_same(loaded, expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"version": 2}, "format version 2.*upgrade"),
        ({"version": 1, "content": {"model": ["Later", {}]}}, "Later, which needs a newer"),
        (
            {
                "version": 1,
                "content": {
                    "model": [
                        "Filter",
                        {"kind": "__init__", "arguments": {"tuple": []}, "is_bank": False},
                    ]
                },
            },
            "no filter",
        ),
    ],
)
def test_a_newer_file_says_so(content, message, tmp_path):
    with zipfile.ZipFile(tmp_path / "m.gm", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": "graphmetry", **content}))
    with pytest.raises(ValueError, match=message):
        gm.load(tmp_path / "m.gm")


def test_files_of_format_1():
    """They are never written anew. The values follow from the tiny inputs of their fits."""
    model = {path.stem: gm.load(path) for path in (SAVED / "1").iterdir()}
    assert_allclose(model["regression"].predict({"dose": [4], "sex": ["m"]})[0], [[0, 19], [19, 0]])
    assert (model["mean"].mean_[0, 1], model["mean"].graph_names_) == (8, list("abcd"))
    edge = np.array([[0, 1], [1, 0]])
    assert_allclose(model["components"].transform([13 * edge]), [[10 * 2**0.5]])
    assert_allclose(model["clusters"].cluster_centers_[:, 0, 1], [1, 5])
    assert list(model["classifier"].predict([2 * edge, 4 * edge])) == ["low", "high"]
    assert list(model["conformal"].contains([edge, 99 * edge])) == [True, False]
    assert model["test"].pvalue == pytest.approx(2 / 6)
    assert model["bootstrap"].estimate[0, 0, 1] == 3
    assert model["validation"].loss == pytest.approx(2 * (4 / 3) ** 2 * 5)
    assert list(model["communities"].labels_) == [0, 0, 1, 1]
    assert list(model["sensors"].nodes) == [1]
    pairs, line = np.kron(np.eye(2), edge), [[0], [1], [2], [10], [11], [12]]
    assert list(model["node_classifier"].predict(pairs, [0, 0, 1, 1])) == list("aabb")
    assert_allclose(model["node_regressor"].predict(pairs, [0, 0, 1, 1]), [2, 2, 6, 6], atol=0.01)
    assert list(model["graph_classifier"].predict([edge, 5 * edge])) == ["low", "high"]
    assert_allclose(model["graph_regressor"].predict([edge, 5 * edge]), [1, 5], atol=0.05)
    assert_allclose(abs(model["learned_features"].transform(line)), 1, atol=0.3)
    features = model["kernel_features"].transform(line)
    assert features[0] @ features[1] == pytest.approx(np.exp(-0.5), abs=1e-6)
    assert_allclose(model["kernel_filter"].predict([[1], [11]]), [3, 7], atol=1e-6)
    assert list(model["kernel_clusters"].predict([[1], [11]])) == [0, 1]
    assert list(model["kernel_classifier"].predict([[1], [11]])) == ["a", "b"]
    for name, expected in {"process": 4, "network": 4, "counts": 4, "logistic": 0.5}.items():
        assert model[name].predict([3.5])[0, 0, 1] == pytest.approx(expected, rel=0.2)
    assert model["vote"].probabilities_[0, 1] == pytest.approx(2 / 3)
    assert_allclose(model["presence_mean"].presence_, [1, 0.5])
    assert_allclose(model["presence"].predict([3], given_presence=True)[0], 2 * edge, atol=1e-6)
    assert_allclose(model["forecaster"].forecast(2)[:, 0, 1], [1, 5])
    assert model["rolling"].last_loss == pytest.approx(32)
    assert_allclose(model["equivariant"].predict([7 * edge])[0], 14 * edge, atol=1e-3)
    assert model["match"].distance == pytest.approx(8**0.5)
    assert model["graph"].effective_resistance("a", "c") == pytest.approx(1)
    assert_allclose(model["pyramid"].synthesize(model["coefficients"]), [1, 2, 4])
    assert_allclose(model["bank"](0), [1, 0, 1, 0])
    assert model["density"](model["density"].eigenvalues).min() > 0
    assert model["imputed"].values.loc["2020-01-02", "b"] == pytest.approx(2)
    assert_allclose([model["denoised"].values, model["wiener"].values], [[1, 2, 4]] * 2)
    assert model["labels"].labels.to_dict() == dict.fromkeys("abc", "x")
