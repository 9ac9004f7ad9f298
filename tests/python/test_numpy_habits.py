"""Everyday NumPy code, run with only the import changed."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
import streamfuse as sf

RANDOM = np.random.default_rng(1)
MATRIX = RANDOM.normal(size=(6, 6))
HOLED = np.where(MATRIX > 1, np.nan, MATRIX)
WHOLE = RANDOM.integers(-4, 9, size=(4, 5))

# Each is run with x, h and k as the three arrays above.
EXPRESSIONS = """
x.sum(), x.mean(0), x.std(axis=1, ddof=1), x.max(1, keepdims=True), x.argmin(), k.prod(1), k.any(0)
x.reshape(4, -1), x.reshape((9, 4), order="F"), x.T.ravel(), x.transpose(1, 0), x.flatten(), x.swapaxes(0, 1)
x.astype("float32"), k.astype(np.uint8), k.astype(float), x.astype(int), x.round(2), x.clip(-1, 1), k.cumsum()
k + 0.5, k / 2, k // 3, k % -3, 2**k.clip(0, 9), -k, abs(k), k & 6, k << 2, k * np.float32(2), np.int8(3) - k
x[2], x[2, 3], x[-1, ::-2], x[..., None], x[[0, 2]], x[x > 0], x[[0, 1], [2, 3]], x[np.int64(1)], x[[]]
x[k[0, 0] % 2]
xp.concatenate([x, x], 1), xp.vstack([k, k[0]]), xp.hstack([k[0], [1]]), xp.column_stack([k[0], k[1]])
xp.append(k, 1)
xp.cumsum(x, 1), xp.dot(x, x), xp.dot(x[0], x[1]), x @ x[0], xp.power(x, 2), xp.arctan2(x, 2)
xp.outer(k, k[0])
xp.einsum("ij,kj->ik", x, x), xp.einsum("ii", x), xp.trace(x), xp.diag(x), xp.kron(k, k)
xp.tensordot(x, x, (0, 1))
xp.linalg.norm(x), xp.linalg.norm(x, 1, axis=0), xp.linalg.inv(x), xp.linalg.solve(x, x[0]), xp.linalg.det(x)
xp.linalg.svd(x, compute_uv=False), xp.linalg.eigvalsh(x @ x.T), xp.linalg.lstsq(x[:, :3], x[0])[0]
xp.fft.fft(x), xp.fft.irfft(xp.fft.rfft(x[0], 7), 7), xp.fft.fft2(x), xp.fft.fftshift(xp.fft.fftfreq(5))
xp.nansum(h), xp.nanmean(h, 0), xp.nanmax(h, 1), xp.nanstd(h, ddof=1), xp.nanmedian(h), xp.nanargmin(h)
xp.nan_to_num(h)
xp.percentile(x, 30), xp.percentile(x, [10, 90], axis=1), xp.median(k, 0), xp.average(x, 0, weights=abs(x[0]))
xp.ptp(k)
xp.allclose(x, x + 1e-10), xp.array_equal(k, k), xp.isclose(h, h, equal_nan=True), xp.cov(x)
xp.corrcoef(x[0], x[1])
xp.convolve(x[0], x[1, :3], "same"), xp.lib.stride_tricks.sliding_window_view(x[0], 3).mean(1)
xp.diff(k, 2, 0)
xp.sort(x, 0), xp.argsort(k, kind="stable"), xp.searchsorted(xp.sort(k[0]), k, side="right")
xp.lexsort((k[0], k[1]))
xp.unique(k, return_index=True, return_inverse=True, return_counts=True), xp.unique(h, return_counts=True)
xp.histogram(x, 4), xp.histogram(x, [-1, 0, 2], density=True), xp.bincount(abs(k[0])), xp.isin(k, [1, 2])
xp.digitize(x, [0, 1])
xp.where(x > 0, x, 0), xp.where(k > 3), xp.argwhere(k > 5), xp.flatnonzero(k)
xp.unravel_index(x.argmax(), x.shape)
xp.zeros(3), xp.ones((2, 1), int), xp.full(2, 7), xp.eye(3, k=1), xp.arange(1, 2, 0.25), xp.linspace(0, 1, 5)
xp.zeros_like(k)
xp.array([[1, 2.5]]), xp.array([x[0, 0], 2]), xp.array(3, ndmin=2), xp.meshgrid(k[0], k[:, 0]), xp.tile(k, 2)
xp.repeat(k, 2, 0)
xp.pad(k, 1), xp.pad(k, ((1, 0), (0, 2)), "edge"), xp.roll(k, 2), xp.split(x, 2), xp.array_split(x, [1, 4], 1)
xp.flipud(k)
xp.add.reduce(k), xp.maximum.reduce(k, 1), xp.multiply.accumulate(k), xp.subtract.outer(k[0], k[1])
xp.fmax(h, 0)
xp.interp(x, [-1, 1], [0, 5]), xp.deg2rad(k), xp.add(k, 1, dtype=float), divmod(k, 3)
xp.asarray(np.ones(2, ">f8")) + 1
""".strip().splitlines()


@pytest.mark.parametrize("expression", EXPRESSIONS, ids=lambda text: text[:24])
def test_expression(like_numpy, expression):
    def program(xp):
        return eval(
            expression,
            {"xp": xp, "np": np, "x": xp.array(MATRIX), "h": xp.array(HOLED), "k": xp.array(WHOLE)},
        )

    like_numpy(program, 1e-10)


def test_writes(like_numpy):
    def program(xp):
        x = xp.array(MATRIX)
        before, row, doubled = x[0, 0], x[1], x * 2
        x[0, 0] = 9
        x[0, 1], x[0, 2] = x[0, 2], x[0, 1]
        x[1:] += x[:-1]
        x[x < 0] = 0
        x[[2, 3], 0] = [7, 8]
        x[4] **= 2
        x[5, 5] += 1
        xp.multiply(x[2], 3, out=x[3])
        xp.sqrt(x, x, where=x > 4)
        xp.sum(x[:2], axis=0, out=x[5])
        xp.add.at(x, ([0, 0, 1], [1, 1, 2]), 5)
        xp.maximum.at(x[4], [0, 0], [1.5, 3.5])
        x.sort(0)
        return x, before, row, doubled

    like_numpy(program)


def test_out_is_returned():
    x = sf.zeros(2)
    assert sf.add(x, 1, out=x) is x


def test_numpy_functions_hand_over_to_ours():
    x = sf.asarray(MATRIX)
    for result in (
        np.exp(x),
        np.sum(x, 0),
        MATRIX + x,
        np.concatenate([x, MATRIX]),
        np.linalg.inv(x),
        np.float32(2) * x,
    ):
        assert isinstance(result, sf.Array)
    host = MATRIX.copy()
    host += x.to_device("auto")
    np.testing.assert_array_equal(host, 2 * MATRIX)


def test_numbers_come_back_as_python_numbers():
    x = sf.asarray([[1, 2], [3, 4]])
    assert x.tolist() == [[1, 2], [3, 4]]
    assert [int(row[1]) for row in x] == [2, 4]
    assert (float(x.mean()), complex(x[0, 0] * 1j), "abcde"[x[1, 0]], f"{x.mean():.2f}") == (
        2.5,
        1j,
        "d",
        "2.50",
    )
    assert sf.asarray(0.5, sf.float16).item() == 0.5
    assert 3 in x
    assert repr(x.to_device("auto")) == "Array([[1 2]\n       [3 4]], dtype=int64)"


def test_copies_and_pickles_are_separate():
    x = sf.arange(6).reshape(2, 3).T
    others = [pickle.loads(pickle.dumps(x)), copy.copy(x), copy.deepcopy(x), sf.array(x), np.asarray(x)]
    x[0, 0] = 9
    for other in others:
        assert other.tolist() == [[0, 3], [1, 4], [2, 5]]
    assert others[0].device == x.device


def test_files(tmp_path):
    sf.save(tmp_path / "x", sf.asarray(MATRIX))
    sf.savez(tmp_path / "both", WHOLE, second=sf.ones(2))
    np.testing.assert_array_equal(np.load(tmp_path / "x.npy"), MATRIX)
    assert {name: x.shape for name, x in sf.load(tmp_path / "both.npz").items()} == {
        "arr_0": (4, 5),
        "second": (2,),
    }


def test_mapped_files(tmp_path):
    path = tmp_path / "x.npy"
    np.save(path, np.asfortranarray(MATRIX))
    x = sf.load(path, mmap_mode="r")
    assert str(path.resolve()) in Path("/proc/self/maps").read_text()
    np.testing.assert_array_equal(np.asarray(x), MATRIX)
    x[0, 0] = 99
    assert x[0, 0] == 99
    np.testing.assert_array_equal(np.load(path), MATRIX)
    with pytest.raises(ValueError, match="mmap_mode"):
        sf.load(path, mmap_mode="r+")


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("x[9]", IndexError),
        ("x[1.5]", IndexError),
        ("x.sum(3)", np.exceptions.AxisError),
        ("x + sf.ones(5)", ValueError),
        ("bool(x)", ValueError),
        ("x + 'a'", TypeError),
        ("x += 0.5", TypeError),
        ("len(x[0])", TypeError),
        ("sf.asarray(['a'])", TypeError),
        ("sf.asarray(np.ma.masked_array([1], [True]))", TypeError),
        ("x.astype('uint8') + 300", OverflowError),
        ("x.astype('uint8')[0] = 300", OverflowError),
        ("sf.linalg.inv(sf.zeros((2, 2)))", np.linalg.LinAlgError),
        ("sf.load('missing.npy')", FileNotFoundError),
        ("sf.eval(sf.zeros(2**50))", MemoryError),
        ("sf.zeros(1, device='gpu')", RuntimeError),
        ("sf.Array()", TypeError),
        ("x + np.ma.masked_array([1], [True])", TypeError),
        ("sf.multiply(x, 1.5, dtype=int)", TypeError),
        ("x[0] = 2**70", OverflowError),
        ("x[0] = float('nan')", ValueError),
        ("x.sum(out=x)", ValueError),
        ("sf.random.normal(x, 1, (2, 1))", ValueError),
    ],
)
def test_errors_have_the_usual_types(statement, error):
    with pytest.raises(error):
        exec(statement, {"sf": sf, "np": np, "x": sf.arange(3)})


def test_a_missing_name_says_what_to_do():
    with pytest.raises(AttributeError, match=r"does not have NumPy's polyfit.*numpy\.asarray"):
        _ = sf.polyfit


def test_random_numbers():
    random = sf.random.default_rng(7)
    normal = np.asarray(random.normal(3, 2, 20000))
    assert (abs(normal.mean() - 3), abs(normal.std() - 2)) < (0.1, 0.1)
    assert set(random.integers(2, 5, 200).tolist()) == {2, 3, 4}
    assert sorted(random.choice(9, 9, replace=False).tolist()) == list(range(9))
    assert set(random.choice([5, 6, 7], 200, p=[0.5, 0, 0.5]).tolist()) == {5, 7}
    assert sf.random.default_rng(1).random(3).tolist() == sf.random.default_rng(1).random(3).tolist()


def test_single_numbers_behave_as_scalars(like_numpy):
    def program(xp):
        m = xp.zeros((3, 2))
        for i in xp.arange(3):
            m[i][0] = i + 1
        m[m[:, 0].argmax()][1] = 77
        n = xp.arange(4)
        total, history = n[0], []
        for value in n:
            total += value
            history.append(total)
        half = n.sum()
        half /= 4
        n[3] /= 2
        cell = same = xp.zeros(())
        cell += 1
        view = m[0, 0, ...]
        view += 5
        return m, history, half, n, same, [0] * n[2], n == None  # noqa: E711

    like_numpy(program)


def test_types_in_ufunc_arguments(like_numpy):
    def program(xp):
        x, small = xp.array([10.0, 20.0]), xp.array([5], "u1")
        xp.subtract.at(x, [0], xp.array([1], "u1"))
        xp.subtract.at(small, [0], 1)
        return (
            x,
            small,
            xp.less(x / 10, 0.95, dtype=bool),
            xp.abs(x * 1j, dtype=float),
            xp.multiply(small, 100, dtype=int),
            x + np.ones(2, ">f8"),
            xp.percentile(x.astype("f4"), 25),
        )

    like_numpy(program)


def test_a_generator_pickles_where_it_had_got_to():
    random = sf.random.default_rng(1)
    random.random()
    assert float(pickle.loads(pickle.dumps(random)).random()) == float(random.random())
