"""Works out `OpSpecConstantOp`, a constant that is computed from other constants."""

from shaderlab.ir.nodes import Value
from shaderlab.ops import Constant
from shaderlab.passes.fold import FOLDABLE, folded
from shaderlab.spirv import grammar
from shaderlab.spirv.instructions import Instruction
from shaderlab.spirv.reader.body import Body
from shaderlab.spirv.reader.declarations import Declarations
from shaderlab.spirv.reader.entities import UnsupportedError
from shaderlab.spirv.reader.statements import translate


def specialize(declarations: Declarations, instruction: Instruction) -> None:
    """Translates the instruction inside as any other, and then folds the nodes that come out."""
    number, *operands = instruction.operands
    inner = instruction._replace(op=grammar.opcode_numbers()[number], operands=tuple(operands))
    if not grammar.opcode(inner.op).has_type or inner.op in ("ExtInst", "Variable"):
        raise UnsupportedError(f"Op{inner.op} in a constant")
    body = Body(declarations, {})
    translate(body, inner)
    known: dict[Value, Value | None] = {}
    for node in body.nodes:
        if type(node) not in FOLDABLE:
            raise UnsupportedError(f"Op{inner.op} in a constant")
        known[node.results[0]] = folded(node, [known.get(arg) or arg for arg in node.args])
    result = body.value(inner.result)
    constant = known.get(result, result)
    if not isinstance(constant, Constant):
        raise UnsupportedError(f"Op{inner.op} in a constant")
    declarations.entities[inner.result] = constant
