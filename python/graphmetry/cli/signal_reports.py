"""The summaries and tables of the verbs for signals."""

from typing import Any

import numpy as np

from .._arrays import Integers, as_floats
from ..graph import Graph
from ..recovery import Imputed
from .output import Report, Table, entries


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _describe(graph: Graph) -> str:
    pieces = "connected" if graph.n_components == 1 else _counted(graph.n_components, "component")
    return f"{_counted(graph.n_nodes, 'node')}, {_counted(graph.n_edges, 'edge')}, {pieces}"


def _undetermined(report: Report, values: Any) -> None:
    if count := int(np.isnan(values).sum()):
        report.warnings.append(
            f"{_counted(count, 'value')} remain missing, in components of the graph that have none"
        )


def filter_report(graph: Graph, signals: Any, method: str, results: dict[str, Any]) -> Report:
    given, values = as_floats(signals, "the signals"), results["values"]
    missing = int(np.isnan(given).sum())
    report = Report(
        {
            "Graph": f"{_describe(graph)}; {graph.laplacian_kind} Laplacian",
            "Signals": f"{given.size // len(given):,}, with {_counted(missing, 'missing value')}",
            "Filter": method,
        },
        results,
        {
            "values": Table(
                ["node", *["signal", "filter"][2 - given.ndim :][: values.ndim - 1], "value"],
                entries(values),
            )
        },
        {"values": values},
    )
    if values.shape == given.shape and missing < given.size:
        change = np.sqrt(np.nanmean((values - given) ** 2))
        report.summary["Change"] = f"{change:.4g} (root mean square over the given values)"
    _undetermined(report, values)
    return report


def impute_report(graph: Graph, readings: Any, filled: Imputed) -> Report:
    gaps = np.isnan(as_floats(readings, "the table"))
    rows = ((*row, filled.std[row[:2]], int(gaps[row[:2]])) for row in entries(filled.values))
    report = Report(
        {
            "Graph": _describe(graph),
            "Table": f"{_counted(len(gaps), 'time')}; {_counted(int(gaps.sum()), 'value')} missing; "
            f"{_counted(int(gaps.all(0).sum()), 'node')} without any",
        },
        vars(filled),
        {"values": Table(["time", "node", "value", "std", "filled"], rows)},
        {"values": filled.values, "std": filled.std},
    )
    if np.isfinite(filled.validation_rmse):
        report.summary |= {
            "Couplings": f"{filled.value_coupling:.3g} for values, {filled.change_coupling:.3g} for changes",
            "Accuracy": f"{filled.validation_rmse:.4g} (root mean square error on readings hidden like the gaps)",
        }
    _undetermined(report, filled.values)
    return report


def reduce_report(graph: Graph, reduced: Graph, nodes: Integers) -> Report:
    ends, weights = reduced.edges, reduced.edge_weights
    return Report(
        {"Graph": _describe(graph), "Reduced": _describe(reduced)},
        {
            "n_nodes": reduced.n_nodes,
            "n_edges": reduced.n_edges,
            "kept": nodes,
            "edges": ends,
            "edge_weights": weights,
        },
        {
            "edges": Table(
                ["source", "target", "weight"], zip(*ends.T.tolist(), weights.tolist(), strict=True)
            ),
            "nodes": Table(["node", "original"], entries(nodes)),
        },
        {"kept": nodes},
    )
