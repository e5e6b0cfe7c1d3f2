"""On a real cluster of processes, on loopback."""

import gc
import json
import os
import signal
import subprocess
import sys

import dask.array as da
import graphmetry as gm
import numpy as np
import pytest
from distributed import Client
from graphmetry.remote import keep_to_own_threads, shards
from numpy.testing import assert_allclose, assert_array_equal

# A killed worker leaves sockets for the garbage collector.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


def start(**options):
    return Client(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        set_as_default=False,
        **options,
    )


@pytest.fixture(scope="module")
def client():
    with start() as running:
        yield running
    gc.collect()


@pytest.fixture(scope="module")
def planted():
    return gm.simulate.planted_population(60, 7, noise=0.4, effect=0.3)


def fit(model, x, graphs, **how):
    return model.fit(*([x] if isinstance(model, gm.GraphRegression) else []), graphs, **how)


@pytest.mark.parametrize("matcher", ["auto", "identity"])
@pytest.mark.parametrize(
    "kind", [gm.FrechetMean, gm.GraphRegression, gm.GeodesicPCA, gm.GraphKMeans]
)
def test_fits_are_the_local_ones(client, planted, kind, matcher):
    weights = np.arange(60) % 3
    expected = fit(kind(matcher=matcher), planted.covariate, planted.graphs, sample_weight=weights)
    chunked = da.from_array(planted.graphs, ((35, 0, 25), 4, 7))
    found = fit(
        kind(matcher=matcher), planted.covariate, chunked, sample_weight=weights, client=client
    )
    assert_array_equal(found.permutations_, expected.permutations_)
    for name, value in vars(expected).items():
        if isinstance(value, np.ndarray | float):
            assert_allclose(vars(found)[name], value, atol=1e-7, err_msg=name)


def test_components_of_many_entries(client, rng):
    graphs = rng.normal(size=(40, 12, 12)) * 1e-80
    expected = gm.GeodesicPCA(3, matcher="identity").fit(graphs)
    found = gm.GeodesicPCA(3, matcher="identity").fit(da.from_array(graphs, 16), client=client)
    assert_allclose(found.components_, expected.components_, atol=1e-7)


@pytest.fixture
def files(tmp_path, rng):
    """Each has other nodes and other sizes."""
    (tmp_path / "shards").mkdir()
    lines = []
    for part, nodes in enumerate(["abc", "bcde", "ea"]):
        own = [
            f"g{part}{g},{a},{b},{rng.random()},{g}\n"
            for g in range(4)
            for a in nodes
            for b in nodes
        ]
        (tmp_path / f"shards/{part}.csv").write_text(
            "graph,source,target,weight,age\n" + "".join(own)
        )
        lines += own
    (tmp_path / "all.csv").write_text("graph,source,target,weight,age\n" + "".join(lines))
    return tmp_path / "shards", gm.read_population(tmp_path / "all.csv", log1p=True)


@pytest.mark.parametrize("matcher", ["auto", "identity"])
def test_files_keep_their_names(client, files, matcher):
    folder, whole = files
    held = gm.Shards(folder, client, log1p=True)
    assert (held.names, held.sizes.tolist()) == (whole.names, whole.sizes.tolist())
    found, expected = (
        gm.GraphRegression(matcher=matcher).fit(p.covariates[::-1], p) for p in (held, whole)
    )
    assert found.slot_names_ == expected.slot_names_
    assert held._sample.node_names == []  # Or fits on two threads would mix theirs up.
    assert_allclose(found.coef_, expected.coef_, atol=1e-12)
    assert_allclose(
        gm.pairwise_distances(held, matcher=matcher), gm.pairwise_distances(whole, matcher=matcher)
    )
    with pytest.raises(ValueError, match="lie on the workers"):
        gm.GaussianProcessRegression().fit(held.covariates, held)


@pytest.mark.parametrize("form", ["matrices", "edges"])
def test_a_folder_with_a_graph_in_each_file_is_read_as_a_whole(client, rng, tmp_path, form):
    """Only the last list of edges shows that they have a direction."""
    for k in range(8):
        if form == "matrices":
            np.savetxt(tmp_path / f"g{k}.csv", rng.random((5, 5)), delimiter=",")
        else:
            (tmp_path / f"g{k}.csv").write_text(
                f"source,target,weight\na,b,{k + 1}\nb,c,2\n" + "b,a,20\n" * (k == 7)
            )
    (tmp_path / "covariates.csv").write_text(
        "graph,age\n" + "".join(f"g{7 - k},{k}\n" for k in range(8))
    )
    held, whole = gm.Shards(tmp_path, client), gm.read_population(tmp_path)
    assert held.covariates.equals(whole.covariates)
    assert_allclose(gm.FrechetMean().fit(held).mean_, gm.FrechetMean().fit(whole).mean_, atol=1e-12)


