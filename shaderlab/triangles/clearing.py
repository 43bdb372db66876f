"""Clears a framebuffer on the other cores, while the first draw's vertices are seen to.

To write a few megabytes takes as long as to draw a small mesh, and nothing needs the pixels until
the first triangles have been set up.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaderlab.ops.lanes import Lane
from shaderlab.triangles.items import uses_jit
from shaderlab.triangles.state import Framebuffer, Viewport
from shaderlab.types import FLOAT
from shaderlab.vm.jit.routines import Buffer, Code, Grid, routine
from shaderlab.vm.job import Engine

_WORTH_SHARING = 1 << 18
"""In pixels."""

_ROWS_IN_A_TASK = 128


def begin_clearing(
    viewport: Viewport, colour: NDArray[Any], engine: str | Engine
) -> Callable[[], Framebuffer]:
    """As `Framebuffer.cleared`. Call the result to get the framebuffer, once it is ready."""
    rows, columns = viewport.rows, viewport.columns
    if rows * columns < _WORTH_SHARING or not uses_jit(engine):
        cleared = Framebuffer.cleared(rows, columns, colour)
        return lambda: cleared
    pixels = np.empty((rows, columns, 4), colour.dtype)
    target = Framebuffer(pixels, np.empty((rows, columns), np.float32))
    arguments = pixels.view(np.uint32), colour.view(np.uint32), target.depth
    tasks = _clear.begin(math.ceil(rows / _ROWS_IN_A_TASK), arguments, cycles=rows * columns)
    tasks.do_one()

    def when_ready() -> Framebuffer:
        tasks.finish()
        return target

    return when_ready


@routine(8, 1)
def _clear(code: Code, task: Lane, pixels: Grid, colour: Buffer, depths: Grid) -> None:
    words, farthest = colour.integers(0, pixels.words), task.like(1.0, FLOAT)
    for y in code.count(task * _ROWS_IN_A_TASK, depths.rows.min((task + 1) * _ROWS_IN_A_TASK)):
        for x in code.count(0, depths.columns, code.width):
            pixels.write(x, y, words)
            depths.write(x, y, [farthest])
