"""The JIT's graph of a shader, and a shader that has a little of everything."""

import numpy as np

import shaderlab
from shaderlab.shader import Player
from shaderlab.vm.jit.ssa.construction import construct
from shaderlab.vm.jit.ssa.symbolic import Variant
from shaderlab.vm.pictures import float_colour

EVERYTHING = """#version 450
uniform sampler2D image;
uniform float turn = 0.3;
out vec4 colour;
void main() {
    vec2 p = gl_FragCoord.xy * cos(turn);
    float list[12];
    for (int i = 0; i < int(p.x) % 12; i++) list[(i * 5 + int(p.y)) % 12] = round(p.y * i) + 1.5;
    uint high, low;
    umulExtended(uint(p.x * 1e8), 2654435769u, high, low);
    colour = texture(image, p / 9.0) * list[int(p.y) / max(int(p.x), 1)] + dFdy(float(high));
}
"""
TEXTURES = {"image": np.random.default_rng(0).random((5, 6, 4))}


def graph_of(source, **options):
    program, frame = Player(shaderlab.compile(source), 4, 4, **options).prepare()
    with np.errstate(all="ignore"):
        return construct(program, Variant.of(frame, float_colour))


def assert_same_bits(shader, width=19, height=11, **options):
    ours, theirs = (shader.render(width, height, engine=e, **options) for e in ("jit", "numpy"))
    np.testing.assert_array_equal(np.asarray(ours), np.asarray(theirs))
