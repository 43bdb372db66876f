"""From the preprocessor's tokens to the syntax tree, by the one grammar in grammar.lark.

A first run builds the tree. Only if that fails does a second, slower one look for all the mistakes.
"""

from collections.abc import Sequence
from typing import Any

from shaderlab.frontend import syntax
from shaderlab.frontend.lexer import Token, lex
from shaderlab.frontend.parser import tables
from shaderlab.frontend.parser.recovery import find_mistakes
from shaderlab.frontend.parser.terminals import CLASSES, CLOSERS, Terminal, classify
from shaderlab.source import NOWHERE, CompileError, Diagnostic, Origin, SourceFile, limits

_DECLARATIONS = (
    syntax.Variables
    | syntax.Function
    | syntax.InterfaceBlock
    | syntax.Precision
    | syntax.Requalify
    | syntax.Typedef
    | syntax.Empty
)
_NODES_PER_BRACKET = 6
"""As in `f(a || b + `, one pair of brackets can hold several levels of the tree."""


def parse(tokens: Sequence[Token], language: str) -> tuple[syntax.Statement, ...]:
    """The declarations of a whole shader."""
    declarations: tuple[syntax.Statement, ...] = _parse(tokens, language, "unit")
    _check_depth(declarations)
    for statement in declarations:
        if not isinstance(statement, _DECLARATIONS):
            hint = "only declarations can stand here; does a `}` end the function too early?"
            message = "this statement is outside any function"
            raise CompileError(Diagnostic(message, statement.origin, hint=hint))
    return declarations


def parse_text(text: str, language: str) -> syntax.Unit:
    """The tree of a text of our own, which has no directives and which no user has written."""
    tokens = [
        token._replace(origin=NOWHERE) for line in lex(SourceFile("", text)) for token in line
    ]
    return syntax.Unit(NOWHERE, parse(tokens, language))


def is_keyword(word: str) -> bool:
    return word in tables.literals() or word in CLASSES


def parse_expression(tokens: Sequence[Token]) -> syntax.Expression:
    expression: syntax.Expression = _parse(tokens, "glsl", "expression")
    _check_depth([expression])
    return expression


def _parse(tokens: Sequence[Token], language: str, rule: str) -> Any:
    terminals = classify(tokens, language, tables.literals())
    _check_brackets(terminals)
    try:
        tree = tables.build(terminals, rule)
    except CompileError as error:
        raise CompileError(*(find_mistakes(terminals, rule) or error.diagnostics)) from None
    if tree is None:
        raise CompileError(*find_mistakes(terminals, rule))
    return tree


def _check_brackets(terminals: Sequence[Terminal]) -> None:
    steps = dict.fromkeys(CLOSERS, 1) | dict.fromkeys(CLOSERS.values(), -1)
    depth = 0
    for terminal in terminals:
        if terminal.text in steps:
            depth += steps[terminal.text]
            if depth > limits.SOURCE_NESTING:
                raise _too_deep(terminal.origin)


def _check_depth(nodes: Sequence[syntax.Node]) -> None:
    """Later stages recurse into the tree, and `- - - x` or `a = b = c` nests with no brackets."""
    for _ in range(_NODES_PER_BRACKET * limits.SOURCE_NESTING):
        children = syntax.children(nodes)
        if not children:
            return
        nodes = children
    raise _too_deep(nodes[0].origin)


def _too_deep(origin: Origin) -> CompileError:
    message = f"this is nested too deeply: the limit is {limits.SOURCE_NESTING} levels"
    return CompileError(Diagnostic(message, origin, hint="move a part of it into a function"))
