"""What all verbs share: their common options, and what happens to their results."""

from __future__ import annotations

import functools
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from .output import Report

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def together(*decorators: Decorator) -> Decorator:
    return lambda function: functools.reduce(lambda f, d: d(f), reversed(decorators), function)


# An option that is not given is not passed on, so the defaults stay those of the library.
seed_option = click.option("--random-state", "--seed", type=int, help="Seed of all random choices.")
match_options = together(
    click.option(
        "--matcher",
        metavar="NAME",
        help="auto (the default), exact, faq, graduated, or identity if the nodes correspond.",
    ),
    click.option("--effort", type=float, help="Multiplies the work spent on matching."),
    click.option("--node-weight", type=float, help="Weight of node attributes against edges."),
    click.option("--pad-to", type=int, help="Pad the graphs with null nodes to this size."),
    seed_option,
)
graphs_argument = together(
    click.argument("graphs", type=FILE),
    click.option("--node-attributes", type=FILE, help="Array (k, n) or (k, n, c)."),
    click.option("--roles", type=FILE, help="Labels (n,) or (k, n); only equal roles are matched."),
)


def verb(function: Callable[..., Report]) -> click.Command:
    """Make a command of a function that takes the given options and `progress`."""

    @functools.wraps(function)
    def run(as_json: bool, out: Path | None, threads: int | None, **options: Any) -> None:
        from .. import _core
        from .output import check_folder, to_json, write

        if threads is not None:
            _core.set_num_threads(threads)
        if out is not None:
            check_folder(out)
        given = {
            name: value
            for name, value in options.items()
            if value not in (None, ()) and value is not False
        }
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            report = function(progress=sys.stderr.isatty(), **given)
        report.warnings += [str(warning.message) for warning in caught]
        for warning in report.warnings:
            click.echo(f"graphmetry: warning: {warning}", err=True)
        if out is not None:
            values = [
                v
                for value in given.values()
                for v in (value if isinstance(value, tuple) else [value])
            ]
            written = write(report, out, inputs=[v for v in values if isinstance(v, Path)])
            report.summary["Written"] = f"{', '.join(written)} in {click.format_filename(out)}"
        if as_json:
            click.echo(to_json(report.values))
            return
        width = max(map(len, report.summary))
        for heading, text in report.summary.items():
            click.echo(f"{heading:<{width}}  {text}")

    command = click.command(function.__name__.rstrip("_"))(run)
    command.params += [
        click.Option(
            ["--threads"], type=click.IntRange(0, 1 << 20), metavar="N", help="Limit the threads."
        ),
        click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object instead."),
        click.Option(
            ["--out"],
            type=click.Path(file_okay=False, path_type=Path),
            help="Write the result tables to this folder.",
        ),
    ]
    return command
