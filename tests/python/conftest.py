import os
from pathlib import Path

import graphmetry as gm
import numpy as np
import pytest
from graphmetry.cli import main
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("GRAPHMETRY_DATA"):
        pytest.skip("GRAPHMETRY_DATA does not name the folder of real data")
    return Path(os.environ["GRAPHMETRY_DATA"])


@pytest.fixture(scope="session")
def football(data):
    return np.load(data / "football/football_ppn.npy")


@pytest.fixture(scope="session")
def goals(data):
    return np.load(data / "football/football_scores.npy")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Saves arrays under their keywords, runs a command, and returns (status, output, errors)."""
    monkeypatch.chdir(tmp_path)

    def run_command(command, **arrays):
        for name, array in arrays.items():
            np.save(f"{name}.npy", array)
        status = 0
        try:
            main(command.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run_command


@pytest.fixture(autouse=True)
def _all_threads():
    yield
    gm.set_num_threads(0)
