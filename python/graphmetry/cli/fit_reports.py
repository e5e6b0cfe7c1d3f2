"""The reports of fitted models."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .. import _core
from .._arrays import Floats
from .._covariates import Encoding
from .._fits import Fit, RegressionFit
from .._options import fill
from ..files.reading import counted, listed
from ..graph import Graph
from ..population import Population
from .inputs import describe, describe_labelling
from .report import Files, Picture, Report, long_form

_TERMS_SHOWN = 12
_TERMS_DRAWN = 4
_WALK_STEPS = 4
# Above this, the lines of a dense graph hide each other.
_MOST_NODES_DRAWN = 60


@dataclass
class Slots:
    """How a model's nodes and layers are named and placed."""

    names: Sequence[Hashable] | None
    layers: Sequence[str] | None = None
    attributes: Sequence[str] | None = None
    places: Floats | None = None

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
        if graph.n_nodes > _MOST_NODES_DRAWN and self.places is None:
            return Picture(caption, lambda plot, axes: plot.matrix(graph, ax=axes[0]), size=(6, 5))
        return Picture(
            caption,
            lambda plot, axes: (
                plot.graph(graph, plot.layout(self.graph(like)), ax=axes[0]),
                plot.matrix(graph, ax=axes[1]),
            ),
            panels=2,
        )


def _slots(population: Population, fit: Fit) -> Slots:
    """A slot lies at the mean place of the nodes that took it."""
    places = None
    if population.coordinates is not None:
        size = fit.permutations.shape[1]
        padded = np.full((len(population), size, 2), np.nan)
        for own, given in zip(padded, population.coordinates, strict=True):
            own[: len(given)] = given[:, :2]
        laid = np.take_along_axis(padded, fit.permutations[..., None], axis=1)
        places = np.nansum(laid, axis=0) / np.maximum((~np.isnan(laid)).sum(axis=0), 1)
    return Slots(fit.slot_names, population.layer_names, population.attribute_names, places)


def _summary(population: Population, fit: Fit, options: dict[str, Any]) -> dict[str, str]:
    rounds = counted(fit.n_iter, "round")
    search = f"converged after {rounds}" if fit.converged else f"NOT converged after {rounds}"
    return {
        "Graphs": describe(population),
        **describe_labelling([population], options.get("matcher")),
        "Alignment": search if fit.n_iter else "none; the nodes were taken to correspond",
    }


def _report(title: str, summary: dict[str, str], fit: Fit, options: Any, files: Any) -> Report:
    settings = {
        name: getattr(options, name)
        for name in ("n_init", "max_iter", "tol", "ridge")
        if hasattr(options, name)
    }
    settings |= {
        name: getattr(options.match, name)
        for name in ("matcher", "effort", "node_weight", "random_state")
    }
    warnings = (
        [] if fit.converged else ["the loss was still falling at the last round; raise --max-iter"]
    )
    return Report(title, summary, vars(fit), files, settings=settings, warnings=warnings)


def _files(population: Population, fit: Fit, slots: Slots, model: Any) -> Files:
    """What every model has: the alignment, the distances, and the search."""
    nodes = (
        np.where(fit.permutations < population.sizes[:, None], fit.permutations, np.nan)
        if fit.node_names is None
        else fit.node_names
    )
    files = Files(model=model)
    files.tables["alignment"] = long_form(
        nodes, ("graph", fit.graph_names), ("slot", slots.names), value="node"
    )
    files.tables["distances"] = long_form(
        fit.distances, ("graph", fit.graph_names), value="distance"
    )
    if fit.slot_roles:
        files.tables["slots"] = long_form(
            np.fromiter(fit.slot_roles, dtype=object), ("slot", slots.names), value="role"
        )
    return files


def _finish(files: Files, fit: Fit, fitted: str) -> Files:
    names = fit.graph_names or range(len(fit.distances))
    farthest = np.argsort(-fit.distances, kind="stable")[:3]
    files.findings.append(
        f"A graph typically lies {np.median(fit.distances):.4g} from {fitted}, in the units of the "
        "weights. "
        f"Farthest are {listed(names[k] for k in farthest)}, at up to {fit.distances.max():.4g}."
    )
    if fit.n_iter:
        state = "The search converged" if fit.converged else "The search did not converge"
        files.findings.append(
            "Nodes were not taken to correspond. Each graph's nodes were matched to numbered "
            "slots, which follow the first "
            f"graph's nodes; the table alignment says which node took which. {state}. It finds a "
            "local minimum, so another seed gives a "
            "slightly different result."
        )
        files.pictures.append(
            Picture(
                "The loss after each round of refining the alignment.",
                lambda plot, axes: plot.loss(files.model, ax=axes[0]),
                size=(5, 2.4),
            )
        )
    return files


