"""Sets Python up for the kind of work that a compiler does."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from shaderlab.source import limits

_CALLS_PER_REGION = 20


@contextmanager
def compiling() -> Iterator[None]:
    """Allow recursion as deep as a shader may nest, and hold the cycle collector back.

    A stage makes many small objects that all stay alive, and looking through them for garbage
    again and again would cost as much as making them. The recursion limit stays raised, because
    a stage also recurses long after it was made, to list itself.
    """
    sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.IR_NESTING * _CALLS_PER_REGION))
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
