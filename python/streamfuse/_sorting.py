"""Sorting, searching and sets, with the arguments of both NumPy and the Array API."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _core
from ._array import Array
from ._creation import asarray
from ._streams import is_right


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def sort(
    x: Any,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """The elements in order, with NaNs last. Every kind is stable."""
    return _core.sort(x, axis, descending)


def argsort(
    x: Any,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """The positions that would sort the elements. Every kind is stable."""
    return _core.argsort(x, axis, descending)


def lexsort(keys: Sequence[Any], axis: int = -1) -> Array:
    """Positions by the last key, then by the one before where that ties."""
    return _core.argsort_by(list(keys)[::-1], None, axis)


def partition(x: Any, kth: Any, axis: int | None = -1) -> Array:
    """A full sort, which is partitioned at every kth. nth_element and top_k do less work."""
    return sort(x, axis)


def argpartition(x: Any, kth: Any, axis: int | None = -1) -> Array:
    """A full argsort, which is partitioned at every kth. top_k does less work."""
    return argsort(x, axis)


def searchsorted(x1: Any, x2: Any, /, side: str = "left", sorter: Any = None) -> Array:
    """The place of each of x2 in the ascending elements of x1."""
    return _core.searchsorted(x1 if sorter is None else _core.take(x1, sorter), x2, is_right(side))


def digitize(x: Any, bins: Any, right: bool = False) -> Array:
    """The bin of each element, among edges that rise."""
    if not _core.is_sorted(bins):
        raise ValueError("digitize: the edges must rise")
    return _core.searchsorted(bins, x, not right)


def isin(x1: Any, x2: Any, /, assume_unique: bool = False, invert: bool = False) -> Array:
    """Whether each element of x1 equals one of x2."""
    found = _core.isin(x1, x2)
    return ~found if invert else found


def unique_all(x: Any, /) -> UniqueAllResult:
    """Each value once, ascending, with its first position, each element's value, and the counts."""
    return UniqueAllResult(*_core.unique_all(x))


def unique_counts(x: Any, /) -> UniqueCountsResult:
    """Each value once, ascending, and how often it occurs."""
    return UniqueCountsResult(*_core.unique_counts(x))


def unique_inverse(x: Any, /) -> UniqueInverseResult:
    """Each value once, ascending, and each element's place among them."""
    return UniqueInverseResult(*_core.unique_inverse(x))


def unique(
    x: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
) -> Any:
    """NumPy's: as unique_all, but NaNs count as one value."""
    x = asarray(x)
    first = inverse = counts = x
    if return_index or return_inverse:
        values, first, inverse, counts = _core.unique_all(x)
    elif return_counts:
        values, counts = _core.unique_counts(x)
    else:
        values = _core.unique_values(x)
    if (
        equal_nan
        and x.dtype.kind in "fc"
        and (nans := int(_core.count_nonzero(_core.isnan(values), None, False))) > 1
    ):
        last = values.size - nans
        values = values[: last + 1]
        first = first[: last + 1] if return_index else first
        inverse = _core.minimum(inverse, last) if return_inverse else inverse
        counts = _core.concat([counts[:last], [nans]]) if return_counts else counts
    extras = [
        each
        for each, wanted in ((first, return_index), (inverse, return_inverse), (counts, return_counts))
        if wanted
    ]
    return (values, *extras) if extras else values


def histogram(
    x: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[Array, Array]:
    """Counts in equal bins, or between given edges, and the edges."""
    counts, edges = _core.histogram(
        x, bins, None if range is None else (float(range[0]), float(range[1])), weights
    )
    return (counts / _core.diff(edges) / counts.sum() if density else counts), edges
