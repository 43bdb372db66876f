"""What an engine is given, besides the program: a batch of invocations and their values.

An invocation is one run of the shader, such as that for one pixel. A batch lays its invocations out
in rows and columns, only so that each has the neighbours that derivatives need: the 2x2 quads
start at even rows and columns.

A value that can differ between invocations comes as a plane, a 2-D array of 32-bit words. A plane
that is the same down each column has just one row, and likewise the other way round, as in
NumPy's broadcasting. So 1,000 by 1,000 pixels need only 1,000 numbers for their x.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from shaderlab.ops.texels import Texels

Words = NDArray[np.uint32]

BLOCK = 8
"""A group of the JIT's lanes never straddles a square of this side."""

_NOWHERE = (np.zeros((1, 1), np.uint32),) * 4


class Tile(NamedTuple):
    """A part of a batch, in whole quads. If the batch's size is odd, it may stick out by one."""

    x: int
    y: int
    width: int
    height: int


class Allocation(NamedTuple):
    """The memory of one buffer or storage image. The engines write to it in place."""

    words: Words
    """Flat and contiguous, with room for all that the extents promise."""
    extents: tuple[int, ...] = ()
    """The length of its runtime array, or the sides of an image."""


class Workgroups(NamedTuple):
    """Says that each row of a batch is a workgroup, and what its lanes need of each other."""

    subgroup_size: int | None
    """A row is a whole number of subgroups, unless no op asks about them."""
    in_lockstep: bool
    """All the lanes of a row have to run together, as they have barriers or shared variables."""
    in_order: bool
    """Each row has to finish before the next begins."""

    def group(self, width: int) -> tuple[int, int]:
        """The columns and rows that the JIT runs at once. A batch is a whole number of those."""
        if self.in_lockstep:
            return width, 1
        # A large workgroup is cut up, and small ones run several at a time.
        columns = min(width, BLOCK**2)
        return columns, BLOCK**2 // columns


@dataclass(frozen=True, eq=False)
class Batch:
    width: int
    height: int
    uniforms: Words = field(default_factory=lambda: np.zeros(0, np.uint32))
    """The bits of each slot of `Space.UNIFORM`."""
    inputs: tuple[Words, ...] = ()
    """A plane for each slot of each of `Program.inputs`."""
    textures: tuple[Texels, ...] = ()
    """One for each of `Program.textures`."""
    starting: NDArray[np.bool_] | Words | None = field(default=None, kw_only=True)
    """A plane that is not zero for the invocations that run. Without one, they all do."""
    memories: tuple[Allocation | None, ...] = field(default=(), kw_only=True)
    """One for each of `Program.memories`. A shared variable has None, as the engine makes those."""
    workgroups: Workgroups | None = field(default=None, kw_only=True)
    group: tuple[int, int] | None = field(default=None, kw_only=True)
    """The columns and rows that the JIT has to run at once, for a probe that counts by group."""
    notes: dict[object, Any] = field(default_factory=dict, init=False)
    """To keep what has been worked out from all the rest, except the uniforms."""

    def __getstate__(self) -> dict[str, Any]:
        """Machine code cannot be copied or pickled."""
        return vars(self) | {"notes": {}}

    def with_uniforms(self, uniforms: Words) -> Self:
        """The next frame of an animation. It shares the notes, and so is quicker to start."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), uniforms=uniforms)
        return twin

    @property
    def position(self) -> tuple[Words, ...]:
        """A plane for each of the four `DEVICE` registers, which `gl_FragCoord` reads."""
        return _NOWHERE

    @property
    def whole(self) -> Tile:
        return Tile(0, 0, self.width + self.width % 2, self.height + self.height % 2)

    def name(self, column: int, row: int) -> str:
        """What an error message calls an invocation."""
        return f"invocation {min(row, self.height - 1) * self.width + min(column, self.width - 1)}"


def pick(plane: NDArray[Any], rows: NDArray[Any], columns: NDArray[Any]) -> NDArray[Any]:
    """Some rows and columns of a plane. Those beyond its edge take the values at the edge."""
    if plane.shape[0] > 1:
        plane = plane.take(rows, 0, mode="clip")
    if plane.shape[1] > 1:
        plane = plane.take(columns, 1, mode="clip")
    return plane


def crop(plane: NDArray[Any], tile: Tile) -> NDArray[Any]:
    """The part of a plane that lies in a tile."""
    if plane.size == 1:
        return plane
    x, y, width, height = tile
    return pick(plane, np.arange(y, y + height), np.arange(x, x + width))
