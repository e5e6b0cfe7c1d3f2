"""Cells as the names of nodes or graphs, and joining names from different files."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import _core
from .._edges import Nodes
from .numbers import convert, first_letters
from .reading import folded, natural_key

_WHOLE = re.compile(r"(0|-?[1-9]\d{0,17})(\.0+)?")
# As NumPy and MATLAB write whole numbers.
_EXPONENT = re.compile(r"\d\.\d{6,}e\+0?[01]\d")
_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d)[ T]00:00(:00(\.0+)?)?$")
_GUARD = re.compile(r"^'(?=\s*[-=+@])")


def tidy(cell: str) -> str:
    """Without outer spaces, or the apostrophe that keeps a spreadsheet from running it."""
    return _GUARD.sub("", unicodedata.normalize("NFC", cell.strip()))


def as_names(cells: Iterable[str]) -> list[Any]:
    """Numbers if all are plain whole ones; otherwise text, such as "007" or "NA"."""
    names = list(map(tidy, cells))
    if all(map(_WHOLE.fullmatch, names)):
        return [int(name.partition(".")[0]) for name in names]
    if all(map(_EXPONENT.fullmatch, names)) and all(float(name).is_integer() for name in names):
        return [int(float(name)) for name in names]
    days = [_MIDNIGHT.sub("", name) for name in names]
    return days if all(len(day) == 10 for day in days) else names


def _has_no_leading_zeros(cells: Any) -> bool:
    if not pa.types.is_string(cells.type) or not len(cells):
        return True
    # Also a minus sign comes before "1".
    doubtful = cells.take(np.flatnonzero(first_letters(cells) < ord("1")))
    return not pc.any(pc.not_equal(doubtful, "0")).as_py()


def encode(columns: Sequence[Any], sort: bool) -> tuple[list[Nodes], Sequence[Hashable]]:
    """Each cell's number among the distinct names of all the columns, and those names.

    They are in natural order, or else in that of their first appearance.
    """
    numbers: list[Any] = [
        convert(column, np.int32, _has_no_leading_zeros) if sort else None for column in columns
    ]
    if all(part is not None and len(part) and part.min() >= 0 for part in numbers):
        top = max(int(part.max()) for part in numbers)
        if top < 16 * sum(map(len, numbers)):
            return numbers, _core.close_gaps(numbers, top + 1)  # type: ignore[return-value]
    text = pa.chunked_array(
        [chunk for c in columns for chunk in pc.cast(c, pa.string()).chunks], pa.string()
    )
    coded = pc.dictionary_encode(pc.fill_null(text, "")).combine_chunks()
    spellings = as_names(coded.dictionary.to_pylist())
    names = list(dict.fromkeys(spellings))
    if sort:
        names.sort(key=natural_key if names and isinstance(names[0], str) else None)
    place = {name: k for k, name in enumerate(names)}
    codes = np.array([place[name] for name in spellings], np.int32)[coded.indices.to_numpy()]
    return np.split(codes, np.cumsum([len(column) for column in columns])[:-1]), names


def _loosely(name: str) -> str:
    return name.lstrip("0") if name.isdecimal() else folded(name)


def find(wanted: Iterable[Hashable], among: Iterable[Hashable]) -> Nodes:
    """The place of each name, or -1. Case, spacing and leading zeros count only if they must."""
    exact = {str(name): place for place, name in enumerate(among)}
    names = [str(name) for name in wanted]
    places = [exact.get(name, -1) for name in names]
    if -1 in places:
        loose: dict[str, int] = {}
        for name, place in exact.items():
            loose[_loosely(name)] = -1 if _loosely(name) in loose else place
        places = [
            loose.get(_loosely(name), -1) if place < 0 else place
            for name, place in zip(names, places, strict=True)
        ]
    return np.array(places, np.int32)


def lookalikes(names: Sequence[Hashable]) -> dict[int, int]:
    """Maps each name's place to that of an earlier one that differs only in case or spacing."""
    firsts: dict[str, int] = {}
    places = (firsts.setdefault(folded(name), k) for k, name in enumerate(names))
    return (
        {k: first for k, first in enumerate(places) if first != k}
        if len(names) and isinstance(names[0], str)
        else {}
    )
