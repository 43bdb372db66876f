"""The built-ins that take integers and floats apart bit by bit, and pack vectors into words."""

import math
from collections.abc import Sequence

from shaderlab.ops.lanes import Lane, select
from shaderlab.ops.operators import float_bits_to_uint
from shaderlab.ops.table import Reach, op
from shaderlab.types import FLOAT, INT, UINT


@op("T T -> T", builtin=False, commutative=True, iu="")
def mul_high(a: Lane, b: Lane) -> Lane:
    """The upper 32 bits of a 64-bit product."""
    return a.mul_high(b)


def _low_bits(count: Lane) -> Lane:
    return select(count > 31, -1, (1 << (count & 31)) - 1)


@op("T int int -> T", i="BitFieldSExtract", u="BitFieldUExtract")
def bitfield_extract(x: Lane, offset: Lane, count: Lane) -> Lane:
    """Takes a run of bits out of a value; an int keeps the sign of the run."""
    above, beside = (((32 - n) & 31).bitcast(x.scalar) for n in (offset + count, count))
    return select(count.eq(0), 0, (x << above) >> beside)


@op("T T int int -> T", iu="BitFieldInsert")
def bitfield_insert(base: Lane, x: Lane, offset: Lane, count: Lane) -> Lane:
    """Replaces a run of bits in the first value by the low bits of the second."""
    offset = (offset & 31).bitcast(x.scalar)
    run = _low_bits(count).bitcast(x.scalar) << offset
    return (base & ~run) | ((x << offset) & run)


_HALVES = {1: 0x55555555, 2: 0x33333333, 4: 0x0F0F0F0F, 8: 0x00FF00FF, 16: 0x0000FFFF}


@op("T -> T", iu="BitReverse")
def bitfield_reverse(x: Lane) -> Lane:
    """Puts the bits in the opposite order."""
    bits = x.bitcast(UINT)
    for width, lower in _HALVES.items():
        bits = ((bits >> width) & lower) | ((bits & lower) << width)
    return bits.bitcast(x.scalar)


@op("T -> I", iu="BitCount")
def bit_count(x: Lane) -> Lane:
    """How many bits are set."""
    bits = x.bitcast(UINT)
    for width, lower in _HALVES.items():
        bits = ((bits >> width) & lower) + (bits & lower)
    return bits.bitcast(INT)


@op("T -> I", name="findLSB", iu="GLSL.FindILsb")
def find_lowest(x: Lane) -> Lane:
    """The position of the lowest set bit, or -1 if there is none."""
    return select(x.eq(0), -1, bit_count(~x & (x - 1)))


@op("T -> I", name="findMSB", i="GLSL.FindSMsb", u="GLSL.FindUMsb")
def find_highest(x: Lane) -> Lane:
    """The position of the highest bit that differs from the sign, or -1 if there is none."""
    bits = x ^ (x >> 31) if x.scalar is INT else x
    for width in _HALVES:
        bits = bits | (bits >> width)
    return bit_count(bits) - 1


def _is_ordinary(x: Lane) -> Lane:
    return (abs(x) >= 2.0**-126) & (abs(x) < math.inf)


@op("T -> T", builtin=False, f="")
def significand(x: Lane) -> Lane:
    """What is left of a float, from 0.5 up to 1, when a power of two is taken out."""
    return select(_is_ordinary(x), ((x.bitcast(UINT) & 0x807FFFFF) | 0x3F000000).bitcast(FLOAT), x)


@op("T -> I", builtin=False, f="")
def exponent(x: Lane) -> Lane:
    """The power of two that is taken out of a float to leave its significand."""
    return select(_is_ordinary(x), (abs(x).bitcast(INT) >> 23) - 126, 0)


@op("T I -> T", f="GLSL.Ldexp")
def ldexp(x: Lane, power: Lane) -> Lane:
    """Multiplies a float by a power of two."""
    power = power.max(-252).min(254)
    first, second = (((n + 127) << 23).bitcast(FLOAT) for n in (power >> 1, power - (power >> 1)))
    return x * first * second


def _join(fields: Sequence[Lane]) -> Lane:
    width = 32 // len(fields)
    word = fields[0].like(0)
    for n, field in enumerate(fields):
        word = word | (field & (1 << width) - 1) << width * n
    return word.bitcast(UINT)


def _split(word: Lane, count: int) -> list[Lane]:
    width = 32 // count
    return [(word << 32 - width * (n + 1)) >> 32 - width for n in range(count)]


def _define_packing(kind: str, count: int) -> None:
    width, signed = 32 // count, kind == "Snorm"
    low, scale = (-1.0, 2.0 ** (width - 1) - 1) if signed else (0.0, 2.0**width - 1)

    def pack(v: Sequence[Lane]) -> Lane:
        """Rounds each component to a fixed-point number, and packs them all into one uint."""
        return _join([(x.max(low).min(1.0) * scale).round().convert(INT) for x in v])

    def unpack(word: Sequence[Lane]) -> list[Lane]:
        """Reads a uint as several fixed-point numbers."""
        fields = _split(word[0].bitcast(INT if signed else UINT), count)
        return [(field.bitcast(INT).convert(FLOAT) / scale).max(low) for field in fields]

    name = f"{kind}{count}x{width}"
    op(f"vec{count} -> uint", name=f"pack{name}", reach=Reach.VALUE, f=f"GLSL.Pack{name}")(pack)
    op(f"uint -> vec{count}", name=f"unpack{name}", reach=Reach.VALUE, u=f"GLSL.Unpack{name}")(
        unpack
    )


for _kind in ("Unorm", "Snorm"):
    for _count in (2, 4):
        _define_packing(_kind, _count)


def _to_half(x: Lane) -> Lane:
    size = abs(x)
    bits = size.bitcast(UINT)
    normal = (bits - (112 << 23) + 0xFFF + ((bits >> 13) & 1)) >> 13  # rounds to even
    tiny = (size.min(1.0) * 2.0**24).round().convert(UINT)
    half = select(size < 2.0**-14, tiny, select(size < 65520.0, normal, 0x7C00))
    return select(x.eq(x), half, 0x7E00) | ((float_bits_to_uint(x) >> 16) & 0x8000)


def _from_half(half: Lane) -> Lane:
    size = half & 0x7FFF
    normal = (size << 13) + select(size < 0x7C00, size.like(112 << 23), 224 << 23)
    tiny = (size.convert(FLOAT) * 2.0**-24).bitcast(UINT)
    return (select(size < 0x400, tiny, normal) | ((half & 0x8000) << 16)).bitcast(FLOAT)


@op("vec2 -> uint", name="packHalf2x16", reach=Reach.VALUE, f="GLSL.PackHalf2x16")
def pack_halves(v: Sequence[Lane]) -> Lane:
    """Rounds two floats to 16 bits each, and packs them into one uint."""
    return _join([_to_half(x) for x in v])


@op("uint -> vec2", name="unpackHalf2x16", reach=Reach.VALUE, u="GLSL.UnpackHalf2x16")
def unpack_halves(word: Sequence[Lane]) -> list[Lane]:
    """Reads a uint as two 16-bit floats."""
    return [_from_half(half) for half in _split(word[0], 2)]
