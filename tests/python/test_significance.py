import itertools

import graphmetry as gm
import numpy as np
import pandas as pd
import pytest
import scipy.stats
from numpy.testing import assert_allclose, assert_array_equal
from support import aligned, shuffled


def by_least_squares(values, tested, nuisance, blocks):
    """Freedman and Lane's test from its definition, over all permutations within blocks."""
    reduced = np.c_[blocks[:, None] == np.unique(blocks), nuisance]

    def residuals(design, y):
        return y - design @ np.linalg.lstsq(design, y, rcond=None)[0]

    def shares(y):
        before, after = (
            (residuals(d, y) ** 2).sum(axis=0) for d in (reduced, np.c_[reduced, tested])
        )
        return (
            1 - after.sum() / before.sum(),
            1 - after / np.maximum(before, 1e-20),
            (before - after).sum(),
        )

    rest = residuals(reduced, values)
    orders = [
        list(p)
        for p in itertools.permutations(range(len(values)))
        if (blocks[list(p)] == blocks).all()
    ]
    whole, single, _ = map(np.array, zip(*(shares(rest[p]) for p in orders), strict=True))
    corrected = (single.max(axis=1)[:, None] >= single[0] - 1e-9).mean(axis=0)
    return (whole >= whole[0] - 1e-9).mean(), corrected, shares(rest)[2]


@pytest.mark.parametrize("design", ["two", "three", "pairs", "slope", "adjusted", "adjusted pairs"])
@pytest.mark.parametrize("whole_numbers", [False, True])
def test_exact_pvalues_equal_brute_force(rng, design, whole_numbers):
    graphs = (
        rng.permuted(np.tile([0, 1, 1, 2, 2, 5.0], (4, 4, 1)).T, axis=0)
        if whole_numbers
        else rng.normal(size=(6, 4, 4))
    )
    groups = np.array([0, 1, 2, 0, 1, 1] if design == "three" else [0, 1, 0, 1, 1, 0])
    blocks = np.arange(6) // 2 if "pairs" in design else np.zeros(6, int)
    nuisance = rng.normal(size=(6, int("adjusted" in design)))
    graphs[:, 0, 1] += 3 * groups
    how = {"blocks": blocks, "nuisance": nuisance if nuisance.size else None, "matcher": "identity"}
    if design == "slope":
        tested = rng.normal(size=(6, 2))
        result = gm.covariate_test(tested, graphs, **how)
    else:
        tested = groups[:, None] == np.arange(1, groups.max() + 1)
        result = gm.group_test(graphs, groups, **how)
    pvalue, corrected, statistic = by_least_squares(graphs.reshape(6, -1), tested, nuisance, blocks)
    assert result.exact
    assert (result.pvalue, result.statistic) == pytest.approx((pvalue, statistic))
    assert_allclose(result.edge_pvalues.ravel(), corrected, atol=2 / 720)
    full = np.c_[tested, nuisance, blocks[:, None] == np.unique(blocks)]
    slopes = np.linalg.lstsq(full, graphs.reshape(6, -1), rcond=None)[0][: tested.shape[1]]
    assert_allclose(result.effects.reshape(len(slopes), -1), slopes, atol=1e-10)


@pytest.mark.parametrize("matcher", ["auto", "identity"])
def test_small_cases(matcher):
    complete, groups = 1 - np.eye(4), list("aaabbb")
    result = gm.group_test([complete] * 3 + [0 * complete] * 3, groups, matcher=matcher)
    assert (result.pvalue, result.n_permutations) == (0.1, 19)
    assert result.statistic == pytest.approx(18)
    assert_array_equal(result.edge_pvalues, np.where(complete, 0.1, 1))
    assert len(result.significant_edges(0.1)) == 6
    same = gm.group_test([0.1 * complete] * 6, groups, matcher=matcher)
    assert (same.pvalue, same.statistic, same.edge_pvalues.min()) == (1, 0, 1)
    assert np.isnan(same.r2)


def test_one_edge_agrees_with_the_t_tests(rng):
    values, groups = rng.normal(size=80), np.arange(80) % 2
    values += 0.3 * groups
    graphs, how = values[:, None, None], {"n_permutations": 99_999}
    assert gm.group_test(graphs, groups, **how).pvalue == pytest.approx(
        scipy.stats.ttest_ind(values[::2], values[1::2]).pvalue, abs=0.01
    )
    assert gm.group_test(graphs, groups, blocks=np.arange(80) // 2, **how).pvalue == pytest.approx(
        scipy.stats.ttest_rel(values[::2], values[1::2]).pvalue, abs=0.01
    )


@pytest.mark.parametrize("design", ["groups", "covariate", "nuisance"])
def test_true_nulls_are_seldom_rejected(rng, design):
    """The noise is so strong that aligning with knowledge of the groups would set them apart."""
    results = []
    for seed in range(200):
        x, z = rng.normal(size=(2, 16))
        graphs = rng.normal(size=(16, 6, 6)) + (design == "nuisance") * z[
            :, None, None
        ] * rng.normal(size=(6, 6))
        how = {"n_permutations": 199, "random_state": seed}
        if design == "groups":
            results.append(gm.group_test(graphs, np.arange(16) < 6, **how))
        else:
            results.append(
                gm.covariate_test(
                    x + z, graphs, nuisance=z if design == "nuisance" else None, **how
                )
            )
    assert 0.01 <= np.mean([result.pvalue <= 0.05 for result in results]) <= 0.1
    assert np.mean([result.edge_pvalues.min() <= 0.05 for result in results]) <= 0.1


