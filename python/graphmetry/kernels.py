"""Smoothing points by a kernel, without a graph. The estimators are `KernelFilter` and its kin."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, as_floats
from ._labels import class_array, is_table, or_unknown, several_classes
from ._options import fill
from ._progress import Progress, reporting
from ._records import Record, record_of, restored

__all__ = ["condense"]

_CONDENSE = _core.CondenseOptions()


def condense(
    points: Any, n_iter: int = _CONDENSE.n_iter, *, progress: Progress = False, **kernel: Any
) -> Any:
    """Move each point to the kernel's average of all, `n_iter` times, each with the moved points.

    They gather on the ridges of their density, and at last in its modes. Further options are those
    of `KernelFeatures`.
    """
    values = as_floats(points, "points")
    if values.ndim not in (1, 2):
        raise ValueError(f"points must have a row for each point; got the shape {values.shape}")
    options = fill(_core.CondenseOptions(), n_iter=n_iter, **kernel)
    with reporting(progress) as report:
        moved: Any = _core.condense(
            values[:, None] if values.ndim == 1 else values, options, report
        )
    if not is_table(points):
        return moved.reshape(values.shape)
    named = {"columns": points.columns} if points.ndim == 2 else {"name": points.name}
    return type(points)(moved.reshape(values.shape), index=points.index, **named)


@dataclass
class KernelFit:
    model: Record


@dataclass
class LabelingFit(KernelFit):
    classes: Any
    transduction: Any

    def predict(self, points: Floats) -> Any:
        return or_unknown(
            self.classes, _core.labels_at(restored(_core.KernelScores(), self.model), points, None)
        )

    def shares(self, points: Floats) -> Floats:
        return _core.shares_at(restored(_core.KernelScores(), self.model), points, None)


def fit_labeling(points: Floats, labels: Any, progress: Progress, **options: Any) -> LabelingFit:
    listed, numbers = several_classes(labels)
    codes, classes = np.nan_to_num(numbers, nan=-1).astype(np.int32), class_array(listed)
    with reporting(progress) as report:
        scores, found = _core.kernel_labeling(
            points, codes, fill(_core.KernelLabelingOptions(), **options), report
        )
    return LabelingFit(record_of(scores), classes, or_unknown(classes, found))
