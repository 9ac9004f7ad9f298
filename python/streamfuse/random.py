"""Random numbers from Philox4x32-10. They fuse, and are the same on every device, but are not NumPy's."""

from __future__ import annotations

import operator
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._array import Array
from ._creation import asarray
from ._missing import missing_from

__getattr__ = missing_from("random")

Size = int | Sequence[int] | None


def _shape(size: Size, *parameters: Any) -> Any:
    if size is None:
        return _core.broadcast_shapes([np.shape(each) for each in parameters])
    for each in parameters:
        _core.broadcast_to(each, size)  # It raises if they do not fit.
    return size


class Generator:
    """Each call takes the next draw from its seed."""

    def __init__(self, seed: int | None = None) -> None:
        number = int.from_bytes(os.urandom(8)) if seed is None else operator.index(seed)
        if not 0 <= number < 2**64:
            raise ValueError(f"a seed is from 0 up to 2**64, not {number}")
        self._bits = _core.Random(number)

    def random(self, size: Size = None, dtype: Any = np.float64) -> Array:
        """Uniform from 0 up to 1."""
        return self._bits.uniform(_shape(size), dtype)

    def standard_normal(self, size: Size = None, dtype: Any = np.float64) -> Array:
        """Normal, with mean 0 and standard deviation 1."""
        return self._bits.normal(_shape(size), dtype)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Size = None) -> Array:
        """Uniform from low up to high."""
        return _core.add(self.random(_shape(size, low, high)) * _core.subtract(high, low), low)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None) -> Array:
        """Normal, with that mean and standard deviation."""
        return _core.add(self.standard_normal(_shape(size, loc, scale)) * scale, loc)

    def exponential(self, scale: Any = 1.0, size: Size = None) -> Array:
        """Exponential, with that mean."""
        return _core.multiply(-_core.log1p(-self.random(_shape(size, scale))), scale)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Size = None,
        dtype: Any = np.int64,
        endpoint: bool = False,
    ) -> Array:
        """Uniform from low up to high, or from 0 up to low."""
        first, end = (0, low) if high is None else (low, high)
        return self._bits.integers(int(first), int(end) + endpoint, _shape(size), dtype)

    def permutation(self, x: Any, axis: int = 0) -> Array:
        """A copy in a random order along an axis, or the integers below x in one."""
        if np.ndim(x) == 0:
            return self._bits.permutation(int(x))
        return _core.take(x, self._bits.permutation(np.shape(x)[axis]), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Puts an array in a random order along an axis."""
        if isinstance(x, list):
            x[:] = [x[place] for place in self.permutation(len(x)).tolist()]
        else:
            asarray(x, copy=False)[...] = self.permutation(x, axis)

    def choice(self, a: Any, size: Size = None, replace: bool = True, p: Any = None, axis: int = 0) -> Array:
        """Elements of a, or integers below it, with equal chances or those of p."""
        count = int(a) if np.ndim(a) == 0 else np.shape(a)[axis]
        if p is not None and (
            np.shape(p) != (count,) or not (asarray(p) >= 0).all() or abs(float(asarray(p).sum()) - 1) > 1e-6
        ):
            raise ValueError(f"choice: p must be {count} chances that add up to 1")
        if replace and p is None:
            places = self.integers(count, size=size)
        elif replace:
            totals = _core.cumulative_sum(p, dtype=float)
            places = _core.searchsorted(totals / totals[-1], self.random(size), True)
        else:
            wanted = int(np.prod(_shape(size)))
            if wanted > (count if p is None else int(_core.count_nonzero(p, None, False))):
                raise ValueError(f"choice: there are not {wanted} elements to take without replacement")
            # The first to ring among exponential clocks with those rates.
            times = self.exponential(size=count) / (1 if p is None else asarray(p))
            places = _core.top_k(times, wanted, descending=False)[1].reshape(_shape(size))
        return places if np.ndim(a) == 0 else _core.take(a, places, axis)


def default_rng(seed: int | Generator | None = None) -> Generator:
    """A generator from a seed, or from the system's entropy."""
    return seed if isinstance(seed, Generator) else Generator(seed)


_shared = Generator()
random = random_sample = _shared.random
uniform, normal, standard_normal, exponential = (
    _shared.uniform,
    _shared.normal,
    _shared.standard_normal,
    _shared.exponential,
)
permutation, shuffle, choice, randint = _shared.permutation, _shared.shuffle, _shared.choice, _shared.integers


def seed(seed: int | None = None) -> None:
    """Seeds this module's own functions."""
    Generator.__init__(_shared, seed)


def rand(*shape: int) -> Array:
    """Uniform from 0 up to 1."""
    return random(shape)


def randn(*shape: int) -> Array:
    """Normal, with mean 0 and standard deviation 1."""
    return standard_normal(shape)
