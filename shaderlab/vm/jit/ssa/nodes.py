"""What the JIT's graph is made of: nodes, and the blocks and loops that hold them."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from shaderlab.ir.nodes import AtomicOp
from shaderlab.ops.lanes import Backend, Lane, Primitive
from shaderlab.types import Scalar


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
        graph: Backend,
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
