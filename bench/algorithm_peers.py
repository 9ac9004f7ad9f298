"""The algorithm cases in NumPy, PyTorch or CuPy: algorithm_peers.py LIBRARY DEVICE SIZE [CASE...]

keys.hpp makes the same inputs.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from harness import Harness, scramble, scrambled
from libraries import Function, Library, open_library

TOP_COUNT = 100
NO_ARGSORT = ("float64", "normal32", "equal")


def distributions(size: int) -> dict[str, Callable[[], Any]]:
    first, second = scrambled(size, 1), scrambled(size, 2)

    def unit(bits: Any) -> Any:
        return (bits + 0.5) * 2.0**-32

    def normal() -> Any:
        return np.sqrt(-2 * np.log(unit(first))) * np.cos(2 * np.pi * unit(second))

    return {
        "int32": lambda: first.astype(np.int32),
        "int64": lambda: first.astype(np.int64) << 32 | second,
        "float32": lambda: unit(first).astype(np.float32),
        "float64": lambda: unit(first) + unit(second) * 2.0**-32,
        "normal32": lambda: normal().astype(np.float32),
        "normal64": normal,
        "int16": lambda: first.astype(np.int16),
        "sorted": lambda: np.arange(size, dtype=np.int32),
        "reversed": lambda: -np.arange(size, dtype=np.int32),
        "equal": lambda: np.full(size, 7, np.int32),
        "few": lambda: scramble(first % 16, 2).astype(np.int32),
        "zipf": lambda: np.minimum(unit(first) ** -3, 1e18).astype(np.int64),
    }


def operations(name: str, xp: Any) -> dict[str, Function]:
    """The fastest call for each job. Values alone need no stable sort."""
    if name == "torch":
        return {
            "sort": lambda x: xp.sort(x).values,
            "argsort": lambda x: xp.argsort(x, stable=True),
            "histogram": lambda x, bins: xp.histc(x, bins, 0, 1),
            "top_k": lambda x: xp.topk(x, TOP_COUNT).values,
        }

    def top_k(x: Any) -> Any:
        if name == "python":
            return xp.top_k(x, TOP_COUNT)[0]
        places = xp.argpartition(x, -TOP_COUNT)[-TOP_COUNT:]
        return x[places[xp.argsort(-x[places])]]

    return {
        "sort": xp.sort,
        "argsort": lambda x: xp.argsort(x, kind="stable"),
        "histogram": lambda x, bins: xp.histogram(x, bins, (0, 1))[0],
        "top_k": top_k,
    }


def time_others(harness: Harness, library: Library, call: dict[str, Function]) -> None:
    xp, size, inputs = library.xp, harness.size, harness.inputs()
    x, y = library.put(inputs["x"]), library.put(inputs["y"])
    harness.time(
        "sort_by_key",
        lambda: xp.sort_by_key(x, y)[1] if harness.contender == "python" else y[call["argsort"](x)],
    )
    for length in (32, 256):
        harness.time(f"rows_of_{length}", call["sort"], x[: size // length * length].reshape(-1, length))
    table = library.put(2 * np.arange(size, dtype=np.int32))
    queries = library.put((scrambled(size // 4, 1) % (2 * size)).astype(np.int32))
    harness.time("search", xp.searchsorted, table, queries)
    repeated = library.put(scramble(scrambled(size, 1) % (size // 16), 2).astype(np.int32))
    harness.time("unique", lambda: xp.unique(repeated, return_counts=True)[1])
    for bins in (512, 8192):
        harness.time(f"histogram_{bins}", call["histogram"], x, bins)
    harness.time("bincount", xp.bincount, library.put(inputs["numbers"]))
    harness.time("top_k", call["top_k"], x)
    harness.time("median", xp.median, x)


def main() -> None:
    harness = Harness(sys.argv[1], sys.argv[2:])
    harness.checked = lambda result: result.ravel()[: (result.size + 2) // 3]
    library = open_library(harness)
    call = operations(harness.contender, library.xp)
    for name, make in distributions(harness.size).items():
        for job in ("sort",) if name in NO_ARGSORT else ("sort", "argsort"):
            if harness.wants(f"{job}_{name}"):
                harness.time(f"{job}_{name}", call[job], library.put(make()))
    time_others(harness, library, call)


if __name__ == "__main__":
    main()
