"""What an engine is given, besides the program, to draw one picture."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shaderlab.ops.texels import Texels

Words = NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class Frame:
    """Everything is in the shader's own coordinates: row 0 is y = 0, be that top or bottom."""

    width: int
    height: int
    uniforms: Words
    """The bits of each slot of `Space.UNIFORM`."""
    inputs: tuple[Words, ...] = ()
    """The bits of each slot of each of `Program.inputs`: 2-D, broadcasting to (height, width)."""
    textures: tuple[Texels, ...] = ()
    """One for each of `Program.textures`."""
    scale: float = 1.0
    """For a coarse preview: pixel (x, y) stands at ((x + 0.5) * scale, (y + 0.5) * scale)."""

    @property
    def whole(self) -> "Tile":
        return Tile(0, 0, self.width + self.width % 2, self.height + self.height % 2)

    def pixel(self, x: int, y: int) -> tuple[int, int]:
        """The pixel of the full-size picture that a lane stands for, or is nearest to."""
        x, y = min(x, self.width - 1), min(y, self.height - 1)
        return int((x + 0.5) * self.scale), int((y + 0.5) * self.scale)


class Tile(NamedTuple):
    """A rectangle of whole 2x2 quads. On a picture of odd size it may stick out by one pixel."""

    x: int
    y: int
    width: int
    height: int
