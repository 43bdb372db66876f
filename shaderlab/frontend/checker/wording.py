"""The phrases and hints that many diagnostics share."""

from collections.abc import Iterable

from shaderlab.frontend import syntax
from shaderlab.frontend.checker.context import AbandonedError, Context
from shaderlab.frontend.checker.dialect import Advice
from shaderlab.frontend.checker.scopes import Binding, Functions, NamedType
from shaderlab.frontend.checker.shapes import FLOATS, INTEGERS, same_shape, scalar_in
from shaderlab.frontend.checker.walks import walk
from shaderlab.frontend.tree import Assign, Call, Expression, Literal, Name
from shaderlab.source import Note, Origin, nearest
from shaderlab.types import BOOL, INT, UINT, VOID, Scalar, Type, Vector

_LONGEST_QUOTE = 30


def a(cx: Context, type: Type) -> str:
    """A type's name with its article."""
    if type == VOID:
        return "nothing (`void`)"
    name = cx.spell(type)
    return f"{'an' if name[0] in 'aeioAEIO' else 'a'} `{name}`"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listing(words: Iterable[str], last: str = "and") -> str:
    *most, final = (f"`{word}`" for word in words)
    return f"{', '.join(most)} {last} {final}" if most else final


def quote(origin: Origin) -> str:
    """What the user wrote there, if that is short enough to repeat."""
    text = origin.span.text
    fits = 0 < len(text) <= _LONGEST_QUOTE and "\n" not in text and not origin.macros
    return text if fits else "..."


def did_you_mean(word: str, known: Iterable[str]) -> str | None:
    close = nearest(word, known)
    return f"did you mean `{close}`?" if close and close != word else None


def conversion_hint(cx: Context, value: Expression, wanted: Type) -> str | None:
    """How to turn a value into the type that is wanted."""
    have, text, name = value.type, quote(value.origin), cx.spell(wanted)
    if scalar_in(have) is None or scalar_in(wanted) is None:
        return None
    if isinstance(value, Literal) and have is INT and text.lstrip("-").isdigit():
        if wanted in FLOATS:
            return f"write `{text}.0`: without a point, `{text}` is an `int`"
        if wanted is UINT:
            return f"write `{text}u`"
    if have is UINT and wanted is INT and value in cx.adaptive:
        return "this number is too large for an `int`"
    if wanted is BOOL:
        if isinstance(value, Assign):
            return "`=` assigns; to compare, write `==`"
        if scalar_in(have) is BOOL:
            return "reduce it to one `bool` with `any(...)` or `all(...)`"
        if isinstance(have, Scalar):
            return f"compare it: `{text} != {'0' if have in INTEGERS else '0.0'}`"
    if same_shape(have, wanted) or isinstance(have, Scalar):
        return f"convert it: `{name}({text})`"
    if isinstance(have, Vector) and isinstance(wanted, Scalar | Vector):
        if have.size > wanted.slots:
            return f"pick the components that you want, as with `.{'xyzw'[: wanted.slots]}`"
        filling = ", 0.0" * (wanted.slots - have.size - 1) + (
            ", 1.0" if wanted.slots == 4 else ", 0.0"
        )
        return f"add what is missing: `{name}({text}{filling})`"
    return None


def unknown(cx: Context, name: syntax.Name, kind: str) -> AbandonedError:
    """Reports a variable, function or type that is not declared, with the likeliest reason."""
    text = name.text
    message = f"there is no {kind} called `{text}`"
    if cx.body and (gone := cx.body.expired.get(text)):
        note = Note("this one lasts only until the end of its block or loop", gone.origin.span)
        return cx.error(f"{message} here", name.origin, note, hint="declare it further out")
    if later := _declared_later(cx, name):
        also = ", or declare it first with a prototype" if kind == "function" else ""
        note = Note("it is declared further down", later.origin.span)
        hint = f"move it above its first use{also}"
        return cx.error(f"`{text}` is used before it is declared", name.origin, note, hint=hint)
    advice = cx.dialect.explain(text) or Advice(hint=did_you_mean(text, _known(cx, kind)))
    return cx.error(advice.message or message, name.origin, hint=advice.hint)


def _declared_later(cx: Context, use: syntax.Name) -> syntax.Name | None:
    for node in cx.unit.declarations:
        names = []
        if isinstance(node, syntax.Function):
            names = [node.name]
        elif isinstance(node, syntax.Variables) and not node.origin.span.covers(use.origin.span):
            names = [declarator.name for declarator in node.declarators]
            if isinstance(node.type, syntax.StructType) and node.type.name:
                names.append(node.type.name)
        for name in names:
            if name.text == use.text:
                return name
    return None


def _known(cx: Context, kind: str) -> list[str]:
    dialect = cx.dialect
    symbols, predefined = {
        "variable": ((Binding,), [*dialect.variables]),
        "function": ((Functions, NamedType), [*dialect.functions, *dialect.types]),
        "type": ((NamedType,), [*dialect.types]),
    }[kind]
    declared = [pair for scope in cx.scopes for pair in scope.symbols.items()]
    return [*predefined, *(name for name, symbol in declared if isinstance(symbol, symbols))]


def not_constant(
    cx: Context, value: Expression, what: str, hint: str | None = None
) -> AbandonedError:
    """Reports a value that is not known at compile time, and points at the part that is not."""
    notes = []
    for part in walk(value):
        if isinstance(part, Call | Name) and part.origin.is_written:
            is_call = isinstance(part, Call)
            cause = (
                "a function of your own runs only later" if is_call else "this is not a constant"
            )
            notes = [Note(cause, part.origin.span)] if part is not value or is_call else []
            break
    const = "static const" if "static" in cx.dialect.qualifiers else "const"
    hint = hint or f"make it from numbers and `{const}` variables"
    return cx.error(f"{what} must be known at compile time", value.origin, *notes, hint=hint)
