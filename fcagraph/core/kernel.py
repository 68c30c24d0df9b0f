"""Kernels: functions written once, which Python runs on small inputs and Numba on large ones.

Importing Numba takes longer than mining a paper's table, and compiling far longer. So `@kernel` leaves a function as it
is, and `sized(steps)` picks the form. Both forms must agree, so a kernel keeps to arrays, named tuples of arrays,
scalars and other kernels, and holds bit sets in int64.
"""

import zlib
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from threading import RLock
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from fcagraph.core.notes import note

P = ParamSpec("P")
R = TypeVar("R")

INTERPRETED_STEPS = 100_000  # Python runs this many in less time than Numba takes to import.
_building = RLock()


class Kernel(Generic[P, R]):
    """A function with an interpreted and a compiled form. Calling it directly is for other kernels."""

    def __init__(self, function: Callable[P, R], **options: object) -> None:
        self.function: Any = function
        self.options = {"nogil": True, "error_model": "numpy", "_nrt": False, **options}
        update_wrapper(self, function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def sized(self, steps: float) -> Callable[P, R]:
        """The form that suits a call of about this many inner-loop steps."""
        if steps > INTERPRETED_STEPS or ("compiled" in vars(self) and float("inf") > INTERPRETED_STEPS):
            with _building:
                return self.compiled
        return np.errstate(over="ignore")(self.function)

    @cached_property
    def compiled(self) -> Callable[P, R]:
        """The form that Python calls, cached on disk."""
        numba = _numba()
        try:
            return numba.njit(self._linked(), cache=True, no_cfunc_wrapper=True, **self.options)
        except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
            return numba.njit(self._linked(), no_cfunc_wrapper=True, **self.options)

    @cached_property
    def callee(self) -> Any:
        """The form that compiled kernels call."""
        return _numba().njit(self._linked(), no_cpython_wrapper=True, no_cfunc_wrapper=True, **self.options)

    def _callees(self) -> dict[str, "Kernel[..., Any]"]:
        scope = self.function.__globals__
        return {name: scope[name] for name in self.function.__code__.co_names if isinstance(scope.get(name), Kernel)}

    @cached_property
    def sources(self) -> frozenset[str]:
        """The files that the compiled form is made from."""
        return frozenset({self.function.__code__.co_filename}).union(*(k.sources for k in self._callees().values()))

    def _linked(self) -> Any:
        scope = self.function.__globals__ | {name: kernel.callee for name, kernel in self._callees().items()}
        linked = FunctionType(self.function.__code__, scope, argdefs=self.function.__defaults__)
        # Numba's cache watches the function's own file only; the name makes it watch the callees' too.
        linked.__qualname__ += f"_{sum(map(_checksum, self.sources)):x}"
        return linked


class Instruction(Kernel[P, R]):
    """A kernel whose compiled form is the machine instruction of the same name in `instructions.py`, if it has one."""

    @cached_property
    def callee(self) -> Any:
        from fcagraph.core import instructions

        return getattr(instructions, self.function.__name__) or super().callee

    @cached_property
    def sources(self) -> frozenset[str]:
        return super().sources | {str(Path(__file__).with_name("instructions.py"))}


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """A kernel that creates no arrays, and so runs without reference counting."""
    return Kernel(function)


def inline_kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """A `kernel` that is merged into its callers, which spares a hot loop from passing many arrays."""
    return Kernel(function, forceinline=True)


def view_kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """An `inline_kernel` that returns a part of an array, which Numba allows only if it does the merging itself."""
    return Kernel(function, inline="always")


def allocating_kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """A kernel that creates arrays. It may call the other sorts, but they may not call it."""
    return Kernel(function, _nrt=True)


@cache
def _checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())


@cache
def _numba() -> Any:
    import numba
    from numba.core import event

    class Announcer(event.Listener):
        def on_start(self, event: Any) -> None:
            _announce()

        def on_end(self, event: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
    return numba


@cache
def _announce() -> None:
    note("Compiling for large tables. This happens once, and takes some seconds.")
