"""A comparison that `min` and `max` have already settled is left out, and no other is."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shaderlab
from shaderlab.types import FLOAT
from tests.support.graphs import assert_same_bits, graph_of

SOURCE = """#version 450
uniform float numbers[9];
out vec4 colour;
void main() { float x = numbers[int(gl_FragCoord.x)]; colour = vec4(EXPRESSION); }
"""
NUMBERS = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 0.5, 3.0]


@pytest.mark.parametrize(
    ("base", "comparisons"),
    [("x", 3), ("max(x, 0.0)", 3), ("max(x, 0.001)", 1), ("clamp(x, 0.001, 1.0)", 0)],
)
def test_pow_tests_only_for_what_its_base_can_be(base, comparisons):
    source = SOURCE.replace("numbers[int(gl_FragCoord.x)]", "gl_FragCoord.x")
    graph = graph_of(source.replace("EXPRESSION", f"pow({base}, 24.0)"))
    nodes = (node for block in graph.blocks for node in block.nodes)
    tests = [n for n in nodes if n.kind.name in ("LT", "EQ") and n.args[0].scalar is FLOAT]
    assert len(tests) == comparisons


constants = st.sampled_from(["0.0", "-0.0", "1.0", "-1.0", "0.5", "(1.0 / 0.0)", "(0.0 / 0.0)"])
limited = st.recursive(
    st.just("x"),
    lambda inner: st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, constants),
    max_leaves=4,
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(one=limited, other=limited | constants)
def test_limited_numbers_compare_as_they_do_in_the_interpreter(one, other):
    expression = f"{one} < {other}, {other} < {one}, {one} == {one}, log2(min({other}, {one}))"
    shader = shaderlab.compile(SOURCE.replace("EXPRESSION", expression))
    assert_same_bits(shader, len(NUMBERS), 1, uniforms={"numbers": NUMBERS})
