"""The printed listing, and that it reads back to the same picture."""

import numpy as np
import pytest

import shaderlab
from shaderlab.ops import OPS
from shaderlab.raster import program as raster
from shaderlab.raster.forms import NAME_WIDTH, form_of
from shaderlab.raster.listing import RasterListing
from shaderlab.raster.names import literal
from shaderlab.raster.program import Program, Slots, Space
from shaderlab.raster.reader import read_listing
from shaderlab.source import SourceFile

LOOP = """\
uniform half4 tint;
half4 main(float2 p) {
    half4 c = tint;
    for (int i = 0; i < 2; i++) c.zx = c.xy * p;
    return c;
}
"""
BUSY = """\
#version 450
struct Light { vec3 place; float power[2]; };
uniform Light lights[2];
uniform int pick = 1;
uniform mat3 turn;
uniform sampler2D tex;
in vec2 uv;
out vec4 color;
float v0, i0;
vec2 twice(vec2 v1) { if (v1.x > .5) return v1; return 2. * v1; }
void main() {
    int k = int(gl_FragCoord.x);
    Light own[2] = lights;
    float table[20];
    table[k] = uv.y;
    own[k].place.zx = twice(uv);
    v0 = table[2] + own[pick].power[k] + float[](1., 2., 4.)[k] + lights[k].place[k] + uv[k];
    i0 = float(textureSize(tex, 0).x + textureQueryLevels(tex));
    color = vec4(own[1].place * turn, v0 + i0) + texture(tex, uv) + dFdx(uv.x * uv.x);
    if (k == 3) discard;
}
"""


def test_current_form():
    assert shaderlab.compile(LOOP, optimize=False).raster.text() == (
        "14 instructions\n"
        "\n"
        "store_src_rg                   p = src.rg\n"
        "init_lane_masks                CondMask = LoopMask = RetMask = true\n"
        "copy_4_uniforms                c = tint\n"
        "copy_constant                  i = 0\n"
        "label                          label 0x00000004\n"
        "label                          label 0x00000003\n"
        "copy_2_slots_unmasked          $0..1 = c(0..1)\n"
        "copy_2_slots_unmasked          $2..3 = p\n"
        "mul_2_floats                   $0..1 *= $2..3\n"
        "swizzle_copy_2_slots_masked    (c(0..2)).zx = Mask($0..1)\n"
        "add_imm_int                    i += 0x00000001\n"
        "copy_slot_unmasked             $0 = i\n"
        "cmplt_imm_int                  $0 = lessThan($0, 0x00000002)\n"
        "stack_rewind\n"
        "branch_if_no_active_lanes_eq   branch -9 (label 3 at #6) if no lanes of $0 == 0\n"
        "load_src                       src.rgba = c\n"
    )


def test_numbered_form():
    lines = shaderlab.compile(LOOP, optimize=False).raster.text(numbered=True).splitlines()
    assert lines[0] == "    1. store_src_rg                   p = src.rg"
    assert lines[3] == "    4. zero_slot_unmasked             i = 0"
    assert lines[14].endswith("if no lanes of $0 == 0x00000000 (0.0)")


def test_each_op_line_has_its_position_origin_and_explanation():
    listing = shaderlab.compile(BUSY, optimize=False).raster
    lines = [line for line in listing.lines() if line.op is not None]
    assert [line.op for line in lines] == list(range(len(listing.program.instructions)))
    assert [line.origin for line in lines] == [op.origin for op in listing.program.instructions]
    assert all(line.explanation.endswith(".") for line in listing.lines() if line.text)


@pytest.mark.parametrize(
    ("bits", "text"),
    [
        (0, "0"),
        (0xFFFFFFFF, "0xFFFFFFFF"),
        (0x7F800000, "0x7F800000"),
        (0xC0A00000, "0xC0A00000 (-5.0)"),
        (0x3F800001, "0x3F800001 (1.00000012)"),
    ],
)
def test_literals(bits, text):
    assert literal(bits) == text


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("optimize", [False, True])
def test_a_listing_draws_what_its_shader_draws(optimize, numbered):
    shader = shaderlab.compile(BUSY, optimize=optimize)
    text = shader.raster.text(numbered=numbered)
    again = shaderlab.compile(text, "raster")
    given = {
        "uniforms": {"lights[1].power": [3, 5], "lights[1].place": [7, 8, 9], "turn": range(9)},
        "textures": {"tex": np.random.default_rng(0).random((4, 4, 4), np.float32)},
        "engine": "numpy",
    }
    expected = np.asarray(shader.render(5, 3, **given))
    assert len(np.unique(expected)) > 20
    assert np.asarray(again.render(5, 3, **given)).tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    "source",
    [
        "uniform shader s; half4 main(float2 p) { return s.eval(p).bgra; }",
        "uniform colorFilter f; half4 main(half4 c) { return f.eval(c.gbra); }",
        "uniform blender b; half4 main(half4 s, half4 d) { return b.eval(d, s); }",
    ],
)
def test_children_and_colours_read_back(source):
    listing = shaderlab.compile(source, optimize=False).raster
    assert listing.text().splitlines()[0].endswith(" instructions, 1 invocations")
    program = read_listing(SourceFile("again", listing.text()))
    assert RasterListing(program).text() == listing.text()
    assert [slots for _, slots in program.inputs] == [s for _, s in listing.program.inputs]


def test_every_overload_of_every_op_reads_back_under_its_own_name():
    ops = []
    for op in OPS.values():
        for types, result in op.overloads.items():
            operands = tuple(Slots(Space.TEMP, 16 * n, t.slots) for n, t in enumerate(types))
            ops.append(raster.Apply(op, types, Slots(Space.TEMP, 0, result.slots), operands))
    text = RasterListing(Program(tuple(ops), {Space.TEMP: 64})).text()
    for op, again in zip(ops, read_listing(SourceFile("all", text)).instructions, strict=True):
        assert len(form_of(op).name) <= NAME_WIDTH
        assert form_of(again) == form_of(op)
        assert (again.op, again.to, again.operands) == (op.op, op.to, op.operands)
