"""Runs the steps of a pipeline that are not shaders, on the same engines as those that are.

A GPU has fixed-function hardware around its shaders, to project vertices or interpolate across a
triangle. Here such a step is a Python function over lanes, as an op's meaning is. So it is written
once, and NumPy computes it or the JIT compiles it:

    def halve_and_look_up(x: Lane, table: Memory) -> list[list[Lane]]:
        return [table.gather(x >> 1)]

    apply(halve_and_look_up, [numbers, Table(words)], shape, engine)

`apply` runs such a function by itself. With `around` and a `FixedFunction` op, it becomes a part of
a raster program, so that its results go to the shader in registers, and not by way of memory.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shaderlab.ir.nodes import Storage, Variable
from shaderlab.ops.lanes import Lane, Memory
from shaderlab.ops.numpy_backend import NUMPY
from shaderlab.ops.texels import Layout, Texels
from shaderlab.raster.program import Binding, Program, Slots, Space
from shaderlab.types import UINT, Array, Scalar
from shaderlab.vm import engines
from shaderlab.vm.batch import Batch, Words
from shaderlab.vm.job import Engine, Job, ignore_progress
from shaderlab.vm.machine import Machine

LaneFunction = Callable[..., list[list[Lane]]]
"""Takes a `Lane` or a `Memory` for each argument, and gives planes of words as a `Packing` does."""


class Table(NamedTuple):
    """An argument that the function reads by index. Any other is a plane or a NumPy scalar."""

    numbers: NDArray[Any]


Argument = Table | NDArray[Any] | np.generic
Kinds = tuple[Scalar | None, ...]
"""For each argument, the type of its lanes, or None for a table."""

_NO_PROGRAM = Program((), {})


def kinds_of(arguments: Sequence[Argument]) -> Kinds:
    return tuple([None if isinstance(a, Table) else NUMPY.lane(a).scalar for a in arguments])


def around(program: Program, kinds: Kinds) -> Program:
    """A program that is given these arguments in place of its inputs, which a step has to fill."""
    planes, first = len(kinds) - kinds.count(None), program.sizes.get(Space.INPUT, 0)
    given = Variable("planes", Array(UINT, planes), Storage.INPUT)
    return replace(
        program,
        sizes={**program.sizes, Space.INPUT: first + planes},
        inputs=(Binding(given, Slots(Space.INPUT, first, planes)),),
    )


def batch_with(batch: Batch, arguments: Sequence[Argument]) -> Batch:
    """The batch for a program that `around` has made."""
    inputs, textures = inputs_and_textures(arguments, batch.textures)
    return replace(batch, inputs=inputs, textures=textures)


def inputs_and_textures(
    arguments: Sequence[Argument], textures: Sequence[Texels]
) -> tuple[tuple[Words, ...], tuple[Texels, ...]]:
    """Tables travel as textures do, after the program's own."""
    planes, tables = [], []
    for argument in arguments:
        if isinstance(argument, Table):
            tables.append(Texels(Layout(), argument.numbers.ravel().view(np.uint32)))
        else:
            planes.append(np.array(argument, copy=None, ndmin=2).view(np.uint32))
    return tuple(planes), (*textures, *tables)


def received(machine: Machine, kinds: Kinds) -> list[Any]:
    """The arguments, as a lane function takes them."""
    planes = iter(machine.read(machine.program.inputs[0].slots))
    tables = (memory for _, memory in machine.textures[len(machine.program.textures) :])
    found: list[Lane | Memory] = []
    for scalar in kinds:
        found.append(next(tables) if scalar is None else next(planes).bitcast(scalar))
    return found


def apply(
    function: LaneFunction,
    arguments: Sequence[Argument],
    shape: tuple[int, int, int, int],
    engine: str | Engine,
) -> Words:
    """The function's results, whose shape is (planes, height, width, words) as in a `Job`."""
    kinds, results = kinds_of(arguments), np.empty(shape, np.uint32)
    batch = batch_with(Batch(shape[2], shape[1]), arguments)
    program, packing = _standing_alone(function, kinds)
    engines.find(engine)(Job(program, batch, packing, results, None, ignore_progress))
    return results


@dataclass(frozen=True)
class _Call:
    function: LaneFunction
    kinds: Kinds

    def __call__(self, machine: Machine) -> list[list[Lane]]:
        return self.function(*received(machine, self.kinds))


@cache
def _standing_alone(function: LaneFunction, kinds: Kinds) -> tuple[Program, _Call]:
    """A program with no ops, whose packing does all the work. It keeps the JIT's code alive."""
    return around(_NO_PROGRAM, kinds), _Call(function, kinds)
