"""SSA construction: runs a raster program once on symbolic lanes, and joins its paths with phis.

Each slot holds the node that last wrote it. Where two paths meet and disagree about a slot, it gets
a phi, which stands for "whichever one we came with":

    block A:  x = 1.0     block B:  x = y * 2.0      ->      x = phi(A: 1.0, B: mul(y, 2.0))

At the header of a loop, the way round has not been seen yet. So every slot that the loop writes
gets a phi there, whose last value is filled in at the back edge. `tidy` drops the needless ones.
"""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from itertools import compress
from typing import NamedTuple, cast

from shaderlab.ops.lanes import TRUE, Lane, Primitive
from shaderlab.raster import program as raster
from shaderlab.raster.program import Program, Space, When
from shaderlab.types import BOOL, UINT, Scalar
from shaderlab.vm.jit.ssa.blocks import RasterBlock, basic_blocks, loop_body
from shaderlab.vm.jit.ssa.graph import Graph
from shaderlab.vm.jit.ssa.nodes import BackEdge, Block, Kind, Loop, Node
from shaderlab.vm.jit.ssa.symbolic import SymbolicMachine, Variant
from shaderlab.vm.jit.ssa.tidy import tidy
from shaderlab.vm.job import Over
from shaderlab.vm.loops import backward_branches
from shaderlab.vm.slots import written_slots


def construct(program: Program, variant: Variant) -> Graph:
    """The graph of a program, ready to be printed.

    Slots have no types, but a phi needs one, and masks are much quicker as bools than as words. So
    we first guess that a slot which enters a loop as a bool also comes round as one. If that turns
    out wrong for a phi that is really used, we start again without the guess.
    """
    graph, wrong_guesses = _Construction(program, variant, bools_stay_bools=True).run()
    if any(phi in phi.block.nodes for phi in wrong_guesses):
        graph, _ = _Construction(program, variant, bools_stay_bools=False).run()
    return graph


class _Edge(NamedTuple):
    """A way out of a block whose other end has yet to be made."""

    predecessor: Block
    number: int
    """Its place among the successors."""
    slots: list[Lane]


