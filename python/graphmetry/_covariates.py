"""From a user's table of covariates to a design matrix."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from ._arrays import Floats, as_floats, is_a, is_sparse
from ._labels import is_declared, levels_in, plain_list, present_values

_MISSING_TEXT = {"", "na", "n/a", "nan", "null", "none"}


@dataclass(frozen=True)
class Encoding:
    """A numeric covariate is one term; a categorical one has one for each level but the first."""

    levels: dict[Hashable, list[Hashable] | None]
    """By covariate; None for a numeric one."""
    named: bool

    @classmethod
    def learn(cls, covariates: Any, categorical: Any) -> Encoding:
        columns, named = _columns(covariates)
        single = isinstance(categorical, str) or not np.iterable(categorical)
        forced = plain_list([categorical] if single else categorical, "categorical")
        if categorical is None:
            forced = []
        elif forced and all(isinstance(key, bool) for key in forced):
            if len(forced) != len(columns):
                raise ValueError(
                    f"categorical has {len(forced)} flags for {len(columns)} covariates"
                )
            forced = [name for name, flag in zip(columns, forced, strict=True) if flag]
        names = list(columns)
        chosen = {_column_named(key, names) for key in forced}
        return cls({name: _levels(name, columns[name], name in chosen) for name in names}, named)

    @property
    def terms(self) -> list[str]:
        return [
            term
            for name, levels in self.levels.items()
            for term in ([str(name)] if levels is None else [f"{name}[{v}]" for v in levels[1:]])
        ]

    def _columns_of(self, covariates: Any) -> dict[Hashable, Any]:
        """Columns are found by name if they have names now and had them before, else by place."""
        columns, named = _columns(covariates, width=len(self.levels))
        if named and self.named:
            for name in self.levels:
                if name not in columns:
                    raise ValueError(f"covariate {name!r} is missing; got {list(columns)}")
        elif len(columns) == len(self.levels):
            columns = dict(zip(self.levels, columns.values(), strict=True))
        else:
            raise ValueError(
                f"there are {len(columns)} covariates, but the model has {len(self.levels)}"
            )
        return {name: columns[name] for name in self.levels}

    def design(self, covariates: Any) -> Floats:
        columns = self._columns_of(covariates)
        blocks = [_encode(name, columns[name], levels) for name, levels in self.levels.items()]
        return np.ascontiguousarray(np.column_stack(blocks))

    def typical(self, covariates: Any) -> dict[Hashable, Any]:
        """One row, of means and baselines."""
        columns = self._columns_of(covariates)
        return {
            name: [own[0] if own else np.mean(columns[name])] for name, own in self.levels.items()
        }

    def name_of(self, along: Hashable | None) -> Hashable:
        """From a name or a number; by default the first."""
        return _column_named(0 if along is None else along, list(self.levels))

    def walk(
        self, covariates: Any, along: Hashable | None, steps: int
    ) -> tuple[dict[Hashable, Any], list[str]]:
        """Rows in which one covariate goes through its range among typical others; and titles."""
        columns = self._columns_of(covariates)
        along = self.name_of(along)
        levels = self.levels[along]
        values = (
            levels[:steps]
            if levels
            else np.linspace(np.min(columns[along]), np.max(columns[along]), steps).tolist()
        )
        table = {name: row * len(values) for name, row in self.typical(covariates).items()}
        table[along] = values
        return table, [f"{along} = {value if levels else format(value, '.4g')}" for value in values]


def split_columns(covariates: Any, names: Sequence[Hashable]) -> tuple[Any, Any]:
    """The other columns, and those named."""
    columns, _ = _columns(covariates)
    for name in names:
        if name not in columns:
            raise ValueError(f"there is no covariate {name!r}; there are {list(columns)}")
    rest = {name: column for name, column in columns.items() if name not in names}
    return rest, {name: columns[name] for name in names}


def _columns(covariates: Any, width: int = 1) -> tuple[dict[Hashable, Any], bool]:
    """The columns, and whether their names are the user's. A flat list of `width` is one row."""
    if is_a(covariates, "pandas", "Series"):
        if covariates.name is None:
            return {"x0": covariates}, False
        covariates = covariates.to_frame()
    if isinstance(covariates, np.ndarray) and covariates.dtype.names:
        covariates = {name: covariates[name] for name in covariates.dtype.names}
    named = isinstance(covariates, Mapping) or is_a(covariates, "pandas", "DataFrame")
    if named:
        columns = {name: _as_array(column) for name, column in covariates.items()}
        if len(columns) < len(covariates.keys()):
            raise ValueError(f"two covariates have the same name: {list(covariates.keys())}")
    elif is_declared(covariates):
        columns = {"x0": covariates}
    else:
        table = _as_array(covariates.toarray() if is_sparse(covariates) else covariates)
        if table.ndim == 1:
            table = table[None] if len(table) == width else table[:, None]
        if table.ndim != 2:
            raise ValueError(
                f"covariates must have one row for each graph; got shape {table.shape}"
            )
        columns = {f"x{j}": table[:, j] for j in range(table.shape[1])}
    if not columns:
        raise ValueError("there are no covariates; a model without any is the mean")
    shapes = {name: column.shape for name, column in columns.items()}
    if len(set(shapes.values())) > 1 or any(len(shape) > 1 for shape in shapes.values()):
        raise ValueError(f"covariates must be columns of one length; got shapes {shapes}")
    return columns, named


