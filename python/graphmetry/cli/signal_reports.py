"""The reports of the verbs for signals."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from .._arrays import Floats, Integers, as_floats
from .._labels import is_table
from ..files.reading import counted
from ..files.writing import edge_columns
from ..filters import Filter
from ..graph import Graph
from ..recovery import Imputed
from .report import Files, Picture, Report, long_form

# Without coordinates, finding places for more nodes would take longer than the work.
_MOST_LAID_OUT = 20_000


def describe(graph: Graph) -> str:
    pieces = "connected" if graph.n_components == 1 else counted(graph.n_components, "component")
    return f"{counted(graph.n_nodes, 'node')}, {counted(graph.n_edges, 'edge')}, {pieces}"


def _undetermined(values: Floats) -> list[str]:
    count = int(np.isnan(values).sum())
    return [
        f"{counted(count, 'value')} still missing, in components of the graph that have none"
    ] * (count > 0)


def can_be_drawn(graph: Graph) -> bool:
    return graph.coordinates is not None or graph.n_nodes <= _MOST_LAID_OUT


def _labels(table: Any, axis: int) -> list[Any] | None:
    return (
        table.axes[axis].tolist()
        if is_table(table) and table.axes[axis].tolist() != list(range(table.shape[axis]))
        else None
    )


def _before_and_after(graph: Graph, given: Floats, results: Floats) -> Picture:
    """One signal, with a column of results for each filter."""
    titles = (
        ["result"] if results.shape[1] == 1 else [f"filter {j}" for j in range(results.shape[1])]
    )

    def draw_signals(plot: Any, axes: Any) -> None:
        places = plot.layout(graph)
        for ax, values, title in zip(axes, [given, *results.T], ["given", *titles], strict=False):
            plot.signal(graph, values, places, ax=ax).set_title(title)

    def draw_counts(_: Any, axes: Any) -> None:
        for ax, values, title in zip(axes, [given, *results.T], ["given", *titles], strict=False):
            ax.hist(values[np.isfinite(values)], bins=50)
            ax.set(title=title, xlabel="value", ylabel="nodes")

    panels = 1 + min(2, results.shape[1])
    return Picture(
        "The first signal, before and after.",
        draw_signals if can_be_drawn(graph) else draw_counts,
        panels,
        (9.4 / panels, 3.8),
    )


def filter_report(
    graph: Graph, signals: Any, method: str, results: dict[str, Any], response: Filter | None
) -> Report:
    """`results` are those for the signals as an array."""
    given, values = as_floats(signals, "the signals"), results["values"]
    missing, count = int(np.isnan(given).sum()), given.size // len(given)
    summary = {
        "Graph": f"{describe(graph)}; {graph.laplacian_kind} Laplacian",
        "Signals": f"{count:,}, with {counted(missing, 'missing value')}",
        "Filter": method,
    }
    if values.shape == given.shape and missing < given.size:
        summary["Change"] = (
            f"{np.sqrt(np.nanmean((values - given) ** 2)):.4g} (root mean square over the given "
            "values)"
        )
    nodes = _labels(signals, 0) or graph.node_names

    def files() -> Files:
        columns = values.reshape(graph.n_nodes, count, -1)
        is_bank = values.ndim > given.ndim
        table = long_form(
            columns if is_bank else columns[..., 0],
            ("node", nodes),
            ("signal", _labels(signals, 1)),
            ("filter", None),
        )
        made = Files({"values": table}, {"values": values}, model=response)
        made.findings.append(
            f"A filter was applied to {counted(count, 'signal')} on "
            f"{counted(graph.n_nodes, 'node')}: {method}."
        )
        if "Change" in summary:
            made.findings.append(
                f"It changed the values by {summary['Change']}."
                + f" It filled {counted(missing - int(np.isnan(values).sum()), 'missing value')}."
                * (missing > 0)
            )
        if count:
            made.pictures.append(
                _before_and_after(graph, given.reshape(graph.n_nodes, -1)[:, 0], columns[:, 0])
            )
        if response is not None:
            caption = (
                "How much of each frequency passes. Low eigenvalues are the patterns that vary "
                "slowly over the graph."
            )
            made.pictures.append(
                Picture(
                    caption,
                    lambda plot, axes: plot.responses(response, graph, ax=axes[0]),
                    size=(6, 2.6),
                )
            )
        return made

    return Report(
        "Signals on a graph, filtered",
        summary,
        results | {"node_names": nodes},
        files,
        warnings=_undetermined(values),
    )


def _draw_series(filled: Imputed, node: Any, plot: Any, axes: Any) -> None:
    plot.series(filled, node, ax=axes[0])


def impute_report(graph: Graph, readings: Any, filled: Imputed) -> Report:
    gaps = np.isnan(as_floats(readings, "the table"))
    values, std = np.asarray(filled.values), np.asarray(filled.std)
    times, nodes = _labels(readings, 0), _labels(readings, 1) or graph.node_names
    summary = {
        "Graph": describe(graph),
        "Table": (
            f"{counted(len(gaps), 'time')}; {counted(int(gaps.sum()), 'value')} missing; "
            f"{counted(int(gaps.all(0).sum()), 'node')} without any"
        ),
    }
    if validated := np.isfinite(filled.validation_rmse):
        summary["Couplings"] = (
            f"{filled.value_coupling:.3g} for values, {filled.change_coupling:.3g} for changes"
        )
        summary["Accuracy"] = (
            f"{filled.validation_rmse:.4g} (root mean square error on readings hidden like the "
            "gaps)"
        )

    def files() -> Files:
        table = [
            *long_form(values, ("time", times), ("node", nodes)),
            ("std", std.ravel()),
            ("filled", gaps.ravel().astype(int)),
        ]
        wide = [
            ("time", times or range(len(values))),
            *zip(nodes or range(graph.n_nodes), values.T, strict=True),
        ]
        made = Files(
            {"values": table, "filled": wide}, {"values": values, "std": std}, model=filled
        )
        made.findings.append(
            (
                f"{gaps.sum():,} of the {gaps.size:,} values were missing. Each was estimated from "
                "its "
                "sensor's readings before and after, and from its neighbours'."
            )
            if gaps.any()
            else "No value was missing, so the table is unchanged."
        )
        if validated:
            made.findings.append(
                "Readings that were hidden in the same pattern came back with an error of "
                f"{filled.validation_rmse:.3g}. "
                "A value plus or minus 1.645 times its std should hold the truth nine times in ten."
            )
        # The two nodes with the most gaps, and a middling one.
        ranked = [
            node
            for node in np.argsort(-gaps.sum(0), kind="stable")
            if gaps[:, node].any() and np.isfinite(values[:, node]).all()
        ] or [0]
        for node in dict.fromkeys(
            ranked[k] for k in (0, min(1, len(ranked) - 1), len(ranked) // 2)
        ):
            name = filled.values.columns[node] if is_table(filled.values) else node
            caption = (
                f"Node {nodes[node] if nodes else node}, with "
                f"{counted(int(gaps[:, node].sum()), 'missing value')}."
            )
            made.pictures.append(
                Picture(
                    caption,
                    partial(_draw_series, filled, name),
                    size=(9.4, 2.3),
                )
            )
        if can_be_drawn(graph):
            made.pictures.append(
                Picture(
                    "The share of each node's values that were missing.",
                    lambda plot, axes: plot.signal(graph, gaps.mean(0), ax=axes[0]),
                )
            )
        return made

    results = vars(filled) | {"values": values, "std": std, "node_names": nodes, "times": times}
    return Report(
        "Gaps in sensor readings, filled", summary, results, files, warnings=_undetermined(values)
    )


def reduce_report(graph: Graph, reduced: Graph, nodes: Integers, promise: str) -> Report:
    values = {
        "n_nodes": reduced.n_nodes,
        "n_edges": reduced.n_edges,
        "kept": nodes,
        "node_names": reduced.node_names,
        "edges": reduced.edges,
        "edge_weights": reduced.edge_weights,
    }

    def draw(plot: Any, axes: Any) -> None:
        if can_be_drawn(graph):
            places = plot.layout(graph)
            plot.graph(graph, places, ax=axes[0])
            plot.graph(
                reduced, places[nodes], labels=reduced.node_names or nodes.tolist(), ax=axes[1]
            )
        for ax, shown, title in zip(axes, (graph, reduced), ("given", "reduced"), strict=True):
            ax.set_title(title)
            if not can_be_drawn(graph):
                ax.hist(shown.degrees, bins=50, log=True)
                ax.set(xlabel="weighted degree", ylabel="nodes")

    def files() -> Files:
        # In files, a node keeps the number that it had.
        named = (
            reduced
            if reduced.node_names
            or (reduced.n_nodes == graph.n_nodes and (np.diff(nodes) > 0).all())
            else reduced._named(nodes.tolist())
        )
        finding = f"The graph ({describe(graph)}) was reduced ({describe(reduced)}). {promise}"
        return Files(
            {"edges": edge_columns(named)},
            {"kept": nodes},
            {"reduced": named},
            named,
            [Picture("The graph before and after.", draw, 2)],
            [finding],
        )

    return Report(
        "A graph, reduced",
        {"Graph": describe(graph), "Reduced": describe(reduced)},
        values,
        files,
    )
