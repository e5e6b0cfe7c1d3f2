"""The verbs that match graphs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..files.reading import Source
from .file_options import population_options, weight_options
from .verb import FILE, match_options, scheduler_option, take, verb

if TYPE_CHECKING:
    from ..population import Population
    from .report import Report


def _node(given: str, graph: Population) -> Any:
    names = (graph.node_names or [None])[0]
    found = [name for name in names or range(graph.sizes[0]) if str(name) == given]
    if not found:
        raise ValueError(f"--fixed names {given!r}, which is no node of its graph")
    return found[0]


@verb
@click.argument("a", type=FILE)
@click.argument("b", type=FILE)
@click.option(
    "--fixed",
    nargs=2,
    multiple=True,
    metavar="I J",
    help="Match node I of A with node J of B: names, or else numbers from 0. May be repeated.",
)
@click.option("--start", type=FILE, help="A permutation that the result is no worse than.")
@match_options
@click.option(
    "--nodes",
    "node_tables",
    type=FILE,
    nargs=2,
    help="Tables of the nodes of A and B, with roles or attributes.",
)
@click.option("--node-attributes", type=FILE, nargs=2, help="Instead, arrays (n,) or (n, c).")
@click.option("--roles", type=FILE, nargs=2, help="Instead, arrays of labels (n,).")
@weight_options
def match(
    a: Source, b: Source, start: Source | None = None, fixed: Any = (), **options: Any
) -> Report:
    """Lay the nodes of graph B over those of graph A.

    Each is a list of edges, a matrix, GraphML or GML. They may differ in size.
    """
    from .. import matching
    from .._edges import as_nodes
    from .inputs import Inputs
    from .match_reports import match_report

    inputs = Inputs(options)
    sides = [
        options.pop(name, (None, None)) for name in ("node_attributes", "roles", "node_tables")
    ]
    first, second = (
        inputs.population(source, attributes, roles, single=True, nodes=nodes)
        for source, attributes, roles, nodes in zip((a, b), *sides, strict=True)
    )
    pairs = [(_node(i, first), _node(j, second)) for i, j in fixed]
    begin = None if start is None else as_nodes(inputs.array(start), "--start").tolist()
    found = matching.match(first, second, start=begin, fixed=pairs, **options)
    return match_report(first, second, found, options.get("matcher")).having_read(inputs.notes)


@verb
@click.argument("graphs", type=FILE)
@click.argument("others", type=FILE, required=False)
@match_options
@click.option("--other-nodes", type=FILE, help="As --nodes, for OTHERS; by default the same table.")
@click.option("--other-node-attributes", type=FILE, help="As --node-attributes, for OTHERS.")
@click.option("--other-roles", type=FILE, help="As --roles, for OTHERS; by default the same.")
@scheduler_option
@population_options
def distances(graphs: Source, others: Source | None = None, **options: Any) -> Report:
    """Find the distances between all graphs, or from each of them to OTHERS.

    Both are as for `mean`.
    """
    from ..matching import pairwise_distances
    from .inputs import Inputs
    from .match_reports import distances_report

    inputs = Inputs(options)
    own: dict[str, Any] = take(options, "node_attributes", "roles")
    other: dict[str, Any] = {
        name.removeprefix("other_"): value
        for name, value in take(
            options, "other_nodes", "other_node_attributes", "other_roles"
        ).items()
    }
    if other and others is None:
        raise click.UsageError("the options --other-… need OTHERS")
    populations = [inputs.population(graphs, **own)]
    if others is not None:
        populations.append(inputs.population(others, **(take(own, "roles") | other)))
    matrix = pairwise_distances(*populations, **options)
    return distances_report(populations, matrix, options.get("matcher")).having_read(inputs.notes)


VERBS = (match, distances)
