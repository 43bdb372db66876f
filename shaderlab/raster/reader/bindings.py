"""The variables, uniforms and inputs of a listing, with a type for those that it only names."""

from collections.abc import Sequence

from shaderlab.ir.nodes import Builtin, Storage, Variable
from shaderlab.raster import program as raster
from shaderlab.raster.program import REGISTERS, Binding, Instruction, Slots, Space
from shaderlab.raster.reader.layout import Layout
from shaderlab.types import BOOL, FLOAT, VEC4, Array, Matrix, Scalar, Type, scalar_of, vector

_MATRICES: dict[int, Type] = {9: Matrix(3, 3), 16: Matrix(4, 4)}
_COLOUR_NAMES = {Builtin.SRC_COLOR: "src", Builtin.DST_COLOR: "dst"}


def bindings(layout: Layout, ops: Sequence[Instruction] = ()) -> tuple[Binding, ...]:
    """What is not declared is made of floats, unless `ops` write something else to it."""
    storage = Storage.UNIFORM if layout.space is Space.UNIFORM else Storage.GLOBAL
    scalars = _written_scalars(ops)
    found = []
    for block, slots in layout.named_blocks():
        scalar = scalars.get(slots.part(0), FLOAT)
        type = vector(scalar, slots.size) if slots.size <= 4 else Array(scalar, slots.size)
        implied = Variable(block.name, _MATRICES.get(slots.size, type), storage, block.origin)
        found.append(Binding(block.declared or implied, slots))
    return tuple(found)


def colour_inputs(declared: Sequence[Variable], ops: Sequence[Instruction]) -> list[Binding]:
    """A listing that opens by saving all of a register is a colour filter's or a blender's."""
    found = []
    for builtin, register in REGISTERS.items():
        variables = [variable for variable in declared if variable.builtin is builtin]
        variables += [
            Variable(_COLOUR_NAMES[builtin], VEC4, Storage.INPUT, op.origin, builtin=builtin)
            for op in ops[: len(REGISTERS)]
            if isinstance(op, raster.Copy) and op.source == register
        ]
        found += [Binding(variable, register) for variable in variables[:1]]
    return found


def _written_scalars(ops: Sequence[Instruction]) -> dict[Slots, Scalar]:
    """What each slot was last given, reading from top to bottom. Zero could be anything."""
    scalars: dict[Slots, Scalar] = {}
    for op in ops:
        if not isinstance(op, raster.Splat | raster.Copy | raster.Apply):
            continue
        for offset in range(min(op.to.size, 4)):
            if isinstance(op, raster.Copy):
                scalar = scalars.get(op.source.part(offset))
                scalar = BOOL if op.source.space is Space.MASK else scalar
            elif isinstance(op, raster.Splat):
                scalar = op.scalar if op.bits else None
            else:
                scalar = _result_scalar(op)
            if scalar or op.to.space is Space.TEMP:
                scalars[op.to.part(offset)] = scalar or FLOAT
    return scalars


def _result_scalar(op: raster.Apply) -> Scalar | None:
    """Skia also uses its integer ops on the bits of floats, so some say nothing."""
    if op.op.name in ("select", "and", "or", "xor"):
        return None
    given = scalar_of(op.types[0])
    results = op.op.overloads.items()
    return next(scalar_of(result) for types, result in results if scalar_of(types[0]) is given)
