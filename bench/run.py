"""Times streamfuse beside every peer that is installed, and prints the ratios."""

import argparse
import importlib.util
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

HERE = Path(__file__).parent
OURS = "streamfuse"
OURS_IN_PYTHON = "python"
KEPT = " (kept)"
# malloc keeps its pages, and asks for huge ones.
KEEP_MEMORY = "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=68719476736:glibc.malloc.hugetlb=1"
# The least that each must move for an element, where memory is the limit.
BYTES = {"copy": 8, "sum": 4, "map": 12, "map_sum": 8, "filter": 6, "map_filter": 10, "scan": 16}


@dataclass
class Row:
    device: str
    size: int
    contender: str
    case: str
    first_ms: float
    ms: float
    checksum: float
    ran_once: bool = False


# By suite and kind of device: the C++ peers, and the Python ones.
PEERS = {
    ("stream", "cpu"): (["memcpy", "thrust_omp", "thrust_tbb"], ["numba", "jax", "torch"]),
    ("stream", "opencl"): (["boost_compute"], []),
    ("stream", "cuda"): (["cub", "thrust_cuda"], ["cupy", "torch", "jax"]),
    ("array", "cpu"): (["openblas"], ["numpy", "numba", "jax", "torch"]),
    ("array", "cuda"): ([], ["cupy", "torch", "jax"]),
    ("algorithm", "cpu"): (
        ["std_algorithms", "thrust_algorithms_omp", "thrust_algorithms_tbb"],
        ["numpy", "torch"],
    ),
    ("algorithm", "cuda"): (["cub_algorithms", "thrust_algorithms_cuda"], ["cupy", "torch"]),
}


def commands(suite: str, device: str, programs: Path) -> Iterator[tuple[list[str], bool]]:
    """Each contender that is here, ours first, and whether its allocator matters."""
    native, libraries = PEERS.get((suite, device.partition(":")[0]), ([], []))
    for name in [f"{suite}s", *native]:
        if (program := programs / f"bench_{name}").exists():
            yield [str(program)], False
        else:
            print(f"{program.name} is not here", file=sys.stderr)
    if importlib.util.find_spec(OURS):
        yield [sys.executable, f"{HERE}/{suite}_peers.py", OURS_IN_PYTHON], False
    for name in libraries:
        script = [f"{HERE}/{suite}_loops.py"] if name == "numba" else [f"{HERE}/{suite}_peers.py", name]
        if importlib.util.find_spec(name):
            yield [sys.executable, *script], device == "cpu"
        else:
            print(f"{name} is not installed", file=sys.stderr)


def measure(command: list[str], device: str, size: int, cases: list[str], keeps: bool = False) -> list[Row]:
    with tempfile.TemporaryDirectory() as cache:
        settings = {"STREAMFUSE_CACHE_DIR": cache} | ({"GLIBC_TUNABLES": KEEP_MEMORY} if keeps else {})
        finished = subprocess.run(
            [*command, device, str(size), *cases],
            env=os.environ | settings,
            stdout=subprocess.PIPE,
            check=False,
        )
    if finished.returncode != 0 and command[0].endswith(
        ("_streams", "_arrays", "bench_algorithms", "_graphs")
    ):
        sys.exit(f"{OURS} failed on {device} at {size} elements")
    rows = [Row(device, size, **json.loads(line)) for line in finished.stdout.splitlines()]
    for row in rows:
        row.contender += KEPT if keeps else ""
    return rows


def best_of(rows: Iterable[Row]) -> list[Row]:
    best: dict[tuple[str, str], Row] = {}
    for row in rows:
        kept = best.setdefault((row.contender, row.case), row)
        kept.ms, kept.first_ms = min(kept.ms, row.ms), min(kept.first_ms, row.first_ms)
    return list(best.values())


def versus(ours: Row, peers: list[Row], first_call: bool = False) -> str:
    if not peers:
        return ""
    ratio, name = min(
        (p.first_ms / ours.first_ms if first_call else p.ms / ours.ms, p.contender) for p in peers
    )
    return f"{ratio:.2f}x {name.removesuffix(KEPT)}"


