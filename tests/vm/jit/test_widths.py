"""Each width of register gets code of its own kind, and all have to give the interpreter's bits."""

import pytest

import shaderlab
from shaderlab.vm.jit.llvm import native
from tests.support.graphs import EVERYTHING, TEXTURES, assert_same_bits
from tests.support.random_programs import UNIFORMS, random_program


@pytest.fixture(params=[128, 256, 512])
def bits(request, monkeypatch):
    monkeypatch.setenv("SHADERLAB_VECTOR_BITS", str(request.param))
    return request.param


def test_a_little_of_everything(bits):
    assert native.processor(bits).register_lanes <= bits // 32
    assert_same_bits(shaderlab.compile(EVERYTHING), 31, 14, textures=TEXTURES)


@pytest.mark.parametrize("seed", range(700, 704))
def test_random_programs(bits, seed):
    assert_same_bits(shaderlab.compile(random_program(seed)), uniforms=UNIFORMS)


def test_values_that_depend_only_on_the_column_meet_those_that_do_not(bits):
    source = """#version 450
        out vec4 colour;
        void main() {
            float across = gl_FragCoord.x, both = 0.0;
            for (int i = 0; i < 40 && across < 30.0; i++) {
                across = across * 1.3 + sin(across);
                if (gl_FragCoord.y > across) both += across;
            }
            colour = vec4(across, both, dFdx(across * across), dFdy(across * gl_FragCoord.y));
        }"""
    assert_same_bits(shaderlab.compile(source))


def test_remembered_cells(bits):
    source = """#version 450
        out vec4 colour;
        float hash(float n) { return fract(sin(n) * 43758.5); }
        void main() {
            vec2 cell = floor(gl_FragCoord.xy / 21.0);
            float a = hash(hash(cell.x) + cell.y), b = hash(hash(a));
            colour = a < b ? gl_FragCoord * a : gl_FragCoord.yxzw + b;
        }"""
    assert_same_bits(shaderlab.compile(source), 90, 50)


def test_a_width_that_no_processor_has_is_refused(monkeypatch):
    monkeypatch.setenv("SHADERLAB_VECTOR_BITS", "8")
    with pytest.raises(shaderlab.RenderError, match="must be 128, 256 or 512, not '8'"):
        shaderlab.compile(EVERYTHING).render(2, 2, engine="jit")
