"""SkSL effects that call images and one another, against Skia."""

import numpy as np
import pytest

import shaderlab
from shaderlab import RenderError, Texture
from tests.support.tools import needs_skia

WARP = "uniform shader child; half4 main(float2 p) { return child.eval(p.yx * 1.7 - 3.2); }"
RINGS = """
uniform float gain;
float calls = 0;
half4 main(float2 p) {
    calls += 1;
    if (p.x < 0) return half4(0, 0.5, 0, 0.5);
    return half4(half3(fract(length(p) * gain)) * half(calls), 1);
}"""
INVERT = "half4 main(half4 color) { return half4(color.a - color.rgb, color.a); }"
AVERAGE = "half4 main(half4 src, half4 dst) { return (src + dst) / 2; }"
MIXER = """
uniform colorFilter tone; uniform blender both;
half4 main(float2 p) { return both.eval(tone.eval(half4(0.1, 0.2, 0.3, 0.5)), half4(0, 0, 1, 1)); }
"""


def skia_effect(source, **values):
    import skia

    builder = skia.RuntimeShaderBuilder(skia.RuntimeEffect.MakeForShader(source))
    for name, value in values.items():
        (builder.setUniform if isinstance(value, float) else builder.setChild)(name, value)
    return builder.makeShader()


def skia_picture(effect):
    import skia

    pixels = np.zeros((8, 12, 4), np.float32)
    kinds = {"colorType": skia.kRGBA_F32_ColorType, "alphaType": skia.kPremul_AlphaType}
    skia.Canvas(pixels, **kinds).drawPaint(skia.Paint(Shader=effect, BlendMode=skia.BlendMode.kSrc))
    return pixels


@needs_skia
@pytest.mark.parametrize("filter", ["nearest", "linear"])
@pytest.mark.parametrize("wrap", ["clamp", "repeat", "mirror"])
def test_an_image_as_a_child(wrap, filter):
    import skia

    pixels = np.random.default_rng(3).integers(0, 256, (5, 7, 4), np.uint8)
    pixels[..., 3] = 128
    image = skia.Image.fromarray(pixels, skia.kRGBA_8888_ColorType, skia.kUnpremul_AlphaType)
    tiling = getattr(skia.TileMode, f"k{wrap.title()}")
    sampling = skia.SamplingOptions(getattr(skia.FilterMode, f"k{filter.title()}"))
    expected = skia_picture(skia_effect(WARP, child=image.makeShader(tiling, tiling, sampling)))
    texture = Texture(pixels, filter=filter, wrap=wrap)
    found = shaderlab.compile(WARP).render(12, 8, textures={"child": texture})
    np.testing.assert_allclose(found, expected, atol=0.004)


@needs_skia
@pytest.mark.parametrize("optimize", [True, False])
def test_an_effect_as_a_child_runs_at_the_coordinates_asked_for(optimize):
    inner = skia_effect(WARP, child=skia_effect(RINGS, gain=0.3))
    middle = shaderlab.compile(WARP).set(child=shaderlab.compile(RINGS).set(gain=0.3))
    found = shaderlab.compile(WARP, optimize=optimize).render(12, 8, textures={"child": middle})
    np.testing.assert_allclose(found, skia_picture(skia_effect(WARP, child=inner)), atol=1e-4)


@needs_skia
@pytest.mark.parametrize("source", [WARP, MIXER])
def test_children_that_are_not_given(source):
    found = shaderlab.compile(source).render(12, 8)
    np.testing.assert_allclose(found, skia_picture(skia_effect(source)), atol=1e-6)


def test_each_call_and_each_child_has_state_of_its_own():
    rings = shaderlab.compile(RINGS).set(gain=0.125)
    parent = shaderlab.compile(
        "uniform shader a, b; half4 main(float2 p) {"
        "return half4(a.eval(float2(1, 0)).r, a.eval(float2(2, 0)).r, b.eval(float2(1, 0)).r, 1); }"
    ).set(a=rings, b=rings)
    found = parent.render(1, 1, uniforms={"b.gain": 0.5}).pixel(0, 0)
    assert found.tolist() == [0.125, 0.25, 0.5, 1]


def test_a_child_s_time_is_filled_in():
    clock = shaderlab.compile("uniform float iTime; half4 main(float2 p) { return half4(iTime); }")
    parent = shaderlab.compile(WARP).set(child=clock)
    assert parent.uses_time
    assert parent.trace(2, 2, time=0.5).image.pixel(0, 0)[0] == 0.5


def test_colour_filters_and_blenders_as_children():
    children = {"tone": shaderlab.compile(INVERT), "both": shaderlab.compile(AVERAGE)}
    found = shaderlab.compile(MIXER).render(1, 1, textures=children).pixel(0, 0)
    np.testing.assert_allclose(found, [0.2, 0.15, 0.6, 0.75], atol=1e-6)


def test_a_colour_filter_is_drawn_over_its_input():
    found = shaderlab.compile(INVERT).render(8, 8, inputs={"color": "checker"})
    assert found[0, :2].tolist() == [[0, 0, 0, 1], [1, 1, 1, 1]]


def test_a_child_of_the_wrong_kind_is_refused():
    with pytest.raises(RenderError, match="`tone` is a `colorFilter`"):
        shaderlab.compile(MIXER).set(tone=shaderlab.compile(RINGS))
    with pytest.raises(RenderError, match="SkSL shader of that kind"):
        shaderlab.compile(MIXER).render(1, 1, textures={"both": "noise"})


def test_layout_color_marks_a_uniform():
    shader = shaderlab.compile("layout(color) uniform half4 c; half4 main(float2 p) { return c; }")
    assert shader.uniforms["c"].is_color
    assert shader.render(1, 1, uniforms={"c": "blue"}).pixel(0, 0).tolist() == [0, 0, 1, 1]
