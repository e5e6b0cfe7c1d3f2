import base64
import json
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import graphmetry as gm
import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.io import loadmat

NAMES = ["<script>alert(1)</script>", "=1+1", r"$\frac$", "東京", "a&b"]


@pytest.fixture
def files(run, rng):
    graphs = rng.poisson(3, (6, 5, 5))
    gm.write_population(gm.Population(graphs, names=list("uvwxyz"), node_names=NAMES), "g.csv")
    pd.DataFrame({"graph": list("zyxwvu"), NAMES[0]: range(6), "side": ["=a", "b"] * 3}).to_csv(
        "c.csv", index=False
    )
    gm.write_graph(gm.Graph(graphs[0] + graphs[0].T, node_names=NAMES), "one.xlsx")
    readings = pd.DataFrame(
        rng.normal(size=(30, 5)).cumsum(0),
        pd.date_range("2020", periods=30, freq="h", name="time"),
        NAMES,
    )
    readings.mask(rng.random((30, 5)) < 0.2).drop(readings.index[7]).iloc[::-1].to_csv("t.csv")
    readings.iloc[0].rename_axis("node").rename("first").to_csv("x.csv")
    pd.Series(NAMES[:3], name="node").to_csv("k.csv", index=False)
    return graphs


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.pictures = set(), "", []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            image = re.fullmatch("data:image/svg.xml;base64,(.*)", dict(attributes)["src"])[1]
            self.pictures.append(
                "".join(ElementTree.fromstring(base64.b64decode(image)).itertext())
            )

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    "command",
    [
        "mean g.csv --matcher identity",
        "regress g.csv --covariates c.csv --matcher identity",
        "match one.xlsx one.xlsx --fixed =1+1 a&b",
        "reduce one.xlsx --keep k.csv",
        "distances g.csv",
        "filter one.xlsx x.csv --bank meyer",
        "filter one.xlsx t.csv",
        "impute one.xlsx t.csv",
        "demo",
        "demo sensors",
    ],
)
def test_every_verb_writes_a_page_in_which_names_stay_text(run, files, command, tmp_path):
    status, _, errors = run(f"{command} --out out --format xlsx --format csv --format mat")
    assert (status, errors) == (0, "")
    page = Page("out/report.html")
    assert page.pictures
    assert not page.tags & {"script", "link", "a"}
    assert str(tmp_path) not in page.text
    assert "demo" in command or "How the files were read" in page.text
    if command.split()[0] in ("mean", "regress", "match", "reduce"):
        assert all(name in "".join(page.pictures) for name in NAMES[:3])
    for book in Path("out").glob("*.xlsx"):
        assert all(
            cell.data_type != "f" for row in openpyxl.load_workbook(book).active for cell in row
        )
        assert not re.search('(^|[,\n])"?=', book.with_suffix(".csv").read_text(encoding="utf-8"))
    assert loadmat("out/result.mat", spmatrix=False).keys() >= {
        path.stem for path in Path("out").glob("*.npy")
    }
    json.loads(Path("out/result.json").read_text(encoding="utf-8"))


def test_the_summary_says_whether_names_were_used(run, files):
    assert re.search("share all node names.*unlabelled.*--matcher identity", run("mean g.csv")[1])
    assert "labelled, and paired by name" in run("mean g.csv --matcher identity")[1]


def test_predict_gives_the_models_bits(run, files):
    run("regress g.csv --covariates c.csv --out fit")
    population = gm.read_population("g.csv", covariates="c.csv")
    expected = (
        gm.GraphRegression().fit(population.covariates, population).predict(population.covariates)
    )
    assert (
        json.loads(run("predict fit/model.gm c.csv --json")[1])["predictions"]
        == expected[::-1].tolist()
    )
    assert run(f"predict fit/model.gm --at {NAMES[0]}=0,2 --at SIDE==A --out new")[0] == 0
    assert_allclose(np.load("new/predictions.npy"), expected[[5, 3]])
    assert "needs the covariate" in run("predict fit/model.gm --at side=b")[2]
    assert "would be overwritten" in run("predict fit/model.gm new/covariates.csv --out new")[2]
    run("mean g.csv --matcher identity --out mean")
    distances = json.loads(run("predict mean/model.gm g.csv --json --out laid")[1])["distances"]
    assert_allclose(distances, np.linalg.norm(files - files.mean(0), axis=(1, 2)))


def test_readings_are_sorted_completed_and_joined_by_name(run, files):
    assert "added 1 empty row" in run("impute one.xlsx t.csv --out out")[1]
    filled, given = gm.read_table("out/filled.csv"), gm.read_table("t.csv")
    assert (len(filled), filled.index.is_monotonic_increasing) == (30, True)
    assert_allclose(filled.loc[given.index, NAMES].mask(given.isna()), given)


def test_a_folder_of_inputs_is_no_place_for_outputs(run, files):
    Path("in").mkdir()
    np.save("in/a.npy", files[0])
    assert "is an input" in run("mean in --out in")[2]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (
            "regress italy_mobility/flows.csv --matcher identity --loops drop --log1p",
            "79 of 105 nodes",
        ),
        ("regress MUTAG --effort 0.1", "188 of 10 to 28 nodes"),
        ("impute molene/stations.csv molene/temperature.csv", "names from station"),
        (
            "reduce com_dblp/com-dblp.ungraph.txt.gz --sparsify --n-edges 2000000",
            "317,080 nodes, 1,049,866 edges",
        ),
    ],
)
def test_published_data_work_as_they_are(run, data, monkeypatch, command, expected):
    monkeypatch.chdir(data)
    assert expected in run(command)[1]
