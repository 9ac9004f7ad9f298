"""Reductions, with the arguments of both NumPy and the Array API."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from . import _core
from ._array import Array, Axes
from ._creation import asarray
from ._ufuncs import deliver as deliver_broadcast


def deliver(result: Array, out: Any) -> Any:
    if out is None:
        return result
    if out.shape != result.shape:
        raise ValueError(f"the result has the shape {result.shape}, but `out` has {out.shape}")
    return deliver_broadcast(result, out)


def _named(function: Callable[..., Any], name: str, doc: str) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__module__ = "streamfuse"
    function.__doc__ = doc
    return function


def _summing(name: str, doc: str) -> Callable[..., Array]:
    compute = getattr(_core, name)

    def function(
        x: Any, /, axis: Axes = None, dtype: Any = None, out: Any = None, keepdims: bool = False
    ) -> Any:
        return deliver(compute(x, axis, keepdims, dtype), out)

    return _named(function, name, doc)  # type: ignore[no-any-return]


def _converting(name: str, doc: str) -> Callable[..., Array]:
    compute = getattr(_core, name)

    def function(
        x: Any, /, axis: Axes = None, dtype: Any = None, out: Any = None, keepdims: bool = False
    ) -> Any:
        result = compute(x if dtype is None else asarray(x, dtype), axis, keepdims)
        return deliver(result if dtype is None else asarray(result, dtype), out)

    return _named(function, name, doc)  # type: ignore[no-any-return]


def _plain(name: str, doc: str) -> Callable[..., Array]:
    compute = getattr(_core, name)

    def function(x: Any, /, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
        return deliver(compute(x, axis, keepdims), out)

    return _named(function, name, doc)  # type: ignore[no-any-return]


def _spread(name: str, doc: str) -> Callable[..., Array]:
    compute = getattr(_core, name)

    def function(
        x: Any,
        /,
        axis: Axes = None,
        dtype: Any = None,
        out: Any = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        correction: float = 0.0,
    ) -> Any:
        return deliver(
            compute(x if dtype is None else asarray(x, dtype), axis, keepdims, ddof or correction), out
        )

    return _named(function, name, doc)  # type: ignore[no-any-return]


sum = _summing("sum", "The total over some axes. Bools and integers accumulate in 64 bits.")
prod = _summing("prod", "The product over some axes. Bools and integers accumulate in 64 bits.")
mean = _converting("mean", "The mean over some axes.")
min = amin = _plain("min", "The least element over some axes; NaN if any is.")
max = amax = _plain("max", "The greatest element over some axes; NaN if any is.")
argmin = _plain("argmin", "The first position of the least element.")
argmax = _plain("argmax", "The first position of the greatest element.")
all = _plain("all", "Whether no element is zero.")
any = _plain("any", "Whether some element is not zero.")
count_nonzero = _plain("count_nonzero", "How many elements are not zero.")
median = _plain("median", "The middle element, or the mean of the two there; NaN if any is.")
ptp = _plain("ptp", "The greatest element less the least.")
var = _spread("var", "The variance: the sum of squares over the count less `ddof` or `correction`.")
std = _spread("std", "The square root of the variance.")
nansum = _converting("nansum", "The total of the elements that are not NaN.")
nanprod = _converting("nanprod", "The product of the elements that are not NaN.")
nanmean = _converting("nanmean", "The mean of the elements that are not NaN.")
nanmin = _plain("nanmin", "The least element that is not NaN.")
nanmax = _plain("nanmax", "The greatest element that is not NaN.")
nanargmin = _plain("nanargmin", "The first position of the least element that is not NaN.")
nanargmax = _plain("nanargmax", "The first position of the greatest element that is not NaN.")
nanmedian = _plain("nanmedian", "The median of the elements that are not NaN.")
nanvar = _spread("nanvar", "The variance of the elements that are not NaN.")
nanstd = _spread("nanstd", "The standard deviation of the elements that are not NaN.")


def cumsum(x: Any, /, axis: int | None = None, dtype: Any = None, out: Any = None) -> Any:
    """Running totals along an axis, or of the flattened elements."""
    return deliver(
        _core.cumulative_sum(_core.reshape(x, -1) if axis is None else x, axis=axis, dtype=dtype), out
    )


def cumprod(x: Any, /, axis: int | None = None, dtype: Any = None, out: Any = None) -> Any:
    """Running products along an axis, or of the flattened elements."""
    return deliver(
        _core.cumulative_prod(_core.reshape(x, -1) if axis is None else x, axis=axis, dtype=dtype), out
    )


def _shares(percents: Any) -> Any:
    return (percents if isinstance(percents, int | float) else asarray(percents, float, device="auto")) / 100


def percentile(x: Any, q: Any, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Linear between the nearest elements, for each q from 0 to 100."""
    return _core.quantile(x, _shares(q), axis, keepdims)


def nanpercentile(x: Any, q: Any, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Percentiles of the elements that are not NaN."""
    return _core.nanquantile(x, _shares(q), axis, keepdims)
