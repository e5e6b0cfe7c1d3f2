"""Which node took which slot."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._fits import Aligned
from ._labels import encode_labels

__all__ = ["RoleTable", "role_table"]


@dataclass(repr=False)
class RoleTable:
    """The result of `role_table`."""

    counts: pd.DataFrame
    """Rows of node, group, slot, count, and the share of the group's graphs with that node."""
    usual: pd.DataFrame
    """Nodes by groups: the slot taken most often."""
    change: pd.Series
    """For each node, largest first: how far its shares differ between the groups. It is 0 if they
    agree, and 1/2 for two equal groups with a slot each."""

    def __repr__(self) -> str:
        return f"<RoleTable of {len(self.usual)} nodes in {self.usual.shape[1]} groups>"


def role_table(model: Any, by: Any = None) -> RoleTable:
    """How often each node took each slot of a fitted model, a test or a bootstrap.

    Nodes that share their slots play interchangeable roles. A node is known by its name, or else
    by its number in each graph. `by` has a group or a period for each graph.
    """
    fit = model._fit() if hasattr(model, "_fit") else model
    if not isinstance(fit, Aligned):
        raise ValueError(f"a {type(model).__name__} has no alignment of its graphs")
    count = len(fit.permutations)
    codes, groups = encode_labels(
        ["all"] * count if by is None else by, fit.graph_names, count, "groups"
    )
    present = fit.permutations < fit.sizes[:, None]
    seated = fit.permutations if fit.node_names is None else fit.node_names
    number: dict[Hashable, int] = {}
    # In the order of each graph's own nodes; that of the slots would be arbitrary.
    for row, order in zip(seated, np.argsort(fit.permutations), strict=True):
        for name in row[order].tolist():
            if name is not None:
                number.setdefault(name, len(number))
    nodes = np.full(present.shape, -1, dtype=np.int32)
    nodes[present] = [number.get(name, -1) for name in seated[present].tolist()]

    table = _core.role_table(nodes, codes)
    node_index = pd.Index(list(number)[: len(table.change)], name="node", tupleize_cols=False)
    group_index = pd.Index(groups, name="group", tupleize_cols=False)
    counts = pd.DataFrame(
        {
            "node": node_index[table.nodes],
            "group": group_index[table.groups],
            "slot": table.slots,
            "count": table.counts,
            "share": table.shares,
        }
    )
    usual = counts.drop_duplicates(["node", "group"]).pivot(
        index="node", columns="group", values="slot"
    )
    return RoleTable(
        counts,
        usual.reindex(index=node_index, columns=group_index).astype("Int64"),
        pd.Series(table.change, node_index, name="change").sort_values(
            ascending=False, kind="stable"
        ),
    )