def _as_array(values: Any) -> Any:
    if is_a(values, "pandas", "Series") or is_declared(values):
        return values
    # As objects, the numbers in a list are not turned into text by the labels beside them.
    return np.atleast_1d(values if hasattr(values, "__array__") else np.array(values, dtype=object))


def _column_named(key: Hashable, names: list[Hashable]) -> Hashable:
    if key in names:
        return key
    if isinstance(key, int | np.integer) and 0 <= key < len(names):
        return names[key]
    raise ValueError(f"categorical names {key!r}, but the covariates are {names}")


def _is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True


def _levels(name: Hashable, column: Any, forced: bool) -> list[Hashable] | None:
    declared = is_declared(column)
    if not forced and not declared:
        if column.dtype.kind in "biufc":
            return None
        if column.dtype.kind in "mM":
            raise ValueError(f'covariate "{name}" holds times; give it as numbers, such as days')
    values = present_values(column, f'covariate "{name}"')
    if not forced and not declared and not _are_labels(name, values):
        return None
    levels = levels_in(column, values)
    if len(levels) == 1:
        raise ValueError(
            f'the design is rank-deficient: covariate "{name}" has the one level {levels[0]!r}; '
            "drop it"
        )
    return levels


def _are_labels(name: Hashable, values: list[Any]) -> bool:
    """True for text and False for numbers. Anything that could be either is refused."""
    if all(isinstance(value, Number | np.bool_) for value in values):
        return False
    advice = "make it numeric, or name it in `categorical`"
    for graph, value in enumerate(values):
        if not isinstance(value, str):
            other = next((v for v in values if isinstance(v, str)), None)
            beside = "" if other is None else f", beside text such as {other!r}"
            raise ValueError(f'covariate "{name}" of graph {graph} is {value!r}{beside}; {advice}')
    filled = [value for value in set(values) if value.strip().lower() not in _MISSING_TEXT]
    if filled and all(map(_is_number, filled)):
        raise ValueError(
            f'covariate "{name}" holds numbers as text, such as {min(filled)!r}; {advice}'
        )
    return True


def _encode(name: Hashable, column: Any, levels: list[Hashable] | None) -> Floats:
    if levels is None:
        return as_floats(column, f'covariate "{name}"')
    place = {level: i for i, level in enumerate(levels)}
    values = present_values(column, f'covariate "{name}"')
    for graph, value in enumerate(values):
        if value not in place:
            raise ValueError(
                f'covariate "{name}" of graph {graph} is {value!r}, not one of the levels {levels}'
            )
    codes = np.array([place[value] for value in values], dtype=int)
    return np.asarray(codes[:, None] == np.arange(1, len(levels)), dtype=np.float64)
