"""Times a trace of a ray marcher, and measures its memory: at 100 steps, and at ten times that.

    python benchmarks/trace.py

Each case runs in a process of its own, so that its peak memory is its own. Times are of the CPU,
except that the interpreter's frame and the opening of the trace are also given by the clock.
"""

import argparse
import multiprocessing
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import shaderlab

MARCHER = """\
uniform int steps;

float scene(vec3 p) {
    float ball = length(p - vec3(0.0, 0.1 * sin(iTime), 3.0)) - 1.0;
    float ground = p.y + 1.0 + 0.1 * sin(2.0 * p.x) * sin(2.0 * p.z);
    return min(ball, ground);
}

vec3 normal(vec3 p) {
    vec2 e = vec2(0.001, 0.0);
    return normalize(vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    vec3 ray = normalize(vec3(uv, 1.5));
    float t = 0.0;
    for (int i = 0; i < steps; i++) {
        float d = scene(t * ray);
        if (d < 0.001 || t > 40.0) break;
        t += d * 70.0 / float(steps);
    }
    vec3 colour = vec3(0.5, 0.7, 0.9) - 0.4 * ray.y;
    if (t < 40.0) {
        float light = max(dot(normal(t * ray), vec3(0.6, 0.7, -0.4)), 0.0);
        colour = mix(vec3(0.9, 0.6, 0.3) * light, colour, t / 40.0);
    }
    fragColor = vec4(colour, 1.0);
}
"""


def timed(job: Callable[[], object]) -> tuple[float, float]:
    """Milliseconds of the CPU, and of the clock."""
    cpu, clock = time.process_time(), time.perf_counter()
    job()
    return 1000 * (time.process_time() - cpu), 1000 * (time.perf_counter() - clock)


def spread(jobs: Iterable[Callable[[], object]]) -> str:
    times = [timed(job)[0] for job in jobs]
    return f"median {statistics.median(times):6.1f} ms, worst {max(times):6.1f} ms"


def peak_memory() -> str:
    if sys.platform == "win32":
        return "not measured on Windows"
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{peak / 1e6 if sys.platform == 'darwin' else peak * 1024 / 1e6:.0f} MB"


def measure(size: int, steps: int) -> dict[str, str]:
    shader, pick = shaderlab.compile(MARCHER, optimize=False), random.Random(0)
    options = {"uniforms": {"steps": steps}, "timeout": 600}
    shader.trace(2, 2, **options).variable("t + 1.0", "t +=")  # Loads and compiles all there is.
    frame = min(timed(partial(shader.render, size, size, engine="numpy", **options)) for _ in "12")
    traces = []
    opening = timed(lambda: traces.append(shader.trace(size, size, **options)))
    (trace,) = traces

    def look(step: int) -> None:
        trace.masks(step)
        trace.value("$0", step)

    def click() -> None:
        pixel = trace.pixel(pick.randrange(size), pick.randrange(size))
        pixel.goto(pick.randrange(trace.steps)).why_off()
        pixel.readings()
        trace.diagram(pixel.x, pixel.y)

    look(middle := trace.steps // 2)
    return {
        "ops in the trace": f"{trace.steps:,}",
        "interpreter's frame": "{:.0f} ms of CPU, {:.0f} ms by the clock".format(*frame),
        "opening (target 3x)": f"{opening[0] / frame[0]:.2f}x, {opening[1] / frame[1]:.2f}x",
        "step back (30 ms)": spread(partial(look, middle - n) for n in range(1, 200)),
        "step on (30 ms)": spread(partial(look, middle + n) for n in range(-199, 200)),
        "any step (200 ms)": spread(partial(look, pick.randrange(trace.steps)) for _ in range(40)),
        "clicked pixel (300 ms)": spread([click] * 10),
        "a variable": spread([partial(trace.variable, "t", "t +=")]),
        "cost in 4x4 groups": spread([trace.cost]),
        "NaNs": spread([trace.nans]),
        "undefined behaviour": spread([trace.undefined]),
        "peak memory (500 MB)": peak_memory(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=256, help="the picture's width and height")
    parser.add_argument("--steps", type=int, nargs="+", default=[100, 1000], help="of each ray")
    arguments = parser.parse_args()
    for steps in arguments.steps:
        print(f"{steps} steps at {arguments.size}x{arguments.size}")
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            for name, figure in process.submit(measure, arguments.size, steps).result().items():
                print(f"  {name:<24}{figure}")


if __name__ == "__main__":
    main()
