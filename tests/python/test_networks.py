import pickle

import graphmetry as gm
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import make_circles
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

LAYERS = ["dense", "gcn", "cheb", "mpnn"]
POOL = {"sum": np.sum, "mean": np.mean, "max": np.max}


def weighted(rng, n, directed=False):
    weights = rng.exponential(size=(n, n)) * (rng.random((n, n)) < 2.5 / n)
    return weights if directed else np.triu(weights) + np.triu(weights, 1).T


def blocks(seed, size=100):
    graph, truth = gm.simulate.block_model([size] * 3, 8 / size, 0.5 / size, random_state=seed)
    return graph, np.eye(3)[truth] + np.random.default_rng(seed).normal(size=(3 * size, 3)), truth


def by_definition(model, weights, features):
    """The outputs before a softmax or the targets' unit, by dense algebra."""
    scaling, left = model.network_["scaling"], iter(model.weights_)
    x, a = (features - scaling["centres"]) * scaling["scales"], weights * scaling["edge_scales"][0]

    def normalised(matrix):
        roots = np.sqrt(np.maximum(abs(matrix).sum(1), 1e-300))
        return matrix / roots / roots[:, None]

    def layer(x):
        if model.layer == "mpnn":
            p, q, u, r, b, v = (next(left) for _ in range(6))
            edges = np.stack([a.T, a][: len(r)], axis=2) @ r
            messages = np.maximum((x @ p)[:, None] + x @ q + edges + b, 0)
            heard = [
                own[linked] for own, linked in zip(messages, (a != 0) | (a.T != 0), strict=True)
            ]
            pooled = [POOL[model.aggregation](own, 0) if len(own) else 0 * b[0] for own in heard]
            return x @ u + np.array(pooled) @ v / (
                scaling["neighbors"] if model.aggregation == "sum" else 1
            )
        if model.layer == "cheb":
            values, vectors = np.linalg.eigh(-normalised(a))
            gains = np.polynomial.chebyshev.chebvander(values, model.order).T
            return sum(vectors * gain @ vectors.T @ x @ next(left) for gain in gains)
        return (normalised(a + np.eye(len(a))) @ x if model.layer == "gcn" else x) @ next(left)

    for _ in model.hidden:
        x = np.maximum(layer(x) + next(left), 0)
    if not hasattr(model, "readout"):
        return layer(x) + next(left)
    x = POOL[model.readout](x, 0) / (scaling["nodes"] if model.readout == "sum" else 1)
    return np.maximum(x @ next(left) + next(left), 0) @ next(left) + next(left)


