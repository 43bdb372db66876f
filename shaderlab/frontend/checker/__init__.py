"""The one checker: from the syntax tree to the typed tree, by the rules of a `Dialect`.

Start at `check`, then `top_level`, `functions`, `statements` and `expressions`, which walk the
tree. `context` holds what they share, and `build` makes the nodes. Each other file answers one kind
of question.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from shaderlab.frontend import syntax
from shaderlab.frontend.checker import call_graph, expressions, top_level
from shaderlab.frontend.checker.context import AbandonedError, Context
from shaderlab.frontend.checker.dialect import Dialect
from shaderlab.frontend.checker.scopes import Binding, NamedType
from shaderlab.frontend.tree import Declarator, Expression, Name, Program, Signature
from shaderlab.ir.nodes import Variable
from shaderlab.source import NOWHERE, CompileError, Diagnostic
from shaderlab.types import Array, Dimension, Struct, Type

__all__ = ["Dialect", "check", "check_watch"]


def check(
    unit: syntax.Unit,
    dialect: Dialect,
    entry: str | None = None,
    channels: Mapping[str, Dimension] | None = None,
    library: bool = False,
) -> Program:
    """Raises a `CompileError` that lists every mistake.

    `entry` names the function where a pixel starts, if not the dialect's usual one. `channels`
    says what kind of texture a Shadertoy channel has; otherwise its uses decide.
    A `library` has no entry point, so nothing in it is reachable.
    """
    cx = Context(dialect.for_unit(unit), unit, entry, channels)
    cx.dialect.review_unit(cx)
    _declare_all(cx, unit.declarations)
    if cx.volumes:
        return check(unit, dialect, entry, {**cx.channels, **cx.volumes}, library)
    if library:
        call_graph.check_defined(cx, [None, *cx.functions])
        return _program(cx, [])
    roots = []
    with suppress(AbandonedError):
        roots = [*cx.calls.get(None, {}), cx.dialect.entry_point(cx)]
    return _program(cx, roots)


def check_watch(
    unit: syntax.Unit, dialect: Dialect, locals: Sequence[Variable]
) -> tuple[Program, Expression]:
    """For a debugger: the unit ends in a function whose one statement is an expression to watch.

    That can name the shader's globals, and `locals`. What it calls is reachable.
    """
    if unit.mistakes:
        raise CompileError(*unit.mistakes)
    *nodes, watch = unit.declarations
    cx = Context(dialect.for_unit(unit), unit)
    _declare_all(cx, nodes)
    if cx.volumes:
        cx = Context(cx.dialect, unit, channels=cx.volumes)
        _declare_all(cx, nodes)
    match watch:
        case syntax.Function(body=syntax.Block(statements=[syntax.Evaluate(expression=node)])):
            pass
        case _:
            raise CompileError(Diagnostic("a watch must be one expression", watch.origin))
    cx.calls.pop(None, None)
    with suppress(AbandonedError), cx.scope(watch.origin):
        for variable in locals:
            use = Name(_as_declared(cx, variable.type), variable.origin, variable)
            cx.scopes[-1].symbols[variable.name] = Binding(variable.origin, use)
        expression = expressions.value(cx, node)
    return _program(cx, list(cx.calls.get(None, {}))), expression


def _as_declared(cx: Context, type: Type) -> Type:
    """A struct from an earlier check of the same text is another type, so find this check's."""
    if isinstance(type, Array):
        return Array(_as_declared(cx, type.element), type.length)
    named = cx.scopes[0].symbols.get(type.name) if isinstance(type, Struct) else None
    return named.type if isinstance(named, NamedType) and named.type.slots == type.slots else type


def _declare_all(cx: Context, nodes: Sequence[syntax.Statement]) -> None:
    top_level.declare_all(cx, nodes)
    call_graph.callees_first(cx, cx.functions)


def _program(cx: Context, roots: Sequence[Signature]) -> Program:
    reachable = [] if cx.diagnostics else call_graph.callees_first(cx, roots)
    call_graph.check_defined(cx, [None, *reachable] if reachable else [])
    if cx.diagnostics:
        raise cx.failure()
    predefined = [Declarator(variable, None, NOWHERE) for variable in cx.predefined.values()]
    return Program(
        (*predefined, *cx.globals),
        tuple(sorted(cx.functions.values(), key=lambda function: not function.origin.is_written)),
        tuple(cx.functions[signature] for signature in reachable),
        cx.conventions,
        tuple(cx.zero_quotients),
    )
