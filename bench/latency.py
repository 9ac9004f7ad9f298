"""Python's fixed costs beside NumPy's: single elements, small arrays and the import."""

import subprocess
import sys
import timeit

import numpy as np
import streamfuse as sf

CASES = {
    "read an element": "x[5]",
    "read it as a float": "float(x[5])",
    "write an element": "x[5] = 0.5",
    "five operations on 1,000, forced": "force(xp.sqrt(x * 2.5 + y) * x - 1)",
    "the same, as a NumPy array": "np.asarray(xp.sqrt(x * 2.5 + y) * x - 1)",
    "five that end in a sum, as a float": "float(((x - y) * (x + y) * 0.5).sum())",
}


def microseconds(statement: str, names: dict[str, object]) -> float:
    return 1e6 * min(timeit.repeat(statement, globals=names, number=2000, repeat=100)) / 2000


def import_milliseconds(module: str) -> float:
    script = f"import time; start = time.perf_counter(); import {module}; print(time.perf_counter() - start)"
    return 1000 * min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(9))


def report(case: str, ours: float, theirs: float, unit: str) -> None:
    print(f"{case:36}{ours:8.3g} {unit}, NumPy {theirs:8.3g}: {ours / theirs:.2f} times as long")


def main() -> None:
    x, y = np.random.default_rng(1).random((2, 1000), np.float32)
    ours = {"xp": sf, "np": np, "x": sf.asarray(x), "y": sf.asarray(y), "force": sf.eval}
    theirs = {"xp": np, "np": np, "x": x, "y": y, "force": id}
    for case, statement in CASES.items():
        report(case, microseconds(statement, ours), microseconds(statement, theirs), "us")
    report("import", import_milliseconds("streamfuse"), import_milliseconds("numpy"), "ms")


if __name__ == "__main__":
    main()
