"""A table's cells as they were written, which become numbers or names on request."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._arrays import Floats, check_memory
from .._edges import Nodes
from . import headings, names
from .numbers import first_letters, is_blank, looks_numeric, to_numbers
from .reading import Reading, Source, folded, listed

_SAMPLE = 50


@dataclass(frozen=True)
class Table:
    source: Source
    reading: Reading
    columns: list[Any]
    """Chunked Arrow arrays: of text, unless the file has types."""
    header: list[str] | None
    place_of: Callable[[int], str]
    """Where a row is in the file, such as "line 7"."""
    delimiter: str = ""

    def __len__(self) -> int:
        return len(self.columns[0])

    @property
    def width(self) -> int:
        return len(self.columns)

    def title(self, column: int) -> str:
        """The heading, or else a stand-in."""
        return self.header[column] if self.header and self.header[column] else f"column {column}"

    def key(self, column: int) -> str | None:
        return None if self.header is None else headings.key(self.header[column])

    def where(self, row: int) -> str:
        return f"{self.source}, {self.place_of(int(row))}"

    def note(self, text: str) -> None:
        self.reading.note(f"{self.source.path.name}: {text}")

    def named(self, wanted: str | int) -> int:
        """The column with this heading or, counted from 0, this number."""
        (column,) = names.find([wanted], self.header or [])
        if column < 0 and str(wanted).isdecimal() and int(wanted) < self.width:
            return int(wanted)
        if column < 0:
            has = listed(self.header) if self.header else f"{self.width} without headings"
            raise ValueError(f"{self.source} has no column {wanted!r}; it has {has}")
        return int(column)

    def find(
        self,
        usual: Collection[str],
        wanted: str | int | None = None,
        other_than: Collection[int | None] = (),
    ) -> int | None:
        """The wanted column, or else the first with one of the usual headings."""
        if wanted is not None:
            return self.named(wanted)
        return next(
            (c for c in range(self.width) if c not in other_than and self.key(c) in usual), None
        )

    def cells(self, column: int, count: int | None = None) -> list[str]:
        text = pc.cast(self.columns[column][:count], pa.string()).to_pylist()
        return [names.tidy(cell or "") for cell in text]

    def row(self, row: int) -> list[str]:
        cells = (column[int(row)].as_py() for column in self.columns)
        return ["" if cell is None else names.tidy(str(cell)) for cell in cells]

    def is_numeric(self, column: int) -> bool:
        """By the majority, so that one bad cell is reported and changes no meaning."""
        cells = self.columns[column]
        sample = (
            cells
            if len(self) <= _SAMPLE
            else cells.take(np.linspace(0, len(self) - 1, _SAMPLE).astype(int))
        )
        texts = (cell.strip() for cell in pc.cast(sample, pa.string()).to_pylist() if cell)
        # A dash often stands for no value, and says nothing of the others.
        filled = [cell for cell in texts if not is_blank(cell) and cell.strip("-\u2013.")]
        return 2 * sum(map(looks_numeric, filled)) >= len(filled)

    def numbers(self, columns: Sequence[int], missing: bool = False) -> Floats:
        """Rows x columns. Unless `missing`, a blank cell is an error."""

        def fail(place: int, problem: str) -> Exception:
            row, column = place % len(self), columns[place // len(self)]
            return ValueError(
                f"{self.where(row)}: {self.row(row)[column]!r} in {self.title(column)} {problem}"
            )

        check_memory(8 * len(self) * len(columns), f"the numbers in {self.source}")
        chosen = [self.columns[column] for column in columns]
        kind = (
            pa.string()
            if not chosen
            or any(
                not pa.types.is_primitive(c.type) or pa.types.is_temporal(c.type) for c in chosen
            )
            else pa.float64()
        )
        cells = pa.chunked_array(
            [chunk for c in chosen for chunk in pc.cast(c, kind, safe=False).chunks], kind
        )
        values, mark = to_numbers(cells, self.delimiter, self.reading.decimal, fail)
        if mark == ",":
            self.note("decimal commas")
        if not np.isfinite(values.sum()):
            bad = np.isinf(values) if missing else ~np.isfinite(values)
            if bad.any():
                raise fail(int(bad.argmax()), "is not a finite number")
        return values.reshape(len(columns), len(self)).T

    def encode(
        self, columns: Sequence[int], sort: bool = True
    ) -> tuple[list[Nodes], Sequence[Hashable]]:
        """The columns as numbers of names. A blank cell is an error."""
        codes, found = names.encode([self.columns[column] for column in columns], sort)
        if isinstance(found, list) and "" in found:
            row, column = min(
                (int(np.argmax(c == found.index(""))), column)
                for c, column in zip(codes, columns, strict=True)
                if found.index("") in c
            )
            raise ValueError(f"{self.where(row)}: {self.title(column)} is blank")
        alike = names.lookalikes(found)
        if not alike:
            return codes, found
        example = " and ".join(repr(found[k]) for k in next(iter(alike.items())))
        # A few words in another case are slips of typing. Many of them, or single letters, are
        # codes.
        slips = len(alike) <= max(3, len(found) // 20) and all(
            len(str(found[k])) > 2 for k in alike
        )
        if self.reading.keep_case or not slips:
            self.note(f"{example} are taken to be different names")
            return codes, found
        self.note(f"{example} are taken to be one name (see the option keep_case)")
        firsts = np.arange(len(found))
        firsts[list(alike)] = list(alike.values())
        kept, numbers = np.unique(firsts, return_inverse=True)
        return [numbers.astype(np.int32)[part] for part in codes], [found[k] for k in kept]

    def labels(self, column: int) -> list[Any]:
        (codes,), found = self.encode([column], sort=False)
        return [found[code] for code in codes.tolist()]

    def unique_labels(self, column: int) -> list[Any]:
        labels = self.labels(column)
        first: dict[Hashable, int] = {}
        for row, label in enumerate(labels):
            if first.setdefault(label, row) != row:
                raise ValueError(
                    f"{self.where(row)}: {label!r} is in {self.title(column)} already, at "
                    f"{self.place_of(first[label])}"
                )
        return labels

    def categories(self, column: int) -> list[str]:
        """Text, with each label in the spelling that it first has."""
        spelling: dict[str, str] = {}
        return [spelling.setdefault(folded(label), str(label)) for label in self.labels(column)]

    def take(self, rows: Any) -> Table:
        return replace(
            self,
            columns=[column.take(rows) for column in self.columns],
            place_of=lambda row: self.place_of(int(rows[row])),
        )

    def with_header(self) -> Table:
        """With the first row as the headings."""
        return replace(
            self,
            header=self.row(0),
            columns=[column[1:] for column in self.columns],
            place_of=lambda row: self.place_of(row + 1),
        )

    def without_empty_rows(self) -> Table:
        empty: Any = None
        for column in self.columns:
            if pa.types.is_string(column.type) and len(self):
                if not column.null_count and all(
                    first_letters(chunk).min(initial=255) > ord(" ") for chunk in column.chunks
                ):
                    return self
                blank = pc.equal(pc.utf8_trim_whitespace(pc.fill_null(column, "")), "")
            else:
                blank = column.is_null()
            empty = blank if empty is None else pc.and_(empty, blank)
            if not pc.any(empty).as_py():
                return self
        return self.take(np.flatnonzero(~empty.to_numpy()))

    def note_unused(self, used: Collection[int | None], option: str = "") -> None:
        unused = [
            self.title(c)
            for c in range(self.width)
            if c not in used and self.key(c) not in headings.COUNTER
        ]
        if unused:
            self.note(f"not used: {listed(unused)}" + f" (see the option {option})" * bool(option))
