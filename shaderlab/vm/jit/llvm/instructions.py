"""Each lane primitive as LLVM instructions. None has a fast-math flag, so the bits are IEEE's."""

from functools import cache

from shaderlab.ops.lanes import TRUE, Primitive
from shaderlab.types import BOOL, FLOAT, INT, UINT, Scalar
from shaderlab.vm.jit.llvm.writer import ELEMENTS, literal, repeated, vector
from shaderlab.vm.jit.ssa.nodes import Kind, Node


def _binary(name: str) -> str:
    return f"{{r}} = {name} {{t}} {{a}}, {{b}}"


def _intrinsic(name: str, *operands: str) -> str:
    arguments = ", ".join(f"{{t}} {{{operand}}}" for operand in operands or "a")
    return f"{{r}} = call {{t}} @llvm.{name}.{{suffix}}({arguments})"


def _compare_and_pick(test: str) -> str:
    return "{r}.c = " + test + " {t} {a}, {b}\n{r} = select {i1} {r}.c, {t} {a}, {t} {b}"


def _widened(wide: str, widen: str, *steps: str) -> str:
    widening = [f"{{r}}.{x} = {widen} {{t}} {{{x}}} to {{{wide}}}" for x in "ab"]
    return "\n".join([*widening, *steps])


def _high_product(extend: str) -> str:
    return _widened(
        "i64",
        extend,
        "{r}.p = mul {i64} {r}.a, {r}.b",
        "{r}.h = lshr {i64} {r}.p, {thirty_two}",
        "{r} = trunc {i64} {r}.h to {t}",
    )


def _quotient(sign: str) -> str:
    # Processors cannot divide vectors of integers, but doubles give the same answer.
    return _widened(
        "double",
        f"{sign}itofp",
        "{r}.q = fdiv {double} {r}.a, {r}.b",
        f"{{r}} = fpto{sign}i {{double}} {{r}}.q to {{t}}",
    )


def _by_type(floats: str, ints: str = "", uints: str = "") -> dict[Scalar, str]:
    return {FLOAT: floats, INT: ints or floats, UINT: uints or ints or floats, BOOL: ints or floats}


def _binaries(*names: str) -> dict[Scalar, str]:
    return _by_type(*map(_binary, names))


_INSTRUCTIONS: dict[Primitive, dict[Scalar, str]] = {
    Primitive.ADD: _binaries("fadd", "add"),
    Primitive.SUB: _binaries("fsub", "sub"),
    Primitive.MUL: _binaries("fmul", "mul"),
    Primitive.MUL_HIGH: {INT: _high_product("sext"), UINT: _high_product("zext")},
    Primitive.DIV: _by_type(_binary("fdiv"), _quotient("s"), _quotient("u")),
    Primitive.NEG: _by_type("{r} = fneg {t} {a}", "{r} = sub {t} zeroinitializer, {a}"),
    Primitive.ABS: _by_type(_intrinsic("fabs")),
    Primitive.MIN: _by_type(*map(_compare_and_pick, ("fcmp olt", "icmp slt", "icmp ult"))),
    Primitive.MAX: _by_type(*map(_compare_and_pick, ("fcmp ogt", "icmp sgt", "icmp ugt"))),
    Primitive.SQRT: _by_type(_intrinsic("sqrt")),
    Primitive.FLOOR: _by_type(_intrinsic("floor")),
    Primitive.CEIL: _by_type(_intrinsic("ceil")),
    Primitive.TRUNC: _by_type(_intrinsic("trunc")),
    Primitive.ROUND: _by_type(_intrinsic("roundeven")),
    Primitive.LT: _binaries("fcmp olt", "icmp slt", "icmp ult"),
    Primitive.LE: _binaries("fcmp ole", "icmp sle", "icmp ule"),
    Primitive.EQ: _binaries("fcmp oeq", "icmp eq"),
    Primitive.NE: _binaries("fcmp une", "icmp ne"),
    Primitive.AND: _binaries("and"),
    Primitive.OR: _binaries("or"),
    Primitive.XOR: _binaries("xor"),
    Primitive.NOT: _by_type("{r} = xor {t} {a}, {ones}"),
    Primitive.SHL: _binaries("shl"),
    Primitive.SHR: _binaries("ashr", "ashr", "lshr"),
    Primitive.SELECT: _by_type("{r} = select {i1} {a}, {t} {b}, {t} {c}"),
}
"""By the type of the last operand, which is `{t}`. `{r}` is the result of `{a}`, `{b}`, `{c}`."""

