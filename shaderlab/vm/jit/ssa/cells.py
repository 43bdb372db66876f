"""Finds the work that all the pixels of one cell have in common.

    vec2 cell = floor(p);
    float noise = mix(hash(cell), hash(cell + vec2(1, 0)), fract(p.x));

Noise, tilings and Voronoi patterns all cut the plane into cells like this, and most of their work
is the hashes. Those need only `cell`, so hundreds of neighbouring pixels work out the same ones.

We call the rounded values that a node depends on its *roots*. Nodes with the same roots, and no
other way to differ between pixels, make a *region*. It is a function from a few *keys* to a few
*answers*, and `memos` has the kernel remember those.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from shaderlab.ops.lanes import Primitive
from shaderlab.types import FLOAT
from shaderlab.vm.jit.ssa.graph import Graph
from shaderlab.vm.jit.ssa.nodes import Block, Kind, Node
from shaderlab.vm.jit.ssa.tidy import reachable

_MOST_ROOTS = 6

_WORK_FOR_A_KEY = 6
_WORK_FOR_AN_ANSWER = 4
_WORK_FOR_A_LOOKUP = 20
"""To remember a region costs about as much as this many nodes do."""

_LONGEST_HEAD = 12

_ROUNDINGS = {Primitive.FLOOR, Primitive.CEIL, Primitive.TRUNC, Primitive.ROUND}
_ACROSS_LANES = {
    *(Primitive.QUAD_LEFT, Primitive.QUAD_RIGHT, Primitive.QUAD_LOW, Primitive.QUAD_HIGH),
    Primitive.GREATEST,
}
_FUNCTIONS = {*Primitive, Kind.GATHER, Kind.RECORD, Kind.WORD} - _ACROSS_LANES
"""The kinds of node whose value in a lane follows from their operands in that lane."""

Roots = frozenset[Node]


@dataclass(frozen=True, eq=False)
class Region:
    nodes: list[Node]
    keys: list[Node]
    """All that its nodes take from outside it, except what is the same for the whole frame."""
    answers: list[Node]
    """Those of its nodes that something outside it uses."""

    @property
    def saving(self) -> int:
        """In nodes, for a group whose cell is known."""
        work = sum(node.kind is not Primitive.BITCAST for node in self.nodes)
        words = _WORK_FOR_A_KEY * len(self.keys) + _WORK_FOR_AN_ANSWER * len(self.answers)
        return work - words - _WORK_FOR_A_LOOKUP


class Cells:
    """An analysis of a tidied graph."""

    def __init__(self, graph: Graph) -> None:
        self._setup = graph.setup
        self._roots: dict[Node, Roots] = {}
        self._users: defaultdict[Node, list[Node | Block]] = defaultdict(list)
        for node in graph.outputs():
            self._users[node].append(graph.group)
        for block in graph.blocks[1:]:
            for node in block.nodes:
                self._find_roots(node)
                for arg in node.args:
                    self._users[arg].append(node)

    def _changing_args(self, node: Node) -> list[Node]:
        return [arg for arg in node.args if arg.block is not self._setup]

    def _find_roots(self, node: Node) -> None:
        """A scalar that changes, such as a loop's counter, is a root too."""
        args = self._changing_args(node)
        if node.kind in _FUNCTIONS and all(arg in self._roots for arg in args):
            roots: Roots = frozenset().union(*(self._roots[arg] for arg in args))
            if len(roots) <= _MOST_ROOTS:
                self._roots[node] = roots
                return
        if _rounds(node) or not (node.varying or node.kind is Kind.RECORD):
            self._roots[node] = frozenset([node])

    def regions(self, block: Block) -> Iterator[Region]:
        """Those that are worth remembering. No two share a node."""
        alike: defaultdict[Roots, set[Node]] = defaultdict(set)
        places: dict[Node, int] = {}
        for place, node in enumerate(block.nodes):
            if node.varying and node in self._roots and node not in self._roots[node]:
                alike[self._roots[node]].add(node)
                places[node] = place
        for roots in sorted(alike, key=len, reverse=True):
            inside = alike[roots] & places.keys()
            # What needs only some of the roots comes too, if nothing else has a use for it.
            needed = reachable(inside, lambda node: places.keys() & node.args)
            nodes = sorted(needed, key=places.__getitem__)
            for node in reversed(nodes):
                if inside.issuperset(self._users[node]):
                    inside.add(node)
            if len(inside) > _WORK_FOR_A_LOOKUP:
                region = self._narrowest([node for node in nodes if node in inside])
                if region.saving > 0:
                    yield region
                    for node in region.nodes:
                        del places[node]

    def _narrowest(self, nodes: list[Node]) -> Region:
        """It may pay to leave the first few nodes out: `hash(x + 57.0 * y)` needs just one key."""
        regions = (self._region(nodes[head:]) for head in range(_LONGEST_HEAD))
        possible = (r for r in regions if all(key.kind is not Kind.RECORD for key in r.keys))
        return max(possible, key=lambda region: region.saving, default=Region([], [], []))

    def _region(self, nodes: list[Node]) -> Region:
        inside = set(nodes)
        keys = [arg for node in nodes for arg in self._changing_args(node) if arg not in inside]
        answers = [node for node in nodes if not inside.issuperset(self._users[node])]
        return Region(nodes, list(dict.fromkeys(keys)), answers)


def _rounds(node: Node) -> bool:
    to_integer = node.kind is Primitive.CONVERT and node.scalar is not FLOAT
    return to_integer or node.kind in _ROUNDINGS