class _Construction:
    def __init__(self, program: Program, variant: Variant, bools_stay_bools: bool) -> None:
        self.program, self.variant, self.bools_stay_bools = program, variant, bools_stay_bools
        self.machine = SymbolicMachine(program, variant)
        self.graph = self.machine.graph
        self.depths = backward_branches(program)
        self.entry, *self.blocks = basic_blocks(program)
        self.bodies = {block: body for block in self.blocks if (body := loop_body(block))}
        self.graph.is_irreducible = any(self.entry in body for body in self.bodies.values())
        self.edges: defaultdict[RasterBlock, list[_Edge]] = defaultdict(list)
        self.headers: dict[RasterBlock, tuple[Block, list[Node]]] = {}
        self.loops: dict[RasterBlock, Loop] = {}
        self.wrong_guesses: list[Node] = []
        starts = self.machine.starts
        self.masks = range(starts[Space.MASK], starts[Space.MASK + 1])

    def run(self) -> tuple[Graph, list[Node]]:
        self._leave(self.entry)
        for block in self.blocks:
            if edges := self.edges.pop(block, None):
                self._arrive(block, edges)
                end = block.end - 1 if block.branch else block.end
                for op in self.program.instructions[block.start : end]:
                    self.machine.execute(op)
                self._leave(block)
        tidy(self.graph)
        return self.graph, self.wrong_guesses

    def _arrive(self, ops: RasterBlock, edges: list[_Edge]) -> None:
        """Begin the graph's block for these ops, with a phi for each slot that needs one."""
        graph, body = self.graph, self.bodies.get(ops)
        dominator = reduce(_common_dominator, [edge.predecessor for edge in edges])
        slots = edges[0].slots
        changing: set[int] = set()
        for edge in edges[1:]:
            changing.update(compress(range(len(slots)), map(operator.is_not, slots, edge.slots)))
        if body:
            outer = self.loops.get(ops, graph.group.loop)
            assert outer is not None
            self.loops |= dict.fromkeys(body, Loop(dominator, outer, outer.depth + 1))
            if graph.is_irreducible:  # Another way in may still come, so nothing can be assumed.
                changing.update(range(len(slots)))
                dominator = graph.group
            else:
                changing.update(self._written(body))
        block = Block(f"op{ops.start}", dominator, self.loops.get(ops, graph.group.loop))
        phis = [
            graph.pinned(Kind.PHI, self._phi_type(slot, edges, bool(body)), (), slot, block)
            for slot in sorted(changing)
        ]
        for edge in edges:
            self._connect(edge, block, phis)
        if phis:
            slots = slots.copy()
            for phi in phis:
                slots[phi.data] = phi
        if body:
            self.headers[ops] = block, phis
        self.machine.resume(block, slots)

    def _phi_type(self, slot: int, edges: list[_Edge], is_header: bool) -> Scalar:
        if slot in self.masks:
            return BOOL
        lanes = [cast(Node, edge.slots[slot]) for edge in edges]
        # Zero has the same bits in every type, so it has no say.
        types = [lane.scalar for lane in lanes if lane.kind is not Kind.CONSTANT or lane.data]
        if all(type is BOOL for type in types) and any(lane.scalar is BOOL for lane in lanes):
            return BOOL if self.bools_stay_bools or not is_header else UINT
        return next((type for type in types if type is not BOOL), lanes[0].scalar)

    def _connect(self, edge: _Edge, block: Block, phis: list[Node]) -> None:
        edge.predecessor.successors[edge.number] = block
        block.predecessors.append(edge.predecessor)
        for phi in phis:
            value = cast(Node, edge.slots[phi.data])
            if value.scalar is not phi.scalar:
                if phi.scalar is BOOL and not _is_mask_constant(value):
                    self.wrong_guesses.append(phi)
                value = self._bitcast(value, phi.scalar, edge.predecessor)
            phi.args += (value,)

    def _bitcast(self, value: Node, scalar: Scalar, block: Block) -> Node:
        simpler = self.graph.simplify(Primitive.BITCAST, scalar, (value,))
        if simpler is not None:
            return simpler
        return self.graph.pinned(Primitive.BITCAST, scalar, (value,), None, block)

    def _leave(self, ops: RasterBlock) -> None:
        machine, block = self.machine, self.graph.block
        if not ops.successors:
            self._pack()
            return
        successors = self._choose(ops)
        block.successors = [block] * len(successors)  # Placeholders, until `_connect`.
        for number, successor in enumerate(successors):
            edge = _Edge(block, number, machine.slots.copy() if number else machine.slots)
            if ops.branch and successor is ops.taken and ops.end - 1 in self.depths:
                edge = self._through_back_edge(edge, ops.end - 1)
            if successor.rank > ops.rank:
                self.edges[successor].append(edge)
            else:
                self._connect(edge, *self.headers[successor])

    def _pack(self) -> None:
        """End the graph with its results. If only survivors are stored, a group may have none."""
        graph, packing = self.graph, self.variant.packing
        if isinstance(packing, Over):
            before, survivors = graph.block, cast(Node, ~self.machine.mask(raster.DISCARDED))
            before.test = graph.pure(Kind.ANY, BOOL, (survivors,))
            before.successors = [block := Block("pack", before, before.loop)]
            block.predecessors.append(before)
            graph.enter(block)
        planes = packing(self.machine)
        if isinstance(packing, Over):
            graph.store_mask = cast(Node, planes.pop()[0])
        graph.results = [cast(list[Node], plane) for plane in planes]

    def _choose(self, ops: RasterBlock) -> list[RasterBlock]:
        """Where a block can go. If that is two places, it gets the test that picks the first."""
        if ops.taken is None or ops.following is None:
            return ops.successors
        machine, branch = self.machine, ops.branch
        lanes = machine.tested_lanes(branch) if branch else ~machine.mask(raster.DISCARDED)
        if branch and branch.when is When.ANY_ACTIVE:
            if_any, if_none = ops.taken, ops.following
        else:
            if_any, if_none = ops.following, ops.taken
        known = self.graph.known(lanes)
        # With one way into an irreducible loop ruled out, we would come to its blocks out of order.
        if known is not None and not self.graph.is_irreducible:
            return [if_any if known else if_none]
        self.graph.block.test = self.graph.pure(Kind.ANY, BOOL, (cast(Node, lanes),))
        return [if_any, if_none]

    def _through_back_edge(self, edge: _Edge, branch: int) -> _Edge:
        """Put a block of its own on a back edge, in which the target can look at the budget."""
        before, graph = edge.predecessor, self.graph
        back_edge = BackEdge(branch, self.depths[branch], cast(Node, self.machine.active))
        block = Block(f"back{branch}", before, before.loop, back_edge=back_edge)
        self._connect(edge, block, [])
        graph.enter(block)
        block.successors = [block]
        return _Edge(block, 0, edge.slots)

    def _written(self, body: Iterable[RasterBlock]) -> set[int]:
        ranges: set[raster.Slots] = set()
        for block in body:
            for op in self.program.instructions[block.start : block.end]:
                ranges.update(_adjusted(op) if isinstance(op, raster.MaskOp) else written_slots(op))
        starts = self.machine.starts
        return {starts[r.space] + r.start + n for r in ranges for n in range(r.size)}


def _is_mask_constant(node: Node) -> bool:
    return node.kind is Kind.CONSTANT and node.data in (0, TRUE)


def _common_dominator(a: Block, b: Block) -> Block:
    while a is not b:
        a, b = (a, b) if a.depth > b.depth else (b, a)
        assert a.dominator is not None
        a = a.dominator
    return a


_MASKS_WRITTEN = {
    raster.MaskAction.INIT: raster.Slots(Space.MASK, 0, 3),
    raster.MaskAction.MERGE_CONDITION: raster.COND_MASK,
    raster.MaskAction.MERGE_INV_CONDITION: raster.COND_MASK,
    raster.MaskAction.MASK_OFF_RETURN: raster.RET_MASK,
    raster.MaskAction.DISCARD: raster.DISCARDED,
}


def _adjusted(op: raster.MaskOp) -> list[raster.Slots]:
    """The masks that an op may change, and the slots in which it notes lanes."""
    mask = _MASKS_WRITTEN.get(op.action, raster.LOOP_MASK)
    notes_lanes = op.action in (raster.MaskAction.CONTINUE, raster.MaskAction.CASE)
    return [mask, op.at] if notes_lanes and op.at else [mask]