def print_columns(table: list[list[str]]) -> None:
    """Leaves out those that have only a heading."""
    columns = [column for column in zip(*table, strict=True) if any(column[1:])]
    for line in zip(
        *([cell.ljust(max(map(len, column))) for cell in column] for column in columns), strict=True
    ):
        print("  ".join(line).rstrip(), flush=True)


def print_table(rows: list[Row]) -> None:
    """Of one device and size."""
    size = rows[0].size
    copy = next((row for row in rows if row.case == "copy"), None)
    names = list(dict.fromkeys(r.contender for r in rows if KEPT not in r.contender and r.case != "copy"))
    table = [
        [
            "case",
            *names,
            "over the best",
            "with kept memory",
            "of copy's GB/s",
            "first call",
            "over the JITs'",
        ]
    ]
    for ours in (row for row in rows if row.contender == OURS):
        same = {row.contender: row for row in rows if row.case == ours.case}
        peers = [row for name, row in same.items() if name not in (OURS, OURS_IN_PYTHON)]
        share = BYTES[ours.case] / ours.ms * copy.ms / BYTES["copy"] if copy and ours.case in BYTES else None
        table.append(
            [
                ours.case,
                *(f"{same[name].ms:.3g}" if name in same else "" for name in names),
                versus(ours, [row for row in peers if KEPT not in row.contender]),
                versus(ours, peers) if any(KEPT in row.contender for row in peers) else "",
                f"{share:.0%}" if share else "",
                f"{ours.first_ms:.3g}",
                versus(ours, [row for row in peers if row.contender == "numba"], first_call=True),
            ]
        )
    bandwidth = f"; a copy moves {BYTES['copy'] * size / copy.ms / 1e6:.0f} GB/s" if copy else ""
    print(f"\n{rows[0].device}, {size} elements, times in ms{bandwidth}")
    print_columns(table)


def report_disagreements(rows: list[Row]) -> None:
    """A peer that adds millions of floats one by one is off by percents, so this only warns."""
    ours = {row.case: row.checksum for row in rows if row.contender == OURS}
    for row in rows:
        if row.case in ours and not math.isclose(row.checksum, ours[row.case], rel_tol=1e-3):
            print(f"  {row.contender}'s {row.case} sums to {row.checksum:g}, and ours to {ours[row.case]:g}")


def print_compile_times(build: Path) -> None:
    print("\nCompiling a user's file, best of three")
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if entry["file"].endswith("_user.cpp"):
            seconds = []
            for _ in range(3):
                start = time.perf_counter()
                subprocess.run(entry["command"], shell=True, cwd=entry["directory"], check=True)
                seconds.append(time.perf_counter() - start)
            print(f"{Path(entry['file']).name}: {min(seconds):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="by default, all")
    parser.add_argument("--suite", choices=["stream", "array", "algorithm"], default="stream")
    parser.add_argument(
        "--build", type=Path, default=HERE.parent / "build", help="the folder that holds bin/"
    )
    parser.add_argument("--device", action="append", help="by default, cpu and opencl:0")
    parser.add_argument("--size", type=int, action="append", help="by default, 1000 and 2^24")
    parser.add_argument("--rounds", type=int, default=1, help="run them all in turn, and keep each best")
    parser.add_argument("--native", action="store_true", help="leave out the Python peers")
    parser.add_argument("--compile-times", action="store_true", help="also time the C++ compiler")
    parser.add_argument("--json", type=Path, help="write every row here, as it is measured")
    options = parser.parse_args()

    everything: list[Row] = []
    for device in options.device or ["cpu", "opencl:0"]:
        contenders = list(commands(options.suite, device, options.build / "bin"))
        for size in options.size or [1000, 1 << 24]:
            rows = best_of(
                row
                for _ in range(options.rounds)
                for command, allocates in contenders
                if not (options.native and command[0] == sys.executable)
                for keeps in ([False, True] if allocates and size >= 1 << 20 else [False])
                for row in measure(command, device, size, options.cases, keeps)
            )
            print_table(rows)
            report_disagreements(rows)
            everything += rows
            if options.json:
                options.json.write_text(json.dumps([asdict(row) for row in everything], indent=1))
    if options.compile_times:
        print_compile_times(options.build)


if __name__ == "__main__":
    main()
