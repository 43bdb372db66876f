"""Sines, exponentials and logarithms, from additions and multiplications.

Each reduces its argument to a short interval, and evaluates there a polynomial that was fitted
for the least worst-case error. A NaN goes in and comes out as a NaN.
"""

import math
from collections.abc import Sequence

from shaderlab.ops.common import limit
from shaderlab.ops.lanes import Lane, select
from shaderlab.ops.table import Undefined, op
from shaderlab.types import FLOAT, INT

_SINE = (-0.166666597, 0.00833306648, -0.000198096022, 2.60578054e-06)
_EXP2 = (1.0, 0.693151295, 0.240164444, 0.0557999127, 0.00901702885, 0.00186713052)
_LOG2 = (2.88539004, 0.961798847, 0.576714396, 0.431736261)
_ARCTAN = (-0.333284914, 0.198978737, -0.135445744, 0.0848410055, -0.0377966873, 0.00810635462)
_ARCCOS = (
    *(math.pi / 2, -0.214590088, 0.088796474, -0.0489478298),
    *(0.0271486957, -0.0113493269, 0.00235947967),
)

# The first two parts have so few bits that a whole number below a million times them is exact.
_PI_IN_PARTS = (3.0, 0.140625, math.pi - 3.140625)

# Adding this to a small whole number leaves that number in the low bits of the float.
_SHIFTER = 1.5 * 2.0**23
_SIGN = -(2**31)


