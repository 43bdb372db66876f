"""Sets Python up for the kind of work that a compiler does."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from shaderlab.source import limits

THREAD_PREFIX = "shaderlab-"
"""The engines' threads are named so. They run native code, and make hardly any objects."""

_CALLS_PER_REGION = 20


@contextmanager
def compiling() -> Iterator[None]:
    """Allow recursion as deep as a shader may nest, and if nobody else can tell, pause collection.

    Python has one recursion limit for all its threads, so this only ever raises it. It stays
    raised, because a tree also recurses long after it was made, to list itself.

    A compiler makes many small objects that all stay alive, and looking through them for garbage
    adds a third to its time. But the collector serves the whole process. So it is paused only while
    no other thread could be running Python, as in a script or a command, and not in a notebook.
    """
    sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.IR_NESTING * _CALLS_PER_REGION))
    if not gc.isenabled() or not _is_alone():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def settle() -> None:
    """Collect once, after making tables that last as long as the process and double its objects.

    Otherwise Python would look through them three times as they age, the last time along with all
    else, and in the middle of some later picture.
    """
    if _is_alone():
        gc.collect()


def _is_alone() -> bool:
    others = (each for each in threading.enumerate() if each is not threading.current_thread())
    return all(each.name.startswith(THREAD_PREFIX) for each in others)
