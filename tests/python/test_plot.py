import graphmetry as gm
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.collections import LineCollection, PathCollection
from numpy.testing import assert_allclose

plt.switch_backend("agg")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    for number in plt.get_fignums():
        plt.figure(number).canvas.draw()
    plt.close("all")


def drawn(ax, kind):
    return [artist for artist in ax.collections if type(artist) is kind][-1]


def test_a_graph_is_drawn_at_its_places_with_heavier_edges_wider():
    places = [[0, 0], [1, 0], [1, 1]]
    lines = drawn(gm.plot.graph([[5, -3, 0], [-3, 0, 1], [0, 1, 0]], places), LineCollection)
    assert_allclose(lines.get_segments(), [places[1:], places[:2]])
    assert lines.get_linewidths()[0] < lines.get_linewidths()[1]
    assert [colour[0] > colour[2] for colour in lines.get_colors()] == [False, True]


@pytest.mark.parametrize(
    "graph",
    [
        np.zeros((1, 1)),
        np.zeros((5, 5)),
        np.ones((9, 9)),
        gm.simulate.erdos_renyi(60, 0.03),
        gm.simulate.erdos_renyi(900, 0.002),
    ],
)
def test_a_layout_gives_every_node_a_place(graph):
    places = drawn(gm.plot.graph(graph), PathCollection).get_offsets()
    assert np.isfinite(places).all()
    assert len(np.unique(places.round(6), axis=0)) > 0.7 * len(places)


def test_a_walk_shares_its_layout_and_scale():
    planted = gm.simulate.planted_population(30, 6, effect=0.5)
    covariates = {"dose": planted.covariate, "sex": ["f", "m"] * 15}
    model = gm.GraphRegression().fit(covariates, planted.graphs)
    first, *_, last = gm.plot.walk(model, covariates)
    assert first.get_title() == f"dose = {planted.covariate.min():.4g}"
    assert_allclose(*(drawn(ax, PathCollection).get_offsets() for ax in (first, last)))
    assert [ax.get_title() for ax in gm.plot.walk(model, covariates, "sex")] == [
        "sex = f",
        "sex = m",
    ]
    assert_allclose(gm.plot.loss(model).lines[0].get_ydata(), model.loss_history_)


def test_a_difference_holds_only_what_changed():
    a = np.ones((3, 3))
    b = a + np.array([[0, 2, 0], [2, 0, 0], [0, 0, 0]])
    assert len(drawn(gm.plot.difference(a, b), LineCollection).get_segments()) == 1
    assert_allclose(gm.plot.matrix(b).images[0].get_array(), b)


def test_signals_filters_and_series(rng):
    graph, ax = gm.simulate.grid(3), plt.subplots()[1]
    assert gm.plot.signal(graph, [np.nan, *range(8)], ax=ax) is ax
    assert drawn(ax, PathCollection).get_array().tolist() == list(range(8))
    assert_allclose(gm.plot.responses(gm.filters.meyer(graph), graph).lines[-1].get_ydata(), 1)
    filled = gm.impute(graph, np.where(rng.random((40, 9)) < 0.3, np.nan, rng.normal(size=(40, 9))))
    band = gm.plot.series(filled, 4).collections[0].get_paths()[0].vertices[:, 1]
    assert band.max() == pytest.approx((filled.values + 1.645 * filled.std)[:, 4].max())


def test_components_and_scores():
    sample = gm.simulate.planted_population(30, 6, effect=1)
    model = gm.GeodesicPCA().fit(sample.graphs)
    assert len(gm.plot.component(model, 1, steps=3)) == 3
    np.testing.assert_allclose(
        gm.plot.scores(model, sample.covariate).collections[0].get_offsets(), model.scores_
    )
    legend = gm.plot.scores(model, ["$a$", "b"] * 15).get_legend()
    assert [entry.get_text() for entry in legend.get_texts()] == [r"\$a\$", "b"]


def test_band_marks_the_edges_that_are_outside():
    graphs = gm.simulate.planted_population(40, 6, noise=0.05, density=1).aligned
    box = gm.ConformalSet(matcher="identity").fit(graphs)
    odd = box.estimator_.mean_.copy()
    odd[1, 2] = 50
    lines = {line.get_label(): line.get_ydata() for line in gm.plot.band(box, odd).lines}
    assert (list(lines["outside"]), len(lines["inside"])) == ([50], 29)


def test_significant_edges_and_roles():
    sample, groups = gm.simulate.planted_population(30, 6, noise=0.05, density=1), np.arange(30) % 2
    graphs = sample.aligned
    graphs[:, 0, 1] += groups
    result = gm.group_test(graphs, groups)
    assert gm.plot.significant_edges(result, alpha=0.001).get_title().startswith("1 with p")
    np.testing.assert_array_equal(
        gm.plot.roles(gm.role_table(result)).images[0].get_array(), np.eye(6)
    )
    assert len(gm.plot.roles(gm.role_table(result, groups), most=4).texts) == 8


def test_band_shows_a_loop_and_one_direction():
    graphs = gm.simulate.planted_population(40, 4, noise=0.05, density=1, directed=False).aligned
    box = gm.ConformalSet(matcher="identity").fit(graphs)
    ax = gm.plot.band(box, box.estimator_.mean_ + np.diag([0, 0, 50, 0]) + 60 * np.eye(4, k=-3))
    assert ax.get_title().startswith("outside")
    assert len(ax.lines[-1].get_ydata()) == 2


def test_spectra_samples_and_clusters():
    graph = gm.simulate.sensor(600)
    assert gm.plot.spectrum(graph, 5).lines[1].get_xdata()[0] == pytest.approx(
        gm.eigenpairs(graph, 5)[0][4], rel=0.25
    )
    rings = gm.plot.sampling_density(graph, gm.sampling_distribution(graph, 5), [3, 4]).collections[
        -1
    ]
    np.testing.assert_allclose(rings.get_offsets(), graph.coordinates[3:5])
    placement = gm.place_sensors(graph, 3, full_output=True)
    np.testing.assert_allclose(
        gm.plot.placement_errors(placement).lines[0].get_ydata(), placement.errors
    )
    colours = (
        gm.plot.clusters(graph, gm.SpectralClustering(12).fit(graph))
        .collections[-1]
        .get_facecolors()
    )
    assert len(np.unique(colours, axis=0)) == 12
    large, blocks = gm.simulate.block_model([3000, 3000], 0.002, 0)
    assert not gm.plot.clusters(large, blocks).images[0].get_array()[:200, 200:].any()
