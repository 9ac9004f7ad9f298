"""The values that a kernel's lambda is called with, and control flow on them.

An element is a number, a tuple of elements, or a record. Its form is a dtype, or a tuple of forms.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from . import _core
from ._array import Array

Form = Any


def _operator(function: Callable[..., Array], reflected: bool = False) -> Callable[..., Var]:
    return lambda *operands: lift(function, operands[::-1] if reflected else operands)


class Var:
    """A number inside a kernel. It has an array's operators and rules, and elementwise functions take it."""

    __slots__ = ("dtype", "leaves", "number")
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, dtype: np.dtype[Any], leaves: Sequence[_core.Scalar]) -> None:
        self.dtype = dtype
        self.leaves = leaves
        self.number: Any = None
        """While a loop's types are being found, the Python number that it stands for."""

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a traced value has no truth while it is traced: replace `if` with sf.where or sf.when, "
            "`and`, `or` and `not` with &, | and ~, and loops with sf.loop or sf.loop_while"
        )

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a traced value has no number until its kernel runs: "
            "use sf.sqrt in place of math.sqrt, and so on, and sf.table to index"
        )

    __index__ = __float__

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any) -> Any:
        return lift(ufunc, inputs) if method == "__call__" else NotImplemented

    def __repr__(self) -> str:
        return f"Var({self.dtype})"

    def astype(self, dtype: Any) -> Var:
        """The value in another type."""
        return lift(lambda x: _core.astype(x, dtype), [self])

    __neg__, __pos__, __abs__ = _operator(_core.negative), _operator(_core.positive), _operator(_core.abs)
    __invert__ = _operator(_core.bitwise_invert)
    __add__, __radd__ = _operator(_core.add), _operator(_core.add, True)
    __sub__, __rsub__ = _operator(_core.subtract), _operator(_core.subtract, True)
    __mul__, __rmul__ = _operator(_core.multiply), _operator(_core.multiply, True)
    __truediv__, __rtruediv__ = _operator(_core.divide), _operator(_core.divide, True)
    __floordiv__, __rfloordiv__ = _operator(_core.floor_divide), _operator(_core.floor_divide, True)
    __mod__, __rmod__ = _operator(_core.remainder), _operator(_core.remainder, True)
    __pow__, __rpow__ = _operator(_core.pow), _operator(_core.pow, True)
    __and__ = __rand__ = _operator(_core.bitwise_and)
    __or__ = __ror__ = _operator(_core.bitwise_or)
    __xor__ = __rxor__ = _operator(_core.bitwise_xor)
    __lshift__, __rlshift__ = _operator(_core.bitwise_left_shift), _operator(_core.bitwise_left_shift, True)
    __rshift__, __rrshift__ = _operator(_core.bitwise_right_shift), _operator(_core.bitwise_right_shift, True)
    __lt__, __le__ = _operator(_core.less), _operator(_core.less_equal)
    __gt__, __ge__ = _operator(_core.greater), _operator(_core.greater_equal)
    __eq__, __ne__ = _operator(_core.equal), _operator(_core.not_equal)  # type: ignore[assignment]
    real, imag = property(_operator(_core.real)), property(_operator(_core.imag))


class Record(dict[str, Any]):
    """A structured element inside a kernel. Its fields are attributes, and items too."""

    def __getattribute__(self, name: str) -> Any:
        return self[name] if name in self else super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def lift(function: Callable[..., Any], operands: Sequence[Any]) -> Var:
    """Records an elementwise array function of traced values and numbers."""

    def argument(value: Any) -> Any:
        if isinstance(value, Var):
            return _core.stand_in(value.dtype) if value.number is None else value.number
        if np.ndim(value) > 0:
            raise TypeError("a kernel reads an array through sf.table, one element at a time")
        is_typed_number = isinstance(value, Array | np.ndarray | np.generic)
        return _core.full((), value.item(), value.dtype) if is_typed_number else value

    with _core.device("auto"):
        arguments = [argument(each) for each in operands]
        result = function(*arguments)
        traced = [
            index for index, each in enumerate(operands) if isinstance(each, Var) and each.number is None
        ]
        leaves = _core.lift(result, [arguments[at] for at in traced], [operands[at].leaves for at in traced])
    return Var(result.dtype, leaves)


