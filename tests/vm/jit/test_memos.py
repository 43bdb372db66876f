"""What the pixels of a cell share is remembered, and gives the same bits."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shaderlab
from shaderlab.vm.jit.ssa import memos
from shaderlab.vm.jit.ssa.cells import Cells
from tests.support.graphs import TEXTURES, assert_same_bits, graph_of

SOURCE = """#version 450
uniform sampler2D image;
uniform float size = 20.0, seed = 1.0, slant = 0.0;
uniform int many = 3;
out vec4 colour;
float hash(vec2 p) { return fract(sin(dot(p, vec2(12.9, 78.2)) + seed) * 43758.5); }
float thrice(vec2 p) { return hash(vec2(hash(vec2(hash(p), p.y)), p.x)); }
float noise(vec2 p) {
    vec2 c = floor(p), f = fract(p);
    return mix(mix(hash(c), hash(c + vec2(1, 0)), f.x),
               mix(hash(c + vec2(0, 1)), hash(c + vec2(1, 1)), f.x), f.y);
}
void main() {
    vec2 p = (gl_FragCoord.xy + slant * gl_FragCoord.yx - 30.0) / size;
    float sum = 0.0;
    BODY
    colour = vec4(sum);
}
"""

# For each body, how many answers each of its regions has.
BODIES = {
    "sum = noise(p);": [4],
    "sum = noise(p) + noise(p * 2.3) * noise(p + noise(p * 0.7));": [4, 4, 4, 4],
    "for (int i = 0; i < 40; i++) { sum += noise(p); p *= 1.02; }": [4],
    "for (int i = 0; i < many; i++) sum += thrice(floor(p) + float(i)) * p.x;": [1],
    "while (sum < p.y) sum += 0.3 + noise(p + sum);": [4],
    "if (p.x > p.y) sum = noise(p); else discard;": [4],
    "sum = thrice(vec2(ivec2(p))) * p.x;": [1],
    "sum = thrice(floor(p)) > 0.5 ? p.x : p.y;": [1],
    "if (thrice(floor(p)) > 0.5) while (sum < p.x) sum += 0.3;": [1],
    "sum = texture(image, vec2(thrice(floor(p)))).g * p.x;": [1],
    "sum = thrice(floor(p));": [1],
    # Two cells have the keys -0.0 and 0.0, and other answers.
    "vec2 c = trunc(p); sum = thrice(c + atan(1.0 / c)) * p.x;": [1],
    # A derivative looks at other lanes, so it is left outside.
    "sum = dFdx(thrice(floor(p))) * 2.0;": [1],
    # These share nothing, or too little.
    "sum = thrice(p);": [],
    "sum = thrice(floor(p) + dFdx(p * p));": [],
    "sum = mod(floor(p.x) + floor(p.y), 2.0);": [],
}


@pytest.mark.parametrize(("body", "answers"), BODIES.items())
def test_regions_are_found_and_keep_their_bits(body, answers):
    source = SOURCE.replace("BODY", body)
    graph = graph_of(source, textures=TEXTURES)
    cells = Cells(graph)
    found = [region for block in graph.blocks[2:] for region in cells.regions(block)]
    assert [len(region.answers) for region in found] == answers

    shader = shaderlab.compile(source)
    for seed in (1.0, 2.0):  # The second frame must not see the first one's answers.
        assert_same_bits(shader, 83, 61, uniforms={"seed": seed}, textures=TEXTURES)


def test_on_triangles_where_only_survivors_are_stored():
    body = "for (int i = 0; i < many; i++) sum += noise(p + float(i)); sum += noise(p * 0.5);"
    draw = shaderlab.Draw(None, shaderlab.compile(SOURCE.replace("BODY", body)), "torus")
    assert_same_bits(draw, 120, 90, dtype="uint8")


OCTAVES = shaderlab.compile(
    SOURCE.replace("BODY", "for (int i = 0; i < many; i++) { sum += noise(p); p *= 1.7; }")
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    size=st.sampled_from([0.0, 1e-30, 0.3, 1.0, 4.0, 7.0, 8.0, 25.0, 1e9]),
    slant=st.floats(-2, 2, width=32),
    many=st.integers(0, 12),
)
def test_cells_of_any_size_and_slant_keep_their_bits(size, slant, many):
    assert_same_bits(OCTAVES, 150, 70, uniforms={"size": size, "slant": slant, "many": many})


def test_a_hash_that_needs_one_number_has_one_key():
    body = "vec2 c = floor(p); sum = p.x * thrice(vec2(c.x + 57.0 * c.y));"
    graph = graph_of(SOURCE.replace("BODY", body))
    cells = Cells(graph)
    (region,) = [region for block in graph.blocks[2:] for region in cells.regions(block)]
    assert len(region.keys) == 1


def test_a_group_whose_cell_is_known_takes_no_sine():
    graph = graph_of(SOURCE.replace("BODY", "sum = noise(p);"))
    with np.errstate(all="ignore"):
        memos.memoise(graph)
    with_sines = [b.name for b in graph.blocks if any(n.kind.name == "ROUND" for n in b.nodes)]
    assert [name.partition(".")[2] for name in with_sines] == ["miss"]


def test_many_regions_get_smaller_tables(monkeypatch):
    monkeypatch.setattr(memos, "_MOST_WORDS", 100)
    source = SOURCE.replace("BODY", "sum = noise(p) + noise(p * 1.5) + noise(p * 0.5);")
    graph = graph_of(source)
    with np.errstate(all="ignore"):
        memos.memoise(graph)
    assert 50 < graph.memo_words <= 100
    assert_same_bits(shaderlab.compile(source), 83, 61)


def test_luck_with_the_table_does_not_change_when_a_loop_is_stopped():
    shader = shaderlab.compile(
        SOURCE.replace("BODY", "for (int i = 0; i < many; i++) sum += noise(p + float(i & 1));")
    )

    def most_trips(size):
        for many in range(100, 10_000, 100):
            try:
                shader.render(
                    8, 4, uniforms={"size": size, "many": many}, engine="jit", timeout=4e-4
                )
            except shaderlab.RenderError:
                return many
        raise AssertionError("the loop was never stopped")

    assert most_trips(size=1e9) == most_trips(size=0.1) > 500
