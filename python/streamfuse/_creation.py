"""New arrays from other objects, and like other arrays; files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core, _foreign
from ._array import Array

Shape = int | Sequence[int]
Path = str | os.PathLike[str]


def asarray(
    obj: Any,
    /,
    dtype: Any = None,
    order: str | None = None,
    *,
    device: str | None = None,
    copy: bool | None = None,
) -> Array:
    """An array of the object's elements. Another library's memory is copied, unless `copy` is False."""
    if hasattr(obj, "__streamfuse_array__"):
        obj = obj.__streamfuse_array__()
    if isinstance(obj, Array):
        moved = obj if device in (None, obj.device) else obj.to_device(device)
        converted = moved if dtype is None or moved.dtype == dtype else _core.astype(moved, dtype)
        if copy is False and converted is not obj:
            raise ValueError(
                f"asarray: {obj.dtype} on {obj.device} cannot become "
                f"{converted.dtype} on {converted.device} without a copy"
            )
        return obj.copy() if copy and converted is obj else converted
    if not isinstance(obj, np.ndarray | np.generic) and hasattr(obj, "__dlpack__"):
        shared = _foreign.from_dlpack(obj, device=device if copy is False else None)
        return asarray(shared, dtype, device=device, copy=copy is not False)
    if copy is False and type(obj).__name__ != "MaskedArray":
        return _foreign.share(np.asarray(obj, dtype, copy=False), device)
    return _core.upload(obj, dtype, device)


def array(
    obj: Any,
    /,
    dtype: Any = None,
    *,
    copy: bool | None = True,
    ndmin: int = 0,
    order: str | None = None,
    device: str | None = None,
) -> Array:
    """As asarray, but it copies by default."""
    x = asarray(obj, dtype, device=device, copy=copy)
    return _core.expand_dims(x, tuple(range(ndmin - x.ndim))) if ndmin > x.ndim else x


def ones(shape: Shape, dtype: Any = None, *, device: str | None = None) -> Array:
    """Ones, which take no memory until they are stored."""
    return _core.full(shape, 1, np.float64 if dtype is None else dtype, device=device)


def identity(n: int, dtype: Any = None) -> Array:
    """The n by n identity matrix."""
    return _core.eye(n, dtype=dtype)


def _like(x: Any, dtype: Any, shape: Shape | None, device: str | None) -> dict[str, Any]:
    x = asarray(x)
    return {
        "shape": x.shape if shape is None else shape,
        "dtype": x.dtype if dtype is None else dtype,
        "device": device or x.device,
    }


def zeros_like(
    x: Any,
    /,
    dtype: Any = None,
    order: str | None = None,
    *,
    shape: Shape | None = None,
    device: str | None = None,
) -> Array:
    """Zeros with the shape, dtype and device of x."""
    return _core.zeros(**_like(x, dtype, shape, device))


def empty_like(
    x: Any,
    /,
    dtype: Any = None,
    order: str | None = None,
    *,
    shape: Shape | None = None,
    device: str | None = None,
) -> Array:
    """The same as zeros_like: memory that held other results is never handed out."""
    return _core.zeros(**_like(x, dtype, shape, device))


def ones_like(
    x: Any,
    /,
    dtype: Any = None,
    order: str | None = None,
    *,
    shape: Shape | None = None,
    device: str | None = None,
) -> Array:
    """Ones with the shape, dtype and device of x."""
    return ones(**_like(x, dtype, shape, device))


def full_like(
    x: Any,
    /,
    fill_value: Any,
    dtype: Any = None,
    order: str | None = None,
    *,
    shape: Shape | None = None,
    device: str | None = None,
) -> Array:
    """The value, with the shape, dtype and device of x."""
    return _core.full(fill_value=fill_value, **_like(x, dtype, shape, device))


def meshgrid(*arrays: Any, indexing: str = "xy") -> tuple[Array, ...]:
    """Each array repeated along the axes of the others."""
    return _core.meshgrid(arrays, indexing)


def load(file: Path, mmap_mode: str | None = None) -> Any:
    """The array in a .npy file, or a dict of those in a .npz archive.

    A .npy file is mapped into memory if it is large, or if mmap_mode is "r" or "c". Writes never reach it.
    """
    if mmap_mode not in (None, "r", "c"):
        raise ValueError(f"load: mmap_mode is None, 'r' or 'c', not {mmap_mode!r}; change a file with save")
    path = os.fspath(file)
    if path.lower().endswith(".npz"):
        return dict(_core.load_all(path))
    return _core.load(path, mmap_mode is not None)


def _with_suffix(file: Path, suffixes: tuple[str, ...]) -> str:
    path = os.fspath(file)
    return path if path.endswith(suffixes) else path + suffixes[0]


def save(file: Path, arr: Any) -> None:
    """Writes a .npy file, atomically. As in NumPy, a name without that ending gets it."""
    _core.save(_with_suffix(file, (".npy", ".npz")), arr)


def _save_all(file: Path, unnamed: Sequence[Any], named: dict[str, Any], compress: bool) -> None:
    names = [*(f"arr_{number}" for number in range(len(unnamed))), *named]
    _core.save_all(_with_suffix(file, (".npz",)), names, [*unnamed, *named.values()], compress)


def savez(file: Path, /, *args: Any, **kwargs: Any) -> None:
    """Writes the arrays to a .npz archive."""
    _save_all(file, args, kwargs, compress=False)


def savez_compressed(file: Path, /, *args: Any, **kwargs: Any) -> None:
    """Writes the arrays to a compressed .npz archive."""
    _save_all(file, args, kwargs, compress=True)
