"""Choosing among the covariates that come with a population."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from ..files import headings
from ..files.reading import folded, listed
from .verb import FILE, together

if TYPE_CHECKING:
    from ..population import Population

covariates_option = click.option(
    "--covariates",
    type=FILE,
    help="A table or array with a row for each graph. Text is categorical.",
)
covariate_options = together(
    covariates_option,
    click.option(
        "--use", multiple=True, metavar="COLUMN", help="A covariate to use. May be repeated."
    ),
    click.option(
        "--categorical",
        multiple=True,
        metavar="COLUMN",
        help="Treat these numbers as categories. May be repeated.",
    ),
)


def _all(population: Population) -> dict[str, Any]:
    if not population._covariates:
        raise click.UsageError("the graphs come without covariates; give a table with --covariates")
    return population._covariates


def _named(wanted: str, names: list[str], option: str) -> str:
    matching = [name for name in names if name == wanted] or [
        name for name in names if folded(name) == folded(wanted)
    ]
    if not matching and wanted.isdecimal() and int(wanted) < len(names):
        return names[int(wanted)]
    if len(matching) != 1:
        raise ValueError(f"{option} names {wanted!r}, but the covariates are {listed(names)}")
    return matching[0]


def named_columns(population: Population, wanted: Sequence[str], option: str) -> dict[str, Any]:
    """They must have a value for every graph."""
    columns = _all(population) if wanted else {}
    chosen = {name: columns[name] for name in (_named(w, list(columns), option) for w in wanted)}
    graphs = population.names or range(len(population))
    for name, values in chosen.items():
        if lacking := [g for g, v in zip(graphs, values, strict=True) if v is None or v != v]:
            raise ValueError(
                f"covariate {name!r} is missing for graph {listed(lacking)}; fill it in, or choose "
                f"others with {option}"
            )
    return chosen


def named_column(population: Population, wanted: str | None, option: str) -> Any:
    return next(iter(named_columns(population, [wanted] if wanted else [], option).values()), None)


def class_column(population: Population, wanted: str | None, notes: list[str]) -> list[Any]:
    """None where a graph has no class. Without a name it is the only covariate, or a usual one."""
    from .._labels import plain_list

    columns = _all(population)
    usual = [name for name in columns if folded(name) in headings.CLASS or len(columns) == 1]
    if wanted is None and len(usual) != 1:
        raise click.UsageError(f"choose the classes with --label, from {listed(columns)}")
    name = usual[0] if wanted is None else _named(wanted, list(columns), "--label")
    notes.append(f"classes: {name!r}")
    return [None if value != value else value for value in plain_list(columns[name], name)]


def chosen_covariates(
    population: Population, use: Sequence[str], notes: list[str], but: Sequence[str] = ()
) -> dict[str, Any]:
    """Those named, or else all that could serve but the ones with another use."""
    columns, wanted = _all(population), list(use)
    taken = [_named(name, list(columns), "an option") for name in but]
    for name, values in columns.items() if not use else ():
        if name in taken:
            continue
        if isinstance(values, list) and len(set(values)) in (1, len(values)) and len(columns) > 1:
            notes.append(
                f"{name!r} is no covariate, since its text is the same for all graphs, or "
                "different for each"
            )
        else:
            wanted.append(name)
    chosen = named_columns(population, wanted, "--use")
    notes.append(
        f"covariates: {listed(chosen)}" + " (see the option use)" * (len(chosen) > 1 and not use)
    )
    return chosen


def categories_among(covariates: dict[str, Any], categorical: Sequence[str]) -> list[str]:
    forced = [_named(name, list(covariates), "--categorical") for name in categorical]
    return [name for name, v in covariates.items() if name in forced or isinstance(v, list)]
