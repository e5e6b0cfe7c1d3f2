"""Fits on a local Dask cluster of single-threaded processes."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import graphmetry as gm
import numpy as np
from graphmetry.remote import shards
from harness import Context, Row, in_own_process, timed

GRAPHS = 100_000


@contextmanager
def cluster(workers: int) -> Iterator[Any]:
    from distributed import Client

    with Client(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as client:
        yield client


def _bytes_of_rounds(model: Any, *given: Any) -> tuple[int, float, float]:
    """The number of requests, and the median bytes to a shard and from it."""
    sent, received, carry = [], [], shards._Rounds.__call__

    def counting(rounds: Any, requests: Any, *states: Any) -> Any:
        before = len(rounds._sent)
        after, replies = carry(rounds, requests, *states)
        small = sum(a.nbytes for a in requests[0] if a.nbytes <= shards._MOST_BYTES_INLINE)
        fresh = sum(8 * int(np.prod(shape)) for shape, _ in list(rounds._sent)[before:])
        sent.append(small + fresh / len(requests))
        received.append(sum(array.nbytes for array in replies[0]))
        return after, replies

    with mock.patch.object(shards._Rounds, "__call__", counting):
        model.fit(*given)
    return len(sent), float(np.median(sent)), float(np.median(received))


def scaling(context: Context) -> Iterator[Row]:
    graphs = gm.simulate.planted_population(GRAPHS, 20, random_state=context.seed).graphs
    local = timed(gm.FrechetMean().fit, [(graphs,)])
    yield Row(
        f"Mean of {GRAPHS:,} graphs of 20 nodes, 2 threads",
        local.median,
        f"loss {local.results[0].variance_:.6f}",
    )
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "graphs.npy"), graphs)
        runs = {}
        for workers in (1, 2):
            with cluster(workers) as client:
                runs[workers] = timed(gm.FrechetMean().fit, [(gm.Shards(path, client),)] * 3)
        two, one = (f"loss {runs[workers].results[0].variance_:.6f}" for workers in (2, 1))
        yield Row("The same on 2 workers", runs[2].median, two, "1 worker", runs[1].median, one)


def traffic(context: Context) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, cluster(2) as client:
        path = Path(folder, "graphs.npy")
        for count, nodes in [(20_000, 10), (20_000, 40)]:
            np.save(
                path, gm.simulate.planted_population(count, nodes, random_state=context.seed).graphs
            )
            fit = f"gm.FrechetMean().fit({str(path)!r}, client={client.scheduler.address!r})"
            seconds, _, memory = in_own_process("dask_jobs", "", fit, "found.variance_")
            job = f"Mean of {count:,} graphs of {nodes} nodes, {path.stat().st_size / 1e6:.0f} MB"
            yield Row(job, seconds, f"the client's peak is {memory * 1e3:.0f} MB")
        planted = gm.simulate.planted_population(4000, 20, effect=0.3, random_state=context.seed)
        np.save(path, planted.graphs)
        held = gm.Shards(path, client)
        for model in (gm.FrechetMean(), gm.GraphRegression(), gm.GeodesicPCA(), gm.GraphKMeans()):
            x = [planted.covariate] * isinstance(model, gm.GraphRegression)
            local = timed(type(model)().fit, [(*x, planted.graphs)])
            runs = timed(_bytes_of_rounds, [(model, *x, held)])
            requests, sent, received = runs.results[0]
            ratio = model.loss_history_[-1] / local.results[0].loss_history_[-1]
            quality = (
                f"{ratio:.6f} of the loss; {requests} requests of {sent / 1e3:.1f} kB, replies of "
                f"{received / 1e3:.1f} kB"
            )
            yield Row(
                f"`{type(model).__name__}`, 2 shards of 2,000 graphs of 20 nodes",
                runs.median,
                quality,
                "2 threads",
                local.median,
            )


JOBS = {"workers": scaling, "traffic": traffic}
