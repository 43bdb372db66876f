"""Time the compiler's stages and the start-up, and weigh a 4K frame.

python benchmarks/latency.py
"""

import subprocess
import sys
import time
import tracemalloc

import shaderlab

FUNCTION = """
float shape{n}(vec2 p, float t) {{
    p -= 0.3 * vec2(cos(t + {n}.0), sin(t * 0.7));
    float d = length(p) - 0.1;
    for (int i = 0; i < 12; i++) {{
        if (d < 0.0) break;
        d = min(d, abs(p.x * float(i) - p.y) + 0.01);
    }}
    return d;
}}"""
START_UP = """
import time
began = time.perf_counter()
import shaderlab
shaderlab.compile("void main() { gl_FragColor = vec4(1.0); }")
print(time.perf_counter() - began)
"""


def program(lines: int) -> str:
    count = lines // 10 - 1
    calls = "".join(f"    d = min(d, shape{n}(p, iTime));\n" for n in range(count))
    return "".join(FUNCTION.format(n=n) for n in range(count)) + (
        "\nvoid mainImage(out vec4 colour, in vec2 at) {\n"
        "    vec2 p = (at - 0.5 * iResolution.xy) / iResolution.y;\n"
        f"    float d = 1.0;\n{calls}"
        "    colour = vec4(vec3(smoothstep(0.0, 0.02, d)), 1.0);\n}\n"
    )


def listings(source: str, optimize: bool) -> float:
    began = time.perf_counter()
    shader = shaderlab.compile(source, optimize=optimize)
    shader.ir.text(), shader.spirv.text(), shader.raster.text()
    return time.perf_counter() - began


def memory_beyond_image(engine: str) -> float:
    shader = shaderlab.compile(program(40))
    tracemalloc.start()
    shader.render(3840, 2160, engine=engine)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return (peak - 3840 * 2160 * 16) / 1e6


def main() -> None:
    runs = [subprocess.check_output([sys.executable, "-c", START_UP]) for _ in range(4)]
    print(f"import, then a first small compile: {min(map(float, runs)):.2f} s")
    for lines in (100, 500, 1000, 5000):
        source = program(lines)
        fast, plain = (min(listings(source, on) for _ in range(3)) for on in (True, False))
        print(f"{lines} lines to listings: {1000 * fast:.0f} ms ({1000 * plain:.0f} unoptimised)")
    for engine in ("numpy", "jit"):
        print(f"3840x2160 on {engine}: {memory_beyond_image(engine):.0f} MB beyond the image")


if __name__ == "__main__":
    main()
