"""Turns the returns in tail position into yields, so that a body can take the place of its call."""

from collections.abc import Sequence

from shaderlab.ir import nodes as ir
from shaderlab.ir.nodes import Node, Region, Temp, Value
from shaderlab.ir.walk import STRUCTURED
from shaderlab.ops import Constant


def single_exit(body: Region, results: Sequence[Temp]) -> Region | None:
    """The body of a function or `Inlined`, ending in a yield, or `None` if a return is early.

    `results` are models for the values that it returns.
    """
    body = _yield_from_tail(body, results)
    return None if has_return(body) else body


def has_return(region: Region) -> bool:
    """Whether a return leaves the region."""
    return isinstance(region.nodes[-1], ir.Return) or any(
        has_return(inner)
        for node in region.nodes
        if type(node) in STRUCTURED and type(node) is not ir.Inlined
        for inner in node.regions
    )


def _yield_from_tail(region: Region, results: Sequence[Temp]) -> Region:
    """Rewrite a region after which the function has nothing left to do."""
    *nodes, end = region.nodes
    values: tuple[Value, ...] = end.args
    if not values:
        if nodes and _returns_from_an_arm(last := nodes[-1]):
            assert isinstance(last, ir.If)
            then, otherwise = [_yield_from_tail(arm, results) for arm in last.regions]
            merged = tuple(Temp(result.type, "", result.relaxed) for result in results)
            nodes[-1] = ir.If(last.args, merged, last.origin, then, otherwise, last.hint)
            values = merged
        else:
            values = tuple(Constant.zero(result.type) for result in results)
    return Region((*nodes, ir.Yield(values, (), end.origin)))


def _returns_from_an_arm(node: Node) -> bool:
    return type(node) is ir.If and not node.results and any(map(has_return, node.regions))
