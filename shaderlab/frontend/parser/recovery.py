"""Finds the syntax errors in a shader that did not parse, and puts them in a learner's words.

At each error it tries the usual slips, such as a missing `;` or `)`. If mending one lets the next
few tokens through, that was the mistake. If none does, it skips to the next statement.
"""

import unicodedata
from collections.abc import Iterator, Sequence

from shaderlab.frontend.parser import tables
from shaderlab.frontend.parser.numbers import read_number
from shaderlab.frontend.parser.tables import Stack
from shaderlab.frontend.parser.terminals import CLOSERS, Terminal
from shaderlab.source import NOWHERE, CompileError, Diagnostic, Note, Origin, Span

_MOST_MISTAKES = 20
_PROOF = 4
"""How many tokens must parse after a repair for it to be believed."""

_LOOK_ALIKES = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
    **dict.fromkeys("\u00d7\u00b7\u2217\u22c5", "*"),
    "\u00f7": "/",
    "\u2264": "<=",
    "\u2265": ">=",
    "\u2260": "!=",
}
_STRAY_HINTS = {
    **dict.fromkeys("\"'`\u2018\u2019\u201c\u201d", "shaders have no strings or characters"),
    "#": "a directive must be the first thing on its line, and a comment starts with `//`",
    "\\": "to continue a line, `\\` must be its very last character",
    "\ufffd": "the file is not in UTF-8 or UTF-16: save it as UTF-8",
}
_FOREIGN_WORDS = {
    "elif": "write `else if`",
    "elseif": "write `else if`",
    "and": "write `&&`",
    "or": "write `||`",
    "not": "write `!`",
    **dict.fromkeys(("def", "fn", "function"), "a function starts with the type of its result"),
    **{
        word: f"`{word}` is not supported"
        for word in ("class", "enum", "namespace", "template", "technique", "using", "union")
    },
}
_WANTED = {"NUMBER": "a value", "NAME": "a name", "LPAR": "`(`", "LBRACE": "`{`", "COLON": "`:`"}


def find_mistakes(terminals: Sequence[Terminal], rule: str) -> list[Diagnostic]:
    """Every mistake that can be told apart from the consequences of an earlier one."""
    search = _Search(terminals, rule)
    search.run()
    return search.mistakes


def _literal(text: str, origin: Origin = NOWHERE) -> Terminal:
    return Terminal(tables.literals()[text], text, origin)


