import numpy as np
import pytest

import shaderlab
from shaderlab import RenderError

LIBRARY = """#version 450
uniform float radius = 1.0;
uniform float time;
uniform vec2 resolution;
uniform sampler2D picture;
float doubled = radius * 2.0;
struct Hit { vec3 at; bool found; };
float sdf(vec3 p) { return length(p) - radius; }
vec4 globals() { return vec4(doubled, time, resolution); }
float pick(float x) { return 1.0; }
float pick(vec2 x) { return 2.0; }
float pick(int x) { return 3.0; }
int split(float x, out float part, inout uint count) { part = fract(x); count++; return int(x); }
mat2x3 outer(vec3 a, vec2 b) { return outerProduct(a, b); }
vec3 apply(mat2x3 m, vec2 v) { return m * v; }
Hit moved(Hit hit) { return Hit(hit.at + 1.0, !hit.found); }
int same(int x) { return x; }
vec4 look(vec2 uv) { return texture(picture, uv); }
float spin(float x) { while (x == 0.0) {} return x; }
"""


@pytest.fixture(scope="module")
def shader():
    return shaderlab.compile(LIBRARY, library=True)


@pytest.mark.parametrize("engine", ["numpy", "jit"])
def test_a_function_on_many_points(shader, engine):
    points = np.random.default_rng(0).normal(size=(50, 30, 3))
    found = shader.function("sdf")(points, uniforms={"radius": 0.5}, engine=engine)
    np.testing.assert_allclose(found, np.linalg.norm(points, axis=-1) - 0.5, atol=1e-6)


def test_one_point_and_none(shader):
    assert shader.function("sdf")((3, 4, 0)) == 4
    assert shader.function("sdf")(np.zeros((0, 3))).shape == (0,)


def test_globals_uniforms_and_textures_are_there(shader):
    assert shader.function("globals")(time=7, size=(8, 9)).tolist() == [2, 7, 8, 9]
    assert shader.function("look")((0.5, 0.5), textures={"picture": [[0.25]]})[0] == 0.25


def test_arguments_broadcast_and_matrices_are_indexed_by_row(shader):
    a, b = np.arange(12.0).reshape(4, 1, 3), np.arange(10.0).reshape(5, 2)
    matrices = shader.function("outer")(a, b)
    np.testing.assert_array_equal(matrices, a[..., np.newaxis] * b[:, np.newaxis])
    np.testing.assert_array_equal(shader.function("apply")(matrices, (1, 2)), matrices @ (1, 2))


def test_out_parameters_follow_the_result(shader):
    whole, part, count = shader.function("split")([1.25, -2.5], 6)
    assert (whole.tolist(), part.tolist(), count.tolist()) == ([1, -2], [0.25, 0.5], [7, 7])
    assert (whole.dtype, count.dtype) == (np.int32, np.uint32)


@pytest.mark.parametrize("engine", ["numpy", "jit"])
def test_integers_keep_every_bit(shader, engine):
    numbers = [-1, 0x7F800001, -(2**31), 1]
    assert shader.function("same")(numbers, engine=engine).tolist() == numbers


def test_a_struct_is_a_dict(shader):
    hit = shader.function("moved")({"at": np.zeros((2, 3)), "found": [True, False]})
    assert (hit["at"].tolist(), hit["found"].tolist()) == ([[1] * 3] * 2, [False, True])


def test_overloads_by_shape_by_kind_and_by_name(shader):
    pick = shader.function("pick")
    assert (pick(0.0), pick([0.0, 0.0]), pick(0)) == (1, 2, 3)
    assert shader.function("pick(float)")([0, 0]).tolist() == [1, 1]


def test_an_hlsl_function_that_main_never_calls():
    source = "float2 row(float2x2 m) { return m[0]; } float4 main() : SV_Target { return 0; }"
    assert shaderlab.compile(source).function("row")([[1, 2], [3, 4]]).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.function("sdg"), "did you mean `sdf`"),
        (lambda s: s.function("sdf")(), "takes p, but got 0"),
        (lambda s: s.function("sdf")(np.zeros((3, 2))), r"shape \(\.\.\., 3\)"),
        (lambda s: s.function("split")([1, 2], [1, 2, 3]), "do not broadcast"),
        (lambda s: s.function("spin")(0.0, timeout=0.05), "loop"),
    ],
)
def test_bad_calls_name_their_cause(shader, call, message):
    with pytest.raises(RenderError, match=message):
        call(shader)
