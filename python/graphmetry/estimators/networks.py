"""Neural networks on the nodes of a graph, on whole graphs, and on points."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from sklearn.base import (
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.metrics import r2_score
from sklearn.utils.validation import validate_data

from .. import _core, _networks
from .._arrays import Floats
from .._labels import class_array, in_rows_of, several_classes
from .._networks import NetworkFit, NodeInput
from .._options import Seed, whole
from .._progress import Progress, reporting
from .._sample import sample_of
from ..graph import Graph, as_graph
from .base import Estimator, share_right

_NODES = _core.NetworkOptions()
_Class = TypeVar("_Class", bound=type["_Network"])


@dataclass(eq=False, repr=False, kw_only=True)
class _Network(Estimator):
    hidden: int | Sequence[int] = ()
    activation: str = _NODES.activation
    dropout: float | None = _NODES.dropout
    learning_rate: float = _NODES.learning_rate
    anneal: bool = _NODES.anneal
    weight_decay: float | None = _NODES.weight_decay
    max_epochs: int = _NODES.max_epochs
    validation_fraction: float = _NODES.validation_fraction
    patience: int = _NODES.patience
    scale_features: bool = _NODES.scale_features
    random_state: Seed = _NODES.random_state

    _FIT = NetworkFit
    _TASK: ClassVar[str]

    @property
    def weights_(self) -> list[Any]:
        return list(self.network_["weights"])


@dataclass(eq=False, repr=False)
class _OnEdges(_Network):
    layer: str = _NODES.layer
    _: KW_ONLY
    order: int = _NODES.order
    aggregation: str = _NODES.aggregation


def _defaults_for(level: str, task: str) -> Callable[[_Class], _Class]:
    """Gives a class's parameters the library's defaults for its kind of network."""

    def with_defaults(cls: _Class) -> _Class:
        defaults = _core.default_network_options(level, task)
        cls._TASK = task
        shared = [given for given in fields(cls) if hasattr(defaults, given.name)]
        cls.__annotations__ = {given.name: given.type for given in shared}
        for given in shared:
            value = getattr(defaults, given.name)
            value = tuple(value) if isinstance(value, list) else value
            setattr(cls, given.name, field(default=value, kw_only=given.kw_only))
        dataclass(eq=False, repr=False)(cls)
        return cls

    return with_defaults


class _NodeNetwork(_OnEdges):
    def _train(self, data: NodeInput, targets: Any, validation: Any, progress: Progress) -> Self:
        fit = _networks.fit_nodes(
            data, targets, self._TASK, validation, progress, **self.get_params()
        )
        return self._adopt(vars(fit))

    def _outputs(self, graph: Graph, features: Any, edge_features: Any) -> tuple[NodeInput, Floats]:
        fit = self._fit()
        data = NodeInput(as_graph(graph), features, edge_features, fit.feature_names)
        return data, _networks.node_outputs(fit, data)

    def predict(self, graph: Graph, features: Any = None, *, edge_features: Any = None) -> Any:
        """For each node of this or any other graph."""
        data, outputs = self._outputs(graph, features, edge_features)
        return data.labelled(self._fit().answers(outputs), self.target_names_)


@_defaults_for("nodes", "classification")
class NodeClassifier(ClassifierMixin, _NodeNetwork):
    """A graph network that learns the classes of nodes from some of them.

    Parameters
    ----------
    layer
        "gcn"; "cheb", with Chebyshev polynomials up to `order`; "mpnn", which passes messages with
        the edges' features and joins them by the `aggregation` "sum", "mean" or "max"; or "dense",
        which ignores the edges. Only the last two take directed graphs.
    hidden, activation
        The hidden layers' widths, and "relu", "leaky_relu", "tanh" or "identity".
    dropout, weight_decay
        The share of hidden units and of sparse features that is dropped in each step, and the
        penalty on the first layer. By default the share is 0.8 with words and otherwise 0.2, and
        the penalty falls with the number of labels.
    learning_rate, anneal, max_epochs
        Of Adam. With `anneal` the rate falls to 0 along half a cosine.
    validation_fraction, patience
        The share of the known labels that is set aside. Training then stops after so many epochs
        without a better loss on those, and keeps the best weights.
    scale_features
        Whether the features are brought to a common size, so that their units do not matter.

    Attributes
    ----------
    classes_
        The labels, sorted.
    loss_history_, validation_history_, best_epoch_
        The losses of each epoch, and that after which the weights were taken.
    weights_
        The layers' matrices and biases.
    """

    def fit(
        self,
        graph: Graph,
        features: Any,
        labels: Any,
        *,
        validation: Any = None,
        edge_features: Any = None,
        progress: Progress = False,
    ) -> Self:
        """`labels` has -1, None or NaN where unknown, or is a dictionary of the known nodes.

        `features` is dense, sparse, a table by node, or None to go by the degrees. The nodes in
        `validation` only serve to stop early. `edge_features` has a row for each of `graph.edges`.
        """
        return self._train(
            NodeInput(as_graph(graph), features, edge_features), labels, validation, progress
        )

    def predict_proba(
        self, graph: Graph, features: Any = None, *, edge_features: Any = None
    ) -> Any:
        """A column for each of `classes_`."""
        data, outputs = self._outputs(graph, features, edge_features)
        return data.labelled(outputs, self.classes_)

    def score(
        self, graph: Graph, features: Any, labels: Any, *, edge_features: Any = None
    ) -> float:
        """The share of the nodes with a known label that get it."""
        data, outputs = self._outputs(graph, features, edge_features)
        classes, codes = data.label_codes(labels, fewest=1)
        pairs = zip(self._fit().answers(outputs)[codes >= 0], codes[codes >= 0], strict=True)
        return float(np.mean([got == classes[code] for got, code in pairs]))


def _explained(truth: Floats, outputs: Floats) -> float:
    """R squared over the known targets, on average over the columns."""
    if truth.shape != outputs.shape:
        raise ValueError(f"the targets have the shape {truth.shape}, not {outputs.shape}")
    columns = zip(truth.T, outputs.T, ~np.isnan(truth.T), strict=True)
    return float(np.mean([r2_score(true[known], got[known]) for true, got, known in columns]))


@_defaults_for("nodes", "regression")
class NodeRegressor(RegressorMixin, _NodeNetwork):
    """A graph network that learns values at nodes from some of them.

    It has the parameters of `NodeClassifier`. The loss is the squared error over the variance.
    """

    def fit(
        self,
        graph: Graph,
        features: Any,
        targets: Any,
        *,
        validation: Any = None,
        edge_features: Any = None,
        progress: Progress = False,
    ) -> Self:
        """`targets` is (n,) or (n, c), with NaN where unknown. The rest is as for a classifier."""
        return self._train(
            NodeInput(as_graph(graph), features, edge_features), targets, validation, progress
        )

    def score(
        self, graph: Graph, features: Any, targets: Any, *, edge_features: Any = None
    ) -> float:
        """R squared over the known targets."""
        data, outputs = self._outputs(graph, features, edge_features)
        return _explained(data.in_node_order(targets, "the targets").matrix, outputs)


@dataclass(eq=False, repr=False, kw_only=True)
class _GraphNetwork(_OnEdges):
    readout: str = _NODES.readout
    batch_size: int = _NODES.batch_size

    def _train(self, graphs: Any, targets: Any, progress: Progress) -> Self:
        fit = _networks.fit_graphs(
            sample_of(graphs), targets, self._TASK, progress, **self.get_params()
        )
        return self._adopt(vars(fit))

    def predict(self, graphs: Any) -> Any:
        fit = self._fit()
        return fit.answers(_networks.graph_outputs(fit, sample_of(graphs)))


@_defaults_for("graphs", "classification")
class GraphClassifier(ClassifierMixin, _GraphNetwork):
    """A graph network that learns the classes of whole graphs, whatever the order of their nodes.

    A `Population`'s node attributes and roles are the features, or else the degrees are. Its layers
    are the features of the edges. The parameters and attributes are those of `NodeClassifier`, and:

    Parameters
    ----------
    readout
        How the nodes of a graph are joined: "sum", "mean" or "max". Two dense layers follow.
    batch_size
        The graphs in a step.
    """

    def fit(self, graphs: Any, labels: Any, *, progress: Progress = False) -> Self:
        """Each graph has a label, and -1 is one like any other."""
        return self._train(graphs, labels, progress)

    def predict_proba(self, graphs: Any) -> Floats:
        """A column for each of `classes_`."""
        return _networks.graph_outputs(self._fit(), sample_of(graphs))

    def score(self, graphs: Any, labels: Any, sample_weight: Any = None) -> float:
        """The share of the graphs that get their own label."""
        sample = sample_of(graphs)
        return share_right(self.predict(sample), sample, labels, sample_weight)


@_defaults_for("graphs", "regression")
class GraphRegressor(RegressorMixin, _GraphNetwork):
    """A graph network that learns numbers from whole graphs. See `GraphClassifier`.

    To predict graphs from numbers, use `GraphRegression`.
    """

    def fit(self, graphs: Any, targets: Any, *, progress: Progress = False) -> Self:
        """`targets` is (k,) or (k, c), with NaN where unknown."""
        return self._train(graphs, targets, progress)

    def score(self, graphs: Any, targets: Any) -> float:
        """R squared over the known targets."""
        sample = sample_of(graphs)
        truth = _networks.graph_values(sample, targets).reshape(len(sample), -1)
        return _explained(truth, _networks.graph_outputs(self._fit(), sample))


@dataclass(eq=False, repr=False)
class _OnPoints(_Network):
    n_components: int | None = None
    _: KW_ONLY
    batch_size: int = _NODES.batch_size


@_defaults_for("nodes", "separation")
class LearnedFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _OnPoints):
    """Coordinates in which the classes of points lie apart, from a small dense network.

    It maximises how much of the labels ridge regression on the coordinates explains. On the
    labelled points they are uncorrelated, with variance 1. `n_components` is by default one fewer
    than the classes. The other parameters are those of `GraphClassifier`.
    """

    def fit(self, X: Any, y: Any, *, progress: Progress = False) -> Self:
        """`y` has -1, None or NaN where unknown."""
        classes, numbers = several_classes(in_rows_of(X, y))
        points, options = self._points(X, reset=True), self.get_params()
        count = options.pop("n_components")
        with reporting(progress) as report:
            trained = _core.learn_features(
                points,
                np.nan_to_num(numbers, nan=-1).astype(np.int32),
                None if count is None else whole(count, "n_components"),
                _networks.network_options("nodes", self._TASK, **options),
                report,
            )
        return self._adopt(vars(NetworkFit.of(trained, classes=class_array(classes))))

    def transform(self, X: Any) -> Floats:
        return _core.learned_features(self._fit().core(), self._points(X, reset=False), None)

    @property
    def _n_features_out(self) -> int:
        return int(self.network_["outputs"])

    def _points(self, points: Any, reset: bool) -> _core.Features:
        return _networks.core_features(
            validate_data(self, points, reset=reset, accept_sparse="csr")
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags
