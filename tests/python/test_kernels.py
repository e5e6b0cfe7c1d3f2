import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs, make_circles, make_moons
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import adjusted_rand_score
from sklearn.semi_supervised import LabelSpreading

SKETCHES = [
    {"kernel": kernel, "sketch": sketch, "bandwidth": 1.5}
    for kernel in ("gaussian", "laplacian")
    for sketch in ("fourier", "landmarks")
] + [{"kernel": "local"}]


def response(eigenvalues):
    return 0.3 + np.cos(2 * eigenvalues) / (1 + eigenvalues)


def dense_filter(kernel, operator, signals):
    roots = np.sqrt(kernel.sum(axis=1))[:, None]
    normalized = np.eye(len(kernel)) - kernel / roots / roots.T
    matrix = {"kernel": kernel, "integral": kernel / len(kernel)}.get(operator, normalized)
    values, vectors = np.linalg.eigh(matrix)
    sides = roots if operator == "random_walk" else 1
    return vectors * response(values) @ vectors.T @ (sides * signals) / sides


def gaussian(a, b, bandwidth):
    return np.exp(-cdist(a, b, "sqeuclidean") / (2 * bandwidth**2))


@pytest.mark.parametrize("operator", ["random_walk", "normalized", "kernel", "integral"])
@pytest.mark.parametrize("options", SKETCHES)
def test_the_filter_equals_that_of_the_dense_sketched_kernel(options, operator, rng):
    points, signals = rng.random((500, 3)), 5 + rng.normal(size=(500, 2))
    features = gm.KernelFeatures(n_features=96, **options).fit_transform(points)
    model = gm.KernelFilter(response, n_features=96, operator=operator, **options).fit(
        points, signals
    )
    assert_allclose(
        model.filtered_, dense_filter(features @ features.T, operator, signals), rtol=0, atol=1e-8
    )
    assert_allclose(model.predict(points[:7], signals[:7]), model.filtered_[:7], atol=1e-10)


@pytest.mark.parametrize(("sketch", "last"), [("fourier", 0.06), ("landmarks", 1e-6)])
def test_it_nears_the_exact_kernel_s_as_the_features_grow(sketch, last, rng):
    points = rng.random((600, 3))
    signal = np.sin(6 * points[:, :1])
    exact = dense_filter(gaussian(points, points, 0.3), "random_walk", signal)
    errors = [
        np.std(
            gm.KernelFilter(response, bandwidth=0.3, sketch=sketch, n_features=count).fit_predict(
                points, signal
            )
            - exact
        )
        for count in (16, 128, 1024)
    ]
    assert errors[0] > errors[1] > errors[2] < last


def test_new_points_get_the_kernel_average_or_kernel_ridge(rng):
    points, new, signal = rng.random((200, 2)), rng.random((9, 2)), rng.normal(3, size=200)
    weights = gaussian(new, points, 0.2)
    for gain in (lambda x: 1 - x, lambda x: 1):
        model = gm.KernelFilter(gain, bandwidth=0.2).fit(points, signal)
        assert_allclose(model.predict(new), weights @ signal / weights.sum(1), atol=1e-4)
    assert_allclose(model.predict(new, np.arange(9)), np.arange(9), atol=1e-9)
    assert np.isnan(model.predict([[9, 9]])).all()
    ridge = gm.KernelFilter(lambda x: x / (x + 0.5), bandwidth=0.2, operator="kernel")
    expected = KernelRidge(0.5, kernel="rbf", gamma=12.5).fit(points, signal).predict(new)
    assert_allclose(ridge.fit(points, signal).predict(new), expected, atol=1e-4)


@pytest.mark.parametrize("sketch", ["fourier", "landmarks"])
def test_a_narrow_kernel_keeps_constants_and_outliers(sketch, rng):
    points = np.r_[rng.normal(size=(1000, 2)), [[50, 50]]]
    model = gm.KernelFilter(gm.filters.heat(9), bandwidth=0.02, sketch=sketch, n_features=64)
    assert_allclose(model.fit_predict(points, np.full(1001, 7.0)), 7)
    signal = rng.normal(size=1001)
    assert abs(model.fit_predict(points, signal)).max() < 2 * abs(signal).max()
    if sketch == "landmarks":
        assert model.filtered_[-1] == pytest.approx(signal[-1], abs=1e-6)


