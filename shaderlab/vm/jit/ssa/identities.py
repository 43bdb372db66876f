"""The identities that a graph uses as it is built. Each keeps every bit, also of a NaN or a -0.0.

A rule is given the graph, the type of the result and the operands. It gives a constant or an older
node that will do for the new one, or else None.
"""

from __future__ import annotations

import math
from typing import Any

from shaderlab.ops.lanes import TRUE, Backend, Lane, Primitive, from_bits, to_bits
from shaderlab.types import BOOL, FLOAT, INT, UINT, Scalar
from shaderlab.vm.jit.ssa.nodes import Kind, Node


def _is(node: Node, bits: int) -> bool:
    return node.kind is Kind.CONSTANT and node.data == bits


_ONE = {FLOAT: to_bits(FLOAT, 1.0), INT: 1, UINT: 1}


def _without(neutral: int, a: Node, b: Node) -> Lane | None:
    return a if _is(b, neutral) else b if _is(a, neutral) else None


def _logic(graph: Backend, neutral: int, a: Node, b: Node) -> Lane | None:
    if a is b:
        return a
    absorbing = neutral ^ TRUE
    if _is(a, absorbing) or _is(b, absorbing):
        return graph.constant(a.scalar, absorbing)
    return _without(neutral, a, b)


def _select(graph: Backend, result: Scalar, mask: Node, yes: Node, no: Node) -> Lane | None:
    if mask.kind is Kind.CONSTANT:
        return yes if mask.data else no
    if result is BOOL and _is(yes, TRUE) and _is(no, 0):
        return mask
    return yes if yes is no else None


def _bitcast(graph: Backend, result: Scalar, x: Node) -> Lane | None:
    while x.kind is Primitive.BITCAST and x.scalar is not BOOL:
        x = x.args[0]
        if x.scalar is result:
            return x
    return None


def _bounds(node: Node, depth: int = 2) -> tuple[float, float] | None:
    """Those of a float that cannot be a NaN, as `min` and `max` with constants can make sure.

    Shaders write `pow(max(x, 0.001), 24.0)`, and then `log2` need not test for a negative number.
    """
    if node.scalar is not FLOAT:
        return None
    if node.kind is Kind.CONSTANT:
        number = from_bits(FLOAT, node.data)
        return None if math.isnan(number) else (number, number)
    if node.kind not in (Primitive.MIN, Primitive.MAX) or node.args[1].kind is not Kind.CONSTANT:
        return None
    inner, limit = node.args
    if not depth or (constant := _bounds(limit)) is None:
        return None
    low, high = _bounds(inner, depth - 1) or (-math.inf, math.inf)
    pick = min if node.kind is Primitive.MIN else max
    return pick(low, constant[0]), pick(high, constant[1])


def _less(graph: Backend, result: Scalar, a: Node, b: Node) -> Lane | None:
    one, other = _bounds(a), _bounds(b)
    if one and other and (one[1] < other[0] or one[0] >= other[1]):
        return graph.constant(BOOL, TRUE if one[1] < other[0] else 0)
    return None


def _equal(graph: Backend, result: Scalar, a: Node, b: Node) -> Lane | None:
    return graph.constant(BOOL, TRUE) if a is b and _bounds(a) else None


RULES: dict[Primitive, Any] = {
    # Adding the float 0.0 would turn -0.0 into 0.0, so for floats the neutral value is -0.0.
    Primitive.ADD: lambda graph, result, a, b: _without(1 << 31 if result is FLOAT else 0, a, b),
    Primitive.SUB: lambda graph, result, a, b: a if _is(b, 0) else None,
    Primitive.MUL: lambda graph, result, a, b: _without(_ONE[result], a, b),
    Primitive.DIV: lambda graph, result, a, b: a if _is(b, _ONE[result]) else None,
    Primitive.SHL: lambda graph, result, a, b: a if _is(b, 0) else None,
    Primitive.SHR: lambda graph, result, a, b: a if _is(b, 0) else None,
    Primitive.AND: lambda graph, result, a, b: _logic(graph, TRUE, a, b),
    Primitive.OR: lambda graph, result, a, b: _logic(graph, 0, a, b),
    Primitive.NOT: lambda graph, result, x: x.args[0] if x.kind is Primitive.NOT else None,
    Primitive.LT: _less,
    Primitive.EQ: _equal,
    Primitive.SELECT: _select,
    Primitive.BITCAST: _bitcast,
}
