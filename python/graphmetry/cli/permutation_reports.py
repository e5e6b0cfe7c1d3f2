"""The report of a permutation test."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .. import _core
from .._options import fill
from ..files.reading import counted, listed
from ..population import Population
from ..significance import PermutationTest
from .inputs import describe, describe_labelling
from .report import Files, Picture, Report, long_form
from .slots import Slots, add_alignment, settings_of

_SHOWN = 5
_GROUPS_SHOWN = 12
_DRAWN = 4


def permutation_report(
    population: Population,
    result: PermutationTest,
    tested: dict[str, Any],
    nuisance: list[str],
    blocks: str | None,
    alpha: float,
    options: dict[str, Any],
) -> Report:
    subject = listed(tested)
    if result.groups:
        terms = [next(iter(tested)) + term.removeprefix("group") for term in result.terms]
        result = replace(result, terms=terms)
    slots, labelled = Slots.of(population, result), options.get("matcher") == "identity"
    edges = result._edge_columns(alpha)
    columns = dict(edges)
    count = len(columns["pvalue"])
    clearest = ", ".join(
        f"({s}, {t})" for s, t in zip(columns["source"][:_SHOWN], columns["target"], strict=False)
    )
    conditions = f", adjusted for {listed(nuisance)}" * bool(
        nuisance
    ) + f", within each {blocks}" * bool(blocks)
    how = (
        f"exact, from all {result.n_permutations + 1:,} arrangements"
        if result.exact
        else f"from {result.n_permutations:,} random rearrangements"
    )
    explained = (
        "the graphs do not vary" if np.isnan(result.r2) else f"{result.r2:.1%} of the variation"
    )
    summary = {
        "Graphs": describe(population),
        **describe_labelling([population], options.get("matcher")),
        "Tested": (f"{len(result.groups)} groups of {subject}" if result.groups else subject)
        + conditions,
        "P-value": f"{result.pvalue:.4g} ({how})",
        "Statistic": f"{result.statistic:.6g}, a sum of squares; {explained}",
        "Edges": f"{count:,} with a corrected p-value of at most {alpha:g}"
        + f"; clearest are {clearest}" * bool(count),
    }

    sizes = Counter(next(iter(tested.values()))) if result.groups else Counter()
    if result.groups:
        summary["Groups"] = ", ".join(
            f"{group} ({sizes[group]:,})" for group in result.groups[:_GROUPS_SHOWN]
        ) + ", …" * (len(sizes) > _GROUPS_SHOWN)
    lone = [group for group in result.groups or () if sizes[group] == 1]

    def files() -> Files:
        made = Files(model=result)
        made.tables["significant_edges"] = edges
        made.tables["edge_pvalues"] = [
            *long_form(result.edge_pvalues, *slots.edge_axes(), value="pvalue"),
            ("r2", result.edge_r2.ravel()),
        ]
        made.tables["effects"] = long_form(
            result.effects, ("term", result.terms), *slots.edge_axes()
        )
        if result.node_pvalues is not None and result.node_effects is not None:
            made.tables["node_pvalues"] = long_form(
                result.node_pvalues, *slots.node_axes(), value="pvalue"
            )
            made.tables["node_effects"] = long_form(
                result.node_effects, ("term", result.terms), *slots.node_axes()
            )
        made.arrays = {"edge_pvalues": result.edge_pvalues, "effects": result.effects}
        claim = (
            f"differ between the groups of {subject}" if result.groups else f"depend on {subject}"
        )
        made.findings.append(
            f"The graphs {claim}{conditions}: p = {result.pvalue:.4g}. That explains {explained}."
            if result.pvalue <= alpha
            else f"The test finds no evidence that the graphs {claim}{conditions}: p = "
            f"{result.pvalue:.4g}. That does not show that there is no effect."
        )
        if result.pvalue * (result.n_permutations + 1) < 1.5:
            made.findings.append(
                "No rearrangement was as extreme, so this is the least p-value that "
                f"{result.n_permutations:,} of them can give."
            )
        made.findings.append(
            f"{counted(count, 'edge')} stood out after the correction for testing all of them"
            + (f"; clearest are {clearest}." if count else ".")
        )
        if not labelled:
            made.findings.append(
                "Nodes were not taken to correspond. They were matched to numbered slots without "
                f"regard to {subject}, "
                f"so the overall p-value is {'approximately ' * bool(nuisance)}valid. Those of "
                "single edges describe slots, and are "
                "guaranteed only if there is no effect at all."
            )
        if count:
            made.pictures.append(
                Picture(
                    "The edges that stand out. An effect is blue where weights rise, and red where "
                    "they fall.",
                    lambda plot, axes: plot.significant_edges(
                        result, slots.places, alpha=alpha, ax=axes[0]
                    ),
                    size=(6, 5),
                )
            )
        if result.groups and result.group_means is not None:
            made.arrays["group_means"] = result.group_means
            made.tables["group_means"] = long_form(
                result.group_means, ("group", result.groups), *slots.edge_axes()
            )
            made.pictures += slots.row(
                "The mean of each group, at one scale.", result.group_means[:_DRAWN], result.groups
            )
        made.pictures += map(
            partial(slots.picture, like=result.mean),
            [
                f"The effect of {term} on all edges, whether it stands out or not."
                for term in result.terms[:_DRAWN]
            ],
            result.effects,
        )
        add_alignment(made, result, slots, next(iter(tested.values())) if result.groups else None)
        return made

    settings = fill(_core.PermutationTestOptions(), **options)
    return Report(
        f"Test of {subject}",
        summary,
        vars(result),
        files,
        settings=settings_of(settings),
        warnings=[f"only one graph is in the group {listed(lone)}; is that misspelt?"] * bool(lone),
    )
