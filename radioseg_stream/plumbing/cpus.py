"""How many CPUs this process may really use."""

import math
import os
from pathlib import Path


def usable_cpus() -> int:
    """The smaller of the affinity mask and any cgroup quota, such as `docker run --cpus`."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quota = cgroup_quota(Path("/proc/self/cgroup"), Path("/sys/fs/cgroup"))
    return max(1, math.ceil(min(cpus or 1, quota)))


def cgroup_quota(membership: Path, root: Path) -> float:
    """The tightest CPU quota on the process's cgroup (v1 or v2) and on those above it."""
    quota = math.inf
    for line in _read(membership).splitlines():
        _, controllers, name = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        group = Path(name.lstrip("/"))
        for folder in (root / controllers / each for each in (group, *group.parents)):
            files = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
            fields = " ".join(_read(folder / file) for file in files).split()
            if len(fields) == 2 and fields[0].isdigit():
                quota = min(quota, int(fields[0]) / int(fields[1]))
    return quota


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
