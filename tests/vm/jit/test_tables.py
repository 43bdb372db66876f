"""What a loop's trips share among all pixels is worked out once, and gives the same bits."""

import numpy as np
import pytest

import shaderlab
from shaderlab.vm.jit.ssa.nodes import Kind
from shaderlab.vm.jit.ssa.tables import tabulate
from tests.support.graphs import assert_same_bits, graph_of

SOURCE = """#version 450
uniform float turn = 0.3;
uniform int many = 50;
uniform float weights[40];
out vec4 colour;
void main() {
    vec2 p = gl_FragCoord.xy;
    float sum = 0.0;
    LOOP
    colour = vec4(sum);
}
"""
WAVE = "sum += p.x * cos(float(i) + turn);"

# For each loop, the sizes of the tables that it gets.
LOOPS = {
    f"for (int i = 0; i < 50; i++) {WAVE}": [50],
    f"for (int i = 99; i >= 3; i -= 2) {WAVE}": [49],
    f"for (float i = 1.0; i < 900.0; i *= 1.1) {WAVE}": [72],
    f"int i = 0; do {{ {WAVE} }} while (++i < 40);": [40],
    f"if (p.y > 4.0) for (int i = 0; i < 50; i++) {WAVE}": [50],
    f"for (int i = 0; i < 50; i++) {{ if (sum > p.y) break; {WAVE} }}": [51],
    f"for (int j = 0; j < many; j++) for (int i = 0; i < 50; i++) {WAVE}": [50],
    "for (int i = 0; i < 50; i++) sum += p.x * sqrt(weights[i * 7 % 45] + turn);": [50],
    "for (int i = 0; i < 50; i++) sum = sin(float(i)) > turn ? sum + p.x : sum * 0.5;": [50],
    "float a = turn; for (int i = 0; i < 50; i++) { a = sin(3.0 * a); sum += a * p.x; }": [50],
    # How often these go round is not known, or is too often.
    f"for (int i = 0; i < many; i++) {WAVE}": [],
    f"for (int i = 0; i < int(p.y); i++) {WAVE}": [],
    f"for (int i = 0; i < 600; i++) {WAVE}": [],
    f"for (int i = 0; sum < 40.0 || i < 50; i++) {{ {WAVE} sum += 1.0; }}": [],
    f"for (int i = 0; i < 50; i++) {{ if (float(i) < p.y) continue; {WAVE} }}": [],
    # These share nothing, or too little.
    "for (int i = 0; i < 50; i++) sum += cos(float(i) + p.x);": [],
    "float a = turn; for (int j = 0; j < many; j++) for (int i = 0; i < 50; i++)"
    " { a = sin(3.0 * a); sum += a * p.x; }": [],
}


@pytest.mark.parametrize(("loop", "sizes"), LOOPS.items())
def test_loops_get_their_tables_and_keep_their_bits(loop, sizes):
    source = SOURCE.replace("LOOP", loop)
    graph = graph_of(source)
    with np.errstate(all="ignore"):
        tabulate(graph)
    nodes = [node for block in graph.table_loops for node in block.nodes]
    assert [node.data for node in nodes if node.kind is Kind.TABLE] == sizes

    shader = shaderlab.compile(source)
    for turn in (0.3, 0.7):  # The second frame must not see the first one's tables.
        assert_same_bits(shader, uniforms={"turn": turn, "many": 3, "weights": np.arange(40)})


def test_the_loop_no_longer_computes_what_it_looks_up():
    graph = graph_of(SOURCE.replace("LOOP", next(iter(LOOPS))))
    with np.errstate(all="ignore"):
        tabulate(graph)
    kinds = {node.kind.name for block in graph.blocks for node in block.nodes}
    assert "ENTRY" in kinds and "CEIL" not in kinds
