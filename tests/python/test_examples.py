import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("name", "path", "finding"),
    [
        ("football", "football", "7.4 more passes"),
        ("football", None, "7.4 more passes"),
        ("grooming", "mammals/mammals_grooming.npy", "Shares of the variance: [0.3"),
        ("lockdown", "italy_mobility/flows.csv", "oristano"),
        ("cryptocurrencies", "crypto_prices/close.csv", "39 networks"),
        ("letters", "Letter-low", "names 8"),
        ("mice", "mice", "p = 0.0001"),
        ("citations", "cora", "gcn: 8"),
        ("molecules", "MUTAG", "% of 188 held-out"),
        ("spiral", None, "5 of 5 rounds: 0.0"),
        ("moons", None, "100% of the points"),
    ],
)
def test_example(data, tmp_path, monkeypatch, capsys, name, path, finding):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [name, *([str(data / path)] if path else [])])
    runpy.run_path(EXAMPLES / f"{name}.py", run_name="__main__")
    plt.close("all")
    assert finding in capsys.readouterr().out
    assert (tmp_path / f"{name}.png").stat().st_size > 10_000
