"""The stream cases in a Python library: stream_peers.py LIBRARY DEVICE SIZE [CASE...]"""

import sys
from typing import Any

from harness import Harness
from libraries import Library, open_library


def run(harness: Harness, library: Library) -> None:
    xp, fuse, fuse_any = library.xp, library.fuse, library.fuse_any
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

    def expand_as_stream(items: Any, counts: Any, _positions: Any) -> Any:
        products = xp.stream(items, counts).expand(
            lambda _item, count: count, lambda item, _count, rank: item * rank.astype(item.dtype)
        )
        return products.sum()

    def keep_over(values: Any, limit: float) -> Any:
        return values[values > limit]

    scale_and_add = fuse(lambda x, y: 2.5 * x + y)
    harness.time("sum", fuse_any(lambda x: xp.sum(x)), x)
    harness.time("map", scale_and_add, x, y)
    harness.time("map_sum", fuse_any(lambda x, y: xp.sum(scale_and_add(x, y))), x, y)
    harness.time("filter", keep_over, x, 0.5)
    harness.time("map_filter", lambda: keep_over(scale_and_add(x, y), 1.75))
    roots = fuse(lambda x: xp.sqrt(x) * (x > 0.5))
    harness.time("filter_map_sum", fuse_any(lambda x: xp.sum(roots(x))), x)
    harness.time(
        "expand_sum",
        expand_as_stream if harness.contender == "python" else fuse_any(expand_sum),
        items,
        counts,
        positions,
    )
    harness.time("scan", fuse_any(lambda numbers: xp.cumsum(numbers, 0)), numbers)
    harness.time("black_scholes", fuse(black_scholes), x, y, z)


def main() -> None:
    harness = Harness(sys.argv[1], sys.argv[2:])
    run(harness, open_library(harness))


if __name__ == "__main__":
    main()
