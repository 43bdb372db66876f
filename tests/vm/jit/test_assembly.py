"""The code that the JIT hands to LLVM, and what LLVM makes of it on other processors."""

import llvmlite.binding as llvm
import pytest

import shaderlab
from shaderlab.vm.jit.llvm.assembly import assembly
from tests.support.graphs import EVERYTHING, TEXTURES, assert_same_bits, graph_of


def test_what_all_pixels_share_is_done_once_and_counters_stay_scalar():
    graph = graph_of("""
        uniform float turn;
        void main() {
            float v = gl_FragCoord.x;
            for (int i = 0; i < 99; i++) { if (v < 0.0) break; v -= sqrt(turn); }
            gl_FragColor = vec4(v);
        }""")
    roots = [node for block in graph.blocks for node in block.nodes if node.kind.name == "SQRT"]
    assert [(node.block, node.varying) for node in roots] == [(graph.setup, False)]
    assert " = phi i32 [0, %op" in assembly(graph, 4, 4).replace("%group]", "%op]")


@pytest.mark.parametrize(
    ("triple", "cpu", "vector_instruction"),
    [
        ("aarch64-unknown-linux-gnu", "neoverse-n1", "frintm\tv"),
        ("arm64-apple-darwin", "apple-m1", "frintm.4s"),
        ("x86_64-pc-windows-msvc", "haswell", "ymm"),
    ],
)
def test_other_processors_get_vector_code_with_no_fused_arithmetic(triple, cpu, vector_instruction):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    try:
        target = llvm.Target.from_triple(triple)
    except RuntimeError:
        pytest.skip(f"this build of llvmlite has no {triple}")
    module = llvm.parse_assembly(assembly(graph_of(EVERYTHING, textures=TEXTURES), 4, 4))
    module.verify()
    module.triple = triple
    text = target.create_target_machine(cpu=cpu, opt=1).emit_assembly(module)
    assert vector_instruction in text
    assert not any(name in text for name in ("fmla", "fmadd", "fmsub", "fmls"))


LARGE_VALUES = """#version 450
out vec4 colour;
struct Bag { float sum; float items[SIZE]; };
float[SIZE] bump(float items[SIZE], int at) { items[at] += 1.0; return items; }
Bag pack(float items[SIZE]) { return Bag(items[1] + items[SIZE - 1], items); }
void main() {
    int k = int(gl_FragCoord.x) * 13 % SIZE;
    float a[SIZE];
    a[k] = 2.0;
    a[SIZE - 1] = gl_FragCoord.y;
    float b[SIZE] = bump(a, k);
    for (int i = 0; i < int(gl_FragCoord.y); i++) if (k > 20) b = bump(b, (k + i) % SIZE);
    Bag bag = pack(k % 2 == 0 ? a : b);
    colour = vec4(b[k], bag.items[k], bag.sum + b[SIZE - 1], b[(k + 1) % SIZE]);
}
"""


@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize("size", ["65", "130"])
def test_large_values_are_copied_rightly(size, optimize):
    shader = shaderlab.compile(LARGE_VALUES.replace("SIZE", size), optimize=optimize)
    assert_same_bits(shader, 11, 5)


def test_the_code_for_a_large_value_does_not_grow_with_it():
    small, large = (graph_of(LARGE_VALUES.replace("SIZE", size)) for size in ("300", "3000"))
    assert assembly(small, 4, 4).count("\n") == assembly(large, 4, 4).count("\n")
