"""Skia's rules on a checked function.

A runtime effect has to run on the oldest GPUs, which can only unroll a loop. So each loop must
count in a way that the compiler can follow, and each index must be constant once it is unrolled.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from shaderlab.frontend import tree
from shaderlab.frontend.checker import build, conversions, places
from shaderlab.frontend.checker.context import Context
from shaderlab.frontend.checker.shapes import FLOATS
from shaderlab.frontend.checker.walks import walk
from shaderlab.frontend.tree import Expression, Function, Literal, Statement
from shaderlab.ir.nodes import Storage, Variable
from shaderlab.ops import OPS, Op
from shaderlab.source import Origin
from shaderlab.types import BOOL, VOID, Scalar

MOST_TRIPS = MOST_SLOTS = 100_000
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
_SHAPE = "write it like `for (int i = 0; i < 10; i++)`, and leave early with `break`"


def check_returns(cx: Context, function: Function) -> None:
    if function.signature.result != VOID and "on" in _exits([function.body]):
        message = (
            f"`{function.signature.name.lstrip('@')}` can reach its end without returning a value"
        )
        end = function.body.origin.span
        cx.error(message, Origin(end._replace(start=end.end - 1)), hint="add a `return` here")


def _exits(statements: Sequence[Statement]) -> set[str]:
    """How control can leave, other than by returning: `break`, `continue`, or by running `on`."""
    exits = {"on"}
    for statement in statements:
        if "on" in exits:
            exits = (exits - {"on"}) | _exits_of(statement)
    return exits


def _exits_of(statement: Statement) -> set[str]:
    match statement:
        case tree.Return():
            return set()
        case tree.Break():
            return {"break"}
        case tree.Continue():
            return {"continue"}
        case tree.Block():
            return _exits(statement.statements)
        case tree.If():
            return _exits_of_if(statement)
        case tree.Loop():  # Like Skia, we take it that a loop's body runs.
            return {"on"} if _exits([statement.body]) else set()
        case tree.Switch():
            cases = [_exits(case.statements) for case in statement.cases]
            exits: set[str] = set().union(*cases)
            covers_all = any(case.is_default for case in statement.cases)
            runs_on = not covers_all or "break" in exits or "on" in cases[-1]
            return (exits & {"continue"}) | ({"on"} if runs_on else set())
    return {"on"}


def _exits_of_if(statement: tree.If) -> set[str]:
    exits: set[str] = set()
    for arm in statement.arms:
        if not isinstance(arm.condition, Literal):
            exits |= _exits([arm.body])
        elif build.number(arm.condition):
            return exits | _exits([arm.body])
    return exits | _exits([statement.otherwise] if statement.otherwise else [])


def check_types(cx: Context, function: Function) -> None:
    for part in _expressions(function.body):
        if isinstance(part, tree.Conditional) and part.type == VOID:
            cx.error("in SkSL, `?:` must have a value", part.origin, hint="write an `if`")
        if isinstance(part, tree.Call) and part.function.name in cx.scopes[0].symbols:
            callee = part.function
            for arg, type, storage in zip(part.args, callee.types, callee.storages, strict=True):
                if storage is not Storage.IN and arg.type != type:
                    conversions.mismatch(cx, arg, type, f"an `{storage.value}` argument")


def check_variables(cx: Context, function: Function) -> None:
    roots = [places.root(x) for part in _expressions(function.body) for x in _written(part)]
    written = {root.variable for root in roots if isinstance(root, tree.Name)}
    for parameter in function.parameters:
        if parameter.storage is Storage.OUT and parameter not in written:
            message = f"the `out` parameter `{parameter.name}` is never given a value"
            cx.error(message, parameter.origin)
    if sum(variable.type.slots for variable in _locals(function.body)) >= MOST_SLOTS:
        message = f"in SkSL, a function's variables must hold fewer than {MOST_SLOTS:,} numbers"
        cx.error(message, function.origin)


def _locals(statement: Statement) -> Iterator[Variable]:
    if isinstance(statement, tree.Declare):
        yield from (declarator.variable for declarator in statement.declarators)
    for part in _parts(statement):
        yield from _locals(part) if isinstance(part, Statement) else ()


def _expressions(statement: Statement) -> Iterator[Expression]:
    for part in _parts(statement):
        yield from _expressions(part) if isinstance(part, Statement) else walk(part)


def check_unrollable(cx: Context, function: Function, way_out: str) -> None:
    _check(cx, function.body, frozenset(), way_out)


def _check(cx: Context, statement: Statement, counters: frozenset[Variable], way_out: str) -> None:
    if isinstance(statement, tree.Loop):
        counter = _counter(statement)
        if isinstance(counter, Variable):
            _check(cx, statement.body, counters | {counter}, way_out)
        else:
            fault, origin = counter
            message = f"in an SkSL runtime effect, a loop must {fault}"
            cx.error(message, origin, hint=f"{_SHAPE}, or {way_out}")
        return
    for part in _parts(statement):
        if isinstance(part, Statement):
            _check(cx, part, counters, way_out)
        else:
            _check_expression(cx, part, counters, way_out)


def _parts(statement: Statement) -> Iterator[Statement | Expression]:
    match statement:
        case tree.Block():
            yield from statement.statements
        case tree.Declare():
            yield from (one.value for one in statement.declarators if one.value)
        case tree.Evaluate(expression=value) | tree.Return(value=Expression() as value):
            yield value
        case tree.If():
            yield from (part for arm in statement.arms for part in (arm.condition, arm.body))
            yield from [statement.otherwise] if statement.otherwise else []
        case tree.Loop():
            yield from filter(None, (statement.start, statement.condition, statement.step))
            yield statement.body
        case tree.Switch():
            yield statement.selector
            yield from (inner for case in statement.cases for inner in case.statements)


def _check_expression(
    cx: Context, expression: Expression, counters: frozenset[Variable], way_out: str
) -> None:
    for part in walk(expression):
        if isinstance(part, tree.Member) and not _is_unrolled(part.index, counters):
            message = "in an SkSL runtime effect, an index may use only constants and loop counters"
            hint = f"loop over the elements and test `if (i == index)`, or {way_out}"
            cx.error(message, part.index.origin, hint=hint)
        for place in map(places.root, _written(part)):
            if isinstance(place, tree.Name) and place.variable in counters:
                message = "in an SkSL runtime effect, a loop's body cannot change its counter"
                cx.error(message, part.origin, hint=f"change a copy of it, or {way_out}")


def _is_unrolled(index: Expression, counters: frozenset[Variable]) -> bool:
    return not any(
        isinstance(part, tree.Call | tree.Sample | tree.Comma)
        or (isinstance(part, tree.Operation) and part.op.builtin)
        or (isinstance(part, tree.Name) and part.variable not in counters)
        for part in walk(index)
    )


def _written(expression: Expression) -> Sequence[Expression]:
    if isinstance(expression, tree.Call):
        pairs = zip(expression.args, expression.function.storages, strict=True)
        return [arg for arg, storage in pairs if storage is not Storage.IN]
    return [expression.target] if isinstance(expression, tree.Assign | tree.Increment) else []


def without_overshoot(loop: tree.Loop) -> tree.Loop:
    """Rounding may step a float past its limit, so Skia reads a test with `!=` as `<` or `>`."""
    test = loop.condition
    if not isinstance(test, tree.Operation) or test.op.name != "ne":
        return loop
    counter = _counter(loop)
    if not isinstance(counter, Variable) or counter.type not in FLOATS:
        return loop
    is_rising = (_step(loop.step, counter) or 0) > 0
    return replace(loop, condition=replace(test, op=OPS["lt" if is_rising else "gt"]))


def _counter(loop: tree.Loop) -> Variable | tuple[str, Origin]:
    """The variable that a loop counts with, or else what the loop fails to do, and where."""
    match loop.start:
        case tree.Declare(
            declarators=[tree.Declarator(variable=counter, value=Literal() as first)]
        ) if isinstance(counter.type, Scalar) and counter.type is not BOOL:
            pass
        case _:
            return "declare one counter, which starts at a constant", (loop.start or loop).origin
    match loop.condition:
        case tree.Operation(op=test, args=[tree.Name(variable=tested), Literal() as limit]) if (
            tested is counter and test.name in _COMPARISONS
        ):
            pass
        case _:
            return f"compare `{counter.name}` with a constant", (loop.condition or loop).origin
    step = _step(loop.step, counter)
    if step is None:
        return f"step `{counter.name}` with `++`, `--`, `+=` or `-=` and a constant", (
            loop.step or loop
        ).origin
    if _trips(build.number(first), test.name, build.number(limit), step) >= MOST_TRIPS:
        return f"be sure to end in fewer than {MOST_TRIPS:,} rounds", loop.condition.origin
    return counter


def _step(step: Expression | None, counter: Variable) -> float | None:
    match step:
        case tree.Increment(target=tree.Name(variable=stepped), op=op):
            size = 1.0
        case tree.Assign(target=tree.Name(variable=stepped), value=Literal() as by, op=Op() as op):
            size = build.number(by)
        case _:
            return None
    return {"add": size, "sub": -size}.get(op.name) if stepped is counter else None


def _trips(start: float, test: str, limit: float, step: float) -> float:
    """How often the body runs, which may be infinite. One that steps the wrong way counts so."""
    if test == "eq":
        return 0 if start != limit else 1 if step else math.inf
    steps = (limit - start) / step if step else math.inf
    if test == "ne":
        misses = not math.isfinite(steps) or steps < 0 or abs(steps - round(steps)) > 1e-4
        return 0 if start == limit else math.inf if misses else steps
    is_rising = test in ("lt", "le")
    if start != limit and (start < limit) != is_rising:
        return 0
    if not math.isfinite(steps) or (step > 0) != is_rising:
        return math.inf
    return math.floor(steps) + 1 if test in ("le", "ge") else math.ceil(steps)
