"""Constants, and the evaluator that the checker and the passes fold them with."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from shaderlab.ops.lanes import from_bits, to_bits
from shaderlab.ops.numpy_backend import NUMPY
from shaderlab.ops.table import Op
from shaderlab.types import UINT, Type, member_offset, member_type, slot_scalars


@dataclass(frozen=True, slots=True)
class Constant:
    """A value known at compile time, as the bits of its slots. So 0.0 and -0.0 differ."""

    type: Type
    bits: tuple[int, ...]

    @staticmethod
    def of(type: Type, numbers: float | Iterable[float]) -> Constant:
        """From a Python number for each slot, or one for them all."""
        if not isinstance(numbers, Iterable):
            numbers = [numbers] * type.slots
        return Constant(type, tuple(map(to_bits, slot_scalars(type), numbers)))

    @staticmethod
    def zero(type: Type) -> Constant:
        return Constant(type, (0,) * type.slots)

    @property
    def numbers(self) -> tuple[float, ...]:
        """Each slot as a Python `bool`, `int` or `float`."""
        return tuple(map(from_bits, slot_scalars(self.type), self.bits))

    def member(self, index: int) -> Constant:
        """A component, column, element or field."""
        type, start = member_type(self.type, index), member_offset(self.type, index)
        return Constant(type, self.bits[start : start + type.slots])


def evaluate(op: Op, *operands: Constant) -> Constant:
    """Run an op at compile time, through the very definition that the engines run."""
    types = tuple(operand.type for operand in operands)
    lanes = [list(map(NUMPY.constant, slot_scalars(c.type), c.bits)) for c in operands]
    with np.errstate(all="ignore"):
        bits = tuple(int(lane.bitcast(UINT).data) for lane in op.apply(types, lanes))
    return Constant(op.overloads[types], bits)
