"""Keeps the threads of one job on different cores.

Linux wakes a thread on the core where it last ran, or on the waker's, and when the cores have been
busy it looks no further. So two of our threads can share a core while another stands idle. Its
balancer takes milliseconds to notice, and by then a frame has taken twice as long.

So a thread that finds its core taken moves itself. It is not pinned, which on a shared server would
keep it waiting behind other people's work.
"""

import ctypes
import os
from contextlib import suppress

_CAN_MOVE = hasattr(os, "sched_setaffinity")


def take_a_core(taken: set[int]) -> None:
    """Add this thread's core to those of a job, after moving off any that is there already."""
    if (core := current_core()) in taken and _CAN_MOVE:
        with suppress(OSError):  # There is no other core, or a sandbox forbids the move.
            allowed = os.sched_getaffinity(0)
            os.sched_setaffinity(0, allowed - taken)
            os.sched_setaffinity(0, allowed)
        core = current_core()
    taken.add(core)


def current_core() -> int:
    """Python has no function for this, but the C library that it is linked with has."""
    return int(ctypes.pythonapi.sched_getcpu()) if _CAN_MOVE else 0
