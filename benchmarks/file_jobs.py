"""Reading files."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import graphmetry as gm
import numpy as np
import pyarrow as pa
import pyarrow.csv
from harness import Context, Row, timed

EDGES = 10_000_000


def reading(context: Context) -> Iterator[Row]:
    rng = np.random.default_rng(context.seed)
    edges = rng.permutation(
        gm.simulate.erdos_renyi(10**6, 2 * EDGES / 10**12, random_state=context.seed).edges
    )
    ids = np.sort(rng.choice(3 * 10**6, 10**6, replace=False))
    cases = {
        "numbered from 0": {"source": edges[:, 0], "target": edges[:, 1]},
        "with weights": {
            "source": edges[:, 0],
            "target": edges[:, 1],
            "weight": rng.random(len(edges)).round(4) + 1,
        },
        "ids with gaps": {"source": ids[edges[:, 0]], "target": ids[edges[:, 1]]},
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "edges.csv"
        for name, columns in cases.items():
            pyarrow.csv.write_csv(
                pa.table(columns), file, pyarrow.csv.WriteOptions(quoting_style="none")
            )
            ours = timed(lambda: gm.read_graph(file).n_edges, [()] * 3)
            theirs = context.peer("read_edges", [(file, "gaps" in name)], "signal_peers.py")
            qualities = [f"{runs.results[0]:,} edges" for runs in (ours, theirs)]
            yield Row(
                f"Read 10 million edges, {name}",
                ours.median,
                qualities[0],
                "pandas and SciPy",
                theirs.median,
                qualities[1],
            )
    helped = timed(subprocess.check_output, [([sys.executable, "-m", "graphmetry", "--help"],)] * 9)
    yield Row("`graphmetry --help`", helped.median, "")


JOBS = {"read": reading}
