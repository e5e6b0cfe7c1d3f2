"""From keyword arguments to the C++ options structs, which hold the defaults."""

from typing import Any, TypeAlias, TypeVar

import numpy as np

from . import _core

Seed: TypeAlias = "int | np.random.Generator | np.random.RandomState | None"
Options = TypeVar("Options")

MATCH = _core.MatchOptions()
FIT = _core.GraphRegressionOptions()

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
            kind = _KINDS[type(getattr(holder, name))]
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
