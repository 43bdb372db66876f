"""The typed tree in our own words: a node on each line, with its operands indented below it."""

import itertools

from shaderlab.frontend import tree
from shaderlab.frontend.lowering.types import Translation
from shaderlab.frontend.printing.outline import Entry, Item, Node, unfold
from shaderlab.ir.names import Names
from shaderlab.ir.nodes import Hint, Storage, Variable
from shaderlab.ops import Constant
from shaderlab.source.stage import Line
from shaderlab.types import BOOL, Struct, Vector

_SYMBOLS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "div": "/",
    "rem": "%",
    "neg": "-",
    "and": "&",
    "or": "|",
    "xor": "^",
    "not": "~",
    "shl": "<<",
    "shr": ">>",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "ne": "!=",
    **dict.fromkeys(("matrixTimesVector", "vectorTimesMatrix", "matrixTimesMatrix"), "*"),
}
_LOGICAL_SYMBOLS = {"not": "!", "xor": "^^"}
_LONGEST_CONSTANT = 100

_STORAGES = {
    Storage.LOCAL: ("Declare", "A local variable. Each pixel has its own."),
    Storage.IN: ("Parameter in", "The argument is copied in."),
    Storage.OUT: ("Parameter out", "Its last value is copied out to the argument."),
    Storage.INOUT: ("Parameter inout", "The argument is copied in, and copied back at the end."),
    Storage.GLOBAL: ("Global", "Every function can use it, but each pixel has its own."),
    Storage.UNIFORM: ("Uniform", "Set from outside, and the same for every pixel."),
    Storage.INPUT: ("Input", "Given to the shader, with a value for each pixel."),
    Storage.OUTPUT: ("Output", "What the shader hands back for each pixel."),
}
_EXPLANATIONS: dict[type, str] = {
    tree.Literal: "A value that the compiler already knows, and may have worked out itself.",
    tree.Name: "A use of a variable. The checker has found which declaration it means.",
    tree.Member: "One part of a vector, matrix, array or struct.",
    tree.Swizzle: "A vector made of chosen components of another.",
    tree.Construct: "Puts a value together from its parts.",
    tree.Equal: "Compares every component, and gives one bool.",
    tree.Logical: "Stops at the first operand that settles the answer.",
    tree.Conditional: "Evaluates only the value whose condition holds.",
    tree.Comma: "Evaluates each part in turn, and has the value of the last.",
    tree.Assign: "Writes the second operand to the first, and has the value that it wrote.",
    tree.Increment: "Changes a variable by one. As a postfix, it has the value from before.",
    tree.Call: "Calls the overload whose parameters fit these arguments.",
    tree.Sample: "Reads a texture.",
    tree.Block: "Statements in a scope of their own.",
    tree.If: "Each pixel takes the first arm whose condition holds for it.",
    tree.Loop: "Goes round until its condition fails. Pixels may leave at different times.",
    tree.Switch: "Starts at the matching case, and falls through until a `break`.",
    tree.Break: "Leaves the innermost loop or switch.",
    tree.Continue: "Skips the rest of this round of the innermost loop.",
    tree.Discard: "This pixel will not be drawn.",
    tree.Return: "Leaves the function.",
}


def plain_lines(program: tree.Program) -> list[Line]:
    """What the user wrote, and the entry point, which shows how that is called."""
    items = [_declarator(one) for one in program.globals if one.origin.is_written]
    shown = (f for f in program.functions if f.origin.is_written or f in program.reachable[-1:])
    return [
        Line(indent + entry.text, entry.origin, entry.explanation)
        for indent, entry in unfold([*items, *map(_function, shown)], _describe)
    ]


def _function(function: tree.Function) -> Entry:
    signature = function.signature
    parameters = [_variable(parameter) for parameter in function.parameters]
    explanation = "A function, with its parameters and then its statements."
    if not function.origin.is_written:
        explanation = "The entry point, which the compiler supplies. It runs once for each pixel."
    text = f"Function {signature.name} : {signature.result}"
    return Entry(text, function.origin, [*parameters, *function.body.statements], explanation)


def _variable(variable: Variable) -> Entry:
    word, explanation = _STORAGES[variable.storage]
    return Entry(f"{word} {variable.name} : {variable.type}", variable.origin, (), explanation)


def _declarator(declarator: tree.Declarator) -> Entry:
    variable, value = declarator.variable, declarator.value
    text, _, _, explanation = _variable(variable)
    if declarator.is_const:
        text = f"Const {variable.name} : {variable.type}"
        explanation = "A constant. Its value has taken the place of every use."
    return Entry(text, declarator.origin, [value] if value else [], explanation)


