"""The array libraries that we compare with, behind one interface."""

import importlib
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from harness import Harness

Function = Callable[..., Any]


@dataclass
class Library:
    xp: Any
    put: Function
    fuse: Callable[[Function], Function]
    erf: Function
    parents: Function
    """(counts, their total) -> the index of each output's item"""
    fuses_reductions: bool = True

    def fuse_any(self, function: Function) -> Function:
        return self.fuse(function) if self.fuses_reductions else function


def open_jax(harness: Harness) -> Library:
    jax = importlib.import_module("jax")
    jax.config.update("jax_enable_x64", True)
    device = jax.devices("cpu" if harness.device == "cpu" else "gpu")[0]
    harness.wait = jax.block_until_ready
    xp = jax.numpy
    return Library(
        xp,
        put=lambda array: jax.device_put(array, device),
        fuse=jax.jit,
        erf=jax.scipy.special.erf,
        parents=lambda counts, total: xp.repeat(xp.arange(len(counts)), counts, total_repeat_length=total),
    )


def open_torch(harness: Harness) -> Library:
    torch = importlib.import_module("torch")
    if harness.device != "cpu":
        harness.wait = lambda _result: torch.cuda.synchronize()
    elif not importlib.import_module("torch._inductor.cpu_vec_isa").pick_vec_isa():
        sys.exit("torch.compile would make no vector code here")
    harness.to_numpy = lambda tensor: tensor.cpu().numpy()
    return Library(
        torch,
        put=lambda array: torch.as_tensor(array, device=harness.device),
        fuse=torch.compile,
        erf=torch.erf,
        parents=lambda counts, total: torch.repeat_interleave(counts, output_size=total),
    )


def open_cupy(harness: Harness) -> Library:
    cupy = importlib.import_module("cupy")
    harness.wait = lambda _result: cupy.cuda.runtime.deviceSynchronize()
    harness.to_numpy = cupy.asnumpy
    return Library(
        cupy,
        put=cupy.asarray,
        fuse=cupy.fuse,
        erf=importlib.import_module("cupyx.scipy.special").erf,
        parents=lambda counts, total: cupy.searchsorted(cupy.cumsum(counts), cupy.arange(total), "right"),
        fuses_reductions=False,  # Its plain sum is CUB's.
    )


def open_numpy(_harness: Harness) -> Library:
    return Library(
        np,
        put=np.array,
        fuse=lambda function: function,
        erf=np.vectorize(math.erf),
        parents=lambda counts, _total: np.repeat(np.arange(len(counts)), counts),
    )


def open_streamfuse(harness: Harness) -> Library:
    sf = importlib.import_module("streamfuse")
    sf.device(harness.device).__enter__()
    harness.force = sf.eval
    return Library(
        sf,
        put=sf.asarray,
        fuse=lambda function: function,
        erf=sf.erf,
        parents=lambda counts, _total: sf.repeat(sf.arange(len(counts)), counts),
    )


def open_library(harness: Harness) -> Library:
    openers = {
        "jax": open_jax,
        "torch": open_torch,
        "cupy": open_cupy,
        "numpy": open_numpy,
        "python": open_streamfuse,
    }
    return openers[harness.contender](harness)
