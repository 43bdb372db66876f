from pathlib import Path
from textwrap import dedent

import pytest

import shaderlab
from tests.support.tools import needs_glslang, run, run_glslang

SAMPLES = Path(__file__).parents[1] / "samples"

EVERY_CONSTRUCT = """\
#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
uniform float t = 1.5;
uniform sampler2D picture;
struct S { float a; ivec2 b[2]; };
const vec2 corners[2] = vec2[](vec2(1, 437.585), vec2(3e20, 4e-9));
float twice = t * 2.0;
int f(in int a, out S s, inout mat2x3 m, uvec2 u[2], sampler2D p) { s.b[a].x = 3; return a; }
void nothing() {}
void main() {
    S s; mat2x3 m = mat2x3(t); uvec2 u[2];
    int i = f(1, s, m, u, picture), j = 2;
    vec3 v = m * uv + vec3(uv, 1) * t;
    v.zx = v * m; m *= t; m = m * mat2(uv, uv); v *= t; v /= v;
    bool b = i < j && t > 1.0 || !(s == s) ^^ v != v;
    if (b) discard; else if (i == 2) { return; } else i++;
    if (b) {}
    switch (i) { case 1: case 2: --i; break; default: j = b ? i : -j; }
    do { continue; } while (i-- >= 0);
    while (true) { break; }
    for (int k = 0; k <= i; k += 2) nothing();
    for (;;) break;
    i = (j, i % 2) << 1; i |= ~j & i ^ j; i >>= 1;
    color = texture(picture, uv) + vec4(float(i), sin(t), mix(t, twice, t), uint(t));
    color.xy = corners[i] + vec2(textureSize(picture, 0)) + vec2(lessThan(uv, uv));
    color.z = dot(abs(uv), fract(uv)) + atan(t, t) + dFdx(acosh(t)) + float(any(equal(uv, uv)));
    s = S(t, ivec2[](ivec2(i), ivec2(1)));
    { float whole; whole = modf(t, whole); }
}
"""

HINTS = """\
static float sum = 2;

float4 main() : SV_Target
{
    [loop] for (int i = 0; i < 4; i++) { sum += 1; }
    [flatten] if (sum > 1) sum = sqrt(sum);
    [unroll] while (sum < 9) sum *= 2;
    return float4(sum, 0, 0, 1);
}
"""


@needs_glslang
def test_glslang_style_is_glslangs_own_for_glsl(tmp_path):
    path = tmp_path / "every.frag"
    path.write_text(EVERY_CONSTRUCT)
    theirs = run("glslangValidator", "-i", path).decode().strip().splitlines()[1:]
    assert shaderlab.load(path).ast.text(style="glslang").splitlines() == theirs


@needs_glslang
def test_glslang_style_is_glslangs_own_for_hlsl():
    printed, _ = run_glslang(HINTS, "-D", "-e", "main", "-i")
    theirs = printed[printed.index("Shader version") :].partition("\n\n")[0].splitlines()
    assert shaderlab.compile(HINTS).ast.text(style="glslang").splitlines() == theirs


def test_plain_style():
    source = """
        uniform vec2 size;
        void main() {
            for (int i = 0; i < 2; i++)
                if (!(size.x > 1)) gl_FragColor.rg += sin(size);
        }"""
    assert str(shaderlab.compile(source).ast) == dedent("""\
        Output gl_FragColor : vec4
        Uniform size : vec2
        Function main : void
          Loop for
            start
              Declare i : int
                Constant 0 : int
            condition
              Operator < : bool
                Variable i : int
                Constant 2 : int
            body
              If
                condition
                  Operator ! : bool
                    Operator > : bool
                      Component .x : float
                        Variable size : vec2
                      Constant 1.0 : float
                then
                  Assign += : vec2
                    Swizzle .xy : vec2
                      Variable gl_FragColor : vec4
                    Builtin sin : vec2
                      Variable size : vec2
            step
              Postfix ++ : int
                Variable i : int
        """)


def test_plain_style_uses_the_languages_own_names():
    tree = shaderlab.compile("half4 main(float2 p) { return p.x.000r + float4(0.5); }").ast
    lines = [line.strip() for line in tree.text().splitlines()]
    assert "Construct (0, 0, 0, [0]) : float4" in lines
    assert "Constant (0.5, 0.5, 0.5, 0.5) : float4" in lines


def test_a_line_knows_its_source_and_explains_itself():
    tree = shaderlab.compile("void main() { gl_FragColor = sqrt(gl_FragCoord); }").ast
    line = next(line for line in tree.lines() if "sqrt" in line.text)
    assert line.origin.span.text == "sqrt(gl_FragCoord)"
    assert "square root" in line.explanation


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("tour.*")), ids=lambda path: path.name)
def test_both_styles_list_every_function_of_every_language(path):
    tree = shaderlab.load(path).ast
    names = [f.signature.name for f in tree.program.functions if f.origin.is_written]
    assert all(f"Function {name} " in tree.text() for name in names)
    assert all(f"Function Definition: {name}(" in tree.text(style="glslang") for name in names)


def test_unknown_style():
    with pytest.raises(shaderlab.RenderError, match="glslang"):
        shaderlab.compile("void main() {}").ast.text(style="fancy")
