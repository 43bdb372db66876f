"""Lowers control flow to masks and branches.

Where the lanes may disagree, both ways are run, each with the other's lanes masked off. Where they
agree, the whole group branches and no mask is touched.

Costly code is branched round whenever no lane may be left to run it. A loop is always costly, so
it is entered only with some lane active, and counted loops rely on that to end.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from shaderlab.ir import nodes as ir
from shaderlab.ir.nodes import Value
from shaderlab.ir.walk import initial_value
from shaderlab.ops import Constant
from shaderlab.ops.lanes import TRUE
from shaderlab.raster.lowering import loops
from shaderlab.raster.lowering.cells import Cells
from shaderlab.raster.lowering.expressions import Expressions
from shaderlab.raster.lowering.schedule import VALUE_NODES, Fate, Schedule
from shaderlab.raster.lowering.storage import Cell
from shaderlab.raster.lowering.survey import Compound, Step, Survey
from shaderlab.raster.program import COND_MASK, LOOP_MASK, RET_MASK, MaskAction, Slots, When
from shaderlab.source import Origin
from shaderlab.types import BOOL

_FALSE = Constant(BOOL, (0,))


@dataclass(slots=True)
class _Exit:
    """Where the jumps to the end of a node, or to a loop's continuing region, arrive."""

    label: int
    cells: Sequence[Cell]
    mask: Slots | None = None
    """On the stack: the saved loop mask, or the lanes that have continued."""


