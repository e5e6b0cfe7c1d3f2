import graphmetry as gm
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from support import aligned, shuffled

PHASES = ["before", "during", "after"]


@pytest.fixture
def table(rng):
    return pd.DataFrame({"day": rng.normal(size=12), "phase": PHASES * 4})


@pytest.fixture
def graphs(rng):
    return rng.random((12, 4, 4))


@pytest.mark.parametrize("ridge", [0, 7.0])
@pytest.mark.parametrize("matcher", ["identity", "auto"])
def test_agrees_with_scikit_learn_under_its_permutations(rng, ridge, matcher):
    x, weights = rng.normal(5, [1, 100, 0.01, 1, 1], (40, 5)), rng.random(40)
    graphs = rng.normal(size=(40, 5, 5, 2))
    model = gm.GraphRegression(ridge=ridge, matcher=matcher).fit(x, graphs, weights)
    flat = aligned(graphs, model.permutations_).reshape(40, -1)
    peer = Ridge(alpha=ridge, solver="svd").fit(x, flat, weights)
    np.testing.assert_allclose(model.coef_.reshape(5, -1), peer.coef_.T, atol=1e-8)
    np.testing.assert_allclose(model.predict(x).reshape(40, -1), peer.predict(x), atol=1e-8)
    assert model.loss_ == pytest.approx(
        np.average(((flat - peer.predict(x)) ** 2).sum(1), weights=weights)
    )
    assert model.r2_ == pytest.approx(1 - model.loss_ / model.variance_)


def test_categories_give_the_means_of_their_groups(table, graphs):
    phases = pd.DataFrame({"phase": pd.Categorical(table["phase"], [*PHASES, "never"])})
    model = gm.GraphRegression(matcher="identity").fit(phases, graphs)
    assert model.coef_names_ == ["phase[during]", "phase[after]"]
    assert model.baselines_ == {"phase": "before"}
    means = graphs.reshape(4, 3, 4, 4).mean(axis=0)
    np.testing.assert_allclose(model.predict({"phase": PHASES}), means)
    np.testing.assert_allclose(model.coef_, means[1:] - means[0])
    assert model.score(phases, graphs) == pytest.approx(model.r2_)
    with pytest.raises(ValueError, match="'never', not one of the levels"):
        model.predict(["never"])


def test_effect_of_a_category_is_recovered_from_shuffled_graphs(rng):
    base = rng.exponential(3, (9, 9))
    effects = {"a": 0, "b": rng.normal(0, 0.7, (9, 9))}
    groups = ["a", "b"] * 20
    graphs = [base + effects[group] + rng.normal(0, 0.05, (9, 9)) for group in groups]
    model = gm.GraphRegression().fit(groups, graphs[:1] + [shuffled(g, rng) for g in graphs[1:]])
    np.testing.assert_allclose(model.coef_[0], effects["b"], atol=0.07)


@pytest.mark.parametrize(
    "form",
    [
        lambda table: table.to_dict("list"),
        lambda table: table.to_numpy().tolist(),
        lambda table: table.to_numpy(),
        lambda table: table.to_records(index=False),
        lambda table: table.convert_dtypes(),
        lambda table: table.set_axis(range(50, 62)),
    ],
)
def test_form_of_the_table_does_not_matter(table, graphs, form):
    expected = gm.GraphRegression().fit(table, graphs)
    model = gm.GraphRegression().fit(form(table), graphs)
    assert np.array_equal(model.coef_, expected.coef_)
    assert np.array_equal(model.predict(form(table)), expected.predict(table[["phase", "day"]]))


def test_numbers_can_be_named_as_categories(graphs):
    codes = [10, 2, 3] * 4
    for declared in (pd.Categorical, pd.CategoricalIndex):
        assert gm.GraphRegression().fit(declared(codes), graphs).coef_names_ == ["x0[3]", "x0[10]"]
    masked = gm.GraphRegression(categorical=[False, True]).fit({"t": range(12), "c": codes}, graphs)
    assert masked.coef_names_ == ["t", "c[3]", "c[10]"]
    for categorical in ([0], "x0", np.int64(0)):
        model = gm.GraphRegression(categorical=categorical).fit(codes, graphs)
        assert model.coef_names_ == ["x0[3]", "x0[10]"]


def test_rows_follow_the_names_of_the_graphs(table, graphs):
    names = [f"match {i}" for i in range(12)]
    population = gm.Population(graphs, names=names)
    expected = gm.GraphRegression().fit(table, graphs).coef_
    table.index = names
    assert np.array_equal(gm.GraphRegression().fit(table[::-1], population).coef_, expected)
    with pytest.raises(ValueError, match="no row for graph 'match 0'"):
        gm.GraphRegression().fit(table[1:], population)


