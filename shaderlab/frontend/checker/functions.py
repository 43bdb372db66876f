"""Checks the body of a function, and wraps an entry point in a `main`."""

from collections.abc import Sequence
from contextlib import nullcontext

from shaderlab.frontend import syntax, tree
from shaderlab.frontend.checker import build, opaque, prototypes, statements, wording
from shaderlab.frontend.checker.context import AbandonedError, Body, Context
from shaderlab.frontend.checker.dialect import Feature
from shaderlab.frontend.checker.scopes import THIS, Binding, Broken, Declared, Functions
from shaderlab.frontend.checker.variables import new_variable
from shaderlab.frontend.tree import Expression, Function, Signature
from shaderlab.ir.nodes import Variable
from shaderlab.source import NOWHERE, Note, Origin, did_you_mean, nearest
from shaderlab.types import INT, VOID, Struct, Type


def define(cx: Context, node: syntax.Function) -> None:
    setbacks = cx.setbacks
    try:
        signature, parameters = prototypes.declare(cx, node)
    except AbandonedError:
        _check_without_head(cx, node)
        raise
    if node.body is None:
        return
    cx.body = body = Body(signature)
    try:
        with cx.scope(node.origin):
            variables = [part for parameter in parameters for part in _bind(cx, parameter)]
            if cx.namespaces:
                _bind_fields(cx)
            hides = Feature.BODY_HIDES_PARAMETERS in cx.features
            with cx.scope(node.body.origin) if hides else nullcontext():
                checked = statements.sequence(cx, node.body.statements)
    finally:
        cx.body = None
    if signature.result != VOID and not body.has_return:
        message = f"`{node.name.text}` must return {wording.a(cx, signature.result)}"
        cx.error(
            f"{message}, but has no `return`", node.name.origin, hint="end it with `return ...;`"
        )
    block = _block(body, checked, node.body.origin)
    function = cx.functions[signature] = Function(signature, tuple(variables), block, node.origin)
    if cx.setbacks == setbacks:
        cx.dialect.review_function(cx, function)


def _check_without_head(cx: Context, node: syntax.Function) -> None:
    """A mistake in the parameters or the result need not hide those in the body."""
    cx.body = Body(Signature(node.name.text, (), (), VOID), knows_result=False)
    try:
        with cx.scope(node.origin):
            for parameter in node.parameters:
                if name := parameter.name or parameter.type.name:
                    cx.scopes[-1].symbols[name.text] = Broken(name.origin)
            statements.sequence(cx, [node.body] if node.body else [])
    finally:
        cx.body = None


def _bind_fields(cx: Context) -> None:
    """In a method, each field of `this` goes by its own name, unless a parameter hides it."""
    symbols = cx.scopes[-1].symbols
    this = symbols.get(THIS)
    if isinstance(this, Binding) and isinstance(this.value.type, Struct):
        for n, field in enumerate(this.value.type.fields):
            value = opaque.member(this.value, build.literal(INT, n, this.origin), this.origin)
            symbols.setdefault(field.name, Binding(this.origin, value))


def _block(body: Body, checked: Sequence[tree.Statement], origin: Origin) -> tree.Block:
    temporaries = tuple(tree.Declarator(x, None, NOWHERE) for x in body.temporaries)
    start = [tree.Declare(NOWHERE, temporaries)] if temporaries else []
    return tree.Block(origin, (*start, *checked))


def _bind(cx: Context, parameter: prototypes.Parameter) -> list[Variable]:
    name, variables = parameter.node.name, []
    origin = (name or parameter.node).origin

    def part(text: str, type: Type) -> Expression:
        variables.append(new_variable(cx, text, type, parameter.storage, origin))
        return tree.Name(type, origin, variables[-1])

    value = opaque.split(name.text if name else "@unnamed", parameter.type, origin, part)
    if parameter.is_const:
        cx.read_only.update(variables)
    if name:
        cx.declare(name, Binding(origin, value))
    return variables


def find(cx: Context, name: str) -> list[Declared]:
    """The overloads of this name that have a body."""
    symbol = cx.scopes[0].symbols.get(name)
    if isinstance(symbol, Broken):
        raise AbandonedError
    declared = symbol.declared.values() if isinstance(symbol, Functions) else ()
    return [overload for overload in declared if overload.node.body]


def no_entry(cx: Context, name: str, example: str, *notes: Note) -> AbandonedError:
    """Reports that the function where a pixel starts is missing."""
    if any(isinstance(node, syntax.Unreadable) for node in cx.unit.declarations):
        return AbandonedError()
    own = [key for key, symbol in cx.scopes[0].symbols.items() if isinstance(symbol, Functions)]
    hint = did_you_mean(name, own) if cx.entry else None
    whole = cx.unit.origin.span
    origin = Origin(whole._replace(end=whole.start))
    if not cx.entry and (near := nearest(name, own)):
        origin = cx.scopes[0].symbols[near].origin
    message = f"this shader has no function `{name}`, which is where each pixel starts"
    return cx.error(message, origin, *notes, hint=hint or f"write `{example}`")


def interface(cx: Context, variable: Variable) -> Expression:
    """Declares an input, output or uniform that only the wrapper names."""
    cx.globals.append(tree.Declarator(variable, None, variable.origin))
    return tree.Name(variable.type, NOWHERE, variable)


def start_wrapper(cx: Context) -> None:
    """What is built from here on is part of the `main` that `finish_wrapper` returns."""
    cx.body = Body(Signature("main", (), (), VOID))


def finish_wrapper(cx: Context, steps: Sequence[Expression]) -> Signature:
    body, cx.body = cx.body, None
    assert body is not None
    block = _block(body, [tree.Evaluate(NOWHERE, step) for step in steps], NOWHERE)
    cx.functions[body.signature] = Function(body.signature, (), block, NOWHERE)
    return body.signature
