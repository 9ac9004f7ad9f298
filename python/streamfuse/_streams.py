"""Streams: kernels from Python lambdas, through the library's tracer."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core
from ._array import Array
from ._creation import asarray
from ._tracing import Form, Table, common_form, dtype_of, flatten, form_of, nested, settled_form, trace

Kernel = Callable[..., Any]
BOOL, INDEX = np.dtype(bool), np.dtype(np.int64)


def _spreading(function: Kernel, form: Form, extras: int = 0) -> Kernel:
    """A tuple is spread over the function's parameters if it has that many."""
    if not isinstance(form, tuple) or len(form) < 2:
        return function
    try:
        if not hasattr(function, "nin"):
            inspect.signature(function).bind(*range(len(form) + extras))
    except TypeError:
        return function
    return lambda item, *rest: function(*item, *rest)


def _result(leaves: Sequence[_core.Scalar], form: Form) -> Any:
    if not isinstance(form, tuple):
        return _core.from_leaves(leaves, form)
    ends = [0, *itertools.accumulate(len(_core.leaves_of(dtype_of(part))) for part in form)]
    return tuple(_result(leaves[ends[number] : ends[number + 1]], part) for number, part in enumerate(form))


class Stream:
    """A recipe for a sequence. A stage traces its lambdas at once; nothing runs until a terminal call."""

    def __init__(self, pipeline: _core.Pipeline, form: Form) -> None:
        self._pipeline = pipeline
        self._form = form

    @property
    def dtype(self) -> np.dtype[Any]:
        """The elements' type. A tuple's is a record with the fields f0, f1, and so on."""
        return dtype_of(self._form)

    def _trace(self, function: Kernel, result: Form = None, *extras: Form) -> tuple[_core.Closure, Form]:
        return trace(_spreading(function, self._form, len(extras)), [self._form, *extras], result)

    def _comparator(self, is_before: Kernel) -> _core.Closure:
        return trace(is_before, [self._form] * 2, BOOL)[0]

    def _fold(self, initial: Any, combine: Kernel) -> tuple[list[_core.Scalar], _core.Closure, Form]:
        form = settled_form(common_form(initial, self._form), lambda each: trace(combine, [each, each])[1])
        return flatten(initial, form), trace(combine, [form, form], form)[0], form

    def on(self, device: str) -> Stream:
        """The same, with the whole stream run on that device."""
        return Stream(_core.on(self._pipeline, device), self._form)

    def map(self, function: Kernel) -> Stream:
        """function(item), which may be a number, a tuple, a record or a dict of fields."""
        closure, form = self._trace(function)
        return Stream(_core.map(self._pipeline, closure), form)

    def filter(self, predicate: Kernel) -> Stream:
        """The items for which predicate(item) holds."""
        return Stream(_core.filter(self._pipeline, self._trace(predicate, BOOL)[0]), self._form)

    def expand(self, count: Kernel, function: Kernel) -> Stream:
        """function(item, rank) for each rank below count(item)."""
        counter, counted = self._trace(count)
        if dtype_of(counted).kind not in "iub":
            raise TypeError(f"expand: a count is an integer, not {dtype_of(counted)}; convert it with astype")
        closure, form = self._trace(function, None, INDEX)
        return Stream(_core.expand(self._pipeline, counter, closure), form)

    def scan(self, initial: Any, combine: Kernel, *, inclusive: bool = True) -> Stream:
        """Running results of an associative operator."""
        leaves, closure, form = self._fold(initial, combine)
        return Stream(_core.scan(self._pipeline, leaves, closure, inclusive), form)

    def exclusive_scan(self, initial: Any, combine: Kernel) -> Stream:
        """The same, starting with the initial value."""
        return self.scan(initial, combine, inclusive=False)

    def reduce(self, initial: Any, combine: Kernel) -> Any:
        """All the items combined, in order, by an associative operator."""
        leaves, closure, form = self._fold(initial, combine)
        return _result(_core.reduce(self._pipeline, leaves, closure), form)

    def summarize(self, *statistics: str) -> tuple[Any, ...]:
        """Any of "sum", "count", "min" and "max", from one pass."""

        def form_for(name: str, form: Form) -> Form:
            if name == "count":
                return INDEX
            if name == "sum" and isinstance(form, tuple):
                return tuple(form_for(name, part) for part in form)
            if name not in ("sum", "min", "max") or dtype_of(form).kind not in (
                "biufc" if name == "sum" else "biuf"
            ):
                raise TypeError(f"there is no statistic {name!r} of {dtype_of(form)}; use reduce")
            return np.zeros(0, form).sum().dtype if name == "sum" else form

        forms = tuple(form_for(name, self._form) for name in statistics)
        wanted = [_core.Statistic[name.upper()] for name in statistics]
        return tuple(
            _result(_core.summarize(self._pipeline, wanted, len(_core.leaves_of(dtype_of(forms)))), forms)
        )

    def sum(self) -> Any:
        """Integers are summed in 64 bits, and tuples member by member."""
        return self.summarize("sum")[0]

    def count(self) -> int:
        """The number of items."""
        return int(self.summarize("count")[0])

    def min(self) -> Any:
        """NaN if any item is."""
        return self.summarize("min")[0]

    def max(self) -> Any:
        """NaN if any item is."""
        return self.summarize("max")[0]

    def to_array(self) -> Array:
        """The items, on the device that made them. Whatever takes an array calls this for a stream."""
        return _core.collect(self._pipeline, self.dtype)

    __streamfuse_array__ = to_array

    def _stored(self) -> tuple[Array, Stream]:
        elements = self.to_array()
        return elements, Stream(_core.zip([elements]), self._form).on(elements.device)

    def explain(self) -> str:
        """The kernels that to_array would run, the bytes that they move, and where and why."""
        return _core.explain_stream(self._pipeline, self.dtype)

    def find_if(self, predicate: Kernel) -> int | None:
        """The position of the first item for which predicate(item) holds. It stops early."""
        position = _core.find_in(_core.map(self._pipeline, self._trace(predicate, BOOL)[0]))
        return None if position < 0 else position

    def partition(self, predicate: Kernel) -> tuple[Array, int]:
        """The items that pass and then the others, each in order, and the count of the former."""
        elements, again = self._stored()
        return _core.partition_by(elements, again.map(predicate))

    def sort_by(self, key: Kernel, *, descending: bool = False) -> Array:
        """The items in the order of key(item), which may be a tuple."""
        elements, again = self._stored()
        return _core.sort_by_key(again.map(key), elements, -1, descending)[1]

    def sort_with(self, is_before: Kernel) -> Array:
        """The items in a strict weak order. Sorting by a key is faster."""
        return _core.sort_with(self, self._comparator(is_before))

    def sorted_until_with(self, is_before: Kernel) -> int:
        """The length of the longest start that is in that order."""
        return _core.sorted_until_with(self, self._comparator(is_before))

    def _alike(self, other: Stream) -> Stream:
        if other.dtype != self.dtype:
            raise TypeError(f"the two streams must have one type, but have {self.dtype} and {other.dtype}")
        return other

    def merge_with(self, other: Stream, is_before: Kernel) -> Array:
        """Two streams that are in that order, as one."""
        return _core.merge_with(self, self._alike(other), self._comparator(is_before))

    def searchsorted_with(self, values: Stream, is_before: Kernel, side: str = "left") -> Array:
        """Each value's place among these items, which are in that order."""
        return _core.searchsorted_with(self, self._alike(values), self._comparator(is_before), is_right(side))


