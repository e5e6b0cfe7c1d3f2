"""Collections in the format of the TU Dortmund graph benchmarks."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from .._arrays import Floats
from .edge_lists import EdgeOptions, EdgeRows
from .edge_populations import densify
from .parts import Parts
from .reading import Reading, Source, counted
from .table import Table
from .tables import open_table


def read_collection(
    edge_file: Path, options: EdgeOptions, role: str | int | None, reading: Reading
) -> Parts:
    """Labels become one indicator each, unless the nodes' are asked for as roles."""
    prefix = edge_file.name[: -len("A.txt")]
    plain = replace(reading, delimiter=",", decimal=".", header=0)

    def part(name: str, rows: int | None = None) -> Table | None:
        path = edge_file.with_name(f"{prefix}{name}.txt")
        table = open_table(Source(path), plain) if path.exists() else None
        if table is not None and rows is not None and len(table) != rows:
            raise ValueError(f"{path} has {counted(len(table), 'row')}, where {rows:,} are due")
        return table

    def features(kind: str, rows: int, with_labels: bool = True) -> tuple[list[Floats], list[str]]:
        blocks: list[Floats] = []
        names: list[str] = []
        if (table := part(f"{kind}_attributes", rows)) is not None:
            blocks.append(table.numbers(range(table.width)))
            names += [f"attribute {c}" for c in range(table.width)]
        if with_labels and (table := part(f"{kind}_labels", rows)) is not None:
            (codes,), labels = table.encode([0])
            blocks.append(np.asarray(codes[:, None] == np.arange(len(labels)), dtype=float))
            names += [f"label {label}" for label in labels]
        return blocks, names

    edges, indicator = part("A"), part("graph_indicator")
    if edges is None or indicator is None or edges.width != 2:
        raise ValueError(
            f"{edge_file} needs two columns, and {prefix}graph_indicator.txt beside it"
        )
    owners = indicator.numbers([0])[:, 0].astype(np.int64) - 1
    if (unordered := np.diff(owners, prepend=0) < 0).any() or owners[-1] > 2 * len(owners):
        raise ValueError(
            f"{indicator.where(int(unordered.argmax()))}: the graphs must be numbered upwards from "
            "1"
        )
    ends = edges.numbers([0, 1]).T - 1
    stray = ((ends < 0) | (ends >= len(owners)) | (ends % 1 != 0)).any(0)
    sources, targets = np.where(stray, 0, ends).astype(np.int32, order="C")
    stray |= owners[sources] != owners[targets]
    if stray.any():
        raise ValueError(
            f"{edges.where(int(stray.argmax()))}: the ends are not two nodes of one graph"
        )

    sizes = np.bincount(owners).tolist()
    layers, layer_names = (
        features("edge", len(edges)) if options.weights not in ("none", ["none"]) else ([], [])
    )
    # An attribute may be 0, so that the edge itself needs a layer.
    if not any(name.startswith("label") for name in layer_names):
        layers, layer_names = [np.ones((len(edges), 1)), *layers], ["edge", *layer_names]
    graphs, _ = densify(
        EdgeRows(len(owners), sources, targets, edges.where), np.hstack(layers), sizes, options
    )
    parts = Parts(
        graphs,
        list(range(1, len(sizes) + 1)),
        layer_names=layer_names if len(layer_names) > 1 else None,
    )
    cuts = np.cumsum(sizes)[:-1]
    attributes, parts.attribute_names = features("node", len(owners), with_labels=role is None)
    parts.node_attributes = np.split(np.hstack(attributes), cuts) if attributes else None
    if parts.attribute_names[:3] == ["attribute 0", "attribute 1"]:
        parts.coordinates = parts.node_attributes
    if role is not None:
        if role != "label" or (labels := part("node_labels", len(owners))) is None:
            raise ValueError(
                f'the only role of a TU collection is "label", from {prefix}node_labels.txt'
            )
        parts.roles = [
            roles.tolist() for roles in np.split(np.array(labels.labels(0), dtype=object), cuts)
        ]
    if (classes := part("graph_labels", len(sizes))) is not None:
        parts.covariates["label"] = classes.categories(0)
    if (values := part("graph_attributes", len(sizes))) is not None:
        parts.covariates |= {
            f"attribute {c}": values.numbers([c])[:, 0] for c in range(values.width)
        }
    reading.note(
        f"{prefix[:-1]}: a TU collection with {counted(len(owners), 'node')} and "
        f"{counted(len(edges), 'row')} of edges; "
        f"{counted(len(layer_names), 'layer')} and "
        f"{counted(len(parts.attribute_names), 'node attribute')}; labels become indicators"
    )
    return parts
