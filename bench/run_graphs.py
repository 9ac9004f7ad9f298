"""Times the graph algorithms beside their peers, checks that the answers agree, and prints the ratios."""

import argparse
import importlib.util
import json
import math
import statistics
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path

from graph_gap import GAP, GAP_UNTUNED, Gap
from graph_input import GraphInput
from run import HERE, OURS, OURS_IN_PYTHON, Row, best_of, measure, print_columns

ALGORITHMS = ["bfs", "sssp", "components", "pagerank", "triangles", "read"]
LIBRARIES = ["scipy", "igraph", "networkit"]
GENERATED = ["kronecker", "grid"]
FILES = ["USA-road-NE", "email-Enron"]
# Each ratio's rivals, and the geometric mean that we aim for.
RIVALS = {"over GAP": ([GAP], 1.5), "over the libraries": (LIBRARIES, 3)}
# Methods that stop at the same change in all ranks differ this much in one.
RANK_TOLERANCE = 0.02

Line = dict[str, Row]
"""One algorithm on one graph, by contender."""


def prepare(name: str, options: argparse.Namespace) -> GraphInput | None:
    is_generated = name in GENERATED
    folder = options.inputs or options.build / "graph-inputs"
    path = folder / (f"{name}-{options.scale}.npz" if is_generated else f"{name}.npz")
    file = options.data / f"{name}.txt.gz"
    recipe = [name, str(options.scale)] if is_generated else ["file", str(file)]
    if not path.exists():
        if not is_generated and not file.exists():
            print(f"{name} is skipped: {file} is not here, and --data names its folder", file=sys.stderr)
            return None
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([options.build / "bin/bench_graph_inputs", path, *recipe], check=True)
    return GraphInput(path)


def measure_all(graph: GraphInput, device: str, options: argparse.Namespace) -> Iterator[Row]:
    cases = [case for algorithm in options.algorithm for case in graph.cases(algorithm)]
    if "read" in cases:
        graph.matrix_market()
    yield from measure([str(options.build / "bin/bench_graphs"), str(graph.path)], device, graph.size, cases)
    for peer in options.peer if device == "cpu" else []:
        if peer == GAP:
            yield from Gap(options.gap, graph).rows(cases)
        else:
            command = [sys.executable, str(HERE / "graph_peers.py"), peer, str(graph.path)]
            yield from measure(command, device, graph.size, cases)


def disagreements(rows: list[Row], graph: GraphInput) -> Iterator[str]:
    """With our answers on the first device."""
    ours = {row.case: row.checksum for row in reversed(rows) if row.contender == OURS}
    for row in rows:
        only_counts = row.contender in (GAP, GAP_UNTUNED) and ":" in row.case
        wanted = graph.reached if only_counts else ours[row.case]
        if not math.isclose(row.checksum, wanted, rel_tol=RANK_TOLERANCE if row.case == "pagerank" else 0):
            who = f"{row.contender} on {row.device}"
            yield f"{graph.path.stem}, {row.case}: {who} gives {row.checksum}, not {wanted}"


