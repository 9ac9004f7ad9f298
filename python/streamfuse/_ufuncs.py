"""The elementwise functions, as objects with the methods of NumPy's ufuncs."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._array import Array, Axes
from ._creation import asarray
from ._dtypes import result_type
from ._tracing import Var, lift


def deliver(result: Array, out: Any) -> Any:
    """NumPy's `out`: the result is written there, and that is returned."""
    if isinstance(out, tuple):
        (out,) = out
    if out is None:
        return result
    _core.assign_result(asarray(out, copy=False), result)
    return out


def elementwise(function: Callable[..., Array], *operands: Any) -> Any:
    """Of arrays, or of a kernel's traced values."""
    return lift(function, operands) if Var in map(type, operands) else function(*operands)


class ufunc:
    """An elementwise function of arrays, which broadcast and promote, or of a kernel's values."""

    def __init__(self, name: str, nin: int, function: Callable[..., Array] | None = None) -> None:
        self.__name__ = name
        operands = "x" if nin == 1 else "x1, x2"
        self.__doc__ = f"{name}({operands}, /, out=None, *, where=True, dtype=None), for each element."
        self.nin = nin
        self._function: Callable[..., Array] = function or getattr(_core, name)

    def __call__(self, *operands: Any, **options: Any) -> Any:
        if options or len(operands) != self.nin or type(operands[0]) is Var or type(operands[-1]) is Var:
            return self._call(operands, **options)
        return self._function(*operands)

    def _call(self, operands: tuple[Any, ...], out: Any = None, where: Any = True, dtype: Any = None) -> Any:
        if len(operands) == self.nin + 1 and out is None:
            operands, out = operands[:-1], operands[-1]
        result = elementwise(self._function, *operands)
        if dtype is not None and result.dtype != dtype:
            if not np.can_cast(result.dtype, dtype, "same_kind"):
                raise TypeError(
                    f"{self.__name__} gives {result.dtype} here, which cannot become {np.dtype(dtype)}"
                )
            # Numbers are computed in the wanted type; a truth or a magnitude is only converted.
            if result.dtype != bool and self.__name__ != "abs":
                result = elementwise(self._function, *(astype(each, dtype) for each in operands))
            result = astype(result, dtype)
        if where is not True:
            result = _core.where(
                where,
                result,
                _core.zeros((), result.dtype) if out is None else out[0] if isinstance(out, tuple) else out,
            )
        return result if out is None else deliver(result, out)

    def __repr__(self) -> str:
        return f"<streamfuse ufunc {self.__name__!r}>"

    def __reduce__(self) -> str:
        return self.__name__

    def outer(self, a: Any, b: Any, /) -> Any:
        """The function of each element of a with each of b."""
        a, b = asarray(a), asarray(b)
        return self(a.reshape(a.shape + (1,) * b.ndim), b)

    def _folding(self, table: dict[str, Any], method: str) -> Any:
        if self.__name__ not in table:
            raise TypeError(
                f"{self.__name__}.{method} is not here: {', '.join(table)} have it; or use a stream"
            )
        return table[self.__name__]

    def reduce(
        self, x: Any, /, axis: Axes = 0, dtype: Any = None, out: Any = None, keepdims: bool = False
    ) -> Any:
        """The elements along some axes, combined."""
        reduction = self._folding(REDUCTIONS, "reduce")
        if reduction in (_core.sum, _core.prod):
            return deliver(reduction(x, axis, keepdims, dtype), out)
        return deliver(reduction(asarray(x, dtype), axis, keepdims), out)

    def accumulate(self, x: Any, /, axis: int = 0, dtype: Any = None, out: Any = None) -> Any:
        """Running results along an axis."""
        return deliver(self._folding(SCANS, "accumulate")(x, axis=axis, dtype=dtype), out)

    def at(self, target: Any, indices: Any, values: Any = None, /) -> None:
        """Applies the function in place at the indices, once for each time that an index occurs."""
        how = self._folding(SCATTERS, "at")
        target = asarray(target, copy=False)
        if self.__name__ == "subtract":
            values = -asarray(
                values, result_type(target, values if isinstance(values, int | float) else asarray(values))
            )
        is_flat = (
            target.ndim == 1
            and not isinstance(indices, tuple | slice)
            and asarray(indices).dtype.kind in "iu"
        )
        places = (
            indices
            if is_flat
            else _core.arange(target.size, device=target.device).reshape(target.shape)[indices]
        )
        target[...] = _core.scatter_reduce(target.reshape(-1), places, values, how).reshape(target.shape)


REDUCTIONS = {
    "add": _core.sum,
    "multiply": _core.prod,
    "minimum": _core.min,
    "maximum": _core.max,
    "logical_and": _core.all,
    "logical_or": _core.any,
}
SCANS = {"add": _core.cumulative_sum, "multiply": _core.cumulative_prod}
SCATTERS = {"add": "sum", "subtract": "sum", "multiply": "prod", "minimum": "min", "maximum": "max"}


def astype(x: Any, dtype: Any, /, order: str = "K", *, copy: bool = True, device: str | None = None) -> Any:
    """The elements in another type. Floats saturate on their way to integers."""
    return (
        x.astype(dtype)
        if isinstance(x, Var)
        else asarray(asarray(x), dtype, device=device, copy=copy or None)
    )


