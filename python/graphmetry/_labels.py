"""Users' labels, and tables whose rows go by them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from ._arrays import is_a


def is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating | np.datetime64):
        return bool(np.isnan(value))
    return value is None or any(
        is_a(value, "pandas.api.typing", name) for name in ("NAType", "NaTType")
    )


def plain_list(values: Any, noun: str) -> list[Any]:
    """With NumPy's numbers and text as Python's own. Times stay, lest they become numbers."""
    if not np.iterable(values):
        raise ValueError(f"{noun} must be a list; got {values!r}")
    plain = [
        v.item() if isinstance(v, np.generic) and v.dtype.kind not in "mM" else v for v in values
    ]
    return [value.decode() if isinstance(value, bytes) else value for value in plain]


def is_table(value: Any) -> bool:
    return is_a(value, "pandas", "DataFrame") or is_a(value, "pandas", "Series")


def in_order_of(
    table: Any, names: Sequence[Hashable] | None, noun: str, item: str = "graph"
) -> Any:
    """The rows of a pandas table in the order of `names`, unless its index only counts rows."""
    if isinstance(table, Mapping):
        columns = {key: in_order_of(column, names, noun, item) for key, column in table.items()}
        indexes = [column.index for column in columns.values() if is_table(column)]
        if not names and not all(index.equals(indexes[0]) for index in indexes):
            raise ValueError(f"the {noun} have different indexes; join them into one DataFrame")
        return columns
    if not names or not is_table(table):
        return table
    rows, wanted = ([str(name) for name in given] for given in (table.index, names))
    if rows == wanted:
        return table
    row_of = {name: row for row, name in enumerate(rows)}
    found = [row_of.get(name) for name in wanted]
    counts = table.index.dtype.kind in "iu" and table.index.name is None
    if counts and all(row is None for row in found):
        return table
    if counts and rows == [str(row) for row in range(len(wanted))]:
        if None in found:
            return table
        raise ValueError(
            f"the index 0, 1, ... of the {noun} may count rows or hold the {item}s' names, which "
            "are in another order; give the index a name, or pass an array"
        )
    if None in found:
        raise ValueError(
            f"the {noun} have no row for {item} {names[found.index(None)]!r}; index them by the "
            f"{item}s' names, or pass an array"
        )
    if len(row_of) < len(rows):
        repeated = next(name for row, name in enumerate(rows) if row_of[name] != row)
        raise ValueError(f"the {noun} have several rows for {item} {repeated}")
    return table.iloc[found]
