"""Arrays and stream kernels that fuse, on the CPU, CUDA and OpenCL, with NumPy's interface."""

# ruff: noqa: I001, RUF022
from numpy import (
    bool, bool_, complex64, complex128, complexfloating, dtype, e, errstate, float16, float32, float64,
    floating, generic, inexact, inf, int8, int16, int32, int64, integer, intp, isdtype, isscalar, issubdtype,
    nan, newaxis, number, pi, promote_types, signedinteger, uint8, uint16, uint32, uint64, unsignedinteger,
)  # fmt: skip

from . import fft, graph, lib, linalg, random
from ._array import Array
from ._core import (
    allclose, angle, arange, argsort_by, argsort_segments, array_equal, average, bincount, broadcast_to,
    concat, convolve, corrcoef, correlate, counters, cov, cross, cumulative_prod, cumulative_sum,
    default_device, device, devices, diag, diff, dot, empty, equal_range, exclusive_scan_by_key,
    exclusive_scan_segments, expand_dims, eye, fast_math, find, flip, full, group_by, imag, inner, interp,
    intersect1d, is_sorted, isclose, join, kron, linspace, matched, matrix_transpose, merge, mismatch,
    moveaxis, nan_to_num, nancumprod, nancumsum, nanquantile, nonzero, nth_element, outer, partition_by,
    permute_dims, quantile, real, reduce_by_key, reduce_segments, repeat, reset_counters, roll,
    run_length_encode, run_offsets, scan_by_key, scan_segments, scatter_reduce, set_difference,
    set_intersection, set_symmetric_difference, set_union, setdiff1d, setxor1d, sliding_window_view,
    sort_by_key, sort_segments, sort_segments_by_key, sorted_until, squeeze, stack, take, take_along_axis,
    tensordot, tile, top_k, tril, triu, union1d, unique_values, unstack, vecdot, zeros,
)  # fmt: skip
from ._core import version as __version__
from ._creation import (
    array, asarray, empty_like, full_like, identity, load, meshgrid, ones, ones_like, save, savez,
    savez_compressed, zeros_like,
)  # fmt: skip
from ._dtypes import can_cast, finfo, iinfo, result_type, __array_namespace_info__
from ._foreign import from_dlpack, fuse
from ._reductions import (
    all, amax, amin, any, argmax, argmin, count_nonzero, cumprod, cumsum, max, mean, median, min, nanargmax,
    nanargmin, nanmax, nanmean, nanmedian, nanmin, nanpercentile, nanprod, nanstd, nansum, nanvar, percentile,
    prod, ptp, std, sum, var,
)  # fmt: skip
from ._runtime import eval, explain
from ._shapes import (
    append, argwhere, array_split, atleast_1d, atleast_2d, broadcast_arrays, broadcast_shapes, column_stack,
    concatenate, copy, copyto, diagonal, einsum, flatnonzero, fliplr, flipud, hstack, ndim, pad, ravel,
    reshape, shape, size, split, swapaxes, trace, unravel_index, vstack,
)  # fmt: skip
from ._sorting import (
    argpartition, argsort, digitize, histogram, isin, lexsort, partition, searchsorted, sort, unique,
    unique_all, unique_counts, unique_inverse,
)  # fmt: skip
from ._streams import Stream, iota, reducer, stream, table, tabulate
from ._tracing import Var, loop, loop_while, when
from ._ufuncs import (
    abs, absolute, acos, acosh, add, arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh, around, asin,
    asinh, astype, atan, atan2, atanh, bitwise_and, bitwise_invert, bitwise_left_shift, bitwise_not,
    bitwise_or, bitwise_right_shift, bitwise_xor, cbrt, ceil, clip, conj, conjugate, copysign, cos, cosh,
    deg2rad, degrees, divide, equal, erf, erfc, exp, exp2, expm1, fabs, floor, floor_divide, fmax, fmin,
    greater, greater_equal, hypot, invert, isfinite, isinf, isnan, left_shift, less, less_equal, log, log10,
    log1p, log2, logaddexp, logical_and, logical_not, logical_or, logical_xor, matmul, maximum, minimum, mod,
    multiply, negative, nextafter, not_equal, positive, pow, power, rad2deg, radians, reciprocal, remainder,
    right_shift, rint, round, sign, signbit, sin, sinh, sqrt, square, subtract, tan, tanh, true_divide, trunc,
    ufunc, where,
)  # fmt: skip
from ._missing import missing_from as _missing_from

__array_api_version__ = "2025.12"
__getattr__ = _missing_from()

ndarray = Array
transpose = permute_dims
asanyarray = ascontiguousarray = asarray

