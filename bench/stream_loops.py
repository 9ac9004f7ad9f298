"""Numba: each stream case fused by hand into parallel loops, with fast math."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from harness import Harness
from numba import prange
from numpy.typing import NDArray

Array = NDArray[Any]
f32 = np.float32
PARTS = 64


def parallel(function: Callable[..., Any]) -> Any:
    return numba.njit(parallel=True, fastmath=True, error_model="numpy")(function)


@parallel
def total(x: Array) -> Any:
    result = f32(0)
    for i in prange(len(x)):
        result += x[i]
    return result


@parallel
def scale_and_add(x: Array, y: Array) -> Array:
    out = np.empty_like(x)
    for i in prange(len(x)):
        out[i] = f32(2.5) * x[i] + y[i]
    return out


@parallel
def map_sum(x: Array, y: Array) -> Any:
    result = f32(0)
    for i in prange(len(x)):
        result += f32(2.5) * x[i] + y[i]
    return result


@numba.njit(fastmath=True)
def keep_over_half(x: Array) -> Array:
    out = np.empty_like(x)
    kept = 0
    for value in x:
        out[kept] = value
        kept += value > f32(0.5)
    return out[:kept]


@numba.njit(fastmath=True)
def map_filter(x: Array, y: Array) -> Array:
    """Serial and without branches, which beats counting first in parallel on a few cores."""
    out = np.empty_like(x)
    kept = 0
    for i in range(len(x)):
        value = f32(2.5) * x[i] + y[i]
        out[kept] = value
        kept += value > f32(1.75)
    return out[:kept]


@parallel
def filter_map_sum(x: Array) -> Any:
    result = f32(0)
    for i in prange(len(x)):
        result += np.sqrt(x[i]) if x[i] > f32(0.5) else f32(0)
    return result


@parallel
def expand_sum(items: Array, counts: Array) -> Any:
    result = f32(0)
    for i in prange(len(items)):
        own = f32(0)
        for rank in range(counts[i]):
            own += items[i] * f32(rank)
        result += own
    return result


@parallel
def scan(numbers: Array) -> Array:
    step = len(numbers) // PARTS + 1
    totals = np.zeros(PARTS + 1, np.int64)
    for part in prange(PARTS):
        totals[part + 1] = numbers[part * step : (part + 1) * step].sum()
    starts = np.cumsum(totals)
    out = np.empty_like(numbers)
    for part in prange(PARTS):
        running = starts[part]
        for i in range(part * step, min(len(numbers), (part + 1) * step)):
            running += numbers[i]
            out[i] = running
    return out


@numba.njit(fastmath=True)
def normal(d: Any) -> Any:
    return f32(0.5) + f32(0.5) * math.erf(d * f32(0.70710678))


@parallel
def black_scholes(x: Array, y: Array, z: Array) -> Array:
    out = np.empty_like(x)
    for i in prange(len(x)):
        spot, strike, years = f32(5) + f32(25) * x[i], f32(1) + f32(99) * y[i], f32(0.25) + f32(9.75) * z[i]
        spread = f32(0.3) * np.sqrt(years)
        d = (np.log(spot / strike) + f32(0.065) * years) / spread
        out[i] = spot * normal(d) - strike * np.exp(f32(-0.02) * years) * normal(d - spread)
    return out


def main() -> None:
    harness = Harness("numba", sys.argv[1:])
    x, y, z, numbers, items, counts = harness.inputs().values()
    harness.time("sum", total, x)
    harness.time("map", scale_and_add, x, y)
    harness.time("map_sum", map_sum, x, y)
    harness.time("filter", keep_over_half, x)
    harness.time("map_filter", map_filter, x, y)
    harness.time("filter_map_sum", filter_map_sum, x)
    harness.time("expand_sum", expand_sum, items, counts)
    harness.time("scan", scan, numbers)
    harness.time("black_scholes", black_scholes, x, y, z)


if __name__ == "__main__":
    main()
