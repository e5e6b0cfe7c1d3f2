"""The `graphmetry` command. Verbs import their libraries when they run, so help is instant."""

import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from . import classify, demo, inference, matching, population, predict, signals, structure


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="graphmetry")
def graphmetry() -> None:
    """Statistics for populations of graphs, and for signals on a graph."""


for module in (demo, population, inference, predict, matching, signals, structure, classify):
    for verb in module.VERBS:
        graphmetry.add_command(verb)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"graphmetry: error: {' '.join(message.split())}", err=True)
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        graphmetry.main(arguments, prog_name="graphmetry", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("interrupted", 130)
    except MemoryError as error:
        _fail(f"out of memory: {error}", 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except ValueError as error:
        _fail(str(error), 1)
