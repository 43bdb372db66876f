"""Memory that invocations share: buffers, storage images and a workgroup's shared variables.

The raster machine's slots are private to a lane. A memory is not: it is one array of 32-bit words
that all the lanes see, or for a shared variable, one such array for each workgroup. A `MemoryMap`
says where each part of the variable lies in it, from its type and its packing rules. An op names a
part by an `Address`, in which only the indices that are not constant are left for run time.

>>> from shaderlab.types import FLOAT, VEC3, Field
>>> body = Struct("Body", (Field("mass", FLOAT), Field("place", VEC3)))
>>> bodies = MemoryMap.of(Variable("bodies", Array(body, RUNTIME), Storage.BUFFER))
>>> address = bodies.address(0, [None, 1])  # bodies[i].place
>>> address.start, address.indices, address.offsets
(4, (Index(length=0, stride=8),), (0, 1, 2))

An index that is out of range does not spill into another member. It makes the whole access miss:
a read gives zero, and a write is dropped.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from shaderlab.ir.layout import Packing
from shaderlab.ir.nodes import Storage, Variable
from shaderlab.ir.packing import Arrangement, Packer, PackingError
from shaderlab.ops.lanes import TRUE, Backend, Lane
from shaderlab.source import CompileError, Diagnostic
from shaderlab.types import (
    BOOL,
    RUNTIME,
    UINT,
    Array,
    Matrix,
    StorageImage,
    Struct,
    Type,
    Vector,
    member_count,
    scalar_of,
    vector,
)

WORD_BYTES = 4

Path = Sequence[int | None]
"""The members that lead into a variable. `None` is an index that each lane brings."""


class Index(NamedTuple):
    """One that a lane brings. It has to be, unsigned, below `length`."""

    length: int
    """`RUNTIME` stands for the next of the memory's extents."""
    stride: int
    """In words. For an image, that of x; the other axes follow from the extents."""


@dataclass(frozen=True)
class Address:
    """A part of one memory. Slot n of its value is at word `locate(...) + offsets[n]`."""

    memory: int
    """A position in `Program.memories`."""
    path: tuple[int | None, ...]
    swizzle: tuple[int, ...]
    type: Type
    start: int
    indices: tuple[Index, ...]
    offsets: tuple[int, ...]
    is_texel: bool = False

    def locate(
        self, backend: Backend, indices: Sequence[Lane], extents: Sequence[Lane]
    ) -> tuple[Lane, Lane]:
        """The first word for each lane, and whether all its indices are in range. All are uints.

        The word means nothing where they are not.
        """
        word, in_range = backend.constant(UINT, self.start), backend.constant(BOOL, TRUE)
        unused_extents = iter(extents)
        texels = backend.constant(UINT, 1)  # How many lie in one step along this axis of an image.
        for index, (length, stride) in zip(indices, self.indices, strict=True):
            limit = next(unused_extents) if length == RUNTIME else backend.constant(UINT, length)
            in_range = in_range & (index < limit)
            if self.is_texel:
                word, texels = word + index * texels * stride, texels * limit
            else:
                word = word + index * stride
        return word, in_range


@dataclass(frozen=True, eq=False)
class MemoryMap:
    """Where each part of a variable lies.

    Its *extents* are the sizes that are known only at run time: the length of a buffer's runtime
    array, or an image's width, height and any depth. An image's texels lie row by row from y = 0,
    each with a word for each of its channels, whatever their precision.
    """

    variable: Variable
    arrangement: Arrangement
    """In bytes. For an image, it is that of one texel."""

    @staticmethod
    @lru_cache(maxsize=64)  # Each run of a kernel asks again.
    def of(variable: Variable, matrices_transposed: bool = False) -> MemoryMap:
        type, layout = variable.type, variable.layout
        if isinstance(type, StorageImage):
            arrangement = Packer(Packing.SCALAR).arrange(vector(type.scalar, type.channels))
        elif variable.storage is Storage.SHARED:
            arrangement = Packer(Packing.SCALAR).arrange(type)  # With no gaps, as slots lie.
        else:
            packer = Packer(layout.packing or Packing.STD430, matrices_transposed)
            try:
                arrangement = packer.arrange(type, layout)
            except PackingError as error:
                raise CompileError(Diagnostic(str(error), variable.origin)) from None
        return MemoryMap(variable, arrangement)

    @property
    def is_shared(self) -> bool:
        return self.variable.storage is Storage.SHARED

    @property
    def growth(self) -> tuple[int, int]:
        """Its size in words is the first of these, and the second for each element or texel."""
        part, start = self.arrangement, 0
        if isinstance(self.variable.type, StorageImage):
            return 0, part.size // WORD_BYTES
        if isinstance(part.type, Struct):
            part, start = part.members[-1], part.offsets[-1]
        if isinstance(part.type, Array) and part.type.length == RUNTIME:
            return start // WORD_BYTES, part.stride // WORD_BYTES
        return self.arrangement.size // WORD_BYTES, 0

    @property
    def extent_count(self) -> int:
        if isinstance(self.variable.type, StorageImage):
            return self.variable.type.axes
        return 1 if self.growth[1] else 0

    def address(self, number: int, path: Path, swizzle: Sequence[int] = ()) -> Address:
        """That of a member of this memory, whose own position is `number`.

        A constant in the path must be in range, and cannot index a runtime array. For an image,
        the path is a `None` for each axis, and then perhaps a channel.
        """
        part, start, indices, steps = self.arrangement, 0, [], path
        is_texel = isinstance(self.variable.type, StorageImage)
        if is_texel:
            indices = [Index(RUNTIME, part.size // WORD_BYTES)] * self.extent_count
            steps = path[self.extent_count :] if isinstance(part.type, Vector) else ()
        for step in steps:
            if step is None:
                indices.append(Index(member_count(part.type), byte_offset(part, 1) // WORD_BYTES))
            else:
                start += byte_offset(part, step)
            part = member_of(part, step or 0)
        offsets = [offset // WORD_BYTES for offset in _slot_offsets(part)]
        type = part.type
        if swizzle:
            offsets = [offsets[pick] for pick in swizzle]
            type = vector(scalar_of(type), len(swizzle))
        first = start // WORD_BYTES
        return Address(
            number,
            tuple(path),
            tuple(swizzle),
            type,
            first,
            tuple(indices),
            tuple(offsets),
            is_texel,
        )


def member_of(whole: Arrangement, number: int) -> Arrangement:
    if isinstance(whole.type, Matrix) and whole.is_by_rows:
        # A column of such a matrix has one number in each row, so its components are far apart.
        return Arrangement(whole.type.column, stride=whole.stride)
    return whole.member(number)


def byte_offset(whole: Arrangement, number: int) -> int:
    """Where a member starts, in bytes."""
    match whole.type:
        case Struct():
            return whole.offsets[number]
        case Matrix() if whole.is_by_rows:
            return number * WORD_BYTES
    return number * (whole.stride or WORD_BYTES)


def _slot_offsets(whole: Arrangement, start: int = 0) -> Iterator[int]:
    if not member_count(whole.type):
        yield start
    for number in range(member_count(whole.type)):
        yield from _slot_offsets(member_of(whole, number), start + byte_offset(whole, number))
