"""The JIT's backend: lane primitives become nodes of an SSA graph, not results.

`a * b` on two of these lanes multiplies nothing. It adds a node that says "a times b", and gives
that node as the new lane. Two optimisations are done on the way, as they cost almost nothing here:

- constant folding: `2.0 * 3.0` gives the constant 6.0, worked out by the NumPy backend;
- value numbering: asking for `a * b` again gives the same node, if its block dominates this one.

Every node but a load or store is safe to compute anywhere, so `tidy` is free to move it.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from shaderlab.ir.nodes import AtomicOp
from shaderlab.ops.lanes import TRUE, Lane, Primitive, to_bits
from shaderlab.ops.numpy_backend import NUMPY
from shaderlab.types import BOOL, FLOAT, INT, UINT, Scalar


class Kind(enum.Enum):
    """The nodes that are not primitives. The comments give `data`, then `args`."""

    CONSTANT = enum.auto()  # the bits
    GIVEN = enum.auto()  # its name: `x` or `y` of the group's corner, or a memory's length
    PLANE = enum.auto()  # a `PlaneRead`; `y` if it changes by row, and `x` if by column
    PHI = enum.auto()  # the slot; a value for each of the block's predecessors
    ANY = enum.auto()  # a mask; true if any lane is set
    GATHER = enum.auto()  # the memory's number; the index of a word in it
    RECORD = enum.auto()  # likewise, but the index of four words; only for `WORD` to use
    WORD = enum.auto()  # 0 to 3; a record
    TABLE = enum.auto()  # its size; a value, and its place there; only for `ENTRY` to use
    ENTRY = enum.auto()  # nothing; a table, and a place in it
    ONE_LANE = enum.auto()  # 0 for the group's first lane, or -1 for its last; a value
    RECALL = enum.auto()  # a word of an entry of a memo; where that entry starts
    REMEMBER = enum.auto()  # likewise, and the scalar to write there
    LOAD = enum.auto()  # a row of the scratch memory, which has a word for each lane
    STORE = enum.auto()  # a row, a value and a mask
    CLEAR = enum.auto()  # the range of rows to zero
    COPY = enum.auto()  # a `RowCopy`; a mask
    READ = enum.auto()  # a `MemoryAccess`; a word, and whether it is in range
    READ_CONSTANT = enum.auto()  # likewise, of a memory that nothing writes
    WRITE = enum.auto()  # a `MemoryAccess`; a word, a mask and a value
    ATOMIC = enum.auto()  # a `MemoryAccess`; a word, a mask and one or two operands
    NUMBERS = enum.auto()  # the size of a subgroup; it gives each lane's number in its own
    REARRANGE = enum.auto()  # for each lane of a subgroup, the one that it reads; a value
    SHUFFLE = enum.auto()  # the size of a subgroup; a value, and the lane that each reads

    __hash__ = object.__hash__


TO_SCALARS = (Kind.ANY, Kind.ONE_LANE, Primitive.GREATEST)
"""These give all the lanes one value, even if their operands vary."""


class PlaneRead(NamedTuple):
    """Reads the words of a plane that lie under the group."""

    memory: int
    by_row: bool
    by_column: bool


class MemoryAccess(NamedTuple):
    memory: int | None
    """Its number among the kernel's, or None for that of the workgroup's shared variables."""
    start: int = 0
    operation: AtomicOp | None = None


class RowCopy(NamedTuple):
    to: int
    source: int
    rows: int


class Node(Lane):
    __slots__ = ("args", "block", "by_row", "kind", "name", "varying")

    def __init__(
        self,
        graph: Graph,
        kind: Primitive | Kind,
        scalar: Scalar,
        args: tuple[Node, ...],
        data: Any,
        block: Block,
    ) -> None:
        self.backend, self.scalar, self.data = graph, scalar, data
        self.kind, self.args, self.block = kind, args, block
        self.varying = False
        self.by_row = False
        """Whether it may differ between a group's rows, and not only between its columns."""
        self.name = ""


@dataclass(eq=False)
class Loop:
    preheader: Block
    """Where work that is the same on every trip can be done instead."""
    outer: Loop | None
    depth: int


@dataclass(eq=False)
class Block:
    name: str
    dominator: Block | None
    loop: Loop | None
    depth: int = field(init=False)
    predecessors: list[Block] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    test: Node | None = None
    successors: list[Block] = field(default_factory=list)
    """Where to go if `test` is true, and where if it is false; or the one place to go.

    With a test and only one successor, a group that fails the test has finished.
    """
    back_edge: BackEdge | None = None
    is_paid_ahead: bool = False
    """Luck decides whether it runs, so its work is counted in the block before it, either way."""

    def __post_init__(self) -> None:
        self.depth = self.dominator.depth + 1 if self.dominator else 0


@dataclass
class BackEdge:
    """Marks the block on a loop's way round, where the budget of work is checked."""

    branch: int
    """Its position in the raster program."""
    depth: int
    active: Node


