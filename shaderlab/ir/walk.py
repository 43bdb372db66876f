"""Looking through the IR, and asking what a node does."""

from collections.abc import Iterable, Iterator

from shaderlab.ir import nodes as ir
from shaderlab.ir.nodes import Module, Node, Region, Storage, Variable
from shaderlab.ops import Constant, Reach
from shaderlab.types import Type, member_count

STRUCTURED = frozenset({ir.If, ir.Loop, ir.Switch, ir.Inlined})
"""The kinds of node that have regions."""

READ_ONLY = (Storage.UNIFORM, Storage.INPUT)
_DATA_MOVES = frozenset({ir.Construct, ir.Extract, ir.Insert, ir.Shuffle})
_NOT_OPS = (ir.Statement, ir.Yield, ir.Return, ir.Unreachable, ir.Inlined)


def walk(root: Module | Region | Node) -> Iterator[Node]:
    """Every node inside `root`, in the order of the text form."""
    if isinstance(root, Module):
        regions = tuple(function.body for function in root.functions)
    else:
        regions = (root,) if isinstance(root, Region) else root.regions
    stack = [iter(region.nodes) for region in reversed(regions)]
    while stack:
        for node in stack[-1]:
            yield node
            if type(node) in STRUCTURED:
                stack += [iter(region.nodes) for region in reversed(node.regions)]
                break
        else:
            stack.pop()


def op_count(root: Module | Region | Node) -> int:
    """How many nodes do some work. Statement marks and the plain ends of regions do none."""
    return sum(not isinstance(node, _NOT_OPS) for node in walk(root))


def has_return(nodes: Iterable[Node]) -> bool:
    """Whether a return leaves these nodes. One in an inlined call leaves only that."""
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if type(node) is ir.Return:
            return True
        if type(node) in STRUCTURED and type(node) is not ir.Inlined:
            pending += (inner for region in node.regions for inner in region.nodes)
    return False


def uses_quad(node: Node) -> bool:
    """Whether the result depends on which of the pixel's neighbours are active."""
    if type(node) is ir.Compute:
        return node.op.reach is Reach.QUAD
    return type(node) is ir.Sample and node.lookup.uses_quad


def is_pure(node: Node) -> bool:
    """Whether the node changes nothing, and gives the same result wherever and whenever it runs."""
    if type(node) is ir.Compute:
        return node.op.reach is not Reach.QUAD
    if type(node) is ir.Load:
        return node.variable.storage in READ_ONLY
    if type(node) is ir.Sample:
        return not node.lookup.uses_quad
    return type(node) in _DATA_MOVES


def initial_value(variable: Variable) -> Constant:
    """What a variable holds until it is given a value."""
    return variable.initializer or Constant.zero(variable.type)


def member_number(type: Type, index: Constant) -> int:
    """The member that an index picks: the last one, if it is out of range."""
    return min(index.bits[0], member_count(type) - 1)


def written_variables(body: Region) -> dict[Node, list[Variable]]:
    """For each node with regions, the variables from outside it that are stored to inside it."""
    found: dict[Node, list[Variable]] = {}

    def survey(region: Region, written: dict[Variable, None]) -> None:
        declared = []
        for node in region.nodes:
            if type(node) is ir.Store:
                written[node.variable] = None
            elif type(node) is ir.Declare:
                declared.append(node.variable)
            elif type(node) in STRUCTURED:
                inside: dict[Variable, None] = {}
                for inner in node.regions:
                    survey(inner, inside)
                found[node] = list(inside)
                written |= inside
        for variable in declared:
            written.pop(variable, None)

    survey(body, {})
    return found
