import inspect
import json
import pickle
from pathlib import Path

import graphmetry as gm
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import scipy.sparse
import sklearn.cluster
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

METHODS = ["auto", "exact", "compressive", "published"]


def cliques(*sizes):
    return scipy.linalg.block_diag(*(1 - np.eye(size) for size in sizes))


def labels_of(graph, k, **options):
    return gm.SpectralClustering(k, **options).fit_predict(graph).tolist()


@pytest.mark.parametrize("method", METHODS[:3])
def test_two_triangles_and_a_weak_bridge(method):
    weights = cliques(3, 3)
    weights[2, 3] = weights[3, 2] = 0.01
    sparse = scipy.sparse.csr_array(weights)
    sparse.indices, sparse.indptr = sparse.indices.astype(np.int64), sparse.indptr.astype(np.int64)
    for given in (sparse, weights + 9 * np.eye(6), gm.Graph(weights * 1e100), nx.Graph(weights)):
        assert labels_of(given, 2, method=method) == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("method", METHODS)
def test_planted_blocks(method):
    graph, truth = gm.simulate.block_model([150] * 20, 0.12, 0.001)
    model = gm.SpectralClustering(20, method=method).fit(graph)
    assert adjusted_rand_score(truth, model.labels_) > (0.6 if method == "published" else 0.99)
    groups, network = (
        [np.flatnonzero(model.labels_ == c).tolist() for c in range(20)],
        graph.to_networkx(),
    )
    assert model.modularity_ == pytest.approx(nx.community.modularity(network, groups))
    assert model.normalized_cut_ == pytest.approx(
        sum(nx.cut_size(network, g) / nx.volume(network, g) for g in groups)
    )
    assert gm.partition_quality(graph, [f"c{c}" for c in model.labels_]) == pytest.approx(
        (model.normalized_cut_, model.modularity_)
    )
    gm.set_num_threads(1)
    assert_array_equal(clone(model).fit_predict(graph.weights * 1024), model.labels_)


@pytest.mark.parametrize("method", ["exact", "compressive"])
def test_unequal_blocks_keep_their_sizes(method):
    sizes = np.array([2700, 200, 100])
    graph, truth = gm.simulate.block_model(sizes, np.diag(14 / sizes) + 0.0004)
    assert adjusted_rand_score(truth, labels_of(graph, 3, method=method)) > 0.98


def test_dangling_chains_do_not_become_clusters():
    graph, truth = gm.simulate.block_model([200, 200], 0.1, 0.02)
    network = graph.to_networkx()
    for chain in range(12):
        nx.add_path(network, [chain, *range(400 + 12 * chain, 412 + 12 * chain)])
    assert (
        adjusted_rand_score(truth, labels_of(network, 2, regularization=0, refine=False)[:400])
        < 0.5
    )
    assert adjusted_rand_score(truth, labels_of(network, 2)[:400]) > 0.95


@pytest.mark.parametrize("method", METHODS)
def test_disconnected_graphs(method):
    assert labels_of(cliques(3, 30, 2), 3, method=method) == [0] * 3 + [1] * 30 + [2] * 2
    assert labels_of(cliques(30, 30, 1), 3, method=method) == [0] * 30 + [1] * 30 + [2]
    assert labels_of(cliques(1, 5, 5, 1), 2, method=method) == [-1, *[0] * 5, *[1] * 5, -1]
    many = np.reshape(labels_of(cliques(*[4] * 9), 3, method=method), (9, 4))
    assert (many == many[:, :1]).all()
    assert list(np.bincount(many[:, 0])) == [3, 3, 3]
    assert labels_of(cliques(1, 1, 1), 3, method=method) == [0, 1, 2]
    assert labels_of(cliques(2, 1), 1, method=method) == [0, 0, 0]
    assert labels_of(cliques(5), 5, method=method) == list(range(5))


def test_a_crumb_does_not_use_up_a_cluster():
    graph, truth = gm.simulate.block_model([200, 200], 0.1, 0.005)
    labels = labels_of(scipy.sparse.block_diag([graph.weights, cliques(2)]), 2)
    assert (adjusted_rand_score(truth, labels[:400]), labels[400:]) == (1, [-1, -1])


