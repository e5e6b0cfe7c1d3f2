import gzip

import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

EDGES = {("007", "Forlì"): 1.5, ("007", "NA"): 2000.25, ("Forlì", "New York"): 3}
CLEAN = "source,target,weight\nNA,007,2000.25\n007,Forlì,1.5\nForlì,New York,3\n"


@pytest.fixture
def save(tmp_path):
    def write(content, name="graph.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def edges_of(graph):
    names = graph.node_names or range(graph.n_nodes)
    pairs = (tuple(sorted((names[a], names[b]))) for a, b in graph.edges)
    return dict(zip(pairs, graph.edge_weights, strict=True))


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace(",", ";").replace(".", ",").replace("2000", "2.000"),
    "quoted thousands": CLEAN.replace("2000.25", '"2,000.25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "title": "Roads of 2020, final\n\n" + CLEAN,
    "padded title": "Roads,,\nExported,2020-01-01,\n,,\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "comments": '# made by "us\n' + CLEAN.replace("\n007", "\n# a, b, c\n007"),
    "case and order": "Weight,TARGET,Source\n2000.25,007,NA\n1.5,Forlì,007\n3,New York,Forlì",
    "spaces": CLEAN.replace(",", " , "),
    "decomposed accent": CLEAN.replace("ì,N", "i\u0300,N"),
    "a name in other case": CLEAN.replace("\nForlì", "\nforlì"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "no headings": CLEAN.partition("\n")[2],
    "other headings": CLEAN.replace("source,target,weight", "a,b,km"),
    "pandas": ",source,target,weight\n0,NA,007,2000.25\n1,007,Forlì,1.5\n2,Forlì,New York,3\n",
    "R": (
        '"from" "to" "weight"\n"1" "NA" "007" 2000.25\n"2" "007" "Forlì" 1.5\n"3" "Forlì" "New '
        'York" 3\n'
    ),
    "unnamed pandas": "0,1,2\n" + CLEAN.partition("\n")[2],
    "row numbers": "Unnamed: 0,a,b,km\n7,NA,007,2000.25\n1,007,Forlì,1.5\n2,Forlì,New York,3\n",
    "times": (
        "start,end,from,to,weight\n1,2,NA,007,2000.25\n1,3,007,Forlì,1.5\n2,3,Forlì,New York,3\n"
    ),
    "R matrix": (
        '"","X007","NA","Forlì","New.York"\n"007",0,2000.25,1.5,0\n"NA",2000.25,0,0,0\n'
        '"Forlì",1.5,0,0,3\n"New York",0,0,3,0\n'
    ),
    "both ways": CLEAN + "007,NA,2000.25\nForlì,007,1.5\nNew York,Forlì,3\n",
    "matrix": (
        ",NA,Forlì,007,New York\n007,2000.25,1.5,0,0\nNA,0,0,2000.25,0\nForlì,0,0,1.5,3\nNew "
        "York,0,3,0,0\n"
    ),
    "triangle": "x,007,NA,Forlì,New York\n007,,2000.25,1.5,0\nNA,,,0,0\nForlì,,,,3\nNew York,,,,\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_is_the_same_graph(form, save):
    graph = gm.read_graph(save(SAVED[form]))
    assert (edges_of(graph), graph.is_directed) == (EDGES, False)


@pytest.mark.parametrize(
    ("content", "message", "option"),
    [
        (CLEAN.encode("cp1252"), "line 3: the text is not utf-8", {"encoding": "windows-1252"}),
        (CLEAN + "\nNA,007,1\n", "line 6 repeats the edge of line 2", {"repeats": "max"}),
        (
            "source,target,km,lanes\nNA,007,2000.25,1\n007,Forlì,1.5,2\nForlì,New York,3,2\n",
            "'km', 'lanes'",
            {"weights": "KM"},
        ),
        (
            CLEAN.replace("2000.25", '"2000,250"')
            .replace("1.5", '"1,500"')
            .replace("3\n", "3.0\n"),
            "line 2.*not a number",
            None,
        ),
        ("source;target;weight\na;b;1.500\n", "line 2: '1.500' in weight may have.*decimal", None),
        (CLEAN.replace("1.5", "1.5 km"), "line 3: '1.5 km' in weight is not a number", None),
        (CLEAN.replace("1.5", ""), "line 3: '' in weight is not a finite", None),
        (CLEAN + "Total,,2004.75\n", "line 5: target is blank", None),
        (CLEAN + "a,b\n", "line 5: there are 2 cells", None),
        ("0,1,2\n1,2,0\n2,0,1\n".replace("2,0,1", "2,1,1"), "matrix or a list of edges", None),
        ("ann,bob\ncy,dee\ndee,eve\n", "line 1: 'ann', 'bob' may be headings", None),
        ("source,target\n", "no rows", None),
        ("", "no table", None),
        (b"PK\x03\x04\0\0", "no text", None),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(content, message, option, save):
    with pytest.raises(ValueError, match=f"graph.csv.*{message}"):
        gm.read_graph(save(content))
    if option:
        assert edges_of(gm.read_graph(save(content), **option)) == EDGES


def test_direction_is_told_and_can_be_chosen(save):
    file = save("0 1\n1 0\n1 2\n")
    assert "directed, since some edges differ" in gm.read_graph(file).notes[0]
    assert not gm.read_graph(file, directed=False).is_directed
    assert gm.read_graph(file, symmetrize="sum").edge_weights.tolist() == [2, 1]
    assert gm.read_graph(save("0 1\n1 2\n2 3\n"), directed=True).is_directed
    assert gm.read_graph(save("from,to,w\na,b,3\nb,a,0\n")).is_directed


def test_a_snap_list_keeps_its_ids(save):
    text = "# Nodes: 3\n# FromNodeId\tToNodeId\n10\t5\n5\t700\n5\t5\n"
    for file in (
        save(gzip.compress(text.encode()), "g.txt.gz"),
        save(text.replace("\t", "   "), "g.txt"),
    ):
        graph = gm.read_graph(file)
        assert (graph.node_names, edges_of(graph)) == (
            (5, 10, 700),
            {(5, 5): 1, (5, 10): 1, (5, 700): 1},
        )


def test_case_can_tell_names_apart(save):
    assert gm.read_graph(save("from,to\na,A\n")).n_nodes == 2
    assert gm.read_graph(save("from,to\nRome,ROME\n"), keep_case=True).n_nodes == 2


def test_no_column_of_values_is_left_out(save):
    assert gm.read_table(save("speed,city\n1,Oslo\n2,Alta\n"))["speed"].to_dict() == {
        "Oslo": 1,
        "Alta": 2,
    }
    with pytest.raises(ValueError, match="line 2: '3 km' in b is not a number"):
        gm.read_table(save("node,a,b\nx,1,3 km\ny,2,3 km\n"))


def test_what_other_programs_write(save):
    path = np.c_[np.arange(11), np.arange(1, 12)]
    np.savetxt(save("", "e.txt"), path)
    assert_array_equal(gm.read_graph(save("", "x").with_name("e.txt")).edges, path)
    assert gm.read_graph(save("a b {'weight': 4, 'k': 'x y'}\nb c {}\n")).edge_weights.tolist() == [
        4,
        1,
    ]
    assert gm.read_graph(save("Source,Target,Type\na,b,Directed\nb,c,Directed\n")).is_directed
    assert gm.read_graph(save("a,b,1\nb,c,2\nc,start,3\nstart,end,9\n")).n_edges == 4
    assert gm.read_graph(
        save('"","V1","V2","V3"\n"1",0,1,2\n"2",1,0,5\n"3",2,5,0\n')
    ).edge_weights.tolist() == [1, 2, 5]
    letters = pd.DataFrame(np.eye(26), columns=list("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    for index in (False, True):
        assert gm.read_graph(save(letters.to_csv(index=index))).node_names[25] == "Z"
    placed = gm.read_graph(save("0,1.5\n1.5,0\n"), nodes=save("id,x,y\n2,20,0\n1,10,0\n", "n.csv"))
    assert (placed.node_names, placed.coordinates[0, 0]) == ((2, 1), 20)
    assert gm.read_graph(
        save("from,to\na,b\n"), nodes=save("city\na\nb\nc\n", "n.csv")
    ).node_names == tuple("abc")
    with pytest.raises(ValueError, match="line 2: '-' in score"):
        gm.read_graph(
            save(
                "from,to,score\n"
                + "".join(f"{k},{k + 1},{'-' if k < 60 else 7}\n" for k in range(99))
            )
        )


def test_hashtags_are_names(save):
    assert gm.read_graph(save("source,target\n#a,#b\n#b,#c\n")).n_edges == 2


@pytest.mark.parametrize(
    "form", ["csv", "tsv", "xlsx", "parquet", "graphml", "gml", "mtx", "mat", "npy"]
)
@pytest.mark.parametrize("directed", [False, True])
def test_what_is_written_is_read_back(form, directed, tmp_path):
    names = ["-x", "007", "=1+1", 'a,"b"', "lone", "é"]
    graph = gm.Graph.from_edges(
        [("007", "=1+1", 0.1), ("é", "-x", -1e-30), ('a,"b"', "é", 7)],
        nodes=names,
        directed=directed,
    )
    gm.write_graph(graph, tmp_path / f"g.{form}")
    back = gm.read_graph(tmp_path / f"g.{form}")
    order = range(6) if back.node_names is None else [back.node_names.index(name) for name in names]
    assert_array_equal(back.weights.toarray()[order][:, order], graph.weights.toarray())


@pytest.mark.parametrize(
    "options",
    [{}, {"index": False}, {"index": False, "header": False}, {"sep": ";", "decimal": ","}],
)
@pytest.mark.parametrize("n", [3, 6])
def test_matrices_from_pandas(options, n, tmp_path, rng):
    weights = rng.random((n, n))
    pd.DataFrame(weights).to_csv(tmp_path / "m.csv", **options)
    graph = gm.read_graph(tmp_path / "m.csv")
    assert_array_equal(graph.weights.toarray(), weights)
    assert graph.node_names is None


def test_sheets_and_variables_are_chosen_by_name(tmp_path):
    edges = pd.DataFrame(
        [(*pair, weight) for pair, weight in EDGES.items()], columns=["From", "To", "Weight"]
    )
    with pd.ExcelWriter(tmp_path / "b.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"About": ["roads"]}).to_excel(book, sheet_name="Cover", index=False)
        edges.to_excel(book, sheet_name="Roads", index=False, startrow=2, startcol=1)
        book.sheets["Roads"].write(0, 1, "All roads")
        edges[:1].to_excel(book, sheet_name="Rail", index=False)
    with pytest.raises(ValueError, match=r"b\.xlsx::Roads"):
        gm.read_graph(tmp_path / "b.xlsx")
    assert edges_of(gm.read_graph(f"{tmp_path}/b.xlsx::roads")) == EDGES
    savemat(tmp_path / "m.mat", {"n": 3, "Problem": {"A": np.eye(3), "name": "x"}, "B": np.eye(2)})
    assert gm.read_graph(f"{tmp_path}/m.mat::Problem.A").n_nodes == 3


def test_a_table_of_nodes_orders_places_and_adds_them(save):
    nodes = save("Name;X;Y\nnew york;0;1\nlone;1;1\nNA;2;0\n007;3;0\nForlì;4;0,5\n", "nodes.csv")
    graph = gm.read_graph(save(CLEAN), nodes=nodes)
    assert graph.node_names[:2] == ("new york", "lone")
    assert (graph.degrees[:2].tolist(), graph.coordinates[4].tolist()) == ([3, 0], [4, 0.5])


def test_a_table_of_places_is_joined(save):
    graph = gm.read_graph(save("station,lon,lat\na,179.9,0\nb,-179.9,0\nc,170,0\n"), radius=30)
    assert list(edges_of(graph)) == [("a", "b")]


@pytest.mark.parametrize(
    "name",
    [
        "g.npy",
        "g.npz",
        "g.mat",
        "g.mtx",
        "g.xlsx",
        "g.parquet",
        "g.graphml",
        "g.gml",
        "g.csv.gz",
        "g.gm",
    ],
)
def test_a_damaged_file_is_named(name, save):
    with pytest.raises(ValueError, match=f"{name} cannot be read as"):
        gm.read_graph(save("this is something else", name))


def test_a_matrix_too_large_for_the_memory_is_refused(save):
    with pytest.raises(MemoryError, match=r"would need 80,000.0 GB"):
        gm.read_graph(
            save("%%MatrixMarket matrix array real general\n1000000 10000000\n1\n", "m.mtx")
        )


@pytest.mark.parametrize(
    ("name", "nodes", "edges"),
    [
        ("got-network.graphml", 107, 352),
        ("quakers-network.graphml", 96, 162),
        ("airlines.graphml", 235, 2101),
        ("polbooks.gml", 105, 441),
        ("dolphins.gml", 62, 159),
        ("karate.mtx", 34, 78),
        ("jagmesh7.mtx", 1138, 4294),
        ("west0067.mtx", 67, 294),
        ("chesapeake.mtx", 39, 170),
        ("CA-GrQc.txt", 5242, 14496),
    ],
)
def test_published_files(data, name, nodes, edges):
    graph = gm.read_graph(data / "formats" / name)
    assert (graph.n_nodes, graph.edge_weights.sum() if "airlines" in name else graph.n_edges) == (
        nodes,
        edges,
    )


def test_tables_of_signals(save):
    expected = pd.DataFrame([[1.5, np.nan], [3, 4]], ["2020-01-01", "2020-01-02"], [17, 20])
    for text in [
        "time,17,20\n2020-01-01,1.5,NA\n2020-01-02,3,4\n",
        "Readings;;\n\nDatum;17;20\n2020-01-01;1,5;\n;;\n2020-01-02;3;4\n",
        "date,sensor,celsius\n2020-01-01,17,1.5\n2020-01-02,17,3\n2020-01-02,20,4\n",
    ]:
        pd.testing.assert_frame_equal(gm.read_table(save(text)), expected, check_names=False)
    assert_allclose(gm.read_table(save("1.5,2\n,\n3,4\n,\n")), [[1.5, 2], [np.nan] * 2, [3, 4]])
    for form in ("csv", "xlsx", "parquet"):
        gm.write_table(expected, save("", f"t.{form}"))
        pd.testing.assert_frame_equal(
            gm.read_table(save("", "u").with_name(f"t.{form}")), expected, check_names=False
        )


def test_a_large_file_is_read_like_a_small_one(save, monkeypatch):
    monkeypatch.setattr("graphmetry.files.text._MAPPED_BYTES", 1)
    monkeypatch.setattr("graphmetry.files.numbers._THREADED_CELLS", 1)
    for content in SAVED.values():
        assert edges_of(gm.read_graph(save(content))) == EDGES
    with pytest.raises(ValueError, match="line 3: 'x' in weight is not a number"):
        gm.read_graph(save(CLEAN.replace("1.5", "x")))


def test_a_column_of_weights_is_never_taken_for_an_end(save):
    rows = "\n7,a,b\n2,b,c\n"
    expected = {("a", "b"): 7, ("b", "c"): 2}
    assert edges_of(gm.read_graph(save("Weight,one,other" + rows))) == expected
    assert edges_of(gm.read_graph(save("km,one,other" + rows), weights="km")) == expected
    assert edges_of(gm.read_graph(save("v,w,km\na,b,7\nb,c,2\n"))) == expected
    with pytest.raises(ValueError, match="no two columns for the ends"):
        gm.read_graph(save("target,weight\na,7\nb,2\nc,4\n"))
