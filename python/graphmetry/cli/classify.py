"""The verb that learns classes: of nodes, of whole graphs, or of points."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..files.reading import Source
from .columns import covariates_option
from .file_options import graph_argument, population_options, text_options
from .verb import FILE, seed_option, take, together, verb

if TYPE_CHECKING:
    from .report import Report

_FOLDS = 5

_label_option = click.option(
    "--label", metavar="COLUMN", help="The classes, if the headings do not show."
)
_unknown_option = click.option(
    "--unknown",
    metavar="TEXT",
    multiple=True,
    help="Marks an unknown class, as a blank and -1 do. May be repeated.",
)
_folds_option = click.option(
    "--folds",
    type=click.IntRange(0, 1000),
    help=f"Of the cross-validation: {_FOLDS} by default, or 0 for none.",
)
features_option = click.option(
    "--features", type=FILE, help="A table or matrix, perhaps sparse, with a row for each node."
)
_network_options = together(
    click.option("--layer", metavar="NAME", help="gcn, cheb, mpnn or dense."),
    click.option(
        "--hidden",
        type=int,
        multiple=True,
        metavar="UNITS",
        help="A hidden layer. May be repeated.",
    ),
    click.option("--order", type=int, help="Of the Chebyshev polynomials."),
    click.option("--aggregation", metavar="NAME", help="Of messages: sum, mean or max."),
    click.option("--activation", metavar="NAME", help="relu, leaky_relu, tanh or identity."),
    click.option("--dropout", type=float, help="The share of units that each step leaves out."),
    click.option("--learning-rate", type=float, help="Of Adam."),
    click.option("--weight-decay", type=float, help="The penalty on the first layer."),
    click.option("--max-epochs", type=int, help="Passes through the labels."),
    click.option(
        "--validation-fraction",
        type=float,
        help="The share of the labels that serves to stop early.",
    ),
    click.option("--patience", type=int, help="Epochs without a gain, after which it stops."),
    seed_option,
)


@click.group()
def classify() -> None:
    """Learn classes from examples, and say how often they are right."""


@verb
@graph_argument
@click.argument("labels", type=FILE)
@features_option
@_label_option
@_unknown_option
@click.option("--split", type=FILE, help="A table that calls nodes train, val or test.")
@_folds_option
@_network_options
def nodes(graph: Source, labels: Source, progress: bool, **options: Any) -> Report:
    """Classify the nodes of a graph with a graph network.

    GRAPH is as for `filter`. LABELS is a table of nodes and their classes; it may leave nodes out.
    Without --features, the labels spread along the edges instead.
    """
    from .classifiers import NodeLearner, SpreadLearner
    from .classify_reports import classify_report
    from .learning_inputs import LearningInputs
    from .signals import only

    inputs, own = (
        LearningInputs(options),
        take(options, "features", "label", "unknown", "split", "folds"),
    )
    if "split" in own and "folds" in own:
        raise click.UsageError("--split has its own test nodes, and takes no --folds")
    network = inputs.graph(graph)
    classes, title = inputs.node_classes(labels, network, own.get("label"), own.get("unknown"))
    split = inputs.node_split(own["split"], network) if "split" in own else None
    learner: NodeLearner | SpreadLearner
    if "features" in own:
        learner = NodeLearner(
            network, inputs.features(own["features"], network, title), progress, options
        )
    else:
        only(options, ("random_state",), "spreading labels, without --features")
        learner = SpreadLearner(network, progress, options)
    return classify_report(learner, classes, own.get("folds", _FOLDS), split).having_read(
        inputs.notes
    )


@verb
@click.argument("graphs", type=FILE)
@covariates_option
@_label_option
@_folds_option
@_network_options
@click.option("--readout", metavar="NAME", help="Of a graph's nodes: sum, mean or max.")
@click.option("--batch-size", type=int, help="The graphs in a step.")
@population_options
def graphs(
    graphs: Source, progress: bool, label: str | None = None, folds: int = _FOLDS, **options: Any
) -> Report:
    """Classify whole graphs with a graph network.

    GRAPHS is as for `mean`. Their classes are one of their covariates, and blank where unknown.
    """
    from .classifiers import GraphLearner
    from .classify_reports import classify_report
    from .columns import class_column
    from .learning_inputs import LearningInputs

    inputs = LearningInputs(options)
    population = inputs.population(
        graphs, **take(options, "node_attributes", "roles", "covariates")
    )
    classes = class_column(population, label, inputs.notes)
    return classify_report(GraphLearner(population, progress, options), classes, folds).having_read(
        inputs.notes
    )


@verb
@click.argument("points", type=FILE)
@click.argument("labels", type=FILE, required=False)
@_label_option
@_unknown_option
@_folds_option
@click.option(
    "--use",
    multiple=True,
    metavar="COLUMN",
    help="A coordinate, by default all numbers. May be repeated.",
)
@click.option("--kernel", metavar="NAME", help="local (the default), gaussian or laplacian.")
@click.option("--bandwidth", type=float, help="Of the last two.")
@click.option("--n-features", type=int, help="The landmarks that stand for all points.")
@click.option("--noise", type=float, help="Raise it if some labels are wrong.")
@seed_option
@text_options
def points(
    points: Source,
    progress: bool,
    labels: Source | None = None,
    folds: int = _FOLDS,
    **options: Any,
) -> Report:
    """Label all points from a few, along the shape of the others.

    POINTS is a table with a column of classes, blank where unknown. Its other numbers are the
    coordinates. Or it is an array, and LABELS has a class for each row.
    """
    from .classifiers import PointLearner
    from .classify_reports import classify_report
    from .learning_inputs import LearningInputs

    inputs = LearningInputs(options)
    cloud, classes = inputs.labelled_points(
        points, labels, *(options.pop(name, None) for name in ("label", "unknown", "use"))
    )
    return classify_report(PointLearner(*cloud, progress, options), classes, folds).having_read(
        inputs.notes
    )


for command in (nodes, graphs, points):
    classify.add_command(command)

VERBS = (classify,)