def over_sources(rows: Iterable[Row]) -> Line:
    """Each contender's mean."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.contender, []).append(row)
    return {
        name: replace(
            own[0], ms=statistics.mean(row.ms for row in own), ran_once=any(row.ran_once for row in own)
        )
        for name, own in groups.items()
    }


def ratio(line: Line, rivals: list[str]) -> float | None:
    return min((line[name].ms / line[OURS].ms for name in rivals if name in line), default=None)


def print_table(lines: dict[str, Line]) -> None:
    names = list(dict.fromkeys(name for line in lines.values() for name in line))
    table = [["case", *names, *RIVALS]]
    for algorithm, line in lines.items():
        times = (f"{line[name].ms:.5g}{'*' * line[name].ran_once}" if name in line else "" for name in names)
        ratios = (ratio(line, rivals) for rivals, _ in RIVALS.values())
        table.append([algorithm, *times, *(f"{each:.2f}x" if each else "" for each in ratios)])
    print_columns(table)


def print_means(lines: list[Line]) -> None:
    for title, (rivals, target) in RIVALS.items():
        if ratios := [each for line in lines if (each := ratio(line, rivals))]:
            print(
                f"{title}: a geometric mean of {statistics.geometric_mean(ratios):.2f}x "
                f"in {len(ratios)} rows (the target is {target}x), and at least {min(ratios):.2f}x"
            )


def is_here(peer: str, options: argparse.Namespace) -> bool:
    found = bool(
        options.gap if peer == GAP else importlib.util.find_spec(OURS if peer == OURS_IN_PYTHON else peer)
    )
    if not found:
        print(
            f"{peer} is skipped: {'it needs --gap' if peer == GAP else 'it is not installed'}",
            file=sys.stderr,
        )
    return found


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    peers = [OURS_IN_PYTHON, GAP, *LIBRARIES]
    parser.add_argument("--graph", nargs="+", choices=GENERATED + FILES, default=["kronecker", *FILES])
    parser.add_argument("--algorithm", nargs="+", choices=ALGORITHMS, default=ALGORITHMS)
    parser.add_argument("--peer", nargs="*", choices=peers, default=peers, help="they run beside the cpu")
    parser.add_argument("--device", nargs="+", default=["cpu"])
    parser.add_argument("--scale", type=int, default=20, help="a generated graph has 2^SCALE vertices")
    parser.add_argument(
        "--data",
        type=Path,
        default=HERE.parent.parent / "shared/data/graphs",
        help="the folder of the .txt.gz files",
    )
    parser.add_argument("--gap", type=Path, help="the folder of GAP's built programs")
    parser.add_argument(
        "--build", type=Path, default=HERE.parent / "build", help="the folder that holds bin/"
    )
    parser.add_argument("--inputs", type=Path, help="where inputs are kept; by default, in the build folder")
    parser.add_argument("--rounds", type=int, default=1, help="run them all in turn, and keep each best")
    parser.add_argument("--json", type=Path, help="write every row here, as it is measured")
    options = parser.parse_args()
    options.peer = [peer for peer in options.peer if is_here(peer, options)]
    if "read" in options.algorithm and "scipy" not in options.peer:
        print("read is skipped: it needs the peer scipy", file=sys.stderr)
        options.algorithm = [name for name in options.algorithm if name != "read"]
    if not options.algorithm:
        parser.error("there is nothing to time")
    return options


def main() -> None:
    options = parse_options()
    records: list[dict[str, object]] = []
    compared: list[Line] = []
    problems: list[str] = []
    for graph in filter(None, (prepare(name, options) for name in options.graph)):
        on_every_device: list[Row] = []
        for device in options.device:
            rows = best_of(row for _ in range(options.rounds) for row in measure_all(graph, device, options))
            lines = {
                algorithm: over_sources(row for row in rows if row.case in graph.cases(algorithm))
                for algorithm in options.algorithm
            }
            print(f"\n{graph.path.stem} on {device}: {graph.size} vertices, {graph.offsets[-1] // 2} edges")
            print_table(lines)
            if GAP in lines.get("sssp", {}):
                print(f"GAP's best delta is {Gap(options.gap, graph).best_delta()}")
            compared += [line for algorithm, line in lines.items() if algorithm != "read"]
            on_every_device += rows
            records += [{"graph": graph.path.stem} | asdict(row) for row in rows]
            if options.json:
                options.json.write_text(json.dumps(records, indent=1))
        problems += disagreements(on_every_device, graph)
    print("\nTimes are in ms, and a search's is the mean over its sources. * is slow, and was timed once.")
    print_means(compared)
    if problems:
        sys.exit("\n".join(["The answers disagree:", *problems]))


if __name__ == "__main__":
    main()
