"""The manual's code runs, its links lead somewhere, and its references are up to date."""

import gc
import re
import runpy
import shutil
from pathlib import Path

import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from graphmetry.cli import graphmetry

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
DASK_PAGE, SCHEDULER = "dask.md", "tcp://scheduler:8786"


def read(page):
    return PAGES[page].read_text(encoding="utf-8")


def code(page, language):
    return "\n".join(block for kind, block in FENCE.findall(read(page)) if kind == language)


def commands(page):
    return re.findall(r"^(?:\.venv/bin/)?graphmetry (.*)", code(page, "sh"), re.MULTILINE)


def anchors(path):
    prose = FENCE.sub("", path.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def write_columns(path, **columns):
    gm.write_table(pd.DataFrame(columns).set_index(next(iter(columns))), path)


def write_populations(folder):
    sample = gm.simulate.planted_population(24, 5, effect=0.3, directed=False)
    graphs, names = np.abs(sample.graphs), [f"g{k}" for k in range(24)]
    for subfolder in ("matches", "molecules"):
        (folder / subfolder).mkdir()
        for name, graph in zip(names, graphs, strict=True):
            np.savetxt(folder / subfolder / f"{name}.csv", graph, delimiter=",")
    write_columns(folder / "teams.xlsx", graph=names, goals=np.arange(24) % 4)
    write_columns(folder / "assays.csv", graph=names, toxic=["yes", "no"] * 12)
    write_columns(folder / "people.csv", diagnosis=["ill", "well"] * 12, age=40 + sample.covariate)
    gm.write_population(graphs, folder / "flows.csv")
    gm.write_population(graphs, folder / "brains.mat")
    gm.write_population(graphs[:1], folder / "final.csv")
    gm.write_graph(gm.Graph(graphs[0]), folder / "a.graphml")
    gm.write_graph(gm.Graph(graphs[1]), folder / "b.csv")


def write_graphs(folder):
    graph, blocks = gm.simulate.block_model([15] * 4, 0.6, 0.05)
    features = np.eye(4)[blocks] + np.random.default_rng(0).normal(0, 0.1, (60, 4))
    nodes, classes = np.arange(60), np.array(list("abcd"))[blocks]
    np.savetxt(folder / "roads.txt.gz", graph.edges, fmt="%d")
    write_columns(folder / "speeds.parquet", node=nodes, speed=features[:, 0])
    write_columns(folder / "depots.csv", node=nodes[::6])
    write_columns(folder / "built.csv", station=["s1", "s2"])
    gm.write_graph(graph, folder / "citations.csv")
    write_columns(folder / "topics.csv", node=nodes[::2], topic=classes[::2])
    scipy.io.mmwrite(folder / "words.mtx", scipy.sparse.coo_array(features))
    write_columns(folder / "flowers.csv", species=classes, x=features[:, 0], y=features[:, 1])


@pytest.fixture
def files(tmp_path):
    """Small files under the names that the manual's commands use."""
    (tmp_path / "examples").mkdir()
    for path in (ROOT / "examples").glob("*.csv"):
        shutil.copy(path, tmp_path)
        shutil.copy(path, tmp_path / "examples")
    write_populations(tmp_path)
    write_graphs(tmp_path)


def run_all(run, lines):
    for line in lines:
        status, _, errors = run(line)
        assert status == 0, f"graphmetry {line}\n{errors}"


@pytest.mark.parametrize("page", [p for p in PAGES if code(p, "python") and p != DASK_PAGE])
def test_python_runs(page):
    exec(compile(code(page, "python"), page, "exec"), {})


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("page", [p for p in PAGES if commands(p) and p != DASK_PAGE])
def test_commands_run(page, run):
    run_all(run, commands(page))


# Dask leaves sockets for the garbage collector.
@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
@pytest.mark.usefixtures("files")
def test_dask_page_runs_on_a_local_cluster(run, request):
    from distributed import LocalCluster

    request.addfinalizer(gc.collect)
    script, lines = code(DASK_PAGE, "python"), commands(DASK_PAGE)
    assert all(SCHEDULER in text for text in [script, *lines])
    with LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        exec(script.replace(SCHEDULER, cluster.scheduler_address), {})
        run_all(run, [line.replace(SCHEDULER, cluster.scheduler_address) for line in lines])


def test_no_block_escapes_the_tests():
    for page in PAGES:
        # tests/peers runs the blocks marked py.
        known = {"python", "sh", "json", "text"} | ({"py"} if page.startswith("from-") else set())
        assert {kind for kind, _ in FENCE.findall(read(page))} <= known, page


def test_every_verb_has_an_example():
    shown = {line.split()[0] for line in commands("command-line.md")}
    assert shown | {"demo"} == set(graphmetry.commands)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", read(page)))
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = PAGES[page].parent / name if name else PAGES[page]
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_readme_links_every_page():
    linked = re.findall(r"\(docs/([\w-]+\.md)", read("README.md"))
    assert {"README.md", *linked} == set(PAGES)


def test_references_are_up_to_date():
    for path, text in runpy.run_path(ROOT / "scripts/write_reference.py")["pages"]().items():
        if path.read_text(encoding="utf-8") != text:
            pytest.fail(
                f"{path.name} is out of date: run .venv/bin/python scripts/write_reference.py"
            )


@pytest.mark.parametrize("module", [gm.datasets, gm.filters, gm.plot, gm.simulate])
def test_submodules_show_only_their_public_names(module):
    assert dir(module) == sorted(module.__all__)
