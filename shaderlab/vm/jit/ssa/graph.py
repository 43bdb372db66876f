"""The JIT's backend: lane primitives become nodes of an SSA graph, not results.

`a * b` on two of these lanes multiplies nothing. It adds a node that says "a times b", and gives
that node as the new lane. Three optimisations are done on the way, as they cost little here:

- constant folding: `2.0 * 3.0` gives the constant 6.0, worked out by the NumPy backend;
- `identities`: `x * 1.0` gives `x`, and `max(x, 1.0) < 0.0` gives false;
- value numbering: asking for `a * b` again gives the same node, if its block dominates this one.

Every node but a load or store is safe to compute anywhere, so `tidy` is free to move it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from shaderlab.ops.lanes import Lane, Primitive
from shaderlab.ops.numpy_backend import NUMPY
from shaderlab.types import UINT, Scalar
from shaderlab.vm.jit.ssa.identities import RULES
from shaderlab.vm.jit.ssa.nodes import TO_SCALARS, Block, Kind, Loop, Node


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
                rule = RULES.get(primitive)
                return rule(self, result, *args) if rule else None
        return self.fold(primitive, result, args)

    def fold(self, primitive: Primitive, result: Scalar, args: tuple[Node, ...]) -> Node:
        """The constant that a primitive gives for constants."""
        lanes = [NUMPY.constant(arg.scalar, arg.data) for arg in args]
        return self.constant(result, int(NUMPY.apply(primitive, result, *lanes).bitcast(UINT).data))