@pytest.mark.parametrize(("nodes", "effect"), [(10, 1), (10, 3), (30, 1), (30, 3)])
def test_strong_effect_is_recovered(nodes, effect):
    planted = gm.simulate.planted_population(60, nodes, effect=effect, noise=0.1)
    ideal = gm.GraphRegression(matcher="identity").fit(planted.covariate, planted.aligned)
    assert gm.GraphRegression().fit(planted.covariate, planted.graphs).loss_ <= 1.01 * ideal.loss_


def test_rows_are_never_paired_by_a_guess():
    x = np.arange(6.0)
    graphs = x[:, None, None] * np.ones((6, 2, 2))

    def slope(covariates, names=None):
        return gm.GraphRegression().fit(covariates, gm.Population(graphs, names=names)).coef_.mean()

    letters = pd.Series(x, list("abcdef"))
    assert slope({"x": letters[::-1]}, "abcdef") == pytest.approx(1)
    assert slope(pd.Series(x, [9, 4, 7, 1, 0, 3]), "abcdef") == pytest.approx(1)
    assert slope(pd.Series(x).rename_axis("id"), [5, 4, 3, 2, 1, 0]) == pytest.approx(-1)
    with pytest.raises(ValueError, match="may count rows or hold the graphs' names"):
        slope(pd.Series(x), [5, 4, 3, 2, 1, 0])
    with pytest.raises(ValueError, match="no row for graph 'a'"):
        slope(pd.Series(x, pd.date_range("2020", periods=6)), "abcdef")
    with pytest.raises(ValueError, match="different orders"):
        slope({"x": letters, "y": letters[::-1] ** 2})


def test_node_attributes_are_regressed_too(rng):
    x = np.arange(6.0)
    graphs = [nx.path_graph(3) for _ in x]
    for graph, value in zip(graphs, x, strict=True):
        nx.set_node_attributes(graph, {0: value, 1: 0, 2: 50}, "age")
    model = gm.GraphRegression().fit(x, gm.Population(graphs, node_attributes="age"))
    np.testing.assert_allclose(model.predict_nodes(10), [[[10], [0], [50]]], atol=1e-9)


def test_undirected_graphs_get_exactly_symmetric_predictions(rng):
    graphs = rng.random((30, 7, 7))
    x = rng.normal(size=(30, 9))
    predictions = gm.GraphRegression().fit(x, graphs + graphs.transpose(0, 2, 1)).predict(x)
    assert np.array_equal(predictions, predictions.transpose(0, 2, 1))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t[:5], "the covariates have 5 rows, but there are 12 graphs"),
        (lambda t: t.assign(day=t["day"].mask(t.index == 3)), 'covariate "day" of graph 3 is NaN'),
        (
            lambda t: t.convert_dtypes().assign(n=pd.array([None, *range(11)])),
            '"n" of graph 0 is NaN',
        ),
        (lambda t: t.assign(phase=t["phase"].mask(t.index == 4)), '"phase" of graph 4 is missing'),
        (lambda t: t.assign(hour=24 * t["day"]), '"hour" is a linear combination of "day" and'),
        (lambda t: t.assign(closed=t["phase"] == "during"), r'combination of "phase\[during\]"'),
        (lambda t: t.assign(year=2020), 'rank-deficient: covariate "year" is constant'),
        (lambda t: t.assign(phase="before"), "rank-deficient.*one level"),
        (lambda t: t.assign(id=list("abcdefghijkl")), "rank-deficient: it has 15 terms"),
        (lambda t: t.assign(day=t["day"].astype(str)), "numbers as text"),
        (lambda t: t.assign(day=[1.5] * 11 + ["x"]), "beside text such as 'x'"),
        (lambda t: t.assign(day=pd.date_range("2020", periods=12)), "holds times"),
        (lambda t: t[["day", "day"]], "same name"),
        (lambda t: t.assign(day=[[1]] * 12), "not one value"),
        (
            lambda t: t.assign(day=pd.Categorical([pd.NaT, *pd.date_range("2020", periods=11)])),
            "missing",
        ),
        (lambda t: t[[]], "no covariates"),
        (lambda t: np.ones((12, 2, 2)), "one row for each graph"),
    ],
)
def test_bad_covariates_are_named(table, graphs, change, message):
    with pytest.raises(ValueError, match=message):
        gm.GraphRegression().fit(change(table), graphs)


def test_football_on_goals(football, goals):
    models = [gm.GraphRegression(random_state=seed).fit(goals, football) for seed in range(10)]
    assert np.median([model.loss_ for model in models]) <= 965
    for seed, model in enumerate(models):
        assert model.coef_.sum() == pytest.approx(7.41958, abs=1e-5)
        assert (
            model.loss_
            <= gm.FrechetMean(random_state=seed).fit(football).variance_
            == model.variance_
        )
