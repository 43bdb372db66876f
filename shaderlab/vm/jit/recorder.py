"""Runs a raster program once on symbolic lanes, joining the paths through it with phis.

Where two paths meet, a slot gets a phi if they disagree about it. At the top of a loop the way
round has not been seen yet, so every slot that the loop writes gets one; `tidy` drops the needless.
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
from shaderlab.vm.jit.flow import Run, loop_body, runs
from shaderlab.vm.jit.graph import Block, Graph, Kind, Loop, Node, Turn
from shaderlab.vm.jit.symbolic import SymbolicMachine, Variant
from shaderlab.vm.jit.tidy import tidy
from shaderlab.vm.loops import backward_branches
from shaderlab.vm.output import stored_words
from shaderlab.vm.slots import written_slots


def record(program: Program, variant: Variant) -> Graph:
    """The graph of a program, ready to be printed."""
    graph, misfits = _Recorder(program, variant, bools_stay_bools=True).run()
    if any(phi in phi.block.nodes for phi in misfits):
        graph, _ = _Recorder(program, variant, bools_stay_bools=False).run()
    return graph


class _Edge(NamedTuple):
    source: Block
    target: int
    slots: list[Lane]


class _Recorder:
    """A slot that enters a loop as a bool is expected to come round as one, as that is quicker.

    The phis where it does not are the misfits. If one of them matters, we have to start again.
    """

    def __init__(self, program: Program, variant: Variant, bools_stay_bools: bool) -> None:
        self.program, self.variant, self.bools_stay_bools = program, variant, bools_stay_bools
        self.machine = SymbolicMachine(program, variant)
        self.graph = self.machine.graph
        self.depths = backward_branches(program)
        self.runs = runs(program)
        self.bodies = {run: body for run in self.runs if (body := loop_body(run))}
        self.tangled = any(self.runs[0] in body for body in self.bodies.values())
        self.edges: defaultdict[Run, list[_Edge]] = defaultdict(list)
        self.headers: dict[Run, tuple[Block, list[Node]]] = {}
        self.loops: dict[Run, Loop] = {}
        self.misfits: list[Node] = []
        starts = self.machine.starts
        self.masks = range(starts[Space.MASK], starts[Space.MASK + 1])

    def run(self) -> tuple[Graph, list[Node]]:
        self._leave(self.runs[0])
        for run in self.runs[1:]:
            if edges := self.edges.pop(run, None):
                self._arrive(run, edges)
                for op in self.program.instructions[run.start : run.end - bool(run.branch)]:
                    self.machine.execute(op)
                self._leave(run)
        tidy(self.graph, hoist=not self.tangled)
        return self.graph, self.misfits

    def _arrive(self, run: Run, edges: list[_Edge]) -> None:
        graph, body = self.graph, self.bodies.get(run)
        dominator = reduce(_common_dominator, [edge.source for edge in edges])
        slots = edges[0].slots
        changing = {
            slot
            for edge in edges[1:]
            for slot in compress(range(len(slots)), map(operator.is_not, slots, edge.slots))
        }
        if body:
            outer = self.loops.get(run, graph.group.loop)
            assert outer is not None
            self.loops |= dict.fromkeys(body, Loop(dominator, outer, outer.depth + 1))
            changing.update(range(len(slots)) if self.tangled else self._written(body))
            dominator = graph.group if self.tangled else dominator
        block = Block(f"op{run.start}", dominator, self.loops.get(run, graph.group.loop))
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
            self.headers[run] = block, phis
        self.machine.resume(block, slots)

    def _phi_type(self, slot: int, edges: list[_Edge], is_header: bool) -> Scalar:
        if slot in self.masks:
            return BOOL
        lanes = [cast(Node, edge.slots[slot]) for edge in edges]
        types = [lane.scalar for lane in lanes if lane.kind is not Kind.CONSTANT or lane.data]
        if all(type is BOOL for type in types) and any(lane.scalar is BOOL for lane in lanes):
            return BOOL if self.bools_stay_bools or not is_header else UINT
        return next((type for type in types if type is not BOOL), lanes[0].scalar)

    def _connect(self, edge: _Edge, block: Block, phis: list[Node]) -> None:
        graph = self.graph
        edge.source.targets[edge.target] = block
        block.sources.append(edge.source)
        for phi in phis:
            value = cast(Node, edge.slots[phi.data])
            if value.scalar is not phi.scalar:
                if phi.scalar is BOOL and not _is_mask_constant(value):
                    self.misfits.append(phi)
                cast_value = graph.simplify(Primitive.BITCAST, phi.scalar, (value,))
                if cast_value is None:
                    cast_value = graph.pinned(
                        Primitive.BITCAST, phi.scalar, (value,), None, edge.source
                    )
                value = cast_value
            phi.args += (value,)

    def _leave(self, run: Run) -> None:
        machine, graph, block = self.machine, self.graph, self.graph.block
        if not run.targets:
            results = stored_words(machine, self.variant.as_bytes)
            graph.results = cast(tuple[Node, ...], tuple(results))
            return
        targets = self._choose(run)
        block.targets = [block] * len(targets)  # until each target's block is made
        branch = run.end - 1
        closes_loop = run.branch and branch in self.depths
        turn = (
            Turn(branch, self.depths[branch], cast(Node, machine.active)) if closes_loop else None
        )
        for number, target in enumerate(targets):
            edge = _Edge(block, number, machine.slots.copy() if number else machine.slots)
            if turn and target is run.taken:
                edge = self._through_turn(edge, turn)
            if target.rank > run.rank:
                self.edges[target].append(edge)
            else:
                self._connect(edge, *self.headers[target])

    def _choose(self, run: Run) -> list[Run]:
        """Where a run can go. If that is two places, the block gets the test that picks one."""
        targets = run.targets
        if len(targets) == 1:
            return targets
        machine, branch = self.machine, run.branch
        if branch is None or branch.when is not When.ANY_ACTIVE:
            targets.reverse()
        objectors = machine.objectors(branch) if branch else ~machine.mask(raster.DISCARDED)
        known = self.graph.known(objectors)
        # With one way into a tangled loop ruled out, we would come to its blocks out of order.
        if known is not None and not self.tangled:
            return [targets[not known]]
        self.graph.block.test = self.graph.pure(Kind.ANY, BOOL, (cast(Node, objectors),))
        return targets

    def _through_turn(self, edge: _Edge, turn: Turn) -> _Edge:
        block = Block(f"turn{turn.branch}", edge.source, edge.source.loop, turn=turn)
        self._connect(edge, block, [])
        self.graph.enter(block)
        block.targets = [block]
        return _Edge(block, 0, edge.slots)

    def _written(self, body: Iterable[Run]) -> set[int]:
        ranges = {
            slots
            for run in body
            for op in self.program.instructions[run.start : run.end]
            for slots in (_adjusted(op) if type(op) is raster.MaskOp else written_slots(op))
        }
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
