"""What a verb has to say, before it is printed or written."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..files.writing import Columns
from ..graph import Graph


@dataclass
class Picture:
    caption: str
    draw: Callable[[Any, Any], Any]
    """Takes the module `gm.plot` and a list of axes."""
    panels: int = 1
    size: tuple[float, float] = (4.6, 3.8)
    """Of one panel, in inches."""


@dataclass
class Files:
    tables: dict[str, Columns] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    graphs: dict[str, Graph] = field(default_factory=dict)
    model: Any = None
    pictures: list[Picture] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    """The result in plain words."""


@dataclass
class Report:
    title: str
    summary: dict[str, str]
    """Printed as lines of heading and text."""
    values: dict[str, Any]
    """For --json and result.json."""
    files: Callable[[], Files]
    """Called only for --out, since it loads libraries that take long."""
    notes: list[str] = field(default_factory=list)
    """How the files were read."""
    settings: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def extend_files(self, add: Callable[[Files], object]) -> None:
        make = self.files

        def extended() -> Files:
            add(files := make())
            return files

        self.files = extended

    def having_read(self, notes: list[str]) -> Report:
        self.notes = notes
        return self


def long_form(
    array: NDArray[Any], *axes: tuple[str, Sequence[Any] | None], value: str = "value"
) -> list[tuple[Any, Any]]:
    """A row for each entry. An axis is given by its heading, and its labels unless it counts."""
    places = np.indices(array.shape).reshape(array.ndim, -1)
    columns = [
        (title, at if labels is None else np.fromiter(labels, dtype=object)[at])
        for at, (title, labels) in zip(places, axes[: array.ndim], strict=True)
    ]
    return [*columns, (value, array.ravel())]
