"""Which face of a cube map a direction points at, and where on that face."""

from collections.abc import Sequence

from shaderlab.ops.lanes import Lane, select
from shaderlab.types import INT


class Face:
    """Faces are numbered +x, -x, +y, -y, +z, -z, and lie as OpenGL has them."""

    def __init__(self, direction: Sequence[Lane]) -> None:
        x, y, z = map(abs, direction)
        self._on_z = (z >= x) & (z >= y)
        self._on_x = ~self._on_z & (x > y)
        self._on_y = ~(self._on_x | self._on_z)
        behind = self._along_axis(*direction) < 0.0
        self._sign = select(behind, -1.0, 1.0)
        first = self._along_axis(*(x.like(number, INT) for number in (0, 2, 4)))
        self.number = select(behind, first + 1, first)
        across, down, away = self._turn(direction)
        self._nearness = 1.0 / away
        self._place = across * self._nearness, down * self._nearness

    @property
    def coordinate(self) -> list[Lane]:
        """From 0 to 1 across the face."""
        return [part * 0.5 + 0.5 for part in self._place]

    def slope(self, change: Sequence[Lane]) -> list[Lane]:
        """How much the coordinate moves for a small change of direction: the quotient rule."""
        *sideways, away = self._turn(change)
        scale = self._nearness * 0.5
        return [(step - at * away) * scale for step, at in zip(sideways, self._place, strict=True)]

    def _along_axis(self, x: Lane, y: Lane, z: Lane) -> Lane:
        return select(self._on_x, x, select(self._on_y, y, z))

    def _turn(self, vector: Sequence[Lane]) -> tuple[Lane, Lane, Lane]:
        """A vector's parts across the face, down it, and out through it."""
        x, y, z = vector
        across = self._along_axis(-z * self._sign, x, x * self._sign)
        down = select(self._on_y, z * self._sign, -y)
        return across, down, self._along_axis(x, y, z) * self._sign
