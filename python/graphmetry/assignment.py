"""The linear assignment problem."""

from dataclasses import dataclass
from typing import Any

from . import _core
from ._arrays import Floats, Integers, as_floats

__all__ = ["LinearAssignment", "linear_assignment"]


@dataclass(frozen=True)
class LinearAssignment:
    """The result of `linear_assignment`: `cost[rows, columns].sum()` is the objective."""

    rows: Integers
    columns: Integers
    objective: float
    prices: Floats | None
    """For a square matrix, the columns' dual values: each row has its best `cost - prices`."""


def linear_assignment(cost: Any, *, maximize: bool = False, prices: Any = None) -> LinearAssignment:
    """Pair rows with columns, as many as there are of the fewer, at the least total cost.

    An infinite cost (minus infinity, when maximising) forbids a pair. The `prices` of a result for
    a similar square matrix make a warm start; the answer is optimal whatever they are.
    """
    matrix = as_floats(cost, "cost")
    if matrix.ndim != 2:
        raise ValueError(f"cost must be a matrix; got shape {matrix.shape}")
    start = None if prices is None else as_floats(prices, "prices").ravel()
    found = _core.linear_assignment(matrix, bool(maximize), start)
    square = matrix.shape[0] == matrix.shape[1]
    return LinearAssignment(
        found.rows, found.columns, found.objective, found.prices if square else None
    )
