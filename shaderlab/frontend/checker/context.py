"""All that the checker knows as it goes through a shader, and how it reports a mistake.

A check that cannot go on raises what `error` returns. The nearest statement or declaration
catches that and carries on, so one run finds many mistakes and none is the echo of another.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from shaderlab.frontend import syntax
from shaderlab.frontend.checker.dialect import Dialect, Feature
from shaderlab.frontend.checker.scopes import Binding, Broken, Scope, Symbol
from shaderlab.frontend.lexer import as_spelled
from shaderlab.frontend.tree import Declarator, Expression, Function, Literal, Name, Signature
from shaderlab.ir.nodes import Storage, Variable
from shaderlab.ops import Constant
from shaderlab.source import NOWHERE, CompileError, Diagnostic, Note, Origin, Span, limits
from shaderlab.types import Dimension, Sampler, Struct, Type

MOST_DIAGNOSTICS = 25
LONGEST_NAME = 1024

Node = TypeVar("Node")
Result = TypeVar("Result")


class AbandonedError(Exception):
    """What was being checked has a mistake, which has been reported."""


@dataclass
class Body:
    """The function that is being checked."""

    signature: Signature
    temporaries: list[Variable] = field(default_factory=list)
    enclosing: list[str] = field(default_factory=list)
    """`loop` or `switch` for each one around the current statement."""
    has_return: bool = False
    knows_result: bool = True
    """False if the head of the function has a mistake."""
    expired: dict[str, Symbol] = field(default_factory=dict)
    """Names whose scopes have ended."""


class Context:
    def __init__(
        self,
        dialect: Dialect,
        unit: syntax.Unit,
        entry: str | None = None,
        channels: Mapping[str, Dimension] | None = None,
    ) -> None:
        self.dialect = dialect
        self.features = dialect.features
        self.conventions = dialect.conventions
        self.unit = unit
        self.entry = entry
        self.channels = channels or {}
        self.diagnostics = list(unit.mistakes)
        self.setbacks = 0
        """Counts mistakes, and the uses of names that a mistake has left without meaning."""
        self.scopes = [Scope(unit.origin.span)]
        self.body: Body | None = None
        self.namespaces: list[str] = []
        """Those that are open, each as the start of a full name: `Noise::`. Innermost first."""

        self.globals: list[Declarator] = []
        self.functions: dict[Signature, Function] = {}
        self.calls: dict[Signature | None, dict[Signature, Origin]] = {}
        """Whom each function calls, and where. Global initialisers are under None."""
        self.predefined: dict[str, Variable] = {}
        """The dialect's variables that are in use."""
        self.undecided: set[Variable] = set()
        """Channels that are taken for 2-D textures until a call shows what they are."""
        self.volumes: dict[str, Dimension] = {}
        """Channels that were taken for cube maps until a later call showed better."""
        self.read_only: set[Variable] = set()
        self.adaptive: set[Expression] = set()
        """Numbers written with no suffix, and arithmetic on them alone."""
        self.scattered: dict[Expression, tuple[Expression, ...]] = {}
        """The places that a swizzle across the rows of a matrix stands for."""
        self.definitions: dict[Struct, tuple[syntax.Declarator, ...]] = {}
        self.depths: dict[Type, int] = {}
        self.zero_quotients: list[Origin] = []
        self.indices: dict[str, list[syntax.Expression]] | None = None
        """What each name is indexed with, once an array with no length has made us look."""
        self.local_names: dict[str, list[tuple[syntax.Function, syntax.Name]]] | None = None
        """Where each name is declared within a function, once an unknown one has made us look."""
        self.block_names: set[str] = set()
        self.needs_constant = False
        self.has_float_precision = Feature.DEFAULT_PRECISION in self.features
        self._slots = 0
        self._reported: set[tuple[str, Span]] = set()

    def error(
        self, message: str, origin: Origin, *notes: Note, hint: str | None = None
    ) -> AbandonedError:
        """Reports a mistake. Raise the result to give up on the statement."""
        self.setbacks += 1
        if (key := (message, as_spelled(origin))) not in self._reported:
            self._reported.add(key)
            self.diagnostics.append(Diagnostic(message, origin, notes, hint))
        if len(self.diagnostics) >= MOST_DIAGNOSTICS:
            raise self.failure()
        return AbandonedError()

    def failure(self) -> CompileError:
        """All the diagnostics, in the order of the text within each file."""
        files = list(dict.fromkeys(x.origin.span.file for x in self.diagnostics))
        places = {x: (files.index(x.origin.span.file), x.line, x.column) for x in self.diagnostics}
        return CompileError(*sorted(self.diagnostics, key=places.__getitem__))

    def each(self, nodes: Sequence[Node], check: Callable[[Context, Node], Result]) -> list[Result]:
        """Checks all of them, even if one has a mistake."""
        results = []
        for node in nodes:
            try:
                results.append(check(self, node))
            except AbandonedError:
                continue
        if len(results) < len(nodes):
            raise AbandonedError
        return results

    def require(self, feature: Feature, origin: Origin, hint: str | None = None) -> None:
        if feature not in self.features:
            message = f"{self.dialect.title} has no {feature.value}"
            remedies = [text for text in (hint, self.dialect.remedy(feature)) if text]
            raise self.error(message, origin, hint=", or ".join(remedies) or None)

    def spell(self, type: Type) -> str:
        return self.dialect.spell(type)

    @contextmanager
    def scope(self, origin: Origin) -> Iterator[None]:
        self.scopes.append(Scope(origin.span))
        try:
            yield
        finally:
            ended = self.scopes.pop()
            if self.body:
                self.body.expired |= ended.symbols

    @contextmanager
    def constant_needed(self, is_needed: bool = True) -> Iterator[None]:
        before, self.needs_constant = self.needs_constant, is_needed
        try:
            yield
        finally:
            self.needs_constant = before

    @contextmanager
    def namespace(self, name: str) -> Iterator[None]:
        """`name` is a full name."""
        self.namespaces.insert(0, f"{name}::")
        try:
            yield
        finally:
            del self.namespaces[0]

    def full_name(self, name: syntax.Name) -> syntax.Name:
        """Under which a declaration outside any function is known."""
        if self.body or not self.namespaces:
            return name
        return syntax.Name(name.origin, self.namespaces[0] + name.text)

    def find(self, name: str) -> Symbol | None:
        for scope in reversed(self.scopes):
            if self.namespaces and scope is self.scopes[0]:
                return self._find_from_namespace(name)
            if symbol := scope.symbols.get(name):
                return symbol
        return None

    def _find_from_namespace(self, name: str) -> Symbol | None:
        found = (self.scopes[0].symbols.get(prefix + name) for prefix in (*self.namespaces, ""))
        return next(filter(None, found), None)

    def lookup(self, name: str) -> Symbol | None:
        """Like `find`, but gives up on the statement if a mistake has left the name broken."""
        symbol = self.find(name)
        if type(symbol) is Broken:
            self.setbacks += 1
            raise AbandonedError
        return symbol

    def declare(self, name: syntax.Name, symbol: Symbol, scope: Scope | None = None) -> None:
        symbols = (scope or self.scopes[-1]).symbols
        earlier = symbols.get(name.text)
        if earlier and not isinstance(earlier, Broken) and not isinstance(symbol, Broken):
            assigns = isinstance(earlier, Binding) and isinstance(symbol, Binding) and self.body
            self.error(
                f"`{name.text}` is already declared in this scope",
                name.origin,
                Note("it was first declared here", earlier.origin.span),
                hint="to give it a new value, leave out the type" if assigns else None,
            )
            symbol = Broken(name.origin)
        self.check_name(name)
        symbols[name.text] = symbol

    def check_name(self, name: syntax.Name) -> None:
        """Reports a name that is not the user's to take."""
        text, dialect = name.text, self.dialect
        if text in dialect.reserved or text in dialect.types:
            kind = "the name of a type" if text in dialect.types else "a reserved word"
            message = f"`{text}` is {kind} in {dialect.title}"
            self.error(message, name.origin, hint="choose another name")
        elif text.startswith(dialect.reserved_prefixes):
            self.error(f"names that start with `{text[:3]}` are reserved", name.origin)
        elif len(text) > LONGEST_NAME:
            self.error(f"a name may have at most {LONGEST_NAME} characters", name.origin)

    def count_slots(self, type: Type, origin: Origin) -> None:
        self._slots += type.slots
        if self._slots > limits.PROGRAM_SLOTS:
            self.error(f"the variables hold more than {limits.PROGRAM_SLOTS:,} numbers", origin)
            raise self.failure()

    def use_predefined(self, name: str, origin: Origin = NOWHERE) -> Expression:
        known = self.predefined.get(name) or self.dialect.variables[name]
        if isinstance(known, Constant):
            return Literal(known.type, origin, known.bits)
        if name not in self.predefined and isinstance(known.type, Sampler):
            if name in self.channels:
                known = replace(known, type=Sampler(self.channels[name]))
            else:
                self.undecided.add(known)
        self.predefined[name] = known
        return Name(known.type, origin, known)

    def temporary(self, type: Type, origin: Origin) -> Name:
        """A variable of the compiler's own, for a value that is needed more than once."""
        self.count_slots(type, origin)
        variable = Variable("@temp", type, Storage.LOCAL if self.body else Storage.GLOBAL)
        if self.body:
            self.body.temporaries.append(variable)
        else:
            self.globals.append(Declarator(variable, None, NOWHERE))
        return Name(type, origin, variable)

    def note_call(self, callee: Signature, origin: Origin) -> None:
        caller = self.body.signature if self.body else None
        self.calls.setdefault(caller, {}).setdefault(callee, origin)
