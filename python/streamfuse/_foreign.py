"""Other libraries' arrays: NumPy's protocols, DLPack, pickling, and functions that are fused over them."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

import streamfuse as sf

from . import _core

CPU, CUDA, CUDA_HOST, CUDA_MANAGED = 1, 2, 3, 13
NAMESPACES = {"numpy": "", "numpy.linalg": "linalg", "numpy.fft": "fft", "numpy.lib.stride_tricks": ""}


def to_numpy(x: sf.Array, dtype: Any, copy: bool | None) -> np.ndarray[Any, Any]:
    """A copy, unless sharing is asked for: shared memory can no longer be computed lazily."""
    if copy is False and (x.__dlpack_device__()[0] != CPU or (dtype is not None and x.dtype != dtype)):
        raise ValueError(f"NumPy cannot have {x.dtype} on {x.device} as {dtype or x.dtype} without a copy")
    host: Any = _core.share_with_numpy(x) if copy is False else _core.copy_to_numpy(x)
    return np.asarray(host, dtype)


def share(host: np.ndarray[Any, Any], device: str | None) -> sf.Array:
    if _core.dlpack_device(device or "auto") != _core.dlpack_device("cpu"):
        raise ValueError(f"asarray: host memory cannot go to {device} without a copy")
    return _core.share(host, device or "auto")


def unpickle(host: np.ndarray[Any, Any], device: str) -> sf.Array:
    """A device that this machine lacks gives host memory."""
    try:
        return sf.asarray(host, device=device)
    except RuntimeError:
        return sf.asarray(host, device="auto")


def device_name(kind: int, number: int) -> str:
    if kind not in (CPU, CUDA, CUDA_HOST, CUDA_MANAGED):
        raise BufferError(f"DLPack's device type {int(kind)} is neither the CPU nor CUDA")
    return f"cuda:{number}" if kind in (CUDA, CUDA_MANAGED) else "auto"


def to_dlpack(x: sf.Array, max_version: Any, wanted: tuple[int, int] | None, copy: bool | None) -> Any:
    if wanted is not None and tuple(wanted) != x.__dlpack_device__():
        if copy is False:
            raise BufferError(f"an array on {x.device} cannot go to {device_name(*wanted)} without a copy")
        x = x.to_device(device_name(*wanted))
    elif copy:
        x = x.copy()
    exporter: Any = _core.export_dlpack(x)
    return exporter.__dlpack__(max_version=max_version)


def from_dlpack(x: Any, /, *, device: str | None = None, copy: bool | None = None) -> sf.Array:
    """An array over another library's memory, on the CPU or CUDA. Each sees the other's writes."""
    if isinstance(x, sf.Array):
        return sf.asarray(x, device=device, copy=copy)
    home = device_name(*x.__dlpack_device__())
    # The producer makes our stream wait for its pending work.
    ordering = {} if home == "auto" else {"stream": _core.native_stream(home)}
    try:
        capsule = x.__dlpack__(max_version=(1, 1), **ordering)
    except TypeError:  # The protocol's first version has no such argument.
        capsule = x.__dlpack__(**ordering)
    shared = _core.import_dlpack(capsule, "cpu" if (home, device) == ("auto", "cpu") else home)
    if copy is False and device not in (None, shared.device):
        raise BufferError(f"memory on {home} cannot go to {device} without a copy")
    return sf.asarray(shared, device=device, copy=copy)


def are_known(types: Iterable[type]) -> bool:
    """Another library's array, such as Dask's, may know how to hold ours."""
    return all(
        issubclass(each, sf.Array | np.ndarray) or not hasattr(each, "__array_ufunc__") for each in types
    )


def call_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    ours = getattr(getattr(sf, ufunc.__name__, None), method, None)
    if ours is None or not are_known(map(type, (*inputs, *kwargs.get("out", ())))):
        return NotImplemented
    return ours(*inputs, **kwargs)


def call_function(function: Callable[..., Any], types: Any, args: Any, kwargs: Any) -> Any:
    place = NAMESPACES.get(function.__module__)
    ours = None if place is None else getattr(getattr(sf, place) if place else sf, function.__name__, None)
    return NotImplemented if ours is None or not are_known(types) else ours(*args, **kwargs)


def map_nested(function: Callable[[Any], Any], value: Any) -> Any:
    if type(value) in (tuple, list):
        return type(value)(map_nested(function, item) for item in value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value)(*(map_nested(function, item) for item in value))
    if type(value) is dict:
        return {key: map_nested(function, item) for key, item in value.items()}
    return function(value)


def fuse(function: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a function of streamfuse's operations take NumPy, PyTorch or CuPy arrays, and return that kind.

    It reads them where they are, and all its work fuses. They must not be changed from outside while it runs.
    """

    @functools.wraps(function)
    def fused(*args: Any, **kwargs: Any) -> Any:
        libraries: list[Any] = []
        results: list[sf.Array] = []

        def borrow(value: Any) -> Any:
            is_numpy = isinstance(value, np.ndarray)
            if (
                isinstance(value, sf.Array)
                or not hasattr(value, "__dlpack__")
                or (is_numpy and value.dtype.kind not in "biufcV")
            ):
                return value
            package = next(
                kind for kind in reversed(type(value).__mro__) if hasattr(kind, "__dlpack__")
            ).__module__
            libraries.append(
                value.__array_namespace__()
                if hasattr(value, "__array_namespace__")
                else sys.modules[package.partition(".")[0]]
            )
            if is_numpy and not (value.dtype.isnative and value.flags.aligned):
                value = np.array(value, value.dtype.newbyteorder("="))
                value.flags.writeable = False  # A write would go to this copy.
            return sf.asarray(value, copy=False)

        def own(value: Any) -> Any:
            if not isinstance(value, sf.Array):
                return value
            # Handing it over pins it, which must not happen to an array that the function only looked at.
            results.append(value.copy())
            return results[-1]

        def hand_over(value: Any) -> Any:
            if not isinstance(value, sf.Array):
                return value
            if libraries[0] is np:
                return (
                    np.asarray(value)
                    if value.__dlpack_device__()[0] != CPU
                    else np.asarray(value, copy=False)
                )
            return libraries[0].from_dlpack(value)

        borrowed_args, borrowed_kwargs = map_nested(borrow, (args, kwargs))
        if not libraries:
            return function(*args, **kwargs)
        with _core.FuseScope():
            result = map_nested(own, function(*borrowed_args, **borrowed_kwargs))
            _core.eval(results)
            _core.finish_fusing()
        return map_nested(hand_over, result)

    return fused
