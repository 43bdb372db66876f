from pathlib import Path

import numpy as np
import pytest

from shaderlab.ir.nodes import Alpha, Builtin
from tests.support.checking import mistakes, only_mistake, picture, pixel, program, verdict_table
from tests.support.tools import needs_skia

HEADS = ("", "#version 300\n")
VERDICTS = verdict_table(Path(__file__).with_name("sksl_verdicts.txt"))


def effect(body="", top=""):
    return f"{top}\nhalf4 main(float2 p) {{ {body} return half4(1); }}"


def disagreements(head, accepts):
    return [
        code
        for marks, where, code in VERDICTS
        if accepts(head + effect(**{where: code})) != (marks[HEADS.index(head)] == "+")
    ]


@pytest.mark.parametrize("head", HEADS)
def test_verdicts(head):
    assert disagreements(head, lambda source: not mistakes(source, "sksl")) == []


def skia_accepts(source):
    import skia

    try:
        return bool(skia.RuntimeEffect.MakeForShader(source))
    except RuntimeError:
        return False


@needs_skia
@pytest.mark.parametrize("head", HEADS)
def test_skia_agrees_with_the_table(head):
    assert disagreements(head, skia_accepts) == []


def nested_structs(depth):
    inner = ["float", *(f"S{n}" for n in range(depth))]
    return effect(top=" ".join(f"struct S{n} {{ {inner[n]} x; }};" for n in range(depth)))


@needs_skia
@pytest.mark.parametrize(
    ("make", "most"),
    [
        (lambda n: effect("p.x = " + " + ".join(["p.y"] * n) + ";"), 46),
        (lambda n: effect("p = " + "sin(" * n + "p" + ")" * n + ";"), 23),
        (lambda n: effect("if (p.x > 0) {" * n + "p++;" + "}" * n), 15),
        (nested_structs, 8),
    ],
)
def test_depth_is_limited_as_in_skia(make, most):
    assert [skia_accepts(make(n)) for n in (most, most + 2)] == [True, False]
    assert [not mistakes(make(n), "sksl") for n in (most, most + 2)] == [True, False]


PICTURES = {
    "position": "return half4(p / 8, 0, 1);",
    "swizzles": "float4 b = p.xyxy / 8; return (b.R.x0x1 + b.TL.0yx0) / 2 + half4(0, 0, 0, 0.5);",
    "literals": "float t = 1 / 3, x = p.x > 3 ? 1 : 0; return half4(t, x, max(1, 2) / 4, 1);",
    "saturate": "return saturate(half4(p - 2, 0.5, 7));",
    "unpremul": "return half4(unpremul(half4(p / 16, 0, 0.5)).rgb, 1);",
    "a float that steps past its limit": """
        half n = 0; for (float x = 0; x != 1; x += 0.125) n += 0.1; return n.xxx1;""",
    "matrices": """
        half2x2 m = inverse(half2x2(2, 1, 0, 4)); m *= 0.5;
        return half4(abs(m * p) / 2, m[0][0], 1);""",
}


def skia_picture(source):
    import skia

    surface = skia.Surface(6, 4)
    shader = skia.RuntimeEffect.MakeForShader(source).makeShader(None)
    surface.getCanvas().drawPaint(skia.Paint(Shader=shader, BlendMode=skia.BlendMode.kSrc))
    drawn = surface.toarray(colorType=skia.kRGBA_8888_ColorType, alphaType=skia.kPremul_AlphaType)
    return drawn / 255


@needs_skia
@pytest.mark.parametrize("name", PICTURES)
def test_pictures_match_skia(name):
    source = f"half4 main(float2 p) {{ {PICTURES[name]} }}"
    drawn = picture(source, size=(6, 4)).clip(0, 1)
    np.testing.assert_allclose(drawn, skia_picture(source), atol=0.01)


