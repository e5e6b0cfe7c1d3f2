"""Training and applying networks, for the estimators and the commands."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, as_floats, is_a, is_sparse
from ._labels import class_array, encode_labels, in_order_of, is_table, several_classes
from ._options import fill, whole
from ._progress import Progress, reporting
from ._records import Record, record_of, restored
from ._sample import Sample, distinct_roles
from ._signals import Signals, node_index, node_numbers, series_of
from .graph import Graph


@dataclass
class NetworkFit:
    network: Record
    loss_history: Floats
    validation_history: Floats
    best_epoch: int
    classes: Any = None
    target_shape: tuple[int, ...] = ()
    target_names: list[Hashable] | None = None
    feature_names: list[str] | None = None
    layer_names: list[str] | None = None
    roles: list[Hashable] | None = None

    @classmethod
    def of(cls, trained: _core.TrainedNetwork, **names: Any) -> NetworkFit:
        return cls(**record_of(trained), **names)

    def core(self) -> _core.Network:
        return restored(_core.Network(), self.network)

    def answers(self, outputs: Floats) -> Any:
        """The likeliest classes, or the values in the shape of the targets."""
        if self.classes is not None:
            return self.classes[outputs.argmax(axis=1)]
        return outputs.reshape(len(outputs), *self.target_shape)


def network_options(level: str, task: str, **given: Any) -> _core.NetworkOptions:
    if "hidden" in given:
        hidden = given["hidden"]
        given["hidden"] = [
            whole(w, "hidden") for w in (hidden if np.iterable(hidden) else [hidden])
        ]
    return fill(_core.default_network_options(level, task), **given)


def core_features(values: Any) -> _core.Features:
    if not is_sparse(values):
        dense = as_floats(values, "the features")
        if dense.ndim not in (1, 2):
            raise ValueError(f"the features must be a matrix; got the shape {dense.shape}")
        return _core.Features.from_dense(dense[:, None] if dense.ndim == 1 else dense)
    if values.ndim != 2 or max(*values.shape, values.nnz) > _core.MAX_SPARSE_SIZE:
        raise ValueError(
            f"sparse features must be a matrix of at most {_core.MAX_SPARSE_SIZE:,} entries"
        )
    # Converted first, so that repeated entries do not add up in a narrow type.
    rows = (values if values.format == "csr" else values.astype(np.float64)).tocsr()
    columns, starts = (part.astype(np.int32) for part in (rows.indices, rows.indptr))
    return _core.Features.from_rows(
        as_floats(rows.data, "the features"), columns, starts, rows.shape[1]
    )


class NodeInput:
    """A graph with features. Results come in the rows and with the index that those had."""

    def __init__(
        self, graph: Graph, features: Any, edge_features: Any, names: list[str] | None = None
    ) -> None:
        self.graph, self.names = graph, None
        self._rows: Signals | None = None
        if is_a(features, "pandas", "DataFrame") and all(isinstance(c, str) for c in features):
            if names is not None and list(features) != names:
                if lacking := [name for name in names if name not in features]:
                    raise ValueError(f"the network needs the feature {lacking[0]!r}")
                features = features[names]
            self.names = list(features)
        if is_table(features) or isinstance(features, Mapping):
            self._rows = Signals(graph, features, "the features")
            features = self._rows.matrix
            if (unknown := np.isnan(features).any(axis=1)).any():
                raise ValueError(
                    f"node {node_index(graph).tolist()[unknown.argmax()]!r} lacks a feature"
                )
        edges = (
            np.empty((0, 0)) if edge_features is None else as_floats(edge_features, "edge_features")
        )
        if edges.ndim not in (1, 2):
            raise ValueError(
                f"edge_features must have a row for each edge; got the shape {edges.shape}"
            )
        self.core = (
            graph._core,
            _core.Features() if features is None else core_features(features),
            edges[:, None] if edges.ndim == 1 else edges,
        )

    def in_node_order(self, targets: Any, label: str) -> Signals:
        named = is_table(targets) or isinstance(targets, Mapping)
        if not named and self._rows is not None and self._rows._rows is not None:
            raise ValueError(
                "the features go by their index, in another order than the graph's nodes; give "
                f"{label} that index too"
            )
        return Signals(self.graph, targets, label)

    def label_codes(self, labels: Any, fewest: int = 2) -> tuple[list[Any], Any]:
        """The classes, and each node's number among them or -1."""
        labels = series_of(labels) if isinstance(labels, Mapping) else labels
        classes, numbers = several_classes(labels, fewest)
        if is_table(labels):
            import pandas as pd

            numbers = pd.Series(numbers, labels.index)
        ordered = self.in_node_order(numbers, "the labels").matrix[:, 0]
        return classes, np.nan_to_num(ordered, nan=-1).astype(np.int32)

    def labelled(self, values: Any, columns: Any = None) -> Any:
        return values if self._rows is None else self._rows.labelled(values, columns)


