"""Shaders that the tests of traces, plots and the debugger share."""

import shaderlab


def traced(body, head="", size=(8, 4), **options):
    """The trace of a GLSL `main`, in which `x` and `y` are the pixel's, and `o` is its colour.

    `head` is line 2, and `body` starts on line 4.
    """
    start = "void main() { int x = int(gl_FragCoord.x), y = int(gl_FragCoord.y);"
    source = f"#version 450\nout vec4 o; {head}\n{start}\n{body}\n}}\n"
    return shaderlab.compile(source).trace(*size, **options)


# Pixel (x, y) goes round x times, skips the rest of round 1, and in row 0 returns from round 2.
COUNTER = """\
#version 450
out vec4 color;
float twice(float v) {
    float doubled = 2.0 * v;
    return doubled;
}
float count(int x, int y) {
    float sum = 0.0;
    for (int i = 0; i < 8; i++) {
        if (i >= x)
            break;
        if (i == 1 && x > 0)
            continue;
        if (i == 2 && y == 0)
            return -1.0;
        sum += twice(float(i));
    }
    return sum;
}
void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    vec3 tint = vec3(1.0, 0.5, 0.0);
    float total = count(at.x, at.y);
    if (total > 5.0) {
        tint = tint.zyx;
    } else {
        tint *= sqrt(total);
    }
    color = vec4(tint, 1.0);
}
"""


def counter_trace(width=8, height=4):
    return shaderlab.compile(COUNTER).trace(width, height)
