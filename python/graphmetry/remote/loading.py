"""From a Dask array or from files to shards on the workers."""

from __future__ import annotations

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..files.arrays import ARRAYS
from ..files.folders import SIDE_TABLES, listing, may_hold_graphs
from ..files.reading import Source, folded
from . import count_threads, is_dask_array, worker

_SHARD_BYTES = 2**28


def load_shards(
    source: Any, client: Any, roles: Any, options: dict[str, Any]
) -> tuple[list[Any], list[worker.Outline], Any]:
    """The shards that have graphs, their outlines, and any file of covariates."""
    import dask

    def load(parts: list[tuple[Any, Any, str]]) -> list[tuple[Any, worker.Outline]]:
        tasks = [dask.delayed(worker.load)(part, read, roles, label) for part, read, label in parts]
        held = client.compute(tasks)
        return list(zip(held, client.gather(client.map(worker.outline_of, held)), strict=True))

    paths, options = _as_paths(source, options)
    covariates = options.pop("covariates", None)
    if options and not paths:
        raise ValueError(f"{next(iter(options))} is an option for files")
    loaded = load(_parts_of_files(paths, client, options) if paths else _parts_of_array(source))
    # One edge that differs from its reverse shows that all lists of edges are directed.
    guessed = paths and options.get("directed") is None and Source(paths[0]).suffix not in ARRAYS
    if guessed and len({outline.directed for _, outline in loaded if outline}) > 1:
        loaded = load(_parts_of_files(paths, client, options | {"directed": True}))
    kept = [pair for pair in loaded if pair[1]]
    return [held for held, _ in kept], [outline for _, outline in kept], covariates


def read_covariates(given: Any, options: dict[str, Any], names: Any, count: int) -> dict[str, Any]:
    from ..files.populations import PopulationReader, load_covariates

    return load_covariates(
        Source.of(given), PopulationReader.with_options(**options).reading, names, count
    )[0]


def _as_paths(source: Any, options: dict[str, Any]) -> tuple[list[Path], dict[str, Any]]:
    """With the options, to which a folder's tables of nodes and covariates are added."""
    options = dict(options)
    paths: list[Path] = []
    if isinstance(source, list | tuple) and all(
        isinstance(item, str | PathLike) for item in source
    ):
        paths = [Path(item).expanduser().absolute() for item in source]
    elif isinstance(source, str | PathLike):
        path = Path(source).expanduser().absolute()
        paths = list(filter(may_hold_graphs, listing(path))) if path.is_dir() else [path]
        if not paths:
            raise ValueError(f"{path} holds no file of a graph")
        sides = {folded(Source(p).stem): p for p in paths if folded(Source(p).stem) in SIDE_TABLES}
        options = sides | options
    for name in options.keys() & SIDE_TABLES:
        side = Source.of(options[name])
        options[name] = Source(side.path.absolute(), side.part)
    given = [options[name].path for name in options.keys() & SIDE_TABLES]
    return [
        p for p in paths if p not in given and folded(Source(p).stem) not in SIDE_TABLES
    ], options


def _even_runs(count: int, size: int, client: Any) -> list[slice]:
    """The same number for each thread, for items of `size` bytes in all."""
    threads = count_threads(client)
    ends = (
        np.linspace(0, count, threads * (1 + size // (threads * _SHARD_BYTES)) + 1)
        .astype(int)
        .tolist()
    )
    return [run for run in map(slice, ends, ends[1:]) if run.start < run.stop]


def _parts_of_files(
    paths: list[Path], client: Any, options: dict[str, Any]
) -> list[tuple[Any, Any, str]]:
    first = paths[0]
    if len(paths) == 1 and first.suffix == ".npy" and not options:
        array = np.load(first, mmap_mode="r")
        if array.ndim in (3, 4) and array.shape[1] == array.shape[2]:
            runs = _even_runs(len(array), 8 * array.size, client)
            return [
                (run, partial(worker.read_run, first), f"{first}, counting from graph {run.start}")
                for run in runs
            ]
    read = partial(worker.read_files, options)
    if len(paths) == 1 or client.submit(worker.holds_several, options, first, pure=False).result():
        return [(path, read, path.name) for path in paths]
    runs = _even_runs(len(paths), sum(path.stat().st_size for path in paths), client)
    return [(paths[run], read, f"the files from {paths[run.start].name} on") for run in runs]


def _parts_of_array(source: Any) -> list[tuple[Any, Any, str]]:
    import dask

    if is_dask_array(source):
        if source.ndim not in (3, 4):
            raise ValueError(
                f"graphs must have shape (k, n, n) or (k, n, n, layers); got {source.shape}"
            )
        chunks = source.rechunk(dict.fromkeys(range(1, source.ndim), -1)).to_delayed().ravel()
        starts = np.cumsum([0, *source.chunks[0]])
        labels = [
            f"chunk {k}" + f", counting from graph {at:.0f}" * bool(at == at)
            for k, at in enumerate(starts)
        ]
        return [(chunk, None, label) for chunk, label in zip(chunks, labels, strict=False)]
    if isinstance(source, list | tuple) and all(map(dask.is_dask_collection, source)):
        return [(part, None, f"shard {k}") for k, part in enumerate(source)]
    raise ValueError(
        f"on a cluster the graphs must be a Dask array, or files; got {type(source).__name__}"
    )
