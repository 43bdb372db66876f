"""Finds all the syntax errors in a shader that did not parse.

At each error it tries the usual slips, such as a missing `;` or `)`. If mending one lets the next
few tokens through, that was the mistake. If none does, it skips to the next statement.
"""

from collections.abc import Iterator, Sequence

from shaderlab.frontend.parser import messages
from shaderlab.frontend.parser.messages import Scene
from shaderlab.frontend.parser.numbers import read_number
from shaderlab.frontend.parser.tables import Stack, literal
from shaderlab.frontend.parser.terminals import CLOSERS, Terminal
from shaderlab.source import CompileError, Diagnostic, Note

MOST_MISTAKES = 20
_PROOF = 4
"""How many tokens must parse after a repair, unless the statement ends sooner."""


def find_mistakes(terminals: Sequence[Terminal], rule: str) -> list[Diagnostic]:
    """Every mistake that can be told apart from the consequences of an earlier one."""
    search = _Search(terminals, rule)
    while search.at < len(terminals) and len(search.mistakes) < MOST_MISTAKES:
        search.step()
    return search.mistakes


class _Search:
    def __init__(self, terminals: Sequence[Terminal], rule: str) -> None:
        self.terminals = terminals
        self.in_directive = rule == "expression"
        self.stack = self.earlier_stack = Stack.start(rule)
        self.at = 0
        self.mistakes: list[Diagnostic] = []
        self.has_skipped = False

    def step(self) -> None:
        terminal = self.terminals[self.at]
        if stack := self.stack.after(terminal):
            self._check_number(terminal)
            self.earlier_stack, self.stack, self.at = self.stack, stack, self.at + 1
            return
        scene = Scene(self.terminals, self.at, self.stack)
        if terminal.type == "$END":
            if not self.has_skipped:
                whole = "the line" if self.in_directive else "the shader"
                self.mistakes.append(messages.unfinished(scene, whole))
            self.at += 1
        elif self.in_directive:
            self.mistakes.append(messages.unexpected(scene))
            self.at = len(self.terminals)
        elif not self._repair(scene):
            self.mistakes.append(messages.unexpected(scene))
            self._skip_statement()

    def _check_number(self, terminal: Terminal) -> None:
        if terminal.type == "NUMBER":
            try:
                read_number(terminal.text, terminal.origin)
            except CompileError as error:
                self.mistakes += error.diagnostics

    def _repair(self, scene: Scene) -> bool:
        if scene.at == 0 or scene.foreign_word():
            return False
        for stack, at, mistake in self._repairs(scene):
            if stack and self._goes_on(stack, at):
                self.mistakes.append(mistake)
                self.stack, self.at = stack, at
                return True
        return False

    def _repairs(self, scene: Scene) -> Iterator[tuple[Stack | None, int, Diagnostic]]:
        """For each likely slip: the stack once it is mended, where to go on, and what to say."""
        at, stack = self.at, self.stack
        terminal, previous, opener = scene.near(0), scene.near(-1), scene.opener()
        gap = messages.just_after(previous)
        semicolon = literal(";", gap)
        if scene.near(-2).text == "}" and _starts_a_line(previous, scene.near(-2)):
            # After a struct, the first word of the next declaration passes for a variable.
            mended = self.earlier_stack.after(semicolon) if scene.accepts("SEMICOLON") else None
            if mended and not self.earlier_stack.after(literal("return")):
                yield mended, at - 1, messages.missing_semicolon(scene.near(-2))
        if terminal.text == "}" or (_starts_a_line(terminal, previous) and terminal.text != "{"):
            yield stack.after(semicolon), at, messages.missing_semicolon(previous)
        if opener and opener.text != "{" and not (terminal.text == ";" and terminal.origin.macros):
            closer = CLOSERS[opener.text]
            note = Note(f"its `{closer}` may belong here", gap.span)
            closed, mistake = stack.after(literal(closer, gap)), messages.never_closed(opener, note)
            yield closed, at, mistake
            if closed and _starts_a_line(terminal, previous):
                yield closed.after(semicolon), at, mistake
        between = f"is missing between `{previous.text}` and `{terminal.text}`"
        if terminal.text not in ("{", "("):
            if opener and opener.text == "(":
                mistake = Diagnostic(f"a `,` or an operator {between}", gap)
                yield stack.after(literal(",", gap)), at, mistake
            if terminal.type != "NUMBER":
                yield stack.after(semicolon), at, Diagnostic(f"a `;` or an operator {between}", gap)
        if terminal.text in CLOSERS.values():
            yield stack, at + 1, messages.unopened(scene)

    def _goes_on(self, stack: Stack, at: int) -> bool:
        for count, terminal in enumerate(self.terminals[at : at + _PROOF]):
            following = stack.after(terminal)
            if following is None:
                # What goes wrong well into the next line is another mistake.
                return count >= 2 and _starts_a_line(self.terminals[at], self.terminals[at - 1])
            if terminal.text == ";":
                break
            stack = following
        return True

    def _skip_statement(self) -> None:
        """Drop the statement in hand, and go on after its `;` or at its block."""
        self.has_skipped = True
        start, dropped = self.at, []
        while self.stack.below and not self.stack.after(literal("return")):
            dropped.append(getattr(self.stack.symbol, "text", ""))
            self.stack = self.stack.below
        braces = dropped.count("{") - dropped.count("}")
        while True:
            previous, terminal = self.terminals[self.at - 1], self.terminals[self.at]
            opens_block = terminal.text == "{" and previous.text not in ("=", ",", "(", "return")
            closes_block = terminal.text == "}" and self.at > start
            if terminal.type == "$END" or (braces <= 0 and (opens_block or closes_block)):
                return
            braces += (terminal.text == "{") - (terminal.text == "}")
            self.at += 1
            more_may_follow = "for" in dropped or terminal.origin.macros
            is_last = not more_may_follow or _starts_a_line(self.terminals[self.at], terminal)
            if terminal.text == ";" and braces <= 0 and is_last:
                self.stack = self.stack.after(terminal) or self.stack
                return


def _starts_a_line(terminal: Terminal, previous: Terminal) -> bool:
    return terminal.origin.line != previous.origin.line
