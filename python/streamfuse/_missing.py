"""The error for a name that NumPy has and we do not."""

from collections.abc import Callable
from typing import NoReturn

import numpy as np


def missing_from(submodule: str = "") -> Callable[[str], NoReturn]:
    """A module's __getattr__."""
    prefix = f"{submodule}." if submodule else ""

    def __getattr__(name: str) -> NoReturn:
        theirs = dir(getattr(np, submodule) if submodule else np)
        if name.startswith("_") or name not in theirs:
            raise AttributeError(f"streamfuse has no attribute {prefix + name!r}")
        raise AttributeError(
            f"streamfuse does not have NumPy's {prefix}{name}. To use NumPy's on the host, "
            f"give it numpy.asarray(x), and bring the result back with streamfuse.asarray"
        )

    return __getattr__
