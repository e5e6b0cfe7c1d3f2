"""The fits behind the estimators and the commands. Each field is an estimator's attribute."""

from __future__ import annotations

from collections.abc import Hashable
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

    def terms_of(
        self, first: Floats, rest: Floats, first_nodes: Floats | None, rest_nodes: Floats | None
    ) -> Sample:
        has_nodes = first_nodes is not None and rest_nodes is not None
        return self.in_slots(
            np.r_[first[None], rest], np.r_[[first_nodes], rest_nodes] if has_nodes else None
        )

    def combine(self, terms: Sample, factors: Floats, names: list[str]) -> Sample:
        """The first of the terms, plus each row of factors times the others."""
        flat = _core.predict(terms.to_core(), factors, names)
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
        nodes = None if self.node_mean is None else self.node_mean[None]
        return self.in_slots(self.mean[None], nodes)


@dataclass
class RegressionFit(Fit):
    intercept: Floats
    coef: Floats
    node_intercept: Floats | None
    node_coef: Floats | None
    coef_names: list[str]
    baselines: dict[Hashable, Hashable]
    loss: float
    r2: float

    def predict(self, design: Floats) -> Sample:
        terms = self.terms_of(self.intercept, self.coef, self.node_intercept, self.node_coef)
        return self.combine(terms, design, self.coef_names)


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
        result = _core.frechet_mean(sample.to_core(), settings, weights, callback)
    return _mean_fit(sample, result, result)


def fit_regression(
    covariates: Any,
    sample: Sample,
    sample_weight: Any,
    progress: Progress,
    categorical: Any = None,
    **options: Any,
) -> tuple[RegressionFit, Encoding]:
    settings = fill(_core.GraphRegressionOptions(), **options)
    weights = weights_for(sample, sample_weight)
    check_same_order(sample.names, covariates, sample_weight)
    covariates = in_order_of(covariates, sample.names, "covariates")
    encoding = Encoding.learn(covariates, categorical)
    design = encoding.design(covariates)
    with reporting(progress) as callback:
        result = _core.graph_regression(
            design, encoding.terms, sample.to_core(), settings, weights, callback
        )
    fit = RegressionFit(
        **vars(_mean_fit(sample, result, result.mean_only)),
        intercept=edges_of(sample, result.intercept),
        coef=edges_of(sample, result.coef),
        node_intercept=nodes_of(sample, result.intercept),
        node_coef=nodes_of(sample, result.coef),
        coef_names=encoding.terms,
        baselines={name: levels[0] for name, levels in encoding.levels.items() if levels},
        loss=result.loss,
        r2=result.r2,
    )
    return fit, encoding


def fit_components(
    sample: Sample, sample_weight: Any, progress: Progress, **options: Any
) -> ComponentsFit:
    settings = fill(_core.GeodesicPcaOptions(), **options)
    weights = weights_for(sample, sample_weight)
    with reporting(progress) as callback:
        result = _core.geodesic_pca(sample.to_core(), settings, weights, callback)
    return ComponentsFit(
        **vars(_mean_fit(sample, result, result)),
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
        result = _core.graph_kmeans(sample.to_core(), settings, weights, callback)
    return ClustersFit(
        **vars(_search(sample, result, result.centers[0])),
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
        **vars(_search(sample, result, result.centers[0])),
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
    node_names = _names_by_slot(sample, permutations)
    slot_names = None
    if node_names is not None and fitted.node_names:
        slot_names = [next(name for name in slot if name is not None) for slot in node_names.T]
    role_order = distinct_roles(sample)
    return Aligned(
        permutations=permutations,
        sizes=np.array(sample.sizes(), dtype=np.int64),
        graph_names=list(sample.names) or None,
        node_names=node_names,
        slot_names=slot_names,
        slot_roles=[role_order[code] for code in fitted.roles] or None,
        layer_names=sample.layer_names,
        attribute_names=sample.attribute_names,
    )


def _search(sample: Sample, summary: _core.FitSummary, fitted: _core.GraphArray) -> Search:
    return Search(
        **vars(alignment(sample, summary.permutations, fitted)),
        distances=summary.distances,
        loss_history=summary.loss_history,
        n_iter=summary.n_iter,
        converged=summary.converged,
    )


def _mean_fit(
    sample: Sample,
    summary: _core.FitSummary,
    mean: _core.FrechetMeanResult | _core.GeodesicPcaResult,
) -> Fit:
    search = _search(sample, summary, mean.mean)
    search.converged &= mean.converged
    return Fit(
        **vars(search),
        mean=edges_of(sample, mean.mean),
        node_mean=nodes_of(sample, mean.mean),
        variance=mean.variance,
    )


def _names_by_slot(sample: Sample, permutations: Integers) -> NDArray[np.object_] | None:
    if not sample.node_names:
        return None
    padded = np.full(permutations.shape, None, dtype=object)
    for row, names in zip(padded, sample.node_names, strict=True):
        # Not assigned from the list itself, whose names may be tuples.
        row[: len(names or [])] = np.fromiter(names or [], dtype=object)
    return np.take_along_axis(padded, permutations, axis=1)
