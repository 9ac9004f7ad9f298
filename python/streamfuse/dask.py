"""Dask arrays whose chunks are ours. Importing this tells Dask about them."""

from __future__ import annotations

from typing import Any

import dask.array
from dask.sizeof import sizeof

from ._array import Array
from ._creation import asarray

dask.array.register_chunk_type(Array)
sizeof.register(Array, lambda x: x.nbytes)


def from_dask(x: dask.array.Array) -> dask.array.Array:
    """The same elements, with each chunk on the default device of the worker that has it."""
    return x.map_blocks(asarray, meta=asarray(x._meta, device="auto"))


def workers(gpus: int, **options: Any) -> dict[str, dict[str, Any]]:
    """For distributed.SpecCluster: a process for each GPU of this machine, which sees that one alone."""
    from distributed import Nanny

    def worker(gpu: int) -> dict[str, Any]:
        settings = {"CUDA_VISIBLE_DEVICES": str(gpu), "STREAMFUSE_DEVICE": "cuda:0"} | options.get("env", {})
        return {"cls": Nanny, "options": {"nthreads": 1} | options | {"env": settings}}

    return {f"gpu{gpu}": worker(gpu) for gpu in range(gpus)}
