"""The word operations of `bits.py` as LLVM instructions. Imported only when a kernel is about to run compiled."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.cpython.builtins import cast_int, do_minmax
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
)

from fcagraph.core.bits import LANES

_WORD = ir.IntType(64)
_LANES = ir.VectorType(_WORD, LANES)
_HALVES = ir.VectorType(ir.IntType(32), LANES)
_ALL = _WORD(LANES)
_VECTOR = f"v{LANES}i64"
_CHOSEN_FEATURES = config.CPU_FEATURES  # type: ignore[attr-defined]
_FEATURES = codegen.get_host_cpu_features() if _CHOSEN_FEATURES is None else _CHOSEN_FEATURES
_UNALIGNED = ir.IntType(32)(1)


class _LanesType(types.Type):
    """Numba's type for `Lanes`."""


_lanes = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, type: Any) -> None:
        super().__init__(manager, type, _LANES)


def _give_lanes(function: Any, instruction: Callable[..., Any]) -> None:
    type_callable(function)(lambda typing: lambda left, right: _lanes if left == right == _lanes else None)
    lower_builtin(function, _lanes, _lanes)(lambda context, builder, signature, args: instruction(builder, *args))


# There is no `&=` or the like. In Python it would change every other name of the same lanes, and compiled it would not.
_give_lanes(operator.and_, ir.IRBuilder.and_)
_give_lanes(operator.or_, ir.IRBuilder.or_)
_give_lanes(operator.xor, ir.IRBuilder.xor)
_give_lanes(operator.add, ir.IRBuilder.add)
_give_lanes(operator.lshift, ir.IRBuilder.shl)


class _Reference(types.Type):
    """Numba's type for the address of a named tuple."""

    def __init__(self, fields: Any) -> None:
        super().__init__(f"&{fields}")
        self.fields = fields

    @property
    def mangling_args(self) -> Any:
        return "Reference", (self._code,)  # type: ignore[attr-defined]


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, type: Any) -> None:
        super().__init__(manager, type, cgutils.voidptr_t)


@infer_getattr
class _FieldType(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: Any, name: str) -> Any:  # type: ignore[override]
        return reference.fields[reference.fields.fields.index(name)]


@lower_getattr_generic(_Reference)
def _field(context: Any, builder: Any, reference: Any, address: Any, name: str) -> Any:
    whole = builder.bitcast(address, context.get_value_type(reference.fields).as_pointer())
    return builder.load(cgutils.gep_inbounds(builder, whole, 0, reference.fields.fields.index(name)))


@intrinsic
def by_reference(typing: Any, fields: Any) -> Any:
    return _plain(
        _Reference(fields)(fields),
        lambda builder, fields: builder.bitcast(cgutils.alloca_once_value(builder, fields), cgutils.voidptr_t),
    )


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _plain(signature: Any, emit: Callable[..., Any]) -> Any:
    """An intrinsic that needs only the builder and its arguments."""
    return signature, lambda context, builder, signature, args: emit(builder, *args)


def _on_words(count: int, emit: Callable[..., Any]) -> Any:
    return _plain(types.int64(*[types.int64] * count), emit)


def _address(context: Any, builder: Any, signature: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, array).data, [index])


def _check_bounds(context: Any, builder: Any, signature: Any, args: Any, size: Any) -> None:
    """Under `NUMBA_BOUNDSCHECK`, raise unless the first argument has so many places from the second argument on."""
    if context.enable_boundscheck:
        length = context.make_array(signature.args[0])(context, builder, args[0]).nitems
        for end in (args[1], builder.add(args[1], size)):
            cgutils.do_boundscheck(context, builder, end, builder.add(length, _WORD(1)))