@needs_skia
@pytest.mark.parametrize(
    ("first", "second", "arguments"),
    [
        ("half", "int", "1"),
        ("int", "float", "1"),
        ("half", "float", "2 + 2"),
        ("float", "half", "1"),
        ("float", "half", "1.0"),
        ("half", "float", "-0.5"),
        ("half", "float", "p.x"),
        ("float", "half", "sin(1.0)"),
        ("half", "float", "sin(1)"),
        ("float", "half", "max(1, 2.0)"),
        ("half, half, half, half", "float, float, float, float", "h, h, h, p.x"),
        ("float, float", "half, half", "h, 1"),
    ],
)
def test_a_call_takes_the_overload_that_skia_takes(first, second, arguments):
    source = f"""
        half f({first}) {{ return 0; }}
        half f({second}) {{ return 1; }}
        half4 main(float2 p) {{ half h = half(p.x); return f({arguments}).xxx1; }}"""
    assert pixel(source) == skia_picture(source)[0, 0].tolist()


def test_a_number_is_shifted_by_each_component():
    body = "uint4 bits = 1 << uint4(p.x, 1, 4, 31); return half4(bits);"
    assert pixel("#version 300\n" + effect(body)) == [1, 2, 16, 2**31]


def test_a_result_that_is_not_finite_is_no_constant():
    assert "infinite or NaN" in str(only_mistake(effect("const float x = 1 + log(0.0);")))
    assert pixel(effect("return half4(log(0.0));")) == [-np.inf] * 4


def test_a_float_counter_tested_for_inequality_still_ends():
    body = "half n = 0; for (float x = 0; x != 1; x += 0.1) n++; return n.xxxx;"
    assert pixel(effect(body)) == [10] * 4


def test_the_srgb_curves_undo_each_other():
    body = "half3 c = toLinearSrgb(half3(0.02, 0.5, -1)); return half4(c, fromLinearSrgb(c).y);"
    assert pixel(effect(body)) == pytest.approx([0.02 / 12.92, 0.21404, -1, 0.5], abs=1e-4)


@pytest.mark.parametrize(
    ("source", "inputs"),
    [
        (effect(), [Builtin.FRAG_COORD]),
        ("half4 main(half4 color) { return color; }", [Builtin.SRC_COLOR]),
        ("vec4 main(vec4 a, vec4 b) { return a * b; }", [Builtin.SRC_COLOR, Builtin.DST_COLOR]),
    ],
)
def test_the_parameters_of_main_say_what_kind_of_effect_it_is(source, inputs):
    checked = program(source, "sksl")
    assert [one.variable.builtin for one in checked.globals if one.variable.builtin] == inputs
    assert checked.conventions.y_down
    assert checked.conventions.alpha is Alpha.PREMULTIPLIED


def test_a_child_is_read_in_pixels():
    source = "uniform shader image; half4 main(float2 p) { return image.eval(p).bgra; }"
    image = np.array([[[1, 0, 0, 1]], [[0, 1, 0, 1]]], np.float32)
    drawn = picture(source, size=(1, 2), textures={"image": image})
    assert drawn[:, 0].tolist() == [[0, 0, 1, 1], [0, 1, 0, 1]]


def test_colours_and_halves_are_marked():
    top = "layout(color) uniform mediump vec4 tint; uniform float gain;"
    tint, gain = (one.variable for one in program(effect(top=top)).globals[:2])
    assert (tint.is_color, tint.relaxed, gain.is_color, gain.relaxed) == (True, True, False, False)


def test_a_fragment_program_has_none_of_the_limits():
    source = """
        uniform bool dark; in float2 uv;
        void main() {
            int n = 0;
            while (n < 7) n += 4;
            if (dark) discard;
            sk_FragColor = half4(n % 5, sk_FragCoord.x, sk_Clockwise, bitCount(7));
        }"""
    assert pixel(source, "sksl") == [3, 0.5, 1, 3]


@pytest.mark.parametrize(
    "body",
    [
        "while (p.x > 0) p.x--;",
        "int n = 5 % 2;",
        "uint n;",
        "p = round(p);",
        "p[int(p.x)] = 1;",
        "for (int i = 0; i < int(p.x); i++) {}",
        "for (int i = 0; i < 4; i++) i++;",
    ],
)
def test_a_limit_comes_with_the_way_out(body):
    assert "#version 300" in only_mistake(effect(body)).hint
    assert not mistakes("#version 300\n" + effect(body), "sksl")


@pytest.mark.parametrize(
    "head", ["half4 main()", "half4 main(half2 p)", "half4 main(inout float2 p)"]
)
def test_a_wrong_main_shows_the_right_ones(head):
    assert "colour filter" in only_mistake(f"{head} {{ return half4(1); }}", "sksl").hint
