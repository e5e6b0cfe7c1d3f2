"""Prediction sets, tests and resampling: whether they keep their promises, and how fast."""

import itertools
from collections.abc import Iterator

import graphmetry as gm
import numpy as np
import pandas as pd
from harness import Context, Row, timed

TRIALS = 1000
LEVELS = (0.05, 0.1, 0.2)


def _relabelled(graphs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    orders = (rng.permutation(graphs.shape[1]) for _ in graphs)
    return np.stack([graph[np.ix_(p, p)] for graph, p in zip(graphs, orders, strict=True)])


def _mice(context: Context) -> tuple[np.ndarray, np.ndarray]:
    upper = np.load(context.data("mice/weights.npz"))["upper"]
    graphs = np.zeros((len(upper), 332, 332))
    graphs[:, *np.triu_indices(332, 1)] = upper
    genotypes = pd.read_csv(context.data("mice/participants.csv"))["genotype"]
    return graphs + graphs.transpose(0, 2, 1), pd.factorize(genotypes)[0]


def _coverage_rows(
    job: str, splits: Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]
) -> Iterator[Row]:
    """A split has graphs to fit, new ones of their kind, and different ones."""
    cases = list(splits)
    for modulated in (True, False):
        fits = timed(
            lambda seed, graphs, modulated=modulated: gm.ConformalSet(
                modulated=modulated, random_state=seed
            ).fit(graphs),
            [(seed, graphs) for seed, (graphs, _, _) in enumerate(cases)],
        )
        new, different = (
            np.array(
                [box.pvalue(case[part]) for box, case in zip(fits.results, cases, strict=True)]
            )
            for part in (1, 2)
        )
        places = len(fits.results[0].scores_) + 1
        for alpha in LEVELS:
            above = int(places * alpha + 1e-9)
            covered = (new > alpha).mean(axis=1)
            width = np.median(
                [2 * np.sort(box.scores_)[-above] * box.spread_.mean() for box in fits.results]
            )
            yield Row(
                f"{job}, {'modulated' if modulated else 'plain'}, α = {alpha}",  # noqa: RUF001
                fits.median,
                f"covers {covered.mean():.1%} ± {covered.std() / len(covered) ** 0.5:.1%} of a "
                f"promised {1 - above / places:.1%}; width {width:.3g}; "
                f"rejects {(different <= alpha).mean():.0%} of the others",
            )


