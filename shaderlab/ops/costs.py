"""What an op costs, found by running its meaning on a backend that only counts."""

from functools import cache

from shaderlab.ops.lanes import Lane, Primitive
from shaderlab.ops.table import Op
from shaderlab.types import Scalar, Type, slot_scalars

_WEIGHTS = {Primitive.BITCAST: 0, Primitive.DIV: 4, Primitive.SQRT: 4}


class _Counter:
    total = 0

    def constant(self, scalar: Scalar, bits: int) -> Lane:
        return Lane(self, scalar, None)

    def apply(self, primitive: Primitive, result: Scalar, *operands: Lane) -> Lane:
        self.total += _WEIGHTS.get(primitive, 1)
        return Lane(self, result, None)

    def known(self, mask: Lane) -> None:
        return None


@cache
def cost(op: Op, types: tuple[Type, ...]) -> int:
    """In additions of two floats, roughly."""
    counter = _Counter()
    op.apply(types, [[counter.constant(scalar, 0) for scalar in slot_scalars(t)] for t in types])
    return counter.total
