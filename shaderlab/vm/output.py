"""From what a program leaves in its registers to the pixel that is stored."""

from shaderlab.ir.nodes import Alpha
from shaderlab.ops.common import saturate
from shaderlab.ops.lanes import Lane, select
from shaderlab.raster.program import DISCARDED, SRC
from shaderlab.types import FLOAT, INT
from shaderlab.vm.machine import Machine


def final_colour(machine: Machine) -> list[Lane]:
    """Red, green, blue and alpha as floats. A discarded pixel is all zeros."""
    colour = machine.read(SRC, FLOAT)
    if machine.program.conventions.alpha is Alpha.IGNORED:
        colour[3] = colour[3].like(1.0)
    return [select(machine.mask(DISCARDED), 0.0, channel) for channel in colour]


def stored_words(machine: Machine, as_bytes: bool) -> list[Lane]:
    """Four floats; or one word of four bytes, red the lowest, which round, with a NaN as 0."""
    colour = final_colour(machine)
    if not as_bytes:
        return colour
    red, green, blue, alpha = ((saturate(x) * 255.0 + 0.5).convert(INT) for x in colour)
    return [red | green << 8 | blue << 16 | alpha << 24]
