"""What the reports on populations share: a model's slots, its alignment and its settings."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Floats
from .._fits import Aligned
from .._options import MATCHING
from ..files.reading import listed
from ..graph import Graph
from ..population import Population
from .report import Files, Picture, long_form

# Above this, the lines of a dense graph hide each other.
_MOST_NODES_DRAWN = 60


@dataclass
class Slots:
    """How a model's nodes and layers are named and placed."""

    size: int
    names: Sequence[Hashable] | None
    layers: Sequence[str] | None = None
    attributes: Sequence[str] | None = None
    places: Floats | None = None

    @classmethod
    def of(cls, population: Population, fit: Aligned) -> Slots:
        """A slot lies at the mean place of the nodes that took it."""
        places, size = None, fit.permutations.shape[1]
        if population.coordinates is not None:
            padded = np.full((len(population), size, 2), np.nan)
            for own, given in zip(padded, population.coordinates, strict=True):
                own[: len(given)] = given[:, :2]
            laid = np.take_along_axis(padded, fit.permutations[..., None], axis=1)
            places = np.nansum(laid, axis=0) / np.maximum((~np.isnan(laid)).sum(axis=0), 1)
        return cls(size, fit.slot_names, population.layer_names, population.attribute_names, places)

    def edge_axes(self) -> list[tuple[str, Any]]:
        return [("source", self.names), ("target", self.names), ("layer", self.layers)]

    def node_axes(self) -> list[tuple[str, Any]]:
        return [("slot", self.names), ("attribute", self.attributes)]

    def graph(self, weights: Floats) -> Graph:
        flat = weights.sum(axis=2) if weights.ndim == 3 else weights
        # What rounding leaves of an entry that is 0 in all graphs is no edge.
        flat = np.where(np.abs(flat) > 1e-14 * np.abs(flat).max(), flat, 0)
        return Graph(flat, node_names=self.names, coordinates=self.places)

    def largest(self, weights: Floats) -> tuple[float, str]:
        source, target, *layer = map(int, np.unravel_index(np.abs(weights).argmax(), weights.shape))
        names = self.names or range(len(weights))
        where = f"({names[source]}, {names[target]})"
        if layer:
            where += f" of layer {self.layers[layer[0]] if self.layers else layer[0]}"
        return weights[(source, target, *layer)], where

    def summarize(self, weights: Floats) -> str:
        value, where = self.largest(weights)
        return f"entries sum to {weights.sum():.6g}; the largest in size is {value:.4g} at {where}"

    def picture(self, caption: str, weights: Floats, like: Floats) -> Picture:
        """In the layout of the graph `like`."""
        graph = self.graph(weights)
        caption += " Layers are added up." * (weights.ndim == 3)
        if not self.can_draw:
            return Picture(caption, lambda plot, axes: plot.matrix(graph, ax=axes[0]), size=(6, 5))
        return Picture(
            caption,
            lambda plot, axes: (
                plot.graph(graph, plot.layout(self.graph(like)), ax=axes[0]),
                plot.matrix(graph, ax=axes[1]),
            ),
            panels=2,
        )

    @property
    def can_draw(self) -> bool:
        return self.size <= _MOST_NODES_DRAWN or self.places is not None

    def row(
        self, caption: str, several: Floats | list[Floats], titles: Sequence[Any]
    ) -> list[Picture]:
        """Side by side; none if they are too large to show as lines."""
        drawn = list(map(self.graph, several))
        return [
            Picture(
                caption,
                lambda plot, axes: plot.graphs(drawn, titles=titles, axes=axes),
                len(drawn),
                (2.6, 2.8) if len(drawn) > 2 else (4, 3.8),
            )
        ] * self.can_draw


def add_alignment(files: Files, fit: Aligned, slots: Slots, by: Any = None) -> None:
    """Who took which slot; and the role table, if named nodes recur in unlabelled graphs."""
    present = fit.permutations < fit.sizes[:, None]
    nodes = (
        np.where(present, fit.permutations, np.nan) if fit.node_names is None else fit.node_names
    )
    files.tables["alignment"] = long_form(
        nodes, ("graph", fit.graph_names), ("slot", slots.names), value="node"
    )
    if fit.slot_roles:
        files.tables["slots"] = long_form(
            np.fromiter(fit.slot_roles, dtype=object), ("slot", slots.names), value="role"
        )
    if fit.node_names is None or fit.slot_names or 2 * len(set(nodes[present])) > present.sum():
        return
    from ..roles import role_table

    table = role_table(fit, by)
    files.tables["roles"] = [(name, column.to_numpy()) for name, column in table.counts.items()]
    caption = "How often each node took each slot. Nodes that share slots play like roles."
    if by is not None:
        caption = (
            "The usual slot in each group, for the nodes that change most. Grey is a node's "
            "commonest."
        )
        if changing := list(table.change.index[table.change > 0]):
            files.findings.append(
                f"The nodes whose slots differ most between the groups are {listed(changing)}."
            )
    height = 1.4 + 0.16 * min(25, len(table.usual))
    files.pictures.append(
        Picture(caption, lambda plot, axes: plot.roles(table, ax=axes[0]), size=(7, height))
    )


def settings_of(options: Any) -> dict[str, Any]:
    """All fields of a C++ options struct, so that a report shows the defaults too."""
    own = {name: getattr(options, name) for name in dir(options) if not name.startswith("_")}
    match = own.pop("match", None)
    return own | {name: getattr(match, name) for name in MATCHING if match is not None}
