"""Where NumPy keeps some of its functions."""

from . import stride_tricks

__all__ = ["stride_tricks"]
