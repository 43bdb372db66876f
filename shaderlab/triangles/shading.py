"""Runs the fragment shader on lanes that each have a triangle and a pixel.

Each input of the shader is a varying, mixed from the triangle's three vertices by the pixel's
weights. Writing all those to memory first would take longer than most shaders do. So the
interpolation is put at the start of the program, as a fixed-function op, and the JIT keeps its
results in registers.

Fetching a triangle's words for each lane is the costly part. But inside a large triangle, all the
lanes of a group have the same one. So the program looks first, and then fetches it only once.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from shaderlab.ir.layout import Interpolation
from shaderlab.ir.nodes import Builtin
from shaderlab.ops.lanes import TRUE, Lane, Memory
from shaderlab.raster.program import DEVICE, SRC, Branch, Copy, Label, Program, Slots, When
from shaderlab.triangles import rules
from shaderlab.triangles.geometry import Geometry
from shaderlab.triangles.linkage import FROM_RASTERISER, POSITION_WORDS, Linkage, Varying
from shaderlab.triangles.rules import Triangle
from shaderlab.triangles.scan import Numbers
from shaderlab.triangles.state import Api, Viewport
from shaderlab.types import FLOAT, INT
from shaderlab.vm import fixed_function
from shaderlab.vm.batch import Batch
from shaderlab.vm.fixed_function import Argument, Kinds, Table
from shaderlab.vm.machine import FixedFunction, Machine

_DIFFERS = SRC.part(0)
"""It is free until the shader begins."""


@dataclass(frozen=True)
class Interpolator:
    """The lane function that gives a fragment its position and its inputs."""

    varyings: tuple[Varying, ...]
    builtins: tuple[tuple[Builtin, Slots], ...]
    """Those from the rasteriser that the shader has, and where it wants each."""
    api: Api

    @staticmethod
    def of(linkage: Linkage, api: Api) -> Interpolator:
        inputs = [(variable.builtin, slots) for variable, slots in linkage.fragment.inputs]
        builtins = [(builtin, slots) for builtin, slots in inputs if builtin in FROM_RASTERISER]
        return Interpolator(linkage.varyings, tuple(builtins), api)

    @property
    def targets(self) -> list[Slots]:
        """Where each of its results belongs."""
        inputs = [varying.target for varying in self.varyings if varying.target]
        inputs += [slots for _, slots in self.builtins]
        return [*(DEVICE.part(n) for n in range(DEVICE.size)), *inputs]

    def __call__(
        self,
        number: Lane,
        x: Lane,
        y: Lane,
        scale: Lane,
        primitives: Memory,
        ids: Memory,
        records: Memory,
        *planes: Memory,
    ) -> list[list[Lane]]:
        triangle, pixel = Triangle.read(records, number), rules.centre(x, y)
        on_screen = triangle.weights(pixel)
        in_space, inverse_w = triangle.perspective(on_screen)
        found = [(place.convert(FLOAT) + 0.5) * scale for place in (x, y)]
        found += [triangle.depth_at(pixel), 1.0 / inverse_w if self.api.gives_w else inverse_w]
        vertices = [rules.read_words(planes, each) for each in triangle.vertices]
        for varying, *words in zip(self.varyings[POSITION_WORDS:], *vertices, strict=False):
            if varying.target is None:
                continue
            if varying.interpolation is Interpolation.FLAT:
                found.append(words[0])
            else:
                weights = in_space if varying.interpolation is Interpolation.SMOOTH else on_screen
                found.append(rules.interpolate([word.bitcast(FLOAT) for word in words], weights))
        for builtin, _ in self.builtins:
            match builtin:
                case Builtin.FRONT_FACING:
                    found.append(triangle.is_front_facing)
                case Builtin.HELPER_INVOCATION:
                    found.append(~rules.covers(triangle.corners, x, y))
                case Builtin.PRIMITIVE_ID:
                    found += ids.gather(primitives.gather(number)[0])
        return [[lane] for lane in found]


def interpolator_arguments(
    geometry: Geometry, primitive_ids: Numbers, viewport: Viewport, lanes: Sequence[Numbers]
) -> list[Argument]:
    """`lanes` are planes of each lane's triangle, x and y."""
    vertices = [Table(plane) for plane in geometry.vertices[1:]]  # The first is the position.
    tables = geometry.triangles.primitive, primitive_ids, geometry.triangles.records
    return [*lanes, np.float32(viewport.scale), *map(Table, tables), *vertices]


