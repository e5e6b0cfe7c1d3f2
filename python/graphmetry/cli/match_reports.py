"""The reports of matches and distances."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._arrays import Floats
from ..files.reading import counted
from ..matching import Match
from ..population import Population
from .inputs import describe, describe_labelling
from .report import Files, Picture, Report

_NODES_SHOWN = 20


def _listed(nodes: list[Any]) -> str:
    more = f" and {len(nodes) - _NODES_SHOWN} more" if len(nodes) > _NODES_SHOWN else ""
    return " ".join(map(str, nodes[:_NODES_SHOWN])) + more


def _overlay(a: Population, b: Population, found: Match) -> Picture:
    def draw(plot: Any, axes: Any) -> None:
        size, orders = (
            len(found.permutation),
            [np.arange(len(found.permutation)), found.permutation],
        )
        laid, labels = [], []
        for graph, order in zip((a, b), orders, strict=True):
            edges, names = graph.edges[0], (graph.node_names or [None])[0]
            extra = size - len(edges)
            laid.append(
                np.pad(edges, [(0, extra)] * 2 + [(0, 0)] * (edges.ndim - 2))[order][:, order]
            )
            padded = [*(names or range(len(edges))), *[""] * extra]
            labels.append([padded[node] for node in order])
        places = plot.layout(*laid)
        for ax, graph, own, title in zip(axes, laid, labels, "AB", strict=False):
            plot.graph(graph, places, labels=own, ax=ax).set_title(title)
        plot.difference(*laid, places, labels=labels[0], ax=axes[2]).set_title("B minus A")

    return Picture(
        (
            "Both graphs with matched nodes at the same places, and what remains different: blue "
            "where "
            "B is heavier, red where A is."
        ),
        draw,
        3,
        (3.3, 3.5),
    )


def match_report(a: Population, b: Population, found: Match, matcher: str | None) -> Report:
    proof = "proved optimal" if found.optimal else "not proved optimal"
    if matcher == "identity":
        proof = "with the nodes as they are"
    elif not found.optimal and found.lower_bound > 0:
        proof += f"; none is below {found.lower_bound:.6g}"
    summary = {
        "Graphs": f"{a.sizes[0]} and {b.sizes[0]} nodes",
        **describe_labelling([a, b], matcher),
        "Distance": f"{found.distance:.6g} ({proof})",
        "Pairs": _listed([f"{i}:{j}" for i, j in found.pairs]),
    }
    summary |= {
        f"Unmatched in {name}": _listed(nodes)
        for name, nodes in (("A", found.unmatched_a), ("B", found.unmatched_b))
        if nodes
    }

    def files() -> Files:
        rows = [
            *found.pairs,
            *((node, None) for node in found.unmatched_a),
            *((None, node) for node in found.unmatched_b),
        ]
        finding = (
            f"With {counted(len(found.pairs), 'pair')} of nodes laid over each other, the graphs "
            f"are {summary['Distance']} apart. "
            "That is the root of the summed squared differences of their weights."
        )
        table = [(side, [row[k] for row in rows]) for k, side in enumerate("ab")]
        return Files(
            {"pairs": table},
            {"permutation": found.permutation},
            model=found,
            pictures=[_overlay(a, b, found)] if rows else [],
            findings=[finding],
        )

    return Report("Two graphs matched", summary, vars(found), files)


def distances_report(populations: list[Population], matrix: Floats, matcher: str | None) -> Report:
    summary = dict(
        zip(["Graphs", "Others"], map(describe, populations), strict=False)
    ) | describe_labelling(populations, matcher)
    counted_once = (
        np.ones(matrix.shape, bool)
        if len(populations) > 1
        else np.triu(np.ones(matrix.shape, bool), 1)
    )
    values = matrix[counted_once]
    if values.size:
        summary["Distances"] = (
            f"{values.size:,} from {values.min():.6g} to {values.max():.6g}, with median "
            f"{np.median(values):.6g}"
        )

    def draw(_: Any, axes: Any) -> None:
        axes[0].figure.colorbar(axes[0].imshow(matrix, aspect="auto"), ax=axes[0])
        axes[0].set(xlabel="graph", ylabel="graph")
        axes[1].hist(values, bins=30)
        axes[1].set(xlabel="distance", ylabel="pairs")

    def files() -> Files:
        rows, columns = (
            population.names or range(len(population))
            for population in (populations[0], populations[-1])
        )
        made = Files(
            {"distances": [("graph", rows), *zip(columns, matrix.T, strict=True)]},
            {"distances": matrix},
        )
        for word, pick in (
            (("closest", np.argmin), ("farthest apart", np.argmax)) if values.size else ()
        ):
            i, j = np.argwhere(counted_once & (matrix == values[pick(values)]))[0]
            made.findings.append(
                f"Graphs {rows[i]!r} and {columns[j]!r} are {word}, at {matrix[i, j]:.4g}."
            )
        made.pictures.append(
            Picture(
                "All distances, with the graphs counted from 0, and how often each occurs.", draw, 2
            )
        )
        return made

    return Report("Distances between graphs", summary, {"distances": matrix}, files)
