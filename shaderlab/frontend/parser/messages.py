"""Words for a syntax error that a learner can act on. The grammar's own names never appear."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from shaderlab.frontend.lexer import NOT_UNICODE
from shaderlab.frontend.parser.slips import Slip, recognise
from shaderlab.frontend.parser.tables import Stack, literal
from shaderlab.frontend.parser.terminals import CLOSERS, Terminal
from shaderlab.source import NOWHERE, Diagnostic, Note, Origin, Span
from shaderlab.source.quoting import indentation

_LOOK_ALIKES = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
    **dict.fromkeys("\u00d7\u00b7\u2217\u22c5", "*"),
    "\u00f7": "/",
    "\u2264": "<=",
    "\u2265": ">=",
    "\u2260": "!=",
}
_STRAY_HINTS = {
    **dict.fromkeys("\"'\u2018\u2019\u201c\u201d", "shaders have no strings or characters"),
    "`": "if this was copied from Markdown, leave out the lines of backticks",
    "#": "a directive must be the first thing on its line, and a comment starts with `//`",
    "\u00b2": "write `x * x`",
    "\\": "to continue a line, `\\` must be its very last character",
    "\ufffd": NOT_UNICODE,
}
_FOREIGN_WORDS = {
    **dict.fromkeys(("elif", "elseif", "elsif"), "write `else if`"),
    "and": "write `&&`",
    "or": "write `||`",
    "not": "write `!`",
    **dict.fromkeys(("def", "fn", "function"), "a function starts with the type of its result"),
    **dict.fromkeys(
        ("class", "enum", "namespace", "template", "union", "using"),
        "shaders here are made of variables, structs and functions",
    ),
}
_WANTED = {
    "NUMBER": "a value",
    "NAME": "a name",
    "LPAR": "`(`",
    "LBRACE": "`{`",
    "WHILE": "`while`",
}


@dataclass(frozen=True)
class Scene:
    """The parser's stack at the terminal that it cannot take."""

    terminals: Sequence[Terminal]
    at: int
    stack: Stack

    def near(self, offset: int) -> Terminal:
        return self.terminals[max(0, self.at + offset)]

    def accepts(self, type: str) -> bool:
        return self.stack.after(Terminal(type, "", NOWHERE)) is not None

    def opener(self) -> Terminal | None:
        """The innermost bracket that is still open."""
        closed = 0
        for terminal in self.stack.terminals():
            closed += (terminal.text in CLOSERS.values()) - (terminal.text in CLOSERS)
            if closed < 0:
                return terminal
        return None

    def foreign_word(self) -> Terminal | None:
        """A keyword of some other language: just here, or at the start of this statement."""
        start = self.at
        while start and self.terminals[start - 1].text not in (";", "{", "}"):
            start -= 1
        suspects = (self.terminals[start], self.near(-1), self.near(0))
        return next((suspect for suspect in suspects if suspect.text in _FOREIGN_WORDS), None)

    def slip(self) -> Slip | None:
        return None if self.near(0).origin.macros else recognise(self.terminals, self.at)

    def wanted(self) -> str:
        ends = [f"`{end}`" for end in ";)]:" if self.stack.after(literal(end))][:1]
        if self.accepts("OPERATOR"):
            return " or ".join(["an operator", *ends])
        if self.accepts("EQUAL"):
            return " or ".join(["`=`", *ends])
        starts = [words for type, words in _WANTED.items() if self.accepts(type)]
        return " or ".join(starts[:1] + ends) or "something else"


def just_after(terminal: Terminal) -> Origin:
    file, _, end = terminal.origin.span
    return Origin(Span(file, end, end))


def missing_semicolon(previous: Terminal) -> Diagnostic:
    return Diagnostic(f"a `;` is missing after `{previous.text}`", just_after(previous))


def never_closed(opener: Terminal, *notes: Note) -> Diagnostic:
    return Diagnostic(f"this `{opener.text}` is never closed", opener.origin, notes)


def unopened(scene: Scene) -> Diagnostic:
    closer = scene.near(0)
    pair = _misaligned_braces(scene) if closer.text == "}" else None
    notes = [Note("by its indentation, this may be the extra one", pair[1])] if pair else []
    return Diagnostic(f"this `{closer.text}` closes nothing", closer.origin, tuple(notes))


