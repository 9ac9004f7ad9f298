"""An input of the graph cases, as graph_inputs.cpp writes it, and its other forms."""

import importlib
import struct
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray


class GraphInput:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._arrays = np.load(path)
        self.offsets = self._arrays["offsets"].astype(np.int32)
        self.degrees = np.diff(self.offsets)
        self.size = len(self.degrees)
        self.sources: list[int] = self._arrays["sources"].tolist()
        self.reached = int(self._arrays["reached"])

    @cached_property
    def neighbours(self) -> NDArray[np.int32]:
        return np.asarray(self._arrays["neighbours"])

    @cached_property
    def weights(self) -> NDArray[np.int32]:
        return np.asarray(self._arrays["weights"])

    def edges(self) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
        """Each once: its lower end, its higher end and its weight."""
        starts = np.repeat(np.arange(self.size, dtype=np.int32), self.degrees)
        is_upward = starts < self.neighbours
        return starts[is_upward], self.neighbours[is_upward], self.weights[is_upward]

    def cases(self, algorithm: str) -> list[str]:
        return (
            [f"{algorithm}:{source}" for source in self.sources]
            if algorithm in ("bfs", "sssp")
            else [algorithm]
        )

    def cached(self, suffix: str, write: Callable[[BinaryIO], object]) -> Path:
        """A file beside the input, written whole or not at all, and again whenever the input is."""
        path = self.path.with_suffix(suffix)
        if not path.exists() or path.stat().st_mtime < self.path.stat().st_mtime:
            partial = path.with_suffix(f"{suffix}.partial")
            with partial.open("wb") as file:
                write(file)
            partial.replace(path)
        return path

    def matrix_market(self) -> Path:
        def write(file: BinaryIO) -> None:
            low, high, weights = self.edges()
            matrix = importlib.import_module("scipy.sparse").coo_array(
                (weights, (low, high)), (self.size,) * 2
            )
            importlib.import_module("scipy.io").mmwrite(file, matrix, symmetry="general")

        return self.cached(".mtx", write)

    def serialized_for_gap(self, has_weights: bool) -> Path:
        def write(file: BinaryIO) -> None:
            edges: Any = np.column_stack([self.neighbours, self.weights]) if has_weights else self.neighbours
            is_directed = False
            file.write(struct.pack("=?qq", is_directed, len(edges), self.size))
            file.write(self.offsets.astype(np.int64).tobytes() + edges.tobytes())

        return self.cached(".wsg" if has_weights else ".sg", write)
