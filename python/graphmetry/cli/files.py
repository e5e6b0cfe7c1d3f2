"""Reading the files that verbs are given."""

from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._sample import Sample, sample_of


def read_array(path: Path) -> NDArray[Any]:
    with path.open("rb") as file:
        try:
            return np.lib.format.read_array(file, allow_pickle=False)
        except (ValueError, SyntaxError, TokenError) as error:
            raise ValueError(f"{path} cannot be read as a NumPy .npy array: {error}") from None


def read_optional(path: Path | None) -> NDArray[Any] | None:
    return None if path is None else read_array(path)


def read_graphs(path: Path, node_attributes: Path | None, roles: Path | None) -> Sample:
    return sample_of(
        read_array(path), node_attributes=read_optional(node_attributes), roles=read_optional(roles)
    )


def describe(sample: Sample) -> str:
    _, nodes, _, layers = sample.edges[0].shape
    extras = [f"{layers} layers"] if layers > 1 else []
    if sample.node_attributes:
        extras.append(f"{sample.node_attributes[0].shape[2]} node attributes")
    if sample.roles:
        extras.append("roles")
    return ", ".join([f"{len(sample)} of {nodes} nodes", *extras])