class _Search:
    def __init__(self, terminals: Sequence[Terminal], rule: str) -> None:
        self.terminals = terminals
        self.in_directive = rule == "expression"
        self.stack = Stack.start(rule)
        self.at = 0
        self.mistakes: list[Diagnostic] = []
        self.has_skipped = False

    def run(self) -> None:
        while self.at < len(self.terminals) and len(self.mistakes) < _MOST_MISTAKES:
            terminal = self.terminals[self.at]
            if stack := self.stack.after(terminal):
                self._check_number(terminal)
                self.stack, self.at = stack, self.at + 1
            elif terminal.type == "$END":
                self._report_end()
                return
            elif not self._repair(terminal):
                self.mistakes.append(self._describe(terminal))
                if self.in_directive:
                    return
                self._skip_statement()

    def _check_number(self, terminal: Terminal) -> None:
        if terminal.type == "NUMBER":
            try:
                read_number(terminal.text, terminal.origin)
            except CompileError as error:
                self.mistakes += error.diagnostics

    # Repairs

    def _repair(self, terminal: Terminal) -> bool:
        if terminal.type in ("STRAY", "STRING", "SYMBOL") or self._foreign_word():
            return False
        for inserted, mistake in self._insertions(terminal):
            stack = _run(self.stack, [_literal(text, mistake.origin) for text in inserted])
            if stack and _run(stack, self.terminals[self.at : self.at + _PROOF]):
                self.mistakes.append(mistake)
                self.stack = stack
                return True
        following = self.terminals[self.at + 1 : self.at + 1 + _PROOF]
        if terminal.text in CLOSERS.values() and _run(self.stack, following):
            self.mistakes.append(self._unopened(terminal))
            self.at += 1
            return True
        return False

    def _insertions(self, terminal: Terminal) -> Iterator[tuple[str, Diagnostic]]:
        """What may have been left out before a terminal, likeliest first."""
        if self.at == 0:
            return
        previous = self.terminals[self.at - 1]
        gap = _just_after(previous.origin)
        if terminal.origin.line != previous.origin.line or terminal.text == "}":
            yield ";", Diagnostic(f"a `;` is missing after `{previous.text}`", gap)
        opener = self._opener()
        if opener and opener.text != "{":
            closer = CLOSERS[opener.text]
            note = Note(f"its `{closer}` may belong here", gap.span)
            yield closer, Diagnostic(_never_closed(opener), opener.origin, (note,))
        between = f"between `{previous.text}` and `{terminal.text}`"
        if opener and opener.text == "(":
            yield ",", Diagnostic(f"a `,` or an operator is missing {between}", gap)
        if previous.type != "NUMBER" or terminal.type != "LPAR":
            yield ";", Diagnostic(f"a `;` or an operator is missing {between}", gap)

    def _skip_statement(self) -> None:
        """Drop the statement in hand, and go on after its `;` or at its block."""
        self.has_skipped = True
        start, depth = self.at, 0
        while self.stack.below and not self.stack.after(_literal("return")):
            self.stack = self.stack.below
            depth += _text(self.stack) == "for"
            depth -= 0
        in_header = depth > 0
        line = self.terminals[start].origin.line
        while (terminal := self.terminals[self.at]).type != "$END":
            if terminal.text == "{" or (terminal.text == "}" and self.at > start):
                return
            self.at += 1
            following = self.terminals[self.at]
            if terminal.text == ";" and not (in_header and following.origin.line == line):
                break
        self.stack = self.stack.after(_literal(";")) or self.stack

    # Messages

    def _opener(self) -> Terminal | None:
        """The innermost bracket that is still open."""
        closed = 0
        stack: Stack | None = self.stack
        while stack:
            closed += _text(stack) in CLOSERS.values()
            if isinstance(stack.symbol, Terminal) and stack.symbol.text in CLOSERS:
                if not closed:
                    return stack.symbol
                closed -= 1
            stack = stack.below
        return None

    def _foreign_word(self) -> Terminal | None:
        """A keyword of some other language, on this line and not long before the error."""
        line = self.terminals[self.at].origin.line
        for terminal in self.terminals[max(0, self.at - 2) : self.at + 1]:
            if terminal.text in _FOREIGN_WORDS and terminal.origin.line >= line - 1:
                return terminal
        return None

    def _describe(self, terminal: Terminal) -> Diagnostic:
        text, origin = terminal.text, terminal.origin
        if terminal.type in ("STRAY", "STRING", "SYMBOL"):
            return _stray(terminal)
        if word := self._foreign_word():
            hint = _FOREIGN_WORDS[word.text]
            return Diagnostic(f"`{word.text}` cannot be used here", word.origin, hint=hint)
        if terminal.type in ("ELSE", "ELSE_IF"):
            hint = "look for a `;` straight after `if (...)`, or several statements with no `{ }`"
            return Diagnostic("this `else` has no `if`", origin, hint=hint)
        previous = self.terminals[self.at - 1].text if self.at else ""
        if previous + text == "**":
            return Diagnostic("there is no `**` operator", origin, hint="write `pow(x, y)`")
        if self._accepts("OPERATOR") and (text == "=" or terminal.type == "COMPOUND"):
            hint = "to compare, write `==`" if text == "=" else None
            return Diagnostic(f"the left side of `{text}` is not a variable", origin, hint=hint)
        if self._accepts("RETURN"):
            if text in CLOSERS.values():
                return self._unopened(terminal)
            return Diagnostic(f"a statement cannot start with `{text}`", origin)
        is_keyword = text.isidentifier() and terminal.type != "NAME"
        found = f"the keyword `{text}`" if is_keyword else f"`{text}`"
        return Diagnostic(
            f"expected {self._wanted()} after `{previous}`, but found {found}", origin
        )

    def _accepts(self, type: str) -> bool:
        return self.stack.after(Terminal(type, "", NOWHERE)) is not None

    def _wanted(self) -> str:
        ends = [f"`{end}`" for end in ",)];" if self.stack.after(_literal(end))]
        if self._accepts("OPERATOR"):
            return " or ".join(["an operator", *ends[-1:]])
        wanted = [words for type, words in _WANTED.items() if self._accepts(type)]
        if self._accepts("WHILE"):
            wanted.append("`while`")
        return " or ".join(wanted[:1] + ends[-1:]) or "something else"

    def _unopened(self, closer: Terminal) -> Diagnostic:
        notes = self._misaligned_braces() if closer.text == "}" else None
        note = [Note("by its indentation, this may be the extra one", notes[1])] if notes else []
        return Diagnostic(f"this `{closer.text}` closes nothing", closer.origin, tuple(note))

    def _report_end(self) -> None:
        last = self.terminals[-1]
        opener = self._opener()
        if opener and self.mistakes and self.has_skipped:
            return
        if opener is None or (opener.text == "{" and not self._accepts("RBRACE")):
            end = "the line" if self.in_directive else "the shader"
            message = f"expected {self._wanted()}, but {end} ends here"
            if not self._accepts("RETURN") and self._accepts("SEMICOLON"):
                message = f"a `;` is missing after `{self.terminals[-2].text}`"
            self.mistakes.append(Diagnostic(message, _just_after(last.origin)))
        elif opener.text == "{" and (pair := self._misaligned_braces()):
            note = Note("by its indentation, this `}` belongs to an outer block", pair[1])
            self.mistakes.append(Diagnostic(_never_closed(opener), Origin(pair[0]), (note,)))
        else:
            self.mistakes.append(Diagnostic(_never_closed(opener), opener.origin))

    def _misaligned_braces(self) -> tuple[Span, Span] | None:
        """The first `{` and `}` that pair up though their lines are not indented alike."""
        opened = []
        for terminal in self.terminals[: self.at]:
            span = terminal.origin.span
            if terminal.text == "{":
                opened.append(span)
            elif terminal.text == "}" and opened:
                opener = opened.pop()
                if span.column - 1 == _indentation(span) != _indentation(opener):
                    return opener, span
        return None