def _columns(targets: Any) -> list[Hashable] | None:
    return list(targets) if is_a(targets, "pandas", "DataFrame") else None


def fit_nodes(
    data: NodeInput, targets: Any, task: str, validation: Any, progress: Progress, **options: Any
) -> NetworkFit:
    held = [] if validation is None else node_numbers(data.graph, validation, "validation").tolist()
    names: dict[str, Any] = {"feature_names": data.names}
    if task == "classification":
        classes, codes = data.label_codes(targets)
        known, names["classes"] = _core.Targets.of_labels(codes, held), class_array(classes)
    else:
        values = data.in_node_order(targets, "the targets")
        known = _core.Targets.of_values(values.matrix, held)
        names |= {"target_shape": values.shape, "target_names": _columns(targets)}
    settings = network_options("nodes", task, **options)
    with reporting(progress) as report:
        return NetworkFit.of(_core.train_node_network(*data.core, known, settings, report), **names)


def node_outputs(fit: NetworkFit, data: NodeInput, progress: Progress = False) -> Floats:
    with reporting(progress) as report:
        return _core.predict_nodes(fit.core(), *data.core, report)


def _with_role_indicators(sample: Sample, roles: list[Hashable]) -> _core.Graphs:
    """Roles are features like any other."""
    if unseen := [role for role in distinct_roles(sample) if role not in roles]:
        raise ValueError(f"the network was not trained on the role {unseen[0]!r}")
    if roles and not sample.roles:
        raise ValueError("the network was trained on graphs with roles")
    if roles:
        sample, indicator = (
            sample.take(range(len(sample))),
            dict(zip(roles, np.eye(len(roles)), strict=True)),
        )
        marks = [
            np.reshape([indicator[r] for r in own], (1, -1, len(roles))) for own in sample.roles
        ]
        if sample.node_attributes:
            marks = [
                np.concatenate(pair, axis=2)
                for pair in zip(sample.node_attributes, marks, strict=True)
            ]
        sample = replace(sample, node_attributes=marks)
    return replace(sample, roles=[], node_names=[]).to_core()


def graph_values(sample: Sample, targets: Any) -> Floats:
    if isinstance(targets, Mapping):
        targets = series_of(targets)
    values = as_floats(in_order_of(targets, sample.names, "targets"), "the targets")
    if values.ndim not in (1, 2) or len(values) != len(sample) or not values.size:
        raise ValueError(
            f"there are {len(sample)} graphs, but the targets have the shape {values.shape}"
        )
    return values


def fit_graphs(
    sample: Sample, targets: Any, task: str, progress: Progress, **options: Any
) -> NetworkFit:
    roles = distinct_roles(sample)
    names: dict[str, Any] = {
        "feature_names": sample.attribute_names,
        "layer_names": sample.layer_names,
        "roles": roles,
    }
    if task == "classification":
        codes, classes = encode_labels(targets, sample.names, len(sample), "labels")
        known = _core.Targets.of_labels(np.array(codes, np.int32), [])
        names["classes"] = class_array(classes)
    else:
        values = graph_values(sample, targets)
        known = _core.Targets.of_values(values.reshape(len(values), -1), [])
        names |= {"target_shape": values.shape[1:], "target_names": _columns(targets)}
    graphs, settings = (
        _with_role_indicators(sample, roles),
        network_options("graphs", task, **options),
    )
    with reporting(progress) as report:
        return NetworkFit.of(_core.train_graph_network(graphs, known, settings, report), **names)


def graph_outputs(fit: NetworkFit, sample: Sample, progress: Progress = False) -> Floats:
    trained_on = Sample([], False, layer_names=fit.layer_names, attribute_names=fit.feature_names)
    graphs = _with_role_indicators(sample.like(trained_on), fit.roles or [])
    with reporting(progress) as report:
        return _core.predict_graphs(fit.core(), graphs, report)
