"""Times the built programs of the GAP benchmark suite (github.com/sbeamer/gapbs), by their own clocks."""

import re
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from graph_input import GraphInput
from graph_peers import DAMPING, TOLERANCE
from run import Row

GAP = "gap"
GAP_UNTUNED = "gap, delta 1"
# Each program, and where it prints its answer. Its searches only say how many vertices they reach.
PROGRAMS = {
    "bfs": ("bfs", r"Tree has (\d+) nodes"),
    "sssp": ("sssp", r"Tree reaches (\d+) nodes"),
    "components": ("cc", r"There are (\d+) components"),
    "pagerank": ("pr", r"(?m)^\d+:(\S+)$"),
    "triangles": ("tc", r"(\d+) triangles"),
}
ONCE_ABOVE_MS = 500


class Gap:
    def __init__(self, folder: Path, graph: GraphInput) -> None:
        self.folder = folder
        self.graph = graph

    def trials(self, case: str, count: int, *options: str) -> tuple[list[float], float]:
        """Each one's milliseconds, and the answer."""
        algorithm, _, source = case.partition(":")
        program, answer = PROGRAMS[algorithm]
        path = self.graph.serialized_for_gap(has_weights=algorithm == "sssp")
        command = [str(self.folder.resolve() / program), f"-f{path}", f"-n{count}", "-a", *options]
        output = subprocess.check_output(command + ([f"-r{source}"] if source else []), text=True)
        times = [1000 * float(seconds) for seconds in re.findall(r"Trial Time: +(\S+)", output)]
        return times, float(re.findall(answer, output)[0])

    def time(self, contender: str, case: str, *options: str) -> Row:
        [first], answer = self.trials(case, 1, *options)
        count = 5 + int(150 / max(first, 1))
        times = self.trials(case, count, *options)[0] if first < ONCE_ABOVE_MS else [first]
        return Row(
            "cpu", self.graph.size, contender, case, first, statistics.median(times), answer, len(times) == 1
        )

    def sweep_delta(self) -> int:
        """Doubles it until the time is well past its least."""
        times: dict[int, float] = {}
        for delta in (1 << bits for bits in range(17)):
            times[delta] = min(self.trials(self.graph.cases("sssp")[0], 3, f"-d{delta}")[0])
            if times[delta] > 1.5 * min(times.values()):
                break
        return min(times, key=times.__getitem__)

    def best_delta(self) -> int:
        return int(
            self.graph.cached(".delta", lambda file: file.write(b"%d" % self.sweep_delta())).read_text()
        )

    def rows(self, cases: list[str]) -> Iterator[Row]:
        for case in cases:
            if case.startswith("sssp"):
                yield self.time(GAP, case, f"-d{self.best_delta()}")
                yield self.time(GAP_UNTUNED, case)
            elif case == "pagerank":
                # By default it gives up after 20 steps.
                row = self.time(GAP, case, f"-t{TOLERANCE}", "-i1000")
                # It drops the rank of vertices with no edges, which scales all ranks alike.
                row.checksum /= 1 - DAMPING * float(np.mean(self.graph.degrees == 0))
                yield row
            elif case in PROGRAMS or case.startswith("bfs"):
                yield self.time(GAP, case)
