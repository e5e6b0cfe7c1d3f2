import itertools

import graphmetry as gm
import numpy as np
import pytest
import truths
from numpy.testing import assert_allclose, assert_array_equal
from support import aligned, laid


def test_any_equivariant_map_is_learned_exactly(rng):
    """Such a map depends only on which of the four indices are equal, in one of 15 ways."""
    weights, tensor = {}, np.empty((5,) * 4)
    for index in itertools.product(range(5), repeat=4):
        tensor[index] = weights.setdefault(tuple(map(index.index, index)), rng.normal())
    assert len(weights) == 15
    inputs = rng.normal(size=(12, 5, 5))
    outputs = np.einsum("ijkl,gkl->gij", tensor, inputs) + 2 + np.eye(5)
    model = gm.EquivariantRegression(ridge=0, matcher="identity").fit(inputs[:8], outputs[:8])
    assert len(model.pair_terms_) + len(model.node_terms_) == 17
    assert_allclose(model.predict(inputs[8:]), outputs[8:], atol=1e-8)


def test_an_offset_costs_no_accuracy(rng):
    inputs = rng.random((20, 7, 7))
    outputs = 1 - 2 * inputs + inputs.mean(axis=2, keepdims=True)
    model = gm.EquivariantRegression(matcher="identity").fit(inputs + 1e7, outputs)
    assert_allclose(model.predict(inputs + 1e7), outputs, atol=1e-3)


def test_sizes_layers_attributes_and_names(rng, tmp_path):
    sizes = rng.integers(2, 8, 30)
    edges, ages = [rng.random((n, n, 2)) for n in sizes], [rng.normal(size=n) for n in sizes]
    names = [[f"{g}-{k}" for k in range(n)] for g, n in enumerate(sizes)]
    inputs = gm.Population(edges, node_attributes=ages, node_names=names, names=range(30))
    wanted = [
        (1 - np.eye(len(a))) * (3 * e[..., 1].T + a[:, None])
        for e, a in zip(edges, ages, strict=True)
    ]
    degrees = [e[..., 0].sum(axis=1) for e in edges]
    outputs = gm.Population(
        [graph[::-1, ::-1] for graph in wanted],
        node_attributes=[own[::-1] for own in degrees],
        node_names=[own[::-1] for own in names],
        names=range(30),
    )
    model = gm.EquivariantRegression(ridge=0, sums=True, matcher="identity").fit(
        inputs, outputs[::-1]
    )
    assert model.pair_coef_[model.pair_terms_.index("A_ji[1]"), 0] == pytest.approx(3)
    gm.save(model, tmp_path / "m.gm")
    model = gm.load(tmp_path / "m.gm")
    assert_allclose(model.predict(inputs)[4], wanted[4], atol=1e-8)
    assert_allclose(model.predict_nodes(inputs)[4][:, 0], degrees[4], atol=1e-8)
    assert model.score(inputs, outputs) == pytest.approx(0, abs=1e-12)


def test_recovers_the_map_between_shuffled_graphs(rng):
    truth = truths.pairs(0, k=60)
    model = gm.EquivariantRegression().fit(truth.covariates, truth.graphs)
    predicted = model.predict(truth.new_covariates)
    assert_allclose(predicted, truth.expected, atol=0.1)
    assert_array_equal(predicted, predicted.swapaxes(1, 2))
    residuals = aligned(truth.graphs, model.permutations_) - model.predict(truth.covariates)
    assert_allclose(model.distances_**2, (residuals**2).sum(axis=(1, 2)))
    graph, p = rng.random((20, 20)), rng.permutation(20)
    assert_allclose(model.predict([laid(graph, p)])[0], laid(model.predict([graph])[0], p))
    box = gm.ConformalSet(model).fit(truth.covariates, truth.graphs)
    assert box.contains(truth.new_covariates, truth.new_graphs).mean() > 0.75
    assert not box.contains(truth.new_covariates, truth.graphs).any()
    assert gm.cross_validate(model, truth.covariates, truth.graphs).r2 > 0.8


def test_bad_input_is_named(rng):
    graphs, model = rng.random((4, 3, 3)), gm.EquivariantRegression()
    with pytest.raises(ValueError, match="4 inputs, but 3 outputs"):
        model.fit(graphs, graphs[:3])
    with pytest.raises(ValueError, match="takes no roles"):
        model.fit(graphs, gm.Population(graphs, roles=[0, 0, 1]))
    with pytest.raises(ValueError, match="have 2 layers"):
        model.fit(graphs, graphs).predict(np.ones((1, 3, 3, 2)))
