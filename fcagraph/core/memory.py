"""How much memory the process can still take, so that work is refused before it runs out."""

import os
import sys
from pathlib import Path

from fcagraph.core.errors import LimitError

_CGROUPS = Path("/sys/fs/cgroup")
_UNLIMITED = sys.maxsize
_PER_THREAD = 1 << 28
_LEAST_LIMITS = {"-v": 700_000, "-d": 400_000}  # In kB, as `ulimit` takes them.
_M_ARENA_MAX = -8


def free_memory() -> int:
    """Bytes left under the tightest of the machine's memory, its container's cap and `ulimit -v` or `-d`."""
    import psutil

    used = psutil.Process().memory_info().rss
    room = [psutil.virtual_memory().available, free_address_space(), *(cap - used for cap in _cgroup_caps())]
    return max(0, min(room))


def free_address_space() -> int:
    """Bytes left under `ulimit -v` and `-d`, which also count memory that is reserved and never used."""
    if not (limits := _ulimits()):
        return _UNLIMITED
    import psutil

    used = psutil.Process().memory_info()
    return max(0, min(limit - {"-v": used.vms, "-d": used.data}[flag] for flag, limit in limits.items()))


def is_limited() -> bool:
    """Whether `ulimit -v` or `-d` is set."""
    return bool(_ulimits())


def threads_that_fit(wanted: int) -> int:
    """Each thread reserves a stack and a heap, so a `ulimit` bounds their number."""
    return max(1, min(wanted, min(_ulimits().values(), default=_UNLIMITED) // _PER_THREAD))


def reserve_little() -> None:
    """Under a tight `ulimit`, keep libraries from reserving it all. This must come before they are imported.

    Arrow's allocator would take 1 GB at once, OpenBLAS 40 MB for each core, and the C library 64 MB for each thread.
    """
    if min(_ulimits().values(), default=_UNLIMITED) < (8 << 30) + _PER_THREAD * (os.cpu_count() or 1):
        import ctypes

        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.setdefault("OMP_NUM_THREADS", str(threads_that_fit(os.cpu_count() or 1)))
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def require_address_space() -> None:
    """Refuse a `ulimit` under which the libraries could not even be loaded."""
    for flag, limit in _ulimits().items():
        if limit < 1024 * _LEAST_LIMITS[flag]:
            raise LimitError(
                f"`ulimit {flag}` is {limit // 1024}, and fcagraph needs at least {_LEAST_LIMITS[flag]}. Raise it."
            )


def require_memory(size: int, what: str, cure: str) -> None:
    """Refuse `what` unless `size` bytes are free."""
    if size > 1 << 26 and size > (free := free_memory()):
        raise LimitError(f"{what} needs about {size / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free. {cure}")


def _ulimits() -> dict[str, int]:
    """The limits that are set, in bytes, by their flag. Only Linux enforces them."""
    if sys.platform != "linux":
        return {}
    import resource

    limits = {"-v": resource.getrlimit(resource.RLIMIT_AS)[0], "-d": resource.getrlimit(resource.RLIMIT_DATA)[0]}
    return {flag: limit for flag, limit in limits.items() if limit != resource.RLIM_INFINITY}


def _cgroup_caps() -> list[int]:
    membership = Path("/proc/self/cgroup")
    caps = []
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controller, group = line.split(":", 2)
        name = "memory.limit_in_bytes" if controller else "memory.max"
        for folder in (Path(group), *Path(group).parents):
            file = _CGROUPS / controller / folder.relative_to("/") / name
            if file.exists() and (text := file.read_text().strip()).isdigit():
                caps.append(int(text))
    return caps
