"""The inputs, the timing and the report of a Python contender. harness.hpp is its twin."""

import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def scramble(indices: NDArray[np.uint32], seed: int) -> NDArray[np.uint32]:
    bits: NDArray[np.uint32] = indices + np.uint32(seed << 29)
    bits = (bits ^ (bits >> np.uint32(16))) * np.uint32(0x9E3779B1)
    bits = (bits ^ (bits >> np.uint32(15))) * np.uint32(0x85EBCA77)
    bits ^= bits >> np.uint32(16)
    return bits


def scrambled(size: int, seed: int) -> NDArray[np.uint32]:
    return scramble(np.arange(size, dtype=np.uint32), seed)


def forced(function: Callable[..., Any], force: Callable[[Any], Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        result = function(*arguments)
        force(result)
        return result

    return call


class Harness:
    """Takes `DEVICE SIZE [CASE...]` from the end of the command line."""

    def __init__(self, contender: str, arguments: list[str]) -> None:
        self.contender = contender
        self.device, size, *self.wanted = arguments
        self.size = int(size)
        self.force: Callable[[Any], Any] | None = None
        self.wait: Callable[[Any], object] = lambda _result: None
        self.to_numpy: Callable[[Any], Any] = np.asarray
        self.checked: Callable[[Any], Any] = lambda result: result
        self.once_above_ms = math.inf

    def inputs(self) -> dict[str, NDArray[Any]]:
        x, y, z = ((scrambled(self.size, seed) >> 8).astype(np.float32) * 2**-24 for seed in (1, 2, 3))
        numbers = (scrambled(self.size, 0) % 9).astype(np.int64)
        quarter = self.size // 4
        counts = numbers[:quarter].astype(np.int32)
        return {"x": x, "y": y, "z": z, "numbers": numbers, "items": x[:quarter], "counts": counts}

    def wants(self, case: str) -> bool:
        return not self.wanted or case in self.wanted

    def time(self, case: str, function: Callable[..., Any], *arguments: Any) -> None:
        if not self.wants(case):
            return

        if force := self.force:
            function = forced(function, force)

        def timed(calls: int) -> tuple[float, Any]:
            start = time.perf_counter()
            for _ in range(calls):
                result = function(*arguments)
            self.wait(result)
            return 1000 * (time.perf_counter() - start), result

        def report(ms: float, result: Any, ran_once: bool) -> None:
            checksum = float(np.sum(self.checked(self.to_numpy(result)), dtype=np.float64))
            row = {"contender": self.contender, "case": case, "first_ms": first, "ms": ms}
            print(json.dumps(row | {"checksum": checksum, "ran_once": ran_once}), flush=True)

        try:
            first, result = timed(1)
        except Exception as error:  # One case that a peer cannot do should not cost us its others.
            print(f"{self.contender} failed at {case}: {error!r}", file=sys.stderr)
            return
        if first > self.once_above_ms:
            report(first, result, ran_once=True)
            return
        del result  # The later calls may reuse its memory.
        batch = max(1, int(1 / timed(1)[0]))
        samples: list[float] = []
        while len(samples) < (5 if sum(samples) < 1000 else 2) or sum(samples) < 150:
            samples.append(timed(batch)[0])
        report(statistics.median(samples) / batch, function(*arguments), ran_once=False)
