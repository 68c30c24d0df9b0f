"""The word operations of `bits.py` as LLVM instructions. Imported only when a kernel is about to run compiled."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic

from fcagraph.core.bits import LANES

_WORD = ir.IntType(64)
_LANES = ir.VectorType(_WORD, LANES)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _on_words(count: int, emit: Callable[..., Any]) -> Any:
    return types.int64(*[types.int64] * count), lambda context, builder, signature, args: emit(builder, *args)


def _address(context: Any, builder: Any, signature: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, array).data, [index])


def _on_lanes(array: Any, test: Callable[[Any, Any, Any], Any], *, both_loaded: bool = False) -> Any:
    """Compare the lanes from the second argument on with the third argument, or with the lanes from there on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def load(index: Any) -> Any:
            address = _address(context, builder, signature, args[0], index)
            return builder.load(builder.bitcast(address, _LANES.as_pointer()), align=8)

        def repeat(word: Any) -> Any:
            first = builder.insert_element(_LANES(None), word, _WORD(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

        marks = test(builder, load(args[1]), (load if both_loaded else repeat)(args[2]))
        return builder.zext(builder.bitcast(marks, ir.IntType(LANES)), _WORD)

    return types.int64(array, types.int64, types.int64), emit


def _holds(builder: Any, larger: Any, smaller: Any) -> Any:
    return builder.icmp_signed("==", builder.and_(larger, smaller), smaller)


@intrinsic
def span(typing: Any, array: Any, start: Any, size: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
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


_features = vars(config)["CPU_FEATURES"]
extract = _pext if "+bmi2" in (codegen.get_host_cpu_features() if _features is None else _features) else None


@intrinsic
def lanes_holding(typing: Any, words: Any, start: Any, word: Any) -> Any:
    return _on_lanes(words, _holds)


@intrinsic
def lanes_within(typing: Any, words: Any, start: Any, other: Any) -> Any:
    return _on_lanes(words, lambda builder, smaller, larger: _holds(builder, larger, smaller), both_loaded=True)


@intrinsic
def lanes_inside(typing: Any, words: Any, start: Any, word: Any) -> Any:
    return _on_lanes(words, lambda builder, lanes, word: _holds(builder, word, lanes))


@intrinsic
def lanes_fuller(typing: Any, words: Any, start: Any, count: Any) -> Any:
    def test(builder: Any, lanes: Any, count: Any) -> Any:
        return builder.icmp_signed(">", _call(builder, f"llvm.ctpop.v{LANES}i64", _LANES, lanes), count)

    return _on_lanes(words, test)


@intrinsic
def lanes_above(typing: Any, values: Any, start: Any, value: Any) -> Any:
    return _on_lanes(values, lambda builder, lanes, value: builder.icmp_signed(">", lanes, value))


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, *args), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(ir.IntType(32), (0, 3, 1)))
        return context.get_dummy_value()

    return types.none(array, types.int64), emit
