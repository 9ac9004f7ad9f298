"""Graphs, against SciPy."""

import gzip
import subprocess
import sys

import numpy as np
import pytest
import streamfuse as sf
from numpy.testing import assert_allclose, assert_array_equal
from streamfuse.graph import Graph

sparse = pytest.importorskip("scipy.sparse")
csgraph = pytest.importorskip("scipy.sparse.csgraph")


def matrix_of(sources, targets, size):
    weights = np.random.default_rng(1).integers(1, 256, len(sources))
    return sparse.coo_array((weights, (sources, targets)), (size, size)).tocsr()


def random_matrix(seed, size, edges):
    return matrix_of(*np.random.default_rng(seed).integers(0, size, (2, edges)), size)


MATRICES = {
    "scattered": random_matrix(2, 900, 1100),
    "dense": random_matrix(3, 200, 5000),
    "star": matrix_of(np.zeros(700, int), np.arange(1, 701), 701),
    "path": matrix_of(np.arange(1500), np.arange(1, 1501), 1501),
    "no edges": sparse.csr_array((5, 5), dtype=np.int64),
}
every_matrix = pytest.mark.parametrize("matrix", MATRICES.values(), ids=MATRICES)
both_ways = pytest.mark.parametrize("directed", [True, False])


def source_in(matrix):
    return np.argmax(np.diff(matrix.indptr))


@every_matrix
@both_ways
def test_bfs(matrix, directed):
    source = source_in(matrix)
    depths, parents = sf.graph.bfs(Graph(matrix, directed=directed), source)
    wanted = csgraph.dijkstra(matrix, directed, source, unweighted=True)
    assert_array_equal(np.asarray(depths), np.nan_to_num(wanted, posinf=-1))
    joined = (matrix if directed else matrix + matrix.T).toarray() > 0
    nearer = joined & (wanted[:, None] + 1 == wanted) & np.isfinite(wanted)
    smallest = np.where(nearer.any(0), nearer.argmax(0), -1)
    smallest[source] = source
    assert_array_equal(np.asarray(parents), smallest)


@every_matrix
@both_ways
def test_shortest_paths(matrix, directed):
    source = source_in(matrix)
    wanted = csgraph.dijkstra(matrix, directed, source)
    whole = sf.graph.shortest_paths(Graph(matrix, directed=directed), source)
    assert_array_equal(np.asarray(whole), np.nan_to_num(wanted, posinf=-1).astype(np.int64), strict=True)
    real = sf.graph.shortest_paths(Graph(matrix / 8, directed=directed), source, delta=3)
    assert_array_equal(np.asarray(real), wanted / 8, strict=True)


@every_matrix
def test_components(matrix):
    count, numbers = csgraph.connected_components(matrix, directed=False)
    found = sf.graph.components(Graph(matrix))
    assert found.count == count
    assert_array_equal(np.asarray(found.labels), np.unique(numbers, return_index=True)[1][numbers])


@every_matrix
@both_ways
def test_pagerank(matrix, directed):
    joined = (matrix if directed else matrix + matrix.T).toarray() > 0
    steps = joined / np.maximum(joined.sum(1, keepdims=True), 1)
    wanted = np.linalg.solve(np.eye(len(steps)) - 0.7 * steps.T, np.ones(len(steps)))
    ranks = sf.graph.pagerank(Graph(matrix, directed=directed), 0.7, tolerance=1e-10, dtype=sf.float64)
    assert_allclose(np.asarray(ranks), wanted / wanted.sum(), rtol=1e-6)


@every_matrix
def test_triangles(matrix):
    upward = sparse.triu(matrix + matrix.T > 0, 1).astype(np.int64)
    assert sf.graph.triangles(Graph(matrix)) == (upward @ upward).multiply(upward).sum()


@every_matrix
def test_product(matrix):
    x = np.random.default_rng(4).integers(-9, 9, matrix.shape[0])
    assert_array_equal(np.asarray(Graph(matrix) @ x), matrix @ x, strict=True)
    assert_allclose(np.asarray(Graph(matrix) @ sf.asarray(x / 7)), matrix @ (x / 7), atol=1e-9)


