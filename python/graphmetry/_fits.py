"""The fits behind the estimators and the commands. Each field is an estimator's attribute."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Floats, Integers, as_floats
from ._covariates import Encoding
from ._labels import check_same_order, encode_labels, in_order_of
from ._options import fill
from ._progress import Progress, reporting
from ._sample import Sample, distinct_roles


@dataclass
class Aligned:
    """How a population lies in a model's slots, and what everything is called."""

    permutations: Integers
    sizes: Integers
    graph_names: list[Hashable] | None
    node_names: NDArray[np.object_] | None
    slot_names: list[Hashable] | None
    slot_roles: list[Hashable] | None
    layer_names: list[str] | None
    attribute_names: list[str] | None

    def in_slots(self, edges: Floats, node_attributes: Floats | None) -> Sample:
        """A stack of fitted graphs, with the model's roles and names."""
        return Sample(
            [edges if edges.ndim == 4 else edges[..., None]],
            edges.ndim == 4,
            [] if node_attributes is None else [node_attributes],
            [self.slot_roles] * len(edges) if self.slot_roles else [],
            [self.slot_names] * len(edges) if self.slot_names else [],
            layer_names=self.layer_names,
            attribute_names=self.attribute_names,
        )

    def one_graph(self, edges: Floats, node_attributes: Floats | None) -> Sample:
        return self.in_slots(
            edges[None], None if node_attributes is None else node_attributes[None]
        )

    def terms_of(
        self, first: Floats, rest: Floats, first_nodes: Floats | None, rest_nodes: Floats | None
    ) -> Sample:
        has_nodes = first_nodes is not None and rest_nodes is not None
        return self.in_slots(
            np.r_[first[None], rest], np.r_[[first_nodes], rest_nodes] if has_nodes else None
        )

    def combine(self, terms: Sample, factors: Floats, names: list[str]) -> Sample:
        """The first of the terms, plus each row of factors times the others."""
        return self.unflatten(_core.predict(terms.to_core(), factors, names), terms)

    def unflatten(self, flat: Floats, terms: Sample) -> Sample:
        """Rows in the C++ library's flat layout, as graphs of the terms' shape."""
        like = terms.stacked_edges()[0]
        edges, nodes = map(np.ascontiguousarray, np.hsplit(flat, [like.size]))
        shapes = [stack.shape[1:] for stack in terms.node_attributes]
        return self.in_slots(
            edges.reshape(len(flat), *like.shape),
            nodes.reshape(len(flat), *shapes[0]) if shapes else None,
        )


@dataclass
class Search(Aligned):
    distances: Floats
    loss_history: Floats
    n_iter: int
    converged: bool


@dataclass
class Fit(Search):
    mean: Floats
    node_mean: Floats | None
    variance: float

    def mean_graph(self) -> Sample:
        return self.one_graph(self.mean, self.node_mean)

    def center(self) -> Sample:
        """What other graphs are laid over."""
        return self.mean_graph()


@dataclass
class CovariateFit(Fit):
    coef_names: list[str]
    baselines: dict[Hashable, Hashable]
    loss: float
    r2: float

    @abstractmethod
    def predict(self, design: Floats) -> Sample: ...


@dataclass
class RegressionFit(CovariateFit):
    intercept: Floats
    coef: Floats
    node_intercept: Floats | None
    node_coef: Floats | None

    def terms(self) -> Sample:
        return self.terms_of(self.intercept, self.coef, self.node_intercept, self.node_coef)

    def predict(self, design: Floats) -> Sample:
        return self.combine(self.terms(), design, self.coef_names)


@dataclass
class ComponentsFit(Fit):
    components: Floats
    node_components: Floats | None
    scores: Floats
    explained_variance: Floats
    explained_variance_ratio: Floats
    residuals: Floats
    residual_ratio: Floats
    loss: float

    def terms(self) -> Sample:
        return self.terms_of(self.mean, self.components, self.node_mean, self.node_components)


