"""The options that say how files are read."""

import click

from .verb import FILE, flag, together

text_options = together(
    click.option("--delimiter", metavar="CHARACTER", help="Between cells; also tab or space."),
    click.option("--decimal", metavar="MARK", help='"." or ",".'),
    click.option(
        "--encoding", metavar="NAME", help="Of text files, if not UTF-8: windows-1252, for example."
    ),
    click.option(
        "--header",
        type=int,
        metavar="LINE",
        help="The line of the first file's headings, or 0 if it has none.",
    ),
    flag("--keep-case", text="Names that differ only in case are different."),
)

_edge_options = together(
    click.option(
        "--source", metavar="COLUMN", help="Where edges begin: a heading, or a number from 0."
    ),
    click.option("--target", metavar="COLUMN", help="Where edges end."),
    click.option(
        "--weights",
        metavar="COLUMN",
        multiple=True,
        help='The weights, or "none". For a population, each makes a layer.',
    ),
    click.option(
        "--directed/--undirected", default=None, help="Of a list of edges, if it does not show."
    ),
    click.option(
        "--repeats", metavar="RULE", help="sum or max, if an edge may be listed several times."
    ),
    click.option(
        "--symmetrize", metavar="RULE", help="Join both directions: average, max, min or sum."
    ),
    text_options,
)

GRAPH = ("layout", "laplacian", "symmetrize", "nodes", "neighbors", "radius", "latlon")
graph_argument = together(
    click.argument("graph", type=FILE),
    click.option(
        "--layout", metavar="NAME", help="edges, matrix or points, if GRAPH does not show."
    ),
    click.option(
        "--laplacian", metavar="NAME", help="combinatorial (the default), normalized or signed."
    ),
    click.option("--nodes", type=FILE, help="A table of all nodes, perhaps with coordinates."),
    click.option(
        "--neighbors", type=int, metavar="K", help="GRAPH holds points: join each to K others."
    ),
    click.option(
        "--radius", type=float, help="GRAPH holds points: join those within this distance."
    ),
    flag("--latlon", text="The points are latitude and longitude; distances are km."),
    _edge_options,
)

WEIGHTS = ("layout", "symmetrize", "loops", "log1p", "role", "attributes")
# These change the weights, so a model keeps them for the graphs that it is later given.
TRANSFORMS = ("symmetrize", "loops", "log1p", "series")
weight_options = together(
    click.option(
        "--layout", metavar="NAME", help="edges, matrix or triangles, if the files do not show."
    ),
    click.option("--loops", metavar="RULE", help="keep (the default) or drop."),
    flag("--log1p", text="Take log(1 + w) of the weights."),
    click.option(
        "--role", metavar="COLUMN", help="The nodes' roles; only equal roles are matched."
    ),
    click.option(
        "--attribute",
        "attributes",
        metavar="COLUMN",
        multiple=True,
        help='A node attribute to match by, or "none". May be repeated.',
    ),
    _edge_options,
)

POPULATION = (*WEIGHTS, "graph", "triangle", "diagonal", "window", "step", "series")
population_options = together(
    click.option(
        "--nodes", type=FILE, help="A table of nodes, with roles, attributes or coordinates."
    ),
    click.option("--node-attributes", type=FILE, help="Instead, an array (k, n) or (k, n, c)."),
    click.option("--roles", type=FILE, help="Instead, an array of labels (n,) or (k, n)."),
    click.option("--graph", metavar="COLUMN", help="What tells the graphs of a long table apart."),
    click.option("--triangle", metavar="SIDE", help="upper (the default) or lower, row by row."),
    flag("--diagonal", text="The triangles include the diagonal."),
    click.option(
        "--window",
        type=int,
        metavar="ROWS",
        help="The file holds time series: correlate them in windows.",
    ),
    click.option("--step", type=int, metavar="ROWS", help="From one window to the next."),
    click.option(
        "--series", metavar="KIND", help="Correlate values (the default), changes or log_changes."
    ),
    weight_options,
)