class Graph:
    """`setup` runs once, `strip` for each row of groups, and the other blocks for each group."""

    def __init__(self) -> None:
        self.setup = Block("setup", None, None)
        self.strip = Block("strip", self.setup, Loop(self.setup, None, 1))
        self.group = Block("group", self.strip, Loop(self.strip, self.strip.loop, 2))
        self.blocks = [self.setup, self.strip, self.group]
        self.table_loops: list[Block] = []
        """These end the setup. Each goes round for as long as its test is true: see `tables`."""
        self.block = self.group
        self.nodes: list[Node] = []
        self.results: list[list[Node]] = []
        """What the job's `Packing` gives. There is none for a kernel, or if it never ends."""
        self.store_mask: Node | None = None
        """The lanes whose results are stored, if not all are."""
        self.is_irreducible = False
        """If a loop has two ways in, nothing may be moved out of any."""
        self.memories = 0
        self.scratch_rows = 0
        self.shared_words = 0
        self.memo_words = 0
        self._dominators = self.blocks.copy()
        """The blocks that dominate the one in hand, each at the index of its depth."""
        self._seen: dict[object, Node] = {}
        self._constants: dict[tuple[Scalar, int], Node] = {}

    @property
    def has_loops(self) -> bool:
        return any(block.back_edge for block in self.blocks)

    def outputs(self) -> set[Node]:
        """What is stored, and the masks by which a loop that is stopped names one of its lanes."""
        found = {node for plane in self.results for node in plane}
        if self.store_mask is not None:
            found.add(self.store_mask)
        return found | {block.back_edge.active for block in self.blocks if block.back_edge}

    def enter(self, block: Block) -> None:
        """Make this the block that gets new nodes."""
        self.blocks.append(block)
        self.block = block
        chain, above = [block], block.dominator
        while above and not self._dominates(above):
            chain.append(above)
            above = above.dominator
        self._dominators[chain[-1].depth :] = reversed(chain)

    @contextmanager
    def adding_to(self, block: Block) -> Iterator[None]:
        """For a pass that comes after `tidy`: the new nodes go at the end of this block."""
        self.block, first = block, len(self.nodes)
        self._seen.clear()
        yield
        for node in self.nodes[first:]:
            if node.kind not in TO_SCALARS:
                node.varying = any(arg.varying for arg in node.args)
                node.by_row = node.varying and (
                    isinstance(node.kind, Kind) or any(arg.by_row for arg in node.args)
                )
            node.block.nodes.append(node)

    def _dominates(self, block: Block) -> bool:
        return block.depth < len(self._dominators) and self._dominators[block.depth] is block

    def constant(self, scalar: Scalar, bits: int) -> Node:
        node = self._constants.get((scalar, bits))
        if node is None:
            node = self._constants[scalar, bits] = Node(
                self, Kind.CONSTANT, scalar, (), bits, self.setup
            )
        return node

    def known(self, mask: Lane) -> bool | None:
        return bool(mask.data) if cast(Node, mask).kind is Kind.CONSTANT else None

    def apply(self, primitive: Primitive, result: Scalar, *operands: Lane) -> Node:
        args = cast(tuple[Node, ...], operands)
        simpler = self.simplify(primitive, result, args)
        return self.pure(primitive, result, args) if simpler is None else simpler

    def pure(
        self, kind: Primitive | Kind, scalar: Scalar, args: tuple[Node, ...], data: Any = None
    ) -> Node:
        """A node with no effects, or an equal one that has been computed on the way here."""
        key = (kind, scalar, args, data)
        node = self._seen.get(key)
        if node is None or not self._dominates(node.block):
            # What depends only on the setup goes there, where every block can share it.
            block = self.setup
            for arg in args:
                if arg.block is not block:
                    block = self.block
                    break
            node = self._seen[key] = self.pinned(kind, scalar, args, data, block)
        return node

    def pinned(
        self,
        kind: Primitive | Kind,
        scalar: Scalar,
        args: tuple[Node, ...] = (),
        data: Any = None,
        block: Block | None = None,
    ) -> Node:
        """A new node, which is never shared."""
        node = Node(self, kind, scalar, args, data, block or self.block)
        self.nodes.append(node)
        return node

    def simplify(self, primitive: Primitive, result: Scalar, args: tuple[Node, ...]) -> Node | None:
        """A constant or an older node that has exactly the bits that this one would."""
        for arg in args:
            if arg.kind is not Kind.CONSTANT:
                rule = _RULES.get(primitive)
                return rule(self, result, *args) if rule else None
        return self.fold(primitive, result, args)

    def fold(self, primitive: Primitive, result: Scalar, args: tuple[Node, ...]) -> Node:
        """The constant that a primitive gives for constants."""
        lanes = [NUMPY.constant(arg.scalar, arg.data) for arg in args]
        return self.constant(result, int(NUMPY.apply(primitive, result, *lanes).bitcast(UINT).data))


def _is(node: Node, bits: int) -> bool:
    return node.kind is Kind.CONSTANT and node.data == bits


_ONE = {FLOAT: to_bits(FLOAT, 1.0), INT: 1, UINT: 1}


def _without(neutral: int, a: Node, b: Node) -> Node | None:
    return a if _is(b, neutral) else b if _is(a, neutral) else None


def _logic(graph: Graph, neutral: int, a: Node, b: Node) -> Node | None:
    if a is b:
        return a
    absorbing = neutral ^ TRUE
    if _is(a, absorbing) or _is(b, absorbing):
        return graph.constant(a.scalar, absorbing)
    return _without(neutral, a, b)


def _select(graph: Graph, result: Scalar, mask: Node, yes: Node, no: Node) -> Node | None:
    if mask.kind is Kind.CONSTANT:
        return yes if mask.data else no
    if result is BOOL and _is(yes, TRUE) and _is(no, 0):
        return mask
    return yes if yes is no else None


def _bitcast(graph: Graph, result: Scalar, x: Node) -> Node | None:
    while x.kind is Primitive.BITCAST and x.scalar is not BOOL:
        x = x.args[0]
        if x.scalar is result:
            return x
    return None


_RULES: dict[Primitive, Any] = {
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
    Primitive.SELECT: _select,
    Primitive.BITCAST: _bitcast,
}
