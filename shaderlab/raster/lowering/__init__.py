"""From IR to a raster program.

`survey` numbers the nodes, and `schedule` decides which values flow on the stack. Then `control`
walks them: `choices`, `loops` and `jumps` write the masks and branches, `expressions` the
arithmetic, and `cells` the copies where paths join.
"""

from shaderlab.ir.nodes import Module
from shaderlab.ir.uniformity import analyze
from shaderlab.raster.lowering import choices, effects, jumps, loops
from shaderlab.raster.lowering.code import Code
from shaderlab.raster.lowering.control import Control
from shaderlab.raster.lowering.expressions import Expressions
from shaderlab.raster.lowering.interface import Interface
from shaderlab.raster.lowering.schedule import Schedule
from shaderlab.raster.lowering.storage import Allocator
from shaderlab.raster.lowering.survey import Survey
from shaderlab.raster.program import Program

_LOWERINGS = {**effects.LOWERINGS, **choices.LOWERINGS, **loops.LOWERINGS, **jumps.LOWERINGS}


def lower(
    module: Module, output: str | None = None, peepholes: bool = True, uniformity: bool = True
) -> Program:
    """Lower a module whose calls have been inlined.

    `output` names the output that is the picture. Without `peepholes`, every value goes by way of
    the stack. Without `uniformity`, every `if`, loop and `switch` is masked.
    """
    survey = Survey(module.entry, analyze(module) if uniformity else None)
    code = Code(peepholes)
    values = Expressions(code, Allocator())
    interface = Interface(module, survey.steps, values)
    interface.begin()
    jumps.function_body(Control(survey, Schedule(survey.steps), values, _LOWERINGS), survey.root)
    return code.finish(interface.end(output))