__all__ = [
    "Array", "Stream", "Var", "__array_api_version__", "__array_namespace_info__", "__version__", "abs",
    "absolute", "acos", "acosh", "add", "all", "allclose", "amax", "amin", "angle", "any", "append", "arange",
    "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "argmax", "argmin",
    "argpartition", "argsort", "argsort_by", "argsort_segments", "argwhere", "around", "array", "array_equal",
    "array_split", "asanyarray", "asarray", "ascontiguousarray", "asin", "asinh", "astype", "atan", "atan2",
    "atanh", "atleast_1d", "atleast_2d", "average", "bincount", "bitwise_and", "bitwise_invert",
    "bitwise_left_shift", "bitwise_not", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "bool", "bool_",
    "broadcast_arrays", "broadcast_shapes", "broadcast_to", "can_cast", "cbrt", "ceil", "clip",
    "column_stack", "complex128", "complex64", "complexfloating", "concat", "concatenate", "conj",
    "conjugate", "convolve", "copy", "copysign", "copyto", "corrcoef", "correlate", "cos", "cosh",
    "count_nonzero", "counters", "cov", "cross", "cumprod", "cumsum", "cumulative_prod", "cumulative_sum",
    "default_device", "deg2rad", "degrees", "device", "devices", "diag", "diagonal", "diff", "digitize",
    "divide", "dot", "dtype", "e", "einsum", "empty", "empty_like", "equal", "equal_range", "erf", "erfc",
    "errstate", "eval", "exclusive_scan_by_key", "exclusive_scan_segments", "exp", "exp2", "expand_dims",
    "explain", "expm1", "eye", "fabs", "fast_math", "fft", "find", "finfo", "flatnonzero", "flip", "fliplr",
    "flipud", "float16", "float32", "float64", "floating", "floor", "floor_divide", "fmax", "fmin",
    "from_dlpack", "full", "full_like", "fuse", "generic", "graph", "greater", "greater_equal", "group_by",
    "histogram", "hstack", "hypot", "identity", "iinfo", "imag", "inexact", "inf", "inner", "int16", "int32",
    "int64", "int8", "integer", "interp", "intersect1d", "intp", "invert", "iota", "is_sorted", "isclose",
    "isdtype", "isfinite", "isin", "isinf", "isnan", "isscalar", "issubdtype", "join", "kron", "left_shift",
    "less", "less_equal", "lexsort", "lib", "linalg", "linspace", "load", "log", "log10", "log1p", "log2",
    "logaddexp", "logical_and", "logical_not", "logical_or", "logical_xor", "loop", "loop_while", "matched",
    "matmul", "matrix_transpose", "max", "maximum", "mean", "median", "merge", "meshgrid", "min", "minimum",
    "mismatch", "mod", "moveaxis", "multiply", "nan", "nan_to_num", "nanargmax", "nanargmin", "nancumprod",
    "nancumsum", "nanmax", "nanmean", "nanmedian", "nanmin", "nanpercentile", "nanprod", "nanquantile",
    "nanstd", "nansum", "nanvar", "ndarray", "ndim", "negative", "newaxis", "nextafter", "nonzero",
    "not_equal", "nth_element", "number", "ones", "ones_like", "outer", "pad", "partition", "partition_by",
    "percentile", "permute_dims", "pi", "positive", "pow", "power", "prod", "promote_types", "ptp",
    "quantile", "rad2deg", "radians", "random", "ravel", "real", "reciprocal", "reduce_by_key",
    "reduce_segments", "reducer", "remainder", "repeat", "reset_counters", "reshape", "result_type",
    "right_shift", "rint", "roll", "round", "run_length_encode", "run_offsets", "save", "savez",
    "savez_compressed", "scan_by_key", "scan_segments", "scatter_reduce", "searchsorted", "set_difference",
    "set_intersection", "set_symmetric_difference", "set_union", "setdiff1d", "setxor1d", "shape", "sign",
    "signbit", "signedinteger", "sin", "sinh", "size", "sliding_window_view", "sort", "sort_by_key",
    "sort_segments", "sort_segments_by_key", "sorted_until", "split", "sqrt", "square", "squeeze", "stack",
    "std", "stream", "subtract", "sum", "swapaxes", "table", "tabulate", "take", "take_along_axis", "tan",
    "tanh", "tensordot", "tile", "top_k", "trace", "transpose", "tril", "triu", "true_divide", "trunc",
    "ufunc", "uint16", "uint32", "uint64", "uint8", "union1d", "unique", "unique_all", "unique_counts",
    "unique_inverse", "unique_values", "unravel_index", "unsignedinteger", "unstack", "var", "vecdot",
    "vstack", "when", "where", "zeros", "zeros_like",
]  # fmt: skip
