"""Where NumPy keeps sliding_window_view."""

from streamfuse._core import sliding_window_view

__all__ = ["sliding_window_view"]
