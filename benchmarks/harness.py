"""Timing, data, and calls into the peers' own environment."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

HEADER = (
    "| Job | Time | Quality | Peer | Peer's time | Peer's quality | Ratio | Set-up |\n"
    "|---|--:|---|---|--:|---|--:|--:|"
)


class MissingDataError(Exception):
    pass


@dataclass
class Runs:
    results: list[Any]
    seconds: list[float]
    set_up: float | None = None

    @property
    def median(self) -> float:
        return float(np.median(self.seconds))


def timed(function: Callable[..., Any], calls: Iterable[tuple[Any, ...]]) -> Runs:
    runs = Runs([], [])
    for arguments in calls:
        start = time.perf_counter()
        result = function(*arguments)
        runs.seconds.append(time.perf_counter() - start)
        runs.results.append(result)
    return runs


def timed_after_set_up(prepare: Callable[..., Callable[[], Any]], *arguments: Any) -> Runs:
    """Time what `prepare` returns: once if it takes over 10 s, and otherwise 3 to 51 times."""
    prepared = timed(prepare, [arguments])
    call = prepared.results[0]
    runs = timed(call, [()])
    repeats = min(50, max(int(3 / runs.median) // 2, runs.median < 10) * 2)
    seconds = runs.seconds + [timed(call, [()]).median for _ in range(repeats)]
    return Runs(runs.results, seconds, prepared.median)


def in_own_process(module: str, prepare: str, call: str, quality: str) -> tuple[float, ...]:
    """The seconds of `found = call`, its quality, and the peak gigabytes of the whole process."""
    # Unlike getrusage, Linux's own figure does not start from the parent's.
    script = f"""
import re, time
from {module} import *
{prepare}
start = time.perf_counter()
found = {call}
print(time.perf_counter() - start, {quality})
print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024 / 1e9)"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parent)
    return tuple(map(float, output.split()))


@dataclass
class Row:
    job: str
    seconds: float
    quality: str
    peer: str = ""
    peer_seconds: float | None = None
    peer_quality: str = ""
    set_ups: tuple[float | None, ...] = ()
    """One-time work that the times leave out: ours, and the peer's."""

    def __str__(self) -> str:
        def duration(seconds: float) -> str:
            return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"

        peer_time = ratio = ""
        if self.peer_seconds is not None:
            peer_time, ratio = (
                duration(self.peer_seconds),
                f"{self.peer_seconds / self.seconds:.3g}",
            )
        cells = [self.job, duration(self.seconds), self.quality, self.peer, peer_time]
        set_ups = "; ".join(duration(seconds) for seconds in self.set_ups if seconds)
        return f"| {' | '.join([*cells, self.peer_quality, ratio, set_ups])} |"


@dataclass
class Context:
    peers: Path
    data_folder: Path | None
    seed: int

    def data(self, name: str) -> Path:
        if self.data_folder is None or not (self.data_folder / name).exists():
            raise MissingDataError(f"GRAPHMETRY_DATA has no {name}")
        return self.data_folder / name

    def seeds(self, count: int) -> range:
        return range(self.seed * count, (self.seed + 1) * count)

    def peer(self, function: str, calls: Iterable[tuple[Any, ...]], file: str = "peers.py") -> Runs:
        """Time a function of the file, which imports its libraries before the clock starts."""
        # These settings, where a machine has them, would slow the peers' NumPy down.
        slowing = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
        finished = subprocess.run(
            [self.peers, "-Wignore", Path(__file__).with_name(file), function],
            input=pickle.dumps(list(calls)),
            stdout=subprocess.PIPE,
            env={name: value for name, value in os.environ.items() if name not in slowing},
            check=True,
        )
        runs: Runs = pickle.loads(finished.stdout)
        return runs
