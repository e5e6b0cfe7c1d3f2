"""`predict` for networks and kernel models."""

from __future__ import annotations

from typing import Any

import click

from ..estimators import kernels, networks
from ..files.names import find
from ..files.reading import Source
from .classifiers import Learned
from .classify_reports import classes_report, values_report
from .learning_inputs import LearningInputs
from .report import Report
from .verb import take


def is_learned(model: Any) -> bool:
    return type(model).__module__ in (kernels.__name__, networks.__name__)


def learned_report(
    model: Any, data: Source, inputs: LearningInputs, options: dict[str, Any]
) -> Report:
    given: tuple[Any, ...]
    names: Any
    if isinstance(model, networks.NodeClassifier | networks.NodeRegressor):
        graph = inputs.graph(data)
        features: Any = (
            inputs.features(options.pop("features"), graph, None) if "features" in options else None
        )
        if (wanted := model._fit().feature_names) and hasattr(features, "columns"):
            places = find(features.columns, wanted)
            features.columns = [
                wanted[k] if k >= 0 else own for k, own in zip(places, features, strict=True)
            ]
        noun, names, given = "node", graph.node_names, (graph, features)
    elif isinstance(model, networks.GraphClassifier | networks.GraphRegressor):
        population = inputs.graphs_or_one(data, **take(options, "node_attributes", "roles"))
        noun, names, given = "graph", population.names, (population,)
    else:
        wanted = getattr(model, "feature_names_in_", None)
        points, _, names = inputs.points(data, None if wanted is None else wanted.tolist())
        if wanted is not None and points.shape[1] == len(wanted):
            import pandas as pd

            points = pd.DataFrame(points, columns=wanted)
        noun, given = "point", (points,)
    if options:
        raise click.UsageError(
            f"a {type(model).__name__} takes no --{next(iter(options)).replace('_', '-')}"
        )
    if hasattr(model, "predict_proba"):
        return classes_report(
            Learned(model.classes_, _plain(model.predict_proba(*given)), ""), noun, names
        )
    apply = model.predict if hasattr(model, "predict") else model.transform
    return values_report(_plain(apply(*given)), noun, names, getattr(model, "target_names_", None))


def _plain(values: Any) -> Any:
    return values.to_numpy() if hasattr(values, "to_numpy") else values
