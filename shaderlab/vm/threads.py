"""How many cores this process may use, and the threads that the engines run on them."""

import math
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from queue import SimpleQueue

from shaderlab.source import RenderError
from shaderlab.source.working import THREAD_PREFIX
from shaderlab.vm.placement import current_core, take_a_core


def cores() -> int:
    """All that the process is allowed, unless the variable `SHADERLAB_THREADS` says fewer."""
    setting = os.environ.get("SHADERLAB_THREADS", "").strip()
    if not setting:
        return _allowed()
    if not setting.isdecimal() or int(setting) < 1:
        raise RenderError(f"SHADERLAB_THREADS must be a whole number above 0, not {setting!r}")
    return min(int(setting), _allowed())


@cache
def _allowed() -> int:
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, math.ceil(min([visible or 1, *quotas(Path("/"))])))


def quotas(root: Path) -> Iterator[float]:
    """The limits, in cores, that JupyterHub and Linux's control groups put on this process."""
    with suppress(KeyError, ValueError):
        if (limit := float(os.environ["CPU_LIMIT"])) > 0:
            yield limit
    groups = [Path()]
    with suppress(OSError, IndexError):
        own = Path((root / "proc/self/cgroup").read_text().split("0::/")[1].splitlines()[0])
        groups = [own, *own.parents]
    mount = root / "sys/fs/cgroup"
    version_1 = [mount / "cpu/cpu.cfs_quota_us", mount / "cpu/cpu.cfs_period_us"]
    for files in [version_1, *([mount / group / "cpu.max"] for group in groups)]:
        with suppress(OSError, ValueError):  # The files are missing, or say "max".
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
            if quota > 0:
                yield quota / period


class Errand:
    """Work that one of the engines' threads begins as soon as it is free.

    It is like a `Future` of an executor. But to make and await one of those takes as long as a
    light frame does, so this has only two plain locks.
    """

    __slots__ = ("_error", "_unbegun", "_unfinished", "_work")

    def __init__(self, work: Callable[[], object]) -> None:
        self._work: Callable[[], object] | None = work
        self._error: BaseException | None = None
        self._unbegun, self._unfinished = threading.Lock(), threading.Lock()
        self._unfinished.acquire()
        _queue().put(self.run)

    def call_off(self) -> None:
        """Drop the work, unless it has begun."""
        if self._unbegun.acquire(blocking=False):
            self._finish()

    def wait(self, seconds: float = -1) -> bool:
        """Whether it is over within this time. If the work failed, its error is raised here."""
        if self._work is not None and not self._unfinished.acquire(timeout=seconds):
            return False
        error, self._error = self._error, None
        if error:
            raise error
        return True

    def run(self) -> None:
        if self._unbegun.acquire(blocking=False) and self._work:
            try:
                self._work()
            except BaseException as error:
                self._error = error
            self._finish()

    def _finish(self) -> None:
        self._work = None
        self._unfinished.release()


def side_by_side(works: Iterable[Callable[[], object]]) -> Iterator[Errand]:
    """An errand for each, on a core of its own, while the caller waits.

    Each is given as soon as it is sent, so that the caller can still stop it after a Ctrl-C.
    """
    taken: set[int] = set()
    return (Errand(partial(_on_own_core, taken, work)) for work in works)


def lend_hands(count: int, work: Callable[[], object]) -> None:
    """Have other threads join in on work that the caller will finish anyway.

    Nobody waits for them to begin, so the work must do no harm if it comes too late.
    """
    if count:
        joining = partial(_on_own_core, {current_core()}, work)
        for _ in range(count):
            _queue().put(joining)


def _on_own_core(taken: set[int], work: Callable[[], object]) -> None:
    take_a_core(taken)
    work()


@cache
def _queue() -> SimpleQueue[Callable[[], object]]:
    """That of a thread for each core, which this starts."""
    works: SimpleQueue[Callable[[], object]] = SimpleQueue()

    def serve() -> None:
        while True:
            with suppress(MemoryError):  # The caller is left with the work, or the error.
                works.get()()

    for number in range(_allowed()):
        threading.Thread(target=serve, name=f"{THREAD_PREFIX}draw_{number}", daemon=True).start()
    return works


if hasattr(os, "register_at_fork"):  # A forked child has none of its parent's threads.
    os.register_at_fork(after_in_child=_queue.cache_clear)
