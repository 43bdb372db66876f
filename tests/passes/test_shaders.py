"""The whole pipeline, on shaders as people write them."""

import numpy as np
import pytest

import shaderlab
from shaderlab.ir import nodes as ir
from shaderlab.ir.verifier import verify
from shaderlab.ir.walk import walk
from tests.support.ir_text import body_of


def toy(body, before=""):
    return f"{before}\nvoid mainImage(out vec4 o, in vec2 p) {{\n{body}\n}}"


def count(shader, kind):
    return sum(isinstance(node, kind) for node in walk(shader.ir.module))


def test_out_arguments_with_swizzles_fold_away():
    source = toy(
        "mat2 m; fill(m[1].yx); fill(o.wx); fill(o.yz); o.z = m[1].x * 2.0;",
        before="void fill(out vec2 v) { v = vec2(1, 2); }",
    )
    (line,) = body_of(shaderlab.compile(source).ir.module).splitlines()
    assert line.endswith(" = vec4(2.0, 1.0, 4.0, 1.0)")


def test_hlsl_attributes_are_honoured():
    shader = shaderlab.compile(
        """
        float4 main(float4 p : SV_Position) : SV_Target {
            [unroll] for (int i = 0; i < 30; i++) p.x = sin(p.x);
            [loop] for (int j = 0; j < 2; j++) p.y *= p.x;
            [flatten] if (p.x > 0) p.z = exp(p.y);
            [branch] if (p.y > 0) p.w = 0;
            return p;
        }
        """
    )
    kept = [node.hint for node in walk(shader.ir.module) if node.regions]
    assert kept == [ir.Hint.DONT_UNROLL, ir.Hint.DONT_FLATTEN]


def test_structs_and_small_arrays_leave_memory():
    source = toy(
        "Light lights[3]; for (int i = 0; i < 3; i++) lights[i] = Light(p * float(i), p.x);\n"
        "for (int i = 0; i < 3; i++) o.xy += lights[i].at * lights[i].power;",
        before="struct Light { vec2 at; float power; };",
    )
    shader = shaderlab.compile(source)
    assert (count(shader, ir.Declare), count(shader, ir.Loop)) == (0, 0)


CASES = {
    "derivatives": "float d = dFdx(p.x * p.y); if (p.x > 2.7) d += dFdx(p.x * p.y);\n"
    "for (float i = 0.; i < p.y; i++) d += fwidth(p.x * p.x); o = vec4(d);",
    "signed zeros": "float z = -0.0 * p.x; o = 1.0 / vec4(z + 0.0, z - 0.0, z * 1.0, -p.x * 0.0);",
    "chain": " else ".join(f"if (p.x * p.y < {n}.0) o.x = sin({n}.0 + p.y);" for n in range(200)),
    "sum": "o.x = " + " + ".join(f"p.x / {n}.0" for n in range(1, 1001)) + ";",
    "nest": "if (p.x > 1.0) { o.x += p.y; " * 45 + "}" * 45,
}


@pytest.mark.parametrize("name", CASES)
def test_optimising_keeps_every_bit(name):
    plain, fast = (shaderlab.compile(toy(CASES[name]), optimize=flag) for flag in (False, True))
    verify(fast.ir.module)
    first, second = (np.asarray(shader.render(8, 6, engine="numpy")) for shader in (plain, fast))
    assert first.tobytes() == second.tobytes()


def test_optimised_nodes_keep_their_precision_and_origin():
    shader = shaderlab.compile(
        "half4 main(float2 p) {\nhalf a = half(p.x);\nreturn half4(a * a); }"
    )
    (product,) = (line for line in shader.ir.lines() if "= mul" in line.text)
    assert "relaxed float" in product.text
    assert (product.origin.line, product.origin.span.text) == (3, "a * a")
