"""The exact operations, against Python's and NumPy's own."""

import math
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shaderlab.ops import OPS, Constant, evaluate
from shaderlab.types import FLOAT, INT, UINT, VEC2, VEC3, VEC4, Matrix

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
ints = st.integers(-(2**31), 2**31 - 1)
uints = st.integers(0, 2**32 - 1)


def run(name, *operands):
    numbers = evaluate(OPS[name], *(Constant.of(*operand) for operand in operands)).numbers
    return numbers if len(numbers) > 1 else numbers[0]


def test_every_op_explains_itself_and_fits_its_overloads():
    for op in OPS.values():
        assert op.explanation.endswith(".")
        for types, result in op.overloads.items():
            found = evaluate(op, *(Constant.of(type, 1) for type in types))
            assert (found.type, len(found.bits)) == (result, result.slots)


@quick
@given(ints, ints.filter(lambda b: b not in (0, -1)))
def test_integer_division_truncates(a, b):
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    assert run("div", (INT, a), (INT, b)) == quotient
    assert run("rem", (INT, a), (INT, b)) == a - quotient * b


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (("div", (INT, 7), (INT, 0)), -7),
        (("div", (INT, -(2**31)), (INT, -1)), -(2**31)),
        (("div", (UINT, 7), (UINT, 0)), 0),
        (("rem", (INT, 7), (INT, 0)), 7),
        (("shl", (INT, 1), (INT, 33)), 2),
        (("shr", (INT, -8), (INT, 1)), -4),
        (("toInt", (FLOAT, math.nan)), 0),
        (("toInt", (FLOAT, -1e20)), -(2**31)),
        (("toInt", (FLOAT, -1.9)), -1),
        (("toUint", (FLOAT, -5)), 0),
        (("toUint", (FLOAT, math.inf)), 2**32 - 256),
        (("max", (FLOAT, 0), (FLOAT, math.nan)), 0),
        (("min", (FLOAT, math.nan), (FLOAT, 2)), 2),
        (("mod", (FLOAT, -0.25), (FLOAT, 1)), 0.75),
        (("mod", (FLOAT, 2.5), (FLOAT, 0)), 2.5),
        (("dot", (VEC3, [1, 1e8, -1e8]), (VEC3, 1)), 1),
        (("rem", (FLOAT, -0.25), (FLOAT, 1)), -0.25),
        (("smoothstep", (FLOAT, 1), (FLOAT, 0), (FLOAT, 0.25)), 0.84375),
        (("mix", (FLOAT, 1e20), (FLOAT, 3), (FLOAT, 1)), 3),
        (("floatBitsToUint", (FLOAT, -math.nan)), 0x7FC00000),
        (("cross", (VEC3, [1, 0, 0]), (VEC3, [0, 1, 0])), (0, 0, 1)),
        (("reflect", (VEC2, [1, -1]), (VEC2, [0, 1])), (1, 1)),
        (("refract", (VEC2, [1, 0]), (VEC2, [0, 1]), (FLOAT, 2)), (0, 0)),
        (("packUnorm4x8", (VEC4, [0, 1, 2, 0.2])), 0x33FFFF00),
        (("unpackSnorm2x16", (UINT, 0x80007FFF)), (1, -1)),
    ],
)
def test_defined_results(call, expected):
    assert run(*call) == expected


@quick
@given(uints, uints, st.integers(0, 32), st.integers(0, 32))
def test_bit_functions(x, y, offset, count):
    count = min(count, 32 - offset)
    field, place = (1 << count) - 1, [(INT, offset), (INT, count)]
    assert run("bitCount", (UINT, x)) == x.bit_count()
    assert run("findMSB", (UINT, x)) == x.bit_length() - 1
    assert run("findLSB", (UINT, x)) == (x & -x).bit_length() - 1
    assert run("bitfieldReverse", (UINT, x)) == int(f"{x:032b}"[::-1], 2)
    assert run("mulHigh", (UINT, x), (UINT, y)) == x * y >> 32
    assert run("bitfieldExtract", (UINT, x), *place) == x >> offset & field
    inserted = x & ~(field << offset) | (y & field) << offset
    assert run("bitfieldInsert", (UINT, x), (UINT, y), *place) == inserted


@quick
@given(st.floats(width=32, allow_nan=False), st.floats(-70000, 70000, width=32))
def test_halves_round_as_numpy_does(a, b):
    with np.errstate(over="ignore"):
        halves = np.array([a, b], np.float16)
    (word,) = struct.unpack("I", halves.tobytes())
    assert run("packHalf2x16", (VEC2, [a, b])) == word
    assert run("unpackHalf2x16", (UINT, word)) == tuple(halves.astype(float))


@quick
@given(st.floats(width=32, allow_nan=False, allow_infinity=False, allow_subnormal=False))
def test_floats_come_apart_and_go_together(x):
    significand, exponent = math.frexp(x)
    assert (run("significand", (FLOAT, x)), run("exponent", (FLOAT, x))) == (significand, exponent)
    assert run("ldexp", (FLOAT, significand), (INT, exponent)) == x


@pytest.mark.parametrize("size", [2, 3, 4])
def test_matrices(size):
    random, square = np.random.default_rng(size), Matrix(size, size)
    a, b = random.normal(size=(size, size)) + 3 * np.eye(size), random.normal(size=(size, 3))
    left, right = (square, a.ravel("F")), (Matrix(3, size), b.ravel("F"))
    close = {"rtol": 1e-4, "atol": 1e-5}
    np.testing.assert_allclose(run("matrixTimesMatrix", left, right), (a @ b).ravel("F"), **close)
    np.testing.assert_allclose(run("inverse", left), np.linalg.inv(a).ravel("F"), **close)
    np.testing.assert_allclose(run("determinant", left), np.linalg.det(a), **close)
    np.testing.assert_allclose(run("transpose", right), b.ravel(), **close)