def _run(stack: Stack | None, terminals: Sequence[Terminal]) -> Stack | None:
    for terminal in terminals:
        stack = stack and stack.after(terminal)
    return stack


def _text(stack: Stack) -> str:
    return stack.symbol.text if isinstance(stack.symbol, Terminal) else ""


def _never_closed(opener: Terminal) -> str:
    return f"this `{opener.text}` is never closed"


def _just_after(origin: Origin) -> Origin:
    file, _, end = origin.span
    return Origin(Span(file, end, end))


def _indentation(span: Span) -> int:
    line = span.file.line(span.line).text
    return len(line) - len(line.lstrip())


def _stray(terminal: Terminal) -> Diagnostic:
    character = terminal.text[0]
    shown = f"`{terminal.text}`" if terminal.type == "SYMBOL" else f"`{character}`"
    if not (character.isascii() and character.isprintable()):
        name = unicodedata.name(character, "a control character").lower()
        shown = f"{shown if character.isprintable() else 'this'} (U+{ord(character):04X}, {name})"
    plain = _LOOK_ALIKES.get(character) or unicodedata.normalize("NFKC", character)
    hint = _STRAY_HINTS.get(character)
    if plain != character and plain.isascii() and not plain.isalnum():
        hint = f"type a plain `{plain}`: word processors and web pages often change it"
    return Diagnostic(f"{shown} cannot be used outside a comment", terminal.origin, hint=hint)
