"""The one writer that all verbs share."""

import csv
import json
import math
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass
class Table:
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]


@dataclass
class Report:
    summary: dict[str, str]
    """Printed as lines of heading and text."""
    values: dict[str, Any]
    """For --json and result.json."""
    tables: dict[str, Table] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def entries(array: NDArray[Any]) -> Iterator[tuple[Any, ...]]:
    """A row (indices..., value) for each entry."""
    for index, line in zip(
        np.ndindex(array.shape[:-1]), array.reshape(-1, array.shape[-1]), strict=True
    ):
        for last, value in enumerate(line.tolist()):
            yield (*index, last, value)


def to_json(values: dict[str, Any]) -> str:
    def plain(value: Any) -> Any:
        # JSON has no NaN.
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            return np.where(np.isfinite(value), value, np.array(None)).tolist()
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return json.dumps(
        {name: plain(value) for name, value in values.items()},
        allow_nan=False,
        default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v),
    )


def check_folder(folder: Path) -> None:
    """Refuse before the work what would fail after it."""
    existing = next(path for path in (folder, *folder.resolve().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise ValueError(f"cannot write to {folder}: {existing} is not a writable folder")


def write(report: Report, folder: Path, inputs: Sequence[Path]) -> list[str]:
    """Write all files aside and then move them in, so that a failure leaves none half written."""
    names = [
        *(f"{name}.csv" for name in report.tables),
        *(f"{name}.npy" for name in report.arrays),
        "result.json",
    ]
    for target in (folder / name for name in names):
        if target.is_dir():
            raise ValueError(f"{target} is a folder; choose another --out")
        if target.exists() and any(map(target.samefile, inputs)):
            raise ValueError(f"{target} is an input and would be overwritten; choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as scratch:
        aside = Path(scratch)
        for name, table in report.tables.items():
            with (aside / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
                writer = csv.writer(file)
                writer.writerow(map(_as_cell, table.header))
                writer.writerows(map(_as_cell, row) for row in table.rows)
        for name, array in report.arrays.items():
            np.save(aside / f"{name}.npy", array, allow_pickle=False)
        (aside / "result.json").write_text(to_json(report.values) + "\n", encoding="utf-8")
        for name in names:
            (aside / name).replace(folder / name)
    return names


def _as_cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
