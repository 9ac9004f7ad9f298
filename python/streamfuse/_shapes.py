"""Rearranging and joining, and NumPy's names for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._array import Array
from ._creation import asarray
from ._ufuncs import deliver


def shape(x: Any) -> tuple[int, ...]:
    """The extent of each axis."""
    return x.shape if isinstance(x, Array) else np.shape(x)


def ndim(x: Any) -> int:
    """The number of axes."""
    return len(shape(x))


def size(x: Any, axis: int | None = None) -> int:
    """The number of elements, or the extent of an axis."""
    return int(np.prod(shape(x))) if axis is None else shape(x)[axis]


def reshape(x: Any, /, shape: Any, order: str = "C", *, copy: bool | None = None) -> Array:
    """The elements in another shape; a view if it can be. The order is "C" or "F"."""
    if order == "F":
        return _core.reshape(asarray(x).T, np.atleast_1d(shape)[::-1].tolist(), copy=copy).T
    if order != "C":
        raise ValueError(
            f"reshape: the order is 'C' or 'F', not {order!r}: the order in memory is not visible"
        )
    return _core.reshape(x, shape, copy=copy)


def ravel(x: Any, order: str = "C") -> Array:
    """The elements in one dimension; a view if it can be."""
    return reshape(x, -1, order)


def copy(x: Any, order: str | None = None) -> Array:
    """New elements."""
    return _core.copy(x)


def copyto(target: Any, source: Any, where: Any = True) -> None:
    """Writes the source, broadcast, to the target."""
    deliver(source if where is True else _core.where(where, source, target), target)


def swapaxes(x: Any, axis1: int, axis2: int) -> Array:
    """A view with two axes exchanged."""
    order = list(range(ndim(x)))
    order[axis1], order[axis2] = order[axis2], order[axis1]
    return _core.permute_dims(x, order)


def flipud(x: Any) -> Array:
    """A view with the first axis reversed."""
    return _core.flip(x, 0)


def fliplr(x: Any) -> Array:
    """A view with the second axis reversed."""
    return _core.flip(x, 1)


def diagonal(x: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A view of the diagonal over two axes, as the last axis."""
    return _core.diagonal(_core.moveaxis(x, (axis1, axis2), (-2, -1)), offset)


def trace(x: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None) -> Array:
    """The sum of the diagonal over two axes."""
    return _core.sum(diagonal(x, offset, axis1, axis2), -1, False, dtype)


def broadcast_arrays(*arrays: Any) -> tuple[Array, ...]:
    """Read-only views that have one shape."""
    return _core.broadcast_arrays(arrays)


def broadcast_shapes(*shapes: Any) -> tuple[int, ...]:
    """The shape that they all broadcast to."""
    return _core.broadcast_shapes(shapes)


def atleast_1d(x: Any) -> Array:
    """A view with one dimension or more."""
    return asarray(x) if ndim(x) else asarray(x)[None]


def atleast_2d(x: Any) -> Array:
    """A view with two dimensions or more."""
    return asarray(x) if ndim(x) > 1 else atleast_1d(x)[None]


def concatenate(arrays: Sequence[Any], /, axis: int | None = 0, out: Any = None, *, dtype: Any = None) -> Any:
    """The arrays joined along an axis."""
    return deliver(asarray(_core.concat(list(arrays), axis), dtype), out)


def vstack(arrays: Sequence[Any]) -> Array:
    """The arrays joined as rows."""
    return _core.concat([atleast_2d(each) for each in arrays], 0)


def hstack(arrays: Sequence[Any]) -> Array:
    """The arrays joined along the second axis, or the only one."""
    pieces = [atleast_1d(each) for each in arrays]
    return _core.concat(pieces, int(bool(pieces) and pieces[0].ndim > 1))


def column_stack(arrays: Sequence[Any]) -> Array:
    """The arrays joined as columns."""
    return _core.concat([each if ndim(each) > 1 else atleast_2d(each).T for each in arrays], 1)


def append(x: Any, values: Any, axis: int | None = None) -> Array:
    """A copy with the values at the end."""
    return _core.concat([asarray(x), asarray(values)], axis)


def array_split(x: Any, sections: Any, axis: int = 0) -> list[Array]:
    """Views of that many nearly equal parts, or of the parts between those indices."""
    rows = _core.moveaxis(x, axis, 0)
    if ndim(sections) == 0:
        each, longer = divmod(len(rows), int(sections))
        sections = [part * each + min(part, longer) for part in range(1, int(sections))]
    cuts = [None, *map(int, sections), None]
    return [_core.moveaxis(rows[cuts[part] : cuts[part + 1]], 0, axis) for part in range(len(cuts) - 1)]


def split(x: Any, sections: Any, axis: int = 0) -> list[Array]:
    """Views of that many equal parts, or of the parts between those indices."""
    if ndim(sections) == 0 and shape(x)[axis] % int(sections) != 0:
        raise ValueError(
            f"split: {shape(x)[axis]} elements do not make {sections} equal parts; use array_split"
        )
    return array_split(x, sections, axis)


def pad(x: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Array:
    """A copy with more elements at the edges. The modes are constant, edge, wrap, reflect and symmetric."""
    if ndim(constant_values) > 0:
        raise ValueError("pad: it takes one constant for all the edges")
    return _core.pad(x, np.broadcast_to(pad_width, (ndim(x), 2)).tolist(), mode, constant_values)


def flatnonzero(x: Any) -> Array:
    """The row-major positions of the elements that are not zero."""
    return _core.nonzero(ravel(x))[0]


def argwhere(x: Any) -> Array:
    """A row of indices for each element that is not zero."""
    return _core.stack(_core.nonzero(x), 1)


def unravel_index(indices: Any, shape: Sequence[int]) -> tuple[Array, ...]:
    """Row-major positions as an index for each axis."""
    places = asarray(indices)
    if places.size > 0 and (int(places.min()) < 0 or int(places.max()) >= np.prod(shape)):
        raise ValueError(f"unravel_index: a position is outside the shape {tuple(shape)}")
    return tuple(places // int(np.prod(shape[axis + 1 :])) % extent for axis, extent in enumerate(shape))


def einsum(
    subscripts: str, /, *operands: Any, out: Any = None, optimize: Any = True, dtype: Any = None
) -> Any:
    """Einstein's summation. It always chooses its own order."""
    return deliver(_core.einsum(subscripts, [asarray(each, dtype) for each in operands]), out)