@dataclass
class ClustersFit(Search):
    labels: Integers
    cluster_centers: Floats
    node_centers: Floats | None
    loss: float


@dataclass
class ClassesFit(Search):
    classes: NDArray[Any]
    means: Floats
    node_means: Floats | None
    loss: float


def fit_mean(sample: Sample, sample_weight: Any, progress: Progress, **options: Any) -> Fit:
    settings = fill(_core.FitOptions(), **options)
    weights = weights_for(sample, sample_weight)
    with reporting(progress) as callback:
        result = _core.frechet_mean(sample.for_fit(settings.match), settings, weights, callback)
    return mean_fit(sample, result, result)


def encoded(covariates: Any, sample: Sample, categorical: Any) -> tuple[Any, Encoding]:
    """The covariates in the order of the graphs, and how they become numbers."""
    covariates = in_order_of(covariates, sample.names, "covariates")
    return covariates, Encoding.learn(covariates, categorical)


def regress(
    function: Callable[..., Any],
    settings: _core.FitOptions,
    covariates: Any,
    sample: Sample,
    sample_weight: Any,
    progress: Progress,
    categorical: Any = None,
    **options: Any,
) -> tuple[Any, Encoding]:
    """Calls one of the C++ library's regressions."""
    fill(settings, **options)
    weights = weights_for(sample, sample_weight)
    check_same_order(sample.names, covariates, sample_weight)
    covariates, encoding = encoded(covariates, sample, categorical)
    design = encoding.design(covariates)
    graphs = (
        sample.for_fit(settings.match) if function is _core.graph_regression else sample.to_core()
    )
    with reporting(progress) as callback:
        return function(design, encoding.terms, graphs, settings, weights, callback), encoding


def covariate_fields(encoding: Encoding) -> dict[str, Any]:
    baselines = {name: levels[0] for name, levels in encoding.levels.items() if levels}
    return {"coef_names": encoding.terms, "baselines": baselines}


def regression_fields(sample: Sample, result: Any, encoding: Encoding) -> dict[str, Any]:
    """Those of a `CovariateFit`."""
    mean = mean_fit(sample, result, result.mean_only)
    return vars(mean) | covariate_fields(encoding) | {"loss": result.loss, "r2": result.r2}


def linear_fields(
    sample: Sample, result: _core.GraphRegressionResult, encoding: Encoding
) -> dict[str, Any]:
    """Those of a `RegressionFit`."""
    return regression_fields(sample, result, encoding) | {
        "intercept": edges_of(sample, result.intercept),
        "coef": edges_of(sample, result.coef),
        "node_intercept": nodes_of(sample, result.intercept),
        "node_coef": nodes_of(sample, result.coef),
    }


def fit_regression(
    covariates: Any, sample: Sample, sample_weight: Any, progress: Progress, **options: Any
) -> tuple[RegressionFit, Encoding]:
    result, encoding = regress(
        _core.graph_regression,
        _core.GraphRegressionOptions(),
        covariates,
        sample,
        sample_weight,
        progress,
        **options,
    )
    return RegressionFit(**linear_fields(sample, result, encoding)), encoding


def fit_components(
    sample: Sample, sample_weight: Any, progress: Progress, **options: Any
) -> ComponentsFit:
    settings = fill(_core.GeodesicPcaOptions(), **options)
    weights = weights_for(sample, sample_weight)
    with reporting(progress) as callback:
        result = _core.geodesic_pca(sample.for_fit(settings.match), settings, weights, callback)
    return ComponentsFit(
        **vars(mean_fit(sample, result, result)),
        components=edges_of(sample, result.components),
        node_components=nodes_of(sample, result.components),
        scores=result.scores,
        explained_variance=result.explained_variance,
        explained_variance_ratio=result.explained_variance_ratio,
        residuals=result.residuals,
        residual_ratio=result.residuals / (result.variance or np.nan),
        loss=result.loss,
    )