@pytest.mark.parametrize("k", [2, 7, 30, 60])
def test_the_number_of_blocks_is_suggested(k):
    graph = gm.simulate.block_model([120] * k, 0.2, 0.01 / k)[0]
    assert gm.suggest_n_clusters(graph) == pytest.approx(k, abs=k // 20)


def test_points():
    moons, truth = make_moons(400, noise=0.05, random_state=0)
    assert adjusted_rand_score(truth, labels_of(moons, 2)) == 1
    blobs, truth = make_blobs([300, 100, 20], centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    piped = make_pipeline(StandardScaler(), gm.SpectralClustering("auto"))
    assert adjusted_rand_score(truth, piped.fit_predict(blobs)) == 1
    digits, truth = load_digits(return_X_y=True)
    assert adjusted_rand_score(truth, labels_of(digits, 10)) > 0.75


@pytest.mark.parametrize(
    "affinity", ["rbf", "nearest_neighbors", "precomputed", "precomputed_nearest_neighbors"]
)
def test_it_stands_in_for_scikit_learn(affinity):
    points, truth = make_blobs(
        90, centers=[[0, 0], [5, 0], [0, 5]], cluster_std=0.5, random_state=0
    )
    data = {
        "precomputed": np.exp(-(((points[:, None] - points) ** 2).sum(axis=2))),
        "precomputed_nearest_neighbors": kneighbors_graph(points, 15, mode="distance"),
    }.get(affinity, points)
    parameters = sklearn.cluster.SpectralClustering(3, affinity=affinity).get_params()
    assert parameters.keys() <= inspect.signature(gm.SpectralClustering).parameters.keys()
    model = pickle.loads(pickle.dumps(gm.SpectralClustering(**parameters).fit(data)))
    assert adjusted_rand_score(truth, model.labels_) == 1
    assert model.affinity_matrix_.shape == (90, 90)


def test_bad_input_is_named():
    for options, message in [
        ({"n_clusters": 7}, "n_clusters must be from 1 to the 6 nodes"),
        ({"n_clusters": "many"}, "n_clusters"),
        ({"n_clusters": 2, "method": "fast"}, "method"),
        ({"n_clusters": 2, "regularization": -1}, "regularization"),
    ]:
        with pytest.raises(ValueError, match=message):
            gm.SpectralClustering(**options).fit(cliques(3, 3))
    with pytest.raises(ValueError, match="symmetrize"):
        labels_of(scipy.sparse.eye_array(4, k=1), 2)
    with pytest.raises(ValueError, match="positive weights"):
        labels_of(-cliques(4), 2)
    with pytest.warns(UserWarning, match="averaged"):
        assert labels_of(np.triu(cliques(2, 2)), 2, affinity="precomputed") == [0, 0, 1, 1]


def test_political_blogs(data):
    network = nx.Graph(nx.read_gml(data / "polblogs/polblogs.gml"))
    labels = np.array(labels_of(network, 2))
    truth = np.array([value for _, value in network.nodes(data="value")])
    assert (labels >= 0).sum() == 1222
    assert adjusted_rand_score(truth[labels >= 0], labels[labels >= 0]) > 0.78


def test_commands(run):
    edges = [(f"{side}{i}", f"{side}{j}") for side in "ab" for i in range(5) for j in range(i)]
    pd.DataFrame([*edges, ("a0", "b0")], columns=["source", "target"]).to_csv("g.csv", index=False)
    assert json.loads(run("cluster g.csv --json --out o")[1])["labels"] == [0] * 5 + [1] * 5
    assert pd.read_csv("o/clusters.csv", index_col=0)["cluster"]["b3"] == 1
    assert gm.load("o/model.gm").graph_.node_names[5] == "b0"
    assert "predicts nothing" in run("predict o/model.gm g.csv")[2]

    Path("there.csv").write_text("node\na1\n")
    Path("barred.csv").write_text("node\nb0\nb1\n")
    placed = run("sensors g.csv -m 1 --existing there.csv --forbidden barred.csv --json --out s")
    assert json.loads(placed[1])["nodes"] == gm.load("s/model.gm").nodes == ["b2"]
    names = [f"{side}{i}" for side in "ab" for i in range(5)]
    pd.DataFrame(np.outer([1, -1, 2], np.arange(10) == 8), columns=names).to_csv(
        "t.csv", index=False
    )
    assert "b3" in json.loads(run("sensors g.csv -m 6 --readings t.csv --json")[1])["nodes"]
    pd.DataFrame(np.ones((3, 10)), ["may", "june", "Total"], names).to_csv(
        "t.csv", index_label="time"
    )
    assert "'Total', which is no time" in run("sensors g.csv -m 2 --readings t.csv")[2]
    drawn = json.loads(run("sensors g.csv --band 2 --delta 0.9 --json --out d")[1])
    assert len(drawn["nodes"]) == gm.samples_needed(2, 0.9) == len(pd.read_csv("d/sensors.csv"))
    assert run("sensors g.csv")[0] == run("sensors g.csv -m 2 --delta 0.1")[0] == 2


def test_the_fringe_of_a_gaussian_graph_takes_no_cluster():
    points, truth = make_blobs([500] * 3, cluster_std=[1, 2.5, 0.5], random_state=170)
    assert (
        adjusted_rand_score(truth, gm.SpectralClustering(3).fit_predict(gm.knn_graph(points)))
        > 0.85
    )


def test_small_blobs_beside_a_large_one():
    points, truth = make_blobs([2000, 100, 50], centers=[[0, 0], [8, 0], [0, 8]], random_state=1)
    assert adjusted_rand_score(truth, gm.SpectralClustering(3).fit_predict(points)) > 0.97


@pytest.mark.parametrize(("size", "copies"), [(4, 1), (40, 12)])
def test_few_points_and_repeated_points(size, copies):
    points, truth = make_blobs([size] * 2, centers=[[0, 0], [20, 0]], random_state=0)
    labels = gm.SpectralClustering(2).fit_predict(np.repeat(points, copies, axis=0))
    assert adjusted_rand_score(np.repeat(truth, copies), labels) == 1


def test_quality_of_sets_and_of_a_model():
    graph = nx.karate_club_graph()
    sets = nx.community.greedy_modularity_communities(graph)
    assert gm.partition_quality(graph, sets).modularity == pytest.approx(
        nx.community.modularity(graph, sets)
    )
    model = gm.SpectralClustering(2).fit(graph)
    assert gm.partition_quality(graph, model).modularity == pytest.approx(model.modularity_)