def fields_of(value: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return [(name, value[name]) for name in value]


def form_of(value: Any) -> Form:
    if isinstance(value, tuple | list):
        return tuple(map(form_of, value))
    if isinstance(value, Mapping):
        return np.dtype([(name, dtype_of(form_of(item))) for name, item in fields_of(value)], align=True)
    return value.dtype if hasattr(value, "dtype") else np.result_type(value)


def dtype_of(form: Form) -> np.dtype[Any]:
    """A tuple is stored as a record with the fields f0, f1, and so on."""
    if not isinstance(form, tuple):
        return np.dtype(form)
    return np.dtype([(f"f{number}", dtype_of(part)) for number, part in enumerate(form)], align=True)


def parts_of(form: Form) -> list[Form] | None:
    """None for a number."""
    if isinstance(form, tuple):
        return list(form)
    if form.subdtype is not None:
        return [form.base] * (form.itemsize // form.base.itemsize)
    return None if form.names is None else [form[name] for name in form.names]


def items_of(value: Any, form: Form) -> list[Any]:
    names = None if isinstance(form, tuple) or isinstance(value, tuple | list) else form.names
    return (
        [value[name] for name in names] if names else list(value.values() if type(value) is dict else value)
    )


def common_form(start: Any, form: Form) -> Form:
    """The form that holds both a starting value and elements. Python numbers count only by their kind."""
    if isinstance(form, tuple):
        return tuple(common_form(item, part) for item, part in zip(start, form, strict=True))
    if form.names is not None:
        return np.dtype(
            [
                (name, dtype_of(common_form(item, form[name])))
                for name, item in zip(form.names, items_of(start, form), strict=True)
            ],
            align=True,
        )
    return form if form.subdtype else np.result_type(getattr(start, "dtype", start), form)


def widened(form: Form, other: Form) -> Form:
    """The form that holds both. A record keeps its types."""
    if isinstance(form, tuple):
        return tuple(widened(part, each) for part, each in zip(form, parts_of(other) or (), strict=True))
    return np.result_type(form, other) if parts_of(form) is None else form


def settled_form(form: Form, result_for: Callable[[Form], Form]) -> Form:
    """The form that a state keeps however often a function is applied to it."""
    wider = widened(form, result_for(form))
    return form if wider == form else settled_form(wider, result_for)


def nested(dtype: np.dtype[Any]) -> Form:
    """A record whose flat names, such as corner.x and weights[2], are nested again."""
    if not any("." in name or "[" in name for name in dtype.names or ()):
        return dtype
    members: dict[str, list[tuple[str, Any]]] = {}
    for name in dtype.names or ():
        head, rest = re.split(r"(?<=.)(?:\.|(?=\[)|$)", name, maxsplit=1)
        members.setdefault(head, []).append((rest, dtype[name]))
    parts = {head: nested(np.dtype(own)) if own[0][0] else own[0][1] for head, own in members.items()}
    if next(iter(parts)).startswith("["):
        return np.dtype((parts["[0]"], len(parts)))
    return np.dtype(list(parts.items()), align=True)


def flatten(value: Any, form: Form) -> list[_core.Scalar]:
    """The value's leaves, converted to the form's types."""
    parts = parts_of(form)
    if parts is not None:
        return [
            leaf
            for item, part in zip(items_of(value, form), parts, strict=True)
            for leaf in flatten(item, part)
        ]
    if isinstance(value, Var):
        return list((value if value.dtype == form else value.astype(form)).leaves)
    return list(lift(lambda number: _core.full((), number, form), [value]).leaves)


def unflatten(leaves: Iterator[_core.Scalar], form: Form) -> Any:
    parts = parts_of(form)
    if parts is None:
        return Var(form, [next(leaves) for _ in _core.leaves_of(form)])
    items = tuple(unflatten(leaves, part) for part in parts)
    return (
        items
        if isinstance(form, tuple) or form.names is None
        else Record(zip(form.names, items, strict=True))
    )


def trace(
    function: Callable[..., Any], parameters: Sequence[Form], result: Form = None
) -> tuple[_core.Closure, Form]:
    """Records a function of elements of these forms, and gives the form of its result too."""

    def call(leaves: Sequence[_core.Scalar]) -> list[_core.Scalar]:
        nonlocal result
        value = function(*unflatten(iter(leaves), tuple(parameters)))
        if value is None:
            raise TypeError("a kernel must return a value")
        result = form_of(value) if result is None else result
        return flatten(value, result)

    closure = _core.trace(_core.leaves_of(dtype_of(tuple(parameters))), call)
    return closure, result


def result_form(function: Callable[[], Any]) -> Form:
    """What a function gives, from a trace of it whose code never runs."""
    _core.begin_if(flatten(False, np.dtype(bool))[0])
    form = form_of(function())
    _core.end_if()
    return form


def when(condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """`then() if condition else otherwise()` in a kernel. The side not taken cannot fail."""
    if not isinstance(condition, Var):
        return then() if condition else otherwise()
    flag = condition.astype(bool)
    _core.begin_if(flatten(False, flag.dtype)[0])
    samples = then(), otherwise()
    _core.end_if()
    form = (
        common_form(samples[0], form_of(samples[1]))
        if hasattr(samples[1], "dtype")
        else common_form(samples[1], form_of(samples[0]))
    )
    variables = _core.declare([flatten(0, each)[0] for each in _core.leaves_of(dtype_of(form))])
    for taken, side in ((flag, then), (~flag, otherwise)):
        _core.begin_if(taken.leaves[0])
        _core.write(variables, flatten(side(), form))
        _core.end_if()
    return unflatten(iter(_core.read(variables)), form)


def loop_while(start: Any, condition: Callable[[Any], Any], body: Callable[[Any], Any]) -> Any:
    """`while condition(state): state = body(state)` in a kernel. A Python start takes the body's type."""

    def sample(value: Any, form: Form) -> Any:
        return unflatten(iter(_core.read(_core.declare(flatten(value, form)))), form)

    def weak_sample(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(weak_sample, value))
        traced = sample(value, form_of(value))
        if type(value) in (bool, int, float):
            traced.number = value
        return traced

    first = common_form(start, result_form(lambda: body(weak_sample(start))))
    form = settled_form(first, lambda each: result_form(lambda: body(sample(start, each))))
    variables = _core.declare(flatten(start, form))
    _core.begin_loop()
    state = unflatten(iter(_core.read(variables)), form)
    _core.exit_unless(flatten(condition(state), np.dtype(bool))[0])
    _core.write(variables, flatten(body(state), form))
    _core.end_loop()
    return unflatten(iter(_core.read(variables)), form)


def loop(begin: Any, end: Any, start: Any, body: Callable[[Any, Any], Any]) -> Any:
    """`for index in range(begin, end): state = body(index, state)` in a kernel."""
    return loop_while(
        (np.int64(begin) if isinstance(begin, int) else begin, start),
        lambda pair: pair[0] < end,
        lambda pair: (pair[0] + 1, body(*pair)),
    )[1]


class Table:
    """An array's elements as they are now, for a kernel to index. A bad index makes the stream raise."""

    def __init__(self, array: Array) -> None:
        self.shape = array.shape
        self.dtype = nested(array.dtype)
        self._elements = _core.snapshot(array)

    def __getitem__(self, index: Any) -> Any:
        indices = index if isinstance(index, tuple) else (index,)
        if any(form_of(each).kind not in "iu" for each in indices):
            raise IndexError("a table's indices are integers; convert with astype")
        leaves = flatten(indices, (np.dtype(np.int64),) * len(indices))
        return unflatten(
            iter(_core.look_up(self._elements, leaves, len(_core.leaves_of(self.dtype)))), self.dtype
        )

    def __len__(self) -> int:
        return self.shape[0]
