import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score
from support import aligned, brute_force, shuffled


def mixture(rng, clusters, nodes, apart, count=80):
    centers = rng.exponential(size=(nodes, nodes)) + apart * rng.normal(
        size=(clusters, nodes, nodes)
    )
    labels = np.arange(count) % clusters
    return centers[labels] + 0.3 * rng.normal(size=(count, nodes, nodes)), labels


@pytest.mark.parametrize(("clusters", "nodes", "apart"), [(3, 6, 1), (6, 9, 1), (4, 20, 0.15)])
@pytest.mark.parametrize("matcher", ["auto", "identity"])
def test_planted_clusters_are_found(rng, clusters, nodes, apart, matcher):
    graphs, labels = mixture(rng, clusters, nodes, apart)
    graphs = graphs if matcher == "identity" else [shuffled(graph, rng) for graph in graphs]
    model = gm.GraphKMeans(clusters, matcher=matcher)
    assert np.array_equal(model.fit_predict(graphs), labels)
    assert np.array_equal(model.predict(graphs), labels)
    laid = aligned(graphs, model.permutations_)
    assert_allclose(
        model.cluster_centers_, [laid[labels == c].mean(axis=0) for c in range(clusters)]
    )


def test_distances_are_the_least_there_are(rng):
    graphs = rng.poisson(2, (15, 5, 5))
    model = gm.GraphKMeans(3).fit(graphs)
    new = [rng.poisson(2, (n, n)) for n in (3, 5, 6)]
    squared = np.array([[brute_force(c, g) for c in model.cluster_centers_] for g in new])
    assert_allclose(model.transform(new) ** 2, squared)
    assert np.array_equal(model.predict(new), squared.argmin(axis=1))
    assert model.score(new) == pytest.approx(-squared.min(axis=1).mean())


def test_extreme_numbers_of_clusters(rng):
    graphs = rng.random((6, 4, 4))
    assert gm.GraphKMeans(1).fit(graphs).loss_ == pytest.approx(
        gm.FrechetMean().fit(graphs).variance_, rel=0.05
    )
    model = gm.GraphKMeans(6).fit(graphs)
    assert (list(model.labels_), model.loss_) == (list(range(6)), 0)
    with pytest.raises(ValueError, match="n_clusters must be between 1 and the number of graphs"):
        gm.GraphKMeans(7).fit(graphs)


def test_graphs_without_weight_do_not_move_the_centres(rng):
    graphs, labels = mixture(rng, 2, 5, 1, 20)
    weights = np.r_[np.ones(18), 0, 0]
    graphs[18:] *= 50
    model = gm.GraphKMeans(2).fit(graphs, sample_weight=weights)
    assert adjusted_rand_score(model.labels_[:18], labels[:18]) == 1


def test_classifier(rng):
    graphs, codes = mixture(rng, 3, 7, 0.6)
    graphs, labels = [shuffled(graph, rng) for graph in graphs], np.array(["c", "a", "b"])[codes]
    model = gm.NearestMeanClassifier().fit(graphs[:40], labels[:40])
    assert list(model.classes_) == ["a", "b", "c"]
    assert np.array_equal(model.predict(graphs[40:]), labels[40:])
    assert model.score(graphs[40:44], [*labels[40:43], "other"]) == 0.75
    assert np.array_equal(model.classes_[model.distances(graphs).argmin(axis=1)], labels)


def test_labels_go_by_name():
    graphs = {
        name: np.full((2, 2), value) for name, value in zip("wxyz", (0, 1, 8, 9), strict=True)
    }
    labels = pd.Series(["high", "low", "high", "low"], list("zxyw"))
    for given in (labels, labels.to_dict(), labels.to_frame()):
        assert_allclose(gm.NearestMeanClassifier().fit(graphs, given).means_[:, 0, 0], [8.5, 0.5])
    with pytest.raises(ValueError, match="label of graph 1 is missing"):
        gm.NearestMeanClassifier().fit(graphs, ["a", None, "b", "b"])
    with pytest.raises(ValueError, match="4 graphs, but labels for 3"):
        gm.NearestMeanClassifier().fit(graphs, ["a", "b", "b"])