def unexpected(scene: Scene) -> Diagnostic:
    terminal, previous = scene.near(0), scene.near(-1)
    text, origin = terminal.text, terminal.origin
    if slip := scene.slip():
        return Diagnostic(slip.message, origin, hint=slip.hint)
    if terminal.type in ("STRAY", "STRING", "SYMBOL"):
        return _stray(terminal)
    if word := scene.foreign_word():
        hint = _FOREIGN_WORDS[word.text]
        return Diagnostic(f"`{word.text}` is not supported", word.origin, hint=hint)
    if terminal.type in ("ELSE", "ELSE_IF"):
        hint = "look for a `;` straight after `if (...)`, or several statements with no `{ }`"
        return Diagnostic("this `else` has no `if`", origin, hint=hint)
    if scene.accepts("OPERATOR") and terminal.type in ("EQUAL", "COMPOUND") and not origin.macros:
        message = f"the left side of `{text}` is not a variable"
        return Diagnostic(message, origin, hint="to compare, write `==`" if text == "=" else None)
    if scene.at == 0 or scene.accepts("RETURN"):
        if text in CLOSERS.values():
            return unopened(scene)
        return Diagnostic(f"nothing can start with `{text}`", origin, hint=_macro_hint(scene))
    is_keyword = text.isidentifier() and terminal.type != "NAME"
    if is_keyword and scene.accepts("NAME") and scene.near(1).text in ("=", ";", ",", ")"):
        return Diagnostic(f"`{text}` is a keyword, and cannot be used as a name", origin)
    message = f"expected {scene.wanted()} after `{previous.text}`, but found `{text}`"
    return Diagnostic(message, origin, hint=_macro_hint(scene))


def _macro_hint(scene: Scene) -> str | None:
    suspects = scene.near(0), scene.near(-1)
    if any(terminal.origin.macros and terminal.text in (";", "=") for terminal in suspects):
        return "a macro is plain text, with no `=` or `;`: `#define SIZE 2.0`"
    return None


def between_hint(scene: Scene) -> str | None:
    """For two words with nothing between them."""
    if scene.near(-2).text == "=" and scene.near(-1).type == scene.near(0).type == "NAME":
        return f"for a call or a conversion, write `{scene.near(-1).text}(...)`"
    return None


def unfinished(scene: Scene, whole: str) -> Diagnostic:
    """The text, which is called `whole`, has ended too soon."""
    opener, last = scene.opener(), scene.near(-1)
    if scene.accepts("SEMICOLON") and not scene.accepts("RETURN"):
        return missing_semicolon(last)
    if opener is None or not scene.stack.after(literal(CLOSERS[opener.text])):
        return Diagnostic(f"expected {scene.wanted()}, but {whole} ends here", just_after(last))
    if opener.text == "{" and (pair := _misaligned_braces(scene)):
        note = Note("by its indentation, this `}` belongs to an outer block", pair[1])
        return never_closed(literal("{", Origin(pair[0])), note)
    return never_closed(opener)


def _misaligned_braces(scene: Scene) -> tuple[Span, Span] | None:
    """The first `{` and `}` that pair up though their lines are not indented alike."""
    opened = []
    for terminal in scene.terminals[: scene.at]:
        span = terminal.origin.span
        if terminal.text == "{":
            opened.append(span)
        elif terminal.text == "}" and opened:
            opener = opened.pop()
            is_apart = (opener.file, opener.line) != (span.file, span.line)
            if is_apart and span.column - 1 == indentation(span) != indentation(opener):
                return opener, span
    return None


def _stray(terminal: Terminal) -> Diagnostic:
    character = terminal.text[0]
    shown = f"`{terminal.text if terminal.type == 'SYMBOL' else character}`"
    if not (character.isascii() and character.isprintable()):
        name = unicodedata.name(character, "a control character").lower()
        shown = f"{shown if character.isprintable() else 'this'} (U+{ord(character):04X}, {name})"
    plain = _LOOK_ALIKES.get(character) or unicodedata.normalize("NFKC", character)
    hint = _STRAY_HINTS.get(character)
    if plain != character and plain.isascii() and not plain.isalnum():
        hint = f"type a plain `{plain}`: word processors and web pages often change it"
    elif character.isalpha():
        hint = "names are made of English letters, digits and `_`"
    return Diagnostic(f"{shown} cannot be used outside a comment", terminal.origin, hint=hint)
