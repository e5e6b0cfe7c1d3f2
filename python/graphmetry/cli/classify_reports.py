"""How well classes are learned, and the reports of `classify` and of the models that it saves."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ..files.reading import counted, listed
from .classifiers import Learned, Learner
from .report import Files, Picture, Report, long_form

_MOST_DRAWN_CLASSES = 40
_MOST_COUNTED_CLASSES = 12


def _only(labels: Any, kept: Any) -> Any:
    return np.where(kept, labels, np.array(None))


def _cross_validate(learner: Learner, labels: Any, folds: int) -> tuple[Any, Any]:
    """Who was held out, and with what result. Each class is dealt out evenly, unless it has one."""
    counts = Counter(labels.tolist())
    rows = np.flatnonzero([label is not None and counts[label] > 1 for label in labels])
    rows = np.random.default_rng(learner.options.get("random_state", 0)).permutation(rows)
    rows = np.array(sorted(rows, key=lambda row: str(labels[row])), dtype=int)
    found = np.full(len(labels), None)
    for held in (rows[fold::folds] for fold in range(min(folds, len(rows)))):
        rest = labels.copy()
        rest[held] = None
        found[held] = learner.learn(rest).predicted()[held]
    return rows, found[rows]


def classify_report(learner: Learner, given: list[Any], folds: int, split: Any = None) -> Report:
    if folds == 1:
        raise ValueError("--folds must be at least 2, or 0 for no cross-validation")
    labels, noun = np.fromiter(given, dtype=object), learner.noun
    known = np.array([label is not None for label in given])
    used = known if split is None else known & np.isin(split, ["train", "val"])
    if not used.any():
        raise ValueError(f"no {noun} has a known class to learn from")
    counts = Counter(labels[used].tolist())
    lone = [label for label, count in counts.items() if count == 1]
    if lone and used.sum() > 5 * len(counts):
        warnings.warn(
            f"only one {noun} has the class {listed(lone)}; is it mistyped?", stacklevel=1
        )
    stopping = (
        None if split is None or not (used & (split == "val")).any() else used & (split == "val")
    )
    learned = learner.learn(_only(labels, used), stopping)
    predicted = learned.predicted()
    if split is not None:
        held = np.flatnonzero(known & (split == "test"))
        found, how = predicted[held], f"test {noun}"
    else:
        held, found = (
            _cross_validate(learner, labels, folds) if folds else (np.arange(0), predicted[:0])
        )
        how = f"held-out {noun}"
    truth = labels[held]

    summary = learner.describe() | {
        "Labels": (
            f"{used.sum():,} of {counted(len(labels), noun)}, in {len(learned.classes):,} classes: "
            f"{listed(learned.classes.tolist())}"
        ),
        "Method": learned.method,
    }
    accuracy = float(np.mean(found == truth)) if len(held) else None
    if accuracy is not None:
        commonest = max(Counter(truth.tolist()).values()) / len(held)
        summary["Accuracy"] = (
            f"{accuracy:.1%} of {counted(len(held), how)}; always the commonest class would give "
            f"{commonest:.1%}"
        )
    if not known.all():
        summary["Unlabelled"] = tally(predicted[~known])

    def files() -> Files:
        made = _prediction_files(learned, noun, learner.names())
        made.model = learned.model()
        made.tables["classes"] = [*made.tables["classes"], ("given", labels)]
        made.findings.append(f"The classes of all {noun}s were learned from {used.sum():,} labels.")
        number = {label: k for k, label in enumerate(learned.classes.tolist())}
        made.pictures += learner.pictures([-1 if label is None else label for label in predicted])
        if accuracy is not None:
            made.findings.append(
                "Where the label was hidden from it, the method was right for "
                f"{summary['Accuracy']}."
            )
            _add_confusion(made, truth, found, number)
        if (model := made.model) is not None and hasattr(model, "loss_history_"):
            made.pictures.append(
                Picture(
                    "The loss in training.",
                    lambda plot, axes: plot.loss(model, ax=axes[0]),
                    size=(6, 3),
                )
            )
        return made

    values = _values(learned) | {"accuracy": accuracy}
    return Report(f"Classes of {noun}s", summary, values, files, settings=learned.settings)


def _add_confusion(files: Files, truth: Any, found: Any, trained: dict[Any, int]) -> None:
    names = list(dict.fromkeys([*trained, *truth, *found]))
    number = {label: k for k, label in enumerate(names)}
    counts = np.zeros((len(names), len(names)), dtype=np.int64)
    np.add.at(counts, ([number[label] for label in truth], [number[label] for label in found]), 1)
    columns = long_form(counts, ("given", names), ("predicted", names), value="count")
    files.tables["confusion"] = [(title, column[counts.ravel() > 0]) for title, column in columns]
    if len(names) <= _MOST_DRAWN_CLASSES:

        def draw(plot: Any, axes: Any) -> None:
            shown = ["(none)" if name is None else name for name in names]
            plot.matrix(counts, labels=shown, ax=axes[0]).set(xlabel="predicted", ylabel="given")
            for row, column in np.argwhere(counts) if len(names) <= _MOST_COUNTED_CLASSES else ():
                colour = "white" if 2 * counts[row, column] > counts.max() else "black"
                axes[0].text(
                    column,
                    row,
                    counts[row, column],
                    ha="center",
                    va="center",
                    color=colour,
                    fontsize=8,
                )

        files.pictures.append(Picture("The hidden labels, and what was predicted for them.", draw))


def tally(predicted: Any) -> str:
    counts = Counter(predicted.tolist())
    unreached = counts.pop(None, 0)
    parts = [f"{count:,} as {label!r}" for label, count in counts.most_common(10)]
    return ", ".join(
        parts
        + ["..."] * (len(counts) > 10)
        + [f"{unreached:,} that no label reaches"] * bool(unreached)
    )


def _values(learned: Learned) -> dict[str, Any]:
    return {
        "classes": learned.classes,
        "labels": learned.predicted(),
        "probabilities": learned.chances,
    }


def _prediction_files(learned: Learned, noun: str, names: Sequence[Hashable] | None) -> Files:
    made = Files(arrays={"probabilities": learned.chances})
    made.tables["classes"] = [
        (noun, names or range(len(learned.chances))),
        ("predicted", learned.predicted()),
        ("probability", learned.chances.max(axis=1)),
    ]
    made.tables["probabilities"] = long_form(
        learned.chances, (noun, names), ("class", learned.classes.tolist()), value="probability"
    )
    return made


def classes_report(learned: Learned, noun: str, names: Sequence[Hashable] | None) -> Report:
    """Of a saved model on new data."""
    summary = {
        f"{noun.title()}s": f"{len(learned.chances):,}",
        "Classes": tally(learned.predicted()),
    }

    def files() -> Files:
        made = _prediction_files(learned, noun, names)
        made.findings.append(f"The model classifies {summary['Classes']}.")
        return made

    return Report(f"Classes of new {noun}s", summary, _values(learned), files)


def values_report(
    values: Any, noun: str, names: Sequence[Hashable] | None, headings: Any = None
) -> Report:
    """The same for numbers."""
    flat = values.reshape(len(values), -1)
    known = flat[~np.isnan(flat)]
    summary = {
        f"{noun.title()}s": f"{len(flat):,}",
        "Predictions": f"from {known.min():.6g} to {known.max():.6g}" if known.size else "none",
    }
    table = long_form(flat, (noun, names), ("output", headings))
    return Report(
        f"Predictions for new {noun}s",
        summary,
        {"predictions": values},
        lambda: Files(
            {"predictions": table},
            {"predictions": values},
            findings=[f"The predictions are {summary['Predictions']}."],
        ),
    )