def mean_report(population: Population, fit: Fit, options: dict[str, Any]) -> Report:
    slots = _slots(population, fit)
    summary = _summary(population, fit, options)
    summary["Variance"] = f"{fit.variance:.6g} (mean squared distance to the mean)"
    summary["Mean"] = slots.summarize(fit.mean)

    def files() -> Files:
        from ..estimators import FrechetMean

        made = _files(population, fit, slots, FrechetMean(**options)._adopt(vars(fit)))
        made.tables = {"mean": long_form(fit.mean, *slots.edge_axes())} | made.tables
        if fit.node_mean is not None and fit.node_mean.size:
            made.tables["node_mean"] = long_form(fit.node_mean, *slots.node_axes())
        made.arrays["mean"], made.graphs["mean"] = fit.mean, slots.graph(fit.mean)
        value, where = slots.largest(fit.mean)
        made.findings.append(
            f"The mean is the graph that lies closest to all {len(population):,} at once. It has "
            f"{counted(len(fit.mean), 'node')}, its weights add "
            f"up to {fit.mean.sum():.4g}, and the largest is {value:.4g}, at {where}."
        )
        made.pictures.append(
            slots.picture("The mean graph. Heavier edges are wider and darker.", fit.mean, fit.mean)
        )
        return _finish(made, fit, "the mean")

    return _report("The mean graph", summary, fit, fill(_core.FitOptions(), **options), files)


def _effect(term: str, slope: Floats, slots: Slots, fit: RegressionFit) -> str:
    value, where = slots.largest(slope)
    name = next((name for name in fit.baselines if term.startswith(f"{name}[")), None)
    cause = (
        f"One unit more of {term}"
        if name is None
        else f"Against {name} = {fit.baselines[name]}, {term}"
    )
    return (
        f"{cause} goes with a change of {slope.sum():+.4g} in the total weight. The largest change "
        f"is {value:+.4g}, at {where}."
    )


def regression_report(
    population: Population,
    covariates: Any,
    fit: RegressionFit,
    encoding: Encoding,
    options: dict[str, Any],
) -> Report:
    slots = _slots(population, fit)
    summary = _summary(population, fit, options)
    summary["Loss"] = f"{fit.loss:.6g} (mean squared distance to the predictions)"
    summary["R2"] = f"{fit.r2:.4f} against the mean alone, whose loss is {fit.variance:.6g}"
    summary |= {f"Baseline of {name}": repr(level) for name, level in fit.baselines.items()}
    effects = list(zip(fit.coef_names, fit.coef, strict=True))
    summary |= {
        f"Effect of {term}": slots.summarize(slope) for term, slope in effects[:_TERMS_SHOWN]
    }
    if len(effects) > _TERMS_SHOWN:
        summary["Other effects"] = f"{len(effects) - _TERMS_SHOWN} more; see --out or --json"

    def files() -> Files:
        from ..estimators import GraphRegression

        model = GraphRegression(**options)._adopt(vars(fit))
        model._encoding = encoding

        def draw_walk(name: Hashable, plot: Any, axes: Any) -> None:
            plot.walk(
                model, covariates, name, coordinates=plot.layout(slots.graph(fit.mean)), axes=axes
            )

        made = _files(population, fit, slots, model)
        terms = ("term", ["intercept", *fit.coef_names])
        made.tables = {
            "coefficients": long_form(
                np.r_[fit.intercept[None], fit.coef], terms, *slots.edge_axes()
            )
        } | made.tables
        if fit.node_intercept is not None and fit.node_coef is not None and fit.node_coef.size:
            made.tables["node_coefficients"] = long_form(
                np.r_[fit.node_intercept[None], fit.node_coef], terms, *slots.node_axes()
            )
        made.arrays |= {"intercept": fit.intercept, "coef": fit.coef}
        made.graphs["mean"] = slots.graph(fit.mean)
        chance = ", and realigning the nodes can explain a little by chance" * bool(fit.n_iter)
        made.findings.append(
            (
                f"The covariates explain {fit.r2:.1%} of the variation among the "
                f"{len(population):,} "
                f"graphs. This is no test of significance{chance}."
            )
            if fit.variance
            else "All graphs are equal, so there is no variation to explain."
        )
        made.findings += [
            _effect(term, slope, slots, fit) for term, slope in effects[:_TERMS_SHOWN]
        ]
        for name, levels in (
            list(encoding.levels.items())[:2]
            if len(fit.mean) <= _MOST_NODES_DRAWN or slots.places is not None
            else []
        ):
            made.pictures.append(
                Picture(
                    (
                        f"The predicted graph along {name}, with any other covariates at their "
                        "mean or "
                        "baseline."
                    ),
                    partial(draw_walk, name),
                    panels=min(_WALK_STEPS, len(levels or range(_WALK_STEPS))),
                    size=(2.6, 2.8) if not levels or len(levels) > 2 else (4.6, 4),
                )
            )
        made.pictures += [
            slots.picture(
                f"The effect of {term}: blue where weights rise, and red where they fall.",
                slope,
                fit.mean,
            )
            for term, slope in effects[:_TERMS_DRAWN]
        ]
        return _finish(made, fit, "its prediction")

    settings = fill(
        _core.GraphRegressionOptions(),
        **{name: value for name, value in options.items() if name != "categorical"},
    )
    return _report(
        (
            f"Regression of graphs on {', '.join(map(str, list(encoding.levels)[:3]))}"
            f"{', …' * (len(encoding.levels) > 3)}"
        ),
        summary,
        fit,
        settings,
        files,
    )