class Control:
    def __init__(self, survey: Survey, schedule: Schedule, values: Expressions) -> None:
        self.survey = survey
        self.schedule = schedule
        self.values = values
        self.code = values.code
        self.cells = Cells(survey, schedule, values)
        self.exits: dict[Step, _Exit] = {}
        self.jumps: dict[Step, _Exit] = {}
        """Where each terminator and test goes."""

    def run(self) -> None:
        self._function_body(self.survey.root)

    def _region(self, steps: Sequence[Step], idle: int, last: int = 0) -> None:
        """When no lane is left, go to the label `idle`, which lies beyond the position `last`."""
        code, values, fates = self.code, self.values, self.schedule.fates
        outer = len(code.open_statements)
        lost: Step | None = None
        for step in steps:
            node = step.node
            if len(code.open_statements) > outer + step.statements:
                code.end_statements(outer + step.statements)
            if lost:
                self._skip_if_idle(step.at, last or steps[-1].at, idle, lost.node.origin)
                lost = None
            if type(node) in VALUE_NODES:
                fate = fates.get(node.results[0])
                if fate is Fate.VIEW:
                    values.view(step)
                elif fate is Fate.DEFERRED:
                    values.deferred[node.results[0]] = step
                elif fate:
                    self.cells.keep(step)
            elif type(node) is ir.BreakUnless:
                self._test(step, idle)
            else:
                _LOWERINGS[type(node)](self, node, step)
                if type(step) is Compound and step.loses_lanes:
                    lost = step
        code.end_statements(outer)

    def _skip_if_idle(self, first: int, last: int, label: int, origin: Origin) -> None:
        if self.schedule.is_costly(first, last):
            self.code.branch(When.NONE_ACTIVE, label, origin)

    def _part(self, steps: Sequence[Step], origin: Origin, may_be_idle: bool) -> None:
        """A region from whose end the group goes straight on."""
        end = self.code.new_label()
        if may_be_idle:
            self._skip_if_idle(steps[0].at, steps[-1].at, end, origin)
        self._region(steps, end)
        self.code.land(end, origin)

    def _open(self, cells: Sequence[Cell], paths: Sequence[Step]) -> _Exit:
        exit = _Exit(self.code.new_label(), cells)
        self.jumps.update(dict.fromkeys(paths, exit))
        return exit

    def _statement(self, node: ir.Statement, step: Step) -> None:
        self.code.begin_statement(node.origin)

    def _declare(self, node: ir.Declare, step: Step) -> None:
        code, variable = self.code, node.variable
        cell = self.values.variables.get(variable)
        if cell is None:
            until = self.schedule.last[variable]
            cell = self.values.allocator.for_variable(variable, step.at, until)
            self.values.variables[variable] = cell
        cell.depth = self.cells.depth
        is_unwritten = not step.args and variable.initializer is None
        if is_unwritten:
            code.fence()
        self.values.push(step.args[0] if step.args else initial_value(variable), node.origin)
        code.pop(cell.slots, node.origin)
        if is_unwritten:
            code.unwritten.append(code.fence() - 1)

    def _store(self, node: ir.Store, step: Step) -> None:
        masked = self.cells.depth > self.values.variables[node.variable].depth
        self.values.store(node, step.args, masked)

    def _discard(self, node: ir.Discard, step: Step) -> None:
        self.code.mask(MaskAction.DISCARD, node.origin)

    def _if(self, node: ir.If, step: Compound) -> None:
        exit = self._open(self.cells.for_if(step), step.exits)
        if step.preload:
            self.cells.copy(exit.cells, step.preload.args, step.preload.node.origin)
        if step.apart:
            self._masked_arms(step)
        else:
            self._branching_arms(step, exit.label)
        self.cells.hand_over(step.results, exit.cells)

    def _masked_arms(self, step: Compound) -> None:
        code, origin = self.code, step.node.origin
        saved = code.push(COND_MASK, origin)
        self.values.push(step.args[0], origin)
        self.cells.depth += 1
        merges = (MaskAction.MERGE_CONDITION, MaskAction.MERGE_INV_CONDITION)
        for merge, arm in zip(merges, step.regions, strict=True):
            if arm[0] is not step.preload and not self._is_empty(arm):
                code.mask(merge, origin, saved.part(0, 2))
                self._part(arm, origin, may_be_idle=True)
        self.cells.depth -= 1
        code.top = saved.end
        code.pop(COND_MASK, origin)

    def _is_empty(self, arm: Sequence[Step]) -> bool:
        first = arm[0]
        is_yield = type(first.node) is ir.Yield
        return is_yield and not self.cells.moves(self.jumps[first].cells, first.args)

    def _branching_arms(self, step: Compound, end: int) -> None:
        code, origin = self.code, step.node.origin
        otherwise = end if step.preload else code.new_label()
        self._branch_unless(step.args[0], TRUE, otherwise, origin)
        self._region(step.regions[0], end)
        if not step.preload:
            code.branch(When.ALWAYS, end, origin)
            code.land(otherwise, origin)
            self._region(step.regions[1], end)
        code.land(end, origin)

    def _branch_unless(self, condition: Value, bits: int, label: int, origin: Origin) -> None:
        at = self.values.push(condition, origin)
        self.code.branch(When.NO_ACTIVE_EQUAL, label, origin, at, bits)
        self.code.top = at.start

    def _loop(self, node: ir.Loop, step: Compound) -> None:
        code, cells, origin = self.code, self.cells, node.origin
        parameters, results = cells.for_loop(step)
        exit = self.exits[step] = self._open(results, step.exits)
        if step.apart:
            exit.mask = code.push(LOOP_MASK, origin)
            cells.depth += 1
            for variable in loops.own_variables(step, self.survey, self.schedule):
                self.values.variables[variable].depth = cells.depth
        if len(step.regions) == 1:
            self._region(step.regions[0], exit.label)
        else:
            self._open(parameters, step.regions[1][-1:])
            self._repeat(step, exit)
        code.land(exit.label, origin)
        if step.apart:
            cells.depth -= 1
            code.pop(LOOP_MASK, origin)
        cells.hand_over(step.results, results)

    def _repeat(self, step: Compound, exit: _Exit) -> None:
        code, origin = self.code, step.node.origin
        body, continuing = step.regions
        head = loops.counted_head(step, self.survey, self.schedule)
        for mark in head:
            if type(mark.node) is ir.Statement:  # The first test is known to pass, but it counts.
                code.begin_statement(mark.node.origin)
                code.end_statements(len(code.open_statements) - 1)
        top = code.new_label()
        code.place(top, origin)
        self._body(step, body[len(head) :], exit.label)
        self._region(continuing, exit.label)
        if not head:
            when = When.ALWAYS if self._ends_when_idle(step) else When.ANY_ACTIVE
            code.branch_back(when, top, origin)
            return
        *before, test = head
        outer = len(code.open_statements)
        for mark in before:
            if type(mark.node) is ir.Statement:
                code.begin_statement(mark.node.origin)
            else:
                self._region([mark], exit.label)
        at = self.values.push(test.args[0], test.node.origin)
        code.end_statements(outer)
        code.branch_back(When.NO_ACTIVE_EQUAL, top, origin, at, 0)
        code.top = at.start
        self.cells.copy(exit.cells, test.args[1:], test.node.origin)

    def _body(self, step: Compound, body: Sequence[Step], end: int) -> None:
        code, cells, origin = self.code, self.cells, step.node.origin
        rejoin = self._open(cells.for_join(step.carried, step, blank=True), step.continues)
        if step.continues_apart:
            rejoin.mask = self.values.push(_FALSE, origin)
            code.fence()
            cells.depth += 1
            self._region(body, rejoin.label)
            cells.depth -= 1
            code.land(rejoin.label, origin)
            code.mask(MaskAction.REENABLE_LOOP, origin, rejoin.mask)
            code.top = rejoin.mask.start
            if step.apart or step.loses_lanes:
                self._skip_if_idle(step.regions[1][0].at, step.end, end, origin)
        else:
            self._region(body, end, step.end)
            if body[-1] not in step.continues:
                code.branch(When.ALWAYS, end, origin)
            code.land(rejoin.label, origin)
        cells.hand_over(step.carried, rejoin.cells)

    def _ends_when_idle(self, loop: Compound) -> bool:
        """Whether each trip passes a test that leaves the loop if no lane is active."""
        first_continue = loop.continues[0].at
        return any(
            type(path.node) is ir.BreakUnless
            and not self._copies_on_leaving(path)
            and (
                path.at > loop.regions[0][-1].at
                or (path.at < first_continue and not loop.continues_apart)
            )
            for path in loop.exits
        )

    def _is_masked_test(self, test: Step) -> bool:
        loop = test.target
        assert loop is not None
        in_body = test.at <= loop.regions[0][-1].at
        others_wait = loop.continues_apart and in_body and loop.continues[0].at < test.at
        return loop.apart and (others_wait or self.survey.varies(test.args[0]))

    def _copies_on_leaving(self, test: Step) -> bool:
        """Whether a test's copies are masked, but are needed only once, when all lanes leave."""
        assert test.target is not None
        moves = self.cells.moves(self.jumps[test].cells, test.args[1:])
        return test.target.apart and bool(moves) and not self._is_masked_test(test)

    def _test(self, test: Step, idle: int) -> None:
        code, origin, exit = self.code, test.node.origin, self.jumps[test]
        condition, *args = test.args
        if self._copies_on_leaving(test):
            stay = code.new_label()
            self._branch_unless(condition, 0, stay, origin)
            self.cells.copy(exit.cells, args, origin)
            code.branch(When.ALWAYS, exit.label, origin)
            code.land(stay, origin)
            return
        # The lanes that stay get the results too, and will overwrite them when they do leave.
        self.cells.copy(exit.cells, args, origin)
        if self._is_masked_test(test):
            at = self.values.push(condition, origin)
            code.mask(MaskAction.MERGE_LOOP, origin, at)
            code.top = at.start
            assert test.target is not None
            none_wait = not any(path.at < test.at for path in test.target.continues[:1])
            code.branch(When.NONE_ACTIVE, exit.label if none_wait else idle, origin)
        else:
            self._branch_unless(condition, TRUE, exit.label, origin)

    def _switch(self, node: ir.Switch, step: Compound) -> None:
        code, cells, origin = self.code, self.cells, node.origin
        exit = self.exits[step] = self._open(cells.for_switch(step), step.exits)
        if step.apart:
            exit.mask = code.push(LOOP_MASK, origin)
            cells.depth += 1
        top = code.top
        if step.apart and self.survey.varies(step.args[0]):
            self._masked_cases(node, step)
        else:
            self._branching_cases(node, step, exit.label)
        code.top = top
        code.land(exit.label, origin)
        if step.apart:
            cells.depth -= 1
            code.pop(LOOP_MASK, origin)
        cells.hand_over(step.results, exit.cells)

    def _masked_cases(self, node: ir.Switch, step: Compound) -> None:
        """All lanes are turned off. Each case turns its own on, and they stay on until a break."""
        code, origin = self.code, node.origin
        waiting = self.values.push(step.args[0], origin).part(0, 2)
        unmatched = code.push(LOOP_MASK, origin)
        if any(case.is_default for case in node.cases[:-1]):
            # The default must not take lanes from later cases, so its lanes are found beforehand.
            for case in node.cases:
                for bits in case.values:
                    code.mask(MaskAction.CASE, origin, waiting, bits)
            waiting = code.push(waiting.part(0), origin).part(0, 2)
            code.push(LOOP_MASK, origin)
        code.mask(MaskAction.MASK_OFF_LOOP, origin)
        for case, steps in zip(node.cases, step.regions, strict=True):
            for bits in case.values:
                code.mask(MaskAction.CASE, origin, waiting, bits)
            if case.is_default:
                code.mask(MaskAction.REENABLE_LOOP, origin, unmatched)
            self._part(steps, origin, may_be_idle=True)

    def _branching_cases(self, node: ir.Switch, step: Compound, end: int) -> None:
        code, origin = self.code, node.origin
        selector = self.values.push(step.args[0], origin)
        starts = [code.new_label() for _ in node.cases]
        default = end
        for case, start in zip(node.cases, starts, strict=True):
            default = start if case.is_default else default
            for bits in case.values:
                other = code.new_label()
                code.branch(When.NO_ACTIVE_EQUAL, other, origin, selector, bits)
                code.branch(When.ALWAYS, start, origin)
                code.land(other, origin)
        code.branch(When.ALWAYS, default, origin)
        code.top = selector.start
        for start, steps in zip(starts, step.regions, strict=True):
            code.land(start, origin)
            self._region(steps, end, step.end)
            if type(steps[-1].node) is not ir.Yield:
                code.branch(When.ALWAYS, end, origin)

    def _inlined(self, node: ir.Inlined, step: Compound) -> None:
        if step.apart:
            self.code.push(RET_MASK, node.origin)
        self._function_body(step)
        if step.apart:
            self.code.pop(RET_MASK, node.origin)

    def _function_body(self, step: Compound) -> None:
        cells = self.cells
        written_once = not step.exits or step.exits[0].loop is step.loop
        exit = self._open(cells.for_join(step.results, step, written_once), step.exits)
        cells.depth += step.apart
        self._region(step.regions[0], exit.label)
        cells.depth -= step.apart
        self.code.land(exit.label, step.node.origin)
        cells.hand_over(step.results, exit.cells)

    def _yield(self, node: ir.Yield, step: Step) -> None:
        self.cells.copy(self.jumps[step].cells, step.args, node.origin)

    def _jump(self, node: ir.Break | ir.Continue | ir.Return, step: Step) -> None:
        code, origin, exit, target = self.code, node.origin, self.jumps[step], step.target
        assert target is not None
        self.cells.copy(exit.cells, step.args, origin)
        if step.at == target.end and type(node) is not ir.Break:
            return
        if not _is_masked_jump(step, target, self.survey):
            if step.crossed or type(node) is not ir.Continue:
                code.branch(When.ALWAYS, exit.label, origin)
        elif type(node) is ir.Return:
            code.mask(MaskAction.MASK_OFF_RETURN, origin)
        else:
            for switch in step.crossed:
                # Its end turns on the lanes that entered it, and must now leave these out.
                if switch in self.exits and (saved := self.exits[switch].mask):
                    self.values.push(_FALSE, origin)
                    code.pop(saved, origin, masked=True)
            if type(node) is ir.Continue:
                code.mask(MaskAction.CONTINUE, origin, exit.mask)
            else:
                code.mask(MaskAction.MASK_OFF_LOOP, origin)

    def _unreachable(self, node: ir.Unreachable, step: Step) -> None:
        pass


def _is_masked_jump(jump: Step, target: Compound, survey: Survey) -> bool:
    """Whether other lanes may still have work to do before the jump's destination."""
    if any(step.apart or step.continues_apart for step in jump.crossed):
        return True
    if type(jump.node) is not ir.Break or not target.apart:
        return False
    if target.continues_apart:
        return True
    is_switch = type(target.node) is ir.Switch
    return is_switch and jump.at < target.end and survey.varies(target.args[0])


_LOWERINGS: dict[type, Callable[[Control, Any, Any], None]] = {
    ir.Statement: Control._statement,
    ir.Declare: Control._declare,
    ir.Store: Control._store,
    ir.Discard: Control._discard,
    ir.If: Control._if,
    ir.Loop: Control._loop,
    ir.Switch: Control._switch,
    ir.Inlined: Control._inlined,
    ir.Yield: Control._yield,
    ir.Break: Control._jump,
    ir.Continue: Control._jump,
    ir.Return: Control._jump,
    ir.Unreachable: Control._unreachable,
}
