"""Runs the fragment shader on lanes that each have a triangle and a pixel.

Each input of the shader is a varying, mixed from the triangle's three vertices by the pixel's
weights. Writing all those to memory first would take longer than most shaders do. So the
interpolation is put at the start of the program, as a fixed-function op, and the JIT keeps its
results in registers.

Fetching a triangle's words for each lane is the costly part. But inside a large triangle, all the
lanes of a group have the same one, and along an edge they have one of two. So the program looks
first, and in those cases fetches each triangle only once.
"""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from weakref import WeakKeyDictionary

import numpy as np

from shaderlab.ir.layout import Interpolation
from shaderlab.ir.nodes import Builtin
from shaderlab.ops.lanes import TRUE, Lane, Memory, select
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

_IS_OTHER = SRC.part(0)
"""It is free until the shader begins."""

_Fetching = Callable[[Lane, Sequence[Memory]], list[Lane]]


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
        return self.at_pixel(_fetch(number, primitives, ids, records, *planes), x, y, scale)

    def at_pixel(self, fetched: Sequence[Lane], x: Lane, y: Lane, scale: Lane) -> list[list[Lane]]:
        """From what `_fetch` gives."""
        primitive_id, *words = fetched
        triangle, pixel = Triangle.of(words[:16]), rules.centre(x, y)
        on_screen = triangle.weights(pixel)
        in_space, inverse_w = triangle.perspective(on_screen)
        found = [(place.convert(FLOAT) + 0.5) * scale for place in (x, y)]
        found += [triangle.depth_at(pixel), 1.0 / inverse_w if self.api.gives_w else inverse_w]
        vertices = [words[16 + corner :: 3] for corner in range(3)]
        for varying, *values in zip(self.varyings[POSITION_WORDS:], *vertices, strict=False):
            if varying.target is None:
                continue
            if varying.interpolation is Interpolation.FLAT:
                found.append(values[0])
            else:
                weights = in_space if varying.interpolation is Interpolation.SMOOTH else on_screen
                found.append(rules.interpolate([word.bitcast(FLOAT) for word in values], weights))
        for builtin, _ in self.builtins:
            match builtin:
                case Builtin.FRONT_FACING:
                    found.append(triangle.is_front_facing)
                case Builtin.HELPER_INVOCATION:
                    found.append(~rules.covers(triangle.corners, x, y))
                case Builtin.PRIMITIVE_ID:
                    found.append(primitive_id)
        return [[lane] for lane in found]


def _fetch(
    number: Lane, primitives: Memory, ids: Memory, records: Memory, *planes: Memory
) -> list[Lane]:
    """A triangle's primitive ID, its record, and then each word of its three vertices in turn."""
    triangle = Triangle.read(records, number)
    vertices = [rules.read_words(planes, each) for each in triangle.vertices]
    varyings = itertools.chain.from_iterable(zip(*vertices, strict=True))
    return [*ids.gather(primitives.gather(number)[0]), *triangle.words(), *varyings]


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
    one, two, done = (max(program.labels, default=0) + n for n in (1, 2, 3))

    def fill_inputs(how: _Fetching) -> FixedFunction:
        return FixedFunction(partial(_fill_inputs, interpolator, kinds, how))

    before = (
        FixedFunction(partial(_find_others, kinds, [Lane.greatest])),
        Branch(When.NO_ACTIVE_EQUAL, one, _IS_OTHER, TRUE),
        FixedFunction(partial(_find_others, kinds, [Lane.greatest, _least])),
        Branch(When.NO_ACTIVE_EQUAL, two, _IS_OTHER, TRUE),
        fill_inputs(_fetch_each),
        Branch(When.ALWAYS, done),
        Label(two),
        fill_inputs(_fetch_two),
        Branch(When.ALWAYS, done),
        Label(one),
        fill_inputs(_fetch_one),
        Label(done),
        Copy(SRC, DEVICE),
    )
    return fixed_function.around(
        replace(program, instructions=before + program.instructions), kinds
    )


def _least(triangle: Lane) -> Lane:
    """In a group, not counting the 0 of an idle lane."""
    return -(-select(triangle.eq(0), triangle.greatest(), triangle)).greatest()


def _find_others(kinds: Kinds, picks: Sequence[Callable[[Lane], Lane]], machine: Machine) -> None:
    """Marks the lanes whose triangle is none of those that are picked from the group's."""
    triangle = fixed_function.received(machine, kinds)[0]
    differences = [triangle.ne(pick(triangle)) for pick in picks]
    machine.write(_IS_OTHER, [reduce(operator.and_, differences)])


def _fetch_each(triangle: Lane, tables: Sequence[Memory]) -> list[Lane]:
    """Here, triangles are counted from 1."""
    return _fetch(triangle - 1, *tables)


def _fetch_one(triangle: Lane, tables: Sequence[Memory]) -> list[Lane]:
    return _fetch_each(triangle.greatest(), tables)


def _fetch_two(triangle: Lane, tables: Sequence[Memory]) -> list[Lane]:
    pairs = zip(_fetch_one(triangle, tables), _fetch_each(_least(triangle), tables), strict=True)
    return [select(triangle.eq(triangle.greatest()), *pair) for pair in pairs]


def _fill_inputs(
    interpolator: Interpolator, kinds: Kinds, how: _Fetching, machine: Machine
) -> None:
    triangle, x, y, scale, *tables = fixed_function.received(machine, kinds)
    found = interpolator.at_pixel(how(triangle, tables), x, y, scale)
    for slots, lanes in zip(interpolator.targets, found, strict=True):
        machine.write(slots, lanes)
