"""From keyword arguments to the C++ options structs, which hold the defaults."""

import warnings
from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np

from . import _core

Seed: TypeAlias = "int | np.random.Generator | np.random.RandomState | None"
Options = TypeVar("Options")

MATCH = _core.MatchOptions()
FIT = _core.GraphRegressionOptions()
MATCHING = ("matcher", "effort", "node_weight", "random_state")

_KINDS = {bool: "True or False", int: "a whole number in range", float: "a number", str: "a name"}


def fill(options: Options, **values: Any) -> Options:
    """Set the named fields, looking in the nested `match` options for those it lacks."""
    for name, given in values.items():
        holder = options if hasattr(options, name) else getattr(options, "match", options)
        if not hasattr(holder, name):
            raise TypeError(f"got an unexpected keyword argument {name!r}")
        value = _seed(given) if name == "random_state" else given
        try:
            setattr(holder, name, value.item() if isinstance(value, np.generic) else value)
        except TypeError:
            kind = _KINDS.get(type(getattr(holder, name)), "a number of the right kind, or None")
            raise ValueError(f"{name} must be {kind}; got {given!r}") from None
    return options


def _seed(random_state: Any) -> Any:
    if isinstance(random_state, int):
        return random_state
    if random_state is None:
        random_state = np.random.default_rng()
    if isinstance(random_state, np.random.Generator | np.random.RandomState):
        return int.from_bytes(random_state.bytes(8))
    return random_state


def matching_of(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a model's parameters that say how a graph is laid over it."""
    return {name: parameters[name] for name in MATCHING if name in parameters}


def seed_of(random_state: Seed) -> int:
    return fill(_core.MatchOptions(), random_state=random_state).random_state


def whole(value: Any, name: str) -> int:
    """An argument that C++ takes as an int."""
    if not isinstance(value, int | np.integer) or abs(int(value)) > _core.MAX_SPARSE_SIZE:
        raise ValueError(f"{name} must be {_KINDS[int]}; got {value!r}")
    return int(value)


def real(value: Any, name: str) -> float:
    if not isinstance(value, int | float | np.integer | np.floating):
        raise ValueError(f"{name} must be {_KINDS[float]}; got {value!r}")
    return float(value)


def warn_if_still_falling(converged: bool, task: str, stacklevel: int = 4) -> None:
    if not converged:
        from sklearn.exceptions import ConvergenceWarning

        message = f"{task} while its loss was still falling; raise max_iter"
        warnings.warn(message, ConvergenceWarning, stacklevel=stacklevel)


def warn_unless(converged: bool, task: str, remedy: str = "raise max_iter") -> None:
    """For a public function to call directly, so that the warning points at its caller."""
    if not converged:
        from sklearn.exceptions import ConvergenceWarning

        message = (
            f"{task} did not reach its tolerance; {remedy}, or drop the edges that are many orders "
            "of magnitude weaker than the rest"
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
