"""Each rewrite, seen as the ops that one line of IR comes to."""

import pytest

from shaderlab.raster.listing import RasterListing
from shaderlab.raster.lowering import lower
from tests.support.ir_text import module_of

_GLOBALS = "global a: float\nglobal b: float\nglobal c: float\nglobal d: float\nglobal k: int\n"


def ops(body, peepholes=True):
    program = lower(module_of(body.replace("; ", "\n"), _GLOBALS), "color", peepholes)
    lines = [line.text for line in RasterListing(program).lines() if line.op is not None]
    return [" ".join(line.split()) for line in lines[1:-1]]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%a = load a; store b = %a", ["copy_slot_unmasked b = a"]),
        ("%a = load a; store a = %a", []),
        ("%u = load u; store a = %u", ["copy_uniform a = u"]),
        ("store a = 0.0; store b = 0.0", ["splat_2_constants a, b = 0"]),
        (
            "%a = load a; store c = %a; %b = load b; store d = %b",
            ["copy_2_slots_unmasked c, d = a, b"],
        ),
        (
            "%a = load a; store b = %a; %b = load b; store c = %b",
            ["copy_slot_unmasked b = a", "copy_slot_unmasked c = b"],
        ),
        ("%k = load k; %m = sub %k, 1; store k = %m", ["add_imm_int k += 0xFFFFFFFF"]),
        ("%a = load a; %m = mul 2.0, %a; store a = %m", ["mul_imm_float a *= 0x40000000 (2.0)"]),
        ("%a = load a; %m = sub %a, 0.0; store a = %m", ["add_imm_float a += 0x80000000 (-0.0)"]),
        (
            "%a = load a; %s = sin %a; store b = %s; %b = load b; %t = cos %b; store c = %t",
            [
                "copy_slot_unmasked $0 = a",
                "sin_float $0 = sin($0)",
                "copy_slot_unmasked b = $0",
                "cos_float $0 = cos($0)",
                "copy_slot_unmasked c = $0",
            ],
        ),
        (
            "%v = load v; %w = shuffle %v [1, 2]; %s = length %w; store a = %s",
            [
                "copy_2_inputs $0..1 = v(1..2)",
                "length_2_floats $0 = length($0..1)",
                "copy_slot_unmasked a = $0",
            ],
        ),
    ],
)
def test_rewrite(body, expected):
    assert ops(body) == expected


def test_a_vector_is_not_built_in_place_from_its_own_parts():
    body = "%x = load color[0]; %y = load color[1]; %c: vec4 = construct %y, %x, %y, %x"
    assert ops(f"{body}; store color = %c; store a = 1.0")[-2] == (
        "copy_4_slots_unmasked color = $0..3"
    )


def test_statements_are_not_merged():
    assert len(ops("statement; store a = 0.0; statement; store b = 0.0")) == 2


def test_without_peepholes_everything_goes_by_the_stack():
    assert ops("%k = load k; %m = add %k, 1; store k = %m", peepholes=False) == [
        "copy_slot_unmasked $0 = k",
        "copy_constant $1 = 0x00000001 (1.401298e-45)",
        "add_int $0 += $1",
        "copy_slot_unmasked k = $0",
    ]
