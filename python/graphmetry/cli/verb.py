"""What all verbs share: their common options, and what happens to their results."""

from __future__ import annotations

import functools
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..files.reading import Source

if TYPE_CHECKING:
    from .report import Files, Report

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class _File(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "file"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Source:
        source = Source.of(value)
        click.Path(exists=True).convert(source.path, param, ctx)
        return source


FILE = _File()


def together(*decorators: Decorator) -> Decorator:
    return lambda function: functools.reduce(lambda f, d: d(f), reversed(decorators), function)


def flag(*names: str, text: str) -> Decorator:
    return click.option(*names, is_flag=True, default=None, help=text)


def take(options: dict[str, Any], *names: str) -> dict[str, Any]:
    """Removes and returns those of the options that were given."""
    return {name: options.pop(name) for name in names if name in options}


# An option that is not given is not passed on, so the defaults stay those of the library.
seed_option = click.option("--random-state", "--seed", type=int, help="Seed of all random choices.")
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on the Dask cluster of this scheduler."
)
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


def _show(report: Report, as_json: bool) -> None:
    from .output import to_json

    for warning in report.warnings:
        click.echo(f"graphmetry: warning: {warning}", err=True)
    if as_json:
        for note in report.notes:
            click.echo(f"graphmetry: read: {note}", err=True)
        click.echo(to_json(report.values))
        return
    lines = [("Read" if k == 0 else "", note) for k, note in enumerate(report.notes)] + list(
        report.summary.items()
    )
    width = max(len(heading) for heading, _ in lines)
    for heading, text in lines:
        # A name from a file must not steer the terminal, nor fail in one that lacks its letters.
        line = "".join(
            letter if letter.isprintable() else " " for letter in f"{heading:<{width}}  {text}"
        )
        encoding = sys.stdout.encoding or "utf-8"
        click.echo(line.encode(encoding, "backslashreplace").decode(encoding))


def _keep_transforms(given: dict[str, Any], files: Files) -> None:
    from .file_options import TRANSFORMS

    if hasattr(files.model, "_fit") and (kept := take(dict(given), *TRANSFORMS)):
        files.model.reading_ = kept


def verb(function: Callable[..., Report]) -> click.Command:
    """Make a command of a function that takes the given options and `progress`."""

    @functools.wraps(function)
    def run(
        as_json: bool,
        out: Path | None,
        formats: tuple[str, ...],
        threads: int | None,
        **options: Any,
    ) -> None:
        from .. import _core
        from .output import check_folder, write

        given = {name: value for name, value in options.items() if value not in (None, ())}
        values = [
            v for value in given.values() for v in (value if isinstance(value, tuple) else [value])
        ]
        inputs = [value.path for value in values if isinstance(value, Source)]
        if threads is not None:
            _core.set_num_threads(threads)
        if out is not None:
            check_folder(out, inputs)
        elif formats:
            raise click.UsageError("--format needs --out")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            report = function(progress=sys.stderr.isatty(), **given)
        report.warnings += dict.fromkeys(str(warning.message) for warning in caught)
        if out is not None:
            report.settings = {
                name: value for name, value in given.items() if name not in report.settings
            } | report.settings
            report.extend_files(functools.partial(_keep_transforms, given))
            written = write(report, out, formats, inputs)
            report.summary["Written"] = f"{', '.join(written)} in {click.format_filename(out)}"
        _show(report, as_json)

    command = click.command(function.__name__.rstrip("_"))(run)
    command.params += [
        click.Option(
            ["--threads"], type=click.IntRange(0, 1 << 20), metavar="N", help="Limit the threads."
        ),
        click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object instead."),
        click.Option(
            ["--out"],
            type=click.Path(file_okay=False, path_type=Path),
            help="Write tables, the model and report.html to this folder.",
        ),
        click.Option(
            ["--format", "formats"],
            type=click.Choice(["csv", "xlsx", "parquet", "mat"], case_sensitive=False),
            multiple=True,
            help="Of the tables, instead of csv; mat adds result.mat. May be repeated.",
        ),
    ]
    return command
