"""The verbs that match graphs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .verb import FILE, graphs_argument, match_options, verb

if TYPE_CHECKING:
    from .output import Report

_NODES_SHOWN = 20


def _listed(nodes: list[Any]) -> str:
    more = f" and {len(nodes) - _NODES_SHOWN} more" if len(nodes) > _NODES_SHOWN else ""
    return " ".join(map(str, nodes[:_NODES_SHOWN])) + more


@verb
@click.argument("a", type=FILE)
@click.argument("b", type=FILE)
@click.option("--node-attributes", type=FILE, nargs=2, help="Arrays (n,) or (n, c), for A and B.")
@click.option("--roles", type=FILE, nargs=2, help="Labels (n,), for A and B.")
@click.option(
    "--fixed",
    type=(int, int),
    multiple=True,
    metavar="I J",
    help="Match node I of A with node J of B, counted from 0. May be repeated.",
)
@click.option("--start", type=FILE, help="A permutation that the result is no worse than.")
@match_options
def match(a: Path, b: Path, start: Path | None = None, **options: Any) -> Report:
    """Lay the nodes of graph B over those of graph A.

    A and B are .npy arrays (n, n) or (n, n, layers), of any two sizes.
    """
    from .. import matching
    from .files import read_array, read_optional
    from .output import Report, Table

    for name in {"node_attributes", "roles"} & options.keys():
        options[name] = [read_array(path) for path in options[name]]
    first, second = read_array(a), read_array(b)
    found = matching.match(first, second, start=read_optional(start), **options)
    proof = "proved optimal" if found.optimal else "not proved optimal"
    if options.get("matcher") == "identity":
        proof = "with the nodes as they are"
    elif not found.optimal and found.lower_bound > 0:
        proof += f"; none is below {found.lower_bound:.6g}"
    summary = {
        "Graphs": f"{len(first)} and {len(second)} nodes",
        "Distance": f"{found.distance:.6g} ({proof})",
        "Pairs": _listed([f"{i}:{j}" for i, j in found.pairs]),
    }
    for name, nodes in (("A", found.unmatched_a), ("B", found.unmatched_b)):
        if nodes:
            summary[f"Unmatched in {name}"] = _listed(nodes)
    rows = [
        *found.pairs,
        *((node, "") for node in found.unmatched_a),
        *(("", node) for node in found.unmatched_b),
    ]
    return Report(
        summary,
        vars(found),
        tables={"pairs": Table(["a", "b"], rows)},
        arrays={"permutation": found.permutation},
    )


@verb
@graphs_argument
@click.argument("others", type=FILE, required=False)
@click.option("--other-node-attributes", type=FILE, help="The same for OTHERS.")
@click.option("--other-roles", type=FILE, help="The same for OTHERS; by default those of --roles.")
@match_options
def distances(
    graphs: Path,
    others: Path | None = None,
    node_attributes: Path | None = None,
    roles: Path | None = None,
    other_node_attributes: Path | None = None,
    other_roles: Path | None = None,
    **options: Any,
) -> Report:
    """Find the distances between all graphs, or from each of them to OTHERS.

    GRAPHS and OTHERS are .npy arrays (k, n, n) or (k, n, n, layers).
    """
    import numpy as np

    from ..matching import pairwise_distances
    from .files import describe, read_graphs
    from .output import Report, Table

    sample = read_graphs(graphs, node_attributes, roles)
    summary = {"Graphs": describe(sample)}
    if others is not None:
        second = read_graphs(others, other_node_attributes, other_roles or roles)
        summary["Others"] = describe(second)
        matrix = pairwise_distances(sample, second, **options)
        values = matrix.ravel()
    elif other_node_attributes or other_roles:
        raise click.UsageError("--other-node-attributes and --other-roles need OTHERS")
    else:
        matrix = pairwise_distances(sample, **options)
        values = matrix[np.triu(np.ones(matrix.shape, dtype=bool), 1)]
    if values.size:
        summary["Distances"] = (
            f"{values.size} from {values.min():.6g} to {values.max():.6g}, "
            f"with median {np.median(values):.6g}"
        )
    table = Table(
        ["graph", *map(str, range(matrix.shape[1]))],
        ((i, *row.tolist()) for i, row in enumerate(matrix)),
    )
    return Report(summary, {"distances": matrix}, {"distances": table}, {"distances": matrix})


VERBS = (match, distances)
