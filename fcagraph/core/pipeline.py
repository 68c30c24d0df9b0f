"""Numba's compiler, less the work that a kernel does not need. That halves the wait, and no speed is lost.

A kernel that creates no arrays has no references to count, and no closures, array expressions or `with` blocks.
"""

from functools import cache
from typing import Any

from llvmlite import binding as llvm
from numba import types
from numba.core import cgutils, codegen, compiler, lowering
from numba.core import typed_passes as typed
from numba.core import untyped_passes as untyped
from numba.core.compiler_machinery import PassManager, register_pass


class _Lower(lowering.Lower):
    """Reaches an array's element in a quarter of the instructions, of which LLVM would drop the rest again."""

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if (address := self._element(value, index)) is None:
            return super().lower_getitem(resty, expr, value, index, signature)
        dtype = self.typeof(value.name).dtype
        return self.context.cast(self.builder, self.context.unpack_value(self.builder, dtype, address), dtype, resty)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        if (address := self._element(target_var, index_var)) is None:
            return super().lower_setitem(target_var, index_var, value_var, signature)
        dtype = self.typeof(target_var.name).dtype
        return self.context.pack_value(self.builder, dtype, self._cast_var(value_var, dtype), address)

    def _element(self, array: Any, index: Any) -> Any:
        """The address of `array[index]`, if that is one element of a contiguous array and needs no check."""
        builder, context = self.builder, self.context
        kind, index_kind = self.typeof(array.name), self.typeof(index.name)
        is_tuple = isinstance(index_kind, types.BaseTuple)
        kinds = list(index_kind) if is_tuple else [index_kind]
        if context.enable_boundscheck or not isinstance(kind, types.Array) or not kind.aligned:
            return None
        if (kind.layout, kind.ndim) != ("C", len(kinds)) or not all(isinstance(of, types.Integer) for of in kinds):
            return None
        fields, model, given = self.loadvar(array.name), context.data_model_manager[kind], self.loadvar(index.name)
        places, at = cgutils.unpack_tuple(builder, given) if is_tuple else [given], None
        for axis, (place, of) in enumerate(zip(places, kinds, strict=True)):
            size = builder.extract_value(fields, [model.get_field_position("shape"), axis])
            place = context.cast(builder, place, of, types.intp)
            if of.signed:
                place = builder.select(cgutils.is_neg_int(builder, place), builder.add(place, size), place)
            at = place if at is None else builder.add(builder.mul(at, size), place)
        return builder.gep(model.get(builder, fields, "data"), [at])


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed.NativeLowering):
    _name = "fcagraph_lowering"
    lowering_class = _Lower


_PASSES = (
    untyped.TranslateByteCode,
    untyped.FixupArgs,
    untyped.IRProcessing,
    untyped.GenericRewrites,
    untyped.InlineInlinables,
    untyped.DeadBranchPrune,
    untyped.ReconstructSSA,
    typed.NopythonTypeInference,
    typed.PreLowerStripPhis,
    _Lowering,
    typed.NoPythonBackend,
)


class _Optimised(codegen.JITCodeLibrary):
    """LLVM code that is optimised once. Numba would first go over each function, and then the whole twice."""

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:  # A callee, which need not be kept for others to call.
                function.linkage = llvm.Linkage.internal
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        # Kernels' loops are mostly short, so unrolled they would be slower both to compile and to run.
        tuning.loop_vectorization, tuning.loop_interleaving, tuning.loop_unrolling = True, True, False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _Unfinished(_Optimised):
    """LLVM code that is only ever linked into a caller's, and so has no address and no environment."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return self

    def set_env(self, name: str, environment: Any) -> None:
        pass


_Function: Any = types.Function
_call_type = _Function.get_call_type
_known_call_type = cache(lambda function, context, args: _call_type(function, context, args, {}))


def _remembered_call_type(function: Any, context: Any, args: Any, keywords: Any) -> Any:
    """Numba would try every meaning of an operator at each use, and again in each round of typing."""
    if getattr(function.typing_key, "__module__", None) == "_operator" and not keywords:
        return _known_call_type(function, context, tuple(args))
    return _call_type(function, context, args, keywords)


class Pipeline(compiler.Compiler):
    """A callee stops short of machine code, which Numba would make for it alone and again within each caller."""

    def compile_extra(self, func: Any) -> Any:
        """Numba compiles under one lock, so no one else's function meets the change."""
        before, _Function.get_call_type = _Function.get_call_type, _remembered_call_type
        try:
            return super().compile_extra(func)
        finally:
            _Function.get_call_type = before

    def define_pipelines(self) -> Any:
        state = self.state
        if state.flags.nrt:
            return super().define_pipelines()
        library = _Unfinished if state.flags.no_cpython_wrapper else _Optimised
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        passes = PassManager("kernel")
        for step in _PASSES:
            passes.add_pass(step)
        passes.finalize()
        return [passes]
