import pytest

from shaderlab.ir.nodes import Alpha, Storage
from shaderlab.types import Dimension, Sampler
from tests.support.checking import mistakes, only_mistake, picture, pixel, program


def toy(body, top=""):
    return f"{top}\nvoid mainImage(out vec4 color, vec2 position) {{ {body} }}"


def uniforms(source, **options):
    variables = [one.variable for one in program(source, **options).globals]
    return {x.name: x.type for x in variables if x.storage is Storage.UNIFORM}


def test_the_colour_starts_at_zero_and_is_opaque():
    source = toy("color.xy += position;")
    assert program(source).conventions.alpha is Alpha.IGNORED
    assert picture(source, size=(2, 1))[0].tolist() == [[0.5, 0.5, 0, 1], [1.5, 0.5, 0, 1]]


def test_the_position_may_be_inout():
    source = "void mainImage(inout vec4 c, inout vec2 p) { p *= 4.0; c.x = p.x; }"
    assert pixel(source) == [2, 0, 0, 1]


def test_only_the_uniforms_in_use_are_listed():
    assert set(uniforms(toy("color = iDate * iTime;"))) == {"iDate", "iTime"}


@pytest.mark.parametrize(
    ("body", "dimension"),
    [
        ("color = texture(iChannel1, position);", Dimension.FLAT),
        ("color = textureLod(iChannel1, position.xyy, 0.0);", Dimension.CUBE),
        ("color = sky(iChannel1);", Dimension.CUBE),
        ("color = texelFetch(iChannel1, ivec3(0), 0);", Dimension.VOLUME),
        ("texture(iChannel1, vec3(0)); texelFetch(iChannel1, ivec3(0), 0);", Dimension.VOLUME),
    ],
)
def test_its_uses_show_what_a_channel_is(body, dimension):
    source = toy(body, "vec4 sky(samplerCube s) { return texture(s, vec3(1)); }")
    assert uniforms(source) == {"iChannel1": Sampler(dimension)}


def test_a_channel_that_is_given_stays_what_it_is():
    source = toy("color = texture(iChannel0, vec3(0));")
    volume = {"iChannel0": Dimension.VOLUME}
    assert uniforms(source, channels=volume) == {"iChannel0": Sampler(Dimension.VOLUME)}
    assert "texture" in only_mistake(source, channels={"iChannel0": Dimension.FLAT}).message


def test_a_channel_cannot_be_read_in_two_ways():
    body = "color = texture(iChannel0, position); color += texture(iChannel0, vec3(0));"
    assert "(sampler2D, vec3)" in only_mistake(toy(body)).message


def test_it_is_as_strict_as_webgl():
    assert "1.0" in only_mistake(toy("float x = 1;")).hint
    assert "compile time" in only_mistake(toy("", "float t = iTime;")).message
    assert "redefine" in only_mistake(toy("", "float round(float x) { return x; }")).message


def test_old_texture_names_work_and_give_way():
    assert not mistakes(toy("color = texture2D(iChannel0, position);"))
    own = "vec4 texture2D(sampler2D s, vec2 p) { return vec4(0.25); }"
    assert pixel(toy("color = texture2D(iChannel0, position);", own)) == [0.25, 0.25, 0.25, 1]


def test_a_missing_or_wrong_entry_point_shows_the_right_one():
    sound = only_mistake("vec2 mainSound(int n, float t) { return vec2(0); }", "shadertoy")
    assert "mainImage(out vec4" in sound.hint
    assert "sound" in sound.notes[0].message
    assert "mainImage(out vec4" in only_mistake("void mainImage(vec4 c, vec2 p) {}").hint
