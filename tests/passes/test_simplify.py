import itertools
import math

import pytest

from shaderlab.ir import nodes as ir
from shaderlab.ops import OPS, Constant, evaluate
from shaderlab.passes.identities import RULES
from shaderlab.source import NOWHERE
from shaderlab.types import BOOL, FLOAT, INT, UINT
from tests.support.ir_text import check_pass, check_unchanged

NUMBERS = {
    FLOAT: [0.0, -0.0, 1, -1, 2, 0.3, 1e-45, 2.0**-127, 2.0**127, -3e38, math.inf, math.nan],
    INT: [0, 1, -1, 2, -7, -(2**31)],
    UINT: [0, 1, 2, 7, 2**31, 2**32 - 1],
    BOOL: [False, True],
}


def operands(type):
    """Ways to write an operand: its IR value, and the nodes that it takes."""
    unknown = ir.Temp(type)
    yield unknown, {}
    yield from ((Constant.of(type, number), {}) for number in NUMBERS[type])
    for name, op in OPS.items():
        if name in ("neg", "not", "abs", "lt", "le", "gt", "ge", "eq", "ne"):
            for types, result in op.overloads.items():
                if result is type and types[0] in NUMBERS:
                    temp = ir.Temp(type)
                    yield temp, {temp: ir.Compute(tuple(map(ir.Temp, types)), (temp,), NOWHERE, op)}


def cases(name):
    for types in OPS[name].overloads:
        if all(type in NUMBERS for type in types):
            for choice in itertools.product(*map(operands, types)):
                args = [value for value, _ in choice]
                definitions = {temp: node for _, made in choice for temp, node in made.items()}
                if any(isinstance(arg, ir.Temp) for arg in args):
                    yield args, definitions
                if isinstance(args[0], ir.Temp) and types[:1] == types[1:2]:
                    yield [args[0], args[0], *args[2:]], definitions


def value_of(value, definitions, known):
    if isinstance(value, tuple):
        return evaluate(OPS[value[0]], *(value_of(arg, definitions, known) for arg in value[1:]))
    if node := definitions.get(value):
        return value_of((node.op.name, *node.args), definitions, known)
    return known.get(value, value)


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        pytest.param(name, rule, id=f"{name}-{rule.apply.__name__}")
        for name, rules in RULES.items()
        for rule in rules
    ],
)
def test_every_rule_keeps_the_bits_of_awkward_numbers(name, rule):
    fired = [
        (args, definitions, simpler)
        for args, definitions in cases(name)
        if (simpler := rule.apply(definitions, *args)) is not None
    ]
    assert fired
    for args, definitions, simpler in fired[:: len(fired) // 40 + 1]:
        leaves = [*args, *(arg for node in definitions.values() for arg in node.args)]
        unknowns = list({v for v in leaves if isinstance(v, ir.Temp) and v not in definitions})
        choices = [*itertools.product(*(NUMBERS[temp.type] for temp in unknowns))]
        for numbers in choices[:: len(choices) // 150 + 1]:
            known = {t: Constant.of(t.type, n) for t, n in zip(unknowns, numbers, strict=True)}
            old, new = (value_of(v, definitions, known) for v in ((name, *args), simpler))
            assert str(old.numbers) == str(new.numbers), (args, numbers)


def test_times_one_goes_and_says_so():
    body = "%x = load x\n%1 = mul 1.0, %x\nstore o = %1"
    assert check_pass("simplify", body, "%x: float = load x\nstore o = %x\n") == [
        "`x * 1.0` is `x`"
    ]


@pytest.mark.parametrize("line", ["add %x, 0.0", "mul %x, 0.0", "sub %x, %x", "div %x, 3.0"])
def test_what_would_change_some_bits_is_left(line):
    check_unchanged("simplify", f"%x = load x\n%1 = {line}")


def test_components_are_followed_to_where_they_came_from():
    check_pass(
        "simplify dce",
        """
        %v = load v
        %x = load x
        %1 = shuffle %v [3, 2, 1]
        %2: vec4 = construct %x, %1
        %3 = extract %2[0]
        store o = %3
        %4 = extract %v[0]
        %5 = insert %2[0] = %4
        %6 = shuffle %5 [0, 3, 2, 1]
        store color = %6
        """,
        """
        %v: vec4 = load v
        %x: float = load x
        store o = %x
        store color = %v
        """,
    )


def test_members_are_followed_through_structs():
    check_pass(
        "simplify dce",
        """
        %x = load x
        %1: float[2] = construct 1.0, %x
        %2: Pair = construct 2.0, %1
        %3 = insert %2[0] = 3.0
        %4 = extract %3[1][1]
        store o = %4
        """,
        "%x: float = load x\nstore o = %x\n",
    )