@dataclass(frozen=True, eq=False, kw_only=True)
class FragmentBatch(Batch):
    """The batch for `interpolating_program`. Its first planes are the triangle, x and y."""

    scale: float

    @staticmethod
    def of(
        values: Batch,
        geometry: Geometry,
        primitive_ids: Numbers,
        viewport: Viewport,
        lanes: Sequence[Numbers],
    ) -> Batch:
        """`values` has the uniforms and textures. `lanes` counts triangles from 1, so that 0 can
        stand for none. Such a lane does not run."""
        height, width = lanes[0].shape
        arguments = interpolator_arguments(geometry, primitive_ids, viewport, lanes)
        return FragmentBatch(
            width,
            height,
            values.uniforms,
            *fixed_function.inputs_and_textures(arguments, values.textures),
            memories=values.memories,
            starting=lanes[0].view(np.uint32),
            scale=viewport.scale,
        )

    def name(self, column: int, row: int) -> str:
        place = min(row, self.height - 1), min(column, self.width - 1)
        x, y = (
            np.broadcast_to(each, (self.height, self.width))[place] for each in self.inputs[1:3]
        )
        return f"pixel {int((x + 0.5) * self.scale), int((y + 0.5) * self.scale)}"


_programs: WeakKeyDictionary[Program, dict[Interpolator, Program]] = WeakKeyDictionary()
"""Draws with the same shaders have a `Linkage` each, but share a program, and so its code."""

_for_linkages: WeakKeyDictionary[Linkage, dict[Api, Program]] = WeakKeyDictionary()


def interpolating_program(linkage: Linkage, api: Api) -> Program:
    """The fragment program, with the interpolation of its inputs put before its first op."""
    own = _for_linkages.setdefault(linkage, {})
    if api not in own:
        interpolator = Interpolator.of(linkage, api)
        known = _programs.setdefault(linkage.fragment, {})
        if interpolator not in known:
            known[interpolator] = _with_interpolation(linkage, interpolator)
        own[api] = known[interpolator]
    return own[api]


def _with_interpolation(linkage: Linkage, interpolator: Interpolator) -> Program:
    program = linkage.fragment
    kinds: Kinds = (INT, INT, INT, FLOAT, *[None] * (2 + linkage.planes))
    alike, done = (max(program.labels, default=0) + n for n in (1, 2))
    before = (
        FixedFunction(partial(_compare_triangles, kinds)),
        Branch(When.NO_ACTIVE_EQUAL, alike, _DIFFERS, TRUE),
        FixedFunction(partial(_fill_inputs, interpolator, kinds, are_alike=False)),
        Branch(When.ALWAYS, done),
        Label(alike),
        FixedFunction(partial(_fill_inputs, interpolator, kinds, are_alike=True)),
        Label(done),
        Copy(SRC, DEVICE),
    )
    return fixed_function.around(
        replace(program, instructions=before + program.instructions), kinds
    )


def _compare_triangles(kinds: Kinds, machine: Machine) -> None:
    triangle = fixed_function.received(machine, kinds)[0]
    machine.write(_DIFFERS, [triangle.ne(triangle.greatest())])


def _fill_inputs(
    interpolator: Interpolator, kinds: Kinds, machine: Machine, are_alike: bool
) -> None:
    counted_from_one, *others = fixed_function.received(machine, kinds)
    triangle = (counted_from_one.greatest() if are_alike else counted_from_one) - 1
    for slots, lanes in zip(interpolator.targets, interpolator(triangle, *others), strict=True):
        machine.write(slots, lanes)
