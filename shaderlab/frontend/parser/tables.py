"""Has lark build the LALR tables, once for each user, and runs them."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Sequence
from importlib import resources
from typing import TYPE_CHECKING, Any, NamedTuple

from shaderlab.frontend.parser.builder import TreeBuilder
from shaderlab.frontend.parser.terminals import Terminal
from shaderlab.source import NOWHERE, Origin

if TYPE_CHECKING:
    from lark import Lark


@functools.cache
def _lark() -> Lark:
    import lark
    import platformdirs

    # The cache is a pickle, so it must not lie in the shared folder where lark would put it.
    cache: str | bool = False
    with contextlib.suppress(OSError):
        folder = platformdirs.user_cache_path("shaderlab", appauthor=False)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        cache = str(folder / "grammar.cache")
    return lark.Lark(
        resources.files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8"),
        parser="lalr",
        lexer="basic",
        start=["unit", "expression"],
        keep_all_tokens=True,
        transformer=TreeBuilder(),
        cache=cache,
    )


@functools.cache
def literals() -> dict[str, str]:
    """The names that lark gave to the keywords and punctuation that the grammar spells out."""
    return {terminal.pattern.value: terminal.name for terminal in _lark().terminals}


def literal(text: str, origin: Origin = NOWHERE) -> Terminal:
    return Terminal(literals()[text], text, origin)


def _start(rule: str) -> Any:
    return _lark().parse_interactive(start=rule).parser_state


def build(terminals: Sequence[Terminal], rule: str) -> Any:
    """What the builder makes of the terminals, or None if they do not fit the grammar."""
    from lark import UnexpectedToken

    feed = _start(rule).feed_token
    try:
        for terminal in terminals[:-1]:
            feed(terminal)
        return feed(terminals[-1], is_end=True)
    except UnexpectedToken:
        return None


class Stack(NamedTuple):
    """A parser's stack that never changes, for trying out repairs. It builds no tree."""

    configuration: Any
    state: int
    symbol: Terminal | str
    """What was last pushed: a terminal, or the name of a rule."""
    below: Stack | None

    @staticmethod
    def start(rule: str) -> Stack:
        configuration = _start(rule).parse_conf
        return Stack(configuration, configuration.start_state, "", None)

    def terminals(self) -> Iterator[Terminal]:
        """Those that no rule has yet taken, from the latest back."""
        stack: Stack | None = self
        while stack:
            if isinstance(stack.symbol, Terminal):
                yield stack.symbol
            stack = stack.below

    def after(self, terminal: Terminal) -> Stack | None:
        """The stack once it has taken one more terminal, if it can."""
        configuration, stack = self.configuration, self
        while stack.state != configuration.end_state:
            entry = configuration.states[stack.state].get(terminal.type)
            if entry is None:
                return None
            action, argument = entry
            if action.name == "Shift":
                return Stack(configuration, argument, terminal, stack)
            for _ in argument.expansion:
                stack = stack.below or stack
            rule = str(argument.origin.name)
            stack = Stack(configuration, configuration.states[stack.state][rule][1], rule, stack)
        return stack if terminal.type == "$END" else None
