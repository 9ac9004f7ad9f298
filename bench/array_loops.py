"""Numba: the array expressions fused by hand into parallel loops, with fast math."""

import math
import sys

import numpy as np
from harness import Harness
from numba import prange
from stream_loops import Array, f32, parallel


@parallel
def softmax(x: Array) -> Array:
    out = np.empty_like(x)
    for row in prange(len(x)):
        peak, total = x[row].max(), f32(0)
        for column in range(x.shape[1]):
            out[row, column] = np.exp(x[row, column] - peak)
            total += out[row, column]
        for column in range(x.shape[1]):
            out[row, column] /= total
    return out


@parallel
def stencil(u: Array) -> Array:
    out = np.empty((u.shape[0] - 2, u.shape[1] - 2), u.dtype)
    for i in prange(len(out)):
        for j in range(out.shape[1]):
            out[i, j] = f32(0.2) * (
                u[i + 1, j + 1] + u[i, j + 1] + u[i + 2, j + 1] + u[i + 1, j] + u[i + 1, j + 2]
            )
    return out


@parallel
def force(position: Array) -> Array:
    x, y, z = position[:, 0].copy(), position[:, 1].copy(), position[:, 2].copy()
    out = np.empty_like(position)
    for i in prange(len(x)):
        fx = fy = fz = f32(0)
        for j in range(len(x)):
            dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
            squared = dx * dx + dy * dy + dz * dz + f32(0.01)
            scale = f32(1) / (squared * np.sqrt(squared))
            fx += dx * scale
            fy += dy * scale
            fz += dz * scale
        out[i, 0], out[i, 1], out[i, 2] = abs(fx), abs(fy), abs(fz)
    return out


def main() -> None:
    harness = Harness("numba", sys.argv[1:])
    x, side = harness.inputs()["x"], math.isqrt(harness.size)
    for name, function, rows, columns in (
        ("softmax", softmax, 4 * side, side // 4),
        ("stencil", stencil, side, side),
        ("force", force, 2 * side, 3),
    ):
        harness.time(name, function, x[: rows * columns].reshape(rows, columns))


if __name__ == "__main__":
    main()