def _polynomial(x: Lane, coefficients: Sequence[float]) -> Lane:
    total = x.like(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = total * x + coefficient
    return total


def _with_sign_of(x: Lane, size: Lane) -> Lane:
    return (size.bitcast(INT) ^ (x.bitcast(INT) & _SIGN)).bitcast(FLOAT)


@op("T -> T", f="GLSL.Radians")
def radians(degrees: Lane) -> Lane:
    """Converts degrees to radians."""
    return degrees * (math.pi / 180)


@op("T -> T", f="GLSL.Degrees")
def degrees(radians: Lane) -> Lane:
    """Converts radians to degrees."""
    return radians * (180 / math.pi)


def _wave(x: Lane, half_turns: Lane, parity: Lane) -> Lane:
    """The sine of `x - half_turns * pi`, negated where the whole number `parity` is odd."""
    for part in _PI_IN_PARTS:
        x = x - half_turns * part
    square = x * x
    sine = limit(x + x * square * _polynomial(square, _SINE), -1.0, 1.0)
    return (sine.bitcast(INT) ^ ((parity + _SHIFTER).bitcast(INT) << 31)).bitcast(FLOAT)


@op("T -> T", f="GLSL.Sin")
def sin(x: Lane) -> Lane:
    """The sine of an angle in radians."""
    half_turns = (x * (1 / math.pi)).round()
    return _wave(x, half_turns, half_turns)


@op("T -> T", f="GLSL.Cos")
def cos(x: Lane) -> Lane:
    """The cosine of an angle in radians."""
    half_turns = (x * (1 / math.pi)).ceil()
    return _wave(x, half_turns - 0.5, half_turns)


@op("T -> T", f="GLSL.Tan")
def tan(x: Lane) -> Lane:
    """The tangent of an angle in radians: `sin(x) / cos(x)`."""
    return sin(x) / cos(x)


def _arctan_of_fraction(t: Lane) -> Lane:
    square = t * t
    return t + t * square * _polynomial(square, _ARCTAN)


@op("T -> T", f="GLSL.Atan")
def atan(slope: Lane) -> Lane:
    """The angle that has this tangent, from -pi/2 to pi/2."""
    size = abs(slope)
    steep = size > 1.0
    angle = _arctan_of_fraction(select(steep, 1.0 / size, size))
    return _with_sign_of(slope, select(steep, math.pi / 2 - angle, angle))


@op(
    "T T -> T",
    builtin=False,
    undefined=Undefined("`atan` is given the point (0, 0)", lambda y, x: y.eq(0) & x.eq(0)),
    f="GLSL.Atan2",
)
def atan2(y: Lane, x: Lane) -> Lane:
    """The angle of the point (x, y), from -pi to pi."""
    rise, run = abs(y), abs(x)
    steep = rise > run
    longer = select(steep, rise, run)
    angle = _arctan_of_fraction(select(steep, run, rise) / select(longer.eq(0.0), 1.0, longer))
    angle = select(steep, math.pi / 2 - angle, angle)
    angle = select(x < 0.0, math.pi - angle, angle)
    return select(y < 0.0, -angle, angle)


def _beyond_one(name: str) -> Undefined:
    return Undefined(f"`{name}` is given a number outside -1 to 1", lambda x: abs(x) > 1.0)


@op("T -> T", undefined=_beyond_one("asin"), f="GLSL.Asin")
def asin(x: Lane) -> Lane:
    """The angle that has this sine, from -pi/2 to pi/2."""
    size = abs(x)
    series = size + size * size * size * (1 / 6)  # The subtraction below would cancel near zero.
    return _with_sign_of(x, select(size < 0.04, series, math.pi / 2 - acos(size)))


@op("T -> T", undefined=_beyond_one("acos"), f="GLSL.Acos")
def acos(x: Lane) -> Lane:
    """The angle that has this cosine, from 0 to pi."""
    size = abs(x)
    angle = (1.0 - size).sqrt() * _polynomial(size, _ARCCOS)
    return select(x < 0.0, math.pi - angle, angle)


@op("T -> T", f="GLSL.Exp2")
def exp2(x: Lane) -> Lane:
    """Two to this power; a result too small for a normal float is zero."""
    x = limit(x, -127.0, 128.0)
    whole = x.floor()
    power_of_two = ((whole + (_SHIFTER + 127)).bitcast(INT) << 23).bitcast(FLOAT)
    return _polynomial(x - whole, _EXP2) * power_of_two


@op("T -> T", f="GLSL.Exp")
def exp(x: Lane) -> Lane:
    """Euler's number, 2.718..., to this power."""
    return exp2(x * math.log2(math.e))


def _not_positive(name: str) -> Undefined:
    return Undefined(f"`{name}` is given zero or a negative number", lambda x: x <= 0.0)


@op("T -> T", undefined=_not_positive("log2"), f="GLSL.Log2")
def log2(x: Lane) -> Lane:
    """The power of two that gives this number."""
    bits = x.bitcast(INT)
    whole = (bits - 0x3F3504F3) >> 23  # so that what is left lies between 1/sqrt(2) and sqrt(2)
    rest = (bits - (whole << 23)).bitcast(FLOAT)
    s = (rest - 1.0) / (rest + 1.0)
    ordinary = whole.convert(FLOAT) + s * _polynomial(s * s, _LOG2)
    otherwise = select(x.eq(0.0), -math.inf, math.nan)
    return select(x > 0.0, select(x < math.inf, ordinary, x), otherwise)


@op("T -> T", undefined=_not_positive("log"), f="GLSL.Log")
def log(x: Lane) -> Lane:
    """The natural logarithm."""
    return log2(x) * math.log(2)


@op(
    "T T -> T",
    name="pow",
    undefined=Undefined(
        "`pow` is given a negative base, or zero to a power that is not positive",
        lambda x, y: (x < 0.0) | (x.eq(0.0) & (y <= 0.0)),
    ),
    f="GLSL.Pow",
)
def power(x: Lane, y: Lane) -> Lane:
    """The first value to the power of the second; a negative base mostly gives NaN.

    Powers up to 4 are products, so that 10 cubed is exactly 1000. Shaders in the wild rely on that,
    and on the negative bases that Mesa then takes: for all of those powers but 3.
    """
    square = x * x
    cube = select(x < 0.0, math.nan, square * x)
    products = {0.0: x.like(1.0), 1.0: x, 2.0: square, 3.0: cube, 4.0: square * square}
    for exponent, product in products.items():
        if x.backend.known(y.eq(exponent)):
            return product
    result = exp2(y * log2(x))
    for exponent, product in products.items():
        result = select(y.eq(exponent), product, result)
    return result


@op(
    "T -> T",
    undefined=Undefined("`sqrt` is given a negative number", lambda x: x < 0.0),
    f="GLSL.Sqrt",
)
def sqrt(x: Lane) -> Lane:
    """The square root."""
    return x.sqrt()


@op("T -> T", undefined=_not_positive("inversesqrt"), f="GLSL.InverseSqrt")
def inversesqrt(x: Lane) -> Lane:
    """One over the square root."""
    return 1.0 / x.sqrt()


def _or_nearly(x: Lane, value: Lane) -> Lane:
    """For an odd function of slope 1, whose formula cancels where it is all but `x` itself."""
    return select(abs(x) < 2.0**-8, x, value)


@op("T -> T", f="GLSL.Sinh")
def sinh(x: Lane) -> Lane:
    """The hyperbolic sine: `(exp(x) - exp(-x)) / 2`."""
    growth = exp(abs(x))
    return _or_nearly(x, _with_sign_of(x, (growth - 1.0 / growth) * 0.5))


@op("T -> T", f="GLSL.Cosh")
def cosh(x: Lane) -> Lane:
    """The hyperbolic cosine: `(exp(x) + exp(-x)) / 2`."""
    growth = exp(abs(x))
    return (growth + 1.0 / growth) * 0.5


@op("T -> T", f="GLSL.Tanh")
def tanh(x: Lane) -> Lane:
    """The hyperbolic tangent, an S-curve from -1 to 1."""
    growth = exp2(limit(x, -10.0, 10.0) * (2 * math.log2(math.e)))
    return _or_nearly(x, (growth - 1.0) / (growth + 1.0))


@op("T -> T", f="GLSL.Asinh")
def asinh(x: Lane) -> Lane:
    """The number that has this hyperbolic sine."""
    return _or_nearly(x, _with_sign_of(x, log(abs(x) + (x * x + 1.0).sqrt())))


@op(
    "T -> T",
    undefined=Undefined("`acosh` is given a number below 1", lambda x: x < 1.0),
    f="GLSL.Acosh",
)
def acosh(x: Lane) -> Lane:
    """The positive number that has this hyperbolic cosine."""
    return log(x + (x * x - 1.0).sqrt())


@op("T -> T", undefined=_beyond_one("atanh"), f="GLSL.Atanh")
def atanh(x: Lane) -> Lane:
    """The number that has this hyperbolic tangent."""
    return _or_nearly(x, 0.5 * log((1.0 + x) / (1.0 - x)))
