"""Numba, set up so that users wait as little as they can for it. Imported only when a kernel may run compiled."""

import gc
import signal
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any

import numba
from numba.core import caching, event
from numba.core.runtime.nrt import rtsys

from fcagraph.core.kernel import PACKAGE, holds_a_kernel
from fcagraph.core.notes import notes
from fcagraph.core.pipeline import Pipeline

_njit: Any = numba.njit  # Its annotations leave out some of its options.


def entry_point(function: Any, options: dict[str, Any]) -> Any:
    """The compiled form of a function for Python to call. It is compiled at its first call, and cached on disk."""
    compiled = _njit(function, no_cfunc_wrapper=True, pipeline_class=Pipeline, **options)
    with suppress(RuntimeError):  # Neither the package's folder nor the user's cache can be written.
        compiled._cache = _Cache(function)
    has_compiled_before(compiled)  # The answer is settled before this process adds to the cache.
    return compiled


def callee(function: Any, options: dict[str, Any]) -> Any:
    """The compiled form of a function for compiled code to call."""
    return _njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, pipeline_class=Pipeline, **options)


def is_cached(compiled: Any) -> bool:
    """Whether an entry point has been compiled before, by any process."""
    folder = compiled.stats.cache_path
    return folder is not None and any(Path(folder).glob(f"*.{compiled.py_func.__qualname__}-*.nbi"))


def has_compiled_before(compiled: Any) -> bool:
    """Whether the cache that an entry point uses held any kernel when this process first asked."""
    if compiled.stats.cache_path is None:
        return False
    folder = Path(compiled.stats.cache_path)
    return holds_a_kernel(PACKAGE if folder.is_relative_to(PACKAGE) else folder.parent)


class _Cache(caching.FunctionCache):
    """Numba's own imports all that it could compile before it loads anything, which is most of the time it takes."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


class _Compiling(event.Listener):
    """Tells the user, and holds back the garbage collector, which would go over the compiler's objects many times.

    Ctrl-C waits for the end of a function. Raised at once, it could land in a call back from LLVM, and be lost.
    """

    def __init__(self) -> None:
        self.depth, self.interrupted, self.undo = 0, False, ExitStack()

    def on_start(self, event: Any) -> None:
        if not self.depth:
            _announce()
            if gc.isenabled():
                gc.disable()
                self.undo.callback(gc.enable)
            if current_thread() is main_thread() and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
                self.undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, self.interrupt))
        self.depth += 1

    def on_end(self, event: Any) -> None:
        self.depth -= 1
        if not self.depth:
            self.undo.close()
        if self.interrupted:
            self.interrupted = False
            raise KeyboardInterrupt

    def interrupt(self, number: int, frame: Any) -> None:
        self.interrupted = True


@cache
def _announce() -> None:
    """On a logger of its own, so that a front end can tell it from the notes about a table."""
    notes.getChild("compiling").info(
        "Compiling for large tables. This happens once for each sort of job, and takes some seconds."
    )


event.register("numba:compile", _Compiling())
