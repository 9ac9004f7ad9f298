"""Forcing work, and asking about it."""

from . import _core
from ._array import Array
from ._streams import Stream


def eval(*arrays: Array) -> None:
    """Computes the arrays now, and waits for their devices. Those of one shape share a pass."""
    _core.eval(arrays)


def explain(x: Array | Stream, /) -> str:
    """The kernels that reading it would run, the bytes that each moves, and why it ends where it does."""
    return x.explain() if isinstance(x, Stream) else _core.explain(x)
