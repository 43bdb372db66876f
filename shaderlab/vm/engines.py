"""Draws a picture with one engine or the other."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from shaderlab.raster.program import Program
from shaderlab.vm.frame import Frame, Tile
from shaderlab.vm.interpreter import Interpreter
from shaderlab.vm.loops import DEFAULT_TIMEOUT

ENGINES = ("auto", "numpy", "jit")


def draw(
    program: Program,
    frame: Frame,
    out: NDArray[Any],
    engine: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Callable[[float], None] | None = None,
) -> None:
    """Fill a (height, width, 4) float32 or uint8 array, whose row 0 is y = 0."""
    whole = frame.whole
    rows = max(2, 32768 // whole.width // 2 * 2)
    for y in range(0, whole.height, rows):
        machine = Interpreter(program, frame, Tile(0, y, whole.width, min(rows, whole.height - y)))
        machine.run(timeout)
        machine.store(out)


def is_compiled(program: Program, frame: Frame) -> bool:
    """Whether the JIT's code is ready. If not, it is being made from now on."""
    return False
