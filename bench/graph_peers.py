"""The graph cases in a Python library: `graph_peers.py LIBRARY INPUT.npz DEVICE VERTICES CASE...`.

A search's checksum is the sum of one more than each length that it finds, PageRank's is the highest rank, and
reading's is the sum of the weights. A case that is timed in two ways counts with the faster.
"""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from graph_input import GraphInput
from harness import Harness

DAMPING = 0.85
TOLERANCE = 1e-4
# Above this many edges SciPy's sparse product, which takes no mask, needs minutes and gigabytes.
MOST_EDGES_FOR_A_PRODUCT = 10_000_000


class Cases:
    def __init__(self, harness: Harness, graph: GraphInput) -> None:
        self.harness = harness
        self.graph = graph

    def time(self, algorithm: str, run: Callable[..., Any], checksum: Callable[[Any], Any] = float) -> None:
        """A search is given each source in turn."""
        self.harness.checked = checksum
        for case in self.graph.cases(algorithm):
            self.harness.time(case, run, *map(int, case.split(":")[1:]))


def total_length(lengths: Any) -> float:
    """Each library has its own negative or huge length for no path."""
    lengths = np.asarray(lengths, np.float64)
    return float(np.sum(lengths[(lengths >= 0) & (lengths < 1e18)] + 1))


def depths_in(parents: Any, order: Any) -> Any:
    """By pointer jumping, from a search's tree and its vertices in order."""
    depths = (parents >= 0).astype(np.int64)
    parents = np.where(parents >= 0, parents, order[0])
    while (parents != order[0]).any():
        depths, parents = depths + depths[parents], parents[parents]
    return depths[order]


def time_scipy(cases: Cases, graph: GraphInput) -> None:
    sparse = importlib.import_module("scipy.sparse")
    csgraph = importlib.import_module("scipy.sparse.csgraph")

    def matrix(values: Any) -> Any:
        return sparse.csr_array((values, graph.neighbours, graph.offsets), (graph.size, graph.size))

    # As float64, and as directed, since csgraph would otherwise convert or transpose it in every call.
    weighted = matrix(graph.weights.astype(np.float64))
    pattern = matrix(np.ones(len(graph.neighbours), np.float32))

    def pagerank() -> Any:
        shares = (DAMPING / np.maximum(graph.degrees, 1)).astype(np.float32)
        dangling = np.flatnonzero(graph.degrees == 0)
        ranks = np.full(graph.size, 1 / graph.size, np.float32)
        while True:
            before, ranks = ranks, pattern @ (ranks * shares)
            ranks += (1 - DAMPING + DAMPING * before[dangling].sum()) / graph.size
            if np.abs(ranks - before).sum() < TOLERANCE:
                return ranks

    def triangles() -> Any:
        order = graph.degrees * np.int64(graph.size) + np.arange(graph.size)
        is_upward = np.repeat(order, graph.degrees) < order[graph.neighbours]
        upward = matrix(is_upward.astype(np.float32)).copy()
        upward.eliminate_zeros()
        return (upward @ upward).multiply(upward).data.sum(dtype=np.float64)

    cases.time(
        "bfs",
        lambda source: csgraph.breadth_first_order(weighted, source),
        lambda found: total_length(depths_in(found[1], found[0])),
    )
    cases.time("sssp", lambda source: csgraph.dijkstra(weighted, indices=source), total_length)
    cases.time("components", lambda: csgraph.connected_components(weighted, connection="strong")[0])
    cases.time("pagerank", pagerank, np.max)
    if len(graph.neighbours) <= MOST_EDGES_FOR_A_PRODUCT:
        cases.time("triangles", triangles)
    elif cases.harness.wants("triangles"):
        print(f"scipy skips the triangles of {graph.path.stem}, which would take minutes", file=sys.stderr)
    mmread = importlib.import_module("scipy.io").mmread
    cases.time("read", lambda: mmread(graph.path.with_suffix(".mtx")), lambda read: read.data.sum())


