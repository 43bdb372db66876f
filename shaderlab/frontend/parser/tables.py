"""Has lark build the LALR tables, once for each user, and runs them."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from operator import length_hint
from typing import TYPE_CHECKING, Any, NamedTuple

from shaderlab.frontend.parser.builder import TreeBuilder
from shaderlab.frontend.parser.terminals import Terminal
from shaderlab.source import NOWHERE, CompileError, Diagnostic, Origin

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


class Stuck(NamedTuple):
    at: int
    """All the terminals before this one fit the grammar."""
    refusals: Sequence[Diagnostic]
    """What the builder has against a text that may fit the grammar."""


def build(terminals: Sequence[Terminal], rule: str) -> Any:
    """What the builder makes of the terminals, or else `Stuck`."""
    from lark import UnexpectedToken

    feed, rest = _start(rule).feed_token, iter(terminals[:-1])
    try:
        for terminal in rest:
            feed(terminal)
        return feed(terminals[-1], is_end=True)
    except (UnexpectedToken, CompileError) as error:
        refusals = error.diagnostics if isinstance(error, CompileError) else ()
        return Stuck(max(0, len(terminals) - 2 - length_hint(rest)), refusals)


class _Reduction(NamedTuple):
    length: int
    rule: str


_Actions = Mapping[int, Mapping[str, int | _Reduction]]
"""For each state and symbol: the state to shift to, or the rule to reduce by."""


@functools.cache
def _actions() -> _Actions:
    return {
        state: {
            symbol: to
            if action.name == "Shift"
            else _Reduction(len(to.expansion), str(to.origin.name))
            for symbol, (action, to) in row.items()
        }
        for state, row in _start("unit").parse_conf.states.items()
    }


@dataclass(slots=True)
class Stack:
    """A parser's stack that never changes, for trying out repairs. It builds no tree."""

    end_state: int
    state: int
    symbol: Terminal | str
    """What was last pushed: a terminal, or the name of a rule."""
    below: Stack | None

    @staticmethod
    def start(rule: str) -> Stack:
        configuration = _start(rule).parse_conf
        return Stack(configuration.end_state, configuration.start_state, "", None)

    def terminals(self) -> Iterator[Terminal]:
        """Those that no rule has yet taken, from the latest back."""
        stack: Stack | None = self
        while stack:
            if isinstance(stack.symbol, Terminal):
                yield stack.symbol
            stack = stack.below

    def after(self, terminal: Terminal) -> Stack | None:
        """The stack once it has taken one more terminal, if it can."""
        actions, end_state, stack = _actions(), self.end_state, self
        while stack.state != end_state:
            action = actions[stack.state].get(terminal.type)
            if action is None:
                return None
            if isinstance(action, int):
                return Stack(end_state, action, terminal, stack)
            for _ in range(action.length):
                stack = stack.below or stack
            state = actions[stack.state][action.rule]
            assert isinstance(state, int)
            stack = Stack(end_state, state, action.rule, stack)
        return stack if terminal.type == "$END" else None
