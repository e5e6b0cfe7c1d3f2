import graphmetry as gm
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.optimize import linear_sum_assignment

costs = arrays(
    float,
    array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=20),
    elements=st.integers(-3, 3) | st.floats(-100, 100) | st.just(np.inf),
)


@given(costs, st.booleans())
def test_agrees_with_scipy(cost, maximize):
    cost = -cost if maximize else cost
    try:
        expected = cost[linear_sum_assignment(cost, maximize)].sum()
    except ValueError:
        with pytest.raises(ValueError, match="there is no assignment"):
            gm.linear_assignment(cost, maximize=maximize)
        return
    found = gm.linear_assignment(cost, maximize=maximize)
    assert len(set(found.rows)) == len(set(found.columns)) == min(cost.shape)
    assert cost[found.rows, found.columns].sum() == pytest.approx(expected, abs=1e-9)
    assert found.objective == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("shape", [(60, 60), (40, 70), (70, 40)])
@pytest.mark.parametrize("huge", [1e9, 1e18, 1e100])
def test_huge_costs_do_not_hide_small_ones(rng, shape, huge):
    for _ in range(20):
        cost = np.where(rng.random(shape) < 0.9, huge, rng.random(shape))
        np.fill_diagonal(cost, 1)
        expected = cost[linear_sum_assignment(cost)].sum()
        assert gm.linear_assignment(cost).objective == pytest.approx(expected)


@pytest.mark.parametrize("maximize", [False, True])
def test_any_prices_lead_to_the_optimum(rng, maximize):
    cost = rng.random((200, 200))
    earlier = gm.linear_assignment(cost + 0.01 * rng.random(cost.shape), maximize=maximize)
    expected = cost[linear_sum_assignment(cost, maximize)].sum()
    for prices in (earlier.prices, rng.normal(size=200), rng.normal(size=200) * 1e30):
        found = gm.linear_assignment(cost, maximize=maximize, prices=prices)
        assert found.objective == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cost", "message"),
    [
        ([[1, np.inf], [2, np.inf]], "no assignment"),
        ([[1, 2], [np.nan, 3]], r"cost \(1, 0\) is NaN"),
        ([[1, -np.inf], [2, np.inf]], r"cost \(0, 1\) is -inf"),
        ([1, 2], "must be a matrix"),
    ],
)
def test_bad_costs_are_named(cost, message):
    with pytest.raises(ValueError, match=message):
        gm.linear_assignment(cost)
