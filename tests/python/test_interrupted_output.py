"""A full disk or a signal must leave earlier results whole, and nothing half written."""

import contextlib
import gc
import resource
import signal
import subprocess
import sys
from pathlib import Path

import graphmetry as gm
import numpy as np
import pytest
from graphmetry.cli import page

WRITERS = {
    gm.save: ["gm"],
    gm.write_graph: ["csv", "xlsx", "parquet", "graphml", "gml", "mtx", "mat", "npy"],
    gm.write_table: ["tsv", "npy"],
    gm.write_population: ["csv", "npz"],
}


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in Path(folder).iterdir()}


@contextlib.contextmanager
def room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture
def earlier(run, rng, monkeypatch):
    """The files in `out` after a first run. Pictures take most of the time, so there are none."""
    monkeypatch.setattr(page, "_image", lambda _: "")
    assert run("mean g.npy --out out", g=rng.random((4, 3, 3)), h=rng.random((4, 3, 3)))[0] == 0
    Path("out/mine.csv").write_text("my own")
    return contents("out")


# XlsxWriter leaves its files open when it fails.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    ("write", "suffix"), [(write, suffix) for write in WRITERS for suffix in WRITERS[write]]
)
@pytest.mark.parametrize("n", [3, 30])
def test_a_full_disk_keeps_the_earlier_file(write, suffix, n, rng, tmp_path, request):
    if suffix == "xlsx":
        # Or its open files are reported during some later test. Until this one has ended, pytest
        # holds the tracebacks of what it will report, and they may keep a workbook alive.
        request.addfinalizer(gc.collect)
    weights = rng.random((n, n))
    value = {gm.write_table: weights, gm.write_population: [weights]}.get(write, gm.Graph(weights))
    path = tmp_path / f"result.{suffix}"
    write(value, path)
    before, size = contents(tmp_path), path.stat().st_size
    for room in (0, size // 2, size - 8):
        with pytest.raises(OSError, match=path.name), room_for(room):
            write(value, path)
        assert contents(tmp_path) == before


def test_a_full_disk_keeps_the_earlier_folder(run, earlier):
    for room in (0, len(earlier["report.html"]) - 100):
        with room_for(room):
            status, _, errors = run("mean h.npy --out out")
        assert (status, errors) == (1, "graphmetry: error: out: File too large\n")
        assert contents("out") == earlier


@pytest.fixture
def interruptible():
    """A test run that a shell starts in the background ignores SIGINT."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_at_any_move_keeps_the_earlier_folder(run, earlier, monkeypatch, number):
    replace, left = Path.replace, 0

    def interrupted(origin, destination):
        nonlocal left
        replace(origin, destination)
        # Whatever SIGKILL could leave: files of one run, and the report only with all of them.
        now = contents("out")
        assert "report.html" not in now or now.keys() >= earlier.keys()
        same = {now[name] == earlier[name] for name in ("mean.csv", "result.json") if name in now}
        assert len(same) < 2
        left -= 1
        if left == 0:
            signal.raise_signal(number)

    monkeypatch.setattr(Path, "replace", interrupted)
    for moves in range(1, 2 * (len(earlier) - 1) + 2, 2):
        left = moves
        assert run("mean h.npy --out out")[0] == 128 + number
        assert contents("out") == earlier


def test_the_next_run_clears_up_after_a_killed_one_but_not_a_running_one(tmp_path):
    script = (
        "import sys; from graphmetry.files.staging import replacing\n"
        "with replacing(sys.argv[1]) as aside: aside.write_text('half'); print(); input()"
    )
    (tmp_path / "a.csv").write_text("earlier")
    command = [sys.executable, "-u", "-c", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([*command, tmp_path / "a.csv"], **pipes) as killed,
        subprocess.Popen([*command, tmp_path / "b.csv"], **pipes) as running,
    ):
        killed.stdout.readline()
        running.stdout.readline()
        killed.kill()
        killed.wait()
        assert [name for name in contents(tmp_path) if name[0] != "."] == ["a.csv"]
        gm.write_table(np.eye(2), tmp_path / "c.csv")
        running.communicate(b"\n")
    assert sorted(contents(tmp_path)) == ["a.csv", "b.csv", "c.csv"]
    assert (tmp_path / "a.csv").read_text() == "earlier"


def test_files_of_earlier_runs_are_kept_and_named(run, earlier):
    assert run("mean g.npy --out out")[2] == ""
    for _ in range(2):
        warning = run("distances h.npy --out out")[2]
        left = warning.strip().rpartition(": ")[2].split(", ")
        assert set(left) == earlier.keys() - {
            "mine.csv",
            "distances.csv",
            "result.json",
            "report.html",
        }
        assert warning.partition("warning: ")[2].strip()[1:] in Path("out/report.html").read_text()
        assert all(contents("out")[name] == earlier[name] for name in [*left, "mine.csv"])
