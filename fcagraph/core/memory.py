"""How much memory the process can still take, so that work is refused before it runs out."""

import sys
from pathlib import Path

from fcagraph.core.errors import LimitError

_CGROUPS = Path("/sys/fs/cgroup")


def free_memory() -> int:
    """Bytes left under the tightest of the machine's memory, its container's cap and `ulimit -v` or `-d`."""
    import psutil

    room = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for limit, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (cap := process.rlimit(limit)[0]) != psutil.RLIM_INFINITY:
                room.append(cap - taken)
        room += [cap - used.rss for cap in _cgroup_caps()]
    return max(0, min(room))


def require_memory(size: int, what: str, cure: str) -> None:
    """Refuse `what` unless `size` bytes are free."""
    if size > 1 << 26 and size > (free := free_memory()):
        raise LimitError(f"{what} needs about {size / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free. {cure}")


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
