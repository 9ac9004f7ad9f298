import numpy as np
import pytest
import streamfuse as sf


def agree(got, wanted, tolerance):
    if isinstance(wanted, tuple | list):
        for each, other in zip(got, wanted, strict=True):
            agree(each, other, tolerance)
        return
    assert isinstance(got, sf.Array) or np.ndim(wanted) == 0
    got, wanted = np.asarray(got), np.asarray(wanted)
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
    np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=tolerance)


@pytest.fixture
def like_numpy():
    """Runs `program(xp)` with each library as xp, and compares values, shapes and dtypes."""
    return lambda program, tolerance=1e-12: agree(program(sf), program(np), tolerance)


@pytest.fixture
def on_host():
    with sf.device("auto"):
        yield
