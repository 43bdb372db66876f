"""Runs lark's LALR(1) parser on our terminals. This is the only file that knows of lark.

An LALR(1) parser reads terminals from left to right onto a stack. Tables, made from the grammar,
tell it at each one whether to shift it onto the stack, or first to reduce the top of the stack to
the rule that it completes. Making the tables takes about a second, so lark keeps them on disk.

We have our own lexer and preprocessor, so we feed terminals one at a time to lark's interactive
parser, which reads only their `type`. Nothing here looks into its tables or its stack.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Sequence
from importlib import resources
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from shaderlab.frontend.parser.builder import TreeBuilder
from shaderlab.frontend.parser.terminals import CLOSERS, Terminal
from shaderlab.source import NOWHERE, CompileError, Diagnostic, Origin
from shaderlab.source.working import settle

if TYPE_CHECKING:
    from lark import Lark, Token
    from lark.parsers.lalr_interactive_parser import InteractiveParser


@functools.cache
def _lark(builder: type[TreeBuilder] | None) -> Lark:
    """With no builder, it only tells whether terminals fit the grammar."""
    import lark
    import platformdirs

    # The cache is a pickle, so it must not lie in the shared folder where lark would put it.
    cache: str | bool = False
    with contextlib.suppress(OSError):
        folder = platformdirs.user_cache_path("shaderlab", appauthor=False)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        cache = str(folder / "grammar.cache")
    parser = lark.Lark(
        resources.files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8"),
        parser="lalr",
        lexer="basic",
        start=["unit", "expression"],
        keep_all_tokens=True,
        transformer=builder() if builder else None,
        cache=cache,
    )
    settle()
    return parser


@functools.cache
def literals() -> dict[str, str]:
    """The names that lark gave to the keywords and punctuation that the grammar spells out."""
    return {terminal.pattern.value: terminal.name for terminal in _lark(TreeBuilder).terminals}


def literal(text: str, origin: Origin = NOWHERE) -> Terminal:
    return Terminal(literals()[text], text, origin)


class Stuck(NamedTuple):
    """A parse that failed."""

    at: int
    """All the terminals before this one fit the grammar."""
    refusals: Sequence[Diagnostic]
    """What the builder has against a text that may fit the grammar."""


def build(terminals: Sequence[Terminal], rule: str) -> Any:
    """What the builder makes of the terminals, which end in `$END`, or else `Stuck`."""
    from lark import UnexpectedToken

    feed = _lark(TreeBuilder).parse_interactive(start=rule).feed_token
    for at, terminal in enumerate(cast("Sequence[Token]", terminals)):
        try:
            tree = feed(terminal)
        except UnexpectedToken:
            return Stuck(at, ())
        except CompileError as error:
            return Stuck(at, error.diagnostics)
    return tree


class ParserState(NamedTuple):
    """The parser after some terminals. It never changes, so a repair can be tried and dropped."""

    parser: InteractiveParser
    open_brackets: tuple[Terminal, ...] = ()

    @staticmethod
    def start(rule: str) -> ParserState:
        return ParserState(_lark(None).parse_interactive(start=rule))

    def after(self, terminal: Terminal) -> ParserState | None:
        """The state once it has taken one more terminal, if it can."""
        from lark import UnexpectedToken

        parser = self.parser.copy(deepcopy_values=False)  # type: ignore[no-untyped-call]
        try:
            parser.feed_token(cast("Token", terminal))
        except UnexpectedToken:
            return None
        if terminal.text in CLOSERS:
            return ParserState(parser, (*self.open_brackets, terminal))
        if terminal.text in CLOSERS.values():
            return ParserState(parser, self.open_brackets[:-1])
        return ParserState(parser, self.open_brackets)

    def accepts(self, type: str) -> bool:
        return self.after(Terminal(type, "", NOWHERE)) is not None

    @property
    def is_between_statements(self) -> bool:
        return self.accepts("RETURN")