_COMPARISONS = (Primitive.LT, Primitive.LE, Primitive.EQ, Primitive.NE)
_DIVISION_BY_CONSTANT = _binaries("fdiv", "sdiv", "udiv")

_CONVERSIONS: dict[tuple[Primitive, Scalar, Scalar], str] = {
    (Primitive.CONVERT, INT, FLOAT): "{r} = sitofp {i32} {a} to {float}",
    (Primitive.CONVERT, UINT, FLOAT): "{r} = uitofp {i32} {a} to {float}",
    (Primitive.CONVERT, FLOAT, INT): "{r} = fptosi {float} {a} to {i32}",
    (Primitive.CONVERT, FLOAT, UINT): "{r} = fptoui {float} {a} to {i32}",
    (Primitive.BITCAST, BOOL, FLOAT): (
        "{r}.w = sext {i1} {a} to {i32}\n{r} = bitcast {i32} {r}.w to {float}"
    ),
    (Primitive.BITCAST, FLOAT, BOOL): (
        "{r}.w = bitcast {float} {a} to {i32}\n{r} = icmp ne {i32} {r}.w, zeroinitializer"
    ),
}
for _integer, _other in ((INT, UINT), (UINT, INT)):
    _CONVERSIONS |= {
        (Primitive.BITCAST, _integer, _other): "{r} = bitcast {i32} {a} to {i32}",
        (Primitive.BITCAST, _integer, FLOAT): "{r} = bitcast {i32} {a} to {float}",
        (Primitive.BITCAST, FLOAT, _integer): "{r} = bitcast {float} {a} to {i32}",
        (Primitive.BITCAST, _integer, BOOL): "{r} = icmp ne {i32} {a}, zeroinitializer",
        (Primitive.BITCAST, BOOL, _integer): "{r} = sext {i1} {a} to {i32}",
    }


@cache
def form(kind: Primitive, operand: Scalar, result: Scalar, lanes: int, by_constant: bool) -> str:
    """A primitive's instructions, with only the result and the operands left to fill in."""
    table = _DIVISION_BY_CONSTANT if by_constant else _INSTRUCTIONS.get(kind)
    template = table[operand] if table else _CONVERSIONS[kind, operand, result]
    return template.format(
        **{name: f"{{{number}}}" for number, name in enumerate("rabc")},
        **{element: vector(element, lanes) for element in ("i1", "i32", "i64", "float", "double")},
        t=vector(ELEMENTS[operand], lanes),
        suffix=_suffix(lanes),
        ones=literal(operand, TRUE, lanes),
        thirty_two=repeated("i64", "32", lanes),
    )


@cache
def wide_mask_form(
    kind: Primitive, operand: Scalar, result: Scalar, lanes: int, by_constant: bool
) -> str:
    """As `form`, where a mask is a word of all ones or all zeros for each lane."""
    words, bits = vector("i32", lanes), vector("i1", lanes)
    is_test = kind in _COMPARISONS or (kind is Primitive.BITCAST and result is BOOL)
    operand = INT if operand is BOOL else operand
    if kind is Primitive.BITCAST and operand is result:
        return f"{{0}} = bitcast {words} {{1}} to {words}"
    text = form(kind, operand, result, lanes, by_constant)
    if kind is Primitive.SELECT:
        test = f"{{0}}.test = icmp slt {words} {{1}}, zeroinitializer\n"
        return test + text.replace("{1}", "{0}.test")
    if is_test:
        return text.replace("{0}", "{0}.bits") + f"\n{{0}} = sext {bits} {{0}}.bits to {words}"
    return text


def primitive_form(node: Node, lanes: int, wide_masks: bool) -> str:
    last = node.args[-1]
    by_constant = node.kind is Primitive.DIV and last.kind is Kind.CONSTANT
    make = wide_mask_form if wide_masks else form
    return make(node.kind, last.scalar, node.scalar, lanes, by_constant)


def declarations(lanes: int) -> set[str]:
    return {
        f"declare {vector('float', n)} @llvm.{name}.{_suffix(n)}({vector('float', n)})"
        for name in ("fabs", "sqrt", "floor", "ceil", "trunc", "roundeven")
        for n in (1, lanes)
    }


def _suffix(lanes: int) -> str:
    return f"v{lanes}f32" if lanes > 1 else "f32"
