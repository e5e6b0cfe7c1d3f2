"""The non-linear, binary, count, presence, temporal and graph-on-graph models."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import graphmetry as gm
import numpy as np
import truths
from harness import Context, Row, timed
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.neural_network import MLPRegressor

SEEDS = 8
HELD_OUT = 50
FOLDS = 5
Error = Callable[[Any, Any, Any], float]


def aligned_once(graphs: gm.Population, **options: Any) -> gm.Population:
    """Each node is named by its slot in the Fréchet mean."""
    slots = np.argsort(gm.FrechetMean(**options).fit(graphs).permutations_)
    names = [own[:size].tolist() for own, size in zip(slots, graphs.sizes, strict=True)]
    return gm.Population(graphs.edges, node_attributes=graphs.node_attributes, node_names=names)


def _graphs_of(model: Any, covariates: Any, **how: Any) -> list[gm.Population]:
    edges = np.nan_to_num(model.predict(covariates, **how))
    nodes = (
        None if model.node_mean_ is None else np.nan_to_num(model.predict_nodes(covariates, **how))
    )
    return list(gm.Population(edges, node_attributes=nodes))


def padded_error(model: Any, covariates: Any, graphs: Any) -> float:
    return truths.error(_graphs_of(model, covariates), graphs)


def own_error(model: Any, covariates: Any, graphs: Any) -> float:
    """Over the entries that a graph has, where they fit the prediction best."""
    how = {"given_presence": True} if isinstance(model, gm.PresenceRegression) else {}
    errors = []
    for predicted, graph in zip(
        _graphs_of(model, covariates, **how), gm.Population(graphs), strict=True
    ):
        (m,), (x,) = predicted.edges, graph.edges
        own_nodes = (predicted.node_attributes or [np.zeros((len(m), 1))])[0]
        prices = m**2 + np.diag((own_nodes**2).sum(axis=1))
        target = gm.Population(
            [np.dstack([m, -prices / 2])], node_attributes=predicted.node_attributes
        )
        marked = gm.Population(
            [np.dstack([x, np.ones_like(x)])], node_attributes=graph.node_attributes
        )
        errors.append(
            gm.distance(target, marked) ** 2 - x.size - (prices**2).sum() / 4 - prices.sum()
        )
    return float(np.mean(errors))


def _three_errors(
    model: Any, x: Any, graphs: Any, new_x: Any, new: Any, error: Error
) -> list[float]:
    """The seconds of the fit; its error, that after aligning once, and that of a line."""
    graphs = gm.Population(graphs)
    runs = timed(clone(model).fit, [(x, graphs)])
    once = clone(model).set_params(matcher="identity").fit(x, aligned_once(graphs))
    line = gm.GraphRegression(ridge=1e-9).fit(x, graphs)
    return [runs.median, *(error(fitted, new_x, new) for fitted in (runs.results[0], once, line))]


def _beside_baselines(
    job: str, rows: list[list[float]], summary: Callable[..., Any], more: str = ""
) -> Row:
    seconds, ours, once, line = summary(rows, axis=0)[:4]
    return Row(job, seconds, f"error {ours:.4g}; aligned once {once:.4g}; linear {line:.4g}{more}")


def known_truths(context: Context) -> Iterator[Row]:
    forest = gm.AlignedRegressor(ExtraTreesRegressor(30, min_samples_leaf=3, random_state=0))
    for job, model, simulate in [
        ("Gaussian process, a loop", gm.GaussianProcessRegression(), truths.curve),
        ("Network, three covariates that interact", gm.NeuralRegression(), truths.surface),
        ("Extra trees, those covariates", forest, truths.surface),
        ("Logistic", gm.BinaryRegression(), truths.binary),
        ("Poisson", gm.CountRegression(), truths.counts),
        (
            "Absent nodes, on the own entries",
            gm.PresenceRegression(),
            lambda s: truths.absent(s)[0],
        ),
    ]:
        rows, error = [], own_error if isinstance(model, gm.PresenceRegression) else padded_error
        for truth in map(simulate, context.seeds(SEEDS)):
            new_x, new = truth.new_covariates[:HELD_OUT], truth.new_graphs[:HELD_OUT]
            best = error(_Fixed(truth.expected[:HELD_OUT]), new_x, new)
            rows.append(
                [*_three_errors(model, truth.covariates, truth.graphs, new_x, new, error), best]
            )
        _, ours, once, line, best = np.transpose(rows)
        more = (
            f"; truth {np.median(best):.4g}; lowest in {(ours < np.minimum(once, line)).sum()} of "
            f"{SEEDS}"
        )
        yield _beside_baselines(job, rows, np.median, more)
    yield _series_truth(context)
    yield _pairs_truth(context)


class _Fixed:
    node_mean_ = None

    def __init__(self, predictions: np.ndarray) -> None:
        self.predict = lambda _: predictions


def _series_truth(context: Context) -> Row:
    rows = []
    for series in map(truths.series, context.seeds(SEEDS)):
        pasts, new = [gm.Population(series[:end]) for end in range(100, 160, 10)], series[100::10]
        runs = timed(lambda past: gm.GraphForecaster().fit(past).forecast()[0], zip(pasts))
        once = [
            gm.GraphForecaster(matcher="identity").fit(aligned_once(past)).forecast()[0]
            for past in pasts
        ]
        lines = [gm.GraphRegression().fit(np.arange(len(p)), p).predict([len(p)])[0] for p in pasts]
        guesses = runs.results, once, lines, series[99:-1:10]
        rows.append([runs.median, *(truths.error(guess, new) for guess in guesses)])
    return _beside_baselines(
        "Forecast", rows, np.median, f"; last graph {np.median(rows, axis=0)[4]:.4g}"
    )


def _pairs_truth(context: Context) -> Row:
    rows = []
    for truth in map(truths.pairs, context.seeds(SEEDS)):
        pairs = list(zip(truth.covariates, truth.graphs, strict=True))
        runs = timed(gm.EquivariantRegression().fit, [(truth.covariates, truth.graphs)])
        laid = truths.aligned(
            truth.graphs, np.array([gm.match(*pair).permutation for pair in pairs])
        )
        once = gm.EquivariantRegression(matcher="identity").fit(truth.covariates, laid)
        mean = gm.FrechetMean().fit(truth.covariates)
        line = gm.GraphRegression(ridge=100).fit(
            mean.transform(truth.covariates).reshape(len(pairs), -1), truth.graphs
        )
        guesses = [model.predict(truth.new_covariates) for model in (runs.results[0], once)]
        guesses += [
            line.predict(mean.transform(truth.new_covariates).reshape(len(pairs), -1)),
            truth.expected,
        ]
        rows.append([runs.median, *(truths.error(guess, truth.new_graphs) for guess in guesses)])
    return _beside_baselines(
        "Graph on graph", rows, np.median, f"; truth {np.median(rows, axis=0)[4]:.4g}"
    )


def _in_folds(
    job: str, model: Any, x: Any, graphs: gm.Population, seed: int, error: Error = padded_error
) -> Row:
    folds = np.random.default_rng(seed).permutation(len(graphs)) % FOLDS
    rows = [
        _three_errors(
            model, x[folds != k], graphs[folds != k], x[folds == k], graphs[folds == k], error
        )
        for k in range(FOLDS)
    ]
    return _beside_baselines(job, rows, np.mean)


def real_models(context: Context) -> Iterator[Row]:
    in_folds = partial(_in_folds, seed=context.seed)
    molecules = gm.read_population(context.data("MUTAG"))
    bonds = gm.Population([edges.sum(axis=2) for edges in molecules.edges])
    table = molecules.covariates.assign(atoms=molecules.sizes).reset_index(drop=True)
    yield in_folds("MUTAG's bonds on class and size, logistic", gm.BinaryRegression(), table, bonds)

    goals, passes = (
        np.load(context.data(f"football/football_{part}.npy")) for part in ("scores", "ppn")
    )
    yield in_folds(
        "Football's passes on goals, Poisson", gm.CountRegression(), goals, gm.Population(passes)
    )

    letters = gm.read_population(context.data("Letter-high"))
    letters = letters[
        letters.covariates["label"].isin(letters.covariates["label"].unique()[:3]).to_numpy()
    ]
    labels = letters.covariates["label"].cat.remove_unused_categories().array
    padded = np.load(context.data("mammals/mammals_grooming.npy"))
    padded = padded + padded.swapaxes(1, 2)
    groups = gm.Population(
        [graph[:n, :n] for graph in padded for n in [1 + np.flatnonzero(graph.any(axis=0))[-1]]]
    )
    for name, x, graphs in [
        ("Three letters on their class", labels, letters),
        ("Mammals", np.zeros(len(groups)), groups),
    ]:
        for how, error in [("own entries", own_error), ("padded", padded_error)]:
            yield in_folds(
                f"{name}, absent nodes, {how}", gm.PresenceRegression(), x, graphs, error=error
            )


def real_forecasts(context: Context) -> Iterator[Row]:
    states = np.load(context.data("us_state_flows/visitor_flows.npy")).astype(float)
    provinces = gm.read_population(context.data("italy_mobility/flows.csv"), log1p=True)
    for name, series, lags in [
        ("US states, weekly flows", states, 2),
        ("The same, logarithms", np.log1p(states), 2),
        ("Italy, logarithms of daily flows", provinces, 2),
        ("The same with the lags 1, 7 and 8", provinces, (1, 7, 8)),
    ]:
        runs = timed(partial(gm.rolling_forecast, lags=lags, matcher="identity"), [(series,)])
        found = runs.results[0]
        quality = (
            f"error {found.loss:.4g}; last graph {found.last_loss:.4g}; mean {found.mean_loss:.4g}"
        )
        yield Row(f"{name}, {len(found.times)} forecasts", runs.median, quality)


def _edge_by_edge(regressor: Any, x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    def one(column: np.ndarray) -> np.ndarray:
        if np.ptp(column) == 0:
            return np.full(len(new), column[0])
        fitted = clone(regressor).fit(x, column)
        return (
            fitted.predict_proba(new)[:, 1]
            if hasattr(fitted, "predict_proba")
            else fitted.predict(new)
        )

    return np.transpose([one(column) for column in y.T])


def _all_at_once(regressor: Any, x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    return regressor.fit(x, y - y.mean(axis=0)).predict(new) + y.mean(axis=0)


def labelled_models(context: Context) -> Iterator[Row]:
    """With the nodes in their true order, where scikit-learn can do the same."""
    process = GaussianProcessRegressor(
        kernels.ConstantKernel() * kernels.RBF([1, 1]) + kernels.WhiteKernel()
    )
    network = MLPRegressor(
        hidden_layer_sizes=(64, 64),
        activation="tanh",
        learning_rate_init=0.01,
        early_stopping=True,
        random_state=0,
    )
    n = 30
    upper = np.triu_indices(n, 1)
    for job, model, simulate, peer in [
        (
            "Gaussian process",
            gm.GaussianProcessRegression,
            truths.curve,
            partial(_all_at_once, process),
        ),
        ("Network", gm.NeuralRegression, truths.surface, partial(_all_at_once, network)),
        (
            "Logistic",
            gm.BinaryRegression,
            truths.binary,
            partial(_edge_by_edge, LogisticRegression()),
        ),
        (
            "Poisson",
            gm.CountRegression,
            truths.counts,
            partial(_edge_by_edge, PoissonRegressor(alpha=1e-3)),
        ),
    ]:
        truth = simulate(context.seed, k=400, n=n)
        x, new, graphs = truth.covariates, truth.new_covariates, np.array(truth.ordered)
        ours = timed(
            lambda model=model, x=x, graphs=graphs, new=new: (
                model(matcher="identity").fit(x, graphs).predict(new)
            ),
            [()] * 3,
        )
        theirs = timed(peer, [(x, graphs[:, *upper], new)])
        ours_error, their_error = (
            f"error {2 * ((found - truth.expected[:, *upper]) ** 2).sum(axis=1).mean():.3g}"
            for found in (ours.results[0][:, *upper], theirs.results[0])
        )
        yield Row(
            f"{job}, 400 labelled graphs of {n} nodes",
            ours.median,
            ours_error,
            "scikit-learn",
            theirs.median,
            their_error,
        )


JOBS = {
    "truths": known_truths,
    "real-models": real_models,
    "forecasts": real_forecasts,
    "labelled-models": labelled_models,
}
