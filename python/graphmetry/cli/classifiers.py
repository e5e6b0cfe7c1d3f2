"""The learners behind `classify`, in one form: from known classes to the chances of all."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from .. import _core, _networks
from .._arrays import Floats
from .._labels import class_array
from .._options import fill
from .._sample import sample_of
from ..files.reading import counted
from ..graph import Graph
from ..kernels import fit_labeling
from ..population import Population
from ..recovery import spread_labels
from . import inputs, signal_reports
from .report import Picture
from .slots import settings_of

_MOST_LAID_OUT = 5000


@dataclass
class Learned:
    classes: Any
    chances: Floats
    """A row of NaN where no label reaches."""
    method: str
    settings: dict[str, Any] = field(default_factory=dict)
    model: Callable[[], Any] = lambda: None
    """Called only for --out, since scikit-learn takes long to load."""

    def predicted(self) -> Any:
        best = self.classes.astype(object)[self.chances.argmax(axis=1)]
        return np.where(np.isnan(self.chances[:, 0]), np.array(None), best)


def _estimator(kind: str, options: dict[str, Any], fitted: dict[str, Any]) -> Callable[[], Any]:
    def make() -> Any:
        from .. import estimators

        return getattr(estimators, kind)(**options)._adopt(fitted)

    return make


def _from_network(
    kind: str, fit: _networks.NetworkFit, chances: Floats, options: dict[str, Any]
) -> Learned:
    used = dict(fit.network["options"])
    for name in ("batch_size", "readout") if kind == "NodeClassifier" else ():
        del used[name]
    method = (
        f"{used['layer']} layers of {' and '.join(map(str, used['hidden']))} units, after "
        f"{counted(fit.best_epoch, 'epoch')}"
    )
    return Learned(fit.classes, chances, method, used, _estimator(kind, options, vars(fit)))


@dataclass
class _OnGraph:
    graph: Graph
    noun: ClassVar[str] = "node"

    def names(self) -> Sequence[Hashable] | None:
        return self.graph.node_names

    def describe(self) -> dict[str, str]:
        return {"Graph": signal_reports.describe(self.graph)}

    def pictures(self, labels: Any) -> list[Picture]:
        if self.graph.coordinates is None and self.graph.n_nodes > _MOST_LAID_OUT:
            return []
        return [
            Picture(
                "Each node in the colour of its class.",
                lambda plot, axes: plot.clusters(self.graph, labels, ax=axes[0]),
                size=(7, 5.5),
            )
        ]


@dataclass
class NodeLearner(_OnGraph):
    features: Any
    progress: bool
    options: dict[str, Any]

    def learn(self, labels: Any, validation: Any = None) -> Learned:
        data = _networks.NodeInput(self.graph, self.features, None)
        fit = _networks.fit_nodes(
            data, labels, "classification", validation, self.progress, **self.options
        )
        return _from_network("NodeClassifier", fit, _networks.node_outputs(fit, data), self.options)


@dataclass
class SpreadLearner(_OnGraph):
    progress: bool
    options: dict[str, Any]

    def learn(self, labels: Any, validation: Any = None) -> Learned:
        found = spread_labels(self.graph, labels, progress=self.progress)
        return Learned(
            class_array(found.classes), found.probabilities, "labels spread along the edges"
        )


@dataclass
class GraphLearner:
    population: Population
    progress: bool
    options: dict[str, Any]
    noun: ClassVar[str] = "graph"

    def names(self) -> Sequence[Hashable] | None:
        return self.population.names

    def describe(self) -> dict[str, str]:
        return {"Graphs": inputs.describe(self.population)}

    def pictures(self, labels: Any) -> list[Picture]:
        return []

    def learn(self, labels: Any, validation: Any = None) -> Learned:
        sample, known = (
            sample_of(self.population),
            [k for k, label in enumerate(labels) if label is not None],
        )
        fit = _networks.fit_graphs(
            sample.take(known), labels[known], "classification", self.progress, **self.options
        )
        return _from_network(
            "GraphClassifier", fit, _networks.graph_outputs(fit, sample), self.options
        )


@dataclass
class PointLearner:
    points: Floats
    headings: list[str] | None
    point_names: list[Hashable] | None
    progress: bool
    options: dict[str, Any]
    noun: ClassVar[str] = "point"

    def names(self) -> Sequence[Hashable] | None:
        return self.point_names

    def describe(self) -> dict[str, str]:
        return {"Points": f"{len(self.points):,} in {counted(self.points.shape[1], 'dimension')}"}

    def pictures(self, labels: Any) -> list[Picture]:
        if self.points.shape[1] < 2:
            return []
        return [
            Picture(
                "Each point in the colour of its class, by "
                f"{' and '.join((self.headings or [])[:2]) or 'the first two coordinates'}.",
                lambda plot, axes: plot.points(self.points, labels, ax=axes[0]),
                size=(7, 5.5),
            )
        ]

    def learn(self, labels: Any, validation: Any = None) -> Learned:
        fit = fit_labeling(self.points, labels, self.progress, **self.options)
        fitted = vars(fit) | {"n_features_in": self.points.shape[1]}
        if self.headings:
            fitted["feature_names_in"] = np.array(self.headings, dtype=object)
        used = settings_of(fill(_core.KernelLabelingOptions(), **self.options))
        method = f"the smoothest functions of the {used['kernel']} kernel"
        return Learned(
            fit.classes,
            fit.shares(self.points),
            method,
            used,
            _estimator("KernelClassifier", self.options, fitted),
        )


Learner = NodeLearner | SpreadLearner | GraphLearner | PointLearner