def where(condition: Any, x1: Any = None, x2: Any = None, /) -> Any:
    """x1 where the condition holds, and x2 elsewhere. With only a condition, it is nonzero."""
    return (
        _core.nonzero(condition) if x1 is None and x2 is None else elementwise(_core.where, condition, x1, x2)
    )


def clip(
    x: Any, /, min: Any = None, max: Any = None, out: Any = None, *, a_min: Any = None, a_max: Any = None
) -> Any:
    """Each element, moved into the range."""
    return deliver(
        elementwise(_core.clip, x, a_min if min is None else min, a_max if max is None else max), out
    )


def round(x: Any, /, decimals: int = 0, out: Any = None) -> Any:
    """Each element to the nearest multiple of 10 ** -decimals; halves go to the even one."""
    return deliver(
        elementwise(lambda each: _core.round_to(each, decimals) if decimals else _core.round(each), x), out
    )


def _ignoring_nan(choose: Callable[..., Array]) -> Callable[..., Array]:
    return lambda a, b: _core.where(_core.isnan(a), b, _core.where(_core.isnan(b), a, choose(a, b)))


abs = ufunc("abs", 1)
acos = ufunc("acos", 1)
acosh = ufunc("acosh", 1)
asin = ufunc("asin", 1)
asinh = ufunc("asinh", 1)
atan = ufunc("atan", 1)
atanh = ufunc("atanh", 1)
bitwise_invert = ufunc("bitwise_invert", 1)
cbrt = ufunc("cbrt", 1)
ceil = ufunc("ceil", 1)
conj = ufunc("conj", 1)
cos = ufunc("cos", 1)
cosh = ufunc("cosh", 1)
erf = ufunc("erf", 1)
erfc = ufunc("erfc", 1)
exp = ufunc("exp", 1)
expm1 = ufunc("expm1", 1)
floor = ufunc("floor", 1)
isfinite = ufunc("isfinite", 1)
isinf = ufunc("isinf", 1)
isnan = ufunc("isnan", 1)
log = ufunc("log", 1)
log10 = ufunc("log10", 1)
log1p = ufunc("log1p", 1)
log2 = ufunc("log2", 1)
logical_not = ufunc("logical_not", 1)
negative = ufunc("negative", 1)
positive = ufunc("positive", 1)
reciprocal = ufunc("reciprocal", 1)
sign = ufunc("sign", 1)
signbit = ufunc("signbit", 1)
sin = ufunc("sin", 1)
sinh = ufunc("sinh", 1)
sqrt = ufunc("sqrt", 1)
square = ufunc("square", 1)
tan = ufunc("tan", 1)
tanh = ufunc("tanh", 1)
trunc = ufunc("trunc", 1)
add = ufunc("add", 2)
atan2 = ufunc("atan2", 2)
bitwise_and = ufunc("bitwise_and", 2)
bitwise_left_shift = ufunc("bitwise_left_shift", 2)
bitwise_or = ufunc("bitwise_or", 2)
bitwise_right_shift = ufunc("bitwise_right_shift", 2)
bitwise_xor = ufunc("bitwise_xor", 2)
copysign = ufunc("copysign", 2)
divide = ufunc("divide", 2)
equal = ufunc("equal", 2)
floor_divide = ufunc("floor_divide", 2)
greater = ufunc("greater", 2)
greater_equal = ufunc("greater_equal", 2)
hypot = ufunc("hypot", 2)
less = ufunc("less", 2)
less_equal = ufunc("less_equal", 2)
logaddexp = ufunc("logaddexp", 2)
logical_and = ufunc("logical_and", 2)
logical_or = ufunc("logical_or", 2)
logical_xor = ufunc("logical_xor", 2)
matmul = ufunc("matmul", 2)
maximum = ufunc("maximum", 2)
minimum = ufunc("minimum", 2)
multiply = ufunc("multiply", 2)
nextafter = ufunc("nextafter", 2)
not_equal = ufunc("not_equal", 2)
pow = ufunc("pow", 2)
remainder = ufunc("remainder", 2)
subtract = ufunc("subtract", 2)

rint = ufunc("rint", 1, lambda x: _core.round(_core.multiply(x, 1.0)))
fabs = ufunc("fabs", 1, lambda x: _core.abs(_core.multiply(x, 1.0)))
exp2 = ufunc("exp2", 1, lambda x: _core.pow(2.0, x))
deg2rad = radians = ufunc("deg2rad", 1, lambda x: _core.multiply(x, math.pi / 180))
rad2deg = degrees = ufunc("rad2deg", 1, lambda x: _core.multiply(x, 180 / math.pi))
fmin = ufunc("fmin", 2, _ignoring_nan(_core.minimum))
fmax = ufunc("fmax", 2, _ignoring_nan(_core.maximum))

# NumPy's older names.
absolute, conjugate, invert, power, mod, true_divide = abs, conj, bitwise_invert, pow, remainder, divide
arccos, arcsin, arctan, arctan2, arccosh, arcsinh, arctanh = acos, asin, atan, atan2, acosh, asinh, atanh
left_shift, right_shift, bitwise_not, around = bitwise_left_shift, bitwise_right_shift, bitwise_invert, round
