"""A population from a file or folder of any format."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from ..population import Population
from .array_populations import ArrayReader
from .arrays import ARRAYS, open_arrays, read_array
from .folders import SIDE_TABLES, listing, may_hold_graphs
from .members import MemberReader
from .networks import NETWORKS
from .parts import Parts, describe_triangles, from_triangles, triangle_side
from .reading import (
    EDGE_OPTIONS,
    TEXT_OPTIONS,
    WORKBOOKS,
    PathLike,
    Reading,
    Source,
    TextOptions,
    check_choice,
    counted,
    folded,
    listed,
)

__all__ = ["read_population"]


@dataclass
class PopulationReader:
    reading: Reading
    layout: str = "auto"
    covariates: Any = None
    nodes: Any = None
    graph: str | int | None = None
    role: str | int | None = None
    attributes: Sequence[str | int] | None = None
    loops: str = "keep"
    symmetrize: str | None = None
    log1p: bool = False
    triangle: str = "upper"
    diagonal: bool = False
    window: int | None = None
    step: int | None = None
    series: str = "values"
    edges: dict[str, Any] = field(default_factory=dict)
    """The fields of `EdgeOptions`, whose module takes long to load."""

    def read(self, source: Source | list[Source], single: bool = False) -> Parts:
        """With `single`, or in a list, a file holds one graph."""
        check_choice(self.layout, "layout", ["auto", "edges", "matrix", "triangles"])
        self.attributes = (
            [self.attributes] if isinstance(self.attributes, str | int) else self.attributes
        )
        if self.symmetrize:
            self.edges.setdefault("directed", True)
        if isinstance(source, list):
            parts = self._members(source)
        else:
            parts = self._members([source]) if single else self._graphs(source)
        parts.transform(self.loops, self.symmetrize, self.log1p, self.reading)
        if self.nodes is not None:
            from .covariates import add_node_table

            add_node_table(parts, self._side_table(self.nodes), self.role, self.attributes)
        elif (self.role is not None and parts.roles is None) or (
            self.attributes and parts.node_attributes is None
        ):
            raise ValueError(
                "the options role and attributes name columns of a table of nodes; give one with "
                "the option nodes"
            )
        self._add_covariates(parts)
        return parts

    @classmethod
    def with_options(cls, **options: Any) -> PopulationReader:
        """Those of `read_population`."""

        def take(names: Any) -> dict[str, Any]:
            given = {name: options.pop(name, None) for name in names}
            return {name: value for name, value in given.items() if value is not None}

        reading, edges = Reading(**take(TEXT_OPTIONS)), take(EDGE_OPTIONS)
        return cls(reading, **options, edges=edges)

    def holds_several(self, source: Source) -> bool:
        """Whether a file shows that it holds a population, as no member of a folder does."""
        if self.graph is not None or self.window is not None or self.layout == "triangles":
            return True
        if source.suffix in ARRAYS:
            variables = list(open_arrays(source).values())
            return any(isinstance(value, list) or np.ndim(value) > 2 for value in variables)
        if source.suffix in NETWORKS or self.layout == "matrix":
            return False
        from . import headings
        from .tables import open_table

        table = open_table(source, self.reading)
        return (
            headings.name_edges(table.header or [])
            and table.find(headings.GRAPH | headings.TIME) is not None
        )

    def _side_table(self, given: Any) -> Any:
        from .tables import open_table

        return open_table(Source.of(given), self.reading.for_other_files())

    def _add_covariates(self, parts: Parts) -> None:
        if self.covariates is not None:
            parts.covariates, parts.names = load_covariates(
                Source.of(self.covariates), self.reading, parts.names, len(parts.graphs)
            )
        elif not parts.covariates and parts.names and str(parts.names[0])[:4].isdigit():
            from .covariates import days_of

            if (days := days_of(parts.names)) is not None:
                parts.covariates["day"] = days

    def _graphs(self, source: Source) -> Parts:
        if self.window is not None:
            return self._correlations(source)
        if source.path.is_dir():
            return self._folder(source.path)
        if source.path.name.endswith("_A.txt"):
            return self._collection(source.path)
        if source.suffix in ARRAYS:
            return ArrayReader(self.reading, self.layout, self.triangle, self.diagonal).read(source)
        if source.suffix in NETWORKS:
            return self._members([source])
        from .tables import open_table, sheet_names

        if source.suffix in WORKBOOKS and source.part is None:
            sheets = self._without_side_tables(
                [Source(source.path, name) for name in sheet_names(source, self.reading)]
            )
            if len(sheets) != 1:
                return self._members(sheets)
            source = sheets[0]
        return self._one_table(open_table(source, self.reading))

    def _without_side_tables(self, members: list[Source]) -> list[Source]:
        """A member called "covariates" or "nodes" is used as such, unless another was given."""
        given = [Source.of(side) for side in (self.covariates, self.nodes) if side is not None]
        rest = []
        for member in members:
            if any(
                side.path.exists()
                and side.path.samefile(member.path)
                and folded(side.part) == folded(member.part)
                for side in given
            ):
                continue
            if (name := folded(member.stem)) not in SIDE_TABLES:
                rest.append(member)
            elif getattr(self, name) is None:
                setattr(self, name, member)
        return rest

    def _collection(self, edge_file: Path) -> Parts:
        from .edge_lists import EdgeOptions
        from .tu import read_collection

        return read_collection(
            edge_file, EdgeOptions(**self.edges), None if self.nodes else self.role, self.reading
        )

    def _folder(self, folder: Path) -> Parts:
        files = listing(folder)
        collections = [
            path
            for path in files
            if path.name.endswith("_A.txt")
            and path.with_name(path.name[:-5] + "graph_indicator.txt").exists()
        ]
        if len(collections) == 1:
            return self._collection(collections[0])
        members = [Source(path) for path in files if may_hold_graphs(path)]
        if skipped := [path.name for path in files if Source(path) not in members]:
            self.reading.note(f"{folder.name}: skipped {listed(skipped)}")
        return self._members(
            self._without_side_tables(members), f"{folder} holds no file of a graph"
        )

    def _members(self, members: list[Source], problem: str = "there is no graph") -> Parts:
        of_nodes = (self.role, self.attributes) if self.nodes is None else (None, None)
        return MemberReader(self.reading, self.layout, self.edges, *of_nodes).read(members, problem)

    def _one_table(self, table: Any) -> Parts:
        from . import headings
        from .edge_lists import EdgeOptions
        from .edge_populations import from_long_table

        named = table.key(0) in headings.GRAPH | headings.COUNTER | headings.TIME | {
            "name"
        } or not table.is_numeric(0)
        lists_edges = (
            self.layout == "edges"
            or self.graph is not None
            or headings.name_edges(table.header or [])
        )
        if self.layout != "triangles" and (
            lists_edges or table.width < 6 or not table.is_numeric(2)
        ):
            if self.layout == "matrix":
                return self._members([table.source])
            return from_long_table(table, EdgeOptions(**self.edges), self.graph)
        if (
            table.header is None
            and not named
            and table.row(0) == list(map(str, range(table.width)))
        ):
            table = table.with_header()
        if triangle_side(table.width - named) is None or (
            self.layout == "auto" and table.width == len(table) + named
        ):
            raise ValueError(
                f"{table.source} has {counted(len(table), 'row')} of {table.width - named} values: "
                "neither edges with their graphs, nor "
                "clearly triangles (see the option layout); for time series set the option window"
            )
        graphs = from_triangles(
            table.numbers(range(named, table.width)), self.triangle, self.diagonal
        )
        table.note(describe_triangles(graphs, self.triangle, self.diagonal))
        return Parts(
            graphs,
            table.unique_labels(0)
            if named and (table.key(0) != "" or not table.is_numeric(0))
            else None,
        )

    def _correlations(self, source: Source) -> Parts:
        from ..correlation import correlate
        from .signal_tables import load_frame

        assert self.window is not None
        return correlate(
            load_frame(source, self.reading), self.window, self.step, self.series, self.reading
        )


def load_covariates(
    source: Source,
    reading: Reading,
    names: list[Hashable] | None,
    count: int | None,
    keep: Sequence[str] = (),
) -> tuple[dict[str, Any], list[Hashable] | None]:
    """The columns in the order of the graphs, and the graphs' names if they or the file have any.

    The columns to `keep` are never taken for names.
    """
    if source.suffix not in ARRAYS:
        from .covariates import read_covariates
        from .tables import open_table

        return read_covariates(open_table(source, reading.for_other_files()), names, count, keep)
    array = np.atleast_1d(read_array(source))
    if array.ndim > 2 or count not in (None, len(array)):
        raise ValueError(
            f"{source} has the shape {array.shape}, but there must be a row for each of the "
            f"{count} graphs"
        )
    if array.dtype.names:
        return {name: array[name] for name in array.dtype.names}, names
    return {f"x{j}": column for j, column in enumerate(array.reshape(len(array), -1).T)}, names


def read_population(
    path: PathLike,
    *,
    covariates: PathLike | None = None,
    nodes: PathLike | None = None,
    layout: str = PopulationReader.layout,
    graph: str | int | None = None,
    source: str | int | None = None,
    target: str | int | None = None,
    weights: str | int | Sequence[str | int] | None = None,
    directed: bool | None = None,
    repeats: str | None = None,
    role: str | int | None = None,
    attributes: Sequence[str | int] | None = None,
    loops: str = PopulationReader.loops,
    symmetrize: str | None = None,
    log1p: bool = False,
    triangle: str = PopulationReader.triangle,
    diagonal: bool = False,
    window: int | None = None,
    step: int | None = None,
    series: str = PopulationReader.series,
    **text: Unpack[TextOptions],
) -> Population:
    """Graphs from a file or a folder. The population's `notes` say how they were read.

    It takes a long table (graph, source, target, weights...), a table or array of triangles, an
    array of matrices, a TU collection, and a folder or workbook with a graph in each file or sheet.

    Parameters
    ----------
    covariates
        A table with a row for each graph, joined by name if both have names. It becomes the
        population's `covariates`.
    nodes, role, attributes
        A table with a row for each node, perhaps of each graph; its column of roles; and its
        columns of attributes, by default all numbers but the coordinates. For GraphML and GML they
        are node attributes, and for a TU collection `role` may be "label".
    layout
        "edges", "matrix" or "triangles", where the files do not show which they hold.
    graph, source, target, weights, directed, repeats
        As in `read_graph`. Several `weights` make a layer each.
    loops, symmetrize, log1p
        "drop" the loops; join both directions by "average", "max", "min" or "sum"; take log(1 + w).
    triangle, diagonal
        Whether a row holds the "upper" or "lower" triangle, row by row, and whether with the
        diagonal.
    window, step, series
        The file holds time series; see `correlation_networks`.
    """
    reader = PopulationReader.with_options(
        covariates=covariates,
        nodes=nodes,
        layout=layout,
        graph=graph,
        source=source,
        target=target,
        weights=weights,
        directed=directed,
        repeats=repeats,
        role=role,
        attributes=attributes,
        loops=loops,
        symmetrize=symmetrize,
        log1p=log1p,
        triangle=triangle,
        diagonal=diagonal,
        window=window,
        step=step,
        series=series,
        **text,
    )
    return reader.read(Source.of(path)).to_population(reader.reading)
