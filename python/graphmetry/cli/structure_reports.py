"""The reports on sensors and clusters."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import _core
from .._options import fill
from .._signals import node_numbers
from ..clustering import ClusteringFit
from ..files.reading import counted, listed
from ..graph import Graph
from ..sampling import SensorPlacement
from .report import Files, Picture, Report, long_form
from .signal_reports import can_be_drawn, describe
from .slots import settings_of

# Below this, a graph's communities are hardly more than any graph has by chance.
_WEAK_MODULARITY = 0.3


def _places(graph: Graph, nodes: Any) -> list[tuple[str, Any]]:
    if graph.coordinates is None:
        return []
    return list(zip("xyz", graph.coordinates[node_numbers(graph, nodes, "nodes")].T, strict=False))


def placement_report(graph: Graph, placement: SensorPlacement, on_readings: bool) -> Report:
    errors, count = placement.errors, len(placement.nodes)
    std = np.asarray(placement.std)
    basis = "on the readings" if on_readings else "for a signal whose precision is the Laplacian"
    summary = {
        "Graph": describe(graph),
        "Sensors": f"{count:,} new"
        + f", beside {len(placement.existing):,}" * bool(placement.existing)
        + f"; most useful first: {listed(np.asarray(placement.nodes, dtype=object))}" * bool(count),
        "Error": f"{errors[-1]:.4g} (root mean square, {basis})",
    }

    def files() -> Files:
        made = Files(model=placement, arrays={"errors": errors})
        made.tables["sensors"] = [
            ("rank", np.arange(1, count + 1)),
            ("node", placement.nodes),
            *_places(graph, placement.nodes),
            ("error", errors[1:]),
        ]
        made.tables["std"] = long_form(std, ("node", graph.node_names), value="std")
        made.findings.append(
            f"The places of {counted(count, 'new sensor')} were chosen so that interpolation gives "
            "the other nodes with the "
            "least error, if neighbours have like values. The table sensors has them, the most "
            "useful first."
        )
        if count > 1 and np.isfinite(errors[count // 2]) and errors[-1] > 0:
            made.findings.append(
                f"With only the first {count // 2:,}, the expected error is "
                f"{errors[count // 2] / errors[-1] - 1:.0%} higher."
            )
        made.pictures.append(
            Picture(
                "The expected error with the first few sensors.",
                lambda plot, axes: plot.placement_errors(placement, ax=axes[0]),
                size=(6, 2.8),
            )
        )
        if can_be_drawn(graph):
            every = [*placement.nodes, *placement.existing]
            shown = np.where(np.isfinite(std), std, np.nan)
            made.pictures.insert(
                0,
                Picture(
                    "The sensors as rings, and each node's expected error.",
                    lambda plot, axes: plot.sampling_density(graph, shown, every, ax=axes[0]),
                    size=(7, 5),
                ),
            )
        return made

    return Report("Where to place sensors", summary, vars(placement) | {"std": std}, files)


def draws_report(
    graph: Graph, band: int, shares: Any, nodes: Any, needed: int, options: dict[str, Any]
) -> Report:
    promise = fill(_core.IsometryOptions(), **options)
    shares = np.asarray(shares)
    guarantee = (
        f"{needed:,} draws keep the energy of every signal in the first {band:,} eigenvectors "
        "within "
        f"{promise.delta:.0%}, with a probability of {1 - promise.epsilon:.4g}"
    )
    summary = {
        "Graph": describe(graph),
        "Draws": f"{len(nodes):,}, of {counted(len(set(nodes)), 'different node')}",
        "Enough": guarantee,
    }

    def files() -> Files:
        made = Files(
            arrays={"distribution": shares},
            findings=[
                f"Nodes were drawn {len(nodes):,} times, each by how much of the smooth signals it "
                f"sees. {guarantee}."
            ],
        )
        made.tables["sensors"] = [
            ("node", nodes),
            *_places(graph, nodes),
            ("probability", shares[node_numbers(graph, nodes, "nodes")]),
        ]
        made.tables["distribution"] = long_form(
            shares, ("node", graph.node_names), value="probability"
        )
        if can_be_drawn(graph):
            made.pictures.append(
                Picture(
                    "Each node's probability, with rings around those drawn.",
                    lambda plot, axes: plot.sampling_density(graph, shares, nodes, ax=axes[0]),
                    size=(7, 5),
                )
            )
        if graph.n_components < graph.n_nodes:
            made.pictures.append(
                Picture(
                    "The spectrum, and where the band ends.",
                    lambda plot, axes: plot.spectrum(graph, band, ax=axes[0]),
                    size=(6, 2.8),
                )
            )
        return made

    values = {"nodes": nodes, "distribution": shares, "samples_needed": needed}
    return Report(
        "Random samples of a graph", summary, values, files, settings=settings_of(promise)
    )


def cluster_report(
    graph: Graph, fit: ClusteringFit, wanted: int | str, options: dict[str, Any]
) -> Report:
    sizes, left = np.bincount(fit.labels[fit.labels >= 0]), int((fit.labels < 0).sum())
    summary = {
        "Graph": describe(graph),
        "Clusters": (
            f"{fit.n_clusters:,}{', as the spectrum suggests' * (wanted == 'auto')}, of "
            f"{sizes.min():,} to {sizes.max():,} nodes"
        ),
        "Method": f"{fit.method}, with {fit.regularization:g} times the mean degree added",
        "Modularity": f"{fit.modularity:.4f}",
        "Normalised cut": f"{fit.normalized_cut:.4f}",
    }
    if left:
        summary["In none"] = (
            f"{counted(left, 'node')} without edges or in tiny components (label -1)"
        )

    def files() -> Files:
        from ..estimators import SpectralClustering

        model = SpectralClustering(wanted, **options)._adopt(vars(fit) | {"graph": graph})
        made = Files(model=model, arrays={"labels": fit.labels})
        made.tables["clusters"] = long_form(fit.labels, ("node", graph.node_names), value="cluster")
        made.tables["sizes"] = long_form(sizes, ("cluster", None), value="nodes")
        made.findings.append(
            f"The graph was split into {counted(fit.n_clusters, 'cluster')}. On average "
            f"{fit.normalized_cut / fit.n_clusters:.1%} of a cluster's weight leads to others."
        )
        if np.isfinite(fit.modularity):
            made.findings.append(
                f"The modularity is {fit.modularity:.3f}: that much more of the weight lies within "
                "clusters "
                "than chance would put "
                f"there{', which is little' * (fit.modularity < _WEAK_MODULARITY)}."
            )
        if left:
            made.findings.append(f"In no cluster are {summary['In none']}.")
        if graph.coordinates is not None or graph.n_nodes <= 5000:
            made.pictures.append(
                Picture(
                    "Each node in the colour of its cluster.",
                    lambda plot, axes: plot.clusters(graph, fit.labels, ax=axes[0]),
                    size=(7, 5.5),
                )
            )
        made.pictures.append(
            Picture(
                "The weights, with the nodes sorted by cluster. Clusters show as dark blocks.",
                lambda plot, axes: plot.cluster_matrix(graph, fit.labels, ax=axes[0]),
                size=(6, 5),
            )
        )
        return made

    settings = settings_of(fill(_core.ClusteringOptions(), n_clusters=fit.n_clusters, **options))
    return Report("Clusters of a graph", summary, vars(fit), files, settings=settings)
