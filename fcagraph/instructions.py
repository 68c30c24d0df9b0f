"""The word operations of `bits.py` as LLVM instructions. Imported only when a kernel is about to run compiled."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic

from fcagraph.bits import LANES

_WORD = ir.IntType(64)
_LANES = ir.VectorType(_WORD, LANES)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _on_words(count: int, emit: Callable[..., Any]) -> Any:
    return types.int64(*[types.int64] * count), lambda context, builder, signature, args: emit(builder, *args)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])


def _on_lanes(array: Any, test: Callable[[Any, Any, Any], Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = builder.load(builder.bitcast(_address(context, builder, signature, args), _LANES.as_pointer()), align=8)
        first = builder.insert_element(_LANES(None), args[2], _WORD(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        return builder.zext(builder.bitcast(test(builder, lanes, repeated), ir.IntType(LANES)), _WORD)

    return types.int64(array, types.int64, types.int64), emit


@intrinsic
def popcount(typing: Any, word: Any) -> Any:
    return _on_words(1, lambda builder, word: builder.ctpop(word))


@intrinsic
def lowest(typing: Any, word: Any) -> Any:
    return _on_words(1, lambda builder, word: builder.cttz(word, cgutils.true_bit))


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
    return _on_lanes(words, lambda builder, lanes, word: builder.icmp_signed("==", builder.and_(lanes, word), word))


@intrinsic
def lanes_above(typing: Any, values: Any, start: Any, value: Any) -> Any:
    return _on_lanes(values, lambda builder, lanes, value: builder.icmp_signed(">", lanes, value))


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(ir.IntType(32), (0, 3, 1)))
        return context.get_dummy_value()

    return types.none(array, types.int64), emit
