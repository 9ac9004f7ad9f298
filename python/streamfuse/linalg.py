"""Linear algebra on stacks of matrices. Factorisations run in LAPACK on the host, and explain says so."""

# ruff: noqa: I001
from __future__ import annotations

from typing import Any, NamedTuple

from numpy.linalg import LinAlgError

from . import _core
from ._array import Array
from ._core import (
    cholesky, cross, det, diagonal, eigvals, eigvalsh, inv, lstsq, matrix_norm, matrix_power, matrix_rank,
    matrix_transpose, norm, outer, pinv, solve, svdvals, tensordot, trace, vecdot, vector_norm,
)  # fmt: skip
from ._missing import missing_from
from ._ufuncs import matmul

__getattr__ = missing_from("linalg")


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def eig(x: Any, /) -> EigResult:
    """Each matrix's eigenvalues and, in columns, its eigenvectors, as complex numbers."""
    return EigResult(*_core.eig(x, False))


def eigh(x: Any, /) -> EigResult:
    """Each Hermitian matrix's eigenvalues, ascending, and its eigenvectors in columns."""
    return EigResult(*_core.eig(x, True))


def qr(x: Any, /, mode: str = "reduced") -> QRResult:
    """Orthonormal columns and an upper triangle. The mode is "reduced" or "complete"."""
    return QRResult(*_core.qr(x, mode))


def slogdet(x: Any, /) -> SlogdetResult:
    """Each determinant's sign, and the logarithm of its magnitude."""
    return SlogdetResult(*_core.slogdet(x))


def svd(x: Any, /, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    """The singular value decomposition, or only the values."""
    return SVDResult(*_core.svd(x, full_matrices)) if compute_uv else svdvals(x)


__all__ = [
    "LinAlgError", "cholesky", "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh", "inv",
    "lstsq", "matmul", "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose", "norm", "outer",
    "pinv", "qr", "slogdet", "solve", "svd", "svdvals", "tensordot", "trace", "vecdot", "vector_norm",
]  # fmt: skip
