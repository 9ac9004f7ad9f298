"""JAX, PyTorch and CuPy, each with its own fusion: array_libraries.py LIBRARY DEVICE SIZE [CASE...]"""

import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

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
    )


def run(harness: Harness, library: Library) -> None:
    xp, fuse = library.xp, library.fuse
    inputs = harness.inputs()
    x, y, z, numbers, items, counts = map(library.put, inputs.values())
    outputs = int(inputs["counts"].sum())
    positions = xp.cumsum(xp.ones_like(numbers[:1]).repeat(outputs), 0) - 1

    def normal(d: Any) -> Any:
        return 0.5 + 0.5 * library.erf(d * 0.70710678)

    def black_scholes(x: Any, y: Any, z: Any) -> Any:
        spot, strike, years = 5 + 25 * x, 1 + 99 * y, 0.25 + 9.75 * z
        spread = 0.3 * xp.sqrt(years)
        d = (xp.log(spot / strike) + 0.065 * years) / spread
        return spot * normal(d) - strike * xp.exp(-0.02 * years) * normal(d - spread)

    def expand_sum(items: Any, counts: Any, positions: Any) -> Any:
        parents = library.parents(counts, outputs)
        return xp.sum(items[parents] * (positions - (xp.cumsum(counts, 0) - counts)[parents]))

    def keep_over(values: Any, limit: float) -> Any:
        return values[values > limit]

    # CuPy fuses only elementwise work and a last reduction; its plain sum is CUB's.
    fuse_any = (lambda function: function) if harness.contender == "cupy" else fuse
    scale_and_add = fuse(lambda x, y: 2.5 * x + y)
    harness.time("sum", fuse_any(lambda x: xp.sum(x)), x)
    harness.time("map", scale_and_add, x, y)
    harness.time("map_sum", fuse_any(lambda x, y: xp.sum(scale_and_add(x, y))), x, y)
    harness.time("filter", keep_over, x, 0.5)
    harness.time("map_filter", lambda: keep_over(scale_and_add(x, y), 1.75))
    roots = fuse(lambda x: xp.sqrt(x) * (x > 0.5))
    harness.time("filter_map_sum", fuse_any(lambda x: xp.sum(roots(x))), x)
    harness.time("expand_sum", fuse_any(expand_sum), items, counts, positions)
    harness.time("scan", fuse_any(lambda numbers: xp.cumsum(numbers, 0)), numbers)
    harness.time("black_scholes", fuse(black_scholes), x, y, z)


def main() -> None:
    harness = Harness(sys.argv[1], sys.argv[2:])
    run(harness, {"jax": open_jax, "torch": open_torch, "cupy": open_cupy}[harness.contender](harness))


if __name__ == "__main__":
    main()
