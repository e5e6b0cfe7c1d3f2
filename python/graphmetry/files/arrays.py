"""Arrays from NumPy, MATLAB and Matrix Market files."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import Any

import numpy as np

from .._arrays import check_memory, is_sparse
from .reading import Source

ARRAYS = (".npy", ".npz", ".mat", ".mtx", ".mm")


def _from_matlab(value: Any) -> Any:
    """A cell array becomes a list, and text a string."""
    if is_sparse(value) or value.dtype.kind not in "OU":
        return value
    if value.dtype.kind == "U":
        return (
            value.item() if value.size == 1 else [text.rstrip() for text in value.ravel().tolist()]
        )
    return [_from_matlab(cell) for cell in value.ravel(order="F")]


def _matlab(source: Source) -> dict[str, Any]:
    from scipy.io import matlab

    with source.path.open("rb") as file, source.read_as("a MATLAB file"):
        if matlab.matfile_version(file)[0] == 2:
            raise ValueError("it has version 7.3; save it again with the flag -v7")
        given = {
            name: value
            for name, value in matlab.loadmat(file, spmatrix=False).items()
            if not name.startswith("__")
        }
    variables = {}
    for name, value in given.items():
        fields = getattr(value.dtype, "names", None)
        if not fields:
            variables[name] = _from_matlab(value)
        for field in fields or ():
            members = _from_matlab(value[field])
            variables[f"{name}.{field}"] = members[0] if value.size == 1 else members
    return variables


def _matrix_market(source: Source) -> Any:
    from scipy.io import mminfo, mmread

    content = source.content()
    with source.read_as("Matrix Market"):
        rows, columns, entries, form, *_ = mminfo(io.BytesIO(content))
    check_memory(8 * rows * columns if form == "array" else 16 * entries, f"the matrix in {source}")
    with source.read_as("Matrix Market"):
        return mmread(io.BytesIO(content), spmatrix=False)


def open_arrays(source: Source) -> dict[str, Any]:
    """By variable: NumPy arrays, sparse matrices, and from MATLAB lists of those."""
    if source.suffix == ".mat":
        return _matlab(source)
    if source.suffix in (".mtx", ".mm"):
        return {source.stem: _matrix_market(source)}
    with source.path.open("rb") as file, source.read_as(f"a NumPy {source.suffix} file"):
        if source.suffix == ".npy":
            return {source.stem: np.lib.format.read_array(file, allow_pickle=False)}
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            if not {"format", "shape", "data"} <= set(archive.files):
                return dict(archive)
        from scipy.sparse import load_npz

        return {source.stem: load_npz(source.path)}


def choose_array(
    source: Source, variables: dict[str, Any], suits: Callable[[Any], bool], noun: str
) -> Any:
    """The variable that was asked for, or the only one that suits."""
    suitable = [
        name for name, value in variables.items() if source.part is not None or suits(value)
    ]
    return variables[source.choose(suitable or list(variables), noun)]


def is_square(value: Any) -> bool:
    shape: tuple[int, ...] = getattr(value, "shape", ())
    return len(shape) == 2 and shape[0] == shape[1] > 1


def read_array(source: Source) -> Any:
    """One dense array. MATLAB's rows and columns become flat."""
    value = choose_array(
        source, open_arrays(source), lambda v: not is_square(v) and np.ndim(v) < 3, "variable"
    )
    if is_sparse(value):
        check_memory(8 * value.shape[0] * value.shape[1], f"the matrix in {source}")
        value = value.toarray()
    value = np.asarray(value)
    return (
        value.ravel() if source.suffix != ".npy" and value.ndim == 2 and 1 in value.shape else value
    )
