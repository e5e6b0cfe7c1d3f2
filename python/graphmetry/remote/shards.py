"""A population that lies on the workers of a Dask cluster."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from .. import _core
from .._arrays import Floats, Integers, check_memory
from .._options import MATCHING
from .._sample import Sample, distinct_roles, sample_of
from ..files.reading import counted
from ..population import Population
from . import client_for, connect, worker
from .loading import load_shards, read_covariates

__all__ = ["Shards"]

# Smaller parts of a request are sent each time, and larger ones once.
_MOST_BYTES_INLINE = 2048


class Shards(Population):
    """Graphs that the workers of a Dask cluster load and keep.

    `FrechetMean`, `GraphRegression`, `GeodesicPCA`, `GraphKMeans` and `pairwise_distances` take it
    in place of a `Population`, whose `names`, `sizes`, `covariates` and `notes` it has.

    Parameters
    ----------
    source
        A Dask array (k, n, n) or (k, n, n, layers), in which each chunk of graphs is a shard; a
        list of files, a folder of them or one .npy file, which every worker can read; or a list of
        delayed populations.
    client
        A `distributed.Client`, or a scheduler's address; by default the current client.
    roles
        As for `Population`, but the same for each shard.
    **reading
        Options of `read_population`, for the files.
    """

    def __init__(
        self, source: Any, client: Any = None, *, roles: Any = None, **reading: Any
    ) -> None:
        client = connect(client)
        held, outlines, covariates = load_shards(source, client, roles, reading)
        if not held:
            raise ValueError("the population is empty: it has no graphs")
        # The checks between graphs, on one for each shard.
        likes = sample_of(
            [replace(o.like, roles=[o.roles[:1]] if o.roles else []) for o in outlines]
        )
        _core.check_population(
            replace(likes, names=[f"shard {k}" for k in range(len(held))]).to_core(), None
        )
        self._sample = ShardedSample(
            likes.edges[:1],
            likes.layered,
            likes.node_attributes[:1],
            [o.roles for o in outlines if o.roles],
            names=_joined_names(outlines),
            layer_names=likes.layer_names,
            attribute_names=likes.attribute_names,
            client=client,
            held=held,
            outlines=outlines,
        )
        self._directed = any(o.directed for o in outlines)
        self._covariates = _joined_covariates(outlines)
        if covariates is not None:
            self._covariates = read_covariates(covariates, reading, self.names, len(self))
        self.notes = (f"{counted(len(held), 'shard')} on the workers", *outlines[0].notes)

    def __graphmetry_sample__(self) -> Sample:
        """Each fit notes the names of its own slots."""
        return replace(self._sample, node_names=[])

    @property
    def edges(self) -> list[Floats]:
        raise _elsewhere()


def _elsewhere() -> ValueError:
    return ValueError(
        "the graphs lie on the workers; only the fits of FrechetMean, GraphRegression, GeodesicPCA "
        "and GraphKMeans, and pairwise_distances, take them there"
    )


def _joined_names(outlines: list[worker.Outline]) -> list[Hashable]:
    """None if the shards number their graphs each on its own."""
    names = [name for outline in outlines for name in outline.names]
    return names if len(set(names)) == sum(len(o.sizes) for o in outlines) else []


def _joined_covariates(outlines: list[worker.Outline]) -> dict[str, Any]:
    joined: dict[str, Any] = {}
    for name in outlines[0].covariates:
        parts = [o.covariates.get(name) for o in outlines]
        if all(isinstance(part, list) for part in parts):
            joined[name] = [value for part in parts for value in part or ()]
        elif all(isinstance(part, np.ndarray) for part in parts):
            joined[name] = np.concatenate(parts)  # type: ignore[arg-type]
    return joined


@dataclass(frozen=True, kw_only=True)
class ShardedSample(Sample):
    """Its own arrays and roles only show what the graphs look like."""

    client: Any
    held: list[Any]
    outlines: list[worker.Outline]

    def __len__(self) -> int:
        return sum(len(outline.sizes) for outline in self.outlines)

    def sizes(self) -> list[int]:
        return [size for outline in self.outlines for size in outline.sizes.tolist()]

    def names_by_slot(self, permutations: Integers) -> None:
        return None

    def take(self, chosen: Sequence[int]) -> Sample:
        raise _elsewhere()

    def to_core(self, role_order: Sequence[Hashable] | None = None) -> _core.Graphs:
        raise _elsewhere()

    def for_fit(self, options: _core.MatchOptions) -> _core.Shards:
        matching = {name: getattr(options, name) for name in MATCHING}
        frames = self.client.gather(self.client.map(worker.frame_of, self.held, matching=matching))
        frame = worker.frame_of(sample_of(frames), matching | {"pad_to": options.pad_to})
        self.node_names[:] = frame.node_names
        setting = worker.Setting(frame, distinct_roles(self), matching)
        return _core.Shards(
            frame.to_core(setting.roles),
            [len(outline.sizes) for outline in self.outlines],
            any(outline.directed for outline in self.outlines),
            max(outline.magnitude for outline in self.outlines),
            _Rounds(self.client, self.held, setting),
        )

    def distances(
        self,
        others: ShardedSample | None,
        options: dict[str, Any],
        report: Callable[[str, int, int], None] | None,
    ) -> Floats:
        """A task for each two shards."""
        from distributed import as_completed

        second = others or self
        check_memory(8 * len(self) * len(second), f"{len(self):,} x {len(second):,} distances")
        rows, columns = self._runs(), second._runs()
        tasks = {
            self.client.submit(
                worker.distances, a, None if others is None and i == j else b, options, pure=False
            ): (rows[i], columns[j])
            for i, a in enumerate(self.held)
            for j, b in enumerate(second.held)
            if others is not None or i <= j
        }
        matrix = np.empty((len(self), len(second)))
        total = len(tasks)
        for task, block in as_completed(list(tasks), loop=self.client.loop, with_results=True):
            down, across = tasks.pop(task)
            if report:
                report("distances", total - len(tasks), total)
            matrix[down, across] = block
            if others is None:
                matrix[across, down] = block.T
        return matrix

    def _runs(self) -> list[slice]:
        ends = np.cumsum([0, *(len(outline.sizes) for outline in self.outlines)]).tolist()
        return list(map(slice, ends, ends[1:]))


def _same(value: Any) -> Any:
    return value


class _Rounds:
    """Carries a fit's requests. A state is a future, which Dask computes again if a worker dies."""

    def __init__(self, client: Any, held: list[Any], setting: worker.Setting) -> None:
        self._client, self._held = client, held
        self._setting = client.submit(_same, setting, pure=False)
        self._sent: dict[Any, Any] = {}

    def _once(self, array: Floats) -> Any:
        if array.nbytes <= _MOST_BYTES_INLINE:
            return array
        key = array.shape, hashlib.sha256(array.data).digest()
        if key not in self._sent:
            self._sent[key] = self._client.submit(_same, array, pure=False)
        return self._sent[key]

    def __call__(
        self, requests: list[worker.Message], states: Any, earlier: Any
    ) -> tuple[list[Any], list[worker.Message]]:
        submit = partial(self._client.submit, pure=False)
        after = list(states or [None] * len(requests))
        replies: list[Any] = [[] for _ in requests]
        for k, request in enumerate(requests):
            if request:
                after[k] = submit(
                    worker.answer,
                    self._held[k],
                    self._setting,
                    after[k],
                    earlier and earlier[k],
                    *map(self._once, request),
                )
                replies[k] = submit(itemgetter(1), after[k])
        return after, self._client.gather(replies)


def sample_on(graphs: Any, client: Any, roles: Any) -> Sample:
    """As `sample_of`, but a Dask array or files stay on the workers of a client."""
    if isinstance(graphs, Shards):
        if roles is not None:
            raise ValueError("give the roles to Shards")
        return sample_of(graphs)
    client = client_for(graphs, client)
    return (
        sample_of(graphs, roles=roles)
        if client is None
        else sample_of(Shards(graphs, client, roles=roles))
    )