@pytest.mark.parametrize(
    "options",
    [{"layer": layer} for layer in LAYERS]
    + [
        {"layer": "cheb", "order": 5},
        {"layer": "mpnn", "aggregation": "mean"},
        {"layer": "mpnn", "aggregation": "max"},
    ],
)
def test_layers_follow_their_definitions_on_a_new_graph(options, rng):
    directed = "aggregation" in options
    model = gm.NodeRegressor(**options, hidden=(7, 20), max_epochs=5)
    targets = rng.normal(3, 2, size=(30, 2))
    model.fit(weighted(rng, 30, directed), rng.normal(size=(30, 4)), targets)
    weights, features = weighted(rng, 25, directed), rng.normal(size=(25, 4))
    expected = by_definition(model, weights, features) * targets.std(0) + targets.mean(0)
    assert_allclose(model.predict(weights, features), expected, rtol=1e-4, atol=1e-4)
    p = rng.permutation(25)
    assert_allclose(model.predict(weights[p][:, p], features[p]), expected[p], rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("layer", LAYERS)
@pytest.mark.parametrize("readout", POOL)
def test_a_graph_s_output_depends_on_neither_its_order_nor_its_company(layer, readout, rng):
    edges = [
        weighted(rng, n) * unit for n, unit in zip([1, 2, 9, 14, 5, 6], [1, 10] * 3, strict=True)
    ]
    features = [rng.normal(size=(len(graph), 2)) for graph in edges]
    graphs = gm.Population(edges, node_attributes=features)
    model = gm.GraphClassifier(layer, readout=readout, max_epochs=3).fit(graphs, list("abcabc"))
    chances = model.predict_proba(graphs)
    for graph, rows, expected in zip(edges, features, chances, strict=True):
        scores, p = np.exp(by_definition(model, graph, rows)[0]), rng.permutation(len(graph))
        assert_allclose(expected, scores / scores.sum(), atol=1e-5)
        alone = gm.Population([graph[p][:, p]], node_attributes=[rows[p]])
        assert_allclose(model.predict_proba(alone)[0], expected, atol=1e-5)


@pytest.mark.parametrize("layer", LAYERS)
def test_training_sees_what_prediction_sees(layer, rng):
    """Training leaves out the nodes that no label reaches."""
    graph, features = gm.simulate.ring(200), rng.normal(size=(200, 3))
    labels = np.full(200, -1)
    labels[[3, 50, 120]] = [0, 1, 1]
    model = gm.NodeClassifier(layer, hidden=(6, 5), dropout=0, learning_rate=1e-12, max_epochs=1)
    chances = model.fit(graph, features, labels).predict_proba(graph, features)
    assert model.loss_history_[0] == pytest.approx(
        -np.log(chances[[3, 50, 120], [0, 1, 1]]).mean(), rel=1e-5
    )


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_edges_help_on_a_graph_that_training_never_saw(layer):
    graph, features, truth = blocks(0)
    scores = [
        gm.NodeClassifier(kind).fit(graph, features, truth).score(*blocks(1))
        for kind in (layer, "dense")
    ]
    assert scores[0] > 0.9 > 0.75 > scores[1]


def test_a_regressor_learns_a_node_s_own_and_its_neighbours_part(rng):
    graph, features = gm.simulate.sensor(1500), rng.normal(size=(1500, 2))
    truth = 1e6 + 1e3 * (np.abs(features[:, 0]) + graph.weights @ features[:, 1] / graph.degrees)
    known = np.where(np.arange(1500) % 2, truth, np.nan)
    assert gm.NodeRegressor().fit(graph, features, known).score(graph, features, truth) > 0.9


@pytest.mark.parametrize("directed", [False, True])
def test_features_of_edges(directed, rng):
    graph = gm.Graph(1.0 * (weighted(rng, 200, directed) > 0))
    tolls = rng.normal(size=graph.n_edges)
    sources, targets = graph.edges.T
    truth = np.bincount(targets, tolls, 200) + (not directed) * np.bincount(
        sources, tolls * (sources != targets), 200
    )
    model = gm.NodeRegressor("mpnn").fit(graph, None, truth, edge_features=tolls)
    assert model.score(graph, None, truth, edge_features=tolls) > 0.98


def test_graph_models_learn_from_degrees_layers_and_roles(rng):
    chances = rng.uniform(0.1, 0.6, 80)
    graphs = [nx.gnp_random_graph(12, p, seed=k) for k, p in enumerate(chances)]
    edges = np.array([graph.number_of_edges() for graph in graphs])
    assert gm.GraphRegressor().fit(graphs[:60], edges[:60]).score(graphs[60:], edges[60:]) > 0.95

    kinds = np.arange(40) % 2
    path = nx.to_numpy_array(nx.path_graph(3))
    layered = gm.Population([path[..., None] * np.eye(2)[kind] for kind in kinds])
    with_roles = gm.Population([path] * 40, roles=[["xy"[kind], "x", "x"] for kind in kinds])
    for population in (layered, with_roles):
        assert (
            cross_val_score(
                gm.GraphClassifier(max_epochs=40), population, 2 * kinds - 1, cv=2
            ).min()
            == 1
        )
    with pytest.raises(ValueError, match="not trained on the role 'z'"):
        gm.GraphClassifier(max_epochs=1).fit(with_roles, kinds).predict(
            gm.Population([path], roles=list("xyz"))
        )


@pytest.mark.parametrize("layer", LAYERS)
def test_threads_formats_and_units_do_not_matter(layer, rng):
    graph, _, truth = blocks(0, 1500)
    words = 1.0 * (rng.random((4500, 200)) < 0.05)
    model = gm.NodeClassifier(layer, max_epochs=3)
    expected = model.fit(graph, words, truth).predict_proba(graph, words)
    gm.set_num_threads(1)
    for weights, features in [
        (graph, scipy.sparse.coo_array(words.astype(bool))),
        (graph.weights * 2.0**70, words * 2.0 ** rng.integers(-99, 99, 200)),
    ]:
        assert_array_equal(
            model.fit(weights, features, truth).predict_proba(weights, features), expected
        )


def test_batches_of_graphs_do_not_depend_on_threads(rng):
    graphs, values = [weighted(rng, 30) for _ in range(70)], rng.normal(size=70)
    model = gm.GraphRegressor(max_epochs=2, dropout=0.3, validation_fraction=0.3)
    expected = model.fit(graphs, values).predict(graphs)
    gm.set_num_threads(1)
    assert_array_equal(model.fit(graphs, values).predict(graphs), expected)


def test_a_full_column_among_sparse_ones_is_centred(rng):
    year = rng.integers(2000, 2020, 400)
    features, graph = np.c_[np.eye(50)[rng.integers(50, size=400)], year], np.zeros((400, 400))
    assert (
        gm.NodeClassifier().fit(graph, features, year > 2009).score(graph, features, year > 2009)
        > 0.9
    )


def test_early_stopping_keeps_the_best_weights(rng):
    graph, features, labels = (
        gm.simulate.ring(90),
        rng.normal(size=(90, 20)),
        rng.integers(3, size=90),
    )
    model = gm.NodeClassifier(patience=7).fit(graph, features, labels, validation=range(30))
    assert len(model.loss_history_) == model.best_epoch_ + 7
    chances = model.predict_proba(graph, features)[range(30), labels[:30]]
    assert -np.log(chances).mean() == pytest.approx(model.validation_history_.min(), rel=1e-5)
    labels[:30] = -1
    blind = gm.NodeClassifier(max_epochs=model.best_epoch_).fit(graph, features, labels)
    assert_array_equal(blind.predict_proba(graph, features), model.predict_proba(graph, features))


def test_names_of_nodes_features_and_classes(rng):
    graph, features, truth = blocks(0, 20)
    names = [f"n{k}" for k in range(60)]
    graph, table = gm.Graph(graph, node_names=names), pd.DataFrame(features, names, list("abc"))
    known = {names[k]: "xyz"[truth[k]] for k in range(0, 60, 2)}
    model = gm.NodeClassifier().fit(graph, table[::-1], known)
    chances = model.predict_proba(graph, table[["c", "a", "b"]][::-1])
    assert (list(chances), list(chances.index)) == (list("xyz"), names[::-1])
    assert_array_equal(chances.loc[names], model.predict_proba(graph, features))
    assert model.predict(graph, table)["n0"] == "xyz"[truth[0]]
    with pytest.raises(ValueError, match="give the labels that index too"):
        model.fit(graph, table[::-1], truth)
    with pytest.raises(ValueError, match="node 'n0' lacks a feature"):
        model.fit(graph, table[1:], known)


def test_they_work_with_scikit_learn_and_are_saved(tmp_path, rng):
    graphs = np.array([weighted(rng, 6) * (1 + 4 * (k % 2)) for k in range(40)])
    search = GridSearchCV(gm.GraphClassifier(max_epochs=20), {"learning_rate": [1e-9, 0.01]}, cv=2)
    model = search.fit(graphs, np.arange(40) % 2).best_estimator_
    assert model.learning_rate == 0.01
    gm.save(model, tmp_path / "m.gm")
    for copy in (
        gm.load(tmp_path / "m.gm"),
        pickle.loads(pickle.dumps(model)),
        clone(model).fit(graphs, np.arange(40) % 2),
    ):
        assert_array_equal(copy.predict_proba(graphs), model.predict_proba(graphs))


def test_learned_features_make_rings_linear_and_are_white():
    (points, rings), new = (
        make_circles(600, noise=0.05, factor=0.5, random_state=k) for k in (0, 1)
    )
    assert (
        make_pipeline(gm.LearnedFeatures(), LogisticRegression()).fit(points, rings).score(*new)
        > 0.98
    )
    found = gm.LearnedFeatures(3).fit_transform(points, rings)
    assert_allclose(found.T @ found / 600, np.eye(3), atol=1e-2)
    assert_allclose(found.mean(axis=0), 0, atol=1e-2)


PATH, X, Y = gm.simulate.path(4), np.eye(4), [0, 1, -1, -1]


@pytest.mark.parametrize(
    ("options", "arguments", "message"),
    [
        ({}, (PATH, X[:3], Y), "4 nodes, but there are features for 3"),
        ({}, (PATH, X, Y[:3]), "4 nodes, but labels for 3"),
        ({}, (PATH, X * [1, np.nan, 1, 1], Y), "feature 1 of row 0 is"),
        ({}, (PATH, X, [1, -1, 1, -1]), "one class.*-1 means unknown"),
        ({}, (PATH, X, [0.5, 1, 2, 3]), "continuous"),
        ({}, (np.eye(4, k=1), X, Y), 'only the layer "mpnn"'),
        ({"layer": "gat"}, (PATH, X, Y), "layer must be one of"),
        ({"hidden": 0}, (PATH, X, Y), "1 to 4096 units"),
        ({"hidden": [2.5]}, (PATH, X, Y), "hidden must be a whole number"),
        ({"dropout": 1}, (PATH, X, Y), "dropout must be"),
        ({"validation_fraction": 0.1}, (PATH, X, Y), "leaves none to validate on"),
        ({"learning_rate": 1e30}, (PATH, X, Y), "overflowed"),
    ],
)
def test_bad_input(options, arguments, message):
    with pytest.raises(ValueError, match=message):
        gm.NodeClassifier(**options).fit(*arguments)


def test_new_data_must_be_like_the_old():
    model = gm.NodeClassifier("mpnn", max_epochs=1).fit(PATH, X, Y)
    for graph, features, message in [
        (PATH, X[:, :3], "trained on 4 features; got 3"),
        (PATH, None, "trained with features"),
        (np.eye(4, k=1), X, "trained on undirected"),
        (PATH, 1e200 * X, "overflows"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(graph, features)


@pytest.mark.parametrize(("layer", "least"), [("gcn", 0.81), ("cheb", 0.805)])
def test_cora(data, layer, least):
    labels, split = (
        pd.read_csv(data / f"cora/{name}.csv").iloc[:, 1].to_numpy() for name in ("labels", "split")
    )
    given = (
        gm.read_graph(data / "cora/edges.csv"),
        scipy.io.mmread(data / "cora/features.mtx", spmatrix=False),
    )
    known, tested = (np.where(split == part, labels, -1) for part in ("train", "test"))
    scores = [
        gm.NodeClassifier(layer, random_state=k).fit(*given, known).score(*given, tested)
        for k in range(4)
    ]
    assert np.mean(scores) > least
