"""The fit of graphs on graphs."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from . import _core
from ._arrays import Floats, Integers
from ._fits import weights_for
from ._options import fill
from ._progress import Progress, reporting
from ._records import restored
from ._sample import Sample

_OF_PAIRS = (
    "A_ij",
    "A_ji",
    "row_i",
    "row_j",
    "column_i",
    "column_j",
    "loop_i",
    "loop_j",
    "edges",
    "loops",
)
_OF_NODES = ("row_i", "column_i", "loop_i", "edges", "loops")


@dataclass
class EquivariantFit:
    pair_coef: Floats
    node_coef: Floats
    pair_terms: list[str]
    node_terms: list[str]
    loss: float
    variance: float
    r2: float
    permutations: Integers
    distances: Floats
    loss_history: Floats
    n_iter: int
    converged: bool
    graph_names: list[Hashable] | None
    layout: dict[str, Any]
    """What the inputs and outputs look like."""

    def predict(self, inputs: Sample) -> Sample:
        layout = self.layout
        inputs = inputs.like(Sample([], False, **layout["inputs"]))
        fields = layout["map"] | {"pair_coef": self.pair_coef, "node_coef": self.node_coef}
        graphs = _core.apply_map(restored(_core.EquivariantMap(), fields), inputs.to_core())
        has_nodes = self.node_coef.shape[1] > self.pair_coef.shape[1]
        return Sample(
            [graph.edges[None] for graph in graphs],
            node_attributes=[graph.node_attributes[None] for graph in graphs if has_nodes],
            node_names=inputs.node_names,
            names=inputs.names,
            **layout["outputs"],
        )


def paired(inputs: Sample, outputs: Sample) -> Sample:
    """The inputs in the order of the outputs, by name if both have names."""
    if not inputs.names or not outputs.names or inputs.names == outputs.names:
        return inputs
    place = {name: k for k, name in enumerate(inputs.names)}
    if lacking := [name for name in outputs.names if name not in place]:
        raise ValueError(
            f"the graphs are paired by name, but there is no input called {lacking[0]!r}"
        )
    return inputs.take([place[name] for name in outputs.names])


def _terms(inputs: Sample, of_layer: tuple[str, ...], of_attribute: tuple[str, ...]) -> list[str]:
    layers = inputs.layer_names or range(inputs.edges[0].shape[3])
    attributes = inputs.attribute_names or range(
        inputs.node_attributes[0].shape[2] if inputs.node_attributes else 0
    )
    return [
        "1",
        *(f"{term}[{layer}]" if len(layers) > 1 else term for layer in layers for term in of_layer),
        *(f"{term}[{name}]" for name in attributes for term in of_attribute),
    ]


def _names(sample: Sample) -> dict[str, Any]:
    return {"layer_names": sample.layer_names, "attribute_names": sample.attribute_names}


def fit_equivariant(
    inputs: Sample, outputs: Sample, sample_weight: Any, progress: Progress, **options: Any
) -> EquivariantFit:
    settings, weights = (
        fill(_core.EquivariantOptions(), **options),
        weights_for(outputs, sample_weight),
    )
    with reporting(progress) as callback:
        result = _core.equivariant_regression(
            paired(inputs, outputs).to_core(), outputs.to_core(), settings, weights, callback
        )
    found = result.map
    return EquivariantFit(
        found.pair_coef,
        found.node_coef,
        _terms(inputs, _OF_PAIRS, ("a_i", "a_j", "attributes")),
        _terms(inputs, _OF_NODES, ("a_i", "attributes")),
        result.loss,
        result.variance,
        result.r2,
        result.permutations,
        result.distances,
        result.loss_history,
        result.n_iter,
        result.converged,
        list(outputs.names) or None,
        {
            "map": {name: getattr(found, name) for name in ("input_layers", "sums", "directed")},
            "inputs": _names(inputs),
            "outputs": _names(outputs) | {"layered": outputs.layered},
        },
    )
