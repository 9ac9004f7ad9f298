"""Questions about types, and the standard's inspection namespace. The dtypes are NumPy's."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._array import Array
from ._tracing import Var

STANDARD_TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128"


class FloatInfo(NamedTuple):
    """A floating type's limits, as Python numbers."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    tiny: float
    dtype: np.dtype[Any]


def _dtype_of(value: Any) -> Any:
    return value.dtype if isinstance(value, Array | Var) else value


def finfo(type: Any, /) -> FloatInfo:
    """The limits of a floating type, or of an array's."""
    info = np.finfo(_dtype_of(type))
    tiny = float(info.smallest_normal)
    return FloatInfo(info.bits, float(info.eps), float(info.max), float(info.min), tiny, tiny, info.dtype)


def iinfo(type: Any, /) -> np.iinfo[Any]:
    """The limits of an integer type, or of an array's."""
    return np.iinfo(_dtype_of(type))


def can_cast(from_: Any, to: Any, /, casting: Any = "safe") -> bool:
    """Whether promotion would turn the first type into the second."""
    return np.can_cast(_dtype_of(from_), to, casting)


def result_type(*arrays_and_dtypes: Any) -> np.dtype[Any]:
    """The type that they promote to. A Python number counts only by its kind."""
    return np.result_type(*map(_dtype_of, arrays_and_dtypes))


class NamespaceInfo:
    """What the Array API lets a program ask about the library."""

    def capabilities(self) -> dict[str, Any]:
        """The optional features, all of which are here."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> str:
        """Where new arrays go."""
        return _core.default_device()

    def default_dtypes(self, *, device: str | None = None) -> dict[str, np.dtype[Any]]:
        """They are NumPy's on every device."""
        names = {
            "real floating": "float64",
            "complex floating": "complex128",
            "integral": "int64",
            "indexing": "int64",
        }
        return {kind: np.dtype(name) for kind, name in names.items()}

    def dtypes(self, *, device: str | None = None, kind: Any = None) -> dict[str, np.dtype[Any]]:
        """The standard's types that the device can compute with."""
        name = device or self.default_device()
        has_doubles = name in ("auto", "cpu") or any(
            each["name"] in name.split("+") and "fp64" in each["features"] for each in _core.devices()
        )
        return {
            each: np.dtype(each)
            for each in STANDARD_TYPES.split()
            if (kind is None or np.isdtype(np.dtype(each), kind))
            and (has_doubles or each not in ("float64", "complex128"))
        }

    def devices(self) -> tuple[str, ...]:
        """The names of the usable devices, and "auto"."""
        return ("auto", *(each["name"] for each in _core.devices()))


def __array_namespace_info__() -> NamespaceInfo:
    """The standard's inspection namespace."""
    return NamespaceInfo()