def conformal(context: Context) -> Iterator[Row]:
    rng = np.random.default_rng(context.seed)

    def simulated(seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        sample = gm.simulate.planted_population(83, 8, random_state=2 * seed)
        other = gm.simulate.planted_population(5, 8, random_state=2 * seed + 1)
        # Only the graphs of the fit come in a helpful order.
        return sample.aligned[:78], sample.graphs[78:], other.graphs

    yield from _coverage_rows("Planted", map(simulated, context.seeds(TRIALS)))
    football = np.load(context.data("football/football_ppn.npy"))

    def real(_: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        graphs = rng.permutation(football)
        return graphs[10:], _relabelled(graphs[:10], rng), 3 * graphs[:10]

    yield from _coverage_rows("Football", map(real, range(TRIALS)))


def _trial(design: str, matcher: str, shift: float, seed: int) -> gm.PermutationTest:
    """30 graphs of 8 nodes with a noise of 0.5. `shift` moves the mean's edges."""
    rng = np.random.default_rng([seed, 1])
    effect = 0.5 * (design == "nuisance")
    sample = gm.simulate.planted_population(30, 8, noise=0.5, effect=effect, random_state=seed)
    graphs, options = (
        sample.aligned,
        {"matcher": matcher, "n_permutations": 999, "random_state": seed},
    )
    tested = np.arange(30) >= (15 if design == "pairs" else 10)
    if design == "nuisance":
        tested = sample.covariate + rng.normal(size=30) > 0.5
    if design == "pairs":
        options["blocks"] = np.arange(30) % 15
        graphs = graphs + np.tile(rng.normal(0, 0.5, (15, 8, 8)), (2, 1, 1))
    graphs = graphs + shift * np.multiply.outer(
        tested, (sample.mean != 0) * rng.normal(size=(8, 8))
    )
    graphs = graphs if matcher == "identity" else _relabelled(graphs, rng)
    if design == "nuisance":
        return gm.covariate_test(tested, graphs, nuisance=sample.covariate, **options)
    return gm.group_test(graphs, tested, **options)


def validity(context: Context) -> Iterator[Row]:
    cases = [(design, 0.0) for design in ("groups", "pairs", "nuisance")]
    cases += [("groups", shift) for shift in (0.1, 0.2, 0.3, 0.5, 0.8)]
    for (design, shift), matcher in itertools.product(cases, ("identity", "auto")):
        runs = timed(_trial, [(design, matcher, shift, seed) for seed in context.seeds(TRIALS)])
        whole = np.mean([result.pvalue <= 0.05 for result in runs.results])
        edges = np.mean([result.edge_pvalues.min() <= 0.05 for result in runs.results])
        yield Row(
            f"Test of {design}, {matcher}, shift {shift}",
            runs.median,
            f"rejects {whole:.1%}; some edge in {edges:.1%}",
        )


def permutations(context: Context) -> Iterator[Row]:
    calls = [(*_mice(context), seed) for seed in context.seeds(3)]

    def test(graphs: np.ndarray, groups: np.ndarray, seed: int) -> tuple[float, int]:
        result = gm.group_test(graphs, groups, matcher="identity", random_state=seed)
        return result.pvalue, (result.edge_pvalues <= 0.05).sum() // 2

    ours, theirs = timed(test, calls), context.peer("numpy_group_test", calls)
    quality = "p = {:.4f}, {:,} edges".format
    yield Row(
        "9,999 permutations of 32 mouse connectomes",
        ours.median,
        quality(*ours.results[0]),
        "NumPy",
        theirs.median,
        quality(*theirs.results[0]),
    )


def resampling(context: Context) -> Iterator[Row]:
    calls = [(_mice(context)[0], seed) for seed in context.seeds(3)]

    def width(graphs: np.ndarray, seed: int) -> float:
        result = gm.bootstrap(gm.FrechetMean(matcher="identity", random_state=seed), graphs)
        return float((result.upper - result.lower).mean())

    ours, theirs = timed(width, calls), context.peer("numpy_bootstrap", calls)
    yield Row(
        "Bootstrap of the mice's mean",
        ours.median,
        f"width {ours.results[0]:.4g}",
        "NumPy",
        theirs.median,
        f"width {theirs.results[0]:.4g}",
    )
    goals, graphs = (
        np.load(context.data(f"football/football_{part}.npy")) for part in ("scores", "ppn")
    )
    calls = [(gm.GraphRegression(random_state=seed), goals, graphs) for seed in context.seeds(3)]
    runs = timed(gm.bootstrap, calls)
    yield Row(
        "Bootstrap of the football slope",
        runs.median,
        f"relative error {runs.results[0].relative_error[1]:.2f}",
    )
    runs = timed(gm.cross_validate, calls)
    yield Row("Cross-validation of that regression", runs.median, f"R² {runs.results[0].r2:.3f}")

    for count, matcher in itertools.product((10, 30, 100), ("identity", "auto")):

        def covered(seed: int, count: int = count, matcher: str = matcher) -> float:
            sample = gm.simulate.planted_population(count, 6, density=0.8, random_state=seed)
            graphs = sample.aligned if matcher == "identity" else sample.graphs
            result = gm.bootstrap(gm.FrechetMean(matcher=matcher, random_state=seed), graphs)
            p = gm.match(result.estimate[0], sample.mean).permutation
            truth = sample.mean[np.ix_(p, p)]
            inside = (result.lower[0] <= truth) & (truth <= result.upper[0])
            return float(inside[~np.eye(6, dtype=bool)].mean())

        runs = timed(covered, [(seed,) for seed in context.seeds(50)])
        yield Row(
            f"95% intervals of a mean of {count} graphs, {matcher}",
            runs.median,
            f"cover {np.mean(runs.results):.1%}",
        )


JOBS = {job.__name__: job for job in (conformal, validity, permutations, resampling)}
