"""A population that lies on the workers of a Dask cluster."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .. import _core
from .._arrays import Floats, Integers, check_memory
from .._options import MATCHING
from .._sample import Sample, distinct_roles, sample_of
from ..files.reading import counted
from ..population import Population
from . import client_for, connect, is_dask_array, worker

__all__ = ["Shards"]

# Smaller parts of a request are sent each time, and larger ones once.
_MOST_BYTES_INLINE = 2048
_SHARD_BYTES = 2**28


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
        Options of `read_population`, for each file.
    """

    def __init__(
        self, source: Any, client: Any = None, *, roles: Any = None, **reading: Any
    ) -> None:
        from ..files.populations import read_population

        if reading and not _as_paths(source):
            raise ValueError(f"{next(iter(reading))} is an option for files")
        self._load(source, connect(client), partial(read_population, **reading), roles, not reading)

    def _load(
        self, source: Any, client: Any, read: Callable[[Any], Any], roles: Any, plain: bool
    ) -> Shards:
        """One .npy file is cut into shards if it is to be read `plain`, without options."""
        import dask

        paths = _as_paths(source)
        loads: list[tuple[Any, ...]]
        if (
            plain
            and len(paths) == 1
            and (runs := _runs_of_array(paths[0], sum(client.nthreads().values())))
        ):
            loads = [
                (
                    run,
                    partial(worker.read_run, paths[0]),
                    roles,
                    f"{paths[0]}, from graph {run.start}",
                )
                for run in runs
            ]
        elif paths:
            loads = [(path, read, roles, str(path)) for path in paths]
        else:
            loads = [
                (part, None, roles, f"shard {k}") for k, part in enumerate(_as_delayed(source))
            ]
        held = client.compute([dask.delayed(worker.load)(*given) for given in loads])
        outlines = client.gather(client.map(worker.outline_of, held))
        held, outlines = (
            [item for item, o in zip(items, outlines, strict=True) if o]
            for items in (held, outlines)
        )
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
        self.notes = (f"{counted(len(held), 'shard')} on the workers", *outlines[0].notes)
        return self

    @property
    def edges(self) -> list[Floats]:
        raise _elsewhere()


def _elsewhere() -> ValueError:
    return ValueError(
        "the graphs lie on the workers; only the fits of FrechetMean, GraphRegression, GeodesicPCA "
        "and GraphKMeans, and pairwise_distances, take them there"
    )


def _as_paths(source: Any) -> list[Path]:
    if isinstance(source, str | PathLike):
        from ..files.populations import files_in

        path = Path(source).absolute()
        return files_in(path) if path.is_dir() else [path]
    if isinstance(source, list | tuple) and all(
        isinstance(item, str | PathLike) for item in source
    ):
        return [Path(item).absolute() for item in source]
    return []


def _runs_of_array(path: Path, threads: int) -> list[slice]:
    if path.suffix != ".npy":
        return []
    array = np.load(path, mmap_mode="r")
    if array.ndim not in (3, 4) or array.shape[1] != array.shape[2]:
        return []
    count = max(1, threads) * (1 + 8 * array.size // (max(1, threads) * _SHARD_BYTES))
    ends = np.linspace(0, len(array), count + 1).astype(int).tolist()
    return list(map(slice, ends, ends[1:]))


def _as_delayed(source: Any) -> list[Any]:
    import dask

    if is_dask_array(source):
        if source.ndim not in (3, 4):
            raise ValueError(
                f"graphs must have shape (k, n, n) or (k, n, n, layers); got {source.shape}"
            )
        return list(source.rechunk(dict.fromkeys(range(1, source.ndim), -1)).to_delayed().ravel())
    if isinstance(source, list | tuple) and all(map(dask.is_dask_collection, source)):
        return list(source)
    raise ValueError(
        "on a cluster the graphs must be a Dask array, or a list of files; got "
        f"{type(source).__name__}"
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

    def distances(self, others: ShardedSample | None, options: dict[str, Any]) -> Floats:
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
        for task, block in as_completed(list(tasks), loop=self.client.loop, with_results=True):
            down, across = tasks.pop(task)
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
