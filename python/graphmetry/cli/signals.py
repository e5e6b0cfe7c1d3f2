"""The verbs for signals on one graph."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

import click

from ..files.reading import Source
from .file_options import graph_argument
from .verb import FILE, flag, scheduler_option, seed_option, take, verb

if TYPE_CHECKING:
    from ..filters import Filter
    from ..graph import Graph
    from .report import Report

Outcome: TypeAlias = "tuple[str, dict[str, Any], Filter | None]"

_table_header = click.option(
    "--table-header", type=int, metavar="LINE", help="As --header, for the second file."
)

_RESPONSES = ("heat", "wave", "tikhonov", "green", "band", "bank")
_POLYNOMIAL = ("tol", "order", "method", "jackson")


def only(options: dict[str, Any], allowed: tuple[str, ...], job: str) -> dict[str, Any]:
    for name in options.keys() - {*allowed, "progress"}:
        raise click.UsageError(f"--{name.replace('_', '-')} does not go with {job}")
    return options


@verb
@graph_argument
@click.argument("signals", type=FILE)
@click.option("--heat", type=float, metavar="T", help="Diffuse for the time T.")
@click.option("--wave", type=float, metavar="T", help="Let a wave run for the time T.")
@click.option("--tikhonov", type=float, metavar="STRENGTH", help="Apply 1 / (1 + STRENGTH L).")
@click.option("--green", type=float, metavar="EPSILON", help="Apply 1 / (L + EPSILON).")
@click.option("--band", type=float, nargs=2, metavar="LOW HIGH", help="Keep these eigenvalues.")
@click.option(
    "--bank", type=click.Choice(["mexican_hat", "meyer", "itersine"]), help="Split into scales."
)
@click.option("--n-filters", type=int, help="In the bank.")
@click.option("--tol", type=float, help="The filter's relative error.")
@click.option("--order", type=int, help="Fix the Chebyshev polynomial's order instead.")
@click.option("--method", metavar="NAME", help="auto (the default), exact, chebyshev or solve.")
@flag("--jackson", text="Damp the polynomial's ringing.")
@click.option(
    "--denoise", type=click.Choice(["tikhonov", "total_variation", "wiener"]), help="Remove noise."
)
@click.option("--strength", type=float, help="Of the denoising; by default it is chosen.")
@flag("--interpolate", text="Only fill the missing values.")
@seed_option
@scheduler_option
@_table_header
def filter_(
    graph: Source, signals: Source, table_header: int | None = None, **options: Any
) -> Report:
    """Filter, denoise or interpolate signals on a graph.

    GRAPH is a list of edges, a matrix, GraphML, GML or a table of points. SIGNALS has a row or a
    column for each node. Without a choice of filter it is denoised with Tikhonov's penalty, which
    also fills missing values.
    """
    import numpy as np

    from .inputs import Inputs
    from .signal_reports import filter_report

    chosen = [name for name in (*_RESPONSES, "denoise", "interpolate") if name in options]
    if len(chosen) > 1:
        raise click.UsageError(f"choose one of --{chosen[0]} and --{chosen[1]}")
    scheduler = take(options, "scheduler")
    inputs = Inputs(options)
    options |= scheduler
    network, given = inputs.graph_and_table(graph, signals, table_header, nodes_in_rows=True)
    job = chosen[0] if chosen else "denoise"
    run = _apply if job in _RESPONSES else _recover
    outcome = run(network, np.asarray(given), job, options.pop(job, "tikhonov"), options)
    return filter_report(network, given, *outcome).having_read(inputs.notes)


def _apply(graph: Graph, signals: Any, job: str, value: Any, options: dict[str, Any]) -> Outcome:
    from .. import filters
    from .._options import warn_unless
    from ..filtering import run_filter

    if job == "bank":
        size = [options.pop("n_filters")] if "n_filters" in options else []
        response = getattr(filters, value)(graph, *size)
    else:
        response = filters.band(*value) if job == "band" else getattr(filters, job)(value)
    if "scheduler" in options:
        from ..remote.signals import filter_on

        address = options.pop("scheduler")
        only(options, _POLYNOMIAL, f"--{job}").pop("progress")
        return (
            f"{response!r}, on the workers",
            {"values": filter_on(address, graph, response, signals, **options)},
            response,
        )
    done = run_filter(graph, response, signals, **only(options, _POLYNOMIAL, f"--{job}"))
    warn_unless(done.converged, "the filter", "raise --tol")
    how = {
        "exact": "exactly, in the Fourier basis",
        "solve": "by solving",
        "chebyshev": f"by a Chebyshev polynomial of order {done.order}",
    }
    return f"{response!r}, {how[done.method]}", done._asdict(), response


def _recover(
    graph: Graph, signals: Any, job: str, penalty: Any, options: dict[str, Any]
) -> Outcome:
    from ..recovery import denoise, interpolate
    from ..stationary import wiener_filter

    if job == "interpolate":
        values = interpolate(graph, signals, **only(options, (), "--interpolate"))
        return "the smoothest signal through the given values", {"values": values}, None
    if penalty == "wiener":
        found = wiener_filter(
            graph, signals, **only(options, ("random_state",), "--denoise wiener")
        )
        return (
            f"Wiener's, for noise of standard deviation {found.noise_variance**0.5:.4g}",
            vars(found),
            None,
        )
    denoised = denoise(
        graph, signals, penalty, **only(options, ("strength", "random_state"), "denoising")
    )
    origin = "given" if "strength" in options else "chosen"
    return (
        f"denoising by {penalty} with the {origin} strength {denoised.strength:.4g}",
        vars(denoised),
        None,
    )


@verb
@graph_argument
@click.argument("table", type=FILE)
@click.option(
    "--value-coupling",
    type=float,
    help="How strongly neighbours depart from their levels together.",
)
@click.option("--change-coupling", type=float, help="How strongly neighbours change together.")
@seed_option
@_table_header
def impute(graph: Source, table: Source, table_header: int | None = None, **options: Any) -> Report:
    """Fill the gaps in sensor readings, with error bars.

    GRAPH is as for `filter`; a table of the sensors' places will do. TABLE has a row for each time
    and a column for each node, or the reverse, or rows (time, node, value).
    """
    from .. import recovery
    from .inputs import Inputs
    from .signal_reports import impute_report

    inputs = Inputs(options)
    network, readings = inputs.graph_and_table(graph, table, table_header, nodes_in_rows=False)
    if hasattr(readings, "index") and readings.index.name is not None:
        from ..files.signal_tables import in_even_steps

        readings = in_even_steps(readings, table, inputs.reading)
    return impute_report(
        network, readings, recovery.impute(network, readings, **options)
    ).having_read(inputs.notes)


@verb
@graph_argument
@click.option("--keep", type=FILE, help="The nodes to keep, or a mask of them.")
@click.option("--levels", type=int, help="Instead, halve the nodes so many times.")
@flag("--sparsify", text="Keep few edges; alone, it keeps all nodes.")
@click.option("--epsilon", type=float, help="The share by which sparsifying may change x' L x.")
@click.option("--n-edges", type=int, help="Sparsify to this many edges instead.")
@click.option("--max-edges", type=int, help="Refuse an exact result with more edges.")
@seed_option
def reduce(graph: Source, keep: Source | None = None, **options: Any) -> Report:
    """Make a smaller graph with the same effective resistances.

    GRAPH is as for `filter`.
    """
    import numpy as np

    from .. import reduction
    from .._signals import node_numbers
    from .inputs import Inputs
    from .signal_reports import reduce_report

    if keep is None and not options.keys() & {"levels", "sparsify"}:
        raise click.UsageError("choose --keep, --levels or --sparsify")
    inputs = Inputs(options)
    network = inputs.graph(graph)
    exact = keep is not None and "sparsify" not in options
    nodes: Any = np.arange(network.n_nodes)
    if keep is not None:
        sparse = ("epsilon", "n_edges") if "sparsify" in options else ()
        only(
            options,
            ("sparsify", "max_edges", "random_state", *sparse),
            "--keep" + " alone" * (not sparse),
        )
        listed = inputs.nodes(keep, network)
        nodes = node_numbers(network, listed, "keep")
        reduced = reduction.kron_reduce(network, listed, **options)
    elif "levels" in options:
        pyramid = reduction.Pyramid(
            network, **only(options, ("levels", "random_state"), "--levels")
        )
        reduced = pyramid.graphs[-1]
        for kept in pyramid.kept:
            nodes = nodes[kept]
    else:
        del options["sparsify"]
        reduced = reduction.sparsify(
            network, **only(options, ("epsilon", "n_edges", "random_state"), "--sparsify alone")
        )
    kept_how = "unchanged" if exact else "approximately kept"
    promise = f"The effective resistances between its nodes are {kept_how}."
    return reduce_report(network, reduced, nodes, promise).having_read(inputs.notes)


VERBS = (filter_, impute, reduce)
