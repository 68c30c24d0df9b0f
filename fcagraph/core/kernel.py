"""Kernels: functions written once, which Python runs on small inputs and Numba on large ones.

Importing Numba takes longer than mining a paper's table, and compiling far longer. So `@kernel` leaves a function as it
is, and `sized(steps)` picks the quicker form. Both forms must agree, so a kernel keeps to arrays, named tuples of
arrays, scalars and other kernels, and holds bit sets in int64.
"""

import math
import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from threading import RLock
from types import FunctionType
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")

INTERPRETED_STEPS: float = 100_000
"""Python runs about this many in `_LOADING` seconds. Tests set it to -1 or infinity, to have one form alone."""

_LOADING = 0.15  # Seconds to import Numba and load a kernel from its cache.
_LOADING_ANOTHER = 0.005
_STEP = _LOADING / INTERPRETED_STEPS
_TELLING = 0.04  # Seconds after which the pace of a search says something of its length.
_STARTING = 0.35  # Seconds to import Numba with all of its compiler.
_COMPILING = 0.02  # Seconds to compile the shortest kernel, and for each byte of its code and its callees':
_COMPILING_A_BYTE = 8e-5
_RUNS_TO_COME = 8
_MOST_PATIENCE = 1.4  # A user who would wait longer than this for Python at every run is better off compiling once.
_COMPILING_SOURCES = {str(Path(__file__).with_name(name)) for name in ("compiler.py", "pipeline.py", "instructions.py")}
PACKAGE = Path(__file__).parents[1]
_building = RLock()


class Kernel(Generic[P, R]):
    """A function with an interpreted and a compiled form. Calling it directly is for other kernels."""

    all_spent: ClassVar[float] = 0
    any_chosen: ClassVar[bool] = False

    def __init__(self, function: Callable[P, R], **options: object) -> None:
        self.function: Any = function
        self.options = {"nogil": True, "error_model": "numpy", "_nrt": False, **options}
        self.chosen = False
        """Whether the compiled form has been handed out. From then on it costs nothing."""
        self.spent = 0.0
        """The seconds that this process has spent on doing without it."""
        update_wrapper(self, function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def sized(self, steps: float) -> Callable[P, R]:
        """The form that suits a call of about this many inner-loop steps."""
        if not self.is_worth_compiling(steps):
            return self._interpreted
        with _building:
            self.chosen = Kernel.any_chosen = True
            return self.compiled

    def resumed(self, steps: float, began: float, share_done: Callable[[], float]) -> Callable[P, R]:
        """The form for the next part of a search that takes at least `steps`, and whose length shows as it goes.

        `began` is what `spent` was at its start. What Python has done of it is not lost by going on, so the rest
        decides. The share is a rough guess, so the rest is taken to be from half to five times what is done.
        """
        seconds = self.spent - began
        rest = 1 / share_done() - 1 if seconds > _TELLING and not self.chosen else 0
        done = seconds / _STEP
        return self.sized(max(steps, done * min(max(rest, 0.5), 5)) - done)

    def is_worth_compiling(self, steps: float) -> bool:
        """Whether Python, with these steps, would have taken longer than loading or compiling takes."""
        if INTERPRETED_STEPS in (-1, math.inf):
            return INTERPRETED_STEPS < 0
        seconds = steps * _STEP
        if self.chosen or self.spent + seconds > _MOST_PATIENCE:
            return True
        # Numba is imported once for all kernels, so what all have spent counts towards that.
        if Kernel.all_spent + seconds < _LOADING and not Kernel.any_chosen:
            return False
        return self.spent + seconds > _LOADING_ANOTHER and self.spent + seconds > self._wait

    @contextmanager
    def interpreting(self) -> Iterator[None]:
        """Count the time of a block in which Python does this kernel's work."""
        start = time.thread_time()
        try:
            yield
        finally:
            self.spent += (seconds := time.thread_time() - start)
            Kernel.all_spent += seconds

    def _interpreted(self, *args: P.args, **kwargs: P.kwargs) -> R:
        with self.interpreting(), np.errstate(over="ignore"):
            return self._plain(*args, **kwargs)

    @cached_property
    def _plain(self) -> Any:
        """A copy of the function that calls its callees with nothing in between, which saves Python a third."""
        return self._with_names({name: kernel._plain for name, kernel in self._callees().items()})

    @property
    def _wait(self) -> float:
        """The seconds that compiling would take, as far as this run should bear them."""
        code = sum(len(kernel.function.__code__.co_code) for kernel in self._reached)
        return (_STARTING * (not Kernel.any_chosen) + _COMPILING + code * _COMPILING_A_BYTE) * self._share

    @cached_property
    def _share(self) -> float:
        """This run's share of compiling: 0 if it is done, and a part for a user who is back with large work."""
        folder = Path(os.environ.get("NUMBA_CACHE_DIR") or PACKAGE)
        if os.access(folder, os.W_OK) and not holds_a_kernel(folder):
            return 1  # That is where Numba would look, so it need not be imported to say so.
        from fcagraph.core import compiler

        with _building:
            if compiler.is_cached(self.compiled):
                return 0
            return 1 / _RUNS_TO_COME if compiler.has_compiled_before(self.compiled) else 1

    @cached_property
    def compiled(self) -> Callable[P, R]:
        """The form that Python calls."""
        from fcagraph.core import compiler

        return compiler.entry_point(self._linked(), self.options)

    @cached_property
    def callee(self) -> Any:
        """The form that compiled kernels call."""
        from fcagraph.core import compiler

        return compiler.callee(self._linked(), self.options)

    def _callees(self) -> dict[str, "Kernel[..., Any]"]:
        scope = self.function.__globals__
        return {name: scope[name] for name in self.function.__code__.co_names if isinstance(scope.get(name), Kernel)}

    @cached_property
    def _reached(self) -> frozenset["Kernel[..., Any]"]:
        """This kernel and all that it calls, however indirectly."""
        return frozenset({self}).union(*(kernel._reached for kernel in self._callees().values()))

    def _with_names(self, names: dict[str, Any]) -> Any:
        function = self.function
        return FunctionType(function.__code__, function.__globals__ | names, argdefs=function.__defaults__)

    def _linked(self) -> Any:
        """A copy of the function that calls its callees' compiled forms."""
        from fcagraph.core.instructions import BUILT_INS

        linked = self._with_names(BUILT_INS | {name: kernel.callee for name, kernel in self._callees().items()})
        # Numba's cache watches the function's own file only; the name makes it watch the callees' too.
        sources = {kernel.function.__code__.co_filename for kernel in self._reached}
        linked.__qualname__ += f"_{sum(map(_checksum, sources | _COMPILING_SOURCES)):x}"
        return linked


class Instruction(Kernel[P, R]):
    """A kernel whose compiled form is the machine instruction of the same name in `instructions.py`, if it has one."""

    @cached_property
    def callee(self) -> Any:
        from fcagraph.core import instructions

        return getattr(instructions, self.function.__name__) or super().callee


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
def holds_a_kernel(folder: Path) -> bool:
    """Whether Numba had cached anything under a folder when this process first asked."""
    return any(folder.rglob("*.nbi"))


@cache
def _checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())
