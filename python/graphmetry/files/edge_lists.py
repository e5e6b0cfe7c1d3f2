"""Tables that list edges: which column is what, and whether the edges have a direction."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from .. import _core
from .._arrays import Floats
from .._edges import Nodes
from .._options import fill
from . import headings
from .reading import folded, listed
from .table import Table

Column: TypeAlias = str | int


@dataclass(frozen=True)
class EdgeOptions:
    source: Column | None = None
    target: Column | None = None
    weights: Column | Sequence[Column] | None = None
    directed: bool | None = None
    repeats: str = _core.EdgeListOptions().repeats

    @property
    def weight_list(self) -> list[Column] | None:
        if self.weights is None:
            return None
        return [self.weights] if isinstance(self.weights, str | int) else list(self.weights)


def settle_header(table: Table, options: EdgeOptions) -> Table:
    """Where all cells are words, the first line is an edge if one of them comes again."""
    if table.header is not None or table.reading.header is not None or len(table) < 2:
        return table
    if table.width < 2 or any(map(table.is_numeric, range(table.width))):
        return table
    first = table.row(0)
    if options.source in first or options.target in first:
        return table.with_header()
    if set(first) & {cell for column in range(table.width) for cell in table.cells(column)[1:]}:
        return table
    raise ValueError(
        f"{table.where(0)}: {listed(first)} may be headings or an edge; set the option header to "
        "that line's number, or to 0"
    )


def _weights_asked_for(table: Table, options: EdgeOptions) -> list[int]:
    return [table.named(name) for name in options.weight_list or [] if name != "none"]


def end_columns(
    table: Table, options: EdgeOptions, other_than: Sequence[int | None] = ()
) -> list[int]:
    """By heading, or else by place."""
    source = table.find(headings.SOURCE, options.source, other_than)
    target = table.find(headings.TARGET, options.target, [*other_than, source])
    if source is None and target is None:
        perhaps = [table.find(usual, None, other_than) for usual in headings.PERHAPS_ENDS]
        source, target = perhaps if None not in perhaps else (None, None)
    if source is None or target is None:
        taken = [*other_than, source, target, *_weights_asked_for(table, options)]
        # "w" may also be the end that follows "v".
        weights = headings.WEIGHT - {"w"}
        free = [c for c in range(table.width) if c not in taken and table.key(c) not in weights]
        # A column of row numbers is no end, unless there are too few without it.
        proper = [c for c in free if table.key(c) not in headings.COUNTER]
        free = proper if len(proper) >= (source is None) + (target is None) else free
        source = free.pop(0) if source is None and free else source
        target = free.pop(0) if target is None and free else target
    if source is None or target is None or source == target:
        raise ValueError(
            f"{table.source} has no two columns for the ends of edges; see the options source, "
            "target and delimiter"
        )
    return [source, target]


def weight_columns(table: Table, options: EdgeOptions, used: Sequence[int | None]) -> list[int]:
    """Those asked for; or the one called weight; or else all further numbers."""
    if options.weight_list is not None:
        return _weights_asked_for(table, options)
    named = table.find(headings.WEIGHT, other_than=used)
    if named is not None:
        return [named]
    return [
        c
        for c in range(table.width)
        if c not in used and table.key(c) not in headings.COUNTER and table.is_numeric(c)
    ]


def with_declared_direction(table: Table, options: EdgeOptions) -> EdgeOptions:
    """Gephi says "Directed" or "Undirected" in a column of its own."""
    column = table.find({"type"})
    if column is None or options.directed is not None:
        return options
    kinds = set(map(folded, table.columns[column].unique().to_pylist()))
    if kinds == {"directed", "undirected"}:
        raise ValueError(
            f"{table.source} mixes directed and undirected edges; set the option directed"
        )
    return (
        replace(options, directed="directed" in kinds)
        if kinds <= {"directed", "undirected"}
        else options
    )


def describe_columns(table: Table, ends: Sequence[int], weights: Sequence[int]) -> str:
    weighted = f"weighted by {' and '.join(map(table.title, weights))}" if weights else "unweighted"
    return f"edges from {table.title(ends[0])} to {table.title(ends[1])}, {weighted}"


@dataclass(frozen=True)
class EdgeRows:
    count: int
    """Of the nodes."""
    sources: Nodes
    targets: Nodes
    where: Callable[[int], str]

    def to_core(
        self, weights: Floats, options: EdgeOptions, graph: _core.GraphOptions
    ) -> _core.Graph:
        listing = fill(_core.EdgeListOptions(), directed=options.directed, repeats=options.repeats)
        if options.directed is None and not weights.all():
            # A 0 in one direction beside a weight in the other shows that direction matters.
            marked = np.where(weights == 0, np.abs(weights).max() * np.pi, weights)
            listing.directed = self._assemble(marked, listing, _core.GraphOptions()).is_directed
        return self._assemble(weights, listing, graph)

    def _assemble(
        self, weights: Floats, listing: _core.EdgeListOptions, graph: _core.GraphOptions
    ) -> _core.Graph:
        try:
            return _core.Graph.from_edges(
                self.count, self.sources, self.targets, weights, listing, graph
            )
        except ValueError as error:
            if "more than once" not in str(error):
                raise
        first, second = self._repeat(weights, undirected=listing.directed is False)
        raise ValueError(
            f"{self.where(second)} repeats the edge of {self.where(first).rpartition(', ')[2]}; "
            "set the option "
            'repeats to "sum" or "max"'
        )

    def _repeat(self, weights: Floats, undirected: bool) -> tuple[int, int]:
        ends = np.stack([self.sources, self.targets]).astype(np.int64)
        for pairs in [ends, np.sort(ends, axis=0)][: 1 + undirected]:
            _, firsts, groups = np.unique(
                pairs[0] * self.count + pairs[1], return_index=True, return_inverse=True
            )
            earlier = firsts[groups]
            clash = earlier != np.arange(len(earlier))
            if pairs is not ends:
                clash &= weights != weights[earlier]
            if clash.any():
                break
        return int(earlier[clash.argmax()]), int(clash.argmax())


def describe_direction(directed: bool, options: EdgeOptions) -> str:
    if options.directed is not None:
        return "directed" if directed else "undirected"
    if directed:
        return "directed, since some edges differ from their reverse (see the option directed)"
    return (
        "undirected, since each edge is listed once, or alike in both directions (see the option "
        "directed)"
    )
