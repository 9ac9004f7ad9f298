"""The array cases in NumPy, JAX, PyTorch or CuPy: array_peers.py LIBRARY DEVICE SIZE [CASE...]"""

import math
import sys
from typing import Any

import numpy as np
from harness import Harness
from libraries import Library, open_library

UNARY = "sqrt cbrt exp expm1 log1p sin cos tan asin acos atan sinh cosh tanh asinh atanh".split()  # noqa: SIM905
OVER_ONE = ["log", "log2", "log10", "acosh"]
BINARY = ["atan2", "hypot", "logaddexp", "remainder"]


def time_expressions(harness: Harness, library: Library, shaped: Any, side: int) -> None:
    xp = library.xp

    def five_operations(x: Any, y: Any) -> Any:
        return xp.sqrt(x * 2.5 + y) * x - 1

    def softmax(x: Any) -> Any:
        weights = xp.exp(x - xp.amax(x, axis=1, keepdims=True))
        return weights / xp.sum(weights, axis=1, keepdims=True)

    def stencil(u: Any) -> Any:
        return 0.2 * (u[1:-1, 1:-1] + u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])

    def force(position: Any) -> Any:
        apart = position[None] - position[:, None]
        squared = xp.sum(apart * apart, axis=-1, keepdims=True) + 0.01
        return xp.abs(xp.sum(apart * (1 / (squared * xp.sqrt(squared))), axis=1))

    pair = [library.put(harness.inputs()[name]) for name in ("x", "y")]
    harness.time("five_operations", library.fuse_any(five_operations), *pair)
    harness.time("softmax", library.fuse_any(softmax), shaped(4 * side, side // 4))
    harness.time("stencil", library.fuse_any(stencil), shaped(side, side))
    harness.time("force", library.fuse_any(force), shaped(2 * side, 3))


def time_single_operations(harness: Harness, library: Library, shaped: Any, side: int) -> None:
    xp, inputs = library.xp, harness.inputs()
    x, square, narrow = library.put(inputs["x"]), shaped(side, side), shaped(harness.size // 3, 3)
    indices = library.put((inputs["y"] * np.float32(harness.size - 1)).astype(np.int64))
    harness.time("matmul", xp.matmul, *[shaped(side // 2, side // 2)] * 2)
    harness.time("transpose", xp.ascontiguousarray, square.T)
    harness.time("concat", xp.concatenate, [square, square], 1)
    harness.time("take", xp.take, x, indices)
    harness.time("astype", x.astype, xp.float64)
    harness.time("to_float16", x.astype, xp.float16)
    harness.time("row_sums", square.sum, 1)
    harness.time("short_row_sums", narrow.sum, 1)
    harness.time("column_sums", square.sum, 0)
    harness.time("few_column_sums", narrow.sum, 0)
    harness.time("argmax", x.argmax)
    harness.time("row_argmax", square.argmax, 1)
    harness.time("row_cumsum", square.cumsum, 1)
    harness.time("column_cumsum", square.cumsum, 0)
    harness.time("mask", lambda: x[x > 0.5])
    for dtype in ("float32", "float64"):
        a = x.astype(dtype)
        b = a + 1
        for names, operands in ((UNARY, [a]), (OVER_ONE, [b]), (["pow"], [b, a]), (BINARY, [a, b])):
            for name in names:
                harness.time(f"{name}_{dtype}", getattr(xp, name), *operands)


def main() -> None:
    harness = Harness(sys.argv[1], sys.argv[2:])
    library = open_library(harness)
    elements = harness.inputs()["x"]

    def shaped(rows: int, columns: int) -> Any:
        return library.put(elements[: rows * columns].reshape(rows, columns))

    time_expressions(harness, library, shaped, math.isqrt(harness.size))
    if harness.contender in ("numpy", "cupy"):
        time_single_operations(harness, library, shaped, math.isqrt(harness.size))


if __name__ == "__main__":
    main()
