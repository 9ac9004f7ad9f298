#!/usr/bin/env python3
"""Runs the bundle's tests and benchmarks, and writes log.txt and results.json to a folder."""

import argparse
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

BUNDLE = Path(__file__).resolve().parent
TESTS = [str(BUNDLE / f"bin/{folder}_tests") for folder in ("device", "arrays", "algorithms")]
Result = dict[str, Any]
Job = tuple[list[str], dict[str, str]]


def worst_of(results: list[Result]) -> Result:
    return next((result for result in results if result["status"] != "passed"), results[0])


class Run:
    def __init__(self, device: str, log: Path, scratch: Path) -> None:
        self.device = device
        self.log = log
        self.scratch = scratch
        self.deadline = 0.0
        listing = subprocess.check_output([BUNDLE / "bin/streamfuse", "devices", "--json"])
        self.devices = json.loads(listing)

    def execute(self, *jobs: Job) -> Result:
        """Runs the jobs side by side, until the deadline."""
        outputs = [self.scratch / f"output{number}" for number in range(len(jobs))]
        processes = []
        for (command, settings), path in zip(jobs, outputs, strict=True):
            environment = os.environ | {"STREAMFUSE_CACHE_DIR": str(self.scratch / "kernels")} | settings
            with path.open("w") as output:
                processes.append(
                    subprocess.Popen(
                        command, env=environment, stdout=output, stderr=output, start_new_session=True
                    )
                )
        timed_out = False
        for process in processes:
            try:
                process.wait(max(0, self.deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                timed_out = True
        with self.log.open("ab") as log:
            for (command, _), path in zip(jobs, outputs, strict=True):
                log.write(f"\n$ {' '.join(command)}\n".encode() + path.read_bytes())
        passed = all(process.wait() == 0 for process in processes)
        return {"status": "timed out" if timed_out else "passed" if passed else "failed"}

    def in_shards(self, programs: list[str], device: str) -> list[Job]:
        shards = min(5, len(os.sched_getaffinity(0)))
        settings = {"STREAMFUSE_DEVICE": device, "GTEST_TOTAL_SHARDS": str(shards)}
        return [
            ([program], settings | {"GTEST_SHARD_INDEX": str(shard)})
            for program, shard in itertools.product(programs, range(shards))
        ]

    def placement_tests(self, suite: str, settings: dict[str, str]) -> list[Job]:
        """A process for each, since they read counters and fill the device."""
        program = str(BUNDLE / "bin/placement_tests")
        listing = subprocess.check_output(
            [program, "--gtest_list_tests", f"--gtest_filter={suite}.*"], text=True
        )
        settings = {"STREAMFUSE_DEVICE": self.device, "STREAMFUSE_TEST_SIZE": "200001"} | settings
        return [([program, f"--gtest_filter={suite}.{name}"], settings) for name in listing.split()[1:]]

    def tests(self) -> Result:
        batches = [self.in_shards(TESTS, self.device)]
        if self.device != "cpu":
            # As in tests/CMakeLists.txt, a made-up profile decides the shares.
            team = {
                "STREAMFUSE_DEVICE": f"cpu+{self.device}",
                "STREAMFUSE_TEST_GPUS": f"{self.device} 2 1e11",
            }
            batches += [
                self.placement_tests("Parts", team),
                self.placement_tests("Parts", {"STREAMFUSE_MEMORY_LIMIT": "40000"}),
                self.placement_tests("Memory", {"STREAMFUSE_MEMORY_LIMIT": "600000"}),
            ]
        return self.google_tests(*batches)

    def google_tests(self, *batches: list[Job]) -> Result:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        outputs = (f"--gtest_output=json:{folder}/{number}.json" for number in itertools.count())
        result = worst_of(
            [
                self.execute(*(([*command, next(outputs)], settings) for command, settings in batch))
                for batch in batches
            ]
        )
        outcomes = [
            (f"{suite['name']}.{test['name']}", "FAILED" if test.get("failures") else test["result"])
            for report in sorted(folder.iterdir())
            for suite in json.loads(report.read_text())["testsuites"]
            for test in suite["testsuite"]
            if test["status"] == "RUN"
        ]
        return result | {
            "passed": sum(outcome == "COMPLETED" for _, outcome in outcomes),
            "skipped": [name for name, outcome in outcomes if outcome == "SKIPPED"],
            "failed": [name for name, outcome in outcomes if outcome == "FAILED"],
        }

    def python(self) -> Result:
        if sys.version_info[:2] != (3, 12):
            return {
                "status": "failed",
                "reason": "the package was built for Python 3.12; start run with that",
            }
        report = self.scratch / "python.xml"
        # Verbose, so that the log shows how far it came if the time runs out.
        options = ["--verbose", "-p", "no:cacheprovider", f"--junit-xml={report}"]
        path = os.pathsep.join(filter(None, [str(BUNDLE / "python"), os.environ.get("PYTHONPATH")]))
        # The machine's own plugins may not suit our pytest.
        settings = {
            "STREAMFUSE_DEVICE": self.device,
            "PYTHONPATH": path,
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        result = self.execute(
            ([sys.executable, "-m", "pytest", *options, str(BUNDLE / "tests/python")], settings)
        )
        cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []

        def having(*tags: str) -> list[str]:
            chosen = (case for case in cases if any(child.tag in tags for child in case))
            return [f"{case.get('classname')}.{case.get('name')}" for case in chosen]

        skipped, failed = having("skipped"), having("failure", "error")
        return result | {
            "passed": len(cases) - len(skipped) - len(failed),
            "skipped": skipped,
            "failed": failed,
        }

    def opencl(self) -> Result:
        if all(device["name"] != "opencl:0" for device in self.devices):
            return {"status": "skipped", "reason": "there is no OpenCL device"}
        return self.google_tests(self.in_shards(TESTS, "opencl:0"))

    def sanitizer(self) -> Result:
        program = shutil.which("compute-sanitizer", path=os.environ["PATH"] + ":/usr/local/cuda/bin")
        if not self.device.startswith("cuda") or program is None:
            return {"status": "skipped", "reason": "it needs a CUDA device and compute-sanitizer"}
        settings = {
            "STREAMFUSE_DEVICE": self.device,
            "STREAMFUSE_TEST_SIZE": "20001",
            "STREAMFUSE_EXACT_BUFFERS": "1",
        }
        chosen = "--gtest_filter=Skeletons.*:Reductions.S*:Writes.OfDuplicate*"
        runs = itertools.product(["memcheck", "racecheck", "synccheck"], TESTS)
        return self.execute(
            *(
                ([program, "--tool", tool, "--error-exitcode", "1", tests, chosen], settings)
                for tool, tests in runs
            )
        )

    def time_with(self, script: str, *options: str) -> Result:
        report = Path(tempfile.mkdtemp(dir=self.scratch)) / "rows.json"
        command = [sys.executable, str(BUNDLE / "bench" / script), f"--build={BUNDLE}", f"--json={report}"]
        result = self.execute(([*command, *options], {}))
        return result | {"rows": json.loads(report.read_text()) if report.exists() else []}

    def benchmark(self, log_sizes: list[int], *options: str) -> Result:
        sizes = [f"--size={1 << bits}" for bits in log_sizes if bits <= 24 or self.device.startswith("cuda")]
        return self.time_with("run.py", f"--device={self.device}", *sizes, *options)

    def graphs(self) -> Result:
        tests = self.google_tests(self.in_shards([str(BUNDLE / "bin/graphs_tests")], self.device))
        devices = dict.fromkeys([self.device, "cpu"])
        inputs = ["--graph", "kronecker", "grid", f"--inputs={self.scratch / 'graphs'}"]
        times = self.time_with("run_graphs.py", *inputs, "--peer", "--device", *devices)
        return tests | times | {"status": worst_of([tests, times])["status"]}

    def placement(self) -> Result:
        report = self.scratch / "placement.jsonl"
        report.touch()
        command = [str(BUNDLE / "bin/bench_placement"), f"--device=cpu,{self.device}", f"--json={report}"]
        # The cases take longest, so they come last, where running out of time loses the least.
        results = [self.execute(([*command, f"--part={parts}"], {})) for parts in ("split,chunks", "cases")]
        return worst_of(results) | {"rows": [json.loads(line) for line in report.read_text().splitlines()]}


# Each with its share of the time. What one leaves unused goes to those after it.
PARTS: dict[str, tuple[int, Callable[[Run], Result]]] = {
    "tests": (3, Run.tests),
    "python": (2, Run.python),
    "bench": (3, lambda run: run.benchmark([26, 10, 28, 22, 18, 14], "--native")),
    "sanitizer": (1, Run.sanitizer),
    "opencl": (2, Run.opencl),
    "peers": (3, lambda run: run.benchmark([26, 10])),
    "arrays": (2, lambda run: run.benchmark([24], "--suite=array")),
    "algorithms": (3, lambda run: run.benchmark([24, 16], "--suite=algorithm")),
    "graphs": (3, Run.graphs),
    "placement": (4, Run.placement),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", action="append", choices=PARTS, help="by default, all")
    parser.add_argument("--device", default="cuda:0")
    parser.add_argument("--seconds", type=int, default=540, help="for all the parts together")
    options = parser.parse_args()
    end = time.monotonic() + options.seconds
    options.folder.mkdir(parents=True, exist_ok=True)
    log = options.folder / "log.txt"
    log.write_text("")

    with tempfile.TemporaryDirectory() as scratch:
        run = Run(options.device, log, Path(scratch))
        if all(device["name"] != options.device for device in run.devices):
            sys.exit(f"{options.device} is not here:\n{json.dumps(run.devices, indent=1)}")
        parts: dict[str, Result] = {}
        names = options.part or list(PARTS)
        for position, name in enumerate(names):
            share, perform = PARTS[name]
            start = time.monotonic()
            run.deadline = start + (end - start) * share / sum(PARTS[later][0] for later in names[position:])
            result = parts[name] = perform(run) | {"seconds": round(time.monotonic() - start)}
            print(name, {key: value for key, value in result.items() if key != "rows"}, flush=True)
            everything = {"device": options.device, "devices": run.devices, "parts": parts}
            (options.folder / "results.json").write_text(json.dumps(everything, indent=1))
    return 0 if all(part["status"] in ("passed", "skipped") for part in parts.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