def _describe(node: Node) -> list[Item]:
    match node:
        case tree.Evaluate():
            return [node.expression]
        case tree.Declare():
            return [*map(_declarator, node.declarators)]
        case tree.Operation():
            text = f"{_operation(node)} : {node.type}"
            return [Entry(text, node.origin, node.args, node.op.explanation)]
        case tree.Expression():
            text, children = _expression(node)
            text += f" : {node.type}"
        case _:
            text, children = _statement(node)
    return [Entry(text, node.origin, children, _EXPLANATIONS[type(node)])]


def _operation(operation: tree.Operation) -> str:
    name = operation.op.name
    if operation.op in tree.CONVERSIONS.values():
        return "Convert"
    if name not in _SYMBOLS:
        return f"Builtin {name}"
    is_logical = getattr(operation.type, "scalar", operation.type) is BOOL
    return f"Operator {(is_logical and _LOGICAL_SYMBOLS.get(name)) or _SYMBOLS[name]}"


def _expression(node: tree.Expression) -> tuple[str, list[Item]]:
    match node:
        case tree.Literal():
            text = _spell(node)
            is_long = len(text) > _LONGEST_CONSTANT
            return f"Constant {text[:_LONGEST_CONSTANT]}{'...' * is_long}", []
        case tree.Name():
            return f"Variable {node.variable.name}", []
        case tree.Member(index=tree.Literal(bits=[n])) if isinstance(node.base.type, Struct):
            return f"Field .{node.base.type.fields[n].name}", [node.base]
        case tree.Member(index=tree.Literal(bits=[n])) if isinstance(node.base.type, Vector):
            return f"Component .{'xyzw'[n]}", [node.base]
        case tree.Member():
            return "Index", [node.base, node.index]
        case tree.Swizzle():
            return f"Swizzle .{''.join('xyzw'[pick] for pick in node.picks)}", [node.base]
        case tree.Construct():
            return "Construct", [*node.args]
        case tree.Equal():
            return f"Operator {'!=' if node.negated else '=='}", [node.left, node.right]
        case tree.Logical():
            return f"Operator {'&&' if node.is_and else '||'}", [*node.operands]
        case tree.Conditional():
            return "Operator ?:", [*itertools.chain(*node.arms), node.otherwise]
        case tree.Comma():
            return "Comma", [*node.parts]
        case tree.Assign():
            symbol = _SYMBOLS.get(node.op.name, f"{node.op.name} ") if node.op else ""
            return f"Assign {symbol}=", [node.target, node.value]
        case tree.Increment():
            word = "Prefix" if node.is_prefix else "Postfix"
            return f"{word} {_SYMBOLS[node.op.name] * 2}", [node.target]
        case tree.Call():
            return f"Call {node.function.name}", [*node.args]
    assert isinstance(node, tree.Sample)
    return f"Texture {node.texture.name}, {node.lookup.access.value}", [*node.args]


def _statement(node: tree.Statement) -> tuple[str, list[Item]]:
    match node:
        case tree.Block():
            return "Block", [*node.statements]
        case tree.If():
            parts = []
            for arm in node.arms:
                parts += _part("else if" if parts else "condition", arm.condition)
                parts += _part("then", arm.body)
            return f"If{_hint(node.arms[0].hint)}", parts + _part("else", node.otherwise)
        case tree.Loop():
            test, body = _part("condition", node.condition), _part("body", node.body)
            parts = body + test if node.kind is tree.LoopKind.DO else test + body
            parts = _part("start", node.start) + parts + _part("step", node.step)
            return f"Loop {node.kind.value}{_hint(node.hint)}", parts
        case tree.Switch():
            parts = [*_part("selector", node.selector), *map(_case, node.cases)]
            return f"Switch{_hint(node.hint)}", parts
        case tree.Return():
            return "Return", [node.value] if node.value else []
    return type(node).__name__, []


def _part(role: str, node: Node | None) -> list[Item]:
    if node is None:
        return []
    return [Entry(role, node.origin, node.statements if isinstance(node, tree.Block) else [node])]


def _case(case: tree.Case) -> Entry:
    labels = [f"case {_spell(one)}" for one in case.labels]
    return Entry(", ".join(labels + ["default"] * case.is_default), case.origin, case.statements)


def _spell(literal: tree.Literal) -> str:
    return Names().value(Constant(Translation().type(literal.type), literal.bits))


def _hint(hint: Hint) -> str:
    return f" [{hint.value}]" if hint.value else ""
