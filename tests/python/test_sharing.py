"""Memory that is shared with other libraries."""

import gc
import weakref

import numpy as np
import pytest
import streamfuse as sf

pytestmark = pytest.mark.usefixtures("on_host")


def test_foreign_memory_is_copied_unless_sharing_is_asked_for():
    host = np.ones(4096)
    total = sf.asarray(host).sum()
    shared = sf.asarray(host[::-2], copy=False)
    doubled = shared * 2
    host[:] = 0
    shared[0] = 5
    assert (float(total), float(doubled.sum()), host[-1]) == (4096, 4096, 5)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float32", "complex128"])
def test_dlpack_shares_both_ways(dtype):
    host = np.zeros((2, 3), dtype).T
    ours = sf.from_dlpack(host)
    ours[2, 1] = True
    assert (host[2, 1], ours.dtype) == (1, dtype)
    mine = sf.zeros((2, 3), dtype)[:, 1:]
    np.from_dlpack(mine)[1, 0] = 1
    assert np.asarray(mine).astype(bool).tolist() == [[False, False], [True, False]]
    np.asarray(mine, copy=False)[0, 1] = 1
    assert bool(mine[0, 1])


def test_read_only_memory_stays_so():
    host = np.zeros(3)
    host.flags.writeable = False
    for ours in (sf.from_dlpack(host), sf.asarray(host, copy=False)):
        with pytest.raises(ValueError, match="read-only"):
            ours[0] = 1
        assert not np.from_dlpack(ours).flags.writeable


@pytest.mark.parametrize("share", [sf.from_dlpack, lambda host: sf.asarray(host, copy=False)])
def test_lent_memory_lives_as_long_as_it_is_needed(share):
    host = np.arange(3.0)
    alive = weakref.ref(host)
    view = share(host)[1:]
    del host
    gc.collect()
    assert view.tolist() == [1, 2]
    del view
    sf.eval()
    assert alive() is None


def test_a_fused_function_reads_in_place_in_one_kernel():
    @sf.fuse
    def formula(x, y, scale):
        return {"root": sf.sqrt(x * scale + y) * x - 1}

    x, y = np.arange(100000.0), np.ones(100000)
    sf.reset_counters()
    before = sf.counters()["peak_bytes"]
    result = formula(x, y, scale=2.5)["root"]
    assert sf.counters()["launches"] == 1
    assert sf.counters()["peak_bytes"] - before < 1.2 * x.nbytes
    assert type(result) is np.ndarray
    np.testing.assert_array_equal(result, np.sqrt(x * 2.5 + y) * x - 1)


def test_a_fused_function_keeps_program_order_over_aliases():
    kept = []

    @sf.fuse
    def shift(a, b):
        kept.append(b + 0)
        early = b * 1
        a += 10
        return early, b * 1, b

    host = np.arange(3.0)
    early, late, same = shift(host, host)
    host[:] = -1
    assert [each.tolist() for each in (early, late, same, kept[0])] == [
        [0, 1, 2],
        [10, 11, 12],
        [10, 11, 12],
        [0, 1, 2],
    ]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_pytorch(device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    tensor = torch.arange(5.0, device=device)[1:]
    result = sf.fuse(lambda x: x * x + 1)(tensor)
    assert (type(result), result.device, result.tolist()) == (torch.Tensor, tensor.device, [2, 5, 10, 17])
    assert torch.from_dlpack(sf.from_dlpack(tensor)).data_ptr() == tensor.data_ptr()


def test_cupy_on_a_stream_of_its_own():
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        result = sf.fuse(lambda x: x.sum())(cupy.cumsum(cupy.ones(1 << 24)))
    assert (type(result), float(result)) == (cupy.ndarray, (1 << 23) * ((1 << 24) + 1))


def test_devices_together_share_host_memory():
    team = "cpu+opencl:0"
    host = np.arange(1000.0)
    x = sf.asarray(host, device=team, copy=False)
    host[0] = 5
    doubled = x * 2
    assert doubled.device == team
    assert doubled.__dlpack_device__() == host.__dlpack_device__()
    assert np.array_equal(np.from_dlpack(doubled), host * 2)
    assert "float64" in sf.__array_namespace_info__().dtypes(device=team)
