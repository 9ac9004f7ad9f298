"""Corners of the Array API standard."""

import math

import pytest
import streamfuse as sf


def test_inspection():
    x = sf.ones(1)
    info = x.__array_namespace__(api_version="2025.12").__array_namespace_info__()
    assert x.device == info.default_device()
    assert x.device in info.devices()
    assert list(info.dtypes(kind="complex floating")) == ["complex64", "complex128"]
    assert type(sf.finfo(x).eps) is float
    with pytest.raises(ValueError, match="2099"):
        x.__array_namespace__(api_version="2099.01")


def test_a_mask_may_have_an_empty_axis():
    assert sf.ones((0, 1))[sf.ones((0, 0), bool)].shape == (0,)


def test_a_diagonal_may_be_anywhere():
    assert sf.eye(2, k=2**63).tolist() == [[0, 0], [0, 0]]


def test_expm1_of_a_complex_zero_is_positive():
    assert math.copysign(1, complex(sf.expm1(sf.asarray(complex(-0.0, 0.0)))).real) == 1


def test_results_have_their_names():
    x = sf.asarray([[2.0, 0.0], [0.0, 2.0]])
    assert sf.unique_counts(x).counts.tolist() == [2, 2]
    assert sf.linalg.svd(x).S.tolist() == [2, 2]
    assert type(sf.unstack(x)) is tuple


def test_copy_false_is_kept_or_refused():
    x = sf.ones(2)
    assert sf.asarray(x, copy=False) is x
    assert x.astype(x.dtype, copy=False) is x
    with pytest.raises(ValueError, match="copy"):
        sf.asarray(x, dtype=sf.int8, copy=False)
    with pytest.raises(ValueError, match="copy"):
        sf.asarray([1], copy=False)


def test_tanh_at_infinity_has_the_sign_of_the_imaginary_part():
    assert math.copysign(1, complex(sf.tanh(sf.asarray(complex(math.inf, 2)))).imag) == 1
