"""Reading the files that verbs are given."""

from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._sample import Sample, sample_of
from ..graph import Graph
from ..neighbors import knn_graph, radius_graph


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


def _read_matrix(path: Path) -> Any:
    if path.suffix.lower() == ".npy":
        return read_array(path)
    from scipy.io import mmread

    try:
        return mmread(path, spmatrix=False)
    except ValueError as error:
        raise ValueError(f"{path} is neither a .npy nor a Matrix Market file: {error}") from None


def read_signals(path: Path) -> NDArray[Any]:
    matrix = _read_matrix(path)
    return np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray())


def take_graph(path: Path, options: dict[str, Any]) -> Graph:
    """Removes the options that describe the graph."""
    how = {name: options.pop(name) for name in ("laplacian", "latlon") if name in options}
    if "neighbors" in options:
        return knn_graph(read_signals(path), options.pop("neighbors"), **how)
    if "radius" in options:
        return radius_graph(read_signals(path), options.pop("radius"), **how)
    if "latlon" in how:
        raise ValueError("--latlon needs --neighbors or --radius")
    return Graph(_read_matrix(path), symmetrize=options.pop("symmetrize", None), **how)


def describe(sample: Sample) -> str:
    _, nodes, _, layers = sample.edges[0].shape
    extras = [f"{layers} layers"] if layers > 1 else []
    if sample.node_attributes:
        extras.append(f"{sample.node_attributes[0].shape[2]} node attributes")
    if sample.roles:
        extras.append("roles")
    return ", ".join([f"{len(sample)} of {nodes} nodes", *extras])