def test_roles_and_other_graphs(client, planted):
    roles, graphs = list("kbbbfff"), planted.graphs[:12]
    found = gm.FrechetMean().fit(da.from_array(graphs, 5), roles=roles, client=client)
    assert_allclose(found.mean_, gm.FrechetMean().fit(graphs, roles=roles).mean_, atol=1e-12)
    assert found.slot_roles_ == roles
    across = gm.pairwise_distances(
        da.from_array(graphs, 5), da.from_array(graphs[:3]), client=client
    )
    assert_allclose(across, gm.pairwise_distances(graphs, graphs[:3]))


def test_a_task_keeps_to_its_workers_threads(client):
    threads = gm.num_threads()
    assert client.submit(lambda: keep_to_own_threads() or gm.num_threads()).result() == 1
    keep_to_own_threads()
    assert gm.num_threads() == threads


def test_a_bad_shard_is_named(client, planted):
    graphs = planted.graphs.copy()
    graphs[42, 1, 2] = np.nan
    with pytest.raises(ValueError, match=r"counting from graph 40: graph 2.*NaN"):
        gm.FrechetMean().fit(da.from_array(graphs, 40), client=client)
    with pytest.raises(ValueError, match="must be a Dask array"):
        gm.FrechetMean().fit(graphs, client=client)


def test_a_round_returns_sums_and_not_graphs(client, monkeypatch):
    sizes, carry = [], shards._Rounds.__call__

    def counting(*given):
        states, replies = carry(*given)
        sizes.append(sum(array.size for reply in replies for array in reply))
        return states, replies

    monkeypatch.setattr(shards._Rounds, "__call__", counting)
    graphs = gm.simulate.planted_population(4000, 5, noise=0.1).graphs
    gm.FrechetMean().fit(da.from_array(graphs, 2000), client=client)
    assert np.median(sizes) <= 2 * (25 + 2 + 256)


def test_a_killed_worker_changes_nothing(planted, monkeypatch):
    requests, carry = [], shards._Rounds.__call__
    with start(silence_logs=100) as own:

        def killing(rounds, *given):
            requests.append(given)
            if len(requests) == 6:
                (holder, *_), *_ = own.who_has(rounds._held[:1]).values()
                os.kill(own.run(os.getpid)[holder], signal.SIGKILL)
            return carry(rounds, *given)

        monkeypatch.setattr(shards._Rounds, "__call__", killing)
        found = gm.FrechetMean().fit(da.from_array(planted.graphs, 20), client=own)
    assert len(requests) > 6
    assert found.variance_ == pytest.approx(gm.FrechetMean().fit(planted.graphs).variance_)


def test_filters_split_by_signals(client, rng):
    graph, signals = gm.simulate.sensor(200), rng.normal(size=(200, 7))
    for response in (gm.filters.heat(2), gm.filters.meyer(graph), lambda values: 1 / (1 + values)):
        for given in (signals, signals[:, 0]):
            lazy = gm.apply_filter(
                graph, response, da.from_array(given, (50, 3)[: given.ndim]), tol=1e-10
            )
            expected = gm.apply_filter(graph, response, given, tol=1e-10)
            assert lazy.shape == expected.shape
            assert_allclose(client.compute(lazy).result(), expected, atol=1e-7)


@pytest.mark.parametrize("options", [{}, {"sketch": "fourier"}, {"kernel": "local"}])
def test_kernel_filters_split_by_points(client, rng, options, tmp_path):
    points, values = rng.normal(size=(3000, 2)), rng.normal(size=3000)
    expected = gm.KernelFilter(gm.filters.heat(3), n_features=64, **options).fit(points, values)
    found = gm.KernelFilter(gm.filters.heat(3), n_features=64, **options)
    found.fit(da.from_array(points, (700, 1)), da.from_array(values, 900), client=client)
    assert_allclose(client.compute(found.filtered_).result(), expected.filtered_, atol=1e-7)
    new = expected.predict(points[:9])
    assert_allclose(
        client.compute(found.predict(da.from_array(points[:9], 4))).result(), new, atol=1e-7
    )
    gm.save(found, tmp_path / "m.gm")
    assert_allclose(gm.load(tmp_path / "m.gm").predict(points[:9]), new, atol=1e-7)


@pytest.mark.parametrize(
    ("command", "key"),
    [
        ("mean {} --log1p", "mean"),
        ("regress {}", "coef"),
        ("pca g.npy --matcher identity", "scores"),
        ("regress g.npy --covariates x.npy", "coef"),
        ("distances {}", "distances"),
        ("filter w.npy s.npy --heat 1 --tol 1e-10", "values"),
    ],
)
def test_commands(client, run, files, rng, command, key):
    arrays = {
        "g": rng.random((9, 3, 3)),
        "x": np.arange(9),
        "w": 1 - np.eye(6),
        "s": rng.random((6, 3)),
    }
    expected = json.loads(run(command.format("all.csv") + " --json", **arrays)[1])[key]
    status, output, errors = run(
        f"{command.format('shards')} --scheduler {client.scheduler.address} --json --out o"
    )
    assert status == 0, errors
    assert_allclose(json.loads(output)[key], expected, atol=1e-8)


def test_the_base_package_leaves_dask_alone():
    script = (
        "from graphmetry import *; import sys; FrechetMean().fit([[[0]]]); print('dask' in "
        "sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