def test_the_edge_that_differs_is_found_in_shuffled_graphs(rng):
    sample, groups = (
        gm.simulate.planted_population(40, 9, density=0.8, noise=0.1),
        np.arange(40) % 2,
    )
    graphs = sample.aligned
    graphs[:, 2, 5] += 0.5 * groups
    graphs = [graphs[0], *(shuffled(graph, rng) for graph in graphs[1:])]
    result = gm.group_test(graphs, groups)
    assert result.pvalue == 1e-4
    assert result.significant_edges(0.01)[["source", "target"]].to_numpy().tolist() == [[2, 5]]
    laid = aligned(graphs, result.permutations)
    assert_allclose(result.group_means, [laid[::2].mean(axis=0), laid[1::2].mean(axis=0)])
    assert_array_equal(
        gm.group_test(graphs, rng.permutation(groups)).permutations, result.permutations
    )


def test_node_order_unit_offset_and_threads_do_not_matter(rng):
    graphs, groups = rng.poisson(2, (30, 7, 7)), np.arange(30) % 3
    expected = gm.group_test(graphs, groups)
    gm.set_num_threads(1)
    for others in ([shuffled(graph, rng) for graph in graphs], graphs * 1e100, graphs * 1e-100):
        result = gm.group_test(others, groups)
        assert result.pvalue == expected.pvalue
        assert_array_equal(np.sort(result.edge_pvalues, None), np.sort(expected.edge_pvalues, None))
    plain, offset = (gm.group_test(graphs + c, groups, matcher="identity") for c in (0, 1e9))
    assert (plain.pvalue, plain.statistic) == (offset.pvalue, offset.statistic)


def test_names_layers_and_node_attributes(rng):
    groups = pd.Series(["ill", "well"] * 10, pd.Index([f"s{k}" for k in range(20)], name="graph"))
    edges, sizes = rng.normal(size=(20, 3, 3, 2)), rng.normal(size=(20, 3))
    edges[::2, 0, 2, 1] += 9
    sizes[::2, 1] += 9
    population = gm.Population(
        edges, node_attributes=sizes, names=groups.index, node_names=list("abc")
    )
    result = gm.group_test(
        population, groups.sample(frac=1, random_state=0), matcher="identity", node_weight=0.5
    )
    assert result.significant_edges(0.001).iloc[:, :3].to_numpy().tolist() == [["a", "c", 1]]
    assert list(result.node_pvalues[:, 0] < 0.001) == [False, True, False]
    assert (result.groups, result.terms) == (["ill", "well"], ["group[well]"])
    assert result.statistic == pytest.approx(
        5 * ((result.effects**2).sum() + 0.5 * (result.node_effects**2).sum())
    )


def test_nuisance_by_name(rng):
    table = pd.DataFrame({"age": rng.normal(size=30), "site": rng.integers(3, size=30)})
    graphs = rng.normal(size=(30, 3, 3)) + 5 * (table["site"] == 1).to_numpy()[:, None, None]
    named = gm.covariate_test(table, graphs, nuisance="site", categorical="site")
    given = gm.covariate_test(table[["age"]], graphs, nuisance=[f"s{k}" for k in table["site"]])
    apart = gm.covariate_test(table[["age"]], graphs, nuisance=table[["site"]], categorical="site")
    assert apart.pvalue == named.pvalue
    assert (named.terms, named.pvalue) == (["age"], given.pvalue)


def test_bad_designs_are_named(rng):
    graphs, groups, x = rng.random((8, 3, 3)), np.arange(8) % 2, rng.random(8)
    for call, message in [
        (lambda: gm.group_test(graphs, [0] * 8), "one group"),
        (lambda: gm.group_test(graphs, x), "group of its own"),
        (lambda: gm.group_test(graphs, groups[:7]), "8 graphs, but groups for 7"),
        (lambda: gm.group_test(graphs, [*groups[:7], np.nan]), "group of graph 7 is missing"),
        (lambda: gm.group_test(graphs, groups, blocks=groups), "constant within each block"),
        (lambda: gm.group_test(graphs, groups, nuisance=2 * groups), "follows from the other"),
        (lambda: gm.group_test(graphs, groups, n_permutations=0), "n_permutations"),
        (lambda: gm.covariate_test({"dose": [1] * 8}, graphs), '"dose" cannot be tested'),
        (lambda: gm.covariate_test(rng.random((8, 7)), graphs), "nothing left"),
        (lambda: gm.covariate_test({"a": x}, graphs, nuisance="b"), "no covariate 'b'"),
        (lambda: gm.covariate_test({"a": x}, graphs, nuisance="a"), "none is left"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_a_nuisance_that_alignment_bends_is_no_effect(rng):
    pvalues = []
    for _ in range(40):
        z, mean, slope = rng.normal(size=150), *rng.normal(size=(2, 4, 4))
        graphs = mean + z[:, None, None] * slope + 1.5 * rng.normal(size=(150, 4, 4))
        pvalues.append(gm.group_test(graphs, abs(z) > 1, nuisance=z, n_permutations=99).pvalue)
    assert np.mean(np.less_equal(pvalues, 0.05)) < 0.2


def test_pairs_are_aligned_to_each_other(rng):
    subjects = np.repeat(rng.normal(size=(10, 18, 18)), 2, axis=0)
    treated = np.arange(20) % 2
    graphs = subjects + 0.03 * treated[:, None, None] + rng.normal(0, 0.05, subjects.shape)
    result = gm.group_test([shuffled(g, rng) for g in graphs], treated, blocks=np.arange(20) // 2)
    assert result.pvalue == 2 / 1024


def test_tables_in_different_orders_are_refused(rng):
    table = pd.DataFrame({"y": np.arange(8) % 2, "x": rng.random(8)})
    with pytest.raises(ValueError, match="different orders"):
        gm.group_test(rng.random((8, 3, 3)), table["y"], nuisance=table["x"][::-1])
