"""Cells as numbers, however their marks are written."""

from __future__ import annotations

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import _core
from .._arrays import Floats

MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", "?", "<na>"]

_THREADED_CELLS = 100_000
_LOOKS_NUMERIC = re.compile(
    r"[-+\u2212(]?(\d[\d.,'\s]*|[.,]\d+|inf)([eE][-+]?\d+)?[-)%]?", re.IGNORECASE
)
_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"


def looks_numeric(cell: str) -> bool:
    return _LOOKS_NUMERIC.fullmatch(cell) is not None


def is_blank(cell: str) -> bool:
    return cell.lower() in MISSING


def first_letters(cells: Any) -> Any:
    """The first byte of each text, or 0. Arrow's own tests take several times longer."""
    _, offsets, letters = cells.buffers()
    if not len(cells) or not letters:
        return np.zeros(len(cells), np.uint8)
    starts = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    return np.frombuffer(letters, np.uint8).take(starts[:-1], mode="clip") * (
        starts[1:] > starts[:-1]
    )


def convert(cells: Any, dtype: Any, check: Callable[[Any], bool] | None = None) -> Any:
    """A NumPy array, made on all threads; None unless all cells are plain numbers that pass."""
    values = np.empty(len(cells), dtype)
    starts = np.cumsum([0, *map(len, cells.chunks)])

    def fill(chunk: Any, start: int) -> bool:
        try:
            numbers = chunk.cast(pa.from_numpy_dtype(dtype), safe=dtype != np.float64)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return False
        if check is not None and (numbers.null_count or not check(chunk)):
            return False
        values[start : start + len(chunk)] = numbers.to_numpy(zero_copy_only=False)
        return True

    if len(cells) < _THREADED_CELLS:
        return values if all(map(fill, cells.chunks, starts)) else None
    with ThreadPoolExecutor(_core.num_threads()) as pool:
        return values if all(pool.map(fill, cells.chunks, starts)) else None


def _grouped(text: Any, separator: str, mark: str) -> Any:
    """Which cells have the form 1,234,567.8 with these two characters."""
    return pc.match_substring_regex(
        text, rf"^[-+]?[1-9]\d{{0,2}}([{separator}]\d{{3}})+([{mark}]\d*)?$"
    )


def _decimal_mark(text: Any, delimiter: str, fail: Callable[[int, str], Exception]) -> str:
    doubtful = {}
    proofs = {}
    for mark, other in (".,", ",."):
        present = pc.match_substring(text, mark)
        grouped = _grouped(text, mark, other)
        doubtful[mark] = pc.index(present, True).as_py()
        proofs[mark] = pc.sum(pc.and_not(present, grouped)).as_py() or 0
    if any(proofs.values()):
        return max(proofs, key=proofs.__getitem__)
    for mark, other in (".,", ",."):
        if pc.any(pc.match_substring_regex(text, f"[{mark}].*[{mark}]")).as_py():
            return other
    # Semicolons go with decimal commas, and everything else with points.
    usual, unusual = ",." if delimiter == ";" else ".,"
    if doubtful[unusual] >= 0:
        raise fail(
            doubtful[unusual],
            'may have a decimal mark or thousands; set the option decimal to "." or ","',
        )
    return usual if doubtful[usual] >= 0 else "."


def to_numbers(
    cells: Any, delimiter: str, decimal: str | None, fail: Callable[[int, str], Exception]
) -> tuple[Floats, str]:
    """The values, with NaN for a missing one, and the decimal mark that was used."""
    has_points = (
        not pa.types.is_string(cells.type) or decimal == "." or (not decimal and delimiter != ";")
    )
    if has_points and (values := convert(cells, np.float64)) is not None:
        return values, "."
    text = pc.utf8_trim_whitespace(pc.cast(cells, pa.string()))
    text = pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(MISSING)), None, text)
    if not pc.any(
        pc.match_substring_regex(text, "[^-+0-9eE.]" if delimiter != ";" and not decimal else "")
    ).as_py():
        mark = "."
    else:
        text = pc.replace_substring(text, "\u2212", "-")
        text = pc.replace_substring_regex(text, "(\\d)[ '\u00a0\u202f](\\d{3})", r"\1\2")
        text = pc.replace_substring_regex(text, "(\\d)[ '\u00a0\u202f](\\d{3})", r"\1\2")
        mark = decimal or _decimal_mark(text, delimiter, fail)
        separator = ",."[mark == ","]
        grouped = _grouped(text, separator, mark)
        stray = pc.and_not(pc.match_substring(text, separator), grouped)
        text = pc.replace_substring(pc.replace_substring(text, separator, ""), mark, ".")
        text = pc.if_else(stray, "-", text)
    wrong = pc.index(pc.match_substring_regex(text, _PLAIN), False).as_py()
    if wrong >= 0:
        raise fail(wrong, "is not a number")
    return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False), mark
