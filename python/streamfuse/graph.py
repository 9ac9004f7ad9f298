"""Graphs in compressed sparse rows, and algorithms on them.

A result has an element for each vertex, in the order of `graph.ids`, and is on the graph's device.
"""

from __future__ import annotations

import copy
import operator
import os
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _core
from ._array import Array
from ._creation import Path, asarray

__all__ = [
    "Components", "Edges", "Graph", "Tree", "bfs", "components", "kronecker", "pagerank", "read_edges",
    "shortest_paths", "triangles",
]  # fmt: skip

Vertices = int | range | Literal["occurring"] | None


class Edges(NamedTuple):
    """What a Graph is built from."""

    sources: Array
    targets: Array
    weights: Array | None = None
    vertices: Vertices = None


class Tree(NamedTuple):
    """Both are -1 where it does not reach. A parent is the smallest id among those one step nearer."""

    depths: Array
    parents: Array


@dataclass(frozen=True)
class Components:
    """A vertex's label is the smallest id in its component."""

    labels: Array
    count: int


def _as_edges(sources: Array, targets: Array, weights: Array | None, vertices: _core.Vertices) -> Edges:
    ids = range(vertices.first, vertices.first + vertices.count)
    return Edges(sources, targets, weights, ids if vertices.is_counted else "occurring")


def _as_vertices(vertices: Vertices) -> _core.Vertices:
    if vertices is None:
        return _core.Vertices.up_to_largest()
    if vertices == "occurring":
        return _core.Vertices.that_occur()
    if isinstance(vertices, range) and vertices.step == 1:
        return _core.Vertices.counted(len(vertices), vertices.start)
    if isinstance(vertices, str | range):
        raise ValueError(f"Graph: vertices is a count, a range with no gaps or 'occurring', not {vertices!r}")
    return _core.Vertices.counted(operator.index(vertices), 0)


def _entries_of(matrix: Any) -> Edges:
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"Graph: a sparse matrix must be square, but its shape is {matrix.shape}")
    # SciPy means repeated entries to be added up.
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()
    entries = rows.tocoo(copy=False)
    return Edges(entries.row, entries.col, entries.data, matrix.shape[0])


def _edges_in(data: Any, device: str | None) -> Edges:
    if isinstance(data, Edges):
        return data
    if isinstance(data, str | os.PathLike):
        return read_edges(data, device=device)
    if hasattr(data, "tocsr"):
        return _entries_of(data)
    raise TypeError(
        f"Graph: it takes sources and targets, Edges, a SciPy sparse matrix or a path, "
        f"not one {type(data).__name__}"
    )


class Graph:
    """A graph that never changes: `Graph(sources, targets, weights)`, or of Edges, a sparse matrix or a path.

    A matrix's entry (i, j) is an edge from i to j, even if it is a stored zero. Unless the graph is
    `directed`, every edge goes both ways, and repeats merge and keep the least weight. `vertices` is a count,
    a range, or "occurring" for the ids that some edge has. For arrays, the default is 0 to the largest id.
    """

    # So that `array @ graph` is a TypeError, and not a product with an array of objects.
    __array_ufunc__ = None

    def __init__(
        self,
        data: Any,
        /,
        targets: Any = None,
        weights: Any = None,
        *,
        vertices: Vertices = None,
        directed: bool = True,
        device: str | None = None,
    ) -> None:
        edges = _edges_in(data, device) if targets is None else Edges(data, targets)
        weights = edges.weights if weights is None else weights
        self._built = _core.build_graph(
            asarray(edges.sources, device=device),
            asarray(edges.targets, device=device),
            None if weights is None else asarray(weights, device=device),
            _as_vertices(edges.vertices if vertices is None else vertices),
            bool(directed),
        )

    @property
    def vertex_count(self) -> int:
        return self._built.vertex_count

    @property
    def edge_count(self) -> int:
        """An undirected edge counts once for each way."""
        return self._built.edge_count

    @property
    def is_symmetric(self) -> bool:
        """Whether every edge has a reverse."""
        return self._built.is_symmetric

    @property
    def device(self) -> str:
        return self._built.device

    @property
    def ids(self) -> Array:
        """Each vertex's id, ascending."""
        return _core.graph_ids(self._built)

    def position_of(self, id: int, /) -> int:
        """Where a vertex is in the results."""
        return _core.graph_position(self._built, operator.index(id))

    def outgoing(self) -> tuple[Array, Array, Array | None]:
        """The compressed rows: offsets, the neighbours' positions, and their weights."""
        return _core.graph_rows(self._built)

    def to_device(self, device: str, /) -> Graph:
        """The same graph on another device."""
        moved = copy.copy(self)
        moved._built = _core.move_graph(self._built, device)
        return moved

    def __matmul__(self, x: Any) -> Array:
        """For each vertex, the sum over its edges of the weight, or 1, times the target's element."""
        return _core.multiply_graph(
            self._built, x if isinstance(x, Array) else asarray(x, device=self.device)
        )

    def __repr__(self) -> str:
        weights = self.outgoing()[2]
        kind = "unweighted" if weights is None else f"{weights.dtype} weights"
        return (
            f"<Graph of {self.vertex_count} vertices and {self.edge_count} edges, "
            f"{'symmetric' if self.is_symmetric else 'directed'}, {kind}, on {self.device}>"
        )


def _built(graph: Graph) -> _core.Graph:
    if not isinstance(graph, Graph):
        raise TypeError(f"the graph is a {type(graph).__name__}; make one of it with sf.graph.Graph")
    return graph._built


def read_edges(file: Path, /, *, device: str | None = None) -> Edges:
    """From Matrix Market, DIMACS .gr or an edge list, plain or gzipped."""
    with _core.device(device or _core.default_device()):
        return _as_edges(*_core.read_edges(os.fspath(file)))


def kronecker(scale: int, degree: int = 16, *, seed: int = 0, device: str | None = None) -> Edges:
    """Graph 500's skewed random graph: 2**scale vertices, and `degree` times as many edges, with repeats."""
    with _core.device(device or _core.default_device()):
        return _as_edges(*_core.kronecker(scale, degree, seed))


def bfs(graph: Graph, source: int) -> Tree:
    """Breadth-first search from the vertex with that id."""
    return Tree(*_core.bfs(_built(graph), operator.index(source)))


def shortest_paths(graph: Graph, source: int, *, delta: float | None = None) -> Array:
    """Distances in the weights' float type, with inf for no path; or else as int64, with -1.

    A weight cannot be negative or NaN. `delta` changes only the speed.
    """
    return _core.shortest_paths(_built(graph), operator.index(source), delta)


def components(graph: Graph) -> Components:
    """Edges join their ends whichever way they point."""
    return Components(*_core.components(_built(graph)))


def pagerank(
    graph: Graph,
    damping: float = 0.85,
    *,
    tolerance: float = 1e-6,
    most_steps: int = 1000,
    dtype: Any = np.float32,
) -> Array:
    """Ranks that add up to 1. Weights are not used.

    It stops once a step changes them by less than `tolerance` in all, or with 0, after exactly `most_steps`.
    """
    return _core.pagerank(_built(graph), damping, tolerance, most_steps, dtype)


def triangles(graph: Graph) -> int:
    """How many there are. Direction, loops and repeated edges are ignored."""
    return _core.triangles(_built(graph))