def fit_clusters(
    sample: Sample, sample_weight: Any, progress: Progress, **options: Any
) -> ClustersFit:
    settings = fill(_core.GraphKMeansOptions(), **options)
    weights = weights_for(sample, sample_weight)
    with reporting(progress) as callback:
        result = _core.graph_kmeans(sample.for_fit(settings.match), settings, weights, callback)
    return ClustersFit(
        **vars(search_of(sample, result, result.centers[0])),
        labels=result.labels.astype(np.int64),
        cluster_centers=edges_of(sample, result.centers),
        node_centers=nodes_of(sample, result.centers),
        loss=result.loss,
    )


def fit_classes(
    sample: Sample, labels: Any, sample_weight: Any, progress: Progress, **options: Any
) -> ClassesFit:
    settings = fill(_core.FitOptions(), **options)
    check_same_order(sample.names, labels, sample_weight)
    codes, classes = encode_labels(labels, sample.names, len(sample), "labels")
    weights = weights_for(sample, sample_weight)
    with reporting(progress) as callback:
        result = _core.class_means(sample.to_core(), codes, settings, weights, callback)
    alike = len(set(map(type, classes))) == 1 and np.isscalar(classes[0])
    return ClassesFit(
        **vars(search_of(sample, result, result.centers[0])),
        classes=np.array(classes) if alike else np.fromiter(classes, dtype=object),
        means=edges_of(sample, result.centers),
        node_means=nodes_of(sample, result.centers),
        loss=result.loss,
    )


def weights_for(sample: Sample, sample_weight: Any) -> Floats | None:
    if sample_weight is None:
        return None
    weights = as_floats(in_order_of(sample_weight, sample.names, "weights"), "sample_weight")
    if weights.shape not in [(len(sample),), (len(sample), 1)]:
        raise ValueError(
            f"sample_weight has shape {weights.shape}, but there are {len(sample)} graphs"
        )
    return weights.reshape(-1)


def block_codes(blocks: Any, sample: Sample) -> list[int]:
    return [] if blocks is None else encode_labels(blocks, sample.names, len(sample), "blocks")[0]


def edges_of(sample: Sample, graphs: _core.GraphArray | list[_core.GraphArray]) -> Floats:
    """A copy of one fitted graph, or a stack of several, shaped as the sample's were given."""
    return sample.as_given(
        np.array([g.edges for g in graphs] if isinstance(graphs, list) else graphs.edges)
    )


def nodes_of(sample: Sample, graphs: _core.GraphArray | list[_core.GraphArray]) -> Floats | None:
    if not sample.node_attributes:
        return None
    return np.array(
        [g.node_attributes for g in graphs] if isinstance(graphs, list) else graphs.node_attributes
    )


def alignment(sample: Sample, permutations: Integers, fitted: _core.GraphArray) -> Aligned:
    role_order = distinct_roles(sample)
    return Aligned(
        permutations=permutations,
        sizes=np.array(sample.sizes(), dtype=np.int64),
        graph_names=list(sample.names) or None,
        node_names=sample.names_by_slot(permutations),
        slot_names=sample.originals(fitted.node_names) if fitted.node_names else None,
        slot_roles=[role_order[code] for code in fitted.roles] or None,
        layer_names=sample.layer_names,
        attribute_names=sample.attribute_names,
    )


def search_of(sample: Sample, summary: _core.FitSummary, fitted: _core.GraphArray) -> Search:
    return Search(
        **vars(alignment(sample, summary.permutations, fitted)),
        distances=summary.distances,
        loss_history=summary.loss_history,
        n_iter=summary.n_iter,
        converged=summary.converged,
    )


def mean_fit(
    sample: Sample,
    summary: _core.FitSummary,
    mean: _core.FrechetMeanResult | _core.GeodesicPcaResult,
) -> Fit:
    search = search_of(sample, summary, mean.mean)
    search.converged &= mean.converged
    return Fit(
        **vars(search),
        mean=edges_of(sample, mean.mean),
        node_mean=nodes_of(sample, mean.mean),
        variance=mean.variance,
    )
