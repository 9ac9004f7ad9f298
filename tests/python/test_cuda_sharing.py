"""DLPack on a CUDA device, or on the test double, with our own arrays standing in for another library's."""

import pytest
import streamfuse as sf

pytestmark = pytest.mark.skipif(
    not sf.default_device().startswith("cuda"), reason="the default device is not CUDA"
)


class Foreign:
    def __init__(self, array):
        self.array = array
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, **options):
        self.stream = options["stream"]
        return self.array.__dlpack__(**options)


def test_a_misaligned_slice_is_shared_with_no_copy_and_on_our_stream():
    whole = sf.arange(9, dtype=sf.float32)
    foreign = Foreign(whole[1:])
    sf.reset_counters()
    shared = sf.from_dlpack(foreign)
    shared *= 2
    assert sf.counters()["bytes_uploaded"] == sf.counters()["bytes_downloaded"] == 0
    assert (foreign.__dlpack_device__(), shared.device) == ((2, 0), "cuda:0")
    assert foreign.stream > 2
    assert whole.tolist() == list(range(0, 18, 2))


def test_a_consumer_may_ask_for_the_host():
    assert sf.ones(2).__dlpack__(dl_device=(1, 0), copy=True) is not None
    with pytest.raises(BufferError):
        sf.ones(2).__dlpack__(dl_device=(1, 0), copy=False)
