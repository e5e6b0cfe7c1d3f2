"""Threads, forks, progress and interruption."""

import multiprocessing
import signal
from concurrent.futures import ThreadPoolExecutor

import graphmetry as gm
import numpy as np
import pytest


def fitted_bytes(_=None):
    planted = gm.simulate.planted_population(150, 10, noise=0.8, effect=0.3)
    covariates = planted.covariate[:, None] ** np.arange(1, 6)
    model = gm.GraphRegression().fit(covariates, planted.graphs)
    return model.coef_.tobytes() + model.permutations_.tobytes()


def test_threads_do_not_change_a_bit():
    expected = fitted_bytes()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(fitted_bytes, range(8))) == {expected}
    gm.set_num_threads(1)
    assert gm.num_threads() == 1
    assert fitted_bytes() == expected


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_child_gives_the_same_bits():
    expected = fitted_bytes()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert set(pool.map_async(fitted_bytes, range(2)).get(timeout=300)) == {expected}
    assert fitted_bytes() == expected


ENDLESS = [
    lambda graphs, **options: gm.FrechetMean(effort=1e6).fit(graphs, **options),
    lambda graphs, **options: gm.pairwise_distances(graphs, effort=1e6, **options),
    lambda graphs, **options: gm.match(*graphs[:2], matcher="faq", effort=1e6, **options),
]


@pytest.mark.parametrize("call", ENDLESS)
def test_exception_in_the_callback_ends_the_call(call, rng):
    seen = []

    def progress(stage, done, total):
        seen.append((stage, done, total))
        if len(seen) == 3:
            raise LookupError("enough")

    with pytest.raises(LookupError, match="enough"):
        call(rng.random((6, 50, 50)), progress=progress)
    assert all(stage and 0 <= done <= total for stage, done, total in seen)


@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_ends_the_call(call, rng):
    graphs = rng.random((6, 50, 50))
    gm.FrechetMean()  # Imports come before the signal.
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    with pytest.raises(KeyboardInterrupt):
        call(graphs)
    signal.signal(signal.SIGALRM, previous)
