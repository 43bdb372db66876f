"""Declarations, stores and `discard`."""

from shaderlab.ir import nodes as ir
from shaderlab.ir.walk import initial_value
from shaderlab.raster.lowering.control import Control, Lowerings
from shaderlab.raster.lowering.survey import Step
from shaderlab.raster.program import MaskAction


def _declare(walk: Control, node: ir.Declare, step: Step) -> None:
    code, values, variable = walk.code, walk.values, node.variable
    if variable not in values.variables:
        until = walk.schedule.last[variable]
        values.variables[variable] = values.allocator.for_variable(variable, step.at, until)
    cell = values.variables[variable]
    cell.depth = walk.cells.depth
    if step.args or variable.initializer:
        values.push(step.args[0] if step.args else initial_value(variable), node.origin)
        code.pop(cell.slots, node.origin)
        return
    code.fence()
    values.push(initial_value(variable), node.origin)
    code.pop(cell.slots, node.origin)
    code.unwritten.append(code.fence() - 1)


def _store(walk: Control, node: ir.Store, step: Step) -> None:
    """Only a lane that was turned off since the declaration can need the old value."""
    masked = walk.cells.depth > walk.values.variables[node.variable].depth
    walk.values.store(node, step.args, masked)


def _discard(walk: Control, node: ir.Discard, step: Step) -> None:
    walk.code.mask(MaskAction.DISCARD, node.origin)


LOWERINGS: Lowerings = {ir.Declare: _declare, ir.Store: _store, ir.Discard: _discard}