def test_defaults_denoise_whatever_the_unit_place_or_threads(rng):
    # A shift must not round the points: the least change can make k-means pick another landmark.
    points = rng.integers(2**24, size=(3000, 2)) / 2**24
    truth = np.sin(6 * points[:, 0])
    noisy = truth + rng.normal(size=3000)
    model = gm.KernelFilter([gm.filters.heat(5), gm.filters.heat(0)], n_features=200)
    found = model.fit_predict(points, noisy)
    assert np.std(found[:, 0] - truth) < 0.3
    assert_allclose(found[:, 1], noisy, atol=1e-9)
    assert np.median(gaussian(points[:99], points, model.bandwidth_).mean(1)) == pytest.approx(
        0.02, rel=0.2
    )
    gm.set_num_threads(1)
    assert_array_equal(model.fit_predict(points * 2.0**-300, noisy), found)
    assert_allclose(model.fit_predict(points + 1e6, noisy), found, atol=1e-8)


def test_tables_go_by_their_index(rng):
    table = pd.DataFrame(rng.random((50, 2)), columns=["a", "b"])
    model = gm.KernelFilter(gm.filters.heat(1))
    assert_array_equal(
        model.fit_predict(table, table["a"][::-1]), model.fit_predict(table, table["a"])
    )
    assert list(gm.condense(table)) == ["a", "b"]


def test_condensing_is_repeated_averaging(rng):
    expected = points = rng.normal(size=(150, 2))
    for _ in range(3):
        weights = gaussian(expected, expected, 0.4)
        expected = weights @ expected / weights.sum(1, keepdims=True)
    assert_allclose(gm.condense(points, 3, bandwidth=0.4), expected, atol=1e-4)