@intrinsic
def span(typing: Any, array: Any, start: Any, size: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _check_bounds(context, builder, signature, args, args[2])
        view = context.make_array(array)(context, builder, args[0])
        view.data = _address(context, builder, signature, args[0], args[1])
        view.shape, view.nitems = cgutils.pack_array(builder, [args[2]]), args[2]
        return impl_ret_borrowed(context, builder, array, view._getvalue())

    return array(array, types.int64, types.int64), emit


@intrinsic
def popcount(typing: Any, word: Any) -> Any:
    return _on_words(1, lambda builder, word: builder.ctpop(word))


@intrinsic
def lowest(typing: Any, word: Any) -> Any:
    return _on_words(1, lambda builder, word: builder.cttz(word, cgutils.true_bit))


@intrinsic
def highest(typing: Any, word: Any) -> Any:
    return _on_words(1, lambda builder, word: builder.xor(builder.ctlz(word, cgutils.true_bit), _WORD(63)))


@intrinsic
def shift_down(typing: Any, word: Any, count: Any) -> Any:
    return _on_words(2, lambda builder, word, count: builder.lshr(word, count))


@intrinsic
def _pext(typing: Any, word: Any, mask: Any) -> Any:
    return _on_words(2, lambda builder, word, mask: _call(builder, "llvm.x86.bmi.pext.64", _WORD, word, mask))


extract = _pext if "+bmi2" in _FEATURES else None


def _lanes_at(context: Any, builder: Any, signature: Any, args: Any, count: Any = _ALL) -> tuple[Any, Any]:
    """The vector type that an array's lanes have in memory, and their address."""
    _check_bounds(context, builder, signature, args, builder.select(builder.icmp_signed("<", count, _ALL), count, _ALL))
    vector = ir.VectorType(ir.IntType(signature.args[0].dtype.bitwidth), LANES)
    return vector, builder.bitcast(_address(context, builder, signature, args[0], args[1]), vector.as_pointer())


def _widened(builder: Any, array: Any, lanes: Any) -> Any:
    return (builder.sext if array.dtype.signed else builder.zext)(lanes, _LANES)


def _repeated(builder: Any, word: Any) -> Any:
    first = builder.insert_element(_LANES(None), word, _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _first(builder: Any, count: Any) -> Any:
    return builder.icmp_signed("<", _LANES(list(range(LANES))), _repeated(builder, count))


def _compared(name: str) -> Any:
    def emit(builder: Any, lanes: Any, others: Any) -> Any:
        return builder.zext(builder.bitcast(builder.icmp_signed(name, lanes, others), ir.IntType(LANES)), _WORD)

    return _plain(types.int64(_lanes, _lanes), emit)


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _widened(builder, array, builder.load(_lanes_at(context, builder, signature, args)[1], align=1))

    return _lanes(array, types.int64), emit


@intrinsic
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, address = _lanes_at(context, builder, signature, args)
        builder.store(builder.trunc(args[2], vector), address, align=1)
        return context.get_dummy_value()

    return types.none(array, types.int64, _lanes), emit


@intrinsic
def load_some(typing: Any, array: Any, start: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, address = _lanes_at(context, builder, signature, args, args[2])
        name, mask = f"llvm.masked.load.v{LANES}{vector.element}.p0", _first(builder, args[2])
        return _widened(builder, array, _call(builder, name, vector, address, _UNALIGNED, mask, vector(None)))

    return _lanes(array, types.int64, types.int64), emit


@intrinsic
def store_some(typing: Any, array: Any, start: Any, count: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, address = _lanes_at(context, builder, signature, args, args[2])
        name, mask = f"llvm.masked.store.v{LANES}{vector.element}.p0", _first(builder, args[2])
        _call(builder, name, ir.VoidType(), builder.trunc(args[3], vector), address, _UNALIGNED, mask)
        return context.get_dummy_value()

    return types.none(array, types.int64, types.int64, _lanes), emit


@intrinsic
def repeated(typing: Any, word: Any) -> Any:
    return _plain(_lanes(types.int64), _repeated)


@intrinsic
def counting(typing: Any, first: Any) -> Any:
    return _plain(
        _lanes(types.int64), lambda builder, first: builder.add(_repeated(builder, first), _LANES(list(range(LANES))))
    )


@intrinsic
def popcounts(typing: Any, lanes: Any) -> Any:
    return _plain(_lanes(_lanes), lambda builder, lanes: _call(builder, f"llvm.ctpop.{_VECTOR}", _LANES, lanes))


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    return _reduced("add")


@intrinsic
def union(typing: Any, lanes: Any) -> Any:
    return _reduced("or")


def _reduced(name: str) -> Any:
    name = f"llvm.vector.reduce.{name}.{_VECTOR}"
    return _plain(types.int64(_lanes), lambda builder, lanes: _call(builder, name, _WORD, lanes))


@intrinsic
def equal(typing: Any, lanes: Any, others: Any) -> Any:
    return _compared("==")


@intrinsic
def above(typing: Any, lanes: Any, others: Any) -> Any:
    return _compared(">")


def _mask(builder: Any, which: Any) -> Any:
    return builder.bitcast(builder.trunc(which, ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES))


@intrinsic
def store_chosen(typing: Any, array: Any, start: Any, lanes: Any, which: Any) -> Any:
    def compress(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name, (vector, address) = (
            f"llvm.experimental.vector.compress.{_VECTOR}",
            _lanes_at(context, builder, signature, args),
        )
        lanes = _call(builder, name, _LANES, args[2], _mask(builder, args[3]), _LANES(ir.Undefined))
        builder.store(builder.trunc(lanes, vector), address, align=1)
        return context.get_dummy_value()

    def permute(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        """AVX2 moves eight half-words as a table says, so whole words go four at a time."""
        _check_bounds(context, builder, signature, args, _ALL)
        at, halves = args[1], array.dtype.bitwidth // 32
        count, lanes = LANES // halves, builder.trunc(args[2], ir.VectorType(ir.IntType(32 * halves), LANES))
        table = context.insert_unique_const(builder.module, f"moves{halves}", _moves(halves))
        for first in range(0, LANES, count):
            which = builder.and_(builder.lshr(args[3], _WORD(first)), _WORD((1 << count) - 1))
            moves = builder.zext(builder.load(builder.gep(table, [_WORD(0), which])), _HALVES)
            places = ir.VectorType(ir.IntType(32), count)(list(range(first, first + count)))
            part = builder.bitcast(builder.shuffle_vector(lanes, lanes, places), _HALVES)
            address = builder.bitcast(_address(context, builder, signature, args[0], at), _HALVES.as_pointer())
            builder.store(_call(builder, "llvm.x86.avx2.permd", _HALVES, part, moves), address, align=1)
            at = builder.add(at, builder.ctpop(which))
        return context.get_dummy_value()

    def one_by_one(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _check_bounds(context, builder, signature, args, _ALL)
        at, element = args[1], ir.IntType(array.dtype.bitwidth)
        for lane in map(_WORD, range(LANES)):
            value = builder.trunc(builder.extract_element(args[2], lane), element)
            builder.store(value, _address(context, builder, signature, args[0], at))
            at = builder.add(at, builder.and_(builder.lshr(args[3], lane), _WORD(1)))
        return context.get_dummy_value()

    otherwise = permute if "+avx2" in _FEATURES and array.dtype.bitwidth >= 32 else one_by_one
    return types.none(array, types.int64, _lanes, types.int64), compress if "+avx512f" in _FEATURES else otherwise


def _moves(halves: int) -> Any:
    """For each choice of a register's lanes, the places of their half-words, and then those of the others."""
    row = ir.VectorType(ir.IntType(8), LANES)
    choices = range(1 << LANES // halves)
    rows = [row(sorted(range(LANES), key=lambda place: not which >> place // halves & 1)) for which in choices]
    return ir.ArrayType(row, len(rows))(rows)


@intrinsic
def masked(typing: Any, lanes: Any, which: Any) -> Any:
    def emit(builder: Any, lanes: Any, which: Any) -> Any:
        return builder.select(_mask(builder, which), lanes, _LANES(None))

    return _plain(_lanes(_lanes, types.int64), emit)


@intrinsic
def gather(typing: Any, array: Any, places: Any, which: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = ir.VectorType(ir.IntType(array.dtype.bitwidth), LANES)(None)
        places = builder.select(_mask(builder, args[2]), args[1], _LANES(None))
        for lane in map(_WORD, range(LANES)):  # The processors' own instruction is no quicker.
            address = _address(context, builder, signature, args[0], builder.extract_element(places, lane))
            lanes = builder.insert_element(lanes, builder.load(address), lane)
        return builder.select(_mask(builder, args[2]), _widened(builder, array, lanes), _LANES(None))

    return _lanes(array, _lanes, types.int64), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, *args), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(ir.IntType(32), (0, 3, 1)))
        return context.get_dummy_value()

    return types.none(array, types.int64), emit


def _extreme(beats: Callable[..., Any]) -> Any:
    @intrinsic
    def extreme(typing: Any, one: Any, other: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return do_minmax(context, builder, signature.args, args, beats)

        return typing.unify_types(one, other)(one, other), emit

    return extreme


BUILT_INS = {"int": cast_int, "min": _extreme(operator.lt), "max": _extreme(operator.gt)}
"""Numba would compile each as a function of its own, once for each type. These `min` and `max` take two numbers."""
