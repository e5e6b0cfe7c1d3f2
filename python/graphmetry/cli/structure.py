"""The verbs that say where to measure on a graph, and what its communities are."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..files.reading import Source
from .file_options import graph_argument
from .verb import FILE, seed_option, take, verb

if TYPE_CHECKING:
    from .report import Report


@verb
@graph_argument
@click.option("--count", "-m", type=int, help="The number of new sensors, or of random draws.")
@click.option("--existing", type=FILE, help="The nodes that have a sensor already.")
@click.option("--forbidden", type=FILE, help="The nodes where none may go.")
@click.option("--readings", type=FILE, help="Earlier readings at all nodes, to be restored best.")
@click.option(
    "--exchanges/--no-exchanges", default=None, help="Whether to improve on the greedy choice."
)
@click.option(
    "--band",
    "-k",
    type=int,
    metavar="K",
    help="Instead, draw nodes at random for signals in K eigenvectors.",
)
@click.option(
    "--delta",
    type=float,
    help="Without --count, draw enough to keep their energy within this share...",
)
@click.option("--epsilon", type=float, help="...except with this probability.")
@seed_option
def sensors(
    graph: Source, progress: bool, count: int | None = None, band: int | None = None, **options: Any
) -> Report:
    """Choose where to measure, so that the rest of a smooth signal follows.

    GRAPH is as for `filter`; a table of the possible sites will do.
    """
    from .. import sampling
    from .inputs import Inputs
    from .signals import only
    from .structure_reports import draws_report, placement_report

    if count is None and band is None:
        raise click.UsageError("give the number of sensors with --count")
    inputs = Inputs(options)
    if band is None:
        only(options, ("existing", "forbidden", "exchanges", "readings"), "placing sensors")
    else:
        only(
            options,
            ("random_state", *(("delta", "epsilon") if count is None else ())),
            "random draws",
        )
    if "readings" in options:
        network, options["readings"] = inputs.graph_and_table(
            graph, options["readings"], None, nodes_in_rows=False
        )
    else:
        network = inputs.graph(graph)
    if band is not None:
        seed = take(options, "random_state")
        shares = sampling.sampling_distribution(network, band, progress=progress, **seed)
        needed = sampling.samples_needed(band, **options)
        nodes = sampling.sample_nodes(network, needed if count is None else count, shares, **seed)
        return draws_report(network, band, shares, nodes, needed, options).having_read(inputs.notes)
    assert count is not None
    sites = {
        name: inputs.nodes(file, network)
        for name, file in take(options, "existing", "forbidden").items()
    }
    placement = sampling.place_sensors(
        network, count, full_output=True, progress=progress, **sites, **options
    )
    return placement_report(network, placement, "readings" in options).having_read(inputs.notes)


@verb
@graph_argument
@click.option("--n-clusters", "-k", type=int, help="By default, as the spectrum suggests.")
@click.option(
    "--method", metavar="NAME", help="auto (the default), exact, compressive or published."
)
@click.option(
    "--regularization", type=float, help="The multiple of the mean degree to add to each."
)
@click.option(
    "--refine/--no-refine", default=None, help="Whether nodes finally follow their edges."
)
@click.option("--n-components", type=int, help="Eigenvectors or random signals.")
@click.option("--n-init", type=int, help="The most starts of k-means.")
@seed_option
def cluster(graph: Source, progress: bool, n_clusters: int | None = None, **options: Any) -> Report:
    """Find the communities of a graph, or the clusters of points.

    GRAPH is as for `filter`. For points with any columns, add --neighbors 10.
    """
    from .. import clustering
    from .inputs import Inputs
    from .structure_reports import cluster_report

    inputs = Inputs(options)
    network = inputs.graph(graph, point_weights="shared")
    wanted = "auto" if n_clusters is None else n_clusters
    fit = clustering.cluster(network, wanted, progress, **options)
    return cluster_report(network, fit, wanted, options).having_read(inputs.notes)


VERBS = (sensors, cluster)
