"""The array type. Its operators and indexing are in C++; these are its methods."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self

import numpy as np

import streamfuse as sf

from . import _core, _foreign

Axes = int | Sequence[int] | None
API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


def _method(name: str) -> Callable[..., Array]:
    def method(self: Array, *args: Any, **kwargs: Any) -> Any:
        return getattr(sf, name)(self, *args, **kwargs)

    method.__name__ = name
    method.__doc__ = f"The same as streamfuse.{name}(self, ...)."
    return method


def _unpacked(arguments: tuple[Any, ...]) -> Any:
    """NumPy's methods take a tuple, or its items."""
    return arguments[0] if len(arguments) == 1 else arguments


class Array(_core.ArrayBase):
    """N-dimensional elements on a device. Operations are recorded, and run fused when a result is read."""

    __slots__ = ()
    __module__ = "streamfuse"
    __array_priority__ = 1.0

    if TYPE_CHECKING:
        shape: tuple[int, ...]
        dtype: np.dtype[Any]
        size: int
        ndim: int
        device: str

        def __getitem__(self, key: Any, /) -> Array: ...
        def __neg__(self) -> Array: ...
        def __add__(self, other: Any, modulus: None = None, /) -> Array: ...
        def __eq__(self, other: Any, /) -> Array: ...  # type: ignore[override]
        def item(self) -> Any: ...

        __pos__ = __abs__ = __invert__ = __neg__
        __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __add__
        __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __pow__ = __rpow__ = __matmul__ = __rmatmul__ = (
            __add__
        )
        __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = __lshift__ = __rshift__ = __add__
        __lt__ = __le__ = __gt__ = __ge__ = __add__

    all, any, argmax, argmin = _method("all"), _method("any"), _method("argmax"), _method("argmin")
    sum, prod, min, max = _method("sum"), _method("prod"), _method("min"), _method("max")
    mean, std, var, dot = _method("mean"), _method("std"), _method("var"), _method("dot")
    cumsum, cumprod, clip, round = _method("cumsum"), _method("cumprod"), _method("clip"), _method("round")
    argsort, searchsorted, take = _method("argsort"), _method("searchsorted"), _method("take")
    conj, conjugate, repeat = _method("conj"), _method("conj"), _method("repeat")
    ravel, squeeze, swapaxes = _method("ravel"), _method("squeeze"), _method("swapaxes")
    astype, diagonal, trace = _method("astype"), _method("diagonal"), _method("trace")

    @property
    def T(self) -> Array:
        """A view with the axes reversed."""
        return _core.permute_dims(self)

    @property
    def mT(self) -> Array:
        """A view with the last two axes exchanged."""
        return _core.matrix_transpose(self)

    @property
    def real(self) -> Array:
        """The real parts, as a view."""
        return _core.real(self)

    @real.setter
    def real(self, value: Any) -> None:
        _core.real(self)[...] = value

    @property
    def imag(self) -> Array:
        """The imaginary parts, as a view."""
        return _core.imag(self)

    @imag.setter
    def imag(self, value: Any) -> None:
        _core.imag(self)[...] = value

    @property
    def itemsize(self) -> int:
        """The bytes in an element."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes in all the elements."""
        return self.size * self.itemsize

    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> Array:
        """The elements in another shape; a view if it can be."""
        return sf.reshape(self, _unpacked(shape), order, copy=copy)

    def transpose(self, *axes: Any) -> Array:
        """A view with the axes in another order; by default, reversed."""
        return _core.permute_dims(self, _unpacked(axes) if axes else None)

    def copy(self, order: str = "C") -> Array:
        """New elements. Their order in memory is not the caller's concern."""
        return _core.copy(self)

    def flatten(self, order: str = "C") -> Array:
        """New elements, in one dimension."""
        return sf.ravel(self, order).copy()

    def nonzero(self) -> tuple[Array, ...]:
        """For each axis, the indices of the elements that are not zero."""
        return _core.nonzero(self)

    def fill(self, value: Any) -> None:
        """Writes the value to every element."""
        self[...] = value

    def sort(self, axis: int = -1, kind: str | None = None) -> None:
        """Sorts in place. Every kind is stable."""
        self[...] = sf.sort(self, axis)

    def tolist(self) -> Any:
        """The elements as nested lists of Python numbers."""
        return np.asarray(self).tolist()

    def to_device(self, device: str, /, *, stream: None = None) -> Array:
        """The same elements on another device. "auto" brings them to host memory."""
        if stream is not None:
            raise ValueError("to_device: streamfuse orders its own copies, so the stream must be None")
        return _core.to_device(self, device)

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool(sf.any(self == value))

    def __complex__(self) -> complex:
        return complex(self.item())

    def __round__(self, digits: int | None = None) -> Any:
        return round(self.item(), digits)

    def __trunc__(self) -> int:
        return int(self)

    def __divmod__(self, other: Any) -> tuple[Array, Array]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Array, Array]:
        return other // self, other % self

    def __str__(self) -> str:
        return _core.to_string(self)

    def __repr__(self) -> str:
        where = "" if self.device == "auto" else f", device={self.device!r}"
        elements = str(self).replace("\n", "\n      ")
        return f"Array({elements}, dtype={self.dtype}{where})"

    def __format__(self, specification: str) -> str:
        return format(self.item() if specification and self.ndim == 0 else str(self), specification)

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def __reduce__(self) -> tuple[Callable[..., Array], tuple[Any, ...]]:
        return _foreign.unpickle, (np.asarray(self), self.device)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"streamfuse follows the Array API up to {API_VERSIONS[-1]}, not {api_version}")
        return sf

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        if dtype is None and copy is None:
            return _core.copy_to_numpy(self)  # type: ignore[return-value]
        return _foreign.to_numpy(self, dtype, copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
        return _foreign.call_ufunc(ufunc, method, inputs, kwargs)

    def __array_function__(self, function: Callable[..., Any], types: Any, args: Any, kwargs: Any) -> Any:
        return _foreign.call_function(function, types, args, kwargs)

    def __dlpack__(
        self,
        /,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return _foreign.to_dlpack(self, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _core.dlpack_device(self.device)

    def __class_getitem__(cls, parameters: object) -> type[Self]:
        return cls


_core.set_array_type(Array)
