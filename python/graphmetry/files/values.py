"""Python values as JSON and arrays, for saved models. Nothing in them can run code."""

from __future__ import annotations

import datetime
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .._arrays import is_a


class Encoder:
    """Collects the arrays. A JSON object is always one tag with its content."""

    def __init__(self, models: Callable[[Any], tuple[str, dict[str, Any]] | None]) -> None:
        self.arrays: list[Any] = []
        self._models = models

    def encode(self, value: Any, name: str) -> Any:
        if isinstance(value, np.generic) and value.dtype.kind not in "mM":
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if (model := self._models(value)) is not None:
            kind, state = model
            return {
                "model": [
                    kind,
                    {key: self.encode(part, f"{name}.{key}") for key, part in state.items()},
                ]
            }
        if callable(value):
            raise ValueError(
                f"{name} is the Python function "
                f"{getattr(value, '__name__', type(value).__name__)}, "
                "which a saved model cannot hold"
            )
        tag, content = self._tagged(value, name)
        if tag == "array":
            self.arrays.append(content)
            return {tag: len(self.arrays) - 1}
        parts = [self.encode(part, name) for part in content]
        return parts if tag == "list" else {tag: parts}

    @staticmethod
    def _tagged(value: Any, name: str) -> tuple[str, Any]:
        if isinstance(value, np.datetime64):
            return "datetime64", [str(value)]
        if isinstance(value, np.ndarray):
            return (
                ("objects", [value.shape, value.ravel().tolist()])
                if value.dtype == object
                else ("array", value)
            )
        if isinstance(value, tuple):
            return "tuple", value
        if isinstance(value, list | set | range):
            return "list", value
        if isinstance(value, dict):
            return "dict", map(list, value.items())
        if is_a(value, "pandas", "Timestamp"):
            return "timestamp", [value.isoformat()]
        if isinstance(value, datetime.date):
            return "datetime" if isinstance(value, datetime.datetime) else "date", [
                value.isoformat()
            ]
        if is_a(value, "pandas", "Interval"):
            return "interval", [value.left, value.right, value.closed]
        if is_a(value, "pandas", "Index"):
            return "index", [value.tolist(), list(value.names)]
        if is_a(value, "pandas", "Series"):
            return "series", [value.to_numpy(), value.index, value.name]
        if is_a(value, "pandas", "DataFrame"):
            return "frame", [value.to_numpy(), value.index, value.columns]
        if isinstance(value, np.random.Generator):
            return "generator", [value.bit_generator.state]
        if isinstance(value, np.random.RandomState):
            return "random_state", [value.get_state(legacy=False)]
        raise ValueError(f"{name} holds a {type(value).__name__}, which a saved model cannot hold")


def _pandas(tag: str, parts: list[Any]) -> Any:
    import pandas as pd

    if tag == "timestamp":
        return pd.Timestamp(*parts)
    if tag == "interval":
        return pd.Interval(*parts)
    if tag == "index":
        labels, names = parts
        return (
            pd.MultiIndex.from_tuples(labels, names=names)
            if len(names) > 1
            else pd.Index(labels, name=names[0], tupleize_cols=False)
        )
    return (
        pd.Series(parts[0], parts[1], name=parts[2], dtype=parts[0].dtype)
        if tag == "series"
        else pd.DataFrame(*parts)
    )


def _random(tag: str, state: dict[str, Any]) -> Any:
    kinds = [
        np.random.MT19937,
        np.random.PCG64,
        np.random.PCG64DXSM,
        np.random.Philox,
        np.random.SFC64,
    ]
    bits: Any = {kind.__name__: kind for kind in kinds}[state["bit_generator"]]()
    bits.state = state
    return np.random.Generator(bits) if tag == "generator" else np.random.RandomState(bits)


_PLAIN: dict[str, Callable[[list[Any]], Any]] = {
    "tuple": tuple,
    "dict": dict,
    "objects": lambda parts: np.fromiter(parts[1], dtype=object).reshape(parts[0]),
    "date": lambda parts: datetime.date.fromisoformat(*parts),
    "datetime": lambda parts: datetime.datetime.fromisoformat(*parts),
    "datetime64": lambda parts: np.datetime64(parts[0]),
}


def decode(
    value: Any, array: Callable[[int], Any], model: Callable[[str, dict[str, Any]], Any]
) -> Any:
    if isinstance(value, list):
        return [decode(part, array, model) for part in value]
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    if tag == "float":
        return float(content)
    if tag == "array":
        return array(content)
    if tag == "model":
        return model(
            content[0], {key: decode(part, array, model) for key, part in content[1].items()}
        )
    parts = decode(content, array, model)
    if tag in ("timestamp", "interval", "index", "series", "frame"):
        return _pandas(tag, parts)
    return _random(tag, parts[0]) if tag in ("generator", "random_state") else _PLAIN[tag](parts)