def time_igraph(cases: Cases, graph: GraphInput) -> None:
    low, high, weights = graph.edges()
    built = importlib.import_module("igraph").Graph(graph.size)
    built.add_edges(np.column_stack([low, high]))
    lengths = weights.astype(np.float64).data
    wedges = np.sum(graph.degrees * (graph.degrees - 1.0)) / 2

    cases.time("bfs", built.distances, total_length)
    cases.time(
        "sssp", lambda source: built.distances(source, weights=lengths, algorithm="dijkstra"), total_length
    )
    cases.time("components", built.connected_components, len)
    # PRPACK takes no tolerance, and goes to 1e-10.
    cases.time("pagerank", lambda: built.pagerank(directed=False, damping=DAMPING), np.max)
    # This counts them without listing them.
    cases.time("triangles", built.transitivity_undirected, lambda share: round(share * wedges / 3))


def time_networkit(cases: Cases, graph: GraphInput) -> None:
    nk = importlib.import_module("networkit")
    low, high, weights = graph.edges()
    ends = (low.astype(np.uint64), high.astype(np.uint64))
    weighted = nk.GraphFromCoo((weights.astype(np.float64), ends), graph.size, weighted=True)
    plain = nk.GraphFromCoo(ends, graph.size)

    def pagerank() -> Any:
        ranks = nk.centrality.PageRank(plain, DAMPING, TOLERANCE)
        ranks.norm = nk.centrality.Norm.L1_NORM
        return ranks.run()

    def distances(search: Any) -> float:
        return total_length(search.getDistances())

    def triangles(clustering: Any) -> Any:
        return round(np.dot(clustering.scores(), graph.degrees * (graph.degrees - 1.0)) / 6)

    cases.time("bfs", lambda source: nk.distance.BFS(plain, source, storePaths=False).run(), distances)
    cases.time(
        "sssp", lambda source: nk.distance.Dijkstra(weighted, source, storePaths=False).run(), distances
    )
    cases.time("components", lambda: nk.components.ConnectedComponents(plain).run().numberOfComponents())
    cases.time(
        "components", lambda: nk.components.ParallelConnectedComponents(plain).run().numberOfComponents()
    )
    # In an undirected graph it drops the rank of vertices with no edges, which scales all ranks alike.
    cases.time("pagerank", pagerank, lambda ranks: max(ranks.scores()) / sum(ranks.scores()))
    cases.time(
        "triangles", lambda: nk.centrality.LocalClusteringCoefficient(plain, turbo=True).run(), triangles
    )


def time_ours(cases: Cases, graph: GraphInput) -> None:
    sf = importlib.import_module("streamfuse")
    sf.device(cases.harness.device).__enter__()
    built = sf.graph.Graph(*graph.edges(), vertices=graph.size, directed=False)

    def evaluated(*arrays: Any) -> Any:
        sf.eval(*arrays)
        return arrays[0]

    def count_components() -> Any:
        found = sf.graph.components(built)
        sf.eval(found.labels)
        return found.count

    def read() -> Any:
        edges = sf.graph.read_edges(graph.path.with_suffix(".mtx"))
        return evaluated(edges.weights, edges.sources, edges.targets)

    cases.time("bfs", lambda source: evaluated(*sf.graph.bfs(built, source)), total_length)
    cases.time("sssp", lambda source: evaluated(sf.graph.shortest_paths(built, source)), total_length)
    cases.time("components", count_components)
    cases.time(
        "pagerank",
        lambda: evaluated(sf.graph.pagerank(built, DAMPING, tolerance=TOLERANCE)),
        lambda ranks: float(ranks.max()),
    )
    cases.time("triangles", lambda: sf.graph.triangles(built))
    cases.time("read", read, lambda weights: float(weights.sum()))


def main() -> None:
    library, path, *arguments = sys.argv[1:]
    harness = Harness(library, arguments)
    harness.to_numpy = lambda result: result
    harness.once_above_ms = 2000
    graph = GraphInput(Path(path))
    timers = {"python": time_ours, "scipy": time_scipy, "igraph": time_igraph, "networkit": time_networkit}
    timers[library](Cases(harness, graph), graph)


if __name__ == "__main__":
    main()
