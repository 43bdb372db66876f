"""Makes the `Frame`s of one pass: its uniforms, inputs and textures as one program numbers them.

A `Setup` knows values by name, and an engine knows only slots. Which slots depends on the program,
since the optimised and the unoptimised one lay their uniforms out differently. Most of that work
is the same in every frame, so a `Framer` does it once, and then fills in just the automatic values.
"""

import struct
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from shaderlab.ops.texels import UNBOUND, Texels
from shaderlab.raster.program import Program, Space
from shaderlab.shader.bindings.inputs import Grid, default_planes, planes
from shaderlab.shader.bindings.setup import Setup
from shaderlab.shader.interface.automatic import Automatic, Follows, Moment
from shaderlab.types import FLOAT, Type, slot_scalars
from shaderlab.vm.batch import Words
from shaderlab.vm.frame import Frame


class _Filled(NamedTuple):
    """An automatic uniform, and the slots that it takes in a program."""

    start: int
    size: int
    is_float: bool
    how: Automatic


def _is_float(type: Type) -> bool:
    return slot_scalars(type)[0] is FLOAT


def _filled_in(
    uniforms: Words, automatic: list[_Filled], moment: Moment, textures: Mapping[str, Texels]
) -> Words:
    """A copy. For so few numbers, `struct` is quicker than NumPy."""
    words = uniforms.copy()
    for start, size, is_float, how in automatic:
        numbers = how.numbers(moment, textures)[:size]
        if is_float:
            struct.pack_into(f"{len(numbers)}f", words.data, 4 * start, *numbers)
        else:
            words[start : start + len(numbers)] = [int(each) % 2**32 for each in numbers]
    return words


class Framer:
    def __init__(self, setup: Setup, program: Program) -> None:
        self.setup, self.program = setup, program
        self._uniforms = np.zeros(program.sizes.get(Space.UNIFORM, 0), np.uint32)
        starts = {}
        for variable, slots in program.uniforms:
            starts[variable.name] = slots.start
            self._uniforms[slots.start : slots.start + slots.size] = setup.words(variable)
        self._automatic = [
            _Filled(starts[p.variable.name] + p.offset, p.type.slots, _is_float(p.type), how)
            for p, how in setup.automatic
            if p.variable.name in starts
        ]
        self._samplers = [(each.name, setup.sampler_state(each)) for each in program.textures]
        self._memories = tuple(
            None if each.is_shared else setup.stored(each.variable.name).allocation
            for each in program.memories
        )
        self._changing = [each for each in self._automatic if each.how.follows is not Follows.SETUP]
        self._grid: Grid | None = None
        self._textures: Mapping[str, Texels] = {}
        self._first = Frame(0, 0)
        """The first frame with this grid and these textures. Later ones differ only in uniforms."""

    def frame(self, moment: Moment, textures: Mapping[str, Texels], scale: float = 1.0) -> Frame:
        has_same_grid = (moment.width, moment.height, scale) == self._grid
        if has_same_grid and textures == self._textures:
            return self._first.with_uniforms(self.uniforms_at(moment))
        grid = Grid(moment.width, moment.height, scale)
        inputs = self._first.inputs if has_same_grid else self._planes(grid)
        uniforms = _filled_in(self._uniforms, self._automatic, moment, textures)
        bound = tuple([textures.get(name, UNBOUND).read_with(how) for name, how in self._samplers])
        height, width = grid.shape
        self._first = Frame(width, height, uniforms, inputs, bound, scale, memories=self._memories)
        self._grid, self._textures = grid, textures
        return self._first

    def uniforms_at(self, moment: Moment) -> Words:
        """With the size and the textures of the last frame."""
        return _filled_in(self._first.uniforms, self._changing, moment, self._textures)

    def _planes(self, grid: Grid) -> tuple[Words, ...]:
        given = self.setup.inputs
        found: list[Words] = []
        for variable, _ in self.program.inputs:
            if variable.name in given:
                found += planes(variable, given[variable.name], grid, self.program.conventions)
            else:
                found += default_planes(variable, grid, self.program.conventions.y_down)
        return tuple(found)