def is_right(side: str) -> bool:
    if side not in ("left", "right"):
        raise ValueError(f"the side is 'left' or 'right', not {side!r}")
    return side == "right"


def stream(first: Any, /, *others: Any) -> Stream:
    """The elements of an array as it is now, in row-major order. Several arrays of one size give tuples."""
    arrays = [asarray(each) for each in (first, *others)]
    forms = tuple(nested(each.dtype) for each in arrays)
    return Stream(_core.zip(arrays), forms if others else forms[0])


def iota(size: int) -> Stream:
    """The int64 indices from 0 up to size."""
    return Stream(_core.iota(size), INDEX)


def table(elements: Any) -> Table:
    """The elements as they are now, for a kernel to index: `rates[year]`, `grid[i, j]`."""
    return Table(asarray(elements))


def tabulate(shape: Sequence[int], function: Kernel) -> Array:
    """The elements function(i, j, ...), for a kernel of one index for each axis."""
    closure, form = trace(function, [INDEX] * len(shape))
    return _core.tabulate(shape, closure, dtype_of(form))


def reducer(initial: Any, combine: Kernel) -> _core.Reducer:
    """An associative operator on the type of `initial`, for group_by, reduce_segments and the like."""
    form = settled_form(form_of(initial), lambda each: trace(combine, [each, each])[1])
    return _core.make_reducer(dtype_of(form), flatten(initial, form), trace(combine, [form, form], form)[0])
