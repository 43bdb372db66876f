"""Uniforms with initialisers, which the members of a block cannot have.

The shader reads a private copy that starts with the initialiser. The member replaces it unless
the member is all zeros, as it is when a program never sets it. A program that sets every uniform
specialises `ZERO_IS_A_VALUE` to true, and so does our reader.
"""

from collections.abc import Mapping

from shaderlab.ir import nodes as ir
from shaderlab.ir.builder import Builder, index
from shaderlab.ir.nodes import Node, Region, Temp, Value, Variable
from shaderlab.types import BOOL, Scalar, Vector, member_count, scalar_of


def copy_members(members: Mapping[Variable, Variable], zero_is_a_value: Temp) -> list[Node]:
    """`members` gives the member of the block for each private copy."""
    builder = Builder()
    for copy, member in members.items():
        origin = builder.origin = copy.origin
        value = builder.load(member)
        is_set = _or_nonzero(builder, zero_is_a_value, value)
        store, end = ir.Store((value,), (), origin, copy), ir.Yield((), (), origin)
        builder.add(ir.If((is_set,), (), origin, Region((store, end)), Region((end,))))
    return builder.nodes


def _or_nonzero(builder: Builder, found: Value, value: Value) -> Value:
    if not isinstance(value.type, Scalar | Vector):
        for position in range(member_count(value.type)):
            found = _or_nonzero(builder, found, builder.extract(value, index(position)))
        return found
    if scalar_of(value.type) is not BOOL:
        value = builder.compute("toBool", value)
    return builder.compute(
        "or", found, value if value.type is BOOL else builder.compute("any", value)
    )