def test_no_vertices():
    graph = Graph([], [])
    assert (graph.vertex_count, sf.graph.components(graph).count, sf.graph.triangles(graph)) == (0, 0, 0)
    assert sf.graph.pagerank(graph).shape == (graph @ []).shape == (0,)


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"])
def test_every_sparse_format(layout, kind):
    graph = Graph(getattr(sparse, f"{layout}_{kind}")(np.array([[0, 2, 0], [3, 0, 0], [0, 0, 0]])))
    assert [part.tolist() for part in graph.outgoing()] == [[0, 1, 2, 2], [1, 0], [2, 3]]


def test_entries_mean_what_they_do_in_scipy():
    repeated = sparse.csr_array(([2, 3, 0], [1, 1, 2], [0, 2, 3, 3]), (3, 3))
    assert sf.graph.shortest_paths(Graph(repeated), 0).tolist() == [0, 5, 5]
    assert repeated.nnz == 3
    assert sf.graph.shortest_paths(Graph(sparse.eye_array(3, k=1, dtype=bool)), 0).tolist() == [0, 1, 2]


def test_vertices():
    assert Graph([1], [3]).ids.tolist() == [0, 1, 2, 3]
    assert Graph([1], [3], vertices=5).ids.tolist() == [0, 1, 2, 3, 4]
    assert Graph([1], [3], vertices=range(1, 4)).ids.tolist() == [1, 2, 3]
    graph = Graph([10**15], [3], vertices="occurring")
    assert graph.position_of(10**15) == 1
    assert sf.graph.bfs(graph, 10**15).parents.tolist() == [10**15, 10**15]


def test_files(tmp_path):
    path = tmp_path / "edges.csv.gz"
    path.write_bytes(gzip.compress(b"from,to,weight\n7,90,0.5\n90,12,2\n"))
    edges = sf.graph.read_edges(path)
    assert (edges.targets.tolist(), edges.vertices) == ([90, 12], "occurring")
    for graph in Graph(path), Graph(str(path)), Graph(edges):
        assert graph.ids.tolist() == [7, 12, 90]
        assert sf.graph.shortest_paths(graph, 7).tolist() == [0, 2.5, 0.5]
    (tmp_path / "roads.gr").write_text("p sp 3 1\na 1 2 5\n")
    assert Graph(tmp_path / "roads.gr").ids.tolist() == [1, 2, 3]
    with pytest.raises(FileNotFoundError):
        Graph(tmp_path / "absent.txt")


def test_kronecker_follows_its_seed_on_any_device():
    edges = sf.graph.kronecker(6, 4, seed=5)
    assert (edges.sources.shape, edges.vertices) == ((256,), range(64))
    assert edges.targets.tolist() == sf.graph.kronecker(6, 4, seed=5, device="cpu").targets.tolist()
    assert edges.targets.tolist() != sf.graph.kronecker(6, 4, seed=6).targets.tolist()


def test_devices_and_repr():
    graph = Graph([0, 1], [1, 2], np.float32([1, 2]), directed=False, device="cpu")
    assert repr(graph) == "<Graph of 3 vertices and 4 edges, symmetric, float32 weights, on cpu>"
    assert (graph @ [1, 1, 1]).device == "cpu"
    moved = graph.to_device(sf.default_device())
    assert (graph.device, sf.graph.bfs(moved, 0).depths.device) == ("cpu", sf.default_device())
    assert repr(Graph([0], [1])).endswith(f"directed, unweighted, on {sf.default_device()}>")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: Graph(sparse.csr_array((2, 3))), ValueError, "must be square"),
        (lambda: Graph(np.eye(2)), TypeError, "not one ndarray"),
        (lambda: Graph([0.5], [1]), TypeError, "ids must be integers"),
        (lambda: Graph([0], [2], vertices=range(0, 4, 2)), ValueError, "no gaps"),
        (lambda: sf.graph.bfs(Graph([0], [1]), 2), IndexError, "no vertex 2"),
        (lambda: sf.graph.shortest_paths(Graph([0], [1], [-1]), 0), ValueError, "negative"),
        (lambda: sf.graph.triangles(sparse.eye_array(2)), TypeError, "sf.graph.Graph"),
        (lambda: Graph([0], [1]) @ [1, 2, 3], ValueError, "2 vertices"),
        (lambda: np.ones(2) @ Graph([0], [1]), TypeError, "unsupported operand"),
    ],
)
def test_errors(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_scipy_is_not_imported():
    program = "import sys, streamfuse as sf; sf.graph.Graph; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
