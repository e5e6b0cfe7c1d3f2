import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances


def nearest(distances, k):
    order = np.argsort(distances + np.diag(np.full(len(distances), np.inf)), axis=1, kind="stable")
    chosen = np.zeros(distances.shape, bool)
    np.put_along_axis(chosen, order[:, :k], True, axis=1)
    return chosen


@pytest.mark.parametrize("dimensions", [1, 2, 3, 5, 40])
def test_neighbours_are_those_of_brute_force(dimensions, rng):
    # Far from the origin and from each other, where single precision alone would fail.
    points = rng.normal(size=(700, dimensions)) + 1e4 * rng.integers(1, 3, (700, 1))
    distances = cdist(points, points)
    chosen = nearest(distances, 4)
    gaussian = np.maximum(np.exp(-((distances / distances[chosen].mean()) ** 2)), 1e-10)
    assert_allclose(
        gm.knn_graph(points, 4).weights.toarray(), gaussian * (chosen | chosen.T), rtol=1e-8
    )
    mutual = gm.knn_graph(points, 4, mutual=True, weights="binary")
    assert_array_equal(mutual.weights.toarray(), chosen & chosen.T)
    radius = np.quantile(distances, 0.02) * (1 + 1e-7)
    within = gm.radius_graph(points, radius, weights="binary")
    assert_array_equal(within.weights.toarray(), (distances <= radius) - np.eye(700))


def test_coinciding_points_make_an_edge_and_no_loop():
    points = np.array([0.0, 0, 3, 4])
    graph = gm.knn_graph(points, 1)
    assert graph.edges.tolist() == [[0, 1], [2, 3]]
    assert points.tolist() == [0, 0, 3, 4]
    assert_allclose(gm.knn_graph(points * 1e4, 1).edge_weights, graph.edge_weights)
    assert gm.knn_graph(np.ones((30_000, 2)), 3).degrees.min() >= 3


@pytest.mark.parametrize("unit", [0.1, 1e4, 1e-200, 1e200])
def test_ties_on_a_lattice_do_not_depend_on_the_unit(unit, rng):
    points = rng.permutation(gm.simulate.grid(15).coordinates)
    chosen = nearest(cdist(points, points), 6)
    assert_array_equal(
        gm.knn_graph(points * unit, 6, weights="binary").weights.toarray(), chosen | chosen.T
    )
    assert gm.radius_graph(points * unit, unit).n_edges == 2 * 15 * 14


def test_an_outlier_keeps_its_edges(rng):
    assert gm.knn_graph(np.r_[rng.random((200, 2)), [[1e3, 0]]], 5).n_components == 1


def test_latitude_and_longitude(rng):
    places = np.c_[rng.uniform(60, 90, 200), rng.uniform(-180, 180, 200)]
    kilometres = haversine_distances(np.radians(places)) * 6371.0088
    graph = gm.radius_graph(places, 500, latlon=True, bandwidth=300)
    expected = np.exp(-((kilometres / 300) ** 2)) * (kilometres <= 500) - np.eye(200)
    assert_allclose(graph.weights.toarray(), expected, atol=1e-9)
    table = pd.DataFrame(
        {"Lon": places[:, 1], "Lat": places[:, 0]}, index=[f"s{i}" for i in range(200)]
    )
    named = gm.knn_graph(table, 3, latlon=True, weights="binary")
    chosen = nearest(kilometres, 3)
    assert_array_equal(named.weights.toarray(), chosen | chosen.T)
    assert named.node_names[5] == "s5"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gm.knn_graph([1, 2, 3], 3), "below the 3 points"),
        (lambda: gm.knn_graph([1, np.nan, 3], 1), "point 1 has the coordinate nan"),
        (lambda: gm.knn_graph([1, 2, 3], 1.5), "k must be a whole number"),
        (lambda: gm.knn_graph([[-118, 34], [-117, 34]], 1, latlon=True), "latitude and then"),
        (lambda: gm.radius_graph([1, 2], -1), "radius"),
        (lambda: gm.radius_graph(np.arange(5000), 1e9, max_edges=1000), "smaller radius"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
