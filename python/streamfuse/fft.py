"""Fourier transforms of any length, on every device."""

# ruff: noqa: I001
from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._array import Array
from ._core import (
    fft, fftfreq, fftn, fftshift, hfft, ifft, ifftn, ifftshift, ihfft, irfft, irfftn, rfft, rfftfreq, rfftn,
)  # fmt: skip
from ._missing import missing_from

__getattr__ = missing_from("fft")

Lengths = Sequence[int] | None


def fft2(x: Any, s: Lengths = None, axes: Sequence[int] = (-2, -1), norm: str | None = None) -> Array:
    """fftn over the last two axes."""
    return fftn(x, s, axes, norm)


def ifft2(x: Any, s: Lengths = None, axes: Sequence[int] = (-2, -1), norm: str | None = None) -> Array:
    """ifftn over the last two axes."""
    return ifftn(x, s, axes, norm)


def rfft2(x: Any, s: Lengths = None, axes: Sequence[int] = (-2, -1), norm: str | None = None) -> Array:
    """rfftn over the last two axes."""
    return rfftn(x, s, axes, norm)


def irfft2(x: Any, s: Lengths = None, axes: Sequence[int] = (-2, -1), norm: str | None = None) -> Array:
    """irfftn over the last two axes."""
    return irfftn(x, s, axes, norm)


__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift", "ihfft",
    "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]  # fmt: skip
