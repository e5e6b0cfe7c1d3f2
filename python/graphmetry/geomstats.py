"""This library's matching inside geomstats. No other module imports this one, or geomstats."""

from __future__ import annotations

import math
from typing import Any

import geomstats.backend as gs  # type: ignore[import-not-found]
import numpy as np

from . import _core
from ._options import MATCH, Seed, fill, seed_of
from ._sample import sample_of, together_to_core

__all__ = ["Aligner"]


class Aligner:
    """An alignment algorithm for geomstats' `GraphSpace`: assign it to `space.aligner.align_algo`.

    It takes these options of `match`, and minimises the Frobenius distance, which is the default
    metric of that space.

    Attributes
    ----------
    perm_
        (..., n), from the last call of `align`. Each `point[p][:, p]` lies over its base point.
    """

    def __init__(
        self,
        *,
        matcher: str = MATCH.matcher,
        effort: float = MATCH.effort,
        random_state: Seed = MATCH.random_state,
    ) -> None:
        self.matcher = matcher
        self.effort = effort
        # Drawn once, since geomstats iterates until the alignments stop changing.
        self.random_state = seed_of(random_state)
        self.perm_: Any = None

    def align(self, point: Any, base_point: Any) -> Any:
        """Reorder the nodes of `point` to fit `base_point`. Both are (..., n, n), and broadcast."""
        square = point.shape[-1:] * 2
        if point.ndim < 2 or point.shape[-2:] != square or base_point.shape[-2:] != square:
            raise ValueError(
                "point and base_point must have the shape (..., n, n) with the same n; got "
                f"{tuple(point.shape)} and {tuple(base_point.shape)}"
            )
        shape = np.broadcast_shapes(point.shape, base_point.shape)

        def stacked(graphs: Any) -> Any:
            return gs.reshape(gs.broadcast_to(graphs, shape), (-1, *square))

        points = stacked(point)
        # A single base point is then prepared once for all points.
        single = math.prod(base_point.shape[:-2]) == 1
        bases = gs.reshape(base_point, (1, *square)) if single else stacked(base_point)
        samples = sample_of(gs.to_numpy(bases)), sample_of(gs.to_numpy(points))
        options = fill(
            _core.MatchOptions(),
            matcher=self.matcher,
            effort=self.effort,
            random_state=self.random_state,
        )
        matches = _core.match_each(*together_to_core(*samples), options, None)
        p = gs.from_numpy(np.array([found.permutation for found in matches], dtype=np.int64))
        self.perm_ = gs.reshape(p, shape[:-1])
        each = gs.arange(len(p))[:, None, None]
        return gs.reshape(points[each, p[:, :, None], p[:, None, :]], shape)
