"""What runs beside a shard of graphs."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._arrays import Floats, Integers
from .._options import fill
from .._sample import Sample, distinct_roles, sample_of
from ..files.reading import Source
from . import keep_to_own_threads

Message: TypeAlias = list[Floats]


@dataclass
class Outline:
    """What a client knows of a shard."""

    sizes: Integers
    names: list[Hashable]
    like: Sample
    """A graph of one node, with the shard's layers and attributes."""
    roles: list[Hashable]
    directed: bool
    magnitude: float
    covariates: dict[str, Any]
    notes: tuple[str, ...]


@dataclass
class Shard:
    sample: Sample
    outline: Outline
    _cores: dict[Any, _core.Graphs] = field(default_factory=dict)

    def __sizeof__(self) -> int:
        """Tells the scheduler that it is costly to move."""
        return sum(stack.nbytes for stack in self.sample.edges + self.sample.node_attributes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Shard, (self.sample, self.outline)

    def core(self, like: Sample, roles: Sequence[Hashable]) -> _core.Graphs:
        key = (*roles, repr(like.layer_names), repr(like.attribute_names))
        if key not in self._cores:
            self._cores[key] = self.sample.like(like).to_core(roles)
        return self._cores[key]


@dataclass
class Setting:
    """What stays the same throughout a fit."""

    frame: Sample
    roles: list[Hashable]
    matching: dict[str, Any]


def load(source: Any, read: Callable[[Any], Any] | None, roles: Any, label: str) -> Shard | None:
    """None if it has no graphs."""
    try:
        graphs = source if read is None else read(source)
        if not len(graphs):
            return None
        sample = sample_of(graphs, roles=roles)
        directed, magnitude = _core.outline(sample.to_core())
    except ValueError as error:
        raise ValueError(f"{label}: {error}") from None
    outline = Outline(
        np.array(sample.sizes(), dtype=np.int64),
        sample.names,
        _zeros_like(sample, 1),
        distinct_roles(sample),
        directed or getattr(graphs, "directed", False),
        magnitude,
        getattr(graphs, "_covariates", None) or {},
        getattr(graphs, "notes", ()),
    )
    return Shard(sample, outline)


def holds_several(options: dict[str, Any], path: Path) -> bool:
    from ..files.populations import PopulationReader

    return PopulationReader.with_options(**options).holds_several(Source(path))


def read_files(options: dict[str, Any], paths: Path | list[Path]) -> Any:
    """One file of a population, or several with a graph in each."""
    from ..files.populations import PopulationReader

    reader = PopulationReader.with_options(**options)
    sources = list(map(Source, paths)) if isinstance(paths, list) else Source(paths)
    return reader.read(sources).to_population(reader.reading)


def read_run(path: Path, run: slice) -> Any:
    return np.array(np.load(path, mmap_mode="r")[run])


def _zeros_like(sample: Sample, nodes: int) -> Sample:
    return replace(
        sample,
        edges=[np.zeros((1, nodes, nodes, sample.edges[0].shape[3]))],
        node_attributes=[
            np.zeros((1, nodes, stack.shape[2])) for stack in sample.node_attributes[:1]
        ],
        roles=[],
        node_names=[],
        names=[],
    )


def outline_of(shard: Shard | None) -> Outline | None:
    return None if shard is None else shard.outline


def frame_of(given: Shard | Sample, matching: dict[str, Any]) -> Sample:
    """A graph of zeros whose nodes are the slots that the graphs need."""
    sample = given.sample if isinstance(given, Shard) else given
    frame, roles = (
        _core.frame_of(sample.to_core(), fill(_core.MatchOptions(), **matching)),
        distinct_roles(sample),
    )
    return replace(
        _zeros_like(sample, len(frame.edges)),
        roles=[[roles[code] for code in frame.roles]] if frame.roles else [],
        node_names=[sample.originals(frame.node_names)] if frame.node_names else [],
    )


def answer(
    shard: Shard, setting: Setting, before: Any, earlier: Any, *request: Floats
) -> tuple[Message, Message]:
    """The new state and the reply. `before` and `earlier` are results of this function, or None."""
    keep_to_own_threads()
    return _core.answer(
        shard.core(setting.frame, setting.roles),
        setting.frame.to_core(setting.roles),
        fill(_core.MatchOptions(), **setting.matching),
        request,
        before[0] if before else [],
        earlier[0] if earlier else [],
    )


def distances(rows: Shard, columns: Shard | None, options: dict[str, Any]) -> Floats:
    from ..matching import pairwise_distances

    keep_to_own_threads()
    return pairwise_distances(rows.sample, columns and columns.sample, **options)