SHAPES = {
    "moons": lambda seed: make_moons(3000, noise=0.07, random_state=seed),
    "rings": lambda seed: make_circles(3000, noise=0.05, factor=0.5, random_state=seed),
    "unequal": lambda seed: make_blobs(
        [2000, 100, 50], centers=[[0, 0], [8, 0], [0, 8]], random_state=seed
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_clusters_and_one_label_each_hold_at_new_points(shape):
    (points, truth), (new, new_truth) = SHAPES[shape](0), SHAPES[shape](1)
    firsts = np.unique(truth, return_index=True)[1]
    clusters = gm.KernelClustering(len(firsts)).fit(points)
    assert adjusted_rand_score(new_truth, clusters.predict(new)) > 0.98
    assert_array_equal(clusters.predict(points), clusters.labels_)
    labels = np.full(len(truth), -1)
    labels[firsts] = truth[firsts]
    model = gm.KernelClassifier().fit(points, labels)
    assert model.score(new, new_truth) > 0.99
    assert_array_equal(model.predict_proba(new).argmax(1), model.predict(new))


@pytest.mark.parametrize(
    "options",
    [{"kernel": "gaussian"}, {"kernel": "gaussian", "sketch": "fourier"}, {"kernel": "laplacian"}],
)
def test_other_kernels_cluster_and_label_blobs(options):
    points, truth = make_blobs(900, centers=[[0, 0], [7, 0], [0, 7]], random_state=0)
    assert adjusted_rand_score(truth, gm.KernelClustering(3, **options).fit_predict(points)) > 0.9
    labels = np.where(np.arange(900) < 20, truth, -1)
    assert np.mean(gm.KernelClassifier(**options).fit(points, labels).transduction_ == truth) > 0.95


def test_digits_beside_label_spreading(rng):
    points, truth = load_digits(return_X_y=True)
    labels = np.where(rng.random(len(truth)) < 0.05, truth, -1)
    ours, theirs = (
        np.mean(model.fit(points, labels).transduction_ == truth)
        for model in (gm.KernelClassifier(), LabelSpreading("knn"))
    )
    assert ours > theirs


def test_a_group_without_a_label_stays_unknown():
    points, truth = make_blobs(
        300, centers=[[0, 0], [50, 0], [0, 50]], shuffle=False, random_state=0
    )
    labels = [None] * 300
    labels[0], labels[100] = "a", "b"
    model = gm.KernelClassifier().fit(points, labels)
    assert list(model.transduction_) == [["a", "b", None][k] for k in truth]
    assert np.isnan(model.predict_proba(points[-1:])).all()


@pytest.mark.parametrize("options", SKETCHES)
@pytest.mark.parametrize("points", [[[1.0]], np.ones((9, 2)), [0, 0, 0, 5, 5, 5]])
def test_few_and_repeated_points(options, points):
    values = np.arange(len(points), dtype=float)
    found = gm.KernelFilter(gm.filters.heat(50), **options).fit_predict(points, values)
    assert found.mean() == pytest.approx(values.mean())
    assert set(gm.KernelClustering(1, **options).fit_predict(points)) == {0}
    assert np.isfinite(gm.condense(points, **options)).all()


@pytest.mark.parametrize(
    ("options", "signal", "message"),
    [
        ({}, [1, 2], "3 points, but a signal for 2"),
        ({}, [1, np.nan, 2], "signal at point 1 is not finite"),
        ({"bandwidth": 0}, [1, 2, 3], "bandwidth must be"),
        ({"n_features": 10**5}, [1, 2, 3], "from 1 to 8192"),
        ({"n_features": 7, "sketch": "fourier"}, [1, 2, 3], "must be even"),
        ({"kernel": "local", "bandwidth": 1}, [1, 2, 3], "has no bandwidth"),
        ({"operator": "heat"}, [1, 2, 3], "operator must be one of"),
    ],
)
def test_bad_input(options, signal, message):
    with pytest.raises(ValueError, match=message):
        gm.KernelFilter(response, **options).fit(np.eye(3), signal)


def test_saved_models_give_the_same_bits(tmp_path, rng):
    table, labels = pd.DataFrame(rng.random((80, 2)), columns=["a", "b"]), np.arange(80) % 2
    for model in (
        gm.KernelFilter(gm.filters.heat(1)),
        gm.KernelClustering(2),
        gm.KernelClassifier(),
        gm.KernelFeatures(),
        gm.LearnedFeatures(max_epochs=2),
    ):
        gm.save(model.fit(table, labels), tmp_path / "m.gm")
        method = "predict" if hasattr(model, "predict") else "transform"
        assert_array_equal(
            getattr(gm.load(tmp_path / "m.gm"), method)(table), getattr(model, method)(table)
        )
    with pytest.raises(ValueError, match="Python function response"):
        gm.save(gm.KernelFilter(response).fit(table, labels), tmp_path / "m.gm")


def test_repeated_points_do_not_tear_the_local_kernel_apart():
    blobs, truth = make_blobs(2000, centers=[[0, 0], [8, 0]], random_state=0)
    assert adjusted_rand_score(truth, gm.KernelClustering(2).fit_predict(blobs.round())) > 0.99
    moons, truth = (np.repeat(a, 3, 0) for a in make_moons(300, noise=0.06, random_state=0))
    few = np.where(np.arange(900) < 90, truth, -1)
    assert (gm.KernelClassifier().fit(moons, few).transduction_ == truth).mean() > 0.99


def test_scores_skip_unknown_labels_and_survive_far_points():
    moons, truth = make_moons(300, noise=0.06, random_state=0)
    words = np.where(np.arange(300) < 30, np.array(["a", "b"])[truth], "")
    model = gm.KernelClassifier().fit(np.r_[moons, moons + 100], [*words, *[None] * 300])
    assert model.classes_.tolist() == ["a", "b"]
    assert model.score(moons, words) == 1
    assert model.score(np.r_[moons[:30], moons[:30] + 100], [*words[:30]] * 2) == 0.5
    smooth = gm.KernelFilter(gm.filters.heat(1)).fit(moons, moons[:, 0])
    assert smooth.score(np.r_[moons, [[1e3, 0]]], np.r_[moons[:, 0], 0.5]) > 0.99


@pytest.mark.parametrize(("dimensions", "full_rank"), [(8, True), (1, False)])
def test_features_of_the_landmarks_themselves_give_the_kernel(dimensions, full_rank, rng):
    points = rng.normal(size=(60, dimensions))
    features = gm.KernelFeatures(bandwidth=1.0).fit_transform(points)
    assert (features.shape[1] == 60) == full_rank
    exact = np.exp(-cdist(points, points, "sqeuclidean") / 2)
    assert_allclose(features @ features.T, exact, atol=1e-12 if full_rank else 1e-5)
